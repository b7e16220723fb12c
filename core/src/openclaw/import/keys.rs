//! The keys that the old plugins read. They ignored any other, which in Troupe would be an error, or
//! would come to life, as a gate's `verify` would.

use serde_json::{Value, json};

use super::Note;
use crate::base::json::is_comment;
use crate::base::shape::join;

/// A setting that a part cannot do without, or that restricts someone.
const NEEDED: &str = "needed";
/// A setting that the old plugin did not check. It is dropped if Troupe finds it wrong.
const LAX: &str = "lax";
/// In a shape, any name.
const ANY: &str = "*";
/// In a shape, marks the object itself as [`LAX`].
const ITSELF: &str = "";

pub(super) fn team() -> Value {
    let member = json!({
        "role": NEEDED, "role_file": NEEDED, "model": { "primary": NEEDED }, "skills": NEEDED,
        "can_delegate": NEEDED, "tools": { "allow": NEEDED, "deny": NEEDED }, "cli": NEEDED,
        "cli_options": { "cwd": NEEDED, "thinking": LAX, "verbose": LAX, "extra_args": NEEDED },
    });
    let stores = json!({
        "kv": { "max_entries": LAX, "ttl": LAX },
        "events": { "max_backlog": LAX, "retention": LAX },
        "docs": { "max_size_mb": LAX, "allowed_types": NEEDED },
    });
    let gate = json!({
        ITSELF: LAX, "require_deliverables": NEEDED, "require_result": NEEDED, "approver": NEEDED, "reviewer": NEEDED,
    });
    let template = json!({
        "stages": [{ "name": NEEDED, "role": LAX, "skills": NEEDED }],
        "fail_handlers": { ANY: LAX },
    });
    json!({
        "description": NEEDED, "coordination": NEEDED, "orchestrator": NEEDED,
        "members": { ANY: member },
        "shared_memory": { "enabled": NEEDED, "stores": stores },
        "routing": { "fallback": LAX },
        "workflow": { "max_rounds": LAX, "timeout": LAX, "gates": { ANY: gate }, "template": template },
        "knowledge": { "consolidation": LAX, "notify_leader": LAX, "retention": LAX, "consolidation_timeout": LAX },
    })
}

pub(super) fn switching() -> Value {
    let lists = ["id", "agent", "channels", "conversations", "senders", "prefix", "keywords", "sticky"];
    json!({ "defaultAgent": NEEDED, "allow": NEEDED, "rules": [Value::from_iter(lists.map(|key| (key, NEEDED)))] })
}

pub(super) fn turns() -> Value {
    json!({
        "channels": NEEDED, "companions": { ANY: { "name": NEEDED, "botId": NEEDED, "order": LAX } },
        "discordBotToken": NEEDED, "recentWindowMs": LAX, "lookbackMessages": LAX, "emergencyKeywords": NEEDED,
    })
}

/// Removes the keys that `shape` lacks.
pub(super) fn drop_unknown(value: &mut Value, shape: &Value, path: &str) -> Vec<Note> {
    let why =
        |_: &str, shape: &Value| shape.is_null().then(|| "It is not a setting that import knows.".to_owned());
    prune(value, shape, path, &why)
}

/// Removes the lax settings that `fault` has something to say about.
pub(super) fn drop_faulty(
    value: &mut Value,
    shape: &Value,
    path: &str,
    fault: impl Fn(&str) -> Option<String>,
) -> Vec<Note> {
    prune(value, shape, path, &|path, shape| fault(path).filter(|_| shape == LAX || shape[ITSELF] == LAX))
}

type Reason<'r> = &'r dyn Fn(&str, &Value) -> Option<String>;

fn prune(value: &mut Value, shape: &Value, path: &str, why: Reason<'_>) -> Vec<Note> {
    let mut dropped = Vec::new();
    match (value, shape) {
        (Value::Array(items), Value::Array(_)) => {
            for (index, item) in items.iter_mut().enumerate() {
                dropped.extend(prune(item, &shape[0], &format!("{path}[{index}]"), why));
            }
        }
        (Value::Object(map), Value::Object(known)) => map.retain(|key, item| {
            let own = known.get(key).filter(|_| key != ITSELF);
            let (shape, path) = (own.unwrap_or(&shape[ANY]), join(path, key));
            let reason = why(&path, shape).filter(|_| !is_comment(key));
            let stays = reason.is_none();
            dropped.extend(
                reason.map_or_else(|| prune(item, shape, &path, why), |why| vec![Note::new(&path, why)]),
            );
            stays
        }),
        _ => {}
    }
    dropped
}
