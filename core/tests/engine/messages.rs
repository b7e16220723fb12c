use serde_json::{Value, json};
use troupe_core::WakeReason;

use crate::harness::*;
use crate::support::merged;

fn send(world: &mut World, from: &str, to: &str, text: &str) -> Value {
    world.call(from, "team_send", json!({ "to": to, "message": text })).unwrap()
}

fn texts(reply: &Value, list: &str) -> Vec<String> {
    reply[list].as_array().unwrap().iter().map(|item| item["message"].as_str().unwrap().to_owned()).collect()
}

fn cancel(world: &mut World) {
    world.call("requester", "team_run", json!({ "action": "cancel", "reason": "Not now" })).unwrap();
}

fn copies_stored(world: &World, text: &str) -> usize {
    world.store.live.values().filter(|body| body.contains(text)).count()
}

#[test]
fn a_direct_message_wakes_an_idle_member_and_waits_for_a_busy_one() {
    let mut world = World::running(led(json!({})), json!([task("web"), task("api")]));
    send(&mut world, "web", "tester", "Ready soon");
    assert_eq!(world.turn("qa").reason, WakeReason::Message);
    has(&world.turn("qa").message, "From web: Ready soon");
    send(&mut world, "web", "api", "Which port?");
    assert_eq!(world.wakes.len(), 3);
    world.report("api", json!({ "status": "FAILED" }));
    has(&world.turn("api").message, "Which port?");
    world.end("api");
    assert_eq!(world.call("api", "team_inbox", json!({})).unwrap()["count"], 0);
    assert_eq!(world.woken(), ["web", "api", "qa", "pm", "api"]);
}

#[test]
fn broadcasts_topics_and_mail_for_the_orchestrator_wait_for_the_next_turn() {
    let mut world = World::running(led(json!({})), json!([task("web"), after("api", &["web"])]));
    assert_eq!(
        send(&mut world, "web", "ALL", "Use port 80")["direct"]["recipients"],
        json!(["pm", "api", "qa"])
    );
    send(&mut world, "web", "pm", "Going well");
    world.call("web", "team_send", json!({ "topic": "build", "message": "Green" })).unwrap();
    assert_eq!(world.wakes.len(), 1);
    world.finish("web", "Done");
    ["From web: Use port 80", "[build] web: Green"]
        .into_iter()
        .for_each(|words| has(&world.turn("api").message, words));
    world.finish("api", "Done");
    has(&world.turn("pm").message, "Going well");
}

#[test]
fn mail_shown_to_a_turn_that_fails_is_shown_again() {
    let mut world = World::running(peers(json!({})), json!([task("web"), after("api", &["web"])]));
    send(&mut world, "web", "all", "Use port 80");
    world.finish("web", "Done");
    world.crash("api");
    world.advance(10 * SECOND);
    has(&world.turn("api").message, "Use port 80");
}

#[test]
fn two_members_messaging_each_other_stop_at_the_cap_and_keep_no_run_alive() {
    let mut world = World::running(peers(json!({})), json!([task("qa")]));
    send(&mut world, "qa", "web", "Hello");
    while let Some(wake) = world.running.iter().find(|wake| wake.member != "qa").cloned() {
        send(&mut world, &wake.member, if wake.member == "web" { "api" } else { "web" }, "And you?");
        world.end(&wake.member);
    }
    assert_eq!(world.wakes.len(), 1 + 50);

    let mut world = World::running(peers(json!({})), json!([task("qa")]));
    send(&mut world, "qa", "web", "Hello");
    world.finish("qa", "Done");
    send(&mut world, "web", "api", "Thanks!");
    assert_eq!((world.status("r0001"), world.wakes.len()), ("COMPLETED".into(), 2));
}

#[test]
fn the_inbox_gives_the_oldest_first_and_ack_consumes() {
    let mut world = World::running(peers(json!({})), json!([task("web"), task("api")]));
    for text in ["1", "2", "3"] {
        send(&mut world, "web", "api", text);
    }
    let mut read = |args| texts(&world.call("api", "team_inbox", args).unwrap(), "messages");
    assert_eq!(read(json!({ "limit": 2, "ack": "false" })), ["1", "2"]);
    assert_eq!(read(json!({ "limit": 2 })), ["1", "2"]);
    assert_eq!(read(json!({ "limit": 0 })), ["3"]);
    world.finish("api", "Done");
    assert_eq!(world.wakes.len(), 2, "mail that was read wakes nobody");
}

