//! A check that fails through no author's fault.

use serde_json::{Value, json};
use troupe_core::{CheckOutcome, calls};

use crate::shop::*;

/// web has handed in sound work on a base that fails.
fn on_a_failing_base() -> Shop {
    let mut shop = Shop::new(plain());
    shop.repository.commit_on("main", "old", "bug");
    shop.start(json!([task("web")]));
    shop.drain();
    shop.deliver("web", "page", "A form");
    shop
}

fn resume(shop: &mut Shop) {
    shop.command("resume r0001").unwrap();
    shop.drain();
    assert_eq!(shop.files_of("web")["page"], "A form");
    shop.finish("web", "Done");
    shop.drain();
}

#[test]
fn a_base_that_already_fails_is_told_to_the_owner_and_not_to_the_author() {
    let mut shop = on_a_failing_base();
    has(shop.result(), "projects.shop.verify already fails in a clean checkout of main");
    has(shop.result(), "kept on troupe/r0001-t0001");
    assert_eq!((shop.wakes.len(), shop.commits_on(BRANCH)), (1, 1));
    assert_eq!(shop.task("t0001")["status"], "CANCELED");
}

#[test]
fn after_the_owner_has_fixed_the_base_the_kept_work_lands() {
    let mut shop = on_a_failing_base();
    shop.repository.commit_on("main", "old", "fixed");
    resume(&mut shop);
    assert_eq!([shop.status("r0002"), shop.on("troupe/r0002")], ["COMPLETED", "old=fixed page=A form"]);
}

#[test]
fn resumed_as_it_is_the_failure_is_the_authors_to_fix() {
    let mut shop = on_a_failing_base();
    resume(&mut shop);
    has(&shop.turn("web").message, "The branch failed before your change too");
    shop.deliver("web", "old", "fixed");
    assert_eq!(shop.status("r0002"), "COMPLETED");
}

#[test]
fn a_new_command_is_tried_on_the_base_again() {
    let mut shop = on_a_failing_base();
    shop.reconfigure(with_project(plain(), json!({ "verify": ["other"] })));
    resume(&mut shop);
    has(shop.run("r0002")["reason"].as_str().unwrap(), "already fails");

    let mut shop = Shop::running(plain(), json!([task("web"), task("api")]));
    shop.deliver("web", "page", "ugly");
    shop.reconfigure(with_project(plain(), json!({ "verify": ["lint"] })));
    shop.deliver("api", "route", "POST");
    has(shop.result(), "already fails in a clean checkout of troupe/r0001");
}

#[test]
fn the_base_is_checked_once_however_often_the_work_fails() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.deliver("web", "page", "bug");
    shop.deliver("web", "page", "another bug");
    assert_eq!((shop.times_done("test"), shop.wakes.len()), (3, 3));
}

#[test]
fn a_verify_that_cannot_start_is_no_pass_and_no_revision() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.hand_in("web", "page", "A form");
    let check = shop.until("test");
    shop.send(calls::check_ended(&check.id, CheckOutcome::NotStarted, "test: not found")).unwrap();
    shop.drain();
    has(shop.result(), "the verify command could not start (test: not found)");
    assert_eq!((shop.wakes.len(), shop.on(BRANCH)), (1, String::new()));
}

#[test]
fn a_script_that_starts_on_the_base_and_not_on_the_work_is_the_authors_to_mend() {
    for starts_on_base in [true, false] {
        let config = with_project(plain(), json!({ "verify": ["./test"] }));
        let mut shop = Shop::running(config, json!([task("web")]));
        shop.hand_in("web", "page", "A form");
        for outcome in [
            CheckOutcome::NotStarted,
            if starts_on_base { CheckOutcome::Passed } else { CheckOutcome::NotStarted },
        ] {
            let check = shop.until("./test");
            shop.send(calls::check_ended(&check.id, outcome, "EACCES")).unwrap();
        }
        shop.drain();
        match starts_on_base {
            true => has(&shop.turn("web").message, "It could not start: EACCES"),
            false => has(shop.result(), "the verify command could not start (EACCES)"),
        }
    }
}

#[test]
fn work_that_breaks_setup_does_not_land_though_there_is_no_verify() {
    let config = with_project(plain(), json!({ "verify": null, "setup": ["install"] }));
    let mut shop = Shop::running(config, json!([task("web")]));
    shop.hand_in("web", "page", "A form");
    shop.end_as("stage", json!({ "outcome": "setup_failed", "output": "stale lock file" }));
    shop.drain();
    has(&shop.turn("web").message, "stale lock file");
    assert_eq!(shop.on(BRANCH), "");
}

#[test]
fn a_verify_that_never_reports_has_failed() {
    let mut shop = Shop::running(with_project(plain(), json!({ "timeout": 60 })), json!([task("web")]));
    shop.hand_in("web", "page", "A loop");
    let check = shop.until("test");
    shop.advance(70 * SECOND);
    shop.complete(&check);
    shop.drain();
    has(&shop.turn("web").message, "The command timed out");
    assert_eq!(shop.on(BRANCH), "");
}

#[test]
fn a_setup_that_fails_is_the_authors_fault_only_if_it_works_without_the_change() {
    let failed = || -> Value { json!({ "outcome": "setup_failed", "output": "no such package" }) };
    for fails_on_base in [false, true] {
        let mut shop =
            Shop::running(with_project(plain(), json!({ "setup": ["install"] })), json!([task("web")]));
        shop.hand_in("web", "packages", "left-pad");
        shop.end_as("stage", failed());
        if fails_on_base {
            shop.end_as("stage", failed());
        }
        shop.drain();
        match fails_on_base {
            true => has(shop.result(), "projects.shop.setup already fails"),
            false => has(&shop.turn("web").message, "The project's setup command failed on your work"),
        }
    }
}
