//! A question to the owner.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::{Entry, Time, age};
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

/// The owner's answer to an ask.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Answer {
    /// The indexes of the steps that have a yes. If there are none, the answer is no.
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

/// An entry that needs the owner's yes, with how far the question has come.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ask {
    pub entry: Entry,
    pub state: AskState,
    pub deadline: Time,
    /// The answer and when it was given. An expired ask can have one too, for the agent's retry.
    pub answer: Option<(Time, Answer)>,
    /// Whether nothing more can come of it. A yes is good once.
    pub used: bool,
    pub waiter: Waiter,
}

impl Ask {
    /// How long an answer waits for its agent.
    pub const GRACE: TimeDelta = TimeDelta::hours(1);

    /// An expired ask can, until it is dismissed or its agent asks again.
    pub fn can_be_answered(&self) -> bool {
        let answerable = matches!(self.state, AskState::Open | AskState::Expired);
        answerable && !self.used && self.answer.is_none()
    }

    /// The answer that no agent has acted on yet, if it is still good.
    pub fn unused_answer(&self, now: Time) -> Option<&Answer> {
        let (answered_at, answer) = self.answer.as_ref()?;
        // A yes must not be used twice, or long after the owner gave it.
        if self.used || now > *answered_at + Self::GRACE {
            return None;
        }
        Some(answer)
    }

    /// Says what the agent is doing while the ask is open.
    pub fn agent_state(&self) -> &'static str {
        match self.waiter {
            Waiter::Gone => "agent has gone",
            _ if self.entry.mode == Some(Response::AskAndContinue) => "carrying on meanwhile",
            Waiter::Waiting => "stopped and waiting",
            Waiter::Away => "will come back",
        }
    }

    /// Says where the ask stands, such as `stopped and waiting · 9:12 left`, or how it ended.
    pub fn status(&self, now: Time) -> String {
        if self.state == AskState::Open {
            return format!("{} · {} left", self.agent_state(), self.time_left(now));
        }
        match &self.answer {
            Some((_, answer)) if !answer.is_yes() => "no".into(),
            Some(_) if self.used => format!("yes · {}", self.entry.outcome),
            Some(_) => "yes, not used yet".into(),
            None if self.can_be_answered() => {
                format!("stalled for {}", age(self.deadline, now))
            }
            None => self.state.to_string(),
        }
    }

    /// The time until the deadline, such as `2 h` or `9:12`.
    fn time_left(&self, now: Time) -> String {
        let seconds = (self.deadline - now).num_seconds().max(0);
        if seconds >= 3600 {
            format!("{} h", seconds / 3600)
        } else {
            format!("{}:{:02}", seconds / 60, seconds % 60)
        }
    }

    /// The indexes of the steps that the owner was asked about.
    pub fn asked_steps(&self) -> BTreeSet<usize> {
        let mut asked = BTreeSet::new();
        for (index, step) in self.entry.steps.iter().enumerate() {
            if step.judgement.verdict == Verdict::NeedsApproval {
                asked.insert(index);
            }
        }
        // A step that the rules blocked after its yes was asked about all the same.
        if let Some((_, answer)) = &self.answer {
            asked.extend(&answer.yes_to);
        }
        asked
    }

    /// Takes the ask back. A yes that it may have had can no longer be used.
    pub fn withdrawn(mut self) -> Self {
        if self.state == AskState::Open {
            self.state = AskState::Withdrawn;
        }
        self.entry.close(super::Outcome::Withdrawn, None);
        self.used = true;
        self
    }
}
