//! Entries as rows for a spreadsheet, or as JSON Lines.

use std::io;

use super::Entry;
use crate::base::join;
use crate::rules::policy::Categories;

/// A format in which the ledger can be exported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Export {
    Csv,
    JsonLines,
}

const COLUMNS: [&str; 15] = [
    "id",
    "at",
    "project",
    "agent",
    "task",
    "label",
    "categories",
    "amount",
    "verdict",
    "outcome",
    "decided_by",
    "note",
    "rule",
    "snapshot",
    "done_at",
];

impl Export {
    /// The text that comes before the first row.
    pub fn header(self) -> String {
        match self {
            Self::Csv => COLUMNS.join(",") + "\n",
            Self::JsonLines => String::new(),
        }
    }

    /// One row for each entry.
    pub fn rows(self, entries: &[Entry]) -> io::Result<String> {
        match self {
            Self::Csv => csv_rows(entries),
            Self::JsonLines => json_lines(entries),
        }
    }
}

fn json_lines(entries: &[Entry]) -> io::Result<String> {
    let mut lines = String::new();
    for entry in entries {
        lines.push_str(&serde_json::to_string(entry)?);
        lines.push('\n');
    }
    Ok(lines)
}

fn csv_rows(entries: &[Entry]) -> io::Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for entry in entries {
        writer.write_record(cells(entry).map(escape_formula))?;
    }
    let bytes = writer
        .into_inner()
        .map_err(csv::IntoInnerError::into_error)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A spreadsheet would run a cell that starts like a formula. A leading apostrophe keeps it text.
fn escape_formula(cell: String) -> String {
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    if is_formula { format!("'{cell}") } else { cell }
}

/// The entry's cells, in the order of [`COLUMNS`].
fn cells(entry: &Entry) -> [String; COLUMNS.len()] {
    let mut categories = Categories::default();
    for step in &entry.steps {
        categories = categories.union(step.step.categories);
    }
    let deciding_reasons = entry
        .reasons
        .iter()
        .filter(|reason| reason.verdict == entry.verdict);
    [
        entry.id.to_string(),
        entry.at.to_rfc3339(),
        entry.project.display().to_string(),
        entry.who(),
        or_empty(entry.task.as_ref()),
        entry.label.clone(),
        categories.to_string(),
        entry.total().to_string(),
        entry.verdict.to_string(),
        entry.outcome.to_string(),
        or_empty(entry.decided_by),
        or_empty(entry.note.as_ref()),
        join(deciding_reasons, "; "),
        or_empty(entry.snapshot),
        or_empty(entry.done_at.map(|at| at.to_rfc3339())),
    ]
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
