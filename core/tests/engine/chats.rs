//! Plays the host's part in chats.

use serde_json::{Value, json};
use troupe_core::{Effect, Request, Turn, Verdict};

use crate::harness::*;

/// A gateway with five agents, and these settings for Troupe.
pub fn gateway(settings: Value) -> Value {
    let entries = json!({
        "main": { "name": "Aria" },
        "rex": { "identity": { "name": "Rex", "theme": "watchdog" } },
        "nova": { "name": "Nova" },
        "coder": { "name": "Code Monkey", "description": "Writes code" },
        "counsel": {},
        "at--dev--web": {},
    });
    json!({ "agents": { "entries": entries }, "plugins": { "entries": { "troupe": { "config": settings } } } })
}

/// The origin of a message from 42 to main's bot in the group -100, with these fields changed.
fn origin(over: &Value) -> Value {
    let agent = over["agent"].as_str().unwrap_or("main");
    let usual = json!({ "agent": agent, "channel": "telegram", "account": agent, "conversation": "-100", "sender": "42" });
    merged(usual, over.clone())
}

fn request(fields: Value) -> Request {
    serde_json::from_value(fields).unwrap()
}

impl World {
    /// `over` changes fields of the origin and of the message.
    #[track_caller]
    pub fn chat(&mut self, text: &str, over: Value) -> Verdict {
        let message = merged(json!({ "text": text, "group": true, "authorized": true }), over.clone());
        let reply =
            self.send(request(json!({ "type": "chat", "origin": origin(&over), "message": message })));
        serde_json::from_value(reply.unwrap()).unwrap()
    }

    pub fn slash_agent(&mut self, args: &str, over: Value) -> Result<String, String> {
        let authorized = over["authorized"] != false;
        let command = json!({ "type": "command", "name": "agent", "origin": origin(&over), "authorized": authorized, "args": args });
        Ok(self.send(request(command))?["text"].as_str().unwrap().to_owned())
    }

    /// Ends an agent's turn, and gives the holds that this ends. `over` may have `outcome` and `ids`.
    pub fn say(&mut self, agent: &str, text: &str, over: Value) -> Vec<(String, Turn)> {
        let origin = origin(&merged(json!({ "agent": agent }), over.clone()));
        let said = json!({ "type": "said", "origin": origin, "ids": [], "outcome": "ok", "text": text });
        self.releases(|world| drop(world.send(request(merged(said, over))).unwrap()))
    }

    pub fn releases(&mut self, act: impl FnOnce(&mut Self)) -> Vec<(String, Turn)> {
        let since = self.effects.len();
        act(self);
        let release = |effect: &Effect| match effect {
            Effect::Release { agent, turn, .. } => Some((agent.clone(), *turn)),
            _ => None,
        };
        self.effects[since..].iter().filter_map(release).collect()
    }

    #[track_caller]
    pub fn briefing(&mut self, verdict: &Verdict, history: Value) -> String {
        let reply = self.send(request(json!({ "type": "briefing", "id": verdict.id, "history": history })));
        reply.unwrap()["text"].as_str().unwrap().to_owned()
    }
}

/// The config's problems, each as `path: message`.
pub fn problems(config: &Value) -> String {
    load(config).problems().iter().map(|problem| format!("{:?} {problem}\n", problem.severity)).collect()
}
