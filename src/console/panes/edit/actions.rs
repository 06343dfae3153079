//! The editor's commands that follow from the draft alone, whatever mode the pane is in.

use crate::base::{Finding, Fix, Safety, Span, count};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Model, OpenFile};
use crate::console::overlays::{Choice, Picker, links};
use crate::console::theme::ThemeRole;
use crate::console::view::Input;
use crate::console::widgets::{Buffer, Edit, Row, show};
use crate::platform::project::today;
use crate::rules::Part;
use crate::rules::assist::{
    AfterItem, MoveDirection, after_item, cycle, fix_and_tighten, move_rule,
};
use crate::rules::house::for_limit;
use crate::rules::in_force::Enforcement;
use crate::rules::policy::Limit;
use crate::tagger::tag_example;

const NO_FIX: &str = "This line has no fix.";

/// Why the command does not work just now, if it does not.
pub fn refusal(command: Command, open: &OpenFile) -> Option<&'static str> {
    let linted = &open.analysis.parsed.linted;
    let findings = &open.analysis.findings;
    match command {
        Command::Cycle | Command::MoveUp | Command::MoveDown | Command::FixAll
            if open.draft.part() != Part::Rules =>
        {
            Some("This works in ALIGNMENT.md, and not in the house rules.")
        }
        Command::MakeRule if unenforced_limit(open).is_none() => {
            Some("Move to a limit that is only shown first.")
        }
        Command::Fix if fixes_at_cursor(open).next().is_none() => Some(NO_FIX),
        Command::FixAll if linted.findings.iter().all(|finding| finding.fix.is_none()) => {
            Some("No finding has a fix.")
        }
        Command::NextFinding | Command::PreviousFinding if findings.is_empty() => {
            Some("There are no findings.")
        }
        Command::Cycle if cycle(linted, cursor_line(open)).is_none() => {
            Some("Only a permission or an escalation rule can be cycled.")
        }
        Command::Flips if findings.is_empty() && !open.analysis.comparison.changes_rules() => {
            Some("The draft changes no rule.")
        }
        Command::Discard if !open.is_edited() => Some("There is no edit to discard."),
        Command::Undo if !open.draft.can_undo() => Some("There is nothing to undo."),
        _ => None,
    }
}

pub fn intent(command: Command, model: &Model) -> Intent {
    let open = &model.open;
    let buffer = open.draft.buffer();
    match command {
        Command::NewLine => new_line(open),
        Command::TypeBelow => Intent::Edit(Edit::replace(Span::at(buffer.line().end), "\n")),
        // A move to where the cursor is drops the selection.
        Command::Back => Intent::Edit(Edit::move_to(buffer.cursor())),
        Command::Undo => Intent::Undo,
        Command::Redo => Intent::Redo,
        Command::Discard => Intent::Discard,
        Command::Copy => copy(buffer, selection_or_line(buffer)).then(Intent::say("Copied.")),
        Command::Cut => cut(buffer, selection_or_line(buffer)),
        Command::DeleteLine => cut(buffer, whole_line(buffer)),
        Command::Paste => paste(buffer, &model.clipboard),
        Command::OtherFile if open.draft.part() == Part::House => Intent::ShowPart(Part::Rules),
        Command::OtherFile => Intent::ShowPart(Part::House),
        Command::MakeRule => enforce_limit(open),
        Command::Cycle => cycle_rule(open),
        Command::MoveUp => move_line(open, MoveDirection::Up),
        Command::MoveDown => move_line(open, MoveDirection::Down),
        Command::Fix => pick_fix(open),
        Command::FixAll => apply_all_fixes(open),
        Command::NextFinding => go_to(next_finding(open)),
        Command::PreviousFinding => go_to(previous_finding(open)),
        Command::Flips => Intent::open(overview(open)),
        Command::KeepCase => links::keep_flip(&open.analysis.comparison.flips),
        _ => Intent::Nothing,
    }
}

/// Counted from 1.
pub fn cursor_line(open: &OpenFile) -> usize {
    open.analysis.line_at(open.draft.buffer().cursor())
}

pub fn fixes_at_cursor(open: &OpenFile) -> impl Iterator<Item = &Fix> {
    let findings = open.analysis.findings_on(cursor_line(open));
    findings.filter_map(|finding| finding.fix.as_ref())
}

/// The limit on the cursor's line, if it changes no verdict.
fn unenforced_limit(open: &OpenFile) -> Option<&Limit> {
    let line = cursor_line(open);
    if open.analysis.limits.get(&line) != Some(&Enforcement::OnlyShown) {
        return None;
    }
    let mut limits = open.analysis.parsed.policy().rules.limits.iter();
    limits.find(|limit| limit.place.line == line)
}

fn enforce_limit(open: &OpenFile) -> Intent {
    let Some(limit) = unenforced_limit(open) else {
        return Intent::Nothing;
    };
    let message = "This house rule is a first guess: make it name the calls that the limit means.";
    Intent::AddHouseRules(for_limit(&limit.text).to_toml()).then(Intent::say(message))
}

