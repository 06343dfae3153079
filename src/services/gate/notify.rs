//! Gives each new ask to the owner's `notify_command`. Whatever that command does, the ask stands.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::platform::system;
use crate::records::Entry;

/// A command that never reads its input must not hold the agent for longer.
const MAX_WAIT: Duration = Duration::from_secs(1);

pub(super) fn notify(command_line: &str, folder: &Path, entry: &Entry) {
    if let Err(error) = run(command_line, folder, entry) {
        tracing::warn!(%error, "cannot start notify_command");
    }
}

/// The ask goes in on standard input, so that no text of an agent's becomes part of a command line.
fn run(command_line: &str, folder: &Path, entry: &Entry) -> io::Result<()> {
    let [shell, flag] = system::SHELL;
    let mut child = Command::new(shell)
        .args([flag, command_line])
        .current_dir(folder)
        .stdin(Stdio::piped())
        // A host would take the command's output for the hook's answer.
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let json = serde_json::json!(entry).to_string();
    let (written, on_written) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        if let Some(mut input) = child.stdin.take() {
            let _ = writeln!(input, "{json}");
        }
        let _ = written.send(());
        let _ = child.wait();
    })?;
    // A hook may exit right after this, and the command would then get half of its input.
    let _ = on_written.recv_timeout(MAX_WAIT);
    Ok(())
}
