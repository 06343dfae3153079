use std::path::PathBuf;

use serde_json::json;

use super::shared::{Exit, Failure, Format, RulesInput, Ui};
use crate::platform::project::today;
use crate::rules::lint::Linted;
use crate::rules::policy::{Fallback, Settings, Verdict, merge};

/// Print the merge of several files, in which the strictest rule wins
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alignment merge company.md ALIGNMENT.md > merged.md")]
pub struct Merge {
    /// The highest level first
    #[arg(required = true, num_args = 2..)]
    file: Vec<PathBuf>,
    /// What a category with no line counts as: block, ask or allow [default: the strictest of the files' settings]
    #[arg(long, value_name = "VERDICT")]
    default_verdict: Option<Fallback>,
}

impl Merge {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let inputs = self
            .file
            .iter()
            .map(|path| RulesInput::read(Some(path)))
            .collect::<Result<Vec<_>, _>>()?;
        inputs.iter().for_each(|input| input.warn_of_errors(ui));
        let policies = || inputs.iter().map(|input| input.reading.policy());
        let strictest = policies()
            .map(|policy| policy.settings.default_verdict)
            .max_by_key(|fallback| Verdict::from(*fallback));
        let default_verdict = self.default_verdict.or(strictest).unwrap_or(Fallback::Ask);
        let (merged, resolutions) = merge(
            &policies().map(|policy| &policy.rules).collect::<Vec<_>>(),
            default_verdict,
        );
        let file = merged.canonical();

        if ui.format == Format::Json {
            let linted = Linted::new(
                &file,
                Settings {
                    default_verdict,
                    ..Settings::default()
                },
                today(),
            );
            let (lint, errors) = (
                json!({ "counts": linted.counts, "findings": linted.findings }),
                inputs.iter().map(RulesInput::errors),
            );
            ui.json(&json!({
                "file": file,
                "lint": lint,
                "resolutions": resolutions,
                "file_error_count": errors.sum::<usize>(),
            }))?;
        } else {
            ui.raw(&file)?;
            resolutions.iter().for_each(|choice| {
                ui.progress(format!(
                    "{}: {} ({})",
                    choice.subject, choice.result, choice.why
                ))
            });
        }
        // A line that could not be read is missing from the merge.
        Ok(Exit::no_if(
            policies().any(|policy| !policy.rules.unread.is_empty()),
        ))
    }
}
