//! Limits on money: the warning, the pause, and what ends it.

use serde_json::{Value, json};
use troupe_core::{CheckOutcome, TurnOutcome, WakeReason};

use super::play::*;

fn of_gateway(limits: Value) -> Value {
    merged(peers(json!({})), json!({ "budget": limits }))
}

/// Each limit at this amount, with its key.
fn all_limits(usd: f64) -> [(Value, &'static str); 6] {
    [
        (budget(json!({ "max_usd": usd })), "max_usd"),
        (budget(json!({ "per_day": usd })), "per_day"),
        (budget(json!({ "per_month": usd })), "per_month"),
        (peers(json!({ "budget": { "per_day": usd } })), "per_day"),
        (of_gateway(json!({ "per_day": usd })), "per_day"),
        (of_gateway(json!({ "per_month": usd })), "per_month"),
    ]
}

/// Spends this much in each turn until none starts, and gives how many there were.
fn spend_all(world: &mut World, usd: f64) -> usize {
    std::iter::from_fn(|| (!world.running.is_empty()).then(|| world.spend(usd))).count()
}

/// One turn spends this much. Its hand-in is its last words, so no other starts before its cost is known.
fn paused(config: Value, usd: f64) -> World {
    let mut world = World::running(config, tasks("web", 9));
    world.spend(usd);
    assert!(world.running.is_empty());
    world
}

#[test]
fn each_limit_warns_once_pauses_once_and_lets_go_when_it_is_raised() {
    for ((config, key), (raised, _)) in all_limits(1.0).into_iter().zip(all_limits(9.0)) {
        let mut world = World::running(config.clone(), tasks("web", 12));
        (0..7).for_each(|_| world.spend(0.1));
        world.never_told("has used");
        assert_eq!(spend_all(&mut world, 0.1), 3, "{key}");
        world.restart(config.clone(), HOUR);
        world.reconfigure(config);
        world.advance(HOUR);
        has(world.told_once("80%"), key);
        has(world.told_once("100%"), "/team resume r0001");
        assert!(world.running.is_empty());
        has(&world.as_owner("why t0011").unwrap(), key);
        world.reconfigure(raised);
        assert_eq!((spend_all(&mut world, 0.1), world.state_of("r0001").as_str()), (2, "COMPLETED"));
    }
}

#[test]
fn a_limit_is_passed_only_by_the_turns_under_way() {
    let parts = [tasks("web", 3), tasks("api", 3), tasks("qa", 3)].map(|it| it.as_array().unwrap().clone());
    for (config, key) in all_limits(1.0) {
        let mut world = World::running(config, json!(parts.concat()));
        assert_eq!((spend_all(&mut world, 1.0), world.aborted.len()), (3, 0), "{key}");
    }
}

#[test]
fn a_limit_that_is_lowered_holds_and_one_that_is_removed_does_not() {
    let mut world = World::running(peers(json!({})), tasks("web", 3));
    world.spend(2.0);
    world.reconfigure(budget(json!({ "per_day": 1 })));
    assert_eq!(spend_all(&mut world, 0.1), 1);
    world.reconfigure(budget(json!({ "per_day": 2 })));
    assert!(world.running.is_empty());
    world.reconfigure(peers(json!({})));
    assert_eq!(spend_all(&mut world, 0.1), 1);
}

#[test]
fn a_new_day_or_month_in_the_budgets_zone_ends_the_pause_and_warns_afresh() {
    for (key, zone, from, until) in [
        ("per_day", "Europe/Berlin", "2026-03-29 00:00", "2026-03-29 22:00"),
        ("per_day", "America/Santiago", "2026-09-05 12:00", "2026-09-06 04:00"),
        ("per_day", "America/Santiago", "2026-04-04 12:00", "2026-04-05 04:00"),
        ("per_month", "Asia/Kolkata", "2026-12-02 00:00", "2026-12-31 18:30"),
    ] {
        let limits = json!({ "budget": { key: 1 }, "workflow": { "timeout": 600 } });
        let mut world =
            World::booted_at(from, merged(peers(limits), json!({ "budget": { "timezone": zone } })));
        world.start(tasks("web", 12));
        assert_eq!(spend_all(&mut world, 0.2), 5);
        world.await_turn();
        assert_eq!((world.now, spend_all(&mut world, 0.2)), (utc(until), 5), "{zone}");
        assert_eq!((world.told("80%").len(), world.told("is paused until").len()), (2, 2));
    }
}

#[test]
fn a_day_that_began_in_downtime_ends_the_pause_and_a_clock_set_back_finds_what_was_spent() {
    let config = budget(json!({ "per_day": 1 }));
    let mut world = paused(config.clone(), 1.0);
    world.restart(config, DAY + HOUR);
    world.jump(2 * HOUR, false);
    assert_eq!(spend_all(&mut world, 0.1), 1);
    assert_eq!(world.await_turn(), HOUR);
}

#[test]
fn a_new_day_ends_no_other_pause() {
    for limits in [json!({ "per_day": 1, "per_month": 1 }), json!({ "per_day": 1, "max_usd": 1 })] {
        let mut world = paused(budget(limits), 1.0);
        world.advance(20 * DAY);
        world.told_once("/team resume");
        assert!(world.running.is_empty());
    }
    let mut world = paused(budget(json!({ "per_day": 1 })), 1.0);
    world.as_owner("stop-agent web").unwrap();
    world.advance(2 * DAY);
    assert!(world.running.is_empty());
    world.as_owner("start web").unwrap();
    assert_eq!(world.at_work(), ["web"]);
}

#[test]
fn resume_grants_max_usd_again() {
    let mut world = paused(budget(json!({ "max_usd": 1 })), 1.7);
    has(&world.as_owner("resume r0001").unwrap(), "$1.00 more");
    refused(world.as_owner("resume r0001"), "still working");
    assert_eq!(spend_all(&mut world, 0.25), 4);
    assert_eq!(world.told("It is paused").len(), 2);
}

#[test]
fn resume_lets_one_run_past_a_days_limit_for_that_day() {
    let config = budget(json!({ "per_day": 1 }));
    let mut world = paused(config.clone(), 1.0);
    world.start(tasks("api", 1));
    has(world.told_once("r0002: 0 of 1"), "paused");
    world.as_owner("resume r0001").unwrap();
    world.spend(5.0);
    world.restart(config.clone(), HOUR);
    assert_eq!(world.at_work(), ["web"]);
    world.as_owner("stop r0002").unwrap();
    world.restart(config, DAY);
    assert_eq!(spend_all(&mut world, 0.5), 2);
}

#[test]
fn a_resume_does_not_lift_a_limit_that_the_person_was_not_asked_about() {
    let mut world = World::running(budget(json!({ "per_day": 1, "per_month": 2 })), tasks("web", 9));
    world.spend(1.0);
    world.as_owner("resume r0001").unwrap();
    assert_eq!(spend_all(&mut world, 0.5), 2);
    has(world.told_once("is paused until Sun 2026-02-01"), "per_month");
}

#[test]
fn a_teams_limit_holds_that_team_and_the_gateways_holds_all() {
    let mut config = merged(budget(json!({ "per_day": 1 })), json!({ "budget": { "per_day": 3 } }));
    config["teams"]["ops"] = peers(json!({}))["teams"]["dev"].take();
    let mut world = World::new(config);
    for (team, turns) in [("dev", 1), ("ops", 2)] {
        world.start_from(&requester(), json!({ "team": team, "tasks": tasks("web", 5) })).unwrap();
        assert_eq!(spend_all(&mut world, 1.0), turns);
    }
    has(world.told_once("ops r0002: 2 of 5"), "The teams have used 100%");
}

#[test]
fn a_late_report_of_a_canceled_run_counts_toward_the_limit() {
    let mut world = World::running(budget(json!({ "per_day": 1 })), tasks("web", 1));
    let stopped = world.oldest();
    world.start(tasks("api", 3));
    world.as_owner("stop r0001").unwrap();
    world.bill(&stopped, 1.0);
    assert_eq!(spend_all(&mut world, 0.0), 1);
    has(world.told_once("r0002: 1 of 3"), "paused");
}

#[test]
fn work_that_is_paid_for_is_checked_and_a_run_that_needs_no_turn_ends() {
    let gated = json!({ "budget": { "max_usd": 1 }, "gates": { "COMPLETED": { "verify": ["test"] } } });
    let mut world = World::running(workflow(gated), tasks("web", 1));
    world.spend(2.0);
    world.end_check(CheckOutcome::Passed, "");
    assert_eq!(world.state_of("r0001"), "COMPLETED");
    world.never_told("paused");
}

#[test]
fn a_summing_up_a_nudge_and_a_retry_wait_for_the_budget_too() {
    let limit = json!({ "budget": { "per_day": 1 } });
    let mut world = World::running(led(limit.clone()), tasks("web", 1));
    let turn = world.oldest();
    world.bill(&turn, 1.0);
    assert_eq!((world.await_turn(), world.oldest().reason), (DAY, WakeReason::Nudge));
    let turn = world.oldest();
    world.running.clear();
    world
        .send(troupe_core::calls::turn_ended(&turn.id, TurnOutcome::Error, BAD_REQUEST, 9).usd(1.0))
        .unwrap();
    assert_eq!(world.await_turn(), DAY);

    let mut world = World::running(led(limit), tasks("web", 1));
    world.end("web");
    world.create("requester", json!({ "assign_to": "web" })).unwrap();
    world.spend(1.0);
    world.await_turn();
    world.spend(0.0);
    assert_eq!((world.now, world.oldest().reason), (utc("2026-01-02 00:00"), WakeReason::WrapUp));
}

#[test]
fn a_question_to_a_teammate_does_not_time_out_in_the_pause() {
    let mut world = World::running(budget(json!({ "per_day": 1 })), json!([task("web"), task("api")]));
    let (web, api) = (world.turn("web"), world.turn("api"));
    world
        .call("web", "team_send", json!({ "to": "qa", "message": "Which port?", "expect_reply": true }))
        .unwrap();
    world.bill(&web, 1.0);
    world.hand_in(&api, "Done");
    world.bill(&api, 0.0);
    world.end("qa");
    assert_eq!((world.await_turn(), world.at_work()), (DAY, vec!["qa"]));
}

#[test]
fn a_probe_waits_for_the_budget_and_a_paused_run_does_not_keep_others_from_probing() {
    let mut world = World::running(budget(json!({ "max_usd": 1 })), json!([task("web"), task("api")]));
    world.turn_fails(USAGE_LIMIT);
    world.spend(1.0);
    world.start(tasks("qa", 1));
    assert_eq!((world.await_turn(), world.at_work()), (4 * HOUR, vec!["qa"]));
    world.work_all();
    assert_eq!((world.state_of("r0001"), world.state_of("r0002")), ("WORKING".into(), "COMPLETED".into()));
}
