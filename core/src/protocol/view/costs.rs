//! Views of what turns have cost.

use serde::{Deserialize, Serialize};

/// What some turns have used. Those under way are not in it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "CostView"))]
#[non_exhaustive]
pub struct Cost {
    /// How many turns.
    pub turns: u64,
    /// Their tokens, the cached ones included.
    pub tokens: u64,
    /// The tokens that were read from a provider's cache.
    pub cached_tokens: u64,
    /// In US dollars, as far as it is known. None if nothing is known.
    pub usd: Option<f64>,
    /// The turns whose price is unknown, in whole or in part.
    pub unpriced_turns: u64,
    /// The price in words: `$0.42`, `at least $0.42` or `unknown`.
    pub text: String,
}

/// What the teams have cost in a month.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "CostsView"))]
#[non_exhaustive]
pub struct Costs {
    /// Such as `2027-01`.
    pub month: String,
    /// The time zone in which days and months turn.
    pub timezone: String,
    /// All teams together.
    pub gateway: Spending,
    /// The configured teams, and any other that has had a turn in the month.
    pub teams: Vec<TeamCosts>,
    /// The months that have had a turn, oldest first.
    pub months: Vec<String>,
}

/// What was spent, and what may be.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SpendingView"))]
#[non_exhaustive]
pub struct Spending {
    /// In the month.
    pub month: Cost,
    /// None unless the month is this one.
    pub today: Option<Cost>,
    /// The budget for a day as it is now, in US dollars.
    pub per_day: Option<f64>,
    /// The same for a month.
    pub per_month: Option<f64>,
}

/// One team's part of [`Costs`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct TeamCosts {
    /// Its name.
    pub team: String,
    /// The whole team's.
    pub spending: Spending,
    /// Each member's in the month. Spawned members are together, as `(spawned)`.
    pub members: Vec<MemberCost>,
}

/// One member's part of [`TeamCosts`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct MemberCost {
    /// Its name.
    pub member: String,
    /// What it has used.
    pub cost: Cost,
}
