//! The ways from one thing to another: from a citation or a flip (a verdict that an edit changes)
//! to its line, and from a flip or a ledger entry to a new eval case.

use std::path::Path;

use super::{Choice, Field, Form, Picker};
use crate::base::{Keyword, excerpt};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Model, folder_of};
use crate::console::widgets::{Doc, Row, show};
use crate::records::{Entry, EntryStep};
use crate::rules::Part;
use crate::rules::compare::{Comparison, Flip};
use crate::rules::eval::{Case, ExampleCall, Expectation};
use crate::rules::policy::{Action, Verdict};
use crate::tagger::tag_example;

/// Goes to a line of the file that a reason names, or of the draft if it names none.
/// Returns `None` if no such file is known for the directory.
pub fn go_to_cited_line(
    model: &Model,
    file_name: Option<&str>,
    line: usize,
    directory: &Path,
) -> Option<Intent> {
    let Some(name) = file_name else {
        return Some(Intent::GoToLine(Part::Rules, line));
    };
    let file = model.file_named(name, directory)?;
    Some(Intent::Switch(file.clone()).then(Intent::GoToLine(Part::named_by(name), line)))
}

/// A line of a rules file that a ledger entry refers to.
struct Citation<'a> {
    file_name: Option<&'a str>,
    line: usize,
    text: &'a str,
}

/// Offers the lines that decided an entry, and those of its limits.
pub fn lines_of_entry(model: &Model, entry: &Entry) -> Intent {
    let mut choices = Vec::new();
    for citation in citations(entry) {
        let line = citation.line;
        if let Some(intent) = go_to_cited_line(model, citation.file_name, line, folder_of(entry)) {
            let row = Row::field(format!("line {line}")).text(citation.text);
            choices.push(Choice::new(row, intent));
        }
    }
    Picker::new("Go to a line", choices).open_or_choose("No line of a file decided this.")
}

fn citations(entry: &Entry) -> Vec<Citation<'_>> {
    let mut citations = Vec::new();
    for reason in &entry.reasons {
        if reason.verdict == entry.verdict
            && let Some(line) = reason.line
        {
            citations.push(Citation {
                file_name: reason.file.as_deref(),
                line,
                text: &reason.text,
            });
        }
    }
    for limit in &entry.limits {
        citations.push(Citation {
            file_name: limit.file.as_deref(),
            line: limit.line,
            text: &limit.text,
        });
    }
    citations
}

/// Goes to what causes a flip: its line, the settings, or the place of a line that is gone.
pub fn line_of_flip(flip: &Flip) -> Intent {
    if let Some(&line) = flip.lines.first() {
        return Intent::GoToLine(flip.file, line);
    }
    if flip.file == Part::House {
        return Intent::GoToLine(Part::House, 1);
    }
    let mut reasons = flip.reasons.iter().chain(&flip.reasons_before);
    if reasons.any(|reason| reason.setting.is_some()) {
        return Intent::Run(Command::Settings);
    }
    let former_line = flip.reasons_before.iter().find_map(|reason| reason.line);
    Intent::GoToLine(Part::Rules, former_line.unwrap_or(1))
}

/// Makes a choice for each flip and each changed line to read, which leads to its line.
pub fn changes(comparison: &Comparison) -> impl Iterator<Item = Choice> {
    let mut choices = Vec::new();
    for flip in &comparison.flips {
        let choice = Choice::new(show::flip(flip), line_of_flip(flip));
        choices.push(choice.with(show::flip_details(flip)));
    }
    for item in &comparison.to_read {
        if let Some(line) = item.line {
            choices.push(Choice::new(
                show::to_read(item),
                Intent::GoToLine(item.file, line),
            ));
        }
    }
    choices.into_iter()
}

/// Offers to keep one of the flips as an eval case that expects the new verdict.
pub fn keep_flip(flips: &[Flip]) -> Intent {
    let mut choices = Vec::new();
    for flip in flips {
        let form = case_form(Expectation::of_flip(flip), None);
        choices.push(Choice::new(show::flip(flip), Intent::open(form)));
    }
    Picker::new("Keep which flip as a case?", choices).open_or_choose("No verdict flips here.")
}

/// Offers to keep one of an entry's steps as an eval case that expects the recorded verdict.
pub fn keep_entry(entry: &Entry, model: &Model) -> Intent {
    let mut choices = Vec::new();
    for step in &entry.steps {
        let form = case_form(expectation_of(step, entry, model), Some(entry));
        let row = Row::default().text(&step.label);
        choices.push(Choice::new(row, Intent::open(form)));
    }
    Picker::new("Keep which step as a case?", choices).open_or_choose("It has no steps.")
}

/// The real call if the imagined project gives it the same tags, and else the tags alone.
fn expectation_of(step: &EntryStep, entry: &Entry, model: &Model) -> Expectation {
    let action = step.action(&entry.agent);
    let label = excerpt(&step.label).into_owned();
    let expect = step.judgement.verdict;
    if let Some(call) = ExampleCall::of_action(&action)
        && tag_example(&call, &model.open.analysis.parsed)
            .step
            .categories
            == step.step.categories
    {
        return Expectation::of_call(label, call, expect);
    }
    Expectation::of_step(Action::new(label, step.step.clone()), expect)
}

/// The form that keeps a step as a case, in the project of the entry or else in the open one.
fn case_form(step: Expectation, entry: Option<&Entry>) -> Form {
    let fields = vec![
        Field::one_of(
            "expect",
            Verdict::names(),
            step.expect,
            "The pack fails if the rules ever give another verdict.",
        ),
        Field::text("label", &step.action.label, ""),
        Field::text("why", "", "For whoever meets this case when it fails."),
    ];
    let entry = entry.cloned();
    let title = "Keep as an eval case";
    Form::new(title, "keep", fields, move |values, model| {
        let mut kept = step.clone();
        kept.action.label = values.given("label").ok_or("Give the case a label.")?;
        kept.expect = values.read("expect", str::parse)?.unwrap_or(step.expect);
        let add_case = Intent::AddCases(vec![Case::of(kept, values.given("why"))]);
        let intent = match &entry {
            Some(entry) => model.in_project_of(entry, add_case),
            None => add_case,
        };
        Ok((Doc::from(Row::field("Step").text(step.describe())), intent))
    })
}
