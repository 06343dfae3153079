//! What is known of a shell at one point of a script: where it may be, and what its variables may hold.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::tagger::Surroundings;
use crate::tagger::paths::Location;

/// The most variables that are remembered, and the most values or folders that one thing may have.
/// Past it, the thing is unknown.
pub const MAX_KNOWN: usize = 32;
const MAX_VALUE_BYTES: usize = 4096;

#[derive(Debug, Clone, PartialEq)]
pub struct State {
    pub at: Location,
    /// Each value that a variable may have. Any other variable is unknown.
    variables: BTreeMap<String, Vec<String>>,
    /// Where the shell still is if a `cd` failed. That counts once its `&&` chain is over.
    pub if_cd_failed: Vec<PathBuf>,
}

impl State {
    pub fn new(at: Location, surroundings: &Surroundings<'_>) -> Self {
        let mut state = Self {
            at,
            variables: BTreeMap::new(),
            if_cd_failed: Vec::new(),
        };
        if let Some(home) = &surroundings.home {
            state.assign("HOME", vec![home.to_string_lossy().into_owned()]);
        }
        if let Some(temp) = surroundings.temp.first() {
            state.assign("TMPDIR", vec![temp.to_string_lossy().into_owned()]);
        }
        state
    }

    /// In a container or on another host, nothing that is known of this shell holds.
    pub fn elsewhere() -> Self {
        Self {
            at: Location::elsewhere(),
            variables: BTreeMap::new(),
            if_cd_failed: Vec::new(),
        }
    }

    pub fn values_of(&self, name: &str) -> Option<&[String]> {
        self.variables.get(name).map(Vec::as_slice)
    }

    pub fn home(&self) -> Option<&str> {
        Some(self.values_of("HOME")?.first()?)
    }

    /// With no values, the variable becomes unknown.
    pub fn assign(&mut self, name: &str, values: Vec<String>) {
        self.variables.remove(name);
        let is_small =
            values.len() <= MAX_KNOWN && values.iter().all(|value| value.len() < MAX_VALUE_BYTES);
        if !values.is_empty() && is_small && self.variables.len() < MAX_KNOWN {
            self.variables.insert(name.into(), values);
        }
    }

    /// Afterwards this allows whatever either state allowed.
    pub fn merge(&mut self, other: &Self) {
        self.variables
            .retain(|name, values| match other.variables.get(name) {
                // The order of `$@` matters, and uniting sorts.
                Some(same) if same == values => true,
                Some(more) => unite(values, more),
                None => false,
            });
        self.add_folders(&other.at.folders);
    }

    pub fn allow_failed_cd(&mut self) {
        let folders = std::mem::take(&mut self.if_cd_failed);
        self.add_folders(&folders);
    }

    pub fn add_folders(&mut self, folders: &[PathBuf]) {
        if !unite(&mut self.at.folders, folders) {
            self.at.folders = Location::elsewhere().folders;
        }
    }
}

/// Returns false if that makes too many.
fn unite<T: Ord + Clone>(all: &mut Vec<T>, more: &[T]) -> bool {
    all.extend_from_slice(more);
    all.sort();
    all.dedup();
    all.len() <= MAX_KNOWN
}
