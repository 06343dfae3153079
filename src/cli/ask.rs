use std::cell::Cell;
use std::time::Duration;

use super::shared::{ActionArgs, Exit, Failure, GateArgs, Ui};
use crate::records::{Entry, Outcome, read_duration};
use crate::services::gate::AskOptions;

/// Judge and record an action or a plan, and wait for the owner if the rules say so
#[derive(clap::Args)]
#[command(after_help = "Go ahead only on exit 0.

Examples:\n  alignment ask --label \"Order toner\" --categories spend --amount 42 && ./order.sh\n  \
    alignment ask --plan plan.json --task release-7 --json")]
pub struct Ask {
    /// Seconds until an unanswered ask expires [default: 600, or the owner's setting]
    #[arg(long, value_name = "S", value_parser = read_duration)]
    timeout: Option<Duration>,
    /// Leave the ask in the queue and exit 3, to come back with `alignment wait`
    #[arg(long)]
    no_wait: bool,
    #[command(flatten)]
    action: ActionArgs,
    #[command(flatten)]
    gate: GateArgs,
}

impl Ask {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let ActionArgs {
            label,
            command,
            plan,
            ..
        } = &self.action;
        if plan.is_none()
            && [label, command]
                .iter()
                .all(|text| text.as_deref().unwrap_or("").trim().is_empty())
        {
            return Err(Failure::new(
                "--label is missing: say what the action is, so that the owner can answer",
            ));
        }
        let terms = AskOptions {
            deadline: self.timeout,
            patience: self.no_wait.then_some(Duration::ZERO),
            ..AskOptions::default()
        };
        let request = self.action.request()?;
        finish(
            ui,
            &self
                .gate
                .door()?
                .ask(&self.gate.caller()?, &request, terms, &announce(ui))?,
        )
    }
}

/// Says once what it waits for.
pub fn announce(ui: &Ui) -> impl Fn(&Entry) -> bool {
    let told = Cell::new(None);
    move |entry| {
        if told.replace(Some(entry.id)) != Some(entry.id) {
            ui.progress(format!(
                "Waiting for the owner, who can answer in the console or with `alignment answer {} yes`",
                entry.id
            ));
        }
        true
    }
}

pub fn finish(ui: &Ui, entry: &Entry) -> Result<Exit, Failure> {
    ui.report(entry, |page| page.entry(entry))?;
    if entry.outcome == Outcome::Pending {
        ui.progress(format!(
            "Not answered yet: `alignment wait {}` goes on waiting",
            entry.id
        ));
    }
    Ok(entry.outcome.into())
}
