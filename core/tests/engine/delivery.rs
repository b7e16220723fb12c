//! What a chat is sent, and what happens when it does not take it.

use serde_json::{Value, json};
use troupe_core::view::TaskStatus;
use troupe_core::{Effect, NoticeKind, Request, calls};

use crate::harness::*;

fn with_result(result: &str) -> World {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.confirms = false;
    world.finish("web", result);
    world
}

/// Reports on the last notice.
fn report(world: &mut World, fields: Value) {
    let is_notice = |effect: &&Effect| matches!(effect, Effect::Notify { .. });
    let id = &json!(world.effects.iter().rfind(is_notice).unwrap())["id"];
    let request = merged(json!({ "type": "notice_ended", "id": id }), fields);
    world.send(serde_json::from_value::<Request>(request).unwrap()).unwrap();
}

fn results_sent(world: &World) -> usize {
    world.posted(NoticeKind::Result).len()
}

#[test]
fn a_refused_result_shows_in_status_and_goes_on_from_its_last_part() {
    let mut world = with_result("Done");
    report(&mut world, json!({ "error": "HTTP 500", "parts_sent": 2 }));
    for status in ["status", "status r0001", "status dev", "posts"] {
        has(
            &world.command(status).unwrap(),
            "has failed 1 time since 2026-01-01 00:00 UTC, and will be tried again: HTTP 500",
        );
    }
    world.advance(2 * SECOND);
    report(&mut world, json!({ "error": "No connection" }));
    world.restart(peers(json!({})), DAY);
    assert_eq!(json!(world.effects.last())["parts_sent"], 2);
    report(&mut world, json!({}));
    lacks(&world.command("status").unwrap(), "A post");
}

#[test]
fn a_result_that_never_goes_through_is_kept_until_a_person_has_it_sent_again() {
    let mut world = with_result("Done");
    for _ in 0..300 {
        report(&mut world, json!({ "error": "bot was blocked" }));
        world.advance(300 * SECOND);
    }
    world.restart(peers(json!({})), 0);
    world.advance(7 * DAY);
    assert_eq!(results_sent(&world), 300);
    has(&world.command("status").unwrap(), "was given up: bot was blocked\n/team posts retry");
    assert_eq!(world.send(calls::chats()).unwrap()["unposted"][0]["of"], "r0001");

    assert_eq!(world.command("posts retry").unwrap(), "Sending 1 post again.");
    report(&mut world, json!({}));
    assert_eq!((results_sent(&world), world.command("posts").unwrap()), (301, "No post has failed.".into()));
}

#[test]
fn one_that_may_have_arrived_is_not_repeated_and_goes_when_dropped_or_after_a_month() {
    for is_dropped in [true, false] {
        let mut world = with_result("Done");
        report(&mut world, json!({ "error": "ECONNRESET", "outcome": "abandoned" }));
        world.advance(29 * DAY);
        has(&world.command("posts").unwrap(), "was given up");
        match is_dropped {
            true => assert_eq!(world.command("posts drop").unwrap(), "Deleted 1 post."),
            false => world.advance(DAY),
        }
        assert_eq!((results_sent(&world), world.engine.next_deadline()), (1, None));
    }
}

#[test]
fn another_chat_neither_sees_nor_drops_it() {
    let mut world = with_result("Done");
    report(&mut world, json!({ "error": "Gone", "outcome": "abandoned" }));
    let mut stranger = requester().in_chat("irc", "#elsewhere");
    (stranger.sender, stranger.owner) = (Some("mallory".into()), Some(false));
    let mut says = |args| world.send(calls::command(&stranger, "team", args, true)).unwrap()["text"].take();
    assert_eq!([says("posts"), says("posts drop")], ["No post has failed.", "No post has been given up."]);
    refused(world.send(calls::command(&requester(), "team", "posts drop", false)), "authorised");
}

#[test]
fn progress_is_tried_again_until_the_result_overtakes_it() {
    let mut world = World::new(peers(json!({ "notify": "all" })));
    world.confirms = false;
    world.start(json!([task("web")]));
    report(&mut world, json!({ "error": "HTTP 429" }));
    world.advance(2 * SECOND);
    assert_eq!(world.posted(NoticeKind::Progress).len(), 2);
    report(&mut world, json!({ "error": "HTTP 429" }));
    world.finish("web", "Done");
    world.advance(DAY);
    assert_eq!(world.posted(NoticeKind::Progress).len(), 2);
    lacks(&world.command("status").unwrap(), "A post");
}

