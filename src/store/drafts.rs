//! What the owner has typed and not yet saved.

use std::path::Path;

use super::column::{Columns, Millis, path};
use super::{Result, Store};
use crate::record::{Sources, Time};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeptDraft {
    pub kept_at: Time,
    /// The digest of the files that it was typed over.
    pub base: String,
    pub sources: Sources,
}

impl Store {
    pub fn keep_draft(&self, file: &Path, KeptDraft { kept_at, base, sources }: &KeptDraft) -> Result<()> {
        let row = (path(file), Millis(*kept_at), base, &sources.rules, &sources.settings, &sources.tags);
        self.run("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?, ?, ?)", row).map(drop)
    }

    pub fn draft(&self, file: &Path) -> Result<Option<KeptDraft>> {
        self.one("SELECT * FROM drafts WHERE path = ?", [path(file)], |row| {
            Ok(KeptDraft { kept_at: row.time("kept_at")?, base: row.get("base")?, sources: row.sources()? })
        })
    }

    pub fn drop_draft(&self, file: &Path) -> Result<()> {
        self.run("DELETE FROM drafts WHERE path = ?", [path(file)]).map(drop)
    }
}
