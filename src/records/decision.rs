//! A recorded team decision, and a check of a proposal against those.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Time;
use crate::base::{Keyword, UnknownWordError, count, excerpt, fold, keywords};

keywords! {
    pub enum DecisionStatus as "status" {
        /// The only kind that a proposal can conflict with.
        Active = "active",
        Proposed = "proposed",
        Superseded = "superseded",
        /// Overridden by a later one, without being withdrawn.
        Conflicted = "conflicted",
        Archived = "archived",
    }
}

keywords! {
    pub enum DecisionScope as "scope" {
        /// One project's.
        Team = "team",
        /// Every project's.
        Organisation = "organisation",
    }
}

impl DecisionScope {
    /// Reads a scope, and also accepts `org` and the American spelling.
    pub fn named(text: &str) -> Result<Self, UnknownWordError> {
        match text.to_lowercase().as_str() {
            "org" | "organization" => Ok(Self::Organisation),
            _ => text.parse(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub id: String,
    pub title: String,
    pub summary: String,
    pub status: DecisionStatus,
    pub scope: DecisionScope,
    pub superseded_by: Option<String>,
    /// Where it was decided: a link, a file or an ask.
    pub url: Option<String>,
}

impl Decision {
    /// Creates an active decision of the team. It has no id until it is stored.
    pub fn new(title: impl Into<String>, summary: impl Into<String>) -> Self {
        Self {
            id: String::new(),
            title: title.into(),
            summary: summary.into(),
            status: DecisionStatus::Active,
            scope: DecisionScope::Team,
            superseded_by: None,
            url: None,
        }
    }

    /// Turns the owner's answer to an ask into a decision. Returns `None` until the ask is answered.
    pub fn of_ask(ask: &super::Ask) -> Option<Self> {
        let (_, answer) = ask.answer.as_ref()?;
        let action = excerpt(&ask.entry.label);
        let title = if answer.is_yes() {
            format!("Agents may: {action}")
        } else {
            format!("Agents must not: {action}")
        };
        let summary = match &answer.note {
            Some(note) => format!("{title}. {note}"),
            None => format!("{title}."),
        };
        Some(Self {
            url: Some(format!("ask {}", ask.entry.id)),
            ..Self::new(title, summary)
        })
    }

    /// Whether a later decision has replaced or contradicted this one.
    pub fn is_overridden(&self) -> bool {
        matches!(
            self.status,
            DecisionStatus::Superseded | DecisionStatus::Conflicted
        )
    }
}

keywords! {
    pub enum ActionType as "action type" {
        General = "general",
        JiraTicket = "jira_ticket",
        PullRequest = "pull_request",
        SlackMessage = "slack_message",
        CommitMessage = "commit_message",
    }
}

keywords! {
    /// A kind of call with which an agent decides something.
    pub enum DecisionPoint as "point" {
        Commit = "commit",
        PullRequest = "pull_request",
        /// A ticket, a comment or a chat message.
        Message = "message",
        Plan = "plan",
    }
}

/// What an agent intends to do, as text to check against the decisions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub action_type: ActionType,
    pub content: String,
    pub context: Option<String>,
}

keywords! {
    pub enum CheckStatus as "status" {
        NoContext = "no-context",
        Aligned = "aligned",
        /// Never a pass.
        Unknown = "unknown",
        Conflicting = "conflicting",
    }
}

keywords! {
    /// Why a check is unknown. The first three are the specification's.
    pub enum Doubt as "reason" {
        Timeout = "brain_timeout",
        Error = "brain_error",
        Degraded = "brain_degraded",
        NoJudge = "no_judge",
        UnvettedModel = "unvetted_local_model",
        UncheckedParts = "unchecked_parts",
        CodeDiff = "code_diff",
        Uncertain = "uncertain",
        BadBaseRef = "bad_base_ref",
    }
}

keywords! {
    pub enum ConflictSeverity as "severity" {
        Warning = "warning",
        Critical = "critical",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Relevant {
    #[serde(flatten)]
    pub decision: Decision,
    pub similarity: f32,
    /// A short reference, such as `adr-0007` or `api#12`.
    pub cite: String,
    /// Where the decision is kept. Its `url` is where it was made.
    #[serde(default)]
    pub decision_url: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    pub decision_id: String,
    pub title: String,
    pub reason: String,
    /// The part of the proposal that goes against it.
    #[serde(default)]
    pub quote: String,
    pub severity: ConflictSeverity,
    pub suggested_resolution: String,
}

/// The specification's response.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckOutcome {
    pub status: CheckStatus,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Doubt>,
    pub confidence: f32,
    /// The nearest first.
    pub relevant_decisions: Vec<Relevant>,
    pub conflicts: Vec<Conflict>,
    /// Null for a check that was not recorded.
    pub check_event_id: Option<String>,
    pub message: String,
}

impl CheckOutcome {
    /// The outcome of a check that could not be made.
    pub fn unknown(reason: Doubt, explanation: &str) -> Self {
        let message = format!(
            "{explanation} This is NOT a pass: treat it as unchecked, and ask the owner before you go on."
        );
        Self {
            status: CheckStatus::Unknown,
            reason: Some(reason),
            confidence: 0.0,
            relevant_decisions: vec![],
            conflicts: vec![],
            check_event_id: None,
            message,
        }
    }

    /// Whether the owner should look at it, because it is conflicting or unknown.
    pub fn is_flag(&self) -> bool {
        self.status >= CheckStatus::Unknown
    }
}

keywords! {
    /// Whether a flag was right.
    pub enum Rating as "verdict" {
        Correct = "correct",
        Incorrect = "incorrect",
    }
}

impl Rating {
    /// Also reads the words of the specification's own tools.
    pub fn named(text: &str) -> Result<Self, UnknownWordError> {
        match fold(text).as_str() {
            "real" | "true positive" => Ok(Self::Correct),
            "false" | "false positive" | "wrong" => Ok(Self::Incorrect),
            _ => Self::read(text).ok_or_else(|| Self::unknown(text)),
        }
    }
}

/// A stored check of one proposal, with the rating that it got afterwards.
#[derive(Debug, Clone, PartialEq)]
pub struct ProposalCheck {
    pub id: String,
    pub at: Time,
    pub project: PathBuf,
    pub agent: String,
    pub proposal: Proposal,
    pub outcome: CheckOutcome,
    /// Whether the flag was right, according to an agent or the owner.
    pub rating: Option<Rating>,
    /// Whether the rating is the owner's, and so a ruling: `incorrect` lets the proposal go ahead.
    pub is_ruled: bool,
    pub note: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Impact {
    pub days: u32,
    pub checks: u32,
    pub unknown: u32,
    /// How many checks were conflicting.
    pub total: u32,
    /// How many of those were rated, and how many by the owner.
    pub adjudicated: u32,
    pub by_owner: u32,
    pub correct: u32,
    /// Null until one is rated.
    pub precision: Option<f64>,
}

impl std::fmt::Display for Impact {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            days,
            checks,
            unknown,
            total,
            adjudicated,
            correct,
            ..
        } = *self;
        write!(
            f,
            "{} in {days} days: {total} conflicting, {unknown} unknown. ",
            count(checks as usize, "check")
        )?;
        match self.precision {
            Some(precision) => {
                write!(
                    f,
                    "{correct} of {adjudicated} rated conflicts were real ({:.0}%).",
                    precision * 100.0
                )
            }
            None => f.write_str("No conflict is rated yet."),
        }
    }
}
