//! The commands that check cards and traces. A trace that cannot be read never counts as a pass.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use chrono::Utc;
use clap::Args;
use serde::Serialize;
use serde_json::json;

use crate::base::{count, join};
use crate::cli::shared::{
    BAD, DIM, Exit, Failure, Format, GOOD, JsonList, PLAIN, Page, RulesInput, Ui, WARN,
};
use crate::platform::project::{FileError, map_traces, map_traces_in_batches, read_card};
use crate::records::aap::{self, Card, Thresholds, Verification};
use crate::rules::policy::wire::{self, List};

/// Reads a card, or makes one from a rules file.
fn card_at(path: &Path) -> Result<Card, Failure> {
    let is_rules_file = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
    if !is_rules_file {
        return Ok(read_card(path)?);
    }
    let input = RulesInput::read(Some(path))?;
    Ok(Card::of_rules(&input.sources).map_err(|error| FileError::content(path, error))?)
}

/// A trace that could not be read, by its name.
#[derive(Serialize)]
struct Unreadable {
    trace: String,
    error: String,
}

fn show_unreadable(page: &mut Page, unreadable: &[Unreadable]) {
    for Unreadable { trace, error } in unreadable {
        page.put(BAD, "✗ ")
            .line(PLAIN, format!("{trace} cannot be read: {error}"));
    }
}

/// Passes on what was read, and otherwise records which trace failed.
fn name_failure<T>(name: String, result: Result<T, impl Display>) -> Result<T, Unreadable> {
    result.map_err(|error| Unreadable {
        trace: name,
        error: error.to_string(),
    })
}

/// The result of verifying one trace. The name is only for the text.
#[derive(Serialize)]
struct NamedVerification {
    #[serde(skip)]
    name: String,
    #[serde(flatten)]
    verification: Verification,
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
        let card = card_at(&self.card)?
            .with_rules()
            .map_err(|error| FileError::content(&self.card, error))?;
        for condition in card.dead_triggers() {
            ui.progress(format!(
                "No valid trace can meet the card's trigger `{condition}`"
            ));
        }
        let mut list = JsonList::new(ui, "results");
        let mut unreadable = Vec::new();
        let mut read = 0;
        let mut passed = 0;
        let now = Utc::now();
        let verify = |name: String, trace| {
            let trace = name_failure(name.clone(), trace)?;
            let verification = aap::verify(&card, &trace, now);
            Ok(NamedVerification { name, verification })
        };
        let paths = [self.trace.as_slice(), &self.traces].concat();
        // A mistyped second path must fail before half of a result is printed.
        for path in paths
            .iter()
            .filter(|path| paths.len() > 1 && path.as_os_str() != "-")
        {
            path.metadata()
                .map_err(|error| Failure::not_found(format!("{}: {error}", path.display())))?;
        }
        for path in &paths {
            map_traces_in_batches(path, verify, |batch| {
                let mut results = Vec::new();
                for result in batch {
                    match result {
                        Ok(verification) => results.push(verification),
                        Err(failure) => unreadable.push(failure),
                    }
                }
                read += results.len();
                passed += results
                    .iter()
                    .filter(|result| result.verification.verified)
                    .count();
                self.print_results(ui, &mut list, &results)
            })?;
        }
        let total = read + unreadable.len();
        // An empty folder would otherwise count as all traces verified.
        if total == 0 {
            return Err(Failure::not_found(
                "there are no traces there, so nothing is verified",
            ));
        }
        if ui.format == Format::Json {
            list.finish(&[
                ("unreadable", json!(unreadable)),
                ("verified", json!(passed == total)),
            ])?;
        } else {
            ui.page(|page| {
                show_unreadable(page, &unreadable);
                let style = if passed == total { GOOD } else { BAD };
                page.put(
                    style,
                    format!("{passed} of {} verified. ", count(total, "trace")),
                )
                .line(DIM, "That means consistent with the card, not safe.");
            })?;
        }
        Ok(Exit::no_if(passed != total))
    }

    fn print_results(
        &self,
        ui: &Ui,
        list: &mut JsonList<'_>,
        results: &[NamedVerification],
    ) -> Result<(), Failure> {
        if ui.format == Format::Json {
            return list.extend(results);
        }
        ui.page(|page| {
            for result in results {
                self.show_verification(page, &result.name, &result.verification);
            }
        })
    }

    fn show_verification(&self, page: &mut Page, name: &str, verification: &Verification) {
        let similarity = verification.similarity_score;
        if verification.violations.is_empty() {
            page.line(
                PLAIN,
                format!("✓ {name}: passed [similarity: {similarity:.2}]"),
            );
        } else {
            let violations = count(verification.violations.len(), "violation");
            page.line(
                BAD,
                format!("✗ {name}: {violations} [similarity: {similarity:.2}]"),
            );
        }
        for violation in &verification.violations {
            page.put(
                BAD,
                format!("    {} ({})", violation.kind, violation.severity),
            )
            .line(PLAIN, format!(": {}", violation.description));
        }
        for warning in &verification.warnings {
            if self.verbose || warning.kind != "low_behavioral_similarity" {
                page.put(WARN, format!("    {}", warning.kind))
                    .line(PLAIN, format!(": {}", warning.description));
            }
        }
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
        let card = card_at(&self.card)?;
        let mut traces = Vec::new();
        let mut unreadable = Vec::new();
        for result in map_traces(&self.traces, name_failure)? {
            match result {
                Ok(trace) => traces.push(trace),
                Err(failure) => unreadable.push(failure),
            }
        }
        let thresholds = Thresholds {
            similarity: self.threshold,
            sustained: self.sustained,
        };
        let mut drift =
            aap::drift(&card, &traces, thresholds, Utc::now()).map_err(Failure::bad_argument)?;
        // The drift could be in the very traces that were not read.
        if drift.cannot_judge.is_none() && !unreadable.is_empty() {
            drift.cannot_judge = Some(format!(
                "{} cannot be read",
                count(unreadable.len(), "trace")
            ));
        }

        let result = wire::with(json!(drift), json!({ "unreadable": unreadable }));
        ui.report(&result, |page| {
            show_unreadable(page, &unreadable);
            show_alerts(page, &drift);
            show_drift_summary(page, &drift, traces.len());
        })?;
        if !drift.alerts.is_empty() {
            Ok(Exit::No)
        } else if drift.cannot_judge.is_some() {
            Ok(Exit::CouldNotRun)
        } else {
            Ok(Exit::Fine)
        }
    }
}

