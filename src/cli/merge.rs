//! `alignment merge`: prints one rules file made from several. It changes none of them.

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
        let mut inputs = Vec::new();
        for path in &self.file {
            inputs.push(RulesInput::read(Some(path))?);
        }
        for input in &inputs {
            input.warn_of_errors(ui);
        }
        let default_verdict = self
            .default_verdict
            .unwrap_or_else(|| strictest_default(&inputs));
        let all_rules: Vec<_> = inputs
            .iter()
            .map(|input| &input.parsed.policy().rules)
            .collect();
        let (merged, resolutions) = merge(&all_rules, default_verdict);
        let text = merged.canonical();

        if ui.format == Format::Json {
            let settings = Settings {
                default_verdict,
                ..Settings::default()
            };
            let linted = Linted::new(&text, settings, today());
            let error_count: usize = inputs.iter().map(RulesInput::error_count).sum();
            ui.json(&json!({
                        "file": text,
                        "lint": { "counts": linted.counts, "findings": linted.findings },
                        "resolutions": resolutions,
                        "file_error_count": error_count,
            }))?;
        } else {
            ui.raw(&text)?;
            for resolution in &resolutions {
                ui.progress(format!(
                    "{}: {} ({})",
                    resolution.subject, resolution.result, resolution.why
                ));
            }
        }
        // A line that could not be read is missing from the merge.
        let lost_a_line = all_rules.iter().any(|rules| !rules.unread.is_empty());
        Ok(Exit::no_if(lost_a_line))
    }
}

fn strictest_default(inputs: &[RulesInput]) -> Fallback {
    inputs
        .iter()
        .map(|input| input.parsed.policy().settings.default_verdict)
        .max_by_key(|fallback| Verdict::from(*fallback))
        .unwrap_or(Fallback::Ask)
}
