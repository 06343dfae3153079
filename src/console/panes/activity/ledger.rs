//! The ledger of all calls, through a window that follows the selection.

use ratatui::layout::{Margin, Rect};

use super::{entry, filter};
use crate::base::{excerpt, join};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Listing, Model};
use crate::console::overlays::{Dialog, Field, Form, links};
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Selection, show};
use crate::records::{Entry, EntryId, Outcome};
use crate::rules::policy::Amount;
use crate::services::owner::Filter;
use crate::services::undo::Extent;

/// When the selection is this close to either end of what is loaded, the window moves.
const WINDOW_MARGIN: usize = 60;

#[derive(Default)]
pub struct LedgerPage {
    selection: Selection<EntryId>,
    /// Until the owner moves, the newest entry stays selected.
    has_moved: bool,
    /// The owner asked for the oldest entry, which is still being loaded.
    wants_last: bool,
}

impl LedgerPage {
    fn selected<'a>(&self, model: &'a Model) -> Option<&'a Entry> {
        model.activity.entries.get(self.selection.index())
    }

    /// None for a command that only moves the selection.
    fn intent_of(&self, command: Command, model: &Model) -> Option<Intent> {
        let intent = match command {
            Command::First => list(model.listing.filter.clone(), None),
            Command::Last => list(model.listing.filter.clone(), Some(EntryId(0))),
            Command::Back => {
                let project = Some(model.open.project.clone());
                list(
                    Filter {
                        project,
                        ..Filter::default()
                    },
                    None,
                )
            }
            Command::Search | Command::Filter => {
                Intent::open(filter::form(model, self.selected(model)))
            }
            Command::Hits => Intent::ShowUsage,
            Command::Export => Intent::open(export_form()),
            Command::Report => Intent::ShowReport(self.selected(model)?.task.clone()?),
            Command::GoToLine => links::lines_of_entry(model, self.selected(model)?),
            Command::KeepCase => links::keep_entry(self.selected(model)?, model),
            Command::Undo => Intent::OfferUndo(self.selected(model)?.id, Extent::Call),
            Command::UndoRest => Intent::OfferUndo(self.selected(model)?.id, Extent::RestOfTask),
            Command::Void => Intent::open(void_dialog(self.selected(model)?)),
            _ => return None,
        };
        Some(intent)
    }

    /// Ties the window to the selection, so that new entries cannot push the selected one out of it.
    fn follow_selection(&self, model: &Model) -> Intent {
        let Some(entry) = self.selected(model) else {
            return Intent::Nothing;
        };
        let filter = &model.listing.filter;
        if !self.has_moved {
            return list(filter.clone(), None);
        }
        let window = &model.activity;
        let index = self.selection.index();
        let is_near_an_end = (window.has_newer && index < WINDOW_MARGIN)
            || (window.has_older && index + WINDOW_MARGIN > window.entries.len());
        if is_near_an_end || model.listing.around.is_none() {
            return list(filter.clone(), Some(entry.id));
        }
        Intent::Nothing
    }

    fn draw_list(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let window = &model.activity;
        let title = show::title("Ledger").dim(filter::summary(&model.listing.filter));
        canvas.frame(area, &title, ThemeRole::Focus);
        canvas.rows(
            area.inner(Margin::new(1, 1)),
            0..window.entries.len(),
            Some(self.selection.index()),
            &self.selection.list,
            |index| match window.entries.get(index) {
                Some(listed) => entry::row(listed, model),
                None => Row::default(),
            },
        );
        let mut notes = Vec::new();
        if !window.last_calls.is_empty() {
            let calls = window.last_calls.iter();
            let calls = calls.map(|(host, at)| format!("{host} {}", show::time(*at, model.now)));
            notes.push(format!("last calls: {}", join(calls, " · ")));
        }
        let hidden = window
            .entries
            .len()
            .saturating_sub(self.selection.index() + 1);
        if window.has_older {
            notes.push("↓ more".into());
        } else if window.entries.len() + 2 > area.height.into() && hidden > 0 {
            notes.push(format!("↓ {hidden} older"));
        }
        if !notes.is_empty() {
            canvas.foot(area, Row::of(ThemeRole::Dim, join(notes, " · ")));
        }
    }

    fn draw_details(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let scroll = &self.selection.details;
        match self.selected(model) {
            Some(selected) => canvas.panel(
                area,
                &entry::title(selected),
                &entry::details(selected, model),
                scroll,
            ),
            None => canvas.panel(area, &Row::default(), &empty_hint(model), scroll),
        }
    }
}

