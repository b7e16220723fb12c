//! Plays a workflow by task number. Stages are numbered from 1 as they are written, and items follow. A resumed
//! run has copies of the tasks, which keep their numbers here.

use serde_json::{Value, json};
use troupe_core::{CheckOutcome, Effect, Given, NoticeKind, TurnOutcome};

pub use crate::harness::*;

pub fn template(stages: Value) -> Value {
    json!({ "workflow": { "template": { "stages": stages } } })
}

/// The peers web, api and qa, with these stages.
pub fn staged(stages: Value) -> Value {
    peers(template(stages))
}

pub fn with_team(config: Value, team: Value) -> Value {
    merged(config, json!({ "teams": { "dev": team } }))
}

pub fn with_workflow(config: Value, workflow: Value) -> Value {
    with_team(config, json!({ "workflow": workflow }))
}

pub fn handled(stages: Value, handlers: Value) -> Value {
    with_workflow(staged(stages), json!({ "template": { "fail_handlers": handlers } }))
}

pub fn stage(name: &str, role: &str, keys: Value) -> Value {
    merged(json!({ "name": name, "role": role }), keys)
}

pub fn plain(name: &str, role: &str) -> Value {
    stage(name, role, json!({}))
}

/// web's stage, whose output has `vendors` and may have `risky`.
pub fn pick() -> Value {
    let vendors = json!({ "type": "array", "items": { "type": "string" } });
    let properties = json!({ "vendors": vendors, "risky": { "type": "boolean" } });
    let output = json!({ "type": "object", "properties": properties, "required": ["vendors"] });
    stage("pick", "web", json!({ "output": output }))
}

/// api's stage, for each of the vendors.
pub fn quote(keys: Value) -> Value {
    let own = json!({ "for_each": "stages.pick.output.vendors", "instructions": "Ask {{ item }}." });
    stage("quote", "api", merged(own, keys))
}

#[track_caller]
pub fn begin(config: Value) -> World {
    World::running(config, json!([]))
}

/// A run whose first stage has picked these vendors.
#[track_caller]
pub fn picked(config: Value, vendors: &[&str]) -> World {
    let mut world = begin(config);
    world.put_out(1, json!({ "vendors": vendors }));
    world
}

#[track_caller]
pub fn in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("expected {part:?}, in its order, in:\n{text}")).1
    });
}

impl World {
    fn stored(&self, wanted: &str) -> impl Iterator<Item = &String> {
        let records = self.store.live.iter().chain(&self.store.archived);
        records.filter(move |((kind, _), _)| kind == wanted).map(|(_, body)| body)
    }

    fn latest_run(&self) -> String {
        format!("r{:04}", self.stored("run").count())
    }

    fn earlier_tasks(&self) -> u32 {
        let run = self.latest_run();
        let is_earlier = |body: &&String| serde_json::from_str::<Value>(body).unwrap()["run"] != *run;
        if run == "r0001" { 0 } else { self.stored("task").filter(is_earlier).count() as u32 }
    }

    pub fn id(&self, task: u32) -> String {
        format!("t{:04}", self.earlier_tasks() + task)
    }

    /// The status of the latest run.
    pub fn state(&mut self) -> String {
        self.status(&self.latest_run())
    }

    #[track_caller]
    pub fn resume(&mut self) {
        self.command(&format!("resume {}", self.latest_run())).unwrap();
    }

    pub fn start_with(&mut self, inputs: Value) -> Reply {
        self.call("requester", "team_run", json!({ "action": "start", "goal": "Restock", "inputs": inputs }))
    }

    /// The running turn for a task.
    #[track_caller]
    pub fn on(&self, task: u32) -> Wake {
        let found = self.running.iter().find(|wake| wake.task == Some(self.id(task))).cloned();
        let Some(wake) = found else { panic!("{task} is not among {:?}. {:?}", self.busy(), self.notices) };
        wake
    }

    /// The tasks that have a running turn.
    pub fn busy(&self) -> Vec<u32> {
        let number = |wake: &Wake| Some(wake.task.as_ref()?[1..].parse::<u32>().ok()? - self.earlier_tasks());
        let mut tasks = Vec::from_iter(self.running.iter().filter_map(number));
        tasks.sort_unstable();
        tasks
    }

    /// Hands in from the task's turn, which ends unless that is refused.
    #[track_caller]
    pub fn submit(&mut self, task: u32, fields: Value) -> Reply {
        let (wake, call) =
            (self.on(task), json!({ "action": "update", "task_id": self.id(task), "status": "COMPLETED" }));
        let reply = self.call_from(&wake.origin, "team_task", merged(call, fields))?;
        self.end_turn(&wake, TurnOutcome::Ok, "", 100);
        Ok(reply)
    }

    #[track_caller]
    pub fn done(&mut self, task: u32, result: &str) {
        self.submit(task, json!({ "result": result })).unwrap();
    }

    #[track_caller]
    pub fn put_out(&mut self, task: u32, output: Value) {
        self.submit(task, json!({ "output": output })).unwrap();
    }

    #[track_caller]
    pub fn fail(&mut self, task: u32, why: &str) {
        self.submit(task, json!({ "status": "FAILED", "message": why })).unwrap();
    }

    #[track_caller]
    pub fn reply(&mut self, task: u32, text: &str) {
        self.end_turn(&self.on(task), TurnOutcome::Ok, text, 100);
    }

    /// Ends the oldest command well.
    #[track_caller]
    pub fn print(&mut self, output: &str) {
        assert!(!self.checks.is_empty(), "no command runs. {:?}", self.notices);
        self.end_check(CheckOutcome::Passed, output);
    }

    /// The effect that started the oldest running command.
    #[track_caller]
    pub fn check(&self) -> Value {
        let is_it = |effect: &&Effect| matches!(effect, Effect::Check { id, .. } if *id == self.checks[0]);
        json!(self.effects.iter().find(is_it).unwrap())
    }

    #[track_caller]
    pub fn given(&self) -> Given {
        serde_json::from_value(self.check()["given"].take()).unwrap()
    }

    pub fn commands_started(&self) -> usize {
        self.effects.iter().filter(|effect| matches!(effect, Effect::Check { given: Some(_), .. })).count()
    }

    #[track_caller]
    pub fn last(&self, kind: NoticeKind) -> &str {
        let Some(text) = self.posted(kind).pop() else { panic!("no {kind:?} in {:?}", self.notices) };
        text
    }

    /// The run has failed, and the requester was told these words.
    #[track_caller]
    pub fn failed_with(&mut self, words: &str) {
        assert_eq!(self.state(), "FAILED", "{:?} {:?}", self.busy(), self.notices);
        has(self.last(NoticeKind::Result), words);
    }
}
