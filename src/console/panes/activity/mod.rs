//! The Activity pane: what did agents do? It opens on their tasks, and leads to one task's story or to the ledger.

mod beats;
mod entry;
mod filter;
mod ledger;
mod story;
mod tasks;

use ratatui::layout::{Constraint, Layout, Rect};

use self::ledger::LedgerPage;
use self::story::StoryPage;
use self::tasks::TasksPage;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::view::{Input, View};
use crate::console::widgets::Canvas;

/// From this width on, the details stand beside the list.
const WIDE_COLUMNS: u16 = 110;

#[derive(Default)]
pub struct Activity {
    page: Page,
    tasks: TasksPage,
    story: StoryPage,
    ledger: LedgerPage,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Page {
    #[default]
    Tasks,
    Story,
    Ledger,
}

impl Activity {
    fn view(&self) -> &dyn View {
        match self.page {
            Page::Tasks => &self.tasks,
            Page::Story => &self.story,
            Page::Ledger => &self.ledger,
        }
    }

    fn view_mut(&mut self) -> &mut dyn View {
        match self.page {
            Page::Tasks => &mut self.tasks,
            Page::Story => &mut self.story,
            Page::Ledger => &mut self.ledger,
        }
    }

    /// The page that the command leads to, if it leads to another.
    fn page_after(&self, command: Command, model: &Model) -> Option<Page> {
        match (self.page, command) {
            (Page::Tasks, Command::Open) => Some(Page::Story),
            (Page::Tasks | Page::Story, Command::Ledger) => Some(Page::Ledger),
            (Page::Ledger, Command::Back) if filter::is_set(&model.listing.filter) => None,
            (Page::Ledger, Command::Ledger) | (Page::Story | Page::Ledger, Command::Back) => {
                Some(Page::Tasks)
            }
            _ => None,
        }
    }
}

impl View for Activity {
    fn commands(&self) -> Vec<Command> {
        self.view().commands()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        self.view().refusal(command, model)
    }

    fn label(&self, command: Command, model: &Model) -> &'static str {
        self.view().label(command, model)
    }

    fn sync(&mut self, model: &Model) {
        self.view_mut().sync(model);
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        if let Input::Command(command) = input
            && let Some(page) = self.page_after(command, model)
        {
            self.page = page;
            self.story = StoryPage::default();
            return Intent::Nothing;
        }
        self.view_mut().update(input, model)
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        self.view().draw(model, canvas, area);
    }
}

/// The areas of a long list and of its details.
fn split(area: Rect) -> [Rect; 2] {
    let layout = if area.width >= WIDE_COLUMNS {
        Layout::horizontal([Constraint::Fill(4), Constraint::Fill(3)])
    } else {
        Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(area.height * 2 / 5 + 1),
        ])
    };
    layout.areas(area)
}
