//! What the host's config must hold for teams to run.

use serde_json::{Value, json};

use super::edits::{Edit, Path, at};
use super::paths::{agent_path, own_setting, path};
use super::{Snag, fallbacks};
use crate::base::name::Name;
use crate::base::text::list;
use crate::chat::host::{self, PLUGIN_ID, pattern_covers};
use crate::handoff;
use crate::protocol::{FILES_TOOL, MEMBER_TOOL, TOOL_NAMES};
use crate::teams::{Member, Player, Spawning, Team, member_folder};

fn patterns<'v>(host: &'v Value, list: &[String]) -> impl Iterator<Item = &'v str> + Clone + use<'v> {
    at(host, list).as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn leaves_out(host: &Value, list: &[String], tools: &[&str]) -> bool {
    !tools.iter().all(|tool| patterns(host, list).any(|pattern| pattern_covers(pattern, tool)))
}

/// An absent or empty allowlist allows all.
fn is_closed(host: &Value, list: &[String], tools: &[&str]) -> bool {
    patterns(host, list).next().is_some() && leaves_out(host, list, tools)
}

/// The entry that allows these tools: all of Troupe's for a team, or the one for hand-offs.
fn entry_for(tools: &[&str]) -> Value {
    if tools == [handoff::TOOL] { handoff::TOOL } else { PLUGIN_ID }.into()
}

/// Adds Troupe's tools to an allowlist that leaves them out.
pub(super) fn allow(host: &Value, list: Path, tools: &[&str]) -> Option<Edit> {
    is_closed(host, &list, tools).then(|| Edit::towards(host, list, entry_for(tools), true))?
}

/// A sandboxed session has an allowlist even when the config shows none. Only the agent's own is changed.
pub(super) fn allow_in_sandbox(host: &Value, agent: &str, tools: &[&str]) -> Option<Edit> {
    let own_mode = at(host, &agent_path(host, agent, &["sandbox", "mode"])).as_str();
    own_mode.or(host["agents"]["defaults"]["sandbox"]["mode"].as_str()).filter(|mode| *mode != "off")?;
    let own = |name| agent_path(host, agent, &["tools", "sandbox", "tools", name]);
    let is_list = |list: &Path| at(host, list).is_array();
    let in_force =
        |name| Some(own(name)).filter(is_list).unwrap_or(path(&["tools", "sandbox", "tools", name]));
    let (allowed, added) = (in_force("allow"), in_force("alsoAllow"));
    if !leaves_out(host, &added, tools) || (is_list(&allowed) && !is_closed(host, &allowed, tools)) {
        return None;
    }
    if allowed == own("allow") {
        return allow(host, allowed, tools);
    }
    // A list of its own takes the place of the global one, so it gets that one's entries too.
    match at(host, &added).as_array().filter(|_| added != own("alsoAllow")) {
        Some(global) => {
            let entries = global.iter().cloned().chain([entry_for(tools)]);
            Edit::towards(host, own("alsoAllow"), entries.collect(), false)
        }
        None => Edit::towards(host, own("alsoAllow"), entry_for(tools), true),
    }
}

pub(super) fn subagents_list() -> Path {
    path(&["tools", "subagents", "tools", "allow"])
}

/// The tools that a member's turns on the host must be offered.
pub(super) fn tools_of(member: &Member) -> Vec<&'static str> {
    let all = TOOL_NAMES.into_iter().chain(member.spawning.as_ref().map(|_| MEMBER_TOOL));
    let all = all.chain(member.looks_at_files.then_some(FILES_TOOL));
    all.filter(|_| member.cli().is_none() && !member.is_bare()).collect()
}

