//! What a run stores stays with its chat, and apart from what other live runs store.

use serde_json::{Value, json};
use troupe_core::Origin;

use crate::world::*;

const STORES: [&str; 2] = ["kv", "docs"];

fn memory(world: &mut World, origin: &Origin, store: &str, args: Value) -> Value {
    world.call(origin, "team_memory", merged(json!({ "store": store, "key": "plan" }), args)).unwrap()
}

fn set(world: &mut World, origin: &Origin, store: &str, value: &str) {
    memory(world, origin, store, json!({ "action": "set", "value": value }));
}

/// Empty if there is none. The list must agree.
#[track_caller]
fn get(world: &mut World, origin: &Origin, store: &str) -> String {
    let got = memory(world, origin, store, json!({ "action": "get" }));
    assert_eq!(
        memory(world, origin, store, json!({ "action": "list" }))["count"],
        usize::from(got["found"] == true)
    );
    got["value"].as_str().or(got["content"].as_str()).unwrap_or_default().to_owned()
}

#[test]
fn another_chat_neither_reads_nor_changes_it() {
    for store in STORES {
        let mut world = World::new(open_team());
        let member = world.member_for(&in_private(7), "Work");
        set(&mut world, &member, store, "private");
        world.report(json!({ "result": "Done" }));
        world.restart(open_team());
        let others_member = world.member_for(&in_private(8), "Work");
        let groups_member = world.member_for(&in_group(7), "Work");
        let owners_member = world.member_for(&in_private(1), "Work");
        for other in [others_member, groups_member, owners_member, in_private(8), authorised(&in_group(8))] {
            assert_eq!(get(&mut world, &other, store), "");
            assert_eq!(memory(&mut world, &other, store, json!({ "action": "delete" }))["deleted"], false);
            set(&mut world, &other, store, "theirs");
            memory(&mut world, &other, store, json!({ "action": "delete" }));
        }
        let next_member = world.member_for(&in_private(7), "Work");
        for own in [next_member, in_private(7), in_group(7), in_group(1), terminal()] {
            assert_eq!(get(&mut world, &own, store), "private");
        }
    }
}

#[test]
fn the_gateways_own_is_read_by_the_owners_runs_and_by_no_one_elses() {
    for store in STORES {
        let mut world = World::new(open_team());
        set(&mut world, &terminal(), store, "house style");
        let [owners, others] = [1, 7].map(|sender| world.member_for(&in_group(sender), "Work"));
        assert_eq!([&owners, &others].map(|member| get(&mut world, member, store)), ["house style", ""]);
        let visit = json!({ "action": "get", "run_id": "r0001" });
        assert_eq!(memory(&mut world, &authorised(&in_group(8)), store, visit)["found"], false);
        world.command(&in_group(1), "/team stop r0001").unwrap();
        world.command(&authorised(&in_group(8)), "/team resume r0001").unwrap();
        let resumed = world.latest().origin.clone();
        assert_eq!(get(&mut world, &resumed, store), "");
    }
}

#[test]
fn two_live_runs_each_keep_their_own_under_one_key() {
    for store in STORES {
        let mut world = World::new(open_team());
        let [first, second] = ["Cats", "Tax"].map(|goal| world.member_for(&in_private(7), goal));
        set(&mut world, &first, store, "cats");
        assert_eq!(memory(&mut world, &second, store, json!({ "action": "get" }))["from_other_run"], "r0001");
        assert_eq!(memory(&mut world, &second, store, json!({ "action": "delete" }))["deleted"], false);
        set(&mut world, &second, store, "tax");
        assert_eq!([&first, &second].map(|member| get(&mut world, member, store)), ["cats", "tax"]);
        has(memory(&mut world, &in_private(7), store, json!({ "action": "get", "run_id": "r0001" })), "cats");
        (0..2).for_each(|_| world.report(json!({ "result": "Done" })));
        let later = world.member_for(&in_private(7), "More");
        assert_eq!(get(&mut world, &later, store), "tax");
        set(&mut world, &later, store, "more");
        let stored = world.store.live.keys().chain(world.store.archived.keys());
        assert_eq!(stored.filter(|(_, key)| key.contains("plan")).count(), if store == "kv" { 1 } else { 2 });
    }
}

#[test]
fn one_who_may_only_look_at_a_groups_runs_does_not_get_their_work_from_memory() {
    let mut world = World::new(open_team());
    let member = world.member_for(&in_group(1), "Work");
    set(&mut world, &member, "docs", "secret");
    set(&mut world, &in_group(7), "docs", "planted");
    assert_eq!(get(&mut world, &member, "docs"), "secret");
    world.report(json!({ "result": format!("Work: secret {}", "word ".repeat(20)) }));
    let guests_member = world.member_for(&in_group(7), "Work");
    lacks(&world.latest().prompt, "secret");
    for (reader, may) in [(guests_member, false), (in_group(7), false), (authorised(&in_group(8)), true)] {
        let reads = [
            ("team_memory", json!({ "action": "get", "key": "learnings:insight:t0001" })),
            ("team_memory", json!({ "action": "get", "store": "docs", "key": "plan" })),
            ("team_run", json!({ "action": "status", "run_id": "r0001" })),
        ];
        let read =
            reads.map(|(tool, args)| format!("{:?}", world.call(&reader, tool, args)).contains("secret"));
        assert_eq!(read, [may; 3], "{reader:?}");
    }
}

