//! Whatever a member says becomes its result, or reaches the next attempt and the final notice.

use serde_json::{Value, json};
use troupe_core::{CheckOutcome, NoticeKind, TurnOutcome, WakeReason};

use crate::harness::*;

const ANSWER: &str = "The total is 4417, from rows 2 to 90.";

fn replying(workflow: Value) -> Value {
    led(json!({ "members": { "web": { "hand_in": "reply" } }, "workflow": workflow }))
}

fn gated(gate: Value) -> Value {
    json!({ "gates": { "COMPLETED": gate } })
}

fn chain() -> Value {
    json!([task("web"), after("api", &["web"])])
}

#[test]
fn words_that_were_never_handed_in_reach_the_next_attempt_and_the_result_whole() {
    let long = "Row after row.\n".repeat(1000) + ANSWER;
    let mut world = World::running(peers(json!({ "workflow": { "max_attempts": 2 } })), json!([task("web")]));
    world.end_with("web", &long);
    world.end_with("web", "See above.");
    has(&world.turn("web").message, &long);
    world.end_with("web", "");
    world.end_with("web", "");
    assert_eq!(world.status("r0001"), "FAILED");
    has(world.result(), "send /team result r0001 2");
    has(&world.whole_result("r0001"), &long);
    has(world.run("r0001")["result"].as_str().unwrap(), "Row after row.");
}

#[test]
fn they_outlast_a_restart_a_stop_and_a_resumption() {
    let config = peers(json!({}));
    let mut world = World::running(config.clone(), json!([task("web")]));
    world.end_with("web", ANSWER);
    world.restart(config, DAY);
    has(&world.turn("web").message, ANSWER);
    world.command("stop r0001").unwrap();
    has(world.result(), ANSWER);
    world.command("resume r0001").unwrap();
    has(&world.turn("web").message, ANSWER);
}

#[test]
fn the_orchestrator_is_shown_them_when_it_decides() {
    let mut world = World::running(led(json!({ "workflow": { "max_attempts": 1 } })), json!([task("web")]));
    world.end_with("web", ANSWER);
    world.end_with("web", "");
    has(&world.turn("pm").message, ANSWER);
}

#[test]
fn an_orchestrator_an_approver_and_an_asked_teammate_lose_no_words_either() {
    let mut world = World::running(led(json!({})), json!([]));
    world.end_with("pm", ANSWER);
    world.end_with("pm", "As I said.");
    has(world.result(), ANSWER);

    let mut world =
        World::running(led(json!({ "workflow": gated(json!({ "approver": "qa" })) })), json!([task("web")]));
    world.finish("web", "Made");
    world.end_with("qa", "Row 7 is wrong.");
    world.end_with("qa", "");
    has(world.posted(NoticeKind::Question)[0], "Row 7 is wrong.");

    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world
        .call("web", "team_send", json!({ "to": "api", "message": "Total?", "expect_reply": true }))
        .unwrap();
    world.end("web");
    world.end_with("api", ANSWER);
    world.end_with("api", "");
    has(&world.turn("web").message, ANSWER);
}

#[test]
fn a_result_that_points_at_earlier_words_brings_them_along_and_a_whole_one_does_not() {
    for (result, is_kept) in
        [("See above.", true), ("The total is 4417, from rows 2 to 90 of the sheet.", false)]
    {
        let mut world = World::running(led(json!({})), chain());
        world.end_with("web", ANSWER);
        world.finish("web", result);
        assert_eq!(world.turn("api").message.contains(ANSWER), is_kept);
    }
}

#[test]
fn words_after_a_hand_in_with_no_result_are_the_result() {
    let mut world = World::running(led(json!({})), chain());
    world.update("web", "t0001", json!({ "status": "COMPLETED", "message": "Mind row 7" })).unwrap();
    assert_eq!((world.status("t0001").as_str(), world.woken()), ("COMPLETED", vec!["web"]));
    world.end_with("web", ANSWER);
    assert_eq!(world.task("t0001")["result"], ANSWER);
    [ANSWER, "Mind row 7"].into_iter().for_each(|words| has(&world.turn("api").message, words));
}

