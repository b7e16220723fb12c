//! Bots that answer each other.

use super::*;

/// Aria's bot hears a message that mentions it, and answers it if it may.
fn hears(world: &mut World, sender: Value) -> Verdict {
    let verdict = world.chat("@main_bot, and you?", merged(json!({ "mentioned": true }), sender));
    say(world, "main", "And you?");
    verdict
}

#[test]
fn they_stop_in_every_mode_however_slow_they_are_until_a_person_speaks() {
    for mode in ["advise", "ordered", "single"] {
        for bot in [json!({ "sender": "rex_bot" }), json!({ "sender": "stranger", "from_bot": true })] {
            let mut world = room(mode);
            all(&mut world, "Good morning");
            let mut verdicts = Vec::new();
            for _ in 0..12 {
                world.advance(600 * SECOND);
                world.restart(gateway(settings(json!({ "mode": mode }))), 0);
                let verdict = hears(&mut world, bot.clone());
                verdicts.push((verdict.turn, verdict.notice.is_some()));
            }
            assert_eq!(verdicts[9..], [(Go, false), (Skip, true), (Skip, false)], "{mode}");
            assert_eq!([json!({}), bot].map(|sender| hears(&mut world, sender).turn), [Go; 2]);
        }
    }
}

#[test]
fn a_bot_that_posts_an_alert_every_hour_is_always_answered() {
    let mut world = room("advise");
    for _ in 0..20 {
        assert_eq!(hears(&mut world, json!({ "sender": "monitor", "from_bot": true })).turn, Go);
        world.advance(3600 * SECOND);
    }
}

#[test]
fn a_bot_whose_nick_was_taken_is_known_by_its_spare_ones_and_the_taker_is_a_person() {
    let mut world = room("ordered");
    let on_irc = |over| merged(json!({ "channel": "irc", "conversation": "#lab" }), over);
    world.chat("Hello", on_irc(json!({ "agent": "rex", "handles": ["rexy_"] })));
    let mut from = |nick: &str| world.chat(nick, on_irc(json!({ "sender": format!("{nick}!u@host") }))).turn;
    assert_eq!(["rexy_", "rexy_7"].map(&mut from), [Skip; 2]);
    assert_ne!(from("rexy"), Skip);
}
