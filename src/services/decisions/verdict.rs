//! From what a judge found in each part to the specification's response.

use super::retrieve::Candidate;
use crate::base::{count, join};
use crate::records::{
    CheckOutcome, CheckStatus, Conflict, ConflictSeverity, Decision, Doubt, Relevant,
};

const CRITICAL: f32 = 0.8;
const LISTED: usize = 24;

/// Why something went unchecked, as a sentence.
#[derive(Debug, Clone, PartialEq)]
pub struct Failure(pub Doubt, pub String);

pub struct Findings<'a> {
    decisions: &'a [Decision],
    nearest: Vec<Relevant>,
    conflicts: Vec<(f32, Conflict)>,
    pub doubts: Vec<Failure>,
    /// Whether some decision bears on the proposal and agrees with it.
    pub is_related: bool,
    /// The least that any clearing was sure of.
    pub confidence: f32,
}

impl<'a> Findings<'a> {
    pub fn new(decisions: &'a [Decision]) -> Self {
        Self {
            decisions,
            nearest: Vec::new(),
            conflicts: Vec::new(),
            doubts: Vec::new(),
            is_related: false,
            confidence: 1.0,
        }
    }

    pub fn note_nearest(&mut self, candidates: &[Candidate<'_>]) {
        for Candidate {
            decision,
            similarity,
            ..
        } in candidates
        {
            let similarity = (similarity * 1000.0).round() / 1000.0;
            match self
                .nearest
                .iter_mut()
                .find(|known| known.decision.id == decision.id)
            {
                Some(known) => known.similarity = known.similarity.max(similarity),
                None => self.nearest.push(Relevant {
                    decision: (*decision).clone(),
                    similarity,
                    cite: decision.url.clone().unwrap_or_else(|| decision.id.clone()),
                }),
            }
        }
    }

    pub fn conflict(&mut self, decision: &Decision, confidence: f32, reason: String) {
        let severity = if confidence >= CRITICAL {
            ConflictSeverity::Critical
        } else {
            ConflictSeverity::Warning
        };
        let suggested_resolution = format!(
            "Change the proposal, or ask the owner to revisit {}",
            decision.id
        );
        self.conflicts.push((
            confidence,
            Conflict {
                decision_id: decision.id.clone(),
                title: decision.title.clone(),
                reason,
                severity,
                suggested_resolution,
            },
        ));
    }

    pub fn outcome(mut self) -> CheckOutcome {
        self.conflicts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut seen = std::collections::HashSet::new();
        self.conflicts
            .retain(|(_, conflict)| seen.insert(conflict.decision_id.clone()));
        self.nearest
            .sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        let mut rank = 0..;
        self.nearest
            .retain(|one| rank.next() < Some(LISTED) || seen.contains(&one.decision.id));
        let stale = self
            .nearest
            .iter()
            .filter(|one| one.decision.is_overridden())
            .map(|one| {
                let by = one
                    .decision
                    .superseded_by
                    .as_ref()
                    .map_or("a later decision".into(), Clone::clone);
                format!(
                    " It is near {}, which {by} overrode: agreeing with that proves nothing.",
                    one.decision.id
                )
            });
        let stale = join(stale, "");
        let doubt = self.doubts.iter().min_by_key(|doubt| doubt.0);
        let (status, confidence, message) = match (self.conflicts.first(), doubt) {
            (Some((confidence, _)), _) => (
                CheckStatus::Conflicting,
                *confidence,
                format!(
                    "This conflicts with {}. Stop, and ask the owner.",
                    count(self.conflicts.len(), "decision")
                ),
            ),
            (None, Some(Failure(_, why))) => (
                CheckStatus::Unknown,
                0.0,
                CheckOutcome::unknown(Doubt::Error, why).message,
            ),
            _ if self.decisions.is_empty() => (
                CheckStatus::NoContext,
                1.0,
                "No decisions are recorded for this project.".into(),
            ),
            _ if self.is_related || !stale.is_empty() => (
                CheckStatus::Aligned,
                self.confidence,
                "No conflict was found with the decisions that bear on this.".into(),
            ),
            _ => (
                CheckStatus::NoContext,
                self.confidence,
                "No recorded decision was found to bear on this.".into(),
            ),
        };
        CheckOutcome {
            status,
            // Beside a conflict too, so that nobody takes its list for complete.
            reason: doubt
                .map(|doubt| doubt.0)
                .filter(|doubt| status == CheckStatus::Unknown || *doubt != Doubt::Uncertain),
            confidence: (confidence * 100.0).round() / 100.0,
            relevant_decisions: if status == CheckStatus::NoContext {
                Vec::new()
            } else {
                self.nearest
            },
            conflicts: self
                .conflicts
                .into_iter()
                .map(|(_, conflict)| conflict)
                .collect(),
            check_event_id: None,
            message: message + &stale,
        }
    }
}
