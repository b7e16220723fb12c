use std::io::Write;

use serde_json::{Value, json};

use crate::capped::*;

fn create(tasks: impl IntoIterator<Item = Value>) -> Value {
    call("requester", "team_task", json!({ "action": "create", "tasks": Value::from_iter(tasks) }))
}

/// A task that waits for another.
fn link(number: usize, after: usize) -> Value {
    json!({ "name": format!("n{number}"), "description": "Step", "depends_on": [format!("n{after}")] })
}

#[test]
fn a_text_may_have_256_kib() {
    let mut config = team(json!({}));
    config["handoff"] = json!({ "agents": ["main", "rex"] });
    let mut session = Session::running(&config);
    let room = json!({ "channel": "irc", "conversation": "#room" });
    let from_room = |tool, args| json!({ "as": "agent:main", "room": room, "tool": tool, "args": args });
    let lines = |text: String| {
        let update = |field: &str| json!({ "action": "update", "task_id": "t0001", field: text });
        [
            call("requester", "team_run", json!({ "action": "start", "goal": text })),
            call("dev/a", "team_task", json!({ "action": "create", "tasks": [{ "description": text }] })),
            call("dev/a", "team_task", update("result")),
            call("dev/a", "team_task", update("learning")),
            call("dev/a", "team_send", json!({ "to": "b", "message": text })),
            call("dev/a", "team_send", json!({ "topic": "news", "message": "See", "data": text })),
            from_room(
                "team_handoff",
                json!({ "action": "send", "to": "rex", "task": "Read", "content": text }),
            ),
        ]
    };
    // The limit is in bytes, and each of these takes two.
    let full = "é".repeat(128 * KIB);
    for line in lines(format!("{full}x")) {
        session.refuses(line, "over 256 KiB");
    }
    session.refuses(
        from_room("sessions_send", json!({ "agentId": "rex", "message": format!("{full}x") })),
        "over 256 KiB",
    );
    let command = json!({ "channel": "irc", "conversation": "#room", "text": format!("/team {full}x") });
    session.refuses(json!({ "chat": command }), "over 256 KiB");
    session.refuses(
        call("dev/a", "team_send", json!({ "to": "b", "message": "x".repeat(8 * MIB) })),
        "over 256 KiB",
    );
    for line in lines(full) {
        session.accepts(line);
    }
}

#[test]
fn arguments_may_be_64_levels_deep() {
    let mut session = Session::running(&team(json!({})));
    let set = |depth: usize| {
        let args = format!(r#"{{"action":"set","key":"k","value":{}}}"#, nest(depth - 1));
        format!(r#"{{"as":"dev/a","tool":"team_memory","args":{args}}}"#)
    };
    session.accepts(set(64));
    for depth in [65, 129, 100_000] {
        session.refuses(set(depth), "nested more than 64 levels");
        let as_text = json!({ "action": "create", "tasks": nest(depth) });
        session.refuses(call("dev/a", "team_task", as_text), "nested more than 64 levels");
        session.refuses(call("dev/a", "team_task", nest(depth).into()), "nested more than 64 levels");
    }
}

#[test]
fn deep_json_where_text_is_wanted_stays_text() {
    let mut session = Session::running(&team(json!({})));
    let text = nest(100_000);
    session.accepts(call("dev/a", "team_memory", json!({ "action": "set", "key": "k", "value": text })));
    let pages = session.pages(call("dev/a", "team_memory", json!({ "action": "get", "key": "k" })));
    assert!(String::from_iter(pages.iter().map(|page| page["value"].as_str().unwrap())) == text);
}

#[test]
fn an_endless_line_is_answered_before_it_ends_and_is_not_kept() {
    let mut session = Session::running(&team(json!({})));
    let chunk = vec![b' '; MIB];
    let write = |session: &mut Session, mib| (0..mib).for_each(|_| session.input.write_all(&chunk).unwrap());
    write(&mut session, 100);
    session.input.write_all(b"x").unwrap();
    assert_eq!(session.answer()["reply"]["error"], "The line is larger than 100 MiB.");
    // More than the process may hold.
    write(&mut session, 800);
    session.accepts("\n{\"advance_ms\":1}");
}

#[test]
fn a_huge_list_is_refused_before_it_is_built() {
    let mut session = Session::running(&team(json!({})));
    let list = format!("[{}0]", "0,".repeat(20_000_000));
    let line = format!(r#"{{"as":"dev/a","tool":"team_task","args":{{"action":"create","tasks":{list}}}}}"#);
    session.refuses(line, "more than 1000000 values");
    let as_text = format!("[{}0]", "0,".repeat(1_100_000));
    session.refuses(
        call("dev/a", "team_task", json!({ "action": "create", "tasks": as_text })),
        "more than 1000000 values",
    );
    session
        .refuses(create(vec![json!("Step"); 10_001]), "tasks: It has 10001 entries, and the limit is 10000");
    let unknown: Value = (0..200).map(|n| (format!("k{n}"), json!(1))).collect();
    session.refuses(create(vec![unknown; 200]), "tasks[0].k0: Unknown key");
}

#[test]
fn a_run_may_have_10_000_tasks_in_one_chain() {
    let mut session = Session::running(&team(json!({})));
    let first = json!({ "name": "n0", "description": "Step", "depends_on": ["t0001"] });
    assert_eq!(session.accepts(create((1..9999).map(|n| link(n, n - 1)).chain([first])))["count"], 9999);
    session.refuses(create([json!("One more")]), "at most 10000 tasks");

    let query =
        json!({ "action": "query", "filter": "mine", "filter_status": vec!["BLOCKED"; 10_000], "limit": 1 });
    assert_eq!(session.accepts(call("dev/a", "team_task", query))["count"], 1);
    for text in ["/team status", "/team why t9999"] {
        session.accepts(json!({ "chat": { "text": text, "authorized": true } }));
    }
    let cancel = json!({ "action": "update", "task_id": "t0001", "status": "CANCELED" });
    assert_eq!(session.accepts(call("requester", "team_task", cancel))["tasks_canceled"], 10_000);
}

#[test]
fn a_cycle_through_a_whole_batch_is_found() {
    let mut session = Session::running(&team(json!({})));
    session.refuses(create((0..9999).map(|n| link(n, (n + 1) % 9999))), "in a cycle: n0 → n1 → n2");
}

#[test]
fn a_run_may_have_64_members() {
    let settings =
        json!({ "coordination": "orchestrator", "orchestrator": "a", "dynamic": { "max_members": 64 } });
    let mut session = Session::running(&team(settings));
    let spawn = |n| {
        call(
            "dev/a",
            "team_member",
            json!({ "action": "spawn_agent", "name": format!("m{n}"), "system_prompt": "Works" }),
        )
    };
    (3..=64).for_each(|n| drop(session.accepts(spawn(n))));
    session.refuses(spawn(65), "has its 64 members");
}

#[test]
fn the_clock_ends_before_its_dates_do() {
    let mut session = Session::running(&team(json!({})));
    session.refuses(json!({ "advance_ms": u64::MAX }), "past the year 9998");
}
