//! What the console reads from the ledger, in the background.

use std::path::{Path, PathBuf};

use chrono::Utc;

use crate::base::{Keyword, last_part};
use crate::console::refused;
use crate::hosts::Host;
use crate::platform::project::{RulesFile, map_traces, read_card};
use crate::records::aap::{self, Card, Drift, Export, Shape, Thresholds, Trace, Verification};
use crate::records::score::{Scorecard, trend};
use crate::records::{Decision, Entry, EntryId, Impact, Time};
use crate::rules::policy::Policy;
use crate::services::decisions::is_ready;
use crate::services::owner::Filter;
use crate::services::owner::{Owner, OwnerError, Runs};

/// How many entries a window holds on each side of its centre.
const ENTRIES_EACH_WAY: u32 = 200;
/// How many of the ledger's latest traces are verified.
const LATEST_TRACES: u32 = 1000;

/// Which entries the owner is looking at.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Listing {
    pub filter: Filter,
    /// The entry to centre the window on, or `None` for the newest entries.
    pub around: Option<EntryId>,
}

/// A window on the ledger, so that its size does not matter.
#[derive(Debug, Default)]
pub struct Window {
    /// Newest first.
    pub entries: Vec<Entry>,
    pub has_newer: bool,
    pub has_older: bool,
    pub voided: Vec<EntryId>,
    pub last_calls: Vec<(Host, Time)>,
}

impl Window {
    pub fn read(owner: &Owner, listing: &Listing, tree: &Path) -> Result<Self, OwnerError> {
        let newer = match listing.around {
            Some(id) => {
                let filter = Filter {
                    after: Some(id),
                    ..listing.filter.clone()
                };
                owner.entries(&filter, ENTRIES_EACH_WAY)?
            }
            None => Vec::new(),
        };
        let filter = Filter {
            before: listing.around.map(|id| EntryId(id.0 + 1)),
            ..listing.filter.clone()
        };
        let older = owner.entries(&filter, ENTRIES_EACH_WAY)?;
        let voided = owner.voided_entries()?;
        let mut last_calls = Vec::new();
        for &host in Host::ALL {
            if let Some(time) = owner.last_call(host.name(), tree)? {
                last_calls.push((host, time));
            }
        }
        Ok(Self {
            has_newer: newer.len() == ENTRIES_EACH_WAY as usize,
            has_older: older.len() == ENTRIES_EACH_WAY as usize,
            entries: newer.into_iter().rev().chain(older).collect(),
            voided,
            last_calls,
        })
    }
}

/// Traces, and perhaps their card.
pub type TraceFiles = (PathBuf, Option<PathBuf>);

/// What the Scores pane shows.
pub struct Scoring {
    pub runs: Runs,
    pub card: Scorecard,
    pub trend: Vec<(Time, f64)>,
    /// Why the results could not be read.
    pub fault: Option<String>,
    pub findings: Findings,
}

/// The result of verifying traces against their cards.
#[derive(Default)]
pub struct Findings {
    pub source: String,
    pub traces: usize,
    pub failed: Vec<Verification>,
    /// What could not be read.
    pub faults: Vec<String>,
    pub drift: Option<Drift>,
}

impl Scoring {
    pub fn read(
        owner: &Owner,
        project: &Path,
        file: &RulesFile,
        policy: &Policy,
        traces: Option<&TraceFiles>,
    ) -> Self {
        let (runs, fault) = match owner.runs(project, file, policy) {
            Ok(runs) => (runs, None),
            Err(error) => (Runs::default(), Some(error.to_string())),
        };
        let mut findings = match Findings::read(owner, file, policy, traces) {
            Ok(findings) => findings,
            Err(error) => Findings {
                faults: vec![error.to_string()],
                ..Findings::default()
            },
        };
        findings.source = match traces {
            Some((path, _)) => last_part(path).into(),
            None => "the ledger".into(),
        };
        Self {
            card: Scorecard::of(&runs.results, policy),
            trend: trend(&runs.results, policy),
            runs,
            fault,
            findings,
        }
    }
}

impl Findings {
    fn read(
        owner: &Owner,
        file: &RulesFile,
        policy: &Policy,
        files: Option<&TraceFiles>,
    ) -> Result<Self, OwnerError> {
        let identity = owner.home.read_config()?.identity();
        let Some((traces_path, card_path)) = files else {
            let ledger = owner.traces(file, &identity, &Filter::default(), LATEST_TRACES)?;
            let cards: Vec<_> = ledger.cards.values().flat_map(Card::read).collect();
            return Ok(Self::verify(
                &cards,
                ledger.traces.into_iter().map(Trace::read),
            ));
        };
        let card = match card_path {
            Some(path) => read_card(path)?.with_rules().map_err(refused)?,
            None => {
                let export = Export {
                    policy,
                    identity: &identity,
                };
                Card::read(&export.card(Shape::Legacy)).map_err(refused)?
            }
        };
        let traces = map_traces(traces_path, |name, trace| {
            trace.map_err(|error| format!("{name}: {error}"))
        })?;
        Ok(Self::verify(&[card], traces))
    }

    fn verify<E: ToString>(
        cards: &[Card],
        parsed: impl IntoIterator<Item = Result<Trace, E>>,
    ) -> Self {
        let mut findings = Self::default();
        let mut traces = Vec::new();
        for trace in parsed {
            match trace {
                Ok(trace) => traces.push(trace),
                Err(error) => findings.faults.push(error.to_string()),
            }
        }
        findings.traces = traces.len() + findings.faults.len();
        findings.failed = traces
            .iter()
            .filter_map(|trace| Some(aap::verify(card_for(cards, trace)?, trace, Utc::now())))
            .filter(|result| !result.verified)
            .collect();
        if let Some(latest) = traces.last()
            && let Some(card) = card_for(cards, latest)
        {
            findings.drift = aap::drift(card, &traces, Thresholds::default(), Utc::now()).ok();
        }
        // The unreadable traces may be the ones that drifted, so the rest cannot prove that none did.
        if !findings.faults.is_empty()
            && let Some(drift) = &mut findings.drift
        {
            drift.cannot_judge = Some("some traces cannot be read".into());
        }
        findings
    }
}

/// What the Decisions pane shows.
#[derive(Debug, Default)]
pub struct Decided {
    pub decisions: Vec<Decision>,
    pub impact: Impact,
    pub has_judge: bool,
}

impl Decided {
    pub fn read(owner: &Owner, project: &Path) -> Result<Self, OwnerError> {
        let has_judge = is_ready(&owner.home, &owner.home.read_config()?.judge);
        Ok(Self {
            decisions: owner.recorded_decisions(project)?,
            impact: owner.impact(project, 90, Utc::now())?,
            has_judge,
        })
    }
}

/// The card that the trace names, or else the first one.
fn card_for<'a>(cards: &'a [Card], trace: &Trace) -> Option<&'a Card> {
    cards
        .iter()
        .find(|card| trace.card_id.as_ref() == Some(&card.card_id))
        .or(cards.first())
}
