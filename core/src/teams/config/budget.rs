//! What runs, teams and the gateway may spend.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::spec::BudgetSpec;
use super::validate::Validator;
use crate::base::calendar::Zone;
use crate::base::money::Money;
use crate::feature::Findings;

/// A team's.
#[derive(Clone, Copy, Default)]
pub(crate) struct Budget {
    /// As written: None is the allowance, and 0 is no limit. The same holds for the next.
    pub max_turns: Option<u64>,
    pub max_tokens: Option<u64>,
    pub max_usd: Option<Money>,
    pub per_day: Option<Money>,
    pub per_month: Option<Money>,
    /// What is written directly in the team.
    pub outer: BudgetSpec,
    /// What is written under `workflow`.
    pub inner: BudgetSpec,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct GatewayBudgetSpec {
    /// The US dollars that all teams together may spend in a day. Their runs then pause and ask, as at a team's
    /// own limit. A turn counts in the day in which it ends. Default: no limit.
    per_day: Option<f64>,
    /// The same for a calendar month. Default: no limit.
    per_month: Option<f64>,
    /// The time zone in which days and months turn, for the teams' own budgets too. Default: the host's
    /// `agents.defaults.userTimezone`, or UTC.
    timezone: Option<String>,
}

#[derive(Default)]
pub(crate) struct GatewayBudget {
    pub per_day: Option<Money>,
    pub per_month: Option<Money>,
    pub zone: Zone,
}

impl GatewayBudget {
    pub fn unlimited(host: Option<&Value>) -> Self {
        Self { zone: zone_of_host(host), ..Self::default() }
    }

    pub fn validate(spec: GatewayBudgetSpec, host: Option<&Value>, findings: &mut Findings<'_>) -> Self {
        let zone = spec.timezone.map(|name| findings.check("budget.timezone", Zone::named(&name)));
        Self {
            per_day: findings.check("budget.per_day", amount(spec.per_day)),
            per_month: findings.check("budget.per_month", amount(spec.per_month)),
            zone: zone.unwrap_or_else(|| zone_of_host(host)),
        }
    }
}

pub(super) fn zone_of_host(host: Option<&Value>) -> Zone {
    let name = host.and_then(|host| host["agents"]["defaults"]["userTimezone"].as_str());
    name.and_then(|name| Zone::named(name).ok()).unwrap_or_default()
}

/// 0 could mean no limit, as it does for turns, or no spending. A wrong guess would cost money.
fn amount(usd: Option<f64>) -> Result<Option<Money>, String> {
    let checked = |usd| Money::from_usd(usd).filter(|amount| *amount > Money::ZERO);
    let why = "Give an amount of US dollars above 0, such as 2.5. For no limit, leave it out.";
    usd.map(|usd| checked(usd).ok_or(why.to_owned())).transpose()
}

impl Validator<'_> {
    /// A team's `budget` and its `workflow.budget` are the same thing.
    pub(super) fn budget(&mut self, outer: BudgetSpec, inner: BudgetSpec) -> Budget {
        let mut money = |key: &str, outer: Option<f64>, inner: Option<f64>| {
            let at = if inner.is_some() { format!("workflow.budget.{key}") } else { format!("budget.{key}") };
            let usd = self.either(key, outer, inner);
            self.accept(&at, amount(usd)).flatten()
        };
        Budget {
            max_usd: money("max_usd", outer.max_usd, inner.max_usd),
            per_day: money("per_day", outer.per_day, inner.per_day),
            per_month: money("per_month", outer.per_month, inner.per_month),
            max_turns: self.either("max_turns", outer.max_turns, inner.max_turns),
            max_tokens: self.either("max_tokens", outer.max_tokens, inner.max_tokens),
            outer,
            inner,
        }
    }

    fn either<T: PartialEq>(&mut self, key: &str, outer: Option<T>, inner: Option<T>) -> Option<T> {
        if outer.is_some() && inner.is_some() && outer != inner {
            self.error(
                &format!("workflow.budget.{key}"),
                format!("It contradicts the team's budget.{key}. Keep one of them."),
            );
        }
        inner.or(outer)
    }
}
