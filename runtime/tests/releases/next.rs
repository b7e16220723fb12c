//! Adds the database of the release that is being made. `tests/releases/README.md` has the steps.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use rusqlite::Connection;
use serde_json::{Value, json};
use troupe_core::calls;
use troupe_core::{Effect, Request, Timestamp};
use troupe_runtime::{Input, Runtime, Simulation};

use crate::{Release, STATE, census, copy_folder, portable, releases, rows_in};

/// Sentences that are made when they are asked for, and which a later release may word anew.
const WORDING: [&str; 11] = [
    "delay",
    "explanation",
    "hand_over",
    "hint",
    "more",
    "next_text",
    "note",
    "shortened",
    "waiting",
    "waiting_for_user",
    "warning",
];
/// The fields whose `text` is such a sentence.
const WORDING_IN: [&str; 4] = ["cost", "month", "shipment", "today"];

/// It begins as the last release's database, so `input.jsonl` needs only what is new.
#[test]
#[ignore = "it writes into tests/releases"]
fn write_the_database() {
    let [.., last, next] = &releases()[..] else { panic!("Make the new release's folder first.") };
    let database = next.0.join("troupe.sqlite");
    assert!(!database.exists(), "{} has its database. Make the new release's folder first.", next.name());
    // The path of an attachment is stored as it was given.
    std::env::set_current_dir(&next.0).unwrap();
    let folder = last.copy();
    let now = play(next, folder.path());

    let mut runtime = Runtime::open(folder.path(), Arc::new(next.config())).unwrap();
    let unsent = leave_unsent(next, &mut runtime, now);
    let reads = read_what_is_new(last, next, &mut runtime, now);
    drop(runtime);

    let head = json!({ "now": now, "rows": census(&rows_in(folder.path())), "unsent": unsent });
    let lines = [head].into_iter().chain(reads).map(|line| format!("{}\n", portable(&line, folder.path())));
    fs::write(next.0.join("reads.jsonl"), String::from_iter(lines)).unwrap();
    make_portable(folder.path());
    copy_folder(&folder.path().join("files"), &next.0.join("files"));
    fs::copy(folder.path().join("troupe.sqlite"), database).unwrap();
}

/// Gives the time at the end.
fn play(next: &Release, folder: &Path) -> Timestamp {
    let mut sim = Simulation::open(next.config(), Some(folder)).unwrap();
    for line in next.lines("input.jsonl") {
        let played = sim.play(&line.to_string());
        assert!(played["reply"]["error"].is_null(), "{line}: {played}");
    }
    sim.now()
}

/// A simulation delivers every post, so these requests go straight to the engine. Gives the texts of the posts
/// that none of them reports on.
fn leave_unsent(next: &Release, runtime: &mut Runtime, now: Timestamp) -> Vec<String> {
    let mut posts = Vec::new();
    for line in next.lines("requests.jsonl") {
        posts.retain(|(id, _)| line["id"] != *id);
        let request = serde_json::from_value(line.clone()).unwrap();
        let response = runtime.handle(vec![Input::Request(request)], now).unwrap().remove(0);
        assert!(response.reply.is_ok(), "{line}: {:?}", response.reply);
        for effect in response.effects {
            if let Effect::Notify { id, text, .. } | Effect::Post { id, text, .. } = effect {
                println!("{id}: {text}");
                posts.push((id, text));
            }
        }
    }
    posts.into_iter().map(|(_, text)| text).collect()
}

/// Earlier runs have their answers in their own release's folder.
fn read_what_is_new(last: &Release, next: &Release, runtime: &mut Runtime, now: Timestamp) -> Vec<Value> {
    let mut reads = Vec::new();
    let mut read = |request: Request| {
        let response = runtime.handle(vec![Input::Request(request.clone())], now).unwrap().remove(0);
        let mut reply = response.reply.unwrap_or_else(|why| panic!("{}: {why}", json!(request)));
        drop_wording(&mut reply);
        reads.push(json!({ "request": request, "reply": reply }));
        reply
    };
    let ids = |list: &Value| {
        Vec::from_iter(list.as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap().to_owned()))
    };
    let earlier = Vec::from_iter(last.rows().into_iter().filter(|row| row.kind == "run").map(|row| row.key));

    for request in [calls::teams().into(), calls::chats().into(), calls::schedules().into()] {
        read(request);
    }
    read(calls::costs().into());
    for run in ids(&read(calls::runs().limit(1000).into())["runs"]) {
        if earlier.contains(&run) {
            continue;
        }
        for request in [calls::run(&run).into(), calls::turns(&run).into(), calls::tasks(&run).into()] {
            read(request);
        }
        read(calls::activity(&run).limit(10_000).into());
    }
    for line in next.lines("questions.jsonl") {
        read(serde_json::from_value(line).unwrap());
    }
    reads
}

fn drop_wording(value: &mut Value) {
    // A proposed result is stored, but a proposed plan is a listing of the tasks.
    let is_plan = value["needs"][0]["type"] == "plan";
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|key, _| !(WORDING.contains(&key.as_str()) || is_plan && key == "proposed"));
        for key in WORDING_IN {
            if let Some(Value::Object(inner)) = fields.get_mut(key) {
                inner.remove("text");
            }
        }
        fields.values_mut().for_each(drop_wording);
    }
    value.as_array_mut().into_iter().flatten().for_each(drop_wording);
}

/// A stored briefing names the folder of its attachments.
fn make_portable(folder: &Path) {
    let file = folder.join("troupe.sqlite");
    let database = Connection::open(&file).unwrap();
    for table in ["live", "archive", "activity"] {
        let update = format!("UPDATE {table} SET body = replace(body, ?1, ?2) WHERE instr(body, ?1)");
        database.execute(&update, [folder.to_str().unwrap(), STATE]).unwrap();
    }
    // Vacuuming drops the old texts from free pages. With another schema version, it would open as a restored backup.
    let version: u32 = database.query_row("PRAGMA schema_version", [], |row| row.get(0)).unwrap();
    database.execute_batch(&format!("VACUUM; PRAGMA schema_version = {version}")).unwrap();
    drop(database);
    let name = folder.file_name().unwrap().to_str().unwrap();
    assert!(!String::from_utf8_lossy(&fs::read(file).unwrap()).contains(name), "It still names {name}.");
}
