//! What reading, changing or removing a path earns. A path counts both as typed and as resolved.
//!
//! `expand` turns a word into file effects, and `meaning` turns each of those into facts. The other files each answer
//! one of its questions.

mod at_stake;
mod build_output;
mod expand;
mod location;
mod loss;
mod meaning;
mod owner_rules;
mod patch;
mod private;
mod settings;
mod task_files;
mod zone;

pub use at_stake::{LossKind, PathLoss, PathSet, path_losses};
pub use build_output::{BuildOutput, GitFiles, is_kept_by_hand};
pub use location::{Location, tidy};
pub use loss::Losses;
pub use meaning::{meaning_of, written_folders};
pub use patch::in_patch;
pub use private::has_private_name;
pub use task_files::{FileNote, TaskFile, notes_of};
pub use zone::place_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Adds to it, or changes how it is kept.
    Edit,
    /// Changes what is in it, in place.
    Rewrite,
    /// Writes it whole, whether or not it is there.
    Put,
    /// Empties it first, as `>` does.
    Overwrite,
    /// Takes it away to somewhere else.
    Move,
    Remove,
    /// Removes some of what is under it.
    RemoveWithin,
}

impl Access {
    fn removes(self) -> bool {
        matches!(self, Self::Remove | Self::RemoveWithin)
    }

    /// Whether the path goes away with everything under it.
    fn takes_all(self) -> bool {
        matches!(self, Self::Remove | Self::Move)
    }

    /// Whether it makes the path where nothing is there.
    fn creates(self) -> bool {
        matches!(self, Self::Edit | Self::Put | Self::Overwrite)
    }
}
