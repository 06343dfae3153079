//! Decisions: does this go against what we decided?

use ratatui::layout::Rect;

use crate::base::{count, join};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::{Field, Form, decisions};
use crate::console::theme::Ink;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Selection, beside_or_above, show};
use crate::records::{Decision, DecisionScope, DecisionStatus};

#[derive(Debug, Clone, PartialEq, Eq)]
enum Key {
    /// The proposal that the owner is trying.
    Trial(String),
    Decision(String),
}

#[derive(Default)]
pub struct Decisions {
    selection: Selection<Key>,
}

fn decision<'a>(model: &'a Model, key: Option<&Key>) -> Option<&'a Decision> {
    model
        .decided
        .decisions
        .iter()
        .find(|decision| matches!(key, Some(Key::Decision(id)) if *id == decision.id))
}

fn row(model: &Model, key: Option<&Key>) -> Row {
    match (key, decision(model, key), &model.trial) {
        (_, Some(one), _) => {
            let remarks = [
                (one.scope == DecisionScope::Organisation).then_some("org".into()),
                (one.status != DecisionStatus::Active).then(|| one.status.to_string()),
            ];
            let ink = if one.status == DecisionStatus::Active {
                Ink::Text
            } else {
                Ink::Dim
            };
            Row::of(Ink::Dim, &one.id)
                .pad(9)
                .put(ink, &one.title)
                .tail(Row::of(
                    Ink::Dim,
                    join(
                        remarks.into_iter().flatten().map(|text: String| text + " "),
                        "· ",
                    ),
                ))
        }
        (Some(Key::Trial(text)), _, Some((_, outcome))) => outcome
            .as_ref()
            .map_or_else(|| Row::of(Ink::Accent, "… checking"), decisions::status)
            .text(format!("  {text}")),
        _ => Row::default(),
    }
}

fn details(model: &Model, key: Option<&Key>) -> (Row, Doc) {
    let (title, mut doc) = match (decision(model, key), &model.trial) {
        (Some(one), _) => {
            let mut doc: Doc = one
                .summary
                .lines()
                .map(|line| Row::of(Ink::Text, line))
                .collect();
            doc.gap();
            doc.add(Row::field("Status").text(format!(
                "{}{} · {}",
                one.status,
                join(one.superseded_by.iter().map(|id| format!(" by {id}")), ""),
                one.scope
            )));
            doc.extend(one.url.iter().map(|url| Row::field("Where").text(url)));
            (show::title(&one.title), doc)
        }
        (None, Some((text, Some(outcome)))) => (
            decisions::status(outcome),
            decisions::details(text, outcome),
        ),
        (None, Some(_)) => (
            Row::default(),
            Doc::of(
                Ink::Dim,
                "Checking. The first time, the judge takes some seconds to load. You can go on meanwhile.",
            ),
        ),
        (None, None) => {
            let (add, import) = (model.key(Command::Add), model.key(Command::Import));
            (
                Row::default(),
                Doc::of(
                    Ink::Text,
                    format!(
                        "Agents check their proposals against what is recorded here. Press {add} to add a decision, \
                         or {import} to import a folder of ADRs."
                    ),
                ),
            )
        }
    };
    doc.gap();
    doc.add(Row::field("Flags").dim(&model.decided.impact));
    doc.extend((!model.decided.has_judge).then(|| {
        Row::field("Judge").put(
            Ink::Warning,
            "none yet, so every check is unknown: run `alignment decisions setup`",
        )
    }));
    (title, doc)
}

impl View for Decisions {
    fn commands(&self) -> Vec<Command> {
        [
            &[Command::Try, Command::Add, Command::Change, Command::Import],
            Command::IN_A_LIST,
        ]
        .concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        (command == Command::Change && decision(model, self.selection.key()).is_none())
            .then_some("Select a decision first.")
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        if command == Command::Try {
            "try a proposal…"
        } else {
            command.label()
        }
    }

    fn sync(&mut self, model: &Model) {
        let trial = model.trial.iter().map(|(text, _)| Key::Trial(text.clone()));
        self.selection.set_keys(
            trial
                .chain(
                    model
                        .decided
                        .decisions
                        .iter()
                        .map(|one| Key::Decision(one.id.clone())),
                )
                .collect(),
        );
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        self.selection.update(&input);
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        Intent::open(match command {
            Command::Add => decisions::form(Decision::new("", ""), None),
            Command::Change if let Some(one) = decision(model, self.selection.key()) => {
                decisions::form(one.clone(), None)
            }
            Command::Import => Form::new(
                "Import decisions",
                "import",
                vec![Field::text(
                    "path",
                    "docs/adr",
                    "A folder of Nygard or MADR records. Importing again updates.",
                )],
                |values, model| {
                    Ok((
                        Doc::default(),
                        Intent::ImportDecisions(
                            model.path(&values.given("path").ok_or("Name a folder.")?),
                        ),
                    ))
                },
            ),
            Command::Try => Form::new(
                "Try a proposal",
                "check",
                vec![Field::text("proposal", "", "Nothing is recorded.")],
                |values, _| {
                    Ok((
                        Doc::default(),
                        Intent::TryProposal(
                            values
                                .given("proposal")
                                .ok_or("Type or paste what is proposed.")?,
                        )
                        .then(Intent::Run(Command::First)),
                    ))
                },
            ),
            _ => return Intent::Nothing,
        })
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let (keys, impact) = (self.selection.keys(), &model.decided.impact);
        let [list, below] = beside_or_above(area, keys.len());
        let precision = impact.precision.map(|share| {
            format!(
                " · precision {:.0}% of {}",
                share * 100.0,
                count(impact.adjudicated as usize, "rated flag")
            )
        });
        canvas.list(
            list,
            &show::title("Decisions").dim(precision.unwrap_or_default()),
            &self.selection,
            |index| row(model, keys.get(index)),
        );
        let (title, doc) = details(model, self.selection.key());
        canvas.panel(below, &title, &doc, &self.selection.details);
    }
}
