//! `alignment mcp`: the MCP server. Standard output carries the protocol, so nothing else is printed there.

use std::sync::OnceLock;

use super::shared::{Exit, Failure, FolderArgs, GateArgs, Ui};
use crate::server::{Toolset, serve_stdio};
use crate::services::tools::{CallerSession, ToolError};

/// Offer the tools and the gate to an MCP client, on standard input and output
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  alignment mcp\n  ALIGNMENT_TOKEN=... alignment mcp --server https://gate.example.org"
)]
pub struct Mcp {
    /// List only the few tools that an agent needs when a hook judges its calls. `connect` sets this
    #[arg(long)]
    guarded: bool,
    #[command(flatten)]
    folders: FolderArgs,
    #[command(flatten)]
    gate: GateArgs,
}

impl Mcp {
    pub fn run(mut self, _: &Ui) -> Result<Exit, Failure> {
        self.gate.home = self.folders.home()?;
        // A wrong URL or a missing token is reported at the start, where the person who set it up will see it.
        if self.gate.server.is_some() {
            self.gate.client()?;
        }
        // One client's session is one task, unless its calls name their own.
        self.gate.task.get_or_insert_with(new_task_id);
        let session = OnceLock::new();
        let toolset = if self.guarded {
            Toolset::Guarded
        } else {
            Toolset::All
        };
        serve_stdio(move || open_once(&self.gate, &session), toolset)?;
        Ok(Exit::Fine)
    }
}

fn new_task_id() -> String {
    format!(
        "mcp-{}-{}",
        chrono::Utc::now().timestamp(),
        std::process::id()
    )
}

/// Opens the gate for the first call that needs it. A failure is not remembered, so the next call tries again.
fn open_once(gate: &GateArgs, cache: &OnceLock<CallerSession>) -> Result<CallerSession, ToolError> {
    if let Some(session) = cache.get() {
        return Ok(session.clone());
    }
    let session = gate.session()?;
    Ok(cache.get_or_init(|| session).clone())
}
