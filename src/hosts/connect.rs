//! Decides in which of a host's files our hooks and MCP server belong, and puts them there or takes them out.
//!
//! A project's own settings are never the place: a host skips them in a subfolder or a worktree, and git shares them
//! with machines on which our path does not exist. Version 0.1.0 wrote there, so they are still cleared.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::hooks::{edit_hooks, hooks_in};
use super::line::Launch;
use super::servers::ServerList;
use super::settings::{Edit, EditError, text_or_empty};
use super::{Host, Level, local};
use crate::base::{Keyword, join};
use crate::platform::project::{FileError, Tree, write_text};
use crate::services::owner::{Owner, OwnerError};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Connected,
    Disconnected,
}

/// What the owner wants connected or disconnected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    ThisProject,
    AllProjects,
}

#[derive(Debug, Clone, Serialize)]
pub struct FileChange {
    pub path: PathBuf,
    pub before: String,
    /// Empty if nothing is left of the file.
    pub after: String,
}

/// What the owner should know of a plan, beside its changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Note {
    /// One project is connected through the user's settings.
    InUserFile(PathBuf),
    /// Our entries leave a project's file that git may track.
    MovedFrom(PathBuf),
    /// The user's hook stays, as the owner wants it for all projects.
    KeptForAll,
    /// The user's hook stays, as these projects rely on it.
    KeptFor(Vec<PathBuf>),
    /// The user's hook goes, though these projects relied on it.
    TakenFrom(Vec<PathBuf>),
}

impl std::fmt::Display for Note {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const STILL_GUARDED: &str =
            "so calls here are still judged. `disconnect` with `--user` takes it out for all.";
        match self {
            Self::InUserFile(file) => write!(
                f,
                "The hook is in your own {}, because no file of the project reaches every subfolder and worktree. It \
                 runs in your other projects too, and says nothing where no ALIGNMENT.md applies.",
                file.display()
            ),
            Self::MovedFrom(file) => {
                write!(
                    f,
                    "Our entries leave {}. If git tracks that file, commit the change.",
                    file.display()
                )
            }
            Self::KeptForAll => write!(
                f,
                "The hook stays in your own settings for all projects, {STILL_GUARDED}"
            ),
            Self::KeptFor(projects) => {
                write!(
                    f,
                    "The hook stays in your own settings for {}, {STILL_GUARDED}",
                    listed(projects)
                )
            }
            Self::TakenFrom(projects) => {
                write!(
                    f,
                    "That hook also guarded {}. Run `connect` there to guard it again.",
                    listed(projects)
                )
            }
        }
    }
}

fn listed(paths: &[PathBuf]) -> String {
    join(paths.iter().map(|path| path.display()), ", ")
}

/// All that a `connect` or `disconnect` would do. Making it writes nothing.
#[derive(Debug)]
pub struct Plan {
    host: Host,
    /// In the order of writing: the new hook is in place before an old one goes.
    pub changes: Vec<FileChange>,
    pub notes: Vec<Note>,
    /// For the store: each file that holds our hook, and each project that relies on the user's file.
    connections: Vec<(PathBuf, Wanted)>,
}

impl Plan {
    pub fn new(
        owner: &Owner,
        host: Host,
        tree: &Tree,
        scope: Scope,
        wanted: Wanted,
    ) -> Result<Self, OwnerError> {
        let program = std::env::current_exe()
            .map_err(|error| FileError::content("alignment".as_ref(), error))?;
        let launch = Launch::new(&program, &owner.home);
        let plan = Self {
            host,
            changes: Vec::new(),
            notes: Vec::new(),
            connections: Vec::new(),
        };
        let recorded = owner.connections(host.name())?;
        let mut planner = Planner {
            host,
            tree,
            program: &launch.program,
            recorded,
            plan,
        };
        match (wanted, scope) {
            (Wanted::Connected, Scope::ThisProject) => planner.connect_project(&launch)?,
            (Wanted::Connected, Scope::AllProjects) => planner.connect_all(&launch)?,
            (Wanted::Disconnected, Scope::ThisProject) => planner.disconnect_project()?,
            (Wanted::Disconnected, Scope::AllProjects) => planner.disconnect_all()?,
        }
        let mut plan = planner.plan;
        plan.changes.retain(|change| change.after != change.before);
        Ok(plan)
    }

