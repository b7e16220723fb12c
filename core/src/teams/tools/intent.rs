//! Works out the action that a model means, where it names none or uses a status for one.

use serde_json::{Map, Value};

use crate::base::reading::{choice_key, meant_choice, meant_key, stands_for_nothing};

const HANDED_IN: &str = "IN_REVIEW";

/// Words that models give as the action of `team_task`, and the status of the update that each means.
const VERBS: [(&str, &[&str]); 6] = [
    // These hand in. From an approver they are no verdict, so they must not mean COMPLETED.
    (HANDED_IN, &["complete", "completed", "done", "finish", "submit", "handin"]),
    ("COMPLETED", &["approve"]),
    ("FAILED", &["fail", "failed"]),
    ("INPUT_REQUIRED", &["ask", "inputrequired"]),
    ("CANCELED", &["cancel", "canceled"]),
    ("REVISION_REQUESTED", &["revisionrequested", "requestrevision"]),
];

/// For each tool, its actions, the fields that only that action has, and those that speak against it.
const TELLTALES: [(&str, &str, &[&str], &[&str]); 4] = [
    ("team_task", "update", &["status", "result"], &[]),
    ("team_task", "create", &["tasks", "description"], &["task_id"]),
    ("team_run", "start", &["goal"], &["run_id"]),
    ("team_run", "complete", &["result"], &[]),
];

pub(crate) fn infer_action(tool: &str, fields: &mut Map<String, Value>) {
    let given = |key: &str| {
        let mut meant = fields.iter().filter(|(written, _)| meant_key(written, [key].into_iter()).is_some());
        meant.find(|(_, value)| !stands_for_nothing(key, value, &Value::Null)).map(|(_, value)| value)
    };
    let has_any = |keys: &[&str]| keys.iter().any(|key| given(key).is_some());
    let Some(action) = given("action") else {
        let mut fitting = TELLTALES.iter().filter(|(own, _, keys, _)| *own == tool && has_any(keys));
        if let (Some((_, action, _, against)), None) = (fitting.next(), fitting.next())
            && !has_any(against)
        {
            fields.insert("action".into(), (*action).into());
        }
        return;
    };
    let verb = choice_key(action.as_str().unwrap_or_default());
    let Some((status, words)) =
        VERBS.iter().find(|(_, words)| tool == "team_task" && words.contains(&&*verb))
    else {
        return;
    };
    let agreeing = [*status, if *status == HANDED_IN { "COMPLETED" } else { status }];
    let status = match given("status").map(|stated| stated.as_str().unwrap_or_default()) {
        None => Some(*status),
        Some(stated) => meant_choice(stated, agreeing.into_iter())
            .or(words.contains(&&*choice_key(stated)).then_some(*status)),
    };
    if let Some(status) = status {
        fields.extend([("action".into(), "update".into()), ("status".into(), status.into())]);
    }
}
