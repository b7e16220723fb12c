//! Plays the host, its three bots and their chat.

use std::sync::Arc;

use serde_json::{Value, json};
use troupe_core::{Config, Effect, Engine, Input, NoFiles, Origin, Outcome, Timestamp, Verdict};

use crate::support::Store;
pub use crate::support::merged;

pub type Reply = Result<Value, String>;

#[derive(Clone, Debug)]
pub struct Turn {
    pub id: String,
    pub origin: Origin,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Post {
    pub id: String,
    pub text: String,
    pub to: Origin,
    pub informs: bool,
    pub failures: Option<u32>,
}

pub struct World {
    pub engine: Engine,
    pub store: Store,
    pub host: Value,
    pub now: Timestamp,
    pub wakes: Vec<Turn>,
    pub running: Vec<Turn>,
    pub posts: Vec<Post>,
    pub notified: Vec<Origin>,
    /// Whether posts are confirmed as soon as they are sent.
    pub confirms: bool,
}

/// main, rex and nova have the bots a, b and c on every platform, and coder has none.
pub fn gateway(settings: Value) -> Value {
    let bind = |channel| {
        [("main", "a"), ("rex", "b"), ("nova", "c")]
            .map(|(agent, account)| json!({ "agentId": agent, "match": { "channel": channel, "accountId": account } }))
    };
    json!({
        "agents": { "entries": { "main": { "name": "Aria" }, "rex": { "name": "Rex" }, "nova": { "name": "Nova" }, "coder": {}, "at--dev--web": {} } },
        "bindings": (["telegram", "discord", "slack", "feishu", "irc", "matrix"].map(bind).concat()),
        "plugins": { "entries": { "troupe": { "config": merged(json!({ "handoff": {} }), settings) } } },
    })
}

pub fn load(host: &Value) -> Config {
    Config::load(host, &NoFiles)
}

/// Aria, asked by 42 in topic 7 of the group -100, with these fields changed.
pub fn aria(over: Value) -> Origin {
    let usual = json!({ "agent": "main", "session": "agent:main:group", "channel": "telegram", "account": "a",
        "conversation": "telegram:-100", "thread": "7", "sender": "42", "workspace": "/ws" });
    serde_json::from_value(merged(usual, over)).unwrap()
}

pub fn send(to: &str) -> Value {
    json!({ "action": "send", "to": to, "task": format!("Work for {to}") })
}

#[track_caller]
pub fn has(text: &str, words: &str) {
    assert!(text.contains(words), "expected {words:?} in:\n{text}");
}

#[track_caller]
pub fn refused(reply: Reply, words: &str) {
    has(&reply.expect_err("it should be refused"), words);
}

impl World {
    /// The host has told the Telegram bots' names.
    pub fn new(handoff: Value) -> Self {
        let mut world = Self::on(gateway(json!({ "handoff": handoff })));
        for (account, name, id) in
            [("a", "aria_bot", "1001"), ("b", "rex_bot", "2002"), ("c", "nova_bot", "3003")]
        {
            world.name_bot("telegram", account, &[name, id]);
        }
        world
    }

    pub fn on(host: Value) -> Self {
        let engine = Engine::restore(Arc::new(load(&host)), "test", []).unwrap();
        let (store, wakes, running, posts, notified) = Default::default();
        let now = Timestamp(1_767_225_600_000);
        Self { engine, store, host, now, wakes, running, posts, notified, confirms: true }
    }

    pub fn name_bot(&mut self, channel: &str, account: &str, handles: &[&str]) {
        self.request(json!({ "type": "bot", "channel": channel, "account": account, "handles": handles }))
            .unwrap();
    }

    pub fn absorb(&mut self, outcome: Outcome) -> Reply {
        self.store.apply(outcome.changes);
        let first = self.posts.len();
        for effect in outcome.effects {
            match effect {
                Effect::Wake { id, agent, session, message, .. } => {
                    let mut origin = Origin::agent(agent);
                    origin.session = Some(session);
                    self.running.push(Turn { id, origin, message });
                    self.wakes.extend(self.running.last().cloned());
                }
                Effect::Abort { id, .. } => self.running.retain(|turn| turn.id != id),
                Effect::Post { id, text, to, inform, failures, .. } => {
                    self.posts.push(Post { id, text, to, informs: inform.is_some(), failures });
                }
                Effect::Notify { to, .. } => self.notified.push(to),
                _ => {}
            }
        }
        for post in self.posts[first..].to_vec().iter().filter(|_| self.confirms).collect::<Vec<_>>() {
            self.end_post(&post.id, "sent");
        }
        outcome.reply.map_err(|refusal| refusal.to_string())
    }

