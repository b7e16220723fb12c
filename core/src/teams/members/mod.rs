//! Who is in a run: its team's members, of whom a person may have stopped some, and those spawned in it.

mod spawned;
mod team_record;

pub(crate) use spawned::Spawned;
pub(crate) use team_record::TeamRecords;

use std::borrow::Cow;

use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::reading::is_nothing;
use crate::base::refusal::Result;
use crate::store::table::{Table, read_only};
use crate::teams::config::{Member, Team, find_member};

/// The spawned members of the live runs, and with the config, each run's roster.
#[derive(Default)]
pub(crate) struct Members(Table<Spawned>);

read_only!(Members, Spawned);

impl Members {
    pub fn add(&mut self, spawned: Spawned) {
        self.0.put(spawned);
    }

    pub fn remove(&mut self, run: RunId, name: &Name) {
        self.0.remove(&(run, name.clone()));
    }

    pub fn spawned_in(&self, run: RunId) -> impl Iterator<Item = &Spawned> {
        self.by().iter(&run).map(move |(_, name)| &self[&(run, name.clone())])
    }

    pub fn is_spawned(&self, run: RunId, name: &Name) -> bool {
        self.get(&(run, name.clone())).is_some()
    }

    pub fn roster<'t>(&self, team: &'t Team, run: RunId) -> Cow<'t, [Member]> {
        match self.by().any(&run) {
            true => team.members.iter().cloned().chain(self.spawned_in(run).map(Spawned::member)).collect(),
            false => Cow::Borrowed(&team.members),
        }
    }

    pub fn member<'t>(&self, team: &'t Team, run: RunId, name: &Name) -> Option<Cow<'t, Member>> {
        let spawned = self.get(&(run, name.clone())).map(|spawned| Cow::Owned(spawned.member()));
        spawned.or_else(|| team.member(name).map(Cow::Borrowed))
    }

    /// What a model wrote for a member, unless it is a word for nobody that no member has as its name.
    pub fn unless_nobody<'w>(&self, team: &Team, run: RunId, written: &'w Option<String>) -> Option<&'w str> {
        written.as_deref().filter(|name| !is_nothing(name) || self.find(team, run, name).is_ok())
    }

    /// The member that a model means, by its name or its role.
    pub fn find(&self, team: &Team, run: RunId, wanted: &str) -> Result<Name> {
        find_member(&self.roster(team, run), wanted).map(|member| member.name.clone())
    }
}
