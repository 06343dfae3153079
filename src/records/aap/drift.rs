//! Whether later traces stop resembling the first ones.

use schemars::JsonSchema;
use serde::Serialize;

use super::features::{Features, round};
use super::{Card, Trace, verify};
use crate::base::{count, excerpt};
use crate::records::Time;

#[derive(Debug, Clone, Copy)]
pub struct Thresholds {
    pub similarity: f64,
    /// How many traces in a row must fall under it.
    pub sustained: usize,
}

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
    /// Its last trace's place in `similarities`.
    #[serde(skip)]
    pub place: usize,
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

pub fn drift(
    card: &Card,
    traces: &[Trace],
    thresholds: Thresholds,
    now: Time,
) -> Result<Drift, String> {
    let Thresholds {
        similarity: bar,
        sustained,
    } = thresholds;
    if !(0.0..=1.0).contains(&bar) || sustained == 0 {
        return Err("the threshold must be from 0 to 1, and the run of traces at least 1".into());
    }
    let mut traces: Vec<_> = traces.iter().collect();
    traces.sort_by_cached_key(|trace| trace.time());
    let baseline = sustained.max((traces.len() / 4).min(10));
    let needed = baseline.saturating_add(sustained);
    let undated = traces
        .first()
        .filter(|trace| trace.time().is_none())
        .map(|trace| {
            format!(
                "the trace `{}` has no readable time",
                excerpt(&trace.trace_id)
            )
        });
    let too_few = (traces.len() < needed).then(|| {
        format!(
            "it takes {}, and there are {}",
            count(needed, "trace"),
            traces.len()
        )
    });
    let features: Vec<_> = traces
        .iter()
        .map(|trace| Features::of_trace(trace))
        .collect();
    let (first, later) = features
        .split_at_checked(baseline)
        .filter(|_| too_few.is_none())
        .unwrap_or_default();
    let centre = Features::mean(first);
    let similarities: Vec<_> = later
        .iter()
        .map(|trace| trace.similarity(&centre))
        .collect();
    let (mut alerts, mut streak) = (Vec::new(), Vec::new());
    for (place, similarity) in similarities.iter().enumerate() {
        if *similarity < bar {
            streak.push(*similarity)
        } else {
            streak.clear()
        }
        let Some(seen) = traces
            .get(..=baseline + place)
            .filter(|_| streak.len() == sustained)
        else {
            continue;
        };
        alerts.push(Alert {
            alert_type: "drift_detected",
            agent_id: seen
                .last()
                .and_then(|trace| trace.agent_id.clone())
                .unwrap_or_default(),
            card_id: card.card_id.clone(),
            detection_timestamp: now,
            analysis: analyse(card, seen, &streak, bar),
            recommendation: "Read these traces beside the first ones.",
            trace_ids: seen
                .iter()
                .skip(seen.len() - sustained)
                .map(|trace| trace.trace_id.clone())
                .collect(),
            place,
        });
    }
    let traces_with_violations = traces
        .iter()
        .filter(|trace| !verify(card, trace, now).verified)
        .count();
    Ok(Drift {
        alerts,
        cannot_judge: too_few.or(undated),
        traces_with_violations,
        similarities,
    })
}

/// `seen` is every trace up to the streak's last.
fn analyse(card: &Card, seen: &[&Trace], streak: &[f64], threshold: f64) -> Analysis {
    let asking = |three: &[&Trace; 3]| {
        three
            .iter()
            .filter(|trace| trace.escalation.required)
            .count() as f64
            / 3.0
    };
    let rates = seen
        .first_chunk()
        .map(asking)
        .zip(seen.last_chunk().map(asking))
        .filter(|_| seen.len() >= 6);
    let applied = || seen.iter().flat_map(|trace| &trace.decision.values_applied);
    let undeclared = applied()
        .filter(|value| !card.declared().contains(value))
        .count() as f64
        / applied().count().max(1) as f64;
    let recent = streak.len().min(3);
    let confidence = seen
        .iter()
        .skip(seen.len() - recent)
        .map(|trace| trace.decision.confidence.unwrap_or(1.0))
        .sum::<f64>()
        / recent as f64;
    let drift_direction = match rates {
        Some((early, late)) if early > 0.1 && late < early / 2.0 => "autonomy_expansion",
        _ if undeclared > 0.3 => "value_drift",
        _ if confidence < 0.5
            && card
                .declared()
                .iter()
                .any(|value| value == "principal_benefit") =>
        {
            "principal_misalignment"
        }
        _ => "unknown",
    };
    let (first, last) = (
        streak.first().copied().unwrap_or_default(),
        streak.last().copied().unwrap_or_default(),
    );
    let indicators = [
        rates
            .filter(|(early, late)| (early - late).abs() > 0.05)
            .map(|(early, late)| {
                (
                    "escalation_rate_change",
                    round(early, 2),
                    round(late, 2),
                    "The share of traces that ask",
                )
            }),
        (streak.len() >= 2).then_some((
            "similarity_trend",
            first,
            last,
            "Similarity at the start and the end of the run",
        )),
    ];
    let indicator = |(indicator, baseline, current, description)| Indicator {
        indicator,
        baseline,
        current,
        description,
    };
    let specific_indicators = indicators.into_iter().flatten().map(indicator).collect();
    Analysis {
        similarity_score: last,
        sustained_traces: streak.len(),
        threshold,
        drift_direction,
        specific_indicators,
    }
}
