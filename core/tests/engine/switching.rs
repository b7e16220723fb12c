use serde_json::{Value, json};
use troupe_core::Turn;

use crate::chats::*;
use crate::harness::*;

fn switching(section: Value) -> Value {
    gateway(json!({ "switching": section }))
}

fn law() -> Value {
    json!({ "id": "law", "agent": "counsel", "prefix": ["legal"], "keywords": ["contract clause"], "sticky": ["case review"] })
}

#[track_caller]
fn who(world: &mut World, text: &str, over: Value) -> String {
    world.chat(text, over).agent
}

fn agent(world: &mut World, args: &str) -> Result<String, String> {
    world.slash_agent(args, json!({}))
}

#[test]
fn a_switch_lasts_across_restarts_until_it_is_ended() {
    for word in ["off", "RESET", "clear"] {
        let mut world = World::new(switching(json!({})));
        has(&agent(&mut world, "").unwrap(), "Aria (main) answers here, because the gateway's own routing");
        has(&agent(&mut world, "CODER").unwrap(), "Code Monkey (coder) answers here from now on");
        world.restart(switching(json!({})), DAY);
        assert_eq!(who(&mut world, "hi", json!({})), "coder");
        has(&agent(&mut world, "").unwrap(), "switched with /agent, for 42, at 2026-01-01 00:00 UTC");
        has(&agent(&mut world, word).unwrap(), "The switch has ended. Aria (main) answers here");
        world.restart(switching(json!({})), DAY);
        assert_eq!(who(&mut world, "hi", json!({})), "main");
        has(&agent(&mut world, word).unwrap(), "This chat is not switched.");
    }
}

#[test]
fn agents_are_found_by_id_or_name_and_generated_ones_are_not() {
    let mut world = World::new(switching(json!({})));
    for (name, id) in
        [("code monkey", "coder"), ("\"Code Monkey\"", "coder"), ("@ＲＥＸ", "rex"), ("master", "main")]
    {
        agent(&mut world, name).unwrap();
        assert_eq!(who(&mut world, name, json!({})), id);
    }
    refused(agent(&mut world, "codr"), "Did you mean \"coder\"? Known: coder, counsel, ");
    refused(agent(&mut world, "at--dev--web"), "There is no agent");
    let list = agent(&mut world, "list").unwrap();
    has(&list, "• Aria (main) [master] [answers here]\n• Rex (rex): watchdog\n");
    has(&list, "• Code Monkey (coder): Writes code\n• counsel\n/agent NAME");
    world.reconfigure(merged(switching(json!({})), json!({ "agents": { "entries": { "new": { "name": "rex" }, "n2": { "name": "nOVA 2" }, "n3": { "name": "Nova 2" } } } })));
    has(&agent(&mut world, "new").unwrap(), "rex (new) answers");
    has(&agent(&mut world, "rex").unwrap(), "Rex (rex) answers");
    refused(agent(&mut world, "nova 2"), "Use an id: n2, n3.");
}

#[test]
fn the_master_is_the_default_agent_else_the_flagged_one_else_main_else_the_first() {
    let cases = [
        (json!([{ "id": "a" }, { "id": "main" }, { "id": "b", "default": true }]), json!("a"), "a"),
        (json!([{ "id": "a" }, { "id": "main" }, { "id": "b", "default": true }]), Value::Null, "b"),
        (json!([{ "id": "a" }, { "id": "main" }, { "id": "b", "master": true }]), Value::Null, "b"),
        (json!([{ "id": "a" }, { "id": "Main" }]), Value::Null, "main"),
        (json!([{ "id": "at--t--m" }, { "id": "z" }, { "id": "a" }]), Value::Null, "z"),
    ];
    for (list, default, master) in cases {
        let mut config = switching(json!({ "defaultAgent": default }));
        config["agents"] = json!({ "list": list });
        let mut world = World::new(config);
        for word in ["master", "Default"] {
            has(&agent(&mut world, word).unwrap(), &format!("{master} answers here from now on"));
        }
    }
}

