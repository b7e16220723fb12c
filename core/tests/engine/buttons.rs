//! Deciding from a post: with a button, or by replying to it.

use serde_json::{Value, json};
use troupe_core::{Button, NoticeKind, TurnOutcome, WakeReason, calls};

use crate::harness::*;
use crate::rich_chat::{Chat, person, rich};

fn gated() -> Value {
    rich(peers(
        json!({ "notify": "result", "workflow": { "gates": { "COMPLETED": { "approver": "human" } } } }),
    ))
}

fn handed_in(result: &str) -> Chat {
    let mut chat = Chat::running(gated(), json!([task("web")]));
    chat.finish("web", result);
    chat
}

fn asked(choices: Value) -> Chat {
    let mut chat = Chat::running(gated(), json!([task("web")]));
    chat.report(
        "web",
        json!({ "status": "INPUT_REQUIRED", "message": "Which database?", "choices": choices }),
    );
    chat.deliver();
    chat
}

fn labels(buttons: &[Button]) -> Vec<&str> {
    buttons.iter().map(|button| button.label.as_str()).collect()
}

#[track_caller]
fn changes_nothing(chat: &mut Chat, sender: &str, button: &Button, why: &str) {
    let state = |chat: &Chat| (Vec::from_iter(chat.store.records().map(|row| row.body)), chat.effects.len());
    let before = state(chat);
    let reply = chat.press(sender, button);
    assert_eq!(reply["outcome"], "refused");
    has(reply["text"].as_str().unwrap(), why);
    assert_eq!(state(chat), before);
}

#[test]
fn a_press_approves_once_and_the_post_says_who_did() {
    let mut chat = handed_in("The form");
    let (id, buttons) = chat.buttons();
    assert_eq!(labels(&buttons), ["Approve", "Send back"]);
    has(&chat.messages[id].text, "/team approve t0001");
    chat.restart(gated(), 30 * DAY);

    assert_eq!(chat.press("42", &buttons[0])["outcome"], "decided");
    assert_eq!((chat.status("r0001"), chat.wakes.len()), ("COMPLETED".into(), 1));
    let post = &chat.messages[id];
    assert!(
        post.text.ends_with("The form\n\nAlice approved it.") && post.buttons.is_empty(),
        "{}",
        post.text
    );
    for button in &buttons {
        changes_nothing(&mut chat, "42", button, "Alice approved it.");
    }
    chat.advance(DAY);
    changes_nothing(&mut chat, "42", &buttons[0], "no longer in use");
    assert_eq!(chat.engine.next_deadline(), None);
}

#[test]
fn a_press_is_refused_as_its_command_would_be() {
    let mut chat = handed_in("The form");
    let (_, buttons) = chat.buttons();
    for (button, typed) in buttons.iter().zip(["approve t0001", "reject t0001 No"]) {
        let why = chat.send(calls::command(&person("77"), "team", typed, false)).unwrap_err();
        changes_nothing(&mut chat, "77", button, &why);
    }
    let mut forged = buttons[0].clone();
    for value in ["", "1", "1.0.00000000", "18446744073709551616.0.0", &format!("{} ", forged.value)] {
        forged.value = value.to_owned();
        changes_nothing(&mut chat, "42", &forged, "no longer in use");
    }
    assert_eq!(chat.press("42", &buttons[0])["outcome"], "decided");
}

#[test]
fn send_back_takes_its_feedback_from_the_next_reply_of_whoever_pressed() {
    let mut chat = handed_in("The form");
    let (id, buttons) = chat.buttons();
    assert_eq!(chat.reply(&person("42"), id, "Looks good")["is_taken"], false);
    chat.press("42", &buttons[1]);
    has(&chat.messages[id].text, "Alice is sending it back. Reply to this message");
    assert_eq!((chat.status("t0001"), chat.wakes.len()), ("IN_REVIEW".into(), 1));
    changes_nothing(&mut chat, "42", &buttons[0], "Alice is sending it back");
    assert_eq!(chat.reply(&person("77"), id, "Why?")["is_taken"], false);

    assert_eq!(chat.reply(&person("42"), id, "Make it blue")["text"], "Sent t0001 back to web.");
    has(&chat.turn("web").message, "Make it blue");
    assert!(chat.messages[id].text.ends_with("Alice sent it back."));
}

#[test]
fn a_button_of_an_earlier_round_does_not_approve_later_work() {
    let mut chat = handed_in("The form");
    let (id, old) = chat.buttons();
    chat.command("reject t0001 Make it blue").unwrap();
    chat.finish("web", "A blue form");
    let (_, new) = chat.buttons();
    assert!(chat.messages[id].buttons.is_empty());
    has(&chat.messages[id].text, "A person has settled this.");
    changes_nothing(&mut chat, "42", &old[0], "Nothing has changed");
    assert_eq!(chat.press("42", &new[0])["outcome"], "decided");
}

