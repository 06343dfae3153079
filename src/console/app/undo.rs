//! Undo from the console: it shows what would be restored, and restores that on a yes.

use super::App;
use super::jobs::Job;
use crate::base::{count, on_one_line};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::overlays::Dialog;
use crate::console::refused;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, Row};
use crate::records::EntryId;
use crate::services::owner::{Item, ItemId, OwnerError, Reply};
use crate::services::undo::{self, Choice, Extent, Plan, Request};

const MAX_LISTED: usize = 200;
const MAX_LABEL_CHARS: usize = 140;

impl App {
    /// The copies are in a file of their own, so a write to the store does not tell of a change in them.
    pub(super) fn read_copies(&mut self) {
        let about = self.owner.home.copies().metadata();
        let changed_at = about.and_then(|about| about.modified()).ok();
        if changed_at != self.seen.copies {
            self.seen.copies = changed_at;
            self.model.undoable = self.owner.undoable_entries();
            self.jobs.want(Job::Tasks);
            self.jobs.want(Job::Activity);
            self.needs_drawing = true;
        }
    }

    pub(super) fn offer_undo(&mut self, id: EntryId, extent: Extent) -> Result<(), OwnerError> {
        let request = Request {
            choice: Choice::Entry(id),
            extent,
            to: None,
        };
        let plan = undo::plan(&self.owner.home, &request).map_err(refused)?;
        let title = format!("Undo {}?", count(plan.calls.len(), "call"));
        let mut dialog = Dialog::new(title, describe(&plan));
        if !plan.is_blocked() {
            let label = if plan.obstacles.is_empty() {
                "restore"
            } else {
                "restore over the newer work"
            };
            dialog = dialog.with(Command::Yes, label, Intent::Restore(Box::new(plan)));
        }
        self.overlays.push(Box::new(dialog));
        Ok(())
    }

    pub(super) fn restore(&mut self, plan: &Plan) -> Result<(), OwnerError> {
        let replaced = undo::apply(&self.owner.home, plan).map_err(refused)?;
        let done = format!("Undone: {} put back.", count(plan.changes.len(), "thing"));
        match replaced {
            Some(copy) => self.say(format!(
                "{done} `alignment undo --copy {copy}` brings back what that replaced."
            )),
            None => self.say(done),
        }
        self.seen.copies = None;
        self.read_copies();
        Ok(())
    }

    /// What to add to the message about an answer.
    pub(super) fn undo_hint(&self, id: &ItemId, reply: &Reply) -> String {
        let is_undoable = self.model.waiting().any(|item| match item {
            Item::Ask(ask) => {
                item.id() == *id && ask.entry.stakes.undoable && !ask.entry.stakes.is_remote
            }
            _ => false,
        });
        if is_undoable && *reply == Reply::Yes {
            format!(" · {} undoes it", self.model.key(Command::Undo))
        } else {
            String::new()
        }
    }
}

fn describe(plan: &Plan) -> Doc {
    let mut doc = Doc::default();
    for call in &plan.calls {
        doc.line(ThemeRole::Strong, on_one_line(&call.label, MAX_LABEL_CHARS));
    }
    if !plan.obstacles.is_empty() {
        doc.heading("In the way");
        for obstacle in plan.obstacles.iter().take(MAX_LISTED) {
            doc.add(Row::of(ThemeRole::Warning, "! ").hang().text(obstacle));
        }
        if plan.is_blocked() {
            doc.line(
                ThemeRole::Dim,
                "Undo never writes through a link. Move it away, and try again.",
            );
        }
    }
    doc.gap();
    for change in plan.changes.iter().take(MAX_LISTED) {
        doc.line(ThemeRole::Text, change);
    }
    match plan.changes.len() {
        0 => doc.line(ThemeRole::Text, "Everything is as it was before the call."),
        1..=MAX_LISTED => {}
        all => doc.line(ThemeRole::Dim, format!("and {} more", all - MAX_LISTED)),
    }
    doc.gap();
    doc.line(ThemeRole::Dim, "A copy is kept of whatever this replaces.");
    doc
}
