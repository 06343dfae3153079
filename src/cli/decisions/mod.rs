mod check;
mod setup;

use std::path::PathBuf;

use chrono::Utc;
use clap::{Args, Subcommand};
use serde_json::json;

use super::shared::{BAD, DIM, Exit, Failure, PLAIN, Ui, here, owner};
use crate::base::join;
use crate::records::{Decision, DecisionScope, DecisionStatus, EntryId, Rating};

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
        let open = || owner().and_then(|owner| Ok((owner.project_around(&here()?)?, owner)));
        match self.verb {
            Verb::Setup(setup) => return setup.run(ui),
            Verb::Check(check) => return check.run(ui),
            Verb::Add(add) => {
                let (project, owner) = open()?;
                let of_ask = |id| {
                    owner
                        .ask(id)?
                        .as_ref()
                        .and_then(Decision::of_ask)
                        .ok_or_else(|| Failure::new(format!("ask {id} has no answer to keep")))
                };
                let start = add.ask.map_or_else(|| Ok(Decision::new("", "")), of_ask)?;
                let (title, summary) = (
                    add.title.or(add.named).unwrap_or(start.title),
                    add.summary.unwrap_or(start.summary),
                );
                let decision = Decision {
                    id: add.id.unwrap_or_default(),
                    status: add.status,
                    scope: add.scope,
                    url: add.url.or(start.url),
                    ..Decision::new(title, summary)
                };
                let kept =
                    owner.keep_decision(&project.root, decision, add.supersedes.as_deref())?;
                ui.report(&kept, |page| {
                    page.line(PLAIN, format!("Kept as {}", kept.id))
                })
            }
            Verb::Import { path, scope } => {
                let (project, owner) = open()?;
                let summary =
                    owner.import_decisions(&path, (&project.tree, &project.root), scope)?;
                ui.report(&summary, |page| {
                    summary.skipped.iter().for_each(|path| {
                        page.line(
                            DIM,
                            format!("{} is not a record, so it was passed over", path.display()),
                        )
                    });
                    summary
                        .errors
                        .iter()
                        .for_each(|why| page.put(BAD, "not imported: ").line(PLAIN, why));
                    page.line(PLAIN, &summary);
                })?;
                return Ok(Exit::no_if(!summary.errors.is_empty()));
            }
            Verb::List => {
                let decisions = open()
                    .and_then(|(project, owner)| Ok(owner.recorded_decisions(&project.root)?))?;
                let row = |one: &Decision| {
                    [
                        one.id.clone(),
                        format!(
                            "{}{}",
                            one.status,
                            join(one.superseded_by.iter().map(|id| format!(" by {id}")), "")
                        ),
                        one.scope.to_string(),
                        one.title.clone(),
                    ]
                };
                ui.report(&json!({ "decisions": decisions }), |page| {
                    match decisions.is_empty() {
                        true => page.line(
                            PLAIN,
                            "No decisions: `alignment decisions add` or `import` records some.",
                        ),
                        false => page.table(
                            ["id", "status", "scope", "title"],
                            decisions.iter().map(row),
                        ),
                    }
                })
            }
            Verb::Rate { id, verdict } => {
                let said = owner()?.rule(id.trim_start_matches("decision-"), verdict, None)?;
                ui.report(
                    &json!({ "check_event_id": id, "verdict": verdict, "recorded": true }),
                    |page| page.line(PLAIN, said),
                )
            }
            Verb::Impact { days } => {
                let impact = open().and_then(|(project, owner)| {
                    Ok(owner.impact(&project.root, days.into(), Utc::now())?)
                })?;
                ui.report(&impact, |page| page.line(PLAIN, &impact))
            }
        }?;
        Ok(Exit::Fine)
    }
}
