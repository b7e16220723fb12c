//! The tables, format by format.

/// That of 0.1.0. No release wrote an earlier one.
pub(super) const FIRST_FORMAT: usize = 3;
pub(super) const FORMAT: usize = FIRST_FORMAT + STEPS.len() - 1;

/// The first step makes [`FIRST_FORMAT`] from nothing, and each later one makes the next format.
pub(super) const STEPS: &[&str] = &[FORMAT_3];

/// Pages are small because a commit writes whole ones, and most change a few hundred bytes in each of four or five.
/// `live` has rowids, or each look-up would read the whole of any large value that it passed.
/// `activity.rs` explains `filed` and `filings`.
const FORMAT_3: &str = "
    PRAGMA page_size = 1024;
    CREATE TABLE live (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key));
    CREATE TABLE archive (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key));
    CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

    CREATE TABLE activity (
        id INTEGER PRIMARY KEY, at INTEGER NOT NULL, team TEXT NOT NULL, agent TEXT NOT NULL,
        kind TEXT NOT NULL, body TEXT NOT NULL, run TEXT, filed INTEGER NOT NULL DEFAULT 1
    );
    CREATE INDEX activity_by_run ON activity (run) WHERE filed AND run IS NOT NULL;
    CREATE INDEX activity_by_team ON activity (team) WHERE filed;
    CREATE INDEX activity_by_team_agent ON activity (team, agent) WHERE filed;
    CREATE INDEX activity_by_team_kind ON activity (team, kind) WHERE filed;
    CREATE INDEX activity_by_team_agent_kind ON activity (team, agent, kind) WHERE filed;
    CREATE TABLE filings (latest INTEGER PRIMARY KEY, last_id INTEGER NOT NULL);
";
