//! What stands between "I am done" and COMPLETED: required output, then `verify`, then the approver.
//! In a project the work is merged before it is verified, and reaches the run's branch last.

mod approval;
mod output;
mod review;
mod verdicts;
mod verify;
mod workspace;

pub(crate) use approval::{approver_of, ask_person_to_approve, canceled_at_gate};
pub(crate) use output::{check_gate, check_output, deliverable_exists};
pub(super) use review::enter_gates;
pub(crate) use review::{
    apply_verdict, approve_task, begin_review, pass_merge, review_still_applies, seek_approval,
    start_waiting_checks,
};
pub(crate) use verdicts::note_verdict;
pub(crate) use verify::{CHECK_GRACE_MS, OUTPUT_TAIL_CHARS};
pub(crate) use workspace::Workspace;
