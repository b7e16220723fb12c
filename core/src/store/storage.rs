//! The contract between the engine and whatever stores its state.
//!
//! A store keeps two maps of [`Record`]s and a log of [`Activity`]. The *live* map is all that the
//! engine holds in memory, and is handed back at start. The *archive* holds finished runs and
//! document bodies, which the engine reads one at a time through [`Archive`].

use crate::base::time::Timestamp;
pub use crate::protocol::Activity;
use crate::protocol::kept_files::{Survey, Surveyed};

/// One stored value. A store makes these, so later releases add no field.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    /// What sort of value it is.
    pub kind: String,
    /// Its key, unique within the kind.
    pub key: String,
    /// Its contents, which only the engine interprets.
    pub body: String,
}

/// One write. The changes of an [`Outcome`](crate::Outcome) are stored all together or not at all.
///
/// A store must understand every change, so this enum is exhaustive, and later releases add no variant.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    /// Add or replace a live record.
    Put(Record),
    /// Remove a live record.
    Delete {
        /// The record's kind.
        kind: String,
        /// The record's key.
        key: String,
    },
    /// Add or replace an archived record.
    Archive(Record),
    /// Remove an archived record, if it is there.
    Discard {
        /// The record's kind.
        kind: String,
        /// The record's key.
        key: String,
    },
    /// Append to the activity log.
    Log(Activity),
    /// Remove a run's entries from the activity log.
    Unlog {
        /// Their [`Activity::run`].
        run: String,
    },
}

/// A selection from the activity log.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ActivityQuery {
    /// Only entries with this [`Activity::team_key`].
    pub team_key: String,
    /// Only entries of this run.
    pub run: Option<String>,
    /// Only entries with this [`Activity::agent_key`].
    pub agent_key: Option<String>,
    /// Only entries of this kind.
    pub kind: Option<String>,
    /// Only entries later than this.
    pub since: Option<Timestamp>,
    /// Take the first matches from this id on. Without it, take the newest.
    pub from_id: Option<u64>,
    /// How many to take.
    pub limit: usize,
}

/// What the engine may read besides its own memory. Reads must see every change handed out so far.
/// An `Err` says why the read failed, and the request is refused with it. A method that a later release
/// adds has a default.
pub trait Archive {
    /// The body of an archived record.
    fn record(&self, kind: &str, key: &str) -> Result<Option<String>, String>;

    /// The matching entries of the activity log, oldest first.
    fn activity(&self, query: &ActivityQuery) -> Result<Vec<Activity>, String>;

    /// Whether a file or folder that a member names as a deliverable exists.
    fn file_exists(&self, path: &str) -> bool;

    /// Attachments and their copies. Without them, a request that has an attachment is refused.
    #[doc(hidden)]
    fn files(&self) -> Option<&dyn super::given_files::Files> {
        None
    }

    /// Whether such a path leads to this folder or to one above it, by way of links too.
    fn encloses(&self, _path: &str, _folder: &str) -> bool {
        false
    }

    /// Whether such a path leads to an empty folder, or to something that is neither a file nor a folder.
    fn is_hollow(&self, _path: &str) -> bool {
        false
    }

    /// The full path of the folder in which the runtime keeps copies of runs' files. With none, no file leaves.
    #[doc(hidden)]
    fn state_folder(&self) -> Option<&str> {
        None
    }

    /// The files that a deliverable stands for, and whether each may leave.
    #[doc(hidden)]
    fn survey(&self, _asked: &Survey) -> Vec<Surveyed> {
        Vec::new()
    }

    /// The full path and the text of a file in the hand-offs' shared folder. The path comes from a
    /// model: one that leaves the folder, by `..` or a link too, must be refused.
    fn read_shared(&self, _folder: &str, _path: &str) -> Result<(String, String), String> {
        Err("this program keeps no files".to_owned())
    }
}
