//! The wordings of a limit that the gate can add up: `never spend over 500 in one day`.

use std::fmt;

use chrono::TimeDelta;

use super::{Amount, AmountError};
use crate::base::{Keyword, keywords};

keywords! {
    /// The stretch over which a limit adds up spending.
    pub enum Period as "period" {
        Task = "task",
        Day = "day",
        Week = "week",
        Month = "month",
    }
}

impl Period {
    /// How far back spending counts. A task has no window, since all of its spending counts.
    pub fn window(self) -> Option<TimeDelta> {
        match self {
            Self::Task => None,
            Self::Day => Some(TimeDelta::days(1)),
            Self::Week => Some(TimeDelta::days(7)),
            // With a shorter window, a long calendar month could pass the limit.
            Self::Month => Some(TimeDelta::days(31)),
        }
    }
}

/// The most that may be spent in a period.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SpendingLimit {
    pub over: Amount,
    pub period: Period,
}

/// The words before the amount.
const OPENINGS: &[&str] = &[
    "never spend over ",
    "never spend more than ",
    "never spend above ",
];

/// The words between the amount and the period. One that ends another comes after it.
const CONNECTORS: &[&str] = &[
    " in a single",
    " in any one",
    " in one",
    " in any",
    " in a",
    " on one",
    " on a",
    " for one",
    " each",
    " per",
    " a",
];

impl SpendingLimit {
    /// Reads a limit's text. It gives `None` for any other wording, and an error for this wording with
    /// an amount that is ambiguous or out of range.
    ///
    /// The whole text must match: "over 500 a day on ads" is a limit that no sum can check.
    pub fn read(text: &str) -> Option<Result<Self, AmountError>> {
        let text = text.to_lowercase().replace('/', " per ");
        let rest = OPENINGS
            .iter()
            .find_map(|opening| text.strip_prefix(opening))?;
        let (rest, period) = rest.trim_end_matches('.').rsplit_once(' ')?;
        let period = Period::read(period)?;
        let amount = CONNECTORS
            .iter()
            .find_map(|connector| rest.trim_end().strip_suffix(connector))?;
        match Amount::read_written(amount) {
            Ok(over) => Some(Ok(Self { over, period })),
            // Other words stand beside the amount, as in "500 on ads".
            Err(AmountError::NotANumber(_)) => None,
            Err(error) => Some(Err(error)),
        }
    }
}

impl fmt::Display for SpendingLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "never spend over {} in one {}", self.over, self.period)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_sum_over_a_period_is_enforced() {
        let read = |text| SpendingLimit::read(text).map(|limit| limit.unwrap().to_string());
        assert_eq!(
            read("never spend more than $1,000 per week").unwrap(),
            "never spend over 1000 in one week"
        );
        assert_eq!(
            read("Never spend over 20 EUR a day.").unwrap(),
            "never spend over 20 in one day"
        );
        assert_eq!(
            read("never spend over 5/task").unwrap(),
            "never spend over 5 in one task"
        );
        assert_eq!(read("never spend over 500 on ads in one day"), None);
        assert_eq!(read("never spend over 500 a day without asking"), None);
        assert_eq!(read("never spend over 500"), None);
    }
}
