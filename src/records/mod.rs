//! The plain types that are stored, and what can be computed from them.
//!
//! Nothing here reads a file or the store. Rows that older releases wrote must still deserialize, so a stored field is
//! never renamed and a new one has a default.

pub mod aap;
mod ask;
mod decision;
mod digest;
mod entry;
mod export;
mod grant;
mod grant_cover;
mod kept;
mod mask;
mod moment;
mod past_call;
mod result;
pub mod score;
mod snapshot;
mod stakes;
mod story;
mod task;

pub use ask::{Answer, Ask, AskState, Waiter};
pub use decision::{
    ActionType, CheckOutcome, CheckStatus, Conflict, ConflictSeverity, Decision, DecisionPoint,
    DecisionScope, DecisionStatus, Doubt, Impact, Proposal, ProposalCheck, Rating, Relevant,
};
pub use digest::Digest;
pub use entry::{Caller, Decider, Entry, EntryId, EntryStep, Origin, Outcome, Remark};
pub use export::Export;
pub use grant::{Extent, Grant, GrantId, Term};
pub use kept::{
    After, ContentHash, CopyId, KeptCall, KeptCopy, KeptPath, KeptRef, PathState, PathToKeep,
    RefToKeep, StateMark, ToKeep,
};
pub use mask::{MaskedCall, mask_prose, mask_secrets, mask_tagged, may_hold_mask};
pub use moment::{age, read_duration, read_moment};
pub use past_call::PastCall;
pub use result::{CheckResult, Measure, Spend, TaskSummary, Witness};
pub use snapshot::Snapshot;
pub use stakes::{
    AskContext, Commit, FileAtStake, FileState, StakeLine, Stakes, Topic, prose_for_the_record,
};
pub use story::{Beat, Story, changed_files};
pub use task::{Sender, TaskKey, TaskNote, TaskOverview, TaskState, has_all_words};

/// A moment in UTC.
pub type Time = chrono::DateTime<chrono::Utc>;
