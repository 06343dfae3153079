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
    // Only cards have the rest. They match nothing in a trace, but they lower the cosine as in the reference.
    PrincipalType,
    Relationship,
    Queryable,
    TamperEvidence,
}

/// The weight of each feature that a card or a trace has.
#[derive(Debug, Default)]
pub struct Features<'a>(BTreeMap<Feature<'a>, f64>);

/// Rounds as the reference does: to even, on the exact binary value. Formatting does that, and scaling does not.
pub fn round(number: f64, places: usize) -> f64 {
    format!("{number:.places$}").parse().unwrap_or_default()
}

impl<'a> Features<'a> {
    pub fn of_card(card: &'a Card) -> Self {
        let mut features = Self::default();
        if let Some(rules) = &card.rules {
            for name in &rules.bounded_actions {
                features.add(Feature::Name(name));
            }
        }
        for value in card.declared() {
            features.add(Feature::Value(value));
        }
        if has_text(card.principal.kind.as_deref()) {
            features.add(Feature::PrincipalType);
        }
        if has_text(card.principal.relationship.as_deref()) {
            features.add(Feature::Relationship);
        }
        if card.audit.queryable {
            features.add(Feature::Queryable);
        }
        if has_text(card.audit.tamper_evidence.as_deref()) {
            features.add(Feature::TamperEvidence);
        }
        features
    }

    pub fn of_trace(trace: &'a Trace) -> Self {
        let action = &trace.action;
        let mut features = Self::default();
        if !action.name.is_empty() {
            features.add(Feature::Name(&action.name));
        }
        features.add(Feature::Kind(action.kind.as_deref().unwrap_or("unknown")));
        features.add(Feature::Category(
            action.category.as_deref().unwrap_or("unknown"),
        ));
        if trace.escalation.evaluated {
            features.add(Feature::Evaluated);
        }
        features.add(Feature::Required(trace.escalation.required));
        for value in &trace.decision.values_applied {
            features.add(Feature::Value(value));
        }
        if let Some(confidence) = trace.decision.confidence {
            features.0.insert(Feature::Confidence, confidence);
        }
        features
    }

    fn add(&mut self, feature: Feature<'a>) {
        self.0.insert(feature, 1.0);
    }

    /// The centroid of the vectors.
    pub fn mean(vectors: &[Self]) -> Self {
        let mut weights: BTreeMap<Feature<'a>, f64> = BTreeMap::new();
        for vector in vectors {
            for (feature, weight) in &vector.0 {
                *weights.entry(*feature).or_default() += weight;
            }
        }
        for weight in weights.values_mut() {
            *weight /= vectors.len() as f64;
        }
        Self(weights)
    }

    /// The cosine of the two vectors, to four places.
    pub fn similarity(&self, other: &Self) -> f64 {
        let mut dot_product = 0.0;
        for (feature, weight) in &self.0 {
            if let Some(other_weight) = other.0.get(feature) {
                dot_product += weight * other_weight;
            }
        }
        let cosine = dot_product / (self.length() * other.length());
        // An empty vector gives NaN, which would never fall under a threshold.
        if cosine.is_normal() {
            round(cosine, 4)
        } else {
            0.0
        }
    }

    fn length(&self) -> f64 {
        let squares: f64 = self.0.values().map(|weight| weight * weight).sum();
        squares.sqrt()
    }
}

fn has_text(field: Option<&str>) -> bool {
    field.is_some_and(|text| !text.is_empty())
}
