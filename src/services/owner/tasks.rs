//! The owner's view of agents at work, and the verbs that steer them: pause, resume and tell.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Utc;

use super::{Owner, OwnerError};
use crate::base::{excerpt, join};
use crate::platform::store::Durability;
use crate::records::{AskState, Sender, Story, TaskKey, TaskOverview, TaskState, Time};

/// A story tells at most this many of a task's latest calls.
const STORY_CALLS: u32 = 2000;
/// Hosts cut or drop a longer text, and the owner would not know.
const MAX_NOTE_CHARS: usize = 2000;
const MAX_NAMED: usize = 5;

impl Owner {
    /// The tasks of all projects: first those that need the owner, and then the latest.
    pub fn tasks(&self) -> Result<Vec<TaskOverview>, OwnerError> {
        self.settle_overdue()?;
        let held_up = self.held_up_tasks()?;
        let mut tasks = self.store.tasks(Utc::now())?;
        for task in &mut tasks {
            // The owner who paused a task must see that it took effect. Its asks are still in the queue.
            if let Some((state, since)) = held_up.get(&task.key)
                && task.state != TaskState::Paused
            {
                task.state = *state;
                task.since = *since;
            }
        }
        tasks.sort_by_key(|task| {
            let urgency = task.state.min(TaskState::Quiet);
            (urgency, std::cmp::Reverse(task.since))
        });
        Ok(tasks)
    }

    /// The tasks that wait or are stalled, each with the moment from which it has been.
    fn held_up_tasks(&self) -> Result<BTreeMap<TaskKey, (TaskState, Time)>, OwnerError> {
        let mut tasks = BTreeMap::new();
        for ask in self.unanswered_asks()? {
            let Some(key) = TaskKey::of(&ask.entry) else {
                continue;
            };
            let state = if ask.state == AskState::Open {
                (TaskState::Waiting, ask.entry.at)
            } else if self.store.has_called_since(&ask.entry, ask.deadline)? {
                continue;
            } else {
                (TaskState::Stalled, ask.deadline)
            };
            let known = tasks.entry(key).or_insert(state);
            *known = state.min(*known);
        }
        Ok(tasks)
    }

    /// The id of a task, from the whole or from a start that only one id has.
    pub fn find_task_id(&self, start: &str) -> Result<String, OwnerError> {
        let mut ids: BTreeSet<_> = self.tasks()?.into_iter().map(|task| task.key.id).collect();
        if ids.contains(start) {
            return Ok(start.into());
        }
        ids.retain(|id| !start.is_empty() && id.starts_with(start));
        if ids.len() > 1 {
            return Err(OwnerError::Invalid(format!(
                "`{}` could be any of {} tasks, such as {}: give more of the id",
                excerpt(start),
                ids.len(),
                join(ids.iter().take(MAX_NAMED).map(|id| excerpt(id)), ", ")
            )));
        }
        ids.pop_first().ok_or_else(|| {
            OwnerError::NotFound(format!(
                "there is no task `{}`: `alignment tasks` lists them",
                excerpt(start)
            ))
        })
    }

    /// One session has two names in the ledger if its agent calls both through its hook and through MCP.
    pub fn find_tasks(&self, start: &str) -> Result<Vec<TaskOverview>, OwnerError> {
        let id = self.find_task_id(start)?;
        let mut tasks = self.tasks()?;
        tasks.retain(|task| task.key.id == id);
        Ok(tasks)
    }

    pub fn story(&self, task: &TaskKey) -> Result<Story, OwnerError> {
        let mut entries = self.store.latest_of_task(&task.id, STORY_CALLS)?;
        entries.retain(|entry| entry.agent == task.agent);
        entries.reverse();
        self.check_copies(&mut entries);
        let prompts = self.store.prompts(&task.id, &task.agent)?;
        let notes = self.store.notes(task)?;
        Ok(Story::new(task.clone(), entries, prompts, notes))
    }

    /// Holds the task's next call until it is resumed. `None` is all tasks, those that begin later too.
    pub fn set_paused(&self, task: Option<&TaskKey>, is_paused: bool) -> Result<(), OwnerError> {
        Ok(self
            .store
            .write(Durability::Full, || self.store.set_paused(task, is_paused))?)
    }

    pub fn are_all_paused(&self) -> Result<bool, OwnerError> {
        Ok(self.store.is_paused(None, "")?)
    }

    /// Leaves a note that the agent hears with its next call.
    pub fn tell(&self, task: &TaskKey, text: &str) -> Result<(), OwnerError> {
        let text = text.trim();
        if text.is_empty() {
            return Err(OwnerError::Invalid("the note is empty".into()));
        }
        if text.chars().count() > MAX_NOTE_CHARS {
            return Err(OwnerError::Invalid(format!(
                "a note has at most {MAX_NOTE_CHARS} characters: put the rest in a file, and name that"
            )));
        }
        Ok(self.store.write(Durability::Full, || {
            self.store.add_note(task, Sender::Owner, text, Utc::now())
        })?)
    }
}
