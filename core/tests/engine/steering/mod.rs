//! A person looks into a run, and changes its course.

mod approving;
mod learnings;
mod pausing;
mod redoing;
mod showing;
mod skipping;

use serde_json::{Value, json};
use troupe_core::calls;

pub use crate::stages::play::*;

/// Stages a to e, one after the other.
fn five_stages() -> Value {
    staged(["a", "b", "c", "d", "e"].map(|name| plain(name, "web")).into())
}

/// web picks vendors, api quotes for each, and qa sums up.
fn quoting(keys: Value) -> Value {
    let sum = stage("sum", "qa", json!({ "instructions": "Compare {{ stages.quote.output | join('+') }}." }));
    staged(json!([pick(), quote(keys), sum]))
}

impl World {
    fn view_of(&mut self, id: &str) -> Value {
        if id.starts_with('t') { self.send(calls::task(id)) } else { self.send(calls::run(id)) }.unwrap()
    }

    /// Completes whatever is woken. Gives those tasks, in order.
    fn work_to_the_end(&mut self, result: &str) -> Vec<u32> {
        std::iter::from_fn(|| {
            self.busy().first().copied().inspect(|task| self.done(*task, &format!("{result} {task}")))
        })
        .collect()
    }

    /// The run's requester, whom the host does not let run commands.
    fn command_as_guest(&mut self, line: &str) -> Reply {
        self.send(calls::command(&requester(), "team", line, false))
    }
}
