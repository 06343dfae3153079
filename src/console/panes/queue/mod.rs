//! The Queue pane, which shows who is waiting for the owner and takes the answers.
//! An answer must never go to an item other than the one that the owner has been looking at.

mod batch;
mod checklist;
mod details;
mod groups;
mod key;
mod list;
mod ticks;

use std::time::{Duration, Instant};

use ratatui::layout::Rect;

use self::batch::Batch;
use self::checklist::Checklist;
use self::details::Details;
use self::key::Key;
use self::list::Lines;
use self::ticks::Ticks;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::{Field, Form, Picker, decisions, links, steering};
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Selection};
use crate::records::{Ask, AskState, Decision, EntryId, Grant, TaskKey, Time};
use crate::rules::Part;
use crate::services::owner::{Item, ItemId, Reply};
use crate::services::undo::Extent;

/// An answer this soon after the selection changed was meant for something else.
const MIN_READING_TIME: Duration = Duration::from_millis(300);

/// The pane's own commands, in the order of the footer.
const COMMANDS: &[Command] = &[
    Command::Yes,
    Command::No,
    Command::Dismiss,
    Command::Back,
    Command::Tick,
    Command::TickTask,
    Command::Right,
    Command::NoWithNote,
    Command::Undo,
    Command::Grant,
    Command::Revoke,
    Command::MakeRule,
    Command::Search,
    Command::KeepCase,
    Command::KeepDecision,
    Command::GoToLine,
    Command::Tell,
    Command::PauseAll,
    Command::TickAll,
    Command::YesWithNote,
    Command::Left,
];

#[derive(Default)]
pub struct QueuePane {
    selection: Selection<Key>,
    shown: Option<Shown>,
    checklist: Checklist,
    details: Details,
    lines: Lines,
    ticks: Ticks,
}

/// The row whose details are on the screen.
struct Shown {
    key: Key,
    /// When its ask was made. A replaced store can put another ask under the same key.
    asked_at: Option<Time>,
    since: Instant,
}

impl QueuePane {
    fn selected_key(&self) -> &Key {
        self.selection.key().unwrap_or(&Key::Nothing)
    }

    fn is_waiting_item_selected(&self) -> bool {
        matches!(self.selected_key(), Key::Waiting(_))
    }

    /// The selected ask if it was answered, and else the latest yes that can be undone.
    fn ask_to_undo(&self, model: &Model) -> Option<EntryId> {
        let mut settled = model.queue.settled.iter().map(|ask| ask.entry.id);
        match self.selected_key() {
            Key::Settled(id) => model.undoable.get(id).copied(),
            _ => settled.find(|id| model.undoable.contains(id)),
        }
    }

    fn has_had_time_to_read(&self) -> bool {
        self.shown
            .as_ref()
            .is_some_and(|shown| shown.since.elapsed() >= MIN_READING_TIME)
    }

    fn refresh_rows(&mut self, model: &Model) {
        let keys = Key::all(model);
        let last_waiting_row = keys.iter().rposition(Key::is_in_waiting_list).unwrap_or(0);
        let has_stopped_waiting =
            self.is_waiting_item_selected() && !keys.contains(self.selected_key());
        self.lines.refresh(model, &keys);
        self.ticks.drop_unlisted(model);
        self.selection.set_keys(keys);

        // After the last waiting item is answered, the selection must not slip into the lower list.
        if has_stopped_waiting {
            let index = self.selection.index().min(last_waiting_row);
            self.selection.select(index);
        }
    }

    fn refresh_details(&mut self, model: &Model) {
        let key = self.selected_key().clone();
        let ask = key.ask(model);
        let asked_at = ask.map(|ask| ask.entry.at);
        let is_already_shown = self
            .shown
            .as_ref()
            .is_some_and(|shown| shown.key == key && shown.asked_at == asked_at);

        if !is_already_shown {
            self.shown = Some(Shown {
                key: key.clone(),
                asked_at,
                since: Instant::now(),
            });
            self.checklist = ask.map(Checklist::new).unwrap_or_default();
            self.details = match key.item(model) {
                Some(Item::Change(change)) => details::change(change),
                Some(Item::Stale(layer)) => details::stale_file(layer),
                Some(Item::FlaggedProposal(check)) => details::flagged_proposal(check),
                Some(Item::Records(change)) => details::records(change),
                Some(Item::Ask(_)) | None => details::empty_queue(),
            };
        }

        // The details of an ask or a grant change with the clock, so they are made anew each time.
        if let Some(ask) = ask {
            self.details = details::ask(ask, &self.checklist, model);
        } else if let Some(grant) = key.grant(model) {
            self.details = details::grant(grant, model.now);
        }
    }

