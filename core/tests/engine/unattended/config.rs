//! Errors in schedules and budgets, and what goes on in spite of them.

use serde_json::{Value, json};
use troupe_core::Severity;

use super::play::*;

#[track_caller]
fn is_error(config: &Value, path: &str, words: &str) {
    let config = load(config);
    let [problem] = config.problems() else { panic!("{path}: {:?}", config.problems()) };
    assert_eq!((problem.severity, problem.path.as_str()), (Severity::Error, path), "{problem}");
    has(&problem.to_string(), words);
}

#[test]
fn an_error_in_a_schedule_names_its_key_and_its_cause() {
    for (key, value, words) in [
        ("cron", json!(null), "Required"),
        ("goal", json!("  "), "Required"),
        ("team", json!(null), "Required"),
        ("team", json!("dve"), "dev"),
        ("timezone", json!("Berlin"), "Europe/Berlin"),
        ("timezone", json!("Mars/Olympus"), "There is no time zone"),
        ("to", json!("-1001"), "is not a conversation"),
        ("to", json!("telegram:"), "is not a conversation"),
        ("to", json!("telegram:*"), "is not a conversation"),
        ("to", json!("telegarm:-1001"), "is not a conversation"),
        ("to", json!("webchat:main"), "no lasting conversation"),
        ("overlap", json!("both"), "queue"),
        ("only_if", json!(["", "x"]), "program"),
        ("only_if_timeout", json!(0), "1"),
        ("max_failures", json!(-1), "0"),
        ("project", json!("shop"), "project"),
        ("inputs", json!({ "topic": "news" }), "input"),
    ] {
        is_error(&hourly(json!({ key: value })), &format!("schedules.digest.{key}"), words);
    }
}

#[test]
fn each_form_of_a_chat_is_taken_and_none_is_a_warning() {
    for to in ["telegram:-1001:topic:7", "telegram:42", "discord:channel:123", "irc:#room"] {
        assert_eq!(load(&hourly(json!({ "to": to }))).problems(), [], "{to}");
    }
    let config = load(&hourly(json!({ "to": null })));
    assert_eq!(config.problems()[0].severity, Severity::Warning);
    let mut world = World::with(config);
    world.restart(hourly(json!({ "to": null })), 0);
    world.await_turn();
    world.work("News");
    assert_eq!((world.state_of("r0001").as_str(), world.notices.len()), ("COMPLETED", 0));
}

#[test]
fn names_are_unique_and_their_number_is_limited() {
    let mut config = hourly(json!({}));
    let digest = config["schedules"]["digest"].clone();
    config["schedules"]["Digest"] = digest.clone();
    has(&load(&config).problems()[0].to_string(), "case is ignored");
    config["schedules"] = Value::from_iter((0..1001).map(|n| (format!("s{n}"), digest.clone())));
    is_error(&config, "schedules", "at most 1000");
}

#[test]
fn inputs_are_checked_and_reach_the_run() {
    let stages =
        json!([{ "name": "read", "role": "web", "instructions": "Read {{ inputs.count + 1 }} posts" }]);
    let team = workflow(
        json!({ "inputs": { "count": { "default": 3 }, "topic": {} }, "template": { "stages": stages } }),
    );
    let given = |inputs| with_digest(team.clone(), json!({ "inputs": inputs }));
    is_error(&given(json!({})), "schedules.digest.inputs", "topic");
    is_error(&given(json!({ "topic": "a", "count": "many" })), "schedules.digest.inputs", "count");
    let mut world = World::booted(given(json!({ "topic": "a", "count": 0 })));
    world.await_turn();
    has(&world.oldest().prompt(), "Read 1 posts");
}

#[test]
fn a_broken_config_is_told_once_and_one_run_catches_up_when_it_is_fixed() {
    let good = hourly(json!({}));
    let mut too_many = good.clone();
    too_many["schedules"] =
        merged(Value::from_iter((0..1000).map(|n| (format!("s{n}"), json!({})))), good["schedules"].clone());
    for broken in [
        hourly(json!({ "cron": "soon" })),
        merged(good.clone(), json!({ "teams": { "dev": { "coordination": "anarchy" } } })),
        merged(good.clone(), json!({ "budget": { "per_day": -1 } })),
        merged(good.clone(), json!({ "schedules": 5 })),
        json!({ "teams": good["teams"], "scheduls": good["schedules"] }),
        too_many,
    ] {
        let mut world = World::booted(good.clone());
        world.reconfigure(broken.clone());
        world.advance(5 * HOUR);
        world.restart(broken, MINUTE);
        world.told_once("Schedule digest: It starts no runs");
        assert_eq!(world.runs_started(), 0);
        world.reconfigure(good.clone());
        world.work_all();
        assert_eq!(world.runs_started(), 1);
    }
}

#[test]
fn a_broken_schedule_leaves_the_others_running() {
    let mut world = World::booted(hourly(json!({})));
    world.reconfigure(merged(hourly(json!({})), json!({ "schedules": { "other": { "cron": "soon" } } })));
    has(&world.as_owner("schedules").unwrap(), "other is disabled");
    refused(world.as_owner("schedules run other"), "disabled");
    assert_eq!(world.await_turn(), HOUR);
}

#[test]
fn an_amount_is_above_zero() {
    for amount in [json!(0), json!(-2), json!(1e-12)] {
        for key in ["max_usd", "per_day", "per_month"] {
            is_error(&budget(json!({ key: amount })), &format!("teams.dev.workflow.budget.{key}"), "above 0");
        }
        is_error(
            &merged(peers(json!({})), json!({ "budget": { "per_day": amount } })),
            "budget.per_day",
            "above 0",
        );
    }
    let both = peers(json!({ "budget": { "per_day": 1 }, "workflow": { "budget": { "per_day": 2 } } }));
    is_error(&both, "teams.dev.workflow.budget.per_day", "contradicts");
    for key in ["max_runs", "max_live_runs"] {
        is_error(&peers(json!({ key: -1 })), &format!("teams.dev.{key}"), "");
    }
}

#[test]
fn an_error_in_the_gateways_budget_stops_every_team_until_it_is_fixed() {
    for wrong in [
        json!({ "budget": { "per_day": "a lot" } }),
        json!({ "budget": { "per_dya": 5 } }),
        json!({ "budget": { "timezone": "Mars" } }),
        json!({ "budget": 5 }),
        json!({ "budgte": { "per_day": 5 } }),
    ] {
        let mut world = World::running(peers(json!({})), tasks("web", 1));
        world.reconfigure(merged(peers(json!({})), wrong.clone()));
        refused(world.start_from(&requester(), json!({})), "budg");
        world.advance(DAY);
        assert!(world.running.is_empty(), "{wrong}");
        world.reconfigure(peers(json!({})));
        world.work_all();
        assert_eq!(world.state_of("r0001"), "COMPLETED");
    }
}
