//! The ledger as AP-Traces, each under the card of the version that judged it.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::{Owner, OwnerError};
use crate::platform::project::{RulesFile, today};
use crate::platform::store::Filter;
use crate::records::EntryId;
use crate::records::aap::{Export, Identity, Shape};
use crate::rules::in_force::ParsedLayer;

/// Entries of the ledger as traces, with the cards that those refer to.
#[derive(Default)]
pub struct Ledger {
    /// The cards, by their ids.
    pub cards: BTreeMap<String, Value>,
    /// The traces, oldest first.
    pub traces: Vec<Value>,
    /// The newest entry that was read, from which the next page goes on.
    pub last: Option<EntryId>,
}

impl Owner {
    /// Exports the project's latest `limit` entries that the filter lets through, or with `filter.after` the next ones.
    pub fn traces(
        &self,
        file: &RulesFile,
        identity: &Identity,
        filter: &Filter,
        limit: u32,
    ) -> Result<Ledger, OwnerError> {
        let project = self.project_around(file.folder())?;
        let key = match project.topmost_file() {
            Some(layer) => &layer.file.key,
            None => &file.key,
        };
        let accepted = self.parsed_snapshots(key)?;
        let on_disk = ParsedLayer::new(&file.read().unwrap_or_default(), today());
        let filter = Filter {
            project: Some(project.root.clone()),
            ..filter.clone()
        };

        let mut ledger = Ledger::default();
        // A card's id is a hash of all its rules, so it is computed once for each snapshot.
        let mut card_ids = BTreeMap::new();
        let mut entries = self.store.entries(&filter, limit)?;
        entries.sort_by_key(|entry| entry.id);
        for entry in &entries {
            ledger.last = Some(entry.id);
            let rules = entry
                .snapshot
                .and_then(|number| accepted.get(&number))
                .unwrap_or(&on_disk);
            let export = Export {
                policy: rules.policy(),
                identity,
            };
            let card_id = card_ids
                .entry(entry.snapshot)
                .or_insert_with(|| export.card_id());
            if !ledger.cards.contains_key(card_id.as_str()) {
                ledger
                    .cards
                    .insert(card_id.clone(), export.card(Shape::Legacy));
            }
            ledger.traces.extend(export.traces(entry, card_id));
        }
        Ok(ledger)
    }

    /// Every accepted version of a file, by its number.
    fn parsed_snapshots(&self, key: &Path) -> Result<BTreeMap<u32, ParsedLayer>, OwnerError> {
        let mut versions = BTreeMap::new();
        for snapshot in self.store.snapshots(key)? {
            versions.insert(
                snapshot.number,
                ParsedLayer::new(&snapshot.sources, today()),
            );
        }
        Ok(versions)
    }
}