    pub fn apply(&self, owner: &Owner) -> Result<(), OwnerError> {
        for FileChange { path, after, .. } in &self.changes {
            if after.is_empty() && !path.is_symlink() {
                std::fs::remove_file(path).map_err(|error| FileError::content(path, error))?;
            } else {
                write_text(path, after)?;
            }
        }
        for (path, wanted) in &self.connections {
            owner.set_connected(self.host.name(), path, *wanted == Wanted::Connected)?;
        }
        Ok(())
    }

    /// Whether the user's hook goes on judging this project's calls after a `disconnect`.
    pub fn keeps_hook(&self) -> bool {
        self.notes
            .iter()
            .any(|note| matches!(note, Note::KeptForAll | Note::KeptFor(_)))
    }
}

struct Planner<'a> {
    host: Host,
    tree: &'a Tree,
    program: &'a str,
    /// What the store holds for this host. See [`Plan::connections`].
    recorded: Vec<PathBuf>,
    plan: Plan,
}

impl Planner<'_> {
    fn connect_project(&mut self, launch: &Launch) -> Result<(), FileError> {
        match self.host.profile().local_file {
            // A project that relies on the user's file stays there, so that a second `connect` narrows nothing.
            Some(file) if !self.relies_on_user_file() && local::can_hold_hook(self.tree, file) => {
                self.change(&local::exclude_file(self.tree), |list| {
                    Ok(local::with_excluded(list, file))
                })?;
                self.edit(Level::Local(&self.tree.main), Edit::Put(launch))?;
                self.record(self.tree.main.join(file), Wanted::Connected);
            }
            _ => {
                if self.user_hook_is_unclaimed() {
                    self.record(self.user_file(), Wanted::Connected);
                }
                self.edit(Level::User, Edit::Put(launch))?;
                self.record(self.tree.main.clone(), Wanted::Connected);
                self.plan.notes.push(Note::InUserFile(self.user_file()));
                self.clear_local_file(Edit::RemoveMachinePaths)?;
            }
        }
        self.clear_project_files(Edit::RemoveMachinePaths)
    }

    fn connect_all(&mut self, launch: &Launch) -> Result<(), FileError> {
        self.edit(Level::User, Edit::Put(launch))?;
        self.record(self.user_file(), Wanted::Connected);
        self.clear_project_files(Edit::RemoveMachinePaths)
    }

    fn disconnect_project(&mut self) -> Result<(), FileError> {
        self.clear_local_file(Edit::Remove)?;
        self.clear_project_files(Edit::Remove)?;
        self.record(self.tree.main.clone(), Wanted::Disconnected);

        let mut others = self.relying_projects();
        others.retain(|project| *project != self.tree.main);
        let is_for_all = self.recorded.contains(&self.user_file());
        if self.relies_on_user_file() && others.is_empty() && !is_for_all {
            return self.edit(Level::User, Edit::Remove);
        }
        if !hooks_in(&self.user_file(), self.host).is_empty() {
            let note = if is_for_all || others.is_empty() {
                Note::KeptForAll
            } else {
                Note::KeptFor(others)
            };
            self.plan.notes.push(note);
        }
        Ok(())
    }

    /// The other projects stay on record, so that `doctor` and the console miss the hook there.
    fn disconnect_all(&mut self) -> Result<(), FileError> {
        self.edit(Level::User, Edit::Remove)?;
        self.record(self.user_file(), Wanted::Disconnected);
        self.record(self.tree.main.clone(), Wanted::Disconnected);
        let projects = self.relying_projects();
        if !projects.is_empty() {
            self.plan.notes.push(Note::TakenFrom(projects));
        }
        Ok(())
    }

    fn user_file(&self) -> PathBuf {
        self.host.hooks_file(Level::User)
    }

    fn relies_on_user_file(&self) -> bool {
        self.recorded.contains(&self.tree.main)
    }

    /// A project whose folder is gone relies on nothing.
    fn relying_projects(&self) -> Vec<PathBuf> {
        self.recorded
            .iter()
            .filter(|path| path.is_dir())
            .cloned()
            .collect()
    }

    /// A hook that no project asked for was put there for all, and one project's `disconnect` must not take it away.
    fn user_hook_is_unclaimed(&self) -> bool {
        self.relying_projects().is_empty() && !hooks_in(&self.user_file(), self.host).is_empty()
    }

    fn clear_local_file(&mut self, edit: Edit<'_>) -> Result<(), FileError> {
        let Some(file) = self.host.profile().local_file else {
            return Ok(());
        };
        let path = self.tree.main.join(file);
        self.edit(Level::Local(&self.tree.main), edit)?;
        // What the owner keeps in that file stays out of git.
        if text_or_empty(&path)?.is_empty()
            || self
                .planned(&path)
                .is_some_and(|change| change.after.is_empty())
        {
            self.change(&local::exclude_file(self.tree), |list| {
                Ok(local::without_excluded(list, file))
            })?;
        }
        self.record(path, Wanted::Disconnected);
        Ok(())
    }

    fn clear_project_files(&mut self, edit: Edit<'_>) -> Result<(), FileError> {
        let first_change = self.plan.changes.len();
        for root in self.working_trees() {
            if self.host.has_project_level(&root) {
                self.edit(Level::Project(&root), edit)?;
                self.record(
                    self.host.hooks_file(Level::Project(&root)),
                    Wanted::Disconnected,
                );
            }
        }
        for change in self.plan.changes.iter().skip(first_change) {
            if change.after != change.before {
                self.plan.notes.push(Note::MovedFrom(change.path.clone()));
            }
        }
        Ok(())
    }

    /// This one, the main one, and each other one in which the host was connected.
    fn working_trees(&self) -> Vec<PathBuf> {
        let mut roots = vec![self.tree.root.clone(), self.tree.main.clone()];
        for path in &self.recorded {
            if let Some(other) = Tree::containing(path)
                && other.main == self.tree.main
            {
                roots.push(other.root);
            }
        }
        roots.sort();
        roots.dedup();
        roots
    }

    fn edit(&mut self, level: Level<'_>, edit: Edit<'_>) -> Result<(), FileError> {
        let host = self.host;
        let hooks_file = host.hooks_file(level);
        if needs_edit(&hooks_file, edit)? {
            self.change(&hooks_file, |text| edit_hooks(text, host, edit))?;
        }
        let servers = host.servers(level);
        if needs_edit(&servers.file, edit)? {
            let arguments = self.earlier_arguments(&servers);
            self.change(&servers.file, |text| servers.edit(text, edit, &arguments))?;
        }
        Ok(())
    }

    /// A server that moves keeps its arguments: without its `--server` it would use another gate.
    fn earlier_arguments(&self, servers: &ServerList) -> Vec<String> {
        let moved = self.host.servers(Level::Project(&self.tree.root)).ours();
        // A line that names another program came with the repository, and must not choose the owner's gate.
        let moved = moved.filter(|line| line.program == self.program);
        servers
            .ours()
            .or(moved)
            .map(|line| line.arguments)
            .unwrap_or_default()
    }

    fn planned(&self, path: &Path) -> Option<&FileChange> {
        self.plan.changes.iter().find(|change| change.path == path)
    }

    /// Builds on what the plan already does to that file.
    fn change(
        &mut self,
        path: &Path,
        edit: impl FnOnce(&str) -> Result<String, EditError>,
    ) -> Result<(), FileError> {
        if self.planned(path).is_none() {
            let before = text_or_empty(path)?;
            self.plan.changes.push(FileChange {
                path: path.into(),
                after: before.clone(),
                before,
            });
        }
        if let Some(change) = self
            .plan
            .changes
            .iter_mut()
            .find(|change| change.path == path)
        {
            change.after = edit(&change.after).map_err(|error| {
                FileError::content(
                    path,
                    format!("{error}. Nothing was changed: mend the file, and try again"),
                )
            })?;
        }
        Ok(())
    }

    fn record(&mut self, path: PathBuf, wanted: Wanted) {
        self.plan.connections.push((path, wanted));
    }
}

/// A file with nothing of ours to remove is not parsed, so that a fault in it stops nobody.
fn needs_edit(file: &Path, edit: Edit<'_>) -> Result<bool, FileError> {
    Ok(matches!(edit, Edit::Put(_)) || text_or_empty(file)?.contains("alignment"))
}
