//! Text files, which are read within a limit and written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use atomic_write_file::AtomicWriteFile;

use crate::platform::system;

/// How errors name standard input.
const STDIN_NAME: &str = "standard input";

/// The most that any input but a rules file may hold.
pub const MAX_INPUT_BYTES: usize = 16 << 20;

/// A file that could not be read or written, and why.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {fault}")]
pub struct FileError {
    pub path: PathBuf,
    pub fault: Fault,
}

/// What is wrong with a file.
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
    /// The text was read, but is not valid in the file's format.
    #[error("{0}")]
    Content(String),
}

impl FileError {
    pub fn new(path: impl Into<PathBuf>, fault: Fault) -> Self {
        Self {
            path: path.into(),
            fault,
        }
    }

    /// Makes an error about what the file holds.
    pub fn content(path: &Path, cause: impl ToString) -> Self {
        Self::new(path, Fault::Content(cause.to_string()))
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.fault, Fault::Missing)
    }
}

/// Reads all of the source as UTF-8. One that holds more than `limit` bytes is an error, and is never cut short.
pub(super) fn read_limited(source: impl Read, limit: usize) -> Result<String, Fault> {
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

/// Reads a file that we look for ourselves.
pub fn read_text(path: &Path, limit: usize) -> Result<String, FileError> {
    let result = match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => read_file(path, limit),
        // Opening a pipe would hang.
        Ok(_) => Err(Fault::Read(io::Error::other("it is not a plain file"))),
        Err(error) => Err(open_fault(path, error)),
    };
    result.map_err(|fault| FileError::new(path, fault))
}

/// Reads a file that the user names, where `-` is standard input.
pub fn read_input(path: &Path) -> Result<String, FileError> {
    read_large(path, MAX_INPUT_BYTES)
}

/// Does what [`read_input`] does, with another limit.
pub(super) fn read_large(path: &Path, limit: usize) -> Result<String, FileError> {
    if path == Path::new("-") {
        return read_limited(io::stdin(), limit).map_err(|fault| FileError::new(STDIN_NAME, fault));
    }
    read_file(path, limit).map_err(|fault| FileError::new(path, fault))
}

fn read_file(path: &Path, limit: usize) -> Result<String, Fault> {
    let file = File::open(path).map_err(|error| open_fault(path, error))?;
    read_limited(file, limit)
}

/// Tells a file that is not there from one that cannot be reached.
fn open_fault(path: &Path, error: io::Error) -> Fault {
    if !system::is_not_found(&error) {
        return Fault::Read(error);
    }
    // Callers go on without a missing file, which would drop the rules behind a broken link in silence.
    match system::is_absent(path) {
        Ok(_) => Fault::Missing,
        Err(cause) => Fault::Read(cause),
    }
}

/// Replaces a file's text in one step. It writes through a symbolic link, and keeps the file's mode.
pub fn write_text(path: &Path, text: &str) -> Result<(), FileError> {
    write_atomically(path, text).map_err(|error| FileError::new(path, Fault::Write(error)))
}

fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    // A broken link is refused here. Otherwise a file would replace it, and take its mode of 0777.
    let target = if system::is_absent(path)? {
        std::path::absolute(path)?
    } else {
        path.canonicalize()?
    };
    // The new file is renamed over the old one, which the old one's mode would not stop.
    if fs::metadata(&target).is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    if let Some(folder) = target.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(text.as_bytes())?;
    file.commit()
}

/// Reads standard input, and gives up if the sender stalls for longer than `timeout`.
pub fn read_stdin_within(timeout: Duration) -> Result<String, FileError> {
    // Reads this large pass by the buffer of `stdin`, in which input would hide from the system.
    let reader = io::BufReader::with_capacity(8 << 10, TimedStdin { timeout });
    read_limited(reader, MAX_INPUT_BYTES).map_err(|fault| FileError::new(STDIN_NAME, fault))
}

/// Standard input, with a time limit on each read.
struct TimedStdin {
    timeout: Duration,
}

impl Read for TimedStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !system::has_input_within(self.timeout)? {
            return Err(io::ErrorKind::TimedOut.into());
        }
        io::stdin().read(buffer)
    }
}

/// The end of a file that may be very long, such as a transcript. Its first line may be cut.
pub fn read_tail(path: &Path, limit: u64) -> std::io::Result<String> {
    use std::io::{Seek, SeekFrom};

    let about = path.metadata()?;
    // Opening a named pipe would wait for a writer.
    if !about.is_file() {
        return Err(std::io::ErrorKind::InvalidInput.into());
    }
    let mut file = std::fs::File::open(path)?;
    file.seek(SeekFrom::Start(about.len().saturating_sub(limit)))?;
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
