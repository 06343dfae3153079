//! The list of tasks, with the latest of the selected one's story below it.

use ratatui::layout::{Constraint, Layout, Rect};

use super::beats;
use crate::base::{cut, last_part};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::steering;
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Selection, show, width};
use crate::records::{EntryId, Story, TaskKey, TaskOverview, TaskState, Time, age};
use crate::services::undo::Extent;

const STATE_COLUMNS: usize = 15;
/// The most characters of an agent's, a project's or a branch's name.
const MAX_NAME_CHARS: usize = 16;
/// The columns are as wide as this many of the first tasks need.
const TASKS_MEASURED: usize = 50;

#[derive(Default)]
pub struct TasksPage {
    selection: Selection<TaskKey>,
}

/// The story of the selected task, once it has been read.
pub fn selected_story(model: &Model) -> Option<&Story> {
    let story = model.tasks.story.as_ref()?;
    (Some(&story.task) == model.task_query.selected.as_ref()).then_some(story)
}

fn selected_task(model: &Model) -> Option<&TaskOverview> {
    model.tasks.find(model.task_query.selected.as_ref()?)
}

/// What the commands do that act on a whole task. They work on its story too.
pub fn intent_for_task(command: Command, model: &Model) -> Option<Intent> {
    if command == Command::PauseAll {
        return Some(steering::toggle_all(model));
    }
    let task = selected_task(model)?;
    let key = task.key.clone();
    match command {
        Command::Pause if task.state == TaskState::Paused => Some(Intent::Resume(Some(key))),
        Command::Pause => Some(Intent::Pause(Some(key))),
        Command::Tell => Some(Intent::open(steering::note_form(key, task.name()))),
        Command::Report => Some(Intent::ShowReport(key.id)),
        _ => None,
    }
}

pub fn label_for_task(command: Command, model: &Model) -> &'static str {
    let is_paused = selected_task(model).is_some_and(|task| task.state == TaskState::Paused);
    match command {
        Command::Pause if is_paused => "resume",
        Command::PauseAll if model.are_all_paused => "resume all",
        _ => command.label(),
    }
}

fn latest_undoable(model: &Model) -> Option<EntryId> {
    let beats = selected_story(model)?.beats.iter().rev();
    let mut calls = beats.filter_map(|beat| Some(beat.entry()?.id));
    calls.find(|id| model.undoable.contains(id))
}

impl View for TasksPage {
    fn commands(&self) -> Vec<Command> {
        use Command::*;
        let own = [
            Open, Pause, Tell, Undo, Ledger, Search, Back, Report, PauseAll,
        ];
        [&own, Command::IN_A_LIST].concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        match command {
            Command::Open | Command::Pause | Command::Tell | Command::Report
                if selected_task(model).is_none() =>
            {
                Some("There is no task.")
            }
            Command::Undo if latest_undoable(model).is_none() => {
                Some("No copy is kept of any call of this task.")
            }
            Command::Back if model.task_query.search.is_empty() => Some("No search is set."),
            _ => None,
        }
    }

    fn label(&self, command: Command, model: &Model) -> &'static str {
        match command {
            Command::Back => "clear",
            _ => label_for_task(command, model),
        }
    }

    fn sync(&mut self, model: &Model) {
        let tasks = &model.tasks.tasks;
        self.selection
            .set_keys(tasks.iter().map(|task| task.key.clone()).collect());
        let selected = model.task_query.selected.as_ref();
        if let Some(index) = tasks.iter().position(|task| Some(&task.key) == selected) {
            self.selection.select(index);
        }
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        self.selection.update(&input);
        if let Some(key) = self.selection.key()
            && Some(key) != model.task_query.selected.as_ref()
        {
            return Intent::ShowStory(key.clone());
        }
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        match command {
            Command::Search => Intent::open(steering::search_form(
                &model.task_query.search,
                "Words of the agent, project, branch, prompt or state.",
                Intent::SearchTasks,
            )),
            Command::Back => Intent::SearchTasks(String::new()),
            Command::Undo if let Some(id) = latest_undoable(model) => {
                Intent::OfferUndo(id, Extent::Call)
            }
            _ => intent_for_task(command, model).unwrap_or_default(),
        }
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let tasks = &model.tasks.tasks;
        let wanted = u16::try_from(tasks.len().max(1) + 2).unwrap_or(u16::MAX);
        let [list, story] = Layout::vertical([
            Constraint::Length(wanted.min(area.height * 2 / 5 + 1)),
            Constraint::Fill(1),
        ])
        .areas(area);

        let mut title = show::title("Tasks");
        if !model.task_query.search.is_empty() {
            title = title.dim(format!(" · \"{}\"", model.task_query.search));
        }
        let columns = column_starts(tasks);
        canvas.list(list, &title, &self.selection, |index| {
            match tasks.get(index) {
                Some(task) => row(task, columns, model.now),
                None => Row::default(),
            }
        });
        match selected_story(model) {
            Some(selected) => draw_latest(selected, model, canvas, story),
            None if tasks.is_empty() => {
                canvas.panel(
                    story,
                    &Row::default(),
                    &empty_hint(model),
                    &self.selection.details,
                );
            }
            None => {
                canvas.frame(story, &Row::default(), ThemeRole::Border);
            }
        }
    }
}

