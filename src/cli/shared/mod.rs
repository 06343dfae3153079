//! What several commands share.

mod agent;
mod failure;
mod input;
mod page;
mod show;
mod ui;

pub use agent::{ActionArgs, FolderArgs, GateArgs, open_gate};
pub use failure::Failure;
pub use input::{RulesInput, find_home, here, named_or_nearest, nearest_file, owner, rules_file};
pub use page::{BAD, DIM, GOOD, PLAIN, Page, STRONG, WARN};
pub use show::{local_time, version_errors};
pub use ui::{Exit, Format, JsonList, Ui};
