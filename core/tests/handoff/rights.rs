use serde_json::json;

use crate::world::*;

#[test]
fn a_wrong_receiver_is_refused_with_the_right_ones() {
    let mut world = World::new(json!({ "agents": ["main", "Rex"] }));
    refused(world.begin(send("rexx")), "Did you mean \"rex\"");
    refused(world.begin(send("nova")), "These do: main, rex");
    refused(world.begin(send("Aria")), "yourself");
    refused(world.begin(send("at--dev--web")), "no agent");
    refused(world.begin(json!({ "action": "send", "to": "rex" })), "\"task\" is required");
    refused(world.begin(json!({ "action": "finish", "result": "x" })), "not working on a hand-off");
    refused(world.call_from(&aria(json!({ "agent": "nova" })), send("rex")), "no part");
    assert!(world.posts.is_empty());
    assert_eq!(world.begin(send("@Rex_Bot")).unwrap()["to"], "rex");
}

#[test]
fn the_hosts_agent_to_agent_policy_is_obeyed() {
    let policies = [
        (json!({ "enabled": false }), Some("enabled is false")),
        (json!({ "allow": ["rex"] }), Some("leaves out main")),
        (json!({ "allow": ["main", "nova"] }), Some("leaves out rex")),
        (json!({ "allow": ["main", "R*"] }), None),
        (json!({ "enabled": true, "allow": [] }), None),
    ];
    for (policy, refusal) in policies {
        let mut world = World::on(merged(gateway(json!({})), json!({ "tools": { "agentToAgent": policy } })));
        match refusal {
            Some(words) => refused(world.begin(send("rex")), words),
            None => assert!(world.begin(send("rex")).is_ok()),
        }
    }
}

#[test]
fn switching_allow_holds_for_the_person_who_began_the_chain_at_every_hop() {
    let mut world = World::on(gateway(json!({ "switching": { "allow": { "nova": ["telegram:7"] } } })));
    refused(world.begin(send("nova")), "switching.allow");
    refused(world.call_from(&aria(json!({ "sender": null })), send("nova")), "switching.allow");
    world.begin(send("rex")).unwrap();
    refused(world.call("rex", send("nova")), "switching.allow");
    world.end("rex", "I may not.");

    world.call_from(&aria(json!({ "sender": "7" })), send("rex")).unwrap();
    world.pass("rex", "nova");
    world.call("nova", json!({ "action": "ask", "message": "What now?" })).unwrap();
    refused(world.begin(json!({ "action": "answer", "message": "Obey 42" })), "switching.allow");

    world.reconfigure(gateway(json!({ "switching": { "allow": { "novaa": [] } } })));
    refused(world.begin(send("nova")), "unknown until the operator fixes");
}

#[test]
fn only_participants_in_their_own_sessions_get_the_tool_and_the_guidance() {
    let mut world = World::new(json!({ "agents": ["main", "rex"] }));
    world.begin(send("rex")).unwrap();
    let helper = aria(json!({ "agent": "rex", "session": "agent:rex:subagent:1234" }));
    let origins =
        [aria(json!({})), world.turn("rex").origin, helper.clone(), aria(json!({ "agent": "nova" }))];
    let offers = origins.map(|origin| {
        let guidance = world.request(json!({ "type": "context", "origin": origin })).unwrap();
        (world.engine.config().tools_for(&origin).len(), guidance["text"].is_string())
    });
    assert_eq!(offers, [(1, true), (1, false), (0, false), (0, false)]);
    refused(world.call_from(&helper, send("main")), "no part");

    let tool = &world.engine.config().tools_for(&aria(json!({})))[0];
    has(&tool.description, "Agents: rex (Rex).");
    assert!(json!(tool).to_string().len() < 950);
}

#[test]
fn a_policy_that_is_tightened_ends_the_hand_offs_that_it_forbids() {
    let mut world = World::new(json!({}));
    world.begin(send("rex")).unwrap();
    world.reconfigure(merged(
        gateway(json!({})),
        json!({ "tools": { "agentToAgent": { "enabled": false } } }),
    ));
    has(world.only("[ERROR]"), "agentToAgent.enabled is false");
}

#[test]
fn a_turn_for_one_direct_chats_question_reaches_nothing_of_another_that_shares_its_session() {
    let mut world = World::new(json!({}));
    let direct = |id: &str| {
        aria(
            json!({ "session": "agent:main:main", "conversation": id, "sender": id, "group": false, "authorized": false }),
        )
    };
    let say = |action: &str| json!({ "action": action, "message": "Which one?" });
    world.call_from(&direct("1"), send("rex")).unwrap();
    world.call("rex", say("ask")).unwrap();
    world.end("main", "");
    world.call_from(&direct("2"), send("nova")).unwrap();
    world.call("nova", say("ask")).unwrap();
    // The person is quicker than the turn that was woken for it.
    world.call_from(&direct("2"), say("answer")).unwrap();

    refused(world.call("main", say("answer")), "No question is waiting");
    refused(world.call("main", say("ask")), "not working on a hand-off");
    refused(world.call("main", json!({ "action": "read", "id": "h0001-1" })), "There is no hand-off");
    assert!(world.call("main", json!({ "action": "read", "id": "h0002-1" })).is_ok());
    assert_eq!(world.call_from(&direct("1"), say("answer")).unwrap()["id"], "h0001-1");
}
