//! Makes input: arbitrary, in the shape of a schema, or a good sample with a few faults.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

/// Runs a property, which fails by panicking. It notes the paths that it reaches, and must reach all
/// of `goals`, so that input which is always turned away at the door cannot pass for a test.
pub fn check<S: Strategy>(cases: u32, input: S, goals: &[&str], property: impl Fn(S::Value, &mut Reached)) {
    let mut config = Config { failure_persistence: None, max_shrink_iters: 300, ..Config::default() };
    config.cases = if std::env::var_os("PROPTEST_CASES").is_some() { config.cases.max(cases) } else { cases };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let reached = RefCell::new(Reached::new());
    let outcome = TestRunner::new(config).run(&input, |input| {
        property(input, &mut reached.borrow_mut());
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{:.4000}", failure.to_string()));
    let missed = Vec::from_iter(goals.iter().filter(|goal| !reached.borrow().contains(**goal)));
    assert!(missed.is_empty(), "no input reached {missed:?}");
}

pub type Reached = BTreeSet<String>;

pub fn repository_file(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

pub fn repository_json(path: &str) -> Value {
    serde_json::from_str(&repository_file(path)).unwrap()
}

/// What parsers look for, and characters that change in length or vanish when they are folded.
const PIECES: &[&str] = &[
    "",
    " ",
    "\n",
    "\r\n",
    "\0",
    "\u{1}",
    "\"",
    "\\",
    "/",
    "..",
    ".",
    ":",
    "*",
    "-",
    "_",
    "#",
    "@",
    "<",
    ">",
    "[",
    "]",
    "{",
    "}",
    ",",
    "'",
    "//",
    "/*",
    "$",
    "${HOME}",
    "~/",
    "0",
    "-1",
    "1e999",
    "0x1F",
    "18446744073709551615",
    "\\ud83d",
    "null",
    "ß",
    "İ",
    "ǅ",
    "\u{fdfa}",
    "😀",
    "漢",
    "가",
    "\u{301}",
    "\u{200b}",
    "\u{feff}",
    "\u{202e}",
    "\u{a0}",
    "\u{10ffff}",
    "all",
    "main",
    "rex",
    "agent:",
    ":subagent:",
    ":topic:",
    "telegram",
    "discord",
    "webchat",
    "@everyone",
    "<@",
    "<at ",
    "@rex_bot",
    "[ACK]",
    "[HANDOFF]",
    "NO_REPLY",
    "t0001",
    "t0002",
    "r0001",
    "h0001",
    "h0001-1",
    "-0",
    "learnings:",
    ".md",
    "0:",
    "9999-12-31",
    "2026-01-01T00:00:00Z",
    "human",
    "orchestrator",
];

pub fn text() -> BoxedStrategy<String> {
    let piece =
        || prop_oneof![4 => select(PIECES).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    let long = (piece(), select(&[41, 100, 101, 200, 301, 2000, 13_000][..]));
    prop_oneof![
        8 => vec(piece(), 1..5).prop_map(|pieces| pieces.concat()),
        1 => long.prop_map(|(piece, length)| piece.chars().cycle().take(length).collect()),
    ]
    .boxed()
}

pub fn number() -> BoxedStrategy<Value> {
    let whole = [u64::from(u32::MAX), 1 << 32, 1 << 53, i64::MAX as u64, u64::MAX - 1, u64::MAX];
    let fractional = [-0.0, 0.5, 1e-320, 1e19, f64::MAX, f64::MIN];
    prop_oneof![
        3 => (-1..66).prop_map(Value::from),
        2 => select(whole.to_vec()).prop_map(Value::from),
        1 => select(fractional.to_vec()).prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
    ]
    .boxed()
}

pub fn value() -> BoxedStrategy<Value> {
    let others = select(vec![json!(null), json!(true), json!(false), json!([]), json!({})]);
    let leaf = prop_oneof![3 => text().prop_map(Value::from), 2 => number(), 2 => others];
    let nested = leaf.clone().prop_recursive(3, 12, 3, |inner| {
        let object = vec((text(), inner.clone()), 0..3).prop_map(Value::from_iter);
        prop_oneof![vec(inner, 0..3).prop_map(Value::from), object]
    });
    prop_oneof![3 => leaf, 1 => nested].boxed()
}

/// A value that a tool's schema allows.
pub fn shaped(schema: &Value) -> BoxedStrategy<Value> {
    if let Some(choices) = schema["enum"].as_array() {
        return select(choices.clone()).boxed();
    }
    match schema["type"].as_str() {
        Some("object") if schema["properties"].is_null() => {
            vec((text(), text()), 0..2).prop_map(Value::from_iter).boxed()
        }
        Some("object") => {
            let field = |(key, property): (&String, &Value)| {
                let is_required =
                    schema["required"].as_array().is_some_and(|keys| keys.contains(&json!(key)));
                (
                    Just(key.clone()),
                    proptest::option::weighted(if is_required { 0.99 } else { 0.25 }, shaped(property)),
                )
            };
            let fields = Vec::from_iter(schema["properties"].as_object().unwrap().iter().map(field));
            fields
                .prop_map(|fields| {
                    fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
                })
                .boxed()
        }
        Some("array") => vec(shaped(&schema["items"]), 0..3).prop_map(Value::from).boxed(),
        Some("boolean") => any::<bool>().prop_map(Value::from).boxed(),
        Some("string") => text().prop_map(Value::from).boxed(),
        _ => number(),
    }
}

/// One change at one place in a value.
#[derive(Debug, Clone)]
pub struct Fault(Index, Change);

#[derive(Debug, Clone)]
enum Change {
    /// Another text for a text and another number for a number, which gets past a check of types.
    Vary(String, Value),
    Append(String),
    Replace(Value),
    Add(String, Value),
    Rename(String),
    CopyFrom(Index),
    Remove,
    AsText,
    InList,
    UpperCase,
}

/// Up to `most` faults. Keys that they add come from `keys`.
pub fn faults(most: usize, keys: Vec<String>) -> BoxedStrategy<Vec<Fault>> {
    let key = if keys.is_empty() { text() } else { prop_oneof![4 => select(keys), 1 => text()].boxed() };
    let change = prop_oneof![
        6 => (text(), number()).prop_map(|(text, number)| Change::Vary(text, number)),
        2 => text().prop_map(Change::Append),
        2 => value().prop_map(Change::Replace),
        2 => (key.clone(), value()).prop_map(|(key, value)| Change::Add(key, value)),
        1 => key.prop_map(Change::Rename),
        2 => any::<Index>().prop_map(Change::CopyFrom),
        3 => select(vec![Change::Remove, Change::AsText, Change::InList, Change::UpperCase]),
    ];
    vec((any::<Index>(), change).prop_map(|(at, change)| Fault(at, change)), 0..=most).boxed()
}

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    for (key, field) in value.as_object().into_iter().flatten() {
        pointers(field, format!("{at}/{}", key.replace('~', "~0").replace('/', "~1")), found);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        pointers(item, format!("{at}/{index}"), found);
    }
    found.push(at);
}

pub fn damaged(mut root: Value, faults: &[Fault]) -> Value {
    for Fault(at, change) in faults {
        let mut places = Vec::new();
        pointers(&root, String::new(), &mut places);
        let place = at.get(&places);
        let new = match (change.clone(), root.pointer(place).unwrap().clone()) {
            (Change::Vary(text, _), Value::String(_)) => text.into(),
            (Change::Vary(_, number), Value::Number(_)) => number,
            (Change::Vary(..), Value::Bool(old)) => json!(!old),
            (Change::Append(more), Value::String(old)) => (old + &more).into(),
            (Change::UpperCase, Value::String(old)) => old.to_uppercase().into(),
            (Change::Replace(value), _) => value,
            (Change::Add(key, value), Value::Object(old)) => old.into_iter().chain([(key, value)]).collect(),
            (Change::Add(_, value), Value::Array(old)) => old.into_iter().chain([value]).collect(),
            (Change::Rename(key), Value::Object(old)) => old
                .into_iter()
                .enumerate()
                .map(|(nth, (own, value))| (if nth == 0 { key.clone() } else { own }, value))
                .collect(),
            (Change::CopyFrom(other), _) => root.pointer(&places[other.index(places.len())]).unwrap().clone(),
            (Change::Remove, Value::Object(old)) => old.into_iter().skip(1).collect(),
            (Change::Remove, _) => Value::Null,
            (Change::AsText, old) => old.to_string().into(),
            (Change::InList, old) => json!([old]),
            (_, old) => old,
        };
        *root.pointer_mut(place).unwrap() = new;
    }
    root
}

/// Where to cut a text, how many characters to take out, and what to put in.
pub type Splice = (Index, usize, String);

pub fn splices(most: usize) -> impl Strategy<Value = Vec<Splice>> {
    vec((any::<Index>(), select(&[0, 0, 1, 5, usize::MAX][..]), text()), 0..=most)
}

pub fn spliced(text: &str, splices: &[Splice]) -> String {
    splices.iter().fold(text.to_owned(), |text, (at, cut, new)| {
        let at = at.index(text.chars().count() + 1);
        text.chars().take(at).chain(new.chars()).chain(text.chars().skip(at.saturating_add(*cut))).collect()
    })
}

/// The keys in a schema, at every level.
pub fn keys_in(schema: &Value) -> Vec<String> {
    let fields = schema["properties"].as_object().into_iter().flatten();
    let own = fields.flat_map(|(key, field)| keys_in(field).into_iter().chain([key.clone()]));
    let inner = ["items", "additionalProperties"].into_iter().filter_map(|key| schema.get(key));
    own.chain(inner.flat_map(keys_in)).collect()
}
