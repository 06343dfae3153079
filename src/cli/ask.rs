//! `alignment ask`: an agent's request to the gate. It exits 0 only if the action is permitted.

use std::cell::Cell;
use std::time::{Duration, Instant};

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
        if !self.action.is_described() {
            return Err(Failure::bad_argument(
                "--label is missing: say what the action is, so that the owner can answer",
            ));
        }
        let options = AskOptions {
            came_at: Instant::now(),
            deadline: self.timeout,
            patience: self.no_wait.then_some(Duration::ZERO),
        };
        let request = self.action.request()?;
        let client = self.gate.client()?;
        let caller = self.gate.caller()?;
        let entry = client.ask(&caller, &request, options, &announce_wait(ui))?;
        report_outcome(ui, &entry)
    }
}

/// A watcher that says once for each ask that it is waiting, and never cancels the wait.
pub fn announce_wait(ui: &Ui) -> impl Fn(&Entry) -> bool {
    let announced = Cell::new(None);
    move |entry| {
        if announced.replace(Some(entry.id)) == Some(entry.id) {
            return true;
        }
        if entry.outcome == Outcome::Pending {
            ui.progress(format!(
                "Waiting for the owner, who can answer in the console or with `alignment answer {} yes`",
                entry.id
            ));
        } else {
            ui.progress("Waiting for the owner, who has paused this task");
        }
        true
    }
}

/// Prints the entry, and returns the exit code of its outcome.
pub fn report_outcome(ui: &Ui, entry: &Entry) -> Result<Exit, Failure> {
    ui.report(entry, |page| page.entry(entry))?;
    if entry.outcome == Outcome::Pending {
        ui.progress(format!(
            "Not answered yet: `alignment wait {}` goes on waiting",
            entry.id
        ));
    }
    Ok(entry.outcome.into())
}
