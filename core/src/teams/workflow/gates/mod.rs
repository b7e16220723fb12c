//! What stands between "I am done" and COMPLETED: required output, then `verify`, then the approver.

mod approval;
mod output;
mod review;
mod verify;
mod workspace;

pub(crate) use approval::{approve_task, approver_of, ask_person_to_approve, canceled_at_gate};
pub(crate) use output::{check_gate, check_output, deliverable_exists};
pub(crate) use review::{
    apply_verdict, begin_review, end_check, review_still_applies, seek_approval, start_waiting_checks, submit,
};
pub(crate) use verify::keep_checks_in_step;
pub(crate) use workspace::Workspace;
