//! The embedded judge. It scores a part against each candidate, and answers `unknown` for a score between
//! `PASS` and `CONFLICT`. It must never clear code, or clear anything with models that were not measured.
//!
//! `docs/decisions.md` says how the figures here were chosen, and `cargo bench -- decisions` measures them.

use std::sync::Arc;

use super::models::{self, Embedder, Nli};
use super::retrieve::Candidate;
use super::split::Part;
use super::verdict::{Failure, Findings};
use crate::platform::project::{Home, JudgeConfig};
use crate::platform::store::Store;
use crate::records::{DecisionStatus, Doubt};

/// A score under this passes.
const PASS: f32 = 3.75;
/// A score from this on is a conflict.
const CONFLICT: f32 = 7.0;
/// What a similarity of one adds to a score.
const NEARNESS: f32 = 5.0;
/// Under this similarity, the model finds contradictions that are not there.
const OFF_TOPIC: f32 = 0.1;
/// From this similarity on, a decision bears on the proposal.
const RELATED: f32 = 0.3;

/// Some decisions seem to contradict anything. What these get against one is taken off its scores.
const CHORES: [&str; 4] = [
    "Fix a typo in a comment",
    "Rename a local variable",
    "Update the screenshots in the user guide",
    "Tidy the indentation of a helper function",
];

pub struct Screen<'a> {
    model: Arc<Nli>,
    /// Whether the thresholds were measured with these very models.
    is_measured: bool,
    store: &'a Store,
}

/// A decision, in the two forms that the model reads.
struct Wording<'a> {
    whole: String,
    first_sentence: &'a str,
}

impl<'a> Wording<'a> {
    fn new(candidate: &'a Candidate<'_>) -> Self {
        let first_sentence = candidate
            .statement
            .split_inclusive(". ")
            .next()
            .unwrap_or_default()
            .trim();
        Self {
            whole: format!("{}. {}", candidate.decision.title, candidate.statement),
            first_sentence,
        }
    }

    /// A premise and a hypothesis, each way round.
    fn pairs(&'a self, text: &'a str) -> [(&'a str, &'a str); 2] {
        [(&self.whole, text), (text, self.first_sentence)]
    }
}

fn mean(numbers: &[f32]) -> f32 {
    numbers.iter().sum::<f32>() / numbers.len() as f32
}

/// The confidence rises with the score, but is not a probability.
fn confidence_of_conflict(score: f32) -> f32 {
    1.0 / (1.0 + ((PASS.midpoint(CONFLICT) - score) / 2.5).exp())
}

/// Whether more than a fifth of the letters are not Latin.
fn is_in_another_script(text: &str) -> bool {
    let (latin, other): (Vec<_>, Vec<_>) = text
        .chars()
        .filter(|c| c.is_alphabetic())
        .partition(|c| *c < '\u{250}');
    other.len() * 4 > latin.len()
}

impl<'a> Screen<'a> {
    pub fn open(
        home: &Home,
        config: &JudgeConfig,
        store: &'a Store,
        embedder: &Embedder,
    ) -> Result<Self, Failure> {
        let model = models::judge(home, config)?;
        let is_measured = model.identity.is_measured && embedder.identity.is_measured;
        Ok(Self {
            model,
            is_measured,
            store,
        })
    }

    pub fn judge(
        &self,
        part: &Part,
        candidates: &[Candidate<'_>],
        findings: &mut Findings<'_>,
    ) -> Result<(), Failure> {
        let on_topic: Vec<_> = candidates
            .iter()
            .filter(|candidate| {
                candidate.decision.status == DecisionStatus::Active
                    && candidate.similarity >= OFF_TOPIC
            })
            .collect();
        let scores = self.scores(&part.text, &on_topic)?;
        for (candidate, score) in on_topic.into_iter().zip(scores) {
            note_score(part, candidate, score, findings);
        }
        self.note_limits(part, candidates, findings);
        Ok(())
    }

    /// How strongly the text goes against each candidate. The model reads all pairs in one batch.
    fn scores(&self, text: &str, candidates: &[&Candidate<'_>]) -> Result<Vec<f32>, Failure> {
        let wordings: Vec<_> = candidates
            .iter()
            .map(|candidate| Wording::new(candidate))
            .collect();
        let pairs: Vec<_> = wordings
            .iter()
            .flat_map(|wording| wording.pairs(text))
            .collect();
        let odds = self.model.contradictions(&pairs)?;
        let mut scores = Vec::new();
        for ((candidate, wording), both_ways) in
            candidates.iter().zip(&wordings).zip(odds.chunks(2))
        {
            scores
                .push(mean(both_ways) - self.baseline(wording)? + NEARNESS * candidate.similarity);
        }
        Ok(scores)
    }

    /// How strongly this decision seems to contradict harmless chores.
    fn baseline(&self, wording: &Wording<'_>) -> Result<f32, Failure> {
        let pairs: Vec<_> = CHORES
            .iter()
            .flat_map(|chore| wording.pairs(chore))
            .collect();
        let odds = models::memoized(self.store, &self.model.identity, &wording.whole, || {
            self.model.contradictions(&pairs)
        })?;
        Ok(mean(&odds))
    }

    /// Keeps a low score from passing a part in the cases for which the scores were never shown to hold.
    fn note_limits(&self, part: &Part, candidates: &[Candidate<'_>], findings: &mut Findings<'_>) {
        if part.is_code {
            findings.note_doubt(
                Doubt::CodeDiff,
                "The screen never clears code: that takes an endpoint as the judge.",
            );
        }
        if is_in_another_script(&part.text)
            || candidates
                .iter()
                .any(|candidate| is_in_another_script(&candidate.statement))
        {
            findings.note_doubt(Doubt::Uncertain, "The screen reads only English.");
        }
        if !self.is_measured {
            findings.note_doubt(
                Doubt::UnvettedModel,
                "These models were never measured, so they cannot clear it.",
            );
        }
    }
}

fn note_score(part: &Part, candidate: &Candidate<'_>, score: f32, findings: &mut Findings<'_>) {
    let confidence = confidence_of_conflict(score);
    if score < PASS {
        findings.is_related |= candidate.similarity >= RELATED;
        findings.note_cleared(1.0 - confidence);
    } else if score >= CONFLICT {
        let reason = format!("It seems to go against: {}", candidate.statement);
        findings.note_conflict(candidate.decision, confidence, reason, &part.text);
    } else {
        let message = format!(
            "The screen cannot tell whether it goes against {}.",
            candidate.decision.id
        );
        findings.note_doubt(Doubt::Uncertain, message);
    }
}
