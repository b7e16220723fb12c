//! The tables, format by format.

/// Step n takes a database from format n to format n + 1.
pub(super) const MIGRATIONS: [&str; 2] = ["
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
