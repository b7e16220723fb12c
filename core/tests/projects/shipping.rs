//! `/team ship`.

use serde_json::json;
use troupe_core::git::GitStep;
use troupe_core::{Effect, NoticeKind, calls};

use crate::shop::*;

fn last_result(shop: &Shop) -> &str {
    shop.posted(NoticeKind::Result).pop().unwrap()
}

fn step_of(job: &Job) -> &GitStep {
    let Work::Git(job) = &job.work else { panic!("it is a git job") };
    &job.step
}

#[test]
fn a_person_ships_and_hears_of_the_pull_request() {
    let mut shop = Shop::finished();
    has(&shop.command("ship r0001").unwrap(), "Pushing troupe/r0001");
    refused(shop.command("ship r0001"), "is being shipped already");
    let ship = shop.until("ship");
    let GitStep::Ship { base, title, body, may_publish_base, .. } = step_of(&ship) else { unreachable!() };
    assert_eq!((&**base, &**title, may_publish_base), ("main", "Build the login", &false));
    has(body, "## Goal\n\n```\nBuild the login\n```");
    has(body, "verify (test) passed");
    shop.complete(&ship);
    let words = "Pushed troupe/r0001 to origin. Opened the pull request https://github.example/pull/1";
    has(last_result(&shop), words);
    has(&shop.command("status r0001").unwrap(), words);
    shop.require_nothing_live();
}

#[test]
fn no_model_no_unauthorised_sender_and_no_other_chat_can_ship() {
    let mut shop = Shop::finished();
    refused(
        shop.send(calls::command(&requester(), "team", "ship r0001", false)),
        "Only an authorised sender",
    );
    assert!(shop.send(calls::command(&stranger(), "team", "ship r0001", false)).is_err());
    for (who, tool) in [("requester", "team_run"), ("web", "team_run"), ("web", "team_files")] {
        assert!(shop.call(who, tool, json!({ "action": "ship", "run_id": "r0001" })).is_err());
    }
    let mut member_of_other_chat = stranger();
    member_of_other_chat.owner = Some(false);
    assert!(shop.send(calls::command(&member_of_other_chat, "team", "ship r0001", true)).is_err());
    assert_eq!(shop.waiting(), "");
}

#[test]
fn only_a_branch_that_was_handed_over_with_work_on_it_is_shipped() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    refused(shop.command("ship"), "Say what to ship");
    refused(shop.command("ship r0001 --force"), "Say what to ship");
    refused(shop.command("ship r0001"), "is still working");
    shop.command("stop r0001").unwrap();
    refused(shop.command("ship r0001"), "has not handed its branch over yet");
    shop.drain();
    refused(shop.command("ship r0001"), "No work of run r0001 reached its branch");

    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.hand_in("web", "page", "A form");
    shop.end_as("close", json!({ "outcome": "closed" }));
    refused(shop.command("ship r0001"), "troupe/r0001 was deleted");
}

#[test]
fn a_kill_in_the_middle_repeats_the_same_job_and_tells_the_chat_once() {
    let mut shop = Shop::finished();
    shop.command("ship r0001").unwrap();
    let first = shop.until("ship");
    let late = shop.carry_out(&first);
    shop.kill();
    assert_eq!(shop.jobs()[0].work, first.work);
    shop.drain();
    shop.send(late).unwrap();
    shop.kill();
    assert_eq!((shop.waiting(), shop.posted(NoticeKind::Result).len()), (String::new(), 2));
    has(last_result(&shop), "Its pull request is");
}

#[test]
fn the_owners_unpushed_commits_are_published_only_when_asked_for() {
    let mut shop = Shop::finished();
    shop.command("ship r0001").unwrap();
    shop.end_as("ship", json!({ "outcome": "base_unpublished", "remote": "origin", "commits": 2 }));
    has(last_result(&shop), "would also publish 2 commits of main");
    has(last_result(&shop), "/team ship r0001 anyway");
    shop.command("ship r0001 anyway").unwrap();
    assert!(matches!(step_of(&shop.until("ship")), GitStep::Ship { may_publish_base: true, .. }));
}

#[test]
fn a_shipment_that_fails_is_told_and_is_not_tried_again_by_itself() {
    for outcome in ["failed", "blocked"] {
        let mut shop = Shop::finished();
        shop.command("ship r0001").unwrap();
        shop.end_as("ship", json!({ "outcome": outcome, "cause": "the remote is down" }));
        has(last_result(&shop), "was not pushed, because the remote is down");
        shop.require_nothing_live();
    }
}

#[test]
fn a_shipment_that_is_never_reported_is_not_said_to_have_failed() {
    let mut shop = Shop::finished();
    shop.command("ship r0001").unwrap();
    shop.advance(DAY);
    has(last_result(&shop), "It is not known whether troupe/r0001 was pushed");
    shop.require_nothing_live();
}

#[test]
fn a_result_that_the_chat_has_not_had_is_not_dropped_for_the_news_of_its_shipping() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.confirms = false;
    shop.deliver("web", "page", "A form");
    shop.command("ship r0001").unwrap();
    shop.drain();
    let Some(Effect::Notify { id, .. }) =
        shop.effects.iter().rfind(|it| matches!(it, Effect::Notify { .. })).cloned()
    else {
        panic!("nothing was posted")
    };
    shop.send(calls::notice_ended(&id, Some("the chat is down"))).unwrap();
    shop.notices.clear();
    shop.confirms = true;
    shop.advance(60 * SECOND);
    has(shop.posted(NoticeKind::Result)[0], "is complete");
    has(last_result(&shop), "Pushed");
}
