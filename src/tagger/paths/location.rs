//! Where a path is, going by its text alone.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use crate::tagger::text::UNKNOWN;

/// How many levels of a path are looked at one by one. Each look costs the path's length, so there must be a limit.
pub const MAX_LEVELS: usize = 128;
/// Every relative path repeats its folder, so a longer folder counts as unknown.
pub const MAX_FOLDER_BYTES: usize = 2048;
pub const WILDCARDS: [char; 3] = ['*', '?', '['];

/// A host keeps worktrees under these. They hold the project, and not the host's settings.
const HOST_WORKTREES: &[&str] = &[
    "/.claude/worktrees/",
    "/.codex/worktrees/",
    "/.gemini/worktrees/",
    "/.cursor/worktrees/",
];

/// The folders that a command may be running in.
#[derive(Debug, Clone, PartialEq)]
pub struct Location {
    pub folders: Vec<PathBuf>,
    /// In a container or on another host, where only a path's name tells anything.
    pub is_elsewhere: bool,
}

impl Location {
    pub fn at(folder: &Path) -> Self {
        Self {
            folders: vec![folder.into()],
            is_elsewhere: false,
        }
    }

    pub fn elsewhere() -> Self {
        Self {
            folders: vec![unknown_folder()],
            is_elsewhere: true,
        }
    }

    /// Absolute. One that starts with what cannot be known could be anywhere.
    pub fn paths(&self, text: &str) -> Vec<PathBuf> {
        if text.starts_with('/') {
            return vec![text.into()];
        }
        if text.starts_with([UNKNOWN, '~']) {
            return vec![unknown_folder().join(text)];
        }
        let mut paths = Vec::new();
        for folder in &self.folders {
            if folder.as_os_str().len() > MAX_FOLDER_BYTES {
                paths.push(unknown_folder().join(text));
            } else {
                paths.push(folder.join(text));
            }
        }
        paths
    }
}

fn unknown_folder() -> PathBuf {
    format!("/{UNKNOWN}").into()
}

pub fn could_be_anywhere(path: &Path) -> bool {
    path.starts_with(unknown_folder())
}

pub fn is_known(path: &Path) -> bool {
    !path.to_string_lossy().contains(UNKNOWN)
}

/// Without `.` and `..`, going by the text alone.
pub fn tidy(path: &Path) -> PathBuf {
    let unknown = UNKNOWN.to_string();
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            // An unknown part may stand for many levels, so `..` does not undo it.
            Component::ParentDir
                if tidy
                    .as_os_str()
                    .as_encoded_bytes()
                    .ends_with(unknown.as_bytes()) => {}
            Component::ParentDir => {
                tidy.pop();
            }
            part => tidy.push(part),
        }
    }
    tidy
}

pub fn top_levels(path: &Path) -> PathBuf {
    path.components().take(MAX_LEVELS).collect()
}

/// The start of the path, up to its first part that is unknown or a pattern.
pub fn fixed_start(path: &Path) -> PathBuf {
    path.iter()
        .take_while(|part| is_fixed(&part.to_string_lossy()))
        .collect()
}

fn is_fixed(part: &str) -> bool {
    !part.contains(UNKNOWN) && !part.contains(WILDCARDS)
}

/// For what `find` gives, such as `src/?/name`: the folder that is searched, and the name that is looked for.
pub fn as_search(path: &Path) -> Option<(&Path, Cow<'_, str>)> {
    let levels = path.parent()?;
    let folder = levels.parent()?;
    // A variable's name follows its mark, so a mark alone is no variable.
    let is_any_depth = name_of(levels) == UNKNOWN.to_string() || name_of(levels) == "**";
    if !is_any_depth || fixed_start(folder) != folder {
        return None;
    }
    Some((folder, name_of(path)))
}

pub fn name_of(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// A path in lower case, as the lists of patterns are written.
pub struct Normalized {
    pub name: String,
    /// With a slash at each end, so that a pattern for what is under a folder takes in the folder.
    pub whole: String,
}

impl Normalized {
    pub fn of(path: &Path) -> Self {
        let lowercase = path.to_string_lossy().to_lowercase();
        let mut whole = lowercase.as_str();
        for worktrees in HOST_WORKTREES {
            if let Some((_, inside)) = whole.rsplit_once(worktrees) {
                whole = inside;
            }
        }
        Self {
            name: whole.rsplit('/').next().unwrap_or_default().into(),
            whole: format!("/{}/", whole.trim_start_matches('/')),
        }
    }
}
