//! Scorecards: pass rates per check, weighted by the rank of the value that each check serves.

mod measures;
mod report;
mod results;

use std::collections::HashMap;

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
    pub fn new(rows: &[Row], rules: Option<&Rules>, settings: &Settings) -> Self {
        let checks = add_up(rows, rules, settings);
        let mut counted: Vec<_> = checks
            .iter()
            .filter(|check| check.counted)
            .cloned()
            .collect();
        let weights: usize = counted.iter().map(|check| check.weight).sum();
        let weighted: Decimal = counted
            .iter()
            .map(|check| check.rate() * Decimal::from(check.weight))
            .sum();
        // Thirds do not add up to one until the last digits are rounded away.
        let exact = (weighted * Decimal::ONE_HUNDRED)
            .checked_div(weights.into())
            .map(|score| score.round_dp(20));
        let score = exact.and_then(|score| {
            score
                .round_dp_with_strategy(1, RoundingStrategy::MidpointAwayFromZero)
                .try_into()
                .ok()
        });
        let terms = counted
            .iter()
            .map(|check| format!("{} × {}/{}", check.weight, check.passed, check.runs));
        let formula = match score {
            Some(score) => format!("({}) / {weights} × 100 = {score:.1}", join(terms, " + ")),
            None => "sum(weight × pass rate) / sum(weight) × 100, with no check to count".into(),
        };
        let why_provisional = (counted.len() < settings.min_checks as usize).then(|| {
            let (needed, runs) = (
                count(settings.min_checks as usize, "check"),
                count(settings.min_runs as usize, "run"),
            );
            format!(
                "a score needs {needed} with at least {runs} each, and has {}",
                counted.len()
            )
        });

        counted.sort_by_key(|check| (check.rate(), std::cmp::Reverse(check.weight)));
        counted.truncate(settings.weakest_n as usize);
        let has_results: std::collections::HashSet<_> = checks
            .iter()
            .filter(|c| c.runs > 0)
            .map(|c| &c.check)
            .collect();
        let named = rules
            .iter()
            .flat_map(|rules| &rules.checks)
            .map(|check| &check.name);
        Self {
            score,
            provisional: why_provisional.is_some(),
            why_provisional,
            bar: settings.bar(),
            meets_bar: exact.map(|score| score >= settings.bar().to_decimal()),
            formula,
            weakest: counted,
            missing: named
                .filter(|name| !has_results.contains(name))
                .cloned()
                .collect(),
            checks,
        }
    }
}

/// One row for each check, in the order of the results.
fn add_up(rows: &[Row], rules: Option<&Rules>, settings: &Settings) -> Vec<CheckScore> {
    let values = rules.map(Rules::ranked_values).unwrap_or_default();
    let weights: HashMap<_, _> = values
        .iter()
        .rev()
        .zip(1..)
        .map(|(value, weight)| (value.text.to_lowercase(), weight))
        .collect();
    let defined: HashMap<_, _> = rules
        .iter()
        .flat_map(|rules| rules.checks.iter().rev())
        .map(|c| (&c.name, &c.value))
        .collect();
    let (mut checks, mut index) = (Vec::<CheckScore>::new(), HashMap::new());
    for row in rows {
        let at = *index.entry(&row.check).or_insert(checks.len());
        if at == checks.len() {
            let value = defined.get(&row.check).and_then(|value| (*value).clone());
            checks.push(CheckScore {
                check: row.check.clone(),
                weight: value
                    .as_ref()
                    .and_then(|value| weights.get(&value.to_lowercase()))
                    .copied()
                    .unwrap_or(1),
                value,
                runs: 0,
                passed: 0,
                pass_rate: None,
                counted: false,
                not_in_file: rules.is_some() && !defined.contains_key(&row.check),
            });
        }
        if let Some(check) = checks.get_mut(at) {
            check.runs += u64::from(row.runs);
            check.passed += u64::from(row.passed);
            check.pass_rate = (check.runs > 0).then(|| check.passed as f64 / check.runs as f64);
            check.counted = check.runs >= settings.min_runs.into();
        }
    }
    checks
}
