//! Money, in words. An unknown price is never shown as nothing.

use crate::base::calendar::Period;
use crate::base::ids::RunId;
use crate::base::money::Money;
use crate::base::name::Name;
use crate::base::text::{count, list};
use crate::chat::WEBCHAT;
use crate::chat::rights::Asker;
use crate::protocol::Origin;
use crate::teams::config::Team;
use crate::teams::context::{Gauge, World};
use crate::teams::runs::Run;
use crate::teams::terms::{Limit, Usage};

/// `$0.42`, `at least $0.42` or `unknown`.
pub(crate) fn price(used: Usage) -> String {
    match used.known_cost() {
        None => "unknown".to_owned(),
        Some(cost) if used.unpriced_turns() > 0 => format!("at least {cost}"),
        Some(cost) => cost.to_string(),
    }
}

/// `$0.42 (6 turns, 81000 tokens, 60000 of them cached)`.
pub(crate) fn bill(used: Usage) -> String {
    let mut parts = vec![count(used.turns as usize, "turn"), format!("{} tokens", used.tokens)];
    parts.extend((used.cached_tokens > 0).then(|| format!("{} of them cached", used.cached_tokens)));
    let unpriced = Some(used.unpriced_turns()).filter(|turns| *turns > 0 && used.known_cost().is_some());
    parts.extend(unpriced.map(|turns| format!("no price for {}", count(turns as usize, "turn"))));
    format!("{} ({})", price(used), parts.join(", "))
}

/// What each member has used in the turns that are over.
pub(crate) fn ended_turns<'r>(world: &World<'_>, run: &'r Run) -> Vec<(&'r Name, Usage)> {
    let ended = |(name, used): (&'r Name, &Usage)| {
        let running = world.sessions.turns_of(run.id, name).len() as u64;
        (name, Usage { turns: used.turns.saturating_sub(running), ..*used })
    };
    run.usage.iter().map(ended).collect()
}

pub(crate) fn all_ended_turns(world: &World<'_>, run: &Run) -> Usage {
    ended_turns(world, run).into_iter().fold(Usage::default(), |sum, (_, used)| sum.plus(used))
}

/// None if the host has reported nothing at all.
pub(crate) fn if_reported(used: Usage) -> Option<Usage> {
    (used.tokens > 0 || used.has_a_price()).then_some(used)
}

pub(super) fn run_line(world: &World<'_>, run: &Run) -> Option<String> {
    let all = Some(all_ended_turns(world, run)).filter(|all| all.turns > 0)?;
    let members = ended_turns(world, run).into_iter().filter(|(_, used)| used.turns > 0);
    let shares = list(members.map(|(name, used)| format!("{name} {}", price(used))));
    let shares = all.known_cost().filter(|_| run.usage.len() > 1).map(|_| format!(" By member: {shares}."));
    Some(format!("Cost: {}.{}", bill(all), shares.unwrap_or_default()))
}

/// What these teams have spent today and this month, and the gateway if that is more. It is for the owner alone.
pub(crate) fn period_lines<'t>(
    world: &World<'_>,
    asker: Asker<'_>,
    teams: impl Iterator<Item = &'t Team>,
) -> Vec<String> {
    let gateway = &world.config.teams.budget;
    let month = gateway.zone.label(Period::Month, world.now());
    let says_more =
        gateway.per_day.or(gateway.per_month).is_some() || world.totals.in_period(&month).count() > 1;
    let all = teams.map(Some).chain(says_more.then_some(None));
    all.filter(|_| asker.keeps_gateway()).filter_map(|team| period_line(world, team)).collect()
}

fn period_line(world: &World<'_>, team: Option<&Team>) -> Option<String> {
    let gateway = &world.config.teams.budget;
    let used = |period| {
        let label = gateway.zone.label(period, world.now());
        team.map_or_else(|| world.totals.of_gateway(&label), |team| world.totals.of_team(&team.name, &label))
    };
    let (per_day, per_month) = team.map_or((gateway.per_day, gateway.per_month), |team| {
        (team.workflow.budget.per_day, team.workflow.budget.per_month)
    });
    let part = |period, most: Option<Money>| {
        price(used(period)) + &most.map(|it| format!(" of {it}")).unwrap_or_default()
    };
    let has_figures = if_reported(used(Period::Month)).is_some() || per_day.or(per_month).is_some();
    let who = team.map_or("all teams".to_owned(), |team| team.name.to_string());
    has_figures.then(|| {
        format!(
            "Cost of {who}: {} today, and {} this month.",
            part(Period::Day, per_day),
            part(Period::Month, per_month)
        )
    })
}

/// What is said of a run is read by its whole chat, whoever started it.
pub(super) fn is_for_owner_alone(world: &World<'_>, to: &Origin) -> bool {
    let is_group = to.group.unwrap_or_else(|| to.channel.as_ref().is_some_and(|it| it != WEBCHAT));
    !is_group && world.config.asker(to).keeps_gateway()
}

/// Others than the owner are told shares, and not what the gateway spends.
fn standing(world: &World<'_>, to: &Origin, team: &Name, gauge: &Gauge) -> String {
    let (who, whose) = match gauge.limit {
        Limit::Run => ("It has".to_owned(), "its budget"),
        limit if limit.is_gateways() => ("The teams have".to_owned(), "their budget"),
        _ => (format!("Team {team} has"), "its budget"),
    };
    let period = gauge.limit.period().map_or("", |period| match period {
        Period::Day => " for the day",
        Period::Month => " for the month",
    });
    let shows_amounts = gauge.limit == Limit::Run || is_for_owner_alone(world, to);
    let amounts = if shows_amounts { format!(": {} of {}", gauge.spent, gauge.most) } else { String::new() };
    let percent = gauge.spent.percent_of(gauge.most);
    format!("{who} used {percent}% of {whose}{period}{amounts} ({}).", gauge.limit.key())
}

pub(crate) fn warning(world: &World<'_>, to: &Origin, team: &Name, gauge: &Gauge) -> String {
    format!("{} At the limit, work pauses.", standing(world, to, team, gauge))
}

pub(super) fn paused_at(world: &World<'_>, run: &Run, gauge: &Gauge) -> String {
    let (id, standing) = (run.id, standing(world, &run.origin, &run.team, gauge));
    match gauge.until {
        Some(until) => format!(
            "{standing} The run is paused until {}, or until the budget is raised. The owner's /team resume {id} lets it go on now, and /team stop {id} ends it.",
            world.config.teams.budget.zone.show(until)
        ),
        None => format!(
            "{standing} It is paused. /team resume {id} lets it spend as much again, and /team stop {id} ends it."
        ),
    }
}

pub(crate) fn let_past(team: &Team, run: RunId, lifted: &[Gauge]) -> String {
    let sentence = |gauge: &Gauge| match team.workflow.budget.max_usd.filter(|_| gauge.limit == Limit::Run) {
        Some(more) => format!(" It asks again after {more} more."),
        None => format!(" {} does not hold it in {}.", gauge.limit.key(), gauge.period),
    };
    format!("{} {run} goes on.{}", team.name, String::from_iter(lifted.iter().map(sentence)))
}
