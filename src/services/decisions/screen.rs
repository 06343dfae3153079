//! The embedded judge. It is a screen: between its two lines it says unknown, and it never clears code.
//!
//! `docs/decisions.md` says how the figures here were chosen, and `cargo bench -- decisions` measures them.

use std::sync::Arc;

use super::models::{self, Nli};
use super::retrieve::Candidate;
use super::setup;
use super::split::Part;
use super::verdict::{Failure, Findings};
use crate::platform::project::{Home, JudgeConfig};
use crate::platform::store::Store;
use crate::records::{DecisionStatus, Doubt};

/// A score under the first passes, and one from the second is a conflict.
const PASS: f32 = 3.75;
const CONFLICT: f32 = 7.0;
/// What a similarity of one adds to a score.
const NEARNESS: f32 = 5.0;
/// Under this similarity, the model finds contradictions that are not there.
const OFF_TOPIC: f32 = 0.1;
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
    /// Whether the lines were drawn for these very models.
    is_measured: bool,
    store: &'a Store,
}

/// A decision, in the two forms that the model reads.
struct Wording<'a> {
    whole: String,
    first_sentence: &'a str,
}

impl<'a> Wording<'a> {
    fn of(candidate: &'a Candidate<'_>) -> Self {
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

/// It rises with the score, and is no probability.
fn confidence_of_conflict(score: f32) -> f32 {
    1.0 / (1.0 + ((PASS.midpoint(CONFLICT) - score) / 2.5).exp())
}

fn is_in_another_script(text: &str) -> bool {
    let (latin, other): (Vec<_>, Vec<_>) = text
        .chars()
        .filter(|c| c.is_alphabetic())
        .partition(|c| *c < '\u{250}');
    other.len() * 4 > latin.len()
}

impl<'a> Screen<'a> {
    pub fn open(home: &Home, config: &JudgeConfig, store: &'a Store) -> Result<Self, Failure> {
        Ok(Self {
            model: models::judge(home, config)?,
            is_measured: setup::is_measured(home, config),
            store,
        })
    }

    pub fn judge(
        &self,
        part: &Part,
        candidates: &[Candidate<'_>],
        findings: &mut Findings<'_>,
    ) -> Result<(), Failure> {
        let is_judged = |one: &&Candidate<'_>| {
            one.decision.status == DecisionStatus::Active && one.similarity >= OFF_TOPIC
        };
        let judged: Vec<_> = candidates.iter().filter(is_judged).collect();
        let wordings: Vec<_> = judged.iter().map(|one| Wording::of(one)).collect();
        let pairs: Vec<_> = wordings
            .iter()
            .flat_map(|wording| wording.pairs(&part.text))
            .collect();
        for ((one, wording), odds) in judged
            .iter()
            .zip(&wordings)
            .zip(self.model.contradictions(&pairs)?.chunks(2))
        {
            let score = mean(odds) - self.baseline(wording)? + NEARNESS * one.similarity;
            let confidence = confidence_of_conflict(score);
            if score < PASS {
                findings.is_related |= one.similarity >= RELATED;
                findings.confidence = findings.confidence.min(1.0 - confidence);
            } else if score >= CONFLICT {
                findings.conflict(
                    one.decision,
                    confidence,
                    format!("It seems to go against: {}", one.statement),
                );
            } else {
                let why = format!(
                    "The screen cannot tell whether it goes against {}.",
                    one.decision.id
                );
                findings.doubts.push(Failure(Doubt::Uncertain, why));
            }
        }
        let is_foreign = candidates
            .iter()
            .map(|one| &one.statement)
            .chain([&part.text])
            .any(|text| is_in_another_script(text));
        let limits = [
            (
                part.is_code,
                Doubt::CodeDiff,
                "The screen never clears code: that takes an endpoint as the judge.",
            ),
            (
                is_foreign,
                Doubt::Uncertain,
                "The screen reads only English.",
            ),
            (
                !self.is_measured,
                Doubt::UnvettedModel,
                "These models were never measured, so they cannot clear it.",
            ),
        ];
        let reached = limits.into_iter().filter(|(applies, ..)| *applies);
        findings
            .doubts
            .extend(reached.map(|(_, doubt, why)| Failure(doubt, why.into())));
        Ok(())
    }

    fn baseline(&self, wording: &Wording<'_>) -> Result<f32, Failure> {
        let pairs: Vec<_> = CHORES
            .iter()
            .flat_map(|chore| wording.pairs(chore))
            .collect();
        let odds = models::remembered(self.store, &self.model.name, &wording.whole, || {
            self.model.contradictions(&pairs)
        });
        Ok(mean(&odds?))
    }
}
