//! `alignment log`: lists or exports the ledger, or counts how often each rule applied.

use std::path::PathBuf;

use chrono::Local;

use super::shared::{
    DIM, Exit, Failure, Format, JsonList, PLAIN, Page, RulesInput, Ui, here, owner,
};
use super::tasks::short_id;
use crate::base::{excerpt, join, last_part, thousands};
use crate::platform::project::RulesFile;
use crate::records::{Entry, Export, Outcome, Time, read_moment};
use crate::rules::compare::Hits;
use crate::rules::policy::Category;
use crate::services::owner::{Filter, Owner, Usage};

/// How many entries are shown as text when no limit is given.
const DEFAULT_TEXT_LIMIT: u32 = 50;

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
    /// Only this task's entries. The start of its id is enough
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// Only entries in this category
    #[arg(long, value_name = "NAME")]
    category: Option<Category>,
    /// permitted, refused, pending, expired, withdrawn or handed_off
    #[arg(long, value_name = "NAME")]
    outcome: Option<Outcome>,
    /// A date, today, yesterday, a time such as 2026-05-01T09:00:00Z, or an age such as 2h
    #[arg(long, value_name = "WHEN", value_parser = parse_moment)]
    since: Option<Time>,
    /// The same, for the end
    #[arg(long, value_name = "WHEN", value_parser = parse_moment)]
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

pub(super) fn parse_moment(text: &str) -> Result<Time, Box<dyn std::error::Error + Send + Sync>> {
    Ok(read_moment(text, Local::now())?)
}

impl Log {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        // An ask whose deadline has passed must not be listed as pending.
        owner.settle_overdue()?;
        let folder = self.folder()?;
        let project = owner.project_around(&folder)?;
        if self.hits {
            let file = RulesFile::nearest_or_new(&folder);
            let input = RulesInput::read(Some(&file.path))?;
            let usage = owner.usage(&project, &input.parsed)?;
            ui.report(&usage, |page| show_usage(page, &usage))?;
        } else {
            self.print_entries(ui, &owner, project.root)?;
        }
        Ok(Exit::Fine)
    }

    fn folder(&self) -> Result<PathBuf, Failure> {
        let Some(path) = &self.project else {
            return here();
        };
        path.canonicalize()
            .map_err(|error| Failure::not_found(format!("{}: {error}", path.display())))
    }

    fn print_entries(self, ui: &Ui, owner: &Owner, project: PathBuf) -> Result<(), Failure> {
        let task = match &self.task {
            Some(id) => Some(owner.full_task_id(id)?),
            None => None,
        };
        let filter = Filter {
            project: if self.all { None } else { Some(project) },
            agent: self.agent,
            task,
            category: self.category,
            outcome: self.outcome,
            since: self.since,
            until: self.until,
            search: self.search,
            ..Filter::default()
        };
        let limit = match self.limit {
            Some(limit) => limit,
            None if ui.format == Format::Text => DEFAULT_TEXT_LIMIT,
            None => u32::MAX,
        };
        let export = match ui.format {
            Format::Csv => Export::Csv,
            Format::Jsonl => Export::JsonLines,
            Format::Json => {
                let mut list = JsonList::new(ui, "entries");
                owner.for_each_page(filter, limit, |page| list.extend(page))?;
                return list.finish(&[]);
            }
            _ => {
                let entries = owner.entries(&filter, limit)?;
                let listing = Listing {
                    entries,
                    names_projects: self.all,
                };
                return ui.page(|page| listing.show(page));
            }
        };
        owner.export(filter, limit, export, ui.stream())?;
        Ok(())
    }
}

fn show_usage(page: &mut Page, usage: &Usage) {
    page.table(["line", "hits", "rule"], usage.rules.iter().map(hits_row));
    for limit in &usage.limits {
        page.line(
            PLAIN,
            format!(
                "Spent {} of {}: {} ({})",
                limit.spent, limit.over, limit.limit, limit.file
            ),
        );
    }
}

fn hits_row(rule: &Hits) -> [String; 3] {
    let hits = if rule.hits == 0 {
        "never".into()
    } else {
        thousands(rule.hits)
    };
    [rule.line.to_string(), hits, rule.rule.clone()]
}

/// The entries that passed the filter.
struct Listing {
    entries: Vec<Entry>,
    /// Whether the table says which project each entry is from.
    names_projects: bool,
}

impl Listing {
    fn show(&self, page: &mut Page) {
        if self.entries.is_empty() {
            page.put(PLAIN, "No entries. ")
                .line(DIM, "`--all` looks in every project.");
            return;
        }
        let rows = self.entries.iter().map(|entry| self.row(entry));
        page.table(
            ["id", "time", "agent", "task", "outcome", "by", "action"],
            rows,
        );
    }

    fn row(&self, entry: &Entry) -> [String; 7] {
        let time = entry.at.with_timezone(&Local).format("%m-%d %H:%M");
        let agent = if self.names_projects {
            format!("{} in {}", entry.agent, last_part(&entry.project))
        } else {
            entry.agent.clone()
        };
        let outcome = if entry.has_failed {
            "failed".into()
        } else {
            entry.outcome.to_string()
        };
        [
            entry.id.to_string(),
            time.to_string(),
            excerpt(&agent).into(),
            entry.task.as_deref().map(short_id).unwrap_or_default(),
            outcome,
            join(entry.decided_by, ""),
            excerpt(&entry.label).into(),
        ]
    }
}
