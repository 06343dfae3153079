//! When to look at the store and the files: often just after the store was touched, and seldom otherwise.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use crate::platform::system::FileId;

const OFTEN: Duration = Duration::from_millis(20);
/// Still enough for a countdown, and for a write that nothing told us of.
const SELDOM: Duration = Duration::from_millis(260);
/// A write shows only once it is committed, some time after the file is touched.
const ALERT_FOR: Duration = Duration::from_millis(200);

pub struct Pulse {
    folder: PathBuf,
    /// A watch follows the folder that it began on, and not its name.
    watched: Option<FileId>,
    touched: Arc<Notify>,
    /// None where the system has no watch to spare. Then it always looks often.
    watcher: Option<RecommendedWatcher>,
    next: Instant,
    alert_until: Instant,
}

impl Pulse {
    pub fn watching(folder: &Path) -> Self {
        let watched = FileId::at(folder);
        let touched = Arc::new(Notify::new());
        let ring = touched.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                ring.notify_one();
            }
        });
        let watcher = watcher.and_then(|mut watcher| {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
            Ok(watcher)
        });
        Self {
            folder: folder.into(),
            watched,
            touched,
            watcher: watcher.ok(),
            next: Instant::now(),
            alert_until: Instant::now(),
        }
    }

    /// Starts a new watch. A folder that was made anew needs one, and its id does not always show that.
    pub fn watch_again(&mut self) {
        *self = Self::watching(&self.folder);
    }

    /// Waits until the next look is due. The future can be dropped and made again without losing a beat.
    pub async fn beat(&mut self) {
        if FileId::at(&self.folder) != self.watched {
            self.watch_again();
        }
        let is_alert = self.next < self.alert_until + OFTEN;
        tokio::select! {
            () = sleep_until(self.next) => {}
            () = self.touched.notified(), if !is_alert => self.alert_until = Instant::now() + ALERT_FOR,
        }
        let now = Instant::now();
        let interval = if now < self.alert_until || self.watcher.is_none() {
            OFTEN
        } else {
            SELDOM
        };
        self.next = now + interval;
    }
}