    /// Answers the selected item with a yes or a no, or first asks for the note to go with it.
    fn answer(&self, command: Command, model: &Model) -> Intent {
        // A repeated key, or an ask that has just arrived, must not earn a yes unread.
        if !self.has_had_time_to_read() {
            return Intent::say("This has only just been selected: read it, then answer.");
        }
        let key = self.selected_key();
        let id = match key {
            Key::Waiting(id) => id.clone(),
            Key::Settled(id) => ItemId::Ask(*id),
            Key::Nothing | Key::Grant(_) => return Intent::Nothing,
        };

        let ask = key.ask(model);
        let reply = if matches!(command, Command::No | Command::NoWithNote) {
            Reply::No
        } else if ask.is_some_and(|ask| ask.entry.is_plan) {
            Reply::YesTo(self.checklist.ticked.clone())
        } else {
            Reply::Yes
        };
        if matches!(command, Command::Yes | Command::No) {
            Intent::Answer(id, reply, None)
        } else {
            Intent::open(note_form(id, reply, ask))
        }
    }

    /// Runs a command that is about the list or its ticks rather than one row. `None` if it is no such command.
    fn run_on_list(&mut self, command: Command, model: &Model) -> Option<Intent> {
        let selected = self.selected_key().ask(model);
        match command {
            Command::Yes | Command::No | Command::Dismiss if self.ticks.count() > 0 => {
                return Some(Intent::open(Batch::new(&self.ticks.asks(model), command)));
            }
            Command::Tick => {
                let id = selected.filter(|ask| !ask.entry.is_plan)?.entry.id;
                self.ticks.toggle(model, |ask| ask.entry.id == id);
            }
            Command::TickTask => {
                let source = groups::source(selected?);
                self.ticks
                    .toggle(model, |ask| groups::source(ask) == source);
            }
            Command::TickAll => self.ticks.toggle(model, |_| true),
            Command::Back if self.ticks.count() > 0 => self.ticks.clear(),
            Command::Back => return Some(Intent::SearchQueue(String::new())),
            Command::Search => {
                let hint = "Words of the command, agent, project, branch or task.";
                let form = steering::search_form(&model.queue_search, hint, Intent::SearchQueue);
                return Some(Intent::open(form));
            }
            Command::PauseAll => return Some(steering::toggle_all(model)),
            _ => return None,
        }
        Some(Intent::Nothing)
    }

    /// With ticks, an answer is for those, whatever is selected.
    fn refusal_with_ticks(&self, command: Command, model: &Model) -> Option<&'static str> {
        let asks = self.ticks.asks(model);
        match command {
            Command::Dismiss if asks.iter().any(|ask| ask.state != AskState::Expired) => {
                Some("Only stalled asks can be dismissed. The others need a yes or a no.")
            }
            Command::YesWithNote | Command::NoWithNote => {
                Some("A note goes with one ask: clear the ticks first.")
            }
            _ => None,
        }
    }

    /// Runs a command, other than an answer, on the selected ask.
    fn run_on_ask(&mut self, command: Command, ask: &Ask, model: &Model) -> Intent {
        match command {
            Command::Left => self.checklist.move_back(ask),
            Command::Right => self.checklist.move_forward(ask),
            Command::Tick => self.checklist.toggle(ask),
            Command::Dismiss => return Intent::AnswerAll(vec![(ask.entry.id, ask.entry.at)], None),
            Command::Tell if let Some(task) = TaskKey::of(&ask.entry) => {
                let name = ask.entry.task_name().unwrap_or_default();
                return Intent::open(steering::note_form(task, name));
            }
            Command::GoToLine => return links::lines_of_entry(model, &ask.entry),
            Command::Grant => return Intent::OfferGrant(Box::new(ask.entry.clone())),
            Command::KeepDecision => return keep_as_decision(ask),
            Command::KeepCase => return links::keep_entry(&ask.entry, model),
            Command::MakeRule => return self.make_rule(ask, model),
            _ => {}
        }
        Intent::Nothing
    }

    /// Starts a rule for the current step, in the project that the ask came from.
    fn make_rule(&self, ask: &Ask, model: &Model) -> Intent {
        let index = self.checklist.current_step(ask).unwrap_or(0);
        let Some(step) = ask.entry.steps.get(index) else {
            return Intent::Nothing;
        };
        model.in_project_of(
            &ask.entry,
            Intent::MakeRule(step.action(&ask.entry.agent).into()),
        )
    }
}

