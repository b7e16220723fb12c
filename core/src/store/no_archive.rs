//! Stands in for the archive where the disk must not be waited for, and notes whether it was missed.

use std::cell::Cell;

use crate::protocol::kept_files::{Survey, Surveyed};
use crate::store::storage::{Activity, ActivityQuery, Archive};

#[derive(Default)]
pub(crate) struct NoArchive(Cell<bool>);

impl NoArchive {
    pub fn was_needed(&self) -> bool {
        self.0.get()
    }

    fn miss<T>(&self) -> Result<T, String> {
        self.0.set(true);
        Err(String::new())
    }
}

#[deny(clippy::missing_trait_methods)]
impl Archive for NoArchive {
    fn record(&self, _: &str, _: &str) -> Result<Option<String>, String> {
        self.miss()
    }

    fn activity(&self, _: &ActivityQuery) -> Result<Vec<Activity>, String> {
        self.miss()
    }

    fn file_exists(&self, _: &str) -> bool {
        self.miss().unwrap_or(false)
    }

    fn files(&self) -> Option<&dyn super::copies::Files> {
        self.miss().ok()
    }

    fn encloses(&self, _: &str, _: &str) -> bool {
        self.miss().unwrap_or(false)
    }

    fn is_hollow(&self, _: &str) -> bool {
        self.miss().unwrap_or(false)
    }

    fn state_folder(&self) -> Option<&str> {
        self.miss().ok()
    }

    fn survey(&self, _: &Survey) -> Vec<Surveyed> {
        self.miss().unwrap_or_default()
    }

    fn read_shared(&self, _: &str, _: &str) -> Result<(String, String), String> {
        self.miss()
    }
}