#[test]
fn buttons_go_from_a_post_that_was_settled_while_it_was_on_its_way() {
    let mut chat = handed_in("The form");
    chat.command("stop r0001").unwrap();
    chat.deliver();
    assert!(chat.messages[0].buttons.is_empty() && chat.messages[0].edited_at.len() == 1);
}

#[test]
fn a_press_may_come_before_the_host_has_reported_the_post() {
    let mut chat = handed_in("The form");
    let posted = chat.effects.iter().map(|effect| json!(effect)).find(|effect| effect["buttons"].is_array());
    chat.press("42", &serde_json::from_value(posted.unwrap()["buttons"][0].take()).unwrap());
    assert!(
        chat.messages[0].text.ends_with("Alice approved it.") && chat.of_kind(NoticeKind::Chat).is_empty()
    );
}

#[test]
fn long_work_is_followed_by_a_short_post_with_the_buttons() {
    let mut chat = handed_in(&"A line of the report.\n".repeat(100));
    let (id, buttons) = chat.buttons();
    chat.press("42", &buttons[0]);
    assert_eq!(
        chat.messages[id].text,
        "dev r0001: t0001 (Work for web) by web needs your approval.\n\nAlice approved it."
    );
    assert_eq!(chat.messages[id - 1].text.matches("A line").count(), 100);
}

#[test]
fn a_question_offers_its_choices() {
    let mut chat = asked(json!(["Postgres", "", "None", "Postgres", "@everyone\npicks"]));
    let (id, buttons) = chat.buttons();
    assert_eq!(labels(&buttons)[..2], ["Postgres", "None"]);
    assert!(
        buttons.len() == 3 && !buttons[2].label.contains("@everyone") && !buttons[2].label.contains('\n')
    );
    has(&chat.messages[id].text, "Which database?\n1. Postgres\n2. None");
    chat.press("42", &buttons[1]);
    assert_eq!(chat.turn("web").reason, WakeReason::Answer);
    has(&chat.turn("web").message, "None");
    assert!(chat.messages[id].text.ends_with("Alice answered: None"));

    let many = json!({ "status": "INPUT_REQUIRED", "message": "Which?", "choices": Vec::from_iter((0..11).map(|n| format!("No. {n}"))) });
    refused(chat.update("web", "t0001", many), "at most 10 choices");
    chat.report("web", json!({ "status": "INPUT_REQUIRED", "message": "Which port?" }));
    chat.deliver();
    assert!(chat.messages.iter().all(|shown| shown.buttons.is_empty()));
}

#[test]
fn a_reply_answers_the_question_that_it_replies_to_and_no_other() {
    let mut chat = asked(json!([]));
    let (mut elsewhere, mut other_bot) = (person("42"), person("42"));
    (elsewhere.conversation, other_bot.account) = (Some("8".into()), Some("rex".into()));
    for (from, to, text) in
        [(&elsewhere, 0, "Redis"), (&person("42"), 1, "Redis"), (&person("42"), 0, "/team status")]
    {
        assert_eq!(chat.reply(from, to, text), json!({ "is_taken": false }));
    }
    has(chat.reply(&person("77"), 0, "Redis")["text"].as_str().unwrap(), "Only an authorised sender");
    assert_eq!(chat.reply(&other_bot, 0, "SQLite"), json!({ "is_taken": true }));
    assert_eq!(chat.status("t0001"), "INPUT_REQUIRED");

    assert_eq!(chat.reply(&person("42"), 0, "SQLite")["text"], "Passed your answer to web for t0001.");
    has(&chat.turn("web").message, "SQLite");
    assert_eq!(chat.reply(&other_bot, 0, "SQLite"), json!({ "is_taken": true }));
    for text in ["And thanks", "SQLite"] {
        assert_eq!(chat.reply(&person("42"), 0, text)["is_taken"], false);
    }
}

#[test]
fn a_reply_in_a_direct_chat_counts_though_its_sender_is_spelled_in_another_case() {
    let direct = |sender: &str| {
        let mut origin = person(sender);
        origin.group = Some(false);
        origin
    };
    let mut config = gated();
    config["commands"]["ownerAllowFrom"] = json!(["telegram:U1"]);
    let mut chat = Chat::new(config);
    let start = json!({ "action": "start", "goal": "Build the login", "tasks": [task("web")] });
    chat.call_from(&direct("U1"), "team_run", start).unwrap();
    chat.report("web", json!({ "status": "INPUT_REQUIRED", "message": "Which database?" }));
    chat.deliver();
    assert_eq!(chat.reply(&direct("u2"), 0, "Redis")["is_taken"], false);
    assert_eq!(chat.reply(&direct("u1"), 0, "SQLite")["text"], "Passed your answer to web for t0001.");
}

