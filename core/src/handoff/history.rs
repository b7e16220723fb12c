//! Chains as operators see them, and the pruning of ended ones.

use super::chain::{Chain, ChainId, Stage, StageId, StageState};
use super::tx::{CONTENT, State, Tx};
use crate::base::refusal::Result;
use crate::base::text::Text;
use crate::base::time::Timestamp;
use crate::protocol::view::{self, HandoffStatus};
use crate::store::storage::Change;
use crate::store::table::Row;

impl Stage {
    /// With its question, its result or the cause of its failure.
    pub fn status(&self) -> (HandoffStatus, Option<&Text>) {
        match &self.state {
            StageState::Working => (HandoffStatus::Working, None),
            StageState::Asking { question, .. } => (HandoffStatus::Asking, Some(question)),
            StageState::HandedOn => (HandoffStatus::HandedOn, None),
            StageState::Finished(result) => (HandoffStatus::Finished, Some(result)),
            StageState::Failed(cause) => (HandoffStatus::Failed, Some(cause)),
        }
    }
}

impl State {
    pub fn view(&self) -> Vec<view::Chain> {
        self.chains.rows().map(chain_view).collect()
    }
}

fn chain_view(chain: &Chain) -> view::Chain {
    let handoff = |(id, stage): (StageId, &Stage)| view::Handoff {
        id: id.to_string(),
        from: chain.sender_of(stage).to_owned(),
        to: stage.to.clone(),
        task: stage.task.to_string(),
        status: stage.status().0,
        text: stage.status().1.map(Text::to_string),
    };
    view::Chain {
        id: chain.id.to_string(),
        room: chain.room.to_string(),
        initiator: chain.initiator().to_owned(),
        started_at: chain.began,
        handoffs: chain.numbered().map(handoff).collect(),
    }
}

impl Tx<'_> {
    /// Deletes an ended chain with its content, if it began before a time. Says whether it did.
    pub fn prune_chain(&mut self, number: u64, before: Timestamp, dry_run: bool) -> Result<bool> {
        let id = ChainId(number);
        let is_old = |chain: &Chain| self.state.chains.get(&id).is_none() && chain.began < before;
        let Some(chain) = self.find_chain(id)?.filter(is_old) else { return Ok(false) };
        let contents = chain.numbered().map(|(stage, _)| (CONTENT, stage.to_string()));
        let records = contents.chain([(Chain::KIND, id.to_string())]).filter(|_| !dry_run);
        self.changes.extend(records.map(|(kind, key)| Change::Discard { kind: kind.to_owned(), key }));
        Ok(true)
    }
}
