//! A change of mind, a note or a correction is seen before work is handed in.

use serde_json::{Value, json};
use troupe_core::{WakeReason, calls};

use crate::harness::*;

const CHANGE: &str = "Keep 007 as text";

fn tell(world: &mut World, message: &str) -> Reply {
    world.call("requester", "team_run", json!({ "action": "tell", "message": message }))
}

fn hand_in(world: &mut World, member: &str) -> Value {
    world
        .call(member, "team_task", json!({ "action": "update", "status": "COMPLETED", "result": "Made" }))
        .unwrap()
}

#[test]
fn the_first_hand_in_shows_what_came_and_the_second_counts() {
    let ways: [&dyn Fn(&mut World) -> Reply; 6] = [
        &|world| tell(world, CHANGE),
        &|world| world.command(&format!("tell {CHANGE}")).map(Value::from),
        &|world| world.update("requester", "t0001", json!({ "message": CHANGE })),
        &|world| world.call("pm", "team_send", json!({ "to": "web", "message": CHANGE })),
        &|world| world.call("pm", "team_send", json!({ "to": "all", "message": CHANGE })),
        &|world| world.call("api", "team_send", json!({ "to": "web", "message": CHANGE })),
    ];
    for send in ways {
        let mut world = World::running(led(json!({})), json!([]));
        world
            .call("pm", "team_task", json!({ "action": "create", "tasks": [task("web"), task("api")] }))
            .unwrap();
        send(&mut world).unwrap();
        let reply = hand_in(&mut world, "web");
        assert_eq!((&reply["unread"][0]["message"], &reply["ends_turn"]), (&json!(CHANGE), &Value::Null));
        assert_eq!(world.status("t0001"), "WORKING");
        assert_eq!(hand_in(&mut world, "web")["status"], "COMPLETED");
        world.end("web");
        assert_eq!(world.woken(), ["pm", "web", "api"]);
    }
}

#[test]
fn every_later_briefing_has_it_even_after_a_restart_or_a_resumption() {
    let config = led(json!({ "members": { "api": { "tools": "none" } } }));
    let mut world = World::running(config.clone(), json!([task("web"), after("api", &["web"])]));
    tell(&mut world, CHANGE).unwrap();
    world.restart(config, DAY);
    world.finish("web", "Made");
    world.command("stop dev").unwrap();
    world.command("resume r0001").unwrap();
    world.end_with("api", "Made too");
    assert_eq!(world.woken(), ["web", "web", "api", "api", "pm"]);
    world.wakes[1..].iter().for_each(|wake| has(&wake.message, CHANGE));
    assert_eq!(world.run("r0002")["instructions"], json!([CHANGE]));
}

#[test]
fn a_member_that_replies_is_woken_again_at_no_cost_in_rounds() {
    for member in [json!({ "hand_in": "reply" }), json!({ "tools": "none" })] {
        let mut world = World::running(peers(json!({ "members": { "web": member } })), json!([task("web")]));
        tell(&mut world, CHANGE).unwrap();
        world.end_with("web", "It is 7");
        [CHANGE, "It is 7"].into_iter().for_each(|words| has(&world.turn("web").message, words));
        world.end_with("web", "It is 007");
        let run = world.run("r0001");
        assert_eq!((&run["result"], &run["round_count"]), (&json!("It is 007"), &json!(0)));
    }
}

#[test]
fn a_reply_that_no_budget_is_left_to_mend_is_still_posted() {
    let settings =
        json!({ "members": { "web": { "tools": "none" } }, "workflow": { "budget": { "max_tokens": 50 } } });
    let mut world = World::running(peers(settings), json!([task("web")]));
    tell(&mut world, CHANGE).unwrap();
    world.end_with("web", "It is 7");
    has(world.result(), "did not hand in:\nIt is 7");
}

#[test]
fn whoever_plans_approves_or_sums_up_sees_it_first_too() {
    let mut world = World::running(
        led(json!({ "workflow": { "gates": { "COMPLETED": { "approver": "qa" } } } })),
        json!([]),
    );
    tell(&mut world, "One").unwrap();
    let planned = world.create("pm", json!({ "assign_to": "web", "final": true })).unwrap();
    assert!(planned["ends_turn"].is_null() && planned["note"].is_string(), "{planned}");
    world.end("pm");
    world.finish("web", "Made");
    tell(&mut world, "Two").unwrap();
    assert_eq!(hand_in(&mut world, "qa")["unread"], json!([{ "from": "the requester", "message": "Two" }]));
    world.finish("qa", "Fine");
    tell(&mut world, "Three").unwrap();
    let closed = world.call("pm", "team_run", json!({ "action": "complete", "result": "All" })).unwrap();
    assert_eq!((&closed["status"], &closed["unread"][0]["message"]), (&json!("WORKING"), &json!("Three")));
    tell(&mut world, "Four").unwrap();
    world.end_with("pm", "All");
    assert_eq!((world.status("r0001").as_str(), world.turn("pm").reason), ("WORKING", WakeReason::WrapUp));
    has(&world.turn("pm").message, "Four");
}

#[test]
fn what_nobody_would_read_is_refused() {
    let config = peers(json!({ "workflow": { "gates": { "COMPLETED": { "approver": "human" } } } }));
    let mut world = World::running(config, json!([task("web")]));
    refused(
        world.call("web", "team_run", json!({ "action": "tell", "message": CHANGE })),
        "Only the requester",
    );
    world.finish("web", "Made");
    refused(tell(&mut world, CHANGE), "/team reject t0001");
    world.command("approve").unwrap();
    refused(tell(&mut world, CHANGE), "has ended");
    refused(world.command("tell r0001 More"), "already ended");
    refused(world.command("tell More"), "No run");

    let own_work = json!({ "gates": { "COMPLETED": { "approver": "web", "verify": ["true"] } } });
    let mut world = World::running(peers(json!({ "workflow": own_work })), json!([task("web")]));
    world.finish("web", "Made");
    refused(tell(&mut world, CHANGE), "no member would read this");
    let mut world = World::running(led(json!({ "workflow": { "budget": { "max_turns": 1 } } })), json!([]));
    refused(tell(&mut world, CHANGE), "budget is spent");
}

