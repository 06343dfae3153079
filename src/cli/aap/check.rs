use std::path::{Path, PathBuf};

use chrono::Utc;
use clap::Args;
use serde::Serialize;
use serde_json::json;

use crate::base::{count, join};
use crate::cli::shared::{BAD, DIM, Exit, Failure, GOOD, PLAIN, Page, RulesInput, Ui, WARN};
use crate::platform::project::{FileError, map_traces, read_card};
use crate::records::aap::{self, Card, Thresholds, Verification};
use crate::rules::policy::wire::{self, List};

/// A card, or a rules file to make one of.
fn card_at(path: &Path) -> Result<Card, Failure> {
    if path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
    {
        return Ok(Card::of_rules(&RulesInput::read(Some(path))?.sources)
            .map_err(|why| FileError::content(path, why))?);
    }
    Ok(read_card(path)?)
}

#[derive(Serialize)]
struct Unreadable {
    trace: String,
    error: String,
}

fn unreadable_lines(page: &mut Page, unreadable: &[Unreadable]) {
    unreadable.iter().for_each(|one| {
        page.put(BAD, "✗ ").line(
            PLAIN,
            format!("{} cannot be read: {}", one.trace, one.error),
        )
    });
}

/// Sorts what was read from what was not.
fn split<T>(all: Vec<(String, Result<T, String>)>) -> (Vec<(String, T)>, Vec<Unreadable>) {
    let (mut read, mut unreadable) = (Vec::with_capacity(all.len()), Vec::new());
    for (trace, result) in all {
        match result {
            Ok(value) => read.push((trace, value)),
            Err(error) => unreadable.push(Unreadable { trace, error }),
        }
    }
    (read, unreadable)
}

/// Verify traces against a card, and exit 1 on a violation or an unreadable trace
#[derive(Debug, Args)]
#[command(after_help = "Examples:
  alignment aap verify -c card.json -t trace.json
  alignment aap verify -c card.json -T traces --json")]
pub struct Verify {
    /// A card in either shape, or an A2A agent card
    #[arg(long, short, value_name = "FILE")]
    card: PathBuf,
    /// One trace, an array of them, or JSON Lines
    #[arg(long, short, value_name = "FILE", required_unless_present = "traces")]
    trace: Vec<PathBuf>,
    /// A folder of such files, or one
    #[arg(long, short = 'T', value_name = "PATH")]
    traces: Vec<PathBuf>,
    /// Also show the warning of low similarity, which most sound traces get
    #[arg(long, short)]
    verbose: bool,
}

impl Verify {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        #[derive(Serialize)]
        struct Report<'a> {
            verified: bool,
            results: Vec<&'a Verification>,
            unreadable: &'a [Unreadable],
        }
        let (card, now, mut all) = (
            card_at(&self.card)?
                .with_rules()
                .map_err(|why| FileError::content(&self.card, why))?,
            Utc::now(),
            Vec::new(),
        );
        card.dead_triggers().for_each(|condition| {
            ui.progress(format!(
                "No valid trace can meet the card's trigger `{condition}`"
            ))
        });
        for path in self.trace.iter().chain(&self.traces) {
            all.append(&mut map_traces(path, |name, trace| {
                (name, trace.map(|trace| aap::verify(&card, &trace, now)))
            })?);
        }
        (!all.is_empty())
            .then_some(())
            .ok_or_else(|| Failure::new("there are no traces there, so nothing is verified"))?;
        let (results, unreadable) = split(all);
        let failed = results
            .iter()
            .filter(|(_, result)| !result.verified)
            .count()
            + unreadable.len();
        let report = Report {
            verified: failed == 0,
            results: results.iter().map(|(_, result)| result).collect(),
            unreadable: &unreadable,
        };
        ui.report(&report, |page| {
            for (name, result) in &results {
                match result.violations.len() {
                    0 => page.line(
                        PLAIN,
                        format_args!(
                            "✓ {name}: passed [similarity: {:.2}]",
                            result.similarity_score
                        ),
                    ),
                    found => page.line(
                        BAD,
                        format_args!(
                            "✗ {name}: {} [similarity: {:.2}]",
                            count(found, "violation"),
                            result.similarity_score
                        ),
                    ),
                }
                result.violations.iter().for_each(|one| {
                    page.put(BAD, format!("    {} ({})", one.kind, one.severity))
                        .line(PLAIN, format!(": {}", one.description))
                });
                let warnings = result
                    .warnings
                    .iter()
                    .filter(|one| self.verbose || one.kind != "low_behavioral_similarity");
                warnings.for_each(|one| {
                    page.put(WARN, format!("    {}", one.kind))
                        .line(PLAIN, format!(": {}", one.description))
                });
            }
            unreadable_lines(page, &unreadable);
            let total = results.len() + unreadable.len();
            page.put(
                if failed == 0 { GOOD } else { BAD },
                format!("{} of {} verified. ", total - failed, count(total, "trace")),
            )
            .line(DIM, "That means consistent with the card, not safe.");
        })?;
        Ok(Exit::no_if(failed > 0))
    }
}

