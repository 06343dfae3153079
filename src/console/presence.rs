//! Shows the gate that a console is open, so that asks wait for it.

use std::fs::File;
use std::io;

use crate::platform::project::Home;
use crate::platform::system::FileId;

pub struct Presence {
    home: Home,
    lock: File,
}

impl Presence {
    pub fn announce(home: &Home) -> io::Result<Self> {
        Ok(Self {
            lock: home.hold_console_lock()?,
            home: home.clone(),
        })
    }

    /// Takes the lock again if its file was deleted or replaced, since no hook can see the old one. True if it did.
    pub fn renew(&mut self) -> bool {
        let held = self
            .lock
            .metadata()
            .ok()
            .map(|metadata| FileId::of(&metadata));
        // A folder without a store may be midway through its removal, which a new file in it would stop.
        if held == FileId::at(&self.home.console_lock()) || !self.home.store().exists() {
            return false;
        }
        let Ok(lock) = self.home.hold_console_lock() else {
            return false;
        };
        self.lock = lock;
        true
    }
}