#[test]
fn a_switch_is_for_one_channel_account_chat_and_thread_however_the_host_spells_it() {
    let mut world = World::new(switching(json!({})));
    world.slash_agent("coder", json!({ "conversation": "telegram:-100", "thread": "7" })).unwrap();
    for same in ["-100:topic:7", "telegram:-100:topic:7", "telegram:group:-100:topic:7"] {
        assert_eq!(who(&mut world, same, json!({ "conversation": same })), "coder");
    }
    let others = [
        json!({ "thread": "8" }),
        json!({ "thread": null }),
        json!({ "account": "b" }),
        json!({ "channel": "irc" }),
        json!({ "conversation": "-1000" }),
    ];
    for other in others {
        assert_eq!(who(&mut world, "hi", merged(json!({ "thread": "7" }), other)), "main");
    }
    let place = |channel, conversation| json!({ "channel": channel, "conversation": conversation });
    for (channel, switched, other, expected) in
        [("irc", "channel:#Room", "#room", "rex"), ("matrix", "room:!aB:x.org", "!ab:x.org", "main")]
    {
        world.slash_agent("rex", place(channel, switched)).unwrap();
        assert_eq!(who(&mut world, "hi", place(channel, other)), expected);
    }
    let tab =
        |session| json!({ "channel": "webchat", "conversation": null, "session": session, "group": false });
    world.slash_agent("nova", tab("agent:main:one")).unwrap();
    assert_eq!(
        [who(&mut world, "hi", tab("agent:main:one")), who(&mut world, "hi", tab("agent:main:two"))],
        ["nova", "main"]
    );
}

#[test]
fn a_one_message_match_leaves_the_switch_in_place_and_each_new_agent_is_told() {
    let mut world = World::new(switching(json!({ "rules": [law()] })));
    assert_eq!(world.chat("hello", json!({})).note, None);
    agent(&mut world, "rex").unwrap();
    agent(&mut world, "coder").unwrap();
    let once = world.chat("Legal: may we?", json!({}));
    assert_eq!(
        (&*once.agent, once.note.unwrap()),
        ("counsel", "You are taking over from Code Monkey (coder) for this one message.".into())
    );
    let command = world.chat("/new contract clause", json!({ "command": true }));
    assert_eq!((&*command.agent, command.note), ("coder", None));
    assert_eq!(
        world.chat("next", json!({})).note.unwrap(),
        "You are taking over this conversation from Aria (main)."
    );
    assert_eq!(world.chat("again", json!({})).note, None);
    has(
        &world.chat("a case review on that contract clause", json!({})).note.unwrap(),
        "this conversation from Code Monkey",
    );
    assert_eq!(world.chat("the case review goes on", json!({})).note, None);
    assert_eq!(who(&mut world, "thanks", json!({})), "counsel");
    has(&agent(&mut world, "").unwrap(), "switched by rule \"law\"");
}

#[test]
fn phrases_match_as_whole_words_in_any_case_form_and_script() {
    let keywords = [
        "contract clause",
        "café",
        "don",
        "straße",
        "契約",
        "สัญญา",
        "계약",
        "c++",
        "can't",
        "⚖️",
        "कर",
        "İş",
    ];
    let mut world = World::new(switching(
        json!({ "rules": [{ "agent": "counsel", "prefix": ["legal", "!law"], "keywords": keywords }] }),
    ));
    let hits = [
        "  LEGAL, please",
        "legal",
        "!law now",
        "@main_bot legal question",
        "main_bot: legal?",
        "ｌｅｇａｌ",
        "the Contract\n  Clause.",
        "a __contract clause__!",
        "Don's",
        "CAFE\u{301}!",
        "STRASSE 5",
        "この契約書を見て",
        "ดูสัญญานี้",
        "계약을 봐",
        "in C++?",
        "I can’t",
        "⚖",
        "con\u{ad}tract clause",
        "आय कर भरें",
        "请看contract clause吧",
        "İŞ",
    ];
    let misses = [
        "legally",
        "is it legal",
        "illegal",
        "@other legal",
        "!lawn",
        "subcontract clause",
        "_legal_aid",
        "I don't",
        "contract clauses",
        "contract_clause",
        "cafés",
        "cafe",
        "abc++",
        "करें",
        "재계약",
        "",
    ];
    for (texts, expected) in [(&hits[..], "counsel"), (&misses[..], "main")] {
        for text in texts {
            assert_eq!(who(&mut world, text, json!({ "handles": ["main_bot"] })), expected, "{text}");
        }
    }
}

