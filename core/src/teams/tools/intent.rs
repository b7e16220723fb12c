//! Works out the action that a model means, where it names none or uses a status for one.

use serde_json::{Map, Value};

use crate::reading::{choice_key, stands_for_nothing};

/// Words that models give as the action of `team_task`, and the status of the update that each means.
const VERBS: [(&str, &[&str]); 5] = [
    ("COMPLETED", &["complete", "completed", "done", "finish", "submit", "handin", "approve"]),
    ("FAILED", &["fail", "failed"]),
    ("INPUT_REQUIRED", &["ask", "inputrequired"]),
    ("CANCELED", &["cancel", "canceled"]),
    ("REVISION_REQUESTED", &["revisionrequested", "requestrevision"]),
];

/// For each tool, its actions and the fields that only that action has.
const TELLTALES: [(&str, &str, &[&str]); 4] = [
    ("team_task", "update", &["status", "result"]),
    ("team_task", "create", &["tasks", "description"]),
    ("team_run", "start", &["goal"]),
    ("team_run", "complete", &["result"]),
];

pub(crate) fn infer_action(tool: &str, fields: &mut Map<String, Value>) {
    let has = |key: &str| fields.get(key).is_some_and(|value| !stands_for_nothing(key, value, &Value::Null));
    if !has("action") {
        let mut fitting =
            TELLTALES.iter().filter(|(own, _, keys)| *own == tool && keys.iter().any(|key| has(key)));
        if let (Some((_, action, _)), None) = (fitting.next(), fitting.next()) {
            fields.insert("action".into(), (*action).into());
        }
        return;
    }
    let verb = choice_key(fields["action"].as_str().unwrap_or_default());
    let Some((status, words)) =
        VERBS.iter().find(|(_, words)| tool == "team_task" && words.contains(&&*verb))
    else {
        return;
    };
    let agrees = |given: &str| given.eq_ignore_ascii_case(status) || words.contains(&&*choice_key(given));
    if !has("status") || fields["status"].as_str().is_some_and(agrees) {
        fields.extend([("action".into(), "update".into()), ("status".into(), (*status).into())]);
    }
}
