//! The live chains, and the way to those that have ended.

use std::ops::Index;
use std::sync::Arc;

use super::chain::{Chain, ChainId, Stage, StageId};
use super::live::{CHAIN, LiveChains, record};
use crate::base::refusal::{Result, refusal};
use crate::base::text::{Text, fold};
use crate::base::time::{Timestamp, Uptime};
use crate::chat::Room;
use crate::protocol::{Attempt, Origin, view};
use crate::store::ledger::Ledger;
use crate::store::storage::{Archive, Change};
use crate::store::table::AnyTable;

/// The archive's kind for the content of a stage.
pub(super) const CONTENT: &str = "handoff_content";

#[derive(Default)]
pub(super) struct Chains(LiveChains);

impl Index<ChainId> for Chains {
    type Output = Chain;

    fn index(&self, id: ChainId) -> &Chain {
        self.get(id).expect("a chain is referred to but missing")
    }
}

impl Chains {
    pub fn table(&mut self) -> &mut dyn AnyTable {
        &mut self.0
    }

    pub fn get(&self, id: ChainId) -> Option<&Chain> {
        self.0.get(id).map(Arc::as_ref)
    }

    pub fn ids(&self) -> Vec<ChainId> {
        self.0.all().map(|chain| chain.id).collect()
    }

    pub fn in_room<'s>(&'s self, room: &Room) -> impl Iterator<Item = &'s Chain> + use<'s> {
        self.0.by().room.iter(room).map(|id| &self[*id])
    }

    pub fn count_in(&self, room: &Room) -> usize {
        self.0.by().room.count(room)
    }

    pub fn stage(&self, id: StageId) -> &Stage {
        &self[id.chain].stages[id.index]
    }

    /// For an id from outside, whose chain may have ended or never have been.
    pub fn get_stage(&self, id: StageId) -> Option<&Stage> {
        self.get(id.chain)?.stages.get(id.index)
    }

    pub fn live_stages(&self, chain: ChainId) -> Vec<StageId> {
        self.0.by().live.all(&chain)
    }

    pub fn has_live_stage(&self, chain: ChainId) -> bool {
        self.0.by().live.any(&chain)
    }

    pub fn all_live_stages(&self) -> Vec<StageId> {
        self.ids().into_iter().flat_map(|chain| self.live_stages(chain)).collect()
    }

    /// The stage whose deadline comes first.
    pub fn next_due(&self) -> Option<(Uptime, StageId)> {
        self.0.by().deadline.first().map(|(at, id)| (*at, *id))
    }

    /// The stages of an initiator's chains that have a question open or being answered.
    pub fn asking_of<'s>(&'s self, origin: &Origin) -> impl Iterator<Item = StageId> + use<'s> {
        self.0.by().asking.iter(&fold(&origin.agent)).copied()
    }

    /// The questions that this turn may be answering, oldest first. A turn with a sender is that person's.
    pub fn answering_in(&self, origin: &Origin) -> Vec<StageId> {
        let is_own = |id: &StageId| {
            origin.sender.is_none()
                && self.stage(*id).answering.is_some()
                && self[id.chain].is_in_session_of(origin)
        };
        let mut ids: Vec<_> = self.asking_of(origin).filter(is_own).collect();
        ids.sort_by_key(|id| self.stage(*id).deadline);
        ids
    }

    pub fn add(&mut self, chain: Chain) {
        self.0.open(chain);
    }

    pub fn add_stage(&mut self, chain: ChainId, stage: Stage) {
        self.0.extend(chain, stage);
    }

    /// For all but its stages.
    pub fn update(&mut self, id: ChainId, update: impl FnOnce(&mut Chain)) {
        self.0.update(id, update);
    }

    pub fn edit(&mut self, id: StageId, edit: impl FnOnce(&mut Stage)) {
        let mut stage = self.stage(id).clone();
        edit(&mut stage);
        self.0.replace(id, stage);
    }

    pub fn share_file(&mut self, id: StageId, path: String) {
        if self.get_stage(id).is_some_and(|stage| !stage.named_files.contains(&path)) {
            self.edit(id, |stage| stage.named_files.push(path));
        }
    }

    /// Moves a chain that has ended to the archive.
    pub fn archive(&mut self, id: ChainId, changes: &mut Vec<Change>) {
        changes.push(Change::Archive(record(CHAIN, id, &self[id])));
        self.0.remove(id);
    }

    /// A chain that is live or has ended.
    pub fn find(&self, id: ChainId, archive: &dyn Archive) -> Result<Option<Arc<Chain>>> {
        if let Some(chain) = self.0.get(id) {
            return Ok(Some(chain.clone()));
        }
        let parse = |body: String| {
            serde_json::from_str(&body).map_err(|error| refusal!(Storage, "{id} is damaged: {error}"))
        };
        Ok(archived(CHAIN, id, archive)?.map(parse).transpose()?.map(Arc::new))
    }

    /// What deletes an ended chain with its content, if it began before a time.
    pub fn pruning(
        &self,
        id: ChainId,
        before: Timestamp,
        archive: &dyn Archive,
    ) -> Result<Option<Vec<Change>>> {
        let is_old = |chain: &Arc<Chain>| self.get(id).is_none() && chain.began < before;
        let Some(chain) = self.find(id, archive)?.filter(is_old) else { return Ok(None) };
        let contents = chain.numbered().map(|(stage, _)| (CONTENT, stage.to_string()));
        let records = contents.chain([(CHAIN, id.to_string())]);
        let discards = records.map(|(kind, key)| Change::Discard { kind: kind.to_owned(), key });
        Ok(Some(discards.chain(chain.attachments.discard()).collect()))
    }

    /// An agent's turns in live chains, oldest first.
    pub fn attempts(&self, agent: &str, ledger: &Ledger) -> Vec<Attempt> {
        let (agent, mut attempts) = (fold(agent), Vec::new());
        for chain in self.0.all() {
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

    pub fn view(&self) -> Vec<view::Chain> {
        self.0.all().map(chain_view).collect()
    }
}

pub(super) fn content_of(id: StageId, archive: &dyn Archive) -> Result<String> {
    Ok(archived(CONTENT, id, archive)?.unwrap_or_default())
}

fn archived(kind: &str, id: impl ToString, archive: &dyn Archive) -> Result<Option<String>> {
    archive
        .record(kind, &id.to_string())
        .map_err(|why| refusal!(Storage, "The database cannot be read: {why}"))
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
