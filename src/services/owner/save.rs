//! Saving and accepting: exactly the bytes that the owner reviewed.

use chrono::{NaiveDate, Utc};

use super::{DraftKeeper, Keeping, Owner, OwnerError};
use crate::base::{Fix, Safety};
use crate::platform::project::{FileError, LayerFile, RulesFile, write_text};
use crate::platform::store::Durability;
use crate::records::Snapshot;
use crate::rules::Sources;
use crate::rules::eval::Pack;
use crate::rules::policy::{HeaderKey, Policy, Settings};

impl Owner {
    /// Writes and accepts, unless the disk is no longer `seen`.
    pub fn save(
        &self,
        file: &RulesFile,
        seen: Option<&Sources>,
        sources: &Sources,
    ) -> Result<Snapshot, OwnerError> {
        readable(file, sources)?;
        self.store.write(Durability::Full, || {
            if file.read().as_ref() != seen {
                return Err(OwnerError::ChangedOnDisk);
            }
            let snapshot = self.store.add_snapshot(&file.key, sources, Utc::now())?;
            // Last, so that a failed write undoes the rest. A crash after it leaves a change to accept.
            file.write(sources)?;
            Ok(snapshot)
        })
    }

    /// A first file, with a pack that is true of it. Nothing that exists is overwritten.
    pub fn start(
        &self,
        file: &RulesFile,
        sources: &Sources,
        pack: Option<&Pack>,
    ) -> Result<Snapshot, OwnerError> {
        let snapshot = self.save(file, None, sources)?;
        if let Some(pack) = pack {
            let path = file.pack_path(pack);
            if !crate::platform::system::is_present(&path) {
                self.write_pack(&path, pack)?;
            }
        }
        Ok(snapshot)
    }

    /// A pack with no cases would pass any file, so it is removed.
    pub fn write_pack(&self, path: &std::path::Path, pack: &Pack) -> Result<(), FileError> {
        match pack.cases.is_empty() {
            true if path.exists() => {
                std::fs::remove_file(path).map_err(|why| FileError::content(path, why))
            }
            true => Ok(()),
            false => write_text(path, &pack.write()),
        }
    }

    /// `None` accepts that the file is gone.
    pub fn accept(
        &self,
        file: &RulesFile,
        reviewed: Option<&Sources>,
    ) -> Result<Snapshot, OwnerError> {
        if let Some(sources) = reviewed {
            readable(file, sources)?;
        }
        let sources = reviewed.cloned().unwrap_or_default();
        Ok(self.store.write(Durability::Full, || {
            self.store.add_snapshot(&file.key, &sources, Utc::now())
        })?)
    }

    /// Puts the accepted version back. What it replaces is kept as a draft.
    pub(super) fn revert(&self, found: &LayerFile) -> Result<String, OwnerError> {
        let Some(accepted) = &found.accepted else {
            return Err(OwnerError::Refused(
                "there is no accepted version to go back to: accept the file, or delete it".into(),
            ));
        };
        if let Some(disk) = found
            .disk
            .as_ref()
            .filter(|disk| disk.unreadable.is_empty())
        {
            let base = accepted.sources.digest().to_string();
            if let Keeping::Nowhere { why } =
                DraftKeeper::new(&self.home, &found.file)?.keep(&base, disk)
            {
                return Err(OwnerError::Refused(format!(
                    "the edit cannot be kept as a draft, so it was not reverted: {why}"
                )));
            }
        }
        found.file.write(&accepted.sources)?;
        Ok(format!("Reverted to snapshot {}", accepted.number))
    }
}

fn readable(file: &RulesFile, sources: &Sources) -> Result<(), FileError> {
    match sources.unreadable.first() {
        Some((part, why)) => Err(FileError::content(&file.path_of(*part), why)),
        None if sources.rules.trim().is_empty() => Err(FileError::content(
            &file.path,
            "it is empty: write some rules first",
        )),
        None => Ok(()),
    }
}

/// What a save changes in the header.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Stamp {
    pub version: Option<String>,
    pub reviewed: Option<NaiveDate>,
}

impl Stamp {
    /// The version after this one: its last number, plus one.
    pub fn next_version(version: &str) -> Option<String> {
        let body = version.trim_end_matches(|c: char| !c.is_ascii_digit());
        let head = body.trim_end_matches(|c: char| c.is_ascii_digit());
        let digits = body.strip_prefix(head)?;
        let next = digits.parse::<u64>().ok()?.checked_add(1)?;
        Some(format!(
            "{head}{next:0width$}{}",
            version.strip_prefix(body)?,
            width = digits.len()
        ))
    }
}

/// Changes those values in place, and no other byte.
pub fn stamped(sources: &Sources, stamp: Stamp) -> Sources {
    let mut rules = sources.rules.clone();
    for (key, value) in [
        (HeaderKey::Version, stamp.version),
        (
            HeaderKey::Reviewed,
            stamp.reviewed.map(|day| day.to_string()),
        ),
    ] {
        if let Some(((place, _), value)) = Policy::parse(&rules, Settings::default())
            .rules
            .header
            .get(key)
            .zip(value)
        {
            rules = Fix::replace(place.span, value, Safety::Safe).apply(&rules);
        }
    }
    Sources {
        rules,
        ..sources.clone()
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
