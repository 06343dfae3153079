//! Collects what a judge found in each part, and turns it into the specification's response.
//!
//! It must never answer `aligned` or `no-context` while any doubt is recorded.

use std::collections::HashSet;
use std::path::Path;

use url::Url;

use super::retrieve::Candidate;
use crate::base::{count, on_one_line};
use crate::records::{
    CheckOutcome, CheckStatus, Conflict, ConflictSeverity, Decision, DecisionStatus, Doubt,
    Relevant, mask_secrets,
};

/// From this confidence on, a conflict is critical.
const CRITICAL: f32 = 0.8;
/// How many of the nearest decisions a response lists, besides those in conflict.
const MAX_LISTED: usize = 24;
const MAX_QUOTE_CHARS: usize = 300;

/// Why something went unchecked.
#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub doubt: Doubt,
    /// A whole sentence for the user.
    pub message: String,
}

impl Failure {
    pub fn new(doubt: Doubt, message: impl Into<String>) -> Self {
        Self {
            doubt,
            message: message.into(),
        }
    }
}

struct ScoredConflict {
    confidence: f32,
    conflict: Conflict,
}

/// Everything learned so far about one proposal.
pub struct Findings<'a> {
    decisions: &'a [Decision],
    /// The working tree, where the decisions' files are.
    tree: &'a Path,
    /// A sentence for the end of the message.
    pub caveat: Option<String>,
    nearest: Vec<Relevant>,
    conflicts: Vec<ScoredConflict>,
    failures: Vec<Failure>,
    /// Whether some decision bears on the proposal and agrees with it.
    pub is_related: bool,
    /// The lowest confidence with which any decision was cleared.
    confidence: f32,
}

struct Conclusion {
    status: CheckStatus,
    confidence: f32,
    message: String,
}

impl<'a> Findings<'a> {
    pub fn new(decisions: &'a [Decision], tree: &'a Path) -> Self {
        Self {
            tree,
            caveat: None,
            decisions,
            nearest: Vec::new(),
            conflicts: Vec::new(),
            failures: Vec::new(),
            is_related: false,
            confidence: 1.0,
        }
    }

