//! Words inside a link or an e-mail address call nobody and switch nothing.

use super::*;

const INSIDE: [&str; 17] = [
    "see https://example.org/WORD/setup ?",
    "see https://WORD.example.org",
    "see https://example.org#WORD",
    "see http://localhost:8080/?q=WORD",
    "see <https://example.org/WORD>",
    "see <https://example.org/a|the WORD page>",
    "see <http://WORD.io|WORD.io>",
    "see [the WORD page](https://example.org/a)",
    "see [WORD](<https://example.org/a_(b)>)",
    "see WORD.com.",
    "see (example.org/WORD)",
    "write to WORD@example.org",
    "write to WORD.lee+news@example.org",
    "write to ann@WORD.org",
    "write to <mailto:ann@example.org|WORD>",
    "请看https://example.org/WORD吧",
    "see https://ru.example.org/вики/WORD",
];
const BESIDE: [&str; 10] = [
    "WORD, see https://example.org/WORD",
    "https://example.org/WORD WORD?",
    "is https://example.org WORD?",
    "<https://example.org|this> WORD <https://example.org|that>",
    "[a] WORD [this](https://example.org)",
    "[this](https://example.org), WORD",
    "请看https://example.org/a，WORD你觉得呢",
    "https://example.org/a这个WORD",
    "open WORD.pdf",
    "Yes.WORD, why?",
];

fn texts(word: &str) -> impl Iterator<Item = (String, bool)> {
    let all = INSIDE.map(|text| (text, false)).into_iter().chain(BESIDE.map(|text| (text, true)));
    all.map(move |(text, counts)| (text.replace("WORD", word), counts))
}

#[test]
fn a_name_or_a_topic() {
    for (text, counts) in texts("Nova").chain(texts("planets")) {
        let expected = if counts { [Hold, Hold, Go] } else { [Go, Hold, Hold] };
        assert_eq!(turns(&all(&mut room("single"), &text)), expected, "{text}");
    }
}

#[test]
fn a_group_address_or_an_emergency() {
    for (text, counts) in texts("everyone") {
        let mut world = room("single");
        all(&mut world, &text);
        assert_eq!(say(&mut world, "main", "Yes.")[0].1, if counts { Go } else { Skip }, "{text}");
    }
    for (text, counts) in texts("panic") {
        assert_eq!(turns(&all(&mut room("ordered"), &text)) == [Go; 3], counts, "{text}");
    }
}

#[test]
fn a_rules_keyword_unless_it_is_itself_part_of_an_address() {
    let keywords = ["contract", "github.com", "法律"];
    let mut world = World::new(gateway(
        json!({ "switching": { "rules": [{ "agent": "counsel", "keywords": keywords }] } }),
    ));
    let others =
        [("see https://github.com/a/b".into(), true), ("https://example.org/wiki/法律".into(), false)];
    for (text, counts) in texts("contract").chain(others) {
        assert_eq!(world.chat(&text, json!({ "group": false })).agent == "counsel", counts, "{text}");
    }
}

#[test]
fn what_the_host_takes_for_a_mention() {
    for (channel, text, expected) in [
        ("telegram", "see https://example.org/@nova_bot", [Go, Hold, Hold]),
        ("telegram", "@nova_bot see https://example.org/@nova_bot", [Hold, Hold, Go]),
        ("feishu", "see https://example.org/nova_bot", [Hold, Hold, Go]),
        ("irc", "see https://example.org/nova_bot", [Go, Hold, Hold]),
        ("irc", "nova_bot: see https://example.org/nova_bot", [Hold, Hold, Go]),
    ] {
        let mut world = room("single");
        let verdicts = BOTS.map(|bot| {
            let own = json!({ "agent": bot, "handles": [format!("{bot}_bot")], "mentioned": bot == "nova" });
            world.chat(text, merged(own, json!({ "channel": channel, "mentions": ["nova_bot"] })))
        });
        assert_eq!(turns(&verdicts), expected, "{text}");
    }
}
