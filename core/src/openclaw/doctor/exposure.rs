//! The ways from a chat to tools that the chat's own agent lacks: those that the config opens to all, and
//! those that are closed until it lists someone.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::audience::{Crowd, crowds};
use super::{Case, Finding, warning};
use crate::base::text::list;
use crate::chat::rights::{Asker, Barrier, Policy, Seat, Target};
use crate::handoff;
use crate::teams::Team;

/// A way from a chat to other tools.
#[derive(PartialEq, Eq, Hash)]
struct Door {
    name: String,
    tools: String,
    /// The setting that lists who may pass.
    key: String,
    is_open: bool,
}

/// It warns if the gateway has chats, and `commands.ownerAllowFrom` names nobody.
pub(super) fn owner(case: &Case<'_>) -> Vec<Finding> {
    let is_unknown = !case.config.rights.has_owner() && !case.accounts.is_empty() && case.config.has_work();
    Vec::from_iter(is_unknown.then(|| {
        warning(
            "The gateway has no owner. So in a chat nobody sees all runs, or reaches a tool that their own bot lacks, and every authorised sender sees the terminal's runs.",
            "Run `openclaw config set commands.ownerAllowFrom '[\"<channel>:<your id>\"]'`.",
        )
    }))
}

/// It warns if a `"*"` opens a switch, a team or a hand-off to a group, and more tools lie behind that than the
/// chat's own agent has. If no list opens it, a note says that only the owner can use it there. A chat counts
/// as a group if the host lets more than one person talk in it besides the owner: with `groupPolicy: "open"`,
/// with `*` or several senders in its allowlist, or in a Discord guild or Slack channel with no `users`.
pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let report = |(Door { name, tools, key, .. }, chats)| {
        warning(
            format!("{name} opens {tools} to all who may talk in {chats}."),
            format!("In {key}, replace \"*\" with those who may, as \"<channel>:<id>\"."),
        )
    };
    doors(case).filter(|(door, _)| door.is_open).map(report).collect()
}

pub(super) fn notes(case: &Case<'_>) -> impl Iterator<Item = String> {
    doors(case).filter(|(door, _)| !door.is_open).map(|(Door { name, tools, key, .. }, chats)| {
        format!(
            "{name} needs {tools}, so in {chats} only the owner can use it. To let others, list them in {key}, as \"<channel>:<id>\"."
        )
    })
}

/// Each with the chats that it leads from.
fn doors(case: &Case<'_>) -> impl Iterator<Item = (Door, String)> + use<> {
    let mut chats_at = IndexMap::<_, BTreeSet<_>>::new();
    for crowd in crowds(case) {
        let asker = case.config.rights.asker(&crowd.origin);
        let doors = [switches(case, &crowd, asker), teams(case, asker), handoffs(case, asker)];
        for door in doors.into_iter().flatten() {
            chats_at.entry(door).or_default().insert(format!(
                "{} (bot {})",
                crowd.label(),
                crowd.origin.agent
            ));
        }
    }
    chats_at.into_iter().map(|(door, chats)| (door, list(chats)))
}

/// None if it adds no tool, or if a list says who may pass.
fn to_agent(asker: Asker<'_>, way: &str, agent: &str, target: Target<'_>) -> Option<Door> {
    let tools = asker.lacks(&asker.origin.agent, target)?;
    let is_open = asker.listing(agent).transpose().ok()?.is_some();
    Some(Door { name: format!("{way} to {agent}"), tools, key: format!("switching.allow.{agent}"), is_open })
}

fn switches(case: &Case<'_>, crowd: &Crowd, asker: Asker<'_>) -> Vec<Door> {
    let Some(switching) = case.config.switching.valid() else { return Vec::new() };
    let Crowd { origin, place, .. } = crowd;
    let door = |way: &str, agent: &str| to_agent(asker, way, agent, Target::Answering(agent));
    let rules = switching.rules_covering(origin, place);
    let mut doors: Vec<_> =
        rules.filter_map(|(label, agent)| door(&format!("Switching rule {label}"), agent)).collect();
    let catalog = &case.config.catalog;
    for agent in catalog.agents.iter().map(|agent| &agent.id) {
        if switching.default_agent.as_ref() == Some(agent) && !catalog.is_bound(place, &origin.agent) {
            doors.extend(door("Switching by default", agent));
        } else if crowd.may_command {
            doors.extend(door("Switching with /agent", agent));
        }
    }
    doors
}

fn teams(case: &Case<'_>, asker: Asker<'_>) -> Vec<Door> {
    let door = |team: &Team| {
        let (_, Barrier::Lacks(tools)) = team.barrier_to_unlisted(asker)? else { return None };
        let (name, is_open) = (&team.name, team.barrier(asker).is_none());
        Some(Door { name: format!("Team {name}"), tools, key: format!("teams.{name}.requesters"), is_open })
    };
    let admitting = case.config.teams.valid.iter().filter(|team| team.admits_agent(asker));
    admitting.filter(|_| can_call(case, asker, "team_run")).filter_map(door).collect()
}

fn handoffs(case: &Case<'_>, asker: Asker<'_>) -> Vec<Door> {
    let Some(section) = case.config.handoff.valid() else { return Vec::new() };
    let sender = asker.origin.agent.as_str();
    if !section.includes(sender) || !can_call(case, asker, handoff::TOOL) {
        return Vec::new();
    }
    let is_peer = |agent: &&str| *agent != sender && section.policy.obstacle([sender, agent]).is_none();
    let door = |agent: &str| to_agent(asker, "A hand-off", agent, Target::Woken(agent));
    case.participants().filter(is_peer).filter_map(door).collect()
}

fn can_call(case: &Case<'_>, asker: Asker<'_>, tool: &str) -> bool {
    Policy::of(&case.mended, &asker.origin.agent).block(tool, Seat::Chat(asker.origin)).is_none()
}
