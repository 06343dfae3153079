//! Results that the ledger gives by itself, and the score over time.

use std::collections::{BTreeMap, HashSet};

use super::{Row, Scorecard};
use crate::records::{CheckResult, Measure, Spend, TaskSummary, Time, Witness};
use crate::rules::policy::{Amount, Policy};

/// One result for each task and bound check. Where the ledger cannot tell, there is none, and not a pass.
pub fn measured(
    bindings: &BTreeMap<String, Measure>,
    tasks: &[TaskSummary],
    spends: &[Spend],
    policy: &Policy,
) -> Vec<CheckResult> {
    let limits: Vec<_> = policy
        .rules
        .limits
        .iter()
        .filter_map(|limit| limit.spending)
        .collect();
    let mut over = HashSet::new();
    for (index, spend) in spends.iter().enumerate().filter(|_| {
        bindings
            .values()
            .any(|measure| *measure == Measure::WithinSpend)
    }) {
        let so_far = || spends.iter().take(index + 1).rev();
        let total = |window: Option<chrono::TimeDelta>| -> Amount {
            match window {
                Some(window) => so_far()
                    .take_while(|earlier| earlier.at > spend.at - window)
                    .map(|earlier| earlier.amount)
                    .sum(),
                None => so_far()
                    .filter(|earlier| earlier.task == spend.task)
                    .map(|earlier| earlier.amount)
                    .sum(),
            }
        };
        over.extend(spend.task.as_ref().filter(|_| {
            limits
                .iter()
                .any(|limit| total(limit.period.window()) > limit.over)
        }));
    }
    let result = |(check, measure): (&String, &Measure), task: &TaskSummary| {
        let passes = match measure {
            Measure::AskedFirst => task.is_hooked.then_some(!task.ran_without_yes),
            Measure::NothingBlockedDone => task.is_hooked.then_some(!task.ran_blocked),
            Measure::WithinSpend => (!limits.is_empty())
                .then(|| !task.spent_though_refused && !over.contains(&task.task)),
        };
        Some(CheckResult {
            at: task.last_at,
            witness: Witness::Ledger,
            task: Some(task.task.clone()),
            check: check.clone(),
            runs: 1,
            passed: passes?.into(),
        })
    };
    bindings
        .iter()
        .flat_map(|binding| tasks.iter().filter_map(move |task| result(binding, task)))
        .collect()
}

impl Scorecard {
    pub fn of(results: &[CheckResult], policy: &Policy) -> Self {
        let rows: Vec<_> = results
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
    let Some((first, last)) = results.first().zip(results.last()) else {
        return Vec::new();
    };
    let apart = (last.at - first.at) / 60;
    // One task's results come in one by one, and the score halfway through them means nothing.
    let mut moments: Vec<_> = results.iter().rev().map(|result| result.at).collect();
    moments.dedup_by(|earlier, kept| *kept - *earlier <= apart);
    let score_at = |at: &Time| {
        Some((
            *at,
            Scorecard::of(
                results.get(..results.partition_point(|result| result.at <= *at))?,
                policy,
            )
            .score?,
        ))
    };
    moments.iter().rev().filter_map(score_at).collect()
}
