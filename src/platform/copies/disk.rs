//! What is at a path or a ref now. Nothing here follows a path's last link, or opens a named pipe or a device.

use std::fs::Metadata;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest as _, Sha256};

use super::{CopyError, Result};
use crate::platform::project::git;
use crate::platform::system;
use crate::records::{ContentHash, PathState};

/// The most of a file that is in memory at once.
const CHUNK_BYTES: u64 = 1 << 20;

/// Describes what is at the path. It reads all of a file, to hash it.
pub fn state_at(path: &Path) -> Result<PathState> {
    let Some(metadata) = metadata_at(path)? else {
        return Ok(PathState::Absent);
    };
    let mode = system::mode_of(&metadata);
    if metadata.is_symlink() {
        let target = path
            .read_link()
            .map_err(|error| CopyError::from_read(path, error))?;
        return Ok(PathState::Symlink { target });
    }
    if metadata.is_dir() {
        return Ok(PathState::Folder { mode });
    }
    if !metadata.is_file() {
        return Ok(PathState::Special);
    }
    let hash = read_in_chunks(path, |_| Ok(()))?;
    Ok(PathState::File { mode, hash })
}

pub(super) fn metadata_at(path: &Path) -> Result<Option<Metadata>> {
    match path.symlink_metadata() {
        Ok(metadata) => Ok(Some(metadata)),
        Err(error) if system::is_not_found(&error) => Ok(None),
        Err(error) => Err(CopyError::from_read(path, error)),
    }
}

/// Hands each chunk of a plain file to `take`, and returns the hash of them all.
pub(super) fn read_in_chunks(
    path: &Path,
    mut take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<ContentHash> {
    let file = system::open_plain_file(path).map_err(|error| CopyError::from_read(path, error))?;
    let mut hasher = Sha256::new();
    let mut chunk = Vec::with_capacity(64 << 10);
    loop {
        chunk.clear();
        (&file)
            .take(CHUNK_BYTES)
            .read_to_end(&mut chunk)
            .map_err(|error| CopyError::from_read(path, error))?;
        if chunk.is_empty() {
            return Ok(ContentHash(hex::encode(hasher.finalize())));
        }
        hasher.update(&chunk);
        take(&chunk)?;
    }
}

/// Lists what is in a folder at any depth, and stops soon after `limit` paths.
pub fn paths_below(folder: &Path, limit: usize) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    let mut folders = vec![folder.to_owned()];
    while paths.len() < limit
        && let Some(folder) = folders.pop()
    {
        list_folder(&folder, &mut paths, &mut folders)
            .map_err(|error| CopyError::from_read(&folder, error))?;
    }
    Ok(paths)
}

fn list_folder(
    folder: &Path,
    paths: &mut Vec<PathBuf>,
    folders: &mut Vec<PathBuf>,
) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            folders.push(entry.path());
        }
        paths.push(entry.path());
    }
    Ok(())
}

/// The object that a ref names, or `None` if there is no such ref.
pub fn ref_target(tree: &Path, name: &str) -> Option<String> {
    let arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options", name];
    let output = git(tree, &arguments).ok()?;
    Some(String::from_utf8_lossy(&output).trim().into())
}
