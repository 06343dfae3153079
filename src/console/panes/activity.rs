//! Activity: what did agents do?

use ratatui::layout::{Constraint, Layout, Rect};

use crate::base::{excerpt, join, last_part};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Listing, Model};
use crate::console::overlays::{Dialog, Field, Form, Values, links};
use crate::console::theme::Ink;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Selection, call, show};
use crate::records::{Decider, Entry, EntryId, Origin, Outcome, Time, read_moment};
use crate::rules::policy::Amount;
use crate::services::owner::Filter;

/// This close to either end of what is loaded, the window moves.
const MARGIN: usize = 60;

#[derive(Default)]
pub struct Activity {
    selection: Selection<EntryId>,
    /// Until the owner moves, the newest entry stays selected.
    has_moved: bool,
    /// The owner asked for the oldest entry, which is still being loaded.
    wants_last: bool,
}

impl Activity {
    fn selected<'a>(&self, model: &'a Model) -> Option<&'a Entry> {
        model.activity.entries.get(self.selection.index())
    }
}

fn row(entry: &Entry, model: &Model) -> Row {
    let row = show::outcome_glyph(entry.outcome)
        .dim(show::time(entry.at, model.now))
        .pad(8)
        .put(Ink::Strong, excerpt(&entry.agent))
        .pad(16);
    let row = if model.listing.filter.project.is_none() {
        row.dim(last_part(&entry.project)).pad(24)
    } else {
        row
    };
    let label = join(
        entry
            .label
            .chars()
            .take(400)
            .collect::<String>()
            .split_whitespace(),
        " ",
    );
    let by = entry
        .decided_by
        .filter(|by| *by != Decider::Rule || entry.outcome != Outcome::Permitted);
    let tail = Row::of(entry.outcome, join(by, "")).dim(if entry.done_at.is_some() {
        " done "
    } else {
        "      "
    });
    row.put(
        if entry.steps.iter().all(|step| step.step.routine) {
            Ink::Dim
        } else {
            Ink::Text
        },
        label,
    )
    .join(show::amount(entry))
    .tail(tail)
}

fn details(entry: &Entry, model: &Model) -> Doc {
    let mut doc = Doc::default();
    for step in &entry.steps {
        doc.extend(call::rows(step));
        doc.extend(
            entry
                .is_plan
                .then(|| Row::field("Outcome").put(step.outcome, step.outcome)),
        );
        doc.extend(show::reasons(
            step.judgement
                .reasons
                .iter()
                .filter(|reason| reason.verdict == step.judgement.verdict || reason.file.is_none()),
            &[],
        ));
    }
    let done = match (entry.done_at, entry.outcome) {
        (Some(at), Outcome::Permitted | Outcome::HandedOff) => Row::of(
            Ink::Text,
            format!("reported done at {}", show::time(at, model.now)),
        ),
        (Some(_), _) => Row::of(Ink::Error, "reported done all the same"),
        (None, _) if entry.origin == Origin::SelfReported => {
            Row::of(Ink::Dim, "not known: the agent tagged this itself")
        }
        (None, _) => Row::of(Ink::Dim, "not reported"),
    };
    doc.extend(entry.note.iter().map(|note| Row::field("Note").text(note)));
    doc.add(Row::field("Done").join(done));
    doc.extend(
        model
            .activity
            .voided
            .contains(&entry.id)
            .then(|| Row::field("Spend").put(Ink::Warning, "voided")),
    );
    let version = entry
        .snapshot
        .map_or("no accepted version".into(), |number| {
            format!("version #{number}")
        });
    doc.add(Row::field("When").dim(format!(
            "{} · {version}",
            entry
                .at
                .with_timezone(&chrono::Local)
                .format("%Y-%m-%d %H:%M:%S")
        )));
    doc.extend(entry.task.iter().map(|task| Row::field("Task").dim(task)));
    doc
}

