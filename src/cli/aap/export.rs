//! The commands that write cards and traces. A card is never made from rules that have errors.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use chrono::Utc;
use clap::Args;
use serde_json::{Value, json};

use crate::base::count;
use crate::cli::shared::{
    Exit, Failure, Format, JsonList, RulesInput, Ui, find_home, owner, rules_file,
};
use crate::platform::project::{today, write_text};
use crate::platform::system::is_present;
use crate::records::EntryId;
use crate::records::aap::{Export, Identity, Shape, a2a_block, first_card};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::Fingerprint;
use crate::rules::policy::wire::List;
use crate::services::owner::Filter;

/// The values that the protocol defines. Any other needs a definition in the card.
const STANDARD_VALUES: &[&str] = &[
    "principal_benefit",
    "transparency",
    "minimal_data",
    "harm_prevention",
    "honesty",
    "user_control",
    "privacy",
    "fairness",
];

/// Write a first card from a list of values, with no rules file behind it
#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  alignment aap init --values honesty,privacy")]
pub struct Init {
    /// The values to declare
    #[arg(
        long,
        short,
        value_name = "A,B",
        required_unless_present = "interactive"
    )]
    values: Option<String>,
    /// Ask for the values
    #[arg(long, short)]
    interactive: bool,
    /// Where to write it
    #[arg(
        long,
        short,
        value_name = "FILE",
        default_value = "alignment-card.json"
    )]
    output: PathBuf,
    /// [default: a new one]
    #[arg(long, value_name = "ID")]
    agent_id: Option<String>,
    /// [default: a new one]
    #[arg(long, value_name = "ID")]
    card_id: Option<String>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

impl Init {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        if is_present(&self.output) && !self.force {
            return Err(Failure::conflict(format!(
                "{} is already there: add --force to replace it",
                self.output.display()
            )));
        }
        let typed = match self.values {
            Some(values) => values,
            None => ask_for_values(ui)?,
        };
        let List(values) = List::split(&typed);
        if values.is_empty() {
            return Err(Failure::bad_argument(
                "--values is empty: name at least one",
            ));
        }
        for value in &values {
            if !STANDARD_VALUES.contains(&value.as_str()) {
                ui.progress(format!(
                    "`{value}` is not a standard value: give it a definition in the card"
                ));
            }
        }
        let card_id = self.card_id.unwrap_or_else(|| new_id("ac"));
        let agent_id = self.agent_id.unwrap_or_else(|| new_id("agent"));
        let card = first_card(&values, card_id, agent_id, Utc::now());
        write_card(ui, Some(&self.output), &card)
    }
}

fn ask_for_values(ui: &Ui) -> Result<String, Failure> {
    let standard = STANDARD_VALUES.join(", ");
    let question = format!("The standard values are {standard}.\nYours, with commas between:");
    ui.prompt(&question, "--values")
}

/// The prefix and twelve hexadecimal digits that differ from run to run.
fn new_id(prefix: &str) -> String {
    let seed = format!("{prefix} {} {}", Utc::now(), std::process::id());
    format!("{prefix}-{:.12}", Fingerprint::of(&seed))
}

/// Writes the card to the file, if one is named. It is printed if none is, or if JSON was asked for.
fn write_card(ui: &Ui, path: Option<&Path>, card: &Value) -> Result<Exit, Failure> {
    if let Some(path) = path {
        write_text(path, &format!("{card:#}\n"))?;
        ui.progress(format!("Wrote {}", path.display()));
    }
    if path.is_none() || ui.format == Format::Json {
        ui.json(card)?;
    }
    Ok(Exit::Fine)
}

/// Both the card and its traces need the same.
#[derive(Debug, Args)]
struct Naming {
    /// The agent's id in the card and its traces
    #[arg(long, value_name = "ID")]
    agent_id: Option<String>,
    /// Another id for one of the file's values, such as "keep data private=privacy"
    #[arg(long, value_name = "VALUE=ID")]
    alias: Vec<String>,
    /// That accepted version alone
    #[arg(long, value_name = "N")]
    snapshot: Option<u32>,
}

impl Naming {
    fn identity(&self) -> Result<Identity, Failure> {
        let aliases = self
            .alias
            .iter()
            .map(|text| parse_alias(text))
            .collect::<Result<_, _>>()?;
        let configured = find_home()?.read_config()?.identity();
        Ok(Identity {
            agent_id: self.agent_id.clone().unwrap_or(configured.agent_id),
            aliases,
            ..configured
        })
    }
}

