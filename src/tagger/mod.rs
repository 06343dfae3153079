//! From a host's tool call to an action.

mod tag_rules;

pub use tag_rules::TagRules;
