//! All words for models and people. It reads, and changes nothing.

mod account;
mod attachments;
mod attempts;
mod bare;
mod board;
mod briefing;
mod changes;
pub(super) mod choices;
pub(super) mod costs;
mod ending;
pub(super) mod files_out;
mod halts;
pub(super) mod hand_over;
mod instructions;
mod members;
mod news;
pub(super) mod notices;
pub(super) mod pages;
mod progress;
mod progress_message;
pub(super) mod proposals;
mod results;
mod roster;
pub(super) mod schedules;
mod sections;
pub(super) mod shipments;
mod stage;
mod worktree;

pub(crate) use account::account;
pub(crate) use attempts::attempts_text;
pub(crate) use board::{
    boards_or_lines, explain_status, explain_task, list_teams, needs_from_person, prompt_context, run_board,
    status_of, team_board,
};
pub(crate) use briefing::brief;
pub(crate) use changes::diff_text;
pub(crate) use ending::{
    ending_notice, final_results, has_nothing_to_report, is_no_news, with_gaps, with_unreported_words,
};
pub(crate) use halts::{delay_of, halt_of, halt_or_delay_of, provider_awaited};
pub(crate) use members::{member_line, member_lines};
pub(crate) use progress::progress_in;
pub(crate) use progress_message::progress_message;
pub(crate) use sections::{Briefing, Shown};
