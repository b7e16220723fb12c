//! Drives an engine with a store in memory, and plays its members.

use std::sync::Arc;

use serde_json::{Value, json};
use troupe_core::{
    CheckOutcome, Config, Effect, Engine, NoticeKind, Origin, Outcome, Request, Timestamp, TurnOutcome,
    WakeReason, calls,
};

use crate::support::Store;
pub use crate::support::merged;

pub type Reply = Result<Value, String>;

pub const SECOND: u64 = 1000;
pub const DAY: u64 = 86_400 * SECOND;

#[derive(Clone, Debug)]
pub struct Wake {
    pub id: String,
    pub member: String,
    pub reason: WakeReason,
    pub task: Option<String>,
    pub attempt: String,
    pub origin: Origin,
    pub message: String,
    pub system: String,
}

impl Wake {
    /// All that the model is given.
    pub fn prompt(&self) -> String {
        format!("{}\n\n{}", self.system, self.message)
    }
}

pub struct World {
    pub engine: Engine,
    pub store: Store,
    pub now: Timestamp,
    pub wakes: Vec<Wake>,
    /// The turns that have neither ended nor been aborted.
    pub running: Vec<Wake>,
    pub aborted: Vec<String>,
    pub notices: Vec<(NoticeKind, String)>,
    pub checks: Vec<String>,
    pub effects: Vec<Effect>,
    /// Whether notices are confirmed as soon as they are sent.
    pub confirms: bool,
}

/// The team `dev`: pm leads web, api and qa.
pub fn led(settings: Value) -> Value {
    let members = json!({
        "pm": { "role": "Plans the work" },
        "web": { "role": "Front end", "skills": ["react", "css"] },
        "api": { "role": "Back end", "skills": ["api", "database"] },
        "qa": { "role": "Tester", "skills": ["test", "css"] },
    });
    let team = json!({ "description": "Builds", "coordination": "orchestrator", "orchestrator": "pm", "members": members });
    json!({ "teams": { "dev": merged(team, settings) } })
}

/// The same team without pm.
pub fn peers(settings: Value) -> Value {
    led(merged(json!({ "coordination": "peer", "orchestrator": null, "members": { "pm": null } }), settings))
}

struct RoleFile;

impl troupe_core::ConfigFiles for RoleFile {
    fn read(&self, path: &str) -> Result<String, String> {
        if path == "role.md" { Ok("From the file\n".into()) } else { Err("no such file".into()) }
    }
}

pub fn load(config: &Value) -> Config {
    Config::load(config, &RoleFile)
}

pub fn requester() -> Origin {
    let mut origin = Origin::agent("main");
    origin.session = Some("agent:main:main".into());
    (origin.channel, origin.conversation, origin.sender) =
        (Some("telegram".into()), Some("7".into()), Some("42".into()));
    origin
}

#[track_caller]
pub fn refused<T: std::fmt::Debug>(reply: Result<T, String>, words: &str) {
    has(&reply.expect_err("it should be refused"), words);
}

#[track_caller]
pub fn lacks(text: &str, words: &str) {
    assert!(!text.contains(words), "did not expect {words:?} in:\n{text}");
}

#[track_caller]
pub fn has(text: &str, words: &str) {
    assert!(text.contains(words), "expected {words:?} in:\n{text}");
}

impl World {
    pub fn new(config: Value) -> Self {
        let config = load(&config);
        assert_eq!(config.problems(), []);
        Self::with(config)
    }

    pub fn with(config: Config) -> Self {
        let (store, wakes, running, aborted, notices, checks, effects) = Default::default();
        let engine = Engine::restore(Arc::new(config), "test", []).unwrap();
        let now = Timestamp(1_767_225_600_000);
        Self { engine, store, now, wakes, running, aborted, notices, checks, effects, confirms: true }
    }

    /// A team whose run has these tasks from the requester.
    pub fn running(config: Value, tasks: Value) -> Self {
        let mut world = Self::new(config);
        world.start(tasks);
        world
    }

