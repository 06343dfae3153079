//! Times and durations as people type them.

use std::time::Duration;

use chrono::{DateTime, NaiveTime, TimeZone};

use super::Time;
use crate::rules::policy::{Amount, read_date};

/// `90`, `90s`, `15m`, `2h` or `7d`.
pub fn read_duration(text: &str) -> Result<Duration, String> {
    let units = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)];
    let (number, unit) = units
        .iter()
        .find_map(|(name, unit)| Some((text.strip_suffix(name)?, *unit)))
        .unwrap_or((text, 1));
    let duration = number
        .parse()
        .ok()
        .and_then(Amount::to_duration)
        .and_then(|duration| duration.checked_mul(unit));
    duration
        .filter(|duration| duration.as_secs() < 1 << 32)
        .ok_or_else(|| "write seconds such as 90, or 15m, 2h, 7d".into())
}

/// A time, a day's start in the zone of `now`, or an age.
pub fn read_moment<Zone: TimeZone>(text: &str, now: DateTime<Zone>) -> Result<Time, String> {
    let midnight = || {
        read_date(text)
            .ok()?
            .and_time(NaiveTime::MIN)
            .and_local_timezone(now.timezone())
            .earliest()
    };
    let ago = || read_duration(text).ok().map(|age| now.to_utc() - age);
    let moment = text
        .parse()
        .ok()
        .or_else(|| midnight().map(|time| time.to_utc()))
        .or_else(ago);
    moment.ok_or_else(|| "write a date as YYYY-MM-DD, or an age such as 2h or 7d".into())
}
