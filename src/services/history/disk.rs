//! The disk for past calls. It is today's, with the branch that the transcript names, and it remembers git's answers:
//! a hundred thousand calls cannot each run git.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use crate::platform::project::{RealDisk, Tree};
use crate::tagger::{Disk, FileContent, GitConfig, GitFiles, Kind, Ref, Repository};

/// Answers that are remembered, up to a number that bounds the memory.
struct Memo<K, V>(RefCell<HashMap<K, V>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    const MAX: usize = 10_000;

    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get(&self, key: K, find: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let found = find();
        let mut known = self.0.borrow_mut();
        if known.len() >= Self::MAX {
            known.clear();
        }
        known.insert(key, found.clone());
        found
    }
}

pub struct PastDisk {
    project: Tree,
    /// The working tree of the session that is being judged, and its branch at the time.
    session: Tree,
    branch: Option<String>,
    /// The project's, which stands in for that of a session whose folder is gone.
    repository: Option<Repository>,
    trees: Memo<PathBuf, Option<Tree>>,
    resolved: Memo<PathBuf, PathBuf>,
    kinds: Memo<PathBuf, Option<Kind>>,
    repositories: Memo<PathBuf, Option<Repository>>,
    listings: Memo<PathBuf, Option<GitFiles>>,
    ignored: Memo<(PathBuf, Vec<PathBuf>), bool>,
}

impl PastDisk {
    pub fn new(project: &Tree) -> Self {
        Self {
            project: project.clone(),
            session: project.clone(),
            branch: None,
            repository: RealDisk::default().repository(&project.root),
            trees: Memo::new(),
            resolved: Memo::new(),
            kinds: Memo::new(),
            repositories: Memo::new(),
            listings: Memo::new(),
            ignored: Memo::new(),
        }
    }

    /// Turns to a session that began in that folder, and returns its working tree.
    pub fn enter(&mut self, start: &Path, branch: Option<&str>) -> Tree {
        self.branch = branch.map(String::from);
        self.session = match self.tree_of(start) {
            Some(tree) => tree,
            None if start.starts_with(&self.project.root) => self.project.clone(),
            None => Tree {
                root: start.into(),
                main: start.into(),
            },
        };
        self.session.clone()
    }

    fn tree_of(&self, path: &Path) -> Option<Tree> {
        self.trees.get(path.into(), || Tree::containing(path))
    }
}

impl Disk for PastDisk {
    fn read(&self, path: &Path, limit: usize) -> FileContent {
        RealDisk::default().read(path, limit)
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.resolved
            .get(path.into(), || RealDisk::default().resolve(path))
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        self.kinds
            .get(path.into(), || RealDisk::default().kind(path))
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        RealDisk::default().list(folder)
    }

    fn trees(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        self.tree_of(path).map(|tree| (tree.root, tree.main))
    }

    fn git_config(&self, folder: &Path) -> Option<GitConfig> {
        self.repository(folder).map(|repository| repository.config)
    }

    fn repository(&self, folder: &Path) -> Option<Repository> {
        let mut repository = match self.tree_of(folder) {
            Some(tree) => self.repositories.get(tree.root.clone(), || {
                RealDisk::default().repository(&tree.root)
            })?,
            None if folder.starts_with(&self.session.root) => self.repository.clone()?,
            None => return None,
        };
        if let Some(branch) = &self.branch
            && folder.starts_with(&self.session.root)
        {
            repository.branch = Some(branch.clone());
            // It has most likely been merged and deleted since.
            repository.refs.push(Ref {
                name: format!("refs/heads/{branch}"),
                points_to: None,
            });
        }
        Some(repository)
    }

    fn branch(&self, _: &Path) -> Option<String> {
        self.branch
            .clone()
            .or_else(|| self.repository.as_ref()?.branch.clone())
    }

    fn git_files(&self, tree: &Path) -> Option<GitFiles> {
        self.listings
            .get(tree.into(), || RealDisk::default().git_files(tree))
    }

    fn ignores_any(&self, tree: &Path, paths: &[PathBuf]) -> bool {
        self.ignored.get((tree.into(), paths.into()), || {
            RealDisk::default().ignores_any(tree, paths)
        })
    }
}
