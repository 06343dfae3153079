//! Several asks that are answered at once. A yes works only once every one of them has been on the screen.

use std::cell::Cell;
use std::time::Instant;

use ratatui::layout::Rect;

use super::{MIN_READING_TIME, groups, list};
use crate::base::count;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::inner_width;
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Scroll, call, show};
use crate::records::{Ask, EntryId, Time};
use crate::services::owner::Reply;

pub struct Batch {
    asks: Vec<(EntryId, Time)>,
    /// `Yes`, `No` or `Dismiss`.
    answer: Command,
    doc: Doc,
    scroll: Scroll,
    opened_at: Instant,
    /// How many lines from the top have been shown, with no gap. Only drawing knows.
    lines_seen: Cell<usize>,
    is_all_seen: Cell<bool>,
}

impl Batch {
    pub fn new(asks: &[&Ask], answer: Command) -> Self {
        let mut doc = Doc::default();
        let mut last_source = None;
        let mut last_stakes = None;
        for ask in asks {
            if last_source.replace(groups::source(ask)) != Some(groups::source(ask)) {
                doc.gap();
                doc.add(list::heading(ask));
            }
            doc.extend(whole_call(ask));
            let stakes = ask.entry.stakes.in_short();
            if let Some(text) = &stakes {
                let is_undoable = ask.entry.stakes.undoable;
                let role = if is_undoable {
                    ThemeRole::Dim
                } else {
                    ThemeRole::Warning
                };
                // A wall of equal lines would hide the one that differs.
                let text = if stakes == last_stakes {
                    "The same."
                } else {
                    text
                };
                doc.add(Row::default().pad(4).hang().put(role, text));
            }
            last_stakes = stakes;
        }
        Self {
            asks: asks
                .iter()
                .map(|ask| (ask.entry.id, ask.entry.at))
                .collect(),
            answer,
            doc,
            scroll: Scroll::default(),
            opened_at: Instant::now(),
            lines_seen: Cell::new(0),
            is_all_seen: Cell::new(false),
        }
    }
}

/// Its label alone may be the agent's own account of it.
fn whole_call(ask: &Ask) -> Vec<Row> {
    let entry = &ask.entry;
    let mut rows = Vec::new();
    for step in &entry.steps {
        let lines = call::text(step.command.as_deref().unwrap_or(&step.label));
        for (index, line) in lines.into_iter().enumerate() {
            let bullet = if index == 0 { "• " } else { "  " };
            let amount = if index == 0 {
                show::amount(entry)
            } else {
                Row::default()
            };
            rows.push(
                Row::of(ThemeRole::Accent, bullet)
                    .hang()
                    .join(line)
                    .join(amount),
            );
        }
    }
    rows
}

impl View for Batch {
    fn commands(&self) -> Vec<Command> {
        [&[self.answer], Command::IN_A_LIST].concat()
    }

    fn refusal(&self, command: Command, _: &Model) -> Option<&'static str> {
        let is_unread = command == Command::Yes && !self.is_all_seen.get();
        is_unread
            .then_some("Some of these have not been in view: scroll through them, then answer.")
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        match command {
            Command::Yes => "yes to all",
            Command::No => "no to all",
            Command::PageDown if !self.is_all_seen.get() => "read on",
            _ => command.label(),
        }
    }

    fn update(&mut self, input: Input, _: &Model) -> Intent {
        let reply = match input {
            // The key that opened this, held down or pressed twice, must not also confirm it.
            Input::Command(Command::Yes) if self.opened_at.elapsed() < MIN_READING_TIME => {
                return Intent::say("This has only just opened: read it, then answer.");
            }
            Input::Command(Command::Yes) => Some(Reply::Yes),
            Input::Command(Command::No) => Some(Reply::No),
            Input::Command(Command::Dismiss) => None,
            Input::Command(command) => {
                self.scroll.update(command);
                return Intent::Nothing;
            }
            _ => return Intent::Nothing,
        };
        Intent::AnswerAll(self.asks.clone(), reply).closing()
    }

    fn draw(&self, _: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let verb = match self.answer {
            Command::Yes => "Yes to",
            Command::No => "No to",
            _ => "Dismiss",
        };
        let title = show::title(format!("{verb} {}?", count(self.asks.len(), "ask")));
        let width = inner_width(area);
        let popup = canvas.popup(area, width, self.doc.lines(width).len());
        let inside = canvas.frame(popup, &title, ThemeRole::Focus);
        let (above, below) = canvas.doc(inside, &self.doc, &self.scroll);
        canvas.more(popup, (above, below));
        // A jump to the end skips what lies between.
        if above <= self.lines_seen.get() && !inside.is_empty() {
            let reached = above + usize::from(inside.height);
            self.lines_seen.set(reached.max(self.lines_seen.get()));
            self.is_all_seen.set(self.is_all_seen.get() || below == 0);
        }
    }
}
