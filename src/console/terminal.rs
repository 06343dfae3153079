//! The real terminal. One function restores it, for a quit, a panic, a signal, a suspend and the editor alike.

use std::io::{self, BufWriter, Stdout, Write};
use std::path::PathBuf;
use std::process::Command;

use crossterm::clipboard::CopyToClipboard;
use crossterm::cursor::Show;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::execute;
use crossterm::style::Print;
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, SetTitle, disable_raw_mode, enable_raw_mode,
};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use crate::base::visible;
use crate::platform::system;
use crate::rules::{Part, Sources};

const PUSH_TITLE: &str = "\x1b[22;0t";
const POP_TITLE: &str = "\x1b[23;0t";

/// Something to tell the terminal that is not part of a frame.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Signal {
    Title(String),
    Bell,
    Notify(String),
    Copy(String),
    Mouse(bool),
}

/// Who gets the terminal for a while.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Aside {
    /// Taking it straight back sets it up afresh.
    Nobody,
    Shell,
    Editor(PathBuf),
}

pub struct Terminal {
    screen: ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>,
}

impl Terminal {
    pub fn enter() -> io::Result<Self> {
        let report = std::panic::take_hook();
        let ui_thread = std::thread::current().id();
        // A job that panics is reported as a failed job, and the console goes on.
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().id() == ui_thread {
                restore();
                report(panic);
            }
        }));
        let screen = ratatui::Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(
            1 << 16,
            io::stdout(),
        )))?;
        // Made first, so that dropping it restores a terminal that was only partly claimed.
        let terminal = Self { screen };
        claim()?;
        Ok(terminal)
    }

    /// `draw` fills the screen and returns where the cursor goes, if anywhere.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Buffer) -> Option<Position>) -> io::Result<()> {
        self.screen.draw(|frame| {
            if let Some(cursor) = draw(frame.buffer_mut()) {
                frame.set_cursor_position(cursor);
            }
        })?;
        Ok(())
    }

    pub fn signal(&mut self, signal: Signal) -> io::Result<()> {
        let mut out = io::stdout();
        match signal {
            Signal::Title(title) => execute!(out, SetTitle(visible(&title))),
            Signal::Bell => execute!(out, Print('\x07')),
            Signal::Notify(text) if std::env::var_os("TMUX").is_some() => {
                execute!(
                    out,
                    Print(format!(
                        "\x1bPtmux;\x1b\x1b]9;alignment: {}\x07\x1b\\",
                        visible(&text)
                    ))
                )
            }
            // Starting with our name also keeps the text from reading as one of this sequence's numbered forms.
            Signal::Notify(text) => execute!(
                out,
                Print(format!("\x1b]9;alignment: {}\x1b\\", visible(&text)))
            ),
            Signal::Copy(text) => execute!(out, CopyToClipboard::to_clipboard_from(text)),
            Signal::Mouse(true) => execute!(out, EnableMouseCapture),
            Signal::Mouse(false) => execute!(out, DisableMouseCapture),
        }
    }

    /// The outer result is the terminal's, and the inner one that of whoever had it.
    pub fn step_aside(&mut self, aside: &Aside) -> io::Result<io::Result<()>> {
        restore();
        let result = match aside {
            Aside::Nobody => Ok(()),
            Aside::Shell => system::suspend(),
            Aside::Editor(path) => edit(path),
        };
        claim()?;
        // `clear` would ask the terminal where its cursor is, and not every terminal answers.
        let size = self.screen.size()?;
        self.screen.resize(size.into())?;
        Ok(result)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            restore();
        }
    }
}

/// The last resort for a draft that no disk takes: the terminal's scrollback.
pub fn print_draft(draft: &Sources) -> io::Result<()> {
    let mut out = io::stdout().lock();
    // The rules come last, where they are still on the screen.
    for part in Part::ALL.into_iter().rev() {
        if !draft.text(part).is_empty() {
            writeln!(out, "==> {} <==", part.path())?;
            for line in draft.text(part).lines() {
                writeln!(out, "{}", visible(line))?;
            }
            writeln!(out)?;
        }
    }
    Ok(())
}

fn claim() -> io::Result<()> {
    enable_raw_mode()?;
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        EnableBracketedPaste,
        Print(PUSH_TITLE)
    )
}

/// Each step is tried even if an earlier one fails, and there is nowhere left to report a failure.
fn restore() {
    let _ = execute!(
        io::stdout(),
        DisableMouseCapture,
        DisableBracketedPaste,
        Print(POP_TITLE),
        LeaveAlternateScreen,
        Show
    );
    let _ = disable_raw_mode();
    let _ = io::stdout().flush();
}

/// Opens the file in `$VISUAL` or `$EDITOR`.
/// The variable may hold arguments, so a shell reads it. The path never passes through one as text.
fn edit(path: &std::path::Path) -> io::Result<()> {
    let named = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|line| !line.trim().is_empty());
    let editor = named.unwrap_or_else(|| "vi".into());
    let status = Command::new(system::SHELL[0])
        .args([system::SHELL[1], &format!("{editor} \"$1\""), "editor"])
        .arg(path)
        .status()?;
    if !status.success() {
        return Err(io::Error::other(format!(
            "`{editor}` ended with {status}: set $EDITOR to one that works"
        )));
    }
    Ok(())
}
