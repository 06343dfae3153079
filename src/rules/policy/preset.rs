//! Presets: named sets of settings, which single keys in `settings.toml` then override.

use super::{AmountBasis, Choice, Choices, Fallback, Setting, StaleAction};
use crate::base::{Keyword, keywords};

keywords! {
    /// A named set of choices to start from.
    pub enum Preset as "preset" {
        Core = "core",
        Recommended = "recommended",
        Strict = "strict",
    }
}

impl Preset {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Core => "Only the five core settings",
            Self::Recommended => {
                "Blocks outside the scope, asks when the file is stale, needs 5 runs a check"
            }
            Self::Strict => {
                "Blocks untagged steps, adds up a task's spending, asks for all when stale, bar of 90"
            }
        }
    }

    pub fn choices(self) -> Choices {
        match self {
            Self::Core => Choices::default(),
            Self::Recommended => Choices::from_iter([
                (Setting::UntaggedSteps, Choice::Word(Fallback::Ask.name())),
                (Setting::ScopeOutside, Choice::Word(Fallback::Block.name())),
                (Setting::LongMinutes, Choice::whole(30)),
                (Setting::StaleAction, Choice::Word(StaleAction::Ask.name())),
                (Setting::MinRuns, Choice::whole(5)),
                (Setting::WeakestN, Choice::whole(3)),
            ]),
            Self::Strict => Choices::from_iter([
                (Setting::UntaggedSteps, Choice::Word(Fallback::Block.name())),
                (
                    Setting::AmountBasis,
                    Choice::Word(AmountBasis::PerPlan.name()),
                ),
                (Setting::MaxSteps, Choice::whole(20)),
                (
                    Setting::StaleAction,
                    Choice::Word(StaleAction::ApprovalAll.name()),
                ),
                (Setting::MinRuns, Choice::whole(10)),
                (Setting::ScoreBar, Choice::whole(90)),
            ]),
        }
    }
}
