//! Saving and accepting a rules file. Nothing is ever accepted but the exact bytes that the owner reviewed.

use std::path::Path;

use chrono::{NaiveDate, Utc};

use super::{DraftKeeper, Keeping, Owner, OwnerError};
use crate::base::{Fix, Safety};
use crate::platform::project::{FileError, LayerFile, RulesFile, write_text};
use crate::platform::store::Durability;
use crate::platform::system;
use crate::records::{Measure, Snapshot};
use crate::rules::eval::Pack;
use crate::rules::house::HouseRules;
use crate::rules::policy::{HeaderKey, Policy, Settings};
use crate::rules::{Part, Sources};

/// The starters' checks which say that a step had its yes before it ran.
const CHECKS_OF_ASKING_FIRST: [&str; 2] = ["asked_first", "in_budget"];

impl Owner {
    /// Writes `sources` and accepts them. `seen` is what the owner last saw on disk, or `None` for no file.
    pub fn save(
        &self,
        file: &RulesFile,
        seen: Option<&Sources>,
        sources: &Sources,
    ) -> Result<Snapshot, OwnerError> {
        check_acceptable(file, sources)?;
        self.store.write(Durability::Full, || {
            // Writing now would overwrite an edit that the owner has not seen.
            if file.read().as_ref() != seen {
                return Err(OwnerError::ChangedOnDisk);
            }
            let snapshot = self.store.add_snapshot(&file.key, sources, Utc::now())?;
            // The file is written last, so that a failed write undoes the rest. A crash after it leaves a change to accept.
            file.write(sources)?;
            Ok(snapshot)
        })
    }

    /// Saves a project's first rules file, with an eval pack for it. Nothing that exists is overwritten.
    pub fn start(
        &self,
        file: &RulesFile,
        sources: &Sources,
        pack: Option<&Pack>,
    ) -> Result<Snapshot, OwnerError> {
        let snapshot = self.save(file, None, sources)?;
        self.bind_starter_checks(file, sources)?;
        if let Some(pack) = pack {
            let path = file.pack_path(pack);
            if !system::is_present(&path) {
                self.write_pack(&path, pack)?;
            }
        }
        Ok(snapshot)
    }

    /// Lets the ledger measure what it can, so that the first task already has a result.
    fn bind_starter_checks(&self, file: &RulesFile, sources: &Sources) -> Result<(), OwnerError> {
        let policy = Policy::parse(&sources.rules, Settings::default());
        let mut bindings = Vec::new();
        for check in &policy.rules.checks {
            if CHECKS_OF_ASKING_FIRST.contains(&check.name.as_str()) {
                bindings.push((check.name.clone(), Some(Measure::AskedFirst)));
            }
        }
        let project = self.project_around(file.folder())?;
        self.bind(&project.root, &policy, &bindings)
    }

    /// Writes an eval pack. A pack with no cases would pass any file, so it is removed instead.
    pub fn write_pack(&self, path: &Path, pack: &Pack) -> Result<(), FileError> {
        if !pack.cases.is_empty() {
            return write_text(path, &pack.write());
        }
        if path.exists() {
            std::fs::remove_file(path).map_err(|error| FileError::content(path, error))?;
        }
        Ok(())
    }

    /// Accepts the sources that the owner reviewed. `None` accepts that the file is gone.
    pub fn accept(
        &self,
        file: &RulesFile,
        reviewed: Option<&Sources>,
    ) -> Result<Snapshot, OwnerError> {
        if let Some(sources) = reviewed {
            check_acceptable(file, sources)?;
        }
        let sources = reviewed.cloned().unwrap_or_default();
        Ok(self.store.write(Durability::Full, || {
            self.store.add_snapshot(&file.key, &sources, Utc::now())
        })?)
    }

