//! Tells a restored backup from the database that it was made of.
//!
//! A backup's counters are behind, and the host remembers the keys that were made from them since: it would drop
//! a new notice as a repeat, and give a new attempt an old one's conversation. So a restored engine becomes
//! another instance.

use super::Database;
use crate::Error;

/// Set in a backup of Troupe's own, until it is opened for writing.
pub(super) const BACKUP_MARK: &str = "backup";
/// SQLite's schema version as Troupe left it. A copy that SQLite makes, such as the host's backup, has another.
const SCHEMA_MARK: &str = "schema";
/// Above the version that a new copy starts from.
const LEAST_SCHEMA_VERSION: u64 = 100;

impl Database {
    /// Call it before a migration, which changes the schema version too.
    pub(super) fn renew_if_restored(&self) -> Result<(), Error> {
        const RENEW: &str = "UPDATE live SET body = json_set(body, '$.instance', lower(hex(randomblob(6))))
            WHERE kind = 'ledger'";
        let is_copy = ![0, self.schema_version()?].contains(&self.mark(SCHEMA_MARK)?);
        if !is_copy && self.mark(BACKUP_MARK)? == 0 {
            return Ok(());
        }
        self.transaction(|| {
            self.connection.execute(RENEW, [])?;
            self.set_mark(SCHEMA_MARK, 0)?;
            self.set_mark(BACKUP_MARK, 0)
        })
    }

    pub(super) fn mark_as_original(&self) -> Result<(), Error> {
        let version = self.schema_version()?.max(LEAST_SCHEMA_VERSION);
        if self.mark(SCHEMA_MARK)? == version {
            return Ok(());
        }
        self.transaction(|| {
            self.set_mark(SCHEMA_MARK, version)?;
            Ok(self.connection.execute_batch(&format!("PRAGMA schema_version = {version}"))?)
        })
    }

    fn schema_version(&self) -> Result<u64, Error> {
        Ok(self.connection.query_row("PRAGMA schema_version", [], |row| row.get::<_, u32>(0))?.into())
    }
}
