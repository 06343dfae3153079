//! Puts back what a call removed, replaced or discarded, from the copy that was kept before it ran.
//!
//! [`plan`] changes nothing, and says what would be restored and what is in the way. [`apply`] carries a plan out. Undo
//! must never lose anything itself, so it first keeps a copy of all that it replaces, and it never writes through a link.

mod files;
mod git;
mod planner;
mod restore;
#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::visible;
use crate::platform::copies::{Copies, CopyError};
use crate::platform::project::{GitError, Home, UndoConfig};
use crate::records::{CopyId, EntryId, KeptCopy};

use planner::Steps;

/// Which call to undo.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    Entry(EntryId),
    Copy(CopyId),
    /// The latest call that has not been undone, in the project with this root.
    LatestIn(PathBuf),
}

/// How many calls to undo.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Call,
    /// The chosen call and all later ones of its task.
    RestOfTask,
}

/// What the owner asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    pub choice: Choice,
    pub extent: Extent,
    /// An absolute, resolved folder that gets the kept files, in place of where they were. No ref is restored then.
    pub to: Option<PathBuf>,
}

/// What an undo would do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plan {
    request: Request,
    /// The calls that it undoes, newest first.
    pub calls: Vec<KeptCopy>,
    pub changes: Vec<Change>,
    pub obstacles: Vec<Obstacle>,
    steps: Steps,
}

impl Plan {
    /// Whether something is in the way that not even the owner's yes can pass.
    pub fn is_blocked(&self) -> bool {
        self.obstacles
            .iter()
            .any(|obstacle| obstacle.kind == ObstacleKind::NotAFolder)
    }
}

/// One thing that an undo changes. It displays as one line that is safe for a terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    pub action: Action,
    /// A path from the project's root, or a branch, tag or stash with its commit.
    pub name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Brings back what is gone.
    Restore,
    /// Puts what was kept in place of what is there.
    Replace,
    /// Removes what the call made.
    Remove,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.action {
            Action::Restore => "restore",
            Action::Replace => "replace",
            Action::Remove => "remove",
        };
        write!(f, "{verb:8} {}", visible(&self.name))
    }
}

/// Something that is in the way of an undo. It displays as one line that is safe for a terminal.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Obstacle {
    pub kind: ObstacleKind,
    pub name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ObstacleKind {
    /// A link or a file stands where a folder on the way to a kept path was.
    NotAFolder,
    NewerFile,
    NewerCommits,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fault = match self.kind {
            ObstacleKind::NotAFolder => "is now a symbolic link or a file, and no longer a folder",
            ObstacleKind::NewerFile => "has changed since the call",
            ObstacleKind::NewerCommits => "has moved since the call",
        };
        write!(f, "{} {fault}", visible(&self.name))
    }
}

/// Why an undo could not be planned or carried out.
#[derive(Debug, thiserror::Error)]
pub enum UndoError {
    #[error("no copy is kept for {0}: see `alignment undo --list`")]
    NoCopy(Choice),
    #[error("the files changed in the meantime, so nothing was restored: try again")]
    Changed,
    #[error(
        "{0} is no longer a folder, and undo never writes through a link: move it away, or restore elsewhere with --to"
    )]
    NotAFolder(String),
    #[error("cannot undo: {0}")]
    Copies(#[from] CopyError),
    #[error("cannot restore {0}: {1}. Nothing is lost: mend that, and run undo again")]
    Write(PathBuf, io::Error),
    #[error("git failed: {0}. The kept files alone can be restored with --to")]
    Git(#[from] GitError),
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(entry) => write!(f, "entry {entry}"),
            Self::Copy(copy) => write!(f, "--copy {copy}"),
            Self::LatestIn(_) => write!(f, "a call in this project that is not undone yet"),
        }
    }
}

type Result<T, E = UndoError> = std::result::Result<T, E>;

/// Works out what an undo would do. It changes nothing.
pub fn plan(home: &Home, request: &Request) -> Result<Plan> {
    plan_with(&open(home, request)?, request)
}

