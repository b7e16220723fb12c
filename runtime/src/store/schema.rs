//! The tables, format by format.

/// Step n takes a database from format n to format n + 1.
pub(super) const MIGRATIONS: [&str; 3] = [FORMAT_1, FORMAT_2, FORMAT_3];

/// A commit writes whole pages, and most change a few hundred bytes in each of four or five.
const FORMAT_1: &str = "
    PRAGMA page_size = 1024;
    CREATE TABLE live (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
    CREATE TABLE archive (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key));
    CREATE TABLE activity (
        id INTEGER PRIMARY KEY, at INTEGER NOT NULL, team TEXT NOT NULL, agent TEXT NOT NULL,
        kind TEXT NOT NULL, body TEXT NOT NULL
    );
    CREATE INDEX activity_by_team ON activity (team, id);
    CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
";

const FORMAT_2: &str = "
    ALTER TABLE activity ADD COLUMN run TEXT;
    UPDATE activity SET run = body ->> '$.metadata.run_id', body = json_set(body, '$.run', body ->> '$.metadata.run_id');
    CREATE INDEX activity_by_run ON activity (run, id) WHERE run IS NOT NULL;
";

/// `live` has rowids, or each look-up would read the whole of any large value that it passed.
/// `activity.rs` explains `filed` and `filings`.
const FORMAT_3: &str = "
    ALTER TABLE live RENAME TO old;
    CREATE TABLE live (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key));
    INSERT INTO live SELECT * FROM old;
    DROP TABLE old;

    DROP INDEX activity_by_team;
    DROP INDEX activity_by_run;
    ALTER TABLE activity ADD COLUMN filed INTEGER NOT NULL DEFAULT 1;
    CREATE INDEX activity_by_run ON activity (run) WHERE filed AND run IS NOT NULL;
    CREATE INDEX activity_by_team ON activity (team) WHERE filed;
    CREATE INDEX activity_by_team_agent ON activity (team, agent) WHERE filed;
    CREATE INDEX activity_by_team_kind ON activity (team, kind) WHERE filed;
    CREATE INDEX activity_by_team_agent_kind ON activity (team, agent, kind) WHERE filed;
    CREATE TABLE filings (latest INTEGER PRIMARY KEY, last_id INTEGER NOT NULL);
    INSERT INTO filings SELECT max(at), max(id) FROM activity HAVING count(*);

    UPDATE live SET body = json_remove(json_set(body, '$.end.tasks', json((
        SELECT json_group_object(status, json(ids)) FROM (
            SELECT task.body ->> 'status' AS status, json_group_array(task.key ORDER BY id.key) AS ids
            FROM json_each(live.body, '$.end.tasks') id JOIN live task ON (task.kind, task.key) = ('task', id.value)
            GROUP BY status
        )
    ))), '$.end.counts') WHERE kind = 'run' AND body ->> 'end' IS NOT NULL;
    UPDATE archive SET body = json_remove(json_set(body, '$.end.tasks', json((
        SELECT json_group_object(status, json(ids)) FROM (
            SELECT task.body ->> 'status' AS status, json_group_array(task.key ORDER BY id.key) AS ids
            FROM json_each(archive.body, '$.end.tasks') id JOIN archive task ON (task.kind, task.key) = ('task', id.value)
            GROUP BY status
        )
    ))), '$.end.counts') WHERE kind = 'run';
";