impl View for LedgerPage {
    fn commands(&self) -> Vec<Command> {
        use Command::*;
        let own = [
            Undo, UndoRest, Ledger, Search, Filter, Back, Hits, Report, Void, GoToLine, KeepCase,
            Export,
        ];
        [&own, Command::IN_A_LIST].concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        let entry = self.selected(model);
        match command {
            Command::GoToLine | Command::KeepCase | Command::Export if entry.is_none() => {
                Some("There is no entry.")
            }
            Command::Report if entry.is_none_or(|entry| entry.task.is_none()) => {
                Some("This entry belongs to no task.")
            }
            Command::Undo | Command::UndoRest
                if entry.is_none_or(|entry| !model.undoable.contains(&entry.id)) =>
            {
                Some("No copy is kept of this call. Those that have one are marked \"can undo\".")
            }
            Command::Void if !entry.is_some_and(|entry| has_counted_spend(entry, model)) => {
                Some("This entry has no spend that counts.")
            }
            _ => None,
        }
    }

    fn label(&self, command: Command, model: &Model) -> &'static str {
        match command {
            Command::Back if filter::is_set(&model.listing.filter) => "clear",
            Command::Back => "",
            Command::Ledger => "tasks",
            _ => command.label(),
        }
    }

    fn sync(&mut self, model: &Model) {
        let window = &model.activity;
        self.selection
            .set_keys(window.entries.iter().map(|entry| entry.id).collect());
        if self.wants_last && !window.has_older {
            self.selection.select(usize::MAX);
        } else if !self.has_moved {
            self.selection.select(0);
        }
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        let index_before = self.selection.index();
        self.selection.update(&input);
        let index = self.selection.index();

        let returns_to_newest = matches!(
            input,
            Input::Command(Command::First | Command::Back | Command::Search | Command::Filter)
        );
        self.has_moved = !returns_to_newest && (index > 0 || model.activity.has_newer);
        self.wants_last = input == Input::Command(Command::Last);

        if let Input::Command(command) = input
            && let Some(intent) = self.intent_of(command, model)
        {
            return intent;
        }
        if index == index_before {
            return Intent::Nothing;
        }
        self.follow_selection(model)
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let [list, details] = super::split(area);
        self.draw_list(model, canvas, list);
        self.draw_details(model, canvas, details);
    }
}

/// Loads the entries around that one, or the newest.
fn list(filter: Filter, around: Option<EntryId>) -> Intent {
    Intent::List(Box::new(Listing { filter, around }))
}

fn has_counted_spend(entry: &Entry, model: &Model) -> bool {
    let may_have_run = entry
        .steps
        .iter()
        .any(|step| matches!(step.outcome, Outcome::Permitted | Outcome::HandedOff));
    entry.total() > Amount::ZERO && may_have_run && !model.activity.voided.contains(&entry.id)
}

fn empty_hint(model: &Model) -> Doc {
    let hint = if filter::is_set(&model.listing.filter) {
        format!(
            "Nothing matches. {} clears the filter.",
            model.key(Command::Back)
        )
    } else {
        format!(
            "Every call that an agent makes shows here. Press {} to connect a host.",
            model.key(Command::Hosts)
        )
    };
    Doc::of(ThemeRole::Text, hint)
}

fn export_form() -> Form {
    let file = Field::text(
        "file",
        "ledger.csv",
        "Ending in .csv or .jsonl. It goes into the project's folder.",
    );
    Form::new("Export this list", "export", vec![file], |values, model| {
        let file = values.given("file").ok_or("Name a file.")?;
        Ok((Doc::default(), Intent::Export(model.path(&file))))
    })
}

fn void_dialog(entry: &Entry) -> Dialog {
    let warning = format!(
        "{} for `{}` will no longer count against any limit. Do this only if it was not spent.",
        entry.total(),
        excerpt(&entry.label)
    );
    Dialog::new("Void this spend?", Doc::of(ThemeRole::Text, warning)).with(
        Command::Yes,
        "void",
        Intent::Void(entry.id),
    )
}
