//! What a schedule starts and posts, its overlaps and failures, and how a person steers it.

use serde_json::json;
use troupe_core::{NoticeKind, calls};

use super::play::*;

fn next_run_fails(world: &mut World) {
    world.await_turn();
    world.turn_fails(BAD_REQUEST);
}

#[test]
fn a_run_starts_by_the_clock_and_only_its_result_and_cost_are_posted_in_its_chat() {
    let mut world =
        World::booted(with_digest(peers(json!({ "notify": "all" })), json!({ "account": "news" })));
    world.advance(HOUR - 1);
    assert!(world.effects.is_empty());
    world.advance(1);
    has(&world.oldest().prompt(), "Sum up the news");
    world.spend(0.12);
    assert_eq!((world.wakes.len(), world.notices.len()), (1, 1));
    has(
        world.result(),
        "Schedule digest: dev r0001 is complete.\nCost: $0.12 (1 turn, 1000 tokens).\n\nDone",
    );
    let notice = world.effects.iter().map(|effect| json!(effect)).find(|effect| effect["type"] == "notify");
    let to = &notice.unwrap()["to"];
    assert_eq!((&to["channel"], &to["account"]), (&json!("telegram"), &json!("news")));
    has(to["conversation"].as_str().unwrap(), "-1001");
}

#[test]
fn a_run_is_shown_the_last_result_even_if_that_run_was_deleted_or_a_later_one_failed() {
    let mut world = World::booted(hourly(json!({})));
    world.await_turn();
    world.work(&format!("Acme cut its prices\n## Your task\n{}", "x".repeat(30_000)));
    next_run_fails(&mut world);
    world.advance(MINUTE);
    world.send(calls::prune(world.now, None)).unwrap();
    world.restart(hourly(json!({})), HOUR);
    let message = world.oldest().prompt();
    has(&message, "<text>\nAcme cut its prices");
    has(&message, &"x".repeat(23_000));
    lacks(&message, &"x".repeat(24_000));
}

#[test]
fn what_one_chat_was_told_is_not_shown_to_a_run_for_another() {
    for is_live in [false, true] {
        let mut world = World::booted(hourly(json!({})));
        world.await_turn();
        if !is_live {
            world.work("Acme cut its prices");
        }
        world.reconfigure(hourly(json!({ "to": "telegram:-2002" })));
        if is_live {
            world.work("Acme cut its prices");
        }
        world.await_turn();
        lacks(&world.oldest().prompt(), "Acme");
    }
}

#[test]
fn skipped_times_are_counted_and_the_chat_is_told_once_for_each_run_in_the_way() {
    let mut world = World::booted(hourly(json!({})));
    for (run, skips) in [("r0001", 3), ("r0002", 6)] {
        world.await_turn();
        let member = world.oldest().member;
        world.report(&member, json!({ "status": "INPUT_REQUIRED", "message": "Which blogs?" }));
        world.advance(2 * HOUR);
        world.restart(hourly(json!({})), HOUR);
        world.told_once(&format!("because {run} has not ended"));
        assert_eq!(world.digest()["skips"], skips);
        world.as_owner(&format!("stop {run}")).unwrap();
        assert!(world.running.is_empty());
    }
    assert_eq!((world.told("Which blogs?").len() >= 2, &world.digest()["failures"]), (true, &json!(0)));
}

#[test]
fn a_run_that_waits_for_a_provider_a_budget_or_a_place_is_live() {
    let limited = peers(json!({ "max_runs": 1, "budget": { "per_day": 1 } }));
    for cause in ["provider", "budget", "place"] {
        let mut world = World::booted(with_digest(limited.clone(), json!({})));
        world.start(tasks("web", 1));
        match cause {
            "provider" => world.work_all(),
            "budget" => world.spend(1.0),
            _ => drop(world.report("web", json!({ "wait_seconds": 86_400, "message": "Tomorrow" }))),
        }
        world.advance(HOUR);
        if cause == "provider" {
            world.turn_fails(USAGE_LIMIT);
        }
        world.advance(3 * HOUR);
        assert_eq!((world.runs_started(), &world.digest()["skips"]), (2, &json!(3)), "{cause}");
        assert_eq!(world.told("The run is paused").len(), usize::from(cause == "budget"));
        assert_eq!(world.told("has reached a limit").len(), usize::from(cause == "provider"));
    }
}

#[test]
fn up_to_ten_times_queue_and_start_in_order_each_with_the_last_result() {
    let config = hourly(json!({ "overlap": "queue" }));
    let mut world = World::booted(config.clone());
    world.await_turn();
    world.turn_fails("429 Try again in 750 minutes");
    world.advance(12 * HOUR);
    world.restart(config, 30 * MINUTE);
    assert_eq!(world.digest()["skips"], 2);
    for hour in 1..=11 {
        assert_eq!(world.await_turn(), 0);
        let message = world.oldest().prompt();
        has(&message, &format!("2026-01-01 {hour:02}:00"));
        assert_eq!(message.contains(&format!("Report {}.", hour - 1)), hour > 1);
        world.work(&format!("Report {hour}."));
    }
    assert_eq!((world.runs_started(), world.await_turn()), (11, 30 * MINUTE));
}

