//! Queue: who is waiting for me?

mod details;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use crate::base::{excerpt, last_part};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::{Field, Form, Picker, decisions, grants, links};
use crate::console::theme::Ink;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Scroll, Selection, beside_or_above, show};
use crate::records::{Ask, Decision, EntryId, EntryStep, Grant, GrantId, Outcome};
use crate::services::owner::{Change, Item, ItemId, Reply};

/// An answer this soon after the selection changed was meant for something else.
const SETTLING: Duration = Duration::from_millis(300);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Key {
    /// The one row of an empty queue. The next ask takes its place.
    Nothing,
    Waiting(ItemId),
    Grant(GrantId),
    Settled(EntryId),
}

#[derive(Default)]
pub struct QueuePane {
    selection: Selection<Key>,
    /// What is selected, and since when.
    shown: Option<(Key, Instant)>,
    /// When the selected ask was made. A replaced store can put another ask under the same key.
    shown_asked_at: Option<crate::records::Time>,
    /// The steps of a plan that a yes would cover, and the one that Space ticks.
    ticked: BTreeSet<usize>,
    step: Option<usize>,
    details: (Row, Doc),
    lower_list: Scroll,
}

fn item<'a>(model: &'a Model, key: &Key) -> Option<&'a Item> {
    model
        .waiting()
        .find(|item| matches!(key, Key::Waiting(id) if *id == item.id()))
}

fn ask<'a>(model: &'a Model, key: &Key) -> Option<&'a Ask> {
    match (key, item(model, key)) {
        (_, Some(Item::Ask(ask))) => Some(ask),
        (Key::Settled(id), _) => model.queue.settled.iter().find(|ask| ask.entry.id == *id),
        _ => None,
    }
}

fn grant<'a>(model: &'a Model, key: &Key) -> Option<&'a Grant> {
    model
        .grants
        .iter()
        .find(|grant| *key == Key::Grant(grant.id))
}

fn row(model: &Model, key: &Key) -> Row {
    let who = |agent: &str, project| {
        Row::of(Ink::Strong, excerpt(agent))
            .pad(8)
            .dim(last_part(project))
            .pad(15)
    };
    let first_line = |ask: &Ask| excerpt_line(&ask.entry.label);
    match (key, item(model, key), ask(model, key)) {
        (Key::Waiting(_), _, Some(ask)) => {
            let left = (ask.deadline - model.now).num_seconds().max(0);
            let clock = if left >= 3600 {
                format!("{} h ", left / 3600)
            } else {
                format!("{}:{:02} ", left / 60, left % 60)
            };
            who(&ask.entry.agent, &ask.entry.project)
                .text(first_line(ask))
                .join(show::amount(&ask.entry))
                .tail(Row::of(
                    if left < 60 { Ink::Warning } else { Ink::Dim },
                    clock,
                ))
        }
        (_, Some(item), _) => who(item.kind(), item.project()).text(item.label()),
        (_, _, Some(ask)) => {
            let outcome = match &ask.answer {
                Some((_, answer)) if answer.is_yes() && !ask.used => Outcome::Permitted,
                _ => ask.entry.outcome,
            };
            show::outcome_glyph(outcome)
                .dim(show::time(ask.entry.at, model.now))
                .text(" ")
                .text(first_line(ask))
                .join(show::amount(&ask.entry))
        }
        _ if let Some(grant) = grant(model, key) => Row::of(Ink::Allowed, "✓ ")
            .put(Ink::Accent, "grant ")
            .text(grant),
        _ => Row::of(Ink::Dim, "Nothing waits for you."),
    }
}

fn excerpt_line(label: &str) -> String {
    let (line, rest) = label.trim().split_once('\n').unwrap_or((label, ""));
    format!(
        "{}{}",
        line.chars().take(300).collect::<String>(),
        if rest.is_empty() { "" } else { " …" }
    )
}

impl QueuePane {
    fn answer(&self, command: Command, model: &Model) -> Intent {
        let id = match self.selection.key() {
            _ if self
                .shown
                .as_ref()
                .is_none_or(|(_, since)| since.elapsed() < SETTLING) =>
            {
                return Intent::say("This has only just been selected: read it, then answer.");
            }
            Some(Key::Waiting(id)) => id.clone(),
            Some(Key::Settled(id)) => ItemId::Ask(*id),
            _ => return Intent::Nothing,
        };
        let selected = self.selection.key().and_then(|key| ask(model, key));
        let reply = match command {
            Command::No | Command::NoWithNote => Reply::No,
            _ if selected.is_some_and(|ask| ask.entry.is_plan) => Reply::YesTo(self.ticked.clone()),
            _ => Reply::Yes,
        };
        if matches!(command, Command::Yes | Command::No) {
            return Intent::Answer(id, reply, None);
        }
        let about = Doc::of(
            Ink::Text,
            selected
                .map(|ask| excerpt_line(&ask.entry.label))
                .unwrap_or_default(),
        );
        let (title, verb) = if reply == Reply::No {
            ("No, with a note", "answer no")
        } else {
            ("Yes, with a note", "answer yes")
        };
        Intent::open(Form::new(
            title,
            verb,
            vec![Field::text("note", "", "The agent reads this.")],
            move |values, _| {
                Ok((
                    about.clone(),
                    Intent::Answer(id.clone(), reply.clone(), values.given("note")),
                ))
            },
        ))
    }

