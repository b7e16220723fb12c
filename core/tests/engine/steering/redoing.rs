use serde_json::json;
use troupe_core::{NoticeKind, calls};

use super::*;

#[test]
fn the_third_of_five_finished_stages_costs_three_turns_and_keeps_the_rest() {
    let mut world = begin(five_stages());
    world.work_to_the_end("Old");
    let reply = world.command("redo t0003 Use metric units").unwrap();
    has(&reply, "r0001 goes on as r0002. Redoing t0008 (c), and then t0009 (d), t0010 (e).");
    in_order(&world.on(3).message, &["Old 1", "Old 2", "The result so far", "Old 3", "Use metric units"]);
    world.done(3, "New 3");
    let fourth = world.on(4).message;
    has(&fourth, "New 3");
    ["Old 3", "Old 4", "metric"].iter().for_each(|stale| lacks(&fourth, stale));
    assert_eq!(world.work_to_the_end("New"), [4, 5]);
    assert_eq!(world.wakes.len(), 8);
    has(world.last(NoticeKind::Result), "r0002 is complete.\n\nNew 5");
    assert_eq!(world.view_of("r0001")["result"], "Old 5");
    refused(world.command("redo t0003"), "Send /team redo t0008.");
}

#[test]
fn with_no_advice_its_member_starts_from_nothing_in_a_new_session() {
    let mut world = begin(five_stages());
    let first = world.on(1);
    world.done(1, "Old");
    world.command("redo A").unwrap();
    assert_eq!((world.busy(), world.aborted.len()), (vec![1], 1), "b's turn is stopped");
    lacks(&world.on(1).message, "Old");
    assert_ne!(world.on(1).attempt, first.attempt);
    assert_eq!(world.work_to_the_end("New"), [1, 2, 3, 4, 5]);
    assert_eq!(world.view_of("r0001")["rounds"], 0);
}

#[test]
fn planned_tasks_follow_their_dependencies_and_one_beside_them_stands() {
    let mut world =
        World::running(peers(json!({})), json!([task("web"), after("api", &["web"]), task("qa")]));
    world.work_to_the_end("Old");
    world.command("redo t0001").unwrap();
    assert_eq!(world.work_to_the_end("New"), [1, 2]);
    in_order(world.last(NoticeKind::Result), &["New 2", "Old 3"]);
}

#[test]
fn an_orchestrator_sums_up_again() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    world.done(1, "Old");
    world.call("pm", "team_run", json!({ "action": "complete", "result": "First" })).unwrap();
    world.end("pm");
    world.command("redo web").unwrap();
    world.done(1, "New");
    has(&world.turn("pm").message, "New");
}

#[test]
fn a_task_that_was_given_up_brings_back_what_went_with_it() {
    let mut world = World::running(led(json!({})), json!([task("web"), after("api", &["web"]), task("qa")]));
    world.fail(1, "No access");
    world.end("pm");
    in_order(&world.command("status r0001").unwrap(), &["t0001 FAILED", "t0002 CANCELED"]);
    assert_eq!(
        ["t0001", "t0002", "r0001"].map(|id| world.view_of(id)["given_up"].take()),
        [json!(true), json!(null), json!(1)]
    );
    world.command("redo t0001 You have access now").unwrap();
    in_order(&world.on(1).message, &["No access", "You have access now"]);
    assert_eq!(world.work_to_the_end("New"), [1, 2, 3]);
    world.call("pm", "team_run", json!({ "action": "complete", "result": "All" })).unwrap();
    assert_eq!(world.state(), "COMPLETED");
}

#[test]
fn an_item_is_redone_alone_and_one_that_the_run_went_without_stays_out() {
    let mut world = picked(quoting(json!({ "max_failures": 1 })), &["Acme", "Bolt", "Cog"]);
    world.done(4, "4$");
    world.fail(5, "Closed");
    world.work_to_the_end("Old");
    world.command("redo t0004 Ask for a discount").unwrap();
    world.done(4, "3$");
    has(&world.on(3).message, "Compare 3$+Old 6.");
    assert_eq!(world.work_to_the_end("New"), [3]);
    assert_eq!(world.state(), "COMPLETED");
}

#[test]
fn a_stage_with_a_list_has_every_item_redone_with_the_advice() {
    let mut world = picked(quoting(json!({})), &["Acme", "Bolt"]);
    world.command("skip t0005").unwrap();
    world.work_to_the_end("Old");
    world.command("redo quote In euros").unwrap();
    in_order(&world.on(4).message, &["Ask Acme", "Old 4", "In euros"]);
    assert_eq!(world.work_to_the_end("New"), [4, 5, 3]);
}

#[test]
fn a_command_runs_again_but_takes_no_advice() {
    let mut world = begin(staged(json!([plain("a", "web"), { "name": "test", "run": ["./test"] }])));
    world.done(1, "Made");
    world.print("ok");
    refused(world.command("redo test Faster"), "cannot act on advice");
    world.command("redo test").unwrap();
    world.print("ok again");
    assert_eq!((world.commands_started(), world.wakes.len()), (2, 1));
    has(&world.command("show test").unwrap(), "its command succeeded.\n> ok again");
}

#[test]
fn what_cannot_be_redone_is_refused_with_what_to_do() {
    let never = stage("never", "api", json!({ "when": "goal == 'x'" }));
    let config = staged(json!([never, plain("b", "web"), plain("c", "web")]));
    let mut world = begin(with_workflow(config, json!({ "budget": { "max_turns": 1 } })));
    refused(world.command("redo t0001"), "skipped by its own when");
    refused(world.command("redo t0003"), "/team tell t0003");
    refused(world.command("redo t0002"), "workflow.budget.max_turns");
    refused(world.command("redo t0099"), "no task");
    for line in ["redo", "redo r0001", "redo nothing here"] {
        refused(world.command(line), "Say which task");
    }
    let mut stranger = requester();
    (stranger.sender, stranger.conversation, stranger.owner) =
        (Some("9".into()), Some("9".into()), Some(false));
    for verb in ["redo", "skip", "pause", "resume", "show", "status", "stop"] {
        refused(world.send(calls::command(&stranger, "team", &format!("{verb} t0002"), true)), "no task");
    }
}

#[test]
fn a_name_that_two_live_runs_have_needs_an_id() {
    let mut world = begin(five_stages());
    world.start(json!([]));
    refused(world.command("redo a"), "t0001 (in r0001), t0006 (in r0002)");
}

#[test]
fn a_summing_up_that_is_under_way_cannot_deliver_the_old_answer() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    world.done(1, "5 miles");
    let stale = world.turn("pm");
    world.command("redo t0001 In metric units").unwrap();
    assert_eq!(world.aborted, ["dev/pm"]);
    world.done(1, "8 km");
    assert!(
        world
            .call_from(&stale.origin, "team_run", json!({ "action": "complete", "result": "5 miles" }))
            .is_err()
    );
    has(&world.turn("pm").message, "8 km");
}

#[test]
fn advice_is_shown_once_and_still_holds_when_an_earlier_task_is_redone() {
    for web in [json!({}), json!({ "tools": "none" })] {
        let config = with_team(
            five_stages(),
            json!({ "members": { "web": merged(web, json!({ "hand_in": "reply" })) } }),
        );
        let mut world = begin(config);
        (1..=2).for_each(|task| world.reply(task, "The first draft"));
        world.command("redo b Make it blue").unwrap();
        assert_eq!(world.on(2).message.matches("Make it blue").count(), 1);
        world.reply(2, "The second draft");
        world.command("redo a").unwrap();
        world.reply(1, "The third draft");
        has(&world.on(2).message, "Make it blue");
    }
}
