//! The embedded judge. It is a screen: between its two lines it says unknown, and it never clears code.

use std::sync::Arc;

use super::models::{self, Nli};
use super::retrieve::Candidate;
use super::split::Part;
use super::verdict::{Failure, Findings};
use crate::project::{Home, JudgeConfig};
use crate::record::{DecisionStatus, Doubt};
use crate::store::Store;

pub struct Screen<'a> {
    model: Arc<Nli>,
    store: &'a Store,
}

impl<'a> Screen<'a> {
    pub fn open(home: &Home, config: &JudgeConfig, store: &'a Store) -> Result<Self, Failure> {
        Ok(Self { model: models::judge(home, config)?, store })
    }

    pub fn judge(&self, part: &Part, candidates: &[Candidate<'_>], findings: &mut Findings<'_>) -> Result<(), Failure> {
        let chores = [
            "Fix a typo in a comment",
            "Rename a local variable",
            "Update the screenshots in the user guide",
            "Tidy the indentation of a helper function",
        ];
        for (rank, one) in candidates.iter().filter(|one| one.decision.status == DecisionStatus::Active).enumerate() {
            let whole = format!("{}. {}", one.decision.title, one.statement);
            let first = one.statement.split_inclusive(". ").next().unwrap_or_default().trim();
            let r = self.model.read(&[(&whole, &part.text), (&part.text, first)])?;
            let base = models::remembered(self.store, &self.model.name, &whole, || {
                Ok(self
                    .model
                    .read(&chores.iter().flat_map(|c| [(whole.as_str(), *c), (*c, first)]).collect::<Vec<_>>())?
                    .iter()
                    .map(|r| r.contradiction)
                    .collect())
            })?;
            eprintln!(
                "{}",
                serde_json::json!({"t": part.text, "code": part.is_code, "id": one.decision.id, "rank": rank, "cos": one.similarity, "c": [r[0].contradiction, r[1].contradiction], "base": base})
            );
        }
        findings.doubts.push(Failure(Doubt::Uncertain, String::new()));
        Ok(())
    }
}
