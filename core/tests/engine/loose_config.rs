//! Members as people write them, and as other products' files have them.

use serde_json::{Value, json};

use crate::harness::*;

fn with_web(member: Value) -> Value {
    led(json!({ "members": { "web": member } }))
}

#[test]
fn a_roles_front_matter_gives_its_description_and_is_in_no_prompt() {
    for description in [
        "description: Reconciles ledgers: all of them",
        "description: \"Reconciles ledgers: all of them\" # for the roster",
        "description: >-\n  Reconciles ledgers:\n  all of them",
        "broken: [\nDescription: 'Reconciles ledgers: all of them'",
    ] {
        for ending in ["\n", "\r\n"] {
            let role = format!("---\nname: ledger-hand\n{description}\ncolor: ochre\n---\n\nQuote the row.")
                .replace('\n', ending);
            let mut world = World::running(with_web(json!({ "role": role })), json!([]));
            world.create("pm", json!({ "assign_to": "web" })).unwrap();
            has(&world.turn("pm").system, "- web: Reconciles ledgers: all of them [skills");
            has(&world.turn("web").system, "## Your role\nQuote the row.\n");
            world.wakes.iter().for_each(|wake| lacks(&wake.prompt(), "ochre"));
        }
    }
}

#[test]
fn rules_around_prose_are_no_front_matter() {
    for prose in ["Be brief, always.", "Important: name no customer.\nBe brief."] {
        let role = format!("---\n{prose}\n---\nQuote the row.");
        has(
            &World::running(with_web(json!({ "role": role })), json!([task("web")])).turn("web").system,
            &role,
        );
    }
}

#[test]
fn front_matter_that_would_limit_tools_elsewhere_or_leaves_no_role_is_named() {
    for (role, problem) in [
        ("---\ntools: Read\n---\nReads", "has tools, which Troupe does not apply"),
        ("---\nname: a\n---", "only front matter"),
    ] {
        has(&load(&with_web(json!({ "role": role }))).problems()[0].message, problem);
    }
}

#[test]
fn an_existing_agent_is_known_by_its_name_and_what_it_is_for() {
    for entry in [
        json!({ "name": "Quill", "description": "Translates" }),
        json!({ "identity": { "name": "Quill", "theme": "Translates" } }),
    ] {
        let troupe = json!({ "config": led(json!({ "members": { "m1": { "agent": "a7" } } })) });
        let host = json!({ "agents": { "entries": { "main": {}, "a7": entry } }, "plugins": { "entries": { "troupe": troupe } } });
        let mut world = World::running(host, json!([]));
        has(&world.turn("pm").system, "- m1 (Quill): Translates");
        for name in ["quill", "a7"] {
            assert_eq!(world.create("pm", json!({ "assign_to": name })).unwrap()["assigned_to"], "m1");
        }
    }
}

#[test]
fn a_list_in_one_text_works_as_that_list() {
    for deny in
        [json!("exec, write"), json!(["read", "write,exec"]), json!("[exec, write]"), json!("write exec")]
    {
        let members = json!({ "pm": { "tools": { "deny": deny } }, "qa": { "skills": "sql, charts" } });
        let mut world = World::running(
            led(json!({ "dynamic": true, "members": members, "requesters": "main, telegram:42" })),
            json!([]),
        );
        let spawn =
            json!({ "action": "spawn_agent", "name": "hand", "system_prompt": "Works", "tools": "exec" });
        refused(world.call("pm", "team_member", spawn), "cannot grant it");
        assert_eq!(world.create("pm", json!({ "required_skills": "charts" })).unwrap()["assigned_to"], "qa");
    }
}

#[test]
fn an_entry_of_a_real_list_stays_whole() {
    let world = World::running(with_web(json!({ "skills": ["salt, pepper"] })), json!([]));
    has(&world.turn("pm").system, "salt, pepper");
    for conversations in [json!("iMessage;+;chat1"), json!(["iMessage;+;chat1", "a,b"])] {
        let config =
            load(&json!({ "switching": { "rules": [{ "agent": "rex", "conversations": conversations }] } }));
        assert_eq!(config.problems().len(), 0);
    }
    let mut world = World::new(led(json!({ "requesters": ["x,main"] })));
    refused(world.call("requester", "team_run", json!({ "action": "start", "goal": "Go" })), "requesters");
}
