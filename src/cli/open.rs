//! `alignment open`, which is also what `alignment` alone does: opens the console.

use std::io::IsTerminal;
use std::path::PathBuf;

use super::shared::{Exit, Failure, Ui, find_home, named_or_nearest};
use crate::console::{self, Options, Pane};

/// Open the console
#[derive(clap::Args, Default)]
#[command(after_help = "Examples:\n  alignment\n  alignment open ../shop --pane queue")]
pub struct Open {
    /// A rules file or its folder [default: the nearest ALIGNMENT.md]
    file: Option<PathBuf>,
    /// The pane to start in: edit, changes, evals, queue, activity, scores or decisions
    #[arg(long, value_name = "NAME")]
    pane: Option<Pane>,
    /// default, dark, light, high-contrast, colour-blind, colourless, or one of your own
    #[arg(long, value_name = "NAME")]
    theme: Option<String>,
}

impl Open {
    pub fn run(self, _: &Ui) -> Result<Exit, Failure> {
        let file = named_or_nearest(self.file.as_deref())?;
        if !file.folder().is_dir() {
            return Err(Failure::not_found(format!(
                "{}: no such folder",
                file.folder().display()
            )));
        }
        require_terminal()?;
        console::open(Options {
            home: find_home()?,
            file,
            pane: self.pane,
            theme: self.theme,
            demo: None,
        })?;
        Ok(Exit::Fine)
    }
}

/// Fails in a pipe or a script, where the console would wait for keys that never come.
pub fn require_terminal() -> Result<(), Failure> {
    if std::io::stdin().is_terminal() && std::io::stdout().is_terminal() {
        return Ok(());
    }
    Err(Failure::bad_argument(
        "the console needs a terminal: `alignment --help` lists the commands that do not",
    ))
}
