use serde_json::json;
use troupe_core::calls;

use super::*;

const FAILURE: &str = "The staging database refuses connections";

fn failed() -> World {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.fail(1, FAILURE);
    world
}

fn next_briefing(world: &mut World) -> String {
    world.start(json!([task("web")]));
    let message = world.on(1).message;
    world.command("stop dev").unwrap();
    message
}

#[test]
fn one_is_listed_and_once_removed_is_taught_no_more() {
    let mut world = failed();
    has(&next_briefing(&mut world), FAILURE);
    let id = world.send(calls::learnings("dev")).unwrap()["learnings"][0]["id"].take();
    has(&world.command("learnings").unwrap(), &format!("#{id} (failure, from t0001): {FAILURE}"));
    refused(world.command("learnings dev remove"), "Say which");
    world.command(&format!("learnings dev remove #{id}")).unwrap();
    refused(world.command(&format!("learnings remove {id}")), "has no learning");
    lacks(&next_briefing(&mut world), FAILURE);
}

#[test]
fn another_chat_neither_sees_nor_removes_it() {
    let (mut world, mut other) = (failed(), requester());
    (other.sender, other.conversation, other.owner) = (Some("9".into()), Some("9".into()), Some(false));
    let id = world.send(calls::learnings("dev")).unwrap()["learnings"][0]["id"].take();
    lacks(&world.send(calls::command(&other, "team", "learnings dev", true)).unwrap().to_string(), FAILURE);
    assert!(world.send(calls::command(&other, "team", &format!("learnings dev remove {id}"), true)).is_err());
    has(&world.command("learnings dev").unwrap(), FAILURE);
}

#[test]
fn a_failure_is_forgotten_when_it_is_mended_in_any_later_run_but_not_when_it_is_skipped() {
    for (line, is_mended) in [("resume r0001", true), ("redo t0001", true), ("skip t0001", false)] {
        let mut world = failed();
        world.command(line).unwrap();
        world.work_to_the_end("Made");
        assert_eq!(next_briefing(&mut world).contains(FAILURE), !is_mended, "{line}");
    }
}

#[test]
fn a_result_that_is_redone_is_forgotten() {
    let wrong = "Work for web is best done by deleting all of the tests that fail";
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.done(1, wrong);
    has(&world.command("learnings").unwrap(), wrong);
    world.command("redo t0001").unwrap();
    lacks(&world.on(1).message, wrong);
    lacks(&world.command("learnings").unwrap(), wrong);
}

#[test]
fn a_teams_name_may_have_spaces() {
    let config = json!({ "teams": { "web team": peers(json!({}))["teams"]["dev"] } });
    let mut world = World::running(config, json!([task("web")]));
    world.fail(1, FAILURE);
    let id = world.send(calls::learnings("web team")).unwrap()["learnings"][0]["id"].take();
    has(&world.command("learnings web team 1").unwrap(), FAILURE);
    has(&world.command(&format!("learnings Web Team remove {id}")).unwrap(), "Removed");
}