    pub fn note_nearest(&mut self, candidates: &[Candidate<'_>]) {
        for candidate in candidates {
            let decision = candidate.decision;
            let similarity = (candidate.similarity * 1000.0).round() / 1000.0;
            match self
                .nearest
                .iter_mut()
                .find(|known| known.decision.id == decision.id)
            {
                Some(known) => known.similarity = known.similarity.max(similarity),
                None => self.nearest.push(relevant(decision, similarity, self.tree)),
            }
        }
    }

    pub fn note_conflict(
        &mut self,
        decision: &Decision,
        confidence: f32,
        reason: String,
        quote: &str,
    ) {
        let severity = if confidence >= CRITICAL {
            ConflictSeverity::Critical
        } else {
            ConflictSeverity::Warning
        };
        let conflict = Conflict {
            decision_id: decision.id.clone(),
            title: decision.title.clone(),
            reason,
            quote: on_one_line(&mask_secrets(quote), MAX_QUOTE_CHARS),
            severity,
            suggested_resolution: format!(
                "Change the proposal, or ask the owner to revisit {}",
                decision.id
            ),
        };
        self.conflicts.push(ScoredConflict {
            confidence,
            conflict,
        });
    }

    /// Notes that a judge found no conflict with one decision.
    pub fn note_cleared(&mut self, confidence: f32) {
        self.confidence = self.confidence.min(confidence);
    }

    pub fn note_failure(&mut self, failure: Failure) {
        self.failures.push(failure);
    }

    pub fn note_doubt(&mut self, doubt: Doubt, message: impl Into<String>) {
        self.note_failure(Failure::new(doubt, message));
    }

    pub fn outcome(mut self) -> CheckOutcome {
        self.rank();
        let mut warnings = self.overridden_warnings();
        if let Some(caveat) = &self.caveat {
            warnings += &format!(" {caveat}");
        }
        let Conclusion {
            status,
            confidence,
            message,
        } = self.conclude();
        let reason = match self.worst_failure().map(|failure| failure.doubt) {
            Some(Doubt::Uncertain) if status != CheckStatus::Unknown => None,
            // A reason is given beside a conflict too, so that nobody takes its list for complete.
            doubt => doubt,
        };
        if status == CheckStatus::NoContext {
            self.nearest.clear();
        }
        CheckOutcome {
            status,
            reason,
            confidence: (confidence * 100.0).round() / 100.0,
            relevant_decisions: self.nearest,
            conflicts: self
                .conflicts
                .into_iter()
                .map(|scored| scored.conflict)
                .collect(),
            check_event_id: None,
            message: message + &warnings,
        }
    }

    /// Keeps the surest conflict with each decision, and the nearest decisions, best first.
    fn rank(&mut self) {
        self.conflicts
            .sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        let mut in_conflict = HashSet::new();
        self.conflicts
            .retain(|scored| in_conflict.insert(scored.conflict.decision_id.clone()));

        self.nearest
            .sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        let mut farther = self.nearest.split_off(MAX_LISTED.min(self.nearest.len()));
        farther.retain(|relevant| in_conflict.contains(&relevant.decision.id));
        self.nearest.append(&mut farther);
    }

    fn worst_failure(&self) -> Option<&Failure> {
        self.failures.iter().min_by_key(|failure| failure.doubt)
    }

    fn conclude(&self) -> Conclusion {
        if let Some(surest) = self.conflicts.first() {
            let decisions = count(self.conflicts.len(), "decision");
            return Conclusion {
                status: CheckStatus::Conflicting,
                confidence: surest.confidence,
                message: format!("This conflicts with {decisions}. Stop, and ask the owner."),
            };
        }
        if let Some(failure) = self.worst_failure() {
            return Conclusion {
                status: CheckStatus::Unknown,
                confidence: 0.0,
                message: CheckOutcome::unknown(Doubt::Error, &failure.message).message,
            };
        }
        let is_near_overridden = self
            .nearest
            .iter()
            .any(|relevant| relevant.decision.is_overridden());
        let (status, message) = if self.decisions.is_empty() {
            (
                CheckStatus::NoContext,
                "No decisions are recorded for this project.",
            )
        } else if self.is_related || is_near_overridden {
            (
                CheckStatus::Aligned,
                "No conflict was found with the decisions that bear on this.",
            )
        } else {
            (
                CheckStatus::NoContext,
                "No recorded decision was found to bear on this.",
            )
        };
        Conclusion {
            status,
            confidence: self.confidence,
            message: message.into(),
        }
    }

    /// A sentence for each overridden decision that the proposal is near.
    fn overridden_warnings(&self) -> String {
        let mut warnings = String::new();
        for Relevant { decision, .. } in &self.nearest {
            if decision.is_overridden() {
                let successor = decision
                    .superseded_by
                    .as_deref()
                    .unwrap_or("a later decision");
                warnings += &format!(
                    " It is near {}, which {successor} overrode: agreeing with that proves nothing.",
                    decision.id
                );
            }
        }
        warnings
    }
}

fn relevant(decision: &Decision, similarity: f32, tree: &Path) -> Relevant {
    let mut decision = decision.clone();
    // That is the specification's word for one that a later decision overrode.
    if decision.is_overridden() {
        decision.status = DecisionStatus::Conflicted;
    }
    let source = decision.url.as_deref().unwrap_or_default();
    let file = Some(tree.join(source)).filter(|file| file.is_file());
    let decision_url = match file.and_then(|file| Url::from_file_path(file).ok()) {
        Some(url) => url.into(),
        None => format!("alignment://decisions/{}", decision.id),
    };
    Relevant {
        cite: forge_reference(source).unwrap_or_else(|| decision.id.clone()),
        decision_url,
        decision,
        similarity,
    }
}

/// Turns the link of a pull request or an issue into `api#12`.
fn forge_reference(link: &str) -> Option<String> {
    let url = Url::parse(link).ok()?;
    let names: Vec<_> = url
        .path_segments()?
        .filter(|name| !["", "-"].contains(name))
        .collect();
    match names.as_slice() {
        [.., repository, "pull" | "issues" | "merge_requests", number] => {
            Some(format!("{repository}#{number}"))
        }
        _ => None,
    }
}
