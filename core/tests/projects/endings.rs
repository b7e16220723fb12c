//! The hand-over, a resumed run, and pruning.

use serde_json::json;
use troupe_core::{NoticeKind, calls};

use crate::shop::*;

#[test]
fn the_hand_over_names_the_branch_the_files_the_verdict_and_the_tokens() {
    let mut shop = Shop::finished();
    let hand_over = "Branch troupe/r0001 in shop, from main: 1 file changed (+1 -0).\n- page (+1 -0)\n\n\
        verify (test) passed:\n```\n7 passed\n```\nUsed 100 tokens in 1 turn.\n\
        /team diff r0001 shows the changes, and /team ship r0001 opens a pull request.";
    assert_eq!(shop.result(), format!("dev r0001 is complete.\n\n{hand_over}\n\nDone"));
    assert_eq!(shop.run("r0001")["hand_over"], hand_over);
    assert_eq!(shop.send(calls::run("r0001")).unwrap()["branch"]["hand_over"], hand_over);
    has(&shop.command("status r0001").unwrap(), hand_over);
}

#[test]
fn the_hand_over_claims_no_pass_that_the_last_commit_did_not_have() {
    let mut shop = Shop::running(with_project(plain(), json!({ "verify": null })), json!([task("web")]));
    shop.deliver("web", "page", "bug");
    has(shop.result(), "No verify command of the project has tested it");

    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.hand_in("web", "page", "A form");
    let close = shop.until("close");
    shop.repository.commit_on(BRANCH, "notes", "bug");
    shop.complete(&close);
    has(shop.result(), "Someone else has moved the branch");
    lacks(shop.result(), "passed");
}

#[test]
fn the_worktrees_stay_and_the_result_waits_until_the_last_turn_is_over() {
    let mut shop = Shop::running(in_shop(led(json!({}))), json!([task("web")]));
    shop.deliver("web", "page", "A form");
    shop.call("pm", "team_run", json!({ "action": "complete", "result": "All done" })).unwrap();
    assert!(shop.waiting().is_empty() && shop.posted(NoticeKind::Result).is_empty());
    shop.end("pm");
    shop.drain();
    has(shop.result(), "Used 200 tokens in 2 turns");
}

#[test]
fn the_result_comes_even_if_the_worktrees_cannot_be_removed() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.hand_in("web", "page", "A form");
    shop.end_as("close", json!({ "outcome": "failed", "cause": "permission denied" }));
    has(shop.result(), "is complete");
    has(shop.result(), "Not cleaned up: permission denied");
}

#[test]
fn a_resumed_run_goes_on_from_the_branch_and_the_kept_work() {
    let mut shop = Shop::running(plain(), json!([task("web"), task("api")]));
    shop.deliver("web", "page", "A form");
    shop.write("api", "route", "Half");
    shop.command("stop r0001").unwrap();
    shop.drain();
    // This one ends before it has a branch, and must pass on what it was given.
    shop.command("resume r0001").unwrap();
    shop.end_as("open", json!({ "outcome": "failed", "cause": "the name is taken" }));
    shop.drain();
    shop.command("resume r0002").unwrap();
    shop.drain();
    has(&shop.command("diff t0005").unwrap(), "+A form");
    shop.deliver("api", "tests", "Some");
    assert_eq!(
        [shop.on(BRANCH), shop.on("troupe/r0003")],
        ["page=A form", "page=A form route=Half tests=Some"]
    );
    has(shop.posted(NoticeKind::Result)[2], "3 files changed");
}

#[test]
fn a_run_is_not_resumed_in_a_project_that_its_team_has_lost() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.command("stop r0001").unwrap();
    shop.drain();
    shop.reconfigure(peers(json!({})));
    refused(shop.command("resume r0001"), "which teams.dev.projects no longer lists");
}

#[test]
fn pruning_leaves_no_record_and_waits_for_a_shipment() {
    let mut shop = Shop::finished();
    shop.command("ship r0001").unwrap();
    let prune = calls::prune(shop.now.plus(DAY), None);
    assert_eq!(shop.send(prune.clone()).unwrap()["runs"], 0);
    shop.drain();
    assert_eq!(shop.send(prune).unwrap()["runs"], 1);
    assert_eq!(shop.store.archived.keys().next(), None);
    assert!(shop.command("diff r0001").is_err() && shop.command("ship r0001").is_err());
}

#[test]
fn a_resumed_run_keeps_its_tasks_diffs_when_the_old_run_is_pruned() {
    let mut shop = Shop::running(plain(), json!([task("web"), task("api")]));
    shop.deliver("web", "page", "A form");
    shop.command("stop r0001").unwrap();
    shop.drain();
    shop.command("resume r0001").unwrap();
    shop.drain();
    let prune = calls::prune(shop.now.plus(DAY), None);
    assert_eq!(shop.send(prune.clone()).unwrap()["runs"], 1);
    has(&shop.command("diff t0003").unwrap(), "+A form");
    shop.deliver("api", "route", "POST");
    assert_eq!(shop.send(prune).unwrap()["runs"], 1);
    assert_eq!(shop.store.archived.keys().next(), None);
}

#[test]
fn dropping_work_that_failed_verify_does_not_complete_the_run() {
    let mut shop = Shop::running(plain(), json!([task("web"), task("api")]));
    shop.deliver("web", "page", "A form");
    shop.deliver("api", "route", "bug");
    shop.set("requester", "t0002", "CANCELED").unwrap();
    shop.drain();
    has(shop.result(), "was canceled: t0002 (api) was canceled without having passed its gate");
}

#[test]
fn work_that_was_merged_and_then_dropped_is_named_as_being_on_the_branch() {
    let mut shop = Shop::running(plain(), json!([task("web"), task("api")]));
    shop.deliver("web", "__init__.py", "A form");
    shop.set("requester", "t0001", "REVISION_REQUESTED").unwrap();
    shop.set("requester", "t0001", "CANCELED").unwrap();
    shop.deliver("api", "route", "POST");
    let warning = "The branch has work of tasks that were not completed in the end: t0001.";
    has(shop.result(), warning);
    has(shop.result(), "- `__init__.py` (+1 -0)");
    shop.command("ship r0001").unwrap();
    assert!(shop.effects.iter().any(|effect| json!(effect)["job"]["body"].to_string().contains(warning)));
}

#[test]
fn an_approvers_worktree_is_seen_to_again_after_its_turn_has_failed() {
    let mut shop = Shop::running(gated(json!({ "approver": "qa" })), json!([task("web")]));
    shop.deliver("web", "page", "A form");
    shop.crash("qa");
    shop.advance(10_000);
    assert_eq!(shop.waiting(), "prepare");
    shop.drain();
    shop.report("qa", json!({ "status": "COMPLETED" }));
    shop.drain();
    assert_eq!(shop.on(BRANCH), "page=A form");
    lacks(shop.result(), "not merged");
}