fn note_form(id: ItemId, reply: Reply, ask: Option<&Ask>) -> Form {
    let label = match ask {
        Some(ask) => list::first_line(&ask.entry.label),
        None => String::new(),
    };
    let (title, verb) = match reply {
        Reply::No => ("No, with a note", "answer no"),
        _ => ("Yes, with a note", "answer yes"),
    };
    let fields = vec![Field::text("note", "", "The agent reads this.")];
    Form::new(title, verb, fields, move |values, _| {
        let answer = Intent::Answer(id.clone(), reply.clone(), values.given("note"));
        Ok((Doc::of(ThemeRole::Text, &label), answer))
    })
}

/// The grant stays until the owner revokes it, since the rule counts only once it is saved.
fn rule_from_grant(grant: &Grant, model: &Model) -> Intent {
    let mut files = model.files.iter().map(|layer| &layer.file);
    let file = files.find(|file| file.folder() == grant.project);
    let (Some(rule), Some(file)) = (grant.to_house_rule(), file) else {
        return Intent::say("That project has no ALIGNMENT.md at its root.");
    };
    Intent::Switch(file.clone())
        .then(Intent::AddHouseRules(rule.to_toml()))
        .then(Intent::Run(Command::Save))
}

fn keep_as_decision(ask: &Ask) -> Intent {
    match Decision::of_ask(ask) {
        Some(decision) => Intent::open(decisions::form(decision, Some(ask.entry.project.clone()))),
        None => Intent::Nothing,
    }
}

/// Opens the rules file that a waiting item is about, at a changed rule if there is one.
fn open_file_of(item: &Item) -> Intent {
    let (layer, go_to_line) = match item {
        Item::Change(change) if change.comparison.changes_rules() => {
            let picker = Picker::new("Go to a line", links::changes(&change.comparison));
            (&change.found, picker.open_or_choose("That line is gone."))
        }
        Item::Change(change) => (&change.found, Intent::GoToLine(Part::Rules, 1)),
        Item::Stale(layer) => (layer, Intent::GoToLine(Part::Rules, 1)),
        Item::Ask(_) | Item::FlaggedProposal(_) | Item::Records(_) => return Intent::Nothing,
    };
    Intent::Switch(layer.file.clone()).then(go_to_line)
}

impl View for QueuePane {
    fn commands(&self) -> Vec<Command> {
        [COMMANDS, Command::IN_A_LIST].concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        let key = self.selected_key();
        let item = key.item(model);
        let ask = key.ask(model);
        let is_proposal = matches!(item, Some(Item::FlaggedProposal(_)));
        let is_plan = ask.is_some_and(|ask| ask.entry.is_plan);
        let is_answered = ask.is_some_and(|ask| ask.answer.is_some());
        let is_open = match ask {
            Some(ask) => ask.can_be_answered(),
            None => item.is_some(),
        };

        match command {
            Command::Yes
            | Command::No
            | Command::YesWithNote
            | Command::NoWithNote
            | Command::Dismiss
                if self.ticks.count() > 0 =>
            {
                self.refusal_with_ticks(command, model)
            }
            Command::Back if self.ticks.count() == 0 && model.queue_search.is_empty() => {
                Some("There is no tick or search to clear.")
            }
            Command::Dismiss if !item.is_some_and(Item::is_stalled) => {
                Some("Only a stalled ask can be dismissed.")
            }
            Command::Tell if ask.is_none_or(|ask| ask.entry.task.is_none()) => {
                Some("Select an ask of a task first.")
            }
            Command::Tick | Command::TickTask if ask.is_none() => Some("Select an ask first."),
            Command::Yes
            | Command::No
            | Command::YesWithNote
            | Command::NoWithNote
            | Command::TickTask
            | Command::Tick
                if !is_open =>
            {
                Some("Nothing that waits is selected.")
            }
            Command::No if matches!(item, Some(Item::Stale(_))) => {
                Some("A stale file waits until you have reviewed it.")
            }
            Command::YesWithNote | Command::NoWithNote if ask.is_none() && !is_proposal => {
                Some("Select an ask first.")
            }
            Command::Left | Command::Right if !is_plan => Some("Only a plan has steps to tick."),
            Command::Grant if !is_open || ask.is_none() || is_plan => {
                Some("Select an ask about one action first.")
            }
            Command::Undo if self.ask_to_undo(model).is_none() => {
                Some("There is no yes here that can be undone.")
            }
            Command::Revoke if !matches!(key, Key::Grant(_)) => Some("Select a grant first."),
            Command::MakeRule if let Some(grant) = key.grant(model) => {
                match grant.to_house_rule() {
                    Some(_) => None,
                    None => Some(
                        "Only a grant to a program becomes a house rule. Press r on one of its asks instead.",
                    ),
                }
            }
            Command::MakeRule | Command::KeepCase if ask.is_none() => Some("Select an ask first."),
            Command::KeepDecision if !is_answered => Some("Select an answered ask first."),
            Command::GoToLine if is_proposal || matches!(item, Some(Item::Records(_))) => {
                Some("A decision has no line.")
            }
            Command::GoToLine if ask.is_none() && item.is_none() => Some("Select an ask first."),
            _ => None,
        }
    }

