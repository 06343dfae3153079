//! Finds the drafts that closed consoles and their editors left behind.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::{DraftFile, Place, stem_prefix};
use crate::base::last_part;
use crate::platform::project::{FileError, MAX_INPUT_BYTES, RulesFile, read_text};
use crate::records::Time;
use crate::rules::{Part, Sources};
use crate::services::owner::{Owner, OwnerError};

/// Where a draft's text was typed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TypedIn {
    Console,
    Editor,
}

/// Unsaved text that a closed console or its editor left behind.
#[derive(Debug, Clone)]
pub struct LeftDraft {
    pub changed_at: Time,
    pub typed_in: TypedIn,
    /// The digest of the files that it was typed over. Empty if that is not known.
    pub base: String,
    pub sources: Sources,
    /// One text may have been left in several places.
    origins: Vec<Origin>,
}

/// A place where a draft was found.
#[derive(Debug, Clone)]
enum Origin {
    File {
        path: PathBuf,
        content: String,
    },
    /// The row that release 0.1.0 keeps for that rules file.
    Store(PathBuf),
}

/// Everything that was left behind for one rules file.
#[derive(Debug, Default)]
pub struct LeftDrafts {
    /// The newest first, and each text once.
    pub drafts: Vec<LeftDraft>,
    /// Text that Vim had not yet written, which only Vim can read.
    pub swap_files: Vec<PathBuf>,
    /// These are left where they are.
    pub unreadable: Vec<FileError>,
}

impl Owner {
    /// Finds the drafts that differ from `stored`, the file as it is now. A running console's draft is not among
    /// them.
    pub fn left_drafts(
        &self,
        file: &RulesFile,
        stored: Option<&Sources>,
    ) -> Result<LeftDrafts, OwnerError> {
        let mut left = LeftDrafts::default();
        for place in Place::all(&self.home) {
            if place.is_trusted(&self.home) {
                left.read_folder(place.folder(), file);
            }
        }
        if let Some(kept) = self.store.draft(&file.path)? {
            left.drafts.push(LeftDraft {
                changed_at: kept.kept_at,
                typed_in: TypedIn::Console,
                base: kept.base,
                sources: kept.sources,
                origins: vec![Origin::Store(file.path.clone())],
            });
        }
        let (unchanged, changed): (Vec<_>, Vec<_>) = distinct(left.drafts)
            .into_iter()
            .partition(|draft| draft.changes_nothing(stored));
        // Unchanged drafts are removed only when nothing else is left, since an editor's text may need one for its base.
        if changed.is_empty() && left.swap_files.is_empty() {
            for draft in &unchanged {
                self.remove_left_draft(draft);
            }
        }
        Ok(LeftDrafts {
            drafts: changed,
            ..left
        })
    }

    /// Removes a draft from every place where it was found. What cannot be removed is only offered once more, so
    /// that is no error.
    pub fn remove_left_draft(&self, draft: &LeftDraft) {
        // An editor that outlived its console, or a console of 0.1.0, may have written newer text there since.
        for origin in &draft.origins {
            match origin {
                Origin::File { path, content } => {
                    if read_text(path, MAX_INPUT_BYTES).is_ok_and(|now| now == *content) {
                        let _ = fs::remove_file(path);
                        let _ = fs::remove_file(sibling(path, "lock"));
                    }
                }
                Origin::Store(file) => {
                    let _ = self.store.drop_draft(file, &draft.sources);
                }
            }
        }
    }
}

impl LeftDraft {
    fn changes_nothing(&self, stored: Option<&Sources>) -> bool {
        let Some(stored) = stored else { return false };
        // A text that was handed to an editor unchanged is no draft, even if the file has been saved since.
        self.sources == *stored || self.sources.digest().to_string() == self.base
    }
}

impl LeftDrafts {
    fn read_folder(&mut self, folder: &Path, file: &RulesFile) {
        let Ok(entries) = fs::read_dir(folder) else {
            return;
        };
        let prefix = stem_prefix(file);
        for entry in entries.flatten() {
            let path = entry.path();
            if !stem_of(&path).starts_with(&prefix) || is_in_use(&path) {
                continue;
            }
            let read = match path.extension().and_then(|extension| extension.to_str()) {
                Some("json") => read_console_draft(&path),
                // When their terminal closes, nano writes `NAME.save` and Emacs `#NAME#`.
                Some("md" | "toml" | "save" | "md#" | "toml#") => read_editor_text(&path, file),
                Some("swp" | "swo") => {
                    self.swap_files.push(path);
                    continue;
                }
                _ => continue,
            };
            match read {
                Ok(draft) => self.drafts.push(draft),
                // Another console has just taken it over.
                Err(error) if error.is_missing() => {}
                Err(error) => self.unreadable.push(error),
            }
        }
    }
}

fn read_console_draft(path: &Path) -> Result<LeftDraft, FileError> {
    let content = read_text(path, MAX_INPUT_BYTES)?;
    let draft: DraftFile =
        serde_json::from_str(&content).map_err(|error| FileError::content(path, error))?;
    Ok(LeftDraft {
        changed_at: modified_at(path),
        typed_in: TypedIn::Console,
        sources: draft.sources(),
        base: draft.base,
        origins: vec![Origin::File {
            path: path.into(),
            content,
        }],
    })
}

/// An editor is given one part alone. The rest comes from the draft that was handed to it, or else from the project.
fn read_editor_text(path: &Path, file: &RulesFile) -> Result<LeftDraft, FileError> {
    let content = read_text(path, MAX_INPUT_BYTES)?;
    let (base, rest) = match read_console_draft(&sibling(path, "json")) {
        Ok(handed) => (handed.base, handed.sources),
        Err(_) => (
            String::new(),
            file.read().unwrap_or_else(|| file.read_beside()),
        ),
    };
    let part = if last_part(path).contains(".toml") {
        Part::House
    } else {
        Part::Rules
    };
    Ok(LeftDraft {
        changed_at: modified_at(path),
        typed_in: TypedIn::Editor,
        base,
        sources: rest.with(part, content.clone()),
        origins: vec![Origin::File {
            path: path.into(),
            content,
        }],
    })
}

/// Merges the drafts that have the same text, and sorts them with the newest first.
fn distinct(mut drafts: Vec<LeftDraft>) -> Vec<LeftDraft> {
    // File times are coarse, and an editor's text always follows the draft that it was given.
    drafts.sort_by_key(|draft| std::cmp::Reverse((draft.changed_at, draft.typed_in)));
    let mut distinct: Vec<LeftDraft> = Vec::new();
    for draft in drafts {
        match distinct
            .iter_mut()
            .find(|newer| newer.sources == draft.sources)
        {
            Some(newer) => newer.origins.extend(draft.origins),
            None => distinct.push(draft),
        }
    }
    distinct
}

fn is_in_use(path: &Path) -> bool {
    let Ok(lock) = File::open(sibling(path, "lock")) else {
        return false;
    };
    matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))
}

/// The stem in a file's name, without the `.` or `#` that editors put before the names of their own files.
fn stem_of(path: &Path) -> &str {
    let name = path
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default();
    name.trim_start_matches(['.', '#'])
        .split('.')
        .next()
        .unwrap_or_default()
}

/// The path of another file of the same console.
fn sibling(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(format!("{}.{ending}", stem_of(path)))
}

fn modified_at(path: &Path) -> Time {
    fs::metadata(path)
        .and_then(|metadata| metadata.modified())
        .map(Time::from)
        .unwrap_or_default()
}
