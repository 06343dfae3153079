//! Times and durations as people type them.

use std::time::Duration;

use chrono::{DateTime, NaiveDate, NaiveTime, TimeZone};

use super::Time;
use crate::rules::policy::{Amount, read_date};

/// The suffixes of a duration, each with its length in seconds.
const UNITS: [(char, u32); 4] = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400)];

/// A duration is added to and subtracted from the clock, and a longer one could overflow it.
const MAX_SECONDS: u64 = u32::MAX as u64;

/// Why a text is not a duration or a moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TimeError {
    #[error("write seconds such as 90, or 15m, 2h, 7d")]
    Duration,
    #[error("write a date as YYYY-MM-DD, today, yesterday, or an age such as 2h or 7d")]
    Moment,
}

/// Reads a duration such as `90`, `90s`, `15m`, `2h` or `7d`.
pub fn read_duration(text: &str) -> Result<Duration, TimeError> {
    let (number, seconds_per_unit) = split_unit(text);
    let number: Amount = number.parse().map_err(|_| TimeError::Duration)?;
    let duration = number
        .to_duration()
        .and_then(|duration| duration.checked_mul(seconds_per_unit));
    match duration {
        Some(duration) if duration.as_secs() <= MAX_SECONDS => Ok(duration),
        _ => Err(TimeError::Duration),
    }
}

/// Splits `15m` into `15` and the seconds in a minute. A bare number counts seconds.
fn split_unit(text: &str) -> (&str, u32) {
    for (suffix, seconds) in UNITS {
        if let Some(number) = text.strip_suffix(suffix) {
            return (number, seconds);
        }
    }
    (text, 1)
}

/// Reads a timestamp, a day or an age. A day stands for its midnight in the zone of `now`.
pub fn read_moment<Zone: TimeZone>(text: &str, now: DateTime<Zone>) -> Result<Time, TimeError> {
    if let Ok(time) = text.parse() {
        return Ok(time);
    }
    if let Some(date) = read_day(text, now.date_naive())
        && let Some(midnight) = date
            .and_time(NaiveTime::MIN)
            .and_local_timezone(now.timezone())
            .earliest()
    {
        return Ok(midnight.to_utc());
    }
    let age = read_duration(text).map_err(|_| TimeError::Moment)?;
    Ok(now.to_utc() - age)
}

fn read_day(text: &str, today: NaiveDate) -> Option<NaiveDate> {
    match text.to_lowercase().as_str() {
        "today" => Some(today),
        "yesterday" => today.pred_opt(),
        _ => read_date(text).ok(),
    }
}

/// How long ago that was, in its largest whole unit: `45s`, `2m`, `1h` or `3d`.
pub fn age(then: Time, now: Time) -> String {
    let seconds = (now - then).num_seconds().max(0);
    for (suffix, length) in UNITS.into_iter().rev() {
        if seconds >= i64::from(length) {
            return format!("{}{suffix}", seconds / i64::from(length));
        }
    }
    "0s".into()
}
