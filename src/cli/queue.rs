//! `alignment queue`: lists what waits for the owner.

use chrono::Utc;
use serde_json::{Value, json};

use super::shared::{DIM, Exit, Failure, PLAIN, Page, STRONG, Ui, nearest_file, owner};
use crate::records::Ask;
use crate::rules::policy::wire;
use crate::services::owner::Item;

/// List what waits for the owner, in all projects
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alignment queue\n  alignment queue --json")]
pub struct Queue {}

impl Queue {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let queue = owner()?.queue(nearest_file().as_ref())?;
        let (expired, waiting): (Vec<_>, Vec<_>) =
            queue.waiting.into_iter().partition(Item::is_stalled);
        let result = json!({ "items": items_json(&waiting), "expired": items_json(&expired) });
        ui.report(&result, |page| show_queue(page, &waiting, &expired))?;
        Ok(Exit::Fine)
    }
}

fn show_queue(page: &mut Page, waiting: &[Item], expired: &[Item]) {
    if waiting.is_empty() && expired.is_empty() {
        page.line(PLAIN, "Nothing waits for you.");
    }
    for item in waiting {
        show_item(page, item);
    }
    if !expired.is_empty() {
        page.line(
            DIM,
            "Stalled. An answer counts when the agent tries again, and `answer ID dismiss` clears one:",
        );
    }
    for item in expired {
        show_item(page, item);
    }
    if !waiting.is_empty() || !expired.is_empty() {
        page.line(DIM, "Answer with `alignment answer ID yes` or `no`.");
    }
}

fn items_json(items: &[Item]) -> Value {
    items.iter().map(item_json).collect()
}

/// One flat object: the keys that every item has, followed by those of its kind.
fn item_json(item: &Item) -> Value {
    let details = match item {
        Item::Ask(ask) => [
            json!(ask.entry),
            json!({ "deadline": ask.deadline, "agent_state": ask.agent_state() }),
        ],
        Item::Change(change) => [
            json!(change.comparison),
            json!({ "file": change.found.file.path }),
        ],
        Item::FlaggedProposal(check) => [json!(check.outcome), json!(check.proposal)],
        Item::Records(change) => [
            json!({ "decisions": change.decisions }),
            json!({ "proposer": change.proposer }),
        ],
        Item::Stale(layer) => [json!({}), json!({ "file": layer.file.path })],
    };
    let common = json!({
        "id": item.id().to_string(),
        "kind": item.kind(),
        "label": item.label(),
        "project": item.project().to_string_lossy(),
    });
    details.into_iter().fold(common, wire::with)
}

fn show_item(page: &mut Page, item: &Item) {
    page.put(STRONG, item.id())
        .line(PLAIN, format!("  {}", item.label()));
    match item {
        Item::Ask(ask) => show_ask(page, ask),
        Item::Change(change) if change.found.accepted.is_some() => {
            page.comparison(&change.comparison)
        }
        Item::FlaggedProposal(check) => {
            page.line(DIM, format!("  {}", check.outcome.message));
            for conflict in &check.outcome.conflicts {
                page.line(PLAIN, format!("  {}: {}", conflict.title, conflict.reason));
            }
        }
        Item::Records(change) => page.records_change(change),
        Item::Change(_) | Item::Stale(_) => {}
    }
    page.gap();
}

fn show_ask(page: &mut Page, ask: &Ask) {
    let entry = &ask.entry;
    page.line(
        DIM,
        format!(
            "  {} · {} · {}",
            entry.who(),
            entry.place(),
            ask.status(Utc::now())
        ),
    );
    for (number, step) in (1..).zip(&entry.steps) {
        let description = step.step.describe();
        if entry.is_plan {
            page.line(
                PLAIN,
                format!(
                    "  {number}. {} ({}): {description}",
                    step.label, step.outcome
                ),
            );
        } else {
            page.line(PLAIN, format!("  {description}"));
        }
        // The agent chose the label, so the owner must also see the command that would really run.
        if let Some(command) = &step.command
            && *command != step.label
        {
            page.line(PLAIN, format!("    {command}"));
        }
    }
    page.stakes(&entry.stakes);
    page.context(&entry.context);
    page.reasons(&entry.reasons, &entry.limits);
    for step in &entry.steps {
        page.tags(&step.tags, step.command.as_deref().unwrap_or(&step.label));
    }
}
