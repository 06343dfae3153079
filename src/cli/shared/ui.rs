//! Results to standard output, progress and failures to standard error, and the exit code.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::ValueEnum;
use serde::Serialize;

use super::{BAD, DIM, PLAIN, Page};
use crate::base::one_of;
use crate::records::Outcome;
use crate::rules::policy::Verdict;
use crate::services::tools::{ErrorCode, ToolError};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Fine = 0,
    No = 1,
    CouldNotRun = 2,
    NeedsOwner = 3,
}

impl Exit {
    pub fn no_if(is_no: bool) -> Self {
        if is_no { Self::No } else { Self::Fine }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Allowed => Self::Fine,
            Verdict::NeedsApproval => Self::NeedsOwner,
            Verdict::Blocked => Self::No,
        }
    }
}

impl From<Outcome> for Exit {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Permitted => Self::Fine,
            Outcome::Refused => Self::No,
            Outcome::Pending | Outcome::Expired | Outcome::Withdrawn | Outcome::HandedOff => {
                Self::NeedsOwner
            }
        }
    }
}

/// Why a command could not run, with what to do about it.
#[derive(Debug)]
pub struct Failure(pub ToolError);

impl Failure {
    pub fn new(message: impl ToString) -> Self {
        Self(ToolError::bad(message))
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(ToolError::new(ErrorCode::Unavailable, error))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Github,
    #[value(alias = "md")]
    Markdown,
    Csv,
    Jsonl,
}

pub struct Ui {
    pub format: Format,
}

impl Ui {
    pub fn supports(&self, more: &[Format]) -> Result<(), Failure> {
        let formats = [&[Format::Text, Format::Json], more].concat();
        let names = formats
            .iter()
            .filter_map(Format::to_possible_value)
            .map(|value| value.get_name().to_owned());
        let refusal = || {
            Failure::new(format!(
                "this command does not have that format: use {}",
                one_of(names)
            ))
        };
        formats
            .contains(&self.format)
            .then_some(())
            .ok_or_else(refusal)
    }

    /// Prints the result as JSON, or as the text that `write` makes of it.
    pub fn report(
        &self,
        result: &impl Serialize,
        write: impl FnOnce(&mut Page),
    ) -> Result<(), Failure> {
        if self.format == Format::Json {
            self.json(result)
        } else {
            self.page(write)
        }
    }

    pub fn json(&self, result: &impl Serialize) -> Result<(), Failure> {
        self.raw(&(serde_json::to_string_pretty(result)? + "\n"))
    }

    pub fn page(&self, write: impl FnOnce(&mut Page)) -> Result<(), Failure> {
        printed(anstream::stdout().write_all(Page::of(write).as_bytes()))
    }

    /// A file's text, byte for byte, unless a terminal would act on some of it.
    pub fn raw(&self, text: &str) -> Result<(), Failure> {
        if io::stdout().is_terminal() {
            return self.page(|page| text.lines().for_each(|line| page.line(PLAIN, line)));
        }
        printed(
            io::stdout()
                .write_all(text.as_bytes())
                .and_then(|()| io::stdout().flush()),
        )
    }

    pub fn progress(&self, text: impl ToString) {
        let _ = anstream::stderr()
            .write_all(Page::of(|page| page.line(DIM, text.to_string())).as_bytes());
    }

    /// For a long result that is written piece by piece.
    pub fn stream(&self) -> impl Write + '_ {
        struct Stream<'a>(&'a Ui);
        impl Write for Stream<'_> {
            fn write(&mut self, text: &[u8]) -> io::Result<usize> {
                self.0
                    .raw(&String::from_utf8_lossy(text))
                    .map(|()| text.len())
                    .map_err(|Failure(why)| io::Error::other(why))
            }

            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        Stream(self)
    }

    /// Asks the person at the terminal. With nobody there, it takes that flag.
    pub fn prompt(&self, question: &str, flag: &str) -> Result<String, Failure> {
        if !(io::stdin().is_terminal() && io::stderr().is_terminal()) || self.format != Format::Text
        {
            return Err(Failure::new(format!(
                "nothing was changed, as there is no terminal to ask at: add {flag} to go ahead"
            )));
        }
        write!(io::stderr(), "{question} ")?;
        Ok(io::stdin().lines().next().transpose()?.unwrap_or_default())
    }

    pub fn confirm(&self, question: &str) -> Result<bool, Failure> {
        Ok(matches!(
            self.prompt(&format!("{question} [y/N]"), "--yes")?
                .trim()
                .to_lowercase()
                .as_str(),
            "y" | "yes"
        ))
    }

    pub fn fail(&self, Failure(error): &Failure) -> Exit {
        if self.format == Format::Json {
            let _ = self.json(&error.to_json());
        }
        let _ = anstream::stderr()
            .write_all(Page::of(|page| page.put(BAD, "error: ").line(PLAIN, error)).as_bytes());
        Exit::CouldNotRun
    }
}

/// A reader that has seen enough is no failure, and must not change the exit code.
fn printed(result: io::Result<()>) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot print the result: {error}")))
        }
        _ => Ok(()),
    }
}
