//! A person changes the course of a run.

pub(super) mod pausing;
pub(super) mod proposals;
pub(super) mod tasks;

use super::finding::reports_here;
use super::rights::Permit;
use crate::base::ids::RunId;
use crate::base::refusal::{Result, refuse};
use crate::protocol::teams::steering::Steered;
use crate::teams::context::{TakesTurns, World, WritesMembers};
use crate::teams::{lifecycle, prompts};

/// Starts the run that goes on from an ended one. It reports to whoever asks for it.
fn take_up_again<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesMembers<'a>),
    permit: &Permit<'_>,
) -> Result<RunId> {
    let (person, old) = (permit.asker, permit.run());
    let is_as_before = person.is_behind(&old.origin) && reports_here(old, person);
    lifecycle::resume_run(cx, permit.team(), old, if is_as_before { &old.origin } else { person.origin })
}

fn require_movable(world: &World<'_>, run: RunId) -> Result<()> {
    if !world.can_move(run) {
        refuse!(Config, "Run {run} cannot be changed now. {}", prompts::notices::awaits_config(run));
    }
    Ok(())
}

/// The reply, with what still keeps the run from acting on it.
fn steered(world: &World<'_>, run: RunId, text: String, attached: Vec<String>) -> Steered {
    let run = &world.runs[&run];
    let halt = prompts::halt_or_delay_of(world, run);
    Steered { text: halt.into_iter().fold(text, |text, halt| format!("{text} {halt}")), attached }
}

fn if_given(words: &str) -> Option<&str> {
    Some(words).filter(|words| !words.is_empty())
}
