//! Reads decisions from a folder of records, one record, or a JSON list. It stores nothing.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::adr::{self, Adr};
use crate::base::last_part;
use crate::platform::project::{FileError, MAX_INPUT_BYTES, read_text};
use crate::records::{Decision, DecisionScope, DecisionStatus};
use crate::rules::policy::wire;

const MARKDOWN_EXTENSIONS: &[&str] = &["md", "markdown", "mdx"];
/// How many levels of subfolders are searched. It also ends a loop of symbolic links.
const MAX_DEPTH: usize = 3;

#[derive(Debug, Default)]
pub struct Imported {
    pub decisions: Vec<Decision>,
    /// Files that are not records, such as an index or a template.
    pub skipped: Vec<PathBuf>,
    pub faults: Vec<FileError>,
}

/// Each file is named from `root`, so that an import from another clone finds the same ones.
pub fn read_decisions(
    path: &Path,
    root: &Path,
    scope: Option<DecisionScope>,
) -> Result<Imported, FileError> {
    let mut imported = if has_extension(path, &["json"]) {
        Imported {
            decisions: read_json(path)?,
            ..Imported::default()
        }
    } else {
        let path = path
            .canonicalize()
            .map_err(|error| FileError::content(path, error))?;
        read_records(&path, root)
    };
    if imported.decisions.is_empty() && imported.faults.is_empty() {
        return Err(FileError::content(
            path,
            "there is no decision record there: each needs a title and a Decision section",
        ));
    }
    if let Some(scope) = scope {
        for decision in &mut imported.decisions {
            decision.scope = scope;
        }
    }
    Ok(imported)
}

#[derive(Deserialize)]
struct Wrapped {
    decisions: Vec<Listed>,
}

/// A decision as a JSON list gives it.
#[derive(Deserialize)]
struct Listed {
    id: wire::Scalar,
    title: String,
    #[serde(default)]
    summary: String,
    status: Option<String>,
    scope: Option<String>,
    superseded_by: Option<String>,
    url: Option<String>,
}

impl Listed {
    fn into_decision(self, file: &Path) -> Result<Decision, FileError> {
        let status = match &self.status {
            Some(text) => adr::status(text).map_err(|error| self.fault(file, error))?,
            None => DecisionStatus::Active,
        };
        let scope = match &self.scope {
            Some(text) => DecisionScope::named(text).map_err(|error| self.fault(file, error))?,
            None => DecisionScope::Team,
        };
        Ok(Decision {
            id: self.id.0,
            title: self.title,
            summary: self.summary,
            status,
            scope,
            superseded_by: self.superseded_by,
            url: self.url,
        })
    }

    fn fault(&self, file: &Path, error: impl std::fmt::Display) -> FileError {
        FileError::content(file, format!("`{}`: {error}", self.id.0))
    }
}

fn read_json(file: &Path) -> Result<Vec<Decision>, FileError> {
    let text = read_text(file, MAX_INPUT_BYTES)?;
    let parsed: Result<Vec<Listed>, _> = if wire::is_array(&text) {
        wire::from_text(&text)
    } else {
        wire::from_text(&text).map(|Wrapped { decisions }| decisions)
    };
    let list = parsed.map_err(|error| FileError::content(file, error))?;
    list.into_iter()
        .map(|listed| listed.into_decision(file))
        .collect()
}

/// A record with its id, and the file that it came from.
struct Record {
    file: PathBuf,
    adr: Adr,
}