    fn about_ask(&mut self, command: Command, ask: &Ask, model: &Model) -> Intent {
        let (asked, entry) = (ask.asked_steps(), &ask.entry);
        let step = self.step.or(asked.first().copied()).unwrap_or(0);
        match command {
            Command::Left => self.step = asked.range(..step).next_back().copied().or(Some(step)),
            Command::Right => self.step = asked.range(step + 1..).next().copied().or(Some(step)),
            Command::Tick => {
                (self.ticked, self.step) = (&self.ticked ^ &BTreeSet::from([step]), Some(step))
            }
            Command::GoToLine => return links::lines_of_entry(model, entry),
            Command::Grant => return Intent::OfferGrant(entry.clone().into()),
            Command::KeepDecision => {
                return Decision::of_ask(ask)
                    .map(|decision| {
                        Intent::open(decisions::form(decision, Some(entry.project.clone())))
                    })
                    .unwrap_or_default();
            }
            Command::KeepCase => return links::keep_entry(entry),
            Command::MakeRule => {
                let make = |step: &EntryStep| {
                    model.in_project_of(&entry.directory, Intent::MakeRule(step.step.clone()))
                };
                return entry.steps.get(step).map(make).unwrap_or_default();
            }
            _ => {}
        }
        Intent::Nothing
    }
}

impl View for QueuePane {
    fn commands(&self) -> Vec<Command> {
        use Command::*;
        [
            &[
                Yes,
                No,
                Tick,
                Right,
                NoWithNote,
                Grant,
                Revoke,
                MakeRule,
                KeepCase,
                KeepDecision,
                GoToLine,
                YesWithNote,
                Left,
            ],
            Command::IN_A_LIST,
        ]
        .concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        use Command::*;
        let key = self.selection.key().unwrap_or(&Key::Nothing);
        let (item, ask) = (item(model, key), ask(model, key));
        let is_open = ask.map_or(item.is_some(), |ask| ask.can_be_answered(model.now));
        match command {
            KeepDecision if ask.is_none_or(|ask| ask.answer.is_none()) => {
                Some("Select an answered ask first.")
            }
            YesWithNote | NoWithNote if matches!(item, Some(Item::FlaggedProposal(_))) => None,
            GoToLine if matches!(item, Some(Item::FlaggedProposal(_))) => {
                Some("A decision has no line.")
            }
            Revoke if !matches!(key, Key::Grant(_)) => Some("Select a grant first."),
            Grant if !is_open || ask.is_none_or(|ask| ask.entry.is_plan) => {
                Some("Select an ask about one action first.")
            }
            Yes | No | YesWithNote | NoWithNote | Tick if !is_open => {
                Some("Nothing that waits is selected.")
            }
            No if matches!(item, Some(Item::Stale(_))) => {
                Some("A stale file waits until you have reviewed it.")
            }
            Tick | Left | Right if !ask.is_some_and(|ask| ask.entry.is_plan) => {
                Some("Only a plan has steps to tick.")
            }
            YesWithNote | NoWithNote | MakeRule | KeepCase if ask.is_none() => {
                Some("Select an ask first.")
            }
            GoToLine if ask.is_none() && item.is_none() => Some("Select an ask first."),
            _ => None,
        }
    }