#[test]
fn the_runs_end_the_summing_up_and_an_approver_all_wait_for_those_words() {
    let approved = |approver: &str| peers(json!({ "workflow": gated(json!({ "approver": approver })) }));
    for config in [peers(json!({})), led(json!({})), approved("qa"), approved("human")] {
        let mut world = World::running(config, json!([task("web")]));
        world.update("web", "t0001", json!({ "status": "COMPLETED" })).unwrap();
        assert_eq!((world.wakes.len(), world.notices.len()), (1, 0));
        world.end_with("web", ANSWER);
        let told = world.wakes.get(1).map_or_else(|| world.notices[0].1.clone(), Wake::prompt);
        has(&told, ANSWER);
    }
}

#[test]
fn a_result_is_asked_for_again_if_its_turn_failed_timed_out_or_was_lost() {
    let config = led(json!({ "workflow": { "task_timeout": 60 } }));
    let endings: [&dyn Fn(&mut World); 3] =
        [&|world| world.crash("web"), &|world| world.advance(60 * SECOND), &|world| {
            world.restart(config.clone(), 0)
        }];
    for end in endings {
        let mut world = World::running(config.clone(), chain());
        world.update("web", "t0001", json!({ "status": "COMPLETED" })).unwrap();
        end(&mut world);
        assert_eq!(world.woken(), ["web", "web"]);
        let again = world.wakes[1].clone();
        has(&again.message, "cut off before your result arrived");
        let result = json!({ "action": "update", "status": "COMPLETED", "result": "The form" });
        world.call_from(&again.origin, "team_task", result).unwrap();
        has(&world.turn("api").message, "The form");
        lacks(&world.turn("api").message, "HTTP 500");
    }
}

#[test]
fn a_revision_with_no_new_result_takes_the_words_that_follow() {
    let mut world = World::running(led(json!({ "workflow": gated(json!({ "approver": "qa" })) })), chain());
    world.finish("web", "The total is 12");
    world.report("qa", json!({ "status": "REVISION_REQUESTED", "message": "Add it up again" }));
    world.update("web", "t0001", json!({ "status": "COMPLETED" })).unwrap();
    world.end_with("web", ANSWER);
    has(&world.turn("qa").message, ANSWER);
}

#[test]
fn a_reply_is_the_result_and_passes_the_gates() {
    let gate = json!({ "require_result": true, "verify": ["./check"], "approver": "qa" });
    let mut world = World::running(replying(gated(gate)), chain());
    world.end_with("web", "A first try");
    world.end_check(CheckOutcome::Failed, "2 tests failed");
    has(&world.turn("web").message, "2 tests failed");
    world.end_with("web", ANSWER);
    world.end_check(CheckOutcome::Passed, "");
    assert_eq!(world.status("t0001"), "IN_REVIEW");
    world.report("qa", json!({ "status": "COMPLETED" }));
    assert_eq!(world.task("t0001")["result"], ANSWER);
    assert_eq!(world.woken(), ["web", "web", "qa", "api"]);
}

#[test]
fn a_reply_does_not_pass_without_its_deliverables() {
    let mut world = World::running(replying(gated(json!({ "require_deliverables": true }))), chain());
    world.end_with("web", ANSWER);
    assert_eq!((world.status("t0001").as_str(), world.turn("web").reason), ("WORKING", WakeReason::Nudge));
    world
        .update("web", "t0001", json!({ "deliverables": { "type": "url", "url": "https://example.org" } }))
        .unwrap();
    world.end_with("web", "Listed.");
    has(&world.turn("api").message, ANSWER);
}

#[test]
fn a_member_that_replies_can_still_fail_and_its_words_then_complete_nothing() {
    let mut world = World::running(replying(json!({})), chain());
    world.set("web", "t0001", "FAILED").unwrap();
    world.end_with("web", "I gave up.");
    assert_eq!(world.status("t0001"), "FAILED");
}

#[test]
fn a_reply_that_is_cut_off_or_too_long_is_a_failed_attempt() {
    let huge = "x".repeat(256 * 1024 + 1);
    for (outcome, words, cause) in
        [(TurnOutcome::CutOff, "The total is", "output tokens"), (TurnOutcome::Ok, &huge, "256 KiB")]
    {
        let mut world = World::running(replying(json!({ "max_attempts": 1 })), chain());
        world.end_turn(&world.turn("web"), outcome, words, 1);
        assert_eq!(world.status("t0001"), "FAILED");
        [cause, &words[..12]].into_iter().for_each(|part| has(&world.turn("pm").message, part));
    }
}

