//! The SQLite file: opening, checking and copying it.

pub mod broadcast;
mod failure;
mod journal;
pub mod lock;
mod name;
mod restored;
mod rows;
mod schema;
mod whole;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use self::lock::Lock;
pub(crate) use self::name::FILE_NAME;
use self::restored::BACKUP_MARK;
use self::schema::{FIRST_FORMAT, FORMAT, STEPS};
use crate::Error;
use crate::files::attachments::Copies;

const DRAFT_NAME: &str = "troupe.sqlite.new";
/// "Trpe", in the file's header.
const APPLICATION_ID: u32 = 0x5472_7065;

pub(crate) struct Database {
    connection: Connection,
    pub path: PathBuf,
    /// Only its owner has them.
    pub copies: Option<Copies>,
    /// Dropped after the connection, so the next owner finds the file closed.
    _lock: Option<Lock>,
}

impl Database {
    pub fn in_memory() -> Result<Self, Error> {
        let database = Self {
            connection: Connection::open_in_memory()?,
            path: ":memory:".into(),
            copies: None,
            _lock: None,
        };
        database.migrate(0)?;
        Ok(database)
    }

    pub fn open(folder: &Path) -> Result<Self, Error> {
        let lock = Lock::take(folder)?;
        let path = name::find(folder)?.map_or_else(|| Self::create(folder), Ok)?;
        whole::check_wal(&path)?;
        let connection = Connection::open(&path).map_err(|error| unreadable(&path, &error))?;
        // Closing would otherwise write the WAL into a file that we may decide to leave untouched.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let version = format_version(&connection, &path)?;
        journal::choose(&connection, &path)?;
        let database = Self { connection, path, copies: None, _lock: Some(lock) };
        database.renew_if_restored()?;
        database.migrate(version)?;
        Ok(database)
    }

    /// Call this once its rows have been read. From then on, closing writes the WAL into the file.
    pub fn accept(&mut self) -> Result<(), Error> {
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        self.leave_old_name()?;
        self.mark_as_original()
    }

    /// A database gets its name only once it is whole, so an empty file is never a new one.
    fn create(folder: &Path) -> Result<PathBuf, Error> {
        let (path, whole) = (folder.join(DRAFT_NAME), folder.join(FILE_NAME));
        whole::forget_index(&whole)?;
        let failed = |error| Error::on_disk(&path, &error);
        let file = File::create(&path).map_err(failed)?;
        let draft =
            Self { connection: Connection::open(&path)?, path: path.clone(), copies: None, _lock: None };
        draft.connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")?;
        draft.migrate(0)?;
        draft.mark_as_original()?;
        journal::choose(&draft.connection, &path)?;
        drop(draft);
        file.sync_all().map_err(failed)?;
        // SQLite syncs the folder before the first commit counts.
        fs::rename(&path, &whole).map_err(failed)?;
        Ok(whole)
    }

    /// Opens another process's database without its lock, and sees it as it is at the first read.
    /// None if there is none yet.
    pub fn snapshot(folder: &Path) -> Result<Option<Self>, Error> {
        let Some(path) = name::find(folder)? else { return Ok(None) };
        match Self::read_only(folder, path.clone()) {
            // Its owner has just renamed it.
            Err(_) if !path.exists() && name::find(folder)? != Some(path) => Self::snapshot(folder),
            read => read.map(Some),
        }
    }

    fn read_only(folder: &Path, path: PathBuf) -> Result<Self, Error> {
        lock::while_unowned(folder, || whole::check_wal(&path)).transpose()?;
        // After a crash, the half-made change in a rollback journal must be undone before anything is read.
        let flags = match whole::has_rollback_journal(&path)? {
            true => OpenFlags::SQLITE_OPEN_READ_WRITE,
            false => OpenFlags::SQLITE_OPEN_READ_ONLY,
        };
        let connection =
            Connection::open_with_flags(&path, flags).map_err(|error| Error::file(&path, error))?;
        connection.execute_batch("BEGIN")?;
        if format_version(&connection, &path)? < FORMAT {
            return Err(Error::file(
                path,
                "it is from an older Troupe. Start the gateway once, to upgrade it.",
            ));
        }
        Ok(Self { connection, path, copies: None, _lock: None })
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

    fn migrate(&self, from: usize) -> Result<(), Error> {
        for (format, statements) in (FIRST_FORMAT..).zip(STEPS).filter(|(format, _)| *format > from) {
            let stamp = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {format};");
            self.connection.execute_batch(&format!("BEGIN; {statements} {stamp} COMMIT;"))?;
        }
        Ok(())
    }

    #[cfg(test)]
    pub fn execute(&self, sql: &str) {
        self.connection.execute_batch(sql).unwrap();
    }
}

/// Reads only, so that a file that is turned down is not changed.
fn format_version(connection: &Connection, path: &Path) -> Result<usize, Error> {
    let number = |sql| {
        connection.query_row(sql, [], |row| row.get::<_, i64>(0)).map_err(|error| unreadable(path, &error))
    };
    let (pages, page_bytes) = (number("PRAGMA page_count")?, number("PRAGMA page_size")?);
    whole::check_pages(path, pages.unsigned_abs(), page_bytes.unsigned_abs())?;
    let (application, version) = (number("PRAGMA application_id")?, number("PRAGMA user_version")? as u32);
    if application != i64::from(APPLICATION_ID) {
        return Err(Error::Damaged { path: path.into(), cause: "it is not a Troupe database".to_owned() });
    }
    if version as usize > FORMAT {
        return Err(Error::TooNew { path: path.into(), version });
    }
    if (version as usize) < FIRST_FORMAT {
        let cause = format!("it has format {version}, from a build of Troupe before 0.1.0");
        return Err(Error::Damaged { path: path.into(), cause });
    }
    Ok(version as usize)
}

fn unreadable(path: &Path, error: &rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            Error::Damaged { path: path.into(), cause: error.to_string() }
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure | ErrorCode::CannotOpen) => {
            Error::failing_disk(format_args!("{}: {error}", path.display()))
        }
        _ => Error::file(path, error),
    }
}
