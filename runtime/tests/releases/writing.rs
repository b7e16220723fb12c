//! Writes a release's database, and what it answered before it was closed. `scripts/freeze` runs this.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use troupe_core::calls::{self, Call};
use troupe_core::view::TaskStatus;
use troupe_core::{Config, Message, NoFiles, Origin, PostOutcome, Request, Timestamp, TurnOutcome};
use troupe_runtime::{Simulation, maintenance};

use crate::{Release, census, rows_in};

/// Sentences that are made when they are asked for, and which a later release may word anew.
const WORDING: [&str; 8] =
    ["explanation", "hint", "more", "note", "shortened", "waiting", "waiting_for_user", "warning"];

#[test]
#[ignore = "scripts/freeze runs it"]
fn write_the_database() {
    let Some(target) = std::env::var_os("TROUPE_FREEZE") else { return };
    let (release, folder) = (Release(target.into()), tempfile::tempdir().unwrap());
    // So the shared folder's path stays relative, and names nothing on this machine.
    std::env::set_current_dir(&folder).unwrap();
    suspend_a_switch(&release, folder.path());
    let mut sim = take_the_tour(&release, folder.path());
    import_and_prune(&mut sim);
    leave_posts_unsent(&mut sim, folder.path());

    let reads = Vec::from_iter(requests(&mut sim, folder.path()).into_iter().map(|request| {
        let mut reply = sim.call(Call::from(request.clone())).unwrap();
        drop_wording(&mut reply);
        json!({ "request": request, "reply": reply })
    }));
    let unsent = ["notice", "handoff_line"].into_iter().flat_map(|kind| live(folder.path(), kind));
    let (now, unsent) = (sim.now(), Vec::from_iter(unsent.map(|row| row["text"].clone())));
    drop(sim);
    fs::copy(folder.path().join("troupe.sqlite"), release.0.join("troupe.sqlite")).unwrap();
    let head = json!({ "now": now, "rows": census(&rows_in(folder.path())), "unsent": unsent });
    let lines = String::from_iter([head].iter().chain(&reads).map(|line| format!("{line}\n")));
    fs::write(release.0.join("reads.jsonl"), lines).unwrap();
}

/// Only a config with an error does that, and the harness of the tour opens none.
fn suspend_a_switch(release: &Release, folder: &Path) {
    let chat = Origin::agent("main").in_chat("telegram", "77");
    let mut sim = Simulation::open(release.config(), Some(folder)).unwrap();
    sim.call(calls::command(&chat, "agent", "nova", true)).unwrap();
    drop(sim);
    let broken = Config::load(&json!({ "switching": { "unknown": true } }), &NoFiles);
    let mut sim = Simulation::open_unchecked(broken, Some(folder)).unwrap();
    sim.call(calls::chat(&chat, Message::new("Hello"))).unwrap();
}

fn take_the_tour(release: &Release, folder: &Path) -> Simulation {
    let open = || Simulation::open(release.config(), Some(folder)).unwrap();
    let mut sim = open();
    for line in release.lines("tour.jsonl") {
        if line == json!({}) {
            drop(sim);
            sim = open();
            continue;
        }
        let played = sim.play(&line.to_string());
        let is_meant = played["reply"]["error"].as_str().is_none_or(|why| why.contains("hop limit"));
        assert!(is_meant, "{line}: {played}");
    }
    sim
}

fn live(folder: &Path, kind: &str) -> Vec<Value> {
    let records = maintenance::live_records(folder).unwrap().into_iter();
    records.filter(|it| it.kind == kind).map(|it| serde_json::from_str(&it.body).unwrap()).collect()
}

fn import_and_prune(sim: &mut Simulation) {
    let item = |key: &str, by: &str, content| json!({ "key": key, "text": "From before.", "written_by": by, "updated_at": 1, "content": content });
    let memory = json!({
        "team": "dev",
        "capacity": { "max_entries": 100, "pool_bytes": 1 << 20, "document_types": ["text/plain"] },
        "items": [
            item("old", "__command__", json!({ "type": "entry" })),
            item("handbook", "__system__", json!({ "type": "document", "content_type": "text/plain" })),
            item("learnings:fix:old", "Clerk", json!({ "type": "learning", "category": "fix", "confidence": 0.25 })),
        ],
    });
    let import: Request = serde_json::from_value(json!({ "type": "import", "memory": memory })).unwrap();
    sim.call(Call::from(import)).unwrap();
    let first = sim.call(calls::run("r0001")).unwrap().ended_at.unwrap();
    assert_eq!(sim.call(calls::prune(Timestamp(first.0 + 1), None)).unwrap().runs, 1);
}

