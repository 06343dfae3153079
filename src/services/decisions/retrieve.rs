//! Finds the decisions nearest to a part of a proposal.
//!
//! They are chosen by rank. A conflict is worded unlike what it violates, so a fixed floor would lose it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::models::{Embedder, memoized};
use super::split::{Part, pieces};
use super::verdict::Failure;
use crate::platform::project::JudgeConfig;
use crate::platform::store::Store;
use crate::records::{Decision, DecisionScope, DecisionStatus};

/// Without an embedder, a language model is given this many decisions.
const ALL_AT_ONCE: usize = 40;
/// An overridden decision is listed only if it is this similar, and among this many of the nearest.
const OVERRIDDEN_SIMILARITY: f32 = 0.3;
const OVERRIDDEN_RANK: usize = 3;

/// A decision that a part is to be judged against.
#[derive(Debug, Clone)]
pub struct Candidate<'a> {
    pub decision: &'a Decision,
    /// The nearest of its statements, since one record can hold several rules.
    pub statement: String,
    pub similarity: f32,
}

struct Statement<'a> {
    decision: &'a Decision,
    text: String,
    stems: HashSet<String>,
}

struct Embeddings {
    embedder: Arc<Embedder>,
    /// One for each statement, in order.
    vectors: Vec<Vec<f32>>,
}

/// The statements of all decisions, ready to be compared with a text.
pub struct Index<'a> {
    statements: Vec<Statement<'a>>,
    active_count: usize,
    /// In how many statements each stem is.
    stem_counts: HashMap<String, u32>,
    /// Without embeddings, shared words stand in.
    embeddings: Result<Embeddings, Failure>,
}

impl<'a> Index<'a> {
    pub fn new(
        decisions: &'a [Decision],
        embedder: Result<Arc<Embedder>, Failure>,
        store: &Store,
    ) -> Self {
        let mut statements = Vec::new();
        let mut active = HashSet::new();
        for decision in decisions {
            let mut texts = pieces(&decision.summary);
            if texts.is_empty() {
                texts.push(decision.title.clone());
            }
            for text in texts {
                let stems = word_stems(&format!("{} {text}", decision.title));
                statements.push(Statement {
                    decision,
                    text,
                    stems,
                });
            }
            if decision.status == DecisionStatus::Active {
                active.insert(&decision.id);
            }
        }
        let embeddings = embedder.and_then(|embedder| embed_all(embedder, &statements, store));
        let mut stem_counts = HashMap::new();
        for stem in statements.iter().flat_map(|statement| &statement.stems) {
            *stem_counts.entry(stem.clone()).or_default() += 1;
        }
        Self {
            statements,
            stem_counts,
            active_count: active.len(),
            embeddings,
        }
    }

    /// The embedder, or why there is none.
    pub fn embedder(&self) -> Result<&Embedder, Failure> {
        match &self.embeddings {
            Ok(embeddings) => Ok(&embeddings.embedder),
            Err(failure) => Err(failure.clone()),
        }
    }

