//! One task's story, beat by beat, with the details of the selected one.

use ratatui::layout::Rect;

use super::tasks::{intent_for_task, label_for_task, selected_story};
use super::{beats, entry};
use crate::base::{count, on_one_line};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::links;
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Selection, call, show};
use crate::records::{Beat, Entry, Story};
use crate::services::undo::Extent;

const MAX_LABEL_CHARS: usize = 400;

/// Its first row is the files that changed, and a row for each beat follows.
#[derive(Default)]
pub struct StoryPage {
    selection: Selection<usize>,
}

impl StoryPage {
    fn beat<'a>(&self, model: &'a Model) -> Option<&'a Beat> {
        let index = self.selection.index().checked_sub(1)?;
        selected_story(model)?.beats.get(index)
    }

    fn call<'a>(&self, model: &'a Model) -> Option<&'a Entry> {
        self.beat(model)?.entry()
    }

    fn details(&self, story: &Story, model: &Model) -> (Row, Doc) {
        match self.beat(model) {
            None => {
                let title = format!("{} changed", count(story.changed.len(), "file"));
                let files = story
                    .changed
                    .iter()
                    .map(|path| Row::of(ThemeRole::Text, path));
                (show::title(title), files.collect())
            }
            Some(Beat::Prompt { text, .. }) => (
                show::title("Prompt"),
                call::text(text).into_iter().collect(),
            ),
            Some(Beat::Note(note)) => (
                show::title("Your note"),
                call::text(&note.text).into_iter().collect(),
            ),
            Some(Beat::Reads { labels, .. }) => {
                let calls = labels
                    .iter()
                    .map(|label| Row::of(ThemeRole::Text, on_one_line(label, MAX_LABEL_CHARS)));
                (
                    show::title(count(labels.len(), "routine call")),
                    calls.collect(),
                )
            }
            Some(Beat::Call(call)) => (entry::title(call), entry::details(call, model)),
        }
    }
}

impl View for StoryPage {
    fn commands(&self) -> Vec<Command> {
        use Command::*;
        let own = [
            Back, Undo, UndoRest, Pause, Tell, Report, GoToLine, KeepCase, Ledger,
        ];
        [&own, Command::IN_A_LIST].concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        let call = self.call(model);
        match command {
            Command::GoToLine | Command::KeepCase if call.is_none() => Some("Select a call first."),
            Command::Undo | Command::UndoRest
                if call.is_none_or(|call| !model.undoable.contains(&call.id)) =>
            {
                Some("Select a call that is marked \"can undo\" first.")
            }
            _ => None,
        }
    }

    fn label(&self, command: Command, model: &Model) -> &'static str {
        label_for_task(command, model)
    }

    fn sync(&mut self, model: &Model) {
        let beats = selected_story(model).map_or(0, |story| story.beats.len());
        self.selection.set_keys((0..=beats).collect());
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        self.selection.update(&input);
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        match (command, self.call(model)) {
            (Command::Undo, Some(call)) => Intent::OfferUndo(call.id, Extent::Call),
            (Command::UndoRest, Some(call)) => Intent::OfferUndo(call.id, Extent::RestOfTask),
            (Command::GoToLine, Some(call)) => links::lines_of_entry(model, call),
            (Command::KeepCase, Some(call)) => links::keep_entry(call, model),
            _ => intent_for_task(command, model).unwrap_or_default(),
        }
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let Some(story) = selected_story(model) else {
            canvas.frame(area, &Row::default(), ThemeRole::Focus);
            return;
        };
        let [list, details] = super::split(area);
        canvas.list(
            list,
            &beats::title(story, model),
            &self.selection,
            |index| match index
                .checked_sub(1)
                .and_then(|index| story.beats.get(index))
            {
                Some(beat) => beats::row(beat, model),
                None => beats::changed(story),
            },
        );
        let (title, doc) = self.details(story, model);
        canvas.panel(details, &title, &doc, &self.selection.details);
    }
}