#[test]
fn the_command_needs_authority_and_never_guesses_the_run() {
    let mut world = World::running(led(json!({})), json!([]));
    let mut other = requester();
    other.sender = Some("43".into());
    refused(world.send(calls::command(&other, "team", "tell More", false)), "authorised");
    refused(world.command("tell r1 More"), "Put the id of a run first: r0001");
    refused(world.command("tell r0001"), "Say what to pass on");
    let elsewhere = requester().in_chat("telegram", "8");
    world.send(calls::start_run(&elsewhere, "dev", "Another")).unwrap();
    has(&world.command("tell More").unwrap(), "r0001");
    world.start(json!([]));
    refused(world.command("tell More"), "r0001 (dev), r0002 (dev), r0003");
    has(&world.command("tell r0002: More").unwrap(), "r0002");
}

#[test]
fn the_longest_instructions_come_a_reply_at_a_time_and_more_are_refused() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    refused(tell(&mut world, &"x".repeat(4001)), "at most 4000");
    for number in 10..30 {
        tell(&mut world, &format!("{number}{}", "😀".repeat(3998))).unwrap();
    }
    refused(tell(&mut world, "One more"), "20 instructions");
    for number in 10..30 {
        assert!(
            hand_in(&mut world, "web")["unread"][0]["message"]
                .as_str()
                .unwrap()
                .starts_with(&number.to_string())
        );
    }
    assert_eq!(hand_in(&mut world, "web")["status"], "COMPLETED");
}

#[test]
fn every_note_reaches_a_task_that_has_yet_to_start() {
    let mut world = World::running(led(json!({})), json!([task("web"), after("api", &["web"])]));
    for note in ["First note", "Second note"] {
        world.update("requester", "t0002", json!({ "message": note })).unwrap();
    }
    world.finish("web", "Made");
    ["First note", "Second note"]
        .into_iter()
        .for_each(|note| assert_eq!(world.turn("api").message.matches(note).count(), 1));
    assert_eq!(hand_in(&mut world, "api")["status"], "COMPLETED");
}

#[test]
fn bare_thanks_wake_nobody_and_hold_up_nothing() {
    let thanks = [
        "Thanks!",
        "thank you, API 🙏",
        "谢谢！",
        "धन्यवाद।",
        "¡Gracias!",
        "Merci beaucoup",
        "شكراً",
        "ধন্যবাদ",
        "Obrigada",
        "Спасибо",
        "شکریہ",
        "Great, thanks.",
    ];
    let requests = ["Thanks, now add totals", "No thanks", "OK thanks", "Gracias, ahora suma"];
    for (words, is_bare) in
        thanks.map(|words| (words, true)).into_iter().chain(requests.map(|words| (words, false)))
    {
        let mut world = World::running(peers(json!({})), json!([task("web"), task("qa")]));
        world.call("web", "team_send", json!({ "to": "api", "message": words })).unwrap();
        assert_eq!(world.wakes.len(), if is_bare { 2 } else { 3 }, "{words}");
    }
    let mut world = World::running(peers(json!({})), json!([task("web"), task("qa"), after("api", &["qa"])]));
    for to in ["qa", "api"] {
        world.call("web", "team_send", json!({ "to": to, "message": "Thanks!" })).unwrap();
    }
    world.finish("qa", "Made");
    has(&world.turn("api").message, "From web: Thanks!");
}

#[test]
fn the_command_takes_no_other_chats_run_and_no_other_teams_name_for_this_run() {
    let mut config = led(json!({}));
    config["teams"]["docs"] = config["teams"]["dev"].clone();
    let mut world = World::new(config);
    world.send(calls::start_run(&requester().in_chat("telegram", "8"), "docs", "Another")).unwrap();
    refused(world.command("tell More"), "Put the id of a run first: r0001 (docs)");
    world.send(calls::start_run(&requester(), "dev", "Mine")).unwrap();
    refused(world.command("tell docs: drop chapter 2"), "Put the id of a run first");
    has(&world.command("tell dev drop chapter 2").unwrap(), "r0002");
}

#[test]
fn a_hand_in_that_was_put_off_does_not_shut_out_the_words_that_follow() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    tell(&mut world, CHANGE).unwrap();
    hand_in(&mut world, "web");
    assert!(world.update("web", "t0001", json!({ "status": "COMPLETED" })).unwrap()["ends_turn"].is_null());
    world.end_with("web", "007");
    assert_eq!(world.run("r0001")["result"], "Made\n\n007");
}

#[test]
fn an_answer_outlasts_an_instruction_that_needs_no_change() {
    let answer = "The agent's number is kept as 007, which is a text.";
    let mut world =
        World::running(peers(json!({ "members": { "web": { "tools": "none" } } })), json!([task("web")]));
    tell(&mut world, CHANGE).unwrap();
    world.end_with("web", answer);
    world.end_with("web", "No change needed.");
    has(world.result(), answer);

    let mut world = World::running(led(json!({})), json!([task("web")]));
    world.finish("web", "Made");
    tell(&mut world, CHANGE).unwrap();
    world.end_with("pm", answer);
    world.end_with("pm", "NO_REPLY");
    has(world.result(), answer);
}
