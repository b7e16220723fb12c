//! The archive as it will be, once the changes that have yet to be handed out are stored.

use super::storage::{Activity, ActivityQuery, Archive, Change};
use crate::protocol::kept_files::{Survey, Surveyed};

/// The deadlines that fall due before a request may archive a run, which that request must still find.
pub(crate) struct Pending<'a> {
    pub stored: &'a dyn Archive,
    pub changes: &'a [Change],
}

#[deny(clippy::missing_trait_methods, reason = "a default would hide what the stored archive does")]
impl Archive for Pending<'_> {
    fn record(&self, kind: &str, key: &str) -> Result<Option<String>, String> {
        let latest = self.changes.iter().rev().find_map(|change| match change {
            Change::Archive(it) if it.kind == kind && it.key == key => Some(Some(it.body.clone())),
            Change::Discard { kind: its_kind, key: its_key } if its_kind == kind && its_key == key => {
                Some(None)
            }
            _ => None,
        });
        latest.map_or_else(|| self.stored.record(kind, key), Ok)
    }

    fn activity(&self, query: &ActivityQuery) -> Result<Vec<Activity>, String> {
        self.stored.activity(query)
    }

    fn file_exists(&self, path: &str) -> bool {
        self.stored.file_exists(path)
    }

    fn files(&self) -> Option<&dyn super::copies::Files> {
        self.stored.files()
    }

    fn encloses(&self, path: &str, folder: &str) -> bool {
        self.stored.encloses(path, folder)
    }

    fn is_hollow(&self, path: &str) -> bool {
        self.stored.is_hollow(path)
    }

    fn state_folder(&self) -> Option<&str> {
        self.stored.state_folder()
    }

    fn survey(&self, asked: &Survey) -> Vec<Surveyed> {
        self.stored.survey(asked)
    }

    fn read_shared(&self, folder: &str, path: &str) -> Result<(String, String), String> {
        self.stored.read_shared(folder, path)
    }
}
