//! Works out the steps of an undo, and what is in their way. It only reads.
//!
//! The calls are taken back on paper, newest first. Each is compared with the state that taking back the later ones
//! leaves, so one call's result is not mistaken for newer work. Only the end state is then written to the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::files::{self, FileStep, Wanted};
use super::git::{self, RefStep, STASH, TreeChange};
use super::{Action, Change, Obstacle, ObstacleKind, Result, name_in};
use crate::platform::copies::{Copies, ref_target};
use crate::records::{CopyId, KeptPath, KeptRef, PathState};

/// All that an undo does, in order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Steps {
    /// Each folder comes before what is in it.
    pub files: Vec<FileStep>,
    pub refs: Vec<RefStep>,
}

impl Steps {
    pub fn describe(&self, project: &Path) -> Vec<Change> {
        let mut changes: Vec<Change> = self.refs.iter().map(RefStep::describe).collect();
        for step in &self.files {
            let (action, shown) = match (&step.current, &step.wanted.state) {
                (current, PathState::Absent) => (Action::Remove, current),
                (PathState::Absent, wanted) => (Action::Restore, wanted),
                (_, wanted) => (Action::Replace, wanted),
            };
            let mut name = name_in(project, &step.path);
            if shown.is_folder() {
                name.push('/');
            }
            changes.push(Change { action, name });
        }
        changes
    }
}

pub(super) struct Planner<'a> {
    copies: &'a Copies,
    project: &'a Path,
    /// What each path holds once the calls so far are taken back.
    wanted: BTreeMap<PathBuf, Wanted>,
    /// The paths at which something was found that no call accounts for.
    newer: BTreeSet<PathBuf>,
    refs: Vec<RefStep>,
    obstacles: BTreeSet<Obstacle>,
}

impl<'a> Planner<'a> {
    pub fn new(copies: &'a Copies, project: &'a Path) -> Self {
        Self {
            copies,
            project,
            wanted: BTreeMap::new(),
            newer: BTreeSet::new(),
            refs: Vec::new(),
            obstacles: BTreeSet::new(),
        }
    }

    /// Takes back one call, which must be older than those before it.
    pub fn take_back(&mut self, copy: CopyId) -> Result<()> {
        let mut kept_paths = BTreeSet::new();
        for kept in self.copies.paths_of(copy)? {
            if !self.is_left_by_call(&kept)? {
                self.newer.insert(kept.path.clone());
            }
            kept_paths.insert(kept.path.clone());
            self.wanted.insert(kept.path, Wanted::kept(kept.before));
        }
        for kept in self.copies.refs_of(copy)? {
            if kept.before.name == STASH {
                self.take_back_stash(kept)?;
            } else {
                self.take_back_ref(kept, &kept_paths)?;
            }
        }
        Ok(())
    }

