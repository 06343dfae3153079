//! The real disk, as the tagger sees it.

use std::path::{Path, PathBuf};

use super::git::Tree;
use super::repository::GitReader;
use crate::tagger::{self, Disk, GitConfig, Kind, Repository};

/// The path with its links followed, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 16;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Some((mut real, missing)) = split_at_missing(&path) else {
            break;
        };
        let mut missing = missing.components();
        let Some(first_missing) = missing.next() else {
            return real;
        };
        // A link to nothing is followed too, since a write through it makes its target.
        match real.join(first_missing).read_link() {
            Ok(target) => real.push(target),
            Err(_) => return tagger::tidy(&real.join(first_missing).join(missing)),
        }
        real.extend(missing);
        path = real;
    }
    tagger::tidy(&path)
}

/// The longest start of the path that exists, with its links followed, and the rest as it was typed.
fn split_at_missing(path: &Path) -> Option<(PathBuf, &Path)> {
    for start in path.ancestors() {
        if let Ok(real) = start.canonicalize() {
            return Some((real, path.strip_prefix(start).ok()?));
        }
    }
    None
}

#[derive(Default)]
pub struct RealDisk {
    git: GitReader,
}

impl Disk for RealDisk {
    fn resolve(&self, path: &Path) -> PathBuf {
        resolve(path)
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        path.metadata().ok().map(|about| {
            if about.is_dir() {
                Kind::Folder
            } else {
                Kind::File
            }
        })
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .take(100_000);
        entries
            .map(|entry| entry.file_name().to_string_lossy().into())
            .collect()
    }

    fn trees(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        Tree::containing(path).map(|tree| (tree.root, tree.main))
    }

    fn git_config(&self, folder: &Path) -> Option<GitConfig> {
        self.git.config(folder)
    }

    fn repository(&self, folder: &Path) -> Option<Repository> {
        self.git.repository(folder)
    }
}
