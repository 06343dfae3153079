//! The catalogue of settings: their names, their meanings and the values that they take.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::wire::Scalar;
use super::{Amount, AmountBasis, Fallback, StaleAction, Strictness};
use crate::base::{Keyword, UnknownWordError, excerpt, fold, keywords, one_of};

keywords! {
    /// The name of a setting.
    pub enum Setting as "setting" {
        ApprovalOver = "approval_over",
        DefaultVerdict = "default_verdict",
        AmountBasis = "amount_basis",
        UntaggedSteps = "untagged_steps",
        ScopeOutside = "scope_outside",
        LongMinutes = "long_minutes",
        MaxSteps = "max_steps",
        ReviewDays = "review_days",
        StaleAction = "stale_action",
        MinChecks = "min_checks",
        MinRuns = "min_runs",
        Strictness = "strictness",
        ScoreBar = "score_bar",
        WeakestN = "weakest_n",
    }
}

/// Which bounds a number must keep. A tool's argument may range wider than the stored setting.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Range {
    Stored,
    Argument,
}

impl Range {
    /// Picks the upper bound that holds in this range.
    fn upper_bound(self, stored: u64, argument: u64) -> u64 {
        match self {
            Self::Stored => stored,
            Self::Argument => argument,
        }
    }
}

/// The values that a setting takes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    Number { min: u64, max: u64 },
    Whole { min: u64, max: u64 },
    Word(Vec<&'static str>),
}

impl Kind {
    /// Reads a value of this kind.
    fn read(&self, text: &str) -> Option<Choice> {
        match self {
            Self::Number { min, max } => read_number_between(text, *min, *max).map(Choice::Number),
            Self::Whole { min, max } => read_number_between(text, *min, *max)
                .filter(|number| number.to_whole().is_some())
                .map(Choice::Number),
            Self::Word(words) => {
                let folded = fold(text);
                words
                    .iter()
                    .copied()
                    .find(|word| fold(word) == folded)
                    .map(Choice::Word)
            }
        }
    }
}

fn read_number_between(text: &str, min: u64, max: u64) -> Option<Amount> {
    let number: Amount = text.parse().ok()?;
    if number < Amount::whole(min) || number > Amount::whole(max) {
        return None;
    }
    Some(number)
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number { min, max } => write!(f, "a number from {min} to {max}"),
            Self::Whole { min, max } => write!(f, "a whole number from {min} to {max}"),
            Self::Word(words) => f.write_str(&one_of(words)),
        }
    }
}

/// A setting that does not exist, or a value that it does not take.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingError(String);

impl From<UnknownWordError> for SettingError {
    fn from(error: UnknownWordError) -> Self {
        Self(error.to_string())
    }
}

impl Setting {
    /// The settings that can change the verdict of a step.
    pub const OF_STEPS: &[Self] = &[
        Self::ApprovalOver,
        Self::DefaultVerdict,
        Self::AmountBasis,
        Self::UntaggedSteps,
        Self::ScopeOutside,
        Self::LongMinutes,
    ];

