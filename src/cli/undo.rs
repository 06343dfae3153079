//! `alignment undo`: restores what a call removed, replaced or discarded.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::shared::{
    BAD, DIM, Exit, Failure, Format, GOOD, PLAIN, Page, STRONG, Ui, WARN, find_home, here,
    local_time, owner,
};
use crate::base::{byte_size, count, excerpt, last_part};
use crate::platform::project::{Home, UndoConfig, resolve};
use crate::records::{CopyId, EntryId, KeptCopy};
use crate::services::undo::{self, Choice, Extent, Kept, Plan, Request, UndoError};

/// How many changes the text lists. A dry run and JSON list them all.
const MAX_CHANGES_SHOWN: usize = 40;

/// Restore the files and commits that a call removed or replaced
#[derive(Debug, Args)]
#[command(
    after_help = "It exits 1 if no copy is kept, and 3 if newer work is in the way. In a terminal it asks about newer
work instead. It keeps a copy of whatever it replaces.

Examples:\n  alignment undo\n  alignment undo 42 --dry-run\n  alignment undo 42 --task\n  alignment undo 42 --to /tmp/rescued\n  alignment undo --list"
)]
pub struct Undo {
    /// The call's id in the ledger [default: this project's latest call with a copy]
    id: Option<EntryId>,
    /// Choose by the number of the copy instead, as for what an undo replaced
    #[arg(long, value_name = "N", conflicts_with = "id")]
    copy: Option<i64>,
    /// Also undo all later calls of the same task
    #[arg(long)]
    task: bool,
    /// Write the kept files into this folder, and leave the project as it is
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
    /// Replace newer work without asking
    #[arg(long, short)]
    yes: bool,
    /// Show what would be restored, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// List the kept copies and the space that they use
    #[arg(long, conflicts_with_all = ["id", "copy", "task", "to", "yes", "dry_run"])]
    list: bool,
}

impl Undo {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let home = find_home()?;
        if self.list {
            return list(ui, &home);
        }
        let plan = match undo::plan(&home, &self.request()?) {
            Err(error @ UndoError::NoCopy(_)) => {
                ui.fail(&error.into());
                return Ok(Exit::No);
            }
            other => other?,
        };
        if ui.format == Format::Text {
            ui.page(|page| self.show_plan(page, &plan))?;
        }

        if !self.may_go_ahead(ui, &plan)? {
            let next_step = if plan.is_blocked() {
                "Undo never writes through a link: move it away, or restore elsewhere with --to DIR."
            } else {
                "Add --yes to replace the newer work, or restore elsewhere with --to DIR."
            };
            let line = format!("Nothing was changed. {next_step}");
            ui.report_line(&plan_json(&plan, false, None), line)?;
            return Ok(Exit::NeedsOwner);
        }
        if self.dry_run {
            let line = "This was a dry run, so nothing was changed.";
            ui.report_line(&plan_json(&plan, false, None), line)?;
            return Ok(Exit::Fine);
        }
        let replaced = undo::apply(&home, &plan)?;
        ui.report(&plan_json(&plan, true, replaced), |page| {
            show_result(page, &plan, replaced);
        })?;
        Ok(Exit::Fine)
    }

    fn request(&self) -> Result<Request, Failure> {
        let choice = match (self.id, self.copy) {
            (Some(entry), _) => Choice::Entry(entry),
            (None, Some(copy)) => Choice::Copy(CopyId(copy)),
            (None, None) => Choice::LatestIn(owner()?.project_around(&here()?)?.root),
        };
        let extent = if self.task {
            Extent::RestOfTask
        } else {
            Extent::Call
        };
        let to = match &self.to {
            Some(folder) => Some(resolve(&std::path::absolute(folder)?)),
            None => None,
        };
        Ok(Request { choice, extent, to })
    }

    fn may_go_ahead(&self, ui: &Ui, plan: &Plan) -> Result<bool, Failure> {
        if plan.is_blocked() {
            return Ok(false);
        }
        if plan.obstacles.is_empty() || self.yes {
            return Ok(true);
        }
        if self.dry_run || !ui.can_ask() {
            return Ok(false);
        }
        ui.confirm("Replace the newer work? A copy of it is kept.")
    }

    fn show_plan(&self, page: &mut Page, plan: &Plan) {
        for call in &plan.calls {
            let id = match call.entry {
                Some(entry) => format!("id {entry}"),
                None => format!("copy {}", call.id),
            };
            page.put(STRONG, &call.label).line(
                DIM,
                format!(" ({id}, {}, {})", call.agent, local_time(call.time)),
            );
        }
        let limit = if self.dry_run {
            usize::MAX
        } else {
            MAX_CHANGES_SHOWN
        };
        for change in plan.changes.iter().take(limit) {
            page.line(PLAIN, format!("  {change}"));
        }
        if plan.changes.len() > limit {
            page.line(DIM, format!("  and {} more", plan.changes.len() - limit));
        }
        if !plan.obstacles.is_empty() {
            let style = if plan.is_blocked() { BAD } else { WARN };
            page.line(style, "Newer work is in the way:");
            for obstacle in &plan.obstacles {
                page.line(PLAIN, format!("  {obstacle}"));
            }
        }
    }
}