/// Carries out a plan, over the newer work that it lists, so the owner must have agreed to that.
///
/// Returns the copy of what it replaced or removed, if there was any.
pub fn apply(home: &Home, plan: &Plan) -> Result<Option<CopyId>> {
    let copies = open(home, &plan.request)?;
    // Two undos at once would use the same temporary file.
    let _lock = copies.lock_for_undo()?;
    // The owner agreed to what was shown, and not to the loss of what an agent has written since.
    let current = plan_with(&copies, &plan.request)?;
    if current.steps != plan.steps || current.obstacles != plan.obstacles {
        return Err(UndoError::Changed);
    }
    for obstacle in &plan.obstacles {
        if obstacle.kind == ObstacleKind::NotAFolder {
            return Err(UndoError::NotAFolder(visible(&obstacle.name).into()));
        }
    }

    let replaced = restore::keep_replaced(&copies, plan)?;
    restore::carry_out(&copies, &plan.steps)?;
    if let Some(copy) = replaced {
        copies.note_result(copy)?;
    }
    if plan.request.to.is_none() {
        let undone: Vec<CopyId> = plan.calls.iter().map(|call| call.id).collect();
        copies.mark_undone(&undone)?;
    }
    Ok(replaced)
}

/// All that is kept.
#[derive(Debug, Default)]
pub struct Kept {
    /// Newest first.
    pub copies: Vec<KeptCopy>,
    pub bytes_on_disk: u64,
}

/// Lists the copies of all projects.
pub fn list(home: &Home) -> Result<Kept, CopyError> {
    let Some(copies) = Copies::open_if_present(home)? else {
        return Ok(Kept::default());
    };
    Ok(Kept {
        copies: copies.list()?,
        bytes_on_disk: copies.bytes_on_disk(),
    })
}

/// Deletes the copies that are too old or do not fit, and returns how many.
pub fn prune(home: &Home, limits: &UndoConfig) -> Result<usize, CopyError> {
    match Copies::open_if_present(home)? {
        Some(copies) => copies.prune(limits),
        None => Ok(0),
    }
}

fn open(home: &Home, request: &Request) -> Result<Copies> {
    Copies::open_if_present(home)?.ok_or_else(|| UndoError::NoCopy(request.choice.clone()))
}

fn plan_with(copies: &Copies, request: &Request) -> Result<Plan> {
    let all = copies.list()?;
    let Some(chosen) = all.iter().find(|copy| is_chosen(copy, &request.choice)) else {
        return Err(UndoError::NoCopy(request.choice.clone()));
    };
    let mut calls = Vec::new();
    if request.extent == Extent::RestOfTask {
        let later = all.iter().filter(|copy| is_later_in_task(copy, chosen));
        calls.extend(later.cloned());
    }
    calls.push(chosen.clone());

    let mut planner = planner::Planner::new(copies, &chosen.project);
    for call in &calls {
        match &request.to {
            Some(folder) => planner.copy_out(call.id, folder)?,
            None => planner.take_back(call.id)?,
        }
    }
    let (steps, obstacles) = planner.finish()?;
    Ok(Plan {
        request: request.clone(),
        changes: steps.describe(&chosen.project),
        calls,
        obstacles,
        steps,
    })
}

fn is_chosen(copy: &KeptCopy, choice: &Choice) -> bool {
    match choice {
        Choice::Entry(entry) => copy.entry == Some(*entry),
        Choice::Copy(id) => copy.id == *id,
        Choice::LatestIn(root) => copy.project == *root && !copy.is_undone && !copy.is_from_undo,
    }
}

fn is_later_in_task(copy: &KeptCopy, chosen: &KeptCopy) -> bool {
    copy.id > chosen.id
        && !copy.is_undone
        && chosen.task.is_some()
        && copy.task == chosen.task
        && copy.agent == chosen.agent
}

/// A path as the owner reads it: from the project's root if it is inside.
fn name_in(project: &Path, path: &Path) -> String {
    match path.strip_prefix(project) {
        Ok(inside) if !inside.as_os_str().is_empty() => inside.display().to_string(),
        _ => path.display().to_string(),
    }
}
