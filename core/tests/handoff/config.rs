use serde_json::json;
use troupe_core::setup::{Receipt, plan};

use crate::world::*;

#[test]
fn each_mistake_is_named_with_its_path() {
    let mistakes = [
        (json!({ "agents": ["main", "rexx"] }), "handoff.agents[1]: There is no agent \"rexx\""),
        (json!({ "agents": [] }), "handoff.agents: A hand-off takes two"),
        (json!({ "agents": ["main", "Aria"] }), "handoff.agents: A hand-off takes two"),
        (json!({ "maxHops": 0 }), "handoff.maxHops: Expected a whole number from 1 to 100"),
        (json!({ "max_chat_words": 5 }), "Did you mean \"maxChatWords\""),
        (json!({ "sharedDir": " " }), "handoff.sharedDir: It is blank"),
        (json!({ "sharedDir": "." }), "handoff.sharedDir: It holds the host's state folder"),
        (json!({ "identities": { "ghost": "@g_bot" } }), "handoff.identities.ghost: There is no agent"),
        (json!({ "identities": { "rex": "@everyone" } }), "is not one bot's handle"),
        (
            json!({ "identities": { "rex": { "discord": "@rex" } } }),
            "handoff.identities.rex.discord: \"@rex\" cannot be mentioned",
        ),
        (json!({ "identities": { "rex": { "telegramm": "@rex" } } }), "No platform has this name"),
    ];
    for (handoff, words) in mistakes {
        let config = load(&gateway(json!({ "handoff": handoff })));
        assert_eq!(config.problems().len(), 1, "{:?}", config.problems());
        has(&config.problems()[0].to_string(), words);
    }
}

#[test]
fn a_section_with_an_error_tells_it_to_whoever_tries_a_hand_off() {
    let mut world = World::on(gateway(json!({ "handoff": { "maxHops": "many" } })));
    assert_eq!(world.engine.config().tools_for(&aria(json!({}))).len(), 1);
    refused(world.begin(send("rex")), "handoff.maxHops");
}

#[test]
fn without_the_section_nothing_is_offered_or_watched() {
    let config = load(&gateway(json!({ "handoff": null })));
    assert!(config.tools_for(&aria(json!({}))).is_empty() && !config.watches_chats());
}

#[test]
fn without_the_hosts_config_any_agent_id_is_a_receiver() {
    let mut world = World::on(json!({ "handoff": { "identities": { "rex": "@rex_bot" } } }));
    world.begin(send("rex")).unwrap();
    world.pass("rex", "nova");
    has(world.tagged("[HANDOFF]")[0], "@rex_bot");
    assert_eq!(world.woken(), ["rex", "nova"]);
}

#[test]
fn setup_grants_the_hook_and_opens_the_allowlists_of_named_agents() {
    let closed = json!({ "tools": { "allow": ["read"] } });
    let entries = json!({ "agents": { "entries": { "rex": closed, "nova": closed } } });
    let host = merged(gateway(json!({ "handoff": { "agents": ["main", "rex"] } })), entries);
    let changes = plan(&load(&host), &host, &Receipt::default(), "/ws").unwrap().changes;
    assert_eq!(
        changes,
        [
            "+ agents.entries.rex.tools.allow[]: \"team_handoff\"",
            "+ plugins.entries.troupe.hooks.allowConversationAccess: true"
        ]
    );
}
