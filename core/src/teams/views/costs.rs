//! What the teams have cost.

use std::collections::BTreeSet;

use crate::base::calendar::Period;
use crate::base::money::Money;
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::base::text::quoted;
use crate::base::time::Timestamp;
use crate::protocol::view;
use crate::teams::context::World;
use crate::teams::prompts::costs::price;
use crate::teams::terms::Usage;

pub(super) fn cost_view(used: Usage) -> view::Cost {
    view::Cost {
        turns: used.turns,
        tokens: used.tokens,
        cached_tokens: used.cached_tokens,
        usd: used.known_cost().map(Money::usd),
        unpriced_turns: used.unpriced_turns(),
        text: price(used),
    }
}

/// `now` is for a caller whose engine's clock has stopped.
pub(crate) fn view_costs(
    world: &World<'_>,
    month: Option<&str>,
    now: Option<Timestamp>,
) -> Result<view::Costs> {
    let (teams, now) = (world.config.teams, now.unwrap_or(world.now()));
    let (gateway, zone) = (&teams.budget, &teams.budget.zone);
    let month = month.map_or_else(|| zone.label(Period::Month, now), |month| month.trim().to_owned());
    if month.len() != 7 || Timestamp::from_iso(&format!("{month}-01")).is_none() {
        refuse!(Invalid, "{} is not a month, such as 2027-01.", quoted(&month));
    }
    let today = Some(zone.label(Period::Day, now)).filter(|today| today.starts_with(&month));
    let spending =
        |used: &dyn Fn(&str) -> Usage, per_day: Option<Money>, per_month: Option<Money>| view::Spending {
            month: cost_view(used(&month)),
            today: today.as_deref().map(used).map(cost_view),
            per_day: per_day.map(Money::usd),
            per_month: per_month.map(Money::usd),
        };
    let of_team = |name: &Name| {
        let budget = teams.get(name).map(|team| team.workflow.budget).unwrap_or_default();
        let members = world.totals.get(&(name.clone(), month.clone())).into_iter().flat_map(|it| &it.members);
        let members =
            members.map(|(name, used)| view::MemberCost { member: name.to_string(), cost: cost_view(*used) });
        let spending =
            spending(&|period| world.totals.of_team(name, period), budget.per_day, budget.per_month);
        view::TeamCosts { team: name.to_string(), spending, members: members.collect() }
    };
    let others =
        world.totals.in_period(&month).map(|total| &total.team).filter(|name| teams.get(name).is_none());
    let months =
        world.totals.rows().filter(|total| !total.members.is_empty()).map(|total| total.period.clone());
    Ok(view::Costs {
        timezone: zone.name().to_owned(),
        gateway: spending(&|period| world.totals.of_gateway(period), gateway.per_day, gateway.per_month),
        teams: teams.valid.iter().map(|team| &team.name).chain(others).map(of_team).collect(),
        months: BTreeSet::from_iter(months).into_iter().collect(),
        month: month.clone(),
    })
}
