//! The picker that shows the spend against each limit, and how often each rule has decided a call.

use std::cmp::Reverse;

use super::{Choice, Picker};
use crate::base::thousands;
use crate::console::intent::Intent;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Row, show};
use crate::rules::policy::Amount;
use crate::services::owner::Usage;

const GAUGE_WIDTH: usize = 10;

/// The column at which the text of a limit or a rule starts.
const TEXT_COLUMN: usize = 24;

/// From this share of a limit on, the spend is shown as a warning.
const WARNING_SHARE: f64 = 0.8;

pub fn picker(usage: &Usage) -> Picker {
    let mut choices = limit_choices(usage);
    choices.extend(rule_choices(usage));
    Picker::new("Spend per limit, and hits per rule", choices)
}

fn limit_choices(usage: &Usage) -> Vec<Choice> {
    let mut choices = Vec::new();
    for limit in &usage.limits {
        let row = spend_gauge(limit.spent, limit.over)
            .pad(TEXT_COLUMN)
            .text(&limit.limit);
        let rule = usage
            .rules
            .iter()
            .find(|rule| rule.rule.starts_with(&limit.limit));
        let intent = match rule {
            Some(rule) => Intent::GoToLine(rule.file, rule.line),
            None => Intent::Nothing,
        };
        choices.push(Choice::new(row, intent));
    }
    choices
}

fn spend_gauge(spent: Amount, limit: Amount) -> Row {
    // A limit of zero cannot be divided by, and shows an empty gauge.
    let ratio = spent.to_decimal().checked_div(limit.to_decimal());
    let share = f64::try_from(ratio.unwrap_or_default()).unwrap_or(0.0);
    let role = if share < WARNING_SHARE {
        ThemeRole::Allowed
    } else {
        ThemeRole::Warning
    };
    show::bar(share, GAUGE_WIDTH, role).put(role, format!(" {spent} of {limit}"))
}

/// Lists the rules with the most hits first. Each gauge is relative to the first rule's hits.
fn rule_choices(usage: &Usage) -> Vec<Choice> {
    let mut rules: Vec<_> = usage.rules.iter().collect();
    rules.sort_by_key(|rule| Reverse(rule.hits));
    let most_hits = rules.first().map_or(0, |rule| rule.hits);

    let mut choices = Vec::new();
    for rule in rules {
        let gauge = if rule.hits == 0 {
            Row::of(ThemeRole::Warning, "never fired")
        } else {
            let share = rule.hits as f64 / most_hits as f64;
            show::bar(share, GAUGE_WIDTH, ThemeRole::Note)
                .text(format!(" {}", thousands(rule.hits)))
        };
        let row = gauge.pad(TEXT_COLUMN).text(&rule.rule);
        choices.push(Choice::new(row, Intent::GoToLine(rule.file, rule.line)));
    }
    choices
}
