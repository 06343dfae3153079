//! x
mod compare;
mod eval;
mod finding;
mod in_force;
mod lint;
mod policy;
mod record;
mod score;
mod starter;
mod tagger;
mod words;
pub use lint::lint;
