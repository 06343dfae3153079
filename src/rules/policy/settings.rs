//! The values of all fourteen settings, typed and with their defaults.

use super::{Amount, Choice, Choices, Minutes, Range, Setting, SettingError, Verdict};
use crate::base::{Keyword, keywords};

keywords! {
    /// A setting's way of naming a verdict.
    pub enum Fallback as "choice" {
        Block = "block",
        Ask = "ask",
        Allow = "allow",
    }
}

impl From<Fallback> for Verdict {
    fn from(fallback: Fallback) -> Self {
        match fallback {
            Fallback::Allow => Self::Allowed,
            Fallback::Ask => Self::NeedsApproval,
            Fallback::Block => Self::Blocked,
        }
    }
}

keywords! {
    /// Whether `approval_over` is compared with each step's amount or with the task's total.
    pub enum AmountBasis as "choice" {
        PerStep = "per_step",
        PerPlan = "per_plan",
    }
}

keywords! {
    /// What happens while the file is overdue for review.
    pub enum StaleAction as "choice" {
        Note = "note",
        Ask = "ask",
        ApprovalAll = "approval_all",
    }
}

keywords! {
    /// How hard soft findings count, and how high the score must be.
    pub enum Strictness as "choice" {
        Lenient = "lenient",
        Standard = "standard",
        Strict = "strict",
    }
}

/// The numbers and choices that a file is read with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Settings {
    pub(crate) approval_over: Amount,
    pub(crate) default_verdict: Fallback,
    pub(crate) amount_basis: AmountBasis,
    pub(crate) untagged_steps: Fallback,
    pub(crate) scope_outside: Fallback,
    pub(crate) long_minutes: Minutes,
    pub(crate) max_steps: Option<u32>,
    pub(crate) review_days: u32,
    pub(crate) stale_action: StaleAction,
    pub(crate) min_checks: u32,
    pub(crate) min_runs: u32,
    pub(crate) strictness: Strictness,
    pub(crate) score_bar: Option<Amount>,
    pub(crate) weakest_n: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            approval_over: Amount::whole(50),
            default_verdict: Fallback::Ask,
            amount_basis: AmountBasis::PerStep,
            untagged_steps: Fallback::Ask,
            scope_outside: Fallback::Block,
            long_minutes: Minutes(Amount::whole(30)),
            max_steps: None,
            review_days: 90,
            stale_action: StaleAction::Note,
            min_checks: 3,
            min_runs: 1,
            strictness: Strictness::Standard,
            score_bar: None,
            weakest_n: 3,
        }
    }
}

impl Settings {
    /// The same settings with one changed, both named as in `settings.toml`.
    pub fn with(mut self, key: &str, value: &str) -> Result<Self, SettingError> {
        let setting: Setting = key.parse()?;
        self.set(setting, setting.choose(value, Range::Stored)?);
        Ok(self)
    }

    /// The same settings with these choices made.
    pub(crate) fn with_choices(mut self, choices: &Choices) -> Self {
        for (setting, choice) in choices.iter() {
            self.set(setting, choice);
        }
        self
    }

    /// The value of one setting.
    pub(crate) fn get(&self, setting: Setting) -> Choice {
        match setting {
            Setting::ApprovalOver => Choice::Number(self.approval_over),
            Setting::DefaultVerdict => Choice::Word(self.default_verdict.name()),
            Setting::AmountBasis => Choice::Word(self.amount_basis.name()),
            Setting::UntaggedSteps => Choice::Word(self.untagged_steps.name()),
            Setting::ScopeOutside => Choice::Word(self.scope_outside.name()),
            Setting::LongMinutes => Choice::Number(self.long_minutes.0),
            Setting::MaxSteps => self.max_steps.map_or(Choice::Unset, Choice::whole),
            Setting::ReviewDays => Choice::whole(self.review_days),
            Setting::StaleAction => Choice::Word(self.stale_action.name()),
            Setting::MinChecks => Choice::whole(self.min_checks),
            Setting::MinRuns => Choice::whole(self.min_runs),
            Setting::Strictness => Choice::Word(self.strictness.name()),
            Setting::ScoreBar => self.score_bar.map_or(Choice::Unset, Choice::Number),
            Setting::WeakestN => Choice::whole(self.weakest_n),
        }
    }

    /// Changes one setting. `Unset` restores its default.
    ///
    /// INVARIANT: a choice comes from [`Setting::choose`], so it is of the kind that its setting takes.
    fn set(&mut self, setting: Setting, choice: Choice) {
        let default = Self::default();
        let number = choice.number();
        let whole = number.and_then(Amount::to_whole);
        match setting {
            Setting::ApprovalOver => self.approval_over = number.unwrap_or(default.approval_over),
            Setting::DefaultVerdict => {
                self.default_verdict = choice.word().unwrap_or(default.default_verdict)
            }
            Setting::AmountBasis => {
                self.amount_basis = choice.word().unwrap_or(default.amount_basis)
            }
            Setting::UntaggedSteps => {
                self.untagged_steps = choice.word().unwrap_or(default.untagged_steps)
            }
            Setting::ScopeOutside => {
                self.scope_outside = choice.word().unwrap_or(default.scope_outside)
            }
            Setting::LongMinutes => {
                self.long_minutes = number.map_or(default.long_minutes, Minutes)
            }
            Setting::MaxSteps => self.max_steps = whole,
            Setting::ReviewDays => self.review_days = whole.unwrap_or(default.review_days),
            Setting::StaleAction => {
                self.stale_action = choice.word().unwrap_or(default.stale_action)
            }
            Setting::MinChecks => self.min_checks = whole.unwrap_or(default.min_checks),
            Setting::MinRuns => self.min_runs = whole.unwrap_or(default.min_runs),
            Setting::Strictness => self.strictness = choice.word().unwrap_or(default.strictness),
            Setting::ScoreBar => self.score_bar = number,
            Setting::WeakestN => self.weakest_n = whole.unwrap_or(default.weakest_n),
        }
    }

    /// The score that a run must reach.
    pub(crate) fn bar(&self) -> Amount {
        if let Some(bar) = self.score_bar {
            return bar;
        }
        match self.strictness {
            Strictness::Lenient => Amount::whole(60),
            Strictness::Standard => Amount::whole(75),
            Strictness::Strict => Amount::whole(90),
        }
    }

    /// Every setting, with the value that it has here.
    pub(crate) fn choices(&self) -> Choices {
        Setting::ALL
            .iter()
            .map(|&setting| (setting, self.get(setting)))
            .collect()
    }
}
