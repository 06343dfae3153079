//! `alignment decisions setup`: chooses the judge, or fetches the built-in models. Nothing is downloaded without a yes.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::judge_command;
use crate::cli::shared::{Exit, Failure, PLAIN, Ui, owner};
use crate::platform::project::Home;
use crate::services::decisions::{Download, EMBEDDER, JUDGE, use_folder};

const MEGABYTE: u64 = 1_000_000;
const BAR_WIDTH: usize = 40;

/// Choose the judge: an agent CLI that you have, a command, or the embedded models
#[derive(Debug, Args)]
#[command(after_help = "HF_ENDPOINT names a mirror.

Examples:
  alignment decisions setup
  alignment decisions setup --judge-command claude
  alignment decisions setup --from /mnt/models")]
pub struct Setup {
    /// claude, codex, gemini, or a command that reads a prompt and prints JSON
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["from", "embedder_only", "judge"])]
    judge_command: Option<String>,
    /// A folder that holds the models, or one of them
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
    /// Only the small model, which picks better among more than 40 decisions
    #[arg(long, conflicts_with = "from")]
    embedder_only: bool,
    /// Another DeBERTa-v3 inference model on the hub. It can flag a proposal, but never pass one
    #[arg(long, value_name = "NAME", conflicts_with_all = ["from", "embedder_only"])]
    judge: Option<String>,
    /// Download without asking, or keep a command that fails its trial
    #[arg(long, short)]
    yes: bool,
}

impl Setup {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let wants_models =
            self.from.is_some() || self.embedder_only || self.judge.is_some() || self.yes;
        let mut command = self.judge_command.clone();
        if command.is_none() && !wants_models {
            command = judge_command::offer_installed(ui)?;
        }
        if let Some(line) = command {
            return judge_command::set_up(ui, &line, self.yes);
        }
        let home = owner()?.home;
        let mut folders = Vec::new();
        if let Some(folder) = &self.from {
            folders.push(folder.clone());
        } else {
            let models = self.wanted_models();
            let missing: Vec<_> = models
                .iter()
                .filter(|model| !model.is_there(&home))
                .collect();
            if !missing.is_empty() && !self.confirm_download(ui, &home, &missing)? {
                return Ok(Exit::No);
            }
            for model in missing {
                download(ui, &home, model)?;
            }
            folders.extend(models.iter().map(|model| model.folder(&home)));
        }

        let mut used = Vec::new();
        for folder in &folders {
            used.extend(use_folder(&home, folder)?);
        }
        ui.report(&json!({ "models": used }), |page| {
            for folder in &used {
                page.line(PLAIN, format!("Using {}", folder.display()));
            }
        })?;
        Ok(Exit::Fine)
    }

    fn wanted_models(&self) -> Vec<Download<'_>> {
        if self.embedder_only {
            return vec![EMBEDDER];
        }
        let judge = match self.judge.as_deref() {
            Some(name) if name != JUDGE.name => Download { name, known: None },
            _ => JUDGE,
        };
        vec![EMBEDDER, judge]
    }

    /// Shows the size and licence of each model, and asks whether to go on.
    fn confirm_download(
        &self,
        ui: &Ui,
        home: &Home,
        models: &[&Download<'_>],
    ) -> Result<bool, Failure> {
        for model in models {
            let about = match model.known {
                Some(known) => format!("{} MB, licence {}", known.bytes / MEGABYTE, known.licence),
                None => "see its page on the hub for its size and licence".into(),
            };
            ui.progress(format!("{}: {about}", model.name));
        }
        if self.yes {
            return Ok(true);
        }
        ui.confirm(&format!("Download to {}?", home.data.display()))
    }
}

/// Fetches a model, showing a bar at a terminal and a line for each quarter elsewhere.
fn download(ui: &Ui, home: &Home, model: &Download<'_>) -> Result<(), Failure> {
    let is_terminal = std::io::stderr().is_terminal();
    let mut last_percent = None;
    let fetched = model.fetch(home, |done, total| {
        let percent = percent_done(done, total);
        if last_percent == Some(percent) {
            return;
        }
        last_percent = Some(percent);
        if is_terminal {
            draw_bar(percent, done);
        } else if percent.is_multiple_of(25) {
            ui.progress(format!("{}: {percent}%", model.name));
        }
    });
    fetched.map_err(Failure::unavailable)
}

/// A download of unknown size stays at 0.
fn percent_done(done: u64, total: Option<u64>) -> usize {
    match total {
        Some(total) => (done * 100 / total.max(1)).min(100) as usize,
        None => 0,
    }
}

fn draw_bar(percent: usize, bytes: u64) {
    let bar = "■".repeat(percent * BAR_WIDTH / 100);
    let megabytes = bytes / MEGABYTE;
    let end = if percent == 100 { "\n" } else { "" };
    // A bar that cannot be drawn must not stop the download.
    let _ = write!(
        std::io::stderr(),
        "\r{bar:·<BAR_WIDTH$} {percent:3}%  {megabytes} MB{end}"
    );
}
