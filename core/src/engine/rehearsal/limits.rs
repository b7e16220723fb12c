//! Every budget and timeout that binds a team's runs, as one list that can be read and written.

use super::key_in;
use crate::base::money::Money;
use crate::base::shape::join;
use crate::base::time::seconds_to_ms;
use crate::engine::config::Config;
use crate::teams::Team;

/// Stands for no limit where a key has no such value. No clock overflows with it.
const A_YEAR_MS: u64 = 365 * 86_400_000;

/// What a [`Limit`] bounds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LimitKind {
    /// A run's turns.
    Turns,
    /// A run's tokens.
    Tokens,
    /// The dollars of a run, a day or a month.
    Dollars,
    /// The seconds of a run.
    RunTime,
    /// The seconds of a turn.
    TurnTime,
    /// The seconds until a teammate answers.
    ReplyTime,
    /// The seconds of a command.
    CommandTime,
}

/// A budget or a timeout.
#[derive(Debug, Clone, PartialEq)]
pub struct Limit {
    /// What it bounds.
    pub kind: LimitKind,
    /// Its full key.
    pub key: String,
    /// Another key that has the same limit, as a budget may stand in two places.
    pub twin: Option<String>,
    /// In its kind's unit. None if it bounds nothing.
    pub value: Option<f64>,
}

enum Slot<'c> {
    /// Unset and 0 differ, but neither is a limit that the operator chose.
    Whole(&'c mut Option<u64>),
    Money(&'c mut Option<Money>),
    OptionalMs(&'c mut Option<u64>),
    Ms(&'c mut u64),
}

impl Slot<'_> {
    fn get(&self) -> Option<f64> {
        match self {
            Self::Whole(count) => count.filter(|count| *count > 0).map(|count| count as f64),
            Self::Money(money) => money.map(Money::usd),
            Self::OptionalMs(ms) => ms.map(|ms| ms as f64 / 1000.0),
            Self::Ms(ms) => Some(**ms as f64 / 1000.0),
        }
    }

    fn set(self, value: Option<f64>) {
        let whole = value.map(|value| value as u64);
        match self {
            Self::Whole(count) => *count = count.map(|_| whole.unwrap_or(0)),
            Self::Money(money) => *money = value.and_then(Money::from_usd),
            Self::OptionalMs(ms) => *ms = whole.map(seconds_to_ms),
            Self::Ms(ms) => *ms = whole.map_or(A_YEAR_MS, seconds_to_ms),
        }
    }
}

/// The limits that are in force, each once.
pub fn limits(config: &mut Config, team: usize) -> Vec<Limit> {
    let own = &config.teams.valid[team];
    let doubled = Vec::from_iter(doubled(own).map(|name| {
        (key_in(own, &format!("budget.{name}")), key_in(own, &format!("workflow.budget.{name}")))
    }));
    let mut limits: Vec<Limit> = Vec::new();
    for (kind, key, slot) in slots(config, team) {
        if slot.get().is_some() && limits.iter().all(|limit| limit.key != key) {
            let twin = doubled.iter().find(|(outer, _)| *outer == key).map(|(_, inner)| inner.clone());
            limits.push(Limit { kind, key, twin, value: slot.get() });
        }
    }
    limits
}

/// The budgets that are written both directly in the team and under `workflow`.
fn doubled(team: &Team) -> impl Iterator<Item = &'static str> {
    let (outer, inner) = (team.workflow.budget.outer, team.workflow.budget.inner);
    let keys = [
        ("max_turns", outer.max_turns.and(inner.max_turns).is_some()),
        ("max_tokens", outer.max_tokens.and(inner.max_tokens).is_some()),
        ("max_usd", outer.max_usd.and(inner.max_usd).is_some()),
        ("per_day", outer.per_day.and(inner.per_day).is_some()),
        ("per_month", outer.per_month.and(inner.per_month).is_some()),
    ];
    keys.into_iter().filter_map(|(name, is_doubled)| is_doubled.then_some(name))
}

/// Gives those of a team's [`limits`] other values.
pub fn set_limits(config: &mut Config, team: usize, limits: &[Limit]) {
    for (_, key, slot) in slots(config, team) {
        if let Some(limit) = limits.iter().find(|limit| limit.key == key) {
            slot.set(limit.value);
        }
    }
}

/// One key may have several slots, since stages copy the team's gate.
fn slots(config: &mut Config, team: usize) -> Vec<(LimitKind, String, Slot<'_>)> {
    use LimitKind::{CommandTime, Dollars, ReplyTime, RunTime, Tokens, TurnTime, Turns};
    let (gateway, team) = (&mut config.teams.budget, &mut config.teams.valid[team]);
    let prefix = key_in(team, "");
    let key = |path: &str| format!("{prefix}{path}");
    let (workflow, outer) = (&mut team.workflow, |is_outer| if is_outer { "" } else { "workflow." });
    let (written, budget) = (workflow.budget.outer, &mut workflow.budget);
    let of_budget = |name: &str, is_outer: bool| key(&format!("{}budget.{name}", outer(is_outer)));
    let mut slots = vec![
        (Turns, of_budget("max_turns", written.max_turns.is_some()), Slot::Whole(&mut budget.max_turns)),
        (Tokens, of_budget("max_tokens", written.max_tokens.is_some()), Slot::Whole(&mut budget.max_tokens)),
        (Dollars, of_budget("max_usd", written.max_usd.is_some()), Slot::Money(&mut budget.max_usd)),
        (Dollars, of_budget("per_day", written.per_day.is_some()), Slot::Money(&mut budget.per_day)),
        (Dollars, of_budget("per_month", written.per_month.is_some()), Slot::Money(&mut budget.per_month)),
        (Dollars, "budget.per_day".to_owned(), Slot::Money(&mut gateway.per_day)),
        (Dollars, "budget.per_month".to_owned(), Slot::Money(&mut gateway.per_month)),
        (RunTime, key("workflow.timeout"), Slot::Whole(&mut workflow.timeout_seconds)),
        (TurnTime, key("workflow.task_timeout"), Slot::OptionalMs(&mut workflow.task_timeout_ms)),
        (ReplyTime, key("workflow.reply_timeout"), Slot::Ms(&mut workflow.reply_timeout_ms)),
    ];
    let of_team = key("workflow.gates.COMPLETED.verify_timeout");
    for verify in workflow.gates.values_mut().filter_map(|gate| gate.verify.as_mut()) {
        slots.push((CommandTime, of_team.clone(), Slot::Ms(&mut verify.timeout_ms)));
    }
    for stage in &mut workflow.stages {
        if let Some(run) = &mut stage.run {
            let key = key(&join(&stage.path, "run_timeout"));
            slots.push((CommandTime, key, Slot::Ms(&mut run.timeout_ms)));
        }
        let Some(gate) = &mut stage.gate else { continue };
        if let Some(verify) = &mut gate.verify {
            let own = key(&format!("{}.gate.verify_timeout", stage.path));
            let key = if gate.has_teams_verify { of_team.clone() } else { own };
            slots.push((CommandTime, key, Slot::Ms(&mut verify.timeout_ms)));
        }
    }
    for project in &mut team.projects {
        let key = join(&join("projects", project.name.as_str()), "timeout");
        let verify = project.verify.as_mut().map(|verify| &mut verify.timeout_ms);
        let both = verify.into_iter().chain([&mut project.furnishing.timeout_ms]);
        slots.extend(both.map(|ms| (CommandTime, key.clone(), Slot::Ms(ms))));
    }
    slots
}
