//! The wordings of a limit that the gate can add up: `never spend over 500 in one day`.

use std::fmt;

use chrono::TimeDelta;

use super::{Amount, AmountError};
use crate::base::{Keyword, keywords};

keywords! {
    pub enum Period as "period" {
        Task = "task",
        Day = "day",
        Week = "week",
        Month = "month",
    }
}

impl Period {
    /// How far back spending counts. A month is its longest, so that no calendar month passes the limit.
    pub fn window(self) -> Option<TimeDelta> {
        match self {
            Self::Task => None,
            Self::Day => Some(TimeDelta::days(1)),
            Self::Week => Some(TimeDelta::days(7)),
            Self::Month => Some(TimeDelta::days(31)),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SpendingLimit {
    pub over: Amount,
    pub period: Period,
}

const COMPARISONS: [&str; 3] = [
    "never spend over ",
    "never spend more than ",
    "never spend above ",
];
const EACH: [&str; 11] = [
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
    /// The whole text must match: "over 500 a day on ads" is a limit that no sum can check.
    pub fn read(text: &str) -> Option<Result<Self, AmountError>> {
        let text = text.to_lowercase().replace('/', " per ");
        let rest = COMPARISONS
            .iter()
            .find_map(|start| text.strip_prefix(start))?;
        let (rest, period) = rest.trim_end_matches('.').rsplit_once(' ')?;
        let period = Period::read(period)?;
        let amount = EACH
            .iter()
            .find_map(|each| rest.trim_end().strip_suffix(each))?;
        match Amount::read_written(amount) {
            Err(AmountError::NotANumber(_)) => None,
            read => Some(read.map(|over| Self { over, period })),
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
