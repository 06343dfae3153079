use clap::Args;
use serde_json::json;
use similar::{ChangeTag, TextDiff};

use super::shared::{BAD, DIM, Exit, Failure, GOOD, PLAIN, STRONG, Ui, WARN, here, owner};
use crate::hosts::{self, Host, Level, Wanted};

/// Make an agent host pass every tool call through the gate
#[derive(Debug, Args)]
#[command(after_help = "It adds hooks and the MCP server to the host's config, and keeps everything else there.

Examples:\n  alignment connect claude\n  alignment connect codex --user --dry-run")]
pub struct Connect {
    #[command(flatten)]
    target: Target,
}

/// Take the hooks and the MCP server out of a host's config
#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  alignment disconnect claude")]
pub struct Disconnect {
    #[command(flatten)]
    target: Target,
}

#[derive(Debug, Args)]
struct Target {
    /// claude, codex or gemini
    host: Host,
    /// For all projects, in the user's own config of that host
    #[arg(long)]
    user: bool,
    /// Show the change, and make none
    #[arg(long)]
    dry_run: bool,
    /// Accepted for scripts. Nothing is asked
    #[arg(long, short, hide = true)]
    yes: bool,
}

impl Connect {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        self.target.set(ui, Wanted::Connected)
    }
}

impl Disconnect {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        self.target.set(ui, Wanted::Disconnected)
    }
}

impl Target {
    fn set(self, ui: &Ui, wanted: Wanted) -> Result<Exit, Failure> {
        let (owner, host) = (owner()?, self.host);
        let project = owner.project_around(&here()?)?;
        let level = if self.user { Level::User } else { Level::Project(&project.tree) };
        let changes = if self.dry_run {
            hosts::changes(host, level, wanted)?
        } else {
            hosts::apply(&owner, host, level, wanted)?
        };
        ui.report(&json!({ "host": host, "connected": wanted == Wanted::Connected, "changes": changes }), |page| {
            for change in &changes {
                page.line(STRONG, change.path.display());
                let diff = TextDiff::from_lines(&change.before, &change.after);
                for line in diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal) {
                    page.line(
                        if line.tag() == ChangeTag::Insert { GOOD } else { BAD },
                        format!("{} {}", line.tag(), line.value().trim_end()),
                    );
                }
            }
            let state = if wanted == Wanted::Connected { "connected" } else { "disconnected" };
            match (self.dry_run, changes.is_empty()) {
                (_, true) => page.line(PLAIN, format!("{} is already {state}.", host.title())),
                (true, _) => return page.line(PLAIN, "Nothing was changed."),
                _ => page.line(PLAIN, format!("{} is {state}.", host.title())),
            }
            if wanted == Wanted::Connected {
                page.line(PLAIN, format!("{} `alignment doctor` then says whether it is guarded.", host.next_step()));
                if !self.user {
                    page.line(DIM, "The hook names this program by its path here, so keep that change out of git.");
                }
                if project.layers.is_empty() {
                    page.line(
                        WARN,
                        "No ALIGNMENT.md applies here yet, so the hook says nothing: run `alignment` to write one.",
                    );
                }
            }
        })?;
        Ok(Exit::Fine)
    }
}
