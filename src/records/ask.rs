//! A question to the owner.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::{Entry, Time};
use crate::base::keywords;
use crate::rules::policy::{Response, Verdict};

keywords! {
    /// An ask leaves `open` once, and never changes again.
    pub enum AskState as "state" {
        Open = "open",
        Answered = "answered",
        Expired = "expired",
        Withdrawn = "withdrawn",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Answer {
    /// The steps that have a yes, by index. None makes it a no.
    pub yes_to: BTreeSet<usize>,
    pub note: Option<String>,
}

impl Answer {
    pub fn is_yes(&self) -> bool {
        !self.yes_to.is_empty()
    }
}

/// Whether anyone is there to hear the answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Waiter {
    Waiting,
    /// The agent said that it would come back.
    Away,
    /// The process that was waiting has ended.
    Gone,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ask {
    pub entry: Entry,
    pub state: AskState,
    pub deadline: Time,
    /// Also set on an expired ask that was answered late, for a retry.
    pub answer: Option<(Time, Answer)>,
    /// Whether nothing more can come of it. A yes is good once.
    pub used: bool,
    pub waiter: Waiter,
}

impl Ask {
    /// How long an expired ask can be answered, and how long an answer waits for its agent.
    pub const GRACE: TimeDelta = TimeDelta::hours(1);

    pub fn can_be_answered(&self, now: Time) -> bool {
        let answerable = matches!(self.state, AskState::Open | AskState::Expired);
        answerable && !self.used && self.answer.is_none() && now <= self.deadline + Self::GRACE
    }

    /// The answer that no agent has acted on yet, if it is still good.
    pub fn unused_answer(&self, now: Time) -> Option<&Answer> {
        self.answer
            .as_ref()
            .filter(|(at, _)| !self.used && now <= *at + Self::GRACE)
            .map(|(_, answer)| answer)
    }

    pub fn agent_state(&self) -> &'static str {
        match (self.waiter, self.entry.mode) {
            (Waiter::Gone, _) => "agent has gone",
            (_, Some(Response::AskAndContinue)) => "carrying on meanwhile",
            (Waiter::Waiting, _) => "stopped and waiting",
            (Waiter::Away, _) => "will come back",
        }
    }

    /// `stopped and waiting · 9:12 left`, or how it ended.
    pub fn status(&self, now: Time) -> String {
        let left = (self.deadline - now).num_seconds().max(0);
        match (
            self.state,
            self.answer.as_ref().map(|(_, answer)| answer.is_yes()),
        ) {
            (AskState::Open, _) if left >= 3600 => {
                format!("{} · {} h left", self.agent_state(), left / 3600)
            }
            (AskState::Open, _) => format!(
                "{} · {}:{:02} left",
                self.agent_state(),
                left / 60,
                left % 60
            ),
            (_, Some(true)) if !self.used => "yes, not used yet".into(),
            (_, Some(true)) => format!("yes · {}", self.entry.outcome),
            (_, Some(false)) => "no".into(),
            (state, None) if self.can_be_answered(now) => {
                format!("{state}, but can be answered for a retry")
            }
            (state, None) => state.to_string(),
        }
    }

    /// The steps that the owner was asked about, by index.
    pub fn asked_steps(&self) -> BTreeSet<usize> {
        let steps = self.entry.steps.iter().enumerate();
        let asked = steps
            .filter(|(_, step)| step.judgement.verdict == Verdict::NeedsApproval)
            .map(|(index, _)| index);
        // A step that the rules blocked after its yes was asked about all the same.
        asked
            .chain(
                self.answer
                    .iter()
                    .flat_map(|(_, answer)| answer.yes_to.iter().copied()),
            )
            .collect()
    }

    /// A yes that it may have had goes unused.
    pub fn withdrawn(mut self) -> Self {
        self.state = if self.state == AskState::Open {
            AskState::Withdrawn
        } else {
            self.state
        };
        self.entry.close(super::Outcome::Withdrawn, None);
        Self { used: true, ..self }
    }
}
