//! `alignment answer`: the owner's yes or no to an item in the queue.

use std::num::NonZeroUsize;

use clap::ValueEnum;
use serde_json::json;

use super::shared::{Exit, Failure, Ui, nearest_file, owner};
use crate::services::owner::{ItemId, Reply};

/// Answer an item in the queue
#[derive(clap::Args)]
#[command(
    after_help = "For a change, yes accepts it and no reverts it. For a stale file, yes marks it reviewed today.
For a flagged proposal, yes lets it go ahead and no upholds the flag.
A stalled ask can also be dismissed, which clears it with no answer.

Examples:
  alignment answer 12 yes
  alignment answer 13 no --note \"Use the staging database\"
  alignment answer 14 yes --steps 1,3"
)]
pub struct Answer {
    /// As `alignment queue` lists it
    id: ItemId,
    #[arg(value_enum, ignore_case = true)]
    answer: Word,
    /// For the agent to read
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// The steps of a plan that get the yes, counted from 1. The others get a no
    #[arg(long, value_name = "1,3", value_delimiter = ',')]
    steps: Vec<NonZeroUsize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Word {
    Yes,
    No,
    Dismiss,
}

impl Answer {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        let message = match (self.reply()?, &self.id) {
            (Some(reply), id) => owner.answer(id, &reply, self.note, nearest_file().as_ref())?,
            (None, ItemId::Ask(id)) => owner.dismiss(*id)?,
            (None, _) => return Err(Failure::bad_argument("only a stalled ask can be dismissed")),
        };
        let word = match self.answer {
            Word::Yes => "yes",
            Word::No => "no",
            Word::Dismiss => "dismiss",
        };
        let result = json!({ "id": self.id.to_string(), "answer": word, "message": message });
        ui.report_line(&result, &message)?;
        Ok(Exit::Fine)
    }

    /// None to dismiss.
    fn reply(&self) -> Result<Option<Reply>, Failure> {
        match self.answer {
            Word::Yes if self.steps.is_empty() => Ok(Some(Reply::Yes)),
            Word::Yes => {
                let indexes = self.steps.iter().map(|number| number.get() - 1);
                Ok(Some(Reply::YesTo(indexes.collect())))
            }
            Word::No if self.steps.is_empty() => Ok(Some(Reply::No)),
            Word::Dismiss => Ok(None),
            // "No to step 2" could be taken for a yes to the others.
            Word::No => Err(Failure::bad_argument(
                "--steps names the steps that get a yes: use it with `yes`",
            )),
        }
    }
}
