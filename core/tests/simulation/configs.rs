//! Random configs. Loading one is slow, so neighbouring seeds share a few.

use std::sync::Arc;

use serde_json::{Value, json};
use troupe_core::{Config, NoFiles};

use crate::dice::Dice;
use crate::graphs;
use crate::support::merged;

pub const TEAMS: [&str; 2] = ["dev", "ops"];
pub const PROJECT: &str = "shop";
/// Whoever may be in a team. qa is configured in some teams, and may be spawned in others.
pub const MEMBERS: [&str; 6] = ["web", "api", "pm", "qa", "ann", "bob"];
pub const SPAWNED: [&str; 5] = ["ann", "ann", "ann", "bob", "qa"];
pub const SKILLS: [&str; 3] = ["css", "test", "rare"];
/// Each has a bot, whose account has its name.
pub const BOTS: [&str; 3] = ["main", "rex", "nova"];
pub const AGENTS: [&str; 4] = ["main", "rex", "nova", "coder"];

/// A key that disables its team or section. Only the last of a seed's configs has it.
pub const TYPO: &str = "notfy";

pub const SEEDS_SHARING: u64 = 16;

pub struct Setup {
    /// As the operator wrote them. The oracle reads these, and not what the engine made of them.
    pub settings: Value,
    pub config: Arc<Config>,
    /// Whether the host has buttons and edits.
    pub has_buttons: bool,
}

#[derive(Default)]
pub struct Configs {
    has_project: bool,
    has_graphs: bool,
    group: Option<u64>,
    setups: Vec<Setup>,
}

impl Configs {
    /// The team `dev` works in a repository. `ops`, if there is one, does not.
    pub fn with_project() -> Self {
        Self { has_project: true, ..Self::default() }
    }

    /// The team `dev` has a random workflow. One of a seed's configs has another than the rest.
    pub fn with_graphs(self) -> Self {
        Self { has_graphs: true, ..self }
    }

    pub fn of(&mut self, seed: u64) -> &[Setup] {
        let group = seed / SEEDS_SHARING;
        if self.group != Some(group) {
            let dice = &mut Dice(!group);
            let graphs = self.has_graphs.then(|| [graphs::template(dice), graphs::template(dice)]);
            let graph = |index| graphs.as_ref().map(|graphs| &graphs[usize::from(index == 3)]);
            let setups =
                (0..5).map(|index| setup(dice, index == 4, self.has_project, group % 2 == 1, graph(index)));
            (self.group, self.setups) = (Some(group), setups.collect());
        }
        &self.setups
    }
}

fn setup(
    dice: &mut Dice,
    has_typo: bool,
    has_project: bool,
    has_buttons: bool,
    graph: Option<&Value>,
) -> Setup {
    let mut settings = json!({ "teams": { "dev": team(dice) } });
    if let Some(graph) = graph {
        settings["teams"]["dev"]["workflow"]["template"] = graph.clone();
        // With no limit, a stage that is sent back for ever would be as its config says.
        settings["teams"]["dev"]["workflow"]["max_rounds"] = dice.pick(&[2, 10, 10]).into();
        settings["teams"]["dev"]["members"]["qa"] = Value::Null;
        if dice.one_in(2) {
            settings["teams"]["dev"]["members"]["qa"] =
                json!({ "role": "Tester", "skills": ["css"], "tools": "none", "max_parallel": 2 });
            settings["teams"]["dev"]["workflow"]["gates"]["COMPLETED"]["require_deliverables"] = false.into();
        }
    }
    if has_project {
        let verify = (!dice.one_in(6)).then_some(["test"]);
        settings["projects"][PROJECT] =
            json!({ "path": "/repo", "verify": verify, "timeout": dice.maybe(3, 60) });
        let gates = json!({ "COMPLETED": { "verify": dice.maybe(3, ["lint"].as_slice()) } });
        let more = json!({ "projects": [PROJECT], "workflow": { "gates": gates } });
        settings["teams"]["dev"] = merged(settings["teams"]["dev"].take(), more);
    }
    if has_typo {
        settings["teams"]["dev"][TYPO] = "all".into();
    }
    if dice.one_in(3) {
        settings["teams"]["ops"] = team(dice);
    }
    for (name, section) in
        [("switching", switching(dice)), ("turns", turns(dice)), ("handoff", handoff(dice))]
    {
        if !dice.one_in(10) {
            settings[name] = section;
        }
    }
    if has_typo && settings["handoff"].is_object() {
        settings["handoff"][TYPO] = "all".into();
    }
    let bind = |bot| json!({ "agentId": bot, "match": { "channel": "telegram", "accountId": bot } });
    let host = json!({
        "agents": { "entries": { "main": { "name": "Aria" }, "rex": { "name": "Rex" }, "nova": { "name": "Nova" }, "coder": {} } },
        "bindings": BOTS.map(bind),
        "platforms": { "telegram": { "edits": has_buttons, "buttons": if has_buttons { 25 } else { 0 } } },
        "plugins": { "entries": { "troupe": { "config": settings } } },
    });
    let mut config = Config::load(&host, &NoFiles);
    if !has_typo {
        config = config.checked().unwrap_or_else(|why| panic!("{why}\n{settings}"));
    }
    Setup { settings, config: Arc::new(config), has_buttons }
}

