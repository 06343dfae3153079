//! The panes. None imports another.

mod activity;
mod changes;
mod decisions;
mod edit;
mod evals;
mod queue;
mod scores;
mod start;

pub use start::Start;

use super::command::Command;
use super::view::View;
use crate::base::keywords;

keywords! {
    pub enum Pane as "pane" {
        Edit = "Edit",
        Changes = "Changes",
        Evals = "Evals",
        Queue = "Queue",
        Activity = "Activity",
        Scores = "Scores",
        Decisions = "Decisions",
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
            Self::Activity => Command::ShowActivity,
            Self::Scores => Command::ShowScores,
            Self::Decisions => Command::ShowDecisions,
        }
    }

    pub(super) fn view(self) -> Box<dyn View> {
        match self {
            Self::Edit => Box::<edit::EditPane>::default(),
            Self::Changes => Box::<changes::Changes>::default(),
            Self::Evals => Box::<evals::Evals>::default(),
            Self::Activity => Box::<activity::Activity>::default(),
            Self::Scores => Box::<scores::Scores>::default(),
            Self::Decisions => Box::<decisions::Decisions>::default(),
            Self::Queue => Box::<queue::QueuePane>::default(),
        }
    }
}