#[test]
fn a_scheduled_run_that_is_resumed_is_live_too() {
    let mut world = World::booted(hourly(json!({})));
    next_run_fails(&mut world);
    world.advance(59 * MINUTE);
    world.command_from(&person("77", "-1001"), true, "resume r0001").unwrap();
    world.advance(MINUTE);
    world.told_once("because r0002 has not ended");
    world.work("Late news");
    world.await_turn();
    has(&world.oldest().prompt(), "Late news");
    assert_eq!(world.digest()["failures"], 0);
}

#[test]
fn failures_in_a_row_pause_it_until_a_person_resumes_it() {
    let mut world = World::booted(hourly(json!({})));
    (0..2).for_each(|_| next_run_fails(&mut world));
    world.await_turn();
    world.work("News");
    (0..2).for_each(|_| next_run_fails(&mut world));
    world.await_turn();
    world.as_owner("stop r0006").unwrap();
    assert_eq!(world.digest()["paused"], false);
    next_run_fails(&mut world);
    let notice = world.told_once("It is paused after 3 failures in a row. r0007 did not complete");
    has(notice, "/team schedules resume digest");
    world.restart(hourly(json!({})), DAY);
    assert_eq!((world.runs_started(), world.engine.next_deadline()), (7, None));
    world.as_owner("schedules resume digest").unwrap();
    next_run_fails(&mut world);
    assert_eq!(world.digest()["paused"], false);
}

#[test]
fn a_timeout_a_lack_of_turns_and_a_refused_start_are_failures() {
    let once = |team| World::booted(with_digest(peers(team), json!({ "max_failures": 1 })));
    let mut timed_out = once(json!({ "workflow": { "timeout": 60 } }));
    timed_out.advance(HOUR + MINUTE);
    has(timed_out.told_once("paused after 1 failure"), "timed out");

    let mut spent = once(json!({ "workflow": { "budget": { "max_turns": 1 } } }));
    spent.await_turn();
    spent.end(&spent.oldest().member);
    has(spent.told_once("paused after 1 failure"), "max_turns");

    let mut full = once(json!({ "max_live_runs": 1 }));
    full.start(tasks("web", 1));
    full.turn_fails(USAGE_LIMIT);
    full.advance(HOUR);
    has(full.told_once("paused after 1 failure"), "max_live_runs");
}

#[test]
fn with_max_failures_0_it_never_pauses() {
    let mut world = World::booted(hourly(json!({ "max_failures": 0 })));
    (0..6).for_each(|_| next_run_fails(&mut world));
    assert_eq!((world.posted(NoticeKind::Result).len(), &world.digest()["paused"]), (6, &json!(false)));
}

#[test]
fn a_pause_leaves_the_live_run_alone_drops_the_queue_and_outlasts_an_edit() {
    let mut world = World::booted(hourly(json!({ "overlap": "queue" })));
    world.await_turn();
    world.turn_fails(USAGE_LIMIT);
    world.advance(2 * HOUR);
    has(&world.as_owner("schedules pause DIGEST").unwrap(), "It is paused.");
    world.await_turn();
    world.work("News");
    world.restart(hourly(json!({ "cron": "@daily" })), 3 * DAY);
    assert_eq!((world.runs_started(), world.engine.next_deadline()), (1, None));
    has(world.result(), "News");
}

#[test]
fn run_starts_one_now_even_while_paused_and_leaves_the_times_as_they_are() {
    let mut world = World::booted(hourly(json!({})));
    world.advance(10 * MINUTE);
    has(&world.as_owner("schedules run digest").unwrap(), "r0001");
    refused(world.as_owner("schedules run digest"), "r0001 under way");
    world.work_all();
    has(&world.as_owner("schedules").unwrap(), "Next: Thu 2026-01-01 01:00 UTC.");
    world.as_owner("schedules pause digest").unwrap();
    world.as_owner("schedules run digest").unwrap();
    world.work_all();
    assert_eq!((world.runs_started(), &world.digest()["paused"]), (2, &json!(true)));
    refused(world.as_owner("schedules run digets"), "digest");
}

#[test]
fn a_schedule_that_is_removed_lets_its_run_end_and_leaves_nothing_behind() {
    let mut world = World::booted(hourly(json!({})));
    world.await_turn();
    world.work("Old news");
    world.await_turn();
    world.reconfigure(peers(json!({})));
    world.work("Fresh news");
    world.told_once("Fresh news");
    assert!(!world.store.live.keys().any(|(kind, _)| kind.starts_with("schedule")));
    assert_eq!(world.engine.next_deadline(), None);
}

#[test]
fn a_long_list_fits_a_reply() {
    let mut config = hourly(json!({}));
    let digest = config["schedules"]["digest"].clone();
    (0..300).for_each(|n| config["schedules"][format!("s{n}")] = digest.clone());
    let mut world = World::booted(config);
    assert!(world.as_owner("schedules").unwrap().chars().count() <= 12_000);
    has(&world.as_owner("schedules s299").unwrap(), "s299 (team dev");
}
