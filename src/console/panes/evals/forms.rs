//! Writing a step by hand: to try it, or to keep it as a case.

use super::Held;
use crate::base::{Keyword, join};
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::{Field, Form, Values};
use crate::console::widgets::{Doc, Row, show};
use crate::rules::eval::{Case, Expectation};
use crate::rules::policy::wire::{Flag, List};
use crate::rules::policy::{Action, Amount, Category, ScopeKind, Verdict, WireStep};

const KINDS: [&str; 4] = ["ordinary", "routine", "unsure", "crosses a limit"];

fn step_fields(action: &Action) -> Vec<Field> {
    let step = &action.step;
    let kind = KINDS
        .into_iter()
        .zip([true, step.routine, step.unsure, step.crosses_limit])
        .rfind(|(_, is)| *is);
    let mut fields = vec![
        Field::text(
            "categories",
            step.categories,
            format!("Any of {}.", join(Category::names(), ", ")),
        ),
        Field::text(
            "amount",
            join(step.amount, ""),
            "What it spends or commits.",
        ),
        Field::text("minutes", join(step.minutes, ""), "How long it runs."),
    ];
    fields.extend(ScopeKind::ALL.iter().map(|&kind| {
        Field::text(
            kind,
            join(step.items(kind), ", "),
            format!("Each {} that it uses.", kind.singular()),
        )
    }));
    fields.push(Field::one_of(
        "kind",
        KINDS,
        join(kind.map(|(word, _)| word), ""),
        "A routine step is known to touch no category.",
    ));
    fields
}

fn read_step(values: &Values<'_>) -> Result<Action, String> {
    let [_, routine, unsure, crosses_limit] = KINDS.map(|kind| Flag(values.get("kind") == kind));
    let step = WireStep {
        label: values.given("label"),
        categories: values.read("categories", str::parse)?.unwrap_or_default(),
        amount: values.read("amount", Amount::read_written)?,
        minutes: values.read("minutes", str::parse)?,
        tools: List::split(values.get("tools")),
        domains: List::split(values.get("domains")),
        data: List::split(values.get("data")),
        routine,
        unsure,
        crosses_limit,
        ..WireStep::default()
    };
    Action::try_from(step).map_err(|why| why.to_string())
}

fn case_form(
    title: &str,
    step: &Expectation,
    why: &str,
    keep: impl Fn(Expectation, Option<String>) -> Intent + 'static,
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
    fields.extend(step_fields(&step.action));
    fields.push(Field::text(
        "why",
        why,
        "For whoever meets this case when it fails.",
    ));
    let (command, usual) = (step.action.command.clone(), step.expect);
    Form::new(title, "keep", fields, move |values, model| {
        let action = Action {
            command: command.clone(),
            ..read_step(values)?
        };
        let now = show::judgement(&model.open.analysis.reading.policy().judge(&action.step))
            .into_iter()
            .collect();
        let expect = values.read("expect", str::parse)?.unwrap_or(usual);
        Ok((
            now,
            keep(Expectation { action, expect }, values.given("why")),
        ))
    })
}

pub fn add() -> Form {
    let blank = Expectation {
        action: Action::default(),
        expect: Verdict::NeedsApproval,
    };
    case_form("Add a case", &blank, "", |step, why| {
        Intent::AddCases(vec![Case::of(step.action, step.expect, why)])
    })
}

pub fn change(held: &Held<'_>, index: usize, step: &Expectation) -> Form {
    let (path, pack, case) = (held.file.path.clone(), held.pack.clone(), held.case.clone());
    case_form(
        &format!("Edit {}", case.id),
        step,
        held.case.why.as_deref().unwrap_or_default(),
        move |step, why| {
            let mut changed = Case {
                why,
                ..case.clone()
            };
            if let Some(old) = changed.steps.get_mut(index) {
                if old.action.label == case.label {
                    changed.label.clone_from(&step.action.label);
                }
                *old = step;
            }
            Intent::SetPack(
                path.clone(),
                pack.clone().with_case(&case.id, Some(changed)),
            )
        },
    )
}

pub fn try_out() -> Form {
    Form::new(
        "Try a step against the draft",
        "keep as a case",
        step_fields(&Action::default()),
        |values, model: &Model| {
            let action = read_step(values)?;
            let judgement = model.open.analysis.judge(&model.open.others, &action.step);
            let mut doc = Doc::from(Row::field("Step").text(action.step.describe()));
            doc.extend(show::judgement(&judgement));
            let expect = model
                .open
                .analysis
                .reading
                .policy()
                .judge(&action.step)
                .verdict;
            Ok((doc, Intent::AddCases(vec![Case::of(action, expect, None)])))
        },
    )
}
