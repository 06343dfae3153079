//! An MCP call, tagged by the words of its tool's name and by its arguments.

use serde_json::Value;

use super::effect::EffectKind;
use super::paths::{Access, Location};
use super::recorder::Recorder;
use super::text::Text;
use super::{TagRules, shell, web};
use crate::base::matches_wildcard as fits;
use crate::base::{Span, join};
use crate::rules::policy::Category::{self, *};
use crate::rules::policy::wire::Scalar;
use crate::rules::policy::{Amount, Fact};

const READERS: &str = "get|list|search|read|fetch|find|describe|view|show|lookup|count|status|inspect|browse|\
    retrieve|download|query|select|preview|resolve|snapshot|screenshot|diff|log|info";
const WRITERS: &str = "create|add|new|open|update|edit|write|set|put|move|rename|replace|insert|append|submit|make|\
    place|save|close|mark|cancel";
const SECRETS: &str =
    "secret|secrets|credential|credentials|password|passwords|token|tokens|apikey|env";
const MEANINGS: &[(&str, &[Category])] = &[
    (
        "delete|remove|drop|destroy|purge|truncate|erase|wipe|clear|trash|terminate|rm|reset|revoke",
        &[Delete],
    ),
    (
        "send|post|reply|forward|notify|invite|email|sms|message|comment|issue|review|dm|tweet|page",
        &[Send, ContactPeople],
    ),
    (
        "publish|deploy|release|push|merge|pr|comment|issue|review|tweet|share|gist",
        &[Send, Publish],
    ),
    ("upload|export|submit|sync", &[Send]),
    (
        "buy|pay|purchase|charge|order|refund|transfer|payment|payout|subscribe|subscription|book|donate|provision",
        &[Spend],
    ),
    (
        "run|exec|execute|eval|evaluate|shell|bash|install",
        &[RunCode],
    ),
    ("schedule|cron|watch", &[LongRunning]),
    ("accept|agree|sign|consent", &[Agree]),
];
const AMOUNTS: &str =
    "amount|amount_*|*_amount|total|total_*|price|cost|usd|eur|gbp|*_usd|*_eur|cents|*_cents";

/// One argument a line, with long texts as they are and not as escaped JSON.
pub fn spelled_out(arguments: &Value) -> String {
    let line = |(name, value): (String, &Value)| match value.as_str() {
        Some(text) if text.contains('\n') => format!("{name}:\n{text}"),
        Some(text) => format!("{name}: {text}"),
        None => format!("{name}: {value}"),
    };
    join(leaves(String::new(), arguments).into_iter().map(line), "\n")
}

/// Each plain value, by its dotted path.
fn leaves(path: String, value: &Value) -> Vec<(String, &Value)> {
    let below = |name: &str| {
        if path.is_empty() {
            name.to_owned()
        } else {
            format!("{path}.{name}")
        }
    };
    match value {
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(name, value)| leaves(below(name), value))
            .collect(),
        Value::Array(items) => items
            .iter()
            .flat_map(|item| leaves(path.clone(), item))
            .collect(),
        _ => vec![(path, value)],
    }
}

/// `createPullRequest` as `create`, `pr`.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        spaced.extend((c.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        last = c;
    }
    spaced
        .to_lowercase()
        .replace("pull request", "pr")
        .replace("merge request", "pr")
        .split_whitespace()
        .map(Into::into)
        .collect()
}

fn amount_of(value: &Value, scale: Option<Amount>) -> Option<Amount> {
    let Scalar(text) = serde_json::from_value(value.clone()).ok()?;
    let amount = if value.is_number() {
        text.parse().ok()?
    } else {
        Amount::read_written(&text).ok()?
    };
    scale.map_or(Some(amount), |scale| amount.times(scale))
}

