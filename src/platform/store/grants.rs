//! Grants and passes. A grant is a standing yes. A pass is a yes to a step that names its command, kept for when
//! that command comes through a hook. Neither must ever come back once it is used up.

use std::path::Path;

use super::column::{Columns, Json, Millis, path_text};
use super::{Result, Store, StoreError};
use crate::records::{Ask, Digest, Grant, GrantId, Time};

impl Store {
    /// Computes the keyed hash that binds a yes to this unmasked text.
    pub fn digest(&self, text: &str) -> Result<Digest> {
        Digest::of(&self.key()?, text)
            .ok_or_else(|| StoreError::Damaged(self.path.clone(), "its key cannot be used".into()))
    }

    /// Stores a grant, and returns it with its id. Giving the same grant again stores nothing new.
    pub fn add_grant(&self, mut grant: Grant, now: Time) -> Result<Grant> {
        for existing in self.grants(Some(&grant.project), now)? {
            let with_same_id = Grant {
                id: existing.id,
                ..grant.clone()
            };
            if existing == with_same_id {
                return Ok(existing);
            }
        }
        let sql = "INSERT INTO grants (project, terms, ended) VALUES (?, ?, 0)";
        let id = self.insert(sql, (path_text(&grant.project), Json(&grant)))?;
        grant.id = GrantId(id);
        Ok(grant)
    }

    /// Lists the grants that still hold, in one project or in all.
    pub fn grants(&self, project: Option<&Path>, now: Time) -> Result<Vec<Grant>> {
        let sql = "SELECT id, terms FROM grants WHERE NOT ended AND project = coalesce(?, project) ORDER BY id";
        let all = self.query_all(sql, [project.map(path_text)], |row| {
            Ok(Grant {
                id: GrantId(row.get("id")?),
                ..row.json("terms")?
            })
        })?;
        Ok(all.into_iter().filter(|grant| grant.is_live(now)).collect())
    }

    /// Ends the grants that no longer hold, so that setting the clock back cannot revive them.
    pub fn end_lapsed_grants(&self, now: Time) -> Result<()> {
        let live: Vec<_> = self
            .grants(None, now)?
            .into_iter()
            .map(|grant| grant.id)
            .collect();
        self.execute(
            "UPDATE grants SET ended = 1 WHERE NOT ended AND id NOT IN (SELECT value FROM json_each(?))",
            [Json(live)],
        )
    }

    /// Counts one use of a grant, if its uses are limited.
    pub fn use_grant(&self, mut grant: Grant) -> Result<()> {
        let Some(uses) = grant.term.uses_left else {
            return Ok(());
        };
        self.make_durable();
        grant.term.uses_left = Some(uses.saturating_sub(1));
        self.execute(
            "UPDATE grants SET terms = ? WHERE id = ?",
            (Json(&grant), grant.id.0),
        )
    }

    /// Ends a grant, and returns whether it was still in force. Its row stays, so that its id is never another's.
    pub fn revoke_grant(&self, id: GrantId) -> Result<bool> {
        let sql = "UPDATE grants SET ended = 1 WHERE id = ? AND NOT ended";
        Ok(self.execute_counted(sql, [id.0])? > 0)
    }

    /// Stores a pass, and clears away those that have lapsed.
    pub fn add_pass(&self, digest: &str, now: Time) -> Result<()> {
        self.execute(
            "DELETE FROM passes WHERE at < ?",
            [Millis(now - Ask::GRACE)],
        )?;
        self.execute(
            "INSERT INTO passes (digest, at) VALUES (?, ?)",
            (digest, Millis(now)),
        )
    }

    /// Uses up a pass, and returns whether there was one.
    pub fn take_pass(&self, digest: &str, now: Time) -> Result<bool> {
        let sql = "DELETE FROM passes WHERE rowid = (SELECT rowid FROM passes WHERE digest = ? AND at >= ?)";
        let was_there = self.execute_counted(sql, (digest, Millis(now - Ask::GRACE)))? > 0;
        if was_there {
            self.make_durable();
        }
        Ok(was_there)
    }
}
