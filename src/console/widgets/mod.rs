//! What panes and overlays are made of.

mod buffer;
pub mod call;
mod canvas;
mod cells;
mod doc;
mod selection;
pub mod show;
pub mod stakes;

pub use buffer::{Buffer, Edit, Stroke};
pub use canvas::{Canvas, Hit, beside_or_above, place_in_list};
pub use cells::{cells, width, wrap};
pub use doc::{Doc, Row};
pub use selection::{Scroll, Selection};
