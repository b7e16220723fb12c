//! The state that hand-offs work on, and what happens to it with time, restarts and config edits.

use super::chain::{Chain, ChainId, Stage, StageId};
use super::config::{Handoff, Settings};
use super::hearing::Echoes;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::fold;
use crate::base::time::Uptime;
use crate::chat::Bots;
use crate::feature::Section;
use crate::protocol::{Attempt, Effect, Origin};
use crate::store::ledger::Ledger;
use crate::store::outbox::Outbox;
use crate::store::saves::Saves;
use crate::store::storage::{Archive, Change};
use crate::store::table::{AnyTable, Row, Table};

/// The archive's kind for the content of a stage.
pub(super) const CONTENT: &str = "handoff_content";

#[derive(Default)]
pub(crate) struct State {
    pub(super) chains: Table<Chain>,
    pub(super) echoes: Table<Echoes>,
}

impl State {
    pub fn tables(&mut self) -> [&mut dyn AnyTable; 2] {
        [&mut self.chains, &mut self.echoes]
    }

    pub fn next_deadline(&self) -> Option<Uptime> {
        self.chains.by().deadline.first().map(|(at, _)| *at)
    }

    /// An agent's turns in live chains, oldest first.
    pub fn attempts(&self, agent: &str, ledger: &Ledger) -> Vec<Attempt> {
        let (agent, mut attempts) = (fold(agent), Vec::new());
        for chain in self.chains.rows() {
            for (id, stage) in chain.numbered() {
                let own = stage
                    .running
                    .filter(|_| stage.to == agent)
                    .map(|turn| (turn.number, Some(id.session(&agent, ledger))));
                let answering = stage
                    .answering
                    .filter(|_| chain.initiator() == agent)
                    .map(|number| (number, chain.origin.session.clone()));
                attempts.extend(own.into_iter().chain(answering).map(|(number, session)| Attempt {
                    id: id.to_string(),
                    origin: Origin { agent: agent.clone(), session, ..chain.origin.without_sender() },
                    turn: id.turn_id(number, ledger),
                    running: true,
                    tasks: vec![id.to_string()],
                }));
            }
        }
        attempts
    }
}

pub(crate) struct Tx<'a> {
    pub config: Settings<'a>,
    pub state: &'a mut State,
    pub outbox: &'a mut Outbox,
    pub bots: &'a mut Bots,
    pub ledger: &'a mut Ledger,
    pub archive: &'a dyn Archive,
    pub saves: &'a Saves,
    pub changes: &'a mut Vec<Change>,
    pub effects: &'a mut Vec<Effect>,
}

impl<'a> Tx<'a> {
    pub(super) fn settings(&self) -> Result<&'a Handoff> {
        match self.config.handoff {
            Section::Valid(handoff) => Ok(handoff),
            Section::Disabled(errors) => {
                refuse!(Config, "Hand-offs are off until the operator fixes their config: {errors}")
            }
            Section::Absent => {
                refuse!(Config, "Hand-offs are off: Troupe's config has no \"handoff\" section.")
            }
        }
    }

    pub(super) fn chain(&self, id: StageId) -> &Chain {
        &self.state.chains[&id.chain]
    }

    pub(super) fn stage(&self, id: StageId) -> &Stage {
        &self.chain(id).stages[id.index]
    }

    pub(super) fn edit(&mut self, id: StageId, edit: impl FnOnce(&mut Stage)) {
        self.state.chains.update(&id.chain, |chain| edit(&mut chain.stages[id.index]));
    }

    /// A chain that is live or has ended.
    pub(super) fn find_chain(&self, id: ChainId) -> Result<Option<Chain>> {
        if let Some(chain) = self.state.chains.get(&id) {
            return Ok(Some(chain.clone()));
        }
        let parse = |body: String| {
            serde_json::from_str(&body).map_err(|error| refusal!(Storage, "{id} is damaged: {error}"))
        };
        self.archived(Chain::KIND, id)?.map(parse).transpose()
    }

    pub(super) fn content(&self, id: StageId) -> Result<String> {
        Ok(self.archived(CONTENT, id)?.unwrap_or_default())
    }

    fn archived(&self, kind: &str, id: impl ToString) -> Result<Option<String>> {
        self.archive
            .record(kind, &id.to_string())
            .map_err(|why| refusal!(Storage, "The database cannot be read: {why}"))
    }

    pub(super) fn live_stages(&self, chain: ChainId) -> Vec<StageId> {
        self.state.chains[&chain].numbered().filter(|(_, stage)| stage.is_live()).map(|(id, _)| id).collect()
    }

    fn live_chains(&self) -> Vec<ChainId> {
        self.state.chains.rows().map(Row::key).collect()
    }

    pub fn fire_next_timer(&mut self) {
        let Some((_, &id)) = self.state.chains.by().deadline.first() else { return };
        let cause = match self.stage(id).question() {
            Some(_) => "It timed out waiting for an answer (handoff.timeoutMs).",
            None => "It timed out (handoff.timeoutMs).",
        };
        self.abort_turns(id);
        self.fail(id, cause);
    }

    pub fn recover(&mut self) {
        self.halt_misfits();
        for chain in self.live_chains() {
            for index in 0..self.state.chains[&chain].stages.len() {
                let id = StageId { chain, index };
                if self.stage(id).standstill.is_none() {
                    let before = self.progress_of(id);
                    self.abort_turns(id);
                    self.wake_again(id, before);
                }
            }
        }
        self.fit_to_config();
    }

    pub fn fit_to_config(&mut self) {
        self.halt_misfits();
        if self.settings().is_ok() {
            self.all_live_stages().into_iter().for_each(|id| self.end_standstill(id));
        }
    }

    fn all_live_stages(&self) -> Vec<StageId> {
        self.live_chains().into_iter().flat_map(|chain| self.live_stages(chain)).collect()
    }

    /// Ends the stages whose receivers no longer take part.
    fn halt_misfits(&mut self) {
        for id in self.all_live_stages() {
            if self.is_config_faulty() {
                self.stand_still(id);
                continue;
            }
            let to = &self.stage(id).to;
            let cause = match self.settings() {
                Err(why) => why.to_string(),
                Ok(_) if self.config.catalog.lacks(to) => format!("{to} was removed from the gateway."),
                Ok(handoff) if !handoff.includes(to) => format!("{to} was taken out of handoff.agents."),
                Ok(handoff) => {
                    match handoff.policy.obstacle([self.chain(id).sender_of(self.stage(id)), to]) {
                        Some(why) => why,
                        None => continue,
                    }
                }
            };
            self.abort_turns(id);
            self.fail(id, &cause);
        }
    }
}
