//! Adds the database of the release that is being made. `docs/compatibility.md` has the steps.

use std::fs;

use serde_json::{Value, json};
use troupe_core::Request;
use troupe_core::calls::{self, Call};
use troupe_runtime::Simulation;

use crate::{census, releases, rows_in};

/// Sentences that are made when they are asked for, and which a later release may word anew.
const WORDING: [&str; 8] =
    ["explanation", "hint", "more", "note", "shortened", "waiting", "waiting_for_user", "warning"];

/// It begins as the last release's database, so `input.jsonl` needs only what is new.
#[test]
#[ignore = "it writes into tests/releases"]
fn write_the_database() {
    let [.., last, next] = &releases()[..] else { panic!("Make the new release's folder first.") };
    let database = next.0.join("troupe.sqlite");
    assert!(!database.exists(), "{} has its database. Make the new release's folder first.", next.name());
    let folder = last.copy();
    let mut sim = Simulation::open(next.config(), Some(folder.path())).unwrap();
    for line in next.lines("input.jsonl") {
        let played = sim.play(&line.to_string());
        assert!(played["reply"]["error"].is_null(), "{line}: {played}");
    }

    let mut requests: Vec<Request> = vec![calls::teams().into(), calls::chats().into()];
    for run in sim.call(calls::runs().limit(1000)).unwrap().runs {
        let id = &run.id;
        requests.extend([calls::run(id).into(), calls::tasks(id).into(), calls::turns(id).into()]);
        requests.push(calls::activity(id).limit(10_000).into());
    }
    let reads = Vec::from_iter(requests.into_iter().map(|request| {
        let mut reply = sim.call(Call::from(request.clone())).unwrap();
        drop_wording(&mut reply);
        json!({ "request": request, "reply": reply })
    }));
    let now = sim.now();
    drop(sim);

    // A line that is played delivers its posts, so none is unsent.
    let head = json!({ "now": now, "rows": census(&rows_in(folder.path())), "unsent": [] });
    let lines = String::from_iter([head].iter().chain(&reads).map(|line| format!("{line}\n")));
    fs::write(next.0.join("reads.jsonl"), lines).unwrap();
    fs::copy(folder.path().join("troupe.sqlite"), database).unwrap();
}

fn drop_wording(value: &mut Value) {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|key, _| !WORDING.contains(&key.as_str()));
        fields.values_mut().for_each(drop_wording);
    }
    value.as_array_mut().into_iter().flatten().for_each(drop_wording);
}
