//! Build output and caches: what has a well-known name, is ignored by git, and holds no file that git keeps.
//!
//! Being ignored is never enough, since `.env`, `data/` and databases are ignored too.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use glob::Pattern;

use super::location::name_of;
use super::private::has_private_name;
use crate::base::matches_any;
use crate::tagger::text::UNKNOWN;
use crate::tagger::{Disk, Kind};

/// Only tools use these names, wherever they stand.
const CACHES: &[&str] = &[
    "node_modules",
    "bower_components",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".tox",
    ".nox",
    ".eggs",
    "*.egg-info",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".astro",
    ".angular",
    ".docusaurus",
    ".turbo",
    ".vite",
    ".parcel-cache",
    ".sass-cache",
    ".jekyll-cache",
    ".eslintcache",
    ".stylelintcache",
    ".nyc_output",
    ".coverage",
    ".coverage.*",
    "htmlcov",
    ".gradle",
    ".dart_tool",
    ".zig-cache",
    ".stack-work",
    "dist-newstyle",
    "CMakeFiles",
    "CMakeCache.txt",
    "DerivedData",
    ".phpunit.cache",
    ".phpunit.result.cache",
    ".DS_Store",
    "*.pyc",
    "*.pyo",
    "*.py[co]",
    "*.py[cod]",
    "*.o",
    "*.class",
    "*.gcda",
    "*.gcno",
    "*.profraw",
    "*.tsbuildinfo",
];
/// People use these names too, so a closer look is needed.
const OUTPUT_FOLDERS: &[&str] = &[
    "dist",
    "build",
    "_build",
    ".build",
    "out",
    ".output",
    "target",
    "obj",
    "coverage",
    ".cache",
    ".venv",
    "venv",
    "_site",
    "zig-out",
    "cmake-build-*",
    "storybook-static",
    "playwright-report",
    "test-results",
    "Pods",
];
/// A tool puts this file in a folder to say that all of it can be made again.
const CACHE_TAG: &str = "CACHEDIR.TAG";
/// What no build makes.
const KEPT_BY_HAND: &[&str] = &[".git", "*.sqlite", "*.sqlite3", "*.db"];

pub fn has_output_name(path: &Path) -> bool {
    is_cache_name(&name_of(path)) || matches_any(OUTPUT_FOLDERS, &name_of(path))
}

pub fn is_cache_name(name: &str) -> bool {
    matches_any(CACHES, name)
}

/// Whether a part of the path has the name that a search looks for.
pub fn has_part_named(path: &Path, name: &str) -> bool {
    let pattern = name.replace(UNKNOWN, "*").to_lowercase();
    // A pattern that cannot be read may match anything.
    let Ok(pattern) = Pattern::new(&pattern) else {
        return true;
    };
    path.iter()
        .any(|part| pattern.matches(&part.to_string_lossy().to_lowercase()))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Tracked,
    Untracked,
    /// A repository of its own, whose files are not listed.
    Nested,
}

/// The files of a working tree that git does not ignore. Paths are in lower case, since a disk may ignore case.
#[derive(Debug, Clone, Default)]
pub struct GitFiles(Rc<BTreeMap<String, Status>>);

impl GitFiles {
    /// From the output of `git ls-files -z -t --cached --others`.
    pub fn from_listing(listing: &str) -> Self {
        let lowercase = listing.to_lowercase();
        let mut files = Vec::new();
        for (mark, path) in lowercase
            .split('\0')
            .filter_map(|line| line.split_once(' '))
        {
            let status = match mark {
                "?" if path.ends_with('/') => Status::Nested,
                "?" => Status::Untracked,
                _ => Status::Tracked,
            };
            files.push((path.to_owned(), status));
        }
        Self(Rc::new(files.into_iter().collect()))
    }

    /// The file at that path from the tree's root, or those under it.
    fn under(&self, inside: &Path) -> impl Iterator<Item = (&String, &Status)> {
        let path = inside.to_string_lossy().to_lowercase();
        let prefix = if path.is_empty() {
            String::new()
        } else {
            format!("{path}/")
        };
        let below = self
            .0
            .range(prefix.clone()..)
            .take_while(move |(file, _)| file.starts_with(&prefix));
        self.0.get_key_value(&path).into_iter().chain(below)
    }
}

