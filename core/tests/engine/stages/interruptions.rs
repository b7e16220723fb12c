//! Restarts, stops and changes to the config, in the middle of a workflow.

use serde_json::{Value, json};
use troupe_core::{CheckOutcome, NoticeKind, calls};

use super::play::*;

fn deploying(keys: Value) -> Value {
    let deploy = merged(json!({ "name": "deploy", "run": ["rsync", "site"] }), keys);
    led(template(json!([deploy, plain("announce", "web")])))
}

fn broken(config: &Value) -> Value {
    with_team(config.clone(), json!({ "coordination": "pear" }))
}

const CUTS: [fn(&mut World, &Value); 4] = [
    |world, config| {
        world.running.clear();
        world.restart(config.clone(), DAY);
    },
    |world, _| {
        world.command("stop dev").unwrap();
        world.resume();
    },
    |world, config| [broken(config), config.clone()].into_iter().for_each(|config| world.reconfigure(config)),
    |world, config| {
        world.running.clear();
        [broken(config), config.clone()].into_iter().for_each(|config| world.restart(config, DAY));
    },
];

fn cut_off(config: Value) -> World {
    let mut world = begin(config.clone());
    CUTS[0](&mut world, &config);
    world
}

#[test]
fn a_command_that_is_cut_off_waits_for_a_person_unless_it_is_repeatable() {
    for cut in CUTS {
        let config = deploying(json!({}));
        let mut world = begin(config.clone());
        let old = world.checks[0].clone();
        cut(&mut world, &config);
        world.send(calls::check_ended(&old, CheckOutcome::Passed, "Late")).unwrap();
        world.advance(60 * SECOND);
        in_order(world.last(NoticeKind::Question), &["rsync site", "again", "done", "fail"]);
        assert_eq!((world.commands_started(), world.checks.len(), world.wakes.len()), (1, 0, 0));
        cut(&mut world, &config);
        assert_eq!(world.commands_started(), 1, "a second cut is no answer");
        world.command(&format!("answer {} again", world.id(1))).unwrap();
        world.print("Sent");
        has(&world.on(2).message, "Sent");

        let config = deploying(json!({ "repeatable": true }));
        let mut world = begin(config.clone());
        cut(&mut world, &config);
        assert_eq!((world.commands_started(), world.checks.len()), (2, 1));
    }
}

#[test]
fn only_a_person_answers_and_only_with_one_of_three_words() {
    let mut world = cut_off(deploying(json!({})));
    refused(world.command("answer t0001 yes"), "\"again\"");
    for fields in [
        json!({ "status": "WORKING", "message": "again" }),
        json!({ "message": "again" }),
        json!({ "status": "PENDING" }),
        json!({ "status": "FAILED" }),
        json!({ "assign_to": "api" }),
    ] {
        world.update("requester", "t0001", fields).unwrap_err();
    }
    world.command("answer t0001 Done.").unwrap();
    assert_eq!((world.busy(), world.commands_started()), (vec![2], 1));

    let mut world = cut_off(deploying(json!({ "output": { "type": "object" } })));
    refused(world.command("answer t0001 done"), "was lost");
    world.command("answer t0001 fail").unwrap();
    assert_eq!(world.status("t0001"), "FAILED");
}

#[test]
fn no_model_reruns_a_cut_command_that_a_person_has_failed() {
    let mut world = cut_off(deploying(json!({})));
    world.command("answer t0001 fail").unwrap();
    drop(world.set("pm", "t0001", "PENDING"));
    assert_eq!(world.commands_started(), 1);
}

#[test]
fn a_question_that_nobody_answers_never_runs_the_command() {
    let mut world = cut_off(deploying(json!({})));
    world.advance(30 * DAY);
    assert_eq!((world.commands_started(), world.status("t0001").as_str()), (1, "INPUT_REQUIRED"));
}

#[test]
fn a_lost_output_is_missing_and_not_empty() {
    let next = stage("use", "web", json!({ "instructions": "Open {{ stages.deploy.output }}" }));
    let mut world = cut_off(staged(json!([{ "name": "deploy", "run": ["rsync"] }, next])));
    world.command("answer t0001 done").unwrap();
    world.failed_with("stages.deploy.output is missing");
}

