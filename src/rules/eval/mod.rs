//! Eval packs: steps with the verdicts that the owner expects, as a regression test for the rules.

mod example;
mod pack;
mod run;
mod strength;

pub use example::{Assumptions, ExampleCall, ExampleInput, TagExample};
pub use pack::{Case, Expectation, Pack};
pub use run::{CaseResult, PackResult};
pub use strength::{Strength, Unnoticed};