#[test]
fn no_spelling_of_a_rooms_mention_is_left_in_a_notice_or_a_reply() {
    let spellings = [
        ("@everyone", "@\u{200b}everyone"),
        ("@\u{e200}cite\u{e202}turn0search1\u{e201}everyone", "@\u{200b}everyone"),
        ("@he\u{f000}re", "@\u{200b}he\u{f000}re"),
        ("&commat;**here**", "&commat;\u{200b}**here**"),
        ("&lt;!channel&gt;", "&lt;\u{200b}!channel&gt;"),
        ("<\\!channel>", "<\u{200b}\\!channel>"),
        ("&#x3C;&#33;h&#101;re>", "&#x3C;\u{200b}&#33;h&#101;re>"),
        ("[all](!channel)", "[all](!\u{200b}channel)"),
        ("if (!channel) @all_hands &amp; a@group.org", "if (!channel) @all_hands &amp; a@group.org"),
    ];
    for (written, posted) in spellings {
        let mut world = with_result(written);
        assert!(world.result().ends_with(posted), "{}", world.result());
        assert!(world.command("result r0001").unwrap().ends_with(posted));
        has(&world.command(&format!("why {written}")).unwrap_err(), posted);
    }
}

#[test]
fn control_characters_are_marked_and_the_stored_result_keeps_them() {
    let result = "\x1b[1;31mRed\x1b[0m\r\n\x1b]0;title\x07\x01ACTION \u{202e}txt.exe\tالعربية";
    let mut world = with_result(result);
    has(world.result(), "Red\n\u{fffd}]0;title\u{fffd}\u{fffd}ACTION \u{fffd}txt.exe\tالعربية");
    assert_eq!(world.send(calls::run("r0001")).unwrap()["result"], result);
}

#[test]
fn no_notice_is_huge_and_one_that_is_cut_names_the_way_to_the_rest() {
    let huge = "word ".repeat(50_000);
    let mut world = with_result(&huge);
    has(world.result(), "/team result r0001");
    let notice =
        json!({ "type": "notice", "origin": requester(), "about": "m1", "text": huge + "Reply yes." });
    world.send(serde_json::from_value::<Request>(notice).unwrap()).unwrap();
    let cut = world.posted(NoticeKind::Chat)[0];
    assert!(cut.contains("(Cut short here.") && cut.ends_with("Reply yes."));
    assert!(world.notices.iter().all(|(_, text)| text.chars().count() <= 16_000));
}

#[test]
fn a_request_for_approval_is_not_posted_late_once_the_work_has_changed() {
    let failures = [json!({ "error": "HTTP 502" }), json!({ "error": "Gone", "outcome": "abandoned" })];
    for (failure, is_reported_late) in failures.iter().flat_map(|it| [(it, false), (it, true)]) {
        let gated = peers(
            json!({ "workflow": { "gates": { "COMPLETED": { "approver": "human" } } }, "notify": "result" }),
        );
        let mut world = World::running(gated, json!([task("web")]));
        world.confirms = false;
        world.finish("web", "Version one");
        if !is_reported_late {
            report(&mut world, failure.clone());
        }
        world.command("reject Again").unwrap();
        if is_reported_late {
            report(&mut world, failure.clone());
        }
        world.finish("web", "Version two");
        world.advance(600 * SECOND);
        world.command("posts retry").ok();
        assert_eq!(world.posted(NoticeKind::Question).concat().matches("Version one").count(), 1);
    }
}

fn asking(world: &mut World, member: &str, question: &str) {
    let turn = world.turn(member);
    let ask = calls::update_task(&turn.origin, turn.task.as_ref().unwrap()).message(question);
    world.send(ask.status(TaskStatus::InputRequired)).unwrap();
}

fn asking_twice() -> World {
    let mut world = World::running(peers(json!({ "notify": "result" })), json!([task("web"), task("api")]));
    world.confirms = false;
    asking(&mut world, "web", "First?");
    asking(&mut world, "api", "Second?");
    world
}

#[test]
fn a_runs_notices_go_out_one_at_a_time_and_keep_their_order_through_failures_and_restarts() {
    let team = || peers(json!({ "notify": "result" }));
    let mut world = World::running(team(), json!([task("web"), task("api")]));
    world.confirms = false;
    asking(&mut world, "web", "First?");
    asking(&mut world, "api", "Second?");
    report(&mut world, json!({ "error": "HTTP 502" }));
    world.advance(2 * SECOND);
    world.restart(team(), 0);
    report(&mut world, json!({}));
    let is_first = world.posted(NoticeKind::Question).into_iter().map(|text| text.contains("First?"));
    assert_eq!(Vec::from_iter(is_first), [true, true, true, false]);
}

#[test]
fn a_question_that_is_answered_while_it_waits_its_turn_is_never_posted() {
    let mut world = asking_twice();
    world.command("answer t0002 Yes").unwrap();
    report(&mut world, json!({}));
    lacks(&world.posted(NoticeKind::Question).concat(), "Second?");
}

