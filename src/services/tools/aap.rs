//! The Agent Alignment Protocol's three checks, on cards and traces that the caller gives.

use chrono::Utc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ToolError;
use super::table::{Call, Run};
use crate::records::aap::{self, Card, Coherence, Drift, Thresholds, Trace, Verification};
use crate::rules::Sources;
use crate::rules::policy::Amount;
use crate::rules::policy::wire::List;

/// An Alignment Card in either shape, an A2A agent card that holds one, or the text of an ALIGNMENT.md.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("type" = ["object", "string"]))]
struct GivenCard(Value);

impl GivenCard {
    fn read(&self, name: &str) -> Result<Card, ToolError> {
        let card = match self.0.as_str() {
            Some(text) => Card::of_rules(&Sources::of_rules(text)),
            None => Card::read(&self.0),
        };
        card.map_err(|error| ToolError::bad(format!("`{name}`: {error}")))
    }
}

/// One AP-Trace, or a list of them.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("type" = ["object", "array"]))]
struct GivenTraces(Value);

fn read_traces(given: impl IntoIterator<Item = GivenTraces>) -> Result<Vec<Trace>, ToolError> {
    let mut items = Vec::new();
    for GivenTraces(json) in given {
        match json {
            Value::Array(list) => items.extend(list),
            single => items.push(single),
        }
    }
    let mut traces = Vec::new();
    for (index, json) in items.into_iter().enumerate() {
        let trace = Trace::read(json)
            .map_err(|error| ToolError::bad(format!("`traces[{index}]`: {error}")))?;
        traces.push(trace);
    }
    Ok(traces)
}

/// Verify AP-Traces against an Alignment Card. Verified means consistent with what the card declares, not safe.
#[derive(Deserialize, JsonSchema)]
pub struct AapVerify {
    card: GivenCard,
    trace: Option<GivenTraces>,
    traces: Option<GivenTraces>,
}

#[derive(Serialize, JsonSchema)]
pub struct Verified {
    /// True if every trace is.
    verified: bool,
    results: Vec<Verification>,
}

impl Run for AapVerify {
    const NAME: &'static str = "aap_verify";
    const TITLE: &'static str = "Verify traces against a card";
    type Output = Verified;

    fn run(self, _: &Call<'_>) -> Result<Verified, ToolError> {
        let card = self
            .card
            .read("card")?
            .with_rules()
            .map_err(ToolError::bad)?;
        let traces = read_traces(self.trace.into_iter().chain(self.traces))?;
        // With no traces, "every trace is verified" would be true without anything having been checked.
        if traces.is_empty() {
            return Err(ToolError::bad(
                "`traces` is missing or empty: give at least one",
            ));
        }
        let results: Vec<_> = traces
            .iter()
            .map(|trace| aap::verify(&card, trace, Utc::now()))
            .collect();
        Ok(Verified {
            verified: results.iter().all(|result| result.verified),
            results,
        })
    }
}

/// Look for drift: a run of AP-Traces unlike the first ones. No alerts means no drift only if `cannot_judge` is null.
#[derive(Deserialize, JsonSchema)]
pub struct AapDrift {
    card: GivenCard,
    traces: GivenTraces,
    /// From 0 to 1. Default 0.3.
    similarity_threshold: Option<Amount>,
    /// How many traces in a row must fall under it. Default 3.
    sustained_threshold: Option<Amount>,
}

impl Run for AapDrift {
    const NAME: &'static str = "aap_drift";
    const TITLE: &'static str = "Look for drift in traces";
    type Output = Drift;

    fn run(self, _: &Call<'_>) -> Result<Drift, ToolError> {
        // A number that cannot be converted becomes one that `aap::drift` refuses, rather than the default.
        let mut thresholds = Thresholds::default();
        if let Some(similarity) = self.similarity_threshold {
            thresholds.similarity = similarity.to_string().parse().unwrap_or(f64::NAN);
        }
        if let Some(sustained) = self.sustained_threshold {
            thresholds.sustained = sustained.to_whole().unwrap_or(0) as usize;
        }
        let card = self.card.read("card")?;
        let traces = read_traces([self.traces])?;
        aap::drift(&card, &traces, thresholds, Utc::now()).map_err(ToolError::bad)
    }
}

/// Check whether the values that two cards declare let their agents work together. It compares claims only.
#[derive(Deserialize, JsonSchema)]
pub struct AapCheckCoherence {
    my_card: GivenCard,
    their_card: GivenCard,
    /// The values that the task needs. Default: all of both cards.
    #[serde(default)]
    task_values: List,
}

impl Run for AapCheckCoherence {
    const NAME: &'static str = "aap_check_coherence";
    const TITLE: &'static str = "Compare two cards' values";
    type Output = Coherence;

    fn run(self, _: &Call<'_>) -> Result<Coherence, ToolError> {
        Ok(aap::coherence(
            &self.my_card.read("my_card")?,
            &self.their_card.read("their_card")?,
            &self.task_values.0,
        ))
    }
}
