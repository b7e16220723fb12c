//! Amounts of US dollars.

use std::fmt;

use serde::{Deserialize, Serialize};

const PER_DOLLAR: f64 = 1e9;

/// Billionths of a dollar, so that sums are exact and a cheap model's turn is not rounded to nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Money(u64);

impl Money {
    pub const ZERO: Self = Self(0);

    /// None for what is no amount, such as a negative number.
    pub fn from_usd(usd: f64) -> Option<Self> {
        (usd.is_finite() && usd >= 0.0).then(|| Self((usd * PER_DOLLAR).round() as u64))
    }

    pub fn usd(self) -> f64 {
        self.0 as f64 / PER_DOLLAR
    }

    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    /// Rounded down.
    pub fn percent_of(self, whole: Self) -> u128 {
        u128::from(self.0) * 100 / u128::from(whole.0.max(1))
    }
}

/// Cents, or for less than ten of those, two digits that are not zero.
impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = self.0.checked_ilog10().map_or(2, |size| 10_u32.saturating_sub(size).clamp(2, 9));
        let digits = format!("{:.*}", decimals as usize, self.usd());
        let cents_end = digits.find('.').map_or(digits.len(), |point| point + 3);
        write!(f, "${}{}", &digits[..cents_end], digits[cents_end..].trim_end_matches('0'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_amount_above_zero_is_shown_as_zero() {
        let shown = [0.0, 1e-9, 0.000_312, 0.05, 0.0549, 0.5, 1234.567]
            .map(|usd| Money::from_usd(usd).unwrap().to_string());
        assert_eq!(shown, ["$0.00", "$0.000000001", "$0.00031", "$0.05", "$0.055", "$0.50", "$1234.57"]);
    }
}
