//! Which local paths a call removes or replaces, in a form that an inspection can look up on the disk.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::location::{WILDCARDS, as_search, is_known};
use super::zone::Zone;
use super::{Access, settings, tidy};
use crate::rules::policy::Category;
use crate::tagger::Surroundings;
use crate::tagger::effect::{EffectKind, FileEffect, Placing, TaggedEffect};
use crate::tagger::text::UNKNOWN;

/// Shell patterns that a plain glob would not match in the same way.
const ODD_PATTERNS: &[&str] = &["[^", "[:", "!(", "@(", "+(", "*(", "?("];

#[derive(Debug, Clone, PartialEq)]
pub struct PathLoss {
    pub kind: LossKind,
    pub paths: PathSet,
    /// The index of the effect that it comes from.
    pub effect: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum LossKind {
    Removes,
    /// Removes some of what is there, and which cannot be told.
    RemovesSome,
    Replaces,
    /// Copies or moves the paths to the target, over whatever has their names there.
    Places {
        target: PathBuf,
        is_into_folder: bool,
        is_move: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum PathSet {
    One(PathBuf),
    Glob(PathBuf),
    /// What has this name, which is a glob, at any depth under the folder.
    Search {
        folder: PathBuf,
        name: String,
    },
    Unknown,
}

impl PathSet {
    fn of(typed: &Path) -> Self {
        if let Some((folder, name)) = as_search(typed) {
            // A variable's name may follow the mark, so nothing after it is known.
            let name = match name.split_once(UNKNOWN) {
                Some((start, rest)) if rest.starts_with('.') && !rest.contains(UNKNOWN) => {
                    format!("{start}*{rest}")
                }
                Some((start, _)) => format!("{start}*"),
                None => name.into_owned(),
            };
            return Self::Search {
                folder: folder.into(),
                name,
            };
        }
        let text = typed.to_string_lossy();
        let is_range = text.contains('{') && text.contains("..");
        if !is_known(typed) || is_range || ODD_PATTERNS.iter().any(|odd| text.contains(odd)) {
            Self::Unknown
        } else if text.contains(WILDCARDS) {
            Self::Glob(typed.into())
        } else {
            Self::One(typed.into())
        }
    }
}

pub fn path_losses(effects: &[TaggedEffect], surroundings: &Surroundings<'_>) -> Vec<PathLoss> {
    let mut losses = Vec::new();
    let mut seen = HashSet::new();
    for (index, tagged) in effects.iter().enumerate() {
        let found = match &tagged.effect.kind {
            EffectKind::File(file) => loss_of_file(file, tagged, surroundings),
            EffectKind::Places(placing) => loss_of_placing(placing, surroundings),
            _ => None,
        };
        // One word has an effect for each path behind it, and they all have the same spelling.
        if let Some((kind, paths)) = found
            && seen.insert((kind.clone(), paths.clone()))
        {
            losses.push(PathLoss {
                kind,
                paths,
                effect: index,
            });
        }
    }
    losses
}

fn loss_of_file(
    file: &FileEffect,
    tagged: &TaggedEffect,
    surroundings: &Surroundings<'_>,
) -> Option<(LossKind, PathSet)> {
    if file.is_elsewhere {
        return None;
    }
    // A removal that earned no `delete` takes only what is disposable.
    let deletes = tagged.earns(Category::Delete);
    let kind = match file.access {
        Access::Remove if deletes => LossKind::Removes,
        Access::RemoveWithin if deletes => LossKind::RemovesSome,
        Access::Rewrite if deletes => LossKind::Replaces,
        Access::Put | Access::Overwrite if !is_scratch(file, surroundings) => LossKind::Replaces,
        _ => return None,
    };
    match (kind, PathSet::of(&file.typed)) {
        // Only a copy or a move writes to many paths, and its `Places` effect tells exactly which.
        (LossKind::Replaces, PathSet::Glob(_)) if !deletes => None,
        found => Some(found),
    }
}

fn loss_of_placing(
    placing: &Placing,
    surroundings: &Surroundings<'_>,
) -> Option<(LossKind, PathSet)> {
    let target = FileEffect {
        access: Access::Put,
        path: surroundings.disk.resolve(&tidy(&placing.target)),
        typed: placing.target.clone(),
        is_elsewhere: false,
        climbs_out: false,
    };
    if is_scratch(&target, surroundings) || !is_known(&placing.target) {
        return None;
    }
    let kind = LossKind::Places {
        target: placing.target.clone(),
        is_into_folder: placing.is_into_folder,
        is_move: placing.is_move,
    };
    Some((kind, PathSet::of(&placing.source)))
}

fn is_scratch(file: &FileEffect, surroundings: &Surroundings<'_>) -> bool {
    settings::is_housekeeping(&file.path) || Zone::of(file, surroundings) == Zone::Temp
}