#[test]
fn a_long_message_stays_unread_until_its_last_piece() {
    let mut world = World::running(peers(json!({})), json!([task("web"), task("api")]));
    let long = "ab\"😀".repeat(3000);
    send(&mut world, "web", "api", &long);
    world.call("api", "team_inbox", json!({})).unwrap();
    let first = world.call("api", "team_inbox", json!({})).unwrap();
    let second = world.call("api", "team_inbox", json!({ "cursor": first["cursor"] })).unwrap();
    assert_eq!([texts(&first, "messages"), texts(&second, "messages")].concat().concat(), long);
    assert_eq!(world.call("api", "team_inbox", json!({})).unwrap()["count"], 0);
}

#[test]
fn mail_is_kept_for_the_run_that_it_was_sent_in() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    send(&mut world, "web", "all", "About the first run");
    world.start(json!([task("api")]));
    assert!(!world.turn("api").message.contains("first run"));
    world.finish("web", "Done");
    let left = world.call("api", "team_inbox", json!({})).unwrap();
    assert_eq!((&left["count"], &left["messages"][0]["from_other_run"]), (&json!(1), &json!("r0001")));
}

#[test]
fn no_briefing_has_or_counts_the_mail_of_an_ended_run() {
    for member in [json!({}), json!({ "tools": "none" })] {
        let config = peers(json!({ "members": { "api": member } }));
        let mut world = World::running(config, json!([task("web"), after("api", &["web"])]));
        (0..25).for_each(|_| drop(send(&mut world, "web", "all", "Drop the tables")));
        cancel(&mut world);
        world.start(json!([task("api")]));
        ["Drop the tables", "more, or cut short"]
            .iter()
            .for_each(|words| lacks(&world.turn("api").message, words));
    }
}

#[test]
fn a_resumed_run_has_the_mail_that_was_unread_or_shown_to_an_aborted_turn() {
    let mut world = World::running(peers(json!({})), json!([task("web"), after("api", &["web"])]));
    send(&mut world, "web", "all", "Use port 80");
    cancel(&mut world);
    world.command("resume r0001").unwrap();
    send(&mut world, "web", "all", "And TLS");
    world.finish("web", "Done");
    has(&world.turn("api").message, "And TLS");
    cancel(&mut world);
    world.command("resume r0002").unwrap();
    assert_eq!(world.woken(), ["web", "web", "api", "api"]);
    ["Use port 80", "And TLS"].iter().for_each(|words| has(&world.turn("api").message, words));

    world.start(json!([task("qa")]));
    assert_eq!(world.call("qa", "team_inbox", json!({})).unwrap()["count"], 0, "it is the resumed run's");
}

#[test]
fn only_the_last_twenty_runs_keep_unread_mail() {
    let mut world = World::new(peers(json!({})));
    let note = |run: usize| format!("Note {run}: {}", "x".repeat(300));
    for run in 0..23 {
        world.start(json!([task("web")]));
        send(&mut world, "web", "all", &note(run));
        world.finish("web", "Done");
    }
    assert_eq!([2, 3].map(|run| copies_stored(&world, &note(run))), [0, 1]);
    world.start(json!([task("api")]));
    let left = world.call("api", "team_inbox", json!({ "limit": 0 })).unwrap();
    assert_eq!(texts(&left, "messages"), Vec::from_iter((3..23).map(note)));
}

#[test]
fn a_text_for_many_is_stored_once_until_its_last_reader_and_its_topic_are_done_with_it() {
    let config = peers(json!({ "shared_memory": { "stores": { "events": { "max_backlog": 1 } } } }));
    let long = "Use port 80. ".repeat(50) + "That is all.";
    for steps in [["api", "qa", "backlog"], ["backlog", "api", "qa"]] {
        let mut world = World::running(config.clone(), json!([task("web"), task("api"), task("qa")]));
        world.call("web", "team_send", json!({ "to": "all", "topic": "ports", "message": long })).unwrap();
        for step in steps {
            assert_eq!(copies_stored(&world, &long), 1);
            if step == "backlog" {
                let events = world.call("web", "team_inbox", json!({ "topic": "ports" })).unwrap();
                assert_eq!(texts(&events, "events"), [&*long]);
                world.call("web", "team_send", json!({ "topic": "ports", "message": "Next" })).unwrap();
            } else {
                assert_eq!(texts(&world.call(step, "team_inbox", json!({})).unwrap(), "messages"), [&*long]);
            }
        }
        assert_eq!(copies_stored(&world, &long), 0);
    }
}