#[test]
fn an_orchestrator_that_replies_gives_only_its_own_words() {
    let mut world =
        World::running(led(json!({ "members": { "pm": { "hand_in": "reply" } } })), json!([task("web")]));
    world.finish("web", "Made");
    world.end_with("pm", ANSWER);
    assert_eq!(world.run("r0001")["result"], ANSWER);
}

#[test]
fn verify_runs_where_a_command_line_member_that_replies_has_worked() {
    let member = json!({ "members": { "web": { "cli": "codex", "hand_in": "reply" } }, "workflow": gated(json!({ "verify": ["./check"] })) });
    let mut world = World::running(led(member), chain());
    let report = json!({ "type": "turn_ended", "id": world.turn("web").id, "outcome": "ok", "text": ANSWER, "tokens": 1, "folder": "/repo" });
    world.send(serde_json::from_value::<troupe_core::Request>(report).unwrap()).unwrap();
    assert_eq!(json!(world.effects.last())["cwd"], "/repo");
}

const WRITTEN_CALLS: [&str; 15] = [
    r#"{"name": "team_run", "arguments": {"action": "complete", "result": "Up 7%"}}"#,
    "```json\n{\"tool\": \"team_run\", \"parameters\": {\"action\": \"complete\", \"result\": \"Up 7%\"}}\n```",
    r#"[{"type": "function", "function": {"name": "team_run", "arguments": "{}"}}]"#,
    r#"{"action": "complete", "result": "Up 7%"}"#,
    r#"{"name": "team_run", "arguments": {"action": "complete", "result": "Up"#,
    r#"I will close it now. <tool_call>{"name": "team_run", "arguments": {}}</tool_call>"#,
    "<function=team_run><parameter=result>Up 7%</parameter></function>",
    "<calls>\n<call name=\"team_run\">\n<arg name=\"result\">Up 7%</arg>\n</call>\n</calls>",
    "Closing.\n<team_run action=\"complete\" result=\"Up 7%\" />",
    "<use_tool>\n<name>team_run</name>\n<result>Up 7%</result>\n</use_tool>",
    r#"[TOOL_CALLS] team_run {"action": "complete"}"#,
    r#"team_run(action="complete", result="Up 7%")"#,
    r#"{"name": "web_search", "arguments": {"query": "sales"}}"#,
    "Here it is:\n<tool_call>{\"name\": \"team_run\", \"arguments\": {}}</tool_call>\nDone.",
    r#"{"action": "update", "status": "COMPLETED"}"#,
];

#[test]
fn a_call_written_as_text_is_never_a_result_and_gets_one_more_turn() {
    for call in WRITTEN_CALLS {
        let mut world = World::running(replying(json!({})), json!([task("web")]));
        world.end_with("web", call);
        assert_eq!(world.turn("web").reason, WakeReason::Nudge, "{call}");
        world.end_with("web", ANSWER);
        world.end_with("pm", call);
        assert_eq!(world.turn("pm").reason, WakeReason::Nudge, "{call}");
        world.end_with("pm", call);
        assert_eq!(world.wakes.len(), 4, "{call}");
        has(world.result(), ANSWER);
        ["team_run", "arguments", "{", "<"].into_iter().for_each(|part| lacks(world.result(), part));
    }
}

#[test]
fn the_result_inside_a_written_call_is_not_lost() {
    for call in [0, 1, 3, 6, 7, 9].map(|index| WRITTEN_CALLS[index]) {
        let mut world = World::running(led(json!({})), json!([task("web")]));
        world.finish("web", "Made");
        world.end_with("pm", call);
        world.end_with("pm", call);
        has(world.result(), "Up 7%");
    }
}

