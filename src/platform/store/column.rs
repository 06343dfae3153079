//! How our types are written to a column and read back.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::records::Time;
use crate::rules::Sources;

/// A value that is stored as its text: a keyword, an amount or a path.
pub struct Text<T>(pub T);

impl<T: FromStr<Err: ToString>> FromSql for Text<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value
            .as_str()?
            .parse()
            .map(Self)
            .map_err(|error: T::Err| FromSqlError::Other(error.to_string().into()))
    }
}

/// A value that is stored as JSON.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?)
            .map(Self)
            .map_err(FromSqlError::other)
    }
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let json = serde_json::to_string(&self.0);
        json.map(Into::into)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

/// A time that is stored as milliseconds since 1970.
pub struct Millis(pub Time);

impl FromSql for Millis {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let millis = value.as_i64()?;
        Time::from_timestamp_millis(millis)
            .map(Self)
            .ok_or(FromSqlError::OutOfRange(millis))
    }
}

impl ToSql for Millis {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.0.timestamp_millis().into())
    }
}

/// The text under which a path is stored.
pub fn path_text(path: &Path) -> Cow<'_, str> {
    path.to_string_lossy()
}

/// Reads our types from a row, by the column's name.
pub trait Columns {
    fn text<T: FromStr<Err: ToString>>(&self, name: &str) -> rusqlite::Result<T>;
    fn json<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<T>;
    fn time(&self, name: &str) -> rusqlite::Result<Time>;
    /// Reads the columns `rules`, `settings` and `tags`.
    fn sources(&self) -> rusqlite::Result<Sources>;
    fn optional_text<T: FromStr<Err: ToString>>(&self, name: &str) -> rusqlite::Result<Option<T>>;
    fn optional_time(&self, name: &str) -> rusqlite::Result<Option<Time>>;

    fn path(&self, name: &str) -> rusqlite::Result<PathBuf> {
        self.text(name)
    }
}

impl Columns for Row<'_> {
    fn text<T: FromStr<Err: ToString>>(&self, name: &str) -> rusqlite::Result<T> {
        self.get(name).map(|Text(value)| value)
    }

    fn json<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<T> {
        self.get(name).map(|Json(value)| value)
    }

    fn time(&self, name: &str) -> rusqlite::Result<Time> {
        self.get(name).map(|Millis(time)| time)
    }

    fn optional_text<T: FromStr<Err: ToString>>(&self, name: &str) -> rusqlite::Result<Option<T>> {
        let text: Option<Text<T>> = self.get(name)?;
        Ok(text.map(|Text(value)| value))
    }

    fn optional_time(&self, name: &str) -> rusqlite::Result<Option<Time>> {
        let millis: Option<Millis> = self.get(name)?;
        Ok(millis.map(|Millis(time)| time))
    }

    fn sources(&self) -> rusqlite::Result<Sources> {
        Ok(Sources {
            rules: self.get("rules")?,
            settings: self.get("settings")?,
            tags: self.get("tags")?,
            ..Sources::default()
        })
    }
}
