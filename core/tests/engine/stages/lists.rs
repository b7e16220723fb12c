use serde_json::{Value, json};
use troupe_core::{NoticeKind, TurnOutcome, WakeReason};

use super::play::*;

const THREE: &[&str] = &["Acme", "Bolt", "Core"];

/// Its items are numbered from 4.
fn joined(keys: Value) -> Value {
    json!([pick(), quote(keys), plain("report", "qa")])
}

#[test]
fn items_run_up_to_max_parallel_and_join_in_their_order() {
    let mut world = picked(staged(joined(json!({ "max_parallel": 2 }))), THREE);
    assert_eq!(world.busy(), [4, 5]);
    has(&world.on(4).message, "Ask Acme.");
    lacks(&world.on(4).prompt(), "Bolt");
    world.done(5, "Price B");
    assert_eq!(world.busy(), [4, 6]);
    lacks(&world.on(6).prompt(), "Price B");
    world.done(6, "Price C");
    world.done(4, "Price A");
    in_order(&world.on(3).message, &["Price A", "Price B", "Price C"]);
}

#[test]
fn without_max_parallel_the_members_own_holds() {
    assert_eq!(picked(staged(joined(json!({}))), THREE).busy(), [4]);
    let wide = json!({ "members": { "api": { "max_parallel": 2 } } });
    assert_eq!(picked(with_team(staged(joined(json!({}))), wide.clone()), THREE).busy(), [4, 5]);
    assert_eq!(picked(with_team(staged(joined(json!({ "max_parallel": 1 }))), wide), THREE).busy(), [4]);
    let by_skill = json!({ "role": null, "skills": ["css"], "max_parallel": 2 });
    assert_eq!(picked(staged(joined(by_skill)), THREE).woken()[1..], ["qa", "web"]);
}

#[test]
fn an_empty_list_completes_the_stage_at_once() {
    let world = picked(staged(joined(json!({ "gate": { "approver": "human" } }))), &[]);
    has(&world.on(3).message, "empty");
}

#[test]
fn what_is_no_list_fails_the_stage() {
    for (list, words) in
        [("goal", "not a list"), ("3", "not a list"), ("{'a': 1}", "not a list"), ("none", "not a list")]
    {
        begin(staged(json!([stage("each", "web", json!({ "for_each": list }))]))).failed_with(words);
    }
}

