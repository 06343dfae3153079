//! `alignment aap`: the Agent Alignment Protocol, in which a card declares what an agent may do and a trace
//! records what it did.

mod check;
mod export;

use clap::{Args, Subcommand};

use super::shared::{Exit, Failure, Ui};
use crate::records::aap;

/// Write and check the Agent Alignment Protocol's cards and traces
#[derive(Debug, Args)]
#[command(after_help = format!("{}

Examples:
  alignment aap card > card.json
  alignment aap traces --output traces
  alignment aap verify --card card.json --traces traces", aap::LIMITS))]
pub struct Aap {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Debug, Subcommand)]
enum Verb {
    Init(export::Init),
    Card(export::Card),
    Traces(export::Traces),
    Verify(check::Verify),
    Drift(check::Drift),
    CheckCoherence(check::CheckCoherence),
}

impl Aap {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        match self.verb {
            Verb::Init(init) => init.run(ui),
            Verb::Card(card) => card.run(ui),
            Verb::Traces(traces) => traces.run(ui),
            Verb::Verify(verify) => verify.run(ui),
            Verb::Drift(drift) => drift.run(ui),
            Verb::CheckCoherence(check) => check.run(ui),
        }
    }
}
