//! Every release's database, from `tests/releases`, opens whole in this one.

mod driving;
mod kinds;
mod manual;
mod next;
mod posts;
mod privacy;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};
use troupe_core::storage::Activity;
use troupe_core::{Config, Timestamp, stored};
use troupe_runtime::{Input, Runtime, Service, load_config, maintenance};

/// The archive's kinds whose bodies are plain text.
const TEXTS: [&str; 4] = ["document", "document_part", "handoff_content", "imported"];
/// What stands for the state folder in a release's files.
const STATE: &str = "/state";

/// The folder of one release.
struct Release(PathBuf);

/// Oldest first.
fn releases() -> Vec<Release> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/releases");
    let paths = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path());
    let mut all = Vec::from_iter(paths.filter(|path| path.is_dir()).map(Release));
    all.sort_by_key(|release| Vec::from_iter(release.name().split('.').map(|part| part.parse::<u32>().ok())));
    assert!(!all.is_empty());
    all
}

impl Release {
    fn name(&self) -> &str {
        self.0.file_name().unwrap().to_str().unwrap()
    }

    fn lines(&self, file: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.0.join(file)).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn config(&self) -> Config {
        load_config(&self.0.join("openclaw.json")).unwrap().checked().unwrap()
    }

    /// A state folder with a copy of its database, and of the files that its runs keep.
    fn copy(&self) -> TempDir {
        let folder = tempdir().unwrap();
        let name =
            ["troupe.db", "troupe.sqlite"].into_iter().find(|name| self.0.join(name).exists()).unwrap();
        fs::write(folder.path().join(name), fs::read(self.0.join(name)).unwrap()).unwrap();
        copy_folder(&self.0.join("files"), &folder.path().join("files"));
        folder
    }

    /// Its rows, once this release has brought them into its own format.
    fn rows(&self) -> Vec<Row> {
        let folder = self.copy();
        drop(Runtime::open(folder.path(), Arc::new(self.config())).unwrap());
        rows_in(folder.path())
    }
}

fn copy_folder(from: &Path, to: &Path) {
    for entry in fs::read_dir(from).into_iter().flatten().map(Result::unwrap) {
        fs::create_dir_all(to).unwrap();
        match (entry.path(), to.join(entry.file_name())) {
            (from, to) if from.is_dir() => copy_folder(&from, &to),
            (from, to) => fs::write(to, fs::read(from).unwrap()).unwrap(),
        }
    }
}

/// With [`STATE`] in the place of this state folder.
fn portable(value: &Value, folder: &Path) -> Value {
    let folder = json!(folder).to_string();
    serde_json::from_str(&value.to_string().replace(folder.trim_matches('"'), STATE)).unwrap()
}

struct Row {
    /// `live`, `archive` or `activity`.
    table: String,
    kind: String,
    key: String,
    body: String,
}

fn rows_in(folder: &Path) -> Vec<Row> {
    const ALL: &str = "SELECT 'live', kind, key, body FROM live
        UNION ALL SELECT 'archive', kind, key, body FROM archive
        UNION ALL SELECT 'activity', 'activity', CAST(id AS TEXT), body FROM activity";
    let database = Connection::open(folder.join("troupe.sqlite")).unwrap();
    let mut query = database.prepare(ALL).unwrap();
    let rows = query.query_map([], |row| {
        Ok(Row { table: row.get(0)?, kind: row.get(1)?, key: row.get(2)?, body: row.get(3)? })
    });
    rows.unwrap().map(Result::unwrap).collect()
}

fn census(rows: &[Row]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    rows.iter().for_each(|row| *counts.entry(format!("{} {}", row.table, row.kind)).or_default() += 1);
    counts
}

impl Row {
    /// None if its body is plain text.
    fn json(&self) -> Option<Value> {
        let is_text = self.table == "archive" && TEXTS.contains(&self.kind.as_str());
        (!is_text).then(|| serde_json::from_str(&self.body).unwrap())
    }

    /// What this release writes once it has read a body of this row's kind.
    fn rewrite(&self, body: &Value) -> serde_json::Result<Value> {
        match self.table.as_str() {
            "activity" => Ok(json!(serde_json::from_value::<Activity>(body.clone())?)),
            _ => serde_json::from_str(&stored::rewrite(&self.kind, &body.to_string())?),
        }
    }
}

fn is_blank(value: &Value) -> bool {
    [json!(null), json!(false), json!(0), json!(""), json!([]), json!({})].contains(value)
}

