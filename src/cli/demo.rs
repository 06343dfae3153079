//! `alignment demo`: the console on a throwaway project. It never touches the owner's own store.

use std::path::{Path, PathBuf};

use super::open::require_terminal;
use super::shared::{Exit, Failure, Ui};
use crate::console::{self, Options, PICTURE_SIZE, Pane};
use crate::platform::project::write_text;

/// Try the console on a throwaway project, with scripted agents that ask for your yes
#[derive(clap::Args)]
#[command(
    after_help = "It touches none of your files, and leaves nothing behind.

Examples:\n  alignment demo\n  alignment demo --theme light --pictures pictures"
)]
pub struct Demo {
    /// The pane to start in
    #[arg(long, value_name = "NAME")]
    pane: Option<Pane>,
    /// default, dark, light, high-contrast, colour-blind or colourless
    #[arg(long, value_name = "NAME")]
    theme: Option<String>,
    /// Write a picture of each pane and overlay there, and open nothing
    #[arg(long, value_name = "FOLDER", conflicts_with = "pane")]
    pictures: Option<PathBuf>,
}

impl Demo {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        match &self.pictures {
            Some(folder) => self.write_pictures(ui, folder)?,
            None => self.open_console(ui)?,
        }
        Ok(Exit::Fine)
    }

    fn open_console(&self, ui: &Ui) -> Result<(), Failure> {
        require_terminal()?;
        let mut demo = crate::demo::Demo::new()?;
        demo.start_agents();
        console::open(Options {
            pane: self.pane.or(Some(Pane::Queue)),
            theme: self.theme.clone(),
            ..Options::of_demo(&demo)
        })?;
        ui.progress(
            "The demo is gone. Run `alignment` in a project of your own to write its rules.",
        );
        Ok(())
    }

    fn write_pictures(&self, ui: &Ui, folder: &Path) -> Result<(), Failure> {
        let demo = crate::demo::Demo::new()?;
        demo.ask_at_once()?;
        let theme = self.theme.as_deref().unwrap_or("dark");
        for (name, picture) in console::pictures(&demo, theme, PICTURE_SIZE)? {
            write_text(&folder.join(name).with_extension("svg"), &picture)?;
        }
        ui.progress(format!("Wrote the pictures to {}", folder.display()));
        Ok(())
    }
}
