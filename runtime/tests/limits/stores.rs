use serde_json::{Value, json};

use crate::capped::*;

/// Spelled out, since a debug build of the JSON writer is slow on megabytes.
fn set(store: &str, key: &str, size: usize) -> String {
    let args = json!({ "action": "set", "store": store, "key": key, "value": "VALUE" });
    call("dev/a", "team_memory", args).to_string().replace("VALUE", &"x".repeat(size))
}

fn with_stores(stores: Value) -> Session {
    Session::running(&team(json!({ "shared_memory": { "stores": stores } })))
}

#[test]
fn a_value_may_have_1_mib() {
    let mut session = with_stores(json!({}));
    session.accepts(set("kv", "k", MIB));
    session.refuses(set("kv", "k", MIB + 1), "has 1048577 bytes, and the limit is 1 MiB");
    session.refuses(set("kv", "k", 8 * MIB), "the limit is 1 MiB");
}

#[test]
fn a_document_may_have_16_mib() {
    let mut session = with_stores(json!({}));
    assert_eq!(session.accepts(set("docs", "k", 16 * MIB))["size_bytes"], 16 * MIB);
    session.refuses(set("docs", "k", 16 * MIB + 1), "has 16777217 bytes, and the limit is 16 MiB");
    let get = json!({ "action": "get", "store": "docs", "key": "k" });
    let pages = session.pages(call("dev/a", "team_memory", get));
    assert_eq!(pages.iter().map(|page| page["content"].as_str().unwrap().len()).sum::<usize>(), 16 * MIB);
}

#[test]
fn a_full_store_takes_no_new_key_and_evicts_none() {
    let mut session = with_stores(json!({}));
    (0..1000).for_each(|n| drop(session.accepts(set("kv", &format!("k{n}"), 1))));
    session.refuses(set("kv", "new", 1), "The store is full (max_entries is 1000)");
    assert_eq!(session.accepts(set("kv", "k0", 2))["replaced"], true);
    let pages = session.pages(call("dev/a", "team_memory", json!({ "action": "list" })));
    assert_eq!(pages.iter().map(|page| page["count"].as_u64().unwrap()).sum::<u64>(), 1000);
}

#[test]
fn a_full_pool_takes_no_more_bytes() {
    let mut session = with_stores(json!({ "docs": { "max_size_mb": 1 } }));
    session.accepts(set("docs", "large", MIB - 10));
    session
        .refuses(set("docs", "small", 11), "The document pool is full: this needs 11 bytes, and 10 are free");
    session.accepts(set("docs", "small", 10));
    session.refuses(set("docs", "large", MIB - 9), "The document pool is full");
    session.accepts(set("docs", "large", MIB - 10));
}

#[test]
fn a_reader_is_told_of_events_that_left_a_full_backlog() {
    let mut session = with_stores(json!({}));
    let publish = |n| call("dev/a", "team_send", json!({ "topic": "news", "message": format!("e{n}") }));
    let read = call("dev/a", "team_inbox", json!({ "topic": "news", "limit": 0 }));
    (0..500).for_each(|n| drop(session.accepts(publish(n))));
    assert_eq!(session.accepts(&read)["warning"], Value::Null);
    session.accepts(publish(500));
    let page = session.accepts(&read);
    assert_eq!(page["events"][0]["message"], "e1");
    has(page["warning"].as_str().unwrap(), "the backlog keeps the last 500");
}

#[test]
fn a_member_may_have_10_000_unread_messages() {
    let mut session = with_stores(json!({}));
    let send = |to| call("dev/a", "team_send", json!({ "to": to, "message": "Hi" })).to_string();
    let direct = send("b");
    (0..10_000).for_each(|_| drop(session.accepts(&direct)));
    for to in ["b", "all"] {
        session.refuses(send(to), "b has 10000 unread messages");
    }
    session.accepts(call("dev/b", "team_inbox", json!({ "limit": 1 })));
    session.accepts(&direct);
}
