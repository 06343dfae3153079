//! What only the owner may do: read the queue, answer, grant, save and accept.
//!
//! The server must never be given an [`Owner`], or an agent could answer its own asks.

mod answer;
mod decisions;
mod drafts;
mod grant;
mod ledger;
mod lookups;
mod queue;
mod records;
mod save;
mod scores;
mod settle;
mod staging;
mod tasks;
mod traces;

use std::path::Path;

use chrono::Utc;

pub use crate::platform::store::{Filter, Revision};
pub use answer::Reply;
pub use drafts::{DraftKeeper, Keeping, LeftDraft, TypedIn};
pub use ledger::Usage;
pub use queue::{Change, Item, ItemId, Queue};
pub use records::RecordsChange;
pub use save::{Stamp, stamped};
pub use scores::Runs;
pub use settle::settled_clause;

use crate::platform::project::{FileError, Home, Project, RulesFile};
use crate::platform::store::{Durability, Store, StoreError, Token};
use crate::records::EntryId;
use crate::rules::policy::Amount;
use crate::services::decisions::DecisionError;

/// Why one of the owner's verbs failed.
#[derive(Debug, thiserror::Error)]
pub enum OwnerError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot write the result: {0}")]
    Output(#[from] std::io::Error),
    #[error("the file changed on disk meanwhile, so nothing was written: review that change first")]
    ChangedOnDisk,
    /// There is no such ask, entry, grant, item, check or task.
    #[error("{0}")]
    NotFound(String),
    /// The verb contradicts an earlier answer, takes a name that is in use, or comes too late.
    #[error("{0}")]
    Conflict(String),
    /// An argument is wrong.
    #[error("{0}")]
    Invalid(String),
    /// The verb does not fit what is there.
    #[error("{0}")]
    Refused(String),
}

impl From<DecisionError> for OwnerError {
    fn from(error: DecisionError) -> Self {
        match error {
            DecisionError::Store(error) => Self::Store(error),
            DecisionError::File(error) => Self::File(error),
            other => Self::Invalid(other.to_string()),
        }
    }
}

/// The owner's access to the store and to the rules files.
#[derive(Debug)]
pub struct Owner {
    pub home: Home,
    store: Store,
}

impl Owner {
    pub fn open(home: Home) -> Result<Self, OwnerError> {
        Ok(Self {
            store: Store::open(&home.store())?,
            home,
        })
    }

    /// The project that a folder lies in.
    pub fn project_around(&self, folder: &Path) -> Result<Project, OwnerError> {
        self.project_with_config(folder, &self.home.read_config()?)
    }

    /// Stops an entry's spends from counting towards the limits, and returns their amount.
    pub fn void(&self, id: EntryId) -> Result<Amount, OwnerError> {
        let amount = self
            .store
            .write(Durability::Full, || self.store.void_spends(id))?;
        if amount == Amount::ZERO {
            return Err(OwnerError::NotFound(format!(
                "entry {id} has no spend that counts"
            )));
        }
        Ok(amount)
    }

    /// Records that the owner connected or disconnected a host, so that a hook that vanishes is missed.
    pub fn set_connected(
        &self,
        host: &str,
        place: &Path,
        is_connected: bool,
    ) -> Result<(), OwnerError> {
        Ok(self.store.set_connected(host, place, is_connected)?)
    }

    /// Revokes a token. Returns false if no token has that name.
    pub fn revoke_token(&self, name: &str) -> Result<bool, OwnerError> {
        Ok(self
            .store
            .write(Durability::Full, || self.store.revoke_token(name))?)
    }

    /// Creates a token for the file's folder, and returns it with its secret. The secret is not stored.
    pub fn add_token(&self, name: &str, file: &RulesFile) -> Result<(Token, String), OwnerError> {
        let mut random = [0; 24];
        getrandom::fill(&mut random).map_err(no_randomness)?;
        let secret = format!("aln_{}", hex::encode(random));
        let token = Token {
            name: name.into(),
            directory: file.folder().into(),
            added_at: Utc::now(),
        };
        self.store.write(Durability::Full, || {
            if self.store.tokens()?.iter().any(|other| other.name == name) {
                return Err(OwnerError::Conflict(format!(
                    "a token is already named `{name}`: revoke it, or pick another name"
                )));
            }
            Ok(self.store.add_token(&token, &secret)?)
        })?;
        Ok((token, secret))
    }
}

fn no_randomness(error: getrandom::Error) -> OwnerError {
    OwnerError::Refused(format!("no source of randomness: {error}"))
}