#[test]
fn progress_that_fails_holds_up_no_question() {
    for fails_first in [true, false] {
        let mut world = World::new(peers(json!({ "notify": "all" })));
        world.confirms = false;
        world.start(json!([task("web")]));
        if fails_first {
            report(&mut world, json!({ "error": "HTTP 500" }));
        }
        asking(&mut world, "web", "Which colour?");
        if !fails_first {
            report(&mut world, json!({ "error": "HTTP 500" }));
        }
        has(&world.posted(NoticeKind::Question).concat(), "Which colour?");
    }
}

#[test]
fn no_later_page_of_a_question_is_posted_once_it_is_answered() {
    let gate = json!({ "COMPLETED": { "approver": "human" } });
    let gated = peers(json!({ "workflow": { "gates": gate }, "notify": "result" }));
    let mut world = World::running(gated, json!([task("web")]));
    world.confirms = false;
    world.finish("web", &"A line of the work.\n".repeat(1500));
    report(&mut world, json!({}));
    report(&mut world, json!({ "error": "HTTP 502" }));
    assert_eq!(world.posted(NoticeKind::Question).len(), 2);
    world.command("reject Again").unwrap();
    world.advance(60 * SECOND);
    assert_eq!(world.posted(NoticeKind::Question).len(), 2);
}

#[test]
fn a_pause_that_is_over_before_its_turn_is_never_posted() {
    let mut world = World::new(peers(json!({ "notify": "all" })));
    world.confirms = false;
    world.start(json!([task("web")]));
    let turn = world.turn("web");
    world.end_turn(&turn, troupe_core::TurnOutcome::Ok, "", 20_000_000);
    has(&world.command("status").unwrap(), "is paused");
    world.command("resume r0001").unwrap();
    (0..3).for_each(|_| report(&mut world, json!({})));
    assert_eq!(world.posted(NoticeKind::Question), [""; 0]);
}

#[test]
fn a_post_that_the_host_never_reports_on_holds_the_next_back_for_ten_minutes() {
    let mut world = World::running(peers(json!({ "notify": "result" })), json!([task("web")]));
    world.confirms = false;
    asking(&mut world, "web", "Which colour?");
    let Some(Effect::Notify { id: question, .. }) = world.effects.last().cloned() else { panic!() };
    world.command("stop r0001").unwrap();
    world.advance(599 * SECOND);
    assert_eq!(results_sent(&world), 0);
    world.advance(SECOND);
    world.send(calls::notice_ended(&question, None)).unwrap();
    // With nothing behind it, the result waits for its report as long as that takes.
    assert_eq!((results_sent(&world), world.engine.next_deadline()), (1, None));
}

#[test]
fn one_that_was_given_up_for_want_of_a_report_is_listed_until_the_report_comes() {
    let mut world = asking_twice();
    let Some(Effect::Notify { id: first, .. }) = world.effects.last().cloned() else { panic!() };
    world.advance(600 * SECOND);
    has(&world.posted(NoticeKind::Question).concat(), "Second?");
    has(&world.command("posts").unwrap(), "was given up: The host did not say");
    world.send(calls::notice_ended(&first, None)).unwrap();
    assert_eq!(world.command("posts").unwrap(), "No post has failed.");
}

#[test]
fn a_silent_host_gets_the_result_after_ten_minutes_however_much_progress_is_before_it() {
    let mut world = World::new(peers(json!({ "notify": "all" })));
    world.confirms = false;
    world.start(json!([task("web"), task("api")]));
    world.finish("web", "Done");
    world.finish("api", "Done");
    world.advance(600 * SECOND);
    assert_eq!(results_sent(&world), 1);
}

#[test]
fn a_late_failure_keeps_its_cause_and_the_parts_that_arrived() {
    let mut world = asking_twice();
    let Some(Effect::Notify { id: first, .. }) = world.effects.last().cloned() else { panic!() };
    world.advance(600 * SECOND);
    report(&mut world, json!({}));
    world.send(calls::post_failed(&first, troupe_core::PostOutcome::Failed, "HTTP 504", 1)).unwrap();
    has(&world.command("posts").unwrap(), "was given up: HTTP 504");
    world.command("posts retry").unwrap();
    assert_eq!(json!(world.effects.last())["parts_sent"], 1);
}

#[test]
fn a_post_that_no_longer_holds_another_back_is_not_given_up() {
    let mut world = asking_twice();
    world.command("answer t0002 Yes").unwrap();
    world.advance(600 * SECOND);
    assert_eq!(world.command("posts").unwrap(), "No post has failed.");
}

#[test]
fn stopping_a_run_posts_none_of_the_questions_behind_one_that_failed() {
    let mut world = asking_twice();
    report(&mut world, json!({ "error": "HTTP 502" }));
    world.command("stop r0001").unwrap();
    assert_eq!((world.posted(NoticeKind::Question).len(), results_sent(&world)), (1, 1));
}