/// In a list, it starts the next item. On an item with no text, it ends the list.
fn new_line(open: &OpenFile) -> Intent {
    let buffer = open.draft.buffer();
    let line = buffer.line();
    let is_at_end = buffer.cursor() == line.end && !buffer.has_selection();
    let mut text = String::from("\n");
    if is_at_end && open.draft.part() == Part::Rules {
        match after_item(line.of(buffer.text())) {
            AfterItem::Next(marker) => text.push_str(&marker),
            AfterItem::EndOfList => return Intent::Edit(Edit::replace(line, "")),
            AfterItem::NoList => {}
        }
    }
    match buffer.edit_for(&Input::Text(text)) {
        Some(edit) => Intent::Edit(edit),
        None => Intent::Nothing,
    }
}

/// The cursor's line with its line break.
fn whole_line(buffer: &Buffer) -> Span {
    let line = buffer.line();
    Span::new(line.start, (line.end + 1).min(buffer.text().len()))
}

fn selection_or_line(buffer: &Buffer) -> Span {
    if buffer.has_selection() {
        buffer.selection()
    } else {
        whole_line(buffer)
    }
}

fn copy(buffer: &Buffer, span: Span) -> Intent {
    Intent::Copy(span.of(buffer.text()).into())
}

fn cut(buffer: &Buffer, span: Span) -> Intent {
    copy(buffer, span).then(Intent::Edit(Edit::replace(span, "")))
}

fn paste(buffer: &Buffer, clipboard: &str) -> Intent {
    // Whole lines go above the cursor's line, so that they do not split a rule in two.
    let target = if clipboard.ends_with('\n') && !buffer.has_selection() {
        Span::at(buffer.line().start)
    } else {
        buffer.selection()
    };
    Intent::Edit(Edit::replace(target, clipboard))
}

fn cycle_rule(open: &OpenFile) -> Intent {
    match cycle(&open.analysis.parsed.linted, cursor_line(open)) {
        Some(fix) => Intent::Edit(Edit::of_fix(&fix, Some(fix.span.start))),
        None => Intent::Nothing,
    }
}

fn move_line(open: &OpenFile, way: MoveDirection) -> Intent {
    let buffer = open.draft.buffer();
    let rules = &open.analysis.parsed.policy().rules;
    match move_rule(buffer.text(), rules, buffer.cursor(), way) {
        Some((fix, cursor)) => Intent::Edit(Edit::of_fix(&fix, Some(cursor))),
        None => Intent::say("A rule moves only within its section."),
    }
}

fn pick_fix(open: &OpenFile) -> Intent {
    let mut choices = Vec::new();
    for fix in fixes_at_cursor(open) {
        let apply = Intent::Edit(Edit::of_fix(fix, None));
        choices.push(Choice::new(Row::of(ThemeRole::Text, &fix.title), apply));
    }
    Picker::new("Which fix?", choices).open_or_choose(NO_FIX)
}

fn apply_all_fixes(open: &OpenFile) -> Intent {
    let buffer = open.draft.buffer();
    let (fixed, applied) = fix_and_tighten(&open.draft.sources(), today(), tag_example);
    if applied == 0 {
        return Intent::say("Each fix that is left could loosen a rule, so take those one by one.");
    }
    // As one edit, so that one undo takes it all back.
    let whole = Fix::replace(Span::new(0, buffer.text().len()), fixed, Safety::Safe);
    let message = format!("Mended {}.", count(applied, "finding"));
    Intent::Edit(Edit::of_fix(&whole, Some(buffer.cursor()))).then(Intent::say(message))
}

fn next_finding(open: &OpenFile) -> Option<&Finding> {
    let findings = &open.analysis.findings;
    let line = cursor_line(open);
    findings
        .iter()
        .find(|finding| finding.line > line)
        .or(findings.first())
}

fn previous_finding(open: &OpenFile) -> Option<&Finding> {
    let findings = &open.analysis.findings;
    let line = cursor_line(open);
    findings
        .iter()
        .rfind(|finding| finding.line < line)
        .or(findings.last())
}

fn go_to(finding: Option<&Finding>) -> Intent {
    match finding {
        Some(finding) => Intent::Edit(Edit::move_to(finding.span.start)),
        None => Intent::Nothing,
    }
}

/// Every flip and finding of this edit, and the recorded calls that it would change. Each leads to its line.
fn overview(open: &OpenFile) -> Picker {
    let mut choices: Vec<Choice> = links::changes(&open.analysis.comparison).collect();
    for finding in &open.analysis.findings {
        let message =
            Row::of(ThemeRole::Text, &finding.message).dim(format!(" ({})", finding.code()));
        choices.push(Choice::new(show::finding(finding), go_to(Some(finding))).with([message]));
    }
    if let Some(replay) = open.replay() {
        for replayed in &replay.flips {
            let times = Row::of(
                ThemeRole::Dim,
                format!("{} like this ", count(replayed.times, "call")),
            );
            let flip = &replayed.flip;
            let choice = Choice::new(show::flip(flip).tail(times), links::line_of_flip(flip));
            choices.push(choice.with(show::flip_details(flip)));
        }
    }
    Picker::new("This edit", choices)
}
