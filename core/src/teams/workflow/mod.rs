//! What follows what: plans and stages, questions, gates, failures and rework. It changes tasks, and counts
//! a run's rounds. It wakes nobody and posts nothing.

mod agenda;
mod asking;
mod checks;
mod dependencies;
mod dependents;
mod escalation;
mod gates;
mod handing_in;
mod late_words;
mod order;
mod planning;
mod rework;
mod scope;
mod stages;
mod steering;
mod telling;

pub(crate) use agenda::agenda;
pub(crate) use asking::{
    answer, ask_member, leave_unanswered, question_answered_by, questions_for, require_question_left,
    start_reply_clocks, stop_reply_clocks,
};
pub(crate) use checks::{end_check, keep_checks_in_step, time_out_check};
pub(crate) use dependents::{cancel_task, free_dependents, unblock_if_ready};
pub(crate) use escalation::{
    decide_by_default, escalate_failure, escalate_question, fail_if_stage_is_gone, put_before_orchestrator,
};
pub(crate) use gates::{
    CHECK_GRACE_MS, OUTPUT_TAIL_CHARS, Workspace, approve_task, ask_person_to_approve, begin_review,
    canceled_at_gate, check_gate, check_output, deliverable_exists, note_verdict, pass_merge,
    review_still_applies, start_waiting_checks,
};
pub(crate) use handing_in::{misfit_of, require_output, submit};
pub(crate) use late_words::{add_late_words, give_up_on_late_words};
pub(crate) use order::{awaits_input, inputs_of, later_stages, stages_in_order};
pub(crate) use planning::{create_tasks, draft_task, route_for};
pub(crate) use rework::{fail_task, require_round, send_back, spend_round};
pub(crate) use stages::{
    add_stages, advance, decide_on_cut_command, has_room, keep_items_in_step, launch_command, reopen_gaps,
    require_live_stage, stop_command,
};
pub(crate) use steering::{last_work, redo, require_redoable, require_skippable, skip};
pub(crate) use telling::{add_note_for_assignee, attach_for, require_turns_left, tell};
