//! Grants, and passes: a yes to a step that names its command, kept for when that command comes by a hook.

use std::path::Path;

use super::column::{Columns, Json, Millis, path};
use super::{Result, Store, StoreError};
use crate::records::{Ask, Digest, Grant, GrantId, Time};

impl Store {
    /// What binds a yes to this unmasked text.
    pub fn digest(&self, text: &str) -> Result<Digest> {
        Digest::of(&self.key()?, text)
            .ok_or_else(|| StoreError::Damaged(self.path.clone(), "its key cannot be used".into()))
    }

    /// Giving the same grant again stores nothing new.
    pub fn add_grant(&self, grant: Grant, now: Time) -> Result<Grant> {
        let is_same = |other: &Grant| {
            *other
                == Grant {
                    id: other.id,
                    ..grant.clone()
                }
        };
        if let Some(same) = self
            .grants(Some(&grant.project), now)?
            .into_iter()
            .find(is_same)
        {
            return Ok(same);
        }
        let id = self.insert(
            "INSERT INTO grants VALUES (NULL, ?, ?, 0)",
            (path(&grant.project), Json(&grant)),
        )?;
        Ok(Grant {
            id: GrantId(id),
            ..grant
        })
    }

    /// Those that still hold, in one project or in all.
    pub fn grants(&self, project: Option<&Path>, now: Time) -> Result<Vec<Grant>> {
        let sql = "SELECT id, terms FROM grants WHERE NOT ended AND project = coalesce(?, project)";
        let all = self.all(sql, [project.map(path)], |row| {
            Ok(Grant {
                id: GrantId(row.get("id")?),
                ..row.json("terms")?
            })
        })?;
        Ok(all.into_iter().filter(|grant| grant.is_live(now)).collect())
    }

    /// Also ends those whose time is up, so that setting the clock back cannot revive them.
    pub fn end_lapsed_grants(&self, now: Time) -> Result<()> {
        let live: Vec<_> = self
            .grants(None, now)?
            .into_iter()
            .map(|grant| grant.id)
            .collect();
        self.run(
            "UPDATE grants SET ended = 1 WHERE NOT ended AND id NOT IN (SELECT value FROM json_each(?))",
            [Json(live)],
        )
        .map(drop)
    }

    pub fn use_grant(&self, mut grant: Grant) -> Result<()> {
        let Some(uses) = grant.term.uses_left else {
            return Ok(());
        };
        self.make_durable();
        grant.term.uses_left = Some(uses.saturating_sub(1));
        self.run(
            "UPDATE grants SET terms = ? WHERE id = ?",
            (Json(&grant), grant.id.0),
        )
        .map(drop)
    }

    /// False if no such grant holds. Its row stays, so that its id is never another's.
    pub fn revoke_grant(&self, id: GrantId) -> Result<bool> {
        Ok(self.run(
            "UPDATE grants SET ended = 1 WHERE id = ? AND NOT ended",
            [id.0],
        )? > 0)
    }

    pub fn add_pass(&self, digest: &str, now: Time) -> Result<()> {
        self.run(
            "DELETE FROM passes WHERE at < ?",
            [Millis(now - Ask::GRACE)],
        )?;
        self.run("INSERT INTO passes VALUES (?, ?)", (digest, Millis(now)))
            .map(drop)
    }

    /// True if there was one. It is good once.
    pub fn take_pass(&self, digest: &str, now: Time) -> Result<bool> {
        let sql = "DELETE FROM passes WHERE rowid = (SELECT rowid FROM passes WHERE digest = ? AND at >= ?)";
        let was_there = self.run(sql, (digest, Millis(now - Ask::GRACE)))? > 0;
        if was_there {
            self.make_durable();
        }
        Ok(was_there)
    }
}
