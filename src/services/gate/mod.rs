//! The agent's verbs: check, submit, wait and withdraw.
//!
//! INVARIANT: every failure is an `Err`, and no caller turns an `Err` into a yes.

mod client;
mod earlier;
mod hook;
mod reading;
mod remote;
mod request;
mod submit;
mod wait;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use chrono::Utc;

pub use client::{GateClient, LayerText};
pub use hook::{CallKey, Event, HostOptions, Report, Tagged};
use reading::LastRead;
pub use remote::Remote;
pub use request::{AskOptions, Checked, Request};
pub use wait::Watch;

use crate::platform::project::{Config, FileError, Home, Project};
use crate::platform::store::{Durability, Store, StoreError, Task, Token};
use crate::records::score::Row;
use crate::records::{Caller, EntryId, Witness};
use crate::rules::in_force::{InForce, SpendTotals};
use crate::rules::policy::Amount;

#[derive(Debug, thiserror::Error)]
pub enum GateError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Config(#[from] FileError),
    #[error(
        "this project has reached the limit of 1,000 pending asks: wait for the owner to answer some"
    )]
    TooManyAsks,
    #[error("there is no ask with the id {0}")]
    UnknownAsk(EntryId),
    #[error("ask {0} is gone, because the store was replaced or restored meanwhile: ask again")]
    LostAsk(EntryId),
    #[error("{0}")]
    Remote(String),
}

/// The gate on this machine. It holds no rules of its own: every call reads them afresh.
#[derive(Debug)]
pub struct Gate {
    home: Home,
    store: Mutex<Store>,
    last_read: Mutex<Option<LastRead>>,
    pending: wait::PendingAsks,
}

/// What applies to one call.
#[derive(Debug)]
pub struct CallContext {
    pub project: Project,
    pub rules: Arc<InForce>,
    pub config: Config,
    task: Option<Task>,
}

impl Gate {
    pub fn open(home: Home) -> Result<Self, GateError> {
        Ok(Self {
            store: Store::open(&home.store())?.into(),
            home,
            last_read: None.into(),
            pending: Default::default(),
        })
    }

    /// Judges by the rules in force, and records nothing.
    pub fn check(&self, caller: &Caller, request: &Request) -> Result<Checked, GateError> {
        let store = self.store();
        let applying = self.applying_in(&store, caller, request.writes())?;
        let standing = applying.standing(&store, caller, request.total())?;
        Ok(match request {
            Request::Action(action) => {
                let granted = applying
                    .granted(&store, caller, action)?
                    .map(|(_, left)| left);
                Checked::action(
                    granted.unwrap_or_else(|| applying.rules.judge(&action.step, &standing)),
                    action,
                )
            }
            Request::Plan { plan, .. } => Checked::Plan(applying.rules.judge_plan(plan, &standing)),
        })
    }

    pub fn applying(&self, caller: &Caller) -> Result<CallContext, GateError> {
        self.applying_in(&self.store(), caller, &[])
    }

    fn record_results(&self, caller: &Caller, rows: &[Row]) -> Result<(), GateError> {
        let (project, store) = (self.applying(caller)?.project.root, self.store());
        let results: Vec<_> = rows
            .iter()
            .map(|row| {
                row.clone()
                    .kept(Utc::now(), Witness::SelfReported, caller.task.clone())
            })
            .collect();
        let batch = caller
            .task
            .as_ref()
            .map(|task| serde_json::json!([caller.agent, task]).to_string());
        Ok(store.write(Durability::Full, || {
            store.add_results(&project, batch.as_deref(), &results)
        })?)
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn token(&self, secret: &str) -> Result<Option<Token>, GateError> {
        Ok(self.store().token(secret)?)
    }

    fn store(&self) -> StoreGuard<'_> {
        let wanted_at = Instant::now();
        StoreGuard {
            store: self.store.lock().unwrap_or_else(PoisonError::into_inner),
            wanted_at,
        }
    }
}

/// One call's hold on the store.
struct StoreGuard<'a> {
    store: MutexGuard<'a, Store>,
    wanted_at: Instant,
}

impl std::ops::Deref for StoreGuard<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl CallContext {
    /// What was spent before bears only on a call that spends.
    fn standing(
        &self,
        store: &Store,
        caller: &Caller,
        total: Amount,
    ) -> Result<SpendTotals, StoreError> {
        if total == Amount::ZERO {
            return Ok(SpendTotals::default());
        }
        store.standing(&self.project.root, caller.task.as_deref(), Utc::now())
    }
}
