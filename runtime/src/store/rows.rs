//! Reading and writing what the engine stores.

mod activity;

use std::fs;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension, Row, ToSql, params};
use troupe_core::kept_files::{Survey, Surveyed};
use troupe_core::storage::{Activity, ActivityQuery, Archive, Change, Record};

use super::{Database, unreadable};
use crate::Error;
use crate::files::{kept, real_path, shared_folder};

/// Undoes the open transaction, if there is one, when it is dropped.
struct Rollback<'a>(&'a Connection);

impl Drop for Rollback<'_> {
    fn drop(&mut self) {
        if !self.0.is_autocommit() {
            self.0.execute_batch("ROLLBACK").ok();
        }
    }
}

impl Database {
    pub fn live_records(&self) -> Result<Vec<Record>, Error> {
        let record = |row: &Row<'_>| Ok(Record { kind: row.get(0)?, key: row.get(1)?, body: row.get(2)? });
        let read = || -> rusqlite::Result<_> {
            self.connection.prepare("SELECT kind, key, body FROM live")?.query_map([], record)?.collect()
        };
        read().map_err(|error| unreadable(&self.path, &error))
    }

    /// Runs `work` in one transaction, which a failure or a panic rolls back.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        // rusqlite's own transaction would compile both statements each time.
        self.run("BEGIN", &[])?;
        let unless_committed = Rollback(&self.connection);
        let output = work()?;
        self.ensure_transaction()?;
        let committed = self.run("COMMIT", &[]);
        drop(unless_committed);
        committed.map_err(|error| self.disown_commit(error))?;
        Ok(output)
    }

    pub fn apply(&self, change: &Change) -> Result<(), Error> {
        self.ensure_transaction()?;
        let run = |sql, values: &[&dyn ToSql]| self.run(sql, values);
        match change {
            Change::Put(Record { kind, key, body }) => {
                let sql = "INSERT INTO live VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body";
                run(sql, params![kind, key, body])
            }
            Change::Delete { kind, key } => {
                run("DELETE FROM live WHERE kind = ? AND key = ?", params![kind, key])
            }
            Change::Archive(Record { kind, key, body }) => {
                run("REPLACE INTO archive VALUES (?, ?, ?)", params![kind, key, body])
            }
            Change::Discard { kind, key } => {
                run("DELETE FROM archive WHERE kind = ? AND key = ?", params![kind, key])
            }
            Change::Log(entry) => self.log(entry),
            Change::Unlog { run } => self.unlog(run),
        }?;
        Ok(())
    }

    fn run(&self, sql: &str, values: &[&dyn ToSql]) -> rusqlite::Result<usize> {
        self.connection.prepare_cached(sql)?.execute(values)
    }

    pub fn mark(&self, name: &str) -> Result<u64, Error> {
        let value =
            self.connection.query_row("SELECT value FROM marks WHERE name = ?", [name], |row| row.get(0));
        Ok(value.optional()?.map_or(0, i64::unsigned_abs))
    }

    pub fn set_mark(&self, name: &str, value: u64) -> Result<(), Error> {
        self.connection.execute("REPLACE INTO marks VALUES (?, ?)", params![name, signed(value)])?;
        Ok(())
    }
}

impl Archive for Database {
    fn record(&self, kind: &str, key: &str) -> Result<Option<String>, String> {
        let statement = self.connection.prepare_cached("SELECT body FROM archive WHERE kind = ? AND key = ?");
        let body =
            statement.and_then(|mut statement| statement.query_row([kind, key], |row| row.get(0)).optional());
        body.map_err(|error| error.to_string())
    }

    fn activity(&self, query: &ActivityQuery) -> Result<Vec<Activity>, String> {
        self.select_activity(query).map_err(|error| error.to_string())
    }

    fn file_exists(&self, path: &str) -> bool {
        Path::new(path).exists()
    }

    fn files(&self) -> Option<&dyn troupe_core::copies::Files> {
        Some(self.copies.as_ref()?)
    }

    fn encloses(&self, path: &str, folder: &str) -> bool {
        real_path(Path::new(folder)).starts_with(real_path(Path::new(path)))
    }

    fn is_hollow(&self, path: &str) -> bool {
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => {
                fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
            }
            found => found.is_ok_and(|found| !found.is_file()),
        }
    }

    fn state_folder(&self) -> Option<&str> {
        self.path.parent().filter(|folder| folder.is_absolute())?.to_str()
    }

    fn survey(&self, asked: &Survey) -> Vec<Surveyed> {
        self.state_folder().map(|state| kept::survey(state.as_ref(), asked)).unwrap_or_default()
    }

    fn read_shared(&self, folder: &str, path: &str) -> Result<(String, String), String> {
        shared_folder::read(folder, path)
    }
}

fn signed(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}
