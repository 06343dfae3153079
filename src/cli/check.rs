use std::path::PathBuf;

use super::shared::{ActionArgs, DIM, Exit, Failure, GateArgs, PLAIN, Page, RulesInput, Ui};
use crate::gate::{Checked, Request};
use crate::words::count;

/// Show the verdict on an action or a plan, without running or recording it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  alignment check --categories spend --amount 120\n  alignment check --plan plan.json --file draft.md"
)]
pub struct Check {
    /// Judge by this file as written, not by the rules in force
    #[arg(long, conflicts_with = "server")]
    file: Option<PathBuf>,
    #[command(flatten)]
    action: ActionArgs,
    #[command(flatten)]
    gate: GateArgs,
}

impl Check {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let request = self.action.request()?;
        let (checked, result) = match self.file {
            Some(path) => {
                let input = RulesInput::read(Some(&path))?;
                input.warn_of_errors(ui);
                let policy = input.reading.policy();
                let checked = match &request {
                    Request::Action(action) => Checked::action(policy.judge(&action.step), action),
                    Request::Plan { plan, .. } => Checked::Plan(policy.judge_plan(plan)),
                };
                (checked.clone(), input.beside(&checked)?)
            }
            None => {
                let checked = self.gate.door()?.check(&self.gate.caller()?, &request)?;
                (checked.clone(), serde_json::to_value(checked)?)
            }
        };
        ui.report(&result, |page| text(page, &checked))?;
        Ok(checked.verdict().into())
    }
}

fn text(page: &mut Page, checked: &Checked) {
    match checked {
        Checked::Action { judgement, step } => page.judgement(&step.describe(), judgement),
        Checked::Plan(plan) => {
            for (number, step) in (1..).zip(&plan.steps) {
                page.put(DIM, format!("{number}. ")).judgement(&step.label, &step.judgement);
            }
            page.gap();
            page.verdict(plan.verdict).line(
                PLAIN,
                format!(": the plan, with {} and a total of {}", count(plan.steps.len(), "step"), plan.total),
            );
            page.reasons(&plan.reasons, &[]);
        }
    }
}
