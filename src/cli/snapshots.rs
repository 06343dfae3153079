//! `alignment snapshots`: lists the accepted versions of a rules file.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::shared::{Exit, Failure, PLAIN, Ui, local_time, named_or_nearest, owner};
use crate::platform::project::today;
use crate::records::Snapshot;
use crate::rules::compare::Comparison;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{HeaderKey, Rules};
use crate::tagger::tag_example;

/// List the accepted versions of a file, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alignment snapshots\n  alignment diff snapshot:2")]
pub struct Snapshots {
    /// [default: the nearest ALIGNMENT.md]
    file: Option<PathBuf>,
}

impl Snapshots {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let file = named_or_nearest(self.file.as_deref())?;
        let snapshots = owner()?.snapshots(&file.key)?;
        let layers: Vec<_> = snapshots
            .iter()
            .map(|snapshot| ParsedLayer::new(&snapshot.sources, today()))
            .collect();
        let mut versions = Vec::new();
        for (index, (snapshot, layer)) in snapshots.iter().zip(&layers).enumerate() {
            // The list is newest first, so the version before this one comes next.
            let previous = layers.get(index + 1);
            versions.push(Version {
                snapshot,
                rules: &layer.policy().rules,
                change: previous.map(|previous| Comparison::between(previous, layer, tag_example)),
            });
        }

        let listed: Value = versions.iter().map(Version::to_json).collect();
        ui.report(&json!({ "snapshots": listed }), |page| {
            if versions.is_empty() {
                page.line(
                    PLAIN,
                    "No version has been accepted: save in the console, or run `alignment accept`.",
                );
            } else {
                let rows = versions.iter().map(Version::to_row);
                page.table(["snapshot", "accepted", "version", "rules", "change"], rows);
            }
        })?;
        Ok(Exit::Fine)
    }
}

/// An accepted version, with how it differs from the one before it.
struct Version<'a> {
    snapshot: &'a Snapshot,
    rules: &'a Rules,
    /// It is `None` for the first version.
    change: Option<Comparison>,
}

impl Version<'_> {
    fn to_json(&self) -> Value {
        json!({
            "number": self.snapshot.number,
            "accepted_at": self.snapshot.accepted_at,
            "version": self.rules.header.text(HeaderKey::Version),
            "fingerprint": self.rules.fingerprint(),
            "direction": self.change.as_ref().map(|change| change.direction),
        })
    }

    fn to_row(&self) -> [String; 5] {
        let change = if self.snapshot.is_removal() {
            "the file was removed".into()
        } else if let Some(change) = &self.change {
            change.summary()
        } else {
            "the first".into()
        };
        [
            self.snapshot.number.to_string(),
            local_time(self.snapshot.accepted_at),
            self.rules
                .header
                .text(HeaderKey::Version)
                .unwrap_or_default(),
            self.rules.fingerprint().short(),
            change,
        ]
    }
}
