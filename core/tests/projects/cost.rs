//! What a task costs does not grow with its run.

use serde_json::json;
use troupe_core::storage::Change;

use crate::shop::*;

/// The rows and the bytes that one task's way to the branch writes, with so many tasks in the queue behind it.
fn written_with(queued: usize) -> (usize, usize) {
    let tasks = (0..queued).map(|name| merged(task("web"), json!({ "name": format!("n{name}") })));
    let mut shop = Shop::running(plain(), json!(Vec::from_iter(tasks)));
    let mut check = None;
    for number in 0..queued {
        shop.hand_in("web", &format!("file{number}"), "text");
        while let Some(job) = shop.next_job() {
            if job.name == "test" { check = Some(job) } else { shop.complete(&job) }
        }
    }
    let (mut job, mut rows, mut bytes) = (check.unwrap(), 0, 0);
    // The first task's verdict and landing, and the second's merge and checkout.
    for _ in 0..4 {
        let report = shop.carry_out(&job);
        let world = &mut *shop;
        let outcome = world.engine.handle(report, &world.store, world.now);
        for change in &outcome.changes {
            if let Change::Put(record) | Change::Archive(record) = change {
                (rows, bytes) = (rows + 1, bytes + record.body.len());
            }
        }
        world.store.apply(outcome.changes);
        world.effects.extend(outcome.effects);
        job = shop.next_job().unwrap();
    }
    (rows, bytes)
}

#[test]
fn a_landing_writes_as_much_in_a_long_queue_as_in_a_short_one() {
    let ((few_rows, few_bytes), (rows, bytes)) = (written_with(3), written_with(100));
    assert_eq!(rows, few_rows);
    assert!(bytes < few_bytes * 5 / 4, "{bytes} bytes, and {few_bytes} in the short queue");
}

#[test]
fn a_diff_is_in_no_live_row() {
    let mut shop = Shop::running(plain(), json!([task("web"), task("api")]));
    (0..400).for_each(|number| shop.write("web", &format!("file{number}"), &"text ".repeat(100)));
    shop.deliver("web", "page", "A form");
    let live: usize = shop.store.live.values().map(String::len).sum();
    assert!(live < 10_000, "{live} bytes are live");
}
