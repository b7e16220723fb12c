//! A run's one progress message.

use serde_json::{Value, json};
use troupe_core::{NoticeKind, TurnOutcome, calls};

use crate::harness::*;
use crate::rich_chat::{Chat, rich};

fn team() -> Value {
    rich(peers(json!({ "notify": "all" })))
}

fn two_tasks() -> Chat {
    Chat::running(team(), json!([task("web"), after("api", &["web"])]))
}

#[track_caller]
fn the_message(chat: &Chat) -> &str {
    let progress = chat.of_kind(NoticeKind::Progress);
    assert_eq!(progress.len(), 1);
    &progress[0].text
}

#[test]
fn it_follows_the_run_across_a_restart_and_the_result_is_a_new_post() {
    let mut chat = two_tasks();
    assert_eq!(
        the_message(&chat),
        "dev r0001 is working: Build the login\n🔧 t0001 Work for web (web, working)\n\
         ⏳ t0002 Work for api (api, to do)\n0 of 2 tasks completed. Time: under a minute."
    );
    chat.wait(130);
    has(the_message(&chat), "Time: 2 minutes.");
    let turn = chat.running.remove(0);
    chat.update("web", "t0001", json!({ "status": "COMPLETED", "result": "A form" })).unwrap();
    chat.send(calls::turn_ended(&turn.id, TurnOutcome::Ok, "", 100).usd(0.25)).unwrap();
    chat.running.clear();
    chat.restart(team(), 60 * SECOND);
    chat.wait(15);
    has(the_message(&chat), "✅ t0001 Work for web (web, done)\n🔧 t0002");
    has(the_message(&chat), "Cost: at least $0.25.");

    chat.finish("api", "A server");
    chat.wait(20);
    has(the_message(&chat), "dev r0001 has finished");
    has(the_message(&chat), "2 of 2 tasks completed. Time: 3 minutes.");
    assert_eq!((chat.messages.len(), chat.of_kind(NoticeKind::Result).len()), (2, 1));
    assert_eq!(chat.engine.next_deadline(), None);
    assert!(chat.store.records().all(|row| row.kind != "progress_message"));
}

#[test]
fn the_runs_of_one_chat_share_its_edits_and_each_message_fits_one_post() {
    let mut chat = Chat::new(rich(peers(json!({ "members": { "web": { "max_parallel": 4 } } }))));
    for run in 0..4 {
        let item = |n| json!({ "description": format!("Item {run}.{n} {}", "long ".repeat(40)), "assign_to": "web" });
        let start = json!({ "action": "start", "goal": format!("Goal {run}"), "tasks": Vec::from_iter((0..40).map(item)) });
        chat.call("requester", "team_run", start).unwrap();
    }
    let began = chat.now;
    while !chat.running.is_empty() {
        chat.finish("web", "Done");
        chat.wait(1);
        for shown in chat.of_kind(NoticeKind::Progress) {
            assert!(shown.text.chars().count() <= 1500 && shown.text.lines().count() <= 15);
        }
    }
    chat.wait(30);
    let progress = chat.of_kind(NoticeKind::Progress);
    assert!(progress.len() == 4 && progress.iter().all(|shown| shown.text.contains("40 of 40")));
    assert!(progress.iter().all(|it| it.edited_at.windows(2).all(|pair| pair[1].since(pair[0]) >= 5000)));
    let edits = Vec::from_iter(progress.iter().flat_map(|it| &it.edited_at).map(|at| at.since(began) / 1000));
    let busiest =
        (0..200).map(|from| edits.iter().filter(|at| (from..from + 60).contains(*at)).count()).max();
    assert!((6..=15).contains(&busiest.unwrap()), "{edits:?}");
}

#[test]
fn a_run_that_waits_for_a_person_is_not_edited_meanwhile() {
    let mut chat = two_tasks();
    chat.report("web", json!({ "status": "INPUT_REQUIRED", "message": "Which port?" }));
    chat.wait(10);
    has(the_message(&chat), "dev r0001 waits for a person");
    has(the_message(&chat), "Started on Thu 2026-01-01 00:00 UTC.");
    assert_eq!((chat.of_kind(NoticeKind::Question).len(), chat.engine.next_deadline()), (1, None));
}

#[test]
fn an_edit_that_fails_holds_nothing_up_and_the_latest_text_arrives() {
    let mut chat = two_tasks();
    chat.finish("web", "A form");
    chat.advance(5 * SECOND);
    assert_eq!(chat.report_next("failed")["edits"], "0");
    lacks(&chat.command("status").unwrap(), "A post");
    chat.finish("api", "A server");
    chat.deliver();
    assert_eq!(chat.of_kind(NoticeKind::Result).len(), 1);
    chat.advance(2 * SECOND);
    chat.report_next("abandoned");
    chat.restart(team(), DAY);
    chat.wait(10);
    has(the_message(&chat), "2 of 2 tasks completed");
}

#[test]
fn a_message_that_is_gone_or_unknown_gives_way_to_notices() {
    for outcome in ["refused", "abandoned", "sent"] {
        let mut chat = Chat::new(team());
        chat.start(json!([task("web"), after("api", &["web"])]));
        if outcome == "refused" {
            chat.deliver();
            chat.advance(60 * SECOND);
        }
        chat.report_next(outcome);
        chat.finish("web", "A form");
        chat.wait(70);
        has(&chat.messages.last().unwrap().text, "web finished t0001");
        chat.finish("api", "A server");
        chat.wait(10);
        assert!(chat.messages.iter().all(|shown| shown.edited_at.is_empty()));
        assert!(chat.store.records().all(|row| row.kind != "progress_message"));
    }
}

#[test]
fn a_team_that_reports_only_its_result_has_none() {
    let chat = Chat::running(rich(peers(json!({ "notify": "result" }))), json!([task("web")]));
    assert!(chat.messages.is_empty());
}
