//! The database of 0.1.0, `troupe.db`, becomes `troupe.sqlite`.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use tempfile::{TempDir, tempdir};
use troupe_core::{Config, NoFiles};
use troupe_runtime::{Error, Runtime, maintenance};

const RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/releases/0.1.0");
const INSTANCE: &str = "SELECT body ->> 'instance' FROM live WHERE kind = 'ledger'";

fn open(folder: &Path) -> Result<Runtime, Error> {
    let host = serde_json::from_slice(&fs::read(format!("{RELEASE}/openclaw.json")).unwrap()).unwrap();
    Runtime::open(folder, Arc::new(Config::load(&host, &NoFiles)))
}

/// As a crash of 0.1.0 leaves it, with its last change only in the WAL.
fn crashed(last_change: &str) -> TempDir {
    let folder = tempdir().unwrap();
    let file = folder.path().join("troupe.db");
    fs::write(&file, fs::read(format!("{RELEASE}/troupe.db")).unwrap()).unwrap();
    let owner = Connection::open(file).unwrap();
    owner.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    owner.execute_batch(last_change).unwrap();
    folder
}

fn with_instance_last() -> TempDir {
    crashed("UPDATE live SET body = json_set(body, '$.instance', 'last') WHERE kind = 'ledger'")
}

fn databases(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(names.filter(|name| name.contains(".db") || name.contains(".sqlite")));
    names.sort();
    names
}

fn instance(file: impl AsRef<Path>) -> String {
    Connection::open(file).unwrap().query_row(INSTANCE, [], |row| row.get(0)).unwrap()
}

fn bodies(folder: &Path) -> Vec<String> {
    maintenance::live_records(folder).unwrap().into_iter().map(|record| record.body).collect()
}

#[test]
fn commands_read_it_where_it_is_and_the_first_start_moves_it_with_all_of_its_wal() {
    let folder = with_instance_last();
    let before = bodies(folder.path());
    assert!(before.iter().any(|body| body.contains(r#""instance":"last""#)));
    assert_eq!(databases(folder.path()), ["troupe.db", "troupe.db-shm", "troupe.db-wal"]);

    drop(open(folder.path()).unwrap());
    assert_eq!(databases(folder.path()), ["troupe.sqlite"]);
    assert_eq!(bodies(folder.path()), before);
}

#[test]
fn a_long_read_puts_the_move_off_to_the_next_start() {
    let folder = with_instance_last();
    let reader = Connection::open(folder.path().join("troupe.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM live;").unwrap();
    drop(open(folder.path()).unwrap());
    assert!(!folder.path().join("troupe.sqlite").exists());
    drop(reader);
    drop(open(folder.path()).unwrap());
    assert_eq!(databases(folder.path()), ["troupe.sqlite"]);
    assert_eq!(instance(folder.path().join("troupe.sqlite")), "last");
}

#[test]
fn one_that_is_turned_down_keeps_its_name() {
    for damage in ["PRAGMA user_version = 99", "UPDATE live SET body = '{' WHERE kind = 'ledger'"] {
        let folder = crashed(damage);
        assert!(open(folder.path()).err().unwrap().to_string().contains("left untouched"));
        assert_eq!(databases(folder.path()), ["troupe.db", "troupe.db-shm", "troupe.db-wal"]);
    }
}

#[test]
fn its_wal_alone_is_not_taken_for_an_empty_folder() {
    let folder = with_instance_last();
    fs::remove_file(folder.path().join("troupe.db")).unwrap();
    assert!(
        open(folder.path()).err().unwrap().to_string().contains("troupe.db cannot be used: it is missing")
    );
}

#[test]
fn an_old_backup_beside_the_new_database_is_refused_until_one_of_them_is_gone() {
    let (folder, aside) = (with_instance_last(), tempdir().unwrap());
    let (backup, current) = (aside.path().join("backup.db"), folder.path().join("troupe.sqlite"));
    maintenance::back_up(folder.path(), &backup).unwrap();
    drop(open(folder.path()).unwrap());
    fs::copy(&backup, folder.path().join("troupe.db")).unwrap();

    for error in [open(folder.path()).err(), maintenance::verify(folder.path()).err()] {
        assert!(error.unwrap().to_string().contains("troupe.sqlite is there too"));
    }
    assert_eq!(instance(&current), "last");

    fs::remove_file(&current).unwrap();
    drop(open(folder.path()).unwrap());
    assert_eq!(databases(folder.path()), ["troupe.sqlite"]);
    assert_ne!(instance(&current), "last", "a restored engine is another instance");
}

#[test]
fn the_wal_of_a_newer_database_that_was_moved_away_is_not_laid_over_it() {
    let folder = with_instance_last();
    fs::write(folder.path().join("troupe.sqlite-wal"), "changes").unwrap();
    let error = open(folder.path()).err().unwrap().to_string();
    assert!(error.contains("troupe.sqlite cannot be used: it is missing"), "{error}");
    assert_eq!(instance(folder.path().join("troupe.db")), "last");
}