/// The edits without which a member would not run as declared.
pub(super) fn for_member(host: &Value, member: &Member) -> Vec<Edit> {
    if member.cli().is_some() {
        return Vec::new();
    }
    let own = |keys: &[&str]| agent_path(host, &member.agent, keys);
    let mut edits = Vec::new();
    if let Player::Generated { model, tools, host_skills, .. } = &member.player {
        if let Some(skills) = host_skills {
            edits.extend(Edit::towards(host, own(&["skills"]), json!(skills), false));
        }
        if let Some(model) = model {
            let keys: &[&str] =
                if at(host, &own(&["model"])).is_string() { &["model"] } else { &["model", "primary"] };
            edits.extend(Edit::towards(host, own(keys), json!(model), false));
        }
        if let Some(allowed) = &tools.allow {
            let with_team_tools =
                allowed.iter().map(String::as_str).filter(|tool| *tool != PLUGIN_ID).chain([PLUGIN_ID]);
            edits.extend(Edit::towards(host, own(&["tools", "allow"]), with_team_tools.collect(), false));
        }
        edits.extend(
            tools
                .deny
                .iter()
                .filter_map(|tool| Edit::towards(host, own(&["tools", "deny"]), json!(tool), true)),
        );
    }
    edits.extend(fallbacks::declared(host, member));
    if member.is_bare() {
        let leave = Edit::towards(host, completion_grant(), true.into(), false);
        edits.extend(leave.filter(|edit| edit.previous.is_none()));
        return edits;
    }
    let (lists, needed) = ([own(&["tools", "allow"]), path(&["tools", "allow"])], tools_of(member));
    edits.extend(lists.into_iter().filter_map(|list| allow(host, list, &needed)));
    edits.extend(allow_in_sandbox(host, &member.agent, &TOOL_NAMES));
    edits.extend(member.spawning.iter().flat_map(|rules| for_spawning(host, rules)));
    edits
}

/// Lets Troupe ask for a completion from a member's own model.
fn completion_grant() -> Path {
    own_setting(&["llm", "allowAgentIdOverride"])
}

/// The hook that narrows a spawned member's tools, and leave to run it on the models that are listed.
fn for_spawning(host: &Value, rules: &Spawning) -> Vec<Edit> {
    let list = |model| Edit::towards(host, own_setting(&["subagent", "allowedModels"]), json!(model), true);
    let leave = Edit::towards(host, own_setting(&["subagent", "allowModelOverride"]), true.into(), false);
    let leave = leave.filter(|edit| edit.previous.is_none() && !rules.models.is_empty());
    rules.models.iter().filter_map(list).chain(leave).chain(hook_grant(host)).collect()
}

/// A setting of the operator's under which the host would refuse this member's completions, or could not
/// hold the members that it spawns to their grants.
pub(crate) fn unenforceable(host: &Value, member: &Member) -> Option<Snag> {
    if member.is_bare() && at(host, &completion_grant()) == false {
        return Some(Snag::new(
            format!("{} is false, so {} cannot use its model.", completion_grant().join("."), member.name),
            "Change it, or remove the member's \"tools\": \"none\".",
        ));
    }
    let has_models = !member.spawning.as_ref()?.models.is_empty();
    let hooks = ["allowConversationAccess", "allowPromptInjection"].map(|key| own_setting(&["hooks", key]));
    let overrides = has_models.then(|| own_setting(&["subagent", "allowModelOverride"]));
    if let Some(refused) = hooks.into_iter().chain(overrides).find(|setting| at(host, setting) == false) {
        return Some(Snag::new(
            format!(
                "{} is false, so spawned members cannot be given their own tools and models.",
                refused.join(".")
            ),
            "Change it, or remove the team's \"dynamic\".",
        ));
    }
    let policies =
        [agent_path(host, &member.agent, &["tools", "byProvider"]), path(&["tools", "byProvider"])];
    let is_set = |policy: &&Path| at(host, policy).as_object().is_some_and(|providers| !providers.is_empty());
    let policy = policies.iter().find(is_set).filter(|_| has_models)?;
    Some(Snag::new(
        format!(
            "under {}, a member on another model could have tools that {} lacks.",
            policy.join("."),
            member.name
        ),
        "Remove that, or the team's dynamic.models.",
    ))
}

