//! What the tests of this folder share. Their time begins on Thursday 2026-01-01, at 00:00 UTC.

use serde_json::{Value, json};
use troupe_core::{Origin, Timestamp, TurnOutcome, calls};

pub use crate::harness::*;

pub const MINUTE: u64 = 60 * SECOND;
pub const HOUR: u64 = 60 * MINUTE;

pub const USAGE_LIMIT: &str = "429 You have hit your usage limit. Try again in 4 hours.";
pub const RATE_LIMIT: &str = "429 Too Many Requests";
pub const DOWN: &str = "503 Service Unavailable";
pub const BAD_KEY: &str = "401 Incorrect API key provided: sk-12ab";
pub const BAD_REQUEST: &str = "400 prompt is too long: 212000 tokens > 200000 maximum";

/// A time such as `2026-03-29 01:00`, in UTC.
pub fn utc(time: &str) -> Timestamp {
    Timestamp(format!("{time}Z").parse::<jiff::Timestamp>().unwrap().as_millisecond() as u64)
}

/// Adds the schedule `digest`, which gives `dev` a goal on each hour.
pub fn with_digest(config: Value, settings: Value) -> Value {
    let digest =
        json!({ "cron": "0 * * * *", "team": "dev", "goal": "Sum up the news", "to": "telegram:-1001" });
    merged(config, json!({ "schedules": { "digest": merged(digest, settings) } }))
}

pub fn hourly(settings: Value) -> Value {
    with_digest(workflow(json!({ "max_attempts": 1 })), settings)
}

pub fn workflow(settings: Value) -> Value {
    peers(json!({ "workflow": settings }))
}

pub fn budget(limits: Value) -> Value {
    workflow(json!({ "budget": limits }))
}

/// The config of a host whose owner is the requester.
pub fn hosted(config: Value, host: Value) -> Value {
    let plugins = json!({ "entries": { "troupe": { "config": config } } });
    merged(json!({ "plugins": plugins, "commands": { "ownerAllowFrom": ["telegram:42"] } }), host)
}

/// Someone in a group. The owner is 42.
pub fn person(sender: &str, group: &str) -> Origin {
    let session = format!("agent:main:telegram:group:{group}");
    let mut origin = Origin::agent("main").in_session(session).in_chat("telegram", group);
    origin.sender = Some(sender.into());
    origin
}

pub fn tasks(member: &str, count: usize) -> Value {
    json!(vec![json!({ "description": "A part", "assign_to": member }); count])
}

impl World {
    /// A gateway that has just started.
    pub fn booted(config: Value) -> Self {
        Self::booted_at("2026-01-01 00:00", config)
    }

    pub fn booted_at(time: &str, config: Value) -> Self {
        let mut world = Self::new(config.clone());
        world.restart(config, utc(time).since(world.now));
        world
    }

    pub fn advance_to(&mut self, time: &str) {
        assert!(utc(time) >= self.now, "{time} is past");
        self.advance(utc(time).since(self.now));
    }

    pub fn command_from(
        &mut self,
        origin: &Origin,
        is_authorized: bool,
        args: &str,
    ) -> Result<String, String> {
        let reply = self.send(calls::command(origin, "team", args, is_authorized))?;
        Ok(reply["text"].as_str().unwrap().to_owned())
    }

    pub fn as_owner(&mut self, args: &str) -> Result<String, String> {
        let mut owner = requester();
        owner.owner = Some(true);
        self.command_from(&owner, true, args)
    }

    /// A run's status, whichever chat it belongs to.
    pub fn state_of(&mut self, run: &str) -> String {
        self.view(run)["status"].as_str().unwrap().to_owned()
    }

    pub fn start_from(&mut self, origin: &Origin, args: Value) -> Reply {
        let start = json!({ "action": "start", "team": "dev", "goal": "Build the login" });
        self.call_from(origin, "team_run", merged(start, args))
    }

    /// The oldest turn that is under way.
    #[track_caller]
    pub fn oldest(&self) -> Wake {
        self.running.first().expect("a turn is under way").clone()
    }

    pub fn at_work(&self) -> Vec<&str> {
        self.running.iter().map(|wake| wake.member.as_str()).collect()
    }

    #[track_caller]
    pub fn hand_in(&mut self, turn: &Wake, result: &str) {
        let (tool, args) = match &turn.task {
            Some(id) => ("team_task", json!({ "action": "update", "task_id": id, "status": "COMPLETED" })),
            None => ("team_run", json!({ "action": "complete" })),
        };
        self.call_from(&turn.origin, tool, merged(args, json!({ "result": result }))).unwrap();
    }

    /// The oldest turn hands this in, and ends.
    #[track_caller]
    pub fn work(&mut self, result: &str) {
        let turn = self.oldest();
        self.hand_in(&turn, result);
        self.end_turn(&turn, TurnOutcome::Ok, "", 100);
    }

    pub fn work_all(&mut self) {
        while !self.running.is_empty() {
            self.work("Done");
        }
    }

    /// The oldest turn hands in, and costs this much.
    #[track_caller]
    pub fn spend(&mut self, usd: f64) {
        let turn = self.oldest();
        self.hand_in(&turn, "Done");
        self.bill(&turn, usd);
    }

    pub fn bill(&mut self, turn: &Wake, usd: f64) {
        self.running.retain(|other| other.id != turn.id);
        self.send(calls::turn_ended(&turn.id, TurnOutcome::Ok, "", 1000).usd(usd)).unwrap();
    }

    /// The oldest turn fails before its model has answered.
    #[track_caller]
    pub fn turn_fails(&mut self, error: &str) {
        self.end_turn(&self.oldest(), TurnOutcome::Error, error, 0);
    }

    /// Lets time pass until a turn is under way, and gives how long that took.
    #[track_caller]
    pub fn await_turn(&mut self) -> u64 {
        let began = self.now;
        while self.running.is_empty() {
            self.advance(self.engine.next_deadline().expect("something is due").since(self.now));
            assert!(self.now.since(began) < 400 * DAY, "nobody is woken");
        }
        self.now.since(began)
    }

    /// The notices that have these words.
    pub fn told(&self, words: &str) -> Vec<&str> {
        self.notices.iter().map(|(_, text)| text.as_str()).filter(|text| text.contains(words)).collect()
    }

    #[track_caller]
    pub fn told_once(&self, words: &str) -> &str {
        let found = self.told(words);
        assert_eq!(found.len(), 1, "{words:?} in {:#?}", self.notices);
        found[0]
    }

    #[track_caller]
    pub fn never_told(&self, words: &str) {
        assert_eq!(self.told(words), [""; 0]);
    }

    pub fn digest(&mut self) -> Value {
        self.send(calls::schedules()).unwrap()["schedules"][0].take()
    }

    pub fn runs_started(&self) -> usize {
        self.store.log.iter().filter(|entry| entry.kind == "run_started").count()
    }

    pub fn view(&mut self, run: &str) -> Value {
        self.send(calls::run(run)).unwrap()
    }

    /// What all teams have spent.
    pub fn spending(&mut self) -> Value {
        self.send(calls::costs()).unwrap()["gateway"].take()
    }
}
