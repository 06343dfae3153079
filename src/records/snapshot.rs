//! An accepted version of a rules file.

use std::path::PathBuf;

use super::Time;
use crate::rules::Sources;

/// Sources that the owner accepted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Snapshot {
    /// The file's path in the project's main working tree.
    pub file: PathBuf,
    /// Counts from 1 for each file.
    pub number: u32,
    pub accepted_at: Time,
    pub sources: Sources,
}

impl Snapshot {
    /// Whether what the owner accepted is that the file is gone.
    pub fn is_removal(&self) -> bool {
        self.sources.rules.is_empty()
    }
}