    fn absorb(&mut self, outcome: Outcome) -> Reply {
        self.store.apply(outcome.changes);
        let mut unconfirmed = Vec::new();
        for effect in outcome.effects {
            self.effects.push(effect.clone());
            match effect {
                Effect::Wake { id, to, reason, task, attempt, agent, session, message, system, .. } => {
                    let mut origin = Origin::agent(agent);
                    (origin.session, origin.workspace) = (Some(session), Some("/ws".into()));
                    let member = to.split_once('/').unwrap().1.to_owned();
                    let wake = Wake { id, member, reason, task, attempt, origin, message, system };
                    self.running.push(wake.clone());
                    self.wakes.push(wake);
                }
                Effect::Abort { id, to, .. } => {
                    self.running.retain(|wake| wake.id != id);
                    self.aborted.push(to);
                }
                Effect::Notify { id, kind, text, .. } => {
                    self.notices.push((kind, text));
                    unconfirmed.extend(self.confirms.then_some(id));
                }
                Effect::Check { id, .. } => self.checks.push(id),
                Effect::CancelCheck { id, .. } => self.checks.retain(|check| *check != id),
                Effect::Release { .. } | Effect::Git { .. } | Effect::CancelGit { .. } => {}
                other => panic!("unexpected {other:?}"),
            }
        }
        for id in unconfirmed {
            self.send(calls::notice_ended(&id, None)).unwrap();
        }
        outcome.reply.map_err(|refusal| refusal.to_string())
    }

    /// Every request in every test is held to the rules that apply to all.
    pub fn send(&mut self, request: impl Into<Request>) -> Reply {
        let request = request.into();
        let is_tool = matches!(request, Request::Tool { .. });
        let outcome = self.engine.handle(request, &self.store, self.now);
        if outcome.reply.is_err() {
            assert!(outcome.changes.is_empty() && outcome.effects.is_empty(), "a refusal changed something");
        }
        let reply = self.absorb(outcome);
        let size = reply.as_ref().map_or_else(Clone::clone, Value::to_string).encode_utf16().count();
        assert!(!is_tool || size <= 12_000, "a reply has {size} characters");
        reply
    }

    pub fn restart(&mut self, config: Value, downtime_ms: u64) {
        self.engine = Engine::restore(Arc::new(load(&config)), "unused", self.store.records()).unwrap();
        self.now = self.now.plus(downtime_ms);
        self.checks.clear();
        let outcome = self.engine.recover(&self.store, self.now);
        self.absorb(outcome).unwrap();
    }

    /// The wall clock is set, as the runtime reports it.
    pub fn jump(&mut self, ms: u64, is_forward: bool) {
        let to = if is_forward { self.now.plus(ms) } else { Timestamp(self.now.0 - ms) };
        self.engine.discount(std::mem::replace(&mut self.now, to), to);
    }

    pub fn reconfigure(&mut self, config: Value) {
        self.switch_to(load(&config));
    }

    pub fn switch_to(&mut self, config: Config) {
        let outcome = self.engine.reconfigure(Arc::new(config), &self.store, self.now);
        self.absorb(outcome).unwrap();
    }

    pub fn advance(&mut self, ms: u64) {
        let end = self.now.plus(ms);
        for _ in 0..10_000 {
            self.now = self.engine.next_deadline().map_or(end, |at| at.clamp(self.now, end));
            self.send(Request::Tick).unwrap();
            if self.now == end {
                return;
            }
        }
        panic!("the timers never came to rest");
    }

    /// A member's oldest running turn, or else its last.
    #[track_caller]
    pub fn turn(&self, member: &str) -> Wake {
        let mut turns = self.running.iter().chain(self.wakes.iter().rev());
        turns.find(|wake| wake.member == member).unwrap_or_else(|| panic!("{member} was never woken")).clone()
    }

    pub fn call_from(&mut self, origin: &Origin, tool: &str, args: Value) -> Reply {
        self.send(calls::tool(origin, tool, args))
    }

    #[track_caller]
    pub fn call(&mut self, who: &str, tool: &str, args: Value) -> Reply {
        let origin = if who == "requester" { requester() } else { self.turn(who).origin };
        self.call_from(&origin, tool, args)
    }

    pub fn command(&mut self, args: &str) -> Result<String, String> {
        let reply = self.send(calls::command(&requester(), "team", args, true))?;
        Ok(reply["text"].as_str().unwrap().to_owned())
    }

    #[track_caller]
    pub fn start(&mut self, tasks: Value) -> Value {
        self.call(
            "requester",
            "team_run",
            json!({ "action": "start", "goal": "Build the login", "tasks": tasks }),
        )
        .unwrap()
    }

    #[track_caller]
    pub fn create(&mut self, who: &str, task: Value) -> Reply {
        self.call(who, "team_task", merged(json!({ "action": "create", "description": "More work" }), task))
    }

