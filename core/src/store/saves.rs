//! Files that the engine wants in the hand-offs' shared folder, and what became of them.
//!
//! What a chat and a model are told depends on whether a file was saved, and under what path. So a
//! transaction that meets a file with no report is undone, and is made again once there is one.

use std::cell::OnceCell;

/// A new file for the hand-offs' shared folder.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SharedFile {
    /// The folder, which may not exist yet.
    pub folder: String,
    /// The file's name. If that is taken, add to its end, since its start says who may read it.
    pub name: String,
    /// What it holds.
    pub text: String,
}

/// A file's full path, or why it could not be saved.
pub(crate) type Saved = Result<String, String>;

#[derive(Default)]
pub(crate) struct Saves {
    /// By the name that was asked for.
    reports: Vec<(String, Saved)>,
    wanted: OnceCell<SharedFile>,
}

impl Saves {
    /// The report on a file. With none yet, this notes the file as wanted, and its answer is never seen.
    pub fn outcome_of(&self, folder: &str, name: String, text: &str) -> Saved {
        if let Some((_, saved)) = self.reports.iter().find(|(known, _)| *known == name) {
            return saved.clone();
        }
        self.wanted.get_or_init(|| SharedFile { folder: folder.to_owned(), name, text: text.to_owned() });
        Err(String::new())
    }

    pub fn is_waiting(&self) -> bool {
        self.wanted.get().is_some()
    }

    pub fn take_wanted(&mut self) -> Option<SharedFile> {
        self.wanted.take()
    }

    pub fn report(&mut self, file: SharedFile, saved: Saved) {
        self.reports.push((file.name, saved));
    }
}
