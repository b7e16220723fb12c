//! What is known about a team as a whole.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::time::Timestamp;
use crate::store::table::{Row, Table, read_only};
use crate::teams::config::Team;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TeamRecord {
    pub team: Name,
    pub last_ended_run: Option<RunId>,
    /// When the newest event that fell out of the backlog was sent.
    pub events_dropped_until: Option<Timestamp>,
    /// The members that a person has stopped.
    pub held: BTreeSet<Name>,
}

impl Row for TeamRecord {
    const KIND: &'static str = "team";
    type Key = Name;
    type Index = ();

    fn key(&self) -> Name {
        self.team.clone()
    }

    fn storage_key(&self) -> String {
        self.team.folded().to_owned()
    }

    fn index(&self, (): &mut (), _: bool) {}
}

#[derive(Default)]
pub(crate) struct TeamRecords(Table<TeamRecord>);

read_only!(TeamRecords, TeamRecord);

impl TeamRecords {
    pub fn last_ended_run(&self, team: &Name) -> Option<RunId> {
        self.get(team)?.last_ended_run
    }

    pub fn held(&self, team: &Name) -> impl Iterator<Item = &Name> + use<'_> {
        self.get(team).into_iter().flat_map(|record| &record.held)
    }

    pub fn is_held(&self, team: &Name, member: &Name) -> bool {
        self.get(team).is_some_and(|record| record.held.contains(member))
    }

    pub fn set_last_ended_run(&mut self, team: &Name, run: Option<RunId>) {
        self.edit(team, |record| record.last_ended_run = run);
    }

    pub fn note_dropped_events(&mut self, team: &Name, until: Timestamp) {
        self.edit(team, |record| record.events_dropped_until = Some(until));
    }

    pub fn set_held(&mut self, team: &Name, member: &Name, held: bool) {
        self.edit(team, |record| {
            record.held.remove(member);
            record.held.extend(held.then(|| member.clone()));
        });
    }

    /// A member that has left could never be started, and a spawned one might take its name.
    pub fn drop_stale_holds(&mut self, team: &Team) {
        if self.held(&team.name).any(|name| team.member(name).is_none()) {
            self.edit(&team.name, |record| record.held.retain(|name| team.member(name).is_some()));
        }
    }

    fn edit(&mut self, team: &Name, edit: impl FnOnce(&mut TeamRecord)) {
        let mut record = self.get(team).cloned().unwrap_or_else(|| TeamRecord {
            team: team.clone(),
            last_ended_run: None,
            events_dropped_until: None,
            held: BTreeSet::new(),
        });
        edit(&mut record);
        self.0.put(record);
    }
}
