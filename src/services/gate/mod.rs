//! The agent's verbs: check, ask, wait and withdraw, and the handling of a host's tool call.
//!
//! Start at [`Gate::handle_call`], which every hook call goes through.
//!
//! INVARIANT: every failure is an `Err`, and no caller turns an `Err` into a yes.

mod client;
mod context;
mod decision_points;
mod earlier_yes;
mod follow_up;
mod hook;
mod notify;
mod remote;
mod reply;
mod request;
mod safety_net;
mod steering;
mod story;
mod submit;
mod tagging;
mod twins;
mod wait;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use chrono::Utc;

pub use client::{Ending, GateClient, LayerText};
pub use context::CallContext;
use context::LastRead;
pub use follow_up::{CallKey, Event, HostOptions, Report};
pub use hook::{Handled, HookCall};
pub use remote::{Remote, RemoteError};
pub use reply::Reply;
pub use request::{AskOptions, Checked, Request};
pub use steering::{Steering, TaskEvent, TaskReport};
pub use tagging::preview_by_sources;
pub(super) use tagging::tag;
pub use twins::Delivery;
use wait::PendingAsks;
pub use wait::Watch;

use crate::platform::project::{FileError, Home};
use crate::platform::store::{Durability, Store, StoreError, Token};
use crate::records::score::Row;
use crate::records::{Caller, EntryId, Witness};

/// Why the gate could not judge or record. It is never a yes.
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
    #[error("it was to be undoable, and no copy could be kept: {0}")]
    NoCopy(String),
    #[error("the decisions cannot be read: {0}")]
    Decisions(String),
    #[error(transparent)]
    Remote(#[from] RemoteError),
}

/// The gate on this machine. It holds no rules of its own: every call reads them afresh.
#[derive(Debug)]
pub struct Gate {
    home: Home,
    store: Mutex<Store>,
    last_read: Mutex<Option<LastRead>>,
    pending: PendingAsks,
}

impl Gate {
    pub fn open(home: Home) -> Result<Self, GateError> {
        Ok(Self {
            store: Mutex::new(Store::open(&home.store())?),
            home,
            last_read: Mutex::new(None),
            pending: PendingAsks::default(),
        })
    }

    /// Judges by the rules in force and the grants, and records nothing.
    pub fn check(&self, caller: &Caller, request: &Request) -> Result<Checked, GateError> {
        let store = self.store();
        let context = self.read_context(&store, caller, request.writes())?;
        let spent = context.spend_totals(&store, caller, request.total())?;
        match request.by(caller).as_ref() {
            Request::Action(action) => {
                let judgement = match context.covering_grants(&store, caller, action)? {
                    Some(cover) => cover.remainder,
                    None => context.rules.judge(&action.step, &spent),
                };
                Ok(Checked::action(judgement, action))
            }
            Request::Plan { plan, .. } => Ok(Checked::Plan(context.rules.judge_plan(plan, &spent))),
        }
    }

    /// The project, the rules and the config that apply to this caller now.
    pub fn context_of(&self, caller: &Caller) -> Result<CallContext, GateError> {
        self.read_context(&self.store(), caller, &[])
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The token with this secret, unless it was revoked.
    pub fn token(&self, secret: &str) -> Result<Option<Token>, GateError> {
        Ok(self.store().token(secret)?)
    }

    /// Keeps an agent's own account of its checks. A second account of the same task replaces the first, and
    /// accounts that name no task add up.
    fn record_results(&self, caller: &Caller, rows: &[Row]) -> Result<(), GateError> {
        let project = self.context_of(caller)?.project.root;
        let mut results = Vec::new();
        for row in rows {
            let task = caller.task.clone();
            results.push(
                row.clone()
                    .into_result(Utc::now(), Witness::SelfReported, task),
            );
        }
        let batch = caller
            .task
            .as_ref()
            .map(|task| serde_json::json!([caller.agent, task]).to_string());
        let store = self.store();
        store.write(Durability::Full, || {
            store.add_results(&project, batch.as_deref(), &results)
        })?;
        Ok(())
    }

    fn store(&self) -> StoreGuard<'_> {
        self.store_wanted_at(Instant::now())
    }

    fn store_wanted_at(&self, wanted_at: Instant) -> StoreGuard<'_> {
        // A thread that panicked left no transaction open, so the store is still sound.
        let store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        StoreGuard { store, wanted_at }
    }
}

/// One call's exclusive hold on the store, among the threads of a server.
struct StoreGuard<'a> {
    store: MutexGuard<'a, Store>,
    /// When the call began to wait for its turn. Rules that were read later are fresh enough for it.
    wanted_at: Instant,
}

impl std::ops::Deref for StoreGuard<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}
