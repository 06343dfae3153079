//! Reads keys and the terminal's other events, on a thread that can be stopped and waited for.
//!
//! Crossterm's own stream cannot be waited for, so it could still take keys from an editor that we had started.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use crossterm::event::{self, Event};
use tokio::sync::mpsc::UnboundedSender;

/// How often the thread looks whether it is to stop. A key wakes it at once.
const BETWEEN_LOOKS: Duration = Duration::from_millis(80);

type Events = UnboundedSender<io::Result<Event>>;

/// The reading thread. It also ends once nobody receives its events.
pub struct KeyReader {
    is_stopping: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl KeyReader {
    pub fn start(events: Events) -> io::Result<Self> {
        let is_stopping = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_stopping);
        let thread = std::thread::Builder::new().spawn(move || {
            if let Err(error) = read_until_stopped(&flag, &events) {
                let _ = events.send(Err(error));
            }
        })?;
        Ok(Self {
            is_stopping,
            thread,
        })
    }

    /// Returns once the thread has let go of the keyboard.
    pub fn stop(self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        // A thread that panicked reads no more either.
        let _ = self.thread.join();
    }
}

fn read_until_stopped(is_stopping: &AtomicBool, events: &Events) -> io::Result<()> {
    while !is_stopping.load(Ordering::Relaxed) && !events.is_closed() {
        if event::poll(BETWEEN_LOOKS)? {
            let _ = events.send(Ok(event::read()?));
        }
    }
    Ok(())
}
