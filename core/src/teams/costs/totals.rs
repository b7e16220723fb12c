//! A team's usage in one day or month. It outlasts the runs that caused it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::calendar::{Period, Zone};
use crate::base::name::Name;
use crate::base::time::Timestamp;
use crate::store::table::{Groups, Row, Table, read_only};
use crate::teams::terms::Usage;

/// Only budgets read a day. Some are kept, so that a clock that is set back finds what was spent.
const DAYS_KEPT: usize = 7;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Total {
    pub team: Name,
    /// `2027-01` or `2027-01-31`.
    pub period: String,
    pub all: Usage,
    /// Empty for a day.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub members: BTreeMap<Name, Usage>,
}

#[derive(Default)]
pub(crate) struct TotalIndex {
    teams: Groups<String, Name>,
    days: Groups<Name, String>,
}

impl Row for Total {
    const KIND: &'static str = "cost_total";
    type Key = (Name, String);
    type Index = TotalIndex;

    fn key(&self) -> Self::Key {
        (self.team.clone(), self.period.clone())
    }

    fn storage_key(&self) -> String {
        format!("{}/{}", self.team.folded(), self.period)
    }

    fn index(&self, index: &mut TotalIndex, present: bool) {
        index.teams.set(self.period.clone(), self.team.clone(), present);
        if self.members.is_empty() {
            index.days.set(self.team.clone(), self.period.clone(), present);
        }
    }
}

#[derive(Default)]
pub(crate) struct Totals(Table<Total>);

read_only!(Totals, Total);

impl Totals {
    pub fn of_team(&self, team: &Name, period: &str) -> Usage {
        self.get(&(team.clone(), period.to_owned())).map(|total| total.all).unwrap_or_default()
    }

    /// Teams that have left the config count too.
    pub fn of_gateway(&self, period: &str) -> Usage {
        self.in_period(period).fold(Usage::default(), |sum, total| sum.plus(total.all))
    }

    pub fn in_period(&self, period: &str) -> impl Iterator<Item = &Total> {
        let teams = self.by().teams.iter(&period.to_owned());
        teams.map(move |team| &self[&(team.clone(), period.to_owned())])
    }

    pub fn add(&mut self, (team, member): (&Name, &Name), (time, zone): (Timestamp, &Zone), used: Usage) {
        let mut month = self.with(team, zone.label(Period::Month, time), used);
        let own = month.members.entry(member.clone()).or_default();
        *own = own.plus(used);
        self.0.put(month);
        let day = self.with(team, zone.label(Period::Day, time), used);
        let others = self.by().days.iter(team).rev().filter(|other| **other != day.period);
        for old in Vec::from_iter(others.skip(DAYS_KEPT - 1).cloned()) {
            self.0.remove(&(team.clone(), old));
        }
        self.0.put(day);
    }

    fn with(&self, team: &Name, period: String, used: Usage) -> Total {
        match self.get(&(team.clone(), period.clone())) {
            Some(total) => Total { all: total.all.plus(used), ..total.clone() },
            None => Total { team: team.clone(), period, all: used, members: BTreeMap::new() },
        }
    }
}
