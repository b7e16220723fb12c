//! Who is picked to answer a person's or a bot's message.

use super::*;

#[test]
fn single_picks_the_one_addressed_else_by_topic_else_by_order() {
    let cases = [
        ("Hello", [Go, Hold, Hold]),
        ("help me with this", [Go, Hold, Hold]),
        ("about DOGS", [Hold, Go, Hold]),
        ("stars, stars, stars", [Hold, Go, Hold]),
        ("stars and planets", [Hold, Hold, Go]),
        ("Aria, what of stars and planets?", [Go, Hold, Hold]),
        ("Nova, is Rex's idea good?", [Hold, Hold, Go]),
        ("a supernova and a T-Rexx", [Go, Hold, Hold]),
    ];
    for (text, expected) in cases {
        let mut world = room("single");
        assert_eq!(turns(&all(&mut world, text)), expected, "{text}");
        let chosen = BOTS[expected.iter().position(|turn| *turn == Go).unwrap()];
        let dropped = say(&mut world, chosen, "Mine.");
        assert_eq!(dropped.iter().map(|(_, turn)| *turn).collect::<Vec<_>>(), [Skip; 2]);
    }
}

#[test]
fn a_mention_or_a_reply_goes_first_even_before_its_handle_is_known() {
    for field in [json!({ "mentions": ["@Nova_Bot"] }), json!({ "reply_to": "nova_bot" })] {
        let mut world = room("ordered");
        for text in ["Rex is wrong", "he is wrong again"] {
            let mut copy = |bot: &str| {
                let own =
                    json!({ "agent": bot, "handles": [format!("{bot}_bot")], "mentioned": bot == "nova" });
                world.chat(text, merged(own, field.clone()))
            };
            let verdicts = BOTS.map(&mut copy);
            assert_eq!(turns(&verdicts), [Hold, Hold, Go]);
            let block = brief(&mut world, &verdicts[2]);
            assert!(block.contains("You are Nova, 1 of 3") && !block.contains("NO_REPLY"), "{block}");
            let second = say(&mut world, "nova", "Yes.").remove(0).0;
            assert_eq!(second, if text.contains("Rex") { "rex" } else { "main" });
            let third = say(&mut world, &second, "No.").remove(0).0;
            say(&mut world, &third, "Maybe.");
        }
        assert_eq!(world.chat("see this", json!({ "mentions": ["a_person"] })).turn, Go);
    }
}

#[test]
fn in_single_mode_each_bot_that_is_mentioned_answers() {
    let mut world = room("single");
    let verdicts =
        BOTS.map(|bot| world.chat("you two", json!({ "agent": bot, "mentions": ["nova", "rex"] })));
    assert_eq!(turns(&verdicts), [Hold, Go, Hold]);
    released(say(&mut world, "rex", "One."), &[("nova", Go), ("main", Skip)]);
}

#[test]
fn a_group_address_lets_each_answer_once_though_bots_hear_each_other() {
    let mut world = room("single");
    assert_eq!(turns(&all(&mut world, "Hello EVERYONE")), [Go, Hold, Hold]);
    released(say(&mut world, "main", "Hello everyone, need help?"), &[("rex", Go)]);
    let echo = |bot| json!({ "agent": bot, "sender": "Main_Bot!bot@host" });
    assert_eq!(
        ["rex", "nova"].map(|bot| world.chat("Hello everyone, need help?", echo(bot)).turn),
        [Skip; 2]
    );
    released(say(&mut world, "rex", "Hello."), &[("nova", Go)]);
    assert_eq!(
        world.chat("nova_bot: over to you", merged(echo("nova"), json!({ "mentioned": true }))).turn,
        Go
    );
}

#[test]
fn a_bots_spare_nick_on_irc_is_the_bot() {
    let mut world = room("ordered");
    world.chat("hi", json!({ "channel": "irc", "agent": "rex", "handles": ["rex2"] }));
    for (nick, turn) in [("Rex2_", Skip), ("rex2_14", Skip), ("rex", Go), ("rex2_fan", Go)] {
        assert_eq!(
            world.chat("hello", json!({ "channel": "irc", "sender": format!("{nick}!u@host") })).turn,
            turn
        );
    }
}

#[test]
fn bots_that_keep_mentioning_each_other_are_stopped_until_a_person_speaks() {
    let mut world = room("single");
    for _ in 0..2 {
        all(&mut world, "hello");
        say(&mut world, "main", "Hello.");
        let turns = [("main", "rex"), ("rex", "main"), ("main", "rex"), ("rex", "main")].map(|(from, to)| {
            let turn = world
                .chat("thanks", json!({ "agent": to, "sender": format!("{from}_bot"), "mentioned": true }))
                .turn;
            world.advance(50 * SECOND);
            say(&mut world, to, "Thanks.");
            turn
        });
        assert_eq!(turns, [Go, Go, Go, Skip]);
    }
}
