//! Help with writing rules: what could come next, what a line means, and edits that take one key.

mod complete;
mod lists;
mod meaning;
mod offer;
mod propose;
mod reorder;
mod tighten;

pub use complete::{Candidate, Completion, complete};
pub use lists::{AfterItem, after_item};
pub use meaning::meaning;
pub use offer::{Offer, offers};
pub use reorder::{MoveDirection, cycle, move_rule};
pub use tighten::fix_and_tighten;

use crate::rules::policy::{Rules, Section};

/// The section that a place in the text is in. None is the header.
fn section_at(rules: &Rules, offset: usize) -> Option<Section> {
    rules
        .headings
        .iter()
        .rfind(|(place, _)| place.span.start <= offset)
        .map(|(_, section)| *section)
}