fn filter_form(model: &Model, entry: Option<&Entry>) -> Form {
    let (filter, when) = (
        &model.listing.filter,
        "A date such as 2026-05-01, or an age such as 2h or 7d.",
    );
    let time = |at: Option<Time>| {
        join(
            at.map(|at| at.to_rfc3339_opts(chrono::SecondsFormat::Secs, true)),
            "",
        )
    };
    let tasks = ["any".to_owned()]
        .into_iter()
        .chain(filter.task.clone())
        .chain(entry.and_then(|entry| entry.task.clone()))
        .chain(
            model
                .activity
                .entries
                .iter()
                .filter_map(|entry| entry.task.clone()),
        );
    let tasks = tasks.fold(Vec::new(), |mut all, task| {
        all.extend((!all.contains(&task)).then_some(task));
        all
    });
    let fields = vec![
        Field::text(
            "search",
            join(&filter.search, ""),
            "Text in the action or in your note.",
        ),
        Field::one_of(
            "project",
            ["this one", "all"],
            if filter.project.is_some() { "" } else { "all" },
            "",
        ),
        Field::text("agent", join(&filter.agent, ""), "Such as claude."),
        Field::one_of(
            "task",
            tasks,
            join(&filter.task, ""),
            "The first is the selected entry's.",
        ),
        Field::optional("category", filter.category),
        Field::optional("outcome", filter.outcome),
        Field::text("since", time(filter.since), when),
        Field::text("until", time(filter.until), when),
    ];
    Form::new("Filter", "apply", fields, |values: &Values<'_>, model| {
        let moment = |name| {
            values.read(name, |text| {
                read_moment(text, model.now.with_timezone(&chrono::Local))
            })
        };
        let filter = Filter {
            project: (values.get("project") != "all").then(|| model.open.project.clone()),
            agent: values.given("agent"),
            task: values.given("task").filter(|task| task != "any"),
            category: values.get("category").parse().ok(),
            outcome: values.get("outcome").parse().ok(),
            since: moment("since")?,
            until: moment("until")?,
            search: values.given("search"),
            ..Filter::default()
        };
        Ok((
            Doc::default(),
            Intent::List(
                Listing {
                    filter,
                    around: None,
                }
                .into(),
            ),
        ))
    })
}

fn described(filter: &Filter) -> String {
    let since = filter.since.map(|at| {
        format!(
            "since {}",
            at.with_timezone(&chrono::Local).format("%m-%d %H:%M")
        )
    });
    let until = filter.until.map(|at| {
        format!(
            "until {}",
            at.with_timezone(&chrono::Local).format("%m-%d %H:%M")
        )
    });
    let words = [
        filter.category.map(|one| one.to_string()),
        filter.outcome.map(|one| one.to_string()),
    ];
    let texts = [
        filter.project.is_none().then(|| "all projects".into()),
        filter.agent.clone(),
        filter.task.clone(),
        filter.search.as_ref().map(|text| format!("\"{text}\"")),
    ];
    texts
        .into_iter()
        .chain(words)
        .chain([since, until])
        .flatten()
        .map(|part| format!(" · {part}"))
        .collect()
}

impl View for Activity {
    fn commands(&self) -> Vec<Command> {
        use Command::*;
        [
            &[
                Search, Filter, Back, Hits, Report, Void, GoToLine, KeepCase, Export,
            ],
            Command::IN_A_LIST,
        ]
        .concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        let counts = |entry: &Entry| {
            entry.total() > Amount::ZERO
                && entry
                    .steps
                    .iter()
                    .any(|step| step.outcome <= Outcome::HandedOff)
                && !model.activity.voided.contains(&entry.id)
        };
        match (command, self.selected(model)) {
            (Command::Back, _) if described(&model.listing.filter).is_empty() => {
                Some("No filter is set.")
            }
            (Command::GoToLine | Command::KeepCase | Command::Export, None) => {
                Some("There is no entry.")
            }
            (Command::Report, entry) if entry.is_none_or(|entry| entry.task.is_none()) => {
                Some("This entry belongs to no task.")
            }
            (Command::Void, entry) if !entry.is_some_and(counts) => {
                Some("This entry has no spend that counts.")
            }
            _ => None,
        }
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        if command == Command::Back {
            "clear"
        } else {
            command.label()
        }
    }

