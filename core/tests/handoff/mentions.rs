use serde_json::json;

use crate::world::*;

#[test]
fn each_platform_gets_its_own_form() {
    let forms = [
        ("telegram", vec!["1001", "Aria_Bot"], "@Aria_Bot "),
        ("discord", vec!["aria", "112233445566778899"], "<@112233445566778899> "),
        ("slack", vec!["U024BE7LH"], "<@U024BE7LH> "),
        ("feishu", vec!["ou_7d8a"], "<at user_id=\"ou_7d8a\">Aria</at> "),
        ("irc", vec!["aria"], "aria: "),
        ("telegram", vec!["1001"], ""),
        ("matrix", vec!["aria"], ""),
    ];
    for (channel, handles, mention) in forms {
        let mut world = World::on(gateway(json!({})));
        world.name_bot(channel, "a", &handles);
        world
            .call_from(&aria(json!({ "channel": channel, "conversation": "channel:C0AB" })), send("rex"))
            .unwrap();
        assert_eq!(world.only("[ACK]"), format!("[ACK] {mention}Rex has taken on h0001-1."));
        assert!(world.only("[HANDOFF]").starts_with("[HANDOFF] Aria hands"), "Rex's handle is unknown");
        has(&world.turn("rex").message, "GroupId: C0AB\n");
    }
}

#[test]
fn identities_override_the_host_by_agent_or_account() {
    let mut world = World::new(json!({ "identities": {
        "Rex": { "telegram": "@rex2_bot", "discord": "<@77>", "matrix": "@rex:example.org" },
        "a": "@aria2_bot",
    } }));
    world.begin(send("@rex2_bot")).unwrap();
    has(world.only("[HANDOFF]"), "] @rex2_bot ");
    has(world.only("[ACK]"), "] @aria2_bot ");
    for (channel, mention) in [("discord", "] <@77> "), ("matrix", "] @rex:example.org ")] {
        world.call_from(&aria(json!({ "channel": channel })), send("rex")).unwrap();
        has(world.tagged("[HANDOFF]").last().unwrap(), mention);
        assert!(!world.tagged("[ACK]").last().unwrap().contains('@'), "a username is no handle here");
    }
}

#[test]
fn a_handle_is_learned_from_a_message_and_kept() {
    let mut world = World::on(gateway(json!({})));
    world.hear("hi", json!({ "handles": ["aria_bot", "1001"] }));
    world.hear("hi", json!({ "handles": ["1001"] }));
    world.restart();
    world.begin(send("rex")).unwrap();
    has(world.only("[ACK]"), "@aria_bot");
}

#[test]
fn an_agent_posts_with_the_account_that_is_bound_to_it_in_that_room() {
    let bind = |agent, account, peer| json!({ "agentId": agent, "match": { "channel": "telegram", "accountId": account, "peer": peer } });
    let bindings = [
        bind("rex", "b", json!(null)),
        bind("nova", "b", json!({ "id": "-100" })),
        bind("rex", "d", json!(null)),
    ];
    let mut world = World::on(merged(gateway(json!({})), json!({ "bindings": bindings })));
    for to in ["rex", "nova", "coder"] {
        world.begin(send(to)).unwrap();
    }
    let acks: Vec<_> = world.receipts().into_iter().filter(|receipt| receipt.ends_with("[ACK]")).collect();
    assert_eq!(acks, ["d [ACK]", "b [ACK]", "a [ACK]"]);
}

#[test]
fn in_a_direct_chat_the_persons_own_bot_posts_everything() {
    let mut world = World::new(json!({}));
    world.call_from(&aria(json!({ "conversation": "42", "group": false })), send("rex")).unwrap();
    world.end("rex", "Done");
    assert_eq!(world.receipts(), ["a [HANDOFF]", "a [ACK]", "a [FINISH]"]);
    assert!(world.posts.iter().all(|post| !post.text.contains('@')));
}

#[test]
fn relayed_text_never_mentions_everyone() {
    let crowds = [
        "@everyone",
        "@HERE",
        "@channel",
        "@all,",
        "@room",
        "<!channel>",
        "<!here|here>",
        "<!subteam^S1>",
        "<@&123>",
        "<at user_id=\"all\">",
        "<at\nid=all>",
    ];
    let text = format!("{} mail@all.example @allen <attr> <!DOCTYPE", crowds.join(" "));
    let mut world = World::new(json!({}));
    world.begin(json!({ "action": "send", "to": "rex", "task": text, "content": text })).unwrap();
    has(&world.turn("rex").message, &text);
    world.call("rex", json!({ "action": "ask", "message": text })).unwrap();
    world.end("rex", "");
    world.end("main", &text);
    world.end("rex", &text);
    for post in world.posts.iter().filter(|post| !post.text.starts_with("[ACK]")) {
        assert!(crowds.iter().all(|crowd| !post.text.contains(crowd)), "{}", post.text);
        has(&post.text, "mail@all.example @allen <attr> <!DOCTYPE");
        has(&post.text.replace('\u{200b}', ""), &text);
    }
}
