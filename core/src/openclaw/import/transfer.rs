//! Takes Agent Teams' memory to the engine, in requests of a bounded size.

use std::collections::{BTreeSet, VecDeque};

use serde_json::Value;

use super::stores::Store;
use super::{Capacity, Conversion, Item, Memory, Note, Plan, Stored, Tally};
use crate::base::limits::DOCUMENT_BYTES;
use crate::base::name::Name;
use crate::base::refusal::{Refusal, refusal};
use crate::base::time::Timestamp;
use crate::store::storage::{Archive, Record};
use crate::{Engine, Request};

const MIB: usize = 1024 * 1024;
/// A request ends with the item that takes it past either of these.
const REQUEST_BYTES: usize = MIB;
const REQUEST_ITEMS: usize = 500;
/// Room for the largest document. The engine has the exact limits.
const ITEM_BYTES: usize = DOCUMENT_BYTES + MIB / 2;
const LIST_BYTES: usize = 256 * MIB;
const INDEX: &str = "_index.json";

const NOT_IMPORTED: [(&str, &str); 7] = [
    ("runs", "Runs and their tasks are not imported. Start an unfinished one again."),
    ("messages", "Messages are not imported."),
    ("events", "Topic events are not imported."),
    ("activity", "The activity log is not imported."),
    ("broadcast.jsonl", "Troupe writes its own, in plugins/troupe."),
    ("logs", "Command-line members' logs are not imported."),
    ("workspaces", "Members' files stay here, and only an agent that has them as its workspace uses them."),
];

/// Agent Teams' folder. Paths start there, and one that leads out of it is an error. An `Err` says
/// why, without the path.
pub trait OldFiles {
    /// The names in a folder, in order, or none if there is no such folder.
    fn list(&self, path: &str) -> Result<Vec<String>, String>;

    /// The text of a file of at most `max_bytes`.
    fn read(&self, path: &str, max_bytes: usize) -> Result<String, String>;
}

/// An item, and the file that a document's text is still in.
type Pending = (Item, Option<String>);

/// One pass over the old memory. Each document is read only when its request is made.
pub struct Transfer {
    plan: Plan,
    now: Timestamp,
    /// The teams that are yet to be read, by the name of their files.
    teams: VecDeque<(String, Capacity)>,
    /// What is left of the team that was read last.
    waiting: Option<(Memory, VecDeque<Pending>)>,
}

impl Transfer {
    /// Finds the teams that have memory, and whether Troupe has a place for it.
    pub fn new(conversion: &Conversion, files: &dyn OldFiles, now: Timestamp) -> Self {
        let mut transfer = Self { plan: conversion.plan.clone(), now, teams: VecDeque::new(), waiting: None };
        let with_entries = transfer.list(files, "kv");
        let with_entries =
            with_entries.iter().filter_map(|file| file.strip_suffix(".json")).map(str::to_owned);
        let names: BTreeSet<_> = with_entries.chain(transfer.list(files, "docs")).collect();
        for name in
            names.into_iter().filter(|name| !name.starts_with('.') || conversion.config.teams.knows(name))
        {
            transfer.place(conversion, name);
        }
        let present = transfer.list(files, "");
        let others = NOT_IMPORTED.into_iter().filter(|(name, _)| present.iter().any(|found| found == name));
        transfer.plan.dropped.extend(others.map(|(name, why)| Note::new(shown(name), why)));
        transfer
    }

    /// The memory for the next [`Request::Import`], until there is none.
    pub fn next(&mut self, files: &dyn OldFiles) -> Option<Memory> {
        while self.waiting.as_ref().is_none_or(|(_, items)| items.is_empty()) {
            let (team, capacity) = self.teams.pop_front()?;
            let items = self.read_team(files, &team);
            self.waiting = Some((Memory { team, capacity, items: Vec::new() }, items));
        }
        let (empty, waiting) = self.waiting.as_mut()?;
        let (mut memory, mut bytes) = (empty.clone(), 0);
        while bytes < REQUEST_BYTES
            && memory.items.len() < REQUEST_ITEMS
            && let Some((mut item, file)) = waiting.pop_front()
        {
            match fill(&mut item, file.as_deref(), files) {
                Ok(size) => {
                    bytes += size;
                    memory.items.push(item);
                }
                Err(why) => self.plan.failed.push(item.note(&memory.team, why)),
            }
        }
        Some(memory)
    }

    /// Takes in the engine's reply.
    ///
    /// # Errors
    /// It is not the reply to an import.
    pub fn record(&mut self, reply: Value) -> Result<(), Refusal> {
        let Stored { tally, kept, failed } = serde_json::from_value(reply)
            .map_err(|_| refusal!(Conflict, "The gateway runs another version of Troupe. Restart it."))?;
        self.plan.kept.extend(kept);
        self.plan.failed.extend(failed);
        match self.plan.memory.last_mut().filter(|sum| sum.team == tally.team) {
            Some(sum) => add(sum, &tally),
            None => self.plan.memory.push(tally),
        }
        Ok(())
    }

