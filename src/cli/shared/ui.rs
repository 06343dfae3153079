//! Results to standard output, progress and failures to standard error, and the exit code.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::Value;

use super::{BAD, DIM, Failure, PLAIN, Page};
use crate::base::one_of;
use crate::records::Outcome;
use crate::rules::policy::Verdict;

/// The exit codes. A script goes ahead only on `Fine`, so nothing unchecked or unanswered may map to it.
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

/// The terminal or pipe that a command talks to, with the format that was asked for.
pub struct Ui {
    pub format: Format,
}

impl Ui {
    /// Fails unless the chosen format is text, JSON or one of `extra`.
    pub fn require_format(&self, extra: &[Format]) -> Result<(), Failure> {
        let formats = [&[Format::Text, Format::Json], extra].concat();
        if formats.contains(&self.format) {
            return Ok(());
        }
        let names = formats
            .iter()
            .filter_map(Format::to_possible_value)
            .map(|value| value.get_name().to_owned());
        Err(Failure::bad_argument(format!(
            "this command does not have that format: use {}",
            one_of(names)
        )))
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

    /// Prints a result that is one plain line as text.
    pub fn report_line(&self, result: &impl Serialize, line: impl Display) -> Result<(), Failure> {
        self.report(result, |page| page.line(PLAIN, line))
    }

    /// Prints the result as JSON, whatever the format.
    pub fn json(&self, result: &impl Serialize) -> Result<(), Failure> {
        let json = serde_json::to_string_pretty(result).map_err(Failure::unavailable)?;
        self.raw(&(json + "\n"))
    }

    /// Prints styled text, whatever the format.
    pub fn page(&self, write: impl FnOnce(&mut Page)) -> Result<(), Failure> {
        let text = Page::render(write);
        ignore_closed_pipe(anstream::stdout().write_all(text.as_bytes()))
    }

    /// Prints a file's text byte for byte, except at a terminal, which would act on its control characters.
    pub fn raw(&self, text: &str) -> Result<(), Failure> {
        let mut stdout = io::stdout();
        if stdout.is_terminal() {
            return self.page(|page| page.lines(PLAIN, text.lines()));
        }
        ignore_closed_pipe(stdout.write_all(text.as_bytes()))?;
        ignore_closed_pipe(stdout.flush())
    }

    /// Tells the user something that is not part of the result.
    pub fn progress(&self, text: impl ToString) {
        print_to_stderr(|page| page.line(DIM, text.to_string()));
    }

    /// A writer for a long result that is printed piece by piece.
    pub fn stream(&self) -> impl Write + '_ {
        RawWriter(self)
    }

    /// Whether there is a person at a terminal to ask.
    pub fn can_ask(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal() && self.format == Format::Text
    }

    /// Asks the person at the terminal. With nobody there, it fails and names the `flag` that answers in advance.
    pub fn prompt(&self, question: &str, flag: &str) -> Result<String, Failure> {
        // Text that a script happens to pipe in must not count as the owner's yes.
        if !self.can_ask() {
            return Err(Failure::bad_argument(format!(
                "nothing was changed, as there is no terminal to ask at: add {flag} to go ahead"
            )));
        }
        write!(io::stderr(), "{question} ")?;
        match io::stdin().lines().next() {
            Some(line) => Ok(line?),
            None => Ok(String::new()),
        }
    }

    /// Asks a question to which anything but "y" or "yes" is a no.
    pub fn confirm(&self, question: &str) -> Result<bool, Failure> {
        let answer = self.prompt(&format!("{question} [y/N]"), "--yes")?;
        let answer = answer.trim().to_lowercase();
        Ok(answer == "y" || answer == "yes")
    }

    /// Reports a failure on standard error, and also on standard output if JSON was asked for.
    pub fn fail(&self, Failure(error): &Failure) -> Exit {
        if self.format == Format::Json {
            // If this cannot be printed, the line below still tells the first failure.
            let _ = self.json(&error.to_json());
        }
        print_to_stderr(|page| page.put(BAD, "error: ").line(PLAIN, error));
        Exit::CouldNotRun
    }
}

/// Prints a JSON object whose first key is a list that is too long to hold.
pub struct JsonList<'a> {
    ui: &'a Ui,
    key: &'static str,
    is_begun: bool,
}

impl<'a> JsonList<'a> {
    pub fn new(ui: &'a Ui, key: &'static str) -> Self {
        Self {
            ui,
            key,
            is_begun: false,
        }
    }

    /// Nothing is printed before the first item, so that an early failure is the only JSON.
    pub fn extend<T: Serialize>(&mut self, items: &[T]) -> Result<(), Failure> {
        let mut text = String::new();
        for item in items {
            if std::mem::replace(&mut self.is_begun, true) {
                text.push_str(",\n    ");
            } else {
                text += &format!("{{\n  \"{}\": [\n    ", self.key);
            }
            let json = serde_json::to_string_pretty(item).map_err(Failure::unavailable)?;
            text += &json.replace('\n', "\n    ");
        }
        self.ui.raw(&text)
    }

    /// `rest` are the object's other keys, with their values.
    pub fn finish(self, rest: &[(&str, Value)]) -> Result<(), Failure> {
        let mut text = if self.is_begun {
            "\n  ]".into()
        } else {
            format!("{{\n  \"{}\": []", self.key)
        };
        for (key, value) in rest {
            text += &format!(
                ",\n  \"{key}\": {}",
                format!("{value:#}").replace('\n', "\n  ")
            );
        }
        self.ui.raw(&(text + "\n}\n"))
    }
}

/// Passes all that is written to [`Ui::raw`].
struct RawWriter<'a>(&'a Ui);

impl Write for RawWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.raw(&String::from_utf8_lossy(bytes)) {
            Ok(()) => Ok(bytes.len()),
            Err(Failure(error)) => Err(io::Error::other(error)),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn print_to_stderr(write: impl FnOnce(&mut Page)) {
    // There is nowhere left to report a failure of standard error.
    let _ = anstream::stderr().write_all(Page::render(write).as_bytes());
}

/// A reader that has seen enough, such as `head`, is no failure and must not change the exit code.
fn ignore_closed_pipe(result: io::Result<()>) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::unavailable(
            format!("cannot print the result: {error}"),
        )),
        _ => Ok(()),
    }
}
