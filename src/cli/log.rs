use std::path::PathBuf;

use chrono::{Local, NaiveTime, Utc};
use serde_json::json;

use super::shared::{DIM, Exit, Failure, Format, PLAIN, Ui, here, owner, seconds};
use crate::policy::{Categories, Category, read_date};
use crate::record::{Entry, Outcome, Time};
use crate::store::Filter;
use crate::words::{excerpt, join, last_part};

/// Show the ledger, newest first
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  alignment log --outcome refused --since 2d\n  alignment log --all --format csv > ledger.csv"
)]
pub struct Log {
    /// The project in this folder [default: the one here]
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,
    /// Every project
    #[arg(long, conflicts_with = "project")]
    all: bool,
    /// Only this agent's entries
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only this task's entries
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// Only entries in this category
    #[arg(long, value_name = "NAME")]
    category: Option<Category>,
    /// permitted, refused, pending, expired, withdrawn or handed_off
    #[arg(long, value_name = "NAME")]
    outcome: Option<Outcome>,
    /// A date, a time such as 2026-05-01T09:00:00Z, or an age such as 2h
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Time>,
    /// The same, for the end
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    until: Option<Time>,
    /// Text in the label or the note
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// At most this many [default: 50 as text, else all]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<u32>,
}

pub fn moment(text: &str) -> Result<Time, String> {
    let midnight = || read_date(text).ok()?.and_time(NaiveTime::MIN).and_local_timezone(Local).earliest();
    let ago = || seconds(text).ok().map(|age| Utc::now() - age);
    let moment = text.parse().ok().or_else(|| midnight().map(|time| time.to_utc())).or_else(ago);
    moment.ok_or_else(|| "write a date as YYYY-MM-DD, or an age such as 2h or 7d".into())
}

impl Log {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        const PAGE: u32 = 2000;
        let owner = owner()?;
        owner.settle_overdue()?;
        let folder = self.project.as_ref().map_or_else(here, |path| {
            path.canonicalize().map_err(|error| Failure::new(format!("{}: {error}", path.display())))
        })?;
        let project = owner.project_around(&folder)?;
        let Self { agent, task, category, outcome, since, until, search, .. } = self;
        let project = (!self.all).then_some(project.root);
        let mut filter = Filter { project, agent, task, category, outcome, since, until, search, before: None };

        if matches!(ui.format, Format::Text | Format::Json) {
            let entries = owner
                .store
                .entries(&filter, self.limit.unwrap_or(if ui.format == Format::Text { 50 } else { u32::MAX }))?;
            return table(ui, &entries, self.all).map(|()| Exit::Fine);
        }
        // An export goes page by page, so that its size does not matter.
        let mut left = self.limit.unwrap_or(u32::MAX);
        if ui.format == Format::Csv {
            ui.raw(&(COLUMNS.join(",") + "\n"))?;
        }
        loop {
            let entries = owner.store.entries(&filter, left.min(PAGE))?;
            let Some(last) = entries.last() else { return Ok(Exit::Fine) };
            (filter.before, left) = (Some(last.id), left.saturating_sub(PAGE));
            ui.raw(&if ui.format == Format::Csv {
                as_csv(&entries)?
            } else {
                join(entries.iter().map(|entry| format!("{}\n", json!(entry))), "")
            })?;
        }
    }
}

fn table(ui: &Ui, entries: &[Entry], with_project: bool) -> Result<(), Failure> {
    #[derive(serde::Serialize)]
    struct Listed<'a> {
        entries: &'a [Entry],
    }
    ui.report(&Listed { entries }, |page| {
        if entries.is_empty() {
            return page.put(PLAIN, "No entries. ").line(DIM, "`--all` looks in every project.");
        }
        let row = |entry: &Entry| {
            [
                entry.id.to_string(),
                entry.at.with_timezone(&Local).format("%m-%d %H:%M").to_string(),
                if with_project {
                    format!("{} in {}", entry.agent, last_part(&entry.project))
                } else {
                    entry.agent.clone()
                },
                entry.outcome.to_string(),
                join(entry.decided_by, ""),
                excerpt(&entry.label).into(),
            ]
        };
        page.table(["id", "time", "agent", "outcome", "by", "action"], entries.iter().map(row));
    })
}

const COLUMNS: [&str; 15] = [
    "id",
    "at",
    "project",
    "agent",
    "task",
    "label",
    "categories",
    "amount",
    "verdict",
    "outcome",
    "decided_by",
    "note",
    "rule",
    "snapshot",
    "done_at",
];

fn as_csv(entries: &[Entry]) -> Result<String, Failure> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for entry in entries {
        let categories = entry.steps.iter().fold(Categories::default(), |all, step| all.union(step.step.categories));
        let cells: [String; COLUMNS.len()] = [
            entry.id.to_string(),
            entry.at.to_rfc3339(),
            entry.project.display().to_string(),
            entry.agent.clone(),
            join(&entry.task, ""),
            entry.label.clone(),
            categories.to_string(),
            entry.total().to_string(),
            entry.verdict.to_string(),
            entry.outcome.to_string(),
            join(entry.decided_by, ""),
            join(&entry.note, ""),
            join(entry.reasons.iter().filter(|reason| reason.verdict == entry.verdict), "; "),
            join(entry.snapshot, ""),
            join(entry.done_at.map(|at| at.to_rfc3339()), ""),
        ];
        // A spreadsheet would run a cell that starts like a formula.
        let is_formula =
            |cell: &str| cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
        writer.write_record(cells.map(|cell| if is_formula(&cell) { format!("'{cell}") } else { cell }))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