pub(super) fn read_records(folder: &Path, root: &Path) -> Imported {
    let mut imported = Imported::default();
    let mut records = Vec::new();
    for file in markdown_files(folder, 0) {
        match read_record(&file) {
            Ok(Some(mut adr)) => {
                adr.decision.id = choose_id(&file, folder, &records);
                adr.decision.url = Some(
                    file.strip_prefix(root)
                        .unwrap_or(&file)
                        .display()
                        .to_string(),
                );
                records.push(Record { file, adr });
            }
            Ok(None) => imported.skipped.push(file),
            Err(fault) => imported.faults.push(fault),
        }
    }
    for record in &records {
        let mut decision = record.adr.decision.clone();
        decision.superseded_by = successor_id(&decision, &records).filter(|id| *id != decision.id);
        if decision.superseded_by.is_some() {
            decision.status = DecisionStatus::Superseded;
        }
        imported.decisions.push(decision);
    }
    imported
}

fn read_record(file: &Path) -> Result<Option<Adr>, FileError> {
    let text = read_text(file, MAX_INPUT_BYTES)?;
    if is_template(file) {
        return Ok(None);
    }
    adr::read(&text)
        .transpose()
        .map_err(|error| FileError::content(file, error))
}

fn is_template(file: &Path) -> bool {
    let stem = file
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let name = stem.trim_start_matches(['0', '-', '_']);
    name.starts_with("template") || name.starts_with("adr-template")
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let actual = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|extension| actual.eq_ignore_ascii_case(extension))
}

/// The Markdown files under a folder, in order. Anything but a readable folder is returned as it is.
fn markdown_files(path: &Path, depth: usize) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(path) else {
        return vec![path.into()];
    };
    let mut children: Vec<_> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|child| !last_part(child).starts_with('.'))
        .collect();
    children.sort();
    let mut files = Vec::new();
    for child in children {
        if child.is_dir() {
            if depth < MAX_DEPTH {
                files.extend(markdown_files(&child, depth + 1));
            }
        } else if has_extension(&child, MARKDOWN_EXTENSIONS) {
            files.push(child);
        }
    }
    files
}

/// A record's id comes from its number. With none, or one that is taken, it is the file's path in the folder.
fn choose_id(file: &Path, folder: &Path, earlier: &[Record]) -> String {
    let name = last_part(file);
    if let Some(id) = numbered_id(&name)
        && earlier.iter().all(|record| record.adr.decision.id != id)
    {
        return id;
    }
    let relative = match file.strip_prefix(folder) {
        Ok(relative) if relative.file_name().is_some() => relative,
        _ => Path::new(&*name),
    };
    relative.with_extension("").display().to_string()
}

/// The id for the number in a record's file name, or in a reference to it.
pub(super) fn numbered_id(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let mut words = name
        .trim_start_matches("adr")
        .trim_start_matches(['-', '_', ' '])
        .split(['-', '_', '.', ' ']);
    let number: u32 = words.next()?.parse().ok()?;
    // A name that starts with a date, as `2024-05-01` or `20240501`, has no number.
    let is_year_and_month =
        number >= 1900 && words.next().is_some_and(|word| word.parse::<u8>().is_ok());
    if is_year_and_month || number >= 100_000 {
        return None;
    }
    Some(format!("adr-{number:04}"))
}

/// The id of the record that a file name or a number refers to.
fn resolve(reference: &str, records: &[Record]) -> String {
    match records
        .iter()
        .find(|record| last_part(&record.file) == reference)
    {
        Some(record) => record.adr.decision.id.clone(),
        None => numbered_id(reference).unwrap_or_else(|| reference.into()),
    }
}

/// The id of the record that replaced this decision. Often only that later record says so.
fn successor_id(decision: &Decision, records: &[Record]) -> Option<String> {
    if let Some(reference) = &decision.superseded_by {
        return Some(resolve(reference, records));
    }
    for Record { adr: later, .. } in records {
        // A record that is only proposed, or was turned down, replaces nothing.
        if matches!(
            later.decision.status,
            DecisionStatus::Proposed | DecisionStatus::Archived
        ) {
            continue;
        }
        if later
            .supersedes
            .iter()
            .any(|reference| resolve(reference, records) == decision.id)
        {
            return Some(later.decision.id.clone());
        }
    }
    None
}
