//! Checks a proposal against what the team already decided: split, retrieve, judge.
//!
//! INVARIANT: only a judge that read every part can pass a proposal. Everything else is `unknown`.

mod adr;
mod endpoint;
mod import;
mod models;
mod retrieve;
mod screen;
mod setup;
mod split;
mod verdict;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use chrono::Utc;

pub use import::read_decisions;
pub use setup::{Download, EMBEDDER, JUDGE, is_ready, use_folder};
pub use split::as_diff;
use verdict::{Failure, Findings};

use crate::base::{excerpt, join};
use crate::platform::project::{FileError, Home, JudgeConfig};
use crate::platform::store::{Durability, Store, StoreError};
use crate::records::{
    CheckOutcome, CheckStatus, Decision, DecisionStatus, Doubt, Proposal, ProposalCheck, Rating,
    mask_secrets,
};
use crate::rules::policy::Fingerprint;

#[derive(Debug, thiserror::Error)]
pub enum DecisionError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the proposal is empty: give its text")]
    Empty,
    #[error("there is no check with the id `{0}`")]
    UnknownCheck(String),
    /// Nothing was written, and trying again will not help.
    #[error("{0}")]
    FeedbackConflict(String),
}

/// One project's decisions.
pub struct Decisions<'a> {
    pub home: &'a Home,
    pub store: &'a Store,
    pub project: PathBuf,
}

impl Decisions<'_> {
    /// Records nothing, and heeds no ruling.
    pub fn try_out(
        &self,
        proposal: &Proposal,
        config: &JudgeConfig,
    ) -> Result<CheckOutcome, DecisionError> {
        (!proposal.content.trim().is_empty())
            .then_some(())
            .ok_or(DecisionError::Empty)?;
        let mut decisions = self.store.decisions(&self.project)?;
        decisions.retain(|decision| {
            decision.status == DecisionStatus::Active || decision.is_overridden()
        });
        let mut findings = Findings::new(&decisions);
        if !decisions.is_empty() {
            let judged = self.judge(proposal, &decisions, config, &mut findings);
            findings.doubts.extend(judged.err());
        }
        Ok(findings.outcome())
    }

    fn judge(
        &self,
        proposal: &Proposal,
        decisions: &[Decision],
        config: &JudgeConfig,
        findings: &mut Findings<'_>,
    ) -> Result<(), Failure> {
        let parts = split::parts(&proposal.content);
        let index =
            retrieve::Index::new(decisions, models::embedder(self.home, config), self.store);
        let judge = match &config.url {
            Some(url) => Ok(Judge::Endpoint(endpoint::Endpoint::new(url, config)?)),
            None => index
                .fault()
                .map_or_else(|| screen::Screen::open(self.home, config, self.store), Err)
                .map(Judge::Screen),
        };
        // Loading a model is not held against the time that a judge gets.
        let deadline = Instant::now() + timeout();
        let groups = if config.url.is_some() {
            split::groups(&parts)
        } else {
            parts.chunks(1).collect()
        };
        for (done, group) in groups.iter().enumerate() {
            if done > 0 && Instant::now() > deadline {
                return Err(Failure(
                    Doubt::UncheckedParts,
                    format!(
                        "There was time for only {done} of its {} parts.",
                        groups.len()
                    ),
                ));
            }
            let candidates = index.candidates(group, config)?;
            findings.note_nearest(&candidates.listed);
            match judge.as_ref().map_err(Clone::clone)? {
                Judge::Screen(screen) => group
                    .iter()
                    .try_for_each(|part| screen.judge(part, &candidates.listed, findings))?,
                Judge::Endpoint(endpoint) => {
                    endpoint.judge(proposal, group, &candidates.listed, deadline, findings)?
                }
            }
            findings.doubts.extend(candidates.doubt);
        }
        Ok(())
    }

    /// A ruling on the same proposal stands until a decision changes.
    pub fn check(
        &self,
        agent: &str,
        proposal: Proposal,
        config: &JudgeConfig,
    ) -> Result<CheckOutcome, DecisionError> {
        let digest = Fingerprint::of(
            &serde_json::json!([
                proposal.content.trim(),
                self.store.decisions(&self.project)?
            ])
            .to_string(),
        )
        .to_string();
        if let Some(ruled) = self
            .store
            .earlier_flag(&self.project, &digest)?
            .filter(|check| check.is_ruled)
        {
            return Ok(as_ruled(ruled));
        }
        let mut outcome = self.try_out(&proposal, config)?;
        self.store.write(Durability::Normal, || {
            // The same flag again is the same item in the queue, and keeps its rating.
            let open = self
                .store
                .earlier_flag(&self.project, &digest)?
                .filter(|open| open.outcome.status == outcome.status);
            let id = open.as_ref().map_or_else(new_id, |open| open.id.clone());
            outcome.check_event_id = Some(id.clone());
            let proposal = Proposal {
                content: mask_secrets(&proposal.content),
                context: proposal.context.as_deref().map(mask_secrets),
                ..proposal
            };
            let (project, agent) = (self.project.clone(), agent.into());
            let check = ProposalCheck {
                id,
                at: Utc::now(),
                project,
                agent,
                proposal,
                outcome: outcome.clone(),
                rating: None,
                is_ruled: false,
                note: None,
            };
            open.map_or_else(|| self.store.add_check(&check, &digest), |_| Ok(()))?;
            Ok(outcome)
        })
    }
}

