//! Who is woken next, and what a turn's end means. Tasks' events keep the *duties* in step: what some member
//! owes a turn for. At the end of each request, queued duties become wakes.

mod attempts;
mod duties;
mod holds;
mod last_words;
mod leading;
mod long_work;
mod outages;
mod queues;
mod run_clock;
mod setbacks;
mod settling;
mod timers;
mod turn_end;
mod unseen;
mod waking;

pub(crate) use attempts::{interrupt, recall_orchestrator, replace_attempt, stop_turns};
pub(crate) use duties::{dismiss, enqueue, keep_duties_in_step};
pub(crate) use holds::{hold, release};
pub(crate) use last_words::require_referent;
pub(crate) use long_work::{end_wait, note_progress, wait};
pub(crate) use outages::{note_answer, retry_for, retry_mended};
pub(crate) use settling::settle;
pub(crate) use timers::{fire_next_timer, next_deadline};
pub(crate) use turn_end::{TurnReport, end_turn};
pub(crate) use unseen::{has_unseen, show_unseen};
