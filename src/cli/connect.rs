//! `alignment connect` and `disconnect`: add the hook to an agent host's config, or take it out.

use clap::Args;
use serde_json::json;
use similar::{ChangeTag, TextDiff};

use super::shared::{BAD, Exit, Failure, GOOD, PLAIN, Page, STRONG, Ui, WARN, here, owner};
use crate::hosts::{Host, Plan, Scope, Wanted};
use crate::platform::project::Project;

/// Make an agent host pass every tool call through the gate
#[derive(Debug, Args)]
#[command(
    after_help = "It adds hooks and the MCP server to the host's config, and keeps everything else there. They go
where every subfolder and worktree finds them and git does not, which for most hosts is the user's own config.

Examples:\n  alignment connect claude\n  alignment connect codex --user --dry-run"
)]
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
    /// claude, codex, gemini, opencode, copilot or cursor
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
        self.target.change_to(ui, Wanted::Connected)
    }
}

impl Disconnect {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        self.target.change_to(ui, Wanted::Disconnected)
    }
}

impl Target {
    fn change_to(self, ui: &Ui, wanted: Wanted) -> Result<Exit, Failure> {
        let owner = owner()?;
        let project = owner.project_around(&here()?)?;
        let scope = if self.user {
            Scope::AllProjects
        } else {
            Scope::ThisProject
        };
        let plan = Plan::new(&owner, self.host, &project.trees(), scope, wanted)?;
        if !self.dry_run {
            plan.apply(&owner)?;
        }
        let notes: Vec<_> = plan.notes.iter().map(ToString::to_string).collect();
        let connected = wanted == Wanted::Connected || plan.keeps_hook();
        let result = json!({ "host": self.host, "connected": connected, "changes": plan.changes, "notes": notes });
        ui.report(&result, |page| {
            show_changes(page, &plan);
            page.line(PLAIN, self.summary(&plan, wanted));
            page.lines(PLAIN, &notes);
            if wanted == Wanted::Connected && !self.dry_run {
                self.show_next_steps(page, &project);
            }
        })?;
        Ok(Exit::Fine)
    }

    fn show_next_steps(&self, page: &mut Page, project: &Project) {
        let next_step = self.host.next_step();
        page.line(
            PLAIN,
            format!("{next_step} `alignment doctor` then says whether it is guarded."),
        );
        if project.layers.is_empty() {
            page.line(WARN, "No ALIGNMENT.md applies here yet, so the hook says nothing: run `alignment` to write one.");
        }
    }

    fn summary(&self, plan: &Plan, wanted: Wanted) -> String {
        let title = self.host.title();
        let state = if wanted == Wanted::Connected {
            "connected"
        } else {
            "disconnected"
        };
        if self.dry_run && !plan.changes.is_empty() {
            "Nothing was changed.".into()
        } else if plan.keeps_hook() {
            format!("{title} is still connected.")
        } else if plan.changes.is_empty() {
            format!("{title} is already {state}.")
        } else {
            format!("{title} is {state}.")
        }
    }
}

/// Shows the lines that each config file gains and loses.
fn show_changes(page: &mut Page, plan: &Plan) {
    for change in &plan.changes {
        page.line(STRONG, change.path.display());
        for line in TextDiff::from_lines(&change.before, &change.after).iter_all_changes() {
            let style = match line.tag() {
                ChangeTag::Insert => GOOD,
                ChangeTag::Delete => BAD,
                ChangeTag::Equal => continue,
            };
            page.line(style, format!("{} {}", line.tag(), line.value().trim_end()));
        }
    }
}
