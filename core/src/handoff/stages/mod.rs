//! How a stage moves, from its start to its end. Only this folder begins and ends stages and chains.

mod ending;
mod questions;
mod recovery;
mod starting;

use super::chains::Chains;
use super::config::Settings;
use super::echoes::Echoes;
use super::files::Folder;
use super::identity::Identities;
use super::posts::Posts;
use super::turns::Turns;
use crate::protocol::Effect;
use crate::store::ledger::Ledger;
use crate::store::outbox::Outbox;
use crate::store::saves::Saves;
use crate::store::storage::{Archive, Change};

pub(super) struct Stages<'a> {
    pub config: Settings<'a>,
    pub identities: Identities<'a>,
    pub chains: &'a mut Chains,
    pub echoes: &'a mut Echoes,
    pub outbox: &'a mut Outbox,
    pub ledger: &'a mut Ledger,
    pub archive: &'a dyn Archive,
    pub saves: &'a Saves,
    pub changes: &'a mut Vec<Change>,
    pub effects: &'a mut Vec<Effect>,
}

impl Stages<'_> {
    fn turns(&mut self) -> Turns<'_> {
        let Self { identities, chains, ledger, archive, effects, .. } = self;
        Turns { identities: *identities, chains, ledger, archive: *archive, effects }
    }

    fn posts(&mut self) -> Posts<'_> {
        let Self { identities, chains, echoes, outbox, ledger, effects, .. } = self;
        Posts { identities: *identities, chains, echoes, outbox, ledger, effects }
    }

    fn folder(&self) -> Folder<'_> {
        Folder { config: self.config, saves: self.saves, now: self.ledger.now }
    }
}