#[test]
fn a_shared_text_survives_a_restart_and_none_is_left_without_a_reader() {
    let config =
        peers(json!({ "shared_memory": { "stores": { "events": { "retention": "current-task" } } } }));
    let mut world = World::running(config.clone(), json!([task("web"), task("api")]));
    let long = "Which port? ".repeat(50) + "Say.";
    let mut send_long =
        |args| world.call("web", "team_send", merged(json!({ "message": long }), args)).unwrap();
    send_long(json!({ "to": "api" }));
    send_long(json!({ "topic": "ports" }));
    send_long(json!({ "to": "api", "expect_reply": true }));
    let shared = |world: &World| world.store.live.keys().filter(|(kind, _)| kind == "message_text").count();
    assert_eq!(shared(&world), 2, "a question is kept with its task");
    world.restart(config, 0);
    let origin = world.wakes.iter().rfind(|wake| wake.member == "api").unwrap().origin.clone();
    assert_eq!(texts(&world.call_from(&origin, "team_inbox", json!({})).unwrap(), "messages"), [long]);
    cancel(&mut world);
    world.start(json!([task("web")]));
    assert_eq!(shared(&world), 0);
}

#[test]
fn a_full_inbox_refuses_more() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    (0..10_000).for_each(|_| drop(send(&mut world, "web", "pm", "Hi")));
    refused(
        world.call("web", "team_send", json!({ "to": "all", "message": "Hi" })),
        "pm has 10000 unread messages",
    );
}

#[test]
fn events_are_a_ring_and_a_reader_that_fell_behind_is_told() {
    let config = peers(json!({ "shared_memory": { "stores": { "events": { "max_backlog": 3 } } } }));
    let mut world = World::running(config, json!([task("web")]));
    for (n, topic) in ["a", "b", "a", "A"].into_iter().enumerate() {
        world.advance(SECOND);
        world.call("web", "team_send", json!({ "topic": topic, "message": n, "data": { "n": n } })).unwrap();
    }
    let mut read = |args| world.call("web", "team_inbox", args).unwrap();
    let all = read(json!({ "source": "events" }));
    assert_eq!(
        (texts(&all, "events"), &all["events"][0]["data"]),
        (vec!["1".into(), "2".into(), "3".into()], &json!({ "n": 1 }))
    );
    has(&all["warning"].to_string(), "up to 2026-01-01T00:00:01.000Z were dropped");
    assert_eq!(texts(&read(json!({ "topic": "a", "limit": 1 })), "events"), ["3"]);
    let recent = read(json!({ "topic": "*", "since": "2026-01-01T00:00:02Z" }));
    assert_eq!((texts(&recent, "events").len(), recent.get("warning")), (2, None));
    assert_eq!(read(json!({ "action": "list_topics" }))["count"], 2);
    refused(
        world.call("web", "team_inbox", json!({ "topic": "a", "since": "yesterday" })),
        "Give an ISO time",
    );
    refused(world.call("web", "team_send", json!({ "message": "To nobody" })), "Give \"to\"");
}

#[test]
fn event_retention_decides_whether_events_outlive_a_run() {
    for (retention, kept) in [(json!(null), 1), (json!("current-task"), 0)] {
        let mut world = World::running(
            peers(json!({ "shared_memory": { "stores": { "events": { "retention": retention } } } })),
            json!([]),
        );
        world.call("web", "team_send", json!({ "topic": "a", "message": "Old" })).unwrap();
        world.finish("web", "Done");
        world.start(json!([]));
        assert_eq!(world.call("web", "team_inbox", json!({ "topic": "a" })).unwrap()["count"], kept);
    }
}

#[test]
fn long_messages_are_previewed_once_and_crowd_out_nothing() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    (0..20).for_each(|_| drop(send(&mut world, "web", "all", &"x".repeat(2001))));
    send(&mut world, "web", "api", "Look");
    world.end("api");
    send(&mut world, "web", "api", "Look again");
    let briefing = world.turn("api").message;
    assert!(briefing.contains("Look again") && briefing.contains("20 more") && !briefing.contains("xxx"));
}

#[test]
fn a_message_turn_that_fails_is_retried() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    send(&mut world, "web", "api", "Look");
    world.crash("api");
    world.advance(10 * SECOND);
    assert_eq!(world.woken(), ["web", "api", "api"]);
    has(&world.turn("api").message, "From web: Look");
}
