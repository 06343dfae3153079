//! The one seam for what differs between operating systems.

pub use imp::*;

#[cfg(unix)]
mod imp {
    use std::fs::{DirBuilder, File};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
    use std::path::Path;

    use rustix::process::{Pid, Signal, kill_current_process_group, test_kill_process};
    use tokio::signal::unix::{SignalKind, signal};

    /// The shell that runs an owner's command line, and its flag for one.
    pub const SHELL: [&str; 2] = ["sh", "-c"];

    pub fn create_private_folder(path: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)
    }

    pub fn open_private_file(path: &Path) -> io::Result<File> {
        File::options().create(true).append(true).mode(0o600).open(path)
    }

    pub fn is_executable(path: &Path) -> bool {
        use std::os::unix::fs::PermissionsExt;
        path.metadata().is_ok_and(|about| about.is_file() && about.permissions().mode() & 0o111 != 0)
    }

    pub fn is_running(process: u32) -> bool {
        let pid = process.try_into().ok().and_then(Pid::from_raw);
        pid.is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
    }

    /// Returns once the shell has resumed us.
    pub fn suspend() -> io::Result<()> {
        Ok(kill_current_process_group(Signal::TSTP)?)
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

    pub const SHELL: [&str; 2] = ["cmd", "/C"];

    pub fn create_private_folder(path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(path)
    }

    pub fn open_private_file(path: &Path) -> io::Result<File> {
        File::options().create(true).read(true).append(true).open(path)
    }

    pub fn is_executable(path: &Path) -> bool {
        path.is_file() || path.with_extension("exe").is_file()
    }

    /// Only the label "gone" rests on this, so not knowing is harmless.
    pub fn is_running(_: u32) -> bool {
        true
    }

    pub fn suspend() -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
        Ok(async { drop(tokio::signal::ctrl_c().await) })
    }
}