/// Gives a generated agent its entry. A workspace that the operator chose stays.
pub(super) fn workspace(host: &Value, team: &Team, member: &Member, workspaces: &str) -> Option<Edit> {
    let target = agent_path(host, &member.agent, &["workspace"]);
    let is_needed = matches!(member.player, Player::Generated { .. }) && at(host, &target).is_null();
    let folder = format!("{workspaces}/{}", member_folder(&team.name, &member.name));
    Edit::towards(host, target, folder.into(), false).filter(|_| is_needed)
}

pub(super) fn named_requesters(team: &Team) -> &[String] {
    team.requesters.as_ref().map_or(&[], |allowed| &allowed.agents)
}

/// Opens the allowlists of the agents that a team names as requesters.
pub(super) fn for_requesters(host: &Value, team: &Team) -> Option<Edit> {
    named_requesters(team).iter().find_map(|id| {
        allow(host, agent_path(host, id, &["tools", "allow"]), &["team_run"])
            .or_else(|| allow_in_sandbox(host, id, &TOOL_NAMES))
    })
}

/// Lets Troupe add to prompts and see turns end. A refusal that the operator wrote stays.
pub(super) fn hook_grant(host: &Value) -> Option<Edit> {
    let grant = own_setting(&["hooks", "allowConversationAccess"]);
    Edit::towards(host, grant, true.into(), false).filter(|edit| edit.previous.is_none())
}

/// A setting of the operator's that keeps this member from its part. Setup leaves those alone.
pub(super) fn denial(host: &Value, member: &Member) -> Option<String> {
    if member.cli().is_some() {
        return None;
    }
    denied_tool(host, member)
        .filter(|_| !member.is_bare())
        .or_else(|| closed_to_subagents(host, member))
        .or_else(|| Some(unenforceable(host, member)?.to_string()))
}

fn closed_to_subagents(host: &Value, member: &Member) -> Option<String> {
    let list = subagents_list();
    is_closed(host, &list, &tools_of(member)).then(|| {
        format!(
            "{} keeps the team tools from {}. Add \"{PLUGIN_ID}\" to it, which gives them to other agents' subagents too.",
            list.join("."),
            member.name
        )
    })
}

fn denied_tool(host: &Value, member: &Member) -> Option<String> {
    let lists = [
        agent_path(host, &member.agent, &["tools", "deny"]),
        path(&["tools", "deny"]),
        path(&["tools", "subagents", "tools", "deny"]),
    ];
    let list =
        lists.iter().find(|list| patterns(host, list).any(|pattern| pattern_covers(pattern, "team_task")))?;
    Some(format!(
        "{} takes team_task from {}, who cannot report without it. Remove that entry.",
        list.join("."),
        member.name
    ))
}

/// The members whose agents are missing, or lack something that setup would write.
pub(crate) fn members_not_set_up<'t>(team: &'t Team, host: &Value) -> Vec<&'t Name> {
    let roster = host::agent_ids(host);
    let hosted = team.members.iter().filter(|member| member.cli().is_none());
    let lacking =
        hosted.filter(|member| !roster.contains(&member.agent) || !for_member(host, member).is_empty());
    lacking.map(|member| &member.name).collect()
}

/// Why the host cannot run this team as it is declared, and what to do about it.
pub(crate) fn obstacle(team: &Team, host: &Value) -> Option<String> {
    let name = &team.name;
    let lacking = members_not_set_up(team, host);
    if lacking.is_empty() {
        return team
            .members
            .iter()
            .find_map(|member| denial(host, member))
            .map(|why| format!("Team {name} cannot start: {why}"));
    }
    Some(format!(
        "Team {name} is not set up: the agents for {} are missing or out of date. The operator must run \
         `openclaw troupe setup` on the gateway's machine. No restart is needed.",
        list(lacking)
    ))
}
