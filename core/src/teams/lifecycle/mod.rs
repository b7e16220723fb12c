//! A run from its start to its removal: how it begins, what it may spend, and how it ends.

mod admission;
mod budget;
mod deciding;
mod ending;
mod history;
mod keys;
mod pausing;
mod proposals;
mod reporting;
mod starting;

pub(crate) use admission::admit_queued_runs;
pub(crate) use budget::{fit_allowance, let_go_on, stop_if_unaffordable};
pub(crate) use deciding::{SentTo, accept_proposal, fit_proposal, send_proposal_back};
pub(crate) use ending::{
    Abort, abort_run, archive_drained_runs, close_run, close_without_result, keep_run_in_step,
};
pub(crate) use history::{note_last_run, prune_run};
pub(crate) use keys::{KEY_KIND, KeyUse, StartKey};
pub(crate) use pausing::{count_restart, end_pause, lift_pause, pause_for_person, review_pause};
pub(crate) use proposals::{
    note_plan_revised, propose_plan_if_due, withdraw_changed_plan, withdraw_outdated_result,
};
pub(crate) use reporting::{post_costed_results, post_result, report_ended_run};
pub(crate) use starting::{Order, resume_run, start_run};
