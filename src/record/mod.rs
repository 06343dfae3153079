//! The plain types that are stored.

mod ask;
mod entry;
mod grant;
mod mask;
mod snapshot;

pub use ask::{Answer, Ask, AskState, Waiter};
pub use entry::{Caller, Decider, Entry, EntryId, EntryStep, Origin, Outcome, Remark};
pub use grant::{Extent, Grant, GrantId, Term};
pub use mask::mask_secrets;
pub use snapshot::{Part, Snapshot, Sources};

pub type Time = chrono::DateTime<chrono::Utc>;
