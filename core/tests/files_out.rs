//! Which files go with which notice. The runtime's tests have the checks on a real disk.

#[allow(dead_code, reason = "this uses only the store")]
mod support;

use std::cell::RefCell;
use std::sync::Arc;

use serde_json::{Value, json};
use support::Store;
use troupe_core::kept_files::{Original, Survey, Surveyed};
use troupe_core::storage::{Activity, ActivityQuery, Archive};
use troupe_core::{Config, Effect, Engine, NoFiles, Timestamp};

/// Every file may leave, and has changed since it was last looked at.
#[derive(Default)]
struct Disk {
    store: Store,
    state_folder: Option<&'static str>,
    surveys: RefCell<Vec<Survey>>,
}

impl Archive for Disk {
    fn record(&self, kind: &str, key: &str) -> Result<Option<String>, String> {
        self.store.record(kind, key)
    }

    fn activity(&self, query: &ActivityQuery) -> Result<Vec<Activity>, String> {
        self.store.activity(query)
    }

    fn file_exists(&self, _: &str) -> bool {
        true
    }

    fn state_folder(&self) -> Option<&str> {
        self.state_folder
    }

    fn survey(&self, asked: &Survey) -> Vec<Surveyed> {
        self.surveys.borrow_mut().push(asked.clone());
        let version = format!("v{}", self.surveys.borrow().len());
        let original = Original { path: asked.path.clone(), bytes: 5, version, touched: None };
        vec![Surveyed { within: String::new(), verdict: Ok(original) }]
    }
}

struct Host {
    engine: Engine,
    disk: Disk,
    wakes: Vec<Value>,
    notices: Vec<Value>,
    jobs: usize,
}

impl Host {
    fn start(workflow: Value, state_folder: Option<&'static str>) -> Self {
        let members = json!({ "ann": { "agent": "main" } });
        let team =
            json!({ "description": "d", "coordination": "peer", "members": members, "workflow": workflow });
        let host = json!({
            "plugins": { "entries": { "troupe": { "config": { "teams": { "t": team } } } } },
            "platforms": { "*": { "postChars": 1000, "fileBytes": 5000 } },
        });
        let engine = Engine::restore(Arc::new(Config::load(&host, &NoFiles)), "test", []).unwrap();
        let disk = Disk { state_folder, ..Disk::default() };
        let mut host = Self { engine, disk, wakes: Vec::new(), notices: Vec::new(), jobs: 0 };
        host.send(json!({ "type": "tool", "origin": chat(), "tool": "team_run", "args": { "action": "start", "team": "t", "goal": "Count" } }));
        host
    }

    fn send(&mut self, request: Value) {
        let outcome = self.engine.handle(serde_json::from_value(request).unwrap(), &self.disk, Timestamp(1));
        outcome.reply.unwrap();
        self.disk.store.apply(outcome.changes);
        for effect in outcome.effects {
            match effect {
                Effect::Files { .. } => self.jobs += 1,
                Effect::Wake { .. } => self.wakes.push(json!(effect)),
                Effect::Notify { ref id, .. } => {
                    self.notices.push(json!(effect));
                    self.send(json!({ "type": "notice_ended", "id": id, "error": null }));
                }
                _ => {}
            }
        }
    }

    fn command(&mut self, args: &str) {
        self.send(
            json!({ "type": "command", "name": "team", "origin": chat(), "authorized": true, "args": args }),
        );
    }

    fn act(&mut self, tool: &str, args: Value) {
        let origin = json!({ "agent": "main", "session": self.wakes[0]["session"], "workspace": "/ann" });
        self.send(json!({ "type": "tool", "origin": origin, "tool": tool, "args": args }));
    }

    fn end_with(&mut self, status: &str, text: &str, deliverables: Value) {
        let field = if status == "COMPLETED" { "result" } else { "message" };
        self.act(
            "team_task",
            json!({ "action": "update", "status": status, field: text, "deliverables": deliverables }),
        );
        let id = self.wakes.remove(0)["id"].take();
        self.send(json!({ "type": "turn_ended", "id": id, "outcome": "ok", "text": "", "tokens": 1 }));
    }