#[test]
fn a_run_loses_the_gateways_memory_once_someone_else_steers_it() {
    let mut world = World::new(open_team());
    set(&mut world, &terminal(), "kv", "house style");
    let member = world.member_for(&in_group(1), "Work");
    for (sender, left) in [(1, "house style"), (8, "")] {
        world.command(&authorised(&in_group(sender)), "/team tell Read it out").unwrap();
        assert_eq!(get(&mut world, &member, "kv"), left);
    }
}

#[test]
fn a_resumed_run_keeps_its_documents_from_other_runs() {
    let mut world = World::new(open_team());
    let first = world.member_for(&in_private(7), "Cats");
    set(&mut world, &first, "docs", "cats");
    for line in ["stop r0001", "resume r0001", "stop r0002", "resume r0002"] {
        world.command(&in_private(7), &format!("/team {line}")).unwrap();
    }
    let resumed = world.latest().origin.clone();
    let other = world.member_for(&in_private(7), "Tax");
    set(&mut world, &other, "docs", "tax");
    assert_eq!([&resumed, &other].map(|member| get(&mut world, member, "docs")), ["cats", "tax"]);
}

#[test]
fn a_chat_that_fills_its_store_leaves_the_others_theirs() {
    let stores = json!({ "kv": { "max_entries": 1 }, "docs": { "max_size_mb": 1 } });
    let mut world =
        World::new(gateway(team(json!({ "requesters": ["*"], "shared_memory": { "stores": stores } }))));
    let large = "x".repeat(700_000);
    for store in STORES {
        set(&mut world, &in_private(7), store, &large);
        let more = json!({ "action": "set", "store": store, "key": "more", "value": large });
        refused(world.call(&in_private(7), "team_memory", more.clone()), "is full");
        world.call(&in_private(8), "team_memory", more).unwrap();
    }
}

#[test]
fn a_member_is_told_nothing_of_another_chats_runs() {
    let settings = json!({ "requesters": ["*"], "members": { "bo": { "role": "B" } }, "shared_memory": { "stores": { "events": { "retention": "persistent" } } } });
    let mut world = World::new(gateway(team(settings)));
    let for_ana = json!({ "action": "start", "goal": "Salary", "tasks": [{ "description": "Salary", "assign_to": "ana" }] });
    world.call(&in_private(7), "team_run", for_ana.clone()).unwrap();
    let member = world.latest().origin.clone();
    world
        .call(&member, "team_send", json!({ "to": "all", "topic": "secret-topic", "message": "secret-mail" }))
        .unwrap();
    world.report(json!({ "result": "secret-result", "learning": "Salary: secret-lesson" }));
    world.call(&in_private(7), "team_run", for_ana).unwrap();
    world.report(json!({ "result": format!("Salary: secret-kept {}", "word ".repeat(20)) }));
    let mut known_to = |sender| {
        let for_bo = json!({ "action": "start", "goal": "Salary", "tasks": [{ "description": "Salary", "assign_to": "bo" }] });
        world.call(&in_private(sender), "team_run", for_bo).unwrap();
        let (member, prompt) = (world.latest().origin.clone(), world.latest().prompt.clone());
        let reads = [
            ("team_inbox", json!({})),
            ("team_inbox", json!({ "topic": "*" })),
            ("team_inbox", json!({ "action": "list_topics" })),
            ("team_task", json!({ "action": "query", "task_id": "t0001" })),
            ("team_run", json!({ "action": "status", "run_id": "r0001" })),
            ("team_memory", json!({ "action": "get", "key": "learnings:insight:t0001" })),
        ];
        let read = reads.map(|(tool, args)| world.call(&member, tool, args));
        world.report(json!({ "result": "Done" }));
        format!("{prompt} {read:?}")
    };
    lacks(known_to(8), "secret");
    lacks(known_to(1), "secret");
    let own = known_to(7);
    for kind in ["topic", "mail", "result", "lesson", "kept"] {
        has(&own, &format!("secret-{kind}"));
    }
    has(&own, r#""from_other_run": String("r0001")"#);
}

#[test]
fn a_text_that_changes_between_its_pieces_is_refused() {
    for store in STORES {
        let mut world = World::new(open_team());
        set(&mut world, &terminal(), store, &"alpha ".repeat(3000));
        let cursor = memory(&mut world, &terminal(), store, json!({ "action": "get" }))["cursor"].take();
        let rest = json!({ "action": "get", "store": store, "key": "plan", "cursor": cursor });
        world.call(&terminal(), "team_memory", rest.clone()).unwrap();
        for new in ["omega ".repeat(3000), "short".to_owned()] {
            set(&mut world, &terminal(), store, &new);
            refused(world.call(&terminal(), "team_memory", rest.clone()), "has changed");
        }
    }
}
