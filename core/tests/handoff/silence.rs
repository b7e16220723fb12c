use serde_json::{Value, json};
use troupe_core::Turn;

use crate::world::*;

fn from(sender: &str) -> Value {
    json!({ "sender": sender })
}

#[test]
fn a_receipt_wakes_nobody_but_the_same_words_from_a_person_do() {
    let mut world = World::new(json!({}));
    let receipt = "[ACK] @aria_bot on it";
    assert_eq!(world.hear(receipt, from("2002")).turn, Turn::Skip);
    assert_eq!(
        world.hear("[progress] half way", json!({ "sender": "9", "from_bot": true })).turn,
        Turn::Skip
    );
    assert_eq!(world.hear(receipt, from("43")).turn, Turn::Go);
}

#[test]
fn a_receipt_from_a_bot_with_no_known_handle_is_told_by_its_words() {
    let mut world = World::on(gateway(json!({})));
    world.begin(send("rex")).unwrap();
    let ack = world.only("[ACK]").to_owned();
    world.restart();
    assert_eq!(world.hear(&ack, from("2002")).turn, Turn::Skip);
    assert_eq!(world.hear(&ack, from("42")).turn, Turn::Go);

    world.end("rex", &"Long result. ".repeat(20));
    let quoted = format!("{} What does this mean?", world.only("[FINISH]"));
    assert_eq!(world.hear(&quoted, from("99")).turn, Turn::Go);
}

#[test]
fn nothing_that_a_chains_bots_say_wakes_anyone_until_shortly_after_its_end() {
    let mut world = World::new(json!({}));
    world.name_bot("irc", "b", &["rex"]);
    let room = json!({ "channel": "irc", "conversation": "#room", "thread": null });
    let says =
        |world: &mut World, sender| world.hear("aria: more of it", merged(room.clone(), from(sender))).turn;
    world.call_from(&aria(room.clone()), send("rex")).unwrap();
    assert_eq!(
        [says(&mut world, "rex!~rex@host"), says(&mut world, "rexford!~r@host")],
        [Turn::Skip, Turn::Go]
    );
    world.end("rex", "Done");
    world.advance(59_000);
    assert_eq!(says(&mut world, "rex_2!~rex@host"), Turn::Skip);
    world.advance(1000);
    assert_eq!(says(&mut world, "rex!~rex@host"), Turn::Go);
}

#[test]
fn bots_that_answer_each_other_stop_at_the_limit_until_a_person_speaks() {
    let mut world = World::new(json!({ "maxHops": 3 }));
    let mut verdicts = Vec::new();
    for _ in 0..5 {
        world.restart();
        let verdict = world.hear("Thank you, @aria_bot!", from("2002"));
        verdicts.push((verdict.turn, verdict.notice.is_some()));
    }
    assert_eq!(verdicts[2..], [(Turn::Go, false), (Turn::Skip, true), (Turn::Skip, false)]);
    refused(world.call_from(&aria(from("2002")), send("nova")), "hop limit");

    assert_eq!(world.hear("@aria_bot hello", json!({})).turn, Turn::Go);
    assert_eq!(world.hear("Thank you, @aria_bot!", from("2002")).turn, Turn::Go);
}

#[test]
fn a_persons_message_writes_nothing() {
    let mut world = World::new(json!({}));
    world.hear("hello", json!({ "handles": ["aria_bot", "1001"] }));
    let before = world.store.live.clone();
    world.hear("again", json!({ "handles": ["aria_bot", "1001"] }));
    assert_eq!(world.store.live, before);
}
