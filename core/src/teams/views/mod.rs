//! What programs, the tab and the commands are shown of teams. It checks no rights.

mod attempts;
mod costs;
mod fields;
mod files;
mod history;
mod learnings;
mod projects;
mod run_list;
mod runs;
mod schedules;
mod tasks;
mod teams;

pub(crate) use attempts::attempts;
pub(crate) use costs::view_costs;
pub(crate) use files::view_files;
pub(crate) use history::{view_attempts, view_attempts_in_words};
pub(crate) use learnings::view_learnings;
pub(crate) use projects::view_diff;
pub(crate) use run_list::{RunFilter, view_runs};
pub(crate) use runs::{view_activity, view_run, view_turns};
pub(crate) use schedules::view_schedules;
pub(crate) use tasks::{view_task, view_tasks};
pub(crate) use teams::view_teams;
