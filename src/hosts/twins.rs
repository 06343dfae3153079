//! A host that is connected twice runs two hooks for one call: twins. The first to lock the call's file asks the gate
//! and leaves the reply there, so that the owner is asked once and a spend counts once.
//!
//! INVARIANT: a reply goes only to a hook with the very same payload, and never to a second real call. Whatever goes
//! wrong here, the hook asks the gate itself.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::payload::Payload;
use super::settings::hooks_in;
use super::{Host, Reply};
use crate::platform::project::{Home, Tree};
use crate::platform::system;
use crate::rules::policy::Fingerprint;

/// How long a reply waits for a twin that the host runs after the first.
const KEPT_FOR: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct SharedReply {
    /// A fingerprint of the whole payload, since a model's provider may give several calls one id.
    payload: String,
    reply: Option<Reply>,
    /// How many twins have yet to come for it.
    twins_left: usize,
}

/// The lock on one call's file, held until this is dropped.
pub(super) struct CallLock {
    path: PathBuf,
    file: File,
    payload: String,
    has_id: bool,
    twins: usize,
}

impl CallLock {
    /// Waits while a twin holds it. None if the call cannot have a twin, or the file cannot be had.
    pub fn take(
        host: Host,
        payload: &Payload,
        text: &str,
        tree: &Tree,
        home: &Home,
    ) -> Option<Self> {
        let fingerprint = Fingerprint::of(text).to_string();
        let twins = count_hooks(host, payload, tree).saturating_sub(1);
        let path = match path_by_id(payload, home) {
            Some(path) => path,
            // Gemini CLI gives no id, but stamps each call with its time. Two calls can share a millisecond, so only
            // the settings can tell that a hook with the same payload is a twin.
            None if payload.timestamp.is_some() && twins > 0 => folder(home).join(&fingerprint),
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
            payload: fingerprint,
            has_id: payload.tool_use_id.is_some(),
            twins,
        })
    }

    /// The reply that a twin got, or else the one that `ask_gate` gives.
    pub fn reply<E>(
        mut self,
        ask_gate: impl FnOnce() -> Result<Option<Reply>, E>,
    ) -> Result<Option<Reply>, E> {
        if let Some(shared) = self.read()
            && self.is_for_this_hook(&shared)
        {
            let used = SharedReply {
                twins_left: shared.twins_left.saturating_sub(1),
                ..shared
            };
            // A use that is not written down could be made again.
            if self.write(&used).is_ok() {
                return Ok(used.reply);
            }
        }
        let shared = SharedReply {
            payload: self.payload.clone(),
            reply: ask_gate()?,
            twins_left: self.twins,
        };
        // If this fails, a twin asks for itself.
        let _ = self.write(&shared);
        Ok(shared.reply)
    }

    /// With none left to come, the file has no name any more: only a hook that ran beside the first still reads it.
    /// Its id proves it a twin, even from settings that we do not count, such as an administrator's.
    fn is_for_this_hook(&self, shared: &SharedReply) -> bool {
        shared.payload == self.payload
            && (shared.twins_left > 0 || self.has_id)
            && !is_old(&self.file)
    }

    fn read(&mut self) -> Option<SharedReply> {
        let mut text = String::new();
        self.file.rewind().ok()?;
        self.file.read_to_string(&mut text).ok()?;
        serde_json::from_str(&text).ok()
    }

    fn write(&mut self, shared: &SharedReply) -> io::Result<()> {
        self.file.set_len(0)?;
        if shared.twins_left == 0
            && let Err(why) = fs::remove_file(&self.path)
            && why.kind() != io::ErrorKind::NotFound
        {
            return Err(why);
        }
        self.file.write_all(&serde_json::to_vec(shared)?)
    }
}

/// Once the call has run, no twin is to come: the host merged two identical lines, or skipped one.
pub(super) fn forget(payload: &Payload, home: &Home) {
    if let Some(path) = path_by_id(payload, home) {
        let _ = fs::remove_file(path);
    }
}

/// The tagger knows this name: an agent may no more write there than to the store.
fn folder(home: &Home) -> PathBuf {
    home.store().with_extension("db-calls")
}

fn path_by_id(payload: &Payload, home: &Home) -> Option<PathBuf> {
    let name = serde_json::json!([payload.session_id, payload.tool_use_id.as_ref()?]);
    Some(folder(home).join(Fingerprint::of(&name.to_string()).to_string()))
}

/// How many of our hooks the host may run for a call.
fn count_hooks(host: Host, payload: &Payload, tree: &Tree) -> usize {
    let mut lines = Vec::new();
    for level in host.levels(tree) {
        for hook in hooks_in(&host.hooks_file(level), host) {
            // Gemini CLI runs identical lines once, and without an id a spare reply could reach another call.
            if payload.tool_use_id.is_some() || !lines.contains(&hook.line) {
                lines.push(hook.line);
            }
        }
    }
    lines.len()
}

/// A file that is locked belongs to a hook that still waits for the owner.
fn remove_leftovers(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if let Ok(file) = File::open(entry.path())
            && is_old(&file)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_old(file: &File) -> bool {
    let Ok(written) = file.metadata().and_then(|about| about.modified()) else {
        return true;
    };
    !written.elapsed().is_ok_and(|age| age < KEPT_FOR)
}
