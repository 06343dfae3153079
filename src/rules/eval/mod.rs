//! Eval packs: steps with the verdicts that the owner expects, as a regression test for the rules.

mod pack;
mod run;
mod strength;

pub use pack::{Case, Expectation, Pack};
pub use run::{CaseResult, PackResult};
pub use strength::{Strength, Unnoticed};
