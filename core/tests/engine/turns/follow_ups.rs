//! `followUpMs`: the bot that answered a person gets their next message.

use super::*;

fn config(follow_up_ms: u64) -> Value {
    gateway(settings(json!({ "mode": "single", "followUpMs": follow_up_ms, "recentWindowMs": 1 })))
}

/// Gives each bot its copy, and has the one that is let go answer.
#[track_caller]
fn answerer(world: &mut World, text: &str, over: impl Fn(&str) -> Value) -> &'static str {
    let verdicts = BOTS.map(|bot| world.chat(text, merged(json!({ "agent": bot }), over(bot))));
    let went: Vec<_> = BOTS.into_iter().zip(&verdicts).filter(|(_, verdict)| verdict.turn == Go).collect();
    let [(bot, verdict)] = went[..] else { panic!("{text} was given to {went:?}") };
    world.say(bot, "Here you are.", json!({ "ids": [verdict.id] }));
    bot
}

#[track_caller]
fn ask(world: &mut World, text: &str) -> &'static str {
    answerer(world, text, |_| json!({}))
}

fn after_rex() -> World {
    let mut world = World::new(config(120 * SECOND));
    assert_eq!(ask(&mut world, "Rex, when?"), "rex");
    world
}

#[test]
fn each_answer_renews_the_window() {
    let mut world = after_rex();
    for (pause, expected) in [(119, "rex"), (119, "rex"), (120, "main")] {
        world.advance(pause * SECOND);
        assert_eq!(ask(&mut world, "And then?"), expected);
    }
}

#[test]
fn it_is_off_without_the_key_and_in_other_modes() {
    let mut world = room("single");
    assert_eq!([ask(&mut world, "Rex, when?"), ask(&mut world, "And where?")], ["rex", "main"]);
    let mut world = after_rex();
    world.reconfigure(config(0));
    assert_eq!(ask(&mut world, "And where?"), "main");
    let mut world = after_rex();
    world.reconfigure(gateway(settings(json!({ "mode": "ordered", "followUpMs": DAY }))));
    assert_eq!(turns(&all(&mut world, "And where?")), [Go, Hold, Hold]);
    has(&problems(&config(DAY + 1)), "turns.followUpMs");
}

#[test]
fn it_holds_for_one_person_in_one_room_or_thread() {
    for other in [json!({ "sender": "77" }), json!({ "conversation": "-200" }), json!({ "thread": "7" })] {
        let mut world = after_rex();
        assert_eq!(answerer(&mut world, "And where?", |_| other.clone()), "main", "{other}");
        assert_eq!(ask(&mut world, "And where?"), "rex", "{other}");
    }
}

#[test]
fn a_bot_or_a_nameless_sender_has_no_follow_ups() {
    for sender in [json!({ "from_bot": true }), json!({ "sender": null })] {
        let mut world = World::new(config(DAY));
        let got = ["Rex, when?", "And where?"].map(|text| answerer(&mut world, text, |_| sender.clone()));
        assert_eq!(got, ["rex", "main"]);
    }
}

#[test]
fn a_name_or_a_topic_wins_and_its_bot_then_has_the_person() {
    for text in ["Nova?", "and planets?"] {
        let mut world = after_rex();
        assert_eq!([text, "and stars?", "why?"].map(|text| ask(&mut world, text)), ["nova"; 3]);
    }
}

#[test]
fn a_group_address_ends_it() {
    let mut world = after_rex();
    all(&mut world, "Rex and everyone: hello");
    ["rex", "main", "nova"].into_iter().for_each(|bot| drop(say(&mut world, bot, "Hello.")));
    assert_eq!(ask(&mut world, "And now?"), "main");
}

#[test]
fn the_bot_that_takes_over_from_one_that_passed_or_failed_has_the_person() {
    for (text, outcome) in [("NO_REPLY", "ok"), ("", "error")] {
        let mut world = after_rex();
        assert_eq!(turns(&all(&mut world, "And where?")), [Hold, Go, Hold]);
        released(world.say("rex", text, json!({ "outcome": outcome })), &[("main", Go)]);
        released(say(&mut world, "main", "NO_REPLY"), &[("nova", Go)]);
        say(&mut world, "nova", "Here.");
        assert_eq!(ask(&mut world, "Why?"), "nova");
    }
}

#[test]
fn a_follow_up_that_comes_before_the_answer_goes_to_the_same_bot() {
    let mut world = World::new(config(120 * SECOND));
    assert_eq!(turns(&all(&mut world, "Rex, when?")), [Hold, Go, Hold]);
    assert_eq!(copy(&mut world, "rex", "and where?").turn, Go);
}

#[test]
fn it_outlasts_a_restart_and_downtime_counts() {
    for (downtime, expected) in [(60, "rex"), (121, "main")] {
        let mut world = after_rex();
        world.restart(config(120 * SECOND), downtime * SECOND);
        assert_eq!(ask(&mut world, "And where?"), expected);
    }
}

#[test]
fn on_feishu_any_bots_id_for_the_person_counts_even_if_its_copy_was_late() {
    let as_seen = |bot: &str, person: &str, id: &str| json!({ "agent": bot, "channel": "feishu", "sender": format!("ou_{bot}_{person}"), "id": id });
    let mut world = World::new(config(120 * SECOND));
    let first = world.chat("Rex, when?", as_seen("rex", "ann", "om_1"));
    world.say("rex", "Friday.", json!({ "ids": [first.id] }));
    assert_eq!(world.chat("Rex, when?", as_seen("main", "ann", "om_1")).turn, Skip);
    assert_eq!(answerer(&mut world, "And where?", |bot| as_seen(bot, "bob", "om_2")), "main");
    assert_eq!(answerer(&mut world, "And where?", |bot| as_seen(bot, "ann", "om_3")), "rex");
}

#[test]
fn it_goes_on_in_the_thread_that_an_answer_opened() {
    let mut world = World::new(config(120 * SECOND));
    answerer(&mut world, "Rex, when?", |_| json!({ "id": "1.1" }));
    answerer(&mut world, "Nova, where?", |_| json!({ "id": "1.2" }));
    let got = ["1.1", "1.2", "1.3"].map(|root| answerer(&mut world, "Why?", |_| json!({ "thread": root })));
    assert_eq!(got, ["rex", "nova", "main"]);
}

#[test]
fn a_room_remembers_its_latest_hundred_answers() {
    let mut world = World::new(config(DAY));
    for person in 0..=100 {
        answerer(&mut world, "Rex, when?", |_| json!({ "sender": person.to_string() }));
    }
    let got = ["1", "0"].map(|person| answerer(&mut world, "Why?", |_| json!({ "sender": person })));
    assert_eq!(got, ["rex", "main"]);
}
