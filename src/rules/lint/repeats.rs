//! Rules that stand twice, or that contradict each other.

use std::collections::HashMap;

use super::Lint;
use crate::base::{Code, Fix, Keyword, Place, Safety, excerpt};
use crate::rules::policy::Category;

pub fn check(lint: &mut Lint<'_>) {
    let rules = &lint.parsed.rules;
    for (place, text, first) in repeats(
        rules
            .values
            .iter()
            .map(|value| (value.place, value.text.to_lowercase())),
    ) {
        let message = format!(
            "`{}` is already ranked at line {first}: remove one",
            excerpt(&text)
        );
        lint.report(Code::RepeatedValue, place, message, None);
    }
    for (place, name, first) in repeats(
        rules
            .checks
            .iter()
            .map(|check| (check.place, check.name.clone())),
    ) {
        lint.report(
            Code::RepeatedCheck,
            place,
            format!("`{name}` is already a check at line {first}: rename one"),
            None,
        );
    }
    for (place, kind, first) in repeats(
        rules
            .scope
            .iter()
            .map(|line| (line.place, line.kind.to_string())),
    ) {
        let message =
            format!("`{kind}` already stands at line {first}: put all of them on one line");
        lint.report(Code::RepeatedScope, place, message, None);
    }

    for (category, kept) in Category::ALL
        .iter()
        .filter_map(|&c| Some((c, rules.permission(c)?)))
    {
        for line in rules
            .permissions_of(category)
            .filter(|line| line.place != kept.place)
        {
            let (code, message) = if line.permission == kept.permission {
                (
                    Code::RepeatedPermission,
                    format!("line {} already says `{kept}`: remove one", kept.place.line),
                )
            } else {
                (
                    Code::ConflictingVerdicts,
                    format!(
                        "line {} says `{kept}`, and the stricter wins: keep one",
                        kept.place.line
                    ),
                )
            };
            let fix = Fix::remove(lint.text, line.place.span, "remove this line", Safety::Safe);
            lint.report(code, line.place, message, Some(fix));
        }
    }
}

/// Each item whose key came before, with the line where it did.
fn repeats(items: impl Iterator<Item = (Place, String)>) -> Vec<(Place, String, usize)> {
    let mut seen = HashMap::new();
    let repeated = |(place, key): (Place, String)| {
        let first = *seen.entry(key.clone()).or_insert(place.line);
        (first != place.line).then_some((place, key, first))
    };
    items.filter_map(repeated).collect()
}
