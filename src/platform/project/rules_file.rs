//! One ALIGNMENT.md, with the settings, tag rules, house rules, packs and results that belong to it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::file::Fault;
use super::git::{Revision, Tree};
use super::{FileError, MAX_INPUT_BYTES, read_text, write_text};
use crate::platform::system;
use crate::rules::eval::Pack;
use crate::rules::policy::MAX_FILE_BYTES;
use crate::rules::{Part, Sources};

const PACKS_FOLDER: &str = ".alignment/evals";
/// Where agents keep their skills, in a project or in the home folder. The format lets the rules lie there too.
const SKILLS_FOLDERS: [&str; 4] = [
    ".agents/skills",
    ".claude/skills",
    ".codex/skills",
    ".gemini/skills",
];

/// Where a rules file is, or would be.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RulesFile {
    /// Absolute, with its folder resolved. The file need not exist.
    pub path: PathBuf,
    /// What its snapshots are kept under: the same for every worktree.
    pub key: PathBuf,
}

impl RulesFile {
    /// Names the rules file at a path. A folder stands for the ALIGNMENT.md in it.
    pub fn at(path: &Path) -> Self {
        let mut path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        if path.is_dir() {
            path.push(Part::Rules.path());
        }
        let path = with_resolved_folder(&path).unwrap_or(path);
        Self::in_tree(Tree::containing(&path).as_ref(), path)
    }

    pub(super) fn in_tree(tree: Option<&Tree>, path: PathBuf) -> Self {
        let key = match tree {
            Some(tree) => tree.in_main(&path),
            None => path.clone(),
        };
        Self { path, key }
    }

    /// Finds the closest rules file at or above the folder within its repository, or else in the project's skills.
    pub fn nearest(folder: &Path) -> Option<Self> {
        let tree = Tree::containing(folder);
        for ancestor in folder.ancestors() {
            if let Some(tree) = &tree
                && !ancestor.starts_with(&tree.root)
            {
                break;
            }
            let path = ancestor.join(Part::Rules.path());
            if system::is_present(&path) {
                return Some(Self::at(&path));
            }
        }
        let root = tree.map_or_else(|| folder.into(), |tree| tree.root);
        let mut among_skills = Self::among_skills(&root).into_iter();
        among_skills
            .find(|path| system::is_present(path))
            .map(|path| Self::at(&path))
    }

    /// Where a rules file could lie among the skills under that folder.
    pub(super) fn among_skills(root: &Path) -> [PathBuf; 4] {
        SKILLS_FOLDERS.map(|folder| root.join(folder).join(Part::Rules.path()))
    }

    /// A file in the folder or at its repository's root that has the right name in the wrong letter case.
    pub fn misnamed_near(folder: &Path) -> Option<PathBuf> {
        let folders = [folder.to_owned(), Tree::around(folder).root];
        let mut files = folders
            .into_iter()
            .flat_map(std::fs::read_dir)
            .flatten()
            .flatten();
        let name = Part::Rules.path();
        let found = files
            .find(|file| file.file_name().eq_ignore_ascii_case(name) && file.file_name() != name);
        found.map(|file| file.path())
    }

