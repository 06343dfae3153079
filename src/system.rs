//! The one seam for what differs between operating systems.

pub use imp::*;

#[cfg(unix)]
mod imp {
    use std::fs::{DirBuilder, File};
    use std::io;
    use std::os::fd::AsFd;
    use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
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
        File::options().create(true).append(true).mode(0o600).open(path)
    }

    /// Whether it is a real folder, closed to all but the user who owns `other`.
    pub fn is_private_to_owner_of(folder: &Path, other: &Path) -> bool {
        use std::os::unix::fs::MetadataExt;
        let (Ok(folder), Ok(other)) = (folder.symlink_metadata(), other.metadata()) else { return false };
        folder.is_dir() && folder.uid() == other.uid() && folder.mode() & 0o077 == 0
    }

    pub fn is_executable(path: &Path) -> bool {
        use std::os::unix::fs::PermissionsExt;
        path.metadata().is_ok_and(|about| about.is_file() && about.permissions().mode() & 0o111 != 0)
    }

    pub fn is_running(process: u32) -> bool {
        let pid = process.try_into().ok().filter(|pid| *pid > 0).map(Pid::from_raw);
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
        Ok(poll(&mut [PollFd::new(io::stdin().as_fd(), PollFlags::POLLIN)], timeout)? > 0)
    }

    /// Returns once the shell has resumed us.
    pub fn suspend() -> io::Result<()> {
        Ok(kill(Pid::from_raw(0), Signal::SIGTSTP)?)
    }

    /// Listens at once, so that no signal is missed before the future is first polled.
    pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
        let (mut interrupt, mut terminate, mut hangup) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
        Ok(async move {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, _ = hangup.recv() => {} }
        })
    }
}

#[cfg(not(unix))]
mod imp {
    use std::fs::File;
    use std::io;
    use std::path::Path;
    use std::time::Duration;

    pub const SHELL: [&str; 2] = ["cmd", "/C"];

    pub fn create_private_folder(path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(path)
    }

    pub fn open_private_file(path: &Path) -> io::Result<File> {
        File::options().create(true).read(true).append(true).open(path)
    }

    /// Each user has a temporary folder of their own.
    pub fn is_private_to_owner_of(folder: &Path, _: &Path) -> bool {
        folder.is_dir()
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