#[test]
fn a_reply_that_is_addressed_to_someone_else_answers_nothing_and_a_path_is_no_command() {
    let mut chat = asked(json!([]));
    let mut is_taken = |account: Option<&str>, id: &str, mentioned: Option<bool>| {
        let mut origin = person("42");
        origin.account = account.map(str::to_owned).or(origin.account);
        let reply = json!({ "type": "replied", "origin": origin, "authorized": true, "to": "0", "text": "/srv/data", "id": id, "mentioned": mentioned });
        chat.send(serde_json::from_value::<troupe_core::Request>(reply).unwrap()).unwrap()["is_taken"] == true
    };
    assert!(!is_taken(None, "m1", Some(false)) && !is_taken(Some("rex"), "m1", Some(true)));
    assert!(is_taken(Some("nova"), "m1", Some(false)));
    assert!(is_taken(None, "m2", Some(true)) && is_taken(Some("rex"), "m2", Some(false)));
    assert!(!is_taken(Some("rex"), "m3", None));
    has(&chat.turn("web").message, "/srv/data");
}

#[test]
fn a_host_that_cannot_edit_is_asked_for_no_edit() {
    let mut config = rich(peers(json!({ "notify": "result" })));
    config["platforms"]["telegram"]["edits"] = false.into();
    let mut chat = Chat::running(config, json!([task("web")]));
    chat.report("web", json!({ "status": "INPUT_REQUIRED", "message": "Which?", "choices": ["A", "B"] }));
    let (id, _) = chat.buttons();
    chat.send(calls::command(&person("42"), "team", "answer t0001 A", true)).unwrap();
    chat.deliver();
    assert_eq!((chat.status("t0001").as_str(), chat.messages[id].edited_at.len()), ("WORKING", 0));
}

#[test]
fn a_paused_run_has_go_on_and_stop() {
    let config = rich(peers(json!({ "notify": "result" })));
    let mut chat = Chat::running(config, json!([task("web")]));
    let mut spent = Vec::new();
    for (choice, status, news) in
        [(0, "WORKING", "Alice let it go on."), (1, "CANCELED", "Alice stopped it.")]
    {
        let turn = chat.turn("web");
        chat.end_turn(&turn, TurnOutcome::Ok, "", 20_000_000);
        let (id, buttons) = chat.buttons();
        assert_eq!(labels(&buttons), ["Go on", "Stop"]);
        spent.iter().for_each(|old| changes_nothing(&mut chat, "42", old, "Alice let it go on."));
        chat.press("42", &buttons[choice]);
        assert_eq!(chat.status("r0001"), status);
        has(&chat.messages[id].text, news);
        spent = buttons;
    }
    // As a command, this would start the run anew.
    changes_nothing(&mut chat, "42", &spent[0], "Alice stopped it.");
}

#[test]
fn a_post_that_cannot_be_edited_is_followed_by_one_that_says_what_was_decided() {
    let mut chat = handed_in("The form");
    let (_, buttons) = chat.buttons();
    chat.send(calls::press(&person("42"), "Alice", &buttons[1].value, true)).unwrap();
    assert_eq!(chat.report_next("refused")["edits"], "0");
    chat.deliver();
    has(&chat.of_kind(NoticeKind::Chat)[0].text, "t0001: Alice is sending it back.");
    assert_eq!(chat.reply(&person("42"), 1, "Make it blue")["is_taken"], true);
}

#[test]
fn the_list_of_agents_has_a_button_for_each() {
    let mut chat = Chat::new(rich(json!({ "switching": {} })));
    let list = |chat: &mut Chat| -> Vec<Button> {
        let reply = chat.send(calls::command(&person("42"), "agent", "list", true)).unwrap();
        serde_json::from_value(reply["buttons"].clone()).unwrap()
    };
    let (old, buttons) = (list(&mut chat), list(&mut chat));
    assert_eq!(
        labels(&buttons),
        ["Aria (main)", "Rex (rex)", "Nova (nova)", "Code Monkey (coder)", "counsel"]
    );
    changes_nothing(&mut chat, "42", &old[1], "no longer in use");
    changes_nothing(&mut chat, "77", &buttons[1], "Only an authorised sender");
    let text = "Alice switched this chat to Rex (rex). /agent off ends that.";
    assert_eq!(
        chat.press("42", &buttons[1]),
        json!({ "outcome": "decided", "text": text, "is_reply": true })
    );
    changes_nothing(&mut chat, "42", &buttons[2], "Alice switched");
    let answers = chat.send(calls::command(&person("42"), "agent", "", true)).unwrap();
    has(answers["text"].as_str().unwrap(), "Rex (rex) answers here");
}

#[test]
fn a_chat_without_buttons_gets_the_commands() {
    let mut config = gated();
    config["platforms"] = json!({ "*": { "postChars": 400 } });
    let mut chat = Chat::running(config, json!([task("web")]));
    chat.finish("web", "The form");
    chat.deliver();
    assert!(chat.messages.len() == 1 && chat.messages[0].buttons.is_empty());
    has(&chat.messages[0].text, "The form\n\nReply /team approve t0001, or /team reject t0001");
}
