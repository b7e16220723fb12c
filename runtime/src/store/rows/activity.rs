//! The activity log.
//!
//! An index would cost each commit one more page. So new entries are in none, and are *filed* into all
//! of them a batch at a time. A read looks up the filed entries, and scans the few that follow.
//!
//! Each filing notes its last id and the latest time so far, since the clock may go back. That tells a
//! read for entries after some time where it can start.

use rusqlite::{OptionalExtension, Result, Row, ToSql, params};
use troupe_core::storage::{Activity, ActivityQuery};

use super::{Database, signed};

const FILED_EVERY: u64 = 64;

impl Database {
    pub(super) fn log(&self, entry: &Activity) -> Result<usize> {
        let body = serde_json::to_string(entry).expect("an entry is plain data");
        let (id, at) = (signed(entry.id), signed(entry.timestamp.0));
        let values = params![id, at, entry.team_key(), entry.agent_key(), entry.kind, body, entry.run];
        let added = self.run("INSERT INTO activity VALUES (?, ?, ?, ?, ?, ?, ?, 0)", values)?;
        if entry.id.is_multiple_of(FILED_EVERY) {
            self.file_until(id)?;
        }
        Ok(added)
    }

    fn file_until(&self, last_id: i64) -> Result<usize> {
        const NOTE: &str =
            "REPLACE INTO filings SELECT max(max(at), (SELECT ifnull(max(latest), 0) FROM filings)), ?2
            FROM activity WHERE id > ?1";
        let filed = self.filed_by(i64::MAX)?;
        self.run("UPDATE activity SET filed = 1 WHERE id > ?", params![filed])?;
        self.run(NOTE, params![filed, last_id])
    }

    /// An id up to which every entry is filed, and no later than `time`.
    fn filed_by(&self, time: i64) -> Result<i64> {
        let sql = "SELECT last_id FROM filings WHERE latest <= ? ORDER BY latest DESC LIMIT 1";
        Ok(self.connection.prepare_cached(sql)?.query_row([time], |row| row.get(0)).optional()?.unwrap_or(0))
    }

    pub(super) fn unlog(&self, run: &str) -> Result<usize> {
        self.run("DELETE FROM activity WHERE filed AND run = ?", params![run])?;
        self.run("DELETE FROM activity WHERE id > ? AND run = ?", params![self.filed_by(i64::MAX)?, run])
    }

    pub(super) fn select_activity(&self, query: &ActivityQuery) -> Result<Vec<Activity>> {
        let (agent, kind) = (query.agent_key.as_ref(), query.kind.as_ref());
        let (index, indexed) = match (&query.run, agent, kind) {
            (Some(_), ..) => ("run", "run = ?1"),
            (None, None, None) => ("team", "team = ?1"),
            (None, Some(_), None) => ("team_agent", "team = ?1 AND agent = ?4"),
            (None, None, Some(_)) => ("team_kind", "team = ?1 AND kind = ?5"),
            (None, Some(_), Some(_)) => ("team_agent_kind", "team = ?1 AND agent = ?4 AND kind = ?5"),
        };
        let owner = query.run.as_ref().unwrap_or(&query.team_key);
        let since = query.since.map_or(-1, |time| signed(time.0));
        let after = (signed(query.from_id.unwrap_or(0)) - 1).max(self.filed_by(since)?);
        let mut parts = [
            (format!("INDEXED BY activity_by_{index} WHERE filed"), after),
            ("NOT INDEXED WHERE true".to_owned(), after.max(self.filed_by(i64::MAX)?)),
        ];
        let order = if query.from_id.is_some() { "ASC" } else { "DESC" };
        if query.from_id.is_none() {
            parts.reverse();
        }
        let mut entries = Vec::new();
        for (source, after) in parts {
            let sql = format!(
                "SELECT body FROM activity {source} AND {indexed} AND id > ?2 AND at > ?3
                 AND (?4 IS NULL OR agent = ?4) AND (?5 IS NULL OR kind = ?5) ORDER BY id {order}"
            );
            let room = query.limit - entries.len();
            entries.extend(self.entries(&sql, params![owner, after, since, agent, kind], room)?);
        }
        entries.sort_by_key(|entry| entry.id);
        Ok(entries)
    }

    /// The next entries of every team's activity.
    pub fn activity_after(&self, id: u64, limit: usize) -> Result<Vec<Activity>> {
        self.entries("SELECT body FROM activity WHERE id > ? ORDER BY id", params![signed(id)], limit)
    }

    pub fn last_activity_id(&self) -> Result<u64> {
        let id: Option<i64> =
            self.connection.query_row("SELECT max(id) FROM activity", [], |row| row.get(0))?;
        Ok(id.unwrap_or(0).unsigned_abs())
    }

    /// The limit is not in the SQL, where each new one would have the statement compiled again.
    fn entries(&self, sql: &str, values: &[&dyn ToSql], limit: usize) -> Result<Vec<Activity>> {
        let parse = |row: &Row<'_>| {
            let damaged = |error| {
                rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, Box::new(error))
            };
            serde_json::from_str(&row.get::<_, String>(0)?).map_err(damaged)
        };
        self.connection.prepare_cached(sql)?.query_map(values, parse)?.take(limit).collect()
    }
}
