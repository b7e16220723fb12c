//! When a worktree is made, and when it is committed.

use serde_json::json;

use crate::shop::*;

#[test]
fn nobody_is_woken_before_the_branch_and_the_worktree_are_there() {
    let mut shop = Shop::new(plain());
    shop.start(json!([task("web")]));
    has(&shop.command("why t0001").unwrap(), "waits for its worktree");
    let prepare = shop.until("prepare");
    assert!(shop.wakes.is_empty());
    shop.complete(&prepare);
    assert_eq!(shop.folder("web"), "/trees/r0001-test/t0001");
}

#[test]
fn no_more_worktrees_are_made_than_members_can_use() {
    let config = in_shop(peers(json!({ "members": { "web": { "max_parallel": 2 } } })));
    let tasks = Vec::from_iter((0..6).map(|name| merged(task("web"), json!({ "name": format!("n{name}") }))));
    let mut shop = Shop::running(config, json!(tasks));
    assert_eq!((shop.times_done("prepare"), shop.running.len()), (2, 2));
    shop.hand_in("web", "page", "A form");
    assert_eq!(
        shop.waiting(),
        "commit prepare",
        "a check has a folder of its own, so web need not wait for it"
    );
}

#[test]
fn a_task_starts_from_the_work_that_it_depends_on() {
    let mut shop = Shop::running(plain(), json!([task("api"), after("web", &["api"])]));
    shop.hand_in("api", "route", "POST /login");
    let advance = shop.until("advance");
    assert_eq!([shop.status("t0001"), shop.status("t0002"), shop.waiting()], ["IN_REVIEW", "BLOCKED", ""]);
    shop.complete(&advance);
    shop.drain();
    assert_eq!(shop.files_of("web")["route"], "POST /login");
}

#[test]
fn the_commit_waits_for_the_end_of_the_authors_turn() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    has(shop.set("web", "t0001", "COMPLETED").unwrap()["note"].as_str().unwrap(), "waits to be committed");
    assert_eq!(shop.waiting(), "");
    shop.write("web", "page", "Written late");
    shop.end("web");
    shop.drain();
    assert_eq!(shop.on(BRANCH), "page=Written late");
}

#[test]
fn the_commit_waits_for_an_approver_who_is_still_in_the_folder() {
    let mut shop = Shop::running(gated(json!({ "approver": "qa" })), json!([task("web")]));
    shop.deliver("web", "page", "A form");
    shop.set("qa", "t0001", "REVISION_REQUESTED").unwrap();
    shop.drain();
    shop.hand_in("web", "page", "A better form");
    assert_eq!(shop.waiting(), "");
    shop.end("qa");
    assert_eq!(shop.waiting(), "commit");
}

#[test]
fn a_task_cannot_be_taken_up_from_another_tasks_folder() {
    let mut shop =
        Shop::running(plain(), json!([task("web"), merged(task("web"), json!({ "name": "next" }))]));
    refused(shop.set("web", "t0002", "WORKING"), "is done in a folder of its own");
    shop.set("web", "t0001", "INPUT_REQUIRED").unwrap();
    assert_eq!(shop.set("web", "t0001", "WORKING").unwrap()["status"], "WORKING");
}

#[test]
fn a_retry_and_another_assignee_go_on_in_the_same_worktree() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.write("web", "page", "Half");
    shop.crash("web");
    shop.advance(60 * SECOND);
    shop.drain();
    assert_eq!((shop.wakes.len(), &*shop.files_of("web")["page"]), (2, "Half"));
    shop.update("requester", "t0001", json!({ "assign_to": "api" })).unwrap();
    shop.drain();
    assert_eq!(shop.files_of("api")["page"], "Half");
}

#[test]
fn the_lead_reads_in_a_shared_worktree_that_follows_the_branch() {
    let mut shop = Shop::running(in_shop(led(json!({}))), json!([]));
    assert_eq!(shop.folder("pm"), "/trees/r0001-test/shared");
    has(&shop.turn("pm").system, "only for reading");
    shop.create("pm", json!({ "assign_to": "web" })).unwrap();
    shop.end("pm");
    shop.drain();
    shop.deliver("web", "page", "A form");
    assert_eq!(shop.files_of("pm")["page"], "A form");
    has(&shop.turn("pm").message, "Files changed: page (+1 -0)");
}
