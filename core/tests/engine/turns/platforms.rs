//! Mentions, as each platform's channel passes them on.

use super::*;

#[test]
fn a_mention_of_the_whole_room_is_a_group_address_on_every_platform() {
    let crowds =
        ["@all", "@here", "@everyone", "<!here>", "<!channel|channel>", "<!everyone>", "@_all", "@room"];
    let lists = [(json!(null), Go), (json!(["@here"]), Go), (json!(["folks"]), Skip)];
    for (crowd, (list, second)) in crowds.iter().flat_map(|crowd| lists.iter().map(move |list| (crowd, list)))
    {
        for channel in ["telegram", "discord", "slack", "feishu"] {
            let mut world =
                World::new(gateway(settings(json!({ "mode": "single", "groupAddresses": list }))));
            let copy = |bot| json!({ "agent": bot, "channel": channel, "id": "1", "mentions": ["here"] });
            let verdicts = BOTS.map(|bot| world.chat(&format!("{crowd} lunch?"), copy(bot)));
            assert_eq!(turns(&verdicts), [Go, Hold, Hold]);
            let next = world.say("main", "Yes.", json!({ "channel": channel })).remove(0);
            assert_eq!(next, ("rex".to_owned(), *second), "{crowd} on {channel} with {list}");
        }
    }
}

#[test]
fn a_mention_that_only_its_own_bot_can_recognise_gets_one_answer() {
    let copies = [
        ("feishu", "<at user_id=\"ou_9\">Star</at> when?", "when?", "ou_9"),
        ("discord", "@Star when?", "@Star when?", "Star"),
    ];
    for (channel, others, own, mention) in copies {
        let mut world = room("single");
        let copy = |bot: &str, id| json!({ "agent": bot, "channel": channel, "id": id, "handles": [format!("{bot}_id")] });
        BOTS.into_iter().for_each(|bot| drop(world.chat("hello", copy(bot, "1"))));
        world.say("main", "Hello.", json!({ "channel": channel }));
        for bot in ["main", "rex"] {
            assert_eq!(
                world.chat(others, merged(copy(bot, "2"), json!({ "mentions": [mention] }))).turn,
                Hold
            );
        }
        assert_eq!(world.chat(own, merged(copy("nova", "2"), json!({ "mentioned": true }))).turn, Go);
        released(world.say("nova", "Now.", json!({ "channel": channel })), &[("main", Skip), ("rex", Skip)]);
    }
}

#[test]
fn a_threads_author_and_a_nickname_choose_a_bot_as_a_name_does() {
    for (text, fields, expected) in [
        ("why?", json!({ "thread_author": "nova" }), [Hold, Hold, Go]),
        ("Rex, why?", json!({ "thread_author": "nova" }), [Hold, Go, Hold]),
        ("Doggo, is Nova right?", json!({ "nicknames": { "rex": ["Doggo"] } }), [Hold, Go, Hold]),
        ("Nova, is Doggo right?", json!({ "nicknames": { "rex": ["Doggo"] } }), [Hold, Hold, Go]),
        ("see example.org/doggo", json!({ "nicknames": { "rex": ["doggo"] } }), [Go, Hold, Hold]),
    ] {
        let mut world = room("single");
        let verdicts = BOTS.map(|bot| world.chat(text, merged(json!({ "agent": bot }), fields.clone())));
        assert_eq!(turns(&verdicts), expected, "{text}");
    }
}

#[test]
fn a_prefix_may_follow_the_mentions_that_open_a_message() {
    let mut world = World::new(gateway(
        json!({ "switching": { "rules": [{ "agent": "coder", "prefix": ["code", "@dev"] }] } }),
    ));
    for (text, fields, expected) in [
        ("<@U1> (aria_bot) code this", json!({ "mentioned": true }), "coder"),
        ("<@U1> (Aria (dev)), code this", json!({ "handles": ["U1"] }), "coder"),
        ("<@U2> (rex) <@U1|aria> code this", json!({ "handles": ["U1"] }), "coder"),
        ("<at user_id=\"ou_2\">Rex</at> code this", json!({ "mentioned": true }), "coder"),
        ("@Aria the Bot code this", json!({ "handles": ["Aria the Bot"] }), "coder"),
        ("@Aria code this", json!({ "mentioned": true, "mentions": ["Aria"] }), "coder"),
        ("@aria @dev fix this", json!({ "handles": ["aria"], "mentions": ["aria", "dev"] }), "coder"),
        ("<@U2> (rex) code this", json!({ "handles": ["U1"] }), "main"),
        ("<@U1> (aria_bot) the code", json!({ "mentioned": true }), "main"),
        ("<@U1> (code bot) hello", json!({ "mentioned": true }), "main"),
    ] {
        assert_eq!(world.chat(text, fields).agent, expected, "{text}");
    }
}

#[test]
fn a_discord_channel_takes_in_its_threads_unless_one_is_named() {
    let rooms =
        json!({ "discord:*": { "mode": "advise" }, "10": { "mode": "single" }, "12": { "mode": "advise" } });
    let mut config = settings(json!({ "rooms": rooms }));
    config["switching"] =
        json!({ "rules": [{ "agent": "coder", "prefix": ["code"], "conversations": ["10"] }] });
    let mut world = World::new(gateway(config));
    for (thread, parent, expected, coder) in [
        ("11", "10", [Go, Hold, Hold], "coder"),
        ("12", "10", [Go; 3], "coder"),
        ("21", "20", [Go; 3], "main"),
    ] {
        let place = json!({ "channel": "discord", "conversation": format!("channel:{thread}"), "thread": thread, "parent": parent });
        let verdicts = BOTS.map(|bot| world.chat("lunch?", merged(place.clone(), json!({ "agent": bot }))));
        assert_eq!(turns(&verdicts), expected, "{thread}");
        assert_eq!(world.chat("code this", place).agent, coder, "{thread}");
    }
}
