//! `alignment score`: scores evaluation results against the values in a rules file.

use std::path::{Path, PathBuf};

use super::shared::{BAD, DIM, Exit, Failure, GOOD, PLAIN, Page, RulesInput, Ui, WARN, owner};
use crate::base::{UnknownWordError, count, join};
use crate::platform::project::{FileError, read_input};
use crate::records::Measure;
use crate::records::score::{Scorecard, read_results};
use crate::rules::policy::Settings;

/// Score evaluation results, and exit 1 unless the score counts and meets the bar
#[derive(clap::Args)]
#[command(
    after_help = "Results are JSON, JSON Lines or CSV, with the fields check, runs and passed.

Examples:
  alignment score results.csv
  alignment score results.csv --import
  alignment score --bind asked_first=asked_first"
)]
pub struct Score {
    /// `-` for standard input [default: all that is kept for this project, and .alignment/results.*]
    results: Option<PathBuf>,
    /// The rules whose values weight the checks [default: the nearest ALIGNMENT.md]
    #[arg(long)]
    file: Option<PathBuf>,
    /// Keep RESULTS, and score all that is kept
    #[arg(long, requires = "results")]
    import: bool,
    /// Let the ledger measure a check: asked_first, within_spend, nothing_blocked_done, or none
    #[arg(long, value_name = "CHECK=MEASURE", value_parser = parse_binding, conflicts_with = "results")]
    bind: Vec<(String, Option<Measure>)>,
}

/// Why a value of `--bind` cannot be read.
#[derive(Debug, thiserror::Error)]
enum BindingError {
    #[error("write it as CHECK=MEASURE")]
    NoEqualsSign,
    #[error(transparent)]
    UnknownMeasure(#[from] UnknownWordError),
}

/// Reads `CHECK=MEASURE`, where the measure `none` removes the check's binding.
fn parse_binding(text: &str) -> Result<(String, Option<Measure>), BindingError> {
    let (check, measure) = text.split_once('=').ok_or(BindingError::NoEqualsSign)?;
    let measure = match measure {
        "none" => None,
        name => Some(name.parse()?),
    };
    Ok((check.trim().into(), measure))
}

impl Score {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let input = RulesInput::read_if_any(self.file.as_deref())?;
        let card = match &self.results {
            Some(path) if !self.import => score_file(path, input.as_ref())?,
            _ => self.score_project(ui, input.as_ref())?,
        };
        let result = match &input {
            Some(input) => input.with_error_count(&card)?,
            None => serde_json::to_value(&card).map_err(Failure::unavailable)?,
        };
        ui.report(&result, |page| show_scorecard(page, &card))?;
        let passes = !card.provisional && card.meets_bar == Some(true);
        Ok(Exit::no_if(!passes))
    }

    /// Stores the results and bindings that were given, and then scores all that the project has.
    fn score_project(&self, ui: &Ui, input: Option<&RulesInput>) -> Result<Scorecard, Failure> {
        let Some(RulesInput {
            file: Some(file),
            parsed,
            ..
        }) = input
        else {
            return Err(Failure::not_found(
                "results are kept for a project, and there is no ALIGNMENT.md here: name a results file alone",
            ));
        };
        let policy = parsed.policy();
        let owner = owner()?;
        let project = owner.project_around(file.folder())?.root;
        if let Some(path) = &self.results {
            match owner.import_results(&project, path)? {
                0 => ui.progress("These results were imported before, and count once."),
                rows => ui.progress(format!("Kept {}.", count(rows, "row"))),
            }
        }
        owner.bind(&project, policy, &self.bind)?;
        let runs = owner.runs(&project, file, policy)?;
        Ok(Scorecard::of(&runs.results, policy))
    }
}

/// Scores one file of results, and stores nothing.
fn score_file(path: &Path, input: Option<&RulesInput>) -> Result<Scorecard, Failure> {
    let rows = read_results(&read_input(path)?).map_err(|error| FileError::content(path, error))?;
    let Some(input) = input else {
        return Ok(Scorecard::new(&rows, None, &Settings::default()));
    };
    let policy = input.parsed.policy();
    Ok(Scorecard::new(&rows, Some(&policy.rules), &policy.settings))
}

fn show_checks(page: &mut Page, card: &Scorecard) {
    let mut rows = Vec::new();
    for check in &card.checks {
        let rate = match check.pass_rate {
            Some(rate) => format!("{:.0}%", rate * 100.0),
            None => String::new(),
        };
        let mut remarks = Vec::new();
        if !check.counted {
            remarks.push("too few runs to count");
        }
        if check.not_in_file {
            remarks.push("not in the file");
        }
        rows.push([
            check.check.clone(),
            check.weight.to_string(),
            format!("{}/{}", check.passed, check.runs),
            rate,
            remarks.join(", "),
        ]);
    }
    page.table(["check", "weight", "passed", "rate", ""], rows);
}

fn show_score(page: &mut Page, card: &Scorecard) {
    let Some(score) = card.score else {
        page.line(WARN, "No score yet");
        return;
    };
    if card.meets_bar == Some(true) {
        page.put(GOOD, format!("{score:.1}"))
            .line(PLAIN, format!(" meets the bar of {}", card.bar));
    } else {
        page.put(BAD, format!("{score:.1}"))
            .line(PLAIN, format!(" is under the bar of {}", card.bar));
    }
}

fn show_scorecard(page: &mut Page, card: &Scorecard) {
    show_checks(page, card);
    page.gap();
    show_score(page, card);
    page.line(DIM, &card.formula);
    if let Some(reason) = &card.why_provisional {
        page.put(WARN, "Provisional: ").line(PLAIN, reason);
    }
    if !card.weakest.is_empty() {
        page.line(
            PLAIN,
            format!(
                "Weakest: {}",
                join(card.weakest.iter().map(|check| &check.check), ", ")
            ),
        );
    }
    if !card.missing.is_empty() {
        page.line(PLAIN, format!("No results: {}", card.missing.join(", ")));
    }
}
