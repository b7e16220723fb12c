//! Which outages hold up whom.

use super::world::World;
use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::teams::config::{Member, Supply};
use crate::teams::turns::{DutyState, Outage};

impl World<'_> {
    pub fn outages_of(&self, member: &Member) -> Vec<&Outage> {
        if self.outages.len() == 0 {
            return Vec::new();
        }
        let own = self.config.teams.models.supply_of(member);
        let shared = Supply { account: None, ..own.clone() };
        [own, shared].iter().filter_map(|supply| self.outages.get(supply)).collect()
    }

    /// The outage that keeps a member of a live run from its next turn.
    pub fn outage_holding(&self, run: RunId, member: &Name) -> Option<&Outage> {
        let team = self.configured_team_of(run).filter(|_| self.outages.len() > 0)?;
        let member = self.members.member(team, run, member)?;
        self.outages_of(&member).into_iter().find(|outage| !outage.takes_a_probe())
    }

    /// The outages that keep a run from turns that it needs.
    pub fn outages_holding(&self, run: RunId) -> Vec<&Outage> {
        let is_at_risk = self.outages.len() > 0 && self.runs.is_working(run);
        let Some(team) = is_at_risk.then(|| self.configured_team_of(run)).flatten() else {
            return Vec::new();
        };
        let is_needed = |member: &&Member| {
            let mut owed = self.duties.by().owed_by.iter(&(run, member.name.clone()));
            owed.any(|job| self.duties[job].state == DutyState::Queued)
        };
        let roster = self.members.roster(team, run);
        let mut found = Vec::from_iter(
            roster.iter().filter(is_needed).filter_map(|it| self.outage_holding(run, &it.name)),
        );
        found.sort_by_key(|outage| &outage.supply);
        found.dedup_by_key(|outage| &outage.supply);
        found
    }
}
