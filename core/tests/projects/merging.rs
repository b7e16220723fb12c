//! The way from a hand-in to the run's branch.

use serde_json::json;
use troupe_core::WakeReason;

use crate::shop::*;

fn pair() -> Shop {
    Shop::running(plain(), json!([task("web"), task("api")]))
}

#[test]
fn work_is_committed_merged_and_verified_before_the_branch_moves() {
    let shop = Shop::finished();
    assert_eq!(shop.done, ["open", "prepare", "commit", "merge", "stage", "test", "advance", "close"]);
    assert_eq!([shop.on(BRANCH), shop.on("main")], ["page=A form", ""]);
    shop.require_nothing_live();
}

#[test]
fn of_two_changes_that_pass_alone_and_fail_together_one_is_sent_back() {
    let mut shop = pair();
    shop.hand_in("web", "page", "clash");
    shop.hand_in("api", "route", "clash");
    shop.drain();
    assert_eq!([shop.status("t0001"), shop.on(BRANCH)], ["COMPLETED", "page=clash"]);
    assert_eq!(shop.times_done("test"), 2, "the branch is known to pass");
    let turn = shop.turn("api");
    assert_eq!(turn.reason, WakeReason::Revision);
    has(&turn.message, "failed on your work, merged with the run's branch");
    has(&turn.message, "1 failed");
    assert_eq!(shop.files_of("api")["page"], "clash", "its author can see the failure");
    shop.deliver("api", "route", "fits");
    assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["COMPLETED", "page=clash route=fits"]);
    assert_eq!(shop.commits_on(BRANCH), 2);
}

#[test]
fn one_task_at_a_time_is_merged_and_verified() {
    let mut shop = pair();
    shop.hand_in("web", "page", "A form");
    shop.hand_in("api", "route", "POST");
    shop.drain();
    let each = ["merge", "stage", "test", "advance"];
    assert_eq!(shop.done[5..13], [each, each].concat());
}

#[test]
fn a_conflict_goes_back_with_its_files_until_the_markers_are_gone() {
    let mut shop = pair();
    shop.deliver("web", "page", "Blue");
    shop.deliver("api", "page", "Red");
    has(&shop.turn("api").message, "conflicts with work that has reached the run's branch, in: page");
    has(&shop.turn("api").message, "## Files with conflicts\npage");
    shop.finish("api", "Done, I think");
    shop.drain();
    has(&shop.turn("api").message, "still has conflict markers");
    assert_eq!(shop.on(BRANCH), "page=Blue");
    shop.deliver("api", "page", "Purple");
    assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["COMPLETED", "page=Purple"]);
}

#[test]
fn work_that_changes_nothing_needs_no_verify_and_no_commit() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.finish("web", "Nothing to do");
    shop.drain();
    assert_eq!(shop.done, ["open", "prepare", "commit", "merge", "close"]);
    has(shop.result(), "from main: no file changed");
    lacks(shop.result(), "/team ship");
}

#[test]
fn a_commit_that_someone_adds_meanwhile_is_kept_and_verified_with_the_work() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.hand_in("web", "page", "A form");
    let advance = shop.until("advance");
    shop.repository.commit_on(BRANCH, "notes", "Mine");
    shop.complete(&advance);
    shop.drain();
    assert_eq!((shop.on(BRANCH), shop.times_done("test")), ("notes=Mine page=A form".into(), 2));
    has(shop.result(), "verify (test) passed");
}

#[test]
fn the_teams_verify_runs_after_the_projects_in_the_same_checkout() {
    let mut shop =
        Shop::running(gated(json!({ "verify": ["lint"], "verify_cwd": "web" })), json!([task("web")]));
    shop.hand_in("web", "page", "ugly");
    let lint = shop.until("lint");
    let cwd = "/trees/r0001-test/verify/web".into();
    assert_eq!(
        (&lint.work, shop.times_done("test")),
        (&Work::Check { command: vec!["lint".into()], cwd }, 1)
    );
    shop.complete(&lint);
    shop.drain();
    has(&shop.turn("web").message, "The team's verify command failed");
    assert_eq!(shop.on(BRANCH), "");
    shop.deliver("web", "page", "neat");
    assert_eq!(
        (shop.on(BRANCH), shop.times_done("test"), shop.times_done("lint")),
        ("page=neat".into(), 2, 2)
    );
}

#[test]
fn a_completed_task_that_is_revised_lands_a_second_commit() {
    let mut shop = pair();
    shop.deliver("web", "page", "A form");
    shop.set("requester", "t0001", "REVISION_REQUESTED").unwrap();
    shop.drain();
    shop.deliver("web", "page", "Two forms");
    assert_eq!((shop.on(BRANCH), shop.commits_on(BRANCH)), ("page=Two forms".into(), 2));
}

#[test]
fn work_that_keeps_failing_uses_up_the_rounds_and_is_kept_apart() {
    let mut shop = Shop::running(with_workflow(json!({ "max_rounds": 1 })), json!([task("web")]));
    shop.deliver("web", "page", "bug");
    shop.deliver("web", "page", "another bug");
    has(shop.result(), "workflow.max_rounds");
    has(shop.result(), "kept on troupe/r0001-t0001");
    assert_eq!([shop.on(BRANCH), shop.on("troupe/r0001-t0001")], ["", "page=another bug"]);
}
