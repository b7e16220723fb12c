//! What teams and hand-offs need from the host: agents, hooks and tools.

use serde_json::Value;

use super::{Case, Finding, error, warning, warning_of};
use crate::base::text::list;
use crate::chat::host;
use crate::chat::rights::{Block, Policy, Seat, covers, host_tools_in};
use crate::handoff;
use crate::openclaw::setup::{
    RUN_SETUP, Snag, given_too_much, hook_refusal, members_not_set_up, refused_fallbacks, short_of_fallbacks,
    unenforceable, weaknesses_of_turns,
};
use crate::protocol::{FILES_TOOL, MEMBER_TOOL, TOOL_NAMES};
use crate::teams::{Member, Player, Team};

/// It is an error if a team's agents are missing or out of date. It is a warning if a member's inherited
/// fallback models are, or if Troupe may not choose them.
pub(super) fn agents(case: &Case<'_>) -> Vec<Finding> {
    let report = |team: &Team| {
        let lacking = Some(members_not_set_up(team, case.host)).filter(|names| !names.is_empty())?;
        let (name, lacking) = (&team.name, list(lacking));
        let message =
            format!("Team {name} cannot start: the agents for {lacking} are missing or out of date.");
        Some(error(message, RUN_SETUP))
    };
    let teams = case.config.teams.valid.iter();
    teams.flat_map(|team| report(team).map_or_else(|| fallbacks(case, team), |found| vec![found])).collect()
}

fn fallbacks(case: &Case<'_>, team: &Team) -> Vec<Finding> {
    let mut found: Vec<_> = team
        .members
        .iter()
        .filter_map(|member| refused_fallbacks(case.host, member))
        .map(warning_of)
        .collect();
    let short = short_of_fallbacks(team, case.host, &case.redone);
    if !short.is_empty() {
        let message = format!(
            "In team {}, the fallback models of {} are missing or out of date.",
            team.name,
            list(short)
        );
        found.push(warning(message, RUN_SETUP));
    }
    found
}

/// It is an error if a hook grant is missing that `turns` or a dynamic team needs. It is a warning if one is
/// missing otherwise, or if a setting weakens turn-taking.
pub(super) fn hooks(case: &Case<'_>) -> Vec<Finding> {
    let has_turns = case.config.turns.valid().is_some();
    let mut found = Vec::new();
    if let Some(fix) = hook_refusal(case.host).filter(|_| case.config.has_work()) {
        let lost = "The host keeps prompts and replies from Troupe";
        let is_dynamic = case.config.teams.valid.iter().any(|team| team.spawner().is_some());
        found.push(match (has_turns, is_dynamic) {
            (true, _) => error(format!("{lost}, so rooms take no turns."), fix),
            (_, true) => error(format!("{lost}, so dynamic teams cannot start."), fix),
            _ => {
                warning(format!("{lost}, so agents are not told of their runs, switches or hand-offs."), fix)
            }
        });
    }
    for team in &case.config.teams.valid {
        let snags = team.members.iter().filter_map(|member| unenforceable(case.host, member));
        found.extend(
            snags.map(|snag| error(format!("Team {} cannot start: {}", team.name, snag.cause), snag.fix)),
        );
    }
    if has_turns {
        found.extend(weaknesses_of_turns(case.host).into_iter().map(warning_of));
    }
    found
}

/// It is an error if the host's tool policy keeps a tool that they need from a member, a named requester or a
/// named participant in hand-offs. It is a warning if it withholds another team tool or an entry of a member's
/// `tools.allow`, if no agent can start a team, or if an earlier setup gave the team tools to an agent that no
/// team names. The policy is worked out from the config, without regard to fallback models.
pub(super) fn tools(case: &Case<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    for team in &case.config.teams.valid {
        // An agent that is yet to be written has no policy to judge.
        let exists = |member: &&Member| host::agent_ids(case.host).contains(&member.agent);
        for member in
            team.members.iter().filter(|member| member.cli().is_none() && !member.is_bare()).filter(exists)
        {
            found.extend(member_tools(case, team, member));
            found.extend(files_tool(case, team, member));
            found.extend(declared_tools(case.host, team, member));
        }
        found.extend(requester_tools(case, team));
    }
    found.extend(outsiders_tools(case));
    for agent in case.participants() {
        let mut seats = [Seat::Subagent, Seat::Group].into_iter();
        let Some(lack) = seats.find_map(|seat| case.lack(agent, &[handoff::TOOL], seat)) else { continue };
        let message = format!("{} from {agent}, who needs it for hand-offs.", lack.cause);
        let is_named = case.config.handoff.valid().is_some_and(|section| section.agents.is_some());
        found.push(if is_named { error(message, lack.fix) } else { warning(message, lack.fix) });
    }
    found
}

