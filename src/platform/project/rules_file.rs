//! One ALIGNMENT.md, with the files that belong to it.

use std::path::{Path, PathBuf};

use super::git::{Revision, Tree};
use super::{FileError, MAX_INPUT_BYTES, read_text, write_text};
use crate::platform::system;
use crate::rules::eval::Pack;
use crate::rules::policy::MAX_FILE_BYTES;
use crate::rules::{Part, Sources};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RulesFile {
    /// Absolute, with its folder resolved. The file need not exist.
    pub path: PathBuf,
    /// What its snapshots are kept under: the same for every worktree.
    pub key: PathBuf,
}

impl RulesFile {
    /// A folder stands for the ALIGNMENT.md in it.
    pub fn at(path: &Path) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let path = if path.is_dir() {
            path.join(Part::Rules.path())
        } else {
            path
        };
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        let path = folder
            .zip(path.file_name())
            .map_or_else(|| path.clone(), |(folder, name)| folder.join(name));
        Self::in_tree(Tree::around(&path).as_ref(), path)
    }

    pub(super) fn in_tree(tree: Option<&Tree>, path: PathBuf) -> Self {
        Self {
            key: tree.map_or_else(|| path.clone(), |tree| tree.in_main(&path)),
            path,
        }
    }

    /// The closest one at or above the folder, within its repository.
    pub fn nearest(folder: &Path) -> Option<Self> {
        let tree = Tree::around(folder);
        let within = folder.ancestors().take_while(|above| {
            tree.as_ref()
                .is_none_or(|tree| above.starts_with(&tree.root))
        });
        within
            .map(|folder| folder.join(Part::Rules.path()))
            .find(|path| system::is_present(path))
            .map(|path| Self::at(&path))
    }

    /// The nearest, or else where a first one belongs: at the root of the repository.
    pub fn nearest_or_new(folder: &Path) -> Self {
        Self::nearest(folder).unwrap_or_else(|| {
            Self::at(
                Tree::around(folder)
                    .as_ref()
                    .map_or(folder, |tree| &tree.root),
            )
        })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn path_of(&self, part: Part) -> PathBuf {
        if part == Part::Rules {
            self.path.clone()
        } else {
            self.folder().join(part.path())
        }
    }

    /// None if the rules file is missing.
    pub fn read(&self) -> Option<Sources> {
        gather(|part| self.read_part(part))
    }

    /// The settings and tag rules alone, which may be there before the rules are.
    pub fn read_beside(&self) -> Sources {
        gather(|part| {
            if part == Part::Rules {
                Some(Ok(String::new()))
            } else {
                self.read_part(part)
            }
        })
        .unwrap_or_default()
    }

    fn read_part(&self, part: Part) -> Option<Result<String, String>> {
        match read_text(&self.path_of(part), MAX_FILE_BYTES) {
            Err(error) if error.is_missing() => None,
            read => Some(read.map_err(|error| error.fault.to_string())),
        }
    }

    /// As a git revision has it.
    pub fn read_at(&self, revision: &str) -> Result<Sources, FileError> {
        Self::read_in(
            Revision::find(self.folder(), revision)?,
            self.path.file_name().unwrap_or_default().as_ref(),
        )
    }

    /// As git reads `REV:PATH`: from the repository's root, unless the path starts with a dot.
    pub fn read_path_at(folder: &Path, revision: &str, path: &Path) -> Result<Sources, FileError> {
        let root = Tree::around(folder)
            .filter(|_| !path.starts_with(".") && !path.starts_with(".."))
            .map(|tree| tree.root);
        Self::read_in(
            Revision::find(root.as_deref().unwrap_or(folder), revision)?,
            path,
        )
    }

    fn read_in(revision: Revision<'_>, path: &Path) -> Result<Sources, FileError> {
        gather(|part| {
            revision.read(&if part == Part::Rules {
                path.into()
            } else {
                path.with_file_name(part.path())
            })
        })
        .ok_or_else(|| FileError::content(path, "that revision has no such file"))
    }

    /// Writes the parts that differ. The rules go last, so that a failure leaves them as they were.
    pub fn write(&self, sources: &Sources) -> Result<(), FileError> {
        let mut written = Vec::<(PathBuf, String)>::new();
        for part in Part::ALL.into_iter().rev() {
            let (path, old) = (
                self.path_of(part),
                self.read_part(part).unwrap_or(Ok(String::new())),
            );
            if old.as_deref() != Ok(sources.text(part)) {
                if let Err(error) = write_text(&path, sources.text(part)) {
                    written
                        .iter()
                        .for_each(|(path, old)| drop(write_text(path, old)));
                    return Err(error);
                }
                written.extend(old.ok().map(|old| (path, old)));
            }
        }
        Ok(())
    }

    /// Where a new pack belongs.
    pub fn pack_path(&self, pack: &Pack) -> PathBuf {
        self.folder()
            .join(".alignment/evals")
            .join(format!("{}.json", pack.name.as_deref().unwrap_or("cases")))
    }

    /// Changes when a pack does, and is cheaper than reading them.
    pub fn pack_stamps(&self) -> Vec<(PathBuf, std::time::SystemTime, u64)> {
        let stamp = |path: PathBuf| {
            path.metadata()
                .and_then(|about| Ok((path, about.modified()?, about.len())))
                .ok()
        };
        self.pack_paths().into_iter().filter_map(stamp).collect()
    }

    fn pack_paths(&self) -> Vec<PathBuf> {
        let folder = self.folder().join(".alignment/evals");
        // Listed as a pack that cannot be read, so that a broken link does not pass for a project without packs.
        if system::is_absent(&folder).is_err() {
            return vec![folder];
        }
        let listed = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let is_pack = |path: &PathBuf| {
            path.extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        };
        let mut paths: Vec<_> = listed.map(|entry| entry.path()).filter(is_pack).collect();
        paths.sort();
        paths
    }

    /// Each pack of the project, by name. One that cannot be read is listed with why.
    pub fn packs(&self) -> Vec<(PathBuf, Result<Pack, FileError>)> {
        let read = |path: &Path| {
            Pack::read(&read_text(path, MAX_INPUT_BYTES)?)
                .map_err(|why| FileError::content(path, why))
        };
        self.pack_paths()
            .into_iter()
            .map(|path| (path.clone(), read(&path)))
            .collect()
    }

    /// The results file that is read when none is named.
    pub fn results_path(&self) -> Option<PathBuf> {
        let path = |extension| {
            self.folder()
                .join(".alignment/results")
                .with_extension(extension)
        };
        ["json", "jsonl", "csv"]
            .into_iter()
            .map(path)
            .find(|path| system::is_present(path))
    }
}

fn gather(read: impl Fn(Part) -> Option<Result<String, String>>) -> Option<Sources> {
    let mut sources = Sources::default();
    sources.set(Part::Rules, read(Part::Rules)?);
    for part in [Part::Settings, Part::Tags] {
        sources.set(part, read(part).unwrap_or(Ok(String::new())));
    }
    Some(sources)
}
