//! Keeps the copies of attachments in step with one transaction. A copy is made before the commit and deleted
//! after it, so a crash can leave a file too many, and never one too few.

use troupe_core::Refusal;
use troupe_core::copies::{Job, KIND, Wanted};
use troupe_core::storage::{Archive, Change};

use crate::store::Database;

#[derive(Default)]
pub(super) struct Copying {
    made: Vec<(String, Vec<Wanted>)>,
    to_delete: Vec<String>,
    /// Whether to look for what the last owner left.
    pub sweeps: bool,
}

impl Copying {
    /// Makes the copies that one input's changes ask for.
    pub fn prepare(&mut self, database: &Database, changes: &[Change]) -> Result<(), Refusal> {
        let Some(copies) = &database.copies else { return Ok(()) };
        let mut to_delete = Vec::new();
        for job in changes.iter().filter_map(Job::of) {
            match job {
                Job::Add(key, wanted) => {
                    copies.add(key, &wanted)?;
                    self.made.push((key.to_owned(), wanted));
                }
                Job::Delete(key) => to_delete.push(key.to_owned()),
            }
        }
        self.to_delete.extend(to_delete);
        Ok(())
    }

    pub fn settle(self, database: &Database, is_committed: bool) {
        let Some(copies) = &database.copies else { return };
        if !is_committed {
            return self.made.iter().for_each(|(key, wanted)| copies.take_back(key, wanted));
        }
        self.to_delete.iter().for_each(|key| copies.delete(key));
        if self.sweeps {
            copies.sweep(|key| database.record(KIND, key) != Ok(None));
        }
    }
}
