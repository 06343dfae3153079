//! The floor: while the rules cannot be trusted, nearly every step needs the owner's approval.
//!
//! It only ever raises a verdict.

use crate::rules::policy::{Judgement, Policy, Reason, Step, Verdict};

/// The reason that the rules cannot be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Floor {
    NoFile,
    Errors,
    NeverAccepted,
}

impl Floor {
    /// Whether the floor makes this step ask. Only a routine step with no category, tool or domain is spared.
    pub fn holds_back(step: &Step) -> bool {
        let is_harmless = step.routine
            && step.categories.is_empty()
            && step.tools.is_empty()
            && step.domains.is_empty();
        !is_harmless
    }

    /// Raises the judgement to "needs approval", unless the step is spared.
    pub fn apply(self, step: &Step, judgement: Judgement) -> Judgement {
        if !Self::holds_back(step) {
            return judgement;
        }
        let text = match self {
            Self::NoFile => "no ALIGNMENT.md applies here",
            Self::Errors => "the rules have errors",
            Self::NeverAccepted => "the owner has never accepted this file",
        };
        judgement.raised_by(Reason::new(Verdict::NeedsApproval, text))
    }
}

/// The step with the categories that the policy derives for it, which is what the floor must look at.
///
/// Minutes can make a routine step `long_running`, and the floor must then no longer spare it.
pub fn with_implied_categories(policy: &Policy, step: &Step) -> Step {
    Step {
        categories: policy.categories_of(step),
        ..step.clone()
    }
}
