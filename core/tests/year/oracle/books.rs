//! What the host has reported, and what that leaves of each budget.

use std::collections::{BTreeMap, BTreeSet};

use troupe_core::view;

use crate::calendar::{day, month};
use crate::events::Bill;
use crate::settings::{Job, Limit, Settings};

const GATEWAY: &str = "";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sum {
    turns: u64,
    tokens: u64,
    cached: u64,
    micros: u64,
    priced_turns: u64,
}

/// Whose turn it is.
#[derive(Clone)]
pub struct Payer {
    pub job: Job,
    pub run: String,
    pub member: String,
}

#[derive(Clone, Debug)]
pub struct Gauge {
    pub limit: Limit,
    pub spent: u64,
    pub most: u64,
    /// The day, the month or the run.
    period: String,
}

#[derive(Default)]
pub struct Books {
    /// By who has spent it, and by the day, the month or the run.
    sums: BTreeMap<(String, String), Sum>,
    /// What each run had spent when a person last let it spend as much again.
    forgiven: BTreeMap<String, u64>,
    waivers: BTreeSet<(String, Limit, String)>,
}

impl Books {
    fn sum(&self, who: &str, period: &str) -> Sum {
        self.sums.get(&(who.to_owned(), period.to_owned())).copied().unwrap_or_default()
    }

    fn edit(&mut self, payer: &Payer, ended: u64, edit: impl Fn(&mut Sum)) {
        for who in [GATEWAY, payer.job.team(), &payer.member] {
            for period in [day(ended), month(ended), payer.run.clone()] {
                edit(self.sums.entry((who.to_owned(), period)).or_default());
            }
        }
    }

    pub fn count_turn(&mut self, payer: &Payer, ended: u64) {
        self.edit(payer, ended, |sum| sum.turns += 1);
    }

    pub fn charge(&mut self, payer: &Payer, ended: u64, bill: Bill) {
        self.edit(payer, ended, |sum| {
            sum.tokens += bill.tokens;
            sum.cached += bill.cached;
            sum.micros += bill.micros.unwrap_or(0);
            sum.priced_turns += u64::from(bill.micros.is_some() && !bill.is_partial);
        });
    }

    pub fn gauges(&self, settings: &Settings, job: Job, run: &str, now: u64) -> Vec<Gauge> {
        let gauge = |limit| {
            let most = settings.limit(limit, job)?;
            let (who, period) = match limit {
                Limit::Run => (GATEWAY, run.to_owned()),
                Limit::TeamDay => (job.team(), day(now)),
                Limit::TeamMonth => (job.team(), month(now)),
                Limit::GatewayDay => (GATEWAY, day(now)),
                Limit::GatewayMonth => (GATEWAY, month(now)),
            };
            let most = most + self.forgiven.get(&period).unwrap_or(&0);
            Some(Gauge { limit, spent: self.sum(who, &period).micros, most, period })
        };
        Limit::ALL.into_iter().filter_map(gauge).collect()
    }

    /// The limits that forbid a run another turn.
    pub fn reached(&self, settings: &Settings, job: Job, run: &str, now: u64) -> Vec<Gauge> {
        let mut gauges = self.gauges(settings, job, run, now);
        gauges.retain(|it| {
            it.spent >= it.most && !self.waivers.contains(&(run.to_owned(), it.limit, it.period.clone()))
        });
        gauges
    }

    pub fn lift(&mut self, run: &str, gauge: Gauge) {
        match gauge.limit {
            Limit::Run => drop(self.forgiven.insert(run.to_owned(), gauge.spent)),
            limit => drop(self.waivers.insert((run.to_owned(), limit, gauge.period))),
        }
    }

    pub fn months(&self) -> BTreeSet<String> {
        self.sums.keys().map(|(_, period)| period.clone()).filter(|it| it.matches('-').count() == 1).collect()
    }

    pub fn audit(&self, of_month: &str, costs: &view::Costs, now: u64) {
        let teams = costs.teams.iter().map(|team| (team.team.as_str(), &team.spending));
        assert_eq!((costs.month.as_str(), teams.len()), (of_month, Job::ALL.len()));
        for (who, spending) in teams.chain([(GATEWAY, &costs.gateway)]) {
            self.require_shown(who, of_month, &spending.month);
            if of_month == month(now) {
                self.require_shown(who, &day(now), spending.today.as_ref().expect("it is this month"));
            }
        }
        for member in costs.teams.iter().flat_map(|team| &team.members) {
            self.require_shown(&member.member, of_month, &member.cost);
        }
    }

    pub fn audit_run(&self, run: &view::Run) {
        self.require_shown(GATEWAY, &run.id, &run.cost);
        run.usage.iter().for_each(|used| self.require_shown(&used.member, &run.id, &used.cost));
    }

    fn require_shown(&self, who: &str, period: &str, cost: &view::Cost) {
        let known = self.sum(who, period);
        let shown = Sum {
            turns: cost.turns,
            tokens: cost.tokens,
            cached: cost.cached_tokens,
            micros: cost.usd.map_or(0, |usd| (usd * 1e6).round() as u64),
            priced_turns: cost.turns - cost.unpriced_turns,
        };
        require!(
            shown == known,
            "the totals are what was reported",
            "{who} {period}: {shown:?}, and not {known:?}"
        );
        let is_unknown = known.micros == 0 && known.priced_turns < known.turns;
        require!(cost.usd.is_none() == is_unknown, "an unknown price is not 0", "{who} {period}: {cost:?}");
    }
}
