//! What waits for the owner. Changes and stale files are read from the disk each time, so they cannot go out of date.

use std::fmt;
use std::path::Path;

use chrono::Utc;

use super::{Owner, OwnerError};
use crate::base::{excerpt, short_path};
use crate::platform::project::{LayerFile, RulesFile, today};
use crate::platform::store::Durability;
use crate::records::{Ask, EntryId, ProposalCheck};
use crate::rules::Sources;
use crate::rules::compare::Comparison;
use crate::rules::in_force::{ParsedLayer, Reach};
use crate::rules::policy::{Fingerprint, StaleAction};

/// A change's id names the exact bytes, so a yes cannot land on a later edit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ItemId {
    Ask(EntryId),
    Change(String),
    Stale(String),
    Decision(String),
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ask(id) => write!(f, "{id}"),
            Self::Change(digest) => write!(f, "change-{digest}"),
            Self::Decision(id) => write!(f, "decision-{id}"),
            Self::Stale(digest) => write!(f, "stale-{digest}"),
        }
    }
}

impl std::str::FromStr for ItemId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('-') {
            Some(("change", digest)) => Ok(Self::Change(digest.into())),
            Some(("decision", id)) => Ok(Self::Decision(id.into())),
            Some(_) if text.len() == 36 && !text.starts_with("stale") => {
                Ok(Self::Decision(text.into()))
            }
            Some(("stale", digest)) => Ok(Self::Stale(digest.into())),
            _ => text.parse().map(Self::Ask).map_err(|_| {
                format!(
                    "`{}` is not an id: `alignment queue` lists them",
                    excerpt(text)
                )
            }),
        }
    }
}

#[derive(Debug, Clone)]
pub enum Item {
    Ask(Ask),
    Change(Change),
    /// A file under `stale_action = ask`.
    Stale(LayerFile),
    /// A proposal that is conflicting or unknown.
    FlaggedProposal(ProposalCheck),
}

/// A file that differs from its accepted version, or has none.
#[derive(Debug, Clone)]
pub struct Change {
    pub found: LayerFile,
    pub comparison: Comparison,
}

impl Change {
    /// No file compares as an empty one does: as the floor.
    pub fn of(found: LayerFile) -> Self {
        let read = |sources: Option<&Sources>| {
            ParsedLayer::new(sources.unwrap_or(&Sources::default()), today())
        };
        Self {
            comparison: Comparison::between(
                &read(found.accepted_sources()),
                &read(found.disk.as_ref()),
            ),
            found,
        }
    }
}

impl Item {
    pub fn id(&self) -> ItemId {
        let digest = |found: &LayerFile| {
            let of =
                |sources: Option<&Sources>| sources.map(|sources| sources.digest().to_string());
            let named = (
                &found.file.path,
                of(found.disk.as_ref()),
                of(found.accepted_sources()),
            );
            format!("{:.16}", Fingerprint::of(&format!("{named:?}")))
        };
        match self {
            Self::Ask(ask) => ItemId::Ask(ask.entry.id),
            Self::Change(change) => ItemId::Change(digest(&change.found)),
            Self::FlaggedProposal(check) => ItemId::Decision(check.id.clone()),
            Self::Stale(found) => ItemId::Stale(digest(found)),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Ask(_) => "ask",
            Self::Change(_) => "change",
            Self::Stale(_) => "stale",
            Self::FlaggedProposal(_) => "decision",
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Ask(ask) => ask.entry.label.clone(),
            Self::Change(Change { found, comparison }) => {
                let name = short_path(&found.file.path);
                match (&found.disk, &found.accepted) {
                    (None, _) => format!("{name} was removed"),
                    (_, None) => format!("{name} has never been accepted"),
                    _ => format!("{name} changed: {}", comparison.summary()),
                }
            }
            Self::FlaggedProposal(check) => format!(
                "{}: {}",
                check.outcome.status,
                excerpt(
                    check
                        .proposal
                        .content
                        .trim()
                        .lines()
                        .next()
                        .unwrap_or_default()
                )
            ),
            Self::Stale(found) => format!("{} is due for review", short_path(&found.file.path)),
        }
    }

    pub fn project(&self) -> &Path {
        match self {
            Self::Ask(ask) => &ask.entry.project,
            Self::FlaggedProposal(check) => &check.project,
            Self::Change(Change { found, .. }) | Self::Stale(found) => {
                found.file.key.parent().unwrap_or(&found.file.key)
            }
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Queue {
    /// Asks, oldest first, then flagged proposals, changes and stale files.
    pub waiting: Vec<Item>,
    /// The latest asks that have ended, newest first.
    pub settled: Vec<Ask>,
}

impl Owner {
    /// Of all projects. `here` is a file to look at even if the store has never heard of it.
    pub fn queue(&self, here: Option<&RulesFile>) -> Result<Queue, OwnerError> {
        let mut queue = self.asks()?;
        queue.waiting.extend(self.reviews(&self.files(here)?)?);
        Ok(queue)
    }

    /// With no daemon, an ask whose agent has gone expires when someone next looks.
    pub fn settle_overdue(&self) -> Result<(), OwnerError> {
        let now = Utc::now();
        if self.store.has_overdue_asks(now)? {
            self.store
                .write(Durability::Normal, || self.store.expire_asks(now))?;
        }
        Ok(())
    }

    pub fn asks(&self) -> Result<Queue, OwnerError> {
        self.settle_overdue()?;
        let open = self.store.open_asks()?.into_iter();
        Ok(Queue {
            waiting: open
                .map(Item::Ask)
                .chain(
                    self.store
                        .open_flags()?
                        .into_iter()
                        .map(Item::FlaggedProposal),
                )
                .collect(),
            settled: self.store.settled_asks(50)?,
        })
    }

    /// Every rules file that the store knows of and whose folder is still there.
    pub fn files(&self, here: Option<&RulesFile>) -> Result<Vec<LayerFile>, OwnerError> {
        let mut paths = self.store.known_files()?;
        paths.extend(
            here.map(|file| file.path.clone())
                .filter(|path| !paths.contains(path)),
        );
        let files = paths
            .iter()
            .map(|path| RulesFile::at(path))
            .filter(|file| crate::platform::system::is_present(file.folder()));
        Ok(files
            .map(|file| LayerFile::read(file, Reach::Project, &self.store))
            .collect::<Result<_, _>>()?)
    }

    pub fn reviews(&self, files: &[LayerFile]) -> Result<Vec<Item>, OwnerError> {
        let mut items = Vec::new();
        for found in files {
            let reading = found
                .disk
                .as_ref()
                .map(|disk| ParsedLayer::new(disk, today()));
            let is_new = match (&found.disk, &found.accepted) {
                // Going back to a branch whose file the owner has seen is no news.
                (Some(disk), Some(_)) => {
                    !disk.unreadable.is_empty()
                        || !self.store.was_ever_accepted(&found.file.key, disk)?
                }
                (Some(_), None) => reading
                    .as_ref()
                    .is_some_and(|reading| reading.linted.is_rules_file),
                (None, accepted) => accepted.is_some() && found.file.path == found.file.key,
            };
            let asks_when_stale =
                |reading: &ParsedLayer| reading.policy().settings.stale_action == StaleAction::Ask;
            if is_new {
                items.push(Item::Change(Change::of(found.clone())));
            } else if found.is_accepted()
                && reading
                    .is_some_and(|reading| reading.linted.is_stale() && asks_when_stale(&reading))
            {
                items.push(Item::Stale(found.clone()));
            }
        }
        Ok(items)
    }
}
