//! Pruning, backups, and other work on a state folder from outside its owner.

mod desk;

use std::fs;
use std::path::Path;
use std::sync::mpsc;

use desk::{DAY, Desk, START, bots, chat, dev, each, operator};
use serde_json::{Value, json};
use tempfile::tempdir;
use troupe_runtime::{Error, maintenance};

fn prune_request(before: u64, dry_run: bool, cursor: &Value) -> Value {
    json!({ "type": "prune", "before": before, "dry_run": dry_run, "cursor": cursor })
}

/// Prunes all that has ended.
fn prune(desk: &mut Desk) -> Value {
    desk.send(prune_request(desk.now + 1, false, &Value::Null))
}

fn prune_at_rest(desk: &Desk, before: u64) -> Result<Value, Error> {
    let request = serde_json::from_value(prune_request(before, false, &Value::Null)).unwrap();
    maintenance::call_at_rest(desk.path(), desk.config.clone(), request).map(Result::unwrap)
}

fn select(folder: &Path, sql: &str) -> Vec<String> {
    let connection = rusqlite::Connection::open(folder.join("troupe.sqlite")).unwrap();
    let mut statement = connection.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn archived(desk: &Desk) -> Vec<String> {
    select(desk.path(), "SELECT kind || ' ' || key FROM archive ORDER BY 1")
}

fn broadcast_ids(desk: &Desk) -> Vec<u64> {
    let id =
        |line| serde_json::from_str::<Value>(line).unwrap()["id"].as_str().unwrap()[4..].parse().unwrap();
    fs::read_to_string(desk.path().join("broadcast.jsonl")).unwrap().lines().map(id).collect()
}

/// The steps in docs/operating.md.
fn restore(desk: &mut Desk, backup: &Path) {
    desk.close();
    let aside = tempdir().unwrap();
    for name in ["troupe.sqlite", "troupe.sqlite-wal", "troupe.sqlite-shm", "broadcast.jsonl"] {
        fs::rename(desk.path().join(name), aside.path().join(name)).ok();
    }
    fs::copy(backup, desk.path().join("troupe.sqlite")).unwrap();
    desk.open();
}

#[test]
fn pruning_takes_all_of_an_old_run_and_nothing_else() {
    let mut desk = Desk::new(&dev(json!({})));
    let wake = desk.start(&operator(), "Sweep");
    desk.act(
        &wake,
        "team_memory",
        json!({ "action": "set", "store": "docs", "key": "plan", "value": "Left first" }),
    );
    desk.finish(&wake, "Swept");
    let young = desk.start(&operator(), "Mop");
    desk.advance(1000);
    desk.finish(&young, "Mopped");

    let pruned = desk.send(prune_request(START + 1000, false, &Value::Null));
    assert_eq!(pruned, json!({ "runs": 1, "chains": 0, "cursor": null }));
    assert_eq!(desk.run_ids(), json!(["r0002"]));
    assert_eq!(
        archived(&desk),
        [
            "briefing r0002/1",
            "document dev/plan\t1\t",
            "run r0002",
            "task t0002",
            "turn r0002/1",
            "turn_ending r0002/1"
        ]
    );
    assert_eq!(select(desk.path(), "SELECT DISTINCT run FROM activity"), ["r0002"]);
    let document =
        desk.tool(&operator(), "team_memory", json!({ "action": "get", "store": "docs", "key": "plan" }));
    assert_eq!(document["content"], "Left first");

    prune(&mut desk);
    assert_eq!(desk.view(json!({ "of": "teams" }))["teams"][0]["last_run"], Value::Null);
    assert_eq!(desk.start(&operator(), "Dust")["run"], "r0003");
    assert_eq!(desk.run_ids(), json!(["r0003"]));
}

#[test]
fn a_dry_run_counts_the_same_and_changes_nothing() {
    let mut desk = Desk::new(&dev(json!({})));
    desk.complete_run();
    desk.complete_run();
    desk.start(&operator(), "Mop");
    let everything =
        "SELECT body FROM live UNION ALL SELECT body FROM archive UNION ALL SELECT body FROM activity";
    let before = select(desk.path(), everything);
    let preview = desk.send(prune_request(START + 1, true, &Value::Null));
    assert_eq!(select(desk.path(), everything), before);
    assert_eq!(preview["runs"], 2);
    assert_eq!(prune(&mut desk), preview);
}

#[test]
fn a_run_stays_while_it_works_drains_or_owes_a_notice() {
    let mut desk = Desk::new(&dev(json!({})));
    let wake = desk.start(&chat(), "Sweep");
    assert_eq!(prune(&mut desk)["runs"], 0);
    desk.update(&wake, "COMPLETED", "Swept");
    let notice = desk.last("notify");
    desk.end_turn(&wake, "ok", 1);
    desk.send(json!({ "type": "notice_ended", "id": notice["id"], "error": "The chat is down" }));
    assert_eq!(prune(&mut desk)["runs"], 0);

    let draining = desk.start(&operator(), "Mop");
    desk.update(&draining, "COMPLETED", "Mopped");
    desk.advance(60_000);
    desk.send(json!({ "type": "notice_ended", "id": notice["id"], "error": null }));
    assert_eq!(prune(&mut desk)["runs"], 1);
    assert_eq!(desk.run_ids(), json!(["r0002"]));

    desk.end_turn(&draining, "ok", 1);
    assert_eq!(prune(&mut desk)["runs"], 1);
    assert_eq!(archived(&desk), [""; 0]);
    assert_eq!(select(desk.path(), "SELECT kind FROM activity"), [""; 0]);
}

#[test]
fn a_resumed_run_outlives_the_one_that_it_came_from() {
    let mut desk = Desk::new(&dev(json!({})));
    let plan =
        json!([{ "name": "a", "description": "Sweep" }, { "description": "Mop", "depends_on": ["a"] }]);
    desk.tool(&operator(), "team_run", json!({ "action": "start", "goal": "Clean", "tasks": plan }));
    desk.finish(&desk.last("wake"), "Swept");
    desk.team("stop r0001");
    desk.team("resume r0001");
    assert_eq!(desk.run("r0001")["resumed_as"], "r0002");

    assert_eq!(prune(&mut desk)["runs"], 1);
    desk.finish(&desk.last("wake"), "Mopped");
    let tasks = desk.view(json!({ "of": "tasks", "run": "r0002" }));
    assert_eq!(each(&tasks["tasks"], "result"), json!(["Swept", "Mopped"]));
    assert_eq!(desk.run("r0002")["status"], "COMPLETED");
}

#[test]
fn the_cursor_walks_a_long_history_past_a_run_that_still_waits() {
    let mut desk = Desk::new(&dev(json!({})));
    let waiting = desk.start(&operator(), "Sweep");
    desk.update(&waiting, "INPUT_REQUIRED", "Which room?");
    desk.end_turn(&waiting, "ok", 1);
    (0..205).for_each(|_| desk.complete_run());
    let walk = |desk: &mut Desk| {
        let mut replies = vec![prune(desk)];
        while let Some(cursor) = replies.last().map(|last| last["cursor"].clone()).filter(Value::is_u64) {
            replies.push(desk.send(prune_request(START + 1, false, &cursor)));
        }
        each(&json!(replies), "runs")
    };
    assert_eq!(walk(&mut desk), json!([99, 100, 6]));
    assert_eq!(desk.run_ids(), json!(["r0001"]));

    desk.team("stop r0001");
    assert_eq!(walk(&mut desk), json!([1, 0, 0]));
    let floor = "SELECT CAST(body ->> 'pruned_runs' AS TEXT) FROM live WHERE kind = 'ledger'";
    assert_eq!(select(desk.path(), floor), ["206"], "a list would look for each pruned run");
    assert_eq!(desk.send(prune_request(START, false, &json!(u64::MAX)))["cursor"], Value::Null);
}

#[test]
fn an_ended_chain_goes_with_its_content_and_a_live_one_stays() {
    let mut desk = Desk::new(&bots());
    let send = json!({ "action": "send", "to": "rex", "task": "Check", "content": "41, 44" });
    let finish = |desk: &mut Desk| {
        let wake = desk.last("wake");
        desk.act(&wake, "team_handoff", json!({ "action": "finish", "result": "Fine" }));
        desk.end_turn(&wake, "ok", 0);
    };
    desk.tool(&chat(), "team_handoff", send.clone());
    finish(&mut desk);
    desk.advance(DAY);
    desk.tool(&chat(), "team_handoff", send);

    assert_eq!(desk.send(prune_request(START, false, &Value::Null))["chains"], 0);
    assert_eq!(desk.send(prune_request(desk.now + 1, true, &Value::Null))["chains"], 1);
    assert_eq!(prune(&mut desk)["chains"], 1);
    assert_eq!(archived(&desk), ["handoff_content h0002-1"]);
    finish(&mut desk);
    assert_eq!(prune(&mut desk)["chains"], 1);
    assert_eq!(archived(&desk), [""; 0]);
}

#[test]
fn the_broadcast_goes_on_without_a_gap_or_a_repeat_after_pruning() {
    let mut desk = Desk::new(&dev(json!({})));
    desk.complete_run();
    prune(&mut desk);
    desk.complete_run();
    desk.close();
    assert_eq!(prune_at_rest(&desk, START + 1).unwrap()["runs"], 1);
    desk.open();
    desk.complete_run();
    assert_eq!(broadcast_ids(&desk), Vec::from_iter(1..=15));
}

#[test]
fn a_call_at_rest_needs_the_folder_and_moves_no_deadline() {
    let time_left_after_a_day = |prunes: bool| {
        let mut desk = Desk::new(&dev(json!({ "workflow": { "timeout": 100 } })));
        desk.complete_run();
        desk.start(&operator(), "Mop");
        desk.advance(30_000);
        assert_eq!(maintenance::owner(desk.path()).unwrap().pid, Some(std::process::id()));
        desk.close();
        assert_eq!(maintenance::owner(desk.path()), None);
        desk.now += DAY;
        if prunes {
            let before = desk.run("r0002");
            assert_eq!(prune_at_rest(&desk, desk.now).unwrap()["runs"], 1);
            assert_eq!(desk.run("r0002"), before);
        }
        desk.open();
        desk.next_deadline().unwrap() - desk.now
    };
    assert_eq!([false, true].map(time_left_after_a_day), [70_000, 70_000]);
    assert!(matches!(prune_at_rest(&Desk::new(&json!({})), 0), Err(Error::Locked(_))));
}

const MINUTE: u64 = 60_000;

fn each_minute(overlap: &str) -> Value {
    let mut config = dev(json!({}));
    config["schedules"] =
        json!({ "sweep": { "cron": "* * * * *", "team": "dev", "goal": "Sweep", "overlap": overlap } });
    config
}

#[test]
fn a_call_at_rest_starts_no_run_of_a_schedule_that_was_due_when_the_owner_stopped() {
    let mut desk = Desk::new(&each_minute("queue"));
    desk.advance(MINUTE);
    let wake = desk.last("wake");
    desk.advance(MINUTE);
    desk.update(&wake, "COMPLETED", "Swept");
    assert_eq!(desk.next_deadline(), Some(desk.now));
    desk.close();
    prune_at_rest(&desk, 0).unwrap();
    assert_eq!(desk.run_ids(), json!(["r0001"]));
    desk.open();
    assert_eq!(desk.run_ids(), json!(["r0002", "r0001"]));
}

#[test]
fn a_schedule_can_be_paused_at_rest_but_not_resumed_or_run() {
    let mut desk = Desk::new(&each_minute("skip"));
    desk.close();
    desk.now += DAY;
    let at_rest = |verb: &str| {
        let args = format!("schedules {verb} sweep");
        let request = json!({ "type": "command", "name": "team", "origin": operator(), "authorized": true, "args": args });
        maintenance::call_at_rest(desk.path(), desk.config.clone(), serde_json::from_value(request).unwrap())
    };
    at_rest("pause").unwrap().unwrap();
    assert!(["resume", "run"].iter().all(|verb| matches!(at_rest(verb), Err(Error::Misuse(_)))));
    desk.open();
    desk.team("schedules resume sweep");
    assert_eq!(desk.run_ids(), json!([]));
    assert_eq!(desk.next_deadline(), Some(desk.now + MINUTE));
}

#[test]
fn a_backup_made_during_writes_is_whole_and_has_all_that_was_acknowledged() {
    let mut desk = Desk::new(&dev(json!({})));
    let (folder, config) = (desk.path().to_owned(), desk.config.clone());
    let (acknowledge, acknowledged) = mpsc::channel();
    let writer = std::thread::spawn(move || {
        for runs in 1.. {
            desk.complete_run();
            if acknowledge.send(runs).is_err() {
                break;
            }
        }
    });
    for _ in 0..8 {
        let at_least: usize = acknowledged.try_iter().last().unwrap_or_else(|| acknowledged.recv().unwrap());
        let copy = tempdir().unwrap();
        maintenance::back_up(&folder, &copy.path().join("troupe.sqlite")).unwrap();
        assert_eq!(fs::read_dir(copy.path()).unwrap().count(), 1);
        maintenance::verify(copy.path()).unwrap();

        let query =
            serde_json::from_value(json!({ "of": "runs", "status": "COMPLETED", "limit": 1_000_000 }));
        let page = maintenance::view(copy.path(), config.clone(), query.unwrap()).unwrap().unwrap();
        let completed = page["runs"].as_array().unwrap().len();
        assert!(completed >= at_least, "{completed} of {at_least}");
        assert_eq!(
            select(copy.path(), "SELECT run FROM activity WHERE kind = 'run_completed'").len(),
            completed
        );
    }
    drop(acknowledged);
    writer.join().unwrap();
}

#[test]
fn a_backup_is_private_replaces_nothing_and_is_not_made_of_a_damaged_database() {
    let (mut desk, shelf) = (Desk::new(&dev(json!({}))), tempdir().unwrap());
    let file = shelf.path().join("backup.db");
    let refusal = |folder: &Path, file: &Path| maintenance::back_up(folder, file).unwrap_err().to_string();
    assert!(refusal(shelf.path(), &file).contains("no database yet"));
    assert!(refusal(desk.path(), &shelf.path().join("missing/backup.db")).contains("missing/backup.db: "));

    (0..20).for_each(|_| desk.complete_run());
    maintenance::back_up(desk.path(), &file).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
    let first = fs::read(&file).unwrap();
    desk.complete_run();
    assert!(refusal(desk.path(), &file).contains("Name a new file"));
    assert_eq!(fs::read(&file).unwrap(), first);

    desk.close();
    let mut bytes = fs::read(desk.path().join("troupe.sqlite")).unwrap();
    let last_page = bytes.len() - 4096;
    bytes[last_page..].fill(0xff);
    fs::write(desk.path().join("troupe.sqlite"), bytes).unwrap();
    assert!(matches!(maintenance::verify(desk.path()), Err(Error::Damaged { .. })));
    assert!(refusal(desk.path(), &shelf.path().join("second.db")).contains("cannot be used"));
    assert_eq!(fs::read_dir(shelf.path()).unwrap().count(), 1);
}

#[test]
fn a_restored_backup_goes_on_with_its_work_under_keys_that_the_host_has_not_seen() {
    let (mut desk, shelf) = (Desk::new(&dev(json!({}))), tempdir().unwrap());
    let backup = shelf.path().join("backup.db");
    let wake = desk.start(&chat(), "Sweep");
    maintenance::back_up(desk.path(), &backup).unwrap();
    desk.finish(&wake, "Swept");
    desk.complete_run();

    for _ in 0..2 {
        restore(&mut desk, &backup);
        assert_eq!(desk.run_ids(), json!(["r0001"]));
        desk.finish(&desk.last("wake"), "Swept again");
        assert_eq!(desk.run("r0001")["result"], "Swept again");
        assert_eq!(broadcast_ids(&desk), Vec::from_iter(1..=7));
    }
    let started = desk.effects.iter().filter(|effect| effect["type"] != "abort");
    let mut keys: Vec<_> =
        started.flat_map(|effect| [&effect["id"], &effect["session"]]).filter_map(Value::as_str).collect();
    let made = keys.len();
    keys.sort_unstable();
    keys.dedup();
    assert_eq!((keys.len(), made), (11, 11));

    // An ordinary restart keeps the instance, so a notice that is sent again is known for a repeat.
    let notice = desk.last("notify");
    desk.effects.clear();
    desk.close();
    desk.open();
    assert_eq!(desk.last("notify"), notice);
}
