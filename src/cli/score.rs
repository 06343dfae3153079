use std::path::PathBuf;

use super::shared::{
    BAD, DIM, Exit, Failure, GOOD, PLAIN, Page, RulesInput, Ui, WARN, nearest_file, owner,
};
use crate::base::{count, join};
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
    #[arg(long, value_name = "CHECK=MEASURE", value_parser = binding, conflicts_with = "results")]
    bind: Vec<(String, Option<Measure>)>,
}

fn binding(text: &str) -> Result<(String, Option<Measure>), String> {
    let (check, measure) = text.split_once('=').ok_or("write it as CHECK=MEASURE")?;
    Ok((
        check.trim().into(),
        (measure != "none")
            .then(|| measure.parse::<Measure>())
            .transpose()
            .map_err(|why| why.to_string())?,
    ))
}

impl Score {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let has_file = self.file.is_some() || nearest_file().is_some();
        let input = has_file
            .then(|| RulesInput::read(self.file.as_deref()))
            .transpose()?;
        let card = match (
            &self.results,
            input
                .as_ref()
                .and_then(|input| Some((input.file.as_ref()?, input.reading.policy()))),
        ) {
            (Some(path), _) if !self.import => {
                let rows = read_results(&read_input(path)?)
                    .map_err(|error| FileError::content(path, error))?;
                let policy = input.as_ref().map(|input| input.reading.policy());
                Scorecard::new(
                    &rows,
                    policy.map(|policy| &policy.rules),
                    &policy.map_or(Settings::default(), |policy| policy.settings),
                )
            }
            (imported, Some((file, policy))) => {
                let owner = owner()?;
                let project = owner.project_around(file.folder())?.root;
                if let Some(path) = imported {
                    let kept = owner.import_results(&project, path)?;
                    ui.progress(if kept == 0 {
                        "These results were imported before, and count once.".into()
                    } else {
                        format!("Kept {}.", count(kept, "row"))
                    });
                }
                owner.bind(&project, policy, &self.bind)?;
                Scorecard::of(&owner.runs(&project, file, policy)?.results, policy)
            }
            _ => {
                return Err(Failure::new(
                    "results are kept for a project, and there is no ALIGNMENT.md here: name a results file alone",
                ));
            }
        };
        let result = input.map_or_else(
            || Ok(serde_json::to_value(&card)?),
            |input| input.beside(&card),
        )?;
        ui.report(&result, |page| text(page, &card))?;
        Ok(Exit::no_if(
            card.provisional || card.meets_bar != Some(true),
        ))
    }
}

fn text(page: &mut Page, card: &Scorecard) {
    let rows = card.checks.iter().map(|check| {
        let remarks = [
            (!check.counted, "too few runs to count"),
            (check.not_in_file, "not in the file"),
        ];
        [
            check.check.clone(),
            check.weight.to_string(),
            format!("{}/{}", check.passed, check.runs),
            join(
                check.pass_rate.map(|rate| format!("{:.0}%", rate * 100.0)),
                "",
            ),
            join(
                remarks
                    .iter()
                    .filter(|(applies, _)| *applies)
                    .map(|(_, remark)| remark),
                ", ",
            ),
        ]
    });
    page.table(["check", "weight", "passed", "rate", ""], rows);
    page.gap();
    match (card.score, card.meets_bar) {
        (Some(score), Some(true)) => page
            .put(GOOD, format!("{score:.1}"))
            .line(PLAIN, format!(" meets the bar of {}", card.bar)),
        (Some(score), _) => page
            .put(BAD, format!("{score:.1}"))
            .line(PLAIN, format!(" is under the bar of {}", card.bar)),
        (None, _) => page.line(WARN, "No score yet"),
    }
    page.line(DIM, &card.formula);
    card.why_provisional
        .iter()
        .for_each(|why| page.put(WARN, "Provisional: ").line(PLAIN, why));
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
