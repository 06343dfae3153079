//! Carries out the steps of an undo.
//!
//! A file is written under a temporary name and then renamed. So after a kill each path holds what it held before, what
//! is wanted, or nothing, and the same undo can be run again.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::files::{FileStep, non_folder_above};
use super::git::RefStep;
use super::planner::Steps;
use super::{Plan, Result, UndoError};
use crate::base::visible;
use crate::platform::copies::{Copies, CopyError};
use crate::platform::system;
use crate::records::{After, CopyId, KeptCall, PathState, PathToKeep, ToKeep};

/// The name is always the same, so that the next undo clears away what a killed one left.
const TEMPORARY_NAME: &str = ".alignment-undo.tmp";

/// Keeps a copy of what the plan will replace or remove, if there is any such thing.
pub(super) fn keep_replaced(copies: &Copies, plan: &Plan) -> Result<Option<CopyId>> {
    let mut what = ToKeep::default();
    what.refs
        .extend(plan.steps.refs.iter().filter_map(RefStep::replaced));
    let replaces_files = plan
        .steps
        .files
        .iter()
        .any(|step| step.current != PathState::Absent);
    let Some(call) = plan.calls.last() else {
        return Ok(None);
    };
    if !replaces_files && what.refs.is_empty() {
        return Ok(None);
    }
    for step in &plan.steps.files {
        // Behind a link there is another file, which the undo leaves alone.
        if non_folder_above(&step.path).is_none() {
            what.paths.push(PathToKeep {
                path: step.path.clone(),
                after: After::Unknown,
            });
        }
    }
    let undo = KeptCall {
        label: format!("undo of {}", call.label),
        project: call.project.clone(),
        agent: "owner".into(),
        task: None,
        key: String::new(),
    };
    Ok(Some(copies.keep_replaced(&undo, &what)?))
}

pub(super) fn carry_out(copies: &Copies, steps: &Steps) -> Result<()> {
    for step in steps.files.iter().rev() {
        clear(step)?;
    }
    for step in &steps.files {
        create(copies, step)?;
    }
    // Last, because a folder that is read-only could not have been filled.
    for step in steps.files.iter().rev() {
        if let PathState::Folder { mode } = step.wanted.state {
            refuse_links_above(&step.path)?;
            system::set_folder_mode(&step.path, mode).map_err(failed_at(&step.path))?;
        }
    }
    for step in &steps.refs {
        step.carry_out()?;
    }
    Ok(())
}

/// Removes what is at the path, unless it can stay or a rename can replace it.
fn clear(step: &FileStep) -> Result<()> {
    let wanted = &step.wanted.state;
    let must_go = *wanted == PathState::Absent || wanted.is_folder() != step.current.is_folder();
    if step.current == PathState::Absent || !must_go {
        return Ok(());
    }
    refuse_links_above(&step.path)?;
    let removal = if step.current.is_folder() {
        fs::remove_dir(&step.path)
    } else {
        fs::remove_file(&step.path)
    };
    removal.map_err(failed_at(&step.path))
}

fn create(copies: &Copies, step: &FileStep) -> Result<()> {
    let path = step.path.as_path();
    match &step.wanted.state {
        PathState::Absent | PathState::Special => Ok(()),
        PathState::Folder { .. } => {
            create_parents(path)?;
            system::create_private_folder(path).map_err(failed_at(path))
        }
        PathState::Symlink { target } => replace(path, |temporary| {
            system::create_symlink(target, temporary).map_err(failed_at(path))
        }),
        PathState::File { mode, hash } => replace(path, |temporary| {
            let mut file = system::create_private_file(temporary).map_err(failed_at(path))?;
            match &step.wanted.blob {
                Some(blob) => file.write_all(&blob.read()?).map_err(failed_at(path))?,
                None => match copies.write_content(hash, &mut file) {
                    Err(CopyError::Unwritable(error)) => return Err(failed_at(path)(error)),
                    other => other?,
                },
            }
            system::set_mode(&file, *mode).map_err(failed_at(path))
        }),
    }
}

/// Has `make` create a file or a link under the temporary name, and renames it to the path.
fn replace(path: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    create_parents(path)?;
    let temporary = path.with_file_name(TEMPORARY_NAME);
    // Usually there is none. If one cannot be removed, `make` reports that it exists.
    let _ = fs::remove_file(&temporary);
    let result = make(&temporary).and_then(|()| {
        // Writing a large file takes long enough for a link to appear.
        refuse_links_above(path)?;
        fs::rename(&temporary, path).map_err(failed_at(path))
    });
    if result.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    result
}

fn create_parents(path: &Path) -> Result<()> {
    refuse_links_above(path)?;
    match path.parent() {
        Some(parent) => fs::create_dir_all(parent).map_err(failed_at(path)),
        None => Ok(()),
    }
}

/// The plan has checked this too, but an agent may be at work meanwhile, and a link could lead the write to any file.
fn refuse_links_above(path: &Path) -> Result<()> {
    match non_folder_above(path) {
        Some(parent) => Err(UndoError::NotAFolder(
            visible(&parent.to_string_lossy()).into(),
        )),
        None => Ok(()),
    }
}

fn failed_at(path: &Path) -> impl Fn(io::Error) -> UndoError {
    move |error| UndoError::Write(path.into(), error)
}
