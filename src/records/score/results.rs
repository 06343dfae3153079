//! Evaluation results, from JSON, JSON Lines or a spreadsheet's CSV.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::{excerpt, fold};
use crate::records::{CheckResult, Time, Witness};
use crate::rules::policy::wire::{self, Scalar};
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

impl TryFrom<WireRow> for Row {
    type Error = String;

    fn try_from(row: WireRow) -> Result<Self, String> {
        Self::read(&row.check, &row.runs.0, &row.passed.0)
    }
}

impl Row {
    pub fn kept(self, at: Time, witness: Witness, task: Option<String>) -> CheckResult {
        CheckResult {
            at,
            witness,
            task,
            check: self.check,
            runs: self.runs,
            passed: self.passed,
        }
    }

    fn read(check: &str, runs: &str, passed: &str) -> Result<Self, String> {
        let whole = |name, text: &str| match Amount::read_written(text) {
            Err(error @ AmountError::Ambiguous(..)) => Err(format!("`{name}`: {error}")),
            read => read
                .ok()
                .and_then(Amount::to_whole)
                .ok_or_else(|| format!("`{name}` is `{}`: write a whole number", excerpt(text))),
        };
        let row = Self {
            check: check.trim().to_lowercase(),
            runs: whole("runs", runs)?,
            passed: whole("passed", passed)?,
        };
        if row.check.is_empty() {
            Err("`check` is empty: name the check".into())
        } else if row.passed > row.runs {
            Err(format!(
                "`passed` ({}) is more than `runs` ({})",
                row.passed, row.runs
            ))
        } else {
            Ok(row)
        }
    }
}

pub fn read_results(text: &str) -> Result<Vec<Row>, String> {
    #[derive(Deserialize)]
    struct Wrapped {
        results: Vec<Row>,
    }
    let text = text.trim_start_matches('\u{feff}');
    let first = serde_json::Deserializer::from_str(text)
        .into_iter::<serde_json::Value>()
        .next();
    let rows = match first {
        _ if wire::is_array(text) => wire::from_text(text).map_err(|error| error.0)?,
        Some(Ok(row)) if row.get("check").is_some() => read_lines(text)?,
        _ if text.trim_start().starts_with('{') => {
            wire::from_text::<Wrapped>(text)
                .map_err(|error| error.0)?
                .results
        }
        _ => read_table(text)?,
    };
    if rows.is_empty() {
        Err("there are no results in it: add a row of check, runs and passed".into())
    } else {
        Ok(rows)
    }
}

fn read_lines(text: &str) -> Result<Vec<Row>, String> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<serde_json::Value>();
    let mut rows = Vec::new();
    while let Some(value) = stream.next() {
        let line = || {
            text.get(..stream.byte_offset())
                .unwrap_or_default()
                .lines()
                .count()
        };
        let value = value.map_err(|error| format!("not valid JSON: {error}"))?;
        rows.push(wire::from_value(value).map_err(|error| format!("line {}: {error}", line()))?);
    }
    Ok(rows)
}

/// The header row says which separator the file uses. Titles above it and other columns are passed over.
fn read_table(text: &str) -> Result<Vec<Row>, String> {
    for separator in *b",;\t|" {
        let mut reader = csv::ReaderBuilder::new();
        let mut reader = reader
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut records = reader.records();
        let Some(columns) = records
            .by_ref()
            .flatten()
            .find_map(|record| header(&record))
        else {
            continue;
        };
        let mut rows = Vec::new();
        for record in records {
            let record = record.map_err(|error| error.to_string())?;
            let [check, runs, passed] =
                columns.map(|column| record.get(column).unwrap_or_default().trim());
            if record.iter().all(|cell| cell.trim().is_empty()) || header(&record).is_some() {
                continue;
            }
            let line = record.position().map_or(0, csv::Position::line);
            if matches!(
                fold(check).trim_end_matches(':'),
                "total" | "totals" | "grand total" | "sum"
            ) {
                return Err(format!(
                    "line {line}: `{check}` looks like a row of totals, which would count twice: remove it"
                ));
            }
            rows.push(
                Row::read(check, runs, passed).map_err(|error| format!("line {line}: {error}"))?,
            );
        }
        return Ok(rows);
    }
    Err(
        "it is not JSON, and no row has the columns `check`, `runs` and `passed`: add that header"
            .into(),
    )
}

fn header(record: &csv::StringRecord) -> Option<[usize; 3]> {
    let column = |name| {
        record
            .iter()
            .position(|cell| fold(cell).trim_matches('"') == name)
    };
    Some([column("check")?, column("runs")?, column("passed")?])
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
        let error = |text| read_results(text).unwrap_err();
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