/// Reads `VALUE=ID`. The value is free text, so the last `=` is the one that counts.
fn parse_alias(text: &str) -> Result<(String, String), Failure> {
    let Some((value, id)) = text.rsplit_once('=') else {
        return Err(Failure::bad_argument("--alias takes VALUE=ID"));
    };
    Ok((value.trim().to_lowercase(), id.trim().into()))
}

/// Print the rules as an Alignment Card
#[derive(Debug, Args)]
#[command(
    after_help = "Examples:\n  alignment aap card > card.json\n  alignment aap card --shape unified --a2a"
)]
pub struct Card {
    /// [default: the nearest ALIGNMENT.md]
    file: Option<PathBuf>,
    /// legacy, which every verifier reads, or unified, which the reference's 2.0.0 model loads
    #[arg(long, default_value = "legacy")]
    shape: Shape,
    /// As the keys to add to an A2A agent card
    #[arg(long)]
    a2a: bool,
    /// Write it to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    naming: Naming,
}

impl Card {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let mut input = RulesInput::read(self.file.as_deref())?;
        if let Some(number) = self.naming.snapshot {
            input.parsed = self.read_snapshot(number)?;
        }
        if input.error_count() > 0 {
            return Err(Failure::bad_file(format!(
                "{} has {}, so its card would leave rules out: see `alignment lint`",
                input.name,
                count(input.error_count(), "error")
            )));
        }
        let identity = self.naming.identity()?;
        let export = Export {
            policy: input.parsed.policy(),
            identity: &identity,
        };
        let mut card = export.card(self.shape);
        if self.a2a {
            card = a2a_block(card);
        }
        write_card(ui, self.output.as_deref(), &card)
    }

    fn read_snapshot(&self, number: u32) -> Result<ParsedLayer, Failure> {
        let snapshots = owner()?.snapshots(&rules_file(self.file.as_deref())?.key)?;
        match snapshots.iter().find(|snapshot| snapshot.number == number) {
            Some(snapshot) => Ok(ParsedLayer::new(&snapshot.sources, today())),
            None => Err(Failure::not_found(
                "there is no such version: `alignment snapshots` lists them",
            )),
        }
    }
}

/// A trace takes some 20 KB while it is in memory.
const ENTRIES_PER_PAGE: u32 = 300;

/// Print this project's ledger as AP-Traces, one a line
#[derive(Debug, Args)]
#[command(
    after_help = "An ask that is still open has no trace yet.\n\nExamples:\n  alignment aap traces --output traces"
)]
pub struct Traces {
    /// Write one file for each into this folder
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Only this task's
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    #[command(flatten)]
    naming: Naming,
}

impl Traces {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        let file = rules_file(None)?;
        let identity = self.naming.identity()?;
        let mut filter = Filter {
            task: self.task.clone(),
            snapshot: self.naming.snapshot,
            after: Some(EntryId::default()),
            ..Filter::default()
        };
        let mut list = JsonList::new(ui, "traces");
        let mut cards = BTreeSet::new();
        let mut written = 0;
        while filter.after.is_some() {
            let page = owner.traces(&file, &identity, &filter, ENTRIES_PER_PAGE)?;
            match &self.output {
                Some(folder) => write_traces(folder, &page.traces)?,
                None if ui.format == Format::Json => list.extend(&page.traces)?,
                None => ui.raw(
                    &page
                        .traces
                        .iter()
                        .map(|trace| format!("{trace}\n"))
                        .collect::<String>(),
                )?,
            }
            written += page.traces.len();
            cards.extend(page.cards.into_keys());
            filter.after = page.last;
        }
        if cards.len() > 1 {
            ui.progress(format!(
                "These were judged by {}, and each names its own card: --snapshot N picks one, here and for `aap card`",
                count(cards.len(), "version")
            ));
        }
        if let Some(folder) = &self.output {
            let summary = format!("Wrote {} to {}", count(written, "trace"), folder.display());
            ui.report_line(&json!({ "written": written, "output": folder }), summary)?;
        } else if ui.format == Format::Json {
            list.finish(&[])?;
        }
        Ok(Exit::Fine)
    }
}

/// Writes each trace to a file that is named after its id.
fn write_traces(folder: &Path, traces: &[Value]) -> Result<(), Failure> {
    std::fs::create_dir_all(folder)?;
    for trace in traces {
        let id = trace
            .get("trace_id")
            .and_then(Value::as_str)
            .unwrap_or_default();
        std::fs::write(folder.join(format!("{id}.json")), format!("{trace:#}\n"))?;
    }
    Ok(())
}