    /// What would come of it, found by importing into a copy of the memory among an engine's live records.
    ///
    /// # Errors
    /// A record is damaged.
    pub fn rehearse(
        mut self,
        files: &dyn OldFiles,
        mut records: Vec<Record>,
        archive: &dyn Archive,
    ) -> Result<Plan, Refusal> {
        records.retain(|record| ["entry", "document", "learning"].contains(&record.kind.as_str()));
        let mut copy = Engine::restore(Default::default(), "", records)?;
        while let Some(memory) = self.next(files) {
            self.record(copy.handle(Request::Import { memory }, archive, self.now).reply?)?;
        }
        Ok(self.plan)
    }

    /// The conversion's plan, with what has come of the memory so far.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    fn place(&mut self, conversion: &Conversion, name: String) {
        let (teams, subject) = (&conversion.config.teams, format!("memory of {name}"));
        let is_refused = conversion.refused.contains(&name);
        match teams.get(&Name::new(&name)).filter(|_| !is_refused).map(|team| &team.memory) {
            Some(memory) => {
                let (max_entries, pool_bytes) = (memory.max_entries, memory.pool_bytes);
                let document_types = memory.document_types.clone();
                self.teams.push_back((name, Capacity { max_entries, pool_bytes, document_types }));
            }
            None if is_refused || teams.knows(&name) => {
                self.plan.failed.push(Note::new(subject, "The team's config has errors."));
            }
            None => {
                let why = "No team has that name. To import it, give Troupe such a team and run this again.";
                self.plan.dropped.push(Note::new(subject, why));
            }
        }
    }

    fn read_team(&mut self, files: &dyn OldFiles, team: &str) -> VecDeque<Pending> {
        let mut items = VecDeque::new();
        let (own, folder) = (format!("{team}.json"), format!("docs/{team}"));
        if files.list("kv").is_ok_and(|names| names.contains(&own)) {
            let entries =
                self.read_store(files, team, &format!("kv/{own}"), |store, text| store.entries(text));
            items.extend(entries.into_iter().map(|item| (item, None)));
        }
        let mut unlisted = BTreeSet::from_iter(self.list(files, &folder));
        if unlisted.remove(INDEX) {
            let index = format!("{folder}/{INDEX}");
            for (item, file) in self.read_store(files, team, &index, |store, text| store.documents(text)) {
                unlisted.remove(&file);
                if file.contains(['/', '\\']) {
                    self.plan
                        .failed
                        .push(item.note(team, "Its key is a path, which could leave the team's folder."));
                } else {
                    items.push_back((item, Some(format!("{folder}/{file}"))));
                }
            }
        }
        let stray =
            |file| Note::new(shown(&format!("{folder}/{file}")), format!("{INDEX} does not list it."));
        self.plan.dropped.extend(unlisted.into_iter().map(stray));
        items
    }

    fn read_store<T>(
        &mut self,
        files: &dyn OldFiles,
        team: &str,
        path: &str,
        parse: impl FnOnce(&mut Store<'_>, &str) -> Vec<T>,
    ) -> Vec<T> {
        let text = self.or_fail(path, files.read(path, LIST_BYTES));
        let mut store = Store { team, file: shown(path), now: self.now, plan: &mut self.plan };
        text.map(|text| parse(&mut store, &text)).unwrap_or_default()
    }

    fn list(&mut self, files: &dyn OldFiles, path: &str) -> Vec<String> {
        self.or_fail(path, files.list(path)).unwrap_or_default()
    }

    fn or_fail<T>(&mut self, path: &str, result: Result<T, String>) -> Option<T> {
        let fail = |why| self.plan.failed.push(Note::new(shown(path), format!("It cannot be read: {why}.")));
        result.map_err(fail).ok()
    }
}

/// Reads a document's text, and gives the item's size in a request.
fn fill(item: &mut Item, file: Option<&str>, files: &dyn OldFiles) -> Result<usize, String> {
    if let Some(file) = file {
        item.text = files
            .read(file, DOCUMENT_BYTES)
            .map_err(|why| format!("{} cannot be read: {why}.", shown(file)))?;
    }
    let size = item.key.len() + item.text.len() + item.written_by.len();
    (size <= ITEM_BYTES).then_some(size).ok_or_else(|| "It is larger than 16 MiB.".to_owned())
}

fn add(sum: &mut Tally, more: &Tally) {
    sum.entries += more.entries;
    sum.documents += more.documents;
    sum.learnings += more.learnings;
    sum.imported_before += more.imported_before;
}

fn shown(path: &str) -> String {
    format!("plugins/agent-teams/{path}")
}
