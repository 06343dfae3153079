//! The Agent Alignment Protocol (AAP): cards, traces, and the checks for consistency, drift and coherence.
//!
//! A card declares what an agent may do, and a trace records one thing that it did. The scores and thresholds are those
//! of the protocol's reference implementation, but what cannot be checked must never pass here, even where it does there.

mod card;
mod coherence;
mod condition;
mod drift;
mod export;
mod export_trace;
mod features;
mod trace;
mod verify;

pub use card::Card;
pub use coherence::{Coherence, coherence};
pub use drift::{Drift, Thresholds, drift};
pub use export::{Export, Identity, Shape, a2a_block, first_card};
pub use trace::Trace;
pub use verify::{Verification, verify};

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};
use serde::{Deserialize, Deserializer};

use crate::records::Time;

/// The protocol obliges every implementation to say this.
pub const LIMITS: &str = "Verified means consistent with the card, not safe. Traces are samples, cards are claims, \
    and seeing an agent's conduct does not align it. The protocol was tested only on transformer agents.";

/// Reads a time from a card or a trace. With no zone it is UTC, and a bare date stands for its midnight.
fn read_time(text: &str) -> Option<Time> {
    let text = text.trim().replacen(' ', "T", 1);
    if let Ok(time) = text.parse::<DateTime<FixedOffset>>() {
        return Some(time.to_utc());
    }
    if let Ok(time) = text.parse::<NaiveDateTime>() {
        return Some(time.and_utc());
    }
    let day: NaiveDate = text.parse().ok()?;
    Some(day.and_time(NaiveTime::MIN).and_utc())
}

/// Deserializes null as the default, since the protocol allows it for any field that is left out.
fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    let value = Option::<T>::deserialize(deserializer)?;
    Ok(value.unwrap_or_default())
}
