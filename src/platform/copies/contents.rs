//! The contents of files. Each is stored once, in chunks, however many copies hold it.

use std::io::Write;
use std::path::Path;

use rusqlite::{OptionalExtension, params};
use sha2::{Digest as _, Sha256};

use super::disk::read_in_chunks;
use super::{Copies, CopyError, Result};
use crate::records::ContentHash;

impl Copies {
    /// Stores a file that has this hash, unless its content is stored already. Returns the content's row.
    pub(super) fn store_content(&self, path: &Path, hash: &ContentHash) -> Result<i64> {
        if let Some(content) = self.find_content(hash)? {
            return Ok(content);
        }
        self.connection
            .prepare_cached("INSERT INTO contents (hash, size) VALUES ('', 0)")?
            .execute([])?;
        let content = self.connection.last_insert_rowid();
        let mut insert = self
            .connection
            .prepare_cached("INSERT INTO chunks (content, bytes) VALUES (?1, ?2)")?;
        // The file may have changed since it was hashed, so the hash that is stored is that of the stored bytes.
        let stored_hash = read_in_chunks(path, |chunk| {
            insert.execute(params![content, chunk])?;
            Ok(())
        })?;
        self.connection
            .prepare_cached(
                "UPDATE contents
                 SET hash = ?2, size = (SELECT coalesce(sum(length(bytes)), 0) FROM chunks WHERE content = ?1)
                 WHERE id = ?1",
            )?
            .execute(params![content, stored_hash.0])?;
        Ok(content)
    }

    /// Writes a stored content out. It fails if what it wrote is not what was stored.
    pub fn write_content(&self, hash: &ContentHash, output: &mut impl Write) -> Result<()> {
        let content = self.find_content(hash)?.ok_or(CopyError::Gone)?;
        let mut select = self
            .connection
            .prepare_cached("SELECT bytes FROM chunks WHERE content = ?1 ORDER BY id")?;
        let mut rows = select.query([content])?;
        let mut hasher = Sha256::new();
        while let Some(row) = rows.next()? {
            let chunk: Vec<u8> = row.get("bytes")?;
            hasher.update(&chunk);
            output.write_all(&chunk).map_err(CopyError::from_write)?;
        }
        if hex::encode(hasher.finalize()) != hash.0 {
            return Err(CopyError::Damaged);
        }
        Ok(())
    }

    fn find_content(&self, hash: &ContentHash) -> Result<Option<i64>> {
        let mut select = self
            .connection
            .prepare_cached("SELECT id FROM contents WHERE hash = ?1")?;
        Ok(select
            .query_row([&hash.0], |row| row.get("id"))
            .optional()?)
    }
}
