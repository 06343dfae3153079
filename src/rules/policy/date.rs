//! Dates as people write them. A text with two readings is refused and never guessed.

use chrono::{Datelike, NaiveDate};

use crate::base::excerpt;

/// Why a text is not one date.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    #[error("`{0}` is not a date: write it as YYYY-MM-DD")]
    NotADate(String),
    #[error("`{0}` could mean {1} or {2}: write the one you mean")]
    Ambiguous(String, NaiveDate, NaiveDate),
}

/// The orders in which people write a date, with spaces for its separators.
const FORMATS: &[&str] = &[
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%B %d %Y", "%Y %B %d",
];

/// Reads a date in any common order, provided that all orders that fit agree on the day.
pub fn read_date(text: &str) -> Result<NaiveDate, DateError> {
    let spaced = text.trim().replace(['-', '/', '.', ','], " ");
    let mut readings = FORMATS
        .iter()
        .filter_map(|format| NaiveDate::parse_from_str(&spaced, format).ok())
        // Without this, `20/10/26` would be read as a day in the first century.
        .filter(|date| (1000..=9999).contains(&date.year()));
    let Some(first) = readings.next() else {
        return Err(DateError::NotADate(excerpt(text).into_owned()));
    };
    if let Some(second) = readings.find(|date| *date != first) {
        return Err(DateError::Ambiguous(
            excerpt(text).into_owned(),
            first,
            second,
        ));
    }
    Ok(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_with_one_reading_is_that_date() {
        for text in [
            "2026-10-20",
            "2026/10/20",
            "20 Oct 2026",
            "October 20, 2026",
            "20.10.2026",
            "10/20/2026",
        ] {
            assert_eq!(read_date(text).unwrap().to_string(), "2026-10-20", "{text}");
        }
    }

    #[test]
    fn a_date_with_two_readings_names_both() {
        let message = read_date("03/04/2026").unwrap_err().to_string();
        assert_eq!(
            message,
            "`03/04/2026` could mean 2026-04-03 or 2026-03-04: write the one you mean"
        );
        assert!(read_date("2026-02-30").is_err());
        assert!(read_date("20/10/26").is_err());
    }
}
