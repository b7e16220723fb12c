//! What the engine's test programs share.

mod disk;

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::{Value, json};
use troupe_core::storage::{Activity, ActivityQuery, Archive, Change, Record};
use troupe_core::{Engine, Input, Outcome, Progress, SharedFile, Timestamp};

/// A store in memory.
#[derive(Default)]
pub struct Store {
    pub live: BTreeMap<(String, String), String>,
    pub archived: BTreeMap<(String, String), String>,
    pub log: Vec<Activity>,
    /// The files that members may name as deliverables.
    pub files: Vec<String>,
    /// The hand-offs' shared folder.
    pub shared: RefCell<BTreeMap<String, String>>,
    pub is_full: bool,
    pub disk: disk::Disk,
}

impl Store {
    pub fn apply(&mut self, changes: Vec<Change>) {
        for change in changes {
            self.disk.apply(&change);
            match change {
                Change::Put(Record { kind, key, body }) => drop(self.live.insert((kind, key), body)),
                Change::Delete { kind, key } => drop(self.live.remove(&(kind, key)).expect("it is stored")),
                Change::Archive(Record { kind, key, body }) => drop(self.archived.insert((kind, key), body)),
                Change::Discard { kind, key } => drop(self.archived.remove(&(kind, key))),
                Change::Log(entry) => self.log.push(entry),
                Change::Unlog { run } => self.log.retain(|entry| entry.run.as_ref() != Some(&run)),
            }
        }
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.live.iter().map(|((kind, key), body)| Record {
            kind: kind.clone(),
            key: key.clone(),
            body: body.clone(),
        })
    }
}

impl Archive for Store {
    fn record(&self, kind: &str, key: &str) -> Result<Option<String>, String> {
        Ok(self.archived.get(&(kind.into(), key.into())).cloned())
    }

    fn activity(&self, _: &ActivityQuery) -> Result<Vec<Activity>, String> {
        Err("the runtime's tests cover reading the log".into())
    }

    fn file_exists(&self, path: &str) -> bool {
        self.files.iter().any(|file| file == path)
    }

    fn files(&self) -> Option<&dyn troupe_core::copies::Files> {
        Some(&self.disk)
    }

    fn read_shared(&self, folder: &str, path: &str) -> Result<(String, String), String> {
        let path = format!("{folder}/{}", path.trim_start_matches(folder).trim_start_matches('/'));
        self.shared.borrow().get(&path).map(|text| (path.clone(), text.clone())).ok_or("no such file".into())
    }
}

#[allow(dead_code, reason = "not every test program has hand-offs")]
impl Store {
    /// Gives the engine an input, and saves the files that it asks for.
    pub fn feed(&self, engine: &mut Engine, input: Input, now: Timestamp) -> Outcome {
        let mut progress = engine.begin(input, self, now);
        loop {
            match progress {
                Progress::Done(outcome) => return outcome,
                Progress::Save(saving) => {
                    let saved = self.save(saving.file());
                    progress = saving.report(saved);
                }
            }
        }
    }

    fn save(&self, file: &SharedFile) -> Result<String, String> {
        if self.is_full {
            return Err("no space left".into());
        }
        let path = format!("{}/{}", file.folder, file.name);
        self.shared.borrow_mut().insert(path.clone(), file.text.clone());
        Ok(path)
    }
}

pub fn merged(mut base: Value, over: Value) -> Value {
    let Value::Object(over) = over else { return over };
    for (key, value) in over {
        base[&key] =
            merged(base.get(&key).filter(|old| old.is_object()).cloned().unwrap_or(json!({})), value);
    }
    base
}
