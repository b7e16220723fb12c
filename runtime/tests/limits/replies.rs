//! The session holds every reply to 12,000 characters. These are the longest that can be made.

use serde_json::{Value, json};

use crate::capped::*;

/// 100 characters, which JavaScript counts as 200.
fn long_name(number: u32) -> String {
    char::from_u32(0x1f600 + number).unwrap().to_string().repeat(100)
}

#[test]
fn the_longest_names_fit() {
    let members: Value = (0..64).map(|n| (long_name(n), json!({ "role": "Works" }))).collect();
    let team = team(json!({ "members": members }))["teams"]["dev"].take();
    let mut session = Session::open(&json!({ "teams": { long_name(0): team } }));
    let tasks =
        (0..30).map(|n| json!({ "name": format!("{n}{}", "\u{1}".repeat(50)), "description": "Step" }));
    let start = json!({ "action": "start", "goal": "Go", "tasks": Value::from_iter(tasks) });
    let started = session.accepts(call("requester", "team_run", start));
    let rest = session.pages(call(
        "requester",
        "team_task",
        json!({ "action": "query", "cursor": started["cursor"] }),
    ));
    let listed = [&started].into_iter().chain(&rest).map(|page| page["tasks"].as_array().unwrap().len());
    assert_eq!(listed.sum::<usize>(), 30);

    let [first, second] = [0, 1].map(|n| format!("{}/{}", long_name(0), long_name(n)));
    assert_eq!(
        session.accepts(call(&first, "team_send", json!({ "to": "all", "message": "Hi" })))["direct"]["count"],
        63
    );
    // A question that waits is added to each of its addressee's replies.
    let escaped = "\u{1}".repeat(5000);
    session.accepts(call(
        &second,
        "team_send",
        json!({ "to": first.split('/').next_back(), "message": escaped, "expect_reply": true }),
    ));
    for n in 0..60 {
        let key = format!("{n}{}", long_name(0).repeat(2)).chars().take(200).collect::<String>();
        session.accepts(call(&first, "team_memory", json!({ "action": "set", "key": key, "value": "v" })));
    }
    session.accepts(call(&first, "team_send", json!({ "topic": long_name(2), "message": escaped })));
    session.pages(call(&first, "team_memory", json!({ "action": "list" })));
    let events = session.pages(call(&first, "team_inbox", json!({ "topic": long_name(2) })));
    has(events[0]["question"].as_str().unwrap(), "waits for your team_send");
    session.refuses(
        call(&first, "team_send", json!({ "topic": "\u{fdfa}".repeat(100), "message": "Hi" })),
        "a few words",
    );
}

#[test]
fn cursors_lead_through_a_long_text_with_nothing_lost() {
    let mut session = Session::running(&team(json!({})));
    let text = "a\"\\\n\u{1}é😀\u{2028}".repeat(5000) + "end";
    let memory = |action, store| {
        call("dev/a", "team_memory", json!({ "action": action, "store": store, "key": "k", "value": text }))
    };
    let update = json!({ "action": "update", "task_id": "t0001", "result": text });
    let cases = [
        (memory("set", "kv"), memory("get", "kv"), "/value"),
        (memory("set", "docs"), memory("get", "docs"), "/content"),
        (
            call("dev/a", "team_send", json!({ "to": "a", "message": text })),
            call("dev/a", "team_inbox", json!({})),
            "/messages/0/message",
        ),
        (
            call("dev/a", "team_task", update),
            call("dev/a", "team_task", json!({ "action": "query", "task_id": "t0001" })),
            "/tasks/0/result",
        ),
    ];
    for (write, read, field) in cases {
        session.accepts(write);
        let pages = session.pages(read);
        let whole =
            String::from_iter(pages.iter().map(|page| page.pointer(field).unwrap().as_str().unwrap()));
        assert!(pages.len() > 5 && whole == text, "{field}");
    }
}

#[test]
fn a_full_store_of_long_learnings_is_searched_and_merged() {
    let mut session = Session::running(&team(json!({ "members": members(1) })));
    let words = |n: usize| String::from_iter((0..150).map(|word| format!("w{}x ", word * 7 + n)));
    let tasks = Value::from_iter((0..50).map(|n| json!({ "description": words(n) })));
    session.accepts(call("requester", "team_task", json!({ "action": "create", "tasks": tasks })));
    for (n, category) in
        (1..=51).flat_map(|n| ["fix", "pattern", "insight", "failure"].map(|category| (n, category)))
    {
        let learning = json!({ "content": words(n), "category": category });
        let update = json!({ "action": "update", "task_id": format!("t{n:04}"), "learning": learning });
        session.accepts(call("requester", "team_task", update));
    }
    session.accepts(json!({ "finish": "dev/m0", "result": "Done" }));
    session.accepts(call("requester", "team_run", json!({ "action": "cancel" })));
}