    /// Plans to write one call's files into another folder. Whatever is there already counts as newer work.
    pub fn copy_out(&mut self, copy: CopyId, folder: &Path) -> Result<()> {
        for kept in self.copies.paths_of(copy)? {
            let inside = kept.path.strip_prefix(self.project).unwrap_or(&kept.path);
            let names = inside
                .components()
                .filter(|part| matches!(part, Component::Normal(_)));
            let path: PathBuf = folder.components().chain(names).collect();
            if kept.before == PathState::Absent || path == folder {
                continue;
            }
            if !holds_no_work(&files::on_disk(&path)?) {
                self.newer.insert(path.clone());
            }
            self.wanted.insert(path, Wanted::kept(kept.before));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(Steps, Vec<Obstacle>)> {
        self.newer.extend(files::make_room(&mut self.wanted)?);
        let file_steps = files::steps_to(&self.wanted)?;
        for step in &file_steps {
            if let Some(parent) = files::blocked_parent(&step.path, &self.wanted) {
                self.note_path(ObstacleKind::NotAFolder, parent);
            }
            let loses_content = step.current.mark() != step.wanted.state.mark();
            if loses_content && self.newer.contains(&step.path) {
                self.note_path(ObstacleKind::NewerFile, &step.path);
            }
        }
        self.refs.retain(RefStep::changes_something);
        let steps = Steps {
            files: file_steps,
            refs: self.refs,
        };
        Ok((steps, self.obstacles.into_iter().collect()))
    }

    fn note_path(&mut self, kind: ObstacleKind, path: &Path) {
        let name = name_in(self.project, path);
        self.obstacles.insert(Obstacle { kind, name });
    }

    /// What is at the path once the later calls are taken back.
    fn state_of(&self, path: &Path) -> Result<PathState> {
        match self.wanted.get(path) {
            Some(wanted) => Ok(wanted.state.clone()),
            None => files::on_disk(path),
        }
    }

    fn is_left_by_call(&self, kept: &KeptPath) -> Result<bool> {
        let state = self.state_of(&kept.path)?;
        let mark = Some(state.mark());
        if holds_no_work(&state)
            || state.mark() == kept.before.mark()
            || mark == kept.seen
            || mark == kept.expected
        {
            return Ok(true);
        }
        Ok(kept.is_expected_in_git && self.is_in_git(&kept.path)?)
    }

    fn is_in_git(&self, path: &Path) -> Result<bool> {
        match self.wanted.get(path) {
            Some(wanted) if wanted.blob.is_some() => Ok(true),
            Some(wanted) => match &wanted.state {
                PathState::File { hash, .. } => {
                    let mut content = Vec::new();
                    self.copies.write_content(hash, &mut content)?;
                    Ok(git::has_content(path, &content))
                }
                PathState::Symlink { target } => Ok(git::has_link(path, target)),
                _ => Ok(false),
            },
            None => match files::on_disk(path)? {
                PathState::File { .. } => Ok(git::has_file(path)),
                PathState::Symlink { target } => Ok(git::has_link(path, &target)),
                _ => Ok(false),
            },
        }
    }

    fn take_back_stash(&mut self, kept: KeptRef) -> Result<()> {
        let stash = kept.before;
        let is_planned = self.refs.iter().any(|step| step.commit == stash.commit);
        if !is_planned && !git::has_stash(&stash.tree, &stash.commit)? {
            self.refs.push(RefStep::new(stash, None)?);
        }
        Ok(())
    }

    fn take_back_ref(&mut self, kept: KeptRef, kept_paths: &BTreeSet<PathBuf>) -> Result<()> {
        let before = &kept.before;
        let in_repository = ref_target(&before.tree, &before.name);
        let planned = self
            .refs
            .iter()
            .position(|step| step.tree == before.tree && step.name == before.name);
        let current = match planned {
            Some(index) => Some(self.refs.remove(index).commit),
            None => in_repository.clone(),
        };
        let step = RefStep::new(before.clone(), in_repository)?;

        if let Some(current) = current
            && current != step.commit
        {
            if step.changes_something() && !git::is_left_by_call(&kept, &current) {
                self.obstacles.insert(Obstacle {
                    kind: ObstacleKind::NewerCommits,
                    name: step.title(),
                });
            }
            if let Some(tree) = &step.checked_out_in {
                for change in git::changes_between(tree, &current, &step.commit)? {
                    // What was kept of a file goes on top of what the commit has.
                    if !kept_paths.contains(&tree.join(&change.path)) {
                        self.take_from_commit(tree, &change)?;
                    }
                }
            }
        }
        self.refs.push(step);
        Ok(())
    }

    /// Plans for a file of the working tree to follow its branch back.
    fn take_from_commit(&mut self, tree: &Path, change: &TreeChange) -> Result<()> {
        if change.is_submodule {
            return Ok(());
        }
        let path = tree.join(&change.path);
        let state = self.state_of(&path)?;
        let wanted = change.wanted(tree, &state)?;
        let is_accounted_for = holds_no_work(&state)
            || state.mark() == wanted.state.mark()
            || self.is_in_git(&path)?;
        if !is_accounted_for {
            self.newer.insert(path.clone());
        }
        // As git does, remove the folders that this leaves empty.
        if wanted.state == PathState::Absent {
            for folder in path.ancestors().skip(1).take_while(|above| *above != tree) {
                if !self.wanted.contains_key(folder) && files::on_disk(folder)?.is_folder() {
                    self.wanted
                        .insert(folder.into(), Wanted::kept(PathState::Absent));
                }
            }
        }
        self.wanted.insert(path, wanted);
        Ok(())
    }
}

/// What is in a folder is judged path by path, so the folder itself is nobody's work.
fn holds_no_work(state: &PathState) -> bool {
    matches!(state, PathState::Absent | PathState::Folder { .. })
}