    fn label(&self, command: Command, model: &Model) -> &'static str {
        let item = self.selected_key().item(model);
        let is_plan = matches!(item, Some(Item::Ask(ask)) if ask.entry.is_plan);
        match command {
            Command::Yes if self.ticks.count() > 0 => "yes to the ticked…",
            Command::No if self.ticks.count() > 0 => "no to the ticked…",
            Command::Back => "clear",
            // With a single ask there is nothing to answer together, and the footer has better uses.
            Command::TickTask | Command::Search if model.queue.waiting.len() < 2 => "",
            Command::Tick if model.queue.waiting.len() < 2 && !is_plan => "",
            Command::PauseAll if model.are_all_paused => "resume all",
            Command::Yes => match item {
                Some(Item::Change(_) | Item::Records(_)) => "accept",
                Some(Item::FlaggedProposal(_)) => "go ahead: the flag is wrong",
                Some(Item::Stale(_)) => "mark reviewed",
                _ if is_plan => "yes to the ticked",
                _ => command.label(),
            },
            Command::No => match item {
                Some(Item::Change(_)) => "revert",
                Some(Item::FlaggedProposal(_)) => "stop: it is right",
                _ => command.label(),
            },
            Command::Right => "next step",
            Command::Save => "",
            _ => command.label(),
        }
    }

    fn enter(&mut self) {
        // The reading time starts again, so that a key meant for another pane answers nothing.
        self.shown = None;
        if !self.is_waiting_item_selected() {
            self.selection.select(0);
        }
    }

    fn sync(&mut self, model: &Model) {
        self.refresh_rows(model);
        self.refresh_details(model);
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        match input {
            Input::Click(line) => self.selection.select(self.lines.row_at(line).unwrap_or(0)),
            _ => self.selection.update(&input),
        }
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        if let Some(intent) = self.run_on_list(command, model) {
            return intent;
        }
        let Some(key) = self.selection.key() else {
            return Intent::Nothing;
        };

        if matches!(
            command,
            Command::Yes | Command::No | Command::YesWithNote | Command::NoWithNote
        ) {
            self.answer(command, model)
        } else if command == Command::Undo
            && let Some(id) = self.ask_to_undo(model)
        {
            Intent::OfferUndo(id, Extent::Call)
        } else if let Some(ask) = key.ask(model) {
            self.run_on_ask(command, ask, model)
        } else if command == Command::Revoke
            && let Key::Grant(id) = key
        {
            Intent::Revoke(*id)
        } else if command == Command::MakeRule
            && let Some(grant) = key.grant(model)
        {
            rule_from_grant(grant, model)
        } else if command == Command::GoToLine
            && let Some(item) = key.item(model)
        {
            open_file_of(item)
        } else {
            Intent::Nothing
        }
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let [list_area, details_area] = self.lines.split(area);
        self.lines
            .draw(model, canvas, list_area, &self.selection, &self.ticks);
        canvas.panel(
            details_area,
            &self.details.title,
            &self.details.body,
            &self.selection.details,
        );
    }
}
