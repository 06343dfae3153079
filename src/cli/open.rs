use std::io::IsTerminal;
use std::path::PathBuf;

use super::shared::{Exit, Failure, Ui, here};
use crate::console::{self, Options, Pane};
use crate::platform::project::{Home, RulesFile};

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
        let file = match &self.file {
            Some(path) => RulesFile::at(path),
            None => RulesFile::nearest_or_new(&here()?),
        };
        if !file.folder().is_dir() {
            return Err(Failure::new(format!(
                "{}: no such folder",
                file.folder().display()
            )));
        }
        needs_terminal()?;
        console::open(Options {
            home: Home::find()?,
            file,
            pane: self.pane,
            theme: self.theme,
            demo: None,
        })?;
        Ok(Exit::Fine)
    }
}

pub fn needs_terminal() -> Result<(), Failure> {
    let has_one = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    has_one.then_some(()).ok_or_else(|| {
        Failure::new(
            "the console needs a terminal: `alignment --help` lists the commands that do not",
        )
    })
}
