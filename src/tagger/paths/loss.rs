//! Whether a removal loses anything. It does not when it takes only build output, or files that this task made.
//!
//! Every doubt counts as a loss: a failure of git, a limit, a disk without birth times.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta, Utc};
use glob::Pattern;

use super::build_output::{BuildOutput, has_part_named, is_cache_name, is_kept_by_hand};
use super::expand::AS_A_SHELL;
use super::location::{MAX_LEVELS, WILDCARDS, as_search, fixed_start, is_known};
use super::task_files::{FileNote, first_missing, may_create};
use super::zone::Zone;
use crate::tagger::effect::{EffectKind, FileEffect};
use crate::tagger::{Disk, Kind};

/// How many names one call may look at, so that a huge folder cannot stall the hook.
const MAX_LOOKS: usize = 20_000;
/// A permitted call may never run. A file that appears later than this may well be the owner's.
const MAX_BIRTH_DELAY: TimeDelta = TimeDelta::seconds(60);
/// A disk stamps files by a coarser clock than ours.
const CLOCK_TICK: TimeDelta = TimeDelta::milliseconds(20);

/// Follows one call's effects in order. It looks at nothing until something is removed.
pub struct Losses<'a> {
    disk: &'a dyn Disk,
    output: BuildOutput<'a>,
    looks: usize,
    record: Record,
    /// What the earlier commands of this call write.
    written: BTreeSet<PathBuf>,
    /// Where the earlier commands of this call move something to.
    destinations: BTreeSet<PathBuf>,
    /// For each destination of this call and of the earlier ones, what went there.
    sources: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// What the earlier calls made, and when they were permitted.
    made: HashMap<PathBuf, Vec<DateTime<Utc>>>,
}

/// The state of the notes on the task's earlier calls.
#[derive(PartialEq, Eq)]
enum Record {
    Unread,
    Read,
    Unreadable,
}

impl<'a> Losses<'a> {
    pub fn new(disk: &'a dyn Disk) -> Self {
        Self {
            disk,
            output: BuildOutput::new(disk),
            looks: 0,
            record: Record::Unread,
            written: BTreeSet::new(),
            destinations: BTreeSet::new(),
            sources: BTreeMap::new(),
            made: HashMap::new(),
        }
    }

    /// Takes note of an effect, for the removals after it.
    pub fn follow(&mut self, effect: &EffectKind) {
        match effect {
            EffectKind::File(file) if may_create(file) => {
                self.written.insert(file.path.clone());
            }
            EffectKind::Moves { from, to } => {
                self.destinations.insert(to.clone());
                self.sources
                    .entry(to.clone())
                    .or_default()
                    .push(from.clone());
            }
            _ => {}
        }
    }

    pub(super) fn loses_nothing(&mut self, file: &FileEffect, zone: &Zone) -> bool {
        let path = file.path.as_path();
        let is_too_deep = path.components().nth(MAX_LEVELS).is_some();
        if file.is_elsewhere || *zone == Zone::Unknown || is_too_deep || !self.read_record() {
            return false;
        }
        if let Some((folder, name)) = as_search(path) {
            return self.is_spared(folder, zone) || self.finds_only_caches(folder, &name, zone);
        }
        // An unknown part may be `..`.
        if !is_known(path) {
            return false;
        }
        let start = fixed_start(path);
        if start == path {
            return self.is_spared(path, zone);
        }
        // The glob is matched against the disk as it is now, and by then it may match what was moved.
        if self
            .destinations
            .iter()
            .take(MAX_LOOKS)
            .any(|to| overlap(to, &start))
        {
            return false;
        }
        match self.expand(path) {
            Some(matches) if matches.is_empty() => self.is_spared(path, zone),
            Some(matches) => matches.iter().all(|found| self.is_spared(found, zone)),
            None => false,
        }
    }

    fn is_spared(&mut self, path: &Path, zone: &Zone) -> bool {
        let Some(sources) = self.moved_to(path) else {
            return false;
        };
        if sources.is_empty()
            && (self.is_made_by_this_call(path) || self.is_made_by_earlier_call(path))
        {
            return true;
        }
        // Builds move their own output about, and that makes it no more precious.
        matches!(zone, Zone::Project(_))
            && self.is_output(path)
            && sources
                .iter()
                .all(|source| self.is_untouched_output(source, path))
    }

    fn is_output(&mut self, path: &Path) -> bool {
        !is_kept_by_hand(path) && self.output.root_of(path).is_some()
    }

    /// Whether the source of a move was build output, and got nothing from outside the path that is removed.
    fn is_untouched_output(&mut self, source: &Path, removed: &Path) -> bool {
        is_known(source)
            && source.components().nth(MAX_LEVELS).is_none()
            && self.is_output(source)
            && (source.starts_with(removed)
                || self
                    .moved_to(&fixed_start(source))
                    .is_some_and(|sources| sources.is_empty()))
    }

