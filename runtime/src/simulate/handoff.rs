//! Which of an agent's turns in hand-offs a line of a simulation means.

use troupe_core::Attempt;

use super::chat::Room;
use crate::Error;

/// The `attempt` of an agent that is in a hand-off, but acts outside it.
const OWN_SESSION: &str = "chat";

/// Every turn that a hand-off has woken, oldest first.
#[derive(Default)]
pub(super) struct Turns(Vec<(Attempt, Phase)>);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Phase {
    Fresh,
    /// It has sent, asked or answered.
    Acted,
    /// It has called `finish` or `error`, so a script need not end it.
    Closed,
    Ended,
}

impl Turns {
    pub fn are_used(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn start(&mut self, turn: Attempt) {
        for (earlier, phase) in &mut self.0 {
            if earlier.origin.agent == turn.origin.agent && *phase == Phase::Closed {
                *phase = Phase::Ended;
            }
        }
        self.0.push((turn, Phase::Fresh));
    }

    pub fn note(&mut self, id: &str, action: &str) {
        match action {
            "send" | "ask" | "answer" => self.advance(id, Phase::Acted),
            "finish" | "error" => self.advance(id, Phase::Closed),
            _ => {}
        }
    }

    pub fn end(&mut self, id: &str) {
        self.advance(id, Phase::Ended);
    }

    fn advance(&mut self, id: &str, to: Phase) {
        let turn = self.0.iter_mut().find(|(turn, phase)| turn.turn == id && *phase < to);
        turn.into_iter().for_each(|(_, phase)| *phase = to);
    }

    /// The turn that a tool call is made in. None for the agent's own session.
    pub fn acting(
        &self,
        agent: &str,
        room: Option<&Room>,
        id: Option<&str>,
    ) -> Result<Option<Attempt>, Error> {
        let turns = self.of(agent, room, id)?;
        let first = |wanted| turns.iter().find(|(_, phase)| *phase == wanted);
        let last = |wanted| turns.iter().rfind(|(_, phase)| *phase == wanted);
        let late = || turns.last().filter(|_| room.is_none() || id.is_some());
        Ok(first(Phase::Fresh).or(last(Phase::Acted)).or_else(late).map(|(turn, _)| turn.clone()))
    }

    /// Ends the oldest turn that is running, and gives its id.
    pub fn ending(
        &mut self,
        agent: &str,
        room: Option<&Room>,
        id: Option<&str>,
    ) -> Result<Option<String>, Error> {
        let turns = self.of(agent, room, id)?;
        let running = turns.iter().find(|(_, phase)| *phase < Phase::Ended);
        let turn = running.or(turns.last().filter(|_| id.is_some())).map(|(turn, _)| turn.turn.clone());
        turn.iter().for_each(|id| self.end(id));
        Ok(turn)
    }

    fn of(
        &self,
        agent: &str,
        room: Option<&Room>,
        id: Option<&str>,
    ) -> Result<Vec<&(Attempt, Phase)>, Error> {
        let is_meant = |turn: &Attempt| {
            turn.origin.agent.eq_ignore_ascii_case(agent)
                && id.is_none_or(|id| turn.id == id)
                && room.is_none_or(|room| room.holds(&turn.origin))
        };
        let turns: Vec<_> = self.0.iter().filter(|(turn, _)| is_meant(turn)).collect();
        match id {
            Some(id) if turns.is_empty() && id != OWN_SESSION => {
                Err(Error::Misuse(format!("{agent} has had no turn in hand-off {id} since this start.")))
            }
            _ => Ok(turns),
        }
    }
}