/// What changed, and as many of the last beats as fit.
fn draw_latest(story: &Story, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
    let inside = canvas.frame(area, &beats::title(story, model), ThemeRole::Border);
    let room = usize::from(inside.height).saturating_sub(1);
    let hidden = story.beats.len().saturating_sub(room);
    let latest = story
        .beats
        .iter()
        .skip(hidden)
        .map(|beat| beats::row(beat, model));
    for (line, row) in inside
        .rows()
        .zip([beats::changed(story)].into_iter().chain(latest))
    {
        canvas.line(line, &row);
    }
    canvas.more(area, (hidden, 0));
}

fn names(task: &TaskOverview) -> [String; 3] {
    let branch = task.branch.as_deref().unwrap_or_default();
    [&task.key.agent, last_part(&task.project).as_ref(), branch]
        .map(|name| cut(name, MAX_NAME_CHARS).into())
}

/// Where the project, the branch and the title start.
fn column_starts(tasks: &[TaskOverview]) -> [usize; 3] {
    let mut widths = [0; 3];
    for task in tasks.iter().take(TASKS_MEASURED) {
        for (widest, name) in widths.iter_mut().zip(names(task)) {
            *widest = width(&name).max(*widest);
        }
    }
    let mut start = STATE_COLUMNS;
    widths.map(|widest| {
        start += widest + 2;
        start
    })
}

fn row(task: &TaskOverview, columns: [usize; 3], now: Time) -> Row {
    let [agent, project, branch] = names(task);
    let [project_start, branch_start, title_start] = columns;
    let role = if task.title.is_some() {
        ThemeRole::Text
    } else {
        ThemeRole::Dim
    };
    state(task, now)
        .pad(STATE_COLUMNS)
        .put(ThemeRole::Strong, agent)
        .pad(project_start)
        .text(project)
        .pad(branch_start)
        .dim(branch)
        .pad(title_start)
        .put(role, cut(task.name(), 200))
}

fn state(task: &TaskOverview, now: Time) -> Row {
    let age = age(task.since, now);
    match task.state {
        TaskState::Waiting => Row::of(ThemeRole::Ask, format!("● waiting {age:3}")),
        TaskState::Stalled => Row::of(ThemeRole::Error, format!("! stalled {age}")),
        TaskState::Paused => Row::of(ThemeRole::Warning, "‖ paused"),
        TaskState::Working => Row::of(ThemeRole::Accent, "▶ working"),
        TaskState::Quiet => Row::of(ThemeRole::Dim, format!("○ quiet {age}")),
        TaskState::Done => Row::of(
            ThemeRole::Allowed,
            format!("✓ done {}", show::time(task.since, now)),
        ),
    }
}

fn empty_hint(model: &Model) -> Doc {
    let hint = if model.task_query.search.is_empty() {
        format!(
            "Each agent's work shows here from its first call. Press {} to connect a host, or {} for calls that name no task.",
            model.key(Command::Hosts),
            model.key(Command::Ledger)
        )
    } else {
        format!(
            "Nothing matches. {} clears the search.",
            model.key(Command::Back)
        )
    };
    Doc::of(ThemeRole::Text, hint)
}
