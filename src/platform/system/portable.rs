//! The same functions as in `unix.rs`, for other systems, with the standard library alone.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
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

pub fn open_plain_file(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// All that is known of a mode here is whether the file may be written.
pub fn mode_of(metadata: &Metadata) -> u32 {
    if metadata.permissions().readonly() {
        0o555
    } else {
        0o755
    }
}

pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    file.set_permissions(permissions)
}

/// Folders have no mode here.
pub fn set_folder_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

pub fn create_symlink(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn path_to_bytes(path: &Path) -> Vec<u8> {
    path.to_string_lossy().as_bytes().into()
}

pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    String::from_utf8_lossy(&bytes).into_owned().into()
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
    std::thread::Builder::new().spawn(move || {
        std::thread::sleep(time);
        std::process::exit(code)
    })?;
    Ok(())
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

/// A host here ends its hook with no signal that could be caught, so the flag is never set.
pub fn catch_interrupts() -> io::Result<Arc<AtomicBool>> {
    Ok(Arc::default())
}

pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

/// Only the child itself can be ended here.
pub fn end_group(child: &mut Child) {
    let _ = child.kill();
    let _ = child.wait();
}

/// There is no such limit here.
pub fn allow_many_open_files() {}
