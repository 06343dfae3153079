//! Parses a tool's arguments within a bound. A parsed value takes fifty times the room of its text, so a few megabytes
//! of `[0,0,…]` would otherwise fill the memory.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::rules::policy::wire::{self, JsonError, count_values};

const MAX_VALUES: usize = 100_000;

pub enum Arguments {
    Whole(Value),
    /// Those that fit in the bound. They are still judged, so that a long list beside a forbidden command does not turn
    /// a block into an ask.
    Part(Value),
}

pub fn parse(json: &str) -> Result<Arguments, JsonError> {
    if count_values(json) <= MAX_VALUES {
        return Ok(Arguments::Whole(wire::from_text(json)?));
    }
    let fields: BTreeMap<String, Box<RawValue>> = wire::from_text(json)?;
    let mut kept = Map::new();
    let mut room = MAX_VALUES;
    for (name, value) in fields {
        if let Some(left) = room.checked_sub(count_values(value.get())) {
            room = left;
            kept.insert(name, wire::from_text(value.get())?);
        }
    }
    Ok(Arguments::Part(kept.into()))
}
