use std::sync::OnceLock;

use super::shared::{Exit, Failure, FolderArgs, GateArgs, Ui};
use crate::server::serve_stdio;

/// Offer the tools and the gate to an MCP client, on standard input and output
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  alignment mcp\n  ALIGNMENT_TOKEN=... alignment mcp --server https://gate.example.org"
)]
pub struct Mcp {
    #[command(flatten)]
    folders: FolderArgs,
    #[command(flatten)]
    gate: GateArgs,
}

impl Mcp {
    pub fn run(mut self, _: &Ui) -> Result<Exit, Failure> {
        self.gate.home = self.folders.home()?;
        if self.gate.server.is_some() {
            self.gate.door()?;
        }
        // One client's session is one task, unless its calls name their own.
        self.gate.task.get_or_insert_with(|| {
            format!(
                "mcp-{}-{}",
                chrono::Utc::now().timestamp(),
                std::process::id()
            )
        });
        let opened = OnceLock::new();
        serve_stdio(move || match opened.get() {
            Some(entrance) => Ok(Clone::clone(entrance)),
            None => self
                .gate
                .enter()
                .map(|entrance| opened.get_or_init(|| entrance).clone()),
        })?;
        Ok(Exit::Fine)
    }
}
