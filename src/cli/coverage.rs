use std::path::PathBuf;

use super::shared::{Exit, Failure, GOOD, RulesInput, Ui, WARN};
use crate::base::join;
use crate::rules::lint;

/// Show which categories have a rule
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alignment coverage\n  alignment coverage draft.md --json")]
pub struct Coverage {
    /// `-` for standard input [default: the nearest ALIGNMENT.md]
    file: Option<PathBuf>,
}

impl Coverage {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let input = RulesInput::read(self.file.as_deref())?;
        input.warn_of_errors(ui);
        let coverage = lint::Coverage::of(&input.reading.linted, &input.sources.rules);
        ui.report(&input.beside(&coverage)?, |page| {
            let rows = coverage.categories.iter().map(|rules| {
                let several = if rules.permission_lines > 1 {
                    format!(" (of {} lines)", rules.permission_lines)
                } else {
                    String::new()
                };
                [
                    rules.category.to_string(),
                    rules.verdict.map_or("no rule".into(), |permission| {
                        format!("{permission}{several}")
                    }),
                    join(rules.line, ""),
                    join(rules.limits.iter().map(|limit| limit.line), ", "),
                    join(rules.escalations.iter().map(|rule| &rule.text), "; "),
                ]
            });
            page.table(
                ["category", "permission", "line", "limits", "escalation"],
                rows,
            );
            let (all, without) = (coverage.categories.len(), coverage.no_rule.len());
            page.line(
                if without == 0 { GOOD } else { WARN },
                format!("{} of {all} categories have a rule", all - without),
            );
        })?;
        Ok(Exit::Fine)
    }
}