enum Judge<'a> {
    Screen(screen::Screen<'a>),
    Endpoint(endpoint::Endpoint),
}

/// An agent's rating counts towards precision. It lets nothing through, and leaves the flag in the queue.
pub fn rate(store: &Store, project: &Path, id: &str, rating: Rating) -> Result<(), DecisionError> {
    store.write(Durability::Normal, || {
        let check = store
            .check(id)?
            .filter(|check| check.project == project)
            .ok_or_else(|| DecisionError::UnknownCheck(excerpt(id).into()))?;
        match check.rating {
            _ if !check.outcome.is_flag() => Err(DecisionError::FeedbackConflict(
                "that check raised no flag, so there is nothing to rate".into(),
            )),
            Some(earlier) if earlier != rating => Err(DecisionError::FeedbackConflict(format!(
                "that flag was already rated {earlier}: tell the owner"
            ))),
            Some(_) => Ok(()),
            None => Ok(store.rate(id, rating, false, None)?),
        }
    })
}

fn as_ruled(
    ProposalCheck {
        outcome,
        rating,
        note,
        ..
    }: ProposalCheck,
) -> CheckOutcome {
    let note = note
        .map(|note| format!(" Their note: {note}"))
        .unwrap_or_default();
    let (status, conflicts, ruling) = match rating {
        Some(Rating::Incorrect) => (CheckStatus::Aligned, Vec::new(), "may go ahead"),
        _ => (
            CheckStatus::Conflicting,
            outcome.conflicts,
            "goes against what was decided. Do not go on",
        ),
    };
    CheckOutcome {
        status,
        conflicts,
        reason: None,
        confidence: 1.0,
        message: format!("The owner ruled that this {ruling}.{note}"),
        ..outcome
    }
}

/// The specification's variable: digits only, and anything else is ignored.
fn timeout() -> Duration {
    let set = std::env::var("ALIGNMENT_ANALYZE_TIMEOUT_MS")
        .ok()
        .filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
    Duration::from_millis(
        set.and_then(|text| text.parse::<u32>().ok())
            .unwrap_or(20_000)
            .into(),
    )
}

/// Shaped like a UUID, as the specification's are.
fn new_id() -> String {
    let mut digits =
        Fingerprint::of(&format!("{:?} {:?}", getrandom::u64(), Utc::now())).to_string();
    digits.replace_range(12..13, "4");
    digits.replace_range(16..17, "8");
    join(
        [0..8, 8..12, 12..16, 16..20, 20..32]
            .into_iter()
            .filter_map(|part| digits.get(part)),
        "-",
    )
}
