use serde_json::json;
use troupe_core::{NoticeKind, TurnOutcome, calls};

use super::*;

#[test]
fn what_is_under_way_finishes_and_no_turn_or_command_starts_for_however_long() {
    let stages = json!([plain("a", "web"), { "name": "ship", "run": ["./ship"] }, stage("b", "api", json!({ "depends_on": "a" }))]);
    let config = with_workflow(staged(stages), json!({ "timeout": 600 }));
    let mut world = begin(config.clone());
    has(&world.command("pause t0001").unwrap(), "What is under way finishes");
    has(world.last(NoticeKind::Question), "/team resume r0001");
    refused(world.command("pause r0001"), "already paused");
    world.done(1, "Made");
    world.advance(3 * DAY);
    world.restart(config, DAY);
    assert_eq!((world.wakes.len(), world.commands_started()), (1, 0));
    assert_eq!(world.view_of("r0001")["needs"][0]["cause"], "person");
    world.command("resume r0001 Keep it short").unwrap();
    assert_eq!(world.commands_started(), 1);
    has(&world.on(3).message, "Keep it short");
}

#[test]
fn ending_it_lets_the_run_past_no_budget() {
    let mut world = begin(with_workflow(five_stages(), json!({ "budget": { "max_usd": 1 } })));
    world.command("pause r0001").unwrap();
    let turn = world.running.remove(0);
    let hand_in = json!({ "action": "update", "status": "COMPLETED", "result": "Made" });
    world.call_from(&turn.origin, "team_task", hand_in).unwrap();
    world.send(calls::turn_ended(&turn.id, TurnOutcome::Ok, "", 100).usd(2.0)).unwrap();
    has(&world.command("resume r0001").unwrap(), "max_usd");
    assert_eq!(world.wakes.len(), 1);
    world.command("resume r0001").unwrap();
    assert_eq!(world.busy(), [2]);
}

#[test]
fn advice_reaches_the_run_that_goes_on_from_a_failed_one() {
    let mut world = begin(five_stages());
    world.fail(1, "No key");
    world.command("resume t0001: The key is in the vault").unwrap();
    in_order(&world.on(1).message, &["No key", "The key is in the vault"]);
}

#[test]
fn a_task_stands_for_its_run_in_every_command_tool_and_view() {
    let mut world = begin(five_stages());
    assert_eq!(world.command("status t0004"), world.command("status r0001"));
    assert_eq!(world.command("t0004"), world.command("status r0001"));
    assert_eq!(world.run("t0004")["run_id"], "r0001");
    assert_eq!(world.send(calls::run("t0004")).unwrap()["id"], "r0001");
    refused(world.command("ship t0004"), "r0001");
    world.command("tell t0002 Use tables").unwrap();
    assert_eq!(world.run("r0001")["instructions"], json!(["About t0002 (b): Use tables"]));
    has(&world.command("stop t0004").unwrap(), "Stopped r0001");
}

#[test]
fn a_used_allowance_is_asked_about_again_when_a_pause_for_the_day_ends() {
    let mut world = begin(with_workflow(five_stages(), json!({ "budget": { "per_day": 1 } })));
    let spend = |world: &mut World, tokens, usd| {
        let turn = world.running.remove(0);
        world.send(calls::turn_ended(&turn.id, TurnOutcome::Ok, "", tokens).usd(usd)).unwrap();
    };
    spend(&mut world, 20_000_000, 0.1);
    world.start(json!([]));
    spend(&mut world, 1, 2.0);
    world.notices.clear();
    world.advance(DAY);
    has(&world.posted(NoticeKind::Question).concat(), "/team resume r0001 lets it spend as much again");
}