    /// Finds the closest rules file, or else where a first one belongs: at the root of the repository.
    pub fn nearest_or_new(folder: &Path) -> Self {
        if let Some(file) = Self::nearest(folder) {
            return file;
        }
        match Tree::containing(folder) {
            Some(tree) => Self::at(&tree.root),
            None => Self::at(folder),
        }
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

    /// Reads the rules with the files beside them. It returns `None` if the rules file is missing.
    pub fn read(&self) -> Option<Sources> {
        gather(|part| self.read_part(part))
    }

    /// Reads only the files beside the rules, which may be there before the rules are.
    pub fn read_beside(&self) -> Sources {
        let sources = gather(|part| match part {
            Part::Rules => Ok(String::new()),
            _ => self.read_part(part),
        });
        sources.unwrap_or_default()
    }

    fn read_part(&self, part: Part) -> Result<String, Fault> {
        read_text(&self.path_of(part), MAX_FILE_BYTES).map_err(|error| error.fault)
    }

    /// Reads the files as a git revision has them.
    pub fn read_at(&self, revision: &str) -> Result<Sources, FileError> {
        let revision = Revision::find(self.folder(), revision)?;
        let name = self.path.file_name().unwrap_or_default();
        Self::read_in(&revision, Path::new(name))
    }

    /// Reads `REV:PATH` as git does: from the repository's root, unless the path starts with `.` or `..`.
    pub fn read_path_at(folder: &Path, revision: &str, path: &Path) -> Result<Sources, FileError> {
        let is_from_folder = path.starts_with(".") || path.starts_with("..");
        let base = match Tree::containing(folder) {
            Some(tree) if !is_from_folder => tree.root,
            _ => folder.into(),
        };
        Self::read_in(&Revision::find(&base, revision)?, path)
    }

    fn read_in(revision: &Revision<'_>, path: &Path) -> Result<Sources, FileError> {
        let sources = gather(|part| match part {
            Part::Rules => revision.read(path),
            _ => revision.read(&path.with_file_name(part.path())),
        });
        sources.ok_or_else(|| FileError::content(path, "that revision has no such file"))
    }

    /// Writes the parts that differ. The rules go last, so that a failure leaves them as they were.
    pub fn write(&self, sources: &Sources) -> Result<(), FileError> {
        let mut replaced: Vec<(PathBuf, String)> = Vec::new();
        for part in Part::ALL.into_iter().rev() {
            let new_text = sources.text(part);
            let old_text = missing_as_empty(self.read_part(part)).ok();
            if old_text.as_deref() == Some(new_text) {
                continue;
            }
            let path = self.path_of(part);
            if let Err(error) = write_text(&path, new_text) {
                // Put the other parts back, or the old rules would run with the new settings.
                for (path, old_text) in &replaced {
                    let _ = write_text(path, old_text);
                }
                return Err(error);
            }
            if let Some(old_text) = old_text {
                replaced.push((path, old_text));
            }
        }
        Ok(())
    }

    /// The roots of the repository's other working trees in which these files are not as in `sources`.
    pub fn trees_without(&self, sources: &Sources) -> Vec<PathBuf> {
        let Some(tree) = Tree::containing(&self.path) else {
            return Vec::new();
        };
        let inside = self.path.strip_prefix(&tree.root).unwrap_or(&self.path);
        let mut roots = tree.all_roots();
        // Where the file is missing, the accepted version applies alone.
        roots.retain(|root| {
            *root != tree.root
                && Self::at(&root.join(inside))
                    .read()
                    .is_some_and(|own| own != *sources)
        });
        roots
    }

    /// Where a new pack belongs.
    pub fn pack_path(&self, pack: &Pack) -> PathBuf {
        self.folder()
            .join(PACKS_FOLDER)
            .join(format!("{}.json", pack.name.as_deref().unwrap_or("cases")))
    }

    /// Lists each pack's path, time of change and length. Comparing these is cheaper than reading the packs.
    pub fn pack_stamps(&self) -> Vec<(PathBuf, SystemTime, u64)> {
        let mut stamps = Vec::new();
        for path in self.pack_paths() {
            if let Ok(metadata) = path.metadata()
                && let Ok(modified) = metadata.modified()
            {
                stamps.push((path, modified, metadata.len()));
            }
        }
        stamps
    }

    fn pack_paths(&self) -> Vec<PathBuf> {
        let folder = self.folder().join(PACKS_FOLDER);
        // Listed as a pack that cannot be read, so that a broken link does not pass for a project without packs.
        if system::is_absent(&folder).is_err() {
            return vec![folder];
        }
        let Ok(listing) = std::fs::read_dir(folder) else {
            return Vec::new();
        };
        let mut paths: Vec<_> = listing
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| is_json(path))
            .collect();
        paths.sort();
        paths
    }

    /// Reads the project's packs, in the order of their names. One that cannot be read is listed with its error.
    pub fn packs(&self) -> Vec<(PathBuf, Result<Pack, FileError>)> {
        let mut packs = Vec::new();
        for path in self.pack_paths() {
            let pack = read_pack(&path);
            packs.push((path, pack));
        }
        packs
    }

    /// The results file that is read when none is named.
    pub fn results_path(&self) -> Option<PathBuf> {
        let stem = self.folder().join(".alignment/results");
        ["json", "jsonl", "csv"]
            .into_iter()
            .map(|extension| stem.with_extension(extension))
            .find(|path| system::is_present(path))
    }
}

/// Resolves links on the way to a file, but not the file itself, which need not exist.
fn with_resolved_folder(path: &Path) -> Option<PathBuf> {
    let folder = path.parent()?.canonicalize().ok()?;
    Some(folder.join(path.file_name()?))
}

/// Reads all parts with `read`. Only the rules must exist, and a part that cannot be read is noted as such.
fn gather(read: impl Fn(Part) -> Result<String, Fault>) -> Option<Sources> {
    let mut sources = Sources::default();
    for part in Part::ALL {
        let text = match read(part) {
            Err(Fault::Missing) if part == Part::Rules => return None,
            result => missing_as_empty(result),
        };
        sources.set(part, text);
    }
    Some(sources)
}

fn missing_as_empty(result: Result<String, Fault>) -> Result<String, Fault> {
    match result {
        Err(Fault::Missing) => Ok(String::new()),
        other => other,
    }
}

fn is_json(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

fn read_pack(path: &Path) -> Result<Pack, FileError> {
    let text = read_text(path, MAX_INPUT_BYTES)?;
    Pack::read(&text).map_err(|error| FileError::content(path, error))
}
