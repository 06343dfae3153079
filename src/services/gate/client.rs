//! An agent's way to its gate, on this machine or another.

use std::sync::Arc;
use std::time::Duration;

use super::wait::Watch;
use super::{AskOptions, Checked, Gate, GateError, Remote, Request};
use crate::records::score::Row;
use crate::records::{Caller, Entry, EntryId};

#[derive(Debug, Clone)]
pub enum GateClient {
    Local(Arc<Gate>),
    Remote(Remote),
}

impl GateClient {
    pub fn check(&self, caller: &Caller, request: &Request) -> Result<Checked, GateError> {
        match self {
            Self::Local(gate) => gate.check(caller, request),
            Self::Remote(remote) => remote.check(caller, request),
        }
    }

    pub fn ask(
        &self,
        caller: &Caller,
        request: &Request,
        terms: AskOptions,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        match self {
            Self::Local(gate) => gate.ask(caller, request, terms, watch),
            Self::Remote(remote) => remote.ask(caller, request, terms, watch),
        }
    }

    pub fn wait(
        &self,
        id: EntryId,
        patience: Option<Duration>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        match self {
            Self::Local(gate) => gate.wait(id, patience, watch),
            Self::Remote(remote) => remote.wait(id, patience, watch),
        }
    }

    pub fn withdraw(&self, id: EntryId) -> Result<Entry, GateError> {
        match self {
            Self::Local(gate) => gate.withdraw(id),
            Self::Remote(remote) => remote.withdraw(id),
        }
    }

    pub fn record_results(&self, caller: &Caller, rows: &[Row]) -> Result<(), GateError> {
        match self {
            Self::Local(gate) => gate.record_results(caller, rows),
            Self::Remote(remote) => remote
                .forward::<serde_json::Value>(
                    "record_results",
                    serde_json::json!({ "task": caller.task, "results": rows }),
                )
                .map(drop),
        }
    }

    pub fn rules(&self, caller: &Caller) -> Result<Vec<LayerText>, GateError> {
        match self {
            Self::Local(gate) => {
                let project = gate.applying(caller)?.project;
                let layers = project.layers.iter().map(|found| {
                    let sources = found
                        .accepted_sources()
                        .or(found.disk.as_ref())
                        .cloned()
                        .unwrap_or_default();
                    let (file, accepted) = (project.name_of(&found.file), found.accepted.is_some());
                    LayerText {
                        file,
                        accepted,
                        rules: sources.rules,
                        settings: sources.settings,
                        tags: sources.tags,
                    }
                });
                Ok(layers.collect())
            }
            Self::Remote(remote) => remote.rules(),
        }
    }
}

/// One layer of the rules in force, for an agent to read: its accepted version, if it has one.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct LayerText {
    pub file: String,
    pub accepted: bool,
    pub rules: String,
    pub settings: String,
    pub tags: String,
}
