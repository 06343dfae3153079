//! Text files: read within a limit, written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use atomic_write_file::AtomicWriteFile;

use crate::platform::system;

/// The most that any input but a rules file may hold.
pub const MAX_INPUT_BYTES: usize = 16 << 20;

#[derive(Debug, thiserror::Error)]
#[error("{path}: {fault}")]
pub struct FileError {
    pub path: PathBuf,
    pub fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("no such file")]
    Missing,
    #[error("the file is not UTF-8: save it again with the encoding set to UTF-8")]
    NotUtf8,
    #[error("the file is larger than the limit of {} MiB: shorten it", .0 >> 20)]
    TooLarge(usize),
    #[error("cannot be read: {0}")]
    Read(io::Error),
    #[error("cannot be written, and is unchanged: {0}")]
    Write(io::Error),
    /// What a reader of its format found.
    #[error("{0}")]
    Content(String),
}

impl FileError {
    pub fn content(path: &Path, why: impl ToString) -> Self {
        Self {
            path: path.into(),
            fault: Fault::Content(why.to_string()),
        }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.fault, Fault::Missing)
    }
}

pub(super) fn text_of(source: impl Read, limit: usize) -> Result<String, Fault> {
    let mut bytes = Vec::with_capacity(4096);
    source
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(Fault::Read)?;
    if bytes.len() > limit {
        return Err(Fault::TooLarge(limit));
    }
    String::from_utf8(bytes).map_err(|_| Fault::NotUtf8)
}

/// For a file that we look for ourselves. Anything but a plain file is refused, since opening a pipe would hang.
pub fn read_text(path: &Path, limit: usize) -> Result<String, FileError> {
    let read = match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => {
            Err(Fault::Read(io::Error::other("it is not a plain file")))
        }
        Ok(_) => open(path).and_then(|file| text_of(file, limit)),
        Err(error) => Err(fault_of(path, error)),
    };
    read.map_err(|fault| FileError {
        path: path.into(),
        fault,
    })
}

/// For a file that the user names, where `-` is standard input.
pub fn read_input(path: &Path) -> Result<String, FileError> {
    read_large(path, MAX_INPUT_BYTES)
}

pub(super) fn read_large(path: &Path, limit: usize) -> Result<String, FileError> {
    if path == Path::new("-") {
        return text_of(io::stdin(), limit).map_err(|fault| FileError {
            path: "standard input".into(),
            fault,
        });
    }
    open(path)
        .and_then(|file| text_of(file, limit))
        .map_err(|fault| FileError {
            path: path.into(),
            fault,
        })
}

fn open(path: &Path) -> Result<File, Fault> {
    File::open(path).map_err(|error| fault_of(path, error))
}

fn fault_of(path: &Path, error: io::Error) -> Fault {
    if !matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    ) {
        return Fault::Read(error);
    }
    // Callers go on without a missing file, which would drop the rules behind a broken link in silence.
    match system::is_absent(path) {
        Ok(_) => Fault::Missing,
        Err(cause) => Fault::Read(cause),
    }
}

/// Writes through a symbolic link, and keeps the file's mode.
pub fn write_text(path: &Path, text: &str) -> Result<(), FileError> {
    let write = || {
        // A broken link is refused here. Otherwise a file would replace it, and take its mode of 0777.
        let target = if system::is_absent(path)? {
            std::path::absolute(path)?
        } else {
            path.canonicalize()?
        };
        if fs::metadata(&target).is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = AtomicWriteFile::open(target)?;
        file.write_all(text.as_bytes())?;
        file.commit()
    };
    write().map_err(|error| FileError {
        path: path.into(),
        fault: Fault::Write(error),
    })
}

/// Standard input, from a sender that may stall.
pub fn read_stdin_within(patience: Duration) -> Result<String, FileError> {
    struct Impatient(Duration);
    impl Read for Impatient {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if system::has_input_within(self.0)? {
                io::stdin().read(buffer)
            } else {
                Err(io::ErrorKind::TimedOut.into())
            }
        }
    }
    // Reads this large pass by the buffer of `stdin`, in which input would hide from the system.
    text_of(
        io::BufReader::with_capacity(8 << 10, Impatient(patience)),
        MAX_INPUT_BYTES,
    )
    .map_err(|fault| FileError {
        path: "standard input".into(),
        fault,
    })
}