#[test]
fn the_first_text_match_wins_then_a_switch_then_filters_alone_then_the_default() {
    let rules = json!([
        { "id": "room", "agent": "rex", "channels": "Telegram", "conversations": [-100, "telegram:-200:topic:3"] },
        { "agent": "nova", "senders": ["telegram:7"], "keywords": "clause" },
        law(),
        { "agent": "coder", "keywords": ["see", "legal"] },
    ]);
    let mut world = World::new(switching(json!({ "defaultAgent": "Nova", "rules": rules })));
    let cases = [
        ("see the contract clause", json!({}), "counsel"),
        ("see the contract clause", json!({ "sender": "7" }), "nova"),
        ("see the contract clause", json!({ "sender": "7", "channel": "irc" }), "counsel"),
        ("is it legal", json!({}), "coder"),
        ("hi", json!({ "thread": "9" }), "rex"),
        ("hi", json!({ "conversation": "-200", "thread": "3" }), "rex"),
        ("hi", json!({ "conversation": "-200", "thread": "4" }), "nova"),
        ("hi", json!({ "channel": "irc" }), "nova"),
    ];
    for (text, over, expected) in cases {
        assert_eq!(who(&mut world, text, over.clone()), expected, "{text} {over}");
    }
    has(&agent(&mut world, "").unwrap(), "because rule \"room\" covers this chat");
    agent(&mut world, "main").unwrap();
    assert_eq!(who(&mut world, "hi", json!({})), "main");
}

#[test]
fn the_default_agent_yields_to_a_binding_and_to_a_chosen_session() {
    let bindings = json!({ "bindings": [
        { "agentId": "rex", "match": { "channel": "telegram", "accountId": "rex" } },
        { "agentId": "main", "match": { "channel": "telegram", "accountId": "*", "peer": { "kind": "group", "id": -300 } } },
        { "agentId": "main", "match": { "channel": "irc" } },
        { "agentId": "nova", "match": { "channel": "discord", "accountId": "*", "guildId": "1" } },
    ] });
    let mut world = World::new(merged(switching(json!({ "defaultAgent": "coder" })), bindings));
    let cases = [
        (json!({}), "coder"),
        (json!({ "agent": "rex" }), "rex"),
        (json!({ "conversation": "-300", "thread": "2" }), "main"),
        (json!({ "channel": "irc", "account": null }), "main"),
        (json!({ "channel": "irc", "account": "other" }), "coder"),
        (json!({ "channel": "discord", "agent": "nova" }), "nova"),
        (json!({ "channel": "discord" }), "coder"),
        (json!({ "channel": "webchat" }), "coder"),
        (json!({ "channel": "webchat", "agent": "rex" }), "rex"),
        (json!({ "session": "agent:main:subagent:1" }), "main"),
        (json!({ "agent": "at--dev--web" }), "at--dev--web"),
    ];
    for (over, expected) in cases {
        assert_eq!(who(&mut world, "hi", over.clone()), expected, "{over}");
    }
    has(&world.slash_agent("", json!({ "agent": "rex" })).unwrap(), "a binding in the gateway's config");
    has(&agent(&mut world, "").unwrap(), "switching.defaultAgent");
}

