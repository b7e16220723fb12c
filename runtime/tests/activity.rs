//! Reading the activity log gives what a plain scan of it would, wherever its entries are filed.

mod desk;

use desk::{DAY, Desk, START, chat, dev, each, operator};
use serde_json::{Value, json};

const MINUTE: u64 = 60_000;

fn whole_log(desk: &Desk) -> Vec<Value> {
    let database = rusqlite::Connection::open(desk.path().join("troupe.sqlite")).unwrap();
    let mut statement = database.prepare("SELECT body FROM activity NOT INDEXED ORDER BY id").unwrap();
    let bodies = statement.query_map([], |row| row.get::<_, String>(0)).unwrap();
    bodies.map(|body| serde_json::from_str(&body.unwrap()).unwrap()).collect()
}

fn read_all(desk: &mut Desk, wake: &Value, mut args: Value) -> Vec<Value> {
    let mut ids = Vec::new();
    loop {
        let page = desk.act(wake, "team_inbox", args.clone());
        ids.extend(each(&page["entries"], "id").as_array().unwrap().clone());
        args["cursor"] = page["cursor"].clone();
        if args["cursor"].is_null() {
            return ids;
        }
    }
}

#[test]
fn every_filter_finds_its_entries_though_the_clock_goes_back_and_runs_are_pruned() {
    let mut desk = Desk::new(&dev(json!({ "workflow": { "task_timeout": 0 } })));
    for minute in (0..20).chain(5..12).chain(30..50) {
        desk.now = START + minute * MINUTE;
        desk.complete_run();
    }
    desk.send(json!({ "type": "prune", "before": START + 3 * MINUTE, "dry_run": false }));
    let wake = desk.start(&operator(), "Read");
    let log = whole_log(&desk);
    assert!(log.len() > 200 && log[0]["run"] == "r0004", "{} entries from {}", log.len(), log[0]);

    let mut found = 0;
    for agent in [None, Some("ann"), Some("nobody")] {
        for kind in [None, Some("task_completed"), Some("run_started")] {
            for minute in [None, Some(0), Some(8), Some(15), Some(40), Some(48), Some(59)] {
                let is_wanted = |entry: &&Value| {
                    agent.is_none_or(|agent| entry["agent"] == agent)
                        && kind.is_none_or(|kind| entry["kind"] == kind)
                        && minute
                            .is_none_or(|minute| entry["timestamp"].as_u64() > Some(START + minute * MINUTE))
                };
                let wanted: Vec<_> =
                    log.iter().filter(is_wanted).map(|entry| json!(format!("act-{}", entry["id"]))).collect();
                let since = minute.map(|minute| format!("2026-01-01T00:{minute:02}:00Z"));
                for limit in [0, 1, 30] {
                    let args = json!({ "source": "activity", "filter_agent": agent, "filter_type": kind, "since": since, "limit": limit });
                    let skipped = if limit == 0 { 0 } else { wanted.len().saturating_sub(limit) };
                    assert_eq!(read_all(&mut desk, &wake, args.clone()), wanted[skipped..], "{args}");
                }
                found += usize::from(!wanted.is_empty());
            }
        }
    }
    assert!(found >= 25, "{found}");

    desk.send(json!({ "type": "prune", "before": START + DAY, "dry_run": false }));
    assert!(whole_log(&desk).iter().all(|entry| entry["run"] == wake["run"]));
}

#[test]
fn a_member_reads_its_own_chats_entries_however_many_others_lie_between() {
    let members = json!({ "ann": { "role": "r", "max_parallel": 2 } });
    let mut desk = Desk::new(&dev(json!({ "members": members, "workflow": { "task_timeout": 0 } })));
    let mut elsewhere = chat();
    elsewhere["conversation"] = json!("-200");
    let wake = desk.start(&chat(), "Read");
    for (origin, key) in [(elsewhere, "secret"), (chat(), "own"), (operator(), "secret")] {
        let args = json!({ "action": "set", "key": key, "value": "v" });
        desk.send(json!({ "type": "tool", "origin": origin, "tool": "team_memory", "args": args }));
    }
    (0..40).for_each(|_| desk.complete_run());
    let is_own = |entry: &Value| entry["run"] == "r0001" || entry["target_id"] == "own";
    let own = whole_log(&desk).into_iter().filter(is_own).map(|entry| json!(format!("act-{}", entry["id"])));
    let own = Vec::from_iter(own);
    assert_eq!(read_all(&mut desk, &wake, json!({ "source": "activity", "limit": 0 })), own);
    assert_eq!(read_all(&mut desk, &wake, json!({ "source": "activity", "limit": 2 })), own[own.len() - 2..]);
}