    fn label(&self, command: Command, model: &Model) -> &'static str {
        match (
            command,
            self.selection.key().and_then(|key| item(model, key)),
        ) {
            (Command::Yes, Some(Item::Change(_))) => "accept",
            (Command::No, Some(Item::Change(_))) => "revert",
            (Command::Yes, Some(Item::FlaggedProposal(_))) => "go ahead: the flag is wrong",
            (Command::No, Some(Item::FlaggedProposal(_))) => "stop: it is right",
            (Command::Yes, Some(Item::Stale(_))) => "mark reviewed",
            (Command::Yes, Some(Item::Ask(ask))) if ask.entry.is_plan => "yes to the ticked",
            (Command::Right, _) => "next step",
            (Command::Save, _) => "",
            _ => command.label(),
        }
    }

    fn enter(&mut self) {
        self.shown = None;
        if !matches!(self.selection.key(), Some(Key::Waiting(_))) {
            self.selection.select(0);
        }
    }

    fn sync(&mut self, model: &Model) {
        let mut keys: Vec<_> = model
            .waiting()
            .map(|item| Key::Waiting(item.id()))
            .collect();
        keys.extend(keys.is_empty().then_some(Key::Nothing));
        let (waiting, was_waiting) = (
            keys.len(),
            matches!(self.selection.key(), Some(Key::Waiting(_))),
        );
        keys.extend(model.grants.iter().map(|grant| Key::Grant(grant.id)));
        keys.extend(
            model
                .queue
                .settled
                .iter()
                .map(|ask| Key::Settled(ask.entry.id)),
        );
        let is_gone = self.selection.key().is_some_and(|key| !keys.contains(key));
        self.selection.set_keys(keys);
        if was_waiting && is_gone {
            self.selection
                .select(self.selection.index().min(waiting - 1));
        }
        let key = self.selection.key().cloned().unwrap_or(Key::Nothing);
        let (item, ask) = (item(model, &key), ask(model, &key));
        let asked_at = ask.map(|ask| ask.entry.at);
        if self.shown.as_ref().is_none_or(|(shown, _)| *shown != key)
            || self.shown_asked_at != asked_at
        {
            self.shown_asked_at = asked_at;
            (self.ticked, self.step) = (ask.map(Ask::asked_steps).unwrap_or_default(), None);
            self.shown = Some((key.clone(), Instant::now()));
            self.details = match item {
                Some(Item::Change(change)) => details::change(change),
                Some(Item::Stale(found)) => details::stale(found),
                Some(Item::FlaggedProposal(check)) => {
                    let title = show::title(&check.agent).dim(format!(
                        " · {} · {} · ",
                        last_part(&check.project),
                        check.proposal.action_type
                    ));
                    (
                        title.join(decisions::status(&check.outcome)),
                        decisions::details(&check.proposal.content, &check.outcome),
                    )
                }
                _ => details::nothing(),
            };
        }
        if let Some(ask) = ask {
            self.details = details::ask(ask, &self.ticked, self.step, model);
        } else if let Some(grant) = grant(model, &key) {
            self.details = (
                show::title(format!("Grant {}", grant.id.0)),
                grants::reach(grant, model.now).into_iter().collect(),
            );
        }
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        self.selection.update(&input);
        let (Some(key), Input::Command(command)) = (self.selection.key(), input) else {
            return Intent::Nothing;
        };
        match (command, item(model, key), ask(model, key)) {
            (Command::Yes | Command::No | Command::YesWithNote | Command::NoWithNote, ..) => {
                self.answer(command, model)
            }
            (Command::Revoke, ..) if let Key::Grant(id) = key => Intent::Revoke(*id),
            (_, _, Some(ask)) => self.about_ask(command, ask, model),
            (Command::GoToLine, Some(Item::Change(Change { found, comparison })), _)
                if comparison.changes_rules() =>
            {
                Intent::Switch(found.file.clone()).then(
                    Picker::new("Go to a line", links::changes(comparison))
                        .unless_obvious("That line is gone."),
                )
            }
            (
                Command::GoToLine,
                Some(Item::Change(Change { found, .. }) | Item::Stale(found)),
                _,
            ) => Intent::Switch(found.file.clone()).then(Intent::GoToLine(1)),
            _ => Intent::Nothing,
        }
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let (keys, selected) = (self.selection.keys(), Some(self.selection.index()));
        let waiting = keys
            .iter()
            .filter(|key| matches!(key, Key::Nothing | Key::Waiting(_)))
            .count();
        let settled = keys.len() - waiting;
        let [lists, details] = beside_or_above(
            area,
            waiting + if settled > 0 { settled.min(3) + 1 } else { 0 },
        );
        let room = lists
            .height
            .saturating_sub(if settled > 0 { 4 } else { 2 })
            .max(1);
        let upper = if settled > 0 {
            (waiting as u16).max(lists.height / 3).min(room)
        } else {
            room
        };
        let [upper, rule, lower] = Layout::vertical([
            Constraint::Length(upper),
            Constraint::Length(1),
            Constraint::Fill(1),
        ])
        .areas(lists.inner(Margin::new(1, 1)));
        let row = |index: usize| {
            keys.get(index)
                .map(|key| row(model, key))
                .unwrap_or_default()
        };
        canvas.frame(lists, &show::title("Waiting"), Ink::Focus);
        canvas.rows(upper, 0..waiting, selected, &self.selection.list, row);
        if settled > 0 {
            canvas.rule(
                rule,
                &show::title(if model.grants.is_empty() {
                    "Answered"
                } else {
                    "Granted and answered"
                }),
            );
            canvas.rows(lower, waiting..keys.len(), selected, &self.lower_list, row);
        }
        canvas.panel(
            details,
            &self.details.0,
            &self.details.1,
            &self.selection.details,
        );
    }
}
