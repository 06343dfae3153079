//! Judges the calls that agents made before any hook was connected, as the hosts' transcripts have them.
//!
//! Nothing is run, copied or written to the ledger. The disk is today's, so a file that has gone since counts as one
//! that could be lost, and any loss that names its paths is taken for undoable.

mod disk;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use self::disk::PastDisk;
use super::gate::tag;
use super::owner::{Owner, OwnerError};
use crate::base::{count, cut, thousands};
use crate::platform::project::{Tree, resolve};
use crate::records::{Caller, MaskedCall, Origin, PastCall, Time, mask_tagged};
use crate::rules::compare::Recorded;
use crate::rules::house::{Suggestion, suggestions};
use crate::rules::in_force::{InForce, ParsedLayer, SpendTotals};
use crate::rules::policy::{Action, Step, Verdict};
use crate::tagger::Call;

const MAX_LABEL_CHARS: usize = 200;
/// Suggestions come from this many distinct calls that asked, which bounds the memory.
const MAX_DISTINCT: usize = 5000;
/// Each batch holds the store only briefly, so that agents can go on meanwhile.
const IMPORT_BATCH: usize = 1000;

/// A call as a transcript has it.
pub struct TranscriptCall {
    pub id: String,
    pub agent: String,
    pub task: String,
    pub at: Time,
    /// Where its session began, and where it ran. None if the transcript does not say.
    pub start: Option<PathBuf>,
    pub directory: Option<PathBuf>,
    pub branch: Option<String>,
    pub call: Call,
    pub was_refused: bool,
}

/// What the rules would have done.
#[derive(Debug, Default, Serialize)]
pub struct Findings {
    pub calls: usize,
    pub allowed: usize,
    pub asked: usize,
    pub blocked: usize,
    /// How many lines of the transcripts could not be read.
    pub skipped: usize,
    /// How many calls were new to the store.
    pub imported: usize,
    pub entries: Vec<JudgedCall>,
    pub suggestions: Vec<Suggestion>,
}

#[derive(Debug, Serialize)]
pub struct JudgedCall {
    /// Masked, and cut short.
    pub label: String,
    pub verdict: Verdict,
    pub agent: String,
    pub at: Time,
}

impl Findings {
    /// `Of your last 3,412 calls, these rules would have asked about 41 and blocked 2.`
    pub fn headline(&self) -> String {
        format!(
            "Of your last {}, these rules would have asked about {} and blocked {}",
            count(self.calls, "call"),
            thousands(self.asked),
            thousands(self.blocked)
        )
    }

    /// The calls that were not simply allowed, each once with how often it came. Blocked ones are first, and then the
    /// most frequent.
    pub fn interruptions(&self) -> Vec<(&JudgedCall, usize)> {
        let mut by_label: HashMap<&str, (&JudgedCall, usize)> = HashMap::new();
        for entry in self
            .entries
            .iter()
            .filter(|entry| entry.verdict != Verdict::Allowed)
        {
            by_label.entry(&entry.label).or_insert((entry, 0)).1 += 1;
        }
        let mut calls: Vec<_> = by_label.into_values().collect();
        calls.sort_by_key(|(entry, times)| {
            (std::cmp::Reverse((entry.verdict, *times)), &entry.label)
        });
        calls
    }
}

/// One run over some transcripts.
pub struct Hindsight<'a> {
    owner: &'a Owner,
    tree: Tree,
    version: Arc<ParsedLayer>,
    rules: InForce,
    disk: PastDisk,
    /// What waits to be stored. None unless the calls are to be imported.
    to_import: Option<Vec<PastCall>>,
    /// The calls that asked or were refused, by their steps.
    notable: HashMap<Step, Recorded>,
    findings: Findings,
}

impl<'a> Hindsight<'a> {
    /// `version` is judged as if it were accepted, together with the `others` that apply in that working tree.
    pub fn new(owner: &'a Owner, tree: Tree, version: Arc<ParsedLayer>, others: &InForce) -> Self {
        Self {
            owner,
            rules: others.with_draft(&version),
            disk: PastDisk::new(&tree),
            tree,
            version,
            to_import: None,
            notable: HashMap::new(),
            findings: Findings::default(),
        }
    }

