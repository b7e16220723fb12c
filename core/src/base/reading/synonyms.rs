//! Other words for a key or a choice. A word counts only where the schema has what it stands for.

use crate::base::text::{clip, fold};

/// What is meant, and the words for it. The first row that fits the schema wins.
type Synonyms = [(&'static str, &'static [&'static str])];

const KEYS: &Synonyms = &[
    ("task_id", &["id", "task"]),
    ("run_id", &["id", "run"]),
    ("id", &["handoffid", "taskid"]),
    ("team", &["teamname", "teamid"]),
    ("assign_to", &["assignee", "assignedto", "assign", "agent", "member", "owner", "to"]),
    ("to", &["recipient", "target", "agent", "member", "assignee", "assignto"]),
    ("name", &["id", "label", "member", "agent"]),
    ("depends_on", &["dependencies", "deps", "depends", "after", "blockedby"]),
    ("required_skills", &["skills", "skill", "requiredskill"]),
    (
        "message",
        &["content", "text", "msg", "body", "note", "comment", "feedback", "question", "reason", "error"],
    ),
    ("value", &["content", "text", "body", "data"]),
    ("content", &["lesson", "text"]),
    ("result", &["output", "answer", "summary"]),
    ("goal", &["objective", "task", "prompt", "description"]),
    ("description", &["task", "title", "content", "text", "instructions"]),
    ("task", &["description", "instructions"]),
    ("status", &["state"]),
    ("key", &["name"]),
    ("type", &["kind"]),
    ("choices", &["options", "answers"]),
    ("path", &["file", "filepath"]),
];

const CHOICES: &Synonyms = &[
    ("COMPLETED", &["done", "complete", "finished", "success", "succeeded", "approved"]),
    ("WORKING", &["inprogress", "started", "running", "doing"]),
    ("FAILED", &["error", "errored", "fail", "failure"]),
    ("CANCELED", &["cancel", "aborted"]),
    ("PENDING", &["todo", "queued", "retry"]),
    ("INPUT_REQUIRED", &["needsinput", "needinput", "question"]),
    ("REVISION_REQUESTED", &["changesrequested", "needsrevision", "revise"]),
    ("create", &["add", "createtask", "createtasks", "plan"]),
    ("update", &["updatetask", "report"]),
    ("query", &["get", "list"]),
    ("status", &["query", "get"]),
    ("complete", &["finish", "done", "completed"]),
    ("finish", &["complete", "done", "completed"]),
    ("cancel", &["stop"]),
    ("set", &["put", "write", "save", "store"]),
    ("get", &["read"]),
    ("delete", &["remove"]),
];

/// The form in which two spellings of a key or a choice are equal.
pub(crate) fn choice_key(text: &str) -> String {
    fold(&clip(text, 100)).replace(['-', '_', ' '], "").replace("cancelled", "canceled")
}

/// The one of these keys that a model means.
pub(crate) fn meant_key<'k>(written: &str, known: impl Iterator<Item = &'k str> + Clone) -> Option<&'k str> {
    meant(KEYS, written, known)
}

/// The one of these choices that is meant.
pub(crate) fn meant_choice<'k>(
    written: &str,
    known: impl Iterator<Item = &'k str> + Clone,
) -> Option<&'k str> {
    meant(CHOICES, written, known)
}

fn meant<'k>(
    table: &Synonyms,
    written: &str,
    known: impl Iterator<Item = &'k str> + Clone,
) -> Option<&'k str> {
    let written = choice_key(written);
    known.clone().find(|name| choice_key(name) == written).or_else(|| {
        let mut rows = table.iter().filter(|(_, words)| words.contains(&written.as_str()));
        rows.find_map(|(meant, _)| known.clone().find(|name| name == meant))
    })
}
