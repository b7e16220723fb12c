//! The state folder: ownership, damage, the activity log and its broadcast copy.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::tempdir;
use troupe_core::Config;
use troupe_runtime::{Error, Runtime, Simulation};

fn config() -> Config {
    let team = json!({ "description": "d", "coordination": "peer", "members": { "Änne": { "role": "r" } } });
    Config::load(&json!({ "teams": { "Dev": team } }), &troupe_core::NoFiles)
}

fn open(folder: &Path) -> Result<Runtime, Error> {
    Runtime::open(folder, Arc::new(config()))
}

fn call(simulation: &mut Simulation, caller: &str, tool: &str, args: Value) -> Value {
    let reply =
        simulation.play(&json!({ "as": caller, "tool": tool, "args": args }).to_string())["reply"].take();
    assert_eq!(reply["error"], Value::Null);
    reply
}

fn write_keys(folder: &Path, count: usize) {
    let mut simulation = Simulation::open(config(), Some(folder)).unwrap();
    for n in 0..count {
        call(&mut simulation, "requester", "team_memory", json!({ "action": "set", "key": n, "value": "1" }));
    }
}

fn broadcast_ids(file: &Path) -> Vec<u64> {
    let id = |line: &str| {
        serde_json::from_str::<Value>(line).unwrap()["id"].as_str().unwrap()[4..].parse().unwrap()
    };
    fs::read_to_string(file).unwrap().lines().map(id).collect()
}

#[test]
fn a_folder_has_one_owner_at_a_time() {
    let folder = tempdir().unwrap();
    let first = open(folder.path()).unwrap();
    assert!(matches!(open(folder.path()), Err(Error::Locked(_))));
    drop(first);
    open(folder.path()).unwrap();
}

#[test]
fn a_damaged_foreign_older_or_newer_database_is_reported_and_left_untouched() {
    let sql = |statement: &'static str| {
        move |file: &Path| rusqlite::Connection::open(file).unwrap().execute_batch(statement).unwrap()
    };
    type Damage<'a> = &'a dyn Fn(&Path);
    let cases: [(Damage<'_>, &str); 7] = [
        (&|file| fs::write(file, "not a database, but long enough to be read").unwrap(), "not a database"),
        (&|file| fs::write(file, &fs::read(file).unwrap()[..6000]).unwrap(), "malformed"),
        (&sql("PRAGMA application_id = 7"), "not a Troupe database"),
        (&sql("PRAGMA user_version = 99"), "format 99, from a newer Troupe"),
        (&sql("PRAGMA user_version = 1"), "format 1, from a build of Troupe before 0.1.0"),
        (&sql("PRAGMA user_version = 2"), "format 2, from a build of Troupe before 0.1.0"),
        (
            &sql("UPDATE live SET body = '{' WHERE kind = 'entry'"),
            "the entry record \"dev/0\" cannot be read",
        ),
    ];
    for (damage, cause) in cases {
        let folder = tempdir().unwrap();
        let file = folder.path().join("troupe.sqlite");
        write_keys(folder.path(), 1);
        damage(&file);
        let before = fs::read(&file).unwrap();
        let error = open(folder.path()).err().unwrap().to_string();
        assert!(error.contains(cause) && error.contains("left untouched"), "{error}");
        assert!(fs::read(&file).unwrap() == before, "{cause}");
    }
}

#[test]
fn a_damaged_row_in_the_wal_of_a_crash_leaves_both_files_untouched() {
    let folder = tempdir().unwrap();
    write_keys(folder.path(), 1);
    let files = ["troupe.sqlite", "troupe.sqlite-wal"].map(|name| folder.path().join(name));
    let crashing = rusqlite::Connection::open(&files[0]).unwrap();
    crashing.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    crashing.execute_batch("UPDATE live SET body = '{' WHERE kind = 'entry'").unwrap();
    drop(crashing);
    let before = files.each_ref().map(|file| fs::read(file).unwrap());
    assert!(matches!(open(folder.path()), Err(Error::Damaged { .. })));
    assert!(files.map(|file| fs::read(file).unwrap_or_default()) == before);
}

