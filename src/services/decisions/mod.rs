//! Checks a proposal against what the team already decided: split, retrieve, judge.
//!
//! INVARIANT: only a judge that read every part can pass a proposal. Everything else is `unknown`.

mod adr;
mod diff;
mod endpoint;
mod import;
mod markdown;
mod models;
mod retrieve;
mod screen;
mod setup;
mod split;
mod verdict;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use chrono::Utc;
use uuid::Uuid;

use endpoint::Endpoint;
pub use import::read_decisions;
use retrieve::{Candidate, Index};
use screen::Screen;
pub use setup::{Download, EMBEDDER, JUDGE, is_ready, use_folder};
use split::Part;
pub use split::as_diff;
use verdict::{Failure, Findings};

use crate::base::excerpt;
use crate::platform::project::{FileError, Home, JudgeConfig};
use crate::platform::store::{Durability, Store, StoreError};
use crate::records::{
    CheckOutcome, CheckStatus, Decision, DecisionStatus, Doubt, Proposal, ProposalCheck, Rating,
    mask_prose, mask_secrets,
};
use crate::rules::policy::Fingerprint;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);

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
    /// Judges a proposal and records the check. The owner's ruling on the same proposal stands until a decision changes.
    pub fn check(
        &self,
        agent: &str,
        proposal: Proposal,
        config: &JudgeConfig,
    ) -> Result<CheckOutcome, DecisionError> {
        let digest = self.digest(&proposal)?;
        if let Some(earlier) = self.store.earlier_flag(&self.project, &digest)?
            && earlier.is_ruled
        {
            return Ok(ruled_outcome(earlier));
        }
        let outcome = self.try_out(&proposal, config)?;
        self.store.write(Durability::Normal, || {
            self.record(agent, proposal, outcome, &digest)
        })
    }

    /// Judges a proposal, but records nothing and heeds no ruling.
    pub fn try_out(
        &self,
        proposal: &Proposal,
        config: &JudgeConfig,
    ) -> Result<CheckOutcome, DecisionError> {
        if proposal.content.trim().is_empty() {
            return Err(DecisionError::Empty);
        }
        let mut decisions = self.store.decisions(&self.project)?;
        decisions.retain(|decision| {
            decision.status == DecisionStatus::Active || decision.is_overridden()
        });
        let mut findings = Findings::new(&decisions);
        if !decisions.is_empty()
            && let Err(failure) = self.judge_parts(proposal, &decisions, config, &mut findings)
        {
            findings.note_failure(failure);
        }
        Ok(findings.outcome())
    }

    fn judge_parts(
        &self,
        proposal: &Proposal,
        decisions: &[Decision],
        config: &JudgeConfig,
        findings: &mut Findings<'_>,
    ) -> Result<(), Failure> {
        let parts = split::parts(&proposal.content);
        let index = Index::new(decisions, models::embedder(self.home, config), self.store);
        // A screen that cannot open fails only further down, so that the answer still lists the nearest decisions.
        let judge = match &config.url {
            Some(url) => Ok(Judge::Endpoint(Endpoint::new(url, config)?)),
            None => self.open_screen(&index, config).map(Judge::Screen),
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
                let message = format!(
                    "There was time for only {done} of its {} parts.",
                    groups.len()
                );
                return Err(Failure::new(Doubt::UncheckedParts, message));
            }
            let candidates = index.candidates(group, config)?;
            findings.note_nearest(&candidates.listed);
            let judge = judge.as_ref().map_err(Failure::clone)?;
            judge.judge(proposal, group, &candidates.listed, deadline, findings)?;
            if let Some(failure) = candidates.doubt {
                findings.note_failure(failure);
            }
        }
        Ok(())
    }

    fn open_screen(&self, index: &Index<'_>, config: &JudgeConfig) -> Result<Screen<'_>, Failure> {
        Screen::open(self.home, config, self.store, index.embedder()?)
    }

    /// Identifies a proposal together with the decisions that it is checked against.
    fn digest(&self, proposal: &Proposal) -> Result<String, DecisionError> {
        let decisions = self.store.decisions(&self.project)?;
        let both = serde_json::json!([proposal.content.trim(), decisions]);
        Ok(Fingerprint::of(&both.to_string()).to_string())
    }

    /// Stores a check without its secrets, and returns the outcome with the check's id.
    fn record(
        &self,
        agent: &str,
        proposal: Proposal,
        mut outcome: CheckOutcome,
        digest: &str,
    ) -> Result<CheckOutcome, DecisionError> {
        // The same flag again is the same item in the queue, and keeps its rating.
        if let Some(earlier) = self.store.earlier_flag(&self.project, digest)?
            && earlier.outcome.status == outcome.status
        {
            outcome.check_event_id = Some(earlier.id);
            return Ok(outcome);
        }
        let id = Uuid::new_v4().to_string();
        outcome.check_event_id = Some(id.clone());
        let check = ProposalCheck {
            id,
            at: Utc::now(),
            project: self.project.clone(),
            agent: agent.into(),
            proposal: Proposal {
                content: mask_secrets(&proposal.content),
                context: proposal.context.as_deref().map(mask_prose),
                ..proposal
            },
            outcome,
            rating: None,
            is_ruled: false,
            note: None,
        };
        self.store.add_check(&check, digest)?;
        Ok(check.outcome)
    }
}

