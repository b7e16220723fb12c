//! Plays a host whose chat has buttons, and whose messages can be edited.

use std::ops::{Deref, DerefMut};

use serde_json::{Value, json};
use troupe_core::{Button, Effect, NoticeKind, Origin, Request, Timestamp, calls};

use crate::chats::gateway;
use crate::harness::*;

pub struct Shown {
    pub kind: NoticeKind,
    pub text: String,
    pub buttons: Vec<Button>,
    pub edited_at: Vec<Timestamp>,
}

pub struct Chat {
    world: World,
    /// A message's id is its place here.
    pub messages: Vec<Shown>,
    done: usize,
}

impl Deref for Chat {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Chat {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

pub fn rich(settings: Value) -> Value {
    let platforms = json!({ "telegram": { "edits": true, "buttons": 25, "postChars": 4000 } });
    let mut config = merged(gateway(settings), json!({ "platforms": platforms }));
    config["commands"] = json!({ "ownerAllowFrom": ["telegram:42"] });
    for member in ["pm", "web", "api", "qa"] {
        config["agents"]["entries"][format!("at--dev--{member}")] = json!({});
    }
    config
}

pub fn person(sender: &str) -> Origin {
    let mut origin = requester();
    origin.sender = Some(sender.into());
    origin
}

impl Chat {
    pub fn new(config: Value) -> Self {
        let mut world = World::new(config);
        world.confirms = false;
        Self { world, messages: Vec::new(), done: 0 }
    }

    pub fn running(config: Value, tasks: Value) -> Self {
        let mut chat = Self::new(config);
        chat.start(tasks);
        chat.deliver();
        chat
    }

    fn next_notice(&mut self) -> Option<Effect> {
        let skipped = self.effects[self.done..].iter().position(|it| matches!(it, Effect::Notify { .. }))?;
        self.done += skipped + 1;
        Some(self.effects[self.done - 1].clone())
    }

    /// Posts and edits all that is asked for.
    pub fn deliver(&mut self) {
        while let Some(Effect::Notify { id, kind, text, buttons, edits, .. }) = self.next_notice() {
            let (place, now) = (self.messages.len().to_string(), self.now);
            match edits {
                Some(message) => {
                    let shown = &mut self.messages[message.parse::<usize>().unwrap()];
                    (shown.text, shown.buttons) = (text, buttons);
                    shown.edited_at.push(now);
                    self.send(calls::notice_ended(&id, None))
                }
                None => {
                    self.messages.push(Shown { kind, text, buttons, edited_at: Vec::new() });
                    self.send(calls::notice_posted(&id, &[&place]))
                }
            }
            .unwrap();
        }
    }

    /// Reports that the next notice had this outcome, and gives it.
    #[track_caller]
    pub fn report_next(&mut self, outcome: &str) -> Value {
        let notice = json!(self.next_notice().expect("a notice is on its way"));
        let report = json!({ "type": "notice_ended", "id": notice["id"], "error": null, "outcome": outcome });
        self.send(serde_json::from_value::<Request>(report).unwrap()).unwrap();
        notice
    }

    pub fn wait(&mut self, seconds: u64) {
        self.deliver();
        for _ in 0..seconds {
            self.advance(SECOND);
            self.deliver();
        }
    }

    pub fn of_kind(&self, kind: NoticeKind) -> Vec<&Shown> {
        self.messages.iter().filter(|shown| shown.kind == kind).collect()
    }

    /// The id of the latest message with buttons, and those.
    #[track_caller]
    pub fn buttons(&mut self) -> (usize, Vec<Button>) {
        self.deliver();
        let id =
            self.messages.iter().rposition(|shown| !shown.buttons.is_empty()).expect("there are buttons");
        (id, self.messages[id].buttons.clone())
    }

    /// 42 is Alice, the owner. Nobody else is authorised.
    pub fn press(&mut self, sender: &str, button: &Button) -> Value {
        let reply = self.send(calls::press(&person(sender), "Alice", &button.value, sender == "42")).unwrap();
        self.deliver();
        reply
    }

    pub fn reply(&mut self, from: &Origin, to: usize, text: &str) -> Value {
        let is_owner = from.sender.as_deref() == Some("42");
        let reply = self.send(calls::replied(from, "Alice", &to.to_string(), text, is_owner)).unwrap();
        self.deliver();
        reply
    }
}
