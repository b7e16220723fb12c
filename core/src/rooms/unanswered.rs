//! Tells a room when turn-taking has left a person's message with nobody to answer it.

use super::config::{Mode, Turns};
use super::round::{Round, SeatState};
use crate::chat::Room;
use crate::protocol::SaidOutcome;

/// How a turn ended with nothing said.
pub(super) struct Silence<'a> {
    pub outcome: SaidOutcome,
    /// The seat before that.
    pub was: SeatState,
    /// The round afterwards. A long turn outlasts it.
    pub round: Option<&'a Round>,
}

impl Silence<'_> {
    /// What to tell the room, if anything.
    pub fn notice(&self, turns: &Turns, room: &Room, agent: &str) -> Option<String> {
        let name = turns.companion(agent).map_or(agent, |companion| &companion.name);
        let failed =
            || format!("{name} could not answer, and no other bot took over. Please send the message again.");
        let Some(round) = self.round else {
            return (self.outcome == SaidOutcome::Error && turns.mode_in(room) == Some(Mode::Single))
                .then(failed);
        };
        let any = |test: fn(SeatState) -> bool| round.seats.iter().any(|seat| test(seat.state));
        let is_in_hand = any(|state| state.is_held() || state.is_composing() || state == SeatState::Answered);
        if is_in_hand || round.holds_nobody() || round.is_stopped || round.calls_by_bots > 0 {
            return None;
        }
        match (self.outcome, self.was) {
            // A turn that runs very long counts as failed before it does.
            (SaidOutcome::Error, SeatState::Composing(_) | SeatState::Failed) => Some(failed()),
            // Those who stood by were dropped at the cap, and one of them might have answered.
            (SaidOutcome::Ok, SeatState::Composing(_)) if any(|state| state == SeatState::Skipped) => {
                Some(failed())
            }
            (SaidOutcome::Stopped, SeatState::Held(_)) => Some(format!(
                "{name} was interrupted while it waited for its turn. If no answer comes, please send the message again."
            )),
            _ => None,
        }
    }
}
