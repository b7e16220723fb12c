use serde_json::{Value, json};
use troupe_core::{Request, parse_request};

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

/// Makes a call whose arguments are spelled so, as a C program or a line of `troupe simulate` does.
fn call_as_spelled(world: &mut World, tool: &str, args: &str) -> Reply {
    let origin = json!(world.turn("web").origin);
    let request = format!(r#"{{"args": {args}, "type": "tool", "origin": {origin}, "tool": "{tool}"}}"#);
    world.send(parse_request::<Request>(&request).unwrap())
}

#[test]
fn numbers_inside_a_value_a_document_or_an_event_keep_their_digits() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    let values = [
        r#"{"note": "a \" and 1", "price": 3.10}"#,
        r#"[{"id": 12345678901234567890123}]"#,
        "[9007199254740993]",
        "[0.12345678901234567890123, 1E3, -0]",
        "[1e999]",
        "1.10",
    ];
    for (value, spelled) in
        values.into_iter().flat_map(|it| [(it, it.to_owned()), (it, json!(it).to_string())])
    {
        for (store, field) in [("kv", "value"), ("docs", "content")] {
            let args =
                format!(r#"{{"action": "set", "store": "{store}", "key": "k", "{field}": {spelled}}}"#);
            for args in [format!(r#"{{"arguments": {args}}}"#), json!(args).to_string(), args] {
                call_as_spelled(&mut world, "team_memory", &args).unwrap();
                assert_eq!(memory(&mut world, "get", "k", json!({ "store": store })).unwrap()[field], value);
                memory(&mut world, "delete", "k", json!({ "store": store })).unwrap();
            }
        }
        let args = format!(r#"{{"topic": "prices", "message": "New", "data": {spelled}}}"#);
        assert_eq!(call_as_spelled(&mut world, "team_send", &args).unwrap()["event"].get("warning"), None);
        let read = world.call("web", "team_inbox", json!({ "topic": "prices", "limit": 1 })).unwrap();
        assert_eq!(read["events"][0]["data"], value);
    }
}

#[test]
fn plain_numbers_stay_json_and_one_that_javascript_may_have_rounded_is_refused() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    let mut set = |value: &str| {
        let args = format!(r#"{{"action": "set", "key": "k", "ttl": 60.00, "value": {value}}}"#);
        call_as_spelled(&mut world, "team_memory", &args)?;
        memory(&mut world, "get", "k", json!({})).map(|reply| reply["value"].clone())
    };
    let plain = r#"[-7, 3.1, 1.0, 0.30000000000000004, 0.000001, 1e-7, "3.10"]"#;
    for spelled in [plain.to_owned(), json!(plain).to_string()] {
        assert_eq!(set(&spelled), Ok(serde_json::from_str(plain).unwrap()));
    }
    for rounded in ["[3.10, 1.2345678901234568e+22]", "[12345678901234567000]"] {
        refused(set(rounded), "too large to be kept exactly");
    }
}

#[test]
fn a_key_is_one_key_in_either_unicode_form() {
    let (long, long_decomposed) = ("é".repeat(200), "e\u{301}".repeat(200));
    let forms =
        [("résumé", "re\u{301}sume\u{301}"), ("한", "\u{1112}\u{1161}\u{11ab}"), (&long, &long_decomposed)];
    for (first, other) in forms.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]) {
        for (store, field) in [("kv", "value"), ("docs", "content")] {
            let mut world = with_stores(json!({}));
            let mut call = |action, key, value: &str| {
                memory(&mut world, action, key, json!({ "store": store, "value": value })).unwrap()
            };
            call("set", first, "old");
            assert_eq!(call("get", other, "")[field], "old");
            call("set", other, "new");
            assert_eq!(call("get", first, "")[field], "new");
            let listed = call("list", "", "");
            assert_eq!((&listed["count"], &listed["entries"][0]["key"]), (&json!(1), &json!(first)));
            assert_eq!(call("delete", other, "")["deleted"], true);
            assert_eq!(call("get", first, "")["found"], false);
        }
    }
}

#[test]
fn keys_that_differ_in_more_than_form_stay_apart() {
    let mut world = with_stores(json!({}));
    for key in ["m²", "m2", "M2"] {
        assert_eq!(memory(&mut world, "set", key, json!({ "value": "v" })).unwrap()["replaced"], false);
    }
}

#[test]
fn a_key_that_the_first_release_stored_in_both_forms_keeps_both_values() {
    let mut world = with_stores(json!({}));
    memory(&mut world, "set", "é", json!({ "value": "composed" })).unwrap();
    let ((kind, key), row) = world.store.live.iter().find(|((kind, _), _)| kind == "entry").unwrap();
    let twin = row.replace('é', "e\u{301}").replace("composed", "decomposed");
    world.store.live.insert((kind.clone(), key.replace('é', "e\u{301}")), twin);
    world.restart(peers(json!({})), 0);
    let mut call = |action, key| memory(&mut world, action, key, json!({ "value": "new" })).unwrap();
    assert_eq!(call("list", "")["count"], 2);
    call("set", "é");
    assert_eq!([&call("get", "é")["value"], &call("get", "e\u{301}")["value"]], ["new", "decomposed"]);
    call("delete", "e\u{301}");
    assert_eq!(call("get", "e\u{301}")["value"], "new");
}

#[test]
fn a_long_document_is_stored_in_parts_that_change_and_go_together() {
    let mut world = with_stores(json!({}));
    let text = "日本".repeat(50_000);
    let set = |world: &mut World, text: &str| {
        memory(world, "set", "doc", json!({ "store": "docs", "value": text })).unwrap();
    };
    let get = |world: &mut World, cursor: &Value| {
        memory(world, "get", "doc", json!({ "store": "docs", "cursor": cursor }))
    };
    set(&mut world, &text);
    assert!(world.store.archived.values().all(|part| part.len() <= 64 * 1024));
    let cursor = get(&mut world, &Value::Null).unwrap()["cursor"].clone();
    set(&mut world, &text);
    assert_eq!(get(&mut world, &cursor).unwrap()["partial"], true);
    let version = cursor.as_str().unwrap().split(['.', ':']).nth(1).unwrap();
    for made_up in [format!("1.{version}:0"), format!("99999.{version}:0"), format!("0.{version}:5")] {
        refused(get(&mut world, &made_up.into()), "with no cursor");
    }
    for changed in [text.clone() + "!", "Short".to_owned()] {
        set(&mut world, &changed);
        refused(get(&mut world, &cursor), "has changed");
    }
    assert_eq!(Vec::from_iter(world.store.archived.values()), ["Short"]);
}

#[test]
fn a_person_is_given_all_parts_of_a_document_that_was_handed_in() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    let text = "Sales rose. ".repeat(6000) + "The end.";
    let set = json!({ "action": "set", "store": "docs", "key": "résumé", "value": text });
    world.call("web", "team_memory", set).unwrap();
    let item = json!({ "type": "doc", "doc_key": "re\u{301}sume\u{301}", "description": "The report" });
    world.report("web", json!({ "status": "COMPLETED", "result": "See it", "deliverables": [item] }));
    has(&world.whole_result("t0001"), "The end.");
}
