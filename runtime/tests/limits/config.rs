use std::fs::File;

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::capped::*;

fn planck(member: Value) -> Value {
    let mut lead = json!({ "type": "orchestrator", "provider": "openai", "model_id": "m" });
    lead.as_object_mut().unwrap().extend(member.as_object().unwrap().clone());
    lead
}

#[test]
fn a_config_may_have_4_mib() {
    let padded = |size: usize| {
        let config = team(json!({})).to_string();
        " ".repeat(size - config.len()) + &config
    };
    has(&check(padded(4 * MIB)).unwrap(), "Teams: dev.");
    has(&check(padded(4 * MIB + 1)).unwrap_err(), "larger than 4 MiB");
}

#[test]
fn a_huge_file_is_not_read_to_its_end() {
    let folder = tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for name in ["huge.json", "TEAM.json", "role.md"] {
        // It takes no room on the disk.
        File::create(path(name)).unwrap().set_len(8 << 30).unwrap();
    }
    let config = team(json!({ "members": { "a": { "role_file": "role.md" } } }));
    std::fs::write(path("config.json"), config.to_string()).unwrap();
    for name in ["huge.json", "TEAM.json", "config.json"] {
        has(&check_file(&path(name)).unwrap_err(), "larger than 4 MiB");
    }
}

#[test]
fn a_config_may_be_64_levels_deep() {
    let nested = |depth: usize| format!(r#"{{"_note":{}}}"#, nest(depth - 1));
    check(nested(64)).unwrap();
    let json5 = "{a:/**/".repeat(100_000);
    for text in [nested(65), nested(100_000), json5, "[".repeat(4 * MIB)] {
        for name in ["config.json", "TEAM.json"] {
            has(&check_named(name, &text).unwrap_err(), "nested more than 64 levels");
        }
    }
    check("/**/ //\n".repeat(100_000) + "{}").unwrap();
}

#[test]
fn a_team_may_have_64_members() {
    check(team(json!({ "members": members(64) }))).unwrap();
    has(&check(team(json!({ "members": members(65) }))).unwrap_err(), "at most 64 members");
    has(&check(team(json!({ "members": members(20_000) }))).unwrap_err(), "the limit is 10000");

    let folder = |count: usize| {
        let workers = (1..count).map(|n| planck(json!({ "type": format!("w{n}") })));
        check_named("TEAM.json", json!({ "members": Value::from_iter(workers.chain([planck(json!({}))])) }))
    };
    folder(64).unwrap();
    has(&folder(65).unwrap_err(), "at most 64 members");
}

#[test]
fn a_role_may_have_256_kib() {
    let with_role = |size| check(team(json!({ "members": { "a": { "role": "x".repeat(size) } } })));
    with_role(256 * KIB).unwrap();
    has(&with_role(256 * KIB + 1).unwrap_err(), "at most 256 KiB");
}

#[test]
fn a_list_may_have_10_000_entries() {
    let rules = |count| {
        let rule = |n| json!({ "agent": "main", "keywords": [format!("word{n}")] });
        check(json!({ "switching": { "rules": Value::from_iter((0..count).map(rule)) } }))
    };
    has(&rules(10_000).unwrap(), "10000 rules");
    has(&rules(10_001).unwrap_err(), "switching.rules: It has 10001 entries, and the limit is 10000");
    has(
        &check(format!("{{teamDirs:[{}]}}", "0,".repeat(1_000_000))).unwrap_err(),
        "more than 1000000 values",
    );
}

#[test]
fn a_config_full_of_mistakes_is_not_read_to_its_end() {
    let unknown: Value = (0..10_000).map(|n| (format!("k{n}"), json!(1))).collect();
    let teams: Value = (0..10).map(|n| (format!("t{n}"), unknown.clone())).collect();
    let output = check(json!({ "teams": teams })).unwrap_err();
    has(&output, "1000 mistakes or more. The rest was not read, and none of it runs.");
    assert_eq!(output.lines().count(), 1002);
}

#[test]
fn many_invalid_teams_cost_in_proportion() {
    let teams: Value = (0..10_000).map(|n| (format!("t{n}"), json!({}))).collect();
    assert_eq!(check(json!({ "teams": teams })).unwrap_err().matches(": Required.").count(), 30_000);
}

#[test]
fn suggestions_do_not_multiply_with_the_names_that_they_are_drawn_from() {
    let stages = (0..1000).map(|n| json!({ "name": format!("stage{n}"), "role": "a" }));
    let handlers: Value = (0..10_000).map(|n| (format!("stag{n}"), json!("stage0"))).collect();
    let template = json!({ "stages": Value::from_iter(stages), "fail_handlers": handlers });
    has(
        &check(team(json!({ "workflow": { "template": template } }))).unwrap_err(),
        "Did you mean \"stage0\"",
    );

    let with_tool = planck(json!({ "tools": ["x".repeat(2 * MIB)] }));
    has(
        &check_named("TEAM.json", json!({ "members": [with_tool] })).unwrap(),
        "none of the host's own tools",
    );
}

#[test]
fn long_roles_are_not_read_again_for_each_stage() {
    let members = json!({ "a": { "role": "ß".repeat(128 * KIB) }, "b": { "role": "Ships it" } });
    let stages = Value::from_iter((0..1000).map(|n| json!({ "name": format!("s{n}"), "role": "ships" })));
    check(team(json!({ "members": members, "workflow": { "template": { "stages": stages } } }))).unwrap();
}

#[test]
fn a_keyword_in_every_rule_and_all_through_a_message_costs_their_sum() {
    let rule = |n| json!({ "agent": format!("rex{}", n % 2), "conversations": [n], "prefix": ["a"] });
    let mut session =
        Session::open(&json!({ "switching": { "rules": Value::from_iter((0..10_000).map(rule)) } }));
    let text = format!("@bot {}", "a ".repeat(MIB));
    let chat =
        json!({ "channel": "irc", "conversation": 9999, "handle": "bot", "authorized": true, "text": text });
    assert_eq!(session.accepts(json!({ "chat": chat }))["agent"], "rex1");
}

#[test]
fn a_long_keyword_costs_its_length() {
    let keywords = ["a".repeat(65_000), ('!'..='~').collect()];
    check(json!({ "switching": { "rules": [{ "agent": "main", "keywords": keywords }] } })).unwrap();
}