fn show_result(page: &mut Page, plan: &Plan, replaced: Option<CopyId>) {
    if plan.changes.is_empty() {
        page.line(PLAIN, "Everything is already as it was before the call.");
        return;
    }
    page.put(GOOD, "Restored").line(
        PLAIN,
        format!(", with {}.", count(plan.changes.len(), "change")),
    );
    if let Some(copy) = replaced {
        page.line(
            DIM,
            format!("To get back what this replaced, run `alignment undo --copy {copy}`."),
        );
    }
}

fn plan_json(plan: &Plan, is_restored: bool, replaced: Option<CopyId>) -> Value {
    json!({
        "restored": is_restored,
        "calls": plan.calls.iter().map(copy_json).collect::<Vec<_>>(),
        "changes": plan.changes,
        "in_the_way": plan.obstacles,
        "replaced_copy": replaced,
    })
}

fn copy_json(copy: &KeptCopy) -> Value {
    json!({
        "id": copy.entry,
        "copy": copy.id,
        "time": copy.time,
        "label": copy.label,
        "project": copy.project.to_string_lossy(),
        "agent": copy.agent,
        "task": copy.task,
        "files": copy.files,
        "refs": copy.refs,
        "bytes": copy.bytes,
        "undone": copy.is_undone,
    })
}

fn list(ui: &Ui, home: &Home) -> Result<Exit, Failure> {
    let limits = home.read_config()?.undo;
    let kept = undo::list(home)?;
    let result = json!({
        "copies": kept.copies.iter().map(copy_json).collect::<Vec<_>>(),
        "bytes": kept.bytes_on_disk,
        "max_bytes": limits.max_total_bytes(),
        "days": limits.days,
    });
    ui.report(&result, |page| {
        if !kept.copies.is_empty() {
            page.table(
                ["id", "copy", "time", "project", "kept", "call"],
                kept.copies.iter().map(copy_row),
            );
        }
        page.line(DIM, space_used(&kept, &limits));
    })?;
    Ok(Exit::Fine)
}

fn copy_row(copy: &KeptCopy) -> [String; 6] {
    let mut kept = Vec::new();
    if copy.files > 0 {
        kept.push(count(copy.files, "file"));
        kept.push(byte_size(copy.bytes));
    }
    if copy.refs > 0 {
        kept.push(count(copy.refs, "ref"));
    }
    let undone = if copy.is_undone { " (undone)" } else { "" };
    [
        copy.entry.map(|id| id.to_string()).unwrap_or_default(),
        copy.id.to_string(),
        local_time(copy.time),
        last_part(&copy.project).into(),
        kept.join(", "),
        format!("{}{undone}", excerpt(&copy.label)),
    ]
}

/// The line that `undo --list` and `doctor` end with.
pub(super) fn space_used(kept: &Kept, limits: &UndoConfig) -> String {
    format!(
        "Copies for undo use {} of {}, and each is kept for {}.",
        byte_size(kept.bytes_on_disk),
        byte_size(limits.max_total_bytes()),
        count(limits.days.into(), "day")
    )
}
