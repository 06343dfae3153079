//! Checks a proposal against what the team already decided: split, retrieve, judge.
//!
//! INVARIANT: only a judge that read every part can pass a proposal. Everything else is `unknown`.

mod adr;
mod changes;
mod command;
mod diff;
mod endpoint;
mod import;
mod judging;
mod lists;
mod markdown;
mod models;
mod proposing;
mod question;
mod retrieve;
mod screen;
mod setup;
mod sources;
mod split;
mod verdict;

use std::path::Path;
use std::time::Duration;

use chrono::Utc;
use uuid::Uuid;

pub use changes::{Staging, changes_since, changes_to_commit};
pub use command::{AgentCli, IS_JUDGING};
pub use import::read_decisions;
pub use proposing::{USUAL_FOLDER, found_in_log, write_record};
pub use setup::{Download, EMBEDDER, JUDGE, is_ready, use_folder};
pub use sources::{Standing, wording_of};
pub use split::as_diff;
use verdict::Findings;

use crate::base::{cut, excerpt};
use crate::platform::project::{FileError, Home, JudgeConfig, Project};
use crate::platform::store::{Durability, Store, StoreError};
use crate::records::{
    CheckOutcome, CheckStatus, DecisionStatus, Doubt, Proposal, ProposalCheck, Rating, mask_prose,
    mask_secrets,
};
use crate::rules::policy::Fingerprint;

/// Every commit is checked, and the store must not become a second copy of the repository.
const MAX_STORED_CHARS: usize = 20_000;

#[derive(Debug, thiserror::Error)]
pub enum DecisionError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the proposal is empty: give its text")]
    Empty,
    #[error("{0}")]
    Invalid(String),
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
    pub project: Project,
    /// The most time that a judge may get, whatever its own limit is.
    pub patience: Duration,
}

impl<'a> Decisions<'a> {
    pub fn new(home: &'a Home, store: &'a Store, project: Project) -> Self {
        Self {
            home,
            store,
            project,
            patience: Duration::MAX,
        }
    }

    /// Judges a proposal and records the check. The owner's ruling on the same proposal stands until a decision changes.
    pub fn check(
        &self,
        agent: &str,
        proposal: Proposal,
        config: &JudgeConfig,
    ) -> Result<CheckOutcome, DecisionError> {
        let standing = self.standing()?;
        let digest = digest(&proposal, &standing);
        if let Some(earlier) = self.store.earlier_flag(&self.project.root, &digest)?
            && earlier.is_ruled
        {
            return Ok(ruled_outcome(earlier));
        }
        let outcome = self.judge(&proposal, &standing, config)?;
        self.store.write(Durability::Normal, || {
            self.record(agent, proposal, outcome, &digest)
        })
    }

    /// The check of a call that is about to run. What a judge has answered once is not put to it again, and a flag
    /// stays out of the queue, where the call's own ask stands for it. `None` if there is nothing to check against.
    pub fn check_call(
        &self,
        agent: &str,
        proposal: Proposal,
        config: &JudgeConfig,
    ) -> Result<Option<CheckOutcome>, DecisionError> {
        let standing = self.standing()?;
        if standing.active().next().is_none() && standing.faults.is_empty() {
            return Ok(None);
        }
        let digest = digest(&proposal, &standing);
        let outcome = match self.store.earlier_answer(&self.project.root, &digest)? {
            Some(earlier) if earlier.is_ruled => return Ok(Some(ruled_outcome(earlier))),
            Some(earlier) => return Ok(Some(earlier.outcome)),
            None => self.judge(&proposal, &standing, config)?,
        };
        self.store.write(Durability::Normal, || {
            let outcome = self.record(agent, proposal, outcome, &digest)?;
            if outcome.is_flag()
                && let Some(id) = &outcome.check_event_id
            {
                self.store.mark_asked(id)?;
            }
            Ok(Some(outcome))
        })
    }

    /// Judges a proposal, but records nothing and heeds no ruling.
    pub fn try_out(
        &self,
        proposal: &Proposal,
        config: &JudgeConfig,
    ) -> Result<CheckOutcome, DecisionError> {
        self.judge(proposal, &self.standing()?, config)
    }

    /// The same, against these decisions.
    pub fn judge(
        &self,
        proposal: &Proposal,
        standing: &Standing,
        config: &JudgeConfig,
    ) -> Result<CheckOutcome, DecisionError> {
        if proposal.content.trim().is_empty() {
            return Err(DecisionError::Empty);
        }
        let mut decisions = standing.decisions.clone();
        decisions.retain(|decision| {
            decision.status == DecisionStatus::Active || decision.is_overridden()
        });
        let mut findings = Findings::new(&decisions, &self.project.tree);
        // The record that cannot be read may be the one that the proposal goes against.
        for fault in &standing.faults {
            findings.note_doubt(Doubt::Error, format!("A decision cannot be read: {fault}."));
        }
        if !decisions.is_empty()
            && let Err(failure) = self.judge_parts(proposal, &decisions, config, &mut findings)
        {
            findings.note_failure(failure);
        }
        Ok(findings.outcome())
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
        if let Some(earlier) = self.store.earlier_flag(&self.project.root, digest)?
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
            project: self.project.root.clone(),
            agent: agent.into(),
            proposal: Proposal {
                content: cut(&mask_secrets(&proposal.content), MAX_STORED_CHARS).into(),
                context: proposal
                    .context
                    .as_deref()
                    .map(|text| cut(&mask_prose(text), MAX_STORED_CHARS).into()),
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

/// Identifies a proposal together with the decisions that it is checked against.
fn digest(proposal: &Proposal, standing: &Standing) -> String {
    let both = serde_json::json!([proposal.content.trim(), standing.decisions]);
    // A pass from when every record could be read must not outlive that.
    let faults = standing.faults.concat();
    Fingerprint::of(&format!("{both}{faults}")).to_string()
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
