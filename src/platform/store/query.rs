//! The few ways in which the tables' files run SQL. Values are always bound, and never written into a statement.

use rusqlite::{Params, Row};

use super::{Result, Store};

impl Store {
    /// Runs a statement that returns no rows.
    pub(super) fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.execute_counted(sql, params)?;
        Ok(())
    }

    /// Runs a statement, and returns how many rows it changed.
    pub(super) fn execute_counted(&self, sql: &str, params: impl Params) -> Result<usize> {
        let session = self.session()?;
        let mut statement = session.explained(session.connection.prepare_cached(sql))?;
        let changed = session.explained(statement.execute(params))?;
        // Outside a transaction, the statement was a whole write by itself.
        if session.connection.is_autocommit() {
            session.record_log_in_mark();
        }
        Ok(changed)
    }

    /// Runs an INSERT, and returns the id of the new row.
    pub(super) fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        let session = self.session()?;
        self.execute(sql, params)?;
        Ok(session.connection.last_insert_rowid())
    }

    /// Runs a query, and turns each row into a value with `read`.
    pub(super) fn query_all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let session = self.session()?;
        let mut statement = session.explained(session.connection.prepare_cached(sql))?;
        let rows = session.explained(statement.query_map(params, read))?;
        session.explained(rows.collect())
    }

    /// Runs a query that finds one row at most.
    pub(super) fn query_one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.query_all(sql, params, read)?.into_iter().next())
    }

    /// Whether the query finds a row.
    pub(super) fn exists(&self, sql: &str, params: impl Params) -> Result<bool> {
        let session = self.session()?;
        let mut statement = session.explained(session.connection.prepare_cached(sql))?;
        session.explained(statement.exists(params))
    }
}