#[test]
fn only_an_authorised_sender_makes_or_ends_a_switch() {
    let mut world = World::new(switching(json!({ "rules": [law()] })));
    let guest = || json!({ "sender": "43", "authorized": false });
    refused(world.slash_agent("coder", guest()), "Only an authorised sender");
    assert_eq!(
        [who(&mut world, "case review", guest()), who(&mut world, "hi", guest())],
        ["counsel", "main"]
    );
    agent(&mut world, "coder").unwrap();
    refused(world.slash_agent("off", guest()), "Only an authorised sender");
    assert_eq!(
        [who(&mut world, "case review", guest()), who(&mut world, "hi", guest())],
        ["counsel", "coder"]
    );
    has(&world.slash_agent("", guest()).unwrap(), "(coder) answers here");
    has(&world.slash_agent("list", guest()).unwrap(), "Agents:");
}

#[test]
fn a_sender_outside_the_allow_list_reaches_the_agent_by_no_route() {
    let rules = json!([law(), { "agent": "counsel", "conversations": "-200" }]);
    let allow = json!({ "Counsel": ["telegram:42", "irc:kim!k@host", 99], "nova": [], "rex": "telegram:*" });
    let config = |default| switching(json!({ "defaultAgent": default, "rules": rules, "allow": allow }));
    let outsiders = [
        json!({ "sender": "43" }),
        json!({ "sender": null }),
        json!({ "channel": "irc" }),
        json!({ "channel": "irc", "sender": "telegram:42" }),
        json!({ "channel": "irc", "sender": "\u{212a}im!k@host" }),
        json!({ "sender": "４２" }),
    ];
    for outsider in outsiders {
        let mut world = World::new(config("counsel"));
        refused(world.slash_agent("master", outsider.clone()), "only the senders in switching.allow");
        for text in ["hi", "legal", "contract clause", "case review"] {
            let verdict = world.chat(text, outsider.clone());
            assert_eq!((&*verdict.agent, verdict.note), ("main", None), "{outsider}");
        }
        assert_eq!(who(&mut world, "hi", merged(json!({ "conversation": "-200" }), outsider)), "main");
        assert!(world.store.live.keys().all(|(kind, _)| kind != "switch"));
    }
    let mut world = World::new(config("main"));
    agent(&mut world, "counsel").unwrap();
    for command in [false, true] {
        assert_eq!(who(&mut world, "hi", json!({ "sender": "43", "command": command })), "main");
    }
    has(&world.slash_agent("", json!({ "sender": "43" })).unwrap(), "Aria (main) answers you");
    has(&world.slash_agent("list", json!({ "sender": "43" })).unwrap(), "counsel [not open to you]");
    has(&world.chat("hi", json!({ "sender": "99" })).note.unwrap(), "from Aria");
    assert_eq!(who(&mut world, "legal", json!({ "channel": "irc", "sender": "Kim!k@host" })), "counsel");
    refused(agent(&mut world, "nova"), "add \"telegram:42\" to switching.allow.nova");
    agent(&mut world, "rex").unwrap();
    refused(world.slash_agent("rex", json!({ "channel": "irc" })), "switching.allow");
}

#[test]
fn a_chat_hears_once_that_its_agent_is_gone_and_the_message_is_still_answered() {
    let mut world = World::new(switching(json!({})));
    agent(&mut world, "coder").unwrap();
    let mut without = switching(json!({}));
    without["agents"]["entries"].as_object_mut().unwrap().remove("coder");
    world.reconfigure(without);
    let verdict = world.chat("hi", json!({}));
    assert_eq!((&*verdict.agent, verdict.turn), ("main", Turn::Go));
    has(
        &verdict.notice.unwrap(),
        "coder, which has been removed from the gateway. Aria (main) answers instead.",
    );
    assert_eq!(world.chat("hi", json!({})).notice, None);
}

