//! How much of each limit on money is used.

use super::world::World;
use crate::base::calendar::Period;
use crate::base::ids::RunId;
use crate::base::money::Money;
use crate::base::time::Timestamp;
use crate::teams::runs::Run;
use crate::teams::terms::Limit;

/// A limit, and what has been spent against it.
#[derive(Clone)]
pub(crate) struct Gauge {
    pub limit: Limit,
    pub spent: Money,
    pub most: Money,
    /// The day or the month. Empty for a run's own limit.
    pub period: String,
    /// When that ends.
    pub until: Option<Timestamp>,
}

impl World<'_> {
    /// One for each limit that the config sets on this run.
    pub fn gauges<'s>(&'s self, run: &'s Run) -> impl Iterator<Item = Gauge> + 's {
        let (gateway, team) = (&self.config.teams.budget, self.config.teams.get(&run.team));
        let own = team.map(|team| team.workflow.budget).unwrap_or_default();
        Limit::ALL.into_iter().filter_map(move |limit| {
            let most = match limit {
                Limit::Run => own.max_usd?.plus(run.forgiven),
                Limit::GatewayMonth => gateway.per_month?,
                Limit::TeamMonth => own.per_month?,
                Limit::GatewayDay => gateway.per_day?,
                Limit::TeamDay => own.per_day?,
            };
            let period = limit.period().map(|it| gateway.zone.label(it, self.now())).unwrap_or_default();
            let used = match limit {
                Limit::Run => run.total_usage(),
                _ if limit.is_gateways() => self.totals.of_gateway(&period),
                _ => self.totals.of_team(&run.team, &period),
            };
            let until = limit.period().and_then(|it| gateway.zone.end_of(it, self.now()));
            Some(Gauge { limit, spent: used.cost, most, period, until })
        })
    }

    /// The limits that keep a live run from its next turn.
    pub fn limits_reached(&self, run: RunId) -> impl Iterator<Item = Gauge> {
        let run = &self.runs[&run];
        let is_waived =
            |gauge: &Gauge| run.waivers.iter().any(|it| *it == (gauge.limit, gauge.period.clone()));
        self.gauges(run).filter(move |gauge| gauge.spent >= gauge.most && !is_waived(gauge))
    }

    /// Whether a live run's cost is worth waiting for and telling. Mostly it is not, where no prices are reported.
    pub fn expects_a_price(&self, run: RunId) -> bool {
        let (teams, run) = (self.config.teams, &self.runs[&run]);
        let month = self.totals.of_team(&run.team, &teams.budget.zone.label(Period::Month, self.now()));
        let is_watched = run.occasion.is_some() || self.gauges(run).next().is_some();
        teams.is_metered || is_watched || run.total_usage().plus(month).has_a_price()
    }

    /// Whether no limit of any kind keeps a live run from its next turn.
    pub fn may_spend(&self, run: RunId) -> bool {
        self.runs[&run].pause.is_none()
            && self.can_afford_turn(run)
            && self.limits_reached(run).next().is_none()
    }
}
