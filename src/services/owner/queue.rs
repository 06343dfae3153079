//! What waits for the owner. Changes and stale files are read from the disk each time, so they cannot go out of date.

use std::fmt;
use std::path::Path;

use chrono::Utc;

use super::{Owner, OwnerError, RecordsChange};
use crate::base::{excerpt, short_path};
use crate::platform::project::{LayerFile, RulesFile, today};
use crate::platform::store::Durability;
use crate::platform::system;
use crate::records::{Ask, AskState, EntryId, ProposalCheck};
use crate::rules::Sources;
use crate::rules::compare::Comparison;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Fingerprint, StaleAction};
use crate::tagger::tag_example;

/// Names an item of the queue. A change's id names the exact bytes, so a yes cannot land on a later edit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ItemId {
    Ask(EntryId),
    Change(String),
    Stale(String),
    Decision(String),
    Records(String),
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ask(id) => write!(f, "{id}"),
            Self::Change(digest) => write!(f, "change-{digest}"),
            Self::Decision(id) => write!(f, "decision-{id}"),
            Self::Records(digest) => write!(f, "records-{digest}"),
            Self::Stale(digest) => write!(f, "stale-{digest}"),
        }
    }
}

/// The length of a UUID as text. A flagged proposal's id is one, and may be typed without `decision-`.
const UUID_LENGTH: usize = 36;

/// How many of the asks that have ended the queue still shows.
const SETTLED_SHOWN: u32 = 50;

/// An agent in a loop can leave any number of stalled asks. Older ones show as these are cleared.
const STALLED_SHOWN: u32 = 1000;

/// A text that is not an [`ItemId`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{}` is not an id: `alignment queue` lists them", excerpt(.0))]
pub struct ItemIdError(String);

impl std::str::FromStr for ItemId {
    type Err = ItemIdError;

    fn from_str(text: &str) -> Result<Self, ItemIdError> {
        let is_uuid = text.len() == UUID_LENGTH && !text.starts_with("stale");
        match text.split_once('-') {
            Some(("change", digest)) => Ok(Self::Change(digest.into())),
            Some(("decision", id)) => Ok(Self::Decision(id.into())),
            Some(("records", digest)) => Ok(Self::Records(digest.into())),
            Some(("stale", digest)) => Ok(Self::Stale(digest.into())),
            Some(_) if is_uuid => Ok(Self::Decision(text.into())),
            _ => text
                .parse()
                .map(Self::Ask)
                .map_err(|_| ItemIdError(text.into())),
        }
    }
}

/// Something that waits for the owner's answer.
#[derive(Debug, Clone)]
pub enum Item {
    Ask(Ask),
    Change(Change),
    /// A file under `stale_action = ask`.
    Stale(LayerFile),
    /// A proposal that is conflicting or unknown.
    FlaggedProposal(ProposalCheck),
    Records(RecordsChange),
}

/// A file that differs from its accepted version, or has none.
#[derive(Debug, Clone)]
pub struct Change {
    pub found: LayerFile,
    pub comparison: Comparison,
}

impl Change {
    /// Compares the file on disk with its accepted version.
    pub fn of(found: LayerFile) -> Self {
        let accepted = parse_or_empty(found.accepted_sources());
        let on_disk = parse_or_empty(found.disk.as_ref());
        Self {
            comparison: Comparison::between(&accepted, &on_disk, tag_example),
            found,
        }
    }

    fn label(&self) -> String {
        let name = short_path(&self.found.file.path);
        if self.found.disk.is_none() {
            format!("{name} was removed")
        } else if self.found.accepted.is_none() {
            format!("{name} has never been accepted")
        } else {
            format!("{name} changed: {}", self.comparison.summary())
        }
    }
}

/// A missing file compares as an empty one does, which leaves only the built-in floor.
fn parse_or_empty(sources: Option<&Sources>) -> ParsedLayer {
    ParsedLayer::new(sources.unwrap_or(&Sources::default()), today())
}

/// A short digest of a file's path, its bytes on disk and its accepted bytes.
fn review_digest(layer: &LayerFile) -> String {
    let on_disk = layer
        .disk
        .as_ref()
        .map(|sources| sources.digest().to_string());
    let accepted = layer
        .accepted_sources()
        .map(|sources| sources.digest().to_string());
    let identity = format!("{:?}", (&layer.file.path, on_disk, accepted));
    format!("{:.16}", Fingerprint::of(&identity))
}

impl Item {
    /// The id by which the owner answers it.
    pub fn id(&self) -> ItemId {
        match self {
            Self::Ask(ask) => ItemId::Ask(ask.entry.id),
            Self::Change(change) => ItemId::Change(review_digest(&change.found)),
            Self::FlaggedProposal(check) => ItemId::Decision(check.id.clone()),
            Self::Records(change) => change.id(),
            Self::Stale(layer) => ItemId::Stale(review_digest(layer)),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Ask(_) => "ask",
            Self::Change(_) => "change",
            Self::Stale(_) => "stale",
            Self::Records(change) if change.proposer.is_none() => "change",
            Self::FlaggedProposal(_) | Self::Records(_) => "decision",
        }
    }

