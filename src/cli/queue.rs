use chrono::Utc;
use serde_json::{Value, json};

use super::shared::{DIM, Exit, Failure, PLAIN, Page, STRONG, Ui, nearest_file, owner};
use crate::base::{join, last_part};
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
        let late: Vec<_> = queue
            .settled
            .into_iter()
            .filter(|ask| ask.can_be_answered(Utc::now()))
            .map(Item::Ask)
            .collect();
        let list = |items: &[Item]| items.iter().map(as_json).collect::<Value>();
        ui.report(
            &json!({ "items": list(&queue.waiting), "expired": list(&late) }),
            |page| {
                queue.waiting.iter().for_each(|item| text(page, item));
                if queue.waiting.is_empty() {
                    page.line(PLAIN, "Nothing waits for you.");
                }
                if !late.is_empty() {
                    page.line(
                        DIM,
                        "Expired, but an answer still counts if the agent tries again:",
                    );
                    late.iter().for_each(|item| text(page, item));
                }
                if queue.waiting.len() + late.len() > 0 {
                    page.line(DIM, "Answer with `alignment answer ID yes` or `no`.");
                }
            },
        )?;
        Ok(Exit::Fine)
    }
}

fn as_json(item: &Item) -> Value {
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
        Item::Stale(found) => [json!({}), json!({ "file": found.file.path })],
    };
    let head = json!({
        "id": item.id().to_string(),
        "kind": item.kind(),
        "label": item.label(),
        "project": item.project().to_string_lossy(),
    });
    details.into_iter().fold(head, wire::with)
}

fn text(page: &mut Page, item: &Item) {
    page.put(STRONG, item.id())
        .line(PLAIN, format!("  {}", item.label()));
    match item {
        Item::Ask(ask) => details(page, ask),
        Item::Change(change) if change.found.accepted.is_some() => {
            page.comparison(&change.comparison)
        }
        Item::FlaggedProposal(check) => {
            page.line(DIM, format!("  {}", check.outcome.message));
            check.outcome.conflicts.iter().for_each(|conflict| {
                page.line(PLAIN, format!("  {}: {}", conflict.title, conflict.reason))
            });
        }
        Item::Change(_) | Item::Stale(_) => {}
    }
    page.gap();
}

fn details(page: &mut Page, ask: &Ask) {
    let entry = &ask.entry;
    page.line(
        DIM,
        format!(
            "  {} · {} · {}",
            entry.who(),
            last_part(&entry.project),
            ask.status(Utc::now())
        ),
    );
    for (number, step) in (1..).zip(&entry.steps) {
        let head = entry
            .is_plan
            .then(|| format!("{number}. {} ({}): ", step.label, step.outcome));
        page.line(
            PLAIN,
            format!("  {}{}", join(head, ""), step.step.describe()),
        );
        step.command
            .iter()
            .filter(|command| **command != step.label)
            .for_each(|command| page.line(PLAIN, format!("    {command}")));
    }
    page.reasons(&entry.reasons, &entry.limits);
}
