//! Teams: runs, their tasks, and the turns that members are woken for.
//!
//! `config` and `terms` are used by all. The other folders come in three kinds, and `core/tests/layers.rs`
//! has their exact order:
//!
//! - **Owners** keep one kind of record, and alone can write it: `tasks`, `members`, `runs`, `turns`,
//!   `branches`, `costs`, `schedules`, `memory`.
//! - **Rules** say what follows from what: `callers`, `staffing`, `remembering`, `recording`, `accounting`, `workflow`, `prompts`,
//!   `projects`, `outgoing`, `notifying`, `lifecycle`, `recurring`, `scheduling`, `recovery`. [`context`] says what each is given.
//! - **Ways in**: [`step`] joins the rules for one request, and `commands` has a handler for all that can be
//!   asked. `tools` and `slash` read calls into commands, and `views` and `importing` serve the CLI.

mod accounting;
mod branches;
mod callers;
mod commands;
pub(crate) mod config;
mod context;
mod costs;
mod importing;
mod lifecycle;
mod members;
mod memory;
mod notifying;
mod outgoing;
mod projects;
mod prompts;
mod recording;
mod recovery;
mod recurring;
mod remembering;
mod runs;
mod schedules;
mod scheduling;
mod slash;
mod staffing;
mod step;
mod tasks;
mod terms;
mod tools;
mod turns;
mod views;
mod workflow;

pub(crate) use commands::call;
pub(crate) use config::{Member, Player, Settings, Spawning, Team, TeamSpec, Teams, member_folder};
pub(crate) use context::{State, World};
pub(crate) use importing::import;
pub(crate) use lifecycle::{KEY_KIND, KeyUse, prune_run};
pub(crate) use memory::STATED_CHARS;
pub(crate) use notifying::{log_delivery, progress_wording, standing};
pub(crate) use projects::{end_git, end_project_check};
pub(crate) use prompts::prompt_context;
pub(crate) use recording::rewrite_record;
pub(crate) use recovery::{fit_to_config, recover};
pub(crate) use recurring::end_poll;
pub(crate) use scheduling::{TurnReport, end_turn, fire_next_timer, next_deadline};
pub(crate) use slash::team_command;
pub(crate) use step::Step;
#[cfg(test)]
pub(crate) use tasks::diagram;
pub(crate) use terms::Charge;
pub(crate) use tools::{TOOLS, offered_tools, read_call};
#[cfg(test)]
pub(crate) use turns::SPAWNED_SUFFIX;
pub(crate) use views::{
    RunFilter, attempts, view_activity, view_attempts, view_attempts_in_words, view_costs, view_diff,
    view_files, view_learnings, view_run, view_runs, view_schedules, view_task, view_tasks, view_teams,
    view_turns,
};
pub(crate) use workflow::end_check;
