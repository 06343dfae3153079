//! Cards and traces on disk.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::MAX_INPUT_BYTES;
use super::file::{FileError, read_input, read_large, read_text};
use crate::base::last_part;
use crate::records::aap::{Card, Trace};
use crate::rules::policy::wire;

/// The most that one file of traces may hold.
const MAX_TRACES_BYTES: usize = 1 << 30;

/// Follows an A2A agent card's reference, if that is to a file.
pub fn read_card(path: &Path) -> Result<Card, FileError> {
    let parse = |path: &Path, text: String| {
        wire::from_text::<Value>(&text).map_err(|why| FileError::content(path, why))
    };
    let mut json = parse(path, read_input(path)?)?;
    if let Some(target) = Card::reference(&json)
        .filter(|target| !target.contains("://"))
        .map(|target| path.with_file_name(target))
    {
        json = parse(&target, read_text(&target, MAX_INPUT_BYTES)?)?;
    }
    Card::read(&json).map_err(|why| FileError::content(path, why))
}

/// Applies `each` to every trace in a file or a folder, with its name, in the order of the names. What cannot be read
/// is passed on too.
pub fn map_traces<T: Send>(
    path: &Path,
    each: impl Fn(String, Result<Trace, String>) -> T + Sync,
) -> Result<Vec<T>, FileError> {
    let of_text = |name: &str, text: &str| {
        Trace::read_all(text)
            .into_iter()
            .map(|(place, trace)| each(format!("{name}{place}"), trace))
            .collect::<Vec<_>>()
    };
    if !path.is_dir() {
        return Ok(of_text(
            &last_part(path),
            &read_large(path, MAX_TRACES_BYTES)?,
        ));
    }
    let is_traces = |name: &String| {
        [".json", ".jsonl", ".ndjson"]
            .iter()
            .any(|end| name.to_ascii_lowercase().ends_with(end))
            && !name.starts_with("._")
    };
    let listed = std::fs::read_dir(path)
        .map_err(|why| FileError::content(path, why))?
        .flatten();
    let mut files: Vec<(String, PathBuf, bool)> = listed
        .map(|entry| {
            (
                entry.file_name().to_string_lossy().into(),
                entry.path(),
                entry.file_type().is_ok_and(|kind| kind.is_file()),
            )
        })
        .filter(|(name, ..)| is_traces(name))
        .collect();
    files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let of_file = |(name, path, is_plain): &(String, PathBuf, bool)| match if *is_plain {
        read_large(path, MAX_TRACES_BYTES)
    } else {
        read_text(path, MAX_TRACES_BYTES)
    } {
        Ok(text) => of_text(name, &text),
        Err(why) => vec![each(name.clone(), Err(why.fault.to_string()))],
    };
    // Most of the time goes on opening files, which every core can do.
    let share = files
        .len()
        .div_ceil(std::thread::available_parallelism().map_or(1, Into::into))
        .max(256);
    std::thread::scope(|scope| {
        let readers: Vec<_> = files
            .chunks(share)
            .map(|files| scope.spawn(|| files.iter().flat_map(of_file).collect::<Vec<_>>()))
            .collect();
        let parts = readers.into_iter().map(|reader| {
            reader
                .join()
                .map_err(|_| FileError::content(path, "reading it failed"))
        });
        Ok(parts
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .flatten()
            .collect())
    })
}
