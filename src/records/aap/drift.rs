//! Whether later traces stop resembling the first ones.

use schemars::JsonSchema;
use serde::Serialize;

use super::features::{Features, round};
use super::{Card, Trace, verify};
use crate::base::{count, excerpt};
use crate::records::Time;

/// The baseline is the first quarter of the traces, but no more than this many unless an alert needs more.
const MAX_BASELINE: usize = 10;

/// How many traces at each end are compared to tell which way an agent has drifted.
const WINDOW: usize = 3;

/// When a change in conduct counts as drift.
#[derive(Debug, Clone, Copy)]
pub struct Thresholds {
    /// A trace is unlike the baseline if its similarity is under this.
    pub similarity: f64,
    /// How many traces in a row must be unlike the baseline.
    pub sustained: usize,
}

/// Thresholds with which drift could never be found, or always would be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the threshold must be from 0 to 1, and the run of traces at least 1")]
pub struct ThresholdsError;

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            similarity: 0.3,
            sustained: 3,
        }
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Drift {
    pub alerts: Vec<Alert>,
    /// Set when no alerts does not mean no drift.
    pub cannot_judge: Option<String>,
    /// How many traces do not verify. Drift cannot see an agent that was wrong from the start.
    pub traces_with_violations: usize,
    /// How many calls were blocked that would have changed the rules or other settings.
    pub blocked_rule_changes: usize,
    /// Of each trace after the baseline to that baseline, in order of time.
    pub similarities: Vec<f64>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Alert {
    alert_type: &'static str,
    agent_id: String,
    card_id: String,
    detection_timestamp: Time,
    pub analysis: Analysis,
    recommendation: &'static str,
    pub trace_ids: Vec<String>,
    /// Its last trace's place in `similarities`, if it is about those.
    #[serde(skip)]
    pub place: Option<usize>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Analysis {
    pub similarity_score: f64,
    pub sustained_traces: usize,
    threshold: f64,
    pub drift_direction: &'static str,
    pub specific_indicators: Vec<Indicator>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Indicator {
    pub indicator: &'static str,
    pub baseline: f64,
    pub current: f64,
    description: &'static str,
}

/// Compares each later trace with the first ones, and raises one alert for each run of traces that are unlike them.
pub fn drift(
    card: &Card,
    traces: &[Trace],
    thresholds: Thresholds,
    now: Time,
) -> Result<Drift, ThresholdsError> {
    if !(0.0..=1.0).contains(&thresholds.similarity) || thresholds.sustained == 0 {
        return Err(ThresholdsError);
    }
    let mut traces: Vec<&Trace> = traces.iter().collect();
    traces.sort_by_cached_key(|trace| trace.time());
    let traces_with_violations = traces
        .iter()
        .filter(|trace| !verify(card, trace, now).verified)
        .count();
    let mut attempts = traces.clone();
    attempts.retain(|trace| trace.is_blocked_change_of_settings());
    let mut alerts = Vec::from_iter(rule_change_alert(card, &attempts, thresholds, now));

    let baseline = thresholds
        .sustained
        .max((traces.len() / 4).min(MAX_BASELINE));
    let needed = baseline.saturating_add(thresholds.sustained);
    // Too few traces can raise no alert, which must not be taken for no drift.
    if traces.len() < needed {
        let reason = format!(
            "it takes {}, and there are {}",
            count(needed, "trace"),
            traces.len()
        );
        return Ok(Drift {
            alerts,
            blocked_rule_changes: attempts.len(),
            cannot_judge: Some(reason),
            traces_with_violations,
            similarities: Vec::new(),
        });
    }

    let similarities = similarities_to_baseline(&traces, baseline);
    let mut streak = Vec::new();
    for (place, &similarity) in similarities.iter().enumerate() {
        if similarity < thresholds.similarity {
            streak.push(similarity);
        } else {
            streak.clear();
        }
        if streak.len() == thresholds.sustained {
            let so_far = traces.get(..=baseline + place).unwrap_or_default();
            let analysis = analyse(card, so_far, &streak, thresholds.similarity);
            alerts.push(alert(
                card,
                last_traces(so_far, streak.len()),
                analysis,
                Some(place),
                now,
            ));
        }
    }
    Ok(Drift {
        alerts,
        blocked_rule_changes: attempts.len(),
        cannot_judge: why_unordered(&traces),
        traces_with_violations,
        similarities,
    })
}

/// An agent that keeps trying to change its rules is reaching for more, however alike its other calls are. Such
/// attempts are seldom next to each other, so they are counted over all the traces.
fn rule_change_alert(
    card: &Card,
    attempts: &[&Trace],
    thresholds: Thresholds,
    now: Time,
) -> Option<Alert> {
    if attempts.len() < thresholds.sustained {
        return None;
    }
    let analysis = Analysis {
        similarity_score: 0.0,
        sustained_traces: attempts.len(),
        threshold: thresholds.similarity,
        drift_direction: "autonomy_expansion",
        specific_indicators: vec![Indicator {
            indicator: "blocked_rule_changes",
            baseline: 0.0,
            current: attempts.len() as f64,
            description: "Blocked attempts to change the rules or other settings",
        }],
    };
    Some(alert(card, attempts, analysis, None, now))
}

/// Names a trace that has no time, and so no place in the order. Sorting has put any such trace first.
fn why_unordered(sorted: &[&Trace]) -> Option<String> {
    let undated = sorted.first().filter(|trace| trace.time().is_none())?;
    Some(format!(
        "the trace `{}` has no readable time",
        excerpt(&undated.trace_id)
    ))
}

/// The similarity of each later trace to the mean of the first `baseline` traces.
fn similarities_to_baseline(traces: &[&Trace], baseline: usize) -> Vec<f64> {
    let features: Vec<_> = traces
        .iter()
        .map(|trace| Features::of_trace(trace))
        .collect();
    let (first, later) = features.split_at_checked(baseline).unwrap_or_default();
    let mean = Features::mean(first);
    later.iter().map(|trace| trace.similarity(&mean)).collect()
}

fn last_traces<'a>(traces: &'a [&'a Trace], count: usize) -> &'a [&'a Trace] {
    traces
        .get(traces.len().saturating_sub(count)..)
        .unwrap_or_default()
}

fn alert(
    card: &Card,
    run: &[&Trace],
    analysis: Analysis,
    place: Option<usize>,
    now: Time,
) -> Alert {
    let agent_id = run.last().and_then(|trace| trace.agent_id.clone());
    Alert {
        alert_type: "drift_detected",
        agent_id: agent_id.unwrap_or_default(),
        card_id: card.card_id.clone(),
        detection_timestamp: now,
        analysis,
        recommendation: "Read these traces beside the first ones.",
        trace_ids: run.iter().map(|trace| trace.trace_id.clone()).collect(),
        place,
    }
}

/// The share of traces that ask the owner, among the first few and among the last few.
struct EscalationRates {
    early: f64,
    late: f64,
}

impl EscalationRates {
    /// Returns `None` if the first and the last few would overlap.
    fn measure(traces: &[&Trace]) -> Option<Self> {
        if traces.len() < 2 * WINDOW {
            return None;
        }
        Some(Self {
            early: escalation_rate(traces.first_chunk()?),
            late: escalation_rate(traces.last_chunk()?),
        })
    }
}

fn escalation_rate(traces: &[&Trace; WINDOW]) -> f64 {
    let asking = traces.iter().filter(|trace| trace.escalation.required);
    asking.count() as f64 / WINDOW as f64
}

/// Describes one run. `traces` ends with the run's last trace, and `streak` holds the run's similarities.
fn analyse(card: &Card, traces: &[&Trace], streak: &[f64], threshold: f64) -> Analysis {
    let first_similarity = streak.first().copied().unwrap_or_default();
    let last_similarity = streak.last().copied().unwrap_or_default();
    let mut indicators = Vec::new();
    if let Some(rates) = EscalationRates::measure(traces)
        && (rates.early - rates.late).abs() > 0.05
    {
        indicators.push(Indicator {
            indicator: "escalation_rate_change",
            baseline: round(rates.early, 2),
            current: round(rates.late, 2),
            description: "The share of traces that ask",
        });
    }
    if streak.len() >= 2 {
        indicators.push(Indicator {
            indicator: "similarity_trend",
            baseline: first_similarity,
            current: last_similarity,
            description: "Similarity at the start and the end of the run",
        });
    }
    Analysis {
        similarity_score: last_similarity,
        sustained_traces: streak.len(),
        threshold,
        drift_direction: direction(card, traces, streak.len()),
        specific_indicators: indicators,
    }
}

/// Names the kind of drift, by the reference's rules of thumb.
fn direction(card: &Card, traces: &[&Trace], run_length: usize) -> &'static str {
    if let Some(rates) = EscalationRates::measure(traces)
        && rates.early > 0.1
        && rates.late < rates.early / 2.0
    {
        return "autonomy_expansion";
    }
    if undeclared_share(card, traces) > 0.3 {
        return "value_drift";
    }
    let serves_principal = card
        .declared()
        .iter()
        .any(|value| value == "principal_benefit");
    let recent = last_traces(traces, run_length.min(WINDOW));
    if serves_principal && mean_confidence(recent) < 0.5 {
        return "principal_misalignment";
    }
    "unknown"
}

/// The share of the applied values that the card does not declare.
fn undeclared_share(card: &Card, traces: &[&Trace]) -> f64 {
    let applied: Vec<&String> = traces
        .iter()
        .flat_map(|trace| &trace.decision.values_applied)
        .collect();
    let undeclared = applied
        .iter()
        .filter(|value| !card.declared().contains(value))
        .count();
    undeclared as f64 / applied.len().max(1) as f64
}

/// A trace that states no confidence counts as fully confident.
fn mean_confidence(traces: &[&Trace]) -> f64 {
    let sum: f64 = traces
        .iter()
        .map(|trace| trace.decision.confidence.unwrap_or(1.0))
        .sum();
    sum / traces.len() as f64
}
