//! The table of live chains. Each stage is stored as a row of its own, so that a change to one costs the same
//! however long its chain is.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::chain::{Chain, ChainId, Stage, StageId};
use crate::base::time::Uptime;
use crate::chat::Room;
use crate::store::storage::{Change, Record};
use crate::store::table::{AnyTable, Groups, rewrite_as};

pub(super) const CHAIN: &str = "chain";
const STAGE: &str = "handoff_stage";

#[derive(Serialize, Deserialize)]
struct StageRow<S> {
    chain: ChainId,
    index: usize,
    stage: S,
}

#[derive(Default)]
pub(super) struct Index {
    pub room: Groups<Room, ChainId>,
    pub live: Groups<ChainId, StageId>,
    pub deadline: Groups<Uptime, StageId>,
    /// By initiator, the stages whose question is open or is being answered.
    pub asking: Groups<String, StageId>,
}

impl Index {
    fn set_chain(&mut self, chain: &Chain, present: bool) {
        self.room.set(chain.room.clone(), chain.id, present);
        (0..chain.stages.len()).for_each(|index| self.set_stage(chain, index, present));
    }

    fn set_stage(&mut self, chain: &Chain, index: usize, present: bool) {
        let (id, stage) = (chain.stage_id(index), &chain.stages[index]);
        if stage.is_live() {
            self.live.set(chain.id, id, present);
        }
        if stage.is_live() && stage.standstill.is_none() {
            self.deadline.set(stage.deadline, id, present);
        }
        if stage.question().is_some() || stage.answering.is_some() {
            self.asking.set(chain.initiator().to_owned(), id, present);
        }
    }
}

/// A write since the last commit, with what it replaced.
enum Write {
    Opened,
    /// Without its stages.
    Updated(Box<Chain>),
    Extended,
    Edited(usize, Box<Stage>),
    Removed(Arc<Chain>),
}

#[derive(Default)]
pub(super) struct LiveChains {
    chains: BTreeMap<ChainId, Arc<Chain>>,
    index: Index,
    writes: BTreeMap<ChainId, Vec<Write>>,
    /// How many stages of each stored chain have rows. 0.1.0 kept them all in the chain's own.
    rows: BTreeMap<ChainId, usize>,
    /// Rows that were loaded before their chain, or before an earlier stage.
    early: BTreeMap<StageId, Stage>,
}

impl LiveChains {
    pub fn get(&self, id: ChainId) -> Option<&Arc<Chain>> {
        self.chains.get(&id)
    }

    pub fn all(&self) -> impl Iterator<Item = &Chain> {
        self.chains.values().map(Arc::as_ref)
    }

    pub fn by(&self) -> &Index {
        &self.index
    }

    pub fn open(&mut self, chain: Chain) {
        self.note(chain.id, Write::Opened);
        self.insert(chain.into());
    }

    /// `update` is not given the stages, and may not change the room or the initiator.
    pub fn update(&mut self, id: ChainId, update: impl FnOnce(&mut Chain)) {
        let before = self.without_stages(id, |chain| {
            let before = chain.clone();
            update(chain);
            before
        });
        self.note(id, Write::Updated(before.into()));
    }

    pub fn extend(&mut self, id: ChainId, stage: Stage) {
        self.push(id, stage);
        self.note(id, Write::Extended);
    }

    pub fn replace(&mut self, id: StageId, stage: Stage) {
        let before = self.swap(id, stage);
        self.note(id.chain, Write::Edited(id.index, before.into()));
    }

    pub fn remove(&mut self, id: ChainId) {
        self.take(id).into_iter().for_each(|chain| self.note(id, Write::Removed(chain)));
    }

    fn note(&mut self, id: ChainId, write: Write) {
        self.writes.entry(id).or_default().push(write);
    }

    fn parts(&mut self, id: ChainId) -> (&mut Chain, &mut Index) {
        (Arc::make_mut(self.chains.get_mut(&id).expect("only a live chain is written")), &mut self.index)
    }

    fn insert(&mut self, chain: Arc<Chain>) {
        self.take(chain.id);
        self.index.set_chain(&chain, true);
        self.chains.insert(chain.id, chain);
    }

    fn take(&mut self, id: ChainId) -> Option<Arc<Chain>> {
        self.chains.remove(&id).inspect(|chain| self.index.set_chain(chain, false))
    }

    fn without_stages<T>(&mut self, id: ChainId, work: impl FnOnce(&mut Chain) -> T) -> T {
        let (chain, _) = self.parts(id);
        let stages = mem::take(&mut chain.stages);
        let output = work(chain);
        chain.stages = stages;
        output
    }