/// What `old` has and `new` lacks or has otherwise. New fields are no loss, nor are absent ones that `may_go`.
fn losses(old: &Value, new: &Value, path: &str, may_go: fn(&Value) -> bool) -> Vec<String> {
    let of_field = |(key, old): (&String, &Value)| match new.get(key) {
        // A cursor's form is not promised.
        Some(Value::String(_)) if key == "cursor" && old.is_string() => Vec::new(),
        Some(new) => losses(old, new, &format!("{path}.{key}"), may_go),
        None if may_go(old) => Vec::new(),
        None => vec![format!("{path}.{key} is gone")],
    };
    let of_item = |(index, old)| losses(old, &new[index], &format!("{path}[{index}]"), may_go);
    match (old, new) {
        (Value::Object(fields), Value::Object(_)) => fields.iter().flat_map(of_field).collect(),
        (Value::Array(items), Value::Array(now)) if items.len() == now.len() => {
            items.iter().enumerate().flat_map(of_item).collect()
        }
        _ if old == new => Vec::new(),
        _ => vec![format!("{path} was {:.200} and is {:.200}", old.to_string(), new.to_string())],
    }
}

/// Asks again what the release was asked before it closed its database, at the same moment.
fn lost_in_reading(release: &Release, folder: &Path) -> Vec<String> {
    let lines = release.lines("reads.jsonl");
    let now = Timestamp(lines[0]["now"].as_u64().unwrap());
    // A service would first replace the turns that were running, whose sessions read their inboxes here.
    let mut runtime = Runtime::open(folder, Arc::new(release.config())).unwrap();
    let read = |line: &Value| {
        let request = serde_json::from_value(line["request"].clone()).unwrap();
        let reply = runtime.handle(vec![Input::Request(request)], now).unwrap().remove(0).reply;
        let reply = portable(&reply.unwrap_or_else(|why| why.to_string().into()), folder);
        losses(&line["reply"], &reply, &format!("{} → ", line["request"]), |_| false)
    };
    lines[1..].iter().flat_map(read).collect()
}

fn lost_in_rewriting(rows: &[Row]) -> Vec<String> {
    let of_row = |row: &Row| {
        let (old, name) = (row.json()?, format!("{} {} {}", row.table, row.kind, row.key));
        let new = row.rewrite(&old).unwrap_or_else(|error| error.to_string().into());
        Some(losses(&old, &new, &name, is_blank))
    };
    rows.iter().filter_map(of_row).flatten().collect()
}

#[track_caller]
fn assert_none(release: &Release, what: &str, found: &[String]) {
    let shown = found[..found.len().min(40)].join("\n");
    assert!(
        found.is_empty(),
        "The database of {} {what} (tests/releases/README.md):\n{shown}",
        release.name()
    );
}

#[test]
fn everything_reads_as_it_did() {
    for release in releases() {
        assert_none(&release, "reads differently", &lost_in_reading(&release, release.copy().path()));
    }
}

#[test]
fn no_row_is_lost_and_none_loses_a_field_when_it_is_written_again() {
    for release in releases() {
        let (rows, counted) = (release.rows(), &release.lines("reads.jsonl")[0]["rows"]);
        assert_none(&release, "has lost rows", &losses(counted, &json!(census(&rows)), "rows", |_| false));
        assert_none(&release, "loses fields", &lost_in_rewriting(&rows));
    }
}

#[test]
fn a_service_opens_it_and_leaves_it_sound() {
    for release in releases() {
        let folder = release.copy();
        let (service, effects) = Service::open(folder.path(), release.config()).unwrap();
        service.close();
        assert!(effects.iter().any(|effect| matches!(effect, troupe_core::Effect::Wake { .. })));
        maintenance::verify(folder.path()).unwrap();
    }
}

#[test]
fn a_planted_loss_is_named_and_a_new_field_passes() {
    let release = releases().remove(0);
    let folder = release.copy();
    drop(Runtime::open(folder.path(), Arc::new(release.config())).unwrap());
    let plant = "UPDATE archive SET body = body || '!' WHERE kind = 'document' AND key = 'dev/notes';
        UPDATE live SET body = json_set(body, '$.hue', 'red') WHERE kind = 'switch';
        DELETE FROM live WHERE kind = 'event' AND key = (SELECT max(key) FROM live WHERE kind = 'event');";
    Connection::open(folder.path().join("troupe.sqlite")).unwrap().execute_batch(plant).unwrap();
    let lost = lost_in_reading(&release, folder.path()).join("\n");
    assert!(lost.contains("🦦!") && lost.contains(".count was 2 and is 1"), "{lost}");
    let lost = lost_in_rewriting(&rows_in(folder.path()));
    assert!(!lost.is_empty() && lost.iter().all(|loss| loss.ends_with(".hue is gone")), "{lost:?}");
    assert!(losses(&json!([{ "a": 1 }]), &json!([{ "a": 1, "b": 2 }]), "", |_| false).is_empty());
}
