//! An agent's own results.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::table::{Call, Run};
use super::{Access, CallerSession, ToolError};
use crate::records::score::Row;

/// Send the owner the results of the file's checks for a task that you have finished. They are kept, and marked as
/// self-reported. Sending again for the same task replaces them. Report failures as plainly as passes.
#[derive(Deserialize, JsonSchema)]
pub struct RecordResults {
    #[schemars(length(min = 1, max = 1000))]
    results: Vec<Row>,
    /// The task that they are for.
    task: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Recorded {
    recorded: usize,
}

impl Run for RecordResults {
    const NAME: &'static str = "record_results";
    const TITLE: &'static str = "Report a task's results";
    const ACCESS: Access = Access::Records;
    type Output = Recorded;

    fn run(self, call: &Call<'_>) -> Result<Recorded, ToolError> {
        if !(1..=1000).contains(&self.results.len()) {
            return Err(ToolError::bad(format!(
                "`results` holds {}: give 1 to 1,000",
                self.results.len()
            )));
        }
        let CallerSession { client, caller, .. } = CallerSession::for_task(call, self.task)?;
        client.record_results(&caller, &self.results)?;
        Ok(Recorded {
            recorded: self.results.len(),
        })
    }
}
