//! Work that waits for an approver, while the branch goes on.

use serde_json::json;
use troupe_core::NoticeKind;

use crate::shop::*;

/// Both tasks have passed alone, and wait for a person.
fn both_waiting(page: &str, route: &str) -> Shop {
    let mut shop = Shop::running(gated(json!({ "approver": "human" })), json!([task("web"), task("api")]));
    shop.deliver("web", "page", page);
    shop.deliver("api", "route", route);
    assert_eq!((shop.posted(NoticeKind::Question).len(), shop.on(BRANCH)), (2, String::new()));
    shop
}

fn approve(shop: &mut Shop, task: &str) -> String {
    let reply = shop.command(&format!("approve {task}")).unwrap();
    shop.drain();
    reply
}

#[test]
fn an_approval_does_not_hold_the_branch_and_work_is_verified_again_if_that_has_moved() {
    let mut shop = both_waiting("A form", "POST");
    approve(&mut shop, "t0002");
    assert_eq!((shop.on(BRANCH), shop.times_done("test")), ("route=POST".into(), 2));
    approve(&mut shop, "t0001");
    assert_eq!((shop.on(BRANCH), shop.times_done("test")), ("page=A form route=POST".into(), 3));
    assert_eq!(shop.posted(NoticeKind::Question).len(), 2, "nobody is asked twice");
}

#[test]
fn approved_work_that_no_longer_passes_goes_back_and_needs_a_new_approval() {
    let mut shop = both_waiting("clash", "clash");
    approve(&mut shop, "t0002");
    lacks(&approve(&mut shop, "t0001").to_lowercase(), "complete");
    has(&shop.turn("web").message, "1 failed");
    shop.deliver("web", "page", "fits");
    assert_eq!([shop.status("t0001"), shop.on(BRANCH)], ["IN_REVIEW", "route=clash"]);
    approve(&mut shop, "t0001");
    assert_eq!(shop.on(BRANCH), "page=fits route=clash");
}

#[test]
fn rejected_work_never_lands() {
    let mut shop = both_waiting("A form", "POST");
    shop.command("reject t0001 Not like that").unwrap();
    approve(&mut shop, "t0002");
    shop.command("stop r0001").unwrap();
    shop.drain();
    assert_eq!(shop.on(BRANCH), "route=POST");
    has(&shop.on("troupe/r0001-t0001"), "page=A form");
}

#[test]
fn what_an_approver_writes_in_the_folder_does_not_land() {
    let mut shop = Shop::running(gated(json!({ "approver": "qa" })), json!([task("web")]));
    shop.deliver("web", "page", "A form");
    shop.write("qa", "page", "bug");
    assert_eq!(shop.set("qa", "t0001", "COMPLETED").unwrap()["status"], "IN_REVIEW");
    shop.drain();
    shop.end("qa");
    shop.drain();
    assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["COMPLETED", "page=A form"]);
}

#[test]
fn work_cannot_be_approved_before_it_has_been_verified() {
    let mut shop = Shop::running(gated(json!({ "approver": "human" })), json!([task("web")]));
    shop.hand_in("web", "page", "A form");
    shop.until("test");
    assert!(shop.command("approve t0001").is_err());
    refused(shop.set("requester", "t0001", "COMPLETED"), "waits to be committed, merged");
}

#[test]
fn work_lands_when_its_approver_is_taken_out_of_the_config() {
    let mut shop = both_waiting("A form", "POST");
    shop.reconfigure(plain());
    shop.drain();
    assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["COMPLETED", "page=A form route=POST"]);
}
