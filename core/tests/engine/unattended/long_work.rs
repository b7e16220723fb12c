//! Waits that a member declares, and notes that keep an attempt alive.

use serde_json::{Value, json};
use troupe_core::{TurnOutcome, WakeReason};

use super::play::*;

fn strict() -> Value {
    workflow(json!({ "max_attempts": 1, "timeout": 1800, "task_timeout": 600 }))
}

fn wait(seconds: u64) -> Value {
    json!({ "wait_seconds": seconds, "message": "The build is still running" })
}

fn note(world: &mut World, note: &str) {
    world.update("web", "t0001", json!({ "message": note })).unwrap();
}

#[test]
fn a_wait_ends_the_turn_and_the_same_session_is_woken_once() {
    let mut world = World::running(strict(), tasks("web", 1));
    let first = world.oldest();
    for seconds in [900, 1, 90 * 86_400] {
        assert_eq!(world.report("web", wait(seconds))["ends_turn"], true);
        assert_eq!(world.status("t0001"), "WORKING");
        has(&world.as_owner("why t0001").unwrap(), "It waits until");
        assert_eq!(world.await_turn(), seconds * SECOND);
        assert_eq!(
            (world.oldest().reason, world.oldest().attempt),
            (WakeReason::WaitOver, first.attempt.clone())
        );
    }
    world.work("Built");
    assert_eq!((world.state_of("r0001").as_str(), world.wakes.len()), ("COMPLETED", 4));
}

#[test]
fn the_member_is_free_meanwhile_and_what_follows_waits() {
    let mut world = World::running(strict(), json!([task("web"), after("api", &["web"])]));
    world.report("web", wait(60));
    world.start(tasks("web", 1));
    world.advance(2 * MINUTE);
    assert_eq!(world.running.len(), 1);
    world.work("Other work");
    assert_eq!((world.at_work(), world.oldest().reason), (vec!["web"], WakeReason::WaitOver));
}

#[test]
fn a_wait_that_makes_no_sense_is_refused() {
    let mut world = World::running(strict(), json!([task("web"), task("api")]));
    for (who, fields, words) in [
        ("web", wait(90 * 86_400 + 1), "90 days"),
        ("web", wait(u64::MAX), "wait_seconds"),
        ("web", json!({ "wait_seconds": -5, "message": "Soon" }), "wait_seconds"),
        ("web", json!({ "wait_seconds": 60 }), "message"),
        ("web", merged(wait(60), json!({ "status": "COMPLETED" })), "leave wait_seconds out"),
        ("api", wait(60), "you are working on"),
        ("requester", wait(60), "you are working on"),
    ] {
        refused(world.update(who, "t0001", fields), words);
    }
    world.report("web", json!({ "status": "COMPLETED", "result": "Built", "wait_seconds": 0 }));
    assert_eq!(world.status("t0001"), "COMPLETED");
}

#[test]
fn downtime_counts_toward_it_and_a_clock_that_is_set_back_does_not_add_to_it() {
    let mut world = World::running(strict(), tasks("web", 1));
    world.report("web", wait(3 * 3600));
    world.restart(strict(), HOUR);
    assert_eq!((world.await_turn(), world.oldest().reason), (2 * HOUR, WakeReason::WaitOver));
    world.report("web", wait(3600));
    world.jump(DAY, false);
    assert_eq!(world.await_turn(), HOUR);
}

#[test]
fn it_holds_however_the_turn_that_declared_it_ends() {
    for end in ["outage", "error", "restart", "timeout"] {
        let mut world = World::running(strict(), tasks("web", 1));
        world.update("web", "t0001", wait(86_400)).unwrap();
        match end {
            "outage" => world.turn_fails(RATE_LIMIT),
            "error" => world.turn_fails(BAD_REQUEST),
            "restart" => world.restart(strict(), 0),
            _ => world.advance(10 * MINUTE),
        }
        world.await_turn();
        assert_eq!(world.now, utc("2026-01-02 00:00"), "{end}");
        has(&world.oldest().prompt(), "A part");
        has(&world.oldest().prompt(), "The build is still running");
    }
}

#[test]
fn a_managers_note_a_reassignment_and_a_cancel_end_it() {
    for (fields, woken) in [
        (json!({ "message": "The build is through" }), vec!["web"]),
        (json!({ "assign_to": "api" }), vec!["api"]),
        (json!({ "status": "CANCELED" }), vec![]),
    ] {
        let mut world = World::running(strict(), tasks("web", 1));
        world.report("web", wait(900));
        world.update("requester", "t0001", fields.clone()).unwrap();
        assert_eq!(world.at_work(), woken);
        fields["message"].as_str().into_iter().for_each(|note| has(&world.oldest().prompt(), note));
        world.work_all();
        assert_eq!(world.engine.next_deadline(), None);
    }
}

