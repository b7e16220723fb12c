//! Work that takes longer than a turn: a wait that its member declares, and notes that keep an attempt alive.

use crate::base::ids::TaskId;
use crate::base::text::one_line;
use crate::base::time::seconds_to_ms;
use crate::protocol::WakeReason;
use crate::store::alarms::Alarm;
use crate::teams::context::{TakesTurns, WritesTurns};
use crate::teams::tasks::Edit;
use crate::teams::terms::Job;
use crate::teams::turns::DutyState;

/// The task keeps its status and its session, and nothing is owed for it until the time is over.
pub(crate) fn wait<'a>(cx: &mut impl WritesTurns<'a>, id: TaskId, seconds: u64) {
    let until = Alarm::new(cx.now().plus(seconds_to_ms(seconds)), cx.ledger());
    cx.duties_mut().put_to_sleep(&Job::Work(id), until);
    cx.log_task(id, "task_waits", &format!("It waits for {seconds} s"));
}

/// Ends a task's wait, if it is in one.
pub(crate) fn end_wait<'a>(cx: &mut impl WritesTurns<'a>, id: TaskId) {
    if matches!(cx.duties.state_of(&Job::Work(id)), Some(DutyState::Asleep(_))) {
        cx.duties_mut().requeue(&Job::Work(id), WakeReason::WaitOver);
    }
}

/// For a note from the task's assignee. One that says the same as an earlier one is no progress.
pub(crate) fn note_progress<'a>(cx: &mut impl TakesTurns<'a>, id: TaskId, note: &str) {
    let note = one_line(note, 1000);
    if cx.task(id).progress.iter().any(|old| **old == note) {
        return;
    }
    cx.edit_task(id, Edit::Milestone(&note));
    let workflow = &cx.team_of(cx.task(id).run).workflow;
    let attempt = cx.duties.attempt_of(&Job::Work(id)).filter(|_| workflow.extends_on_progress);
    if let Some((attempt, limit_ms)) = attempt.zip(workflow.task_timeout_ms) {
        let now = cx.uptime();
        cx.sessions_mut().renew_time(attempt, limit_ms, now);
    }
}
