//! A host that is connected twice runs two hooks for one call: twins. The first to lock the call's file asks the gate
//! and leaves the entry there, so that the owner is asked once and a spend counts once.
//!
//! INVARIANT: an entry goes only to a hook with the very same payload, and never to a second real call. Whatever goes
//! wrong here, the hook asks the gate itself.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::GateError;
use crate::platform::project::{Home, Tree};
use crate::platform::system;
use crate::records::Entry;
use crate::rules::policy::Fingerprint;

/// How long an entry waits for a twin that the host runs after the first.
const KEPT_FOR: Duration = Duration::from_secs(60);

/// How a call reached us: what tells a twin from a second call with the same text.
pub struct Delivery<'a> {
    /// The host's whole message, or what is the same in each twin's.
    pub payload: Cow<'a, str>,
    /// Whose settings ran this hook, for a host that runs another's as well. Twins then never share a route.
    pub route: Option<&'static str>,
    pub session_id: Option<&'a str>,
    /// The host's id for the call, if it gives one.
    pub call_id: Option<&'a str>,
    pub has_timestamp: bool,
    /// How many of our hooks the host may run for a call in that working tree. It reads the host's settings.
    pub count_hooks: Box<dyn Fn(&Tree) -> usize + 'a>,
}

impl Delivery<'_> {
    /// Once the call has run, no twin is to come: the host merged two identical lines, or skipped one.
    pub(super) fn forget(&self, home: &Home) {
        if let Some(path) = self.path_by_id(home) {
            let _ = fs::remove_file(path);
        }
    }

    fn path_by_id(&self, home: &Home) -> Option<PathBuf> {
        if self.route.is_some() {
            return Some(folder(home).join(Fingerprint::of(&self.payload).to_string()));
        }
        let name = serde_json::json!([self.session_id, self.call_id?]);
        Some(folder(home).join(Fingerprint::of(&name.to_string()).to_string()))
    }
}

/// The entry that a twin got, or else the one that `ask_gate` gives.
pub(super) fn once_per_call(
    delivery: Option<&Delivery<'_>>,
    tree: &Tree,
    home: &Home,
    ask_gate: impl FnOnce() -> Result<Entry, GateError>,
) -> Result<Entry, GateError> {
    let Some(mut lock) = delivery.and_then(|delivery| CallLock::take(delivery, tree, home)) else {
        return ask_gate();
    };
    if let Some(entry) = lock.take_twins_entry() {
        tracing::debug!(id = %entry.id, "another hook brought the same call, so its outcome stands");
        return Ok(entry);
    }
    let shared = SharedEntry {
        payload: lock.payload.clone(),
        entry: ask_gate()?,
        twins_left: lock.twins,
        route: lock.route.map(String::from),
    };
    // If this fails, a twin asks for itself.
    let _ = lock.write(&shared);
    Ok(shared.entry)
}

#[derive(Serialize, Deserialize)]
struct SharedEntry {
    /// A fingerprint of the whole payload, since a model's provider may give several calls one id.
    payload: String,
    entry: Entry,
    /// How many twins have yet to come for it.
    twins_left: usize,
    #[serde(default)]
    route: Option<String>,
}

/// The lock on one call's file, held until this is dropped.
struct CallLock {
    path: PathBuf,
    file: File,
    payload: String,
    has_id: bool,
    route: Option<&'static str>,
    twins: usize,
}

impl CallLock {
    /// Waits while a twin holds it. None if the call cannot have a twin, or the file cannot be had.
    fn take(delivery: &Delivery<'_>, tree: &Tree, home: &Home) -> Option<Self> {
        let payload = Fingerprint::of(&delivery.payload).to_string();
        let twins = (delivery.count_hooks)(tree).saturating_sub(1);
        let path = match delivery.path_by_id(home) {
            Some(path) => path,
            // Gemini CLI gives no id, but stamps each call with its time. Two calls can share a millisecond, so only
            // the settings can tell that a hook with the same payload is a twin.
            None if delivery.has_timestamp && twins > 0 => folder(home).join(&payload),
            None => return None,
        };
        system::create_private_folder(&folder(home)).ok()?;
        remove_leftovers(&folder(home));
        let file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)
            .ok()?;
        file.lock().ok()?;
        Some(Self {
            path,
            file,
            payload,
            has_id: delivery.call_id.is_some(),
            route: delivery.route,
            twins,
        })
    }

    fn take_twins_entry(&mut self) -> Option<Entry> {
        let mut shared = self.read()?;
        if !self.is_for_this_hook(&shared) {
            return None;
        }
        shared.twins_left = shared.twins_left.saturating_sub(1);
        // A use that is not written down could be made again.
        self.write(&shared).ok()?;
        Some(shared.entry)
    }

    /// With none left to come, the file has no name any more: only a hook that ran beside the first still reads it.
    /// Its id proves it a twin, even from settings that we do not count, such as an administrator's.
    fn is_for_this_hook(&self, shared: &SharedEntry) -> bool {
        // The same call by the same route is a second real call.
        let is_repeat = self.route.is_some() && self.route == shared.route.as_deref();
        shared.payload == self.payload
            && !is_repeat
            && (shared.twins_left > 0 || self.has_id)
            && !is_old(&self.file)
    }

    fn read(&mut self) -> Option<SharedEntry> {
        let mut text = String::new();
        self.file.rewind().ok()?;
        self.file.read_to_string(&mut text).ok()?;
        serde_json::from_str(&text).ok()
    }

    fn write(&mut self, shared: &SharedEntry) -> io::Result<()> {
        self.file.set_len(0)?;
        if shared.twins_left == 0
            && let Err(error) = fs::remove_file(&self.path)
            && error.kind() != io::ErrorKind::NotFound
        {
            return Err(error);
        }
        self.file.write_all(&serde_json::to_vec(shared)?)
    }
}

/// The tagger knows this name: an agent may no more write there than to the store.
fn folder(home: &Home) -> PathBuf {
    home.store().with_extension("db-calls")
}

/// A file that is locked belongs to a hook that still waits for the owner.
fn remove_leftovers(folder: &Path) {
    let Ok(entries) = fs::read_dir(folder) else {
        return;
    };
    for entry in entries.flatten() {
        if let Ok(file) = File::open(entry.path())
            && is_old(&file)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_old(file: &File) -> bool {
    let Ok(written) = file.metadata().and_then(|metadata| metadata.modified()) else {
        return true;
    };
    !written.elapsed().is_ok_and(|age| age < KEPT_FOR)
}