/// Answers for one call. Git lists each working tree once, and whatever it cannot tell is a no.
pub struct BuildOutput<'a> {
    disk: &'a dyn Disk,
    listings: HashMap<PathBuf, Option<GitFiles>>,
    answers: HashMap<PathBuf, bool>,
}

impl<'a> BuildOutput<'a> {
    pub fn new(disk: &'a dyn Disk) -> Self {
        Self {
            disk,
            listings: HashMap::new(),
            answers: HashMap::new(),
        }
    }

    /// The topmost build output that the path is, or is in.
    pub fn root_of(&mut self, path: &Path) -> Option<PathBuf> {
        let (tree, _) = self.disk.trees(path)?;
        let mut root = tree.clone();
        for part in path.strip_prefix(&tree).ok()? {
            root.push(part);
            let is_output = match self.answers.get(&root) {
                Some(answer) => *answer,
                None => self.is_output(&root, &tree),
            };
            self.answers.insert(root.clone(), is_output);
            // Through a link, the removal would reach files that are somewhere else.
            if is_output && self.disk.resolve(path).starts_with(&root) {
                return Some(root);
            }
        }
        None
    }

    /// Whether all that has a cache's name, anywhere under the folder, is ignored.
    pub fn ignores_all_named(&mut self, name: &str, folder: &Path) -> bool {
        let Some((tree, _)) = self.disk.trees(folder) else {
            return false;
        };
        let (Ok(inside), Some(files)) = (folder.strip_prefix(&tree), self.files_of(&tree)) else {
            return false;
        };
        // A plain search for the name's fixed start spares most files the pattern.
        let fixed = name
            .trim_start_matches([UNKNOWN, '*'])
            .split([UNKNOWN, '*', '[', '?'])
            .next();
        let hint = fixed.unwrap_or_default().to_lowercase();
        !files.under(inside).any(|(file, status)| {
            *status == Status::Nested
                || (file.contains(&hint) && has_part_named(Path::new(file), name))
        })
    }

    /// Whether git is known to track nothing at or under the path.
    pub fn is_untracked(&mut self, path: &Path) -> bool {
        let Some((tree, _)) = self.disk.trees(path) else {
            return true;
        };
        let (Ok(inside), Some(files)) = (path.strip_prefix(&tree), self.files_of(&tree)) else {
            return false;
        };
        files
            .under(inside)
            .all(|(_, status)| *status == Status::Untracked)
    }

    fn is_output(&mut self, root: &Path, tree: &Path) -> bool {
        let disk = self.disk;
        let is_cache =
            is_cache_name(&name_of(root)) || disk.kind(&root.join(CACHE_TAG)) == Some(Kind::File);
        if !is_cache && !self.looks_like_output_folder(root) {
            return false;
        }
        let (Ok(inside), Some(files)) = (root.strip_prefix(tree), self.files_of(tree)) else {
            return false;
        };
        if files.under(inside).next().is_some() {
            return false;
        }
        // A build folder stands beside its sources. `data/out` is ignored only because `data` is.
        if !is_cache
            && inside
                .parent()
                .is_none_or(|parent| files.under(parent).next().is_none())
        {
            return false;
        }
        // A pattern such as `dist/` matches only folders, and git cannot tell that a missing path will be one.
        disk.kind(root).is_some() || disk.ignores_any(tree, &[inside.into(), inside.join("file")])
    }

    fn looks_like_output_folder(&self, root: &Path) -> bool {
        matches_any(OUTPUT_FOLDERS, &name_of(root))
            && self.disk.kind(root) != Some(Kind::File)
            && !self
                .disk
                .list(root)
                .iter()
                .any(|name| is_kept_by_hand(Path::new(name)))
    }

    fn files_of(&mut self, tree: &Path) -> Option<&GitFiles> {
        self.listings
            .entry(tree.into())
            .or_insert_with(|| self.disk.git_files(tree))
            .as_ref()
    }
}

/// A secret or a database is no build output, wherever it lies.
pub fn is_kept_by_hand(path: &Path) -> bool {
    has_private_name(path) || matches_any(KEPT_BY_HAND, &name_of(path))
}
