//! The copies that Troupe keeps of a run's files. The engine says which, and `troupe-runtime` checks and makes
//! them. A path of Troupe's own starts from the state folder, so that the folder can be moved.
#![expect(missing_docs, reason = "only the runtime reads these")]

use serde::{Deserialize, Serialize};

use crate::base::time::Timestamp;

/// Holds a folder for each run, which it shares with the runs that resume it.
pub const FILES_FOLDER: &str = "files";

/// Asks which files a deliverable stands for, and whether each may leave the machine.
#[derive(Debug, Clone)]
pub struct Survey {
    /// A file or a folder. It comes from a model.
    pub path: String,
    /// The only folders that a file may be in.
    pub folders: Vec<OwnFolder>,
    /// The run's folder, by which its claims are known.
    pub run: String,
    /// How many entries to look at.
    pub most: usize,
}

/// A folder that a run works in, as the host or the config names it.
#[derive(Debug, Clone, PartialEq)]
pub struct OwnFolder {
    pub path: String,
    /// Files and folders in it that are not the run's.
    pub withheld: Vec<String>,
    /// Other runs work there too.
    pub is_shared: bool,
}

#[derive(Debug, Clone)]
pub struct Surveyed {
    /// Its path in the folder that was named. Empty for what was named itself.
    pub within: String,
    pub verdict: Result<Original, Flaw>,
}

/// A file that may leave.
#[derive(Debug, Clone, PartialEq)]
pub struct Original {
    /// With links resolved.
    pub path: String,
    pub bytes: u64,
    /// Names this file as it is now, and can name a folder. Any change to the file gives another.
    pub version: String,
    /// When it was last written or moved, if nothing else tells whose it is.
    pub touched: Option<Timestamp>,
}

/// Why a file may not leave. Tasks are stored with these.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    Missing,
    Outside,
    /// The folder that it is in also holds Troupe's state.
    BesideState,
    Hidden,
    Withheld,
    NotAFile,
    EmptyFolder,
    HardLinked,
    /// It was last touched while the run was not at work.
    OutOfHours,
    OfOtherRun,
    TooLarge,
    /// The hand-in has as many files, or as many bytes, as are kept.
    TooMany,
    Unreadable(String),
}

/// Done before the changes that came with it are stored.
#[derive(Debug, Clone, PartialEq)]
pub enum FileJob {
    /// Copies a file, unless it has changed since its survey, and notes whose it is.
    Keep {
        original: Original,
        run: String,
        to: String,
    },
    /// Copies a copy, for the sake of another name.
    Rename {
        from: String,
        to: String,
    },
    Write {
        text: String,
        to: String,
    },
    /// Deletes a run's folder, and the notes that files are its own.
    Forget {
        run: String,
    },
}
