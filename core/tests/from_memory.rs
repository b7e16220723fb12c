//! A request is answered from memory only if nothing has to be stored, read or done for it.

use std::sync::Arc;

use serde_json::{Value, json};
use troupe_core::storage::{Activity, ActivityQuery, Archive};
use troupe_core::{Config, Engine, NoFiles, Origin, Request, Timestamp, calls};

const NOW: Timestamp = Timestamp(1_000);

struct Empty;

impl Archive for Empty {
    fn record(&self, _: &str, _: &str) -> Result<Option<String>, String> {
        Ok(None)
    }

    fn activity(&self, _: &ActivityQuery) -> Result<Vec<Activity>, String> {
        Ok(Vec::new())
    }

    fn file_exists(&self, _: &str) -> bool {
        false
    }
}

fn engine() -> Engine {
    let rules = json!([{ "agent": "rex", "keywords": ["bug"], "sticky": ["stay"] }]);
    let team = json!({ "description": "d", "coordination": "peer", "members": { "a": { "agent": "rex" } } });
    let host = json!({
        "agents": { "entries": { "main": {}, "nova": {}, "rex": {} } },
        "plugins": { "entries": { "troupe": { "config": { "switching": { "rules": rules }, "teams": { "t": team } } } } },
    });
    Engine::restore(Arc::new(Config::load(&host, &NoFiles)), "test", []).unwrap()
}

/// A bot's copy of a group message that has no id.
fn chat(bot: &str, text: &str) -> Request {
    let origin =
        json!({ "agent": bot, "channel": "telegram", "account": bot, "conversation": "-1", "sender": "7" });
    let message = json!({ "text": text, "group": true, "authorized": true });
    serde_json::from_value(json!({ "type": "chat", "origin": origin, "message": message })).unwrap()
}

fn route(verdict: Value) -> Value {
    json!([verdict["agent"], verdict["turn"]])
}

#[test]
fn a_message_that_changes_nothing_is_answered_and_its_copies_are_known() {
    let mut engine = engine();
    let mut ask = |bot, text| engine.answer_from_memory(chat(bot, text), NOW).map(route);
    assert_eq!(ask("main", "hello"), Some(json!(["main", "go"])));
    assert_eq!(ask("main", "a bug"), Some(json!(["rex", "go"])));
    assert_eq!(ask("nova", "a bug"), Some(json!(["rex", "skip"])));
}

#[test]
fn a_message_that_switches_is_left_as_if_it_had_not_been_seen() {
    let mut engine = engine();
    assert_eq!(engine.answer_from_memory(chat("nova", "stay"), NOW), None);
    assert_eq!(engine.answer_from_memory(chat("nova", "hello"), NOW).map(route), Some(json!(["nova", "go"])));
    assert_eq!(route(engine.handle(chat("main", "stay"), &Empty, NOW).reply.unwrap()), json!(["rex", "go"]));
}

#[test]
fn a_deadline_that_is_due_or_a_read_of_the_archive_is_left_too() {
    let mut engine = engine();
    let tool = |args| Request::from(calls::tool(&Origin::agent("main"), "team_run", args));
    engine.handle(tool(json!({ "action": "start", "goal": "g" })), &Empty, NOW).reply.unwrap();
    let due = engine.next_deadline().unwrap();
    assert!(engine.answer_from_memory(chat("main", "hello"), Timestamp(due.0 - 1)).is_some());
    assert_eq!(engine.answer_from_memory(chat("main", "hello"), due), None);

    assert!(engine.answer_from_memory(tool(json!({ "action": "status" })), NOW).is_some());
    engine.handle(tool(json!({ "action": "cancel" })), &Empty, NOW).reply.unwrap();
    assert_eq!(engine.answer_from_memory(tool(json!({ "action": "status", "run_id": "r0001" })), NOW), None);
}
