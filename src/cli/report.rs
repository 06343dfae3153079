//! `alignment report`: what happened in a task, from the ledger rather than from the agent's own account.

use clap::Args;

use super::shared::{Exit, Failure, PLAIN, Ui, here, owner};

/// Print what a task changed and its six-line report, from the ledger
#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  alignment report\n  alignment report release-7 --json")]
pub struct Report {
    /// Its id, or the start of it [default: this project's latest]
    task: Option<String>,
}

impl Report {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        owner.settle_overdue()?;
        let project = owner.project_around(&here()?)?;
        let report = owner.report(&project.root, self.task.as_deref())?;
        ui.report(&report, |page| page.lines(PLAIN, report.text()))?;
        Ok(Exit::Fine)
    }
}
