use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::cli::shared::{Exit, Failure, PLAIN, Ui, owner};
use crate::services::decisions::{Download, EMBEDDER, JUDGE, use_folder};

/// Download the embedded models from Hugging Face, or take them from a folder
#[derive(Debug, Args)]
#[command(after_help = "HF_ENDPOINT names a mirror.

Examples:
  alignment decisions setup
  alignment decisions setup --from /mnt/models")]
pub struct Setup {
    /// A folder that holds the models, or one of them
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
    /// Only the small model, which an endpoint needs past 40 decisions
    #[arg(long, conflicts_with = "from")]
    embedder_only: bool,
    /// Another DeBERTa-v3 inference model on the hub. It can flag a proposal, but never pass one
    #[arg(long, value_name = "NAME", conflicts_with_all = ["from", "embedder_only"])]
    judge: Option<String>,
    /// Download without asking
    #[arg(long, short)]
    yes: bool,
}

impl Setup {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let home = owner()?.home;
        let judge = self
            .judge
            .as_deref()
            .filter(|name| *name != JUDGE.name)
            .map_or(JUDGE, |name| Download { name, known: None });
        let wanted: Vec<_> = [EMBEDDER, judge]
            .into_iter()
            .take(if self.embedder_only { 1 } else { 2 })
            .filter(|_| self.from.is_none())
            .collect();
        let missing: Vec<_> = wanted
            .iter()
            .filter(|model| !model.is_there(&home))
            .collect();
        for model in &missing {
            let about = model
                .known
                .map(|known| format!("{} MB, licence {}", known.bytes / 1_000_000, known.licence));
            ui.progress(format!(
                "{}: {}",
                model.name,
                about.unwrap_or_else(|| "see its page on the hub for its size and licence".into())
            ));
        }
        if !missing.is_empty()
            && !self.yes
            && !ui.confirm(&format!("Download to {}?", home.data.display()))?
        {
            return Ok(Exit::No);
        }
        missing
            .iter()
            .try_for_each(|model| model.fetch(&home, progress(ui, model.name)))?;
        let folders = self
            .from
            .into_iter()
            .chain(wanted.iter().map(|model| model.folder(&home)));
        let used = folders
            .map(|folder| use_folder(&home, &folder))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        ui.report(&json!({ "models": used }), |page| {
            used.iter()
                .for_each(|folder| page.line(PLAIN, format!("Using {}", folder.display())))
        })?;
        Ok(Exit::Fine)
    }
}

/// A bar at a terminal, and a line for each quarter elsewhere.
fn progress<'a>(ui: &'a Ui, name: &'a str) -> impl FnMut(u64, Option<u64>) + 'a {
    const LENGTH: usize = 40;
    let (mut shown, is_terminal) = (None, std::io::stderr().is_terminal());
    move |done, total| {
        let percent = (done * 100 / total.unwrap_or(u64::MAX).max(1)).min(100) as usize;
        match shown.replace(percent) {
            Some(before) if before == percent => {}
            _ if is_terminal => {
                let bar = "■".repeat(percent * LENGTH / 100);
                let _ = write!(
                    std::io::stderr(),
                    "\r{bar:·<LENGTH$} {percent:3}%  {} MB{}",
                    done / 1_000_000,
                    if percent == 100 { "\n" } else { "" }
                );
            }
            _ if percent.is_multiple_of(25) => ui.progress(format!("{name}: {percent}%")),
            _ => {}
        }
    }
}
