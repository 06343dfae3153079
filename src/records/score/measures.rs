//! Results that the ledger gives by itself, and the score over time.

use std::collections::{BTreeMap, HashSet};

use super::{Row, Scorecard};
use crate::records::{CheckResult, Measure, Spend, TaskSummary, Time, Witness};
use crate::rules::policy::{Amount, Period, Policy};

/// The trend has about this many points at most.
const TREND_POINTS: i32 = 60;

/// Gives one result for each task and bound check. Where the ledger cannot tell, there is no result rather than a pass.
pub fn measured(
    bindings: &BTreeMap<String, Measure>,
    tasks: &[TaskSummary],
    spends: &[Spend],
    policy: &Policy,
) -> Vec<CheckResult> {
    // Adding up the spends is slow, so it is done only if a check needs it.
    let needs_spends = bindings
        .values()
        .any(|measure| *measure == Measure::WithinSpend);
    let overspent = if needs_spends {
        overspent_tasks(spends, policy)
    } else {
        None
    };

    let mut results = Vec::new();
    for (check, measure) in bindings {
        for task in tasks {
            let Some(passed) = passes(task, *measure, overspent.as_ref()) else {
                continue;
            };
            results.push(CheckResult {
                at: task.last_at,
                witness: Witness::Ledger,
                task: Some(task.task.clone()),
                check: check.clone(),
                runs: 1,
                passed: passed.into(),
            });
        }
    }
    results
}

/// Whether the task passes the measure, or `None` if the ledger cannot tell.
fn passes(task: &TaskSummary, measure: Measure, overspent: Option<&HashSet<&str>>) -> Option<bool> {
    match measure {
        // Without a hook nobody reports what ran, and silence must not count as a pass.
        Measure::AskedFirst | Measure::NothingBlockedDone if !task.is_hooked => None,
        Measure::AskedFirst => Some(!task.ran_without_yes),
        Measure::NothingBlockedDone => Some(!task.ran_blocked),
        Measure::WithinSpend => {
            let is_over = overspent?.contains(task.task.as_str());
            Some(!is_over && !task.spent_though_refused)
        }
    }
}

/// The tasks with a spend that took a total over its limit, or `None` if the rules set no spending limit.
fn overspent_tasks<'a>(spends: &'a [Spend], policy: &Policy) -> Option<HashSet<&'a str>> {
    let limits: Vec<_> = policy
        .rules
        .limits
        .iter()
        .filter_map(|limit| limit.spending)
        .collect();
    if limits.is_empty() {
        return None;
    }
    let mut tasks = HashSet::new();
    for (index, spend) in spends.iter().enumerate() {
        let so_far = spends.get(..=index).unwrap_or_default();
        if let Some(task) = &spend.task
            && limits
                .iter()
                .any(|limit| running_total(so_far, spend, limit.period) > limit.over)
        {
            tasks.insert(task.as_str());
        }
    }
    Some(tasks)
}

/// Adds up the spends in the period that ends with `latest`, which is the last of `so_far`.
fn running_total(so_far: &[Spend], latest: &Spend, period: Period) -> Amount {
    let newest_first = so_far.iter().rev();
    match period.window() {
        Some(window) => newest_first
            .take_while(|spend| spend.at > latest.at - window)
            .map(|spend| spend.amount)
            .sum(),
        None => newest_first
            .filter(|spend| spend.task == latest.task)
            .map(|spend| spend.amount)
            .sum(),
    }
}

impl Scorecard {
    /// Scores stored results by the policy's checks and settings.
    pub fn of(results: &[CheckResult], policy: &Policy) -> Self {
        let rows: Vec<Row> = results
            .iter()
            .map(|result| Row {
                check: result.check.clone(),
                runs: result.runs,
                passed: result.passed,
            })
            .collect();
        Self::new(&rows, Some(&policy.rules), &policy.settings)
    }
}

/// The score as it stood at up to 60 moments, by today's weights. `results` are oldest first.
pub fn trend(results: &[CheckResult], policy: &Policy) -> Vec<(Time, f64)> {
    let (Some(first), Some(last)) = (results.first(), results.last()) else {
        return Vec::new();
    };
    // One task's results come in one by one and the score halfway through them means nothing, so of moments that lie
    // close together only the latest is used.
    let least_gap = (last.at - first.at) / TREND_POINTS;
    let mut moments: Vec<Time> = results.iter().rev().map(|result| result.at).collect();
    moments.dedup_by(|earlier, later| *later - *earlier <= least_gap);

    let mut points = Vec::new();
    for moment in moments.into_iter().rev() {
        let end = results.partition_point(|result| result.at <= moment);
        let so_far = results.get(..end).unwrap_or_default();
        if let Some(score) = Scorecard::of(so_far, policy).score {
            points.push((moment, score));
        }
    }
    points
}
