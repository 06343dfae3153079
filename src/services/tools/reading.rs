//! The tools that read files: lint, coverage and merge.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::{Day, File, Lint, OfFile};
use super::{Call, Run, ToolError};
use crate::records::CheckOutcome;
use crate::rules::lint::{Coverage, Linted};
use crate::rules::policy::{Resolution, Setting, merge};

/// Lint the text of an ALIGNMENT.md. Each finding has a code, a line and what to do. No errors means that the text is
/// complete, not that the rules are good. Given `diff` in place of `file`, it is check_diff.
#[derive(Deserialize, JsonSchema)]
pub struct CheckAlignment {
    file: Option<File>,
    /// A git diff, to check against recorded decisions.
    diff: Option<String>,
    /// What that diff is for.
    context: Option<String>,
    /// The day to measure staleness from. Default today.
    today: Option<Day>,
}

/// Two specifications give a tool this name.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum LintOrCheck {
    Lint(OfFile<Lint>),
    Check(CheckOutcome),
}

impl Run for CheckAlignment {
    const NAME: &'static str = "check_alignment";
    const TITLE: &'static str = "Lint a file";
    const SETTINGS: &'static [Setting] = &[
        Setting::Strictness,
        Setting::ReviewDays,
        Setting::ApprovalOver,
        Setting::DefaultVerdict,
    ];
    type Output = LintOrCheck;

    fn run(self, call: &Call<'_>) -> Result<Self::Output, ToolError> {
        let file = match (self.file, self.diff) {
            (Some(file), None) => file,
            (None, Some(diff)) => {
                let check = super::decisions::CheckDiff {
                    diff,
                    context: self.context,
                };
                return Ok(LintOrCheck::Check(check.run(call)?));
            }
            _ => {
                return Err(ToolError::bad(
                    "give `file` to lint it, or `diff` to check it against decisions, and not both",
                ));
            }
        };
        let linted = Linted::new(
            file.text()?,
            call.settings(),
            self.today.unwrap_or_default().0,
        );
        Ok(LintOrCheck::Lint(OfFile::new(
            linted.clone().into(),
            &linted,
        )))
    }
}

/// See which of the ten categories an ALIGNMENT.md gives no permission line, one, or several, and which escalation
/// rules and limits name each.
#[derive(Deserialize, JsonSchema)]
pub struct RuleCoverage {
    file: File,
}

impl Run for RuleCoverage {
    const NAME: &'static str = "rule_coverage";
    const TITLE: &'static str = "See which categories have a rule";
    type Output = OfFile<Coverage>;

    fn run(self, call: &Call<'_>) -> Result<Self::Output, ToolError> {
        let linted = self.file.lint(call.settings())?;
        Ok(OfFile::new(
            Coverage::of(&linted, self.file.text()?),
            &linted,
        ))
    }
}

/// Merge two to five ALIGNMENT.md texts into the one that an agent works under when all apply. The strictest rule wins,
/// and each choice is listed.
#[derive(Deserialize, JsonSchema)]
pub struct MergeAlignment {
    /// The highest level first: an organisation's file before a project's.
    #[schemars(length(min = 2, max = 5))]
    files: Vec<File>,
    /// The day to measure staleness from. Default today.
    today: Option<Day>,
}

#[derive(Serialize, JsonSchema)]
pub struct Merged {
    file: String,
    lint: Lint,
    resolutions: Vec<Resolution>,
    /// The lint errors of all the files that were given.
    file_error_count: usize,
}

impl Run for MergeAlignment {
    const NAME: &'static str = "merge_alignment";
    const TITLE: &'static str = "Merge files, strictest rule first";
    const SETTINGS: &'static [Setting] = &[Setting::DefaultVerdict];
    type Output = Merged;

    fn run(self, call: &Call<'_>) -> Result<Merged, ToolError> {
        if !(2..=5).contains(&self.files.len()) {
            return Err(ToolError::bad(format!(
                "`files` holds {}: give 2 to 5 texts",
                self.files.len()
            )));
        }
        let settings = call.settings();
        let inputs = self
            .files
            .iter()
            .map(|file| file.lint(settings))
            .collect::<Result<Vec<_>, _>>()?;
        let rules: Vec<_> = inputs.iter().map(|input| &input.policy.rules).collect();
        let (merged, resolutions) = merge(&rules, settings.default_verdict);
        let file = merged.canonical();
        Ok(Merged {
            lint: Linted::new(&file, settings, self.today.unwrap_or_default().0).into(),
            file,
            resolutions,
            file_error_count: inputs.iter().map(|input| input.counts.error).sum(),
        })
    }
}
