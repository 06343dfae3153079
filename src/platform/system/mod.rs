//! The one seam for what differs between operating systems.

#[cfg(not(unix))]
mod portable;
#[cfg(unix)]
mod unix;

use std::io;
use std::path::Path;

#[cfg(not(unix))]
pub use portable::*;
#[cfg(unix)]
pub use unix::*;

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
                check_link(place)?;
                return Ok(place != path);
            }
            Ok(_) => return Ok(place != path),
            Err(error) if is_not_found(&error) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(true)
}

/// Unlike `Path::exists`, this counts what cannot be reached, so that whoever reads it next reports the cause.
pub fn is_present(path: &Path) -> bool {
    !is_absent(path).unwrap_or(false)
}

/// Whether the error says that a path leads to nothing.
pub fn is_not_found(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

/// Fails, naming the target, if the link leads nowhere.
fn check_link(link: &Path) -> io::Result<()> {
    match link.metadata() {
        Ok(_) => Ok(()),
        Err(error) if is_not_found(&error) => Err(io::Error::other(format!(
            "{} is a symbolic link to {}, which does not exist: put that back, or remove the link",
            link.display(),
            link.read_link()?.display()
        ))),
        Err(error) => Err(error),
    }
}

/// Whether a program of that name is in one of the folders of `PATH`.
pub fn is_on_path(name: &str) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).any(|folder| is_executable(&folder.join(name)))
}