#[test]
fn answers_that_only_look_like_calls_or_silence_are_results() {
    for answer in [
        r#"{"name": "Ada", "role": "engineer"}"#,
        "<html><body>Call us (team_run is our product)</body></html>",
        "[Docs](https://example.org) describe team_run (in short)",
        "To finish, call\n{\"name\": \"team_run\", \"arguments\": {}}\nand wait for the post.",
        "```rust\nfn main() { run(); }\n```",
        "The log is full of NO_REPLY lines",
        "The host knows these:\n- NO_REPLY\n- HEARTBEAT_OK",
        "It now strips `<tool_call>{…}` from replies.\n\nTests: pytest (12 passed)",
        "<tool_call> tags are now stripped. See [the docs](https://example.org)",
        "It parses this:\n```\n<tool_call>{\"name\": \"team_run\"}</tool_call>\n```\nTests: pytest (12 passed)",
        r#"{"action":"create","status":"ok","id":7}"#,
    ] {
        let mut world = World::running(replying(json!({})), chain());
        world.end_with("web", answer);
        assert_eq!(world.task("t0001")["result"], answer);
    }
}

#[test]
fn tokens_for_silence_and_thoughts_are_never_posted() {
    for words in
        ["NO_REPLY", "**ANNOUNCE_SKIP**", "reply_skip", "HEARTBEAT_OK.", "<think>Hm.</think>\nNO_REPLY"]
    {
        let mut world = World::running(led(json!({})), json!([task("web")]));
        world.finish("web", "Made");
        world.end_with("pm", words);
        assert_eq!(world.run("r0001")["result"], "Made");
    }
    let mut world = World::running(replying(json!({})), json!([task("web")]));
    world.end_with("web", &format!("<think>Hm.</think>\n{ANSWER}\n\nNO_REPLY"));
    world.call("pm", "team_run", json!({ "action": "complete", "result": "NO_REPLY" })).unwrap();
    assert_eq!(world.run("r0001")["result"], ANSWER);
}

#[test]
fn a_caveat_reaches_the_next_task_and_the_summing_up_even_beside_a_result_that_is_cut() {
    const CAVEAT: &str = "but not before Monday";
    for approver in ["human", "qa"] {
        let mut world =
            World::running(led(json!({ "workflow": gated(json!({ "approver": approver })) })), chain());
        world.report(
            "web",
            json!({ "status": "COMPLETED", "result": "x".repeat(30_000), "message": "Untested on Safari" }),
        );
        let approve = |world: &mut World, task: &str, note: &str| match approver {
            "human" => drop(world.command(&format!("approve {task} {note}")).unwrap()),
            _ => drop(world.report("qa", json!({ "status": "COMPLETED", "message": note }))),
        };
        approve(&mut world, "t0001", CAVEAT);
        world.finish("api", "Sent");
        approve(&mut world, "t0002", "");
        for reader in ["api", "pm"] {
            [CAVEAT, "Untested on Safari"]
                .into_iter()
                .for_each(|words| has(&world.turn(reader).message, words));
        }
    }
}

#[test]
fn with_nobody_to_sum_up_an_approvers_caveat_is_in_the_notice() {
    let mut world = World::running(
        peers(json!({ "workflow": gated(json!({ "approver": "qa" })) })),
        json!([task("web")]),
    );
    world.finish("web", "Made");
    world.report("qa", json!({ "status": "COMPLETED", "message": "Slow on large files" }));
    has(world.result(), "Made\n\nqa approved t0001 (web), and adds: Slow on large files");
}

