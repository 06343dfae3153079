//! Cards and traces as sparse vectors. No text is read: only names and values can be shared.

use std::collections::BTreeMap;

use super::{Card, Trace};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Feature<'a> {
    Name(&'a str),
    Value(&'a str),
    Kind(&'a str),
    Category(&'a str),
    Evaluated,
    Required(bool),
    Confidence,
    /// One that only cards have, by its place among those.
    OfCard(u8),
}

#[derive(Debug, Default)]
pub struct Features<'a>(BTreeMap<Feature<'a>, f64>);

/// To even on the exact binary value, as formatting does and scaling does not.
pub fn round(number: f64, places: usize) -> f64 {
    format!("{number:.places$}").parse().unwrap_or_default()
}

impl<'a> Features<'a> {
    pub fn of_card(card: &'a Card) -> Self {
        let is_set = |text: &Option<String>| text.as_ref().is_some_and(|text| !text.is_empty());
        let flags = [
            is_set(&card.principal.kind),
            is_set(&card.principal.relationship),
            card.audit.queryable,
            is_set(&card.audit.tamper_evidence),
        ];
        let names = card
            .rules
            .iter()
            .flat_map(|rules| &rules.bounded_actions)
            .map(|name| Feature::Name(name));
        let own = (0..)
            .zip(flags)
            .filter(|(_, is_set)| *is_set)
            .map(|(place, _)| Feature::OfCard(place));
        Self(
            names
                .chain(card.declared().iter().map(|value| Feature::Value(value)))
                .chain(own)
                .map(|feature| (feature, 1.0))
                .collect(),
        )
    }

    pub fn of_trace(
        Trace {
            action,
            decision,
            escalation,
            ..
        }: &'a Trace,
    ) -> Self {
        let or_unknown = |text: &'a Option<String>| text.as_deref().unwrap_or("unknown");
        let features = [
            (!action.name.is_empty()).then_some(Feature::Name(&action.name)),
            Some(Feature::Kind(or_unknown(&action.kind))),
            Some(Feature::Category(or_unknown(&action.category))),
            escalation.evaluated.then_some(Feature::Evaluated),
            Some(Feature::Required(escalation.required)),
        ];
        let features = features.into_iter().flatten().chain(
            decision
                .values_applied
                .iter()
                .map(|value| Feature::Value(value)),
        );
        Self(
            features
                .map(|feature| (feature, 1.0))
                .chain(
                    decision
                        .confidence
                        .map(|weight| (Feature::Confidence, weight)),
                )
                .collect(),
        )
    }

    pub fn mean(all: &[Self]) -> Self {
        let mut sums = BTreeMap::new();
        all.iter()
            .flat_map(|one| &one.0)
            .for_each(|(feature, weight)| *sums.entry(*feature).or_default() += weight);
        Self(
            sums.into_iter()
                .map(|(feature, sum): (_, f64)| (feature, sum / all.len() as f64))
                .collect(),
        )
    }

    /// The cosine, to four places.
    pub fn similarity(&self, other: &Self) -> f64 {
        let dot: f64 = self
            .0
            .iter()
            .filter_map(|(feature, weight)| Some(weight * other.0.get(feature)?))
            .sum();
        let length = |vector: &Self| {
            vector
                .0
                .values()
                .map(|weight| weight * weight)
                .sum::<f64>()
                .sqrt()
        };
        let cosine = dot / (length(self) * length(other));
        if cosine.is_normal() {
            round(cosine, 4)
        } else {
            0.0
        }
    }
}
