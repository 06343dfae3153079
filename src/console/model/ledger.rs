//! What the console reads from the ledger, in the background.

use std::path::{Path, PathBuf};

use chrono::Utc;

use crate::base::{Keyword, last_part};
use crate::hosts::Host;
use crate::platform::project::{RulesFile, map_traces, read_card};
use crate::records::aap::{self, Card, Drift, Export, Shape, Thresholds, Trace, Verification};
use crate::records::score::{Scorecard, trend};
use crate::records::{Decision, Entry, EntryId, Impact, Time};
use crate::rules::policy::Policy;
use crate::services::decisions::is_ready;
use crate::services::owner::Filter;
use crate::services::owner::{Owner, OwnerError, Runs};

/// Which entries the owner is looking at.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Listing {
    pub filter: Filter,
    /// None is the newest.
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
    pub fn read(
        owner: &Owner,
        Listing { filter, around }: &Listing,
        tree: &Path,
    ) -> Result<Self, OwnerError> {
        const EACH_WAY: u32 = 200;
        let newer = around
            .map(|id| {
                owner.entries(
                    &Filter {
                        after: Some(id),
                        ..filter.clone()
                    },
                    EACH_WAY,
                )
            })
            .transpose()?
            .unwrap_or_default();
        let older = owner.entries(
            &Filter {
                before: around.map(|id| EntryId(id.0 + 1)),
                ..filter.clone()
            },
            EACH_WAY,
        )?;
        let last_call = |host: &Host| {
            owner
                .last_call(host.name(), tree)
                .map(|at| Some((*host, at?)))
                .transpose()
        };
        Ok(Self {
            has_newer: newer.len() == EACH_WAY as usize,
            has_older: older.len() == EACH_WAY as usize,
            entries: newer.into_iter().rev().chain(older).collect(),
            voided: owner.voided_entries()?,
            last_calls: Host::ALL
                .iter()
                .filter_map(last_call)
                .collect::<Result<_, _>>()?,
        })
    }
}

/// Traces, and perhaps their card.
pub type TraceFiles = (PathBuf, Option<PathBuf>);

pub struct Scoring {
    pub runs: Runs,
    pub card: Scorecard,
    pub trend: Vec<(Time, f64)>,
    /// Why the results could not be read.
    pub fault: Option<String>,
    pub findings: Findings,
}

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
        let (runs, fault) = owner.runs(project, file, policy).map_or_else(
            |why| (Runs::default(), Some(why.to_string())),
            |runs| (runs, None),
        );
        let mut findings = Findings {
            source: traces.map_or("the ledger".into(), |(path, _)| last_part(path).into()),
            ..Findings::default()
        };
        let read = findings.read(owner, file, policy, traces);
        findings
            .faults
            .extend(read.err().map(|why| why.to_string()));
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
        &mut self,
        owner: &Owner,
        file: &RulesFile,
        policy: &Policy,
        files: Option<&TraceFiles>,
    ) -> Result<(), OwnerError> {
        const LATEST: u32 = 1000;
        let identity = owner.home.read_config()?.identity();
        let own = || {
            Card::read(
                &Export {
                    policy,
                    identity: &identity,
                }
                .card(Shape::Legacy),
            )
            .map_err(|error| OwnerError::Refused(error.to_string()))
        };
        let (cards, read) = match files {
            Some((traces, card)) => {
                let card = card.as_ref().map_or_else(own, |path| {
                    read_card(path)?
                        .with_rules()
                        .map_err(|error| OwnerError::Refused(error.to_string()))
                })?;
                (
                    vec![card],
                    map_traces(traces, |name, trace| {
                        trace.map_err(|why| format!("{name}: {why}"))
                    })?,
                )
            }
            None => {
                let ledger = owner.traces(file, &identity, &Filter::default(), LATEST)?;
                (
                    ledger.cards.values().flat_map(Card::read).collect(),
                    ledger
                        .traces
                        .into_iter()
                        .map(|json| Trace::read(json).map_err(|error| error.to_string()))
                        .collect(),
                )
            }
        };
        let traces: Vec<_> = read
            .into_iter()
            .filter_map(|trace| trace.map_err(|why| self.faults.push(why)).ok())
            .collect();
        let card_of = |trace: &Trace| {
            cards
                .iter()
                .find(|card| trace.card_id.as_ref() == Some(&card.card_id))
                .or(cards.first())
        };
        self.failed = traces
            .iter()
            .filter_map(|trace| Some(aap::verify(card_of(trace)?, trace, Utc::now())))
            .filter(|result| !result.verified)
            .collect();
        self.drift = traces
            .last()
            .and_then(card_of)
            .and_then(|card| aap::drift(card, &traces, Thresholds::default(), Utc::now()).ok());
        if let Some(drift) = self.drift.as_mut().filter(|_| !self.faults.is_empty()) {
            drift.cannot_judge = Some("some traces cannot be read".into());
        }
        self.traces = traces.len() + self.faults.len();
        Ok(())
    }
}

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
