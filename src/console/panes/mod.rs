//! The panes. None imports another.

mod changes;
mod edit;
mod evals;
mod queue;
mod start;

pub use start::Start;

use super::command::Command;
use super::view::View;
use crate::words::keywords;

keywords! {
    pub enum Pane as "pane" {
        Edit = "Edit",
        Changes = "Changes",
        Evals = "Evals",
        Queue = "Queue",
    }
}

impl Pane {
    /// The command that brings it to the front.
    pub(super) fn command(self) -> Command {
        match self {
            Self::Edit => Command::ShowEdit,
            Self::Changes => Command::ShowChanges,
            Self::Evals => Command::ShowEvals,
            Self::Queue => Command::ShowQueue,
        }
    }

    pub(super) fn view(self) -> Box<dyn View> {
        match self {
            Self::Edit => Box::<edit::EditPane>::default(),
            Self::Changes => Box::<changes::Changes>::default(),
            Self::Evals => Box::<evals::Evals>::default(),
            Self::Queue => Box::<queue::QueuePane>::default(),
        }
    }
}