    /// The candidates of all these parts together, each decision once and the nearest first.
    pub fn candidates(
        &self,
        parts: &[Part],
        config: &JudgeConfig,
    ) -> Result<Vec<Candidate<'a>>, Failure> {
        let mut best = BTreeMap::<&str, Candidate<'a>>::new();
        for part in parts {
            let ranked = self.rank(&part.text)?;
            let mut chosen = self.nearest_active(&ranked, config);
            chosen.extend(overridden_and_successors(&ranked));
            for candidate in chosen {
                let id = candidate.decision.id.as_str();
                if best
                    .get(id)
                    .is_none_or(|known| candidate.similarity > known.similarity)
                {
                    best.insert(id, candidate.clone());
                }
            }
        }
        let mut listed: Vec<_> = best.into_values().collect();
        listed.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        if self.ranks_by_words(config) {
            let mut active = 0;
            listed.retain(|candidate| {
                active += usize::from(candidate.decision.status == DecisionStatus::Active);
                active <= ALL_AT_ONCE
            });
        }
        Ok(listed)
    }

    /// What a pass leaves open, if the decisions were picked by shared words.
    pub fn caveat(&self, config: &JudgeConfig) -> Option<String> {
        (self.ranks_by_words(config) && self.active_count > ALL_AT_ONCE).then(|| {
            format!(
                "Of {} decisions, the judge read the {ALL_AT_ONCE} that share most words with each part.",
                self.active_count
            )
        })
    }

    fn ranks_by_words(&self, config: &JudgeConfig) -> bool {
        self.embeddings.is_err() && config.has_language_model()
    }

    fn nearest_active<'r>(
        &self,
        ranked: &'r [Candidate<'a>],
        config: &JudgeConfig,
    ) -> Vec<&'r Candidate<'a>> {
        let active = ranked
            .iter()
            .filter(|candidate| candidate.decision.status == DecisionStatus::Active);
        // Shared words are too poor a measure to rule a decision out.
        if self.ranks_by_words(config) {
            return active.take(ALL_AT_ONCE).collect();
        }
        active
            .filter(|candidate| reaches_floor(candidate, config))
            .take(config.candidates.get().into())
            .collect()
    }

    /// Every decision with its nearest statement, the nearest first.
    fn rank(&self, text: &str) -> Result<Vec<Candidate<'a>>, Failure> {
        let mut ranked = Vec::new();
        for (statement, similarity) in self.statements.iter().zip(self.similarities(text)?) {
            ranked.push(Candidate {
                decision: statement.decision,
                statement: statement.text.clone(),
                similarity,
            });
        }
        ranked.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        let mut seen = HashSet::new();
        ranked.retain(|candidate| seen.insert(&candidate.decision.id));
        Ok(ranked)
    }

    /// How similar the text is to each statement.
    fn similarities(&self, text: &str) -> Result<Vec<f32>, Failure> {
        if let Ok(Embeddings { embedder, vectors }) = &self.embeddings {
            let query = embedder.embed(text)?;
            return Ok(vectors
                .iter()
                .map(|vector| dot_product(&query, vector))
                .collect());
        }
        let query = word_stems(text);
        let mut similarities = Vec::new();
        for statement in &self.statements {
            let shared = self.weight(query.intersection(&statement.stems));
            similarities.push(shared / self.weight(statement.stems.iter()).max(1.0));
        }
        Ok(similarities)
    }

    /// A word that few decisions have counts for more than one that most have.
    fn weight<'s>(&self, stems: impl Iterator<Item = &'s String>) -> f32 {
        let statements = self.statements.len() as f32;
        let counts = stems.filter_map(|stem| self.stem_counts.get(stem));
        counts
            .map(|count| (1.0 + statements / *count as f32).ln())
            .sum()
    }
}

fn embed_all(
    embedder: Arc<Embedder>,
    statements: &[Statement<'_>],
    store: &Store,
) -> Result<Embeddings, Failure> {
    let mut vectors = Vec::new();
    for statement in statements {
        let text = format!("{}. {}", statement.decision.title, statement.text);
        vectors.push(memoized(store, &embedder.identity, &text, || {
            embedder.embed(&text)
        })?);
    }
    Ok(Embeddings { embedder, vectors })
}

fn reaches_floor(candidate: &Candidate<'_>, config: &JudgeConfig) -> bool {
    let floor = if candidate.decision.scope == DecisionScope::Team {
        config.floor
    } else {
        config.organisation_floor.or(config.floor)
    };
    floor.is_none_or(|floor| candidate.similarity >= floor)
}

/// To agree with an overridden decision is often to go against the one that replaced it, so both are listed.
fn overridden_and_successors<'r, 'a>(ranked: &'r [Candidate<'a>]) -> Vec<&'r Candidate<'a>> {
    let mut chosen = Vec::new();
    for old in ranked.iter().take(OVERRIDDEN_RANK) {
        if old.decision.is_overridden() && old.similarity >= OVERRIDDEN_SIMILARITY {
            let successor = old.decision.superseded_by.as_ref();
            chosen.push(old);
            chosen.extend(
                ranked
                    .iter()
                    .find(|candidate| Some(&candidate.decision.id) == successor),
            );
        }
    }
    chosen
}

fn dot_product(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

/// The first six letters of each longer word, so that most forms of a word count as one.
pub fn word_stems(text: &str) -> HashSet<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() > 2)
        .map(|word| word.to_lowercase().chars().take(6).collect())
        .collect()
}