enum Judge<'a> {
    Screen(Screen<'a>),
    Endpoint(Endpoint),
}

impl Judge<'_> {
    fn judge(
        &self,
        proposal: &Proposal,
        parts: &[Part],
        candidates: &[Candidate<'_>],
        deadline: Instant,
        findings: &mut Findings<'_>,
    ) -> Result<(), Failure> {
        match self {
            Self::Screen(screen) => {
                for part in parts {
                    screen.judge(part, candidates, findings)?;
                }
                Ok(())
            }
            Self::Endpoint(endpoint) => {
                endpoint.judge(proposal, parts, candidates, deadline, findings)
            }
        }
    }
}

/// Records an agent's rating, which counts towards precision. It lets nothing through, and leaves the flag in the queue.
pub fn rate(store: &Store, project: &Path, id: &str, rating: Rating) -> Result<(), DecisionError> {
    store.write(Durability::Normal, || {
        // An agent must not rate, or learn of, another project's checks.
        let Some(check) = store.check(id)?.filter(|check| check.project == project) else {
            return Err(DecisionError::UnknownCheck(excerpt(id).into()));
        };
        if !check.outcome.is_flag() {
            let message = "that check raised no flag, so there is nothing to rate";
            return Err(DecisionError::FeedbackConflict(message.into()));
        }
        match check.rating {
            None => Ok(store.rate(id, rating, false, None)?),
            Some(earlier) if earlier == rating => Ok(()),
            Some(earlier) => Err(DecisionError::FeedbackConflict(format!(
                "that flag was already rated {earlier}: tell the owner"
            ))),
        }
    })
}

/// The outcome of an earlier check, as the owner ruled on it.
fn ruled_outcome(check: ProposalCheck) -> CheckOutcome {
    let mut outcome = check.outcome;
    outcome.reason = None;
    outcome.confidence = 1.0;
    if check.rating == Some(Rating::Incorrect) {
        outcome.status = CheckStatus::Aligned;
        outcome.conflicts.clear();
        outcome.message = "The owner ruled that this may go ahead.".into();
    } else {
        outcome.status = CheckStatus::Conflicting;
        outcome.message =
            "The owner ruled that this goes against what was decided. Do not go on.".into();
    }
    if let Some(note) = check.note {
        outcome.message += &format!(" Their note: {note}");
    }
    outcome
}

/// How long a judge gets. By the specification, a value that is not all digits is ignored.
fn timeout() -> Duration {
    if let Ok(text) = std::env::var("ALIGNMENT_ANALYZE_TIMEOUT_MS")
        && text.bytes().all(|byte| byte.is_ascii_digit())
        && let Ok(milliseconds) = text.parse::<u32>()
    {
        return Duration::from_millis(milliseconds.into());
    }
    DEFAULT_TIMEOUT
}
