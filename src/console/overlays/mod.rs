//! The dialogs, forms and pickers that open over a pane. The top one has the keys, and Esc closes it.
//! An overlay returns an intent and never changes a file or the store. Its verdicts come from the rules.

pub mod decisions;
mod dialog;
pub mod drafts;
mod field;
mod form;
pub mod grants;
pub mod layers;
pub mod links;
mod picker;
mod review;
pub mod settings;
pub mod steering;
pub mod usage;

use ratatui::layout::Rect;

pub use dialog::Dialog;
pub use field::{Field, FormError, Values};
pub use form::{Form, FormResult};
pub use picker::{Choice, Picker};
pub use review::Review;

const MAX_INNER_WIDTH: u16 = 92;

/// The width of the inside of an overlay that opens over this area.
pub fn inner_width(area: Rect) -> u16 {
    area.width.saturating_sub(4).min(MAX_INNER_WIDTH)
}