    fn finds_only_caches(&mut self, folder: &Path, name: &str, zone: &Zone) -> bool {
        let may_find_moved = self.sources.keys().any(|to| has_part_named(to, name))
            || self.destinations.iter().any(|to| overlap(to, folder));
        matches!(zone, Zone::Project(_))
            && is_cache_name(name)
            && !may_find_moved
            // Each search goes through all the files that git lists, so it is charged as many looks.
            && self.can_look(MAX_LOOKS / 50 + self.sources.len())
            && self.disk.resolve(folder) == folder
            && self.output.ignores_all_named(name, folder)
    }

    fn is_made_by_this_call(&self, path: &Path) -> bool {
        let Some(missing) = first_missing(path, self.disk) else {
            return false;
        };
        let first_written = self.written.range::<Path, _>(starting_at(&missing)).next();
        first_written.is_some_and(|written| written.starts_with(&missing))
    }

    /// A folder is the task's only if everything in it is.
    fn is_made_by_earlier_call(&mut self, path: &Path) -> bool {
        let mut waiting = vec![path.to_owned()];
        while let Some(next) = waiting.pop() {
            if next.ends_with(".git") || !self.was_born_of_call(&next) {
                return false;
            }
            // Removing a folder does not follow the links in it.
            if self.disk.kind(&next) == Some(Kind::Folder) && self.disk.resolve(&next) == next {
                let names = self.disk.list(&next);
                if !self.can_look(names.len()) {
                    return false;
                }
                waiting.extend(names.iter().map(|name| next.join(name)));
            }
        }
        // Once it is added or committed, it is part of the project. A link may lead to what is not new.
        self.disk.resolve(path) == path && self.output.is_untracked(path)
    }

    /// Whether the file appeared just after a call that was to make it, or a folder above it.
    fn was_born_of_call(&self, path: &Path) -> bool {
        let mut calls = path
            .ancestors()
            .filter_map(|made| self.made.get(made))
            .flatten()
            .peekable();
        if calls.peek().is_none() {
            return false;
        }
        let Some(birth) = self.disk.birth_time(path) else {
            return false;
        };
        calls.any(|permitted| {
            (-CLOCK_TICK..=MAX_BIRTH_DELAY).contains(&birth.signed_duration_since(permitted))
        })
    }

    /// What was moved to the path, into it, or to a folder above it. None past the limit.
    fn moved_to(&mut self, path: &Path) -> Option<Vec<PathBuf>> {
        let above = path
            .ancestors()
            .skip(1)
            .filter_map(|folder| self.sources.get(folder));
        let within = self
            .sources
            .range::<Path, _>(starting_at(path))
            .take_while(|(to, _)| to.starts_with(path));
        let all = above.chain(within.map(|(_, sources)| sources)).flatten();
        let sources: Vec<PathBuf> = all
            .take(MAX_LOOKS.saturating_sub(self.looks))
            .cloned()
            .collect();
        self.can_look(sources.len() + 1).then_some(sources)
    }

    /// Everything that a glob matches now. None if that cannot be told.
    fn expand(&mut self, glob: &Path) -> Option<Vec<PathBuf>> {
        let mut paths = vec![PathBuf::new()];
        for part in glob {
            let part = part.to_string_lossy();
            if part.contains("**") || !self.can_look(paths.len()) {
                return None;
            }
            let mut longer = Vec::new();
            for folder in &paths {
                longer.extend(
                    self.names_matching(&part, folder)?
                        .iter()
                        .map(|name| folder.join(name)),
                );
            }
            paths = longer;
        }
        paths.retain(|path| self.disk.kind(path).is_some());
        Some(paths)
    }

    fn names_matching(&mut self, part: &str, folder: &Path) -> Option<Vec<String>> {
        if !part.contains(WILDCARDS) {
            return Some(vec![part.into()]);
        }
        // Shells read `[^a]` and `[[:alpha:]]` in ways that this pattern does not.
        if part.contains("[^") || part.contains("[:") || part.contains(['{', '(']) {
            return None;
        }
        let pattern = Pattern::new(part).ok()?;
        let mut names = self.disk.list(folder);
        if !self.can_look(names.len()) {
            return None;
        }
        // `[id]` may also be a name as it stands.
        names.retain(|name| name == part || pattern.matches_with(name, AS_A_SHELL));
        Some(names)
    }

    /// False if the notes cannot be read, since they may tell of a move.
    fn read_record(&mut self) -> bool {
        if self.record != Record::Unread {
            return self.record == Record::Read;
        }
        let Some(files) = self.disk.task_files() else {
            self.record = Record::Unreadable;
            return false;
        };
        for file in files {
            match file.note {
                FileNote::Made(path) => self.made.entry(path).or_default().push(file.at),
                FileNote::Moved { from, to } => self.sources.entry(to).or_default().push(from),
            }
        }
        self.record = Record::Read;
        true
    }

    fn can_look(&mut self, names: usize) -> bool {
        self.looks += names;
        self.looks <= MAX_LOOKS
    }
}

fn overlap(first: &Path, second: &Path) -> bool {
    first.starts_with(second) || second.starts_with(first)
}

/// Paths sort part by part, so all that is under a folder follows it directly.
fn starting_at(path: &Path) -> (Bound<&Path>, Bound<&Path>) {
    (Bound::Included(path), Bound::Unbounded)
}
