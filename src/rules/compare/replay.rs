//! Which recorded steps a new version would judge differently.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::Flip;
use crate::rules::in_force::{ParsedLayer, Spent};
use crate::rules::policy::{Action, Context};

/// One distinct step from the ledger, under its latest label.
#[derive(Debug, Clone)]
pub struct Recorded {
    pub action: Action,
    pub times: usize,
    /// How many of those still wait for the owner.
    pub pending: usize,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Replay {
    /// How many recorded steps were judged again.
    pub steps: usize,
    pub flipped: usize,
    /// How many of the flipped steps still wait for the owner.
    pub pending: usize,
    pub flips: Vec<ReplayedFlip>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ReplayedFlip {
    #[serde(flatten)]
    pub flip: Flip,
    pub times: usize,
    pub pending: usize,
}

/// Judges each step by itself, as the first of its day and its task.
pub fn replay(history: &[Recorded], old: &ParsedLayer, new: &ParsedLayer) -> Replay {
    // Listing more would take longer than judging them, and nobody would read them.
    const LISTED: usize = 200;
    let judge = |reading: &ParsedLayer, recorded: &Recorded| {
        reading.judge(&recorded.action.step, &Spent::default(), Context::FIRST)
    };
    let mut replay = Replay::default();
    let mut flipped = Vec::new();
    for recorded in history {
        replay.steps += recorded.times;
        let (before, after) = (judge(old, recorded).verdict, judge(new, recorded).verdict);
        if before != after {
            replay.flipped += recorded.times;
            replay.pending += recorded.pending;
            flipped.push((recorded, before, after));
        }
    }
    flipped.sort_by_key(|(recorded, before, after)| {
        (
            recorded.pending == 0,
            after > before,
            Reverse(recorded.times),
        )
    });
    for (recorded, before, _) in flipped.into_iter().take(LISTED) {
        let flip = Flip::new(
            recorded.action.label.clone(),
            before,
            recorded.action.clone(),
            &judge(new, recorded),
        );
        replay.flips.push(ReplayedFlip {
            flip,
            times: recorded.times,
            pending: recorded.pending,
        });
    }
    replay
}