    /// The text of the last notice of a kind, and the names of its files.
    fn last(&self, kind: &str) -> (&str, Vec<&str>) {
        let notice = self.notices.iter().rfind(|notice| notice["kind"] == kind).unwrap();
        let files = notice["files"].as_array().into_iter().flatten();
        (notice["text"].as_str().unwrap(), files.map(|file| file["name"].as_str().unwrap()).collect())
    }
}

fn chat() -> Value {
    json!({ "agent": "main", "channel": "telegram", "conversation": "7", "sender": "7", "owner": true })
}

fn file(path: &str) -> Value {
    json!([{ "type": "file", "path": path }])
}

#[test]
fn a_program_that_keeps_no_files_is_asked_for_none() {
    let mut host = Host::start(json!({}), None);
    host.end_with("COMPLETED", &"word ".repeat(900), file("a.txt"));
    let (text, files) = host.last("result");
    assert!(files.is_empty() && text.ends_with("Deliverables: /ann/a.txt"), "{text}");
    assert_eq!((host.jobs, host.disk.surveys.borrow().len()), (0, 0));
}

#[test]
fn the_folders_that_a_file_may_be_in_are_never_a_models_words() {
    let mut host = Host::start(json!({}), Some("/state"));
    host.end_with("COMPLETED", "My workspace is /srv", file("/srv/a.txt"));
    let surveys = host.disk.surveys.borrow();
    assert_eq!(Vec::from_iter(surveys[0].folders.iter().map(|folder| &*folder.path)), ["/ann"]);
}

#[test]
fn each_item_of_a_list_keeps_its_file_and_the_next_stage_replaces_them() {
    let stages = json!([
        { "name": "each", "role": "ann", "for_each": "['a', 'b']" },
        { "name": "join", "role": "ann" },
    ]);
    for (joined, names) in
        [("all.csv", &["t0003-out.csv", "t0004-out.csv", "all.csv"][..]), ("out.csv", &["out.csv"])]
    {
        let mut host = Host::start(json!({ "template": { "stages": stages } }), Some("/state"));
        for path in ["out.csv", "out.csv", joined] {
            host.end_with("COMPLETED", "Done", file(path));
        }
        let (mut sent, mut names) = (host.last("result").1, names.to_vec());
        sent.sort();
        names.sort();
        assert_eq!(sent, names);
    }
}

#[test]
fn a_question_has_no_files_and_long_work_to_approve_is_one() {
    let mut host = Host::start(json!({ "gates": { "COMPLETED": { "approver": "human" } } }), Some("/state"));
    host.end_with("INPUT_REQUIRED", "Which year?", file("a.txt"));
    assert_eq!(host.last("question").1, [] as [&str; 0]);
    host.command("answer t0001 This one");
    host.end_with("COMPLETED", &"word ".repeat(900), json!([]));
    let (text, files) = host.last("question");
    assert_eq!(files, ["t0001-result.md", "a.txt"]);
    assert!(text.contains("t0001-result.md has all of it") && text.contains("/team approve t0001"), "{text}");
}

#[test]
fn a_failed_run_has_the_files_of_its_completed_tasks_only() {
    let stages = json!([{ "name": "one", "role": "ann" }, { "name": "two", "role": "ann" }]);
    let mut host = Host::start(json!({ "template": { "stages": stages } }), Some("/state"));
    host.end_with("COMPLETED", "Done", file("one.txt"));
    while !host.wakes.is_empty() {
        host.end_with("FAILED", "No data", file("two.txt"));
    }
    assert_eq!(host.last("result").1, ["one.txt"]);
}

#[test]
fn a_document_that_cannot_be_sent_is_left_to_the_command_that_shows_it() {
    let mut host = Host::start(json!({}), Some("/state"));
    for (key, size) in [("small", 5000), ("large", 5001)] {
        host.act(
            "team_memory",
            json!({ "action": "set", "store": "docs", "key": key, "value": "x".repeat(size) }),
        );
    }
    let documents = ["small", "large", "absent"].map(|key| json!({ "type": "doc", "doc_key": key }));
    host.end_with("COMPLETED", "Done", json!(documents));
    let (text, files) = host.last("result");
    assert_eq!(files, ["small.txt"]);
    for words in [
        "large.txt: it has 5.1 kB, and this chat takes 5 kB",
        "absent: there is no such document",
        "send /team result t0001",
    ] {
        assert!(text.contains(words), "{text}");
    }
}
