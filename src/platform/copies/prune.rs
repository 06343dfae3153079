//! Deletes copies, and with them the contents that no other copy holds.

use chrono::{TimeDelta, Utc};

use super::{Copies, Result};
use crate::platform::project::UndoConfig;
use crate::records::CopyId;

/// A copy whose call was never permitted was left by a hook that died.
const UNCONFIRMED_LIFETIME: TimeDelta = TimeDelta::days(1);

impl Copies {
    /// Deletes the copy of a call that will not run.
    pub fn discard(&self, copy: CopyId) -> Result<()> {
        let transaction = self.begin()?;
        transaction.execute("DELETE FROM copies WHERE id = ?1", [copy.0])?;
        self.delete_unused_contents()?;
        Ok(transaction.commit()?)
    }

    /// Deletes the copies that are too old, and then the oldest until the rest fit. Returns how many it deleted.
    pub fn prune(&self, limits: &UndoConfig) -> Result<usize> {
        let transaction = self.begin()?;
        let deleted = self.delete_expired(limits)? + self.delete_oldest_beyond(limits, None)?;
        transaction.commit()?;
        Ok(deleted)
    }

    pub(super) fn delete_expired(&self, limits: &UndoConfig) -> Result<usize> {
        let now = Utc::now();
        let oldest = now - TimeDelta::days(limits.days.into());
        let oldest_unconfirmed = now - UNCONFIRMED_LIFETIME;
        let deleted = self.connection.execute(
            "DELETE FROM copies WHERE kept_at < ?1 OR (NOT is_confirmed AND kept_at < ?2)",
            [
                oldest.timestamp_millis(),
                oldest_unconfirmed.timestamp_millis(),
            ],
        )?;
        if deleted > 0 {
            self.delete_unused_contents()?;
        }
        Ok(deleted)
    }

    pub(super) fn delete_oldest_beyond(
        &self,
        limits: &UndoConfig,
        spared: Option<CopyId>,
    ) -> Result<usize> {
        let mut deleted = 0;
        while self.bytes_in_use()? > limits.max_total_bytes() {
            let changed = self.connection.execute(
                "DELETE FROM copies WHERE id = (SELECT min(id) FROM copies WHERE id IS NOT ?1)",
                [spared.map(|copy| copy.0)],
            )?;
            if changed == 0 {
                break;
            }
            self.delete_unused_contents()?;
            deleted += changed;
        }
        Ok(deleted)
    }

    /// The size that the file will have once the current write is committed.
    fn bytes_in_use(&self) -> Result<u64> {
        let bytes: i64 = self.connection.query_row(
            "SELECT (page_count - freelist_count) * page_size
             FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
            [],
            |row| row.get(0),
        )?;
        Ok(bytes.unsigned_abs())
    }

    fn delete_unused_contents(&self) -> Result<()> {
        self.connection.execute(
            "DELETE FROM contents WHERE NOT EXISTS (SELECT 1 FROM paths WHERE paths.content = contents.id)",
            [],
        )?;
        Ok(())
    }
}
