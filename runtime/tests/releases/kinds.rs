//! The newest release's database has all that the code stores, so that the other tests here leave nothing out.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use rusqlite::Connection;
use tempfile::tempdir;
use troupe_core::stored;
use troupe_runtime::Runtime;

use crate::{TEXTS, releases, rows_in};

/// The name and the value of each constant that is one text.
fn constants(folder: &Path, found: &mut Vec<(String, String)>) {
    let parse = |line: &str| {
        let (name, rest) = line.split_once("const ")?.1.split_once(':')?;
        Some((name.to_owned(), rest.split_once("str = \"")?.1.strip_suffix("\";")?.to_owned()))
    };
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            constants(&path, found);
        } else if path.extension().is_some_and(|end| end == "rs") {
            found.extend(fs::read_to_string(path).unwrap().lines().filter_map(parse));
        }
    }
}

/// They are taken from the source, because a list here would miss the very kind that someone forgot.
fn kinds_in_the_code() -> BTreeSet<String> {
    let mut all = Vec::new();
    constants(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src"), &mut all);
    // Only for a kind that it knows does the engine get as far as the body.
    let is_known = |kind: &str| stored::rewrite(kind, "").is_err_and(|error| error.is_eof());
    let kinds = all.into_iter().filter(|(name, value)| name.ends_with("KIND") || is_known(value));
    kinds.map(|(_, kind)| kind).chain(TEXTS.map(String::from)).collect()
}

#[test]
fn the_newest_database_has_every_kind_of_row() {
    let newest = releases().pop().unwrap();
    let rows = rows_in(newest.copy().path()).into_iter().filter(|row| row.table != "activity");
    let (stored, known) = (BTreeSet::from_iter(rows.map(|row| row.kind)), kinds_in_the_code());
    let lacking = Vec::from_iter(known.difference(&stored));
    assert!(lacking.is_empty(), "{} has no {lacking:?} rows. See tests/releases/README.md.", newest.name());
    let unseen = Vec::from_iter(stored.difference(&known));
    assert!(unseen.is_empty(), "This test finds no constant in core/src for the kinds {unseen:?}.");
}

#[test]
fn the_newest_database_has_rows_in_every_table() {
    let newest = releases().pop().unwrap();
    let (fresh, copy) = (tempdir().unwrap(), newest.copy());
    drop(Runtime::open(fresh.path(), Arc::new(newest.config())).unwrap());
    let [fresh, kept] = [&fresh, &copy].map(|it| Connection::open(it.path().join("troupe.sqlite")).unwrap());
    let mut query = fresh.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    let tables = Vec::<String>::from_iter(query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap));
    assert!(tables.iter().any(|table| table == "live"), "{tables:?}");
    for table in tables {
        let any = kept.query_row(&format!("SELECT 1 FROM {table} LIMIT 1"), [], |_| Ok(()));
        assert!(any.is_ok(), "{} has no rows in {table}. See tests/releases/README.md.", newest.name());
    }
}
