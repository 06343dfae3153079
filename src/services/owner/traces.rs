//! The ledger as AP-Traces, each under the card of the version that judged it.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::{Owner, OwnerError};
use crate::platform::project::{RulesFile, today};
use crate::platform::store::Filter;
use crate::records::aap::{Export, Identity, Shape};
use crate::rules::in_force::ParsedLayer;

pub struct Ledger {
    /// By their ids.
    pub cards: BTreeMap<String, Value>,
    /// Oldest first.
    pub traces: Vec<Value>,
}

impl Owner {
    /// Of the latest `limit` entries that the filter lets through.
    pub fn traces(
        &self,
        file: &RulesFile,
        identity: &Identity,
        filter: &Filter,
        limit: u32,
    ) -> Result<Ledger, OwnerError> {
        let project = self.project_around(file.folder())?;
        let numbered = project
            .numbered()
            .map_or(Path::new(&file.key), |found| &found.file.key);
        let accepted = self
            .store
            .snapshots(numbered)?
            .into_iter()
            .map(|snapshot| (Some(snapshot.number), snapshot.sources));
        let versions = accepted
            .chain([(None, file.read().unwrap_or_default())])
            .map(|(number, sources)| (number, ParsedLayer::new(&sources, today())));
        let versions: BTreeMap<_, _> = versions.collect();
        let (mut ids, mut ledger) = (
            BTreeMap::new(),
            Ledger {
                cards: BTreeMap::new(),
                traces: Vec::new(),
            },
        );
        for entry in self
            .store
            .entries(
                &Filter {
                    project: Some(project.root.clone()),
                    ..filter.clone()
                },
                limit,
            )?
            .iter()
            .rev()
        {
            let Some(reading) = versions.get(&entry.snapshot).or(versions.get(&None)) else {
                continue;
            };
            let export = Export {
                policy: reading.policy(),
                identity,
            };
            let id = ids
                .entry(entry.snapshot)
                .or_insert_with(|| export.card_id());
            ledger
                .cards
                .entry(id.clone())
                .or_insert_with(|| export.card(Shape::Legacy));
            ledger.traces.extend(export.traces(entry, id));
        }
        Ok(ledger)
    }
}
