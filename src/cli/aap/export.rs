use std::path::{Path, PathBuf};

use chrono::Utc;
use clap::Args;
use serde_json::{Value, json};

use crate::base::{count, join};
use crate::cli::shared::{Exit, Failure, Format, PLAIN, RulesInput, Ui, owner, rules_file};
use crate::platform::project::{Home, today, write_text};
use crate::records::aap::{Export, Identity, Shape, a2a_block, first_card};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::Fingerprint;
use crate::rules::policy::wire::List;
use crate::services::owner::Filter;

const STANDARD_VALUES: &str = "principal_benefit, transparency, minimal_data, harm_prevention, honesty, user_control, privacy, fairness";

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
        if crate::platform::system::is_present(&self.output) && !self.force {
            return Err(Failure::new(format!(
                "{} is already there: add --force to replace it",
                self.output.display()
            )));
        }
        let typed = self.values.map_or_else(
            || {
                ui.prompt(
                    &format!(
                        "The standard values are {STANDARD_VALUES}.\nYours, with commas between:"
                    ),
                    "--values",
                )
            },
            Ok,
        )?;
        let (values, now) = (List::split(&typed).0, Utc::now());
        (!values.is_empty())
            .then_some(())
            .ok_or_else(|| Failure::new("--values is empty: name at least one"))?;
        for own in values
            .iter()
            .filter(|value| !List::split(STANDARD_VALUES).0.contains(value))
        {
            ui.progress(format!(
                "`{own}` is not a standard value: give it a definition in the card"
            ));
        }
        let fresh = |kind: &str| {
            format!(
                "{kind}-{:.12}",
                Fingerprint::of(&format!("{kind} {now} {}", std::process::id()))
            )
        };
        write_card(
            ui,
            Some(&self.output),
            &first_card(
                &values,
                self.card_id.unwrap_or_else(|| fresh("ac")),
                self.agent_id.unwrap_or_else(|| fresh("agent")),
                now,
            ),
        )
    }
}

fn write_card(ui: &Ui, path: Option<&Path>, card: &Value) -> Result<Exit, Failure> {
    if let Some(path) = path {
        write_text(path, &format!("{card:#}\n"))?;
        ui.progress(format!("Wrote {}", path.display()));
    }
    (path.is_none() || ui.format == Format::Json)
        .then(|| ui.json(card))
        .transpose()
        .map(|_| Exit::Fine)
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
        let alias = |text: &String| {
            text.rsplit_once('=')
                .map(|(value, id)| (value.trim().to_lowercase(), id.trim().into()))
        };
        let aliases = self
            .alias
            .iter()
            .map(alias)
            .collect::<Option<_>>()
            .ok_or_else(|| Failure::new("--alias takes VALUE=ID"))?;
        let usual = Home::find()?.read_config()?.identity();
        Ok(Identity {
            agent_id: self.agent_id.clone().unwrap_or(usual.agent_id),
            aliases,
            ..usual
        })
    }
}

/// Print the rules as an Alignment Card
#[derive(Debug, Args)]
#[command(
    after_help = "Examples:\n  alignment aap card > card.json\n  alignment aap card --shape unified --a2a"
)]
pub struct Card {
    /// [default: the nearest ALIGNMENT.md]
    file: Option<PathBuf>,
    /// legacy, which every verifier reads, or unified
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
            let snapshots = owner()?.snapshots(&rules_file(self.file.as_deref())?.key)?;
            let snapshot = snapshots.iter().find(|snapshot| snapshot.number == number);
            input.reading = ParsedLayer::new(
                &snapshot
                    .ok_or_else(|| {
                        Failure::new("there is no such version: `alignment snapshots` lists them")
                    })?
                    .sources,
                today(),
            );
        }
        if input.errors() > 0 {
            return Err(Failure::new(format!(
                "{} has {}, so its card would leave rules out: see `alignment lint`",
                input.name,
                count(input.errors(), "error")
            )));
        }
        let card = Export {
            policy: input.reading.policy(),
            identity: &self.naming.identity()?,
        }
        .card(self.shape);
        write_card(
            ui,
            self.output.as_deref(),
            &if self.a2a { a2a_block(card) } else { card },
        )
    }
}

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
        let filter = Filter {
            task: self.task,
            snapshot: self.naming.snapshot,
            ..Filter::default()
        };
        let ledger = owner()?.traces(
            &rules_file(None)?,
            &self.naming.identity()?,
            &filter,
            u32::MAX,
        )?;
        if ledger.cards.len() > 1 {
            ui.progress(format!(
                "These were judged by {}, and each names its own card: --snapshot N picks one, here and for `aap card`",
                count(ledger.cards.len(), "version")
            ));
        }
        match &self.output {
            Some(folder) => {
                std::fs::create_dir_all(folder)?;
                for trace in &ledger.traces {
                    std::fs::write(
                        folder.join(format!(
                            "{}.json",
                            join(trace.get("trace_id").and_then(Value::as_str), "")
                        )),
                        format!("{trace:#}\n"),
                    )?;
                }
                let written = ledger.traces.len();
                ui.report(&json!({ "written": written, "output": folder }), |page| {
                    page.line(
                        PLAIN,
                        format!("Wrote {} to {}", count(written, "trace"), folder.display()),
                    )
                })
            }
            None if ui.format == Format::Json => ui.json(&json!({ "traces": ledger.traces })),
            None => ui.raw(
                &ledger
                    .traces
                    .iter()
                    .map(|trace| format!("{trace}\n"))
                    .collect::<String>(),
            ),
        }?;
        Ok(Exit::Fine)
    }
}
