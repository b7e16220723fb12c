//! The operator's `verify` command, which the host runs as a check.

use super::workspace::is_workspace_busy;
use crate::base::ids::TaskId;
use crate::teams::config::{Team, Verify};
use crate::teams::context::WritesTasks;
use crate::teams::tasks::{Edit, Waiting};

/// The host kills a check at its timeout and reports the output. This covers a host that does not.
pub(crate) const CHECK_GRACE_MS: u64 = 5000;
/// How much of the end of a failed command's output is passed on.
pub(crate) const OUTPUT_TAIL_CHARS: usize = 3000;

pub(super) fn start_check<'a>(cx: &mut impl WritesTasks<'a>, team: &Team, verify: &Verify, id: TaskId) {
    if is_workspace_busy(cx, team, id) || cx.runs[&cx.task(id).run].may_crash_gateway() {
        return cx.edit_task(id, Edit::Wait(Waiting::Workspace));
    }
    let serial = cx.journal_mut().next_serial();
    let deadline = cx.uptime().plus(verify.timeout_ms + CHECK_GRACE_MS);
    cx.edit_task(id, Edit::Wait(Waiting::Check { serial, deadline }));
}
