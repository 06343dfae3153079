//! The forms in which the owner writes a step by hand, to try it or to keep it as a case.

use super::key::ListedCase;
use crate::base::{Keyword, join};
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::{Field, Form, FormError, FormResult, Values};
use crate::console::widgets::{Doc, Row, show};
use crate::rules::eval::{Case, Expectation};
use crate::rules::policy::wire::{Flag, List};
use crate::rules::policy::{Action, Amount, Category, ScopeKind, Step, Verdict, WireStep};

// The choices of the `kind` field.
const ORDINARY: &str = "ordinary";
const ROUTINE: &str = "routine";
const UNSURE: &str = "unsure";
const CROSSES_LIMIT: &str = "crosses a limit";

pub fn add_case() -> Form {
    let blank = Expectation {
        action: Action::default(),
        expect: Verdict::NeedsApproval,
    };
    case_form("Add a case", &blank, "", |step, purpose| {
        Intent::AddCases(vec![Case::of(step.action, step.expect, purpose)])
    })
}

/// The form that edits `step`, which is the step of the case at `index`.
pub fn edit_step(listed: &ListedCase<'_>, index: usize, step: &Expectation) -> Form {
    let path = listed.file.path.clone();
    let pack = listed.pack.clone();
    let case = listed.case.clone();
    let title = format!("Edit {}", case.id);
    let purpose = listed.case.why.as_deref().unwrap_or_default();
    case_form(&title, step, purpose, move |step, purpose| {
        let mut edited = case.clone();
        edited.why = purpose;
        replace_step(&mut edited, index, step);
        Intent::SetPack(path.clone(), pack.clone().with_case(&case.id, Some(edited)))
    })
}

/// Replaces one step. A case that is named after that step takes the new name.
fn replace_step(case: &mut Case, index: usize, new_step: Expectation) {
    let Some(step) = case.steps.get_mut(index) else {
        return;
    };
    if step.action.label == case.label {
        case.label.clone_from(&new_step.action.label);
    }
    *step = new_step;
}

pub fn try_step() -> Form {
    Form::new(
        "Try a step against the draft",
        "keep as a case",
        step_fields(&Action::default().step),
        read_trial,
    )
}

fn read_trial(values: &Values<'_>, model: &Model) -> FormResult {
    let action = read_action(values)?;
    let analysis = &model.open.analysis;
    let judgement = analysis.judge(&model.open.others, &action.step);
    let mut preview = Doc::from(Row::field("Step").text(action.step.describe()));
    preview.extend(show::judgement(&judgement));

    // A pack is run against this file alone. With the verdict of all layers, the case could fail at once.
    let expect = analysis.parsed.policy().judge(&action.step).verdict;
    let case = Case::of(action, expect, None);
    Ok((preview, Intent::AddCases(vec![case])))
}

/// The form for one step of a case. `save` turns the step and the case's purpose into an intent.
fn case_form(
    title: &str,
    step: &Expectation,
    purpose: &str,
    save: impl Fn(Expectation, Option<String>) -> Intent + 'static,
) -> Form {
    let mut fields = vec![
        Field::text("label", &step.action.label, "What the step does."),
        Field::one_of(
            "expect",
            Verdict::names(),
            step.expect,
            "The pack fails if the rules give another verdict.",
        ),
    ];
    fields.extend(step_fields(&step.action.step));
    fields.push(Field::text(
        "why",
        purpose,
        "For whoever meets this case when it fails.",
    ));

    let command = step.action.command.clone();
    let initial_verdict = step.expect;
    Form::new(title, "keep", fields, move |values, model| {
        let mut action = read_action(values)?;
        // The form has no field for the command, and an edit must not lose it.
        action.command.clone_from(&command);
        let expect = values
            .read("expect", str::parse)?
            .unwrap_or(initial_verdict);

        let judgement = model.open.analysis.parsed.policy().judge(&action.step);
        let preview = Doc::from_iter(show::judgement(&judgement));
        let intent = save(Expectation { action, expect }, values.given("why"));
        Ok((preview, intent))
    })
}

fn step_fields(step: &Step) -> Vec<Field> {
    let categories_hint = format!("Any of {}.", join(Category::names(), ", "));
    let mut fields = vec![
        Field::text("categories", step.categories, categories_hint),
        Field::text(
            "amount",
            join(step.amount, ""),
            "What it spends or commits.",
        ),
        Field::text("minutes", join(step.minutes, ""), "How long it runs."),
    ];
    for &kind in ScopeKind::ALL {
        let hint = format!("Each {} that it uses.", kind.singular());
        fields.push(Field::text(kind, join(step.items(kind), ", "), hint));
    }
    fields.push(Field::one_of(
        "kind",
        [ORDINARY, ROUTINE, UNSURE, CROSSES_LIMIT],
        kind_name(step),
        "A routine step is known to touch no category.",
    ));
    fields
}

/// Names the step's kind. Of several flags, the most serious one counts.
fn kind_name(step: &Step) -> &'static str {
    if step.crosses_limit {
        CROSSES_LIMIT
    } else if step.unsure {
        UNSURE
    } else if step.routine {
        ROUTINE
    } else {
        ORDINARY
    }
}

fn read_action(values: &Values<'_>) -> Result<Action, FormError> {
    let kind = values.get("kind");
    let step = WireStep {
        label: values.given("label"),
        categories: values.read("categories", str::parse)?.unwrap_or_default(),
        amount: values.read("amount", Amount::read_written)?,
        minutes: values.read("minutes", str::parse)?,
        tools: List::split(values.get("tools")),
        domains: List::split(values.get("domains")),
        data: List::split(values.get("data")),
        routine: Flag(kind == ROUTINE),
        unsure: Flag(kind == UNSURE),
        crosses_limit: Flag(kind == CROSSES_LIMIT),
        ..WireStep::default()
    };
    Action::try_from(step).map_err(FormError::invalid)
}
