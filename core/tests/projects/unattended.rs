//! Schedules, queues, outages and waits in a project.

use serde_json::{Value, json};
use troupe_core::{NoticeKind, TurnOutcome, calls};

use crate::shop::*;

const NOTHING: &str = "NOTHING_TO_REPORT";

fn nightly(config: Value) -> Shop {
    let tidy = json!({ "cron": "@daily", "team": "dev", "goal": "Tidy up", "to": "telegram:-1001" });
    let mut shop = Shop::new(merged(config, json!({ "schedules": { "tidy": tidy } })));
    shop.kill();
    shop.advance(DAY);
    shop.drain();
    shop
}

#[test]
fn a_scheduled_run_is_silent_only_if_it_changed_no_file() {
    for has_changed in [false, true] {
        let mut shop = nightly(plain());
        if has_changed {
            shop.write("web", "page", "A form");
        }
        shop.finish("web", NOTHING);
        shop.drain();
        assert_eq!(shop.send(calls::run("r0001")).unwrap()["status"], "COMPLETED");
        assert_eq!(shop.notices.len(), usize::from(has_changed));
        shop.notices.iter().for_each(|(_, text)| has(text, BRANCH));
        assert!(shop.repository.worktrees.is_empty());
    }
}

#[test]
fn a_queued_run_touches_the_repository_only_when_it_begins() {
    let mut shop = Shop::running(in_shop(peers(json!({ "max_runs": 1 }))), json!([task("web")]));
    for _ in 0..2 {
        shop.start(json!([task("api")]));
    }
    assert_eq!(shop.waiting(), "");
    shop.command("stop r0002").unwrap();
    shop.drain();
    shop.deliver("web", "page", "A form");
    shop.deliver("api", "server", "A route");
    assert_eq!(Vec::from_iter(shop.repository.branches.keys()), ["main", BRANCH, "troupe/r0003"]);
    assert_eq!(shop.posted(NoticeKind::Result).len(), 3);
    shop.require_nothing_live();
}

#[test]
fn files_outlast_an_outage_a_wait_and_a_days_budget_with_a_restart_in_each() {
    let mut shop =
        Shop::running(with_workflow(json!({ "budget": { "per_month": 1 } })), json!([task("web")]));
    for cause in ["outage", "wait", "budget"] {
        shop.write("web", cause, "kept");
        let turn = shop.turn("web");
        match cause {
            "outage" => shop.end_turn(&turn, TurnOutcome::Error, "429 Try again in 2 days", 0),
            "wait" => drop(shop.report("web", json!({ "wait_seconds": 172_800, "message": "The build" }))),
            _ => {
                shop.running.clear();
                shop.send(calls::turn_ended(&turn.id, TurnOutcome::Ok, "", 9).usd(1.0)).unwrap();
            }
        }
        shop.drain();
        shop.kill();
        shop.drain();
        assert!(shop.running.is_empty(), "{cause}");
        while shop.running.is_empty() {
            let wait = shop.engine.next_deadline().expect("something is due").since(shop.now);
            shop.advance(wait);
            shop.drain();
        }
    }
    shop.deliver("web", "page", "A form");
    assert_eq!(shop.on(BRANCH), "budget=kept outage=kept page=A form wait=kept");
}

#[test]
fn a_key_is_refused_for_another_project() {
    let two = json!({ "projects": { "blog": { "path": "/repos/blog", "verify": ["test"] } }, "teams": { "dev": { "projects": ["shop", "blog"] } } });
    let mut shop = Shop::new(merged(plain(), two));
    let start =
        |project| json!({ "action": "start", "goal": "Tidy up", "key": "monday", "project": project });
    shop.call("requester", "team_run", start("shop")).unwrap();
    refused(shop.call("requester", "team_run", start("blog")), "belongs to r0001");
}