#[test]
fn a_new_attempt_is_told_of_the_tasks_that_a_lost_one_created() {
    let config = peers(json!({ "members": { "web": { "can_delegate": true } } }));
    type Loss<'a> = &'a dyn Fn(&mut World);
    let losses: [(&str, Loss<'_>); 3] = [
        ("web", &|world| (world.crash("web"), world.advance(10 * SECOND)).1),
        ("web", &|world| world.restart(config.clone(), 0)),
        ("qa", &|world| drop(world.update("requester", "t0001", json!({ "assign_to": "qa" })).unwrap())),
    ];
    for (next, lose) in losses {
        let mut world = World::running(config.clone(), json!([task("web")]));
        world.create("web", json!({ "description": "Mail the invoice", "assign_to": "api" })).unwrap();
        lose(&mut world);
        has(&world.turn(next).message, "api: Mail the invoice");
    }
}

#[test]
fn a_summing_up_a_verdict_and_an_answer_bring_the_words_that_they_point_at() {
    let mut world =
        World::running(led(json!({ "workflow": gated(json!({ "approver": "qa" })) })), json!([task("web")]));
    world
        .call("web", "team_send", json!({ "to": "api", "message": "Which?", "expect_reply": true }))
        .unwrap();
    world.end("web");
    world.end_with("api", "Use the figures for March.");
    world.call("api", "team_send", json!({ "to": "web", "message": "As above" })).unwrap();
    has(&world.turn("web").message, "Use the figures for March.");
    world.finish("web", "Made");
    world.end_with("qa", "Row 12 is counted twice.");
    world.report("qa", json!({ "status": "REVISION_REQUESTED", "message": "See above." }));
    has(&world.turn("web").message, "Row 12 is counted twice.");

    let mut world = World::running(led(json!({})), json!([]));
    world.end_with("pm", ANSWER);
    world.call("pm", "team_run", json!({ "action": "complete", "result": "See above." })).unwrap();
    has(world.result(), ANSWER);
}

#[test]
fn a_call_that_points_at_words_beside_it_is_refused() {
    for pointer in ["See above.", "see the answer below", "见上文"] {
        let mut world = World::running(led(json!({})), json!([task("web")]));
        refused(
            world.update("web", "t0001", json!({ "status": "COMPLETED", "result": pointer })),
            "the whole text",
        );
        world.finish("web", "The level is 3 m above");
        refused(
            world.call("pm", "team_run", json!({ "action": "complete", "result": pointer })),
            "the whole text",
        );
    }
}

#[test]
fn an_orchestrators_answer_in_words_goes_with_the_question_to_the_person() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    world.report("web", json!({ "status": "INPUT_REQUIRED", "message": "Which store?" }));
    world.end_with("pm", "Use SQLite.");
    has(world.posted(NoticeKind::Question)[0], "The orchestrator said:\nUse SQLite.");
}

#[test]
fn a_short_reply_does_not_replace_the_draft_that_it_follows() {
    let mut world = World::running(replying(json!({})), json!([task("web")]));
    world.update("web", "t0001", json!({ "result": ANSWER })).unwrap();
    world.end_with("web", "Done.");
    assert_eq!(world.task("t0001")["result"], format!("{ANSWER}\n\nDone."));
}

#[test]
fn the_draft_of_a_task_that_fails_reaches_the_orchestrator_and_the_notice() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    world.report("web", json!({ "status": "FAILED", "message": "No time", "result": ANSWER }));
    has(&world.turn("pm").message, ANSWER);
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.report("web", json!({ "status": "FAILED", "message": "No time", "result": ANSWER }));
    has(world.result(), ANSWER);
}

#[test]
fn late_words_that_were_cut_off_say_so() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.update("web", "t0001", json!({ "status": "COMPLETED" })).unwrap();
    world.end_turn(&world.turn("web"), TurnOutcome::CutOff, "Half a sent", 100);
    has(world.result(), "Half a sent\n(This is not whole: its reply was cut off");
}

#[test]
fn a_reply_with_two_tasks_in_hand_is_the_result_of_neither() {
    let second = json!({ "description": "More", "assign_to": "web" });
    let mut world = World::running(replying(json!({})), json!([task("web"), second]));
    world.set("web", "t0002", "WORKING").unwrap();
    world.end_with("web", "Ok");
    for _ in 0..2 {
        let id = world.turn("web").task.unwrap();
        world.end_with("web", &format!("For {id}"));
        assert_eq!(world.task(&id)["result"], format!("For {id}"));
    }
}

#[test]
fn a_bare_status_is_the_result_only_when_it_is_said_again() {
    for word in ["FAILED", "**Completed**", "INPUT_REQUIRED."] {
        let mut world = World::running(replying(json!({})), chain());
        world.end_with("web", word);
        assert_eq!(world.turn("web").reason, WakeReason::Nudge);
        world.end_with("web", word);
        assert_eq!(world.task("t0001")["result"], word);
    }
}

#[test]
fn a_run_cannot_be_completed_while_a_result_is_still_to_come() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.update("web", "t0001", json!({ "status": "COMPLETED" })).unwrap();
    for who in ["requester", "web"] {
        refused(world.call(who, "team_run", json!({ "action": "complete" })), "t0001 has no result yet");
    }
    world.end_with("web", ANSWER);
    has(world.result(), ANSWER);
}
