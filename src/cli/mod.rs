//! The command line: one file per command, each with its arguments and one `run`.
//!
//! A command reads its arguments, calls a service and prints the result. It never decides a verdict itself.
//! The doc comments on the argument types are the text of `--help`.

mod aap;
mod accept;
mod answer;
mod ask;
mod check;
mod connect;
mod coverage;
mod decisions;
mod demo;
mod diff;
mod doctor;
mod eval;
mod fmt;
mod grant;
mod history;
mod hook;
mod init;
mod lint;
mod log;
mod manual;
mod mcp;
mod merge;
mod open;
mod prune;
mod queue;
mod report;
mod rules;
mod score;
mod serve;
mod settings;
mod shared;
mod skill;
mod snapshots;
mod tasks;
mod token;
mod tool;
mod undo;
mod void;
mod wait;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use shared::{Exit, Failure, Format, Ui};

const AFTER_HELP: &str = "With no command, it opens the console.

Exit codes:
  0  fine, allowed or yes      2  could not run
  1  errors, looser, blocked   3  needs the owner, or unanswered";

/// The owner's console for AI agents: write the rules, see what an edit loosens, answer every ask
#[derive(Parser)]
#[command(name = "alignment", version, after_help = AFTER_HELP, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Short for `--format json`
    #[arg(long, global = true, display_order = 900)]
    json: bool,
    /// How to print the result: text or json, and for some commands more
    #[arg(
        long,
        global = true,
        value_enum,
        hide_possible_values = true,
        display_order = 901
    )]
    format: Option<Format>,
}

/// Declares the `Command` enum and its dispatch from one list, in the order that `--help` shows.
macro_rules! commands {
    ($($variant:ident => $arguments:ty,)+) => {
        #[derive(Subcommand)]
        enum Command {
            $($variant($arguments),)+
        }

        impl Command {
            fn run(self, ui: &Ui) -> Result<Exit, Failure> {
                match self {
                    $(Self::$variant(arguments) => arguments.run(ui),)+
                }
            }
        }
    };
}

commands! {
    Open => open::Open,
    Demo => demo::Demo,
    Init => init::Init,
    Lint => lint::Lint,
    Fmt => fmt::Fmt,
    Diff => diff::Diff,
    Eval => eval::Eval,
    Check => check::Check,
    Rules => rules::Rules,
    History => history::History,
    Merge => merge::Merge,
    Coverage => coverage::Coverage,
    Score => score::Score,
    Settings => settings::Settings,
    Skill => skill::Skill,
    Tool => tool::Tool,
    Ask => ask::Ask,
    Wait => wait::Wait,
    Queue => queue::Queue,
    Answer => answer::Answer,
    Tasks => tasks::Tasks,
    Pause => tasks::Pause,
    Resume => tasks::Resume,
    Tell => tasks::Tell,
    Accept => accept::Accept,
    Snapshots => snapshots::Snapshots,
    Grant => grant::Grant,
    Connect => connect::Connect,
    Disconnect => connect::Disconnect,
    Doctor => doctor::Doctor,
    Hook => hook::Hook,
    Log => log::Log,
    Report => report::Report,
    Undo => undo::Undo,
    Void => void::Void,
    Prune => prune::Prune,
    Decisions => decisions::Decisions,
    Aap => aap::Aap,
    Mcp => mcp::Mcp,
    Serve => serve::Serve,
    Token => token::Token,
    Completions => manual::Completions,
    Man => manual::Man,
}

impl Command {
    /// The formats that this command has beside text and JSON.
    fn extra_formats(&self) -> &'static [Format] {
        match self {
            Self::Lint(_) => &[Format::Github],
            Self::Diff(_) | Self::Man(_) => &[Format::Markdown],
            Self::Log(_) => &[Format::Csv, Format::Jsonl],
            _ => &[],
        }
    }
}

impl Cli {
    /// Reads the arguments. A connected hook skips the parser, because it runs for every tool call.
    fn from_arguments() -> Self {
        let words: Vec<_> = std::env::args_os().skip(1).collect();
        let connected_hook = match words.split_first() {
            Some((command, rest)) if command == "hook" => hook::Hook::as_connected(rest),
            _ => None,
        };
        match connected_hook {
            Some(hook) => Self {
                command: Some(Command::Hook(hook)),
                json: false,
                format: None,
            },
            None => Self::parse(),
        }
    }

    fn output_format(&self) -> Format {
        if self.json {
            Format::Json
        } else {
            self.format.unwrap_or(Format::Text)
        }
    }

    fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let command = self.command.unwrap_or(Command::Open(open::Open::default()));
        ui.require_format(command.extra_formats())?;
        command.run(ui)
    }
}

/// The whole program. It is public only for `main`.
pub fn run() -> ExitCode {
    crate::platform::logging::start();
    let cli = Cli::from_arguments();
    let ui = Ui {
        format: cli.output_format(),
    };
    match cli.run(&ui) {
        Ok(exit) => exit.into(),
        Err(failure) => ui.fail(&failure).into(),
    }
}

/// The whole of `alignment-hook`. It is public only for that program's `main`.
pub fn run_hook() -> ExitCode {
    crate::platform::logging::start();
    hook::Hook::from_arguments().answer_or_block().into()
}
