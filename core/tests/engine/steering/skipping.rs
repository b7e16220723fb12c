use serde_json::json;
use troupe_core::NoticeKind;

use super::*;

#[test]
fn a_failed_run_goes_on_with_two_results_of_three_and_says_so() {
    let mut world = picked(quoting(json!({})), &["Acme", "Bolt", "Cog"]);
    world.done(4, "4$");
    world.done(5, "5$");
    world.fail(6, "Closed");
    world.failed_with("Closed");
    has(&world.command("skip t0006").unwrap(), "r0001 goes on as r0002. Skipped t0012 ([quote 3] Cog).");
    in_order(&world.on(3).message, &["Compare 4$+5$.", "[quote 3] Cog", "skipped"]);
    world.done(3, "Take Acme");
    has(
        world.last(NoticeKind::Result),
        "Skipped by a person, and so missing: t0012 ([quote 3] Cog).\n\nTake Acme",
    );
    assert_eq!(world.view_of("r0002")["missing"], json!(["t0012"]));
    assert_eq!(world.wakes.len(), 5);
}

#[test]
fn a_task_under_way_is_stopped_and_what_depends_on_it_is_told() {
    let mut world = World::running(peers(json!({})), json!([task("web"), after("api", &["web"])]));
    let stopped = world.on(1);
    world.command("skip t0001").unwrap();
    assert_eq!(world.aborted, ["dev/web"]);
    let late = json!({ "action": "update", "task_id": "t0001", "status": "COMPLETED", "result": "Late" });
    assert!(world.call_from(&stopped.origin, "team_task", late).is_err());
    has(&world.on(2).message, "a person chose to go on without it");
    has(&world.command("status t0001").unwrap(), "t0001 SKIPPED web");
}

#[test]
fn a_stage_skipped_ahead_keeps_the_order_and_stays_skipped_until_it_is_redone_itself() {
    let mut world = begin(five_stages());
    world.command("skip b").unwrap();
    assert_eq!(world.busy(), [1]);
    world.restart(five_stages(), 0);
    assert_eq!(world.work_to_the_end("Old"), [1, 3, 4, 5]);
    has(&world.command("redo a").unwrap(), "and then t0008 (c)");
    assert_eq!(world.work_to_the_end("New"), [1, 3, 4, 5]);
    world.command("redo b").unwrap();
    assert_eq!(world.work_to_the_end("Newer"), [2, 3, 4, 5]);
    lacks(world.last(NoticeKind::Result), "missing");
}

#[test]
fn instructions_that_quote_it_get_their_default_or_a_blank() {
    for (quoted, filled) in [
        ("<{{ stages.pick.output.vendors | default('none') }}>", "<none>"),
        ("<{{ stages.pick.output }}>", "<>"),
        ("<{% for it in stages.pick.output.vendors %}{{ it }}{% endfor %}>", "<>"),
    ] {
        let mut world =
            begin(staged(json!([pick(), stage("use", "api", json!({ "instructions": quoted }))])));
        world.command("skip pick").unwrap();
        has(&world.on(2).message, filled);
    }
}

#[test]
fn a_list_is_not_guessed_and_its_stage_can_be_skipped_in_turn() {
    let mut world = begin(quoting(json!({})));
    world.command("skip pick").unwrap();
    world.failed_with("for_each cannot be worked out");
    world.command("skip quote").unwrap();
    assert_eq!(world.work_to_the_end("Nothing to compare"), [3]);
    has(world.last(NoticeKind::Result), "missing: t0004 (pick), t0005 (quote).");
}

#[test]
fn a_whole_list_stops_its_items() {
    let mut world = picked(quoting(json!({})), &["Acme", "Bolt"]);
    world.command("skip quote").unwrap();
    assert_eq!((world.busy(), world.aborted.len()), (vec![3], 1));
    refused(world.command("redo t0004"), "not needed");
}

#[test]
fn a_run_with_nothing_but_skipped_work_is_not_complete() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.command("skip web").unwrap();
    assert_eq!(world.state(), "CANCELED");
    has(world.result(), "0 of 1 task completed, and 1 skipped. /team redo");
    refused(world.command("resume r0001"), "Every task of r0001 was skipped");
}

#[test]
fn the_reply_names_what_else_a_failed_run_tries_again() {
    let mut world = World::running(peers(json!({})), json!([task("web"), task("api")]));
    (1..=2).for_each(|task| world.fail(task, "No"));
    has(&world.command("skip web").unwrap(), "also tries again what else had failed: t0004 (api).");
}

#[test]
fn it_takes_an_authorised_sender_and_a_task_that_is_not_done() {
    let mut world = begin(five_stages());
    world.done(1, "Done");
    refused(world.command_as_guest("skip t0002"), "Only an authorised sender");
    refused(world.command("skip t0001"), "/team redo t0001");
    refused(world.command("skip t0003 t0004"), "takes one task");
    world.command("skip t0003").unwrap();
    refused(world.command("skip t0003"), "already skipped");
}
