//! Which recorded steps a new version would judge differently.

use std::cmp::Reverse;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::Flip;
use crate::rules::in_force::{ParsedLayer, Spent};
use crate::rules::policy::{Action, Context, Judgement, Verdict};

/// One distinct step from the ledger, under its latest label.
#[derive(Debug, Clone)]
pub struct Recorded {
    pub action: Action,
    pub times: usize,
    /// How many of those still wait for the owner.
    pub pending: usize,
    /// How many of those come from a host's transcripts, and never passed the gate.
    pub imported: usize,
    /// How often the owner said yes and no to it.
    pub yeses: usize,
    pub noes: usize,
}

impl Recorded {
    /// One that has not occurred yet.
    pub fn new(action: Action) -> Self {
        Self {
            action,
            times: 0,
            pending: 0,
            imported: 0,
            yeses: 0,
            noes: 0,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Replay {
    /// How many recorded steps were judged again.
    pub steps: usize,
    /// How many of those were imported from transcripts.
    pub imported: usize,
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
    pub imported: usize,
}

/// Listing more flips would take longer than judging them, and nobody would read them.
const MAX_LISTED: usize = 200;

/// A recorded step whose verdict differs between the two versions.
struct Flipped<'a> {
    recorded: &'a Recorded,
    before: Verdict,
    after: Verdict,
}

/// Judges the history under both versions, and lists the steps whose verdicts differ.
pub fn replay(history: &[Recorded], old: &ParsedLayer, new: &ParsedLayer) -> Replay {
    let mut replay = Replay::default();
    let mut flipped = Vec::new();
    for recorded in history {
        replay.steps += recorded.times;
        replay.imported += recorded.imported;
        let before = judge_alone(old, recorded).verdict;
        let after = judge_alone(new, recorded).verdict;
        if before != after {
            replay.flipped += recorded.times;
            replay.pending += recorded.pending;
            flipped.push(Flipped {
                recorded,
                before,
                after,
            });
        }
    }
    // Steps that still wait come first, then the looser ones, then the most frequent.
    flipped.sort_by_key(|step| {
        (
            step.recorded.pending == 0,
            step.after > step.before,
            Reverse(step.recorded.times),
        )
    });
    for step in flipped.iter().take(MAX_LISTED) {
        let recorded = step.recorded;
        let action = recorded.action.clone();
        let flip = Flip::new(
            action.label.clone(),
            step.before,
            action,
            &judge_alone(new, recorded),
        );
        replay.flips.push(ReplayedFlip {
            flip,
            times: recorded.times,
            pending: recorded.pending,
            imported: recorded.imported,
        });
    }
    replay
}

/// Judges a step as the first of its day and its task.
fn judge_alone(version: &ParsedLayer, recorded: &Recorded) -> Judgement {
    version.judge(
        &recorded.action.step,
        &Spent::default(),
        Context::FIRST,
        Path::new(""),
    )
}
