//! What the owner's rules say: reading them, linting them, judging a step by them, and comparing two versions.
//!
//! It is pure: no files, clock, environment, async or terminal.

pub mod assist;
pub mod compare;
pub mod eval;
pub mod house;
pub mod in_force;
pub mod lint;
pub mod policy;
mod sources;
pub mod starter;
mod tag_rules;

pub use sources::{Part, Sources};
pub use tag_rules::{TagRule, TagRules};
