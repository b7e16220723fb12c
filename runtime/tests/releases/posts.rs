//! A program with a store of its own hands a release's rows straight to the engine, which posts what was unsent.

use std::collections::BTreeMap;
use std::sync::Arc;

use troupe_core::storage::{Activity, ActivityQuery, Archive, Record};
use troupe_core::{Effect, Engine, PostOutcome, calls};

use crate::{releases, rows_in};

struct Empty;

impl Archive for Empty {
    fn record(&self, _: &str, _: &str) -> Result<Option<String>, String> {
        Ok(None)
    }

    fn activity(&self, _: &ActivityQuery) -> Result<Vec<Activity>, String> {
        Ok(Vec::new())
    }

    fn file_exists(&self, _: &str) -> bool {
        false
    }
}

#[test]
fn the_unsent_notices_and_lines_of_the_first_release_are_posted_once_and_in_order() {
    let release = releases().remove(0);
    // The rows as the release wrote them, which no migration has seen.
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(release.copy().path().join("troupe.db"), folder.path().join("troupe.sqlite")).unwrap();
    let live = rows_in(folder.path()).into_iter().filter(|row| row.table == "live");
    let records = live.map(|row| Record { kind: row.kind, key: row.key, body: row.body });
    let mut engine = Engine::restore(Arc::new(release.config()), "unused", records).unwrap();

    let (now, mut posted) = (engine.last_active(), BTreeMap::<_, Vec<_>>::new());
    let mut effects = engine.recover(&Empty, now).effects;
    // The newest first, as a host that posts side by side may finish them.
    while let Some(effect) = effects.pop() {
        let (report, queue, id) = match effect {
            Effect::Notify { id, run, .. } => (calls::notice_ended(&id, None), run, id),
            Effect::Post { id, chain, .. } => (calls::post_ended(&id, PostOutcome::Sent), chain, id),
            _ => continue,
        };
        posted.entry(queue).or_default().push(id.replace("troupe-sim-", ""));
        effects.extend(engine.call(report, &Empty, now).effects);
    }
    assert_eq!(posted["r0027"], ["n123", "n124"]);
    assert_eq!(posted["r0019"][0], "n125");
    assert_eq!(posted["h0008"], ["p126", "p127", "p128"]);
}
