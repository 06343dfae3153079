//! Evals: does it still do what I expect?

mod forms;

use ratatui::layout::Rect;

use crate::base::{count, join, last_part};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Model, OpenFile, PackFile};
use crate::console::overlays::{Choice, Dialog, Picker};
use crate::console::theme::Ink;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Selection, beside_or_above, show};
use crate::rules::compare::Direction;
use crate::rules::eval::{Case, CaseResult, Expectation, Pack, Unnoticed};
use crate::rules::policy::{Context, Judgement};

/// Packs are named by their index.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Key {
    Unreadable(usize),
    Case(usize, String),
    /// A rule that no case guards.
    Unnoticed(String),
}

#[derive(Default)]
pub struct Evals {
    selection: Selection<Key>,
    /// The editions of the results and of the strength that are listed.
    listed: Option<(u64, Option<u64>)>,
    details: Doc,
}

/// One case, where it is kept, and how it fared.
struct Held<'a> {
    file: &'a PackFile,
    pack: &'a Pack,
    case: &'a Case,
    result: &'a CaseResult,
}

impl<'a> Held<'a> {
    fn find(open: &'a OpenFile, key: &Key) -> Option<Self> {
        let Key::Case(index, id) = key else {
            return None;
        };
        let (file, results) = (
            open.packs.get(*index)?,
            open.analysis.results.get(*index)?.as_ref()?,
        );
        let pack = file.pack.as_ref().ok()?;
        let (case, result) = pack
            .cases
            .iter()
            .zip(&results.cases)
            .find(|(case, _)| case.id == *id)?;
        Some(Self {
            file,
            pack,
            case,
            result,
        })
    }

    fn judgements(&self, open: &OpenFile) -> Vec<Judgement> {
        let reading = &open.analysis.reading;
        let policy = self.pack.under(reading.policy(), &reading.choices);
        self.case
            .steps
            .iter()
            .map(|step| policy.judge_in(&step.action.step, Context::InPlan))
            .collect()
    }

    fn replaced_by(&self, case: Option<Case>) -> Intent {
        Intent::SetPack(
            self.file.path.clone(),
            self.pack.clone().with_case(&self.case.id, case),
        )
    }
}

fn missed(open: &OpenFile) -> &[Unnoticed] {
    open.depth
        .as_ref()
        .map_or(&[], |depth| &depth.strength.missed)
}

fn unnoticed<'a>(open: &'a OpenFile, key: &Key) -> Option<&'a Unnoticed> {
    missed(open)
        .iter()
        .find(|one| matches!(key, Key::Unnoticed(rule) if *rule == one.rule))
}

/// What needs the owner comes first.
fn keys(open: &OpenFile) -> Vec<Key> {
    let results = open.analysis.results.iter().enumerate();
    let mut cases: Vec<_> = results
        .clone()
        .flat_map(|(pack, result)| {
            result
                .iter()
                .flat_map(move |result| result.cases.iter().map(move |case| (pack, case)))
        })
        .collect();
    cases.sort_by_key(|(_, case)| case.direction);
    let key = |(pack, case): &(usize, &CaseResult)| Key::Case(*pack, case.id.clone());
    let (failing, passing): (Vec<_>, Vec<_>) = cases
        .into_iter()
        .partition(|(_, case)| case.direction != Direction::Same);
    let unreadable = results
        .filter(|(_, result)| result.is_none())
        .map(|(pack, _)| Key::Unreadable(pack));
    let unnoticed = missed(open)
        .iter()
        .map(|one| Key::Unnoticed(one.rule.clone()));
    unreadable
        .chain(failing.iter().map(key))
        .chain(unnoticed)
        .chain(passing.iter().map(key))
        .collect()
}