    #[track_caller]
    pub fn update(&mut self, who: &str, task: &str, fields: Value) -> Reply {
        self.call(who, "team_task", merged(json!({ "action": "update", "task_id": task }), fields))
    }

    #[track_caller]
    pub fn set(&mut self, who: &str, task: &str, status: &str) -> Reply {
        let hands_in = status == "COMPLETED" && self.task(task)["status"] == "WORKING";
        let field = if hands_in { "result" } else { "message" };
        self.update(who, task, json!({ "status": status, field: format!("{who} says {status}") }))
    }

    pub fn end_turn(&mut self, wake: &Wake, outcome: TurnOutcome, text: &str, tokens: u64) {
        self.running.retain(|other| other.id != wake.id);
        self.send(calls::turn_ended(&wake.id, outcome, text, tokens)).unwrap();
    }

    #[track_caller]
    pub fn end(&mut self, member: &str) {
        self.end_turn(&self.turn(member), TurnOutcome::Ok, "", 100);
    }

    /// The member ends its turn with these words.
    #[track_caller]
    pub fn end_with(&mut self, member: &str, words: &str) {
        self.end_turn(&self.turn(member), TurnOutcome::Ok, words, 100);
    }

    #[track_caller]
    pub fn crash(&mut self, member: &str) {
        self.end_turn(&self.turn(member), TurnOutcome::Error, "HTTP 500", 0);
    }

    /// The member completes the task that it was woken for, and ends its turn.
    #[track_caller]
    pub fn finish(&mut self, member: &str, result: &str) {
        self.report(member, json!({ "status": "COMPLETED", "result": result }));
    }

    #[track_caller]
    pub fn report(&mut self, member: &str, fields: Value) -> Value {
        let wake = self.turn(member);
        let reply = self.update(member, wake.task.as_ref().unwrap(), fields).unwrap();
        self.end_turn(&wake, TurnOutcome::Ok, "", 100);
        reply
    }

    pub fn end_check(&mut self, outcome: CheckOutcome, output: &str) {
        let id = self.checks.remove(0);
        self.send(calls::check_ended(&id, outcome, output)).unwrap();
    }

    #[track_caller]
    pub fn task(&mut self, id: &str) -> Value {
        self.call("requester", "team_task", json!({ "action": "query", "task_id": id })).unwrap()["tasks"][0]
            .take()
    }

    #[track_caller]
    pub fn status(&mut self, id: &str) -> String {
        let found = if id.starts_with('t') { self.task(id) } else { self.run(id) };
        found["status"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn run(&mut self, id: &str) -> Value {
        self.call("requester", "team_run", json!({ "action": "status", "run_id": id })).unwrap()
    }

    /// All the pages of `/team result`, put together as a reader would: by the command that each ends with.
    #[track_caller]
    pub fn whole_result(&mut self, id: &str) -> String {
        let (mut whole, mut next) = (String::new(), Some(format!("result {id}")));
        while let Some(command) = next {
            let reply = self.command(&command).unwrap();
            assert!(reply.encode_utf16().count() <= 12_000);
            let page = if id.starts_with('t') { reply.split_once("\n\n").unwrap().1 } else { &reply };
            let (page, footer) = page.rsplit_once("\n\nPage ").unwrap_or((page, ""));
            whole += page;
            next = footer.split_once("/team ").map(|(_, command)| command.to_owned());
        }
        whole
    }

    /// Who has been woken, in order.
    pub fn woken(&self) -> Vec<&str> {
        self.wakes.iter().map(|wake| wake.member.as_str()).collect()
    }

    pub fn posted(&self, kind: NoticeKind) -> Vec<&str> {
        self.notices.iter().filter(|notice| notice.0 == kind).map(|notice| notice.1.as_str()).collect()
    }

    /// The one result that the requester got.
    #[track_caller]
    pub fn result(&self) -> &str {
        let results = self.posted(NoticeKind::Result);
        assert_eq!(results.len(), 1, "{results:?}");
        results[0]
    }
}

/// A task for this member.
pub fn task(member: &str) -> Value {
    json!({ "name": member, "description": format!("Work for {member}"), "assign_to": member })
}

/// A task for this member, after those of others.
pub fn after(member: &str, earlier: &[&str]) -> Value {
    merged(task(member), json!({ "depends_on": earlier }))
}