#[test]
fn a_member_that_waits_may_still_hand_in_and_its_last_words_are_no_result() {
    let mut world =
        World::running(peers(json!({ "members": { "web": { "hand_in": "reply" } } })), tasks("web", 1));
    world.update("web", "t0001", wait(900)).unwrap();
    world.end_with("web", "I will look again in 15 minutes.");
    assert_eq!(world.await_turn(), 15 * MINUTE);
    world.update("web", "t0001", wait(900)).unwrap();
    world.work("Built after all");
    lacks(world.result(), "I will look again");
    assert_eq!(world.engine.next_deadline(), None);
}

#[test]
fn news_is_read_before_a_wait_begins() {
    let mut world = World::running(strict(), tasks("web", 1));
    world.as_owner("tell r0001 Skip the build").unwrap();
    has(&world.update("web", "t0001", wait(900)).unwrap().to_string(), "Skip the build");
    world.end("web");
    assert_eq!(world.oldest().reason, WakeReason::Nudge);
}

#[test]
fn a_wait_that_ends_in_an_outage_or_past_a_limit_goes_on_when_those_end() {
    let mut world =
        World::running(budget(json!({ "per_day": 1 })), json!([task("web"), task("api"), task("qa")]));
    let first = world.oldest();
    world.report("web", wait(60));
    world.spend(1.0);
    world.turn_fails("429 Try again in 30 hours");
    assert_eq!(world.await_turn(), 30 * HOUR);
    assert_eq!((world.oldest().attempt, world.oldest().reason), (first.attempt, WakeReason::WaitOver));
}

#[test]
fn a_member_that_polls_for_ever_meets_the_allowance() {
    let mut world = World::running(peers(json!({})), tasks("web", 1));
    while !world.running.is_empty() && world.wakes.len() < 300 {
        world.report("web", wait(60));
        world.advance(MINUTE);
    }
    world.told_once("It has used 200 turns");
}

#[test]
fn only_a_new_note_from_the_attempt_itself_extends_it_and_only_with_the_key() {
    for (extends, who, is_new, seconds) in [
        (true, "web", true, 2100),
        (true, "web", false, 900),
        (true, "requester", true, 600),
        (false, "web", true, 600),
    ] {
        let config = workflow(json!({ "task_timeout": 600, "extend_on_progress": extends }));
        let mut world = World::running(config, tasks("web", 1));
        let mut elapsed = 0;
        while world.aborted.is_empty() {
            if (1..=1500).contains(&elapsed) {
                let note = format!("Table {} is copied", if is_new { elapsed } else { 0 });
                world.update(who, "t0001", json!({ "message": note })).unwrap();
            }
            world.advance(300 * SECOND);
            elapsed += 300;
        }
        assert_eq!(elapsed, seconds, "{extends} {who} {is_new}");
    }
}

#[test]
fn notes_do_not_extend_the_runs_own_timeout() {
    let config = workflow(json!({ "timeout": 1000, "task_timeout": 600, "extend_on_progress": true }));
    let mut world = World::running(config, tasks("web", 1));
    for table in 0..2 {
        note(&mut world, &format!("Table {table} is copied"));
        world.advance(500 * SECOND);
    }
    assert_eq!(world.state_of("r0001"), "CANCELED");
}

#[test]
fn the_last_twenty_notes_reach_whoever_tries_next() {
    for end in ["timeout", "error", "restart", "reassignment", "resume"] {
        let config = workflow(json!({ "task_timeout": 600 }));
        let mut world = World::running(config.clone(), tasks("web", 1));
        (1..=24).for_each(|table| note(&mut world, &format!("Table {table} is copied")));
        note(&mut world, &"x".repeat(3000));
        match end {
            "timeout" => world.advance(10 * MINUTE),
            "error" => world.end_turn(&world.oldest(), TurnOutcome::Error, BAD_REQUEST, 9),
            "restart" => world.restart(config, 0),
            "reassignment" => {
                drop(world.update("requester", "t0001", json!({ "assign_to": "api" })).unwrap())
            }
            _ => drop((world.as_owner("stop r0001").unwrap(), world.as_owner("resume r0001").unwrap())),
        }
        world.await_turn();
        let message = format!("After a {end}: {}", world.oldest().prompt());
        (6..=24).for_each(|table| has(&message, &format!("Table {table} is")));
        lacks(&message, "Table 5 is");
        has(&message, &"x".repeat(990));
    }
}
