//! `alignment decisions`: records the team's decisions, and rules on the proposals that were flagged.

mod check;
mod eval;
mod judge_command;
mod propose;
mod setup;

use std::path::{Path, PathBuf};

use chrono::Utc;
use clap::{Args, Subcommand};
use serde_json::json;

use super::shared::{BAD, DIM, Exit, Failure, PLAIN, Ui, here, owner};
use crate::records::{Decision, DecisionScope, DecisionStatus, EntryId, Rating};
use crate::services::decisions::Standing;
use crate::services::owner::Owner;

/// Record what the team decided, and check proposals against it
#[derive(Debug, Args)]
#[command(
    after_help = "Examples:\n  alignment decisions setup\n  alignment decisions import docs/adr
  alignment decisions check \"Keep sessions in a document store\""
)]
pub struct Decisions {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Debug, Subcommand)]
enum Verb {
    Setup(setup::Setup),
    Add(Add),
    /// Import a folder of Nygard or MADR records, one record, or a JSON list. Importing again updates
    #[command(after_help = "Examples:
  alignment decisions import docs/adr
  alignment decisions import ../standards --scope organisation")]
    Import {
        path: PathBuf,
        /// team, or organisation for every project [default: team]
        #[arg(long, value_parser = DecisionScope::named)]
        scope: Option<DecisionScope>,
    },
    /// List this project's decisions and the organisation's
    List,
    Check(check::Check),
    Propose(propose::Propose),
    Eval(eval::Eval),
    /// Rule on a flag: `correct` stops its proposal, and `incorrect` lets it go ahead
    Rate {
        /// The check's `check_event_id`
        id: String,
        /// correct or incorrect
        #[arg(value_parser = Rating::named)]
        verdict: Rating,
    },
    /// Show how many flags there were, and how many of the rated ones were right
    Impact {
        /// How far back to look
        #[arg(long, value_name = "N", default_value_t = 30)]
        days: u16,
    },
}

/// Record a decision, or with --id change one
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  alignment decisions add \"One database\" --summary \"Every service keeps its data in PostgreSQL.\"
  alignment decisions add --ask 12")]
struct Add {
    /// What was decided, in a few words
    #[arg(required_unless_present_any = ["ask", "named"])]
    title: Option<String>,
    #[arg(long = "title", hide = true, conflicts_with = "title")]
    named: Option<String>,
    /// The rule itself, in plain sentences. This is what the judge reads
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    /// Keep the answer to this ask
    #[arg(long, value_name = "ID")]
    ask: Option<EntryId>,
    /// team, or organisation for every project
    #[arg(long, default_value = "team", value_parser = DecisionScope::named)]
    scope: DecisionScope,
    /// active, proposed, superseded, conflicted or archived
    #[arg(long, default_value = "active")]
    status: DecisionStatus,
    /// The decision that this one replaces
    #[arg(long, value_name = "ID")]
    supersedes: Option<String>,
    /// Where it was decided
    #[arg(long, value_name = "LINK")]
    url: Option<String>,
    /// [default: the next free one]
    #[arg(long, value_name = "ID")]
    id: Option<String>,
}

impl Decisions {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        match self.verb {
            Verb::Setup(setup) => setup.run(ui),
            Verb::Add(add) => add.run(ui),
            Verb::Import { path, scope } => import(ui, &path, scope),
            Verb::List => list(ui),
            Verb::Check(check) => check.run(ui),
            Verb::Propose(propose) => propose.run(ui),
            Verb::Eval(eval) => eval.run(ui),
            Verb::Rate { id, verdict } => rate(ui, &id, verdict),
            Verb::Impact { days } => impact(ui, days),
        }
    }
}

impl Add {
    fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        let project = owner.project_around(&here()?)?;
        let defaults = match self.ask {
            Some(id) => decision_from_ask(&owner, id)?,
            None => Decision::new("", ""),
        };
        let title = self.title.or(self.named).unwrap_or(defaults.title);
        let summary = self.summary.unwrap_or(defaults.summary);
        let decision = Decision {
            id: self.id.unwrap_or_default(),
            status: self.status,
            scope: self.scope,
            url: self.url.or(defaults.url),
            ..Decision::new(title, summary)
        };
        let stored = owner.keep_decision(&project.root, decision, self.supersedes.as_deref())?;
        ui.report_line(&stored, format!("Kept as {}", stored.id))?;
        Ok(Exit::Fine)
    }
}

/// The owner's answer to an ask, worded as a decision.
fn decision_from_ask(owner: &Owner, id: EntryId) -> Result<Decision, Failure> {
    let decision = owner.ask(id)?.as_ref().and_then(Decision::of_ask);
    decision.ok_or_else(|| Failure::not_found(format!("ask {id} has no answer to keep")))
}

fn import(ui: &Ui, path: &Path, scope: Option<DecisionScope>) -> Result<Exit, Failure> {
    let owner = owner()?;
    let project = owner.project_around(&here()?)?;
    let summary = owner.import_decisions(path, (&project.tree, &project.root), scope)?;
    ui.report(&summary, |page| {
        for skipped in &summary.skipped {
            page.line(
                DIM,
                format!(
                    "{} is no record or a blank template, so it was passed over",
                    skipped.display()
                ),
            );
        }
        for error in &summary.errors {
            page.put(BAD, "not imported: ").line(PLAIN, error);
        }
        page.line(PLAIN, &summary);
    })?;
    Ok(Exit::no_if(!summary.errors.is_empty()))
}

fn list(ui: &Ui) -> Result<Exit, Failure> {
    let owner = owner()?;
    let Standing {
        decisions, faults, ..
    } = owner.decisions(&here()?)?.standing()?;
    ui.report(&json!({ "decisions": decisions, "errors": faults }), |page| {
        for fault in &faults {
            page.put(BAD, "cannot be read: ").line(PLAIN, fault);
        }
        if decisions.is_empty() {
            page.line(
                PLAIN,
                "No decisions. Name their files in .alignment/settings.toml, such as `decisions = [\"docs/adr\"]`.",
            );
        } else {
            let rows = decisions.iter().map(decision_row);
            page.table(["id", "status", "scope", "title"], rows);
        }
    })?;
    Ok(Exit::Fine)
}

fn decision_row(decision: &Decision) -> [String; 4] {
    let status = match &decision.superseded_by {
        Some(successor) => format!("{} by {successor}", decision.status),
        None => decision.status.to_string(),
    };
    [
        decision.id.clone(),
        status,
        decision.scope.to_string(),
        decision.title.clone(),
    ]
}

fn rate(ui: &Ui, id: &str, rating: Rating) -> Result<Exit, Failure> {
    // The queue lists a flag as `decision-ID`, and that is what people copy.
    let message = owner()?.rule(id.trim_start_matches("decision-"), rating, None)?;
    let result = json!({ "check_event_id": id, "verdict": rating, "recorded": true });
    ui.report_line(&result, message)?;
    Ok(Exit::Fine)
}

fn impact(ui: &Ui, days: u16) -> Result<Exit, Failure> {
    let owner = owner()?;
    let project = owner.project_around(&here()?)?;
    let impact = owner.impact(&project.root, days.into(), Utc::now())?;
    ui.report_line(&impact, &impact)?;
    Ok(Exit::Fine)
}
