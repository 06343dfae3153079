//! The asks that the owner has ticked, to answer them together.

use std::collections::BTreeSet;

use super::groups::groups;
use crate::console::model::Model;
use crate::records::{Ask, EntryId};
use crate::services::owner::Item;

#[derive(Default)]
pub struct Ticks(BTreeSet<EntryId>);

impl Ticks {
    pub fn contains(&self, ask: &Ask) -> bool {
        self.0.contains(&ask.entry.id)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Ticks the listed asks that fit, or unticks them if they all are ticked.
    pub fn toggle(&mut self, model: &Model, fits: impl Fn(&Ask) -> bool) {
        let mut asks = tickable(model);
        asks.retain(|ask| fits(ask));
        let were_all_ticked = asks.iter().all(|ask| self.contains(ask));
        for ask in asks {
            if were_all_ticked {
                self.0.remove(&ask.entry.id);
            } else {
                self.0.insert(ask.entry.id);
            }
        }
    }

    /// In the order of the list.
    pub fn asks<'a>(&self, model: &'a Model) -> Vec<&'a Ask> {
        let mut asks = tickable(model);
        asks.retain(|ask| self.contains(ask));
        asks
    }

    /// A tick ends with its ask, and when a search hides it.
    pub fn drop_unlisted(&mut self, model: &Model) {
        if !self.0.is_empty() {
            self.0 = self.asks(model).iter().map(|ask| ask.entry.id).collect();
        }
    }
}

/// A plan has ticks of its own, and is answered by itself.
fn tickable(model: &Model) -> Vec<&Ask> {
    let mut asks = Vec::new();
    for item in groups(model).into_iter().flat_map(|group| group.items) {
        if let Item::Ask(ask) = item
            && !ask.entry.is_plan
        {
            asks.push(ask);
        }
    }
    asks
}
