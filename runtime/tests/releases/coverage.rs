//! The newest release's database has something of all that this one can store.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use troupe_core::stored;

use crate::{Row, assert_none, census, is_blank, releases};

const ADVICE: &str = "lacks these, so add them to tests/compatibility/tour.ts and freeze the next version";

/// Variants that the type has, but that no row can hold.
const NEVER_STORED: [&str; 2] = ["duty.cue = handoff", "run.end.status = WORKING"];

/// Variants that were added after this release. The tour makes them, for the next one to hold.
const ADDED_SINCE: (&str, [&str; 2]) = ("0.1.0", ["notice.kind = chat", "task.waiting = workspace"]);

/// Every value within one, with its JSON pointer and its path without indexes.
fn parts<'v>(value: &'v Value, pointer: &str, path: &str) -> Vec<(String, String, &'v Value)> {
    let mut all = vec![(pointer.to_owned(), path.to_owned(), value)];
    for (key, field) in value.as_object().into_iter().flatten() {
        all.extend(parts(field, &format!("{pointer}/{key}"), &format!("{path}.{key}")));
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        all.extend(parts(item, &format!("{pointer}/{index}"), &format!("{path}[]")));
    }
    all
}

fn bodies(rows: &[Row]) -> impl Iterator<Item = (&Row, Value)> {
    rows.iter().filter(|row| row.table != "activity").filter_map(|row| Some((row, row.json()?)))
}

#[test]
fn it_has_every_kind_of_record() {
    let release = releases().pop().unwrap();
    let live = stored::live_kinds().into_iter().map(|kind| format!("live {kind}"));
    let archived = stored::ARCHIVED_ROWS.iter().chain(&stored::ARCHIVED_TEXTS);
    let kinds =
        live.chain(archived.map(|kind| format!("archive {kind}"))).chain(["activity activity".into()]);
    let present = census(&release.rows());
    assert_none(&release, ADVICE, &Vec::from_iter(kinds.filter(|kind| !present.contains_key(kind))));
}

/// A field that is blank in every row could be lost or renamed unseen.
#[test]
fn every_field_is_set_in_some_row() {
    let release = releases().pop().unwrap();
    let mut is_set = BTreeMap::<_, bool>::new();
    for (row, body) in bodies(&release.rows()) {
        for (_, path, value) in parts(&row.rewrite(&body).unwrap(), "", &row.kind) {
            *is_set.entry(path).or_default() |= !is_blank(value);
        }
    }
    // A map's keys are members' names, which are no fields.
    is_set.retain(|path, is_set| !*is_set && !path.starts_with("run.usage."));
    assert_none(&release, ADVICE, &Vec::from_iter(is_set.into_keys()));
}

/// Serde names an enum's variants when it meets one that it does not know, so each value is made one in turn.
#[test]
fn every_variant_is_in_some_row() {
    let release = releases().pop().unwrap();
    let (mut enums, mut seen) = (BTreeMap::new(), BTreeSet::new());
    for (row, body) in bodies(&release.rows()) {
        for (pointer, path, value) in parts(&body, "", &row.kind) {
            let tag = value.as_object().filter(|it| it.len() == 1).and_then(|it| it.keys().next());
            let Some(variant) = value.as_str().or(tag.map(String::as_str)) else { continue };
            let variants = enums.entry(path).or_insert_with(|| variants_at(row, &body, &pointer));
            seen.insert((variants.clone(), variant.to_owned()));
        }
    }
    let mut missing = BTreeMap::new();
    for (path, variants) in &enums {
        for variant in variants.iter().filter(|it| !seen.contains(&(variants.clone(), (*it).clone()))) {
            missing.entry((variants, variant)).or_insert(format!("{path} = {variant}"));
        }
    }
    assert!(
        enums["task.status"].contains(&"IN_REVIEW".to_owned()),
        "Serde's errors no longer list variants."
    );
    let is_newer = |name: &str| release.0.ends_with(ADDED_SINCE.0) && ADDED_SINCE.1.contains(&name);
    let missing = missing.into_values().filter(|name| !NEVER_STORED.contains(&&**name) && !is_newer(name));
    assert_none(&release, ADVICE, &Vec::from_iter(missing));
}

fn variants_at(row: &Row, body: &Value, pointer: &str) -> Vec<String> {
    let mut body = body.clone();
    *body.pointer_mut(pointer).unwrap() = json!("?");
    let error = row.rewrite(&body).err().map(|error| error.to_string()).unwrap_or_default();
    let listed = error.strip_prefix("unknown variant `?`").unwrap_or_default();
    listed.split('`').skip(1).step_by(2).map(str::to_owned).collect()
}
