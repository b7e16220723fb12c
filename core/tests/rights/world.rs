//! A gateway whose owner is telegram:1. main can only chat, and ops has every tool.

use std::sync::Arc;

use serde_json::{Value, json};
use troupe_core::{
    Config, Effect, Engine, NoFiles, Origin, Outcome, RefusalKind, Request, Timestamp, TurnOutcome, Verdict,
    calls,
};

use crate::support::Store;
pub use crate::support::merged;

pub type Reply = Result<Value, String>;

const NOW: Timestamp = Timestamp(1_767_225_600_000);

pub struct Turn {
    id: String,
    pub origin: Origin,
    pub prompt: String,
}

pub struct World {
    engine: Engine,
    pub store: Store,
    pub turns: Vec<Turn>,
    pub posted: String,
}

pub fn gateway(settings: Value) -> Value {
    let chat_only = json!({ "tools": { "profile": "messaging" } });
    json!({
        "agents": { "entries": { "main": chat_only, "desk": chat_only, "ops": {} } },
        "commands": { "ownerAllowFrom": ["telegram:1"] },
        "plugins": { "entries": { "troupe": { "config": settings } } },
    })
}

/// The team `t`, whose one member has every tool.
pub fn team(changes: Value) -> Value {
    let members = json!({ "ana": { "role": "Analyst", "max_parallel": 4 } });
    json!({ "teams": { "t": merged(json!({ "description": "d", "coordination": "peer", "members": members }), changes) } })
}

pub fn open_team() -> Value {
    gateway(team(json!({ "requesters": ["*"] })))
}

pub fn in_group(sender: u32) -> Origin {
    let origin = json!({ "agent": "main", "session": "agent:main:telegram:group:-100", "channel": "telegram",
        "conversation": "telegram:-100", "group": true, "sender": sender.to_string() });
    serde_json::from_value(origin).unwrap()
}

pub fn in_private(sender: u32) -> Origin {
    with(
        &in_group(sender),
        json!({ "session": "agent:main:main", "conversation": sender.to_string(), "group": false }),
    )
}

pub fn authorised(origin: &Origin) -> Origin {
    with(origin, json!({ "authorized": true }))
}

pub fn terminal() -> Origin {
    Origin::agent("@operator")
}

pub fn with(origin: &Origin, changes: Value) -> Origin {
    serde_json::from_value(merged(json!(origin), changes)).unwrap()
}

#[track_caller]
pub fn has(text: impl ToString, words: &str) {
    assert!(text.to_string().contains(words), "expected {words:?} in:\n{}", text.to_string());
}

#[track_caller]
pub fn lacks(text: impl std::fmt::Debug, words: &str) {
    assert!(!format!("{text:?}").contains(words), "did not expect {words:?} in:\n{text:?}");
}

#[track_caller]
pub fn refused(reply: Reply, words: &str) {
    has(reply.expect_err("it should be refused"), words);
}

impl World {
    pub fn new(host: Value) -> Self {
        let engine = Engine::restore(Arc::new(Config::load(&host, &NoFiles)), "test", []).unwrap();
        Self { engine, store: Store::default(), turns: Vec::new(), posted: String::new() }
    }

    pub fn restart(&mut self, host: Value) {
        self.engine =
            Engine::restore(Arc::new(Config::load(&host, &NoFiles)), "test", self.store.records()).unwrap();
        let outcome = self.engine.recover(&self.store, NOW);
        self.absorb(outcome).unwrap();
    }

    fn absorb(&mut self, outcome: Outcome) -> Reply {
        self.store.apply(outcome.changes);
        let mut posts = Vec::new();
        for effect in outcome.effects {
            match effect {
                Effect::Wake { id, agent, session, message, system, .. } => {
                    // The host says of a turn that a plugin starts that it is not the owner's.
                    let origin = with(&Origin::agent(agent).in_session(session), json!({ "owner": false }));
                    self.turns.push(Turn { id, origin, prompt: format!("{system}\n{message}") });
                }
                Effect::Abort { id, .. } => self.turns.retain(|turn| turn.id != id),
                Effect::Notify { id, text, .. } | Effect::Post { id, text, .. } => {
                    self.posted += &text;
                    posts.push(id);
                }
                _ => {}
            }
        }
        for id in posts {
            self.send(calls::notice_ended(&id, None)).unwrap();
        }
        outcome.reply.map_err(|refusal| refusal.to_string())
    }

    pub fn send(&mut self, request: impl Into<Request>) -> Reply {
        let outcome = self.store.feed(&mut self.engine, troupe_core::Input::Request(request.into()), NOW);
        self.absorb(outcome)
    }

    /// Whether it is allowed, or else the kind of its refusal.
    pub fn verdict(mut self, request: Request) -> Result<(), RefusalKind> {
        self.engine.handle(request, &self.store, NOW).reply.map(drop).map_err(|refusal| refusal.kind())
    }

    pub fn call(&mut self, origin: &Origin, tool: &str, args: Value) -> Reply {
        self.send(calls::tool(origin, tool, args))
    }

    pub fn command(&mut self, origin: &Origin, line: &str) -> Reply {
        let (name, args) = line[1..].split_once(' ').unwrap_or((&line[1..], ""));
        self.send(calls::command(origin, name, args, origin.authorized == Some(true)))
    }

    pub fn chat(&mut self, origin: &Origin, text: &str) -> Verdict {
        let message =
            json!({ "text": text, "group": origin.group, "authorized": origin.authorized == Some(true) });
        let reply = self.send(calls::chat(origin, serde_json::from_value(message).unwrap()));
        serde_json::from_value(reply.unwrap()).unwrap()
    }

    pub fn start(&mut self, origin: &Origin, goal: &str) -> Reply {
        self.call(origin, "team_run", json!({ "action": "start", "goal": goal }))
    }

    /// Starts a run, and gives its member's origin.
    #[track_caller]
    pub fn member_for(&mut self, origin: &Origin, goal: &str) -> Origin {
        self.start(origin, goal).unwrap();
        self.latest().origin.clone()
    }

    pub fn hand_off(&mut self, origin: &Origin, to: &str) -> Reply {
        self.call(origin, "team_handoff", json!({ "action": "send", "to": to, "task": "Do it" }))
    }

    pub fn latest(&self) -> &Turn {
        self.turns.last().expect("someone was woken")
    }

    /// The member of the latest turn reports on its task, and ends its turn.
    #[track_caller]
    pub fn report(&mut self, fields: Value) {
        let turn = self.turns.pop().unwrap();
        self.call(
            &turn.origin,
            "team_task",
            merged(json!({ "action": "update", "status": "COMPLETED" }), fields),
        )
        .unwrap();
        self.send(calls::turn_ended(&turn.id, TurnOutcome::Ok, "", 0)).unwrap();
    }
}
