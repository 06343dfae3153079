//! Where the owner is in a list, or in a long text.

use std::cell::Cell;

use crate::console::command::Command;
use crate::console::view::Input;

/// A scroll position. Only drawing knows the height, so drawing keeps it in range, through these cells.
#[derive(Debug, Default)]
pub struct Scroll {
    pub(super) top: Cell<usize>,
    pub(super) height: Cell<usize>,
    /// The focus that was last brought into view.
    pub(super) followed: Cell<Option<usize>>,
}

impl Scroll {
    /// Scrolls a text that has the keys to itself.
    pub fn update(&mut self, command: Command) {
        let top = self.top.get();
        let page = self.page();
        self.top.set(match command {
            Command::Up => top.saturating_sub(1),
            Command::Down => top.saturating_add(1),
            Command::ScrollUp => top.saturating_sub(page.div_ceil(2)),
            Command::ScrollDown => top.saturating_add(page.div_ceil(2)),
            Command::PageUp => top.saturating_sub(page),
            Command::PageDown => top.saturating_add(page),
            Command::First => 0,
            Command::Last => usize::MAX,
            _ => top,
        });
    }

    /// Scrolls up until that line shows, if it lies above the first one.
    pub fn reveal(&self, line: usize) {
        self.top.set(self.top.get().min(line));
    }

    fn page(&self) -> usize {
        self.height.get().saturating_sub(1).max(1)
    }
}

/// A row of a list with its details. It holds on to the row's key, so a live list cannot move it to another item.
#[derive(Debug)]
pub struct Selection<K> {
    keys: Vec<K>,
    index: usize,
    pub list: Scroll,
    pub details: Scroll,
}

impl<K> Default for Selection<K> {
    fn default() -> Self {
        Self {
            keys: Vec::new(),
            index: 0,
            list: Scroll::default(),
            details: Scroll::default(),
        }
    }
}

impl<K: PartialEq> Selection<K> {
    pub fn keys(&self) -> &[K] {
        &self.keys
    }

    pub fn key(&self) -> Option<&K> {
        self.keys.get(self.index)
    }

    pub fn index(&self) -> usize {
        self.index
    }

    /// If the selected row is gone, the one that took its place is selected.
    pub fn set_keys(&mut self, keys: Vec<K>) {
        let new_index = keys.iter().position(|key| Some(key) == self.key());
        if new_index.is_none() {
            self.details = Scroll::default();
        }
        self.index = new_index
            .unwrap_or(self.index)
            .min(keys.len().saturating_sub(1));
        self.keys = keys;
    }

    pub fn select(&mut self, index: usize) {
        let index = index.min(self.keys.len().saturating_sub(1));
        if index != self.index {
            self.index = index;
            self.details = Scroll::default();
        }
    }

    /// Takes the input if it is a move. The page keys go to the details while those have more to show.
    pub fn update(&mut self, input: &Input) {
        let index = self.index;
        let page = self.list.page();
        match *input {
            Input::Click(row) => self.select(row),
            Input::Command(Command::Up) => self.select(index.saturating_sub(1)),
            Input::Command(Command::Down) => self.select(index + 1),
            Input::Command(command @ (Command::PageUp | Command::PageDown))
                if self.keys.len() <= page =>
            {
                self.details.update(command);
            }
            Input::Command(Command::PageUp) => self.select(index.saturating_sub(page)),
            Input::Command(Command::PageDown) => self.select(index + page),
            Input::Command(Command::First) => self.select(0),
            Input::Command(Command::Last) => self.select(usize::MAX),
            Input::Command(command @ (Command::ScrollUp | Command::ScrollDown)) => {
                self.details.update(command)
            }
            _ => {}
        }
    }
}
