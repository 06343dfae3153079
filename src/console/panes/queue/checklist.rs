//! Which steps of a plan a yes would cover.

use std::collections::BTreeSet;

use crate::records::Ask;

/// The ticks that the owner has set on the selected plan. Steps are counted from 0.
#[derive(Default)]
pub struct Checklist {
    /// The steps that a yes would cover.
    pub ticked: BTreeSet<usize>,
    /// The step that the owner moved to, or `None` before the first move.
    pub cursor: Option<usize>,
}

impl Checklist {
    /// Starts with a tick on every step that needs an answer.
    pub fn new(ask: &Ask) -> Self {
        Self {
            ticked: ask.asked_steps(),
            cursor: None,
        }
    }

    /// The step under the cursor, which starts on the first step that needs an answer.
    pub fn current_step(&self, ask: &Ask) -> Option<usize> {
        self.cursor.or_else(|| ask.asked_steps().first().copied())
    }

    pub fn move_back(&mut self, ask: &Ask) {
        let step = self.current_step(ask).unwrap_or(0);
        let previous = ask.asked_steps().range(..step).next_back().copied();
        self.cursor = Some(previous.unwrap_or(step));
    }

    pub fn move_forward(&mut self, ask: &Ask) {
        let step = self.current_step(ask).unwrap_or(0);
        let next = ask.asked_steps().range(step + 1..).next().copied();
        self.cursor = Some(next.unwrap_or(step));
    }

    /// Ticks the current step, or takes its tick away.
    pub fn toggle(&mut self, ask: &Ask) {
        let step = self.current_step(ask).unwrap_or(0);
        if !self.ticked.remove(&step) {
            self.ticked.insert(step);
        }
        self.cursor = Some(step);
    }
}
