//! Hand-offs after a restart or an edit of the config. While that has an error, they stand still.

use super::Stages;
use crate::handoff::chain::{Deed, StageId, Standstill};
use crate::handoff::posts::Tag;

impl Stages<'_> {
    pub fn recover(&mut self) {
        self.halt_misfits();
        for chain in self.chains.ids() {
            for index in 0..self.chains[chain].stages.len() {
                let id = StageId { chain, index };
                if self.chains.stage(id).standstill.is_none() {
                    let before = self.progress_of(id);
                    self.turns().abort(id);
                    self.turns().wake_again(id, before);
                }
            }
        }
        self.fit_to_config();
    }

    pub fn fit_to_config(&mut self) {
        self.halt_misfits();
        if self.config.valid().is_ok() {
            self.chains.all_live_stages().into_iter().for_each(|id| self.end_standstill(id));
        }
    }

    /// Ends the stages whose receivers no longer take part.
    fn halt_misfits(&mut self) {
        for id in self.chains.all_live_stages() {
            if self.config.is_faulty() {
                self.stand_still(id);
                continue;
            }
            let to = &self.chains.stage(id).to;
            let cause = match self.config.valid() {
                Err(why) => why.to_string(),
                Ok(_) if self.config.catalog.lacks(to) => format!("{to} was removed from the gateway."),
                Ok(handoff) if !handoff.includes(to) => format!("{to} was taken out of handoff.agents."),
                Ok(handoff) => {
                    match handoff
                        .policy
                        .obstacle([self.chains[id.chain].sender_of(self.chains.stage(id)), to])
                    {
                        Some(why) => why,
                        None => continue,
                    }
                }
            };
            self.turns().abort(id);
            self.fail(id, &cause);
        }
    }

    fn stand_still(&mut self, id: StageId) {
        if self.chains.stage(id).standstill.is_some() {
            return;
        }
        let standstill = self.progress_of(id);
        self.turns().abort(id);
        self.chains.edit(id, |stage| stage.standstill = Some(standstill));
        let words = format!(
            "{id} stands still, because the config has an error. It goes on once the operator has fixed that."
        );
        self.posts().by_initiator(id.chain, Tag::Progress, None, &words);
    }

    fn end_standstill(&mut self, id: StageId) {
        let Some(standstill) = self.chains.stage(id).standstill else { return };
        let deadline = self.ledger.uptime.plus(standstill.left_ms);
        self.chains.edit(id, |stage| (stage.standstill, stage.deadline) = (None, deadline));
        self.turns().wake_again(id, standstill);
    }

    /// How far the stage has come, for when its turns have to be started again.
    fn progress_of(&self, id: StageId) -> Standstill {
        let stage = self.chains.stage(id);
        let deed = stage.running.map_or(Deed::None, |turn| turn.deed);
        Standstill {
            left_ms: stage.deadline.since(self.ledger.uptime),
            deed,
            was_answering: stage.answering.is_some(),
        }
    }
}
