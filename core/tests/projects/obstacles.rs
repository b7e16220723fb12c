//! Git jobs that have to wait or that fail, and the owner's stash.

use serde_json::{Value, json};
use troupe_core::{NoticeKind, calls};

use crate::shop::*;

fn blocked(cause: &str) -> Value {
    json!({ "outcome": "blocked", "cause": cause })
}

#[test]
fn a_blocked_job_is_told_once_and_tried_again_and_the_run_does_not_time_out_meanwhile() {
    for workflow in [json!({}), json!({ "timeout": 100 })] {
        let mut shop = Shop::running(with_workflow(workflow), json!([task("web")]));
        shop.hand_in("web", "page", "A form");
        for round in 0..100 {
            shop.end_as("advance", blocked("the branch is checked out"));
            assert_eq!(shop.waiting(), "");
            if round == 50 { shop.kill() } else { shop.advance(10 * SECOND) }
        }
        let asked = shop.posted(NoticeKind::Question);
        assert_eq!(asked.len(), 1);
        has(asked[0], "It waits, because the branch is checked out");
        has(&shop.command("why t0001").unwrap(), "the branch is checked out");
        let needs = json!([{ "type": "git", "cause": "the branch is checked out" }]);
        assert_eq!(shop.send(calls::run("r0001")).unwrap()["needs"], needs);
        shop.drain();
        assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["COMPLETED", "page=A form"]);
    }
}

#[test]
fn a_cause_that_reads_differently_each_time_does_not_flood_the_chat() {
    let mut shop = Shop::new(plain());
    shop.start(json!([task("web")]));
    for round in 0..20 {
        shop.end_as("open", blocked(&format!("tmp_{round} cannot be written")));
        shop.advance(10 * SECOND);
    }
    assert_eq!(shop.posted(NoticeKind::Question).len(), 3);
    has(&shop.command("status r0001").unwrap(), "tmp_19");
}

#[test]
fn a_member_whose_worktree_is_blocked_works_for_other_runs() {
    let mut shop = Shop::new(plain());
    shop.start(json!([task("web")]));
    shop.start(json!([task("web")]));
    shop.end_as("prepare", blocked("a lock file is in the way"));
    shop.drain();
    assert_eq!(shop.turn("web").task.unwrap(), "t0002");
    has(&shop.command("why t0001").unwrap(), "a lock file is in the way");
    shop.advance(10 * SECOND);
    shop.deliver("web", "page", "A form");
    assert_eq!(shop.turn("web").task.unwrap(), "t0001");
}

#[test]
fn a_run_that_is_stopped_while_it_is_blocked_tries_no_more() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.hand_in("web", "page", "A form");
    shop.end_as("advance", blocked("the branch is checked out"));
    shop.command("stop r0001").unwrap();
    shop.drain();
    assert_eq!([shop.on(BRANCH), shop.on("troupe/r0001-t0001")], ["", "page=A form"]);
    shop.require_nothing_live();
}

#[test]
fn a_job_that_fails_ends_the_run_with_its_cause_and_blames_no_author() {
    for step in ["open", "prepare", "commit", "merge", "stage", "advance"] {
        let mut shop = Shop::new(plain());
        shop.start(json!([task("web")]));
        if !["open", "prepare"].contains(&step) {
            shop.drain();
            shop.hand_in("web", "page", "A form");
        }
        shop.end_as(step, json!({ "outcome": "failed", "cause": "the filter crypt failed" }));
        shop.drain();
        has(shop.result(), "dev r0001 failed: the filter crypt failed");
        assert!(shop.wakes.len() <= 1);
        shop.require_nothing_live();
    }
}

#[test]
fn a_host_that_never_reports_cannot_keep_a_run_for_ever() {
    let mut shop = Shop::new(plain());
    shop.start(json!([task("web")]));
    shop.advance(DAY);
    has(shop.result(), "the host did not report");
    shop.require_nothing_live();
}

#[test]
fn a_report_of_the_wrong_kind_passes_nothing() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.hand_in("web", "page", "A form");
    let merge = shop.until("merge");
    shop.send(calls::check_ended(&merge.id, troupe_core::CheckOutcome::Passed, "")).unwrap();
    shop.jobs().push(merge);
    shop.end_as("merge", json!({ "outcome": "advanced", "diff": {} }));
    shop.drain();
    has(shop.result(), "does not fit the git effect");
}

#[test]
fn an_entry_that_goes_from_the_stash_is_told_once_and_again_in_the_hand_over() {
    let mut shop = Shop::new(plain());
    shop.repository.stash = vec!["abc123".into(), "def456".into()];
    shop.start(json!([task("web"), after("api", &["web"])]));
    shop.drain();
    shop.repository.stash.remove(0);
    shop.deliver("web", "page", "A form");
    shop.deliver("api", "route", "POST");
    assert_eq!(shop.posted(NoticeKind::Progress).concat().matches("stash has lost abc123.").count(), 1);
    has(shop.result(), "stash has lost abc123.");
}

#[test]
fn an_entry_that_is_newer_than_a_report_is_not_taken_for_lost() {
    let mut shop = Shop::new(plain());
    shop.start(json!([task("web"), task("api")]));
    let first = shop.until("prepare");
    let late = shop.carry_out(&first);
    shop.repository.stash.push("abc123".into());
    shop.drain();
    shop.send(late).unwrap();
    lacks(&shop.posted(NoticeKind::Progress).concat(), "stash");
}
