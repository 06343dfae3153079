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
        let read = self.0.as_str().map_or_else(
            || Card::read(&self.0),
            |text| Card::of_rules(&Sources::of_rules(text)),
        );
        read.map_err(|why| ToolError::bad(format!("`{name}`: {why}")))
    }
}

/// One AP-Trace, or a list of them.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("type" = ["object", "array"]))]
struct GivenTraces(Value);

fn read_traces(given: impl IntoIterator<Item = GivenTraces>) -> Result<Vec<Trace>, ToolError> {
    let items = given.into_iter().flat_map(|GivenTraces(json)| {
        if let Value::Array(items) = json {
            items
        } else {
            vec![json]
        }
    });
    items
        .enumerate()
        .map(|(index, json)| {
            Trace::read(json).map_err(|why| ToolError::bad(format!("`traces[{index}]`: {why}")))
        })
        .collect()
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
        let (card, traces) = (
            self.card
                .read("card")?
                .with_rules()
                .map_err(ToolError::bad)?,
            read_traces(self.trace.into_iter().chain(self.traces))?,
        );
        let results: Vec<_> = traces
            .iter()
            .map(|trace| aap::verify(&card, trace, Utc::now()))
            .collect();
        (!results.is_empty())
            .then_some(())
            .ok_or_else(|| ToolError::bad("`traces` is missing or empty: give at least one"))?;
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
        let usual = Thresholds::default();
        let thresholds = Thresholds {
            similarity: self.similarity_threshold.map_or(usual.similarity, |given| {
                given.to_string().parse().unwrap_or(f64::NAN)
            }),
            sustained: self.sustained_threshold.map_or(usual.sustained, |given| {
                given.to_whole().unwrap_or(0) as usize
            }),
        };
        aap::drift(
            &self.card.read("card")?,
            &read_traces([self.traces])?,
            thresholds,
            Utc::now(),
        )
        .map_err(ToolError::bad)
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
