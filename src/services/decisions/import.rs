//! Decisions from a folder of records, one record, or a JSON list.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::adr;
use crate::base::last_part;
use crate::platform::project::{FileError, MAX_INPUT_BYTES, read_text};
use crate::records::{Decision, DecisionScope, DecisionStatus};
use crate::rules::policy::wire;

#[derive(Debug, Default)]
pub struct Imported {
    pub decisions: Vec<Decision>,
    /// Files that are no record: an index, a template.
    pub skipped: Vec<PathBuf>,
    pub faults: Vec<FileError>,
}

/// Each file is named from `root`, so that an import from another clone finds the same ones.
pub fn read_decisions(
    path: &Path,
    root: &Path,
    scope: Option<DecisionScope>,
) -> Result<Imported, FileError> {
    let mut imported = match path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    {
        true => Imported {
            decisions: from_json(&read_text(path, MAX_INPUT_BYTES)?)
                .map_err(|why| FileError::content(path, why))?,
            ..Imported::default()
        },
        false => from_records(
            &path
                .canonicalize()
                .map_err(|why| FileError::content(path, why))?,
            root,
        ),
    };
    imported
        .decisions
        .iter_mut()
        .for_each(|decision| decision.scope = scope.unwrap_or(decision.scope));
    match imported.decisions.len() + imported.faults.len() {
        0 => Err(FileError::content(
            path,
            "there is no decision record there: each needs a title and a Decision section",
        )),
        _ => Ok(imported),
    }
}

fn from_json(text: &str) -> Result<Vec<Decision>, String> {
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
    #[derive(Deserialize)]
    struct Wrapped {
        decisions: Vec<Listed>,
    }
    let listed = if wire::is_array(text) {
        wire::from_text(text)
    } else {
        wire::from_text(text).map(|Wrapped { decisions }| decisions)
    };
    let decision = |Listed {
                        id,
                        title,
                        summary,
                        status,
                        scope,
                        superseded_by,
                        url,
                    }| {
        let named = |why: String| format!("`{}`: {why}", id.0);
        let status = status
            .as_deref()
            .map_or(Ok(DecisionStatus::Active), adr::status)
            .map_err(named)?;
        let scope = scope
            .as_deref()
            .map_or(Ok(DecisionScope::Team), DecisionScope::named)
            .map_err(|why| named(why.to_string()))?;
        Ok(Decision {
            id: id.0,
            title,
            summary,
            status,
            scope,
            superseded_by,
            url,
        })
    };
    listed
        .map_err(|why| why.0)?
        .into_iter()
        .map(decision)
        .collect()
}

fn markdown_files(path: &Path, depth: usize) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(path) else {
        return vec![path.into()];
    };
    let is_markdown = |path: &Path| {
        path.extension().is_some_and(|extension| {
            ["md", "markdown", "mdx"]
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
        })
    };
    let mut paths: Vec<_> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| !last_part(path).starts_with('.'))
        .collect();
    paths.sort();
    paths
        .into_iter()
        .filter(|path| {
            if path.is_dir() {
                depth < 3
            } else {
                is_markdown(path)
            }
        })
        .flat_map(|path| markdown_files(&path, depth + 1))
        .collect()
}

/// A record's number, from its file's name or a reference to it. A date is no number.
fn number(name: &str) -> Option<u32> {
    let name = name.to_lowercase();
    let mut parts = name
        .trim_start_matches("adr")
        .trim_start_matches(['-', '_', ' '])
        .split(['-', '_', '.', ' ']);
    let first = parts
        .next()?
        .parse()
        .ok()
        .filter(|number| *number < 100_000)?;
    (first < 1900 || parts.next().is_none_or(|next| next.parse::<u8>().is_err())).then_some(first)
}

fn from_records(path: &Path, root: &Path) -> Imported {
    let (mut imported, mut records) = (Imported::default(), Vec::<(PathBuf, adr::Adr)>::new());
    for file in markdown_files(path, 0) {
        let is_template = ["template", "adr-template"].iter().any(|name| {
            file.file_stem().is_some_and(|stem| {
                stem.to_string_lossy()
                    .to_lowercase()
                    .trim_start_matches(['0', '-', '_'])
                    .starts_with(name)
            })
        });
        let read = read_text(&file, MAX_INPUT_BYTES).and_then(|text| {
            adr::read(&text)
                .filter(|_| !is_template)
                .transpose()
                .map_err(|why| FileError::content(&file, why))
        });
        match read {
            Ok(Some(mut record)) => {
                let by_number = number(&last_part(&file))
                    .map(|number| format!("adr-{number:04}"))
                    .filter(|id| records.iter().all(|(_, other)| other.decision.id != *id));
                record.decision.id = by_number.unwrap_or_else(|| {
                    file.strip_prefix(path)
                        .ok()
                        .filter(|inside| inside.file_name().is_some())
                        .unwrap_or(last_part(&file).as_ref().as_ref())
                        .with_extension("")
                        .display()
                        .to_string()
                });
                record.decision.url = Some(
                    file.strip_prefix(root)
                        .unwrap_or(&file)
                        .display()
                        .to_string(),
                );
                records.push((file, record));
            }
            Ok(None) => imported.skipped.push(file),
            Err(fault) => imported.faults.push(fault),
        }
    }
    let id_of = |reference: &str| {
        let by_name = records
            .iter()
            .find(|(file, _)| last_part(file) == reference)
            .map(|(_, record)| record.decision.id.clone());
        by_name
            .or_else(|| number(reference).map(|number| format!("adr-{number:04}")))
            .unwrap_or_else(|| reference.into())
    };
    for (_, adr::Adr { decision, .. }) in &records {
        // Often only the later record says so.
        let replaces = |later: &&adr::Adr| {
            later.decision.status != DecisionStatus::Proposed
                && later.decision.status != DecisionStatus::Archived
                && later.supersedes.iter().any(|old| id_of(old) == decision.id)
        };
        let later = records
            .iter()
            .map(|(_, record)| record)
            .find(replaces)
            .map(|later| later.decision.id.clone());
        let superseded_by = decision
            .superseded_by
            .as_deref()
            .map(id_of)
            .or(later)
            .filter(|id| *id != decision.id);
        let status = if superseded_by.is_some() {
            DecisionStatus::Superseded
        } else {
            decision.status
        };
        imported.decisions.push(Decision {
            status,
            superseded_by,
            ..decision.clone()
        });
    }
    imported
}
