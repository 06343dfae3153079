//! The ledger as a whole: what it says of each rule and limit, exporting it, and pruning it.

use std::io::Write;
use std::path::Path;

use chrono::{TimeDelta, Utc};
use serde::Serialize;

use super::{Owner, OwnerError};
use crate::platform::project::{FileError, Project, today};
use crate::platform::store::{Durability, Filter};
use crate::records::Export;
use crate::rules::compare::{Hits, hits};
use crate::rules::policy::{Amount, Period, Policy};

#[derive(Debug, Clone, Serialize)]
pub struct Usage {
    pub rules: Vec<Hits>,
    pub limits: Vec<LimitUse>,
}

#[derive(Debug, Clone, Serialize)]
pub struct LimitUse {
    pub file: String,
    pub limit: String,
    pub over: Amount,
    /// For a limit per task, by the latest task that spent.
    pub spent: Amount,
    pub period: Period,
}

impl Owner {
    pub fn usage(&self, project: &Project, policy: &Policy) -> Result<Usage, OwnerError> {
        let task = self
            .store
            .spends(&project.root)?
            .pop()
            .and_then(|spend| spend.task);
        let (standing, mut limits) = (
            self.store
                .standing(&project.root, task.as_deref(), Utc::now())?,
            Vec::<LimitUse>::new(),
        );
        for layer in project.in_force(today()).layers() {
            for limit in layer
                .readings()
                .flat_map(|reading| &reading.policy().rules.limits)
                .filter_map(|limit| limit.spending)
            {
                let spent = standing.within(layer.reach).during(limit.period);
                let used = LimitUse {
                    file: layer.name.clone(),
                    limit: limit.to_string(),
                    over: limit.over,
                    spent,
                    period: limit.period,
                };
                limits.extend(
                    limits
                        .iter()
                        .all(|other| (&other.file, &other.limit) != (&used.file, &used.limit))
                        .then_some(used),
                );
            }
        }
        Ok(Usage {
            rules: hits(&self.store.history(&project.root)?, policy),
            limits,
        })
    }

    /// Page by page, so that its size does not matter. Returns how many entries it wrote.
    pub fn export(
        &self,
        mut filter: Filter,
        limit: u32,
        format: Export,
        mut out: impl Write,
    ) -> Result<u32, OwnerError> {
        const PAGE: u32 = 2000;
        let mut written = 0;
        out.write_all(format.header().as_bytes())?;
        loop {
            let entries = self.store.entries(&filter, (limit - written).min(PAGE))?;
            let Some(last) = entries.last() else {
                return Ok(out.flush().map(|()| written)?);
            };
            (filter.before, written) = (Some(last.id), written + entries.len() as u32);
            out.write_all(format.rows(&entries)?.as_bytes())?;
        }
    }

    /// Never over a file that is there.
    pub fn export_to(&self, filter: Filter, path: &Path) -> Result<u32, OwnerError> {
        let format = if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
        {
            Export::Csv
        } else {
            Export::JsonLines
        };
        let file = std::fs::File::create_new(path).map_err(|why| FileError::content(path, why))?;
        self.export(filter, u32::MAX, format, std::io::BufWriter::new(file))
    }

    /// Returns how many entries it removed. Each round holds the store only briefly, so agents go on meanwhile.
    pub fn prune(&self, age: TimeDelta) -> Result<usize, OwnerError> {
        let (before, mut removed) = (Utc::now() - age, 0);
        while let Some(more) = self
            .store
            .write(Durability::Normal, || self.store.prune(before))?
        {
            removed += more;
        }
        Ok(removed)
    }
}
