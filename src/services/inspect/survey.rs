//! The local files that a call would lose, gathered within a limit of time and number.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::platform::project::{RealDisk, Tree, WorkTree};
use crate::records::{After, FileState, PathToKeep, Topic};
use crate::tagger::{BuildOutput, is_kept_by_hand};

const MAX_FILES: usize = 10_000;
const MAX_TIME: Duration = Duration::from_millis(200);
/// The clock is read only this often, so that a busy machine never cuts a small folder short.
const NAMES_BETWEEN_CLOCKS: usize = 1000;
/// Each takes a few runs of git.
const MAX_TREES: usize = 8;

/// How a file is lost.
#[derive(Debug, Clone)]
pub struct Loss {
    pub topic: Topic,
    pub after: After,
    /// The index of the effect that loses it.
    pub effect: usize,
    /// False where the call takes only some of the files, and which cannot be told.
    pub is_certain: bool,
}

#[derive(Debug)]
pub struct LostFile {
    pub loss: Loss,
    pub bytes: u64,
    /// The root of its working tree.
    pub tree: Option<Rc<Path>>,
    /// None until git has been asked.
    pub state: Option<FileState>,
}

/// One thing that a walk has met.
pub struct Found {
    pub path: PathBuf,
    pub about: Metadata,
    pub tree: Option<Rc<Path>>,
}

#[derive(Default)]
pub struct Survey {
    pub files: BTreeMap<PathBuf, LostFile>,
    /// What an undo needs and the owner need not read: folders, the sources of moves, what is inside `.git`.
    pub also_kept: BTreeMap<PathBuf, (After, u64)>,
    pub removed_folders: usize,
    /// The working trees whose `.git` folder is removed.
    pub removed_repositories: BTreeSet<PathBuf>,
    /// For each working tree, the paths that the call named in it.
    pub named: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    pub has_stopped_early: bool,
    pub has_unreadable_folder: bool,
    work_trees: BTreeMap<PathBuf, Option<Rc<WorkTree>>>,
    names_seen: usize,
    time_used: Duration,
}

impl Survey {
    pub fn work_tree(&mut self, root: &Path) -> Option<Rc<WorkTree>> {
        if !self.work_trees.contains_key(root) && self.work_trees.len() < MAX_TREES {
            self.work_trees
                .insert(root.into(), WorkTree::open(root).map(Rc::new));
        }
        self.work_trees.get(root).cloned().flatten()
    }

    /// What is at a path that the call names. A link is not followed.
    pub fn look_at(&mut self, path: &Path) -> Option<Found> {
        if !self.can_look() {
            return None;
        }
        let about = path.symlink_metadata().ok()?;
        let folder = if about.is_dir() { path } else { path.parent()? };
        let tree = Tree::containing(folder).map(|tree| tree.root);
        if let Some(root) = &tree {
            self.named
                .entry(root.clone())
                .or_default()
                .insert(path.into());
        }
        Some(Found {
            path: path.into(),
            about,
            tree: tree.map(Rc::from),
        })
    }

    /// The path and all that is under it, but for build output. No link is followed.
    pub fn walk(&mut self, top: &Path) -> Vec<Found> {
        let disk = RealDisk::default();
        let mut output = BuildOutput::new(&disk);
        let mut all = Vec::new();
        let mut waiting: Vec<Found> = self.look_at(top).into_iter().collect();
        while let Some(found) = waiting.pop() {
            if found.about.is_dir() {
                if !is_kept_by_hand(&found.path) && output.root_of(&found.path).is_some() {
                    continue;
                }
                waiting.extend(self.list(&found));
            }
            all.push(found);
        }
        all
    }

    pub fn list(&mut self, folder: &Found) -> Vec<Found> {
        let started = Instant::now();
        let Ok(entries) = fs::read_dir(&folder.path) else {
            self.has_unreadable_folder = true;
            return Vec::new();
        };
        let mut inside = Vec::new();
        for entry in entries.flatten() {
            if !self.can_look() {
                break;
            }
            if let Ok(about) = entry.metadata() {
                inside.push(Found {
                    path: entry.path(),
                    about,
                    tree: folder.tree.clone(),
                });
            }
        }
        // The files of a submodule or a nested repository are known only to its own git.
        if inside.iter().any(|found| found.path.ends_with(".git")) {
            let tree: Rc<Path> = folder.path.as_path().into();
            for found in &mut inside {
                found.tree = Some(Rc::clone(&tree));
            }
            let named = self.named.entry(folder.path.clone()).or_default();
            named.insert(folder.path.clone());
        }
        self.time_used += started.elapsed();
        inside
    }

    fn can_look(&mut self) -> bool {
        self.names_seen += 1;
        let is_late =
            self.names_seen.is_multiple_of(NAMES_BETWEEN_CLOCKS) && self.time_used > MAX_TIME;
        self.has_stopped_early |= is_late || self.names_seen > MAX_FILES;
        !self.has_stopped_early
    }

    pub fn add(&mut self, found: Found, loss: &Loss, state: Option<FileState>) {
        if found.about.is_dir() {
            self.removed_folders += 1;
            if found.path.ends_with(".git") {
                self.removed_repositories
                    .extend(found.path.parent().map(PathBuf::from));
            }
            self.keep(&found, loss.after.clone());
        } else if is_inside_git_folder(&found.path) && loss.topic == Topic::Loses {
            self.keep(&found, loss.after.clone());
        } else if has_content(&found.about) {
            let file = LostFile {
                loss: loss.clone(),
                bytes: found.about.len(),
                tree: found.tree,
                state,
            };
            // With two losses of one file, what is left there afterwards is no longer known.
            self.files
                .entry(found.path)
                .and_modify(|known| known.loss.after = After::Unknown)
                .or_insert(file);
        }
    }

    pub fn keep(&mut self, found: &Found, after: After) {
        if found.about.is_dir() {
            self.also_kept.insert(found.path.clone(), (after, 0));
        } else if has_content(&found.about) {
            self.also_kept
                .insert(found.path.clone(), (after, found.about.len()));
        }
    }

    /// For a path that the call will make, and that an undo removes again.
    pub fn keep_absent(&mut self, path: PathBuf, after: After) {
        self.also_kept.entry(path).or_insert((after, 0));
    }

    pub fn paths_to_keep(&self) -> Vec<PathToKeep> {
        let mut afters: BTreeMap<&PathBuf, &After> = BTreeMap::new();
        afters.extend(
            self.also_kept
                .iter()
                .map(|(path, (after, _))| (path, after)),
        );
        afters.extend(
            self.files
                .iter()
                .map(|(path, file)| (path, &file.loss.after)),
        );
        let mut paths = Vec::new();
        for (path, after) in afters {
            paths.push(PathToKeep {
                path: path.clone(),
                after: after.clone(),
            });
        }
        paths
    }
}

/// A socket or a named pipe holds nothing that could be lost.
fn has_content(about: &Metadata) -> bool {
    about.is_file() || about.is_symlink()
}

fn is_inside_git_folder(path: &Path) -> bool {
    let mut above = path.ancestors().skip(1);
    above.any(|folder| folder.ends_with(".git"))
}