    fn push(&mut self, id: ChainId, stage: Stage) {
        let (chain, index) = self.parts(id);
        chain.stages.push(stage);
        index.set_stage(chain, chain.stages.len() - 1, true);
    }

    fn pop(&mut self, id: ChainId) {
        let (chain, index) = self.parts(id);
        index.set_stage(chain, chain.stages.len() - 1, false);
        chain.stages.pop();
    }

    fn swap(&mut self, id: StageId, stage: Stage) -> Stage {
        let (chain, index) = self.parts(id.chain);
        index.set_stage(chain, id.index, false);
        let before = mem::replace(&mut chain.stages[id.index], stage);
        index.set_stage(chain, id.index, true);
        before
    }

    fn attach_early_stages(&mut self, chain: ChainId) {
        while let Some(index) = self.get(chain).map(|chain| chain.stages.len())
            && let Some(stage) = self.early.remove(&StageId { chain, index })
        {
            self.push(chain, stage);
            self.rows.insert(chain, index + 1);
        }
    }

    fn store(&mut self, id: ChainId, writes: &[Write], changes: &mut Vec<Change>) {
        let length = self.chains[&id].stages.len();
        let rows = self.rows.insert(id, length).unwrap_or(0);
        if rows == 0 || writes.iter().any(|write| matches!(write, Write::Updated(_))) {
            changes.push(Change::Put(self.without_stages(id, |chain| record(CHAIN, id, chain))));
        }
        let edited = |write: &Write| if let Write::Edited(index, _) = write { Some(*index) } else { None };
        for index in BTreeSet::from_iter(writes.iter().filter_map(edited).chain(rows..length)) {
            let row = StageRow { chain: id, index, stage: &self.chains[&id].stages[index] };
            changes.push(Change::Put(record(STAGE, StageId { chain: id, index }, &row)));
        }
    }

    fn delete(&mut self, chain: ChainId, changes: &mut Vec<Change>) {
        let Some(rows) = self.rows.remove(&chain) else { return };
        let stages = (0..rows).map(|index| (STAGE, StageId { chain, index }.to_string()));
        let all = stages.chain([(CHAIN, chain.to_string())]);
        changes.extend(all.map(|(kind, key)| Change::Delete { kind: kind.to_owned(), key }));
    }
}

pub(super) fn record(kind: &str, key: impl ToString, row: &impl Serialize) -> Record {
    let body = serde_json::to_string(row).expect("rows are plain data");
    Record { kind: kind.to_owned(), key: key.to_string(), body }
}

/// A table is not told a row's kind, and only a stage's row has this field.
fn is_stage_row(body: &str) -> serde_json::Result<bool> {
    #[derive(Deserialize)]
    struct Probe {
        index: Option<usize>,
    }
    Ok(serde_json::from_str::<Probe>(body)?.index.is_some())
}

impl AnyTable for LiveChains {
    fn kinds(&self) -> &'static [&'static str] {
        &[CHAIN, STAGE]
    }

    fn load(&mut self, body: &str) -> serde_json::Result<()> {
        if is_stage_row(body)? {
            let StageRow { chain, index, stage } = serde_json::from_str(body)?;
            self.early.insert(StageId { chain, index }, stage);
            self.attach_early_stages(chain);
        } else {
            let chain: Chain = serde_json::from_str(body)?;
            let id = chain.id;
            self.insert(chain.into());
            self.rows.insert(id, 0);
            self.attach_early_stages(id);
        }
        Ok(())
    }

    fn rewrite(&self, body: &str) -> serde_json::Result<String> {
        if is_stage_row(body)? { rewrite_as::<StageRow<Stage>>(body) } else { rewrite_as::<Chain>(body) }
    }

    fn is_touched(&self) -> bool {
        !self.writes.is_empty()
    }

    fn commit(&mut self, changes: &mut Vec<Change>) {
        for (id, writes) in mem::take(&mut self.writes) {
            match self.chains.contains_key(&id) {
                true => self.store(id, &writes, changes),
                false => self.delete(id, changes),
            }
        }
    }

    fn roll_back(&mut self) {
        for (id, writes) in mem::take(&mut self.writes) {
            for write in writes.into_iter().rev() {
                match write {
                    Write::Opened => drop(self.take(id)),
                    Write::Updated(before) => self.without_stages(id, |chain| *chain = *before),
                    Write::Extended => self.pop(id),
                    Write::Edited(index, before) => drop(self.swap(StageId { chain: id, index }, *before)),
                    Write::Removed(chain) => self.insert(chain),
                }
            }
        }
    }
}
