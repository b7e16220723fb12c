//! The limits on money.

use serde::{Deserialize, Serialize};

use crate::base::calendar::Period;

/// Those that hold a run up for longest come first.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Limit {
    Run,
    GatewayMonth,
    TeamMonth,
    GatewayDay,
    TeamDay,
}

impl Limit {
    pub const ALL: [Self; 5] =
        [Self::Run, Self::GatewayMonth, Self::TeamMonth, Self::GatewayDay, Self::TeamDay];

    pub fn period(self) -> Option<Period> {
        match self {
            Self::Run => None,
            Self::GatewayMonth | Self::TeamMonth => Some(Period::Month),
            Self::GatewayDay | Self::TeamDay => Some(Period::Day),
        }
    }

    pub fn is_gateways(self) -> bool {
        matches!(self, Self::GatewayMonth | Self::GatewayDay)
    }

    /// Its key in the config.
    pub fn key(self) -> &'static str {
        match self {
            Self::Run => "workflow.budget.max_usd",
            Self::GatewayMonth => "budget.per_month",
            Self::TeamMonth => "workflow.budget.per_month",
            Self::GatewayDay => "budget.per_day",
            Self::TeamDay => "workflow.budget.per_day",
        }
    }
}
