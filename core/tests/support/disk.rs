//! Attachments and their copies, in memory.

use std::collections::BTreeMap;

use troupe_core::copies::{Files, Job};
use troupe_core::storage::Change;

/// Texts by their paths.
#[derive(Default)]
pub struct Disk(pub BTreeMap<String, String>);

impl Disk {
    pub fn apply(&mut self, change: &Change) {
        match Job::of(change) {
            Some(Job::Add(key, wanted)) => {
                for file in wanted {
                    let path = format!("{}/{}", self.folder(key), file.name);
                    assert!(
                        self.0.insert(path, self.0[&file.source].clone()).is_none(),
                        "a copy was replaced"
                    );
                }
            }
            Some(Job::Delete(key)) => {
                let folder = self.folder(key);
                self.0.retain(|path, _| !path.starts_with(&folder));
            }
            None => {}
        }
    }

    fn read(&self, path: &str) -> Result<&String, String> {
        self.0.get(path).ok_or("there is no such file".to_owned())
    }
}

impl Files for Disk {
    fn folder(&self, key: &str) -> String {
        format!("/copies/{key}")
    }

    fn size(&self, path: &str) -> Result<u64, String> {
        Ok(self.read(path)?.len() as u64)
    }

    fn are_same(&self, first: &str, second: &str) -> bool {
        self.read(first) == self.read(second)
    }

    fn text(&self, path: &str, most_chars: usize) -> Result<String, String> {
        Ok(self.read(path)?.chars().take(most_chars).collect())
    }
}
