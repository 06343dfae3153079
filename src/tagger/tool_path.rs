//! A path given to a host's own file tool. Some hosts rewrite it after the hook has run, so every file that the
//! host could end up with is judged.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::paths::{Access, Location};
use super::recorder::Recorder;
use super::text::Text;
use super::{Disk, Kind};

/// How many names a search looks at before it gives up, so that a huge tree cannot stall the hook.
const MAX_SEARCHED_NAMES: usize = 20_000;

/// A path as the agent wrote it, with whatever else the host may take it to mean.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolPath {
    pub typed: String,
    /// What the host may turn it into.
    pub rewritten: Vec<String>,
    /// If no file is there, the host takes any file in the tree whose path ends in this.
    pub searched_suffix: Option<String>,
}

impl<T: Into<String>> From<T> for ToolPath {
    fn from(typed: T) -> Self {
        Self {
            typed: typed.into(),
            rewritten: Vec::new(),
            searched_suffix: None,
        }
    }
}

struct Search {
    matches: Vec<PathBuf>,
    is_complete: bool,
}

impl Recorder<'_> {
    /// Every text that the path may stand for, each with the span of the path as typed.
    pub fn meanings_of(&mut self, path: &ToolPath, typed: Text) -> Vec<Text> {
        let mut meanings: Vec<Text> = path
            .rewritten
            .iter()
            .map(|other| typed.with(other))
            .collect();
        if let Some(suffix) = &path.searched_suffix
            && self
                .surroundings
                .disk
                .kind(&self.surroundings.directory.join(suffix))
                .is_none()
        {
            let search =
                find_by_suffix(self.surroundings.disk, self.surroundings.directory, suffix);
            // The host may see folders that we did not, and pick a file there.
            if !search.is_complete || search.matches.is_empty() {
                self.unsure(
                    typed.span,
                    "no file is at this path, and the host will search for one",
                );
            }
            meanings.extend(
                search
                    .matches
                    .iter()
                    .map(|found| typed.with(found.to_string_lossy())),
            );
        }
        meanings.push(typed);
        meanings
    }

    /// A host's edit tools show the agent what they change.
    pub fn write_by_tool(&mut self, path: &Text, access: Access, at: &Location) {
        self.touch(path, access, at);
        self.touch(path, Access::Read, at);
    }
}

/// Breadth first, as the host searches, so that what it would find is met early.
fn find_by_suffix(disk: &dyn Disk, root: &Path, suffix: &str) -> Search {
    let file_name = suffix.rsplit('/').next().unwrap_or(suffix);
    let mut matches = Vec::new();
    let mut folders = VecDeque::from([root.to_owned()]);
    let mut names_seen = 0;
    while let Some(folder) = folders.pop_front() {
        for name in disk.list(&folder) {
            names_seen += 1;
            if names_seen > MAX_SEARCHED_NAMES {
                return Search {
                    matches,
                    is_complete: false,
                };
            }
            let path = folder.join(&name);
            if name == file_name && path.to_string_lossy().ends_with(suffix) {
                matches.push(path);
            } else if !is_bulk(&path) && disk.kind(&path) == Some(Kind::Folder) {
                folders.push_back(path);
            }
        }
    }
    Search {
        matches,
        is_complete: true,
    }
}

/// Folders that would use up the whole search.
fn is_bulk(path: &Path) -> bool {
    path.ends_with("node_modules") || path.ends_with(".git/objects")
}
