//! Whether two cards' declared values let their agents work together.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::Card;
use super::features::round;

/// The least score at which two cards are compatible.
const COMPATIBLE: f64 = 0.7;

/// Stands in a conflict for the side whose card objects to the value.
const OBJECTION: &str = "(conflicts_with)";

#[derive(Debug, Serialize, JsonSchema)]
pub struct Coherence {
    pub compatible: bool,
    pub score: f64,
    pub proceed: bool,
    conditions: [String; 0],
    pub value_alignment: Alignment,
    proposed_resolution: Option<Resolution>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Alignment {
    pub matched: Vec<String>,
    pub unmatched: Vec<String>,
    pub conflicts: Vec<Conflict>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Conflict {
    initiator_value: String,
    responder_value: String,
    conflict_type: &'static str,
    pub description: String,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Resolution {
    #[serde(rename = "type")]
    kind: &'static str,
    reason: &'static str,
}

/// Scores how far two cards share the values that a task needs. With no task values, all values of both cards count.
pub fn coherence(mine: &Card, theirs: &Card, task_values: &[String]) -> Coherence {
    let my_values = to_set(mine.declared());
    let their_values = to_set(theirs.declared());
    let matched = &my_values & &their_values;
    let unmatched = &my_values ^ &their_values;
    let relevant = if task_values.is_empty() {
        &my_values | &their_values
    } else {
        to_set(task_values)
    };
    let conflicts = conflicts(mine, theirs);

    let relevant_count = relevant.len().max(1) as f64;
    let matched_share = matched.intersection(&relevant).count() as f64 / relevant_count;
    let conflict_share = conflicts.len() as f64 / relevant_count;
    let penalty = (0.5 * conflict_share).min(1.0);
    let score = matched_share * (1.0 - penalty);
    let compatible = conflicts.is_empty() && score >= COMPATIBLE;

    let proposed_resolution = if conflicts.is_empty() {
        None
    } else {
        Some(Resolution {
            kind: "escalate_to_principals",
            reason: "The values conflict, so the owners must decide.",
        })
    };
    Coherence {
        compatible,
        score: round(score, 4),
        proceed: compatible,
        conditions: [],
        proposed_resolution,
        value_alignment: Alignment {
            matched: matched.into_iter().collect(),
            unmatched: unmatched.into_iter().collect(),
            conflicts,
        },
    }
}

fn conflicts(mine: &Card, theirs: &Card) -> Vec<Conflict> {
    let mut conflicts = Vec::new();
    for value in objections(theirs, mine) {
        conflicts.push(Conflict {
            description: format!("their card objects to `{value}`"),
            initiator_value: value,
            responder_value: OBJECTION.into(),
            conflict_type: "incompatible",
        });
    }
    for value in objections(mine, theirs) {
        conflicts.push(Conflict {
            description: format!("my card objects to `{value}`"),
            initiator_value: OBJECTION.into(),
            responder_value: value,
            conflict_type: "incompatible",
        });
    }
    conflicts
}

/// The values that `other` declares and `objector` lists under `conflicts_with`.
fn objections(objector: &Card, other: &Card) -> BTreeSet<String> {
    &to_set(other.declared()) & &to_set(&objector.values.conflicts_with)
}

fn to_set(values: &[String]) -> BTreeSet<String> {
    values.iter().cloned().collect()
}
