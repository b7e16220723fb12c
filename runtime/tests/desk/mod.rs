//! A state folder with an owner on a virtual clock, and an operator who looks into it from outside.
#![allow(dead_code, reason = "each test file uses a part")]

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};
use troupe_core::{Config, Timestamp};
use troupe_runtime::{Input, Runtime, maintenance};

pub const START: u64 = 1_767_225_600_000;
pub const DAY: u64 = 86_400_000;

pub fn operator() -> Value {
    json!({ "agent": "@operator" })
}

pub fn chat() -> Value {
    json!({ "agent": "main", "session": "agent:main:main", "channel": "telegram", "conversation": "-100", "sender": "42" })
}

/// The config of the one team `dev`, whose one member is `ann`, with some keys added.
pub fn dev(keys: Value) -> Value {
    let mut team =
        json!({ "description": "Builds", "coordination": "peer", "members": { "ann": { "role": "r" } } });
    team.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    json!({ "teams": { "dev": team } })
}

pub fn load(config: &Value) -> Arc<Config> {
    Arc::new(Config::load(config, &troupe_core::NoFiles))
}

/// One field of each item of a list.
pub fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

pub struct Desk {
    owner: Option<Runtime>,
    folder: TempDir,
    pub config: Arc<Config>,
    pub now: u64,
    /// Every effect so far.
    pub effects: Vec<Value>,
}

impl Desk {
    pub fn new(config: &Value) -> Self {
        let (folder, config) = (tempdir().unwrap(), load(config));
        let mut desk = Self { owner: None, folder, config, now: START, effects: Vec::new() };
        desk.open();
        desk
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn open(&mut self) {
        self.owner = Some(Runtime::open(self.path(), self.config.clone()).unwrap());
        self.handle(Input::Recover).unwrap();
    }

    pub fn close(&mut self) {
        self.owner = None;
    }

    pub fn next_deadline(&mut self) -> Option<u64> {
        self.owner.as_mut().unwrap().next_deadline().unwrap().map(|at| at.0)
    }

    fn handle(&mut self, input: Input) -> Result<Value, String> {
        let response =
            self.owner.as_mut().unwrap().handle(vec![input], Timestamp(self.now)).unwrap().remove(0);
        self.effects.extend(response.effects.iter().map(|effect| json!(effect)));
        response.reply.map_err(|refusal| refusal.to_string())
    }

    pub fn try_send(&mut self, request: Value) -> Result<Value, String> {
        self.handle(Input::Request(serde_json::from_value(request).unwrap()))
    }

    pub fn send(&mut self, request: Value) -> Value {
        self.try_send(request).unwrap()
    }

    pub fn advance(&mut self, ms: u64) {
        self.now += ms;
        self.send(json!({ "type": "tick" }));
    }

    pub fn tool(&mut self, origin: &Value, tool: &str, args: Value) -> Value {
        self.send(json!({ "type": "tool", "origin": origin, "tool": tool, "args": args }))
    }

    /// `/team`, from the operator's terminal.
    pub fn team(&mut self, words: &str) -> Value {
        self.send(
            json!({ "type": "command", "name": "team", "origin": operator(), "authorized": true, "args": words }),
        )
    }

    pub fn last(&self, kind: &str) -> Value {
        self.effects.iter().rfind(|effect| effect["type"] == kind).unwrap().clone()
    }

    /// Starts a run of `dev`, and gives its first wake.
    pub fn start(&mut self, origin: &Value, goal: &str) -> Value {
        self.tool(origin, "team_run", json!({ "action": "start", "team": "dev", "goal": goal }));
        self.last("wake")
    }

    pub fn act(&mut self, wake: &Value, tool: &str, args: Value) -> Value {
        self.tool(&json!({ "agent": wake["agent"], "session": wake["session"] }), tool, args)
    }

    /// Moves the wake's task, with `text` as its result or message.
    pub fn update(&mut self, wake: &Value, status: &str, text: &str) {
        let field = if status == "COMPLETED" { "result" } else { "message" };
        self.act(
            wake,
            "team_task",
            json!({ "action": "update", "task_id": wake["task"], "status": status, field: text }),
        );
    }

    pub fn end_turn(&mut self, wake: &Value, outcome: &str, tokens: u64) {
        self.send(json!({ "type": "turn_ended", "id": wake["id"], "outcome": outcome, "text": "", "tokens": tokens }));
    }

    pub fn finish(&mut self, wake: &Value, result: &str) {
        self.update(wake, "COMPLETED", result);
        self.end_turn(wake, "ok", 10);
    }

    /// Takes a run from the terminal to its end.
    pub fn complete_run(&mut self) {
        let wake = self.start(&operator(), "Sweep");
        self.finish(&wake, "Swept");
    }

    /// Reads the folder from outside.
    pub fn try_view(&self, query: Value) -> Result<Value, String> {
        let reply =
            maintenance::view(self.path(), self.config.clone(), serde_json::from_value(query).unwrap());
        reply.unwrap().map_err(|refusal| refusal.to_string())
    }

    /// Reads the folder from outside, and checks that its owner, if it has one, says the same.
    pub fn view(&mut self, query: Value) -> Value {
        let seen = self.try_view(query.clone()).unwrap();
        if self.owner.is_some() {
            assert_eq!(self.send(json!({ "type": "view", "query": query })), seen);
        }
        seen
    }

    pub fn run(&mut self, id: &str) -> Value {
        self.view(json!({ "of": "run", "run": id }))
    }

    pub fn run_ids(&mut self) -> Value {
        each(&self.view(json!({ "of": "runs" }))["runs"], "id")
    }
}

/// A host with the bots `main` and `rex`, which may hand off and be switched to.
pub fn bots() -> Value {
    json!({
        "agents": { "entries": { "main": {}, "rex": {} } },
        "plugins": { "entries": { "troupe": { "config": { "handoff": {}, "switching": {} } } } },
    })
}