fn row(open: &OpenFile, key: &Key) -> Row {
    match (key, Held::find(open, key)) {
        (Key::Unreadable(pack), _) => Row::of(Ink::Error, "✗ ")
            .text(join(
                open.packs.get(*pack).map(|file| last_part(&file.path)),
                "",
            ))
            .dim(" cannot be read"),
        (Key::Unnoticed(rule), _) => Row::of(Ink::Warning, "! ")
            .dim("no case guards ")
            .text(rule),
        (_, Some(Held { case, result, .. })) if result.direction == Direction::Same => {
            Row::of(Ink::Allowed, "✓ ").text(&case.label)
        }
        (_, Some(Held { case, result, .. })) => show::bullet(result.direction)
            .text(&case.label)
            .tail(Row::of(result.direction, format!("{} ", result.direction))),
        (_, None) => Row::default(),
    }
}

fn details(model: &Model, key: Option<&Key>) -> Doc {
    let (open, mut doc) = (&model.open, Doc::default());
    if let Some(held) = key.and_then(|key| Held::find(open, key)) {
        doc.extend(held.case.why.iter().map(|why| Row::of(Ink::Text, why)));
        for (step, judgement) in held.case.steps.iter().zip(held.judgements(open)) {
            doc.gap();
            let direction = Direction::of(step.expect, judgement.verdict);
            let head = if direction == Direction::Same {
                Row::of(Ink::Allowed, "✓ ").hang()
            } else {
                show::bullet(direction)
            };
            doc.add(
                head.put(Ink::Strong, &step.action.label)
                    .dim(format!("  {}", step.action.step.describe())),
            );
            doc.add(
                Row::field("Expects")
                    .join(show::verdict(step.expect))
                    .dim(", gets ")
                    .join(show::verdict(judgement.verdict)),
            );
            doc.extend(show::reasons(judgement.deciding(), &[]));
        }
    } else if let Some(one) = key.and_then(|key| unnoticed(open, key)) {
        doc.line(
            Ink::Text,
            format!(
                "If `{}` were loosened, every case would still pass.",
                one.rule
            ),
        );
        doc.gap();
        let add = model.key(Command::AddMissing);
        doc.extend(one.case.steps.iter().map(|step| {
            Row::field(format!("{add} adds"))
                .text(step.action.step.describe())
                .dim(", expecting ")
                .join(show::verdict(step.expect))
        }));
    } else if let Some(Key::Unreadable(pack)) = key {
        doc.extend(
            open.packs
                .get(*pack)
                .and_then(|file| file.pack.as_ref().err())
                .map(|why| Row::of(Ink::Error, why)),
        );
    } else {
        doc.line(
            Ink::Text,
            format!(
                "A case is a step with the verdict that you expect. Press {} to add one.",
                model.key(Command::Add)
            ),
        );
    }
    if let Some(total) = &open.analysis.total {
        let or_none = |list: String| if list.is_empty() { "none".into() } else { list };
        doc.heading("All cases");
        doc.add(
            Row::of(Ink::Dim, "Untested categories  ")
                .hang()
                .text(or_none(join(&total.untested_categories, ", "))),
        );
        doc.add(
            Row::of(Ink::Dim, "Lines never reached  ")
                .hang()
                .text(or_none(join(&total.unreached_lines, ", "))),
        );
        let strength = open.depth.as_ref().map(|depth| &depth.strength);
        let noticed = strength.map(|strength| {
            format!(
                "notice {} of {}",
                strength.noticed,
                count(strength.noticed + strength.missed.len(), "loosened rule")
            )
        });
        doc.add(
            Row::of(Ink::Dim, "Strength             ")
                .hang()
                .text(noticed.unwrap_or_else(|| "…".into())),
        );
    }
    doc
}

impl View for Evals {
    fn commands(&self) -> Vec<Command> {
        use Command::*;
        [
            &[
                AddMissing,
                AddAllMissing,
                Update,
                GoToLine,
                Add,
                Change,
                Remove,
                Try,
            ],
            Command::IN_A_LIST,
        ]
        .concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        let key = self.selection.key();
        match (command, key.and_then(|key| Held::find(&model.open, key))) {
            (Command::Add | Command::Try, _) if model.open.is_blank() => {
                Some("Pick a starter in Edit first.")
            }
            (Command::AddMissing, _) if missed(&model.open).is_empty() => {
                Some("Every rule has a case that guards it.")
            }
            (Command::AddAllMissing, _) if missed(&model.open).len() < 2 => {
                Some("There are not several to add.")
            }
            (Command::Update, Some(held)) if held.result.direction == Direction::Same => {
                Some("This case passes.")
            }
            (Command::Update | Command::Change | Command::Remove, None) => {
                Some("Select a case first.")
            }
            (Command::GoToLine, _) if key.is_none() => Some("Select a case first."),
            _ => None,
        }
    }

