//! AAP cards and traces on disk. A card's reference to a URL is never fetched.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::MAX_INPUT_BYTES;
use super::file::{Fault, FileError, read_input, read_large, read_text};
use crate::base::last_part;
use crate::records::aap::{Card, Trace};
use crate::rules::policy::wire::{self, JsonError};

/// The most that one file of traces may hold.
const MAX_TRACES_BYTES: usize = 1 << 30;

const LONG_FILE_BYTES: u64 = 1 << 20;
const BATCH: usize = 4096;

const TRACE_SUFFIXES: &[&str] = &[".json", ".jsonl", ".ndjson"];

/// Fewer files than this are not worth a thread.
const MIN_FILES_PER_THREAD: usize = 256;

/// Reads a card. For an A2A agent card that refers to another file, it reads that one.
pub fn read_card(path: &Path) -> Result<Card, FileError> {
    let mut json = parse_json(path, &read_input(path)?)?;
    if let Some(reference) = Card::reference(&json)
        && !reference.contains("://")
    {
        let target = path.with_file_name(reference);
        json = parse_json(&target, &read_text(&target, MAX_INPUT_BYTES)?)?;
    }
    Card::read(&json).map_err(|error| FileError::content(path, error))
}

fn parse_json(path: &Path, text: &str) -> Result<Value, FileError> {
    wire::from_text(text).map_err(|error| FileError::content(path, error))
}

/// Applies `each` to every trace in a file or a folder, with its name, in the order of the names. For a trace that
/// cannot be read, `each` gets the fault.
pub fn map_traces<T: Send>(
    path: &Path,
    each: impl Fn(String, Result<Trace, Fault>) -> T + Sync,
) -> Result<Vec<T>, FileError> {
    let mut results = Vec::new();
    map_traces_in_batches::<T, FileError>(path, each, |batch| {
        results.extend(batch);
        Ok(())
    })?;
    Ok(results)
}

/// The same, with the results handed to `take` a batch at a time. A folder and JSON Lines are never held whole.
pub fn map_traces_in_batches<T: Send, E: From<FileError>>(
    path: &Path,
    each: impl Fn(String, Result<Trace, Fault>) -> T + Sync,
    mut take: impl FnMut(Vec<T>) -> Result<(), E>,
) -> Result<(), E> {
    if path.is_dir() {
        for files in list_trace_files(path)?.chunks(BATCH) {
            take(map_side_by_side(path, files, &each)?)?;
        }
        return Ok(());
    }
    let Some(lines) = open_long_json_lines(path) else {
        let text = read_large(path, MAX_TRACES_BYTES)?;
        return take(map_text(&last_part(path), &text, &each));
    };
    let mut batch = Vec::new();
    for (index, line) in lines.split(b'\n').enumerate() {
        let line = line.map_err(|error| FileError::content(path, error))?;
        let line = String::from_utf8_lossy(&line);
        if !line.trim().is_empty() {
            let trace = wire::from_text(&line).and_then(Trace::read);
            let name = format!("{}:{}", last_part(path), index + 1);
            batch.push(each(name, trace.map_err(bad_trace)));
        }
        if batch.len() == BATCH {
            take(std::mem::take(&mut batch))?;
        }
    }
    take(batch)
}

/// None for a file that is small enough to read whole, or whose first line is no JSON object.
fn open_long_json_lines(path: &Path) -> Option<BufReader<File>> {
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() || metadata.len() <= LONG_FILE_BYTES {
        return None;
    }
    let mut file = BufReader::new(File::open(path).ok()?);
    let mut first_line = String::new();
    file.by_ref()
        .take(LONG_FILE_BYTES)
        .read_line(&mut first_line)
        .ok()?;
    if !wire::from_text::<Value>(&first_line).ok()?.is_object() {
        return None;
    }
    file.rewind().ok()?;
    Some(file)
}

fn map_side_by_side<T: Send>(
    path: &Path,
    files: &[TraceFile],
    each: &(impl Fn(String, Result<Trace, Fault>) -> T + Sync),
) -> Result<Vec<T>, FileError> {
    // Most of the time goes on opening files, which every core can do.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let files_per_thread = files.len().div_ceil(cores).max(MIN_FILES_PER_THREAD);
    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for chunk in files.chunks(files_per_thread) {
            threads.push(scope.spawn(|| map_files(chunk, each)));
        }
        let mut results = Vec::new();
        for thread in threads {
            let Ok(chunk_results) = thread.join() else {
                return Err(FileError::content(path, "reading it failed"));
            };
            results.extend(chunk_results);
        }
        Ok(results)
    })
}

/// A file in a folder of traces.
struct TraceFile {
    name: String,
    path: PathBuf,
    /// Whether the folder's listing showed a plain file, which saves asking the system again.
    is_plain: bool,
}

impl TraceFile {
    fn read(&self) -> Result<String, FileError> {
        if self.is_plain {
            read_large(&self.path, MAX_TRACES_BYTES)
        } else {
            read_text(&self.path, MAX_TRACES_BYTES)
        }
    }
}

fn list_trace_files(folder: &Path) -> Result<Vec<TraceFile>, FileError> {
    let listing = std::fs::read_dir(folder).map_err(|error| FileError::content(folder, error))?;
    let mut files = Vec::new();
    for entry in listing.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if is_trace_name(&name) {
            files.push(TraceFile {
                name,
                path: entry.path(),
                is_plain: entry.file_type().is_ok_and(|kind| kind.is_file()),
            });
        }
    }
    files.sort_unstable_by(|left, right| left.name.cmp(&right.name));
    Ok(files)
}

fn is_trace_name(name: &str) -> bool {
    // macOS leaves a binary `._` file beside each file that it copies to another kind of disk.
    if name.starts_with("._") {
        return false;
    }
    let lowercase = name.to_ascii_lowercase();
    TRACE_SUFFIXES
        .iter()
        .any(|suffix| lowercase.ends_with(suffix))
}

fn map_files<T>(files: &[TraceFile], each: &impl Fn(String, Result<Trace, Fault>) -> T) -> Vec<T> {
    let mut results = Vec::new();
    for file in files {
        match file.read() {
            Ok(text) => results.extend(map_text(&file.name, &text, each)),
            Err(error) => results.push(each(file.name.clone(), Err(error.fault))),
        }
    }
    results
}

fn map_text<T>(
    file_name: &str,
    text: &str,
    each: &impl Fn(String, Result<Trace, Fault>) -> T,
) -> Vec<T> {
    let mut results = Vec::new();
    for (place, trace) in Trace::read_all(text) {
        results.push(each(
            format!("{file_name}{place}"),
            trace.map_err(bad_trace),
        ));
    }
    results
}

fn bad_trace(error: JsonError) -> Fault {
    Fault::Content(error.to_string())
}
