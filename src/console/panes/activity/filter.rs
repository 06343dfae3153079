//! The ledger's filter: the form that sets it, and the words that show it.

use chrono::{Local, SecondsFormat};

use crate::console::intent::Intent;
use crate::console::model::{Listing, Model};
use crate::console::overlays::{Field, Form};
use crate::console::widgets::Doc;
use crate::records::{Entry, Time, read_moment};
use crate::services::owner::Filter;

const ANY_TASK: &str = "any";
const ALL_PROJECTS: &str = "all";
const TIME_HINT: &str = "A date such as 2026-05-01, yesterday, or an age such as 2h or 7d.";

pub fn form(model: &Model, selected: Option<&Entry>) -> Form {
    Form::new(
        "Filter",
        "apply",
        fields(model, selected),
        |values, model| {
            let now = model.now.with_timezone(&Local);
            let is_for_all = values.get("project") == ALL_PROJECTS;
            let filter = Filter {
                project: if is_for_all {
                    None
                } else {
                    Some(model.open.project.clone())
                },
                agent: values.given("agent"),
                task: values.given("task").filter(|task| task != ANY_TASK),
                category: values.get("category").parse().ok(),
                outcome: values.get("outcome").parse().ok(),
                since: values.read("since", |text| read_moment(text, now))?,
                until: values.read("until", |text| read_moment(text, now))?,
                search: values.given("search"),
                ..Filter::default()
            };
            let listing = Listing {
                filter,
                around: None,
            };
            Ok((Doc::default(), Intent::List(Box::new(listing))))
        },
    )
}

fn fields(model: &Model, selected: Option<&Entry>) -> Vec<Field> {
    let filter = &model.listing.filter;
    let project = if filter.project.is_some() {
        ""
    } else {
        ALL_PROJECTS
    };
    let task = filter.task.clone().unwrap_or_default();
    vec![
        Field::text(
            "search",
            filter.search.clone().unwrap_or_default(),
            "Text in the action or in your note.",
        ),
        Field::one_of("project", ["this one", ALL_PROJECTS], project, ""),
        Field::text(
            "agent",
            filter.agent.clone().unwrap_or_default(),
            "Such as claude.",
        ),
        Field::one_of(
            "task",
            task_choices(model, selected),
            task,
            "The first is the selected entry's.",
        ),
        Field::optional("category", filter.category),
        Field::optional("outcome", filter.outcome),
        Field::text("since", as_typed(filter.since), TIME_HINT),
        Field::text("until", as_typed(filter.until), TIME_HINT),
    ]
}

/// The likeliest first: the task that is filtered on, the selected entry's, and then those in the window.
fn task_choices(model: &Model, selected: Option<&Entry>) -> Vec<String> {
    let entries = selected.into_iter().chain(&model.activity.entries);
    let tasks = model
        .listing
        .filter
        .task
        .iter()
        .chain(entries.filter_map(|entry| entry.task.as_ref()));
    let mut choices = vec![ANY_TASK.to_owned()];
    for task in tasks {
        if !choices.contains(task) {
            choices.push(task.clone());
        }
    }
    choices
}

/// In a form that reads back as the same moment.
fn as_typed(time: Option<Time>) -> String {
    match time {
        Some(time) => time.to_rfc3339_opts(SecondsFormat::Secs, true),
        None => String::new(),
    }
}

/// Whether the list is anything but the whole of this project's ledger.
pub fn is_set(filter: &Filter) -> bool {
    !summary(filter).is_empty()
}

/// For the title: ` · claude · delete`.
pub fn summary(filter: &Filter) -> String {
    let mut parts = Vec::new();
    if filter.project.is_none() {
        parts.push("all projects".to_owned());
    }
    parts.extend(filter.agent.clone());
    parts.extend(filter.task.clone());
    if let Some(text) = &filter.search {
        parts.push(format!("\"{text}\""));
    }
    if let Some(category) = filter.category {
        parts.push(category.to_string());
    }
    if let Some(outcome) = filter.outcome {
        parts.push(outcome.to_string());
    }
    for (word, time) in [("since", filter.since), ("until", filter.until)] {
        if let Some(time) = time {
            parts.push(format!(
                "{word} {}",
                time.with_timezone(&Local).format("%m-%d %H:%M")
            ));
        }
    }
    parts.iter().map(|part| format!(" · {part}")).collect()
}