    fn enter(&mut self) {
        *self = Self::default();
    }

    fn sync(&mut self, model: &Model) {
        let edition = Some((
            model.open.edition,
            model.open.depth.as_ref().map(|depth| depth.edition),
        ));
        if std::mem::replace(&mut self.listed, edition) != edition {
            self.selection.set_keys(keys(&model.open));
        }
        self.details = details(model, self.selection.key());
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        self.selection.update(&input);
        let (open, key, Input::Command(command)) = (&model.open, self.selection.key(), input)
        else {
            return Intent::Nothing;
        };
        let missing = key.and_then(|key| unnoticed(open, key));
        match (command, key.and_then(|key| Held::find(open, key))) {
            (Command::Add, _) => Intent::open(forms::add()),
            (Command::Try, _) => Intent::open(forms::try_out()),
            (Command::AddMissing, _) => Intent::AddCases(
                missing
                    .or(missed(open).first())
                    .iter()
                    .map(|one| one.case.clone())
                    .collect(),
            ),
            (Command::AddAllMissing, _) => {
                Intent::AddCases(missed(open).iter().map(|one| one.case.clone()).collect())
            }
            (Command::GoToLine, None) => missing
                .and_then(|one| one.line)
                .map_or(Intent::Run(Command::Settings), Intent::GoToLine),
            (Command::GoToLine, Some(held)) => {
                let judgements = held.judgements(open);
                let reasons = judgements.iter().flat_map(Judgement::deciding);
                let choices = reasons.filter_map(|reason| {
                    Some(Choice::new(
                        show::reasons([reason], &[]).pop()?,
                        Intent::GoToLine(reason.line?),
                    ))
                });
                Picker::new("Go to a line", choices)
                    .unless_obvious("A setting decides this case, and no line.")
            }
            (Command::Update, Some(held)) => {
                let mut case = held.case.clone();
                case.steps
                    .iter_mut()
                    .zip(&held.result.verdicts)
                    .for_each(|(step, verdict)| step.expect = *verdict);
                held.replaced_by(Some(case))
                    .then(Intent::say("The case now expects what the draft gives."))
            }
            (Command::Change, Some(held)) => {
                let choice = |(index, step): (usize, &Expectation)| {
                    Choice::new(
                        Row::of(Ink::Text, &step.action.label),
                        Intent::open(forms::change(&held, index, step)),
                    )
                };
                Picker::new(
                    "Edit which step?",
                    held.case.steps.iter().enumerate().map(choice),
                )
                .unless_obvious("The case has no steps.")
            }
            (Command::Remove, Some(held)) => Intent::open(
                Dialog::new("Delete this case?", Doc::of(Ink::Text, &held.case.label)).with(
                    Command::Yes,
                    "delete",
                    held.replaced_by(None),
                ),
            ),
            _ => Intent::Nothing,
        }
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let (open, keys) = (&model.open, self.selection.keys());
        let [list, details] = beside_or_above(area, keys.len());
        let total = open
            .analysis
            .total
            .as_ref()
            .map(|total| Row::of(Ink::Dim, " · ").join(show::pack(total)));
        let title = show::title("Cases").join(total.unwrap_or_default());
        canvas.list(list, &title, &self.selection, |index| {
            keys.get(index)
                .map(|key| row(open, key))
                .unwrap_or_default()
        });
        let held = self.selection.key().and_then(|key| Held::find(open, key));
        let title = held.map(|held| {
            show::title(&held.case.id).dim(format!(" · {}", last_part(&held.file.path)))
        });
        canvas.panel(
            details,
            &title.unwrap_or_default(),
            &self.details,
            &self.selection.details,
        );
    }
}
