//! What opens over a pane. The top one has the keys, and Esc closes it.

mod dialog;
mod form;
pub mod layers;
pub mod links;
mod picker;
mod review;
pub mod settings;

pub use dialog::Dialog;
pub use form::{Field, Form, Values};
pub use picker::{Choice, Picker};
pub use review::Review;
