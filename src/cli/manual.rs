//! The commands that describe the others, all from the one definition.

use std::path::PathBuf;

use clap::CommandFactory;

use super::Cli;
use super::shared::{Exit, Failure, Format, Ui};
use crate::base::{Class, Code};

/// Print completions for a shell
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  alignment completions bash > ~/.local/share/bash-completion/completions/alignment"
)]
pub struct Completions {
    #[arg(value_enum)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "alignment", &mut script);
        ui.raw(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Fine)
    }
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Examples:
  alignment man | man -l -
  alignment man --output ~/.local/share/man/man1
  alignment man --lints")]
pub struct Man {
    /// Write every page into this folder
    #[arg(long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Print the list of lints instead, as Markdown
    #[arg(long, conflicts_with = "output")]
    lints: bool,
}

impl Man {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let mut command = Cli::command().disable_help_subcommand(true).term_width(110);
        command.build();
        if let Some(folder) = self.output {
            std::fs::create_dir_all(&folder)?;
            clap_mangen::generate_to(command, folder)?;
        } else if self.lints {
            ui.raw(&lint_reference())?;
        } else if ui.format == Format::Markdown {
            let sections = command_reference(&mut command);
            ui.raw(&format!(
                "# Commands\n\n`alignment man --format markdown` writes this page.\n{sections}"
            ))?;
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(command).render(&mut page)?;
            ui.raw(&String::from_utf8_lossy(&page))?;
        }
        Ok(Exit::Fine)
    }
}

/// A Markdown section with the help of this command, followed by one for each command below it.
fn command_reference(command: &mut clap::Command) -> String {
    let help = command.render_help().to_string();
    // The flags that every command has are listed once, at the top.
    let is_top = command.get_name() == "alignment";
    let lines: Vec<_> = help
        .lines()
        .filter(|line| is_top || !is_global_flag(line))
        .map(str::trim_end)
        .collect();
    // A command with no flags of its own would be left with an empty heading.
    let help = (lines.join("\n") + "\n\n").replace("Options:\n\n", "");
    let name = command.get_bin_name().unwrap_or("alignment");
    let mut text = format!("\n## {name}\n\n```text\n{}\n```\n", help.trim_end());
    for subcommand in command.get_subcommands_mut() {
        text += &command_reference(subcommand);
    }
    text
}

fn is_global_flag(help_line: &str) -> bool {
    ["--json ", "--format <", "-h, --help"]
        .iter()
        .any(|flag| help_line.trim_start().starts_with(flag))
}

/// A Markdown page that lists every lint, by class.
fn lint_reference() -> String {
    let groups = [
        (
            Class::Error,
            "Errors",
            "While a file has an error, the gate asks before almost everything. Every readable rule still applies.",
        ),
        (
            Class::Soft,
            "Soft findings",
            "A note when `strictness` is `lenient`, a warning when `standard`, an error when `strict`.",
        ),
        (Class::Warning, "Warnings", "The file stays in force."),
        (Class::Note, "Notes", "The file means what it seems to."),
    ];
    let mut text = "# Lints\n\nCodes are stable. `lint --fix` applies only the fixes that loosen nothing, and none \
        touches `reviewed`.\n`alignment man --lints` writes this page.\n"
        .to_owned();
    for (class, title, about) in groups {
        text += &format!("\n## {title}\n\n{about}\n\n| Code | What it finds |\n|---|---|\n");
        for code in Code::ALL {
            if code.class() == class {
                text += &format!("| `{}` | {} |\n", code.name(), code.about());
            }
        }
    }
    text
}
