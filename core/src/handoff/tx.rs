//! The engine's way in. It lends `Access`, which only reads, and `Stages`, which moves hand-offs on.

use crate::protocol::handoff::{HandedOff, Sending};
use serde_json::Value;

use super::access::Access;
use super::chain::ChainId;
use super::chains::Chains;
use super::config::Settings;
use super::echoes::Echoes;
use super::files::Folder;
use super::hearing::{Hearing, Voice};
use super::identity::Identities;
use super::offer;
use super::stages::Stages;
use crate::base::refusal::Result;
use crate::base::time::{Timestamp, Uptime};
use crate::chat::{Bots, Inbound, Room};
use crate::protocol::{Attachment, Attempt, Effect, Origin, TurnOutcome, view};
use crate::store::ledger::Ledger;
use crate::store::outbox::Outbox;
use crate::store::saves::Saves;
use crate::store::storage::{Archive, Change};
use crate::store::table::AnyTable;

#[derive(Default)]
pub(crate) struct State {
    pub(super) chains: Chains,
    echoes: Echoes,
}

impl State {
    pub fn tables(&mut self) -> [&mut dyn AnyTable; 2] {
        [self.chains.table(), self.echoes.table()]
    }

    pub fn next_deadline(&self) -> Option<Uptime> {
        self.chains.next_due().map(|(at, _)| at)
    }

    pub fn attempts(&self, agent: &str, ledger: &Ledger) -> Vec<Attempt> {
        self.chains.attempts(agent, ledger)
    }

    pub fn view(&self) -> Vec<view::Chain> {
        self.chains.view()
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

impl Tx<'_> {
    pub fn on_behalf(&self, origin: Origin) -> Origin {
        self.access().on_behalf(origin)
    }

    pub fn attachments_for(&self, origin: &Origin) -> Vec<Attachment> {
        self.access().attachments_for(origin).unwrap_or_default()
    }

    pub fn guidance(&self, origin: &Origin) -> Option<String> {
        offer::guidance(self.identities(), &self.state.chains, origin)
    }

    /// What a model is told of its `sessions_send`. None leaves the call to the host.
    pub fn relay(
        &mut self,
        origin: &Origin,
        args: &Value,
        attachments: &[Attachment],
    ) -> Result<Option<String>> {
        let Some(cleared) = self.access().relayed(origin, args, attachments)? else { return Ok(None) };
        let handoff = self.config.valid()?;
        Ok(Some(match self.stages().start(handoff, cleared)? {
            Sending::AtHopLimit { error } => error,
            Sending::Sent(HandedOff { id, to, next, .. }) => {
                format!("Sent to {to} as hand-off {id}; do not send it again. {next}")
            }
        }))
    }

    pub fn shorten(&self, origin: &Origin, text: &str) -> Option<String> {
        Folder { config: self.config, saves: self.saves, now: self.ledger.now }.shorten(origin, text)
    }

    pub fn hear(&mut self, inbound: &Inbound<'_>) -> Voice {
        let State { chains, echoes } = self.state;
        Hearing { config: self.config, chains, echoes, bots: self.bots, now: self.ledger.uptime }
            .hear(inbound)
    }

    pub fn count_call(&mut self, room: &Room) {
        self.state.echoes.count_call(room, self.ledger.uptime);
    }

    pub fn end_turn(&mut self, turn: &str, outcome: TurnOutcome, text: &str) {
        self.stages().end_turn(turn, outcome, text);
    }

    pub fn fire_next_timer(&mut self) {
        self.stages().fire_next_timer();
    }

    pub fn recover(&mut self) {
        self.stages().recover();
    }

    pub fn fit_to_config(&mut self) {
        self.stages().fit_to_config();
    }

    pub fn start_of_chain(&self, number: u64) -> Result<Option<Timestamp>> {
        Ok(self.state.chains.find(ChainId(number), self.archive)?.map(|chain| chain.began))
    }

    /// Deletes an ended chain, if it began before a time. Says whether it did.
    pub fn prune_chain(&mut self, number: u64, before: Timestamp, dry_run: bool) -> Result<bool> {
        let Some(changes) = self.state.chains.pruning(ChainId(number), before, self.archive)? else {
            return Ok(false);
        };
        self.changes.extend(changes.into_iter().filter(|_| !dry_run));
        Ok(true)
    }

    fn identities(&self) -> Identities<'_> {
        Identities { config: self.config, bots: self.bots }
    }

    pub(super) fn access(&self) -> Access<'_> {
        let (State { chains, echoes }, identities) = (&*self.state, self.identities());
        Access { config: self.config, identities, chains, echoes, ledger: self.ledger, archive: self.archive }
    }

    pub(super) fn stages(&mut self) -> Stages<'_> {
        let Self {
            config,
            state: State { chains, echoes },
            outbox,
            bots,
            ledger,
            archive,
            saves,
            changes,
            effects,
        } = self;
        let identities = Identities { config: *config, bots };
        Stages {
            config: *config,
            identities,
            chains,
            echoes,
            outbox,
            ledger,
            archive: *archive,
            saves,
            changes,
            effects,
        }
    }
}
