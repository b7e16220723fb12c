//! Which tools an agent is offered. A member sees only the actions and fields that it has a use for.

use serde_json::{Map, Value, json};

use super::{FILES_TOOL, MEMBER_TOOL, files, inbox, member, memory, run, send, task};
use crate::base::text::{list, one_line};
use crate::chat::host::is_generated_agent;
use crate::protocol::{Origin, ToolDefinition};
use crate::teams::config::{Member, Settings, Team};
use crate::teams::turns::{Rank, Session};

const TEAMS_SHOWN: usize = 20;

pub(crate) fn offered_tools(config: Settings<'_>, origin: &Origin) -> Vec<ToolDefinition> {
    match origin.session.as_deref().and_then(Session::member_part) {
        Some(part) => for_member(config, &origin.agent, Rank::split_off(part).1),
        None => for_requester(config, origin),
    }
}

fn for_requester(config: Settings<'_>, origin: &Origin) -> Vec<ToolDefinition> {
    let teams = config.teams;
    // A turn that a hand-off woke has no sender yet. Its calls are judged as those of the person behind it.
    let origin = &Origin { owner: origin.owner.filter(|is_owner| *is_owner), ..origin.clone() };
    let open: Vec<_> = teams.valid.iter().filter(|team| team.admits_agent(config.asker(origin))).collect();
    // The tool is how a user who asks for a disabled team learns what is wrong with it.
    let explains_errors = !is_generated_agent(&origin.agent) && !teams.disabled.is_empty();
    let valid = open.iter().map(|team| {
        let names = list(team.projects.iter().map(|project| &project.name));
        let projects = if team.projects.is_empty() { String::new() } else { format!("; projects: {names}") };
        let inputs = Vec::from_iter(team.workflow.inputs.iter().map(ToString::to_string)).join(", ");
        let inputs = if inputs.is_empty() { inputs } else { format!("; inputs: {inputs}") };
        format!("{} ({}{projects}{inputs})", team.name, one_line(&team.description, 120))
    });
    let disabled = teams.disabled.iter().map(|(name, _)| format!("{name} (disabled)"));
    let (entries, shown) = (Vec::from_iter(valid.chain(disabled)), TEAMS_SHOWN);
    let more = (entries.len() > shown).then(|| format!(" and {} more", entries.len() - shown));
    let named = entries[..entries.len().min(shown)].join(", ") + &more.unwrap_or_default();
    let run = format!("{} Teams: {named}.", run::FOR_REQUESTERS);
    let offers = [
        (!open.is_empty() || explains_errors, "team_run", run.as_str()),
        (!open.is_empty(), "team_task", task::FOR_REQUESTERS),
        (open.iter().any(|team| team.memory.enabled), "team_memory", memory::ABOUT),
    ];
    let offered = offers.into_iter().filter(|(is_offered, ..)| *is_offered);
    let has_choice = open.iter().any(|team| team.projects.len() > 1);
    let hidden: &[_] = if has_choice {
        &["choices", "final", "name", "output", "wait_seconds"]
    } else {
        &["choices", "final", "name", "output", "wait_seconds", "project"]
    };
    let define =
        |name, about: &str| config.tools.define(name, about.to_owned()).without(hidden).with_inputs_of(&open);
    offered.map(|(_, name, about)| define(name, about)).collect()
}

fn for_member(config: Settings<'_>, agent: &str, rank: Rank) -> Vec<ToolDefinition> {
    let seats =
        config.teams.valid.iter().flat_map(|team| team.members.iter().map(move |member| (team, member)));
    let seats: Vec<_> =
        seats.filter(|(_, member)| member.agent.eq_ignore_ascii_case(agent) && !member.is_bare()).collect();
    if seats.is_empty() {
        return Vec::new();
    }
    // One agent may play several members. A spawned member shares only the agent with its orchestrator.
    let may = |right: fn(&Team, &Member) -> bool| {
        rank != Rank::Spawned && seats.iter().any(|(team, member)| right(team, member))
    };
    let leads = may(|team, member| team.is_led_by(&member.name));
    let delegates = leads || may(|_, member| member.can_delegate);
    let shares = delegates || may(|team, _| team.orchestrator.is_none());
    let reviews = leads || may(may_send_back);
    let define = |name: &str, about: &str| config.tools.define(name, about.to_owned()).without(&["team"]);

    let run = match leads {
        true => define("team_run", run::FOR_LEADS).without_choices("action", &["start", "cancel", "tell"]),
        false => {
            let run = define("team_run", run::FOR_MEMBERS).without(&["result"]);
            run.without_choices("action", &["start", "complete", "cancel", "tell"])
        }
    };
    let must_deliver = seats.iter().any(|(team, _)| team.workflow.asks_for_deliverables());
    let has_schema =
        seats.iter().any(|(team, _)| team.workflow.stages.iter().any(|stage| stage.output.is_some()));
    // Whoever shares out work gets the list of tasks, and anyone else the fields of one.
    let task = define("team_task", if leads { task::FOR_LEADS } else { task::FOR_MEMBERS })
        .without(&["run_id", "name", "required_skills", "filter", "filter_status", "limit"])
        .without(if shares { &["description", "depends_on"] } else { &["tasks"] })
        .without(if delegates { &[] } else { &["assign_to"] })
        .without(if leads { &["learning"] } else { &["final"] })
        .without(if leads && !must_deliver { &["deliverables"] } else { &[] })
        .without(if has_schema { &[] } else { &["output"] })
        .without_choices("status", &["BLOCKED"])
        .without_choices("status", if reviews { &[] } else { &["REVISION_REQUESTED"] });
    let mut tools = vec![
        run.without(&["goal", "tasks", "project", "inputs", "key", "run_id", "reason", "message"]),
        task,
    ];
    tools.extend(
        seats
            .iter()
            .any(|(team, _)| team.memory.enabled)
            .then(|| define("team_memory", memory::ABOUT).without(&["run_id"])),
    );
    tools.extend([define("team_send", send::ABOUT), define("team_inbox", inbox::ABOUT)]);
    tools.extend((rank == Rank::Spawner).then(|| define(MEMBER_TOOL, member::ABOUT)));
    tools.extend(
        seats.iter().any(|(_, member)| member.looks_at_files).then(|| define(FILES_TOOL, files::ABOUT)),
    );
    tools
}

fn may_send_back(team: &Team, member: &Member) -> bool {
    team.workflow.is_judged_by(&member.name)
        || (team.workflow.reviewer(None).is_none() && team.orchestrator.is_none())
}

impl ToolDefinition {
    /// The engine still takes a field that is not offered.
    fn without(mut self, fields: &[&str]) -> Self {
        if let Some(properties) = self.parameters["properties"].as_object_mut() {
            properties.retain(|name, _| !fields.contains(&name.as_str()));
        }
        self
    }

    /// Some providers refuse an object with no properties, or a property with no type.
    fn with_inputs_of(mut self, teams: &[&Team]) -> Self {
        let inputs = teams.iter().flat_map(|team| &team.workflow.inputs);
        let fields = Map::from_iter(inputs.map(|input| (input.name.clone(), json!({ "type": "string" }))));
        match self.parameters["properties"].get_mut("inputs").filter(|_| !fields.is_empty()) {
            Some(inputs) => inputs["properties"] = fields.into(),
            None => return self.without(&["inputs"]),
        }
        self
    }

    fn without_choices(mut self, field: &str, choices: &[&str]) -> Self {
        if let Value::Array(offered) = &mut self.parameters["properties"][field]["enum"] {
            offered.retain(|choice| !choices.iter().any(|hidden| choice == hidden));
        }
        self
    }
}