fn team(dice: &mut Dice) -> Value {
    let mut members = json!({
        "web": { "role": "Front end", "skills": ["css"], "max_parallel": dice.pick(&[1, 2, 3]), "agent": dice.maybe(6, "coder"), "hand_in": dice.maybe(3, "reply") },
        "api": { "role": "Back end", "can_delegate": true, "max_parallel": dice.pick(&[1, 1, 2]), "cli": dice.maybe(2, "codex"), "hand_in": dice.maybe(4, "reply") },
    });
    if !dice.one_in(3) {
        members["qa"] =
            json!({ "role": "Tester", "skills": ["test", "css"], "tools": dice.maybe(2, "none") });
    }
    let has_bare_member = members["qa"]["tools"] == "none";
    let is_led = !dice.one_in(3);
    if is_led {
        members["pm"] = json!({ "role": "Plans the work", "max_parallel": dice.pick(&[1, 1, 2]), "hand_in": dice.maybe(4, "reply") });
    }
    let mut team = json!({
        "description": "Builds",
        "coordination": "peer",
        "members": members,
        "max_runs": dice.maybe(5, 1),
        "notify": dice.maybe_of(2, &["all", "result"]),
        "routing": { "fallback": dice.maybe_of(3, &["least-loaded", "reject", "web"]) },
        "shared_memory": { "stores": { "kv": { "max_entries": 2 }, "events": { "max_backlog": 2, "retention": dice.maybe(2, "current-task") } } },
        "knowledge": { "retention": dice.maybe(3, "current-run") },
        "workflow": workflow(dice, if is_led { "pm" } else { "api" }),
    });
    if has_bare_member {
        team["workflow"]["gates"]["COMPLETED"]["require_deliverables"] = false.into();
        if team["workflow"]["template"].is_object() {
            team["workflow"]["template"]["fail_handlers"]["c"] = Value::Null;
        }
    }
    if !is_led {
        return team;
    }
    let dynamic = json!({ "max_members": dice.pick(&[5, 6]) });
    let lead = dice.pick(&["pm", "pm", "pm", "web"]);
    merged(
        team,
        json!({ "coordination": "orchestrator", "orchestrator": lead, "dynamic": dice.maybe(2, dynamic) }),
    )
}

fn workflow(dice: &mut Dice, senior: &str) -> Value {
    let template = json!({
        "stages": [{ "name": "a", "role": "web" }, { "name": "b" }, { "name": "c", "skills": ["test"] }],
        "fail_handlers": { "b": dice.pick(&["a", "b"]), "c": dice.pick(&["a", "b", "c"]) },
    });
    let gate = json!({
        "approver": dice.maybe_of(2, &["human", "human", "web", senior]),
        "reviewer": dice.maybe(10, senior),
        "verify": dice.maybe(3, ["./check"].as_slice()),
        "require_result": dice.one_in(4),
        "require_deliverables": dice.one_in(10),
    });
    json!({
        "template": dice.maybe(3, template),
        "gates": { "COMPLETED": gate },
        "max_rounds": dice.pick(&[1, 3, 10, 0]),
        "max_attempts": dice.pick(&[1, 2, 3]),
        "timeout": dice.maybe_of(3, &[0, 200, 3000]),
        "task_timeout": dice.maybe_of(3, &[0, 60, 60]),
        "reply_timeout": dice.maybe(3, 20),
        "budget": { "max_turns": dice.maybe_of(5, &[4, 12]), "max_tokens": dice.maybe(8, 600), "max_usd": dice.maybe(8, 0.05), "per_day": dice.maybe(8, 0.1) },
        "approve": dice.maybe_of(4, &[["plan"].as_slice(), &["result"], &["plan", "result"]]),
        "extend_on_progress": dice.one_in(3),
    })
}

fn switching(dice: &mut Dice) -> Value {
    let rule = json!({ "agent": dice.pick(&["rex", "coder"]), dice.pick(&["keywords", "sticky"]): ["law"] });
    json!({ "rules": [rule] })
}

fn turns(dice: &mut Dice) -> Value {
    let mut companions = json!({ "main": {}, "rex": { "topics": ["dogs", "stars"] } });
    if !dice.one_in(6) {
        companions["nova"] = json!({ "topics": ["stars"], "order": dice.maybe(3, 1) });
    }
    if dice.one_in(6) {
        companions["far"] = json!({ "botId": "far_bot" });
    }
    json!({
        "companions": companions,
        "mode": dice.pick(&["advise", "ordered", "ordered", "single", "single"]),
        "maxHoldMs": dice.pick(&[0, 2000, 20_000, 20_000, 240_000]),
        "arrivalMs": dice.maybe_of(3, &[0, 30_000]),
        "followUpMs": dice.pick(&[0, 10_000, 600_000, 600_000]),
    })
}

fn handoff(dice: &mut Dice) -> Value {
    json!({
        "agents": dice.maybe(5, ["main", "rex"].as_slice()),
        "maxHops": dice.pick(&[2, 4, 8]),
        "maxChatWords": dice.maybe(3, 4),
        "timeoutMs": dice.maybe(2, 50_000),
    })
}
