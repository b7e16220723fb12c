//! Reads the files of the plugins that Troupe replaces.

use std::path::{Path, PathBuf};

use serde_json::Value;
use troupe_core::import::{Conversion, Memory, OldFiles, Plan, Transfer};
use troupe_core::{ConfigFiles, Refusal, Timestamp};

use crate::files::{read_exactly, real_path};
use crate::store::Database;
use crate::{Error, FilesIn};

/// One `openclaw troupe import`. It writes nothing: its caller stores the memory, and then the config.
#[doc(hidden)]
pub struct Import {
    conversion: Conversion,
    files: Confined,
    now: Timestamp,
    transfer: Transfer,
}

impl Import {
    /// `host` and `authored` are as for [`Conversion::new`], and `state` is the host's state folder.
    ///
    /// # Errors
    /// As for [`Conversion::new`].
    pub fn new(host: &Value, authored: &Value, state: &Path, now: Timestamp) -> Result<Self, Refusal> {
        let conversion = Conversion::new(host, authored, &FilesIn(state.into()))?;
        let files = Confined(real_path(&state.join("plugins").join("agent-teams")));
        Ok(Self { transfer: Transfer::new(&conversion, &files, now), conversion, files, now })
    }

    /// What would come of it, given the state in Troupe's `folder`.
    ///
    /// # Errors
    /// The database is damaged or too new.
    pub fn preview(&self, folder: &Path) -> Result<Plan, Error> {
        let database = Database::snapshot(folder)?.map_or_else(Database::in_memory, Ok)?;
        let transfer = Transfer::new(&self.conversion, &self.files, self.now);
        let plan = transfer.rehearse(&self.files, database.live_records()?, &database);
        plan.map_err(|cause| Error::Damaged { path: database.path.clone(), cause: cause.to_string() })
    }

    /// The memory for the next request, until there is none.
    pub fn next_memory(&mut self) -> Option<Memory> {
        self.transfer.next(&self.files)
    }

    /// Takes in the reply to that request.
    ///
    /// # Errors
    /// It is not the reply to an import.
    pub fn record(&mut self, reply: Value) -> Result<(), Refusal> {
        self.transfer.record(reply)
    }

    /// What has come of the requests so far, and of the config.
    pub fn outcome(&self) -> &Plan {
        self.transfer.plan()
    }

    /// The host's config with the new parts. It may hold secrets.
    pub fn host_config(&self) -> &Value {
        &self.conversion.host
    }
}

/// Agents could write in the old folder, so a link there must not put another file into a team's memory.
struct Confined(PathBuf);

impl Confined {
    fn path(&self, path: &str) -> Result<PathBuf, String> {
        let real = real_path(&self.0.join(path));
        real.starts_with(&self.0)
            .then_some(real)
            .ok_or_else(|| "it leads out of Agent Teams' folder".to_owned())
    }
}

impl OldFiles for Confined {
    fn list(&self, path: &str) -> Result<Vec<String>, String> {
        Ok(FilesIn(self.path(path)?).list("")?.unwrap_or_default())
    }

    fn read(&self, path: &str, max_bytes: usize) -> Result<String, String> {
        read_exactly(&self.path(path)?, max_bytes)
    }
}
