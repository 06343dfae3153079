//! The agents' tasks, and the story of the one that the owner is looking at.

use crate::records::{Story, TaskKey, TaskOverview};
use crate::services::owner::{Owner, OwnerError};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TaskQuery {
    pub search: String,
    /// `None` until the owner has chosen one, which shows the first.
    pub selected: Option<TaskKey>,
}

#[derive(Debug, Default)]
pub struct TaskList {
    pub tasks: Vec<TaskOverview>,
    pub story: Option<Story>,
}

impl TaskList {
    pub fn read(owner: &Owner, query: &TaskQuery) -> Result<Self, OwnerError> {
        let mut tasks = owner.tasks()?;
        if !query.search.is_empty() {
            tasks.retain(|task| task.matches(&query.search));
        }
        let chosen = tasks
            .iter()
            .find(|task| Some(&task.key) == query.selected.as_ref());
        let story = match chosen.or(tasks.first()) {
            Some(task) => Some(owner.story(&task.key)?),
            None => None,
        };
        Ok(Self { tasks, story })
    }

    pub fn find(&self, key: &TaskKey) -> Option<&TaskOverview> {
        self.tasks.iter().find(|task| task.key == *key)
    }
}
