//! The order of what waits: grouped by task, and what cannot be undone first.

use std::path::Path;

use crate::base::last_part;
use crate::console::model::Model;
use crate::records::{Ask, has_all_words};
use crate::services::owner::Item;

/// The asks of one task, or one item that is no ask.
pub struct Group<'a> {
    pub items: Vec<&'a Item>,
}

/// What the asks of a group share. Those that name no task go by their agent and project.
pub fn source(ask: &Ask) -> (&str, Option<&str>, &Path) {
    let entry = &ask.entry;
    (&entry.agent, entry.task.as_deref(), &entry.project)
}

/// What waits and matches the owner's search.
pub fn groups(model: &Model) -> Vec<Group<'_>> {
    let mut items: Vec<&Item> = model.waiting().collect();
    if !model.queue_search.is_empty() {
        items.retain(|item| has_all_words(&searchable(item), &model.queue_search));
    }
    // The sort is stable, so the oldest of equals stays first. A group stands where its most pressing ask does.
    items.sort_by_key(|item| match item {
        Item::Ask(ask) => (false, item.is_stalled(), ask.entry.stakes.undoable),
        _ => (true, false, false),
    });
    let mut groups: Vec<Group<'_>> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|group| group.takes(item)) {
            Some(group) => group.items.push(item),
            None => groups.push(Group { items: vec![item] }),
        }
    }
    groups
}

impl<'a> Group<'a> {
    pub fn first_ask(&self) -> Option<&'a Ask> {
        match self.items.first()? {
            Item::Ask(ask) => Some(ask),
            _ => None,
        }
    }

    fn takes(&self, item: &Item) -> bool {
        match (self.first_ask(), item) {
            (Some(first), Item::Ask(ask)) => source(first) == source(ask),
            _ => false,
        }
    }
}

fn searchable(item: &Item) -> String {
    let Item::Ask(ask) = item else {
        return format!(
            "{} {} {}",
            item.kind(),
            last_part(item.project()),
            item.label()
        );
    };
    let entry = &ask.entry;
    let state = if item.is_stalled() {
        "stalled"
    } else {
        "waiting"
    };
    let task = entry.task_name().unwrap_or_default();
    format!(
        "{} {} {task} {state} {}",
        entry.who(),
        entry.place(),
        entry.label
    )
}
