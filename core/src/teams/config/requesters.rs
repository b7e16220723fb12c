//! Who may start and steer a team's runs. Starting one lends the members' tools to whoever asked.

use super::Team;
use crate::chat::Senders;
use crate::config::host::is_generated_agent;
use crate::protocol::Origin;
use crate::text::fold;

/// The agent of a call from the operator's terminal. No host gives an agent such an id.
const OPERATOR: &str = "@operator";

impl Origin {
    pub(crate) fn is_operator(&self) -> bool {
        self.agent == OPERATOR && self.session.is_none() && self.channel.is_none()
    }
}

#[derive(Default)]
pub(crate) struct Requesters {
    pub agents: Vec<String>,
    senders: Senders,
}

impl Requesters {
    pub(super) fn from_entries(entries: &[String]) -> Self {
        let is_sender = |entry: &&String| {
            let entry = fold(entry);
            !entry.starts_with("agent:") && (entry.contains(':') || entry.parse::<i128>().is_ok())
        };
        let (senders, agents): (Vec<_>, Vec<_>) = entries.iter().partition(is_sender);
        let agents = agents.into_iter().map(|entry| fold(entry).trim_start_matches("agent:").to_owned());
        Self { agents: agents.collect(), senders: Senders::new(senders) }
    }

    fn lists_agent(&self, origin: &Origin) -> bool {
        self.agents.contains(&fold(&origin.agent))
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
        let Some(allowed) = self.requesters_for(origin) else { return true };
        if allowed.senders.is_empty() {
            allowed.lists_agent(origin)
        } else if origin.sender.is_some() {
            allowed.senders.lists(origin) && (allowed.agents.is_empty() || allowed.lists_agent(origin))
        } else {
            // A spawned session has no sender, but an unlisted one may have asked for it.
            allowed.lists_agent(origin) && !is_spawned
        }
    }

    /// Whether a person may steer this team with `/team`.
    pub fn admits_person(&self, origin: &Origin) -> bool {
        self.requesters_for(origin).is_none_or(|allowed| {
            if allowed.senders.is_empty() {
                allowed.lists_agent(origin)
            } else {
                allowed.senders.lists(origin)
            }
        })
    }

    /// The operator wrote the list, and is not bound by it.
    fn requesters_for(&self, origin: &Origin) -> Option<&Requesters> {
        self.requesters.as_ref().filter(|_| !origin.is_operator())
    }
}
