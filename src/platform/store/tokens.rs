//! Agents' tokens. Only a hash is kept: a token is random and long, so it needs no salt.

use std::path::PathBuf;

use rusqlite::Row;
use serde::Serialize;

use super::column::{Columns, Millis, path_text};
use super::{Result, Store};
use crate::records::Time;
use crate::rules::policy::Fingerprint;

#[derive(Debug, Clone, Serialize)]
pub struct Token {
    pub name: String,
    /// Its calls are judged as if they ran here.
    #[serde(rename = "project")]
    pub directory: PathBuf,
    pub added_at: Time,
}

fn read_token(row: &Row<'_>) -> rusqlite::Result<Token> {
    Ok(Token {
        name: row.get("name")?,
        directory: row.path("directory")?,
        added_at: row.time("added_at")?,
    })
}

impl Store {
    pub fn add_token(&self, token: &Token, secret: &str) -> Result<()> {
        let row = (
            Fingerprint::of(secret).to_string(),
            &token.name,
            path_text(&token.directory),
            Millis(token.added_at),
        );
        self.execute(
            "INSERT INTO tokens (hash, name, directory, added_at)
            VALUES (?, ?, ?, ?)",
            row,
        )
    }

    /// Finds the token that a caller presents.
    pub fn token(&self, secret: &str) -> Result<Option<Token>> {
        self.query_one(
            "SELECT name, directory, added_at FROM tokens WHERE hash = ?",
            [Fingerprint::of(secret).to_string()],
            read_token,
        )
    }

    pub fn tokens(&self) -> Result<Vec<Token>> {
        self.query_all(
            "SELECT name, directory, added_at FROM tokens ORDER BY added_at",
            [],
            read_token,
        )
    }

    /// Removes a token, and returns whether there was one of that name.
    pub fn revoke_token(&self, name: &str) -> Result<bool> {
        Ok(self.execute_counted("DELETE FROM tokens WHERE name = ?", [name])? > 0)
    }
}
