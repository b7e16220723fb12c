//! Who may start and steer a team's runs. Its members act on that person's words, so they must have no
//! tool that the person lacks, unless the operator lists the person.

use super::{Member, Player, Team};
use crate::base::refusal::{Result, refuse};
use crate::base::text::fold;
use crate::chat::Senders;
use crate::chat::host::is_generated_agent;
use crate::chat::rights::{Asker, Barrier, Target};
use crate::protocol::Origin;

#[derive(Default)]
pub(crate) struct Requesters {
    pub agents: Vec<String>,
    senders: Senders,
}

impl Requesters {
    pub(super) fn from_entries(entries: &[String]) -> Self {
        let is_sender = |entry: &&String| {
            let entry = fold(entry);
            !entry.starts_with("agent:")
                && (entry.contains(':') || entry == "*" || entry.parse::<i128>().is_ok())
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
    pub fn admits_agent(&self, asker: Asker<'_>) -> bool {
        let origin = asker.origin;
        let is_spawned = origin.session.as_deref().is_some_and(|session| session.contains(":subagent:"));
        let plays_member = self.members.iter().any(|member| member.agent.eq_ignore_ascii_case(&origin.agent));
        // A member could otherwise spawn a helper that starts the team again, without end.
        if is_generated_agent(&origin.agent) || (plays_member && is_spawned) {
            return false;
        }
        let Some(allowed) = self.requesters_for(origin) else { return true };
        if allowed.senders.is_empty() {
            allowed.lists_agent(origin)
        } else if allowed.senders.lists(origin) || asker.is_owner() {
            allowed.agents.is_empty() || allowed.lists_agent(origin)
        } else {
            // A spawned session has no sender, but an unlisted one may have asked for it.
            allowed.lists_agent(origin) && asker.is_nobody() && !is_spawned
        }
    }

    /// Whether a person may use `/team` on this team.
    pub fn admits_person(&self, asker: Asker<'_>) -> bool {
        let origin = asker.origin;
        asker.is_owner()
            || self.requesters.as_ref().is_none_or(|allowed| {
                if allowed.senders.is_empty() {
                    allowed.lists_agent(origin)
                } else {
                    allowed.senders.lists(origin)
                }
            })
    }

    /// Refuses a person on whose words the members may not act.
    pub fn require_tools(&self, asker: Asker<'_>) -> Result<()> {
        let Some((part, barrier)) = self.barrier(asker) else { return Ok(()) };
        let why = match barrier {
            Barrier::Lacks(tools) => {
                format!("{part} has {tools}, which this sender's own bot does not give them")
            }
            Barrier::Unlisted => format!("switching.allow closes the agent of {part}"),
            Barrier::Unknown(errors) => {
                refuse!(
                    Config,
                    "Who may reach {part} is unknown until the operator fixes the config: {errors}"
                )
            }
        };
        let (team, sender) = (&self.name, asker.as_entry());
        refuse!(
            Forbidden,
            "Team {team} is closed to this sender, because {why}. The owner can add \"{sender}\" to teams.{team}.requesters."
        )
    }

    /// The part of the team that is closed to this person, and why.
    pub fn barrier(&self, asker: Asker<'_>) -> Option<(String, Barrier)> {
        let is_listed = self.requesters.as_ref().is_some_and(|allowed| allowed.senders.lists(asker.origin));
        if is_listed { None } else { self.barrier_to_unlisted(asker) }
    }

    pub fn barrier_to_unlisted(&self, asker: Asker<'_>) -> Option<(String, Barrier)> {
        if asker.sees_all() {
            return None;
        }
        let own = &asker.origin.agent;
        let of_member = |member: &Member| {
            let listing = matches!(member.player, Player::Existing).then(|| asker.listing(&member.agent));
            let barrier = match listing.flatten() {
                Some(listed) => listed.err()?,
                None => Barrier::Lacks(asker.lacks(own, member.target()?)?),
            };
            Some((format!("its member {}", member.name), barrier))
        };
        // The command may run what a member wrote.
        let of_verify = || {
            let (_, key, _) = self.workflow.commands().next()?;
            Some((format!("its {key} command"), Barrier::Lacks(asker.lacks(own, Target::Command)?)))
        };
        // So may a project's, and its members show them the repository.
        let of_project = || {
            let name = &self.projects.first()?.name;
            Some((format!("its project {name}"), Barrier::Lacks(asker.lacks(own, Target::Command)?)))
        };
        self.members.iter().find_map(of_member).or_else(of_verify).or_else(of_project)
    }

    /// The operator wrote the list, and is not bound by it.
    fn requesters_for(&self, origin: &Origin) -> Option<&Requesters> {
        self.requesters.as_ref().filter(|_| !origin.is_operator())
    }
}

impl Member {
    /// None if it has no tools.
    fn target(&self) -> Option<Target<'_>> {
        let agent = &self.agent;
        match &self.player {
            _ if self.is_bare() => None,
            Player::Cli(_) => Some(Target::Command),
            Player::Generated { tools, .. } => {
                Some(Target::Narrowed { agent, allow: tools.allow.as_deref(), deny: &tools.deny })
            }
            Player::Existing | Player::Spawned(_) => Some(Target::Woken(agent)),
        }
    }
}
