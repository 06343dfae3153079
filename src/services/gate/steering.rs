//! How the owner's steering reaches an agent: a pause holds its next call, and notes go out with a reply.
//!
//! Waiting here is a courtesy. What keeps a paused call from running is that `submit` refuses it.

use std::time::{Duration, Instant};

use chrono::Utc;
use serde::{Deserialize, Serialize};

use super::decision_points::{Deciding, Objection};
use super::{Gate, GateClient, GateError};
use crate::platform::store::Durability;
use crate::records::{Caller, TaskKey, TaskNote};
use crate::services::decisions::Decisions;

const BETWEEN_LOOKS: Duration = Duration::from_millis(200);
/// A hook on another machine waits a little longer than this for a judge.
const REMOTE_PATIENCE: Duration = Duration::from_secs(100);

/// What an agent's side can ask or say about its whole task. A hook on another machine posts it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskEvent {
    IsPaused,
    TakeNews,
    TurnEnded,
    ListDecisions,
    /// A call is about to decide this.
    Deciding(Deciding),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TaskReport {
    pub task: Option<String>,
    pub event: TaskEvent,
}

/// The reply to a [`TaskEvent`].
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Steering {
    is_paused: bool,
    news: Vec<String>,
    /// The titles of the active decisions.
    pub(super) decisions: Vec<String>,
    pub(super) objection: Option<Objection>,
}

impl GateClient {
    /// Returns once the task is not paused, at `give_up_at`, or when `goes_on` says to.
    pub(super) fn wait_while_paused(
        &self,
        caller: &Caller,
        give_up_at: Instant,
        goes_on: impl Fn() -> bool,
    ) -> Result<(), GateError> {
        while Instant::now() < give_up_at && self.is_paused(caller)? && goes_on() {
            std::thread::sleep(BETWEEN_LOOKS);
        }
        Ok(())
    }

    pub(super) fn is_paused(&self, caller: &Caller) -> Result<bool, GateError> {
        Ok(self.steer(caller, TaskEvent::IsPaused)?.is_paused)
    }

    /// What the agent has not heard yet. It is handed out once, so only a reply that can carry it may take it.
    pub fn take_news(&self, caller: &Caller) -> Vec<String> {
        // The call has its outcome, which a note that stays for the next call must not undo.
        match self.steer(caller, TaskEvent::TakeNews) {
            Ok(steering) => steering.news,
            Err(error) => {
                tracing::warn!(%error, "cannot fetch the task's notes");
                Vec::new()
            }
        }
    }

    pub fn steer(&self, caller: &Caller, event: TaskEvent) -> Result<Steering, GateError> {
        match self {
            Self::Local(gate) => gate.steer(caller, event),
            Self::Remote(remote) => remote.steer(caller, event),
        }
    }
}

impl Gate {
    fn steer(&self, caller: &Caller, event: TaskEvent) -> Result<Steering, GateError> {
        let mut steering = Steering::default();
        match (event, TaskKey::of_caller(caller)) {
            (TaskEvent::IsPaused, _) => steering.is_paused = self.is_paused(caller)?,
            (TaskEvent::TakeNews, Some(task)) => steering.news = self.take_news(&task)?,
            (TaskEvent::TurnEnded, Some(task)) => {
                self.store()
                    .set_ended(&task.id, &task.agent, Some(Utc::now()))?;
            }
            (TaskEvent::ListDecisions, _) => steering.decisions = self.decision_titles(caller)?,
            (TaskEvent::Deciding(deciding), _) => {
                steering.objection = self.object(caller, deciding, REMOTE_PATIENCE)?;
            }
            (_, None) => {}
        }
        Ok(steering)
    }

    fn decision_titles(&self, caller: &Caller) -> Result<Vec<String>, GateError> {
        let project = self.context_of(caller)?.project;
        let standing = Decisions::new(&self.home, &self.store(), project)
            .standing()
            .map_err(|error| GateError::Decisions(error.to_string()))?;
        Ok(standing
            .active()
            .map(|decision| decision.title.clone())
            .collect())
    }

    fn is_paused(&self, caller: &Caller) -> Result<bool, GateError> {
        let is_paused = self
            .store()
            .is_paused(caller.task.as_deref(), &caller.agent)?;
        // A hook in the user's own settings also runs where the owner wrote no rules, and holds nothing there.
        Ok(is_paused && !self.context_of(caller)?.rules.layers().is_empty())
    }

    fn take_news(&self, task: &TaskKey) -> Result<Vec<String>, GateError> {
        let store = self.store();
        if !store.has_unheard_notes(task)? {
            return Ok(Vec::new());
        }
        let notes = store.write(Durability::Normal, || store.take_notes(task))?;
        Ok(notes.iter().map(TaskNote::for_agent).collect())
    }
}
