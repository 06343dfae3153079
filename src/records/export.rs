//! Entries as rows for a spreadsheet, or as JSON Lines.

use super::Entry;
use crate::base::join;
use crate::rules::policy::Categories;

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
    pub fn header(self) -> String {
        if self == Self::Csv {
            COLUMNS.join(",") + "\n"
        } else {
            String::new()
        }
    }

    pub fn rows(self, entries: &[Entry]) -> std::io::Result<String> {
        if self == Self::JsonLines {
            return entries
                .iter()
                .map(|entry| Ok(serde_json::to_string(entry)? + "\n"))
                .collect();
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        // A spreadsheet would run a cell that starts like a formula.
        let is_formula = |cell: &str| {
            cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r'])
        };
        for entry in entries {
            writer.write_record(cells(entry).map(|cell| {
                if is_formula(&cell) {
                    format!("'{cell}")
                } else {
                    cell
                }
            }))?;
        }
        Ok(String::from_utf8_lossy(
            &writer
                .into_inner()
                .map_err(csv::IntoInnerError::into_error)?,
        )
        .into())
    }
}

fn cells(entry: &Entry) -> [String; COLUMNS.len()] {
    let categories = entry.steps.iter().fold(Categories::default(), |all, step| {
        all.union(step.step.categories)
    });
    [
        entry.id.to_string(),
        entry.at.to_rfc3339(),
        entry.project.display().to_string(),
        entry.who(),
        join(&entry.task, ""),
        entry.label.clone(),
        categories.to_string(),
        entry.total().to_string(),
        entry.verdict.to_string(),
        entry.outcome.to_string(),
        join(entry.decided_by, ""),
        join(&entry.note, ""),
        join(
            entry
                .reasons
                .iter()
                .filter(|reason| reason.verdict == entry.verdict),
            "; ",
        ),
        join(entry.snapshot, ""),
        join(entry.done_at.map(|at| at.to_rfc3339()), ""),
    ]
}
