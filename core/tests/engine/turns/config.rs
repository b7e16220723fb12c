//! The `turns` section, and what setup grants for it.

use super::*;

#[test]
fn direct_chats_unlisted_rooms_commands_and_outsiders_are_not_touched() {
    let rooms = json!({ "-300": "single", "-100:topic:5": { "mode": "advise" } });
    let mut world = World::new(gateway(settings(
        json!({ "mode": "ordered", "channels": [-100, "irc:#Room"], "rooms": rooms }),
    )));
    let untouched = [
        json!({ "group": false }),
        json!({ "conversation": "-200" }),
        json!({ "conversation": "#room" }),
        json!({ "command": true }),
        json!({ "agent": "coder" }),
    ];
    for over in untouched {
        let verdict = world.chat("hi", merged(json!({ "agent": "rex" }), over));
        assert_eq!((verdict.turn, verdict.id), (Go, None));
    }
    world.say("rex", "unheard", json!({ "conversation": "-200" }));
    assert!(world.store.live.is_empty());
    let listed = [
        (json!({ "thread": "4" }), Hold),
        (json!({ "thread": "5" }), Go),
        (json!({ "conversation": "-300" }), Hold),
        (json!({ "channel": "irc", "conversation": "channel:#room" }), Hold),
    ];
    for (over, turn) in listed {
        let verdict = world.chat("hi", merged(json!({ "agent": "rex" }), over));
        assert_eq!((verdict.turn, verdict.id.is_some()), (turn, true));
    }
}

#[test]
fn mistakes_are_named_and_the_token_is_never_quoted() {
    let companions = json!({ "rexx": {}, "Aria": {}, "nova": { "order": 2 } });
    let turns = json!({ "mode": "orderd", "maxHoldMs": 300_000, "companions": companions, "groupAddresses": [""], "discordBotToken": ["s3cret"] });
    let found = problems(&gateway(settings(turns)));
    for expected in [
        "Error turns.mode: \"orderd\" is not a choice here. Did you mean \"ordered\"?",
        "Error turns.maxHoldMs: Expected a whole number from 0 to 240000",
        "Error turns.companions.rexx: There is no agent \"rexx\". Did you mean \"rex\"?",
        "Error turns.companions.Aria: main is listed twice.",
        "Warning turns.companions.rex.order: nova has the same order",
        "Error turns.groupAddresses[0]: It is blank.",
        "Error turns.discordBotToken: Expected text",
    ] {
        has(&found, expected);
    }
    let wrapped = problems(&json!({ "turns": [{ "discordBotToken": "s3cret" }] }));
    assert!(wrapped.contains("turns: Expected an object") && !(found + &wrapped).contains("s3cret"));
}

#[test]
fn setup_grants_what_turns_need_and_without_that_rooms_are_left_alone() {
    use troupe_core::setup::{Receipt, plan, plan_removal};
    let live = |host: &Value| Config::load_live(host, &troupe_core::NoFiles);
    let before = gateway(settings(json!({ "mode": "ordered" })));
    has(&live(&before).problems()[0].message, "Rooms take no turns");
    assert_eq!(copy(&mut World::with(live(&before)), "rex", "hi").turn, Go);
    let done = plan(&live(&before), &before, &Receipt::default(), "/ws").unwrap();
    let changes = [
        "+ agents.defaults.silentReply.group: \"allow\"",
        "+ plugins.entries.troupe.hooks.allowConversationAccess: true",
    ];
    assert_eq!(
        (&done.changes, done.notes.len(), live(&done.config).problems()),
        (&changes.map(String::from).to_vec(), 0, &[][..])
    );
    assert_eq!(copy(&mut World::with(live(&done.config)), "rex", "hi").turn, Hold);
    assert_eq!(plan_removal(&done.config, &done.receipt).config, before);
    let loud = merged(before, json!({ "surfaces": { "irc": { "silentReply": { "group": "disallow" } } } }));
    has(
        &plan(&live(&loud), &loud, &Receipt::default(), "/ws").unwrap().notes.concat(),
        "surfaces.irc.silentReply.group",
    );
}