    /// Also keeps the calls, for replay and suggestions.
    pub fn importing(self) -> Self {
        Self {
            to_import: Some(Vec::new()),
            ..self
        }
    }

    pub fn note_skipped(&mut self, lines: usize) {
        self.findings.skipped += lines;
    }

    pub fn judge(&mut self, past: TranscriptCall) -> Result<(), OwnerError> {
        let action = self.action_of(&past);
        let judgement = self.rules.judge(&action.step, &SpendTotals::default());
        let verdict = judgement.blocking_forbidden(&action.tags).verdict;
        let findings = &mut self.findings;
        findings.calls += 1;
        match verdict {
            Verdict::Allowed => findings.allowed += 1,
            Verdict::NeedsApproval => findings.asked += 1,
            Verdict::Blocked => findings.blocked += 1,
        }

        let masked = mask_tagged(&action.label, &action.tags);
        let label = cut(&masked, MAX_LABEL_CHARS).into_owned();
        findings.entries.push(JudgedCall {
            label: label.clone(),
            verdict,
            agent: past.agent.clone(),
            at: past.at,
        });
        let is_notable = verdict == Verdict::NeedsApproval || past.was_refused;
        if !is_notable && self.to_import.is_none() {
            return Ok(());
        }
        let text = MaskedCall {
            plain: &action.label,
            masked: &masked,
        };
        let call = text.facts_for_the_record(&action.step.call);
        let action = Action::new(
            label,
            Step {
                call,
                ..action.step
            },
        );
        if is_notable {
            self.note(&action, past.was_refused);
        }
        self.import(past, action)
    }

    fn action_of(&mut self, past: &TranscriptCall) -> Action {
        let start = past
            .start
            .as_deref()
            .map_or_else(|| self.tree.root.clone(), resolve);
        // A worktree may be gone by now, and a transcript may come from another machine.
        let tree = self.disk.enter(&start, past.branch.as_deref());
        let caller = Caller {
            agent: past.agent.clone(),
            subagent: None,
            task: None,
            directory: past.directory.as_deref().map_or(start, resolve),
            origin: Origin::Hook,
        };
        let mut tagged = tag(
            &past.call,
            &caller,
            &tree,
            &self.rules,
            &self.owner.home,
            &self.disk,
        );
        tagged.assume_a_copy();
        tagged.action
    }

    fn note(&mut self, action: &Action, was_refused: bool) {
        // A no must never be dropped, or a rule that lets that call through could be suggested.
        if self.notable.len() >= MAX_DISTINCT
            && !was_refused
            && !self.notable.contains_key(&action.step)
        {
            return;
        }
        let known = self.notable.entry(action.step.clone());
        let recorded = known.or_insert_with(|| Recorded::new(action.clone()));
        recorded.times += 1;
        if was_refused {
            recorded.noes += 1;
        } else {
            recorded.yeses += 1;
        }
    }

    fn import(&mut self, past: TranscriptCall, action: Action) -> Result<(), OwnerError> {
        let Some(batch) = &mut self.to_import else {
            return Ok(());
        };
        batch.push(PastCall {
            id: format!("{} {} {}", past.agent, past.task, past.id),
            agent: past.agent,
            task: past.task,
            at: past.at,
            action,
            was_refused: past.was_refused,
        });
        if batch.len() >= IMPORT_BATCH {
            self.store_batch()?;
        }
        Ok(())
    }

    fn store_batch(&mut self) -> Result<(), OwnerError> {
        if let Some(batch) = &mut self.to_import {
            self.findings.imported += self.owner.import_calls(&self.tree.main, batch)?;
            batch.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Findings, OwnerError> {
        self.store_batch()?;
        let mut history: Vec<Recorded> = self.notable.into_values().collect();
        history.sort_by(|first, second| first.action.label.cmp(&second.action.label));
        self.findings.suggestions = suggestions(&history, &self.version);
        Ok(self.findings)
    }
}
