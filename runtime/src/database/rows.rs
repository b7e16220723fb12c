//! Reading and writing what the engine stores.

use std::path::Path;

use rusqlite::{OptionalExtension, Row, params};
use troupe_core::storage::{Activity, ActivityQuery, Archive, Change, Record};

use super::{Database, unreadable};
use crate::{Error, shared_folder};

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
        let transaction = self.connection.unchecked_transaction()?;
        let output = work()?;
        self.ensure_transaction()?;
        transaction.commit().map_err(|error| self.disown_commit(error))?;
        Ok(output)
    }

    pub fn apply(&self, change: &Change) -> Result<(), Error> {
        self.ensure_transaction()?;
        let run = |sql, values: &[&dyn rusqlite::ToSql]| self.connection.prepare_cached(sql)?.execute(values);
        match change {
            Change::Put(Record { kind, key, body }) => {
                run("REPLACE INTO live VALUES (?, ?, ?)", params![kind, key, body])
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
            Change::Log(entry) => {
                let body = serde_json::to_string(entry).expect("an entry is plain data");
                let (id, at) = (signed(entry.id), signed(entry.timestamp.0));
                let values =
                    params![id, at, entry.team_key(), entry.agent_key(), entry.kind, body, entry.run];
                run("INSERT INTO activity VALUES (?, ?, ?, ?, ?, ?, ?)", values)
            }
            Change::Unlog { run: id } => run("DELETE FROM activity WHERE run = ?", params![id]),
        }?;
        Ok(())
    }

    /// The next entries of every team's activity.
    pub fn activity_after(&self, id: u64, limit: u32) -> Result<Vec<Activity>, Error> {
        Ok(self.entries(
            "SELECT body FROM activity WHERE id > ? ORDER BY id LIMIT ?",
            params![signed(id), limit],
        )?)
    }

    pub fn last_activity_id(&self) -> Result<u64, Error> {
        let id: Option<i64> =
            self.connection.query_row("SELECT max(id) FROM activity", [], |row| row.get(0))?;
        Ok(id.unwrap_or(0).unsigned_abs())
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

    fn entries(&self, sql: &str, values: &[&dyn rusqlite::ToSql]) -> rusqlite::Result<Vec<Activity>> {
        let parse = |row: &Row<'_>| {
            let damaged = |error| {
                rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, Box::new(error))
            };
            serde_json::from_str(&row.get::<_, String>(0)?).map_err(damaged)
        };
        self.connection.prepare_cached(sql)?.query_map(values, parse)?.collect()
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
        let order = if query.from_id.is_some() { "ASC" } else { "DESC" };
        let (column, owner) = query.run.as_ref().map_or(("team", &query.team_key), |run| ("run", run));
        let sql = format!(
            "SELECT body FROM activity WHERE {column} = ?1 AND id >= ?2 AND at > ?3
             AND (?4 IS NULL OR agent = ?4) AND (?5 IS NULL OR kind = ?5) ORDER BY id {order} LIMIT ?6"
        );
        let (first, since) =
            (signed(query.from_id.unwrap_or(0)), query.since.map_or(-1, |time| signed(time.0)));
        let values = params![owner, first, since, query.agent_key, query.kind, signed(query.limit as u64)];
        let mut entries = self.entries(&sql, values).map_err(|error| error.to_string())?;
        entries.sort_by_key(|entry| entry.id);
        Ok(entries)
    }

    fn file_exists(&self, path: &str) -> bool {
        Path::new(path).exists()
    }

    fn read_shared(&self, folder: &str, path: &str) -> Result<(String, String), String> {
        shared_folder::read(folder, path)
    }

    fn save_shared(&self, folder: &str, name: &str, text: &str) -> Result<String, String> {
        shared_folder::save(folder, name, text).map_err(|error| error.to_string())
    }
}

fn signed(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}
