//! The drafts that release 0.1.0 kept, one for each file. Newer ones are files: see `owner::drafts`.

use std::path::Path;

use super::column::{Columns, path_text};
use super::{Result, Store};
use crate::records::Time;
use crate::rules::Sources;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeptDraft {
    pub kept_at: Time,
    /// The digest of the files that it was typed over.
    pub base: String,
    pub sources: Sources,
}

impl Store {
    pub fn draft(&self, file: &Path) -> Result<Option<KeptDraft>> {
        self.query_one(
            "SELECT kept_at, base, rules, settings, tags FROM drafts WHERE path = ?",
            [path_text(file)],
            |row| {
                Ok(KeptDraft {
                    kept_at: row.time("kept_at")?,
                    base: row.get("base")?,
                    sources: row.sources()?,
                })
            },
        )
    }

    /// Removes a file's draft, unless someone has changed its text meanwhile.
    pub fn drop_draft(&self, file: &Path, sources: &Sources) -> Result<()> {
        let row = (
            path_text(file),
            &sources.rules,
            &sources.settings,
            &sources.tags,
        );
        self.execute(
            "DELETE FROM drafts WHERE path = ? AND rules = ? AND settings = ? AND tags = ?",
            row,
        )
    }
}
