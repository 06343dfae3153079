//! What a row of the Queue stands for, and how to find it in the model.

use super::groups::groups;
use crate::console::model::Model;
use crate::records::{Ask, EntryId, Grant, GrantId};
use crate::services::owner::{Item, ItemId};

/// Identifies a row by its subject, so that the selection stays on it while other rows come and go.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Key {
    /// The one row of an empty queue. The next ask takes its place.
    Nothing,
    Waiting(ItemId),
    Grant(GrantId),
    Settled(EntryId),
}

impl Key {
    /// Lists every row: what waits, then the grants, then the settled asks.
    pub fn all(model: &Model) -> Vec<Self> {
        let mut keys: Vec<Self> = groups(model)
            .into_iter()
            .flat_map(|group| group.items)
            .map(|item| Self::Waiting(item.id()))
            .collect();
        if keys.is_empty() {
            keys.push(Self::Nothing);
        }
        for grant in &model.grants {
            keys.push(Self::Grant(grant.id));
        }
        for ask in &model.queue.settled {
            keys.push(Self::Settled(ask.entry.id));
        }
        keys
    }

    /// Whether the row belongs to the upper list, which is titled "Waiting".
    pub fn is_in_waiting_list(&self) -> bool {
        matches!(self, Self::Nothing | Self::Waiting(_))
    }

    /// Finds the waiting item that this row stands for.
    pub fn item<'a>(&self, model: &'a Model) -> Option<&'a Item> {
        let Self::Waiting(id) = self else {
            return None;
        };
        model.waiting().find(|item| item.id() == *id)
    }

    /// Finds the ask that this row stands for, whether it waits or is settled.
    pub fn ask<'a>(&self, model: &'a Model) -> Option<&'a Ask> {
        if let Self::Settled(id) = self {
            return model.queue.settled.iter().find(|ask| ask.entry.id == *id);
        }
        match self.item(model)? {
            Item::Ask(ask) => Some(ask),
            _ => None,
        }
    }

    /// Finds the grant that this row stands for.
    pub fn grant<'a>(&self, model: &'a Model) -> Option<&'a Grant> {
        let Self::Grant(id) = self else {
            return None;
        };
        model.grants.iter().find(|grant| grant.id == *id)
    }
}