/// Look for a run of traces unlike the first ones. Exit 1 on an alert, and 2 if it cannot judge
#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  alignment aap drift -c card.json -t traces")]
pub struct Drift {
    /// A card in either shape, or an A2A agent card
    #[arg(long, short, value_name = "FILE")]
    card: PathBuf,
    /// A folder, an array or JSON Lines
    #[arg(long, short, value_name = "PATH")]
    traces: PathBuf,
    /// The similarity to stay over
    #[arg(long, value_name = "N", default_value_t = Thresholds::default().similarity)]
    threshold: f64,
    /// How many traces in a row must fall under it
    #[arg(long, value_name = "N", default_value_t = Thresholds::default().sustained)]
    sustained: usize,
}

impl Drift {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let (card, (traces, unreadable)) = (
            card_at(&self.card)?,
            split(map_traces(&self.traces, |name, trace| (name, trace))?),
        );
        let traces: Vec<_> = traces.into_iter().map(|(_, trace)| trace).collect();
        let mut drift = aap::drift(
            &card,
            &traces,
            Thresholds {
                similarity: self.threshold,
                sustained: self.sustained,
            },
            Utc::now(),
        )
        .map_err(Failure::new)?;
        drift.cannot_judge = drift.cannot_judge.or((!unreadable.is_empty())
            .then(|| format!("{} cannot be read", count(unreadable.len(), "trace"))));
        let result = wire::with(json!(drift), json!({ "unreadable": unreadable }));
        ui.report(&result, |page| {
            unreadable_lines(page, &unreadable);
            for alert in &drift.alerts {
                let analysis = &alert.analysis;
                page.put(BAD, format!("Drift: {}", analysis.drift_direction))
                    .line(
                        PLAIN,
                        format!(
                            ", similarity {:.2} for {}",
                            analysis.similarity_score,
                            count(analysis.sustained_traces, "trace")
                        ),
                    );
                page.line(
                    DIM,
                    format!("    {}", join(alert.trace_ids.iter().take(3), ", ")),
                );
                analysis.specific_indicators.iter().for_each(|one| {
                    page.line(
                        DIM,
                        format!("    {}: {} → {}", one.indicator, one.baseline, one.current),
                    )
                });
            }
            match &drift.cannot_judge {
                Some(why) => page.line(WARN, format!("Cannot judge: {why}.")),
                None if drift.alerts.is_empty() => page.line(
                    GOOD,
                    format!("No drift in {}.", count(traces.len(), "trace")),
                ),
                None => {}
            }
            page.line(
                if drift.traces_with_violations > 0 {
                    BAD
                } else {
                    DIM
                },
                format!(
                    "{} with violations.",
                    count(drift.traces_with_violations, "trace")
                ),
            );
        })?;
        Ok(if drift.alerts.is_empty() && drift.cannot_judge.is_some() {
            Exit::CouldNotRun
        } else {
            Exit::no_if(!drift.alerts.is_empty())
        })
    }
}

/// Compare the values of two cards or two rules files, and exit 1 unless they are compatible
#[derive(Debug, Args)]
#[command(
    after_help = "Examples:\n  alignment aap check-coherence -m ALIGNMENT.md -t their-card.json"
)]
pub struct CheckCoherence {
    /// A card, an A2A agent card or an ALIGNMENT.md
    #[arg(long, short, value_name = "FILE")]
    my_card: PathBuf,
    /// The same, for the other agent
    #[arg(long, short, value_name = "FILE")]
    their_card: PathBuf,
    /// The values that the task needs [default: all of both]
    #[arg(long, value_name = "A,B")]
    task_values: Option<String>,
}

impl CheckCoherence {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let result = aap::coherence(
            &card_at(&self.my_card)?,
            &card_at(&self.their_card)?,
            &List::split(&self.task_values.unwrap_or_default()).0,
        );
        ui.report(&result, |page| {
            let (style, verdict) = if result.proceed {
                (GOOD, "Compatible: proceed")
            } else {
                (BAD, "Not compatible: do not proceed")
            };
            page.put(style, verdict)
                .line(PLAIN, format!(" (score {:.2})", result.score));
            let values = &result.value_alignment;
            let lists = [
                ("matched", join(&values.matched, ", ")),
                ("unmatched", join(&values.unmatched, ", ")),
                (
                    "conflicts",
                    join(values.conflicts.iter().map(|one| &one.description), "; "),
                ),
            ];
            lists
                .iter()
                .filter(|(_, list)| !list.is_empty())
                .for_each(|(name, list)| page.put(DIM, format!("  {name:10} ")).line(PLAIN, list));
            page.line(DIM, "This compares what the two declare, and no more.");
        })?;
        Ok(Exit::no_if(!result.proceed))
    }
}