#[test]
fn a_config_error_suspends_switches_and_loses_none() {
    let mut world = World::new(switching(json!({})));
    agent(&mut world, "coder").unwrap();
    for _ in 0..2 {
        world.reconfigure(switching(json!({ "alow": { "coder": [] } })));
        let verdict = world.chat("hi", json!({}));
        assert_eq!(verdict.agent, "main");
        has(&verdict.notice.unwrap(), "suspended");
        assert_eq!(world.chat("hi", json!({})).notice, None);
        refused(agent(&mut world, "rex"), "switching.alow: Unknown key. Did you mean \"allow\"?");
        world.reconfigure(switching(json!({})));
        assert_eq!(who(&mut world, "hi", json!({})), "coder");
    }
    world.reconfigure(gateway(json!({})));
    assert!(!world.engine.config().watches_chats());
    assert_eq!(who(&mut world, "hi", json!({})), "main");
    refused(agent(&mut world, "rex"), "Switching is off");
    world.reconfigure(switching(json!({ "allow": { "coder": null } })));
    refused(agent(&mut world, ""), "switching.allow.coder: It cannot be null.");
    has(&agent(&mut world, "off").unwrap(), "The switch has ended.");
}

#[test]
fn an_agent_answers_a_group_message_once_however_many_bots_bring_it() {
    let mut world = World::new(switching(json!({ "rules": [{ "agent": "nova", "keywords": "stars" }] })));
    let mut turns = |text, bots: &[&str]| -> Vec<_> {
        bots.iter().map(|bot| world.chat(text, json!({ "agent": bot })).turn == Turn::Go).collect()
    };
    assert_eq!(
        turns("stars", &["main", "main", "nova", "rex", "rex", "nova"]),
        [true, true, false, false, false, false]
    );
    assert_eq!(turns("more stars", &["nova", "rex"]), [true, false]);
    assert_eq!(turns("hello", &["nova", "rex", "main"]), [true; 3]);
    world.slash_agent("nova", json!({ "agent": "rex" })).unwrap();
    let copy = |world: &mut World, over| world.chat("hi", over).turn;
    assert_eq!(copy(&mut world, json!({ "agent": "nova" })), Turn::Go);
    assert_eq!(copy(&mut world, json!({ "agent": "nova", "account": "second" })), Turn::Go);
    assert_eq!(copy(&mut world, json!({ "agent": "rex" })), Turn::Skip);
    world.advance(20 * SECOND);
    assert_eq!(copy(&mut world, json!({ "agent": "rex" })), Turn::Go);
}

#[test]
fn a_jump_of_the_clock_neither_lengthens_nor_ends_the_wait_for_copies() {
    for is_forward in [true, false] {
        let mut world = World::new(switching(json!({})));
        world.advance(2000 * SECOND);
        world.slash_agent("nova", json!({ "agent": "rex" })).unwrap();
        let copy = |world: &mut World, text, bot| world.chat(text, json!({ "agent": bot })).turn;
        assert_eq!([copy(&mut world, "one", "nova"), copy(&mut world, "two", "nova")], [Turn::Go; 2]);
        world.jump(1000 * SECOND, is_forward);
        assert_eq!(copy(&mut world, "one", "rex"), Turn::Skip);
        world.advance(20 * SECOND);
        assert_eq!(copy(&mut world, "two", "rex"), Turn::Go);
    }
}

#[test]
fn a_message_that_changes_nothing_stores_nothing() {
    let mut world = World::new(switching(json!({ "rules": [law()] })));
    for text in ["hello", "legal", &"long ".repeat(200_000)] {
        world.chat(text, json!({}));
    }
    assert!(world.store.live.is_empty());
}

