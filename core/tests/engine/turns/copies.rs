//! Which round each account's copy of a message belongs to.

use super::*;

#[test]
fn each_accounts_nth_copy_is_round_n() {
    for second in ["ping", "pong"] {
        let mut world = room("single");
        let early = [("main", "ping"), ("main", second), ("rex", "ping"), ("rex", second)];
        assert_eq!(early.map(|(bot, text)| copy(&mut world, bot, text).turn), [Go, Go, Hold, Hold]);
        released(say(&mut world, "main", "One."), &[("rex", Skip)]);
        assert_eq!(["ping", second].map(|text| copy(&mut world, "nova", text).turn), [Skip, Hold]);
        released(world.say("main", "", json!({ "outcome": "error" })), &[("rex", Go)]);
    }
    let mut world = room("single");
    copy(&mut world, "main", "ping");
    say(&mut world, "main", "One.");
    assert_eq!(world.chat("ping", json!({ "agent": "rex", "sender": "43" })).turn, Hold);
}

#[test]
fn a_lost_copy_does_not_leave_a_bot_one_round_behind() {
    let mut world = room("ordered");
    copy(&mut world, "main", "ping");
    say(&mut world, "main", "One.");
    world.advance(10 * SECOND);
    assert_eq!(turns(&all(&mut world, "ping")), [Go, Hold, Hold]);
}

#[test]
fn a_message_that_is_delivered_again_is_answered_again_only_after_a_failure() {
    let mut world = room("single");
    let deliver = |world: &mut World, bot| world.chat("hi", json!({ "agent": bot, "id": "7" })).turn;
    assert_eq!(["main", "rex", "rex"].map(|bot| deliver(&mut world, bot)), [Go, Hold, Hold]);
    released(world.say("main", "", json!({ "outcome": "error" })), &[("rex", Go)]);
    say(&mut world, "rex", "Mine.");
    assert_eq!(["rex", "main"].map(|bot| deliver(&mut world, bot)), [Skip, Skip]);
    let deliver = |world: &mut World| world.chat("alone", json!({ "id": "8" })).turn;
    deliver(&mut world);
    world.say("main", "", json!({ "outcome": "error" }));
    assert_eq!(deliver(&mut world), Go);
}

#[test]
fn a_copy_that_waits_behind_a_hold_is_not_taken_for_missed() {
    let mut world = room("single");
    all(&mut world, "Views?");
    assert_eq!(copy(&mut world, "main", "Rex, and you?").turn, Hold);
    released(wait(&mut world, 20 * SECOND), &[]);
    released(say(&mut world, "main", "Mine."), &[("rex", Skip), ("nova", Skip)]);
    world.advance(SECOND);
    assert_eq!(copy(&mut world, "rex", "Rex, and you?").turn, Go);
}

#[test]
fn one_answer_may_end_several_turns() {
    let mut world = room("ordered");
    let ids = ["one", "two"].map(|text| all(&mut world, text)[0].id.clone());
    released(world.say("main", "Both.", json!({ "ids": ids })), &[("rex", Go), ("rex", Go)]);
    let verdict = copy(&mut world, "rex", "three");
    assert_eq!(brief(&mut world, &verdict).matches("Both.").count(), 1);
}

#[test]
fn a_cancelled_hold_is_taken_up_again_with_its_message() {
    let mut world = room("single");
    let deliver = |world: &mut World, bot| world.chat("hi", json!({ "agent": bot, "id": "7" }));
    deliver(&mut world, "main");
    let held = deliver(&mut world, "rex");
    world.say("rex", "", json!({ "outcome": "stopped", "ids": [held.id] }));
    assert_eq!(deliver(&mut world, "rex").turn, Hold);
    released(say(&mut world, "main", ""), &[("rex", Go)]);
}

#[test]
fn on_feishu_copies_with_other_senders_and_texts_are_one_message_by_its_id() {
    let mut world = room("single");
    let mut deliver = |bot: &str, id, text| {
        let sender = format!("ou_for_{bot}");
        let over = json!({ "agent": bot, "channel": "feishu", "id": id, "sender": sender, "mentioned": bot == "rex" });
        world.chat(text, over).turn
    };
    assert_eq!(deliver("rex", "om_1", "when?"), Go);
    assert_eq!(deliver("main", "om_1", "<at user_id=\"ou_9\">Watchdog</at> when?"), Hold);
    released(world.say("rex", "Friday.", json!({ "channel": "feishu" })), &[("main", Skip)]);
}
