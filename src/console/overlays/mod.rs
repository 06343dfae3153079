//! What opens over a pane. The top one has the keys, and Esc closes it.

pub mod decisions;
mod dialog;
pub mod drafts;
mod form;
pub mod grants;
pub mod layers;
pub mod links;
mod picker;
mod review;
pub mod settings;
pub mod usage;

pub use dialog::Dialog;
pub use form::{Field, Form, Values};
pub use picker::{Choice, Picker};
pub use review::Review;

/// The width of an overlay's inside. Some of the pane stays in view on each side.
fn width_in(area: ratatui::layout::Rect) -> u16 {
    area.width.saturating_sub(4).min(92)
}
