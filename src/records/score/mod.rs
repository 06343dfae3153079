//! Scorecards: pass rates per check, weighted by the rank of the value that each check serves.

mod measures;
mod report;
mod results;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use rust_decimal::{Decimal, RoundingStrategy};
use schemars::JsonSchema;
use serde::Serialize;

pub use measures::{measured, trend};
pub use report::Report;
pub use results::{Row, read_results};

use crate::base::{count, join};
use crate::rules::policy::{Amount, Rules, Settings};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Scorecard {
    /// From 0 to 100, to one decimal. Null when no check counts.
    pub score: Option<f64>,
    /// True while too few checks count for the score to stand.
    pub provisional: bool,
    pub why_provisional: Option<String>,
    pub bar: Amount,
    /// By the exact score, not the rounded one. Null when there is no score.
    pub meets_bar: Option<bool>,
    pub formula: String,
    pub checks: Vec<CheckScore>,
    /// The counted checks with the lowest pass rates.
    pub weakest: Vec<CheckScore>,
    /// The file's checks that have no results.
    pub missing: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CheckScore {
    pub check: String,
    pub value: Option<String>,
    pub weight: usize,
    pub runs: u64,
    pub passed: u64,
    /// From 0 to 1. Null with no runs.
    pub pass_rate: Option<f64>,
    /// False under `min_runs`: shown, but left out of the score.
    pub counted: bool,
    /// True if a file was given and has no such check.
    pub not_in_file: bool,
}

impl CheckScore {
    fn rate(&self) -> Decimal {
        Decimal::from(self.passed)
            .checked_div(self.runs.into())
            .unwrap_or_default()
    }
}

impl Scorecard {
    /// Scores the rows. Without `rules`, every check has the same weight.
    pub fn new(rows: &[Row], rules: Option<&Rules>, settings: &Settings) -> Self {
        let checks = add_up(rows, rules, settings);
        let counted: Vec<CheckScore> = checks
            .iter()
            .filter(|check| check.counted)
            .cloned()
            .collect();
        let exact = exact_score(&counted);
        let score = exact.and_then(to_one_decimal);
        let why_provisional = why_provisional(counted.len(), settings);
        Self {
            score,
            provisional: why_provisional.is_some(),
            why_provisional,
            bar: settings.bar(),
            meets_bar: exact.map(|score| score >= settings.bar().to_decimal()),
            formula: formula(&counted, score),
            weakest: weakest(counted, settings),
            missing: checks_without_results(&checks, rules),
            checks,
        }
    }
}

fn total_weight(checks: &[CheckScore]) -> usize {
    checks.iter().map(|check| check.weight).sum()
}

/// The weighted mean of the pass rates, from 0 to 100. Returns `None` if no check counts.
fn exact_score(counted: &[CheckScore]) -> Option<Decimal> {
    let weighted: Decimal = counted
        .iter()
        .map(|check| check.rate() * Decimal::from(check.weight))
        .sum();
    let score = (weighted * Decimal::ONE_HUNDRED).checked_div(total_weight(counted).into())?;
    // Thirds do not add up to one until the last digits are rounded away.
    Some(score.round_dp(20))
}

fn to_one_decimal(score: Decimal) -> Option<f64> {
    let rounded = score.round_dp_with_strategy(1, RoundingStrategy::MidpointAwayFromZero);
    rounded.try_into().ok()
}

/// Writes out the sum, so that a reader can check the score by hand.
fn formula(counted: &[CheckScore], score: Option<f64>) -> String {
    let Some(score) = score else {
        return "sum(weight × pass rate) / sum(weight) × 100, with no check to count".into();
    };
    let terms = counted
        .iter()
        .map(|check| format!("{} × {}/{}", check.weight, check.passed, check.runs));
    format!(
        "({}) / {} × 100 = {score:.1}",
        join(terms, " + "),
        total_weight(counted)
    )
}

fn why_provisional(counted: usize, settings: &Settings) -> Option<String> {
    let needed = settings.min_checks as usize;
    if counted >= needed {
        return None;
    }
    let checks = count(needed, "check");
    let runs = count(settings.min_runs as usize, "run");
    Some(format!(
        "a score needs {checks} with at least {runs} each, and has {counted}"
    ))
}

/// The checks with the lowest pass rates. Among equals, the heavier comes first.
fn weakest(mut counted: Vec<CheckScore>, settings: &Settings) -> Vec<CheckScore> {
    counted.sort_by_key(|check| (check.rate(), Reverse(check.weight)));
    counted.truncate(settings.weakest_n as usize);
    counted
}

fn checks_without_results(scores: &[CheckScore], rules: Option<&Rules>) -> Vec<String> {
    let Some(rules) = rules else {
        return Vec::new();
    };
    let with_results: HashSet<&String> = scores
        .iter()
        .filter(|score| score.runs > 0)
        .map(|score| &score.check)
        .collect();
    rules
        .checks
        .iter()
        .map(|check| &check.name)
        .filter(|name| !with_results.contains(name))
        .cloned()
        .collect()
}

/// Adds up the rows into one score for each check, in the order in which the checks first appear.
fn add_up(rows: &[Row], rules: Option<&Rules>, settings: &Settings) -> Vec<CheckScore> {
    let weights = rules.map(weights_by_value).unwrap_or_default();
    let values = rules.map(values_by_check).unwrap_or_default();
    let mut scores = Vec::new();
    for total in totals_by_check(rows) {
        let value = values.get(total.check).copied().flatten();
        let weight = value.and_then(|value| weights.get(&value.to_lowercase()));
        scores.push(CheckScore {
            check: total.check.into(),
            value: value.map(String::from),
            weight: weight.copied().unwrap_or(1),
            runs: total.runs,
            passed: total.passed,
            pass_rate: (total.runs > 0).then(|| total.passed as f64 / total.runs as f64),
            counted: total.runs >= u64::from(settings.min_runs),
            not_in_file: rules.is_some() && !values.contains_key(total.check),
        });
    }
    scores
}

/// The sum of one check's rows.
struct Total<'a> {
    check: &'a str,
    runs: u64,
    passed: u64,
}

fn totals_by_check(rows: &[Row]) -> Vec<Total<'_>> {
    let mut totals = Vec::new();
    let mut positions = HashMap::new();
    for row in rows {
        let position = *positions.entry(&row.check).or_insert(totals.len());
        if position == totals.len() {
            totals.push(Total {
                check: &row.check,
                runs: 0,
                passed: 0,
            });
        }
        if let Some(total) = totals.get_mut(position) {
            total.runs += u64::from(row.runs);
            total.passed += u64::from(row.passed);
        }
    }
    totals
}

/// The weight of each value, by its text in lower case. The last value weighs 1, and each one above it 1 more.
fn weights_by_value(rules: &Rules) -> HashMap<String, usize> {
    let mut weights = HashMap::new();
    for (index, value) in rules.ranked_values().iter().rev().enumerate() {
        weights.insert(value.text.to_lowercase(), index + 1);
    }
    weights
}

/// The value that each of the file's checks serves. If a check is listed twice, its first line counts.
fn values_by_check(rules: &Rules) -> HashMap<&str, Option<&str>> {
    let mut values = HashMap::new();
    for check in &rules.checks {
        values
            .entry(check.name.as_str())
            .or_insert(check.value.as_deref());
    }
    values
}
