use serde_json::{Value, json};

use crate::harness::*;

fn with_stores(stores: Value) -> World {
    World::new(peers(json!({ "shared_memory": { "stores": stores } })))
}

fn memory(world: &mut World, action: &str, key: &str, more: Value) -> Reply {
    world.call("requester", "team_memory", merged(json!({ "action": action, "key": key }), more))
}

#[test]
fn values_come_back_as_json_unless_that_would_alter_them() {
    let mut world = with_stores(json!({}));
    let cases = [
        (json!("{\"a\": [1]}"), json!({ "a": [1] })),
        (json!({ "sent": "as JSON" }), json!({ "sent": "as JSON" })),
        (json!("42"), json!(42)),
        (json!("null"), json!(null)),
        (json!(""), json!("")),
        (json!("1.10"), json!("1.10")),
        (json!("1234567890123456789"), json!("1234567890123456789")),
    ];
    for (written, read) in cases {
        memory(&mut world, "set", "k", json!({ "value": written })).unwrap();
        assert_eq!(memory(&mut world, "get", "k", json!({})).unwrap().get("value"), Some(&read));
    }
    assert_eq!(memory(&mut world, "delete", "k", json!({})).unwrap()["deleted"], true);
    assert_eq!(memory(&mut world, "get", "k", json!({})).unwrap(), json!({ "found": false, "key": "k" }));
}

#[test]
fn entries_expire_and_a_full_store_refuses_instead_of_evicting() {
    let mut world = with_stores(json!({ "kv": { "max_entries": 2, "ttl": 60 } }));
    memory(&mut world, "set", "brief", json!({ "value": "1" })).unwrap();
    memory(&mut world, "set", "lasting", json!({ "value": "1", "ttl": 0 })).unwrap();
    refused(memory(&mut world, "set", "third", json!({ "value": "1" })), "full (max_entries is 2)");
    assert_eq!(
        memory(&mut world, "set", "lasting", json!({ "value": "2", "ttl": -1 })).unwrap()["replaced"],
        true
    );
    world.advance(59 * SECOND);
    assert_eq!(memory(&mut world, "get", "brief", json!({})).unwrap()["ttl_remaining"], 1);
    world.advance(SECOND);
    assert_eq!(
        memory(&mut world, "list", "", json!({})).unwrap()["entries"],
        json!([{ "key": "lasting", "written_by": "__leader__", "size": 1 }])
    );
    memory(&mut world, "set", "third", json!({ "value": "1" })).unwrap();
}

#[test]
fn oversize_and_disabled_are_refused() {
    let mut world = with_stores(json!({}));
    memory(&mut world, "set", "k", json!({ "value": "x".repeat(1 << 20) })).unwrap();
    refused(memory(&mut world, "set", "k", json!({ "value": "x".repeat((1 << 20) + 1) })), "limit is 1 MiB");
    refused(
        memory(&mut world, "set", "k", json!({ "store": "docs", "value": "x".repeat((16 << 20) + 1) })),
        "limit is 16 MiB",
    );
    refused(memory(&mut world, "set", &"k".repeat(201), json!({ "value": "1" })), "at most 200 characters");
    refused(memory(&mut world, "set", "k", json!({})), "\"value\" is required");
    refused(
        memory(
            &mut World::new(peers(json!({ "shared_memory": { "enabled": false } }))),
            "list",
            "",
            json!({}),
        ),
        "turned off",
    );
}

#[test]
fn documents_have_types_a_pool_and_safe_keys() {
    let mut world =
        with_stores(json!({ "docs": { "max_size_mb": 0.001, "allowed_types": ["text", "json"] } }));
    let mut set = |key, size, kind| {
        memory(
            &mut world,
            "set",
            key,
            json!({ "store": "docs", "value": "x".repeat(size), "content_type": kind }),
        )
    };
    let stored = set("../a/b", 1000, "application/json; charset=utf-8").unwrap();
    assert_eq!((&stored["key"], stored["warning"].is_string()), (&json!("__a_b"), true));
    refused(set("c", 100, ""), "needs 100 bytes, and 48 are free");
    refused(set("c", 1, "image/png"), "Use one of: text, json");
    set("../a/b", 900, "").unwrap();
    set("c", 100, "text/csv").unwrap();
    assert!(world.store.live.values().all(|body| !body.contains("xxx")), "bodies are not live state");
    memory(&mut world, "delete", "../a/b", json!({ "store": "docs" })).unwrap();
    assert_eq!(memory(&mut world, "list", "", json!({ "store": "docs" })).unwrap()["count"], 1);
    assert_eq!(world.store.archived.len(), 1);
}

#[test]
fn long_texts_and_lists_are_read_whole_through_cursors() {
    let mut world = with_stores(json!({}));
    let text = "line \"one\"\n\u{1}日本😀".repeat(5000);
    memory(&mut world, "set", "doc", json!({ "store": "docs", "value": text })).unwrap();
    let keys: Vec<_> = (0..600).map(|n| format!("key:{n:03}")).collect();
    keys.iter().for_each(|key| drop(memory(&mut world, "set", key, json!({ "value": "1" }))));
    let mut pages = |action, store| {
        let mut pages = vec![memory(&mut world, action, "doc", json!({ "store": store })).unwrap()];
        while let Some(cursor) = pages.last().unwrap().get("cursor").cloned() {
            pages.push(
                memory(&mut world, action, "doc", json!({ "store": store, "cursor": cursor })).unwrap(),
            );
        }
        pages
    };
    assert_eq!(
        pages("get", "docs").iter().map(|page| page["content"].as_str().unwrap()).collect::<String>(),
        text
    );
    let listed = pages("list", "kv");
    assert!(
        listed
            .iter()
            .flat_map(|page| page["entries"].as_array().unwrap())
            .map(|entry| entry["key"].as_str().unwrap())
            .eq(&keys)
    );
    refused(memory(&mut world, "list", "", json!({ "cursor": "next" })), "is not a cursor");
}