    fn sync(&mut self, model: &Model) {
        self.selection.set_keys(
            model
                .activity
                .entries
                .iter()
                .map(|entry| entry.id)
                .collect(),
        );
        if self.wants_last && !model.activity.has_older {
            self.selection.select(usize::MAX);
        } else if !self.has_moved {
            self.selection.select(0);
        }
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        let (before, page, filter) = (
            self.selection.index(),
            &model.activity,
            model.listing.filter.clone(),
        );
        self.selection.update(&input);
        let (index, entry) = (self.selection.index(), self.selected(model));
        let list = |filter, around| Intent::List(Listing { filter, around }.into());
        self.wants_last = input == Input::Command(Command::Last);
        self.has_moved = (index > 0 || page.has_newer)
            && !matches!(
                input,
                Input::Command(Command::First | Command::Back | Command::Search | Command::Filter)
            );
        let is_near_an_end = (page.has_newer && index < MARGIN)
            || (page.has_older && index + MARGIN > page.entries.len());
        match (input, entry) {
            (Input::Command(Command::First), _) => list(filter, None),
            (Input::Command(Command::Last), _) => list(filter, Some(EntryId(0))),
            (Input::Command(Command::Back), _) => list(
                Filter {
                    project: Some(model.open.project.clone()),
                    ..Filter::default()
                },
                None,
            ),
            (Input::Command(Command::Search | Command::Filter), _) => {
                Intent::open(filter_form(model, entry))
            }
            (Input::Command(Command::Hits), _) => Intent::ShowUsage,
            (Input::Command(Command::Export), _) => Intent::open(Form::new(
                "Export this list",
                "export",
                vec![Field::text(
                    "file",
                    "ledger.csv",
                    "Ending in .csv or .jsonl. It goes into the project's folder.",
                )],
                |values, model| {
                    Ok((
                        Doc::default(),
                        Intent::Export(model.path(&values.given("file").ok_or("Name a file.")?)),
                    ))
                },
            )),
            (Input::Command(Command::Report), Some(entry)) => entry
                .task
                .clone()
                .map(Intent::ShowReport)
                .unwrap_or_default(),
            (Input::Command(Command::GoToLine), Some(entry)) => links::lines_of_entry(model, entry),
            (Input::Command(Command::KeepCase), Some(entry)) => links::keep_entry(entry),
            (Input::Command(Command::Void), Some(entry)) => {
                let doc = Doc::of(
                    Ink::Text,
                    format!(
                        "{} for `{}` will no longer count against any limit. Do this only if it was not spent.",
                        entry.total(),
                        excerpt(&entry.label)
                    ),
                );
                Intent::open(Dialog::new("Void this spend?", doc).with(
                    Command::Yes,
                    "void",
                    Intent::Void(entry.id),
                ))
            }
            // The window is tied to the selection, so that new entries cannot push that out of it.
            (_, Some(entry))
                if index != before
                    && (is_near_an_end || model.listing.around.is_none() || !self.has_moved) =>
            {
                list(filter, self.has_moved.then_some(entry.id))
            }
            _ => Intent::Nothing,
        }
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let [list, below] = match area.width >= 110 {
            true => Layout::horizontal([Constraint::Fill(4), Constraint::Fill(3)]).areas(area),
            false => Layout::vertical([
                Constraint::Fill(1),
                Constraint::Length(area.height * 2 / 5 + 1),
            ])
            .areas(area),
        };
        let (page, filters) = (&model.activity, described(&model.listing.filter));
        canvas.frame(list, &show::title("Ledger").dim(&filters), Ink::Focus);
        let row = |index: usize| {
            page.entries
                .get(index)
                .map(|entry| row(entry, model))
                .unwrap_or_default()
        };
        canvas.rows(
            list.inner(ratatui::layout::Margin::new(1, 1)),
            0..page.entries.len(),
            Some(self.selection.index()),
            &self.selection.list,
            row,
        );
        let hosts = page
            .last_calls
            .iter()
            .map(|(host, at)| format!("{host} {}", show::time(*at, model.now)));
        if !page.last_calls.is_empty() {
            canvas.foot(
                list,
                Row::of(Ink::Dim, format!("last calls: {}", join(hosts, " · "))),
            );
        }
        let (title, doc) = match self.selected(model) {
            Some(entry) => {
                let by = entry
                    .decided_by
                    .map(|by| format!(" by {by}"))
                    .unwrap_or_default();
                (
                    show::title(entry.who())
                        .dim(format!(" · {} · ", entry.id))
                        .put(entry.outcome, format!("{}{by}", entry.outcome)),
                    details(entry, model),
                )
            }
            None if filters.is_empty() => (
                Row::default(),
                Doc::of(
                    Ink::Text,
                    format!(
                        "Every call that an agent makes shows here. Press {} to connect a host.",
                        model.key(Command::Hosts)
                    ),
                ),
            ),
            None => (
                Row::default(),
                Doc::of(
                    Ink::Text,
                    format!(
                        "Nothing matches. {} clears the filter.",
                        model.key(Command::Back)
                    ),
                ),
            ),
        };
        canvas.panel(below, &title, &doc, &self.selection.details);
    }
}