#[test]
fn a_later_stage_reads_outputs_items_and_failures() {
    let each = quote(json!({ "max_failures": 1, "output": { "type": "integer" }, "fail_if": "output > 99" }));
    let text = "{{ stages.quote.output }} {{ stages.quote.items }} {{ stages.quote.failed[0].item }}";
    let again =
        json!({ "for_each": "stages.quote.items", "instructions": "Pay {{ item.item }} {{ item.output }}" });
    let stages = json!([
        pick(),
        each,
        stage("report", "qa", json!({ "instructions": text })),
        stage("pay", "web", again)
    ]);
    let mut world = picked(staged(stages), THREE);
    [(5, 5), (6, 100), (7, 7)].into_iter().for_each(|(task, price)| world.put_out(task, json!(price)));
    has(&world.on(3).message, r#"[5,7] [{"item":"Acme","output":5},{"item":"Core","output":7}] Bolt"#);
    world.done(3, "Pay both");
    has(&world.on(8).message, "Pay Acme 5");
    lacks(&world.on(8).message, "t0007");
}

#[test]
fn past_max_failures_no_item_starts_and_a_resume_keeps_the_completed() {
    let mut world = picked(staged(joined(json!({ "max_parallel": 2 }))), THREE);
    world.fail(4, "No website");
    assert_eq!(world.busy(), [5]);
    world.done(5, "Price B");
    world.failed_with("No website");
    world.resume();
    assert_eq!(world.busy(), [4, 6]);
    world.done(6, "Price C");
    world.fail(4, "Still none");
    world.resume();
    assert_eq!(world.busy(), [4]);
    world.done(4, "Price A");
    in_order(&world.on(3).message, &["Price A", "Price B", "Price C"]);
}

#[test]
fn an_item_whose_model_keeps_failing_counts_as_a_failure() {
    let mut world =
        picked(staged(joined(json!({ "max_failures": 1, "max_parallel": 2 }))), &["Acme", "Bolt"]);
    world.done(5, "Price B");
    while world.busy() == [4] {
        world.end_turn(&world.on(4), TurnOutcome::Error, "HTTP 500", 0);
        world.advance(60 * SECOND);
    }
    in_order(&world.on(3).message, &["Price B", "Acme", "HTTP 500"]);
}

#[test]
fn a_stage_goes_on_without_a_canceled_item_but_not_without_itself() {
    let mut world = picked(staged(joined(json!({}))), THREE);
    world.set("requester", "t0004", "CANCELED").unwrap();
    world.set("requester", "t0006", "CANCELED").unwrap();
    world.done(5, "Price B");
    in_order(&world.on(3).message, &["Price B", "1 of 3", "Acme", "Core"]);
    world.done(3, "Bolt");
    assert_eq!(world.state(), "COMPLETED");

    let mut world = picked(staged(joined(json!({}))), THREE);
    world.done(4, "Price A");
    world.set("requester", "t0002", "CANCELED").unwrap();
    assert!(world.busy().is_empty());
    has(world.result(), "stage quote was canceled");
}

#[test]
fn no_member_hands_in_for_the_whole_or_takes_up_another_item() {
    let mut world = picked(staged(joined(json!({ "max_parallel": 1 }))), THREE);
    for (task, status) in
        [("t0002", "COMPLETED"), ("t0002", "FAILED"), ("t0005", "WORKING"), ("t0005", "COMPLETED")]
    {
        refused(world.set("api", task, status), "It waits for its");
    }
    world
        .call("api", "team_task", json!({ "action": "update", "status": "COMPLETED", "result": "A" }))
        .unwrap();
    assert_eq!(world.status("t0004"), "COMPLETED");
}

#[test]
fn in_a_changed_list_an_item_keeps_its_task_and_inherits_nothing() {
    let mut world = picked(handled(joined(json!({ "max_parallel": 3 })), json!({ "report": "pick" })), THREE);
    for task in 4..=6 {
        world
            .submit(task, json!({ "result": format!("Old {task}"), "message": format!("Note {task}") }))
            .unwrap();
    }
    world.fail(3, "Find others");
    world.put_out(1, json!({ "vendors": ["Core", "Dyno", "Acme"] }));
    assert_eq!((world.busy(), world.status("t0005").as_str()), (vec![4, 6, 7], "CANCELED"));
    for (task, vendor) in [(4, "Acme"), (6, "Core"), (7, "Dyno")] {
        has(&world.on(task).message, &format!("Ask {vendor}."));
        ["Old 5", "Note 5"].iter().for_each(|words| lacks(&world.on(task).prompt(), words));
        world.done(task, &format!("New {vendor}"));
    }
    in_order(&world.on(3).message, &["New Core", "New Dyno", "New Acme"]);
    ["Old", "Note 4", "Bolt"].iter().for_each(|words| lacks(&world.on(3).message, words));
    world.fail(3, "Bolt after all, twice");
    world.put_out(1, json!({ "vendors": ["Bolt", "Bolt"] }));
    world.busy().into_iter().for_each(|task| world.done(task, "Newest"));
    assert_eq!(world.on(3).message.matches("Newest").count(), 2);
    world.done(3, "Bolt");
    assert_eq!(world.result(), "dev r0001 is complete.\n\nBolt");
}

#[test]
fn a_handler_runs_for_too_many_failures_and_may_redo_a_whole_list() {
    let config = handled(joined(json!({})), json!({ "quote": "pick", "report": "quote" }));
    let mut world = picked(config, &["Acme", "Bolt"]);
    world.fail(4, "Acme has closed");
    has(&world.on(1).message, "Acme has closed");
    world.put_out(1, json!({ "vendors": ["Bolt", "Core"] }));
    world.done(5, "Five");
    world.done(6, "Six");
    world.fail(3, "In euros");
    for task in [5, 6] {
        has(&world.on(task).message, "In euros");
        world.done(task, &format!("{task} euros"));
    }
    in_order(&world.on(3).message, &["5 euros", "6 euros"]);
}

#[test]
fn a_resume_redoes_the_join_only_if_a_missing_item_completes() {
    let stages =
        json!([pick(), quote(json!({ "max_failures": 1 })), plain("report", "qa"), plain("send", "web")]);
    let mut world = picked(staged(stages), &["Acme", "Bolt"]);
    world.done(5, "Price A");
    world.fail(6, "No website");
    world.done(3, "Acme");
    world.fail(4, "No mail");
    world.resume();
    assert_eq!(world.busy(), [6]);
    world.fail(6, "Still none");
    world.fail(4, "No mail");
    world.resume();
    world.done(6, "Price B");
    in_order(&world.on(3).message, &["Price A", "Price B"]);
    world.done(3, "Bolt");
    world.fail(4, "No mail");
    world.resume();
    assert_eq!(world.busy(), [4]);
}

#[test]
fn an_orchestrator_decides_on_the_whole_and_a_retry_keeps_the_completed() {
    let mut world = picked(led(template(joined(json!({})))), THREE);
    world.done(4, "Price A");
    world.fail(5, "No website");
    assert_eq!(world.turn("pm").reason, WakeReason::Decide);
    has(&world.turn("pm").message, "No website");
    refused(world.set("pm", "t0005", "PENDING"), "t0002");
    world.update("pm", "t0002", json!({ "status": "PENDING", "message": "Phone them" })).unwrap();
    world.end("pm");
    has(&world.on(5).message, "Phone them");
    world.done(5, "Price B");
    world.done(6, "Price C");
    world.done(3, "Acme");
    world.update("pm", "t0005", json!({ "status": "REVISION_REQUESTED", "message": "With tax" })).unwrap();
    world.end("pm");
    world.done(5, "Taxed B");
    in_order(&world.on(3).message, &["Price A", "Taxed B", "Price C"]);
}

#[test]
fn an_orchestrator_may_give_a_failed_list_to_another_member_or_give_it_up() {
    let failed = || {
        let mut world = picked(led(template(joined(json!({})))), &["Acme", "Bolt"]);
        world.fail(4, "No website");
        world
    };
    let mut world = failed();
    world.update("pm", "t0002", json!({ "status": "PENDING", "assign_to": "web" })).unwrap();
    assert_eq!(world.on(4).member, "web");

    let mut world = failed();
    while world.running.iter().any(|wake| wake.member == "pm") {
        world.end_with("pm", "It cannot be done");
    }
    assert_ne!(world.state(), "COMPLETED");
    has(world.result(), "No website");
}

#[test]
fn a_budget_holds_among_items() {
    let config =
        staged(json!([stage("each", "web", json!({ "for_each": "range(250)", "max_parallel": 7 }))]));
    let work = |world: &mut World| {
        while let Some(task) = world.busy().pop() {
            world.done(task, "Done");
        }
        world.wakes.len()
    };
    let mut world = begin(config.clone());
    assert_eq!(work(&mut world), 200);
    has(world.last(NoticeKind::Question), "/team resume r0001");
    world.resume();
    assert_eq!((work(&mut world), world.state().as_str()), (250, "COMPLETED"));

    let mut world = begin(with_workflow(config, json!({ "budget": { "max_turns": 10 } })));
    assert_eq!(work(&mut world), 10);
    has(world.result(), "max_turns is 10");
}

#[test]
fn a_join_has_every_item_and_a_cut_says_where_the_rest_is() {
    for member in [json!({}), json!({ "tools": "none" })] {
        let stages = json!([stage("each", "web", json!({ "for_each": "range(70)" })), plain("join", "qa")]);
        let mut world = begin(with_team(staged(stages), json!({ "members": { "qa": member } })));
        world.done(3, &"Long. ".repeat(40_000));
        world.done(4, &"Long. ".repeat(40_000));
        (5..73).for_each(|task| world.done(task, &format!("Result {task}.")));
        let briefing = world.on(2).message;
        assert!((5..73).all(|task| briefing.contains(&format!("Result {task}."))));
        assert!(member != json!({}) || (briefing.len() < 310_000 && briefing.contains("task_id t0003")));
    }
}

#[test]
fn an_item_that_waits_for_an_answer_leaves_its_room_to_the_next() {
    let mut world = picked(staged(joined(json!({ "max_parallel": 1 }))), &["Acme", "Bolt"]);
    world.submit(4, json!({ "status": "INPUT_REQUIRED", "message": "Which size?" })).unwrap();
    world.command("answer t0004 Large").unwrap();
    assert_eq!(world.busy(), [5]);
    world.done(5, "Price B");
    has(&world.on(4).message, "Large");
}

#[test]
fn an_items_words_after_its_call_reach_the_join() {
    let mut world = picked(staged(joined(json!({}))), &["Acme"]);
    world.update("api", "t0004", json!({ "status": "COMPLETED" })).unwrap();
    world.reply(4, "Said late");
    has(&world.on(3).message, "Said late");
}

#[test]
fn what_the_requester_adds_reaches_items_that_have_not_begun() {
    let mut world = picked(staged(joined(json!({}))), &["Acme", "Bolt"]);
    world.command("tell In euros").unwrap();
    while world.submit(4, json!({ "result": "Five" })).is_ok() && world.busy().contains(&4) {}
    has(&world.on(5).prompt(), "In euros");
}

#[test]
fn an_item_may_be_any_value_and_is_shown_without_instructions() {
    let list = "[{'to': 'Ann'}, 0, none, [1]]";
    let mut world = begin(staged(json!([stage("each", "web", json!({ "for_each": list }))])));
    for (task, shown) in [(2, r#"{"to":"Ann"}"#), (3, "\n0\n"), (4, "null"), (5, "[1]")] {
        has(&world.on(task).message, shown);
        world.done(task, "Done");
    }
    assert_eq!(world.state(), "COMPLETED");
}

#[test]
fn a_stage_whose_items_all_failed_does_not_pass_for_an_empty_one() {
    let mut world = picked(staged(json!([pick(), quote(json!({ "max_failures": 5 }))])), &["Acme"]);
    world.fail(3, "No website");
    in_order(world.result(), &["0 of 1", "No website"]);
}

#[test]
fn a_skipped_list_has_no_items_and_drops_those_that_it_had() {
    let each = json!({ "when": "stages.pick.output.risky | default(true)" });
    let mut world = picked(handled(joined(each), json!({ "report": "pick" })), &["Acme"]);
    world.done(4, "Price A");
    world.fail(3, "Not needed");
    world.put_out(1, json!({ "vendors": ["Acme"], "risky": false }));
    lacks(&world.on(3).message, "Price A");
    world.done(3, "Nothing");
    assert_eq!(world.state(), "COMPLETED");
}

#[test]
fn a_handler_beside_a_list_stops_its_items_and_all_are_done_again() {
    let check = stage("check", "qa", json!({ "depends_on": ["pick"] }));
    let config =
        handled(json!([pick(), quote(json!({ "max_parallel": 2 })), check]), json!({ "check": "pick" }));
    let mut world = picked(config, THREE);
    world.done(4, "Old A");
    world.fail(3, "Look again");
    assert_eq!(world.busy(), [1]);
    world.put_out(1, json!({ "vendors": THREE }));
    assert_eq!(world.busy(), [3, 4, 5]);
}

#[test]
fn a_canceled_item_stays_out_when_the_run_is_resumed() {
    let mut world = picked(staged(joined(json!({}))), &["Acme", "Bolt"]);
    world.set("requester", "t0004", "CANCELED").unwrap();
    world.done(5, "Price B");
    world.fail(3, "No mail");
    world.resume();
    assert_eq!(world.busy(), [3]);
}

#[test]
fn a_list_that_is_its_own_handler_tries_only_what_is_missing() {
    let mut world = picked(handled(joined(json!({})), json!({ "quote": "quote" })), THREE);
    world.done(4, "Price A");
    world.fail(5, "No website");
    world.done(5, "Price B");
    world.done(6, "Price C");
    in_order(&world.command("result t0002").unwrap(), &["Price A", "Price B", "Price C"]);
}

fn two_items(keys: Value) -> Value {
    stage("each", "api", merged(json!({ "for_each": ["a", "b"] }), keys))
}

#[test]
fn what_was_built_on_a_list_stands_if_a_retried_item_fails_again() {
    let stages = json!([two_items(json!({ "max_failures": 1 })), { "name": "send", "run": ["mail"] }, stage("aside", "qa", json!({ "depends_on": [] }))]);
    let mut world = begin(staged(stages));
    world.done(4, "A");
    world.fail(5, "No B");
    has(&world.set("requester", "t0005", "PENDING").unwrap_err(), "while t0002 build on its stage");
    world.print("sent");
    world.set("requester", "t0005", "PENDING").unwrap();
    world.fail(5, "Still no B");
    assert_eq!((world.commands_started(), world.busy()), (1, vec![3]));
    world.set("requester", "t0005", "PENDING").unwrap();
    world.done(5, "B");
    assert_eq!((world.commands_started(), world.busy()), (2, vec![3]));
}

#[test]
fn a_failed_turn_in_an_item_has_no_earlier_stage_redone() {
    let config =
        handled(json!([{ "name": "pay", "run": ["pay"] }, two_items(json!({}))]), json!({ "each": "pay" }));
    let mut world = begin(with_workflow(config, json!({ "max_attempts": 1 })));
    world.print("paid");
    world.end_turn(&world.on(3), TurnOutcome::Error, "400 Bad request", 0);
    world.failed_with("400 Bad request");
    assert_eq!(world.commands_started(), 1);
}

#[test]
fn a_handler_gets_all_that_a_failed_item_said() {
    let mut world =
        begin(handled(json!([plain("build", "web"), two_items(json!({}))]), json!({ "each": "build" })));
    world.done(1, "Built");
    world.fail(3, &format!("{}and this last", "Mend this, ".repeat(100)));
    has(&world.on(1).message, "and this last");
}

#[test]
fn canceling_an_item_does_not_take_its_stage_past_a_person() {
    let gated = two_items(json!({ "for_each": ["a"], "gate": { "approver": "human" } }));
    let mut world = begin(staged(json!([gated, { "name": "ship", "run": ["ship"] }])));
    world.done(3, "A");
    world.set("requester", "t0003", "CANCELED").unwrap();
    world.failed_with("1 of 1 item failed");
    world.resume();
    world.done(4, "A");
    assert_eq!(world.commands_started(), 0);
    world.command("approve").unwrap();
    assert_eq!(world.commands_started(), 1);
}

#[test]
fn an_item_keeps_a_text_that_its_list_only_depends_on() {
    let each = two_items(json!({ "for_each": "['a'] if stages.note.output | length > 3 else []" }));
    let mut world = begin(staged(json!([plain("note", "web"), each])));
    world.done(1, "Mind the gap");
    has(&world.on(3).message, "Mind the gap");
}