pub fn tag(recorder: &mut Recorder<'_>, server: &str, tool: &str, arguments: &Value, shown: &str) {
    if server == "alignment" {
        return;
    }
    recorder.uses(server);
    let (name, words, leaves) = (
        format!("{server}/{tool}"),
        words(tool),
        leaves(String::new(), arguments),
    );
    let (span, has) = (Span::new(0, name.len()), |pattern| {
        words.iter().any(|word| fits(pattern, word))
    });
    let means = |word: &String| {
        MEANINGS
            .iter()
            .filter(|(pattern, _)| fits(pattern, word))
            .flat_map(|(_, all)| all.iter().copied())
            .collect::<Vec<_>>()
    };
    // In `list_comments` the noun is no verb. In `find_and_delete` it is.
    let first_verb = words.iter().find(|word| {
        fits(READERS, word)
            || fits(WRITERS, word)
            || (!means(word).is_empty() && !fits("issue|pr|email|message|order|page|release", word))
    });
    let only_reads =
        first_verb.is_some_and(|verb| fits(READERS, verb)) && !has("and|or|then|replace");
    let mut categories: Vec<_> = words
        .iter()
        .filter(|word| !only_reads && (*word != "page" || words.first() == Some(word)))
        .flat_map(means)
        .collect();
    categories.extend(has(SECRETS).then_some(AccessPrivateData));
    let spends = categories.contains(&Spend);
    categories.iter().for_each(|category| {
        recorder.record(
            span,
            EffectKind::Declared {
                fact: Fact::Category(*category),
                target: None,
            },
        )
    });
    let is_known = only_reads || !categories.is_empty();

    let (at, mut guessed) = (Location::at(recorder.surroundings.directory), Vec::new());
    for (path, value) in leaves.iter().take(1000) {
        let key = self::words(path.rsplit('.').next().unwrap_or_default()).join("_");
        if spends && fits(AMOUNTS, &key) {
            guessed.push(amount_of(
                value,
                key.contains("cents").then(|| "0.01".parse().ok()).flatten(),
            ));
        }
        let Some(text) = value.as_str().map(|text| Text::found_in(shown, text)) else {
            continue;
        };
        match key.as_str() {
            "sql" | "statement" => _ = recorder.sql(&text),
            "query" if !has("search|find") => _ = recorder.sql(&text),
            "command" | "cmd" => shell::read_nested(recorder, &text),
            "to" | "cc" | "bcc" | "recipient" | "recipients" if !only_reads => {
                text.text
                    .split([',', ';'])
                    .filter(|to| to.contains('@'))
                    .for_each(|to| _ = recorder.reach(&text.with(to.trim_end_matches(['>', ' ']))));
            }
            _ if fits("path|paths|*_path|file|filename|source|destination", &key)
                && !web::is_url(&text.text) =>
            {
                match only_reads {
                    true => recorder.touch(&text, Access::Read, &at),
                    false => recorder.write_by_tool(&text, Access::Edit, &at),
                }
            }
            _ if fits("host|domain", &key) || web::is_url(&text.text) => _ = recorder.reach(&text),
            _ => {}
        }
    }

    // Several amounts could be parts of a total, or a price and its total. The sum is the safe reading.
    let guessed = (!guessed.is_empty())
        .then(|| guessed.into_iter().sum::<Option<Amount>>())
        .flatten();
    let price = |rule: &crate::rules::TagRule| {
        let named = leaves
            .iter()
            .find(|(path, _)| Some(path) == rule.amount_from.as_ref());
        named
            .and_then(|(_, value)| amount_of(value, rule.scale))
            .or(rule.amount)
    };
    let find = |_: &std::path::Path, rules| TagRules::mcp_rules(rules, &name);
    let before = recorder.effects.len();
    let all_priced = !recorder.surroundings.tag_rules.is_empty()
        && recorder
            .surroundings
            .tag_rules
            .iter()
            .all(|(folder, rules)| {
                find(folder, rules)
                    .into_iter()
                    .any(|rule| price(rule).is_some())
            });
    let is_named = recorder.apply_rules(span, None, find, |rule| {
        price(rule).max(guessed.filter(|_| !all_priced))
    });
    match guessed {
        _ if recorder.is_priced(span) && (all_priced || guessed.is_some() || !spends) => {}
        Some(amount) => recorder.record(span, EffectKind::Costs(amount)),
        None if spends => recorder.unsure(span, "it spends, and no amount can be read"),
        None => {}
    }
    recorder.is_understood = is_known || is_named;
    // To a version with no rule for it the call is still untagged, and a category must not make that milder.
    if !recorder.is_understood
        && recorder.effects.iter().any(|effect| {
            matches!(
                effect.kind,
                EffectKind::Declared {
                    fact: Fact::Category(_),
                    ..
                }
            )
        })
    {
        if recorder.surroundings.blocks_untagged {
            recorder.effects.retain(|effect| {
                !matches!(
                    effect.kind,
                    EffectKind::Declared {
                        fact: Fact::Category(_),
                        ..
                    }
                )
            });
        } else if recorder.effects.len() > before {
            recorder.unsure(span, "not every version of the tag rules names this tool");
        } else {
            recorder.unsure(span, "the tool's name does not say what it does");
        }
    }
}
