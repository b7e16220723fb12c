//! A database of the first format comes through every step.

mod desk;

use desk::{Desk, chat, dev, each};
use serde_json::{Value, json};

const BACK_TO_FORMAT_1: &str = "
    DROP TABLE filings;
    ALTER TABLE activity RENAME TO new;
    CREATE TABLE activity (id INTEGER PRIMARY KEY, at, team, agent, kind, body);
    INSERT INTO activity SELECT id, at, team, agent, kind, json_remove(body, '$.run') FROM new;
    DROP TABLE new;
    CREATE INDEX activity_by_team ON activity (team, id);
    UPDATE archive SET body = json_set(body, '$.end.tasks', json('[\"t0001\", \"t0002\", \"t0003\"]'))
        WHERE key = 'r0001';
    UPDATE live SET body = json_set(body, '$.end.tasks', json('[\"t0004\"]')) WHERE key = 'r0002';
    PRAGMA user_version = 1;
";

fn everything(desk: &mut Desk) -> Vec<Value> {
    let queries =
        ["r0001", "r0002"].map(|run| ["run", "tasks", "activity"].map(|of| json!({ "of": of, "run": run })));
    queries.into_iter().flatten().map(|query| desk.view(query)).collect()
}

#[test]
fn ended_runs_and_their_log_are_read_as_before() {
    let mut desk = Desk::new(&dev(json!({})));
    desk.tool(&chat(), "team_run", json!({ "action": "start", "goal": "g", "tasks": ["a", "b", "c"] }));
    desk.finish(&desk.last("wake"), "Done");
    desk.tool(&chat(), "team_run", json!({ "action": "cancel" }));
    // This one has ended, and stays live while its last turn goes on.
    let wake = desk.start(&chat(), "Sweep");
    desk.update(&wake, "COMPLETED", "Swept");
    desk.close();
    let before = everything(&mut desk);
    assert_eq!(each(&before[1]["tasks"], "status"), json!(["COMPLETED", "CANCELED", "CANCELED"]));

    let database = rusqlite::Connection::open(desk.path().join("troupe.sqlite")).unwrap();
    database.execute_batch(BACK_TO_FORMAT_1).unwrap();
    drop(database);
    drop(troupe_runtime::Runtime::open(desk.path(), desk.config.clone()).unwrap());
    assert_eq!(everything(&mut desk), before);

    desk.open();
    let wake = desk.start(&chat(), "Mop");
    let log = desk.act(&wake, "team_inbox", json!({ "source": "activity", "filter_type": "run_started" }));
    assert_eq!(each(&log["entries"], "target_id"), json!(["r0001", "r0002", "r0003"]));
}
