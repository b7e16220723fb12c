//! What an operator sees of a state folder, and what its terminal may do.

mod desk;

use desk::{Desk, START, bots, chat, dev, each, load, operator};
use serde_json::{Value, json};

fn turns(desk: &mut Desk) -> Value {
    desk.view(json!({ "of": "turns", "run": "r0001" }))["turns"].take()
}

#[test]
fn a_folder_that_was_never_used_is_empty_and_stays_so() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("troupe");
    let query = serde_json::from_value(json!({ "of": "runs" })).unwrap();
    let page = troupe_runtime::maintenance::view(&folder, load(&dev(json!({}))), query).unwrap().unwrap();
    assert_eq!(page, json!({ "runs": [], "next": null }));
    assert!(!folder.exists());
}

#[test]
fn teams_show_their_members_runs_and_obstacles() {
    let mut config = dev(json!({ "members": { "ann": { "role": "r" }, "bob": { "role": "r" } } }));
    config["teams"]["broken"] = json!({ "description": "d", "coordination": "nonsense" });
    let mut desk = Desk::new(&config);
    desk.complete_run();
    desk.team("stop-agent bob");
    desk.start(&operator(), "Mop");

    let teams = desk.view(json!({ "of": "teams" }))["teams"].take();
    let members = json!([
        { "name": "ann", "agent": "at--dev--ann", "running": 1, "stopped": false },
        { "name": "bob", "agent": "at--dev--bob", "running": 0, "stopped": true },
    ]);
    assert_eq!(
        teams[0],
        json!({
            "name": "dev", "description": "Builds", "orchestrator": null, "members": members,
            "obstacle": null, "working": ["r0002"], "last_run": "r0001",
        })
    );
    assert_eq!(teams[1]["name"], "broken");
    assert!(teams[1]["obstacle"].as_str().unwrap().contains("coordination"), "{}", teams[1]);
}

#[test]
fn a_run_is_seen_working_draining_and_archived() {
    let mut desk = Desk::new(&dev(json!({})));
    let wake = desk.start(&operator(), "Sweep");
    let working = desk.run("R0001");
    assert_eq!((&working["status"], &working["tasks"]), (&json!("WORKING"), &json!({ "WORKING": 1 })));

    desk.advance(1000);
    desk.update(&wake, "COMPLETED", "Swept");
    let draining = desk.run("r0001");
    assert_eq!((&draining["status"], &draining["running"]), (&json!("COMPLETED"), &json!(1)));

    desk.end_turn(&wake, "ok", 70);
    desk.close();
    let cost = json!({ "turns": 1, "tokens": 70, "cached_tokens": 0, "usd": null, "unpriced_turns": 1, "text": "unknown" });
    assert_eq!(
        desk.run("r0001"),
        json!({
            "id": "r0001", "team": "dev", "goal": "Sweep", "status": "COMPLETED", "started_at": START,
            "ended_at": START + 1000, "tasks": { "COMPLETED": 1 }, "rounds": 0, "running": 0,
            "usage": [{ "member": "ann", "turns": 1, "tokens": 70, "cost": cost }], "cost": cost, "waiting": [], "needs": [],
            "reason": null, "result": "Swept", "resumed_as": null,
        })
    );
}

#[test]
fn tasks_are_cut_on_request_and_whole_otherwise() {
    let mut desk = Desk::new(&dev(json!({})));
    let plan =
        json!([{ "name": "a", "description": "掃除をする" }, { "description": "Mop", "depends_on": ["a"] }]);
    desk.tool(&operator(), "team_run", json!({ "action": "start", "goal": "Clean", "tasks": plan }));
    let tasks = desk.view(json!({ "of": "tasks", "run": "r0001", "max_chars": 3 }))["tasks"].take();
    assert_eq!(each(&tasks, "description"), json!(["掃除…", "Mop"]));
    assert_eq!(each(&tasks, "depends_on"), json!([[], ["t0001"]]));
    assert_eq!(tasks[1]["explanation"], "It waits for t0001 (a, WORKING).");

    let long = "x".repeat(20_000);
    desk.finish(&desk.last("wake"), &long);
    desk.team("stop r0001");
    let tasks = desk.view(json!({ "of": "tasks", "run": "r0001" }))["tasks"].take();
    assert_eq!(each(&tasks, "status"), json!(["COMPLETED", "CANCELED"]));
    assert_eq!(tasks[0]["result"], long);
    assert_eq!(desk.view(json!({ "of": "task", "task": "t0001" })), tasks[0]);
}

