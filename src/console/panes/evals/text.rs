//! The text of the Evals pane: its rows, and the details of the selected one.

use super::key::{Key, ListedCase};
use crate::base::{count, join, last_part};
use crate::console::command::Command;
use crate::console::model::{Model, OpenFile};
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, Row, show};
use crate::rules::compare::Direction;
use crate::rules::eval::{PackResult, Unnoticed};

pub fn row(open: &OpenFile, key: &Key) -> Row {
    match key {
        Key::UnreadablePack(index) => {
            let name = match open.packs.get(*index) {
                Some(file) => last_part(&file.path).to_string(),
                None => String::new(),
            };
            Row::of(ThemeRole::Error, "✗ ")
                .text(name)
                .dim(" cannot be read")
        }
        Key::UnguardedRule(rule) => Row::of(ThemeRole::Warning, "! ")
            .dim("no case guards ")
            .text(rule),
        Key::Case { .. } => match key.case(open) {
            Some(listed) => case_row(&listed),
            None => Row::default(),
        },
    }
}

fn case_row(listed: &ListedCase<'_>) -> Row {
    if listed.passes() {
        return Row::of(ThemeRole::Allowed, "✓ ").text(&listed.case.label);
    }
    let direction = listed.result.direction;
    show::bullet(direction)
        .text(&listed.case.label)
        .tail(Row::of(direction, format!("{direction} ")))
}

/// Describes the selected row, and below it what all the cases cover.
pub fn details(model: &Model, key: Option<&Key>) -> Doc {
    let open = &model.open;
    let mut doc = if let Some(listed) = key.and_then(|key| key.case(open)) {
        case_details(&listed, open)
    } else if let Some(unguarded) = key.and_then(|key| key.unguarded_rule(open)) {
        unguarded_rule_details(unguarded, model)
    } else if let Some(Key::UnreadablePack(index)) = key {
        pack_error(open, *index)
    } else {
        introduction(model)
    };
    if let Some(total) = &open.analysis.total {
        add_coverage(&mut doc, total, open);
    }
    doc
}

fn case_details(listed: &ListedCase<'_>, open: &OpenFile) -> Doc {
    let mut doc = Doc::default();
    if let Some(purpose) = &listed.case.why {
        doc.line(ThemeRole::Text, purpose);
    }
    for (step, judgement) in listed.case.steps.iter().zip(listed.judgements(open)) {
        let bullet = match Direction::of(step.expect, judgement.verdict) {
            Direction::Same => Row::of(ThemeRole::Allowed, "✓ ").hang(),
            direction => show::bullet(direction),
        };
        doc.gap();
        doc.add(
            bullet
                .put(ThemeRole::Strong, &step.action.label)
                .dim(format!("  {}", step.describe())),
        );
        doc.add(
            Row::field("Expects")
                .join(show::verdict(step.expect))
                .dim(", gets ")
                .join(show::verdict(judgement.verdict)),
        );
        doc.extend(show::reasons(judgement.deciding(), &[]));
    }
    doc
}

fn unguarded_rule_details(unguarded: &Unnoticed, model: &Model) -> Doc {
    let rule = &unguarded.rule;
    let mut doc = Doc::of(
        ThemeRole::Text,
        format!("If `{rule}` were loosened, every case would still pass."),
    );
    doc.gap();
    let add_key = model.key(Command::AddMissing);
    for step in &unguarded.case.steps {
        doc.add(
            Row::field(format!("{add_key} adds"))
                .text(step.action.step.describe())
                .dim(", expecting ")
                .join(show::verdict(step.expect)),
        );
    }
    doc
}

fn pack_error(open: &OpenFile, index: usize) -> Doc {
    if let Some(file) = open.packs.get(index)
        && let Err(error) = &file.pack
    {
        return Doc::of(ThemeRole::Error, error.to_string());
    }
    Doc::default()
}

fn introduction(model: &Model) -> Doc {
    let add_key = model.key(Command::Add);
    Doc::of(
        ThemeRole::Text,
        format!("A case is a step with the verdict that you expect. Press {add_key} to add one."),
    )
}

fn add_coverage(doc: &mut Doc, total: &PackResult, open: &OpenFile) {
    let untested = join(&total.untested_categories, ", ");
    let unreached = join(&total.unreached_lines, ", ");
    doc.heading("All cases");
    doc.add(coverage_row("Untested categories", &untested));
    doc.add(coverage_row("Lines never reached", &unreached));
    doc.add(coverage_row("Strength", &strength(open)));
}

fn coverage_row(name: &str, value: &str) -> Row {
    let value = if value.is_empty() { "none" } else { value };
    Row::of(ThemeRole::Dim, format!("{name:<21}"))
        .hang()
        .text(value)
}

/// Says how many loosened rules the cases would notice, once the background analysis knows.
fn strength(open: &OpenFile) -> String {
    let Some(depth) = &open.background else {
        return "…".to_owned();
    };
    let noticed = depth.strength.noticed;
    let tried = noticed + depth.strength.missed.len();
    format!("notice {noticed} of {}", count(tried, "loosened rule"))
}
