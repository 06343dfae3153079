//! Exact amounts and durations, as programs send them.
//!
//! An amount must never pass through a float, where rounding could put it under a threshold.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::wire::Scalar;
use crate::base::excerpt;

/// An exact decimal in the owner's own unit, from 0 to 10^12.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Amount(Decimal);

/// Why a text is not an amount.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AmountError {
    /// It is not a number.
    #[error("`{0}` is not an amount: write a number such as 50 or 12.50")]
    NotANumber(String),
    /// Its separator could mark thousands or decimals.
    #[error("`{0}` could mean {1} or {2}: write the one you mean")]
    Ambiguous(String, String, String),
    /// It is negative or too large.
    #[error("`{0}` is out of range: use 0 to {1}")]
    OutOfRange(String, u64),
}

impl Amount {
    pub(crate) const ZERO: Self = Self(Decimal::ZERO);
    /// The largest single amount.
    pub(crate) const LIMIT: u64 = 1_000_000_000_000;

    pub(crate) fn whole(n: u64) -> Self {
        Self(n.into())
    }

    /// The amount as an integer, unless it has a fraction or is too large.
    pub(crate) fn to_whole(self) -> Option<u32> {
        if !self.0.is_integer() {
            return None;
        }
        self.0.try_into().ok()
    }

    pub(crate) fn to_decimal(self) -> Decimal {
        self.0
    }

    /// The duration of this many seconds.
    pub(crate) fn to_duration(self) -> Option<std::time::Duration> {
        let seconds: f64 = self.0.try_into().ok()?;
        std::time::Duration::try_from_secs_f64(seconds).ok()
    }

    /// Adds two amounts. The sum may pass the limit on single amounts.
    pub(crate) fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0).normalize())
    }

    /// Multiplies two amounts, unless the product would pass the limit.
    pub(crate) fn times(self, scale: Self) -> Option<Self> {
        let product = Self(self.0.checked_mul(scale.0)?.normalize());
        if product > Self::whole(Self::LIMIT) {
            return None;
        }
        Some(product)
    }

    /// A round amount over this one and not over `end`, to show as an example.
    pub(crate) fn just_over(self, end: Self) -> Self {
        self.plus(Self::whole(1)).min(end)
    }

    /// Reads a plain or scientific number from 0 to `limit`.
    fn read_up_to(text: &str, limit: u64) -> Result<Self, AmountError> {
        let text = text.trim();
        let parsed = if text.contains(['e', 'E']) {
            Decimal::from_scientific(text)
        } else {
            Decimal::from_str_exact(text)
        };
        let Ok(number) = parsed else {
            let quoted = excerpt(text).into_owned();
            // `1e40` overflows a decimal, and calling it "not a number" would hide the real fault.
            if is_number_beyond(text, limit) {
                return Err(AmountError::OutOfRange(quoted, limit));
            }
            return Err(AmountError::NotANumber(quoted));
        };
        if number < Decimal::ZERO || number > Decimal::from(limit) {
            return Err(AmountError::OutOfRange(excerpt(text).into_owned(), limit));
        }
        Ok(Self(number.normalize()))
    }
}

/// Whether the text is a finite number whose magnitude is over the limit. It only chooses a message.
fn is_number_beyond(text: &str, limit: u64) -> bool {
    text.parse::<f64>()
        .is_ok_and(|number| number.is_finite() && number.abs() > limit as f64)
}

impl FromStr for Amount {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        Self::read_up_to(text, Self::LIMIT)
    }
}

impl std::iter::Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Self::plus)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::Number::from_str(&self.to_string())
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Scalar(text) = Scalar::deserialize(deserializer)?;
        text.parse().map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Amount {
    fn schema_name() -> Cow<'static, str> {
        "Amount".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "number", "minimum": 0 })
    }
}

/// How long a step runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
pub struct Minutes(pub Amount);

impl Minutes {
    /// The longest duration that a step may state.
    const LIMIT: u64 = 1_000_000;
}

impl FromStr for Minutes {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        Amount::read_up_to(text, Self::LIMIT).map(Self)
    }
}

impl fmt::Display for Minutes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'de> Deserialize<'de> for Minutes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Scalar(text) = Scalar::deserialize(deserializer)?;
        text.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_numbers_never_pass_through_a_float() {
        let amount = |json| serde_json::from_str::<Amount>(json).unwrap();
        assert_eq!(amount("0.1").plus(amount("\"0.2\"")), amount("0.3"));
        assert!(amount("50.000000000000000001") > amount("5e1"));
        assert_eq!(serde_json::to_string(&amount("12.50")).unwrap(), "12.5");
    }
}
