//! Who may start and steer a team's runs. Starting one lends the members' tools to whoever asked.

use super::{Team, is_generated_agent};
use crate::protocol::Origin;
use crate::text::fold;

#[derive(Default)]
pub(crate) struct Requesters {
    pub agents: Vec<String>,
    /// `channel:id`, or a bare numeric id for any channel.
    senders: Vec<String>,
}

impl Requesters {
    pub(super) fn from_entries(entries: &[String]) -> Self {
        let mut requesters = Self::default();
        for entry in entries.iter().map(|entry| fold(entry)) {
            if let Some(agent) = entry.strip_prefix("agent:") {
                requesters.agents.push(agent.to_owned());
            } else if entry.contains(':') || entry.parse::<i128>().is_ok() {
                requesters.senders.push(entry);
            } else {
                requesters.agents.push(entry);
            }
        }
        requesters
    }

    fn lists_agent(&self, origin: &Origin) -> bool {
        self.agents.contains(&fold(&origin.agent))
    }

    fn lists_sender(&self, origin: &Origin) -> bool {
        origin.sender.as_deref().is_some_and(|sender| {
            let on_channel = format!("{}:{sender}", origin.channel.as_deref().unwrap_or_default());
            let is_numeric = sender.parse::<i128>().is_ok();
            self.senders.contains(&fold(&on_channel)) || (is_numeric && self.senders.contains(&fold(sender)))
        })
    }
}

impl Team {
    /// Whether an agent, outside any team session, may use this team's tools.
    pub fn admits_agent(&self, origin: &Origin) -> bool {
        let is_spawned = origin.session.as_deref().is_some_and(|session| session.contains(":subagent:"));
        let plays_member = self.members.iter().any(|member| member.agent.eq_ignore_ascii_case(&origin.agent));
        // A member could otherwise spawn a helper that starts the team again, without end.
        if is_generated_agent(&origin.agent) || (plays_member && is_spawned) {
            return false;
        }
        let Some(allowed) = &self.requesters else { return true };
        if allowed.senders.is_empty() {
            allowed.lists_agent(origin)
        } else if origin.sender.is_some() {
            allowed.lists_sender(origin) && (allowed.agents.is_empty() || allowed.lists_agent(origin))
        } else {
            // A spawned session has no sender, but an unlisted one may have asked for it.
            allowed.lists_agent(origin) && !is_spawned
        }
    }

    /// Whether a person may steer this team with `/team`.
    pub fn admits_person(&self, origin: &Origin) -> bool {
        self.requesters.as_ref().is_none_or(|allowed| {
            if allowed.senders.is_empty() {
                allowed.lists_agent(origin)
            } else {
                allowed.lists_sender(origin)
            }
        })
    }
}
