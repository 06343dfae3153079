//! What the ledger says has been spent.

use super::Reach;
use crate::base::Keyword;
use crate::rules::policy::{Amount, Period};

/// Sums over rolling periods, and over the task.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Spent {
    pub task: Amount,
    pub day: Amount,
    pub week: Amount,
    pub month: Amount,
}

impl Spent {
    pub fn during(&self, period: Period) -> Amount {
        match period {
            Period::Task => self.task,
            Period::Day => self.day,
            Period::Week => self.week,
            Period::Month => self.month,
        }
    }

    pub fn add(&mut self, period: Period, amount: Amount) {
        let sum = match period {
            Period::Task => &mut self.task,
            Period::Day => &mut self.day,
            Period::Week => &mut self.week,
            Period::Month => &mut self.month,
        };
        *sum = sum.plus(amount);
    }
}

/// What has been spent in one project, and in all projects together.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SpendTotals {
    pub project: Spent,
    /// Over all projects, for the limits of files that apply to all.
    pub everywhere: Spent,
}

impl SpendTotals {
    /// The sums that count against the limits of a layer with this reach.
    pub fn within(&self, reach: Reach) -> &Spent {
        match reach {
            Reach::Project => &self.project,
            Reach::Everywhere => &self.everywhere,
        }
    }

    /// The totals as they would be once the amount is spent.
    pub fn after(mut self, amount: Amount) -> Self {
        for &period in Period::ALL {
            self.project.add(period, amount);
            self.everywhere.add(period, amount);
        }
        self
    }
}