    /// Puts the accepted version back, and keeps what it replaces as a draft.
    pub(super) fn revert(&self, layer: &LayerFile) -> Result<String, OwnerError> {
        let Some(accepted) = &layer.accepted else {
            return Err(OwnerError::Refused(
                "there is no accepted version to go back to: accept the file, or delete it".into(),
            ));
        };
        if let Some(disk) = &layer.disk
            && disk.unreadable.is_empty()
        {
            let base = accepted.sources.digest().to_string();
            let mut keeper = DraftKeeper::new(&self.home, &layer.file)?;
            // Reverting must not destroy the only copy of an edit.
            if let Keeping::Nowhere { why } = keeper.keep(&base, disk) {
                return Err(OwnerError::Refused(format!(
                    "the edit cannot be kept as a draft, so it was not reverted: {why}"
                )));
            }
        }
        layer.file.write(&accepted.sources)?;
        Ok(format!("Reverted to snapshot {}", accepted.number))
    }
}

fn check_acceptable(file: &RulesFile, sources: &Sources) -> Result<(), FileError> {
    // The owner cannot have reviewed a part that could not be read.
    if let Some((part, error)) = sources.unreadable.first() {
        return Err(FileError::content(&file.path_of(*part), error));
    }
    // A rule that cannot be read may be the `never`, and accepting the file would drop it.
    if let Some(fault) = HouseRules::read(&sources.house).faults.first() {
        let cause = format!("line {}: {}", fault.line, fault.message);
        return Err(FileError::content(&file.path_of(Part::House), cause));
    }
    // An empty snapshot means that the file was removed.
    if sources.rules.trim().is_empty() {
        return Err(FileError::content(
            &file.path,
            "it is empty: write some rules first",
        ));
    }
    Ok(())
}

/// What a save changes in the header.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Stamp {
    pub version: Option<String>,
    pub reviewed: Option<NaiveDate>,
}

impl Stamp {
    /// Adds one to the last number in a version, and keeps its leading zeros. Returns `None` if it has no number.
    pub fn next_version(version: &str) -> Option<String> {
        let through_number = version.trim_end_matches(|c: char| !c.is_ascii_digit());
        let suffix = version.strip_prefix(through_number)?;
        let prefix = through_number.trim_end_matches(|c: char| c.is_ascii_digit());
        let digits = through_number.strip_prefix(prefix)?;
        let next = digits.parse::<u64>().ok()?.checked_add(1)?;
        let width = digits.len();
        Some(format!("{prefix}{next:0width$}{suffix}"))
    }
}

/// Writes the stamp's values into the header, and changes no other byte.
pub fn stamped(sources: &Sources, stamp: Stamp) -> Sources {
    let mut stamped = sources.clone();
    if let Some(version) = stamp.version {
        replace_header_value(&mut stamped.rules, HeaderKey::Version, version);
    }
    if let Some(day) = stamp.reviewed {
        replace_header_value(&mut stamped.rules, HeaderKey::Reviewed, day.to_string());
    }
    stamped
}

/// Does nothing if the header has no such line.
fn replace_header_value(rules: &mut String, key: HeaderKey, value: String) {
    let policy = Policy::parse(rules, Settings::default());
    if let Some((place, _)) = policy.rules.header.get(key) {
        *rules = Fix::replace(place.span, value, Safety::Safe).apply(rules);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_goes_up_by_its_last_number() {
        let next = ["9", "v1.9", "2026-09 draft", "first"].map(Stamp::next_version);
        assert_eq!(
            next,
            [
                Some("10".into()),
                Some("v1.10".into()),
                Some("2026-10 draft".into()),
                None
            ]
        );
    }

    #[test]
    fn a_stamp_keeps_the_layout() {
        let stamp = Stamp {
            version: Some("10".into()),
            reviewed: "2026-12-01".parse().ok(),
        };
        let sources = stamped(
            &Sources::of_rules("Version:  9\r\nreviewed: 2026-01-01 \r\n"),
            stamp,
        );
        assert_eq!(sources.rules, "Version:  10\r\nreviewed: 2026-12-01 \r\n");
    }
}
