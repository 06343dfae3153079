use std::path::PathBuf;

use chrono::Local;
use serde_json::{Value, json};

use super::shared::{Exit, Failure, PLAIN, Ui, here, owner};
use crate::platform::project::{RulesFile, today};
use crate::rules::compare::Comparison;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::HeaderKey;

/// List the accepted versions of a file, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alignment snapshots\n  alignment diff snapshot:2")]
pub struct Snapshots {
    /// [default: the nearest ALIGNMENT.md]
    file: Option<PathBuf>,
}

impl Snapshots {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let file = self.file.map_or_else(
            || here().map(|here| RulesFile::nearest_or_new(&here)),
            |path| Ok(RulesFile::at(&path)),
        )?;
        let snapshots = owner()?.snapshots(&file.key)?;
        let readings: Vec<_> = snapshots
            .iter()
            .map(|snapshot| ParsedLayer::new(&snapshot.sources, today()))
            .collect();
        let (mut listed, mut rows) = (Vec::new(), Vec::new());
        for (index, (snapshot, reading)) in snapshots.iter().zip(&readings).enumerate() {
            let change = readings
                .get(index + 1)
                .map(|earlier| Comparison::between(earlier, reading));
            let (version, fingerprint) = (
                reading.policy().rules.header.text(HeaderKey::Version),
                reading.policy().rules.fingerprint(),
            );
            listed.push(json!({
                "number": snapshot.number,
                "accepted_at": snapshot.accepted_at,
                "version": version,
                "fingerprint": fingerprint,
                "direction": change.as_ref().map(|change| change.direction),
            }));
            rows.push([
                snapshot.number.to_string(),
                snapshot
                    .accepted_at
                    .with_timezone(&Local)
                    .format("%Y-%m-%d %H:%M")
                    .to_string(),
                version.unwrap_or_default(),
                fingerprint.short(),
                if snapshot.is_removal() {
                    "the file was removed".into()
                } else {
                    change.map_or("the first".into(), |change| change.summary())
                },
            ]);
        }
        ui.report(
            &json!({ "snapshots": Value::from(listed) }),
            |page| match rows.is_empty() {
                true => page.line(
                    PLAIN,
                    "No version has been accepted: save in the console, or run `alignment accept`.",
                ),
                false => page.table(["snapshot", "accepted", "version", "rules", "change"], rows),
            },
        )?;
        Ok(Exit::Fine)
    }
}
