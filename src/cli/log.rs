use std::path::PathBuf;

use chrono::Local;

use super::shared::{DIM, Exit, Failure, Format, PLAIN, Page, RulesInput, Ui, here, owner};
use crate::base::{excerpt, join, last_part, thousands};
use crate::platform::project::RulesFile;
use crate::records::{Entry, Export, Outcome, Time, read_moment};
use crate::rules::compare::Hits;
use crate::rules::policy::Category;
use crate::services::owner::Filter;
use crate::services::owner::Usage;

/// Show the ledger, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  alignment log --outcome refused --since 2d
  alignment log --all --format csv > ledger.csv")]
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
    /// In place of entries: hits per rule, and spend against each limit
    #[arg(long, conflicts_with = "all")]
    hits: bool,
}

fn moment(text: &str) -> Result<Time, String> {
    read_moment(text, Local::now())
}

impl Log {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        owner.settle_overdue()?;
        let folder = self.project.as_ref().map_or_else(here, |path| {
            path.canonicalize()
                .map_err(|error| Failure::new(format!("{}: {error}", path.display())))
        })?;
        let project = owner.project_around(&folder)?;
        if self.hits {
            let file = RulesFile::nearest_or_new(&folder);
            let result = owner.usage(
                &project,
                RulesInput::read(Some(&file.path))?.reading.policy(),
            )?;
            return ui
                .report(&result, |page| usage(page, &result))
                .map(|()| Exit::Fine);
        }
        let Self {
            agent,
            task,
            category,
            outcome,
            since,
            until,
            search,
            ..
        } = self;
        let project = (!self.all).then_some(project.root);
        let filter = Filter {
            project,
            agent,
            task,
            category,
            outcome,
            since,
            until,
            search,
            ..Filter::default()
        };

        if matches!(ui.format, Format::Text | Format::Json) {
            let entries = owner.entries(
                &filter,
                self.limit.unwrap_or(if ui.format == Format::Text {
                    50
                } else {
                    u32::MAX
                }),
            )?;
            return table(ui, &entries, self.all).map(|()| Exit::Fine);
        }
        let format = if ui.format == Format::Csv {
            Export::Csv
        } else {
            Export::JsonLines
        };
        owner.export(filter, self.limit.unwrap_or(u32::MAX), format, ui.stream())?;
        Ok(Exit::Fine)
    }
}

fn usage(page: &mut Page, usage: &Usage) {
    let hits = |rule: &Hits| {
        [
            rule.line.to_string(),
            if rule.hits == 0 {
                "never".into()
            } else {
                thousands(rule.hits)
            },
            rule.rule.clone(),
        ]
    };
    page.table(["line", "hits", "rule"], usage.rules.iter().map(hits));
    usage.limits.iter().for_each(|used| {
        page.line(
            PLAIN,
            format!(
                "Spent {} of {}: {} ({})",
                used.spent, used.over, used.limit, used.file
            ),
        )
    });
}

fn table(ui: &Ui, entries: &[Entry], with_project: bool) -> Result<(), Failure> {
    #[derive(serde::Serialize)]
    struct Listed<'a> {
        entries: &'a [Entry],
    }
    ui.report(&Listed { entries }, |page| {
        if entries.is_empty() {
            return page
                .put(PLAIN, "No entries. ")
                .line(DIM, "`--all` looks in every project.");
        }
        let row = |entry: &Entry| {
            [
                entry.id.to_string(),
                entry
                    .at
                    .with_timezone(&Local)
                    .format("%m-%d %H:%M")
                    .to_string(),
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
        page.table(
            ["id", "time", "agent", "outcome", "by", "action"],
            entries.iter().map(row),
        );
    })
}
