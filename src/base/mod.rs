//! The bottom layer: places in a text, findings, text that is safe to show, and fixed vocabularies.
//!
//! It is pure: no files, clock, environment, async or terminal.

mod finding;
mod keyword;
mod lint_code;
mod span;
mod text;
mod wildcard;

pub use finding::{Counts, Finding, Fix, Safety, Severity, line_break};
pub use keyword::UnknownWordError;
pub(crate) use keyword::{Keyword, keywords};
pub use lint_code::{Class, Code};
pub use span::{Place, Span};
pub use text::{
    UNKNOWN, byte_size, count, cut, excerpt, fold, is_hidden, join, last_part, nearest,
    on_one_line, one_of, short_path, thousands, visible,
};
pub use wildcard::{matches_any, matches_choice, matches_wildcard};
