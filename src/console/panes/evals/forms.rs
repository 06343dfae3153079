//! The forms in which the owner writes a step by hand, to try it or to keep it as a case.

use super::key::ListedCase;
use crate::base::{Keyword, join};
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::{Field, Form, FormError, FormResult, Values};
use crate::console::widgets::{Doc, Row, show};
use crate::rules::eval::{Assumptions, Case, ExampleCall, Expectation};
use crate::rules::policy::wire::{Flag, List};
use crate::rules::policy::{Action, Amount, Category, ScopeKind, Step, Verdict, WireStep};
use crate::tagger::tag_example;

// The choices of the `kind` field.
const ORDINARY: &str = "ordinary";
const ROUTINE: &str = "routine";
const UNSURE: &str = "unsure";
const CROSSES_LIMIT: &str = "crosses a limit";

pub fn add_case() -> Form {
    let blank = Expectation::of_step(Action::default(), Verdict::NeedsApproval);
    case_form("Add a case", &blank, "", |step, purpose| {
        Intent::AddCases(vec![Case::of(step, purpose)])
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
    let blank = Expectation::of_step(Action::default(), Verdict::Allowed);
    Form::new(
        "Try a command or a step against the draft",
        "keep as a case",
        step_fields(&blank),
        read_trial,
    )
}

fn read_trial(values: &Values<'_>, model: &Model) -> FormResult {
    let mut step = read_step(values, &Assumptions::default())?;
    let analysis = &model.open.analysis;
    // A pack is run against this file alone. With the verdict of all layers, the case could fail at once.
    let (action, by_this_file) =
        step.judge(&analysis.parsed, analysis.parsed.policy(), tag_example);
    step.expect = by_this_file.verdict;

    let judgement = analysis
        .judge(&model.open.others, &action.step)
        .blocking_forbidden(&action.tags);
    let mut preview = Doc::from(Row::field("Step").text(action.step.describe()));
    preview.extend(show::judgement(&judgement));
    Ok((preview, Intent::AddCases(vec![Case::of(step, None)])))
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
    fields.extend(step_fields(step));
    fields.push(Field::text(
        "why",
        purpose,
        "For whoever meets this case when it fails.",
    ));

    let initial = step.clone();
    Form::new(title, "keep", fields, move |values, model| {
        // The form has no field for these, and an edit must not lose them.
        let assumed = initial.call.as_ref().map(|call| call.assumes.clone());
        let mut step = read_step(values, &assumed.unwrap_or_default())?;
        step.action.command.clone_from(&initial.action.command);
        step.expect = values.read("expect", str::parse)?.unwrap_or(initial.expect);

        let draft = &model.open.analysis.parsed;
        let (_, judgement) = step.judge(draft, draft.policy(), tag_example);
        Ok((
            Doc::from_iter(show::judgement(&judgement)),
            save(step, values.given("why")),
        ))
    })
}

fn step_fields(expectation: &Expectation) -> Vec<Field> {
    let step = &expectation.action.step;
    let call = expectation.call.as_ref();
    let categories_hint = format!("Any of {}.", join(Category::names(), ", "));
    let mut fields = vec![
        Field::text(
            "command",
            join(call, ""),
            "A shell command, or `server/tool {}`. It is never run, and is judged in an imagined project with no files.",
        ),
        Field::text(
            "branch",
            join(call.and_then(|call| call.assumes.branch.as_ref()), ""),
            "The branch that the command runs on. Empty is main. The fields below are for a step with no command.",
        ),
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

/// The caller fills in what it expects.
fn read_step(values: &Values<'_>, assumes: &Assumptions) -> Result<Expectation, FormError> {
    let Some(command) = values.given("command") else {
        return Ok(Expectation::of_step(read_action(values)?, Verdict::Allowed));
    };
    let mut call = ExampleCall::typed(&command);
    call.assumes = Assumptions {
        branch: values.given("branch"),
        ..assumes.clone()
    };
    Ok(Expectation::of_call(
        values.given("label").unwrap_or(command),
        call,
        Verdict::Allowed,
    ))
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
