//! What an MCP call costs, by the owner's tag rules or by the names of its arguments. A rule that is not in every version
//! of every layer must never make a call cheaper.

use serde_json::Value;

use super::Profile;
use super::layout::Field;
use crate::base::{Span, matches_any};
use crate::rules::TagRule;
use crate::rules::policy::Amount;
use crate::tagger::effect::EffectKind;
use crate::tagger::recorder::Recorder;

const AMOUNT_KEYS: &[&str] = &[
    "amount", "amount_*", "*_amount", "total", "total_*", "price", "cost", "usd", "eur", "gbp",
    "*_usd", "*_eur", "cents", "*_cents",
];

/// These are whole units even on a server that counts in cents.
const CURRENCY_KEYS: &[&str] = &["*usd", "*eur", "*gbp", "*dollars"];

/// Which versions of the owner's tag rules name a tool.
pub enum NamedBy {
    EveryVersion,
    SomeVersions,
    Nothing,
}

/// `label` is `server/tool`.
pub fn apply_rules_and_price(
    recorder: &mut Recorder<'_>,
    label: &str,
    profile: &Profile,
    fields: &[Field<'_>],
) -> NamedBy {
    let span = Span::new(0, label.len());
    let spends = profile.effects.contains(&EffectKind::Spends);
    let guessed = if spends { guess(profile, fields) } else { None };

    let versions = &recorder.surroundings.tag_rules;
    let mut some_name_it = false;
    let mut all_price_it = !versions.is_empty();
    for (_, version) in versions {
        let rules = version.mcp_rules(label);
        some_name_it |= !rules.is_empty();
        all_price_it &= rules.iter().any(|rule| price_by(rule, fields).is_some());
    }
    // A version with no price goes by the guess, so the others cannot go below it.
    let least = if all_price_it { None } else { guessed };
    let all_name_it = recorder.apply_rules(
        span,
        None,
        |_, version| version.mcp_rules(label),
        |rule| price_by(rule, fields).max(least),
    );

    match guessed {
        Some(amount) if !some_name_it => recorder.record(span, EffectKind::Costs(amount)),
        None if spends && !all_price_it => {
            recorder.unsure(span, "it spends, and no amount can be read")
        }
        _ => {}
    }
    if all_name_it {
        NamedBy::EveryVersion
    } else if some_name_it {
        NamedBy::SomeVersions
    } else {
        NamedBy::Nothing
    }
}

/// Several amounts could be parts of a total, or a price and its total. The sum is the safe reading. None if there is no
/// amount, or one that cannot be read.
fn guess(profile: &Profile, fields: &[Field<'_>]) -> Option<Amount> {
    let counts_in_cents = profile.server.is_some_and(|server| server.counts_in_cents);
    let mut total = None;
    for field in fields {
        if !matches_any(AMOUNT_KEYS, &field.key) {
            continue;
        }
        let is_cents = field.key.contains("cents")
            || (counts_in_cents && !matches_any(CURRENCY_KEYS, &field.key));
        let scale = if is_cents { "0.01".parse().ok() } else { None };
        for placed in &field.values {
            let amount = amount_of(placed.value, scale)?;
            total = Some(amount.plus(total.unwrap_or(Amount::ZERO)));
        }
    }
    total
}

fn price_by(rule: &TagRule, fields: &[Field<'_>]) -> Option<Amount> {
    let mut amounts = fields
        .iter()
        .filter(|field| rule.amount_from.as_ref() == Some(&field.path))
        .flat_map(|field| &field.values)
        .map(|placed| amount_of(placed.value, rule.scale));
    match amounts.next().flatten() {
        // In a list of items, a cheap first one must not stand for them all.
        Some(first) => Some(first.plus(amounts.flatten().sum())),
        None => rule.amount,
    }
}

fn amount_of(value: &Value, scale: Option<Amount>) -> Option<Amount> {
    let amount = match value {
        Value::Number(number) => number.to_string().parse().ok()?,
        Value::String(text) => Amount::read_written(text).ok()?,
        _ => return None,
    };
    match scale {
        Some(scale) => amount.times(scale),
        None => Some(amount),
    }
}
