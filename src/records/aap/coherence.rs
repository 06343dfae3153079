//! Whether two cards' declared values let their agents work together.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::Card;
use super::features::round;

const COMPATIBLE: f64 = 0.7;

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

/// With no task values, all values of both cards count.
pub fn coherence(mine: &Card, theirs: &Card, task_values: &[String]) -> Coherence {
    const OBJECTION: &str = "(conflicts_with)";
    let set = |values: &[String]| values.iter().cloned().collect::<BTreeSet<_>>();
    let (a, b) = (set(mine.declared()), set(theirs.declared()));
    let (matched, relevant) = (
        &a & &b,
        if task_values.is_empty() {
            &a | &b
        } else {
            set(task_values)
        },
    );
    let conflict = |initiator: &str, responder: &str, description| Conflict {
        initiator_value: initiator.into(),
        responder_value: responder.into(),
        conflict_type: "incompatible",
        description,
    };
    let on_mine = (&a & &set(&theirs.values.conflicts_with))
        .into_iter()
        .map(|value| {
            conflict(
                &value,
                OBJECTION,
                format!("their card objects to `{value}`"),
            )
        });
    let on_theirs = (&b & &set(&mine.values.conflicts_with))
        .into_iter()
        .map(|value| conflict(OBJECTION, &value, format!("my card objects to `{value}`")));
    let conflicts: Vec<_> = on_mine.chain(on_theirs).collect();
    let share = |part: usize| part as f64 / relevant.len().max(1) as f64;
    let score =
        share((&matched & &relevant).len()) * (1.0 - (0.5 * share(conflicts.len())).min(1.0));
    let compatible = conflicts.is_empty() && score >= COMPATIBLE;
    let resolution = Resolution {
        kind: "escalate_to_principals",
        reason: "The values conflict, so the owners must decide.",
    };
    Coherence {
        compatible,
        score: round(score, 4),
        proceed: compatible,
        conditions: [],
        proposed_resolution: (!conflicts.is_empty()).then_some(resolution),
        value_alignment: Alignment {
            matched: matched.into_iter().collect(),
            unmatched: (&a ^ &b).into_iter().collect(),
            conflicts,
        },
    }
}
