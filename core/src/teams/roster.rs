//! The members of a run: its team's, and then those that were spawned in it.

use std::borrow::Cow;

use super::config::{Member, Team, find_member};
use super::ids::RunId;
use super::state::{Spawned, State};
use crate::base::name::Name;
use crate::base::reading::is_nothing;
use crate::base::refusal::Result;

impl State {
    pub(super) fn spawned_in(&self, run: RunId) -> impl Iterator<Item = &Spawned> {
        self.spawned.by().iter(&run).map(move |(_, name)| &self.spawned[&(run, name.clone())])
    }

    pub(super) fn is_spawned(&self, run: RunId, name: &Name) -> bool {
        self.spawned.get(&(run, name.clone())).is_some()
    }

    pub(super) fn roster<'t>(&self, team: &'t Team, run: RunId) -> Cow<'t, [Member]> {
        match self.spawned.by().any(&run) {
            true => team.members.iter().cloned().chain(self.spawned_in(run).map(Spawned::member)).collect(),
            false => Cow::Borrowed(&team.members),
        }
    }

    pub(super) fn member<'t>(&self, team: &'t Team, run: RunId, name: &Name) -> Option<Cow<'t, Member>> {
        let spawned = self.spawned.get(&(run, name.clone())).map(|spawned| Cow::Owned(spawned.member()));
        spawned.or_else(|| team.member(name).map(Cow::Borrowed))
    }

    /// What a model wrote for a member, unless it is a word for nobody that no member has as its name.
    pub(super) fn unless_nobody<'w>(
        &self,
        team: &Team,
        run: RunId,
        written: &'w Option<String>,
    ) -> Option<&'w str> {
        written.as_deref().filter(|name| !is_nothing(name) || self.find_member(team, run, name).is_ok())
    }

    /// The member that a model means, by its name or its role.
    pub(super) fn find_member(&self, team: &Team, run: RunId, wanted: &str) -> Result<Name> {
        find_member(&self.roster(team, run), wanted).map(|member| member.name.clone())
    }
}
