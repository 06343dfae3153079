//! `alignment decisions propose`: puts a decision in the owner's queue.

use clap::Args;
use serde_json::json;

use crate::base::count;
use crate::cli::shared::{Exit, Failure, Ui, here, owner};
use crate::records::Decision;
use crate::services::decisions::found_in_log;

/// How many a scan proposes at once. The next scan brings the next ones.
const MAX_FROM_LOG: usize = 20;

/// Propose a decision to the owner, whose yes writes it as a record in the project
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  alignment decisions propose \"One database\" --summary \"Every service keeps its data in PostgreSQL.\"
  alignment decisions propose --from-log")]
pub struct Propose {
    /// What was decided, in a few words
    #[arg(required_unless_present_any = ["from_log", "named"])]
    title: Option<String>,
    #[arg(long = "title", hide = true, conflicts_with = "title")]
    named: Option<String>,
    /// The rule itself, in plain sentences
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    /// Propose what the messages in git's log say was decided
    #[arg(long, conflicts_with_all = ["title", "named", "summary"])]
    from_log: bool,
    /// Who proposes it
    #[arg(long, value_name = "NAME", default_value = "command line")]
    agent: String,
}

impl Propose {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        let folder = here()?;
        let decisions = owner.decisions(&folder)?;
        let (proposer, found) = match self.title.or(self.named) {
            Some(title) => (
                self.agent.as_str(),
                vec![Decision::new(title, self.summary.unwrap_or_default())],
            ),
            None => (
                "git's log",
                found_in_log(&folder).map_err(Failure::unavailable)?,
            ),
        };
        let mut proposed = Vec::new();
        for decision in found {
            if proposed.len() < MAX_FROM_LOG && decisions.propose(proposer, &decision)? {
                proposed.push(decision.title);
            }
        }
        let message = match proposed.len() {
            0 => "There is nothing to propose that is not recorded, waiting or declined already."
                .into(),
            new => format!("Put {} in the owner's queue.", count(new, "decision")),
        };
        ui.report_line(&json!({ "proposed": proposed }), message)?;
        Ok(Exit::Fine)
    }
}
