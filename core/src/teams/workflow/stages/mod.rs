//! Takes a run through its template, with no model call.
//!
//! A stage whose dependencies are complete is *opened*: its `when`, list and instructions are worked out from
//! the results that stand. It is then skipped, left to its member, run as a command, or split into items.

mod command;
mod fan_out;
mod gathering;
mod given;
mod opening;
mod quotes;

pub(super) use command::end_command;
pub(crate) use command::{decide_on_cut_command, launch_command, stop_command};
pub(crate) use gathering::{has_room, keep_items_in_step, reopen_gaps, require_live_stage};
pub(super) use given::given_to;
pub(crate) use opening::add_stages;

use crate::base::ids::RunId;
use crate::teams::context::{WritesRuns, WritesTasks};

/// Does all that can be done for a run's stages now. Says whether that was anything.
pub(crate) fn advance<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) -> bool {
    let mut has_moved = false;
    for id in cx.tasks.by().to_open.all(&run) {
        has_moved |= cx.can_move(run) && cx.task(id).awaits_opening() && opening::open(cx, id);
    }
    for id in cx.tasks.by().gathering.all(&run) {
        has_moved |= cx.can_move(run) && gathering::gather(cx, id);
    }
    has_moved
}
