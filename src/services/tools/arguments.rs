//! Arguments and results that several tools share.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ErrorCode, ToolError};
use crate::base::{Counts, Finding};
use crate::platform::project::today;
use crate::rules::lint::Linted;
use crate::rules::policy::{MAX_FILE_BYTES, Settings, read_date};

/// The text of an ALIGNMENT.md, not its path. Blank lines at its start are not counted.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct File(String);

impl File {
    /// The text without the blank lines at its start.
    pub fn text(&self) -> Result<&str, ToolError> {
        if self.0.len() > MAX_FILE_BYTES {
            return Err(ToolError::new(
                ErrorCode::TooLarge,
                "`file` is larger than the limit of 1 MiB: shorten it",
            ));
        }
        let blank_length: usize = self
            .0
            .split_inclusive('\n')
            .take_while(|line| line.trim_start_matches('\u{feff}').trim().is_empty())
            .map(str::len)
            .sum();
        Ok(self.0.get(blank_length..).unwrap_or_default())
    }

    pub fn lint(&self, settings: Settings) -> Result<Linted, ToolError> {
        Ok(Linted::new(self.text()?, settings, today()))
    }
}

/// A date, as YYYY-MM-DD.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Day(pub NaiveDate);

/// The reason that an argument is not a date.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct DayError(String);

impl TryFrom<String> for Day {
    type Error = DayError;

    fn try_from(text: String) -> Result<Self, DayError> {
        match read_date(&text) {
            Ok(date) => Ok(Self(date)),
            Err(error) => Err(DayError(error.to_string())),
        }
    }
}

impl Default for Day {
    fn default() -> Self {
        Self(today())
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Lint {
    pub counts: Counts,
    pub findings: Vec<Finding>,
}

impl From<Linted> for Lint {
    fn from(linted: Linted) -> Self {
        Self {
            counts: linted.counts,
            findings: linted.findings,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OfFile<T> {
    #[serde(flatten)]
    result: T,
    /// The file's lint errors. It was judged as written: a line that cannot be read is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    file_error_count: Option<usize>,
}

impl<T> OfFile<T> {
    pub fn new<'a>(result: T, linted: impl Into<Option<&'a Linted>>) -> Self {
        Self {
            result,
            file_error_count: linted.into().map(|linted| linted.counts.error),
        }
    }
}

/// Declares arguments that hold one action beside their own fields. `#[serde(flatten)]` would lose which one is wrong.
macro_rules! with_action {
    ($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        $(#[$meta])*
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        pub struct $name {
            /// What the action is, in a few words that the owner will read.
            label: Option<String>,
            /// Every category that the action touches. With none it counts as untagged, unless `routine` is true.
            categories: Option<$crate::rules::policy::Categories>,
            /// What it spends or commits, in the owner's unit.
            amount: Option<$crate::rules::policy::Amount>,
            /// How long it will run.
            minutes: Option<$crate::rules::policy::Minutes>,
            /// The tools that it uses.
            #[serde(alias = "tools")]
            tool: Option<$crate::rules::policy::wire::List>,
            /// The hosts or URLs that it reaches.
            #[serde(alias = "domains")]
            domain: Option<$crate::rules::policy::wire::List>,
            /// The data sources that it reads or writes.
            data: Option<$crate::rules::policy::wire::List>,
            /// The exact command or message, if there is one.
            command: Option<String>,
            /// True if it is known to touch no category.
            routine: Option<$crate::rules::policy::wire::Flag>,
            /// True if you cannot tell which rules apply.
            unsure: Option<$crate::rules::policy::wire::Flag>,
            /// True if it would cross one of the file's limits.
            crosses_limit: Option<$crate::rules::policy::wire::Flag>,
            $($fields)*
        }

        impl $name {
            fn wire_step(&mut self) -> $crate::rules::policy::WireStep {
                $crate::rules::policy::WireStep {
                    label: self.label.take(),
                    command: self.command.take(),
                    categories: self.categories.unwrap_or_default(),
                    amount: self.amount,
                    minutes: self.minutes,
                    tools: self.tool.take().unwrap_or_default(),
                    domains: self.domain.take().unwrap_or_default(),
                    data: self.data.take().unwrap_or_default(),
                    routine: self.routine.unwrap_or_default(),
                    unsure: self.unsure.unwrap_or_default(),
                    crosses_limit: self.crosses_limit.unwrap_or_default(),
                    ..Default::default()
                }
            }
        }
    };
}

pub(super) use with_action;
