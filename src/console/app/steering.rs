//! Steering several agents from the console: answering many asks at once, pausing, and sending notes.

use super::App;
use crate::base::{count, excerpt};
use crate::console::command::Command;
use crate::records::{EntryId, TaskKey, Time};
use crate::services::owner::{OwnerError, Reply};

impl App {
    /// `None` dismisses the asks.
    pub(super) fn answer_all(
        &mut self,
        asks: &[(EntryId, Time)],
        reply: Option<&Reply>,
    ) -> Result<(), OwnerError> {
        let mut done = 0;
        for &(id, asked_at) in asks {
            // A replaced store can have another ask under the id that the owner saw.
            if self
                .owner
                .ask(id)?
                .is_none_or(|ask| ask.entry.at != asked_at)
            {
                continue;
            }
            let result = match reply {
                Some(reply) => self.owner.answer_ask(id, reply, None).map(drop),
                None => self.owner.dismiss(id).map(drop),
            };
            match result {
                Ok(()) => done += 1,
                // It ended meanwhile, and the others must still get their answer.
                Err(OwnerError::Conflict(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let verb = match reply {
            Some(Reply::No) => "No to",
            Some(_) => "Yes to",
            None => "Dismissed",
        };
        let rest = match asks.len() - done {
            0 => String::new(),
            missed => format!(" {missed} had ended meanwhile."),
        };
        self.say(format!("{verb} {}.{rest}", count(done, "ask")));
        self.refresh()
    }

    pub(super) fn pause_task(&mut self, task: Option<&TaskKey>) -> Result<(), OwnerError> {
        self.owner.set_paused(task, true)?;
        let command = match task {
            Some(_) => Command::Pause,
            None => Command::PauseAll,
        };
        self.say(format!(
            "Paused {}. The next call waits until you press {} again.",
            whose(task),
            self.model.key(command)
        ));
        self.refresh()
    }

    pub(super) fn resume_task(&mut self, task: Option<&TaskKey>) -> Result<(), OwnerError> {
        self.owner.set_paused(task, false)?;
        self.say(format!("Resumed {}.", whose(task)));
        self.refresh()
    }

    pub(super) fn tell(&mut self, task: &TaskKey, text: &str) -> Result<(), OwnerError> {
        self.owner.tell(task, text)?;
        self.say(format!(
            "{} reads it with its next call.",
            excerpt(&task.agent)
        ));
        self.refresh()
    }
}

fn whose(task: Option<&TaskKey>) -> String {
    match task {
        Some(task) => format!("{}'s task", excerpt(&task.agent)),
        None => "all tasks".into(),
    }
}