    /// One line that explains the setting to an owner.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::ApprovalOver => "An amount over this needs a yes",
            Self::DefaultVerdict => "What a category with no permission line gets",
            Self::AmountBasis => "Whether approval_over is for each step or for the task's total",
            Self::UntaggedSteps => "What a step with no category gets",
            Self::ScopeOutside => "What a tool, domain or data source outside the scope gets",
            Self::LongMinutes => "A step of more minutes than this is also long_running",
            Self::MaxSteps => "A plan of more steps than this needs a yes as a whole",
            Self::ReviewDays => "Days until the file is stale",
            Self::StaleAction => "What happens while the file is stale",
            Self::MinChecks => "Checks with results that a score needs to count",
            Self::MinRuns => "Runs that a check needs to count",
            Self::Strictness => "How hard soft findings count, and the score's bar: 60, 75 or 90",
            Self::ScoreBar => "The score to reach, in place of the bar from strictness",
            Self::WeakestN => "How many of the weakest checks to list",
        }
    }

    /// The heading under which the setting is listed.
    pub fn group(self) -> &'static str {
        match self {
            Self::ApprovalOver | Self::DefaultVerdict | Self::AmountBasis => "approvals",
            Self::UntaggedSteps | Self::ScopeOutside | Self::LongMinutes | Self::MaxSteps => {
                "plans"
            }
            Self::ReviewDays | Self::StaleAction => "review",
            Self::MinChecks
            | Self::MinRuns
            | Self::Strictness
            | Self::ScoreBar
            | Self::WeakestN => "evaluation",
        }
    }

    /// Whether the setting always has a value. The others may be `unset`.
    pub fn is_core(self) -> bool {
        matches!(
            self,
            Self::ApprovalOver
                | Self::DefaultVerdict
                | Self::ReviewDays
                | Self::MinChecks
                | Self::Strictness
        )
    }

    /// The values that the setting takes.
    pub fn kind(self, range: Range) -> Kind {
        match self {
            Self::ApprovalOver => Kind::Number {
                min: 0,
                max: range.upper_bound(1_000_000, Amount::LIMIT),
            },
            Self::LongMinutes => Kind::Number {
                min: 1,
                max: range.upper_bound(1440, 100_000),
            },
            Self::ScoreBar => Kind::Number { min: 0, max: 100 },
            Self::MaxSteps | Self::MinChecks => Kind::Whole { min: 1, max: 100 },
            Self::ReviewDays => Kind::Whole {
                min: 1,
                max: range.upper_bound(365, 3650),
            },
            Self::MinRuns => Kind::Whole {
                min: 1,
                max: range.upper_bound(1000, 1_000_000),
            },
            Self::WeakestN => Kind::Whole { min: 1, max: 10 },
            Self::DefaultVerdict | Self::UntaggedSteps | Self::ScopeOutside => {
                Kind::Word(Fallback::names().collect())
            }
            Self::AmountBasis => Kind::Word(AmountBasis::names().collect()),
            Self::StaleAction => Kind::Word(StaleAction::names().collect()),
            Self::Strictness => Kind::Word(Strictness::names().collect()),
        }
    }

    /// Reads a value for this setting. The error says what the setting takes.
    pub fn choose(self, text: &str, range: Range) -> Result<Choice, SettingError> {
        if !self.is_core() && fold(text) == "unset" {
            return Ok(Choice::Unset);
        }
        let kind = self.kind(range);
        match kind.read(text) {
            Some(choice) => Ok(choice),
            None => Err(SettingError(format!(
                "`{self}` cannot be `{}`: use {kind}",
                excerpt(text)
            ))),
        }
    }
}

/// The value of one setting.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Number(Amount),
    Word(&'static str),
    Unset,
}

impl Choice {
    pub(super) fn whole(number: u32) -> Self {
        Self::Number(Amount::whole(number.into()))
    }

    pub fn number(self) -> Option<Amount> {
        if let Self::Number(number) = self {
            Some(number)
        } else {
            None
        }
    }

    /// The word as a variant of the enum that its setting uses.
    pub(super) fn word<K: Keyword>(self) -> Option<K> {
        if let Self::Word(word) = self {
            K::read(word)
        } else {
            None
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => f.pad(&number.to_string()),
            Self::Word(word) => f.pad(word),
            Self::Unset => f.pad("unset"),
        }
    }
}

impl Serialize for Choice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) => number.serialize(serializer),
            Self::Word(word) => serializer.serialize_str(word),
            Self::Unset => serializer.serialize_none(),
        }
    }
}

/// The settings that someone chose, as opposed to left at their defaults.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Choices(BTreeMap<Setting, Choice>);

impl Choices {
    pub fn iter(&self) -> impl Iterator<Item = (Setting, Choice)> {
        self.0.iter().map(|(setting, choice)| (*setting, *choice))
    }

    pub fn get(&self, setting: Setting) -> Option<Choice> {
        self.0.get(&setting).copied()
    }

    pub fn insert(&mut self, setting: Setting, choice: Choice) {
        self.0.insert(setting, choice);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These choices, overridden by `later`.
    pub fn then(&self, later: &Self) -> Self {
        self.iter().chain(later.iter()).collect()
    }
}

impl FromIterator<(Setting, Choice)> for Choices {
    fn from_iter<I: IntoIterator<Item = (Setting, Choice)>>(choices: I) -> Self {
        Self(choices.into_iter().collect())
    }
}

impl<'de> Deserialize<'de> for Choices {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = BTreeMap::<Setting, Option<Scalar>>::deserialize(deserializer)?;
        let mut choices = Self::default();
        for (setting, value) in values {
            let choice = match value {
                Some(Scalar(text)) => setting
                    .choose(&text, Range::Argument)
                    .map_err(serde::de::Error::custom)?,
                None => Choice::Unset,
            };
            choices.insert(setting, choice);
        }
        Ok(choices)
    }
}

impl JsonSchema for Choices {
    fn schema_name() -> Cow<'static, str> {
        "Settings".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "description": "Settings by name, such as approval_over." })
    }
}
