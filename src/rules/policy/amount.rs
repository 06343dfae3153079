//! Exact amounts and durations, as programs send them and as people write them.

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

const CURRENCIES: &[&str] = &[
    "us$", "$", "€", "£", "¥", "₹", "usd", "eur", "gbp", "jpy", "chf", "cad", "aud", "nzd", "cny",
    "inr", "sek", "nok", "dkk", "pln", "czk", "brl", "mxn", "sgd", "hkd", "krw", "zar", "dollars",
    "euros", "pounds",
];

impl Amount {
    pub(crate) const ZERO: Self = Self(Decimal::ZERO);
    pub(crate) const LIMIT: u64 = 1_000_000_000_000;

    pub(crate) fn whole(n: u64) -> Self {
        Self(n.into())
    }

    pub(crate) fn to_whole(self) -> Option<u32> {
        self.0
            .is_integer()
            .then(|| self.0.try_into().ok())
            .flatten()
    }

    pub(crate) fn to_decimal(self) -> Decimal {
        self.0
    }

    /// As a number of seconds.
    pub(crate) fn to_duration(self) -> Option<std::time::Duration> {
        std::time::Duration::try_from_secs_f64(self.0.try_into().ok()?).ok()
    }

    /// A sum may pass the limit on single amounts.
    pub(crate) fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0).normalize())
    }

    /// None past the limit on amounts.
    pub(crate) fn times(self, scale: Self) -> Option<Self> {
        self.0
            .checked_mul(scale.0)
            .map(|product| Self(product.normalize()))
            .filter(|product| *product <= Self::whole(Self::LIMIT))
    }

    /// A round amount over this one and not over `end`, to show as an example.
    pub(crate) fn just_over(self, end: Self) -> Self {
        self.plus(Self::whole(1)).min(end)
    }

    /// Reads an amount as a person writes it: `$50`, `50 USD`, `1,000.50`.
    pub(crate) fn read_written(text: &str) -> Result<Self, AmountError> {
        let lower = text.trim().to_lowercase();
        let bare = CURRENCIES
            .iter()
            .find_map(|sign| lower.strip_prefix(sign))
            .unwrap_or(&lower);
        let bare = CURRENCIES
            .iter()
            .find_map(|sign| bare.strip_suffix(sign))
            .unwrap_or(bare)
            .trim();
        let ambiguous = |mark: char| {
            let as_decimal = bare
                .replace(if mark == ',' { '.' } else { ',' }, "")
                .replace(mark, ".");
            let as_decimal = as_decimal
                .parse::<Self>()
                .map_or(as_decimal, |amount| amount.to_string());
            AmountError::Ambiguous(
                excerpt(text).into_owned(),
                as_decimal,
                bare.replace([',', '.'], ""),
            )
        };
        let digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        let leads = |part: &str| digits(part) && part.len() <= 3 && !part.starts_with('0');

        let (whole, fraction) = bare.split_once('.').unwrap_or((bare, "0"));
        let mut groups = whole.split(|c: char| c == ',' || c == '\'' || c.is_whitespace());
        let grouped = groups.next().is_some_and(leads)
            && groups.all(|group| digits(group) && group.len() == 3);
        if grouped
            && leads(whole)
            && digits(fraction)
            && fraction.len() == 3
            && fraction.ends_with('0')
        {
            // Nobody pads a price to three places, but half of Europe writes thousands so.
            Err(ambiguous('.'))
        } else if grouped && digits(fraction) {
            format!(
                "{}.{fraction}",
                whole.replace(|c: char| !c.is_ascii_digit(), "")
            )
            .parse()
        } else if bare.matches(',').count() == 1 && bare.split([',', '.']).all(digits) {
            Err(ambiguous(','))
        } else {
            bare.parse().map_err(|error| match error {
                AmountError::NotANumber(_) => AmountError::NotANumber(excerpt(text).into_owned()),
                other => other,
            })
        }
    }

    fn read_up_to(text: &str, limit: u64) -> Result<Self, AmountError> {
        let text = text.trim();
        let out_of_range = || AmountError::OutOfRange(excerpt(text).into_owned(), limit);
        let exact = if text.contains(['e', 'E']) {
            Decimal::from_scientific
        } else {
            Decimal::from_str_exact
        };
        match exact(text) {
            Ok(number) if number < Decimal::ZERO || number > limit.into() => Err(out_of_range()),
            Ok(number) => Ok(Self(number.normalize())),
            Err(_)
                if text
                    .parse::<f64>()
                    .is_ok_and(|n| n.is_finite() && n.abs() > limit as f64) =>
            {
                Err(out_of_range())
            }
            Err(_) => Err(AmountError::NotANumber(excerpt(text).into_owned())),
        }
    }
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
        Scalar::deserialize(deserializer)?
            .0
            .parse()
            .map_err(serde::de::Error::custom)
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

impl FromStr for Minutes {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        Amount::read_up_to(text, 1_000_000).map(Self)
    }
}

impl fmt::Display for Minutes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'de> Deserialize<'de> for Minutes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Scalar::deserialize(deserializer)?
            .0
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(text: &str) -> String {
        Amount::read_written(text)
            .map_or_else(|error| error.to_string(), |amount| amount.to_string())
    }

    #[test]
    fn written_amounts_keep_their_value() {
        for (text, value) in [
            ("$50", "50"),
            ("50 USD", "50"),
            ("EUR 12.50", "12.5"),
            ("1,000", "1000"),
            ("1\u{a0}000", "1000"),
            ("$1,234,567.89", "1234567.89"),
            ("0.125", "0.125"),
            ("0", "0"),
        ] {
            assert_eq!(written(text), value, "{text}");
        }
    }

    #[test]
    fn an_amount_with_two_readings_names_both() {
        assert_eq!(
            written("1,50"),
            "`1,50` could mean 1.5 or 150: write the one you mean"
        );
        assert_eq!(
            written("2.500"),
            "`2.500` could mean 2.5 or 2500: write the one you mean"
        );
    }

    #[test]
    fn other_text_is_refused() {
        for text in [
            "",
            "fifty",
            "50k",
            "-1",
            "1e13",
            "NaN",
            "inf",
            "50 cents",
            "1e9999999999",
        ] {
            assert!(Amount::read_written(text).is_err(), "{text}");
        }
    }

    #[test]
    fn json_numbers_never_pass_through_a_float() {
        let amount = |json| serde_json::from_str::<Amount>(json).unwrap();
        assert_eq!(amount("0.1").plus(amount("\"0.2\"")), amount("0.3"));
        assert!(amount("50.000000000000000001") > amount("5e1"));
        assert_eq!(serde_json::to_string(&amount("12.50")).unwrap(), "12.5");
    }
}
