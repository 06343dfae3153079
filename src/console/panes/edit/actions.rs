//! The editor's commands that follow from the draft alone.

use crate::base::{Finding, Fix, Safety, Span, count};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Model, OpenFile};
use crate::console::overlays::{Choice, Picker, links};
use crate::console::theme::Ink;
use crate::console::view::Input;
use crate::console::widgets::{Buffer, Edit, Row, show};
use crate::platform::project::today;
use crate::rules::assist::{Way, cycle, move_rule};
use crate::rules::lint::fix_all;

fn line(open: &OpenFile) -> usize {
    open.analysis.line_at(open.draft.buffer().cursor())
}

fn fixes(open: &OpenFile) -> impl Iterator<Item = &Fix> {
    open.analysis
        .findings_on(line(open))
        .filter_map(|finding| finding.fix.as_ref())
}

pub fn refusal(command: Command, open: &OpenFile) -> Option<&'static str> {
    let linted = &open.analysis.reading.linted;
    let is_safe = |finding: &Finding| {
        finding
            .fix
            .as_ref()
            .is_some_and(|fix| fix.safety == Safety::Safe)
    };
    match command {
        Command::Fix if fixes(open).next().is_none() => Some("This line has no fix."),
        Command::FixAll if !linted.findings.iter().any(is_safe) => {
            Some("No finding has a safe fix.")
        }
        Command::NextFinding | Command::PreviousFinding if linted.findings.is_empty() => {
            Some("There are no findings.")
        }
        Command::Cycle if cycle(linted, line(open)).is_none() => {
            Some("Only a permission or an escalation rule can be cycled.")
        }
        Command::Flips
            if linted.findings.is_empty() && !open.analysis.comparison.changes_rules() =>
        {
            Some("The draft changes no rule.")
        }
        Command::Discard if !open.is_edited() => Some("There is no edit to discard."),
        Command::Undo if !open.draft.can_undo() => Some("There is nothing to undo."),
        _ => None,
    }
}

pub fn intent(command: Command, model: &Model) -> Intent {
    let (open, buffer) = (&model.open, model.open.draft.buffer());
    let (text, linted) = (buffer.text(), &open.analysis.reading.linted);
    let whole_line = Span::new(buffer.line().start, (buffer.line().end + 1).min(text.len()));
    let chosen = if buffer.has_selection() {
        buffer.selection()
    } else {
        whole_line
    };
    let cut =
        |span: Span| Intent::Copy(span.of(text).into()).then(Intent::Edit(Edit::replace(span, "")));
    let apply = |fix: &Fix| Intent::Edit(Edit::of_fix(fix, None));
    match command {
        Command::NewLine => buffer
            .edit_for(&Input::Text("\n".into()))
            .map(Intent::Edit)
            .unwrap_or_default(),
        Command::TypeBelow => Intent::Edit(Edit::replace(Span::at(buffer.line().end), "\n")),
        Command::Back => Intent::Edit(Edit::move_to(buffer.cursor())),
        Command::Undo => Intent::Undo,
        Command::Redo => Intent::Redo,
        Command::Discard => Intent::Discard,
        Command::Copy => Intent::Copy(chosen.of(text).into()).then(Intent::say("Copied.")),
        Command::Cut => cut(chosen),
        Command::DeleteLine => cut(whole_line),
        Command::Paste if model.clipboard.ends_with('\n') && !buffer.has_selection() => {
            Intent::Edit(Edit::replace(Span::at(whole_line.start), &model.clipboard))
        }
        Command::Paste => Intent::Edit(Edit::replace(buffer.selection(), &model.clipboard)),
        Command::Cycle => cycle(linted, line(open))
            .map(|fix| Intent::Edit(Edit::of_fix(&fix, Some(fix.span.start))))
            .unwrap_or_default(),
        Command::MoveUp | Command::MoveDown => {
            let way = if command == Command::MoveUp {
                Way::Up
            } else {
                Way::Down
            };
            match move_rule(text, &linted.policy.rules, buffer.cursor(), way) {
                Some((fix, start)) => Intent::Edit(Edit::of_fix(&fix, Some(start))),
                None => Intent::say("A rule moves only within its section."),
            }
        }
        Command::Fix => {
            let choices =
                fixes(open).map(|fix| Choice::new(Row::of(Ink::Text, &fix.title), apply(fix)));
            Picker::new("Which fix?", choices).unless_obvious("This line has no fix.")
        }
        Command::FixAll => {
            let (fixed, applied) = fix_all(text, linted.policy.settings, today());
            let edit = Edit::of_fix(
                &Fix::replace(Span::new(0, text.len()), fixed, Safety::Safe),
                Some(buffer.cursor()),
            );
            Intent::Edit(edit).then(Intent::say(format!(
                "Mended {}.",
                count(applied, "finding")
            )))
        }
        Command::NextFinding => go_to(
            linted
                .findings
                .iter()
                .find(|finding| finding.line > line(open))
                .or(linted.findings.first()),
        ),
        Command::PreviousFinding => go_to(
            linted
                .findings
                .iter()
                .rfind(|finding| finding.line < line(open))
                .or(linted.findings.last()),
        ),
        Command::Flips => Intent::open(overview(open)),
        Command::KeepCase => links::keep_flip(&open.analysis.comparison.flips),
        _ => Intent::Nothing,
    }
}

fn go_to(finding: Option<&Finding>) -> Intent {
    finding
        .map(|finding| Intent::Edit(Edit::move_to(finding.span.start)))
        .unwrap_or_default()
}

fn overview(open: &OpenFile) -> Picker {
    let findings = open.analysis.reading.linted.findings.iter().map(|finding| {
        Choice::new(show::finding(finding), go_to(Some(finding))).with([Row::of(
            Ink::Text,
            &finding.message,
        )
        .dim(format!(" ({})", finding.code()))])
    });
    let replayed = open
        .replay()
        .into_iter()
        .flat_map(|replay| &replay.flips)
        .map(|recorded| {
            let row = show::flip(&recorded.flip).tail(Row::of(
                Ink::Dim,
                format!("{} like this ", count(recorded.times, "call")),
            ));
            Choice::new(row, links::line_of_flip(&recorded.flip))
                .with(show::flip_details(&recorded.flip))
        });
    Picker::new(
        "This edit",
        links::changes(&open.analysis.comparison)
            .chain(findings)
            .chain(replayed),
    )
}

/// Where the query stands in the text, in any letter case.
pub fn matches<'a>(text: &'a str, query: &'a str) -> impl DoubleEndedIterator<Item = Span> + 'a {
    let lower = |text: &'a str| text.chars().flat_map(char::to_lowercase);
    let at = move |(start, _): (usize, char)| {
        let found = text
            .get(start..start + query.len())
            .filter(|found| !found.is_empty())?;
        lower(found)
            .eq(lower(query))
            .then_some(Span::new(start, start + found.len()))
    };
    text.char_indices().filter_map(at)
}

/// Goes round at either end.
pub fn find(buffer: &Buffer, query: &str, from: usize, command: Command) -> Intent {
    let all = || matches(buffer.text(), query);
    let found = match command {
        Command::PreviousMatch => all()
            .rfind(|span| span.start < from)
            .or_else(|| all().next_back()),
        _ => all()
            .find(|span| span.start >= from)
            .or_else(|| all().next()),
    };
    match found {
        Some(span) => Intent::Edit(Edit::move_to(span.start)),
        None if query.is_empty() => Intent::Nothing,
        None => Intent::say("No match."),
    }
}