#[test]
fn a_handler_that_cuts_a_command_off_has_a_person_asked() {
    let deploy = json!({ "name": "deploy", "run": ["rsync"], "depends_on": ["build"] });
    let stages = json!([plain("build", "web"), plain("review", "qa"), deploy]);
    let mut world = begin(handled(stages, json!({ "review": "build" })));
    world.done(1, "Build 1");
    world.fail(2, "Bug");
    assert!(world.checks.is_empty());
    world.done(1, "Build 2");
    assert_eq!((world.commands_started(), world.status("t0003").as_str()), (1, "INPUT_REQUIRED"));
    world.command("answer t0003 again").unwrap();
    assert_eq!(world.given().env["TROUPE_STAGE_BUILD"], "Build 2");
}

#[test]
fn of_fanned_out_commands_only_the_cut_one_is_asked_about() {
    let config = staged(json!([{ "name": "mail", "run": ["mail"], "for_each": "['Ann', 'Bob', 'Cy']" }]));
    let mut world = begin(config.clone());
    world.print("Sent to Ann");
    world.restart(config, DAY);
    in_order(world.last(NoticeKind::Question), &["t0003", "Bob"]);
    world.command("answer t0003 again").unwrap();
    for _ in 0..2 {
        assert_eq!(world.checks.len(), 1);
        let sent = format!("Sent to {}", world.given().env["TROUPE_ITEM"]);
        world.print(&sent);
    }
    in_order(world.result(), &["Sent to Ann", "Sent to Bob", "Sent to Cy"]);
}

fn quoting(keys: Value) -> Value {
    staged(json!([pick(), quote(merged(json!({ "max_parallel": 2 }), keys)), plain("report", "qa")]))
}

/// Item 4 is completed, 5 and 6 are under way, and 7 waits.
fn halfway() -> World {
    let mut world = picked(quoting(json!({})), &["Acme", "Bolt", "Core", "Dyno"]);
    world.done(4, "Price 4");
    world
}

#[test]
fn no_interruption_of_a_list_redoes_a_finished_item() {
    for cut in CUTS {
        let mut world = halfway();
        cut(&mut world, &quoting(json!({})));
        world.advance(60 * SECOND);
        assert_eq!(world.busy(), [5, 6]);
        (5..=7).for_each(|task| world.done(task, &format!("Price {task}")));
        in_order(&world.on(3).message, &["Price 4", "Price 5", "Price 6", "Price 7"]);
    }
}

#[test]
fn a_list_that_is_under_way_follows_a_new_max_parallel_and_keeps_its_items() {
    let mut world = halfway();
    world.reconfigure(quoting(json!({ "max_parallel": 3, "for_each": "['Else']", "instructions": "New" })));
    assert_eq!(world.busy(), [5, 6, 7]);
    has(&world.on(7).message, "Ask Dyno.");
}

#[test]
fn a_stage_that_the_config_has_lost_or_changed_never_hangs() {
    for stages in [
        json!([pick(), plain("report", "qa")]),
        json!([pick(), plain("quote", "api"), plain("report", "qa")]),
        json!([pick(), { "name": "quote", "run": ["curl"], "for_each": "['a']" }, plain("report", "qa")]),
        json!(null),
    ] {
        let mut world = halfway();
        world.reconfigure(if stages.is_null() { peers(json!({})) } else { staged(stages.clone()) });
        while let Some(task) = world.busy().pop() {
            world.done(task, "Done");
        }
        assert_ne!(world.state(), "WORKING", "{stages}");
    }
}

#[test]
fn a_running_command_outlives_an_edit_of_its_stage() {
    let mut world = begin(deploying(json!({})));
    world.reconfigure(deploying(json!({ "run": ["scp"] })));
    world.print("Sent");
    assert_eq!((world.busy(), world.commands_started()), (vec![2], 1));
}

#[test]
fn a_mended_condition_counts_on_resume_and_the_order_stays() {
    let second = |when| stage("customs", "api", json!({ "when": when }));
    let mut world = picked(staged(json!([pick(), second("stages.pick.output.risky")])), &[]);
    world.failed_with("stages.pick.output.risky is missing");
    world.reconfigure(staged(json!([
        pick(),
        plain("new", "qa"),
        second("stages.pick.output.risky | default(true)")
    ])));
    world.resume();
    world.done(2, "Declare it");
    assert_eq!((world.state().as_str(), world.woken()), ("COMPLETED", vec!["web", "api"]));
}
