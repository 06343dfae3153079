//! Spend against each limit, and hits per rule.

use super::{Choice, Picker};
use crate::base::thousands;
use crate::console::intent::Intent;
use crate::console::theme::Ink;
use crate::console::widgets::{Row, show};
use crate::services::owner::Usage;

pub fn picker(usage: &Usage) -> Picker {
    let limits = usage.limits.iter().map(|used| {
        let share = f64::try_from(
            used.spent
                .to_decimal()
                .checked_div(used.over.to_decimal())
                .unwrap_or_default(),
        )
        .unwrap_or(0.0);
        let ink = if share < 0.8 {
            Ink::Allowed
        } else {
            Ink::Warning
        };
        let row = show::bar(share, 10, ink)
            .put(ink, format!(" {} of {}", used.spent, used.over))
            .pad(24)
            .text(&used.limit);
        Choice::new(
            row,
            usage
                .rules
                .iter()
                .find(|rule| rule.rule.starts_with(&used.limit))
                .map_or(Intent::Nothing, |rule| Intent::GoToLine(rule.line)),
        )
    });
    let mut rules: Vec<_> = usage.rules.iter().collect();
    rules.sort_by_key(|rule| std::cmp::Reverse(rule.hits));
    let most = rules.first().map_or(1, |rule| rule.hits.max(1));
    let rules = rules.into_iter().map(|rule| {
        let hits = if rule.hits == 0 {
            Row::of(Ink::Warning, "never fired")
        } else {
            show::bar(rule.hits as f64 / most as f64, 10, Ink::Note)
                .text(format!(" {}", thousands(rule.hits)))
        };
        Choice::new(hits.pad(24).text(&rule.rule), Intent::GoToLine(rule.line))
    });
    Picker::new("Spend per limit, and hits per rule", limits.chain(rules))
}