/// The tour cannot, since a line that is played delivers its posts.
fn leave_posts_unsent(sim: &mut Simulation, folder: &Path) {
    let mut chat = sim.requester().in_chat("telegram", "-20");
    chat.account = Some("main".to_owned());
    let run = sim.call(calls::start_run(&chat, "dev", "A goal with unsent notices")).unwrap().run;
    sim.call(calls::create_tasks(&chat, [calls::NewTask::new("Work").assign_to("web")]).run(&run)).unwrap();
    sim.call(calls::create_tasks(&chat, [calls::NewTask::new("More").assign_to("api")]).run(&run)).unwrap();
    sim.call(calls::cancel_run(&chat, &run, "Its result stays unsent.")).unwrap();
    let question = sim.turn("bounded/hand").unwrap();
    let ask = calls::update_task(&question.origin, &question.tasks[0]).message("Is this sent?");
    sim.call(ask.status(TaskStatus::InputRequired)).unwrap();
    sim.call(calls::turn_ended(&question.turn, TurnOutcome::Ok, "", 1)).unwrap();
    for kind in ["progress", "result"] {
        let notice = live(folder, "notice").into_iter().find(|notice| notice["kind"] == kind).unwrap();
        sim.call(calls::notice_ended(&format!("troupe-sim-n{}", notice["id"]), Some("HTTP 429"))).unwrap();
    }
    let notice = json!({ "type": "notice", "origin": chat, "about": "a message", "text": "Send it again." });
    sim.call(Call::from(serde_json::from_value::<Request>(notice).unwrap())).unwrap();

    // Without a person, it would be part of the initiator's turn on another chain's question.
    chat.sender = Some("42".to_owned());
    let id = sim.call(calls::hand_off(&chat, "rex", "Its lines stay unsent")).unwrap().id;
    let rex = Origin::agent("rex").in_session(format!("agent:rex:subagent:handoff-troupe-sim-{id}"));
    sim.call(calls::finish_handoff(&rex, "So does its result.")).unwrap();
    let first = live(folder, "handoff_line").iter().filter_map(|line| line["id"].as_u64()).min().unwrap();
    sim.call(calls::post_ended(&format!("troupe-sim-p{first}"), PostOutcome::Failed)).unwrap();
}

/// All that can be read without changing anything.
fn requests(sim: &mut Simulation, folder: &Path) -> Vec<Request> {
    let requester = sim.requester();
    let tool = |name, args| Request::from(calls::tool(&requester, name, args));
    let mut all = vec![calls::teams().into(), calls::chats().into(), calls::runs().limit(1000).into()];
    for run in sim.call(calls::runs().limit(1000)).unwrap().runs {
        let id = &run.id;
        all.extend([calls::run(id).into(), calls::tasks(id).into(), calls::turns(id).into()]);
        all.push(calls::activity(id).limit(10_000).into());
        let tasks = sim.call(calls::tasks(id)).unwrap().tasks.into_iter();
        all.extend(tasks.map(|task| tool("team_task", json!({ "action": "query", "task_id": task.id }))));
    }
    let memory = |row: &Value, store, action, key: &Value| {
        tool("team_memory", json!({ "action": action, "team": row["team"], "store": store, "key": key }))
    };
    for (kind, store) in [("entry", "kv"), ("document", "docs")] {
        let rows = live(folder, kind);
        all.push(memory(&rows[0], store, "list", &Value::Null));
        all.extend(rows.iter().map(|row| memory(row, store, "get", &row["key"])));
    }
    for row in live(folder, "learning") {
        let own =
            format!("learnings:{}:{}", row["category"].as_str().unwrap(), row["task"].as_str().unwrap());
        all.push(memory(&row, "kv", "get", row.get("imported_key").unwrap_or(&own.into())));
    }
    for member in ["dev/lead", "開発/一郎"] {
        let origin = sim.turn(member).unwrap().origin;
        let read = |source| json!({ "source": source, "ack": false, "limit": 20 });
        let sources = ["inbox", "events", "activity"];
        all.extend(sources.map(|source| Request::from(calls::tool(&origin, "team_inbox", read(source)))));
    }
    all.extend(reads_of_handoffs(&requester, folder));
    all
}

fn reads_of_handoffs(initiator: &Origin, folder: &Path) -> Vec<Request> {
    let read =
        |action, id: &str| calls::tool(initiator, "team_handoff", json!({ "action": action, "id": id }));
    let of_row = |row: crate::Row| match row.kind.as_str() {
        "chain" => vec![read("status", &row.key).into(), read("context", &row.key).into()],
        "handoff_content" => vec![read("read", &row.key).into()],
        _ => Vec::new(),
    };
    rows_in(folder).into_iter().flat_map(of_row).collect()
}

fn drop_wording(value: &mut Value) {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|key, _| !WORDING.contains(&key.as_str()));
        fields.values_mut().for_each(drop_wording);
    }
    value.as_array_mut().into_iter().flatten().for_each(drop_wording);
}
