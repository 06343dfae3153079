//! The one seam for what differs between operating systems.

use std::io;
use std::path::Path;

pub use imp::*;

/// Tells a file from another that later takes its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct FileId(u64, u64);

impl FileId {
    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|metadata| Self::of(&metadata))
    }
}

/// Whether there is truly nothing at the path.
///
/// A symbolic link that leads nowhere, at the file or at a folder on the way, is an error. It stands for something
/// that should be there, such as a file on a disk that is not mounted.
pub fn is_absent(path: &Path) -> io::Result<bool> {
    for place in path.ancestors() {
        match place.symlink_metadata() {
            Ok(metadata) if metadata.is_symlink() => {
                return follow_link(place).map(|()| place != path);
            }
            Ok(_) => return Ok(place != path),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(true)
}

/// Unlike `Path::exists`, this counts what cannot be reached, so that whoever reads it next reports the cause.
pub fn is_present(path: &Path) -> bool {
    !is_absent(path).unwrap_or(false)
}

fn follow_link(link: &Path) -> io::Result<()> {
    match link.metadata() {
        Ok(_) => Ok(()),
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            Err(io::Error::other(format!(
                "{} is a symbolic link to {}, which does not exist: put that back, or remove the link",
                link.display(),
                link.read_link()?.display()
            )))
        }
        Err(error) => Err(error),
    }
}

#[cfg(unix)]
mod imp {
    use std::fs::{DirBuilder, File, Metadata};
    use std::io;
    use std::os::fd::AsFd;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
    use std::path::Path;
    use std::time::Duration;

    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
    use nix::sys::signal::{Signal, kill};
    use nix::unistd::{Pid, alarm};
    use tokio::signal::unix::{SignalKind, signal};

    /// The shell that runs an owner's command line, and its flag for one.
    pub const SHELL: [&str; 2] = ["sh", "-c"];

    pub fn create_private_folder(path: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)
    }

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

    /// For a file that is read, and rewritten in place.
    pub fn open_private_record(path: &Path) -> io::Result<File> {
        File::options()
            .create(true)
            .truncate(false)
            .read(true)
            .write(true)
            .mode(0o600)
            .open(path)
    }

    impl super::FileId {
        pub fn of(metadata: &Metadata) -> Self {
            Self(metadata.dev(), metadata.ino())
        }
    }

    /// Seconds and nanoseconds. Unlike the time of modification, a copy cannot set it back.
    pub fn changed_at(metadata: &Metadata) -> (i64, i64) {
        (metadata.ctime(), metadata.ctime_nsec())
    }

    pub fn is_executable(path: &Path) -> bool {
        use std::os::unix::fs::PermissionsExt;
        path.metadata()
            .is_ok_and(|about| about.is_file() && about.permissions().mode() & 0o111 != 0)
    }

    pub fn is_running(process: u32) -> bool {
        let pid = process
            .try_into()
            .ok()
            .filter(|pid| *pid > 0)
            .map(Pid::from_raw);
        pid.is_some_and(|pid| kill(pid, None) != Err(nix::Error::ESRCH))
    }

    /// Whatever the process is doing by then. A thread that watched would cost a hook call a tenth more.
    pub fn exit_after(time: Duration, code: i32) -> io::Result<()> {
        signal_hook::flag::register_conditional_shutdown(
            Signal::SIGALRM as i32,
            code,
            std::sync::Arc::new(true.into()),
        )?;
        alarm::set(time.as_secs().try_into().unwrap_or(u32::MAX).max(1));
        Ok(())
    }

    /// Whether standard input has more, or ends, within that time.
    pub fn has_input_within(time: Duration) -> io::Result<bool> {
        let timeout = PollTimeout::try_from(time).unwrap_or(PollTimeout::MAX);
        Ok(poll(
            &mut [PollFd::new(io::stdin().as_fd(), PollFlags::POLLIN)],
            timeout,
        )? > 0)
    }

    /// Returns once the shell has resumed us.
    pub fn suspend() -> io::Result<()> {
        Ok(kill(Pid::from_raw(0), Signal::SIGTSTP)?)
    }

    /// Listens at once, so that no signal is missed before the future is first polled.
    pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
        let (mut interrupt, mut terminate, mut hangup) = (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
            signal(SignalKind::hangup())?,
        );
        Ok(async move {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, _ = hangup.recv() => {} }
        })
    }
}

#[cfg(not(unix))]
mod imp {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;
    use std::time::{Duration, SystemTime};

    pub const SHELL: [&str; 2] = ["cmd", "/C"];

    pub fn create_private_folder(path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(path)
    }

    pub fn open_private_file(path: &Path) -> io::Result<File> {
        File::options()
            .create(true)
            .read(true)
            .append(true)
            .open(path)
    }

    /// Each user has a temporary folder of their own.
    pub fn is_private_to_owner_of(folder: &Path, _: &Path) -> bool {
        folder.is_dir()
    }

    pub fn open_private_record(path: &Path) -> io::Result<File> {
        File::options()
            .create(true)
            .truncate(false)
            .read(true)
            .write(true)
            .open(path)
    }

    impl super::FileId {
        pub fn of(metadata: &Metadata) -> Self {
            let created = since_1970(metadata.created());
            Self(created.as_secs(), created.subsec_nanos().into())
        }
    }

    pub fn changed_at(metadata: &Metadata) -> (i64, i64) {
        let modified = since_1970(metadata.modified());
        (
            modified.as_secs().cast_signed(),
            modified.subsec_nanos().into(),
        )
    }

    fn since_1970(time: io::Result<SystemTime>) -> Duration {
        time.ok()
            .and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok())
            .unwrap_or_default()
    }

    pub fn is_executable(path: &Path) -> bool {
        path.is_file() || path.with_extension("exe").is_file()
    }

    /// Only the label "gone" rests on this, so not knowing is harmless.
    pub fn is_running(_: u32) -> bool {
        true
    }

    pub fn exit_after(time: Duration, code: i32) -> io::Result<()> {
        let watch = move || {
            std::thread::sleep(time);
            std::process::exit(code)
        };
        std::thread::Builder::new().spawn(watch).map(drop)
    }

    pub fn has_input_within(_: Duration) -> io::Result<bool> {
        Ok(true)
    }

    pub fn suspend() -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
        Ok(async { drop(tokio::signal::ctrl_c().await) })
    }
}
