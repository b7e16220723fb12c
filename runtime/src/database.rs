//! The SQLite file.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row, params};
use troupe_core::storage::{Activity, ActivityQuery, Archive, Change, Record};

use crate::lock::Lock;
use crate::{Error, shared_folder};

pub(crate) const FILE_NAME: &str = "troupe.db";
/// "Trpe", in the file's header.
const APPLICATION_ID: u32 = 0x5472_7065;
/// The mark of a backup that has not yet been opened for writing.
const BACKUP_MARK: &str = "backup";

/// Step n takes a database from format n to format n + 1.
const MIGRATIONS: [&str; 2] = ["
    CREATE TABLE live (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
    CREATE TABLE archive (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key));
    CREATE TABLE activity (
        id INTEGER PRIMARY KEY, at INTEGER NOT NULL, team TEXT NOT NULL, agent TEXT NOT NULL,
        kind TEXT NOT NULL, body TEXT NOT NULL
    );
    CREATE INDEX activity_by_team ON activity (team, id);
    CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
", "
    ALTER TABLE activity ADD COLUMN run TEXT;
    UPDATE activity SET run = body ->> '$.metadata.run_id', body = json_set(body, '$.run', body ->> '$.metadata.run_id');
    CREATE INDEX activity_by_run ON activity (run, id) WHERE run IS NOT NULL;
"];

pub(crate) struct Database {
    connection: Connection,
    pub path: PathBuf,
    /// Dropped after the connection, so the next owner finds the file closed.
    _lock: Option<Lock>,
}

impl Database {
    pub fn in_memory() -> Result<Self, Error> {
        let database =
            Self { connection: Connection::open_in_memory()?, path: ":memory:".into(), _lock: None };
        database.migrate(0)?;
        Ok(database)
    }

    pub fn open(folder: &Path) -> Result<Self, Error> {
        let lock = Lock::take(folder)?;
        let path = folder.join(FILE_NAME);
        let connection = Connection::open(&path).map_err(|error| Error::file(&path, error))?;
        // Closing would otherwise write the WAL into a file that we may decide to leave untouched.
        let checkpoint_on_close = |on: bool| {
            connection.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !on)
        };
        checkpoint_on_close(false)?;
        let version = format_version(&connection, &path)?;
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")?;
        checkpoint_on_close(true)?;
        let database = Self { connection, path, _lock: Some(lock) };
        database.migrate(version)?;
        database.renew_if_restored()?;
        Ok(database)
    }

    /// Opens another process's database without its lock, and sees it as it is at the first read.
    /// None if there is none yet.
    pub fn snapshot(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join(FILE_NAME);
        if !path.try_exists().map_err(|error| Error::file(&path, error))? {
            return Ok(None);
        }
        let connection = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)
            .map_err(|error| Error::file(&path, error))?;
        connection.execute_batch("BEGIN")?;
        match format_version(&connection, &path)? {
            0 => Ok(None),
            version if version < MIGRATIONS.len() => {
                Err(Error::file(path, "it is from an older Troupe. Start the gateway once, to upgrade it."))
            }
            _ => Ok(Some(Self { connection, path, _lock: None })),
        }
    }

    /// Reads every page and index.
    pub fn verify(&self) -> Result<(), Error> {
        let verdict =
            self.connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0));
        match verdict.map_err(|error| unreadable(&self.path, &error))? {
            verdict if verdict == "ok" => Ok(()),
            cause => Err(Error::Damaged { path: self.path.clone(), cause }),
        }
    }

    /// Writes a compact copy into an empty file.
    pub fn copy_to(self, file: &Path) -> Result<(), Error> {
        self.connection.execute_batch("COMMIT")?;
        let name = file.to_str().ok_or_else(|| Error::file(file, "the path is not UTF-8"))?;
        let copy = || {
            self.connection.execute("VACUUM INTO ?", [name])?;
            Connection::open(file)?.execute("REPLACE INTO marks VALUES (?, 1)", [BACKUP_MARK])
        };
        copy().map(drop).map_err(|error| Error::file(file, error))
    }

    /// A backup's counters are behind, and the host remembers the keys that were made from them since: it
    /// would drop a new notice as a repeat, and give a new attempt an old one's conversation. So a restored
    /// engine becomes another instance.
    fn renew_if_restored(&self) -> Result<(), Error> {
        const RENEW: &str = "UPDATE live SET body = json_set(body, '$.instance', lower(hex(randomblob(6))))
            WHERE kind = 'ledger'";
        if self.mark(BACKUP_MARK)? == 0 {
            return Ok(());
        }
        self.transaction(|| {
            self.connection.execute(RENEW, [])?;
            self.set_mark(BACKUP_MARK, 0)
        })
    }

    fn migrate(&self, from: usize) -> Result<(), Error> {
        for (step, statements) in MIGRATIONS.iter().enumerate().skip(from) {
            let stamp =
                format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {};", step + 1);
            self.connection.execute_batch(&format!("BEGIN; {statements} {stamp} COMMIT;"))?;
        }
        Ok(())
    }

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
        transaction.commit()?;
        Ok(output)
    }

    pub fn apply(&self, change: &Change) -> Result<(), Error> {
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

    #[cfg(test)]
    pub fn execute(&self, sql: &str) {
        self.connection.execute_batch(sql).unwrap();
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

/// Reads only, so that a file that is turned down is not changed.
fn format_version(connection: &Connection, path: &Path) -> Result<usize, Error> {
    let number = |sql| {
        connection.query_row(sql, [], |row| row.get::<_, i64>(0)).map_err(|error| unreadable(path, &error))
    };
    let objects = number("SELECT count(*) FROM sqlite_schema")?;
    let (application, version) = (number("PRAGMA application_id")?, number("PRAGMA user_version")? as u32);
    if application != i64::from(APPLICATION_ID) && (application, version, objects) != (0, 0, 0) {
        return Err(Error::Damaged { path: path.into(), cause: "it is not a Troupe database".to_owned() });
    }
    if version as usize > MIGRATIONS.len() {
        return Err(Error::TooNew { path: path.into(), version });
    }
    Ok(version as usize)
}

fn unreadable(path: &Path, error: &rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            Error::Damaged { path: path.into(), cause: error.to_string() }
        }
        _ => Error::file(path, error),
    }
}