#[test]
fn the_broadcast_has_the_compatible_format_and_mends_itself_after_a_crash() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("broadcast.jsonl");
    write_keys(folder.path(), 5);
    let text = fs::read_to_string(&file).unwrap();
    let data = json!({ "description": "set 0 in kv", "target_id": "0", "store": "kv", "action": "set" });
    let first = json!({ "id": "evt-1", "type": "memory_updated", "team": "Dev", "agent": "__leader__", "data": data, "ts": 1_767_225_600_000_u64 });
    assert_eq!(text.lines().next().unwrap(), first.to_string());
    for kept in [text.len() / 2, 10, 0] {
        fs::write(&file, &text[..kept]).unwrap();
        write_keys(folder.path(), 0);
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn the_broadcast_rotates_without_a_gap_and_keeps_ten_old_files() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("broadcast.jsonl");
    (1..=10).for_each(|stamp| fs::write(folder.path().join(format!("broadcast.jsonl.{stamp}")), "").unwrap());
    write_keys(folder.path(), 2);
    let lines = fs::read_to_string(&file).unwrap();
    fs::write(&file, format!("{}{lines}", "{}\n".repeat(3_500_000))).unwrap();
    write_keys(folder.path(), 2);
    assert!(
        fs::read_to_string(folder.path().join("broadcast.jsonl.1767225600000")).unwrap().ends_with(&lines)
    );
    assert_eq!(broadcast_ids(&file), [3, 4]);
    assert_eq!(
        [1, 2].map(|stamp| folder.path().join(format!("broadcast.jsonl.{stamp}")).exists()),
        [false, true]
    );
    // As after a crash between the rename and the first write.
    fs::remove_file(&file).unwrap();
    write_keys(folder.path(), 1);
    assert_eq!(broadcast_ids(&file), [3, 4, 5]);
}

#[test]
fn a_broadcast_that_cannot_be_written_fails_no_call_and_catches_up() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("broadcast.jsonl");
    fs::create_dir(&file).unwrap();
    write_keys(folder.path(), 2);
    fs::remove_dir(&file).unwrap();
    write_keys(folder.path(), 1);
    assert_eq!(broadcast_ids(&file), [1, 2, 3]);
}

#[test]
fn the_activity_log_is_filtered_and_paged_from_disk() {
    let simulation = &mut Simulation::open(config(), None).unwrap();
    call(simulation, "requester", "team_run", json!({ "action": "start", "goal": "Go" }));
    for n in 0..300 {
        simulation.play(r#"{"advance_ms":1000}"#);
        call(simulation, "dev/änne", "team_memory", json!({ "action": "set", "key": n, "value": "1" }));
    }
    let mut read = |mut args: Value| {
        args["source"] = "activity".into();
        let mut targets = Vec::new();
        loop {
            let mut page = call(simulation, "dev/änne", "team_inbox", args.clone());
            targets.extend(
                page["entries"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|entry| entry["target_id"].as_str().unwrap().to_owned()),
            );
            args["cursor"] = page["cursor"].take();
            if args["cursor"].is_null() {
                return targets;
            }
        }
    };
    assert_eq!(read(json!({ "limit": 2 })), ["298", "299"]);
    assert_eq!(read(json!({ "filter_type": "RUN_STARTED" })), ["r0001"]);
    assert_eq!(read(json!({ "since": "2026-01-01T00:04:59Z" })), ["299"]);
    assert_eq!(
        read(json!({ "filter_agent": "ÄNNE", "limit": 0 })),
        (0..300).map(|n| n.to_string()).collect::<Vec<_>>()
    );
}

#[test]
fn a_deliverable_is_a_file_on_disk_or_a_folder_with_some_that_is_not_the_workspace() {
    ["a.txt", "site"].into_iter().for_each(hand_in_on_disk);
}

fn hand_in_on_disk(accepted: &'static str) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("a.txt"), "").unwrap();
    let workflow = json!({ "gates": { "COMPLETED": { "require_deliverables": true } } });
    let team = json!({ "description": "d", "coordination": "peer", "members": { "a": { "role": "r" } }, "workflow": workflow });
    let simulation =
        &mut Simulation::open(Config::load(&json!({ "teams": { "t": team } }), &troupe_core::NoFiles), None)
            .unwrap();
    call(simulation, "requester", "team_run", json!({ "action": "start", "goal": "Go" }));
    let mut hand_in = |path| {
        let args = json!({ "action": "update", "task_id": "t0001", "status": "COMPLETED", "deliverables": { "type": "file", "path": path } });
        let line = json!({ "as": "t/a", "tool": "team_task", "workspace": folder.path(), "args": args });
        simulation.play(&line.to_string())["reply"].to_string()
    };
    fs::create_dir(folder.path().join("empty")).unwrap();
    let mut refused =
        vec![("b.txt", "does not exist"), ("empty", "an empty folder"), ("empty/..", "whole folder")];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(folder.path(), folder.path().join("here")).unwrap();
        refused.extend([("here", "whole folder"), ("here/..", "whole folder"), ("/dev/null", "a device")]);
    }
    for (path, why) in refused {
        let reply = hand_in(path);
        assert!(reply.contains(why), "{path}: {reply}");
    }
    fs::create_dir_all(folder.path().join("site")).unwrap();
    fs::write(folder.path().join("site/index.html"), "Hello").unwrap();
    assert!(hand_in(accepted).contains("COMPLETED"));
}
