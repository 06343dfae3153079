//! `alignment check`: the verdict on an action or a plan. It never runs or records anything.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::shared::{
    ActionArgs, DIM, Exit, Failure, GateArgs, PLAIN, Page, RulesInput, Ui, find_home,
};
use crate::base::{count, join};
use crate::records::{Caller, Stakes};
use crate::rules::in_force::Spent;
use crate::rules::policy::{Context, wire};
use crate::services::gate::{Checked, GateClient, Request, preview_by_sources};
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
        let mut request = self.action.request()?;
        let caller = self.gate.caller()?;
        let command = command_line(&self.shell);
        let call = if self.shell.is_empty() {
            None
        } else {
            Some(Call::Shell {
                command: command.clone(),
                in_background: false,
                folder: None,
            })
        };

        let mut stakes = None;
        let Some(path) = &self.file else {
            let client = self.gate.client()?;
            if let Some(call) = &call {
                let (action, found) = client.preview(&caller, call)?;
                request = Request::Action(action);
                stakes = Some(found);
            }
            let checked = check_at_gate(&client, &caller, &request)?;
            let result = with_stakes(json!(checked), stakes.as_ref());
            ui.report(&result, |page| {
                show_checked(page, &checked, stakes.as_ref(), &command)
            })?;
            return Ok(checked.verdict().into());
        };

        let input = RulesInput::read(Some(path))?;
        input.require_house_rules()?;
        input.warn_of_errors(ui);
        if let Some(call) = &call {
            let (action, found) =
                preview_by_sources(call, &caller, [&input.sources], &find_home()?)?;
            request = Request::Action(action);
            stakes = Some(found);
        }
        let checked = check_as_written(&input, &request);
        let result = with_stakes(input.with_error_count(&checked)?, stakes.as_ref());
        ui.report(&result, |page| {
            show_checked(page, &checked, stakes.as_ref(), &command)
        })?;
        Ok(checked.verdict().into())
    }
}

fn with_stakes(result: Value, stakes: Option<&Stakes>) -> Value {
    match stakes {
        Some(stakes) => wire::with(result, json!({ "stakes": stakes })),
        None => result,
    }
}

/// The words after `--` as one command. A single word is the whole command already.
fn command_line(words: &[String]) -> String {
    match words {
        [command] => command.clone(),
        _ => join(words.iter().map(|word| quote_if_spaced(word)), " "),
    }
}

/// Puts back the quotes that the user's shell took off, so that the word stays one word.
fn quote_if_spaced(word: &str) -> String {
    if word.contains(' ') {
        format!("'{}'", word.replace('\'', "'\\''"))
    } else {
        word.to_owned()
    }
}

/// Judges by the rules in force.
fn check_at_gate(
    client: &GateClient,
    caller: &Caller,
    request: &Request,
) -> Result<Checked, Failure> {
    let checked = client.check(caller, request)?;
    let Request::Action(action) = request else {
        return Ok(checked);
    };
    match checked {
        // A gate on another machine is sent the step without its tags, so they are put back here.
        Checked::Action {
            judgement, tags, ..
        } if tags.is_empty() => Ok(Checked::action(judgement, action)),
        complete => Ok(complete),
    }
}

/// Judges by one file alone, as the first action of a task.
fn check_as_written(input: &RulesInput, request: &Request) -> Checked {
    let linted = &input.parsed.linted;
    match request {
        Request::Action(action) if !input.parsed.house.rules.is_empty() => {
            let judgement = input.parsed.judge(
                &action.step,
                &Spent::default(),
                Context::FIRST,
                Path::new(""),
            );
            Checked::action(judgement, action)
        }
        Request::Action(action) => {
            Checked::action(linted.judge(&action.step, Context::FIRST), action)
        }
        Request::Plan { plan, .. } => Checked::Plan(linted.judge_plan(plan)),
    }
}

fn show_checked(page: &mut Page, checked: &Checked, stakes: Option<&Stakes>, command: &str) {
    match checked {
        Checked::Action {
            judgement,
            step,
            tags,
        } => {
            page.verdict_line(&step.describe(), judgement);
            if let Some(stakes) = stakes {
                page.stakes(stakes);
            }
            page.reasons(&judgement.reasons, &judgement.limits);
            page.tags(tags, command);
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
