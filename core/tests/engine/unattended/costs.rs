//! What turns cost, and where that is shown.

use serde_json::json;
use troupe_core::{NoticeKind, TurnOutcome, calls};

use super::play::*;

fn plain(tasks: serde_json::Value) -> World {
    World::running(budget(json!({ "per_day": 100 })), tasks)
}

#[test]
fn it_is_shown_for_the_run_each_member_the_team_and_the_month() {
    let mut world = plain(json!([task("web"), task("api")]));
    world.spend(0.3);
    let turn = world.oldest();
    world.hand_in(&turn, "Done");
    world.send(calls::turn_ended(&turn.id, TurnOutcome::Ok, "", 800).usd(0.12).cached_tokens(600)).unwrap();
    let bill = "Cost: $0.42 (2 turns, 1800 tokens, 600 of them cached).";
    has(world.result(), bill);
    has(&world.as_owner("status r0001").unwrap(), &format!("{bill} By member: api $0.12, web $0.30."));
    has(&world.as_owner("status").unwrap(), "Cost of dev: $0.42 of $100.00 today, and $0.42 this month.");
    let members = world.send(calls::costs()).unwrap()["teams"][0]["members"].take();
    assert_eq!((&members[0]["member"], &members[0]["cost"]["cached_tokens"]), (&json!("api"), &json!(600)));
}

#[test]
fn an_unknown_price_is_never_zero_and_a_free_turn_is() {
    for (prices, words) in [
        ([None, None], "Cost: unknown (2 turns"),
        ([Some(0.0), None], "Cost: unknown (2 turns"),
        ([Some(-1.0), Some(f64::NAN)], "Cost: unknown (2 turns"),
        ([Some(0.3), None], "Cost: at least $0.30 (2 turns, 1100 tokens, no price for 1 turn)."),
        ([Some(0.0), Some(0.0)], "Cost: $0.00 (2 turns"),
        ([Some(0.0001), Some(0.0002)], "Cost: $0.0003 (2 turns"),
    ] {
        let mut world = plain(tasks("web", 2));
        for price in prices {
            match price {
                Some(usd) => world.spend(usd),
                None => world.work("Done"),
            }
        }
        has(world.result(), words);
        assert_eq!(world.spending()["month"]["usd"].is_null(), words.contains("unknown"));
    }
}

#[test]
fn the_final_notice_waits_ten_seconds_for_the_last_turn_and_outlasts_a_crash() {
    for crashes in [false, true] {
        let mut world = plain(tasks("web", 2));
        world.spend(0.3);
        let last = world.oldest();
        world.hand_in(&last, "Done");
        world.advance(10 * SECOND - 1);
        assert!(world.posted(NoticeKind::Result).is_empty());
        if crashes {
            world.restart(peers(json!({})), HOUR)
        } else {
            world.advance(1)
        }
        has(world.result(), "at least $0.30");
        world.bill(&last, 0.1);
        world.advance(HOUR);
        has(world.result(), "at least $0.30");
        assert_eq!(world.view("r0001")["cost"]["text"], "$0.40");
    }
}

#[test]
fn a_stopped_turn_is_unknown_until_its_report_comes_and_that_counts_once() {
    for restarts in [false, true] {
        let mut world = plain(tasks("web", 1));
        let turn = world.oldest();
        world.as_owner("stop r0001").unwrap();
        assert_eq!(world.spending()["month"]["text"], "unknown");
        if restarts {
            world.restart(peers(json!({})), SECOND);
        }
        for _ in 0..2 {
            world
                .send(calls::turn_ended(&turn.id, TurnOutcome::Error, "aborted", 50).usd(0.25).partial())
                .unwrap();
        }
        let month = world.spending()["month"].take();
        assert_eq!((&month["text"], &month["turns"]), (&json!("at least $0.25"), &json!(1)));
        assert_eq!(world.view("r0001")["cost"], month);
        assert_eq!(world.send(calls::turns("r0001")).unwrap()["turns"][0]["usd"], 0.25);
    }
}

#[test]
fn a_report_that_is_sent_twice_counts_once() {
    let mut world = plain(tasks("web", 2));
    let turn = world.oldest();
    world.spend(0.5);
    world.bill(&turn, 0.5);
    assert_eq!(world.spending()["month"]["usd"], 0.5);
}

#[test]
fn totals_outlast_their_runs_and_a_late_report_brings_no_deleted_run_back() {
    let mut world = plain(tasks("web", 2));
    world.spend(0.5);
    let turn = world.oldest();
    world.as_owner("stop r0001").unwrap();
    world.advance(MINUTE);
    world.send(calls::prune(world.now, None)).unwrap();
    let kept = world.store.archived.clone();
    world.bill(&turn, 0.25);
    assert_eq!(world.store.archived, kept);
    world.restart(json!({}), 40 * DAY);
    assert_eq!(world.spending()["month"]["turns"], 0);
    let january = world.send(calls::costs().month("2026-01")).unwrap();
    assert_eq!(january["teams"][0]["spending"]["month"]["usd"], 0.75);
    refused(world.send(calls::costs().month("January")), "2027-01");
}

#[test]
fn a_turn_counts_in_the_day_and_month_in_which_it_ends() {
    let config = merged(peers(json!({})), json!({ "budget": { "timezone": "America/New_York" } }));
    let mut world = World::booted_at("2026-02-01 04:58", config);
    world.start(tasks("web", 2));
    world.spend(1.0);
    world.advance(2 * MINUTE);
    world.spend(2.0);
    assert_eq!(world.spending()["today"]["usd"], 2.0);
    assert_eq!(world.send(calls::costs().month("2026-01")).unwrap()["gateway"]["month"]["usd"], 1.0);
}

#[test]
fn a_request_that_the_provider_turned_away_is_free_and_makes_no_unknown_price_known() {
    for (usd, words) in [(Some(0.2), "Cost: $0.20 ("), (None, "Cost: unknown (")] {
        let mut world = plain(tasks("web", 1));
        let refused = calls::turn_ended(&world.oldest().id, TurnOutcome::Error, RATE_LIMIT, 0).usd(0.0);
        world.running.clear();
        world.send(refused).unwrap();
        world.await_turn();
        match usd {
            Some(usd) => world.spend(usd),
            None => world.work("Done"),
        }
        has(world.result(), words);
    }
}

#[test]
fn absurd_figures_overflow_nothing() {
    let mut world = World::running(budget(json!({ "max_tokens": 0 })), tasks("web", 2));
    for _ in 0..2 {
        let turn = world.oldest();
        world.hand_in(&turn, "Done");
        world.running.retain(|other| other.id != turn.id);
        world
            .send(
                calls::turn_ended(&turn.id, TurnOutcome::Ok, "", u64::MAX).usd(1e300).cached_tokens(u64::MAX),
            )
            .unwrap();
    }
    has(world.result(), "Cost: $18446744073.71");
}
