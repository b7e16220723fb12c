//! What turns have used.

use serde::{Deserialize, Serialize};

use crate::base::money::Money;

/// What the host reports of one turn.
#[derive(Clone, Copy, Default)]
pub(crate) struct Charge {
    pub tokens: u64,
    pub cached_tokens: u64,
    /// None if the price is unknown.
    pub cost: Option<Money>,
    /// The cost is for a part of the turn.
    pub is_partial: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub turns: u64,
    pub tokens: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cached_tokens: u64,
    /// As far as it is known.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cost: Money,
    /// The turns whose whole cost is known.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub priced_turns: u64,
    /// The turns that an outage ended, which no budget counts.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub lost_turns: u64,
}

pub(crate) fn is_zero<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Usage {
    pub const ONE_TURN: Self =
        Self { turns: 1, tokens: 0, cached_tokens: 0, cost: Money::ZERO, priced_turns: 0, lost_turns: 0 };

    pub fn plus(self, other: Self) -> Self {
        Self {
            turns: self.turns + other.turns,
            tokens: self.tokens.saturating_add(other.tokens),
            cached_tokens: self.cached_tokens.saturating_add(other.cached_tokens),
            cost: self.cost.plus(other.cost),
            priced_turns: self.priced_turns + other.priced_turns,
            lost_turns: self.lost_turns + other.lost_turns,
        }
    }

    pub fn counted_turns(self) -> u64 {
        self.turns.saturating_sub(self.lost_turns)
    }

    /// A turn that an outage ended may be known to be free though the host reports no prices.
    pub fn has_a_price(self) -> bool {
        self.cost > Money::ZERO || self.priced_turns > self.lost_turns
    }

    pub fn unpriced_turns(self) -> u64 {
        self.turns.saturating_sub(self.priced_turns)
    }

    /// None if all that it may have cost is unknown.
    pub fn known_cost(self) -> Option<Money> {
        (self.cost > Money::ZERO || self.unpriced_turns() == 0).then_some(self.cost)
    }
}

/// The turn itself is counted apart, since its report may never come.
impl From<Charge> for Usage {
    fn from(Charge { tokens, cached_tokens, cost, is_partial }: Charge) -> Self {
        Self {
            tokens,
            cached_tokens,
            cost: cost.unwrap_or_default(),
            priced_turns: (cost.is_some() && !is_partial).into(),
            ..Self::default()
        }
    }
}