#[test]
fn what_is_not_there_is_refused_by_name() {
    let desk = Desk::new(&dev(json!({})));
    for (query, words) in [
        (json!({ "of": "run", "run": "r0001" }), "no run \"r0001\""),
        (json!({ "of": "tasks", "run": "dev" }), "no run \"dev\""),
        (json!({ "of": "turns", "run": "" }), "no run \"\""),
        (json!({ "of": "activity", "run": "r1" }), "no run \"r1\""),
        (json!({ "of": "task", "task": "t0009" }), "no task \"t0009\""),
        (json!({ "of": "runs", "team": "deb" }), "Did you mean \"dev\"?"),
        (json!({ "of": "runs", "before": "7" }), "\"7\" is not a run's id"),
    ] {
        let refusal = desk.try_view(query).unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn runs_are_filtered_and_paged_newest_first() {
    let mut config = dev(json!({}));
    config["teams"]["ops"] = config["teams"]["dev"].clone();
    let mut desk = Desk::new(&config);
    desk.complete_run();
    desk.tool(&operator(), "team_run", json!({ "action": "start", "team": "ops", "goal": "é".repeat(300) }));
    desk.complete_run();
    desk.start(&operator(), "Mop");
    desk.team("stop r0004");
    desk.start(&operator(), "Dust");

    let mut page = |mut query: Value| {
        query["of"] = "runs".into();
        let page = desk.view(query);
        json!([each(&page["runs"], "id"), page["next"]])
    };
    assert_eq!(page(json!({ "limit": 2 })), json!([["r0005", "r0004"], "r0004"]));
    assert_eq!(page(json!({ "limit": 2, "before": "r0004" })), json!([["r0003", "r0002"], "r0002"]));
    assert_eq!(page(json!({ "limit": 1, "before": "r0002" })), json!([["r0001"], null]));
    assert_eq!(page(json!({ "limit": 0, "before": "r9999" })), json!([["r0005"], "r0005"]));
    assert_eq!(page(json!({ "team": "OPS" })), json!([["r0002"], null]));
    assert_eq!(page(json!({ "status": "WORKING", "limit": 1 })), json!([["r0005"], "r0005"]));
    assert_eq!(page(json!({ "status": "WORKING", "before": "r0005" })), json!([["r0002"], null]));
    assert_eq!(page(json!({ "status": "COMPLETED", "team": "dev" })), json!([["r0003", "r0001"], null]));

    let listed = desk.view(json!({ "of": "runs", "team": "ops" }));
    assert_eq!(listed["runs"][0]["goal"], "é".repeat(199) + "…");
    assert_eq!(desk.run("r0002")["goal"], "é".repeat(300));
}

#[test]
fn a_runs_activity_is_read_from_either_end_and_holds_no_other_runs() {
    let mut desk = Desk::new(&dev(json!({})));
    let first = desk.start(&operator(), "Sweep");
    desk.start(&operator(), "Mop");
    desk.finish(&first, "Swept");
    let mut read = |after: Value, limit: usize| {
        desk.view(json!({ "of": "activity", "run": "r0001", "after": after, "limit": limit }))["entries"]
            .take()
    };
    let all = read(json!(0), 100);
    assert_eq!(
        each(&all, "kind"),
        json!(["run_started", "task_created", "task_updated", "task_completed", "run_completed"])
    );
    assert_eq!(read(all[1]["id"].clone(), 2), json!([all[2], all[3]]));
    assert_eq!(read(Value::Null, 2), json!([all[3], all[4]]));
    assert_eq!(read(all[4]["id"].clone(), 2), json!([]));
    assert_eq!(read(json!(u64::MAX), usize::MAX), json!([]));
}

#[test]
fn each_turn_is_recorded_once_with_how_it_ended() {
    let mut desk = Desk::new(&dev(json!({})));
    let first = desk.start(&operator(), "Sweep");
    desk.advance(500);
    desk.end_turn(&first, "ok", 5);
    desk.end_turn(&first, "ok", 999);
    let nudge = desk.last("wake");
    assert_eq!(
        turns(&mut desk),
        json!([
            { "number": 1, "member": "ann", "reason": "task", "task": "t0001", "attempt": "a0001", "started_at": START,
              "ended_at": START + 500, "end": "ok", "tokens": 5 },
            { "number": 2, "member": "ann", "reason": "nudge", "task": "t0001", "attempt": "a0001", "started_at": START + 500,
              "ended_at": null, "end": null, "tokens": 0 },
        ])
    );

    desk.end_turn(&nudge, "error", 6);
    desk.advance(60_000);
    desk.finish(&desk.last("wake"), "Swept");
    let turns = turns(&mut desk);
    assert_eq!(
        json!([each(&turns, "end"), each(&turns, "tokens")]),
        json!([["ok", "error", "ok"], [5, 6, 10]])
    );
}

#[test]
fn an_aborted_turn_keeps_its_end_when_its_tokens_come_late() {
    let mut desk = Desk::new(&dev(json!({ "workflow": { "task_timeout": 10 } })));
    let slow = desk.start(&operator(), "Sweep");
    desk.advance(10_000);
    desk.advance(700);
    desk.end_turn(&slow, "error", 40);
    desk.team("stop r0001");

    let turns = turns(&mut desk);
    assert_eq!(each(&turns, "end"), json!(["aborted", "aborted"]));
    assert_eq!(each(&turns, "ended_at"), json!([START + 10_000, START + 10_700]));
    assert_eq!(each(&turns, "tokens"), json!([40, 0]));
    let usage = desk.run("r0001")["usage"].take();
    assert_eq!((each(&usage, "turns"), each(&usage, "tokens")), (json!([2]), json!([40])));
}

#[test]
fn a_turn_that_a_restart_cut_short_ends_at_the_next_start() {
    let mut desk = Desk::new(&dev(json!({})));
    desk.start(&operator(), "Sweep");
    desk.close();
    assert_eq!(each(&turns(&mut desk), "end"), json!([null]));
    desk.now += 9000;
    desk.open();
    let turns = turns(&mut desk);
    assert_eq!(each(&turns, "end"), json!(["aborted", null]));
    assert_eq!(
        (&turns[0]["ended_at"], &turns[1]["started_at"]),
        (&json!(START + 9000), &json!(START + 9000))
    );
}

#[test]
fn a_run_says_what_it_needs_from_a_person() {
    let mut desk =
        Desk::new(&dev(json!({ "workflow": { "gates": { "COMPLETED": { "approver": "human" } } } })));
    let wake = desk.start(&operator(), "Sweep");
    desk.update(&wake, "INPUT_REQUIRED", "Which room?");
    desk.end_turn(&wake, "ok", 1);
    assert_eq!(desk.run("r0001")["needs"], json!([{ "type": "answer", "task": "t0001", "since": START }]));
    assert_eq!(desk.view(json!({ "of": "task", "task": "t0001" }))["message"], "Which room?");

    desk.team("stop-agent ann");
    desk.team("answer The hall");
    assert_eq!(desk.run("r0001")["needs"], json!([{ "type": "start", "member": "ann" }]));

    desk.team("start ann");
    desk.advance(5);
    desk.finish(&desk.last("wake"), "Swept");
    let run = desk.run("r0001");
    assert_eq!(run["needs"], json!([{ "type": "approval", "task": "t0001", "since": START + 5 }]));
    assert!(run["waiting"][0].as_str().unwrap().contains("/team approve t0001"));

    desk.team("approve");
    assert_eq!(desk.run("r0001")["needs"], json!([]));
}

#[test]
fn a_live_run_is_seen_after_its_team_has_left_the_config() {
    let mut desk = Desk::new(&dev(json!({})));
    let plan = json!([{ "description": "a" }, { "description": "b" }, { "description": "c" }]);
    desk.tool(&operator(), "team_run", json!({ "action": "start", "goal": "Clean", "tasks": plan }));
    desk.update(&desk.last("wake"), "INPUT_REQUIRED", "Which room?");
    desk.close();

    let queries = ["run", "tasks", "turns", "activity"].map(|of| json!({ "of": of, "run": "r0001" }));
    let queries = [&queries[..], &[json!({ "of": "runs", "team": "dev" })]].concat();
    let before: Vec<_> = queries.iter().map(|query| desk.view(query.clone())).collect();
    desk.config = load(&json!({}));
    let after: Vec<_> = queries.iter().map(|query| desk.view(query.clone())).collect();
    assert_eq!(after, before);
    assert_eq!(after[0]["status"], "WORKING");
}

#[test]
fn chats_show_switches_and_live_chains() {
    let mut desk = Desk::new(&bots());
    desk.send(
        json!({ "type": "command", "name": "agent", "origin": chat(), "authorized": true, "args": "rex" }),
    );
    desk.tool(&chat(), "team_handoff", json!({ "action": "send", "to": "rex", "task": "Check" }));
    let chats = desk.view(json!({ "of": "chats" }));
    assert_eq!(each(&chats["switches"], "agent"), json!(["rex"]));
    assert_eq!(chats["switches"][0]["room"], chats["chains"][0]["room"]);
    assert_eq!(
        chats["chains"][0]["handoffs"],
        json!([{ "id": "h0001-1", "from": "main", "to": "rex", "task": "Check", "status": "working", "text": null }])
    );

    let wake = desk.last("wake");
    desk.act(&wake, "team_handoff", json!({ "action": "finish", "result": "Fine" }));
    desk.end_turn(&wake, "ok", 0);
    assert_eq!(desk.view(json!({ "of": "chats" }))["chains"], json!([]));
}

#[test]
fn requesters_bind_everyone_but_the_terminal() {
    for requesters in [json!(["rex"]), json!(["telegram:7"])] {
        let mut desk = Desk::new(&dev(json!({ "requesters": requesters })));
        let args = json!({ "action": "start", "team": "dev", "goal": "Sweep" });
        for origin in [
            chat(),
            json!({ "agent": "main" }),
            json!({ "agent": "@operator", "session": "agent:main:main" }),
        ] {
            let refusal =
                desk.try_send(json!({ "type": "tool", "origin": origin, "tool": "team_run", "args": args }));
            assert!(refusal.unwrap_err().contains("You may not use team dev"));
        }
        desk.start(&operator(), "Sweep");
        assert_eq!(desk.team("stop dev")["text"], "Stopped r0001, and canceled 1 task.");
    }
}

#[test]
fn a_run_from_the_terminal_sends_no_notice_and_one_from_a_chat_still_does() {
    let mut desk = Desk::new(&dev(json!({ "notify": "all" })));
    let wake = desk.start(&operator(), "Sweep");
    desk.update(&wake, "INPUT_REQUIRED", "Which room?");
    desk.end_turn(&wake, "ok", 1);
    desk.team("answer The hall");
    desk.finish(&desk.last("wake"), "Swept");
    assert_eq!(each(&json!(desk.effects), "type"), json!(["wake", "wake"]));
    assert_eq!(desk.next_deadline(), None);

    desk.start(&chat(), "Mop");
    desk.send(json!({ "type": "notice_ended", "id": desk.last("notify")["id"], "error": null }));
    desk.team("stop r0002");
    let notice = desk.last("notify");
    assert_eq!((&notice["kind"], &notice["to"]), (&json!("result"), &chat()));
}
