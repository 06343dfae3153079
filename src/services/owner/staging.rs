//! Verbs that only the demo uses, to stage weeks of history and waiting agents in a moment.

use chrono::TimeDelta;

use super::{Owner, OwnerError};
use crate::records::EntryId;

impl Owner {
    /// Moves everything on record into the past.
    pub fn age_records(&self, by: TimeDelta) -> Result<(), OwnerError> {
        Ok(self.store.age(by)?)
    }

    /// Shows the ask as one that this process waits on.
    pub fn pose_as_waiter(&self, ask: EntryId) -> Result<(), OwnerError> {
        Ok(self.store.set_waiter(ask, Some(std::process::id()))?)
    }
}
