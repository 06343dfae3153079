//! The terminal UI: `key → Command → view.update → Intent → App → Effect`, and a draw that only reads.

mod app;
mod command;
mod intent;
mod key_reader;
mod keymap;
mod model;
mod offscreen;
mod overlays;
mod panes;
mod presence;
mod pulse;
mod terminal;
mod theme;
mod view;
mod widgets;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ratatui::layout::Size;
use tokio::sync::mpsc;

use app::{App, Effect, Finished, JobError, Work};
use key_reader::KeyReader;
pub use offscreen::pictures;
pub use panes::Pane;
use presence::Presence;
use pulse::Pulse;
use terminal::Terminal;

use crate::demo::Demo;
use crate::platform::project::{Home, RulesFile};
use crate::platform::system;
use crate::services::owner::OwnerError;

/// The size of the pictures in the manual, in cells.
pub const PICTURE_SIZE: Size = Size::new(112, 32);

#[derive(Debug, Clone)]
pub struct Options {
    pub home: Home,
    pub file: RulesFile,
    pub pane: Option<Pane>,
    pub theme: Option<String>,
    /// In the demo, the folder that holds all of it.
    pub demo: Option<PathBuf>,
}

impl Options {
    pub fn of_demo(demo: &Demo) -> Self {
        Self {
            home: demo.home.clone(),
            file: demo.file.clone(),
            pane: None,
            theme: None,
            demo: Some(demo.root.clone()),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ConsoleError {
    #[error(transparent)]
    Owner(#[from] OwnerError),
    #[error("the terminal failed: {0}")]
    Terminal(#[from] io::Error),
    #[error("the draft could not be kept anywhere, so it is printed above: copy it from there")]
    DraftNotKept,
}

/// Turns any error into a refusal with the same message.
fn refused(error: impl ToString) -> OwnerError {
    OwnerError::Refused(error.to_string())
}

/// Runs the console until the owner quits.
pub fn open(options: Options) -> Result<(), ConsoleError> {
    let home = options.home.clone();
    let mut app = App::new(options)?;
    let mut presence = Presence::announce(&home)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let result = runtime.block_on(run(&mut app, &home.data, &mut presence));
    // A job may be deep in a model or a long query, and holds nothing that needs finishing.
    runtime.shutdown_timeout(Duration::from_millis(200));
    if let Some(draft) = app.unkept_draft() {
        terminal::print_draft(&draft)?;
        return Err(ConsoleError::DraftNotKept);
    }
    Ok(result?)
}

async fn run(app: &mut App, store_folder: &Path, presence: &mut Presence) -> io::Result<()> {
    let mut stop = std::pin::pin!(system::stop_signal()?);
    let mut terminal = Terminal::enter()?;
    let (event_sender, mut events) = mpsc::unbounded_channel();
    let mut key_reader = KeyReader::start(event_sender.clone())?;
    let (sender, mut finished) = mpsc::unbounded_channel();
    let mut pulse = Pulse::watching(store_folder);
    loop {
        if app.needs_drawing() {
            terminal.draw(|screen| app.draw(screen))?;
        }
        for effect in app.effects() {
            match effect {
                Effect::Quit => return Ok(()),
                Effect::Signal(signal) => terminal.signal(signal)?,
                Effect::Work(work) => {
                    spawn_job(work, sender.clone());
                }
                Effect::StepAside(aside) => {
                    // The reader would go on taking keys from whoever has the terminal next.
                    key_reader.stop();
                    let result = terminal.step_aside(&aside)?;
                    key_reader = KeyReader::start(event_sender.clone())?;
                    app.come_back(aside, result);
                }
            }
        }
        if app.needs_drawing() {
            continue;
        }
        tokio::select! {
            Some(event) = events.recv() => app.handle(event?),
            Some(outcome) = finished.recv() => app.finish(outcome),
            () = pulse.beat() => {
                if presence.renew() {
                    pulse.watch_again();
                }
                app.poll();
            }
            () = &mut stop => return Ok(()),
        }
    }
}

/// Runs the work on a thread of its own. A job that panics is reported as failed.
fn spawn_job(work: Work, sender: mpsc::UnboundedSender<Finished>) {
    let job = work.job.clone();
    let running = tokio::task::spawn_blocking(move || work.run());
    tokio::spawn(async move {
        let finished = match running.await {
            Ok(finished) => finished,
            Err(error) => Finished {
                job,
                result: Err(JobError::Panicked(error)),
            },
        };
        sender.send(finished)
    });
}