fn show_alerts(page: &mut Page, drift: &aap::Drift) {
    for alert in &drift.alerts {
        let analysis = &alert.analysis;
        let traces = count(analysis.sustained_traces, "trace");
        page.put(BAD, format!("Drift: {}", analysis.drift_direction))
            .line(
                PLAIN,
                format!(", similarity {:.2} for {traces}", analysis.similarity_score),
            );
        let first_ids = join(alert.trace_ids.iter().take(3), ", ");
        page.line(DIM, format!("    {first_ids}"));
        for change in &analysis.specific_indicators {
            page.line(
                DIM,
                format!(
                    "    {}: {} → {}",
                    change.indicator, change.baseline, change.current
                ),
            );
        }
    }
}

fn show_drift_summary(page: &mut Page, drift: &aap::Drift, trace_count: usize) {
    if let Some(reason) = &drift.cannot_judge {
        page.line(WARN, format!("Cannot judge: {reason}."));
    } else if drift.alerts.is_empty() {
        page.line(
            GOOD,
            format!("No drift in {}.", count(trace_count, "trace")),
        );
    }
    let violating = drift.traces_with_violations;
    let style = if violating > 0 { BAD } else { DIM };
    page.line(
        style,
        format!("{} with violations.", count(violating, "trace")),
    );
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
        let mine = card_at(&self.my_card)?;
        let theirs = card_at(&self.their_card)?;
        let List(task_values) = List::split(&self.task_values.unwrap_or_default());
        let coherence = aap::coherence(&mine, &theirs, &task_values);
        ui.report(&coherence, |page| show_coherence(page, &coherence))?;
        Ok(Exit::no_if(!coherence.proceed))
    }
}

fn show_coherence(page: &mut Page, coherence: &aap::Coherence) {
    if coherence.proceed {
        page.put(GOOD, "Compatible: proceed");
    } else {
        page.put(BAD, "Not compatible: do not proceed");
    }
    page.line(PLAIN, format!(" (score {:.2})", coherence.score));
    let values = &coherence.value_alignment;
    let conflicts = values
        .conflicts
        .iter()
        .map(|conflict| &conflict.description);
    let lists = [
        ("matched", join(&values.matched, ", ")),
        ("unmatched", join(&values.unmatched, ", ")),
        ("conflicts", join(conflicts, "; ")),
    ];
    for (name, list) in lists {
        if !list.is_empty() {
            page.put(DIM, format!("  {name:10} ")).line(PLAIN, list);
        }
    }
    page.line(DIM, "This compares what the two declare, and no more.");
}
