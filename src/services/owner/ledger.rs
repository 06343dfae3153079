//! The ledger as a whole: what it says of each rule and limit, exporting it, and pruning it.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use chrono::{TimeDelta, Utc};
use serde::Serialize;

use super::{Owner, OwnerError};
use crate::platform::project::{FileError, Project, today};
use crate::platform::store::{Durability, Filter};
use crate::records::{Entry, Export, PastCall};
use crate::rules::compare::{Hits, hits};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Amount, Period};

/// How often each rule applied, and how much of each spending limit is used.
#[derive(Debug, Clone, Serialize)]
pub struct Usage {
    pub rules: Vec<Hits>,
    pub limits: Vec<LimitUse>,
}

/// One spending limit, with what has been spent against it.
#[derive(Debug, Clone, Serialize)]
pub struct LimitUse {
    pub file: String,
    pub limit: String,
    pub over: Amount,
    /// For a limit per task, this is what the latest task that spent anything has spent.
    pub spent: Amount,
    pub period: Period,
}

/// How many entries an export holds in memory at once.
const EXPORT_PAGE: u32 = 500;

impl Owner {
    /// What the ledger says of each rule of `version`, and of each spending limit in force.
    pub fn usage(&self, project: &Project, version: &ParsedLayer) -> Result<Usage, OwnerError> {
        let limits = self.limit_uses(project)?;
        let history = self.store.history(&project.root)?;
        Ok(Usage {
            rules: hits(&history, version),
            limits,
        })
    }

    fn limit_uses(&self, project: &Project) -> Result<Vec<LimitUse>, OwnerError> {
        let latest_spend = self.store.spends(&project.root)?.pop();
        let task = latest_spend.and_then(|spend| spend.task);
        let totals = self
            .store
            .spend_totals(&project.root, task.as_deref(), Utc::now())?;

        let mut uses: Vec<LimitUse> = Vec::new();
        for layer in project.in_force(today()).layers() {
            let limits = layer
                .versions()
                .flat_map(|parsed| &parsed.policy().rules.limits)
                .filter_map(|limit| limit.spending);
            for limit in limits {
                let text = limit.to_string();
                // A file's accepted version and the one on disk mostly have the same limits.
                if uses
                    .iter()
                    .any(|listed| listed.file == layer.name && listed.limit == text)
                {
                    continue;
                }
                uses.push(LimitUse {
                    file: layer.name.clone(),
                    limit: text,
                    over: limit.over,
                    spent: totals.within(layer.reach).during(limit.period),
                    period: limit.period,
                });
            }
        }
        Ok(uses)
    }

    /// Gives up to `limit` entries to `take` a page at a time, newest first. Returns how many there were.
    pub fn for_each_page<E: From<OwnerError>>(
        &self,
        mut filter: Filter,
        limit: u32,
        mut take: impl FnMut(&[Entry]) -> Result<(), E>,
    ) -> Result<u32, E> {
        let mut taken = 0;
        loop {
            let page = self.entries(&filter, (limit - taken).min(EXPORT_PAGE))?;
            let Some(last) = page.last() else {
                return Ok(taken);
            };
            take(&page)?;
            filter.before = Some(last.id);
            taken += page.len() as u32;
        }
    }

    /// Writes up to `limit` entries, and returns how many it wrote.
    pub fn export(
        &self,
        filter: Filter,
        limit: u32,
        format: Export,
        mut out: impl Write,
    ) -> Result<u32, OwnerError> {
        out.write_all(format.header().as_bytes())?;
        let written = self.for_each_page::<OwnerError>(filter, limit, |page| {
            Ok(out.write_all(format.rows(page)?.as_bytes())?)
        })?;
        out.flush()?;
        Ok(written)
    }

    /// Exports to a new file, as CSV if its name says so. An existing file is never overwritten.
    pub fn export_to(&self, filter: Filter, path: &Path) -> Result<u32, OwnerError> {
        let is_csv = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        let format = if is_csv {
            Export::Csv
        } else {
            Export::JsonLines
        };
        let file = File::create_new(path).map_err(|error| FileError::content(path, error))?;
        self.export(filter, u32::MAX, format, BufWriter::new(file))
    }

    /// Keeps calls from transcripts beside the ledger, and returns how many of them were new.
    pub fn import_calls(&self, project: &Path, calls: &[PastCall]) -> Result<usize, OwnerError> {
        self.store.write(Durability::Normal, || {
            let mut added = 0;
            for call in calls {
                added += usize::from(self.store.import_call(project, call)?);
            }
            Ok(added)
        })
    }

    /// Removes the entries older than `age`, and returns how many there were.
    pub fn prune(&self, age: TimeDelta) -> Result<usize, OwnerError> {
        let cutoff = Utc::now() - age;
        let mut removed = 0;
        let mut began = Instant::now();
        while let Some(count) = self
            .store
            .write(Durability::Normal, || self.store.prune(cutoff))?
        {
            removed += count;
            // A hook that finds the store busy tries again later, and must then find it free more often than not.
            std::thread::sleep(began.elapsed() * 2);
            began = Instant::now();
        }
        self.store.shrink()?;
        Ok(removed)
    }
}
