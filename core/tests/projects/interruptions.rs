//! Restarts, edits of the config, stops and deadlines, at every step of a run.

use serde_json::{Value, json};
use troupe_core::{Effect, WakeReason};

use crate::shop::*;

fn config() -> Value {
    with_workflow(
        json!({ "timeout": 1000, "gates": { "COMPLETED": { "verify": ["lint"], "approver": "qa" } } }),
    )
}

/// Members do their part, and api mends its file if that is sent back. Gives the host's next job.
fn play_to_next_job(shop: &mut Shop) -> Option<Job> {
    while let Some(turn) = shop.running.first().cloned() {
        let has_seen_page = shop.files_of(&turn.member).contains_key("page");
        match &*turn.member {
            _ if turn.reason == WakeReason::Review => {
                drop(shop.report("qa", json!({ "status": "COMPLETED" })))
            }
            "web" => shop.hand_in("web", "page", "clash"),
            _ => shop.hand_in("api", "route", if has_seen_page { "fits" } else { "clash" }),
        }
    }
    shop.next_job()
}

fn play_out(shop: &mut Shop) {
    while let Some(job) = play_to_next_job(shop) {
        shop.complete(&job);
    }
}

/// Plays the same run once for each of its jobs, and gives that job to `interrupt`.
fn at_every_job(interrupt: impl Fn(&mut Shop, &Job), judge: impl Fn(&mut Shop)) {
    for before in 0.. {
        let mut shop = Shop::new(config());
        shop.start(json!([task("web"), task("api")]));
        for _ in 0..before {
            let job = play_to_next_job(&mut shop).unwrap();
            shop.complete(&job);
        }
        let Some(job) = play_to_next_job(&mut shop) else { return assert!(before > 20) };
        println!("at job {before}, {}", job.name);
        interrupt(&mut shop, &job);
        play_out(&mut shop);
        shop.require_nothing_live();
        judge(&mut shop);
    }
}

fn both_landed_once(shop: &mut Shop) {
    has(shop.result(), "is complete");
    assert_eq!((shop.on(BRANCH), shop.commits_on(BRANCH)), ("page=clash route=fits".into(), 2));
}

#[test]
fn a_kill_before_a_job_is_done_loses_nothing() {
    at_every_job(|shop, _| shop.kill(), both_landed_once);
}

#[test]
fn a_kill_between_a_job_and_its_report_merges_nothing_twice() {
    let interrupt = |shop: &mut Shop, job: &Job| {
        let late = shop.carry_out(job);
        shop.kill();
        let stored = shop.store.live.clone();
        shop.send(late).unwrap();
        assert_eq!(shop.store.live, stored, "the report is of an earlier try");
    };
    at_every_job(interrupt, both_landed_once);
}

#[test]
fn a_report_that_comes_twice_counts_once() {
    let interrupt = |shop: &mut Shop, job: &Job| {
        let report = shop.carry_out(job);
        shop.send(report.clone()).unwrap();
        let before = (shop.store.live.clone(), shop.effects.len());
        shop.send(report).unwrap();
        assert_eq!((shop.store.live.clone(), shop.effects.len()), before);
    };
    at_every_job(interrupt, both_landed_once);
}

#[test]
fn an_error_in_the_config_only_delays_the_run() {
    for is_killed in [false, true] {
        let interrupt = |shop: &mut Shop, job: &Job| {
            let report = shop.carry_out(job);
            shop.config = with_project(config(), json!({ "verfy": [] }));
            let broken = shop.config.clone();
            if is_killed {
                shop.kill()
            } else {
                shop.reconfigure(broken)
            }
            shop.send(report).unwrap();
            shop.drain();
            shop.advance(DAY);
            assert!(shop.running.is_empty());
            shop.reconfigure(config());
        };
        at_every_job(interrupt, both_landed_once);
    }
}

#[test]
fn gates_and_verify_can_be_taken_out_of_the_config() {
    let interrupt = |shop: &mut Shop, job: &Job| {
        shop.reconfigure(with_project(plain(), json!({ "verify": null })));
        shop.complete(job);
    };
    at_every_job(interrupt, |shop| {
        has(shop.result(), "is complete");
        assert_eq!(shop.commits_on(BRANCH), 2);
    });
}

/// All that a member wrote is on some branch, and the run's own never has the two files that clash.
fn nothing_is_lost(shop: &mut Shop) {
    has(shop.result(), "tokens in");
    let everything = String::from_iter(shop.repository.branches.keys().map(|branch| shop.on(branch)));
    for (member, file) in [("web", "page="), ("api", "route=")] {
        assert_eq!(everything.contains(file), shop.woken().contains(&member), "{everything}");
    }
    assert_ne!(shop.on(BRANCH), "page=clash route=clash");
}

#[test]
fn a_run_that_is_stopped_hands_over_once_and_can_be_resumed() {
    for is_killed in [false, true] {
        let interrupt = |shop: &mut Shop, job: &Job| {
            let report = shop.carry_out(job);
            assert_eq!(shop.command("stop r0001").is_ok(), job.name != "close");
            if is_killed {
                shop.kill();
            }
            shop.send(report).unwrap();
        };
        at_every_job(interrupt, |shop| {
            nothing_is_lost(shop);
            if shop.status("r0001") == "CANCELED" {
                shop.command("resume r0001").unwrap();
                play_out(shop);
                assert_eq!(
                    [shop.status("r0002"), shop.on("troupe/r0002")],
                    ["COMPLETED", "page=clash route=fits"]
                );
                assert_eq!(shop.commits_on("troupe/r0002"), 2);
            }
        });
    }
}

#[test]
fn a_run_that_times_out_or_loses_its_team_hands_over_once() {
    for is_timeout in [true, false] {
        let interrupt = |shop: &mut Shop, job: &Job| {
            let report = shop.carry_out(job);
            if is_timeout {
                shop.advance(1001 * SECOND)
            } else {
                shop.reconfigure(json!({}))
            }
            shop.send(report).unwrap();
        };
        at_every_job(interrupt, nothing_is_lost);
    }
}

#[test]
fn a_task_is_either_canceled_or_on_the_branch() {
    let interrupt = |shop: &mut Shop, job: &Job| {
        let report = shop.carry_out(job);
        shop.set("requester", "t0001", "CANCELED").ok();
        shop.send(report).unwrap();
    };
    at_every_job(interrupt, |shop| {
        assert_eq!(shop.on(BRANCH).contains("page="), shop.status("t0001") == "COMPLETED");
        assert_eq!(shop.status("t0002"), "COMPLETED");
    });
}

#[test]
fn worktrees_are_not_removed_under_a_job_that_was_stopped() {
    let mut shop = Shop::new(plain());
    shop.start(json!([task("web")]));
    let prepare = shop.until("prepare");
    shop.command("stop r0001").unwrap();
    assert!(matches!(shop.effects.last(), Some(Effect::CancelGit { id, .. }) if *id == prepare.id));
    assert_eq!(shop.waiting(), "");
    refused(shop.command("resume r0001"), "still putting its work on branches");
    shop.complete(&prepare);
    assert_eq!((shop.waiting(), shop.wakes.len()), ("close".into(), 0));
}

#[test]
fn work_that_was_paid_for_lands_before_the_budget_ends_the_run() {
    let config = with_workflow(json!({ "budget": { "max_turns": 1 } }));
    let mut shop = Shop::running(config, json!([task("web"), task("api")]));
    shop.deliver("web", "page", "A form");
    assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["CANCELED", "page=A form"]);
    has(shop.result(), "/team ship r0001");
}
