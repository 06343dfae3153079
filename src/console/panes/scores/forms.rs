//! The forms through which results and traces come in.
//! They offer the checks of the accepted file, and never those of the unsaved draft.

use crate::base::{Keyword, count, excerpt};
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::{Choice, Field, Form, Picker};
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, Row, show};
use crate::records::{CheckResult, Measure, TaskSummary, Witness};
use crate::rules::policy::Check;

/// The most tasks that are offered for marking.
const MAX_TASKS: usize = 100;

// The choices of a check's field.
const NOT_MARKED: &str = "not marked";
const PASS: &str = "pass";
const FAIL: &str = "fail";
const NOT_MEASURED: &str = "not measured";

/// Lets the owner choose a task, and then mark its checks.
pub fn pick_task(model: &Model) -> Intent {
    let mut choices = Vec::new();
    if let Some(scores) = &model.scores {
        for task in scores.runs.tasks.iter().take(MAX_TASKS) {
            let form = mark_task(model, task.task.clone());
            choices.push(Choice::new(task_row(task, model), Intent::open(form)));
        }
    }
    let unrecorded_run = format!("run at {}", model.now.format("%Y-%m-%d %H:%M:%S"));
    choices.push(Choice::new(
        Row::of(ThemeRole::Text, "A run that is not in the ledger"),
        Intent::open(mark_task(model, unrecorded_run)),
    ));
    Picker::new("Which task?", choices).open_or_choose("There is no task.")
}

fn task_row(task: &TaskSummary, model: &Model) -> Row {
    let calls = count(task.entries as usize, "call");
    let tail = if owner_marks(model, &task.task).is_empty() {
        format!("{calls} ")
    } else {
        format!("{calls} · marked ")
    };
    Row::of(ThemeRole::Dim, show::time(task.last_at, model.now))
        .pad(7)
        .put(ThemeRole::Strong, &task.agent)
        .pad(16)
        .text(&task.name)
        .tail(Row::of(ThemeRole::Dim, tail))
}

/// The results that the owner has already recorded for this task.
fn owner_marks<'a>(model: &'a Model, task: &str) -> Vec<&'a CheckResult> {
    let Some(scores) = &model.scores else {
        return Vec::new();
    };
    scores
        .runs
        .results
        .iter()
        .filter(|result| result.witness == Witness::Owner && result.task.as_deref() == Some(task))
        .collect()
}

fn mark_task(model: &Model, task: String) -> Form {
    let checks = model.open.baseline.policy().rules.checks.clone();
    let earlier_marks = owner_marks(model, &task);
    let fields = checks
        .iter()
        .map(|check| mark_field(check, &earlier_marks))
        .collect();
    let title = format!("Mark {}", excerpt(&task));
    Form::new(title, "record", fields, move |values, _| {
        let mut marks = Vec::new();
        for check in &checks {
            let passed = match values.get(&check.name) {
                PASS => Some(true),
                FAIL => Some(false),
                _ => None,
            };
            marks.push((check.name.clone(), passed));
        }
        Ok((Doc::default(), Intent::Mark(task.clone(), marks)))
    })
}

fn mark_field(check: &Check, earlier_marks: &[&CheckResult]) -> Field {
    let chosen = match earlier_marks.iter().find(|mark| mark.check == check.name) {
        Some(mark) if mark.passed > 0 => PASS,
        Some(_) => FAIL,
        None => NOT_MARKED,
    };
    let hint = format!("p passes and f fails: {}", check.criterion);
    Field::one_of(&check.name, [NOT_MARKED, PASS, FAIL], chosen, hint)
}

/// The form that binds each check to a measure that the ledger can take by itself.
pub fn bind(model: &Model) -> Form {
    let checks = model.open.baseline.policy().rules.checks.clone();
    let fields = checks
        .iter()
        .map(|check| measure_field(check, model))
        .collect();
    let title = "Let the ledger measure checks";
    Form::new(title, "bind", fields, move |values, _| {
        let mut bindings = Vec::new();
        for check in &checks {
            let chosen = values.get(&check.name);
            let measure = Measure::ALL
                .iter()
                .find(|measure| measure.meaning() == chosen);
            bindings.push((check.name.clone(), measure.copied()));
        }
        let preview = Doc::of(
            ThemeRole::Text,
            "Each task is one run. What was done is known only for tasks that came by a host's hook.",
        );
        Ok((preview, Intent::Bind(bindings)))
    })
}

fn measure_field(check: &Check, model: &Model) -> Field {
    let mut options = vec![NOT_MEASURED];
    options.extend(Measure::ALL.iter().map(|measure| measure.meaning()));
    let chosen = if let Some(scores) = &model.scores
        && let Some(measure) = scores.runs.bindings.get(&check.name)
    {
        measure.meaning()
    } else {
        NOT_MEASURED
    };
    Field::one_of(&check.name, options, chosen, &check.criterion)
}

pub fn import() -> Form {
    let fields = vec![Field::text(
        "file",
        "",
        "JSON, JSON Lines or CSV, with the fields check, runs and passed.",
    )];
    Form::new("Import results", "import", fields, |values, model| {
        let file = values.given("file").ok_or("Name a file.")?;
        Ok((Doc::default(), Intent::ImportResults(model.path(&file))))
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
        let traces = values.given("traces").map(|typed| model.path(&typed));
        let card = values.given("card").map(|typed| model.path(&typed));
        let files = traces.map(|traces| (traces, card));
        Ok((Doc::default(), Intent::VerifyTraces(files)))
    })
}
