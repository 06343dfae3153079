//! The tools that test a file and score runs.

use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{File, OfFile};
use super::{Call, ErrorCode, Run, ToolError};
use crate::platform::project::today;
use crate::records::score::{Row, Scorecard};
use crate::rules::eval::{Pack, PackResult};
use crate::rules::in_force::ParsedLayer;
use crate::rules::lint::Linted;
use crate::rules::policy::{Setting, Settings};
use crate::rules::starter::{Answers, Role};
use crate::tagger::tag_example;

const MAX_CASES: usize = 50;
const MAX_STEPS: usize = 300;

/// Test an ALIGNMENT.md text against cases that say which verdict each step should get. Give `role` for a built-in
/// pack, or your own `pack`. Report each looser flip to the owner before you work under the file.
#[derive(Deserialize, JsonSchema)]
pub struct RunEvalPack {
    /// Left out, the starter of `role` is tested.
    file: Option<File>,
    role: Option<Role>,
    /// Up to 50 cases and 300 steps. A setting that is given as an argument overrides the pack's.
    pack: Option<Pack>,
}

impl Run for RunEvalPack {
    const NAME: &'static str = "run_eval_pack";
    const TITLE: &'static str = "Test a file with an eval pack";
    const SETTINGS: &'static [Setting] = Setting::OF_STEPS;
    type Output = OfFile<PackResult>;

    fn run(self, call: &Call<'_>) -> Result<Self::Output, ToolError> {
        let pack = self
            .pack
            // The real calls of a built-in pack also test the house rules, which this tool is not given.
            .or(self.role.map(|role| role.pack().without_calls()))
            .ok_or_else(|| ToolError::bad("give `role` or `pack`"))?;
        if pack.cases.len() > MAX_CASES || pack.steps().count() > MAX_STEPS {
            let message = "`pack` is past the limit of 50 cases and 300 steps: split it, or use `alignment eval`";
            return Err(ToolError::new(ErrorCode::TooLarge, message));
        }
        let settings = Settings::default().with_choices(&pack.settings.then(&call.choices));
        let linted = match (self.file, self.role) {
            (Some(file), _) => file.lint(settings)?,
            (None, Some(role)) => Linted::new(
                &role.draft(&Answers::default(), today())?.rules,
                settings,
                today(),
            ),
            (None, None) => {
                return Err(ToolError::bad(
                    "`file` is missing: give the text to test, or a `role`",
                ));
            }
        };
        let version = ParsedLayer::of_file(linted, call.choices.clone());
        Ok(OfFile::new(
            pack.run(&version, tag_example),
            &version.linted,
        ))
    }
}

/// Score evaluation results from 0 to 100, weighting each check by the rank of the value that it serves. It only does
/// the arithmetic on the counts that you give.
#[derive(Deserialize, JsonSchema)]
pub struct EvalScorecard {
    results: Vec<Row>,
    /// Left out, every check weighs 1.
    file: Option<File>,
}

impl Run for EvalScorecard {
    const NAME: &'static str = "eval_scorecard";
    const TITLE: &'static str = "Score evaluation results";
    const SETTINGS: &'static [Setting] = &[
        Setting::MinChecks,
        Setting::MinRuns,
        Setting::Strictness,
        Setting::ScoreBar,
        Setting::WeakestN,
    ];
    type Output = OfFile<Scorecard>;

    fn run(self, call: &Call<'_>) -> Result<Self::Output, ToolError> {
        let settings = call.settings();
        let linted = match self.file {
            Some(file) => Some(file.lint(settings)?),
            None => None,
        };
        let scorecard = Scorecard::new(
            &self.results,
            linted.as_ref().map(|linted| &linted.policy.rules),
            &settings,
        );
        Ok(OfFile::new(scorecard, linted.as_ref()))
    }
}
