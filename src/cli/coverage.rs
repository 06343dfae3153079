//! `alignment coverage`: which categories a rules file has a rule for.

use std::path::PathBuf;

use super::shared::{Exit, Failure, GOOD, Page, RulesInput, Ui, WARN};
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
        let coverage = lint::Coverage::of(&input.parsed.linted, &input.sources.rules);
        ui.report(&input.with_error_count(&coverage)?, |page| {
            show_coverage(page, &coverage)
        })?;
        Ok(Exit::Fine)
    }
}

fn show_coverage(page: &mut Page, coverage: &lint::Coverage) {
    let mut rows = Vec::new();
    for rules in &coverage.categories {
        let permission = match rules.verdict {
            None => "no rule".to_owned(),
            Some(permission) if rules.permission_lines > 1 => {
                format!("{permission} (of {} lines)", rules.permission_lines)
            }
            Some(permission) => permission.to_string(),
        };
        rows.push([
            rules.category.to_string(),
            permission,
            join(rules.line, ""),
            join(rules.limits.iter().map(|limit| limit.line), ", "),
            join(rules.escalations.iter().map(|rule| &rule.text), "; "),
        ]);
    }
    page.table(
        ["category", "permission", "line", "limits", "escalation"],
        rows,
    );

    let total = coverage.categories.len();
    let covered = total - coverage.no_rule.len();
    let style = if covered == total { GOOD } else { WARN };
    page.line(
        style,
        format!("{covered} of {total} categories have a rule"),
    );
}
