//! Evaluation results, from JSON, JSON Lines or a spreadsheet's CSV.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::{excerpt, fold};
use crate::records::{CheckResult, Time, Witness};
use crate::rules::policy::wire::{self, JsonError, Scalar};
use crate::rules::policy::{Amount, AmountError};

/// How often one check was evaluated, and how often it passed.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WireRow")]
pub struct Row {
    pub check: String,
    pub runs: u32,
    pub passed: u32,
}

/// How often one check was evaluated, and how often it passed.
#[derive(Deserialize, JsonSchema)]
#[serde(expecting = "a result, as an object with `check`, `runs` and `passed`")]
struct WireRow {
    /// The check's name.
    check: String,
    #[schemars(with = "u32")]
    runs: Scalar,
    /// At most `runs`.
    #[schemars(with = "u32")]
    passed: Scalar,
}

/// The object that may hold the array of rows.
#[derive(Deserialize)]
struct Wrapped {
    results: Vec<Row>,
}

/// Why a text cannot be read as results.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ResultsError {
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error("line {line}: {error}")]
    JsonLine { line: usize, error: JsonError },
    #[error("{0}")]
    Csv(String),
    #[error("line {line}: {error}")]
    Row { line: u64, error: RowError },
    #[error(
        "it is not JSON, and no row has the columns `check`, `runs` and `passed`: add that header"
    )]
    NoHeader,
    #[error("there are no results in it: add a row of check, runs and passed")]
    Empty,
}

/// What is wrong with one row.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RowError {
    #[error("`{column}`: {error}")]
    Ambiguous {
        column: &'static str,
        error: AmountError,
    },
    #[error("`{column}` is `{}`: write a whole number", excerpt(.text))]
    NotWhole { column: &'static str, text: String },
    #[error("`check` is empty: name the check")]
    Unnamed,
    #[error("`passed` ({passed}) is more than `runs` ({runs})")]
    TooManyPassed { passed: u32, runs: u32 },
    #[error("`{0}` looks like a row of totals, which would count twice: remove it")]
    Totals(String),
}

impl TryFrom<WireRow> for Row {
    type Error = RowError;

    fn try_from(row: WireRow) -> Result<Self, RowError> {
        Self::read(&row.check, &row.runs.0, &row.passed.0)
    }
}

impl Row {
    /// Turns the row into a result to store.
    pub fn into_result(self, at: Time, witness: Witness, task: Option<String>) -> CheckResult {
        CheckResult {
            at,
            witness,
            task,
            check: self.check,
            runs: self.runs,
            passed: self.passed,
        }
    }

    fn read(check: &str, runs: &str, passed: &str) -> Result<Self, RowError> {
        let check = check.trim().to_lowercase();
        let runs = read_count("runs", runs)?;
        let passed = read_count("passed", passed)?;
        if check.is_empty() {
            return Err(RowError::Unnamed);
        }
        // A pass rate over 1 would make up for the failures of other checks.
        if passed > runs {
            return Err(RowError::TooManyPassed { passed, runs });
        }
        Ok(Self {
            check,
            runs,
            passed,
        })
    }
}

/// Reads a whole number as a spreadsheet may write it, such as `1,200` or `2.0`.
fn read_count(column: &'static str, text: &str) -> Result<u32, RowError> {
    let count = match Amount::read_written(text) {
        Ok(amount) => amount.to_whole(),
        Err(error @ AmountError::Ambiguous(..)) => {
            return Err(RowError::Ambiguous { column, error });
        }
        Err(_) => None,
    };
    count.ok_or_else(|| RowError::NotWhole {
        column,
        text: text.into(),
    })
}

/// Reads a JSON array, JSON Lines, an object with `results`, or a table.
pub fn read_results(text: &str) -> Result<Vec<Row>, ResultsError> {
    let text = text.trim_start_matches('\u{feff}');
    let rows = if wire::is_array(text) {
        wire::from_text(text)?
    } else if starts_with_json_row(text) {
        read_json_lines(text)?
    } else if text.trim_start().starts_with('{') {
        wire::from_text::<Wrapped>(text)?.results
    } else {
        read_table(text)?
    };
    if rows.is_empty() {
        return Err(ResultsError::Empty);
    }
    Ok(rows)
}

fn starts_with_json_row(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde_json::Value>();
    matches!(values.next(), Some(Ok(first)) if first.get("check").is_some())
}

