use std::path::PathBuf;

use super::shared::{ActionArgs, DIM, Exit, Failure, GateArgs, PLAIN, Page, RulesInput, Ui};
use crate::base::{count, excerpt, join};
use crate::platform::project;
use crate::rules::policy::{Context, Tag};
use crate::services::gate::{Checked, Request};
use crate::tagger::Call;

/// Show the verdict on an action or a plan, without running or recording it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  alignment check --categories spend --amount 120
  alignment check -- 'git push --force'
  alignment check --plan plan.json --file draft.md")]
pub struct Check {
    /// Judge by this file as written, not by the rules in force
    #[arg(long, conflicts_with = "server")]
    file: Option<PathBuf>,
    /// A shell command to tag and explain, after `--`
    #[arg(last = true, value_name = "COMMAND", conflicts_with_all = ["categories", "plan", "amount", "command"])]
    shell: Vec<String>,
    #[command(flatten)]
    action: ActionArgs,
    #[command(flatten)]
    gate: GateArgs,
}

impl Check {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let (mut request, caller) = (self.action.request()?, self.gate.caller()?);
        let quoted = |word: &String| {
            if word.contains(' ') && self.shell.len() > 1 {
                format!("'{}'", word.replace('\'', "'\\''"))
            } else {
                word.clone()
            }
        };
        let command = join(self.shell.iter().map(quoted), " ");
        let call = (!self.shell.is_empty()).then(|| Call::Shell {
            command: command.clone(),
            in_background: false,
            folder: None,
        });
        let (checked, result) = match self.file {
            Some(path) => {
                let input = RulesInput::read(Some(&path))?;
                input.warn_of_errors(ui);
                if let Some(call) = &call {
                    request = Request::Action(project::tag_by(
                        call,
                        &caller.directory,
                        [&input.sources],
                        &project::Home::find()?,
                    ));
                }
                let linted = &input.reading.linted;
                let checked = match &request {
                    Request::Action(action) => {
                        Checked::action(linted.judge(&action.step, Context::FIRST), action)
                    }
                    Request::Plan { plan, .. } => Checked::Plan(linted.judge_plan(plan)),
                };
                (checked.clone(), input.beside(&checked)?)
            }
            None => {
                let door = self.gate.door()?;
                if let Some(call) = &call {
                    request = Request::Action(door.tag(&caller, call)?.action);
                }
                let checked = match (door.check(&caller, &request)?, &request) {
                    // A gate on another machine is sent the step alone.
                    (
                        Checked::Action {
                            judgement, tags, ..
                        },
                        Request::Action(action),
                    ) if tags.is_empty() => Checked::action(judgement, action),
                    (checked, _) => checked,
                };
                (checked.clone(), serde_json::to_value(checked)?)
            }
        };
        ui.report(&result, |page| text(page, &checked, &command))?;
        Ok(checked.verdict().into())
    }
}

fn text(page: &mut Page, checked: &Checked, command: &str) {
    match checked {
        Checked::Action {
            judgement,
            step,
            tags,
        } => {
            page.judgement(&step.describe(), judgement);
            for (span, facts) in Tag::by_span(tags) {
                page.put(DIM, "  from     ")
                    .put(PLAIN, excerpt(span.of(command)))
                    .line(DIM, format!("  → {facts}"));
            }
        }
        Checked::Plan(plan) => {
            for (number, step) in (1..).zip(&plan.steps) {
                page.put(DIM, format!("{number}. "))
                    .judgement(&step.label, &step.judgement);
            }
            page.gap();
            page.verdict(plan.verdict).line(
                PLAIN,
                format!(
                    ": the plan, with {} and a total of {}",
                    count(plan.steps.len(), "step"),
                    plan.total
                ),
            );
            page.reasons(&plan.reasons, &[]);
        }
    }
}
