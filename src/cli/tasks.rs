//! `alignment tasks`, `pause`, `resume` and `tell`: agents at work, and how the owner steers them.

use chrono::Utc;
use clap::Args;
use serde_json::json;

use super::log::parse_moment;
use super::shared::{DIM, Exit, Failure, PLAIN, Page, Ui, owner};
use crate::base::{cut, excerpt, last_part};
use crate::records::{TaskOverview, TaskState, Time, age};

/// How many tasks are shown as text when no limit is given.
const DEFAULT_TEXT_LIMIT: usize = 30;
/// Enough of a UUID to tell it from the others, and to name it in a command.
const SHOWN_OF_UUID: usize = 8;
const MAX_ID_CHARS: usize = 24;

/// List the agents' tasks in all projects, those that need you first
#[derive(Args)]
#[command(after_help = "Examples:\n  alignment tasks\n  alignment tasks --since yesterday --json")]
pub struct Tasks {
    /// Only those that have called since then: a date, today, yesterday, or an age such as 2h
    #[arg(long, value_name = "WHEN", value_parser = parse_moment)]
    since: Option<Time>,
    /// At most this many [default: 30 as text, else all]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

impl Tasks {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        let mut tasks = owner.tasks()?;
        tasks.retain(|task| self.since.is_none_or(|since| task.last_at >= since));
        tasks.truncate(self.limit.unwrap_or(usize::MAX));
        let are_all_paused = owner.are_all_paused()?;
        let result = json!({ "tasks": tasks, "all_paused": are_all_paused });
        ui.report(&result, |page| {
            show_tasks(page, &tasks, self.limit.unwrap_or(DEFAULT_TEXT_LIMIT));
            if are_all_paused {
                page.line(PLAIN, "All are paused until `alignment resume --all`.");
            }
        })?;
        Ok(Exit::Fine)
    }
}

fn show_tasks(page: &mut Page, tasks: &[TaskOverview], limit: usize) {
    if tasks.is_empty() {
        page.line(
            PLAIN,
            "No tasks. One shows here with an agent's first call.",
        );
        return;
    }
    let header = ["task", "state", "agent", "project", "branch", "title"];
    page.table(header, tasks.iter().take(limit).map(row));
    if tasks.len() > limit {
        page.line(
            DIM,
            format!("and {} more, which -n lists", tasks.len() - limit),
        );
    }
    page.line(DIM, "`alignment report TASK` tells what one did.");
}

fn row(task: &TaskOverview) -> [String; 6] {
    let state = match task.state {
        TaskState::Working | TaskState::Paused => task.state.to_string(),
        state => format!("{state} {}", age(task.since, Utc::now())),
    };
    [
        short_id(&task.key.id),
        state,
        excerpt(&task.key.agent).into(),
        last_part(&task.project).into(),
        task.branch.clone().unwrap_or_default(),
        task.title.clone().unwrap_or_default(),
    ]
}

/// The start of a task's id, which every command takes for the whole.
pub(super) fn short_id(id: &str) -> String {
    match uuid::Uuid::try_parse(id) {
        // One of version 7 starts with its time, which sessions of the same minute share.
        Ok(uuid) if uuid.get_version_num() != 7 => id.chars().take(SHOWN_OF_UUID).collect(),
        Ok(_) => id.chars().take(SHOWN_OF_UUID + 5).collect(),
        Err(_) => cut(id, MAX_ID_CHARS).into(),
    }
}

/// Which tasks to pause or resume.
#[derive(Args)]
#[group(required = true, multiple = false)]
struct Which {
    /// Its id, or the start of it, as `alignment tasks` lists it
    task: Option<String>,
    /// Every task in every project, those that begin later too
    #[arg(long)]
    all: bool,
}

impl Which {
    fn set_paused(self, ui: &Ui, is_paused: bool) -> Result<Exit, Failure> {
        let owner = owner()?;
        let tasks = match &self.task {
            Some(id) => owner.find_tasks(id)?,
            None => Vec::new(),
        };
        for task in &tasks {
            owner.set_paused(Some(&task.key), is_paused)?;
        }
        if self.all {
            owner.set_paused(None, is_paused)?;
        }
        let name = excerpt(tasks.first().map_or("all tasks", TaskOverview::name));
        let message = if is_paused {
            format!("Paused: {name}. The next call waits until you resume.")
        } else {
            format!("Resumed: {name}.")
        };
        let result = json!({ "task": tasks.first().map(|task| &task.key.id), "paused": is_paused });
        ui.report_line(&result, &message)?;
        Ok(Exit::Fine)
    }
}

/// Hold a task's next call until you resume it
#[derive(Args)]
#[command(after_help = "A call that is still held at its deadline is refused.

Examples:\n  alignment pause 3f9a\n  alignment pause --all")]
pub struct Pause {
    #[command(flatten)]
    which: Which,
}

impl Pause {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        self.which.set_paused(ui, true)
    }
}

/// Let a paused task go on
#[derive(Args)]
#[command(after_help = "Examples:\n  alignment resume 3f9a\n  alignment resume --all")]
pub struct Resume {
    #[command(flatten)]
    which: Which,
}

impl Resume {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        self.which.set_paused(ui, false)
    }
}

/// Send a task a note, which its agent reads with its next call
#[derive(Args)]
#[command(after_help = "Examples:\n  alignment tell 3f9a \"Leave the migrations alone\"")]
pub struct Tell {
    /// Its id, or the start of it, as `alignment tasks` lists it
    task: String,
    #[arg(required = true)]
    text: Vec<String>,
}

impl Tell {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        let tasks = owner.find_tasks(&self.task)?;
        let text = self.text.join(" ");
        for task in &tasks {
            owner.tell(&task.key, &text)?;
        }
        let name = excerpt(tasks.first().map_or("", TaskOverview::name));
        let result = json!({ "task": tasks.first().map(|task| &task.key.id), "text": text });
        ui.report_line(
            &result,
            format!("The agent reads it with its next call in: {name}"),
        )?;
        Ok(Exit::Fine)
    }
}