    pub fn request(&mut self, request: Value) -> Reply {
        let is_tool = request["type"] == "tool";
        let outcome = self.store.feed(
            &mut self.engine,
            Input::Request(serde_json::from_value(request).unwrap()),
            self.now,
        );
        let reply = self.absorb(outcome);
        let size = reply.as_ref().map_or_else(Clone::clone, Value::to_string).encode_utf16().count();
        assert!(!is_tool || size <= 12_000, "a reply has {size} characters");
        reply
    }

    pub fn end_post(&mut self, id: &str, outcome: &str) {
        self.request(json!({ "type": "post_ended", "id": id, "outcome": outcome })).unwrap();
    }

    /// After a day of downtime.
    pub fn restart(&mut self) {
        self.engine = Engine::restore(Arc::new(load(&self.host)), "unused", self.store.records()).unwrap();
        self.now = self.now.plus(86_400_000);
        let outcome = self.store.feed(&mut self.engine, Input::Recover, self.now);
        self.absorb(outcome).unwrap();
    }

    pub fn reconfigure(&mut self, host: Value) {
        self.host = host;
        let outcome =
            self.store.feed(&mut self.engine, Input::Reconfigure(Arc::new(load(&self.host))), self.now);
        self.absorb(outcome).unwrap();
    }

    pub fn advance(&mut self, ms: u64) {
        let end = self.now.plus(ms);
        while self.now < end {
            self.now = self.engine.next_deadline().map_or(end, |at| at.clamp(self.now.plus(1), end));
            self.request(json!({ "type": "tick" })).unwrap();
        }
    }

    pub fn call_from(&mut self, origin: &Origin, args: Value) -> Reply {
        self.request(json!({ "type": "tool", "origin": origin, "tool": "team_handoff", "args": args }))
    }

    /// Aria's call, in her turn for the person.
    pub fn begin(&mut self, args: Value) -> Reply {
        self.call_from(&aria(json!({})), args)
    }

    /// An agent's oldest running turn, or else its last.
    #[track_caller]
    pub fn turn(&self, agent: &str) -> Turn {
        let mut turns = self.running.iter().chain(self.wakes.iter().rev());
        turns.find(|turn| turn.origin.agent == agent).expect("it was woken").clone()
    }

    #[track_caller]
    pub fn call(&mut self, agent: &str, args: Value) -> Reply {
        self.call_from(&self.turn(agent).origin, args)
    }

    pub fn end_turn(&mut self, id: &str, outcome: &str, text: &str) {
        self.running.retain(|turn| turn.id != id);
        self.request(
            json!({ "type": "turn_ended", "id": id, "outcome": outcome, "text": text, "tokens": 1 }),
        )
        .unwrap();
    }

    #[track_caller]
    pub fn end(&mut self, agent: &str, text: &str) {
        self.end_turn(&self.turn(agent).id, "ok", text);
    }

    /// The agent hands its work on and ends its turn.
    #[track_caller]
    pub fn pass(&mut self, agent: &str, to: &str) -> Value {
        let reply = self.call(agent, send(to)).unwrap();
        self.end(agent, "Handed on.");
        reply
    }

    /// A message that Aria's bot hears. `over` changes fields of the origin and of the message.
    pub fn hear(&mut self, text: &str, over: Value) -> Verdict {
        let message = merged(json!({ "text": text, "group": true, "mentioned": true }), over.clone());
        let reply = self.request(json!({ "type": "chat", "origin": aria(over), "message": message }));
        serde_json::from_value(reply.unwrap()).unwrap()
    }

    pub fn woken(&self) -> Vec<&str> {
        self.wakes.iter().map(|turn| turn.origin.agent.as_str()).collect()
    }

    /// Each post's account and tag, such as `b [ACK]`.
    pub fn receipts(&self) -> Vec<String> {
        let tag = |post: &Post| post.text.split(' ').next().unwrap().to_owned();
        self.posts
            .iter()
            .map(|post| format!("{} {}", post.to.account.as_deref().unwrap_or("-"), tag(post)))
            .collect()
    }

    pub fn tagged(&self, tag: &str) -> Vec<&str> {
        self.posts.iter().map(|post| post.text.as_str()).filter(|text| text.starts_with(tag)).collect()
    }

    #[track_caller]
    pub fn only(&self, tag: &str) -> &str {
        let found = self.tagged(tag);
        assert_eq!(found.len(), 1, "{found:?}");
        found[0]
    }

    pub fn has_live(&self, kind: &str) -> bool {
        self.store.live.keys().any(|(own, _)| own == kind)
    }
}
