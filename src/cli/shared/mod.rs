//! What several commands share.

mod agent;
mod input;
mod page;
mod show;
mod ui;

pub use agent::{ActionArgs, FolderArgs, GateArgs, open_door};
pub use input::{RulesInput, here, nearest_file, owner, rules_file};
pub use page::{BAD, DIM, GOOD, PLAIN, Page, STRONG, WARN};
pub use ui::{Exit, Failure, Format, Ui};
