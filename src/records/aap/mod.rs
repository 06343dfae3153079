//! The Agent Alignment Protocol: cards, traces, and the three checks on them.
//!
//! The numbers are the reference implementation's. Where that lets something wrong pass, this does not.

mod card;
mod coherence;
mod condition;
mod drift;
mod export;
mod features;
mod trace;
mod verify;

pub use card::Card;
pub use coherence::{Coherence, coherence};
pub use drift::{Drift, Thresholds, drift};
pub use export::{Export, Identity, Shape, a2a_block, first_card};
pub use trace::Trace;
pub use verify::{Verification, verify};

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

use crate::records::Time;

/// The protocol obliges every implementation to say this.
pub const LIMITS: &str = "Verified means consistent with the card, not safe. Traces are samples, cards are claims, \
    and seeing an agent's conduct does not align it. The protocol was tested only on transformer agents.";

/// With no zone it is UTC, and a bare date is its midnight.
fn read_time(text: &str) -> Option<Time> {
    let text = text.trim().replacen(' ', "T", 1);
    let naive = || {
        text.parse::<NaiveDateTime>().or_else(|_| {
            text.parse::<NaiveDate>()
                .map(|day| day.and_time(NaiveTime::MIN))
        })
    };
    text.parse::<DateTime<chrono::FixedOffset>>()
        .map(|time| time.to_utc())
        .or_else(|_| naive().map(|time| time.and_utc()))
        .ok()
}

/// Null is a legal way to leave anything out.
fn or_default<'de, D: serde::Deserializer<'de>, T: serde::Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    <Option<T> as serde::Deserialize>::deserialize(deserializer).map(Option::unwrap_or_default)
}