fn outsiders_tools(case: &Case<'_>) -> Option<Finding> {
    let receipt = serde_json::from_value(case.facts.receipt.clone()).ok()?;
    let agents = Some(given_too_much(case.config, case.host, &receipt)).filter(|ids| !ids.is_empty())?;
    Some(warning(
        format!("An earlier setup gave the team tools to {}, whom no team names.", list(agents)),
        "Run `openclaw troupe setup`, which takes them back.",
    ))
}

fn member_tools(case: &Case<'_>, team: &Team, member: &Member) -> Option<Finding> {
    let mut vital = vec!["team_task"];
    vital.extend(team.is_led_by(&member.name).then_some("team_run"));
    vital.extend(member.spawning.as_ref().map(|_| MEMBER_TOOL));
    let who = format!("{}/{}", team.name, member.name);
    if let Some(lack) = case.lack(&member.agent, &vital, Seat::Subagent) {
        return Some(error(format!("{} from {who}, who cannot work without that.", lack.cause), lack.fix));
    }
    let useful: Vec<_> =
        TOOL_NAMES.into_iter().filter(|tool| *tool != "team_memory" || team.memory.enabled).collect();
    let lack = case.lack(&member.agent, &useful, Seat::Subagent)?;
    Some(warning(format!("{} from {who}.", lack.cause), lack.fix))
}

fn files_tool(case: &Case<'_>, team: &Team, member: &Member) -> Option<Finding> {
    let lack = case.lack(&member.agent, &[FILES_TOOL], Seat::Subagent).filter(|_| member.looks_at_files)?;
    let who = format!("{}/{}", team.name, member.name);
    Some(warning(
        format!("{} from {who}, who lists and searches a project's files with it.", lack.cause),
        lack.fix,
    ))
}

/// A member's `tools.allow` can only narrow what the host gives, which is easily missed.
fn declared_tools(host: &Value, team: &Team, member: &Member) -> Vec<Finding> {
    let Player::Generated { tools, .. } = &member.player else { return Vec::new() };
    let policy = Policy::of(host, &member.agent);
    let report = |entry: &String| {
        let wanted = host_tools_in(entry).filter(|tool| !tools.deny.iter().any(|own| covers(own, tool)));
        let blocks: Vec<_> = wanted.map(|tool| policy.block(tool, Seat::Subagent)).collect::<Option<_>>()?;
        let block = blocks.first()?;
        Some(warning(
            format!(
                "{}/{} is meant to have {entry}, but {} withholds it.",
                team.name,
                member.name,
                block.path()
            ),
            remedy(block, &member.agent, entry),
        ))
    };
    tools.allow.iter().flatten().filter_map(report).collect()
}

fn requester_tools(case: &Case<'_>, team: &Team) -> Vec<Finding> {
    let lack = |agent: &str| case.lack(agent, &["team_run"], Seat::Own);
    let name = &team.name;
    let named = team.requesters.as_ref().map_or(&[][..], |allowed| &allowed.agents);
    let report = |agent: &String| {
        let lack = lack(agent)?;
        Some(error(format!("{} from {agent}, a requester of team {name}.", lack.cause), lack.fix))
    };
    if !named.is_empty() {
        return named.iter().filter_map(report).collect();
    }
    let all = case.config.catalog.agents.iter().map(|agent| Some((&agent.id, lack(&agent.id)?)));
    let first = all.collect::<Option<Vec<_>>>().and_then(|lacks| lacks.into_iter().next());
    Vec::from_iter(first.map(|(agent, lack)| {
        warning(format!("No agent can start team {name} from a chat: {} from {agent}.", lack.cause), lack.fix)
    }))
}

impl Case<'_> {
    /// The first setting that keeps any of Troupe's `tools` from an agent. Its cause lacks the words "from whom".
    fn lack(&self, agent: &str, tools: &[&str], seat: Seat<'_>) -> Option<Snag> {
        let first_block = |host| tools.iter().find_map(|tool| Policy::of(host, agent).block(tool, seat));
        let now = first_block(self.host)?;
        let lasting = first_block(&self.mended);
        let (host, block) = lasting.clone().map_or((self.host, now), |block| (&self.mended, block));
        let policy = Policy::of(host, agent);
        let taken = list(tools.iter().filter(|tool| policy.block(tool, seat).as_ref() == Some(&block)));
        let fix = lasting.map_or(RUN_SETUP.to_owned(), |block| remedy(&block, agent, host::PLUGIN_ID));
        Some(Snag::new(format!("{} keeps {taken}", block.path()), fix))
    }
}

fn remedy(block: &Block, agent: &str, entry: &str) -> String {
    match block {
        Block::Denied(path) => format!("Remove or narrow the entry in {path}."),
        Block::Unlisted(path) => format!("Add \"{entry}\" to {path}."),
        Block::Profile(path) if path.contains("byProvider") => format!("Choose a wider {path}."),
        Block::Profile(_) => {
            let profile = if entry.contains("browser") || entry == "group:ui" { "full" } else { "coding" };
            format!("Run `openclaw config set agents.entries.{agent}.tools.profile {profile}`.")
        }
    }
}