    /// Whether it is an ask that ran out unanswered.
    pub fn is_stalled(&self) -> bool {
        matches!(self, Self::Ask(ask) if ask.state == AskState::Expired)
    }

    /// Says in one line what waits.
    pub fn label(&self) -> String {
        match self {
            Self::Ask(ask) => ask.entry.label.clone(),
            Self::Change(change) => change.label(),
            Self::Records(change) => change.label(),
            Self::FlaggedProposal(check) => {
                let content = check.proposal.content.trim();
                let first_line = content.lines().next().unwrap_or_default();
                format!("{}: {}", check.outcome.status, excerpt(first_line))
            }
            Self::Stale(layer) => format!("{} is due for review", short_path(&layer.file.path)),
        }
    }

    pub fn project(&self) -> &Path {
        match self {
            Self::Ask(ask) => &ask.entry.project,
            Self::FlaggedProposal(check) => &check.project,
            Self::Records(change) => &change.project,
            Self::Change(Change { found, .. }) | Self::Stale(found) => {
                found.file.key.parent().unwrap_or(&found.file.key)
            }
        }
    }
}

/// What waits for the owner, and what was lately settled.
#[derive(Debug, Clone, Default)]
pub struct Queue {
    /// Open asks and stalled ones, then flagged proposals, changes and stale files.
    pub waiting: Vec<Item>,
    /// The latest asks that have ended, newest first.
    pub settled: Vec<Ask>,
}

impl Owner {
    /// The queue of all projects. `here` is a file to look at even if the store has never heard of it.
    pub fn queue(&self, here: Option<&RulesFile>) -> Result<Queue, OwnerError> {
        let mut queue = self.asks()?;
        queue.waiting.extend(self.reviews(&self.files(here)?)?);
        queue.waiting.extend(self.records_changes()?);
        Ok(queue)
    }

    /// Expires the asks that are past their deadline. There is no daemon, so this happens when someone next looks.
    pub fn settle_overdue(&self) -> Result<(), OwnerError> {
        let now = Utc::now();
        if self.store.has_overdue_asks(now)? {
            self.store
                .write(Durability::Normal, || self.store.expire_asks(now))?;
        }
        Ok(())
    }

    /// The part of the queue that comes from the store alone: asks and flagged proposals.
    pub fn asks(&self) -> Result<Queue, OwnerError> {
        self.settle_overdue()?;
        let asks = self.unanswered_asks()?.into_iter().map(Item::Ask);
        let flags = self
            .store
            .open_flags()?
            .into_iter()
            .map(Item::FlaggedProposal);
        Ok(Queue {
            waiting: asks.chain(flags).collect(),
            settled: self.store.settled_asks(SETTLED_SHOWN)?,
        })
    }

    /// The open asks and then the stalled ones, each oldest first.
    pub(super) fn unanswered_asks(&self) -> Result<Vec<Ask>, OwnerError> {
        let mut asks = self.store.open_asks()?;
        asks.extend(self.store.stalled_asks(STALLED_SHOWN)?);
        Ok(asks)
    }

    /// Reads `here` and every rules file that the store knows of, unless its folder is gone.
    pub fn files(&self, here: Option<&RulesFile>) -> Result<Vec<LayerFile>, OwnerError> {
        let mut paths = self.store.known_files()?;
        if let Some(file) = here
            && !paths.contains(&file.path)
        {
            paths.push(file.path.clone());
        }
        let mut files = Vec::new();
        for path in &paths {
            let file = RulesFile::at(path);
            if system::is_present(file.folder()) {
                files.push(self.layer_file(file)?);
            }
        }
        Ok(files)
    }

    /// The items for those of `files` that have changed or are stale.
    pub fn reviews(&self, files: &[LayerFile]) -> Result<Vec<Item>, OwnerError> {
        let mut items = Vec::new();
        for layer in files {
            if self.has_unreviewed_change(layer)? {
                items.push(Item::Change(Change::of(layer.clone())));
            } else if is_due_for_review(layer) {
                items.push(Item::Stale(layer.clone()));
            }
        }
        Ok(items)
    }

    fn has_unreviewed_change(&self, layer: &LayerFile) -> Result<bool, OwnerError> {
        let Some(disk) = &layer.disk else {
            // Only the main working tree can remove the file. Another may just be on a branch without it.
            return Ok(layer.accepted.is_some() && layer.file.path == layer.file.key);
        };
        if layer.accepted.is_none() {
            // An unrelated document of the same name is nothing to accept.
            return Ok(ParsedLayer::new(disk, today()).linted.is_rules_file);
        }
        if !disk.unreadable.is_empty() {
            return Ok(true);
        }
        // Going back to a branch whose file the owner has accepted before needs no second review.
        Ok(!self.store.was_ever_accepted(&layer.file.key, disk)?)
    }
}

/// Whether an accepted file is stale, and its settings say to ask about that.
fn is_due_for_review(layer: &LayerFile) -> bool {
    let Some(disk) = &layer.disk else {
        return false;
    };
    if !layer.is_accepted() {
        return false;
    }
    let parsed = ParsedLayer::new(disk, today());
    parsed.linted.is_stale() && parsed.policy().settings.stale_action == StaleAction::Ask
}
