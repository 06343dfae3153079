//! The ways that results come in.

use crate::base::{Keyword, count, excerpt};
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::{Choice, Field, Form, Picker};
use crate::console::theme::Ink;
use crate::console::widgets::{Doc, Row, show};
use crate::records::{CheckResult, Measure, TaskSummary, Witness};
use crate::rules::policy::Check;

fn marks<'a>(model: &'a Model, task: &'a str) -> impl Iterator<Item = &'a CheckResult> {
    let results = model.scores.iter().flat_map(|scores| &scores.runs.results);
    results.filter(move |result| {
        result.witness == Witness::Owner && result.task.as_deref() == Some(task)
    })
}

pub fn pick_task(model: &Model) -> Intent {
    let choice = |task: &TaskSummary| {
        let row = Row::of(Ink::Dim, show::time(task.last_at, model.now))
            .pad(7)
            .put(Ink::Strong, &task.agent)
            .pad(16)
            .text(&task.task);
        let state = if marks(model, &task.task).next().is_some() {
            " · marked "
        } else {
            " "
        };
        Choice::new(
            row.tail(Row::of(
                Ink::Dim,
                format!("{}{state}", count(task.entries as usize, "call")),
            )),
            Intent::open(mark(model, task.task.clone())),
        )
    };
    let tasks = model
        .scores
        .iter()
        .flat_map(|scores| &scores.runs.tasks)
        .take(100)
        .map(choice);
    let unrecorded = Choice::new(
        Row::of(Ink::Text, "A run that is not in the ledger"),
        Intent::open(mark(
            model,
            format!("run at {}", model.now.format("%Y-%m-%d %H:%M:%S")),
        )),
    );
    Picker::new("Which task?", tasks.chain([unrecorded])).unless_obvious("There is no task.")
}

fn mark(model: &Model, task: String) -> Form {
    let checks = model.open.baseline.policy().rules.checks.clone();
    let field = |check: &Check| {
        let earlier = marks(model, &task)
            .find(|result| result.check == check.name)
            .map_or("", |result| if result.passed > 0 { "pass" } else { "fail" });
        Field::one_of(
            &check.name,
            ["not marked", "pass", "fail"],
            earlier,
            format!("p passes and f fails: {}", check.criterion),
        )
    };
    Form::new(
        format!("Mark {}", excerpt(&task)),
        "record",
        checks.iter().map(field).collect(),
        move |values, _| {
            let marks = checks.iter().map(|check| {
                (
                    check.name.clone(),
                    ["fail", "pass"]
                        .iter()
                        .position(|word| *word == values.get(&check.name))
                        .map(|at| at > 0),
                )
            });
            Ok((Doc::default(), Intent::Mark(task.clone(), marks.collect())))
        },
    )
}

pub fn bind(model: &Model) -> Form {
    let checks = model.open.baseline.policy().rules.checks.clone();
    let field = |check: &Check| {
        let bound = model
            .scores
            .as_ref()
            .and_then(|scores| scores.runs.bindings.get(&check.name))
            .map_or("", |measure| measure.meaning());
        Field::one_of(
            &check.name,
            ["not measured"]
                .into_iter()
                .chain(Measure::ALL.iter().map(|measure| measure.meaning())),
            bound,
            &check.criterion,
        )
    };
    Form::new(
        "Let the ledger measure checks",
        "bind",
        checks.iter().map(field).collect(),
        move |values, _| {
            let bindings = checks.iter().map(|check| {
                (
                    check.name.clone(),
                    Measure::ALL
                        .iter()
                        .copied()
                        .find(|measure| measure.meaning() == values.get(&check.name)),
                )
            });
            Ok((
                Doc::of(
                    Ink::Text,
                    "Each task is one run. What was done is known only for tasks that came by a host's hook.",
                ),
                Intent::Bind(bindings.collect()),
            ))
        },
    )
}

pub fn import() -> Form {
    let field = Field::text(
        "file",
        "",
        "JSON, JSON Lines or CSV, with the fields check, runs and passed.",
    );
    Form::new("Import results", "import", vec![field], |values, model| {
        Ok((
            Doc::default(),
            Intent::ImportResults(model.path(&values.given("file").ok_or("Name a file.")?)),
        ))
    })
}

pub fn trace_folder() -> Form {
    let fields = vec![
        Field::text(
            "traces",
            "",
            "A folder or a file. Empty is this project's ledger.",
        ),
        Field::text("card", "", "Empty is the card of these rules."),
    ];
    Form::new("Verify traces", "verify", fields, |values, model| {
        let path = |name| values.given(name).map(|text| model.path(&text));
        Ok((
            Doc::default(),
            Intent::VerifyTraces(path("traces").map(|traces| (traces, path("card")))),
        ))
    })
}
