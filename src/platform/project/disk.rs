//! The real disk, as the tagger sees it.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};

use super::git::Tree;
use super::repository::GitReader;
use crate::tagger::{self, Disk, FileContent, GitConfig, GitFiles, Kind, Repository, TaskFile};

/// The path with its links followed, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 16;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Some((mut real, missing)) = split_at_missing(&path) else {
            break;
        };
        let mut missing = missing.components();
        let Some(first_missing) = missing.next() else {
            return real;
        };
        // A link to nothing is followed too, since a write through it makes its target.
        match real.join(first_missing).read_link() {
            Ok(target) => real.push(target),
            Err(_) => return tagger::tidy(&real.join(first_missing).join(missing)),
        }
        real.extend(missing);
        path = real;
    }
    tagger::tidy(&path)
}

/// The longest start of the path that exists, with its links followed, and the rest as it was typed.
fn split_at_missing(path: &Path) -> Option<(PathBuf, &Path)> {
    if let Ok(real) = path.canonicalize() {
        return Some((real, Path::new("")));
    }
    // Trying each start in turn would take the square of a long path's length.
    let starts: Vec<&Path> = path.ancestors().collect();
    let start = starts.get(starts.partition_point(|start| !start.exists()))?;
    Some((start.canonicalize().ok()?, path.strip_prefix(start).ok()?))
}

fn read_plain_file(path: &Path, limit: usize) -> io::Result<FileContent> {
    /// Bash refuses a script with a NUL this early, and runs one that has it later.
    const FIRST_BLOCK: usize = 80;
    let about = path.metadata()?;
    if about.is_dir() {
        return Ok(FileContent::Missing);
    }
    // Opening a named pipe would wait for a writer, and a device may never end.
    if !about.is_file() {
        return Ok(FileContent::Unreadable);
    }
    let mut bytes = Vec::new();
    File::open(path)?
        .take((limit as u64).saturating_add(1))
        .read_to_end(&mut bytes)?;
    let first_block = bytes.iter().take(FIRST_BLOCK);
    if !bytes.starts_with(b"#!") && first_block.copied().any(|byte| byte == 0) {
        return Ok(FileContent::Binary);
    }
    if bytes.len() > limit {
        return Ok(FileContent::TooLarge);
    }
    // A byte order mark or one Latin-1 letter must not hide the rest of a script.
    let text = String::from_utf8_lossy(&bytes);
    Ok(FileContent::Text(
        text.trim_start_matches('\u{feff}').into(),
    ))
}

/// Reads the notes on a task's earlier calls. It is called only when something is removed.
pub type ReadTaskFiles<'a> = &'a dyn Fn() -> Option<Vec<TaskFile>>;

#[derive(Default)]
pub struct RealDisk<'a> {
    git: GitReader,
    read_task_files: Option<ReadTaskFiles<'a>>,
}

impl<'a> RealDisk<'a> {
    pub fn with_task_files(read: ReadTaskFiles<'a>) -> Self {
        Self {
            git: GitReader::default(),
            read_task_files: Some(read),
        }
    }
}

impl Disk for RealDisk<'_> {
    fn read(&self, path: &Path, limit: usize) -> FileContent {
        match read_plain_file(path, limit) {
            Ok(content) => content,
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => {
                    FileContent::Missing
                }
                _ => FileContent::Unreadable,
            },
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        resolve(path)
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        path.metadata().ok().map(|about| {
            if about.is_dir() {
                Kind::Folder
            } else {
                Kind::File
            }
        })
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .take(100_000);
        entries
            .map(|entry| entry.file_name().to_string_lossy().into())
            .collect()
    }

    fn trees(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        Tree::containing(path).map(|tree| (tree.root, tree.main))
    }

    fn git_config(&self, folder: &Path) -> Option<GitConfig> {
        self.git.config(folder)
    }

    fn repository(&self, folder: &Path) -> Option<Repository> {
        self.git.repository(folder)
    }

    fn branch(&self, folder: &Path) -> Option<String> {
        Tree::containing(folder)?.branch()
    }

    fn git_files(&self, tree: &Path) -> Option<GitFiles> {
        self.git.files(tree)
    }

    fn ignores_any(&self, tree: &Path, paths: &[PathBuf]) -> bool {
        self.git.ignores_any(tree, paths)
    }

    fn birth_time(&self, path: &Path) -> Option<DateTime<Utc>> {
        let birth = path.symlink_metadata().ok()?.created().ok()?;
        let since_epoch = birth.duration_since(std::time::UNIX_EPOCH).ok()?;
        DateTime::from_timestamp_millis(since_epoch.as_millis().try_into().ok()?)
    }

    fn task_files(&self) -> Option<Vec<TaskFile>> {
        match self.read_task_files {
            Some(read) => read(),
            None => Some(Vec::new()),
        }
    }
}
