//! The operating system's part on Linux and macOS.

use std::fs::{DirBuilder, File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::resource::{Resource, getrlimit, rlim_t, setrlimit};
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, alarm};
use tokio::signal::unix::{SignalKind, signal};

/// The shell that runs an owner's command line, and its flag for one.
pub const SHELL: [&str; 2] = ["sh", "-c"];

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Opens a file that only the user can read, for appending.
pub fn open_private_file(path: &Path) -> io::Result<File> {
    File::options()
        .create(true)
        .append(true)
        .mode(0o600)
        .open(path)
}

/// Whether it is a real folder, closed to all but the user who owns `other`.
pub fn is_private_to_owner_of(folder: &Path, other: &Path) -> bool {
    let (Ok(folder), Ok(other)) = (folder.symlink_metadata(), other.metadata()) else {
        return false;
    };
    folder.is_dir() && folder.uid() == other.uid() && folder.mode() & 0o077 == 0
}

/// Opens a file that only the user can read, to be read and rewritten in place.
pub fn open_private_record(path: &Path) -> io::Result<File> {
    File::options()
        .create(true)
        .truncate(false)
        .read(true)
        .write(true)
        .mode(0o600)
        .open(path)
}

/// Opens a plain file for reading. If a link or a named pipe has just taken its place, this neither follows nor waits.
pub fn open_plain_file(path: &Path) -> io::Result<File> {
    let file = File::options()
        .read(true)
        .custom_flags(nix::libc::O_NOFOLLOW | nix::libc::O_NONBLOCK)
        .open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    Ok(file)
}

/// The permission bits.
pub fn mode_of(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

/// Creates a file that only the user can read. It fails if anything is at the path, even a link.
pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::options()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path)
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(PermissionsExt::from_mode(mode))
}

/// Fails if a link has taken the folder's place.
pub fn set_folder_mode(path: &Path, mode: u32) -> io::Result<()> {
    let folder = File::options()
        .read(true)
        .custom_flags(nix::libc::O_NOFOLLOW | nix::libc::O_DIRECTORY)
        .open(path)?;
    set_mode(&folder, mode)
}

pub fn create_symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn path_to_bytes(path: &Path) -> Vec<u8> {
    path.as_os_str().as_bytes().into()
}

pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    std::ffi::OsString::from_vec(bytes).into()
}

impl super::FileId {
    pub fn of(metadata: &Metadata) -> Self {
        Self(metadata.dev(), metadata.ino())
    }
}

/// When the file last changed, in seconds and nanoseconds. Unlike the time of modification, a copy cannot set it back.
pub fn changed_at(metadata: &Metadata) -> (i64, i64) {
    (metadata.ctime(), metadata.ctime_nsec())
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}

/// Whether a process with that id exists, even if it is another user's.
pub fn is_running(process: u32) -> bool {
    match i32::try_from(process) {
        // To `kill`, 0 means our own process group.
        Ok(pid) if pid > 0 => kill(Pid::from_raw(pid), None) != Err(nix::Error::ESRCH),
        _ => false,
    }
}

/// Ends the process with that code after that time, whatever it is doing by then. It uses an alarm, because a thread
/// would cost a hook call a tenth more.
pub fn exit_after(time: Duration, code: i32) -> io::Result<()> {
    signal_hook::flag::register_conditional_shutdown(
        Signal::SIGALRM as i32,
        code,
        Arc::new(true.into()),
    )?;
    alarm::set(time.as_secs().try_into().unwrap_or(u32::MAX).max(1));
    Ok(())
}

/// From now on, a signal to stop only sets the flag that this returns.
pub fn catch_interrupts() -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [Signal::SIGTERM, Signal::SIGINT] {
        signal_hook::flag::register(signal as i32, Arc::clone(&flag))?;
    }
    Ok(flag)
}

/// Whether standard input has more, or ends, within that time.
pub fn has_input_within(time: Duration) -> io::Result<bool> {
    let timeout = PollTimeout::try_from(time).unwrap_or(PollTimeout::MAX);
    Ok(poll(
        &mut [PollFd::new(io::stdin().as_fd(), PollFlags::POLLIN)],
        timeout,
    )? > 0)
}

/// Stops the process as Ctrl-Z does, and returns once the shell has resumed it.
pub fn suspend() -> io::Result<()> {
    Ok(kill(Pid::from_raw(0), Signal::SIGTSTP)?)
}

/// Returns a future that ends when the process is told to stop. It listens at once, so that no signal is missed
/// before it is first polled.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

/// Starts a program in a process group of its own, so that [`end_group`] reaches all that it starts.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// Ends a child of [`spawn_group`], with whatever it left running.
pub fn end_group(child: &mut Child) {
    if let Ok(group) = i32::try_from(child.id()) {
        let _ = nix::sys::signal::killpg(Pid::from_raw(group), Signal::SIGKILL);
    }
    let _ = child.wait();
}

/// The usual limit of 1,024 is lower than the number of agents that may wait. If it cannot be raised, it stays.
pub fn allow_many_open_files() {
    // macOS refuses a limit over this, whatever it says that the most is.
    const ENOUGH: rlim_t = 10_240;
    if let Ok((now, most)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, most.min(ENOUGH).max(now), most);
    }
}
