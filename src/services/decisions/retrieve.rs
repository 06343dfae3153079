//! The decisions nearest to a part, by rank: a conflict is worded unlike what it violates, so a floor would lose it.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::models::{Embedder, remembered};
use super::split::{Part, pieces};
use super::verdict::Failure;
use crate::platform::project::JudgeConfig;
use crate::platform::store::Store;
use crate::records::{Decision, DecisionScope, DecisionStatus, Doubt};

/// Without an embedder, up to this many are all given to an endpoint.
const ALL_AT_ONCE: usize = 40;
/// An overridden decision is listed only if it is this near.
const STALE_MATCH: f32 = 0.3;

#[derive(Debug, Clone)]
pub struct Candidate<'a> {
    pub decision: &'a Decision,
    /// The nearest of its statements, since one record can hold several rules.
    pub statement: String,
    pub similarity: f32,
}

pub struct Candidates<'a> {
    /// The nearest first.
    pub listed: Vec<Candidate<'a>>,
    /// Set if the violated decision could well be missing.
    pub doubt: Option<Failure>,
}

pub struct Index<'a> {
    statements: Vec<(&'a Decision, String)>,
    /// With a vector for each statement. Without them, shared words stand in.
    vectors: Result<(Arc<Embedder>, Vec<Vec<f32>>), Failure>,
}

fn words(text: &str) -> HashSet<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() > 3)
        .map(|word| word.to_lowercase().chars().take(6).collect())
        .collect()
}

impl<'a> Index<'a> {
    pub fn new(
        decisions: &'a [Decision],
        embedder: Result<Arc<Embedder>, Failure>,
        store: &Store,
    ) -> Self {
        let of = |decision: &'a Decision| {
            let pieces = Some(pieces(&decision.summary)).filter(|pieces| !pieces.is_empty());
            pieces
                .unwrap_or_else(|| vec![decision.title.clone()])
                .into_iter()
                .map(move |statement| (decision, statement))
        };
        let statements: Vec<_> = decisions.iter().flat_map(of).collect();
        let vectors = embedder.and_then(|embedder| {
            let vector = |(decision, statement): &(&Decision, String)| {
                let text = format!("{}. {statement}", decision.title);
                remembered(store, &embedder.name, &text, || embedder.embed(&text))
            };
            Ok((
                embedder.clone(),
                statements.iter().map(vector).collect::<Result<_, _>>()?,
            ))
        });
        Self {
            statements,
            vectors,
        }
    }

    pub fn fault(&self) -> Option<Failure> {
        self.vectors.as_ref().err().cloned()
    }

    fn similarities(&self, text: &str) -> Result<Vec<f32>, Failure> {
        let Ok((embedder, vectors)) = &self.vectors else {
            let own = words(text);
            let shared = |other: HashSet<String>| {
                own.intersection(&other).count() as f32
                    / ((own.len() * other.len()).max(1) as f32).sqrt()
            };
            return Ok(self
                .statements
                .iter()
                .map(|(decision, statement)| {
                    shared(words(&format!("{} {statement}", decision.title)))
                })
                .collect());
        };
        let own = embedder.embed(text)?;
        Ok(vectors
            .iter()
            .map(|other| own.iter().zip(other).map(|(a, b)| a * b).sum())
            .collect())
    }

    /// Each part brings its own.
    pub fn candidates(
        &self,
        parts: &[Part],
        config: &JudgeConfig,
    ) -> Result<Candidates<'a>, Failure> {
        let active: HashSet<_> = self
            .statements
            .iter()
            .filter(|(one, _)| one.status == DecisionStatus::Active)
            .map(|(one, _)| &one.id)
            .collect();
        let is_blind = self.vectors.is_err() && config.url.is_some();
        let wanted = if is_blind {
            ALL_AT_ONCE
        } else {
            config.candidates.get().into()
        };
        let mut chosen = BTreeMap::<&str, Candidate<'a>>::new();
        for part in parts {
            let candidate =
                |((decision, statement), similarity): (&(&'a Decision, String), f32)| Candidate {
                    decision,
                    statement: statement.clone(),
                    similarity,
                };
            let mut ranked: Vec<_> = self
                .statements
                .iter()
                .zip(self.similarities(&part.text)?)
                .map(candidate)
                .collect();
            ranked.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
            let mut seen = HashSet::new();
            ranked.retain(|one| seen.insert(&one.decision.id));
            let floor = |one: &Candidate<'_>| {
                if one.decision.scope == DecisionScope::Team {
                    config.floor
                } else {
                    config.organisation_floor.or(config.floor)
                }
            };
            let is_over_floor = |one: &&Candidate<'_>| {
                is_blind || floor(one).is_none_or(|floor| one.similarity >= floor)
            };
            let nearest = ranked
                .iter()
                .filter(|one| active.contains(&one.decision.id))
                .filter(is_over_floor)
                .take(wanted);
            let stale: Vec<_> = ranked
                .iter()
                .take(3)
                .filter(|one| one.decision.is_overridden() && one.similarity >= STALE_MATCH)
                .collect();
            // To agree with an overridden decision is often to go against the one that replaced it.
            let successors = ranked.iter().filter(|one| {
                stale
                    .iter()
                    .any(|old| old.decision.superseded_by.as_ref() == Some(&one.decision.id))
            });
            for one in nearest.chain(successors).chain(stale.iter().copied()) {
                let known = chosen
                    .entry(&one.decision.id)
                    .or_insert_with(|| one.clone());
                *known = if one.similarity > known.similarity {
                    one.clone()
                } else {
                    known.clone()
                };
            }
        }
        let mut listed: Vec<_> = chosen.into_values().collect();
        listed.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        let why = "With this many decisions, finding the right ones takes the embedder: run `alignment decisions \
            setup --embedder-only`.";
        Ok(Candidates {
            listed,
            doubt: (is_blind && active.len() > ALL_AT_ONCE)
                .then(|| Failure(Doubt::Degraded, why.into())),
        })
    }
}