#[test]
fn mistakes_are_reported_together_and_disable_only_their_section() {
    let rules = json!([
        { "agent": "consel", "keywords": "a" },
        { "keywords": ["b", " "] },
        { "agent": "rex", "channels": [-100] },
        { "agent": "at--dev--web", "keyword": "c" },
        { "agent": "rex", "conversations": [12_345_678_901_234_567_890_u64] },
        { "id": "x", "agent": "rex" },
    ]);
    let section =
        json!({ "defaultAgent": "nobody", "rules": rules, "allow": { "codr": ["1"], "rex": [], "REX": [] } });
    let config = gateway(merged(peers(json!({})), json!({ "switching": section })));
    let found = problems(&config);
    for expected in [
        "Error switching.defaultAgent: There is no agent \"nobody\".",
        "Error switching.rules[0].agent: There is no agent \"consel\". Did you mean \"counsel\"?",
        "Error switching.rules[1].agent: Required.",
        "Error switching.rules[1].keywords[1]: It is blank.",
        "Error switching.rules[2].channels: \"-100\" is a chat's id.",
        "Error switching.rules[3].agent: \"at--dev--web\" is a team member's agent",
        "Error switching.rules[3].keyword: Unknown key. Did you mean \"keywords\"?",
        "Error switching.rules[4].conversations[0]: This number is too large",
        "Warning switching.rules[5]: It has no filter and no text",
        "Error switching.allow.codr: There is no agent",
        "Error switching.allow.REX: rex is listed twice.",
    ] {
        has(&found, expected);
    }
    assert_eq!(found.lines().count(), 11, "{found}");
    assert_eq!(load(&config).team_names().collect::<Vec<_>>(), ["dev"]);
}

#[test]
fn a_bad_item_in_a_list_is_reported_once_and_shifts_no_other() {
    let rules = json!(["law", { "agent": "nobody", "keywords": "a", "senders": [null] }]);
    let found = problems(&switching(json!({ "rules": rules })));
    let paths: Vec<_> = found.lines().map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!(
        paths,
        ["Error switching.rules[0]", "Error switching.rules[1].senders[0]", "Error switching.rules[1].agent"]
    );
}

#[test]
fn without_a_roster_the_agents_are_those_that_the_config_names() {
    let mut world = World::new(json!({ "switching": { "rules": [law()] } }));
    has(&agent(&mut world, "Counsel").unwrap(), "counsel answers here");
    refused(agent(&mut world, "zed"), "Known: main, counsel.");
}

#[test]
fn being_turned_away_does_not_lead_to_a_closed_agent_of_the_hosts() {
    let allow = json!({ "main": "42", "counsel": "42" });
    let rules = json!([law(), { "agent": "main", "sticky": "boss" }]);
    let mut world = World::new(switching(json!({ "defaultAgent": "nova", "rules": rules, "allow": allow })));
    let stranger = || json!({ "sender": "7" });
    refused(world.slash_agent("main", stranger()), "switching.allow");
    for text in ["hi", "legal", "boss"] {
        assert_eq!(who(&mut world, text, stranger()), "nova");
    }
    assert_eq!(who(&mut world, "hi", json!({})), "nova");
    agent(&mut world, "counsel").unwrap();
    assert_eq!(who(&mut world, "hi", stranger()), "nova");
}

#[test]
fn the_same_words_in_reply_to_two_bots_are_two_messages() {
    let mut world = World::new(switching(json!({ "defaultAgent": "coder" })));
    let mut copy = |bot, to| world.chat("yes", json!({ "agent": bot, "reply_to": to })).turn;
    assert_eq!(
        [copy("main", "main"), copy("rex", "rex"), copy("nova", "rex")],
        [Turn::Go, Turn::Go, Turn::Skip]
    );
}

#[test]
fn a_section_outside_its_place_and_a_platform_among_chats_are_errors() {
    has(
        &problems(&json!({ "switching": {}, "channels": ["-100"] })),
        "Error switching: This file has keys of openclaw.json",
    );
    let rule = |chats| {
        switching(json!({ "rules": { "agent": "rex", "conversations": chats, "senders": "telegram: 42" } }))
    };
    has(&problems(&rule("Telegram")), "write \"telegram:*\"");
    let mut world = World::new(rule("telegram:*"));
    assert_eq!(
        [who(&mut world, "hi", json!({})), who(&mut world, "hi", json!({ "channel": "irc" }))],
        ["rex", "main"]
    );
}
