//! The plain types that are stored.

mod ask;
mod entry;
mod mask;
mod snapshot;

pub use ask::{Answer, Ask, AskState, Waiter};
pub use entry::{Caller, Decider, Entry, EntryId, EntryStep, Origin, Outcome};
pub use mask::mask_secrets;
pub use snapshot::{Part, Snapshot, Sources};

pub type Time = chrono::DateTime<chrono::Utc>;