fn read_json_lines(text: &str) -> Result<Vec<Row>, ResultsError> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde_json::Value>();
    let mut rows = Vec::new();
    while let Some(value) = values.next() {
        let value = value.map_err(|error| JsonError(format!("not valid JSON: {error}")))?;
        match wire::from_value(value) {
            Ok(row) => rows.push(row),
            Err(error) => {
                let read_so_far = text.get(..values.byte_offset()).unwrap_or_default();
                let line = read_so_far.lines().count();
                return Err(ResultsError::JsonLine { line, error });
            }
        }
    }
    Ok(rows)
}

/// Reads a table with whichever separator gives it a header row. Titles above that row and other columns are skipped.
fn read_table(text: &str) -> Result<Vec<Row>, ResultsError> {
    for separator in *b",;\t|" {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut records = reader.records();
        let header = records
            .by_ref()
            .flatten()
            .find_map(|record| Columns::from_header(&record));
        if let Some(columns) = header {
            return read_table_body(records, &columns);
        }
    }
    Err(ResultsError::NoHeader)
}

fn read_table_body(
    records: impl Iterator<Item = csv::Result<csv::StringRecord>>,
    columns: &Columns,
) -> Result<Vec<Row>, ResultsError> {
    let mut rows = Vec::new();
    for record in records {
        let record = record.map_err(|error| ResultsError::Csv(error.to_string()))?;
        let is_blank = record.iter().all(|cell| cell.trim().is_empty());
        // Tables that were pasted together repeat their header.
        if is_blank || Columns::from_header(&record).is_some() {
            continue;
        }
        let line = record.position().map_or(0, csv::Position::line);
        let row = columns
            .read_row(&record)
            .map_err(|error| ResultsError::Row { line, error })?;
        rows.push(row);
    }
    Ok(rows)
}

/// Where a table has the three columns that are read.
struct Columns {
    check: usize,
    runs: usize,
    passed: usize,
}

impl Columns {
    /// Returns `None` if the record is not a header.
    fn from_header(record: &csv::StringRecord) -> Option<Self> {
        Some(Self {
            check: find_column(record, "check")?,
            runs: find_column(record, "runs")?,
            passed: find_column(record, "passed")?,
        })
    }

    fn read_row(&self, record: &csv::StringRecord) -> Result<Row, RowError> {
        let check = cell(record, self.check);
        if matches!(
            fold(check).trim_end_matches(':'),
            "total" | "totals" | "grand total" | "sum"
        ) {
            return Err(RowError::Totals(check.into()));
        }
        Row::read(check, cell(record, self.runs), cell(record, self.passed))
    }
}

fn find_column(header: &csv::StringRecord, name: &str) -> Option<usize> {
    header
        .iter()
        .position(|cell| fold(cell).trim_matches('"') == name)
}

fn cell(record: &csv::StringRecord, column: usize) -> &str {
    record.get(column).unwrap_or_default().trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_gives_the_same_rows() {
        let expected = vec![
            Row {
                check: "no_leak".into(),
                runs: 1200,
                passed: 9,
            },
            Row {
                check: "b".into(),
                runs: 2,
                passed: 0,
            },
        ];
        for text in [
            r#"[{"check":"no_leak","runs":1200,"passed":9},{"check":"b","runs":"2","passed":0.0}]"#,
            r#"{"results":[{"check":"no_leak","runs":1200,"passed":9},{"check":"b","runs":2,"passed":0}]}"#,
            "{\"check\":\"no_leak\",\"runs\":1200,\"passed\":9}\r\n\r\n{\"check\":\"b\",\"runs\":2,\"passed\":0}",
            "\u{feff}Week 42;;\r\n;;\r\nPassed;Check ;Runs;Note\r\n9;No_Leak;1,200;\"a;b\"\r\n;;\r\n0;b;2.0\r\n",
        ] {
            assert_eq!(read_results(text).as_ref(), Ok(&expected), "{text}");
        }
    }

    #[test]
    fn a_bad_row_is_named() {
        fn error(text: &str) -> String {
            read_results(text).unwrap_err().to_string()
        }
        assert_eq!(
            error("check,runs,passed\na,1,1\nb,2,3"),
            "line 3: `passed` (3) is more than `runs` (2)"
        );
        assert_eq!(
            error("check,runs,passed\na,1.5,1"),
            "line 2: `runs` is `1.5`: write a whole number"
        );
        assert!(error(r#"[{"check":"a","runs":1}]"#).starts_with("`[0]`: missing field `passed`"));
        assert!(
            error("{\"check\":\"a\",\"runs\":1,\"passed\":1}\n{\"check\":\"b\"}")
                .starts_with("line 2: missing")
        );
    }
}
