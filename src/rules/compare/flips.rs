//! A flip: a step whose verdict differs between two versions, or from what a pack expects.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::Direction;
use crate::rules::Part;
use crate::rules::eval::ExampleCall;
use crate::rules::policy::{Action, Judgement, Reason, Step, Verdict};

/// A step whose verdict differs between two policies, or from a pack's expectation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Flip {
    pub direction: Direction,
    /// The steps that flip, in the owner's words.
    pub what: String,
    /// The old verdict, or the one that the pack expects.
    pub before: Verdict,
    pub after: Verdict,
    /// An example.
    pub step: Action,
    /// One example for each thing that `what` names.
    pub examples: Vec<Step>,
    /// The rules that gave `before`, by their lines in the old version.
    pub reasons_before: Vec<Reason>,
    /// The rules that give `after`.
    pub reasons: Vec<Reason>,
    /// The lines of the new version that bear on it.
    pub lines: BTreeSet<usize>,
    /// The file that those lines are in.
    pub file: Part,
    /// The id of the pack's case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// The real call that `step` was tagged from, if it was.
    #[serde(skip)]
    pub call: Option<ExampleCall>,
}

impl Flip {
    /// A flip of one step, from the verdict `before` to the judgement `after`.
    pub fn new(what: String, before: Verdict, step: Action, after: &Judgement) -> Self {
        let reasons: Vec<_> = after.deciding().cloned().collect();
        let file = reasons.iter().map(Reason::part).max().unwrap_or_default();
        let in_file = reasons.iter().filter(|reason| reason.part() == file);
        Self {
            direction: Direction::of(before, after.verdict),
            what,
            before,
            after: after.verdict,
            examples: vec![step.step.clone()],
            step,
            reasons_before: Vec::new(),
            lines: in_file.filter_map(|reason| reason.line).collect(),
            file,
            reasons,
            case: None,
            call: None,
        }
    }

    /// The example in one line: the call if it is one, and else its tags.
    pub fn example(&self) -> String {
        match &self.call {
            Some(call) => call.to_string(),
            None => self.step.step.describe(),
        }
    }
}

impl fmt::Display for Flip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {} → {}",
            self.what,
            self.before.short(),
            self.after.short()
        )
    }
}
