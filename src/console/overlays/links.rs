//! From a finding, a flip or a citation to its line, and from a flip or an ask to an eval case.

use std::path::Path;

use super::{Choice, Field, Form, Picker};
use crate::base::{Keyword, excerpt};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::widgets::{Doc, Row, show};
use crate::records::{Entry, EntryStep};
use crate::rules::compare::{Comparison, Flip};
use crate::rules::eval::Case;
use crate::rules::policy::{Action, Verdict};

/// To a line of the file that a reason names. With no name it is the draft.
pub fn cite(model: &Model, file: &Option<String>, line: usize, directory: &Path) -> Option<Intent> {
    match file {
        Some(name) => Some(
            Intent::Switch(model.file_named(name, directory)?.clone()).then(Intent::GoToLine(line)),
        ),
        None => Some(Intent::GoToLine(line)),
    }
}

pub fn lines_of_entry(model: &Model, entry: &Entry) -> Intent {
    let deciding = entry
        .reasons
        .iter()
        .filter(|reason| reason.verdict == entry.verdict);
    let reasons = deciding.filter_map(|reason| Some((&reason.file, reason.line?, &reason.text)));
    let limits = entry
        .limits
        .iter()
        .map(|limit| (&limit.file, limit.line, &limit.text));
    let choice = |(file, line, text): (&Option<String>, usize, &String)| {
        Some(Choice::new(
            Row::field(format!("line {line}")).text(text),
            cite(model, file, line, &entry.directory)?,
        ))
    };
    Picker::new("Go to a line", reasons.chain(limits).filter_map(choice))
        .unless_obvious("No line of a file decided this.")
}

/// A flip with no line comes from a setting, or from a line that is gone.
pub fn line_of_flip(flip: &Flip) -> Intent {
    let by_setting = flip
        .reasons
        .iter()
        .chain(&flip.reasons_before)
        .any(|reason| reason.setting.is_some());
    match flip.lines.first().copied() {
        Some(line) => Intent::GoToLine(line),
        None if by_setting => Intent::Run(Command::Settings),
        None => Intent::GoToLine(
            flip.reasons_before
                .iter()
                .find_map(|reason| reason.line)
                .unwrap_or(1),
        ),
    }
}

pub fn changes(comparison: &Comparison) -> impl Iterator<Item = Choice> {
    let flips = comparison.flips.iter().map(|flip| {
        Choice::new(show::flip(flip), line_of_flip(flip)).with(show::flip_details(flip))
    });
    let to_read = comparison.to_read.iter().filter_map(|item| {
        Some(Choice::new(
            show::to_read(item),
            Intent::GoToLine(item.line?),
        ))
    });
    flips.chain(to_read)
}

pub fn keep_flip(flips: &[Flip]) -> Intent {
    let choice = |flip: &Flip| {
        let action = Action {
            label: flip.what.clone(),
            ..flip.step.clone()
        };
        Choice::new(
            show::flip(flip),
            Intent::open(keep_case(action, flip.after, None)),
        )
    };
    Picker::new("Keep which flip as a case?", flips.iter().map(choice))
        .unless_obvious("No verdict flips here.")
}

pub fn keep_entry(entry: &Entry) -> Intent {
    let choice = |step: &EntryStep| {
        let action = Action {
            command: step.command.clone(),
            ..Action::new(excerpt(&step.label), step.step.clone())
        };
        Choice::new(
            Row::default().text(&step.label),
            Intent::open(keep_case(
                action,
                step.judgement.verdict,
                Some(&entry.directory),
            )),
        )
    };
    Picker::new("Keep which step as a case?", entry.steps.iter().map(choice))
        .unless_obvious("It has no steps.")
}

/// With a directory, the case goes to the project of that.
fn keep_case(action: Action, expect: Verdict, directory: Option<&Path>) -> Form {
    let fields = vec![
        Field::one_of(
            "expect",
            Verdict::names(),
            expect,
            "The pack fails if the rules ever give another verdict.",
        ),
        Field::text("label", &action.label, ""),
        Field::text("why", "", "For whoever meets this case when it fails."),
    ];
    let directory = directory.map(Path::to_owned);
    Form::new(
        "Keep as an eval case",
        "keep",
        fields,
        move |values, model| {
            let label = values.given("label").ok_or("Give the case a label.")?;
            let expect = values.read("expect", str::parse)?.unwrap_or(expect);
            let add = Intent::AddCases(vec![Case::of(
                Action {
                    label,
                    ..action.clone()
                },
                expect,
                values.given("why"),
            )]);
            let intent = match &directory {
                Some(directory) => model.in_project_of(directory, add),
                None => add,
            };
            Ok((
                Doc::from(Row::field("Step").text(action.step.describe())),
                intent,
            ))
        },
    )
}
