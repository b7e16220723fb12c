//! A run whose team sets no limit pauses, and asks its requester.

use serde_json::{Value, json};
use troupe_core::{NoticeKind, TurnOutcome, WakeReason, calls};

use crate::harness::*;

const ALLOWED_TOKENS: u64 = 20_000_000;

fn with_budget(budget: Value) -> Value {
    peers(json!({ "workflow": { "budget": budget } }))
}

/// web adds a task in every turn, for as long as it is woken. Gives how many turns that was.
fn run_away(world: &mut World, tokens: u64) -> usize {
    let mut turns = 0;
    while let Some(turn) = world.running.first().cloned().filter(|_| turns < 450) {
        world.create("web", json!({ "required_skills": ["react"] })).unwrap();
        world
            .update("web", turn.task.as_ref().unwrap(), json!({ "status": "COMPLETED", "result": "More" }))
            .unwrap();
        world.end_turn(&turn, TurnOutcome::Ok, "", tokens);
        turns += 1;
    }
    turns
}

fn needs(world: &mut World) -> Value {
    world.send(calls::run("r0001")).unwrap()["needs"].take()
}

/// web completes its task in a turn that uses the whole allowance.
fn overspend(world: &mut World) {
    let turn = world.turn("web");
    world.set("web", turn.task.as_ref().unwrap(), "COMPLETED").unwrap();
    world.end_turn(&turn, TurnOutcome::Ok, "", ALLOWED_TOKENS);
}

#[test]
fn each_key_that_is_not_set_pauses_the_run_and_each_resume_grants_as_much_again() {
    for (budget, tokens, turns) in [
        (json!({}), 100, 200),
        (json!({}), 3_000_000, 7),
        (json!({ "max_turns": 1000 }), 5_000_000, 4),
        (json!({ "max_tokens": 0 }), 5_000_000, 200),
    ] {
        let mut world = World::running(with_budget(budget), json!([task("web")]));
        refused(world.command("resume r0001"), "still working");
        for pauses in 1..=2 {
            assert_eq!(run_away(&mut world, tokens), turns);
            assert_eq!(world.posted(NoticeKind::Question).len(), pauses);
            has(
                world.posted(NoticeKind::Question)[pauses - 1],
                "/team resume r0001 lets it spend as much again",
            );
            assert_eq!(needs(&mut world)[0]["type"], "resume");
            let mut bystander = requester();
            bystander.sender = Some("77".into());
            world.send(calls::command(&bystander, "team", "resume r0001", false)).unwrap_err();
            has(&world.command("resume r0001").unwrap(), "r0001 goes on");
            assert_eq!(needs(&mut world), json!([]));
        }
    }
}

#[test]
fn zero_is_no_limit_and_a_limit_cancels() {
    let mut world =
        World::running(with_budget(json!({ "max_turns": 0, "max_tokens": 0 })), json!([task("web")]));
    assert_eq!(run_away(&mut world, 5_000_000), 450);
    let mut world = World::running(with_budget(json!({ "max_turns": 210 })), json!([task("web")]));
    assert_eq!(run_away(&mut world, 100), 210);
    has(world.result(), "was canceled: its budget is spent");
}

#[test]
fn a_paused_run_outlasts_deadlines_and_restarts_and_says_what_it_waits_for() {
    for timeout in [json!(null), json!(60)] {
        let config = led(json!({ "workflow": { "timeout": timeout } }));
        let mut world = World::running(config.clone(), json!([task("api"), task("web")]));
        let question = json!({ "to": "web", "message": "Which port?", "expect_reply": true });
        world.call("api", "team_send", question).unwrap();
        world.end("api");
        overspend(&mut world);
        world.advance(DAY);
        world.restart(config, DAY);
        world.advance(DAY);
        assert_eq!((world.running.len(), world.posted(NoticeKind::Question).len()), (0, 1));
        has(&world.command("status").unwrap(), "is paused. /team resume r0001");
        has(world.run("r0001")["waiting_for_user"][0].as_str().unwrap(), "is paused");
        has(&world.command("tell Be brief").unwrap(), "is paused");

        world.command("resume r0001").unwrap();
        assert_eq!(world.turn("web").reason, WakeReason::Question, "the question is still open");
        has(&world.turn("web").message, "Be brief");
    }
}

#[test]
fn a_paused_run_follows_a_limit_that_is_set_later() {
    let tasks = json!([task("web"), after("api", &["web"])]);
    for (max_tokens, status, turns) in [(0, "WORKING", 1), (1000, "CANCELED", 0)] {
        let mut world = World::running(peers(json!({})), tasks.clone());
        let turn = world.turn("web");
        world.end_turn(&turn, TurnOutcome::Ok, "", ALLOWED_TOKENS);
        world.reconfigure(with_budget(json!({ "max_tokens": max_tokens })));
        assert_eq!((&*world.status("r0001"), world.running.len()), (status, turns));
        assert_eq!(needs(&mut world), json!([]));
    }
}

#[test]
fn a_run_that_was_stored_with_no_allowance_gets_a_whole_one() {
    let mut world = World::running(with_budget(json!({ "max_tokens": 0 })), json!([task("web")]));
    world.end_turn(&world.turn("web"), TurnOutcome::Ok, "", 5 * ALLOWED_TOKENS);
    let body = world.store.live.get_mut(&("run".into(), "r0001".into())).unwrap();
    let mut run: Value = serde_json::from_str(body).unwrap();
    run.as_object_mut().unwrap().remove("allowance").unwrap();
    *body = run.to_string();
    world.restart(peers(json!({})), 0);
    assert_eq!(run_away(&mut world, 5_000_000), 4);
}

#[test]
fn an_instruction_that_the_budget_leaves_unread_is_named_and_the_run_is_not_complete() {
    let config = led(json!({ "workflow": { "budget": { "max_tokens": 1000 } } }));
    let mut world = World::running(config, json!([task("web")]));
    // Otherwise the orchestrator would be woken, and paid for, before web's tokens are known.
    world.command("stop-agent dev/pm").unwrap();
    world.set("web", "t0001", "COMPLETED").unwrap();
    world.command("tell Write it in French").unwrap();
    world.end_turn(&world.turn("web"), TurnOutcome::Ok, "", 2000);
    has(world.result(), "was canceled");
    has(world.result(), "No member read what you added: \"Write it in French\"");

    world.command("start dev/pm").unwrap();
    world.command("resume r0001").unwrap();
    has(&world.turn("pm").message, "Write it in French");
}
