//! An agent's action in full.

use super::{Row, show};
use crate::console::theme::Ink;
use crate::record::EntryStep;

pub fn text(text: &str) -> Vec<Row> {
    show::lines_of(text).into_iter().map(|line| Row::of(Ink::Strong, line.of(text))).collect()
}

pub fn rows(step: &EntryStep) -> Vec<Row> {
    let mut rows = text(&step.label);
    rows.extend(step.command.iter().filter(|command| **command != step.label).flat_map(|command| text(command)));
    rows.push(Row::field("Step").put(Ink::Category, step.step.describe()));
    rows
}
