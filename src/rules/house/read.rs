//! Reads `rules.toml`. Reading never fails: it gives the rules that it could read, and a fault at each line that it
//! could not.
//!
//! A rule with a fault never loosens. If it was a `may`, it is dropped, and otherwise it asks by what could be read.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Condition, HouseRule, HouseRules, RuleAccess};
use crate::base::{Code, Finding, Fix, Keyword, Place, Safety, Span, excerpt, join, nearest};
use crate::rules::policy::{Categories, Permission};

/// The keys that are no [`Condition`].
pub const OTHER_KEYS: &[&str] = &["access", "undoable", "verdict", "covers", "why"];
/// A file of nonsense would otherwise take long to report.
const MAX_FAULTS: usize = 200;

type Value<'a> = Spanned<DeValue<'a>>;

impl HouseRules {
    pub fn read(text: &str) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        let mut reader = Reader {
            line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
            faults: Vec::new(),
            fault_count: 0,
        };
        let (document, errors) = DeTable::parse_recoverable(text);
        // One slip, such as a missing quote, gives several errors, and only the first names the cause.
        let syntax_error = errors
            .iter()
            .min_by_key(|error| error.span().unwrap_or_default().start);
        let mut rules = reader.read_document(document.get_ref());
        if let Some(error) = syntax_error {
            reader.faults.clear();
            let message = format!("this is not valid TOML: {}", error.message().trim());
            reader.fault(
                Code::BadHouseRule,
                error.span().unwrap_or_default(),
                message,
            );
            // What the parser made of the rest is a guess, which may ask and must do no more.
            rules = rules.into_iter().filter_map(only_asking).collect();
        }
        reader.faults.sort_by_key(|fault| fault.span.start);
        Self {
            rules,
            faults: reader.faults,
        }
    }

    /// For a file that is there, and whose text cannot be had.
    pub fn unreadable(reason: &str) -> Self {
        let place = Place {
            line: 1,
            span: Span::default(),
        };
        Self {
            rules: Vec::new(),
            faults: vec![Finding::new(Code::UnreadableFile, place, reason)],
        }
    }
}

fn only_asking(mut rule: HouseRule) -> Option<HouseRule> {
    // With no condition left it would stop every call.
    if rule.verdict == Permission::May || (rule.conditions.is_empty() && rule.undoable.is_none()) {
        return None;
    }
    rule.verdict = Permission::WithApproval;
    rule.covers = Categories::default();
    Some(rule)
}

struct Reader {
    line_ends: Vec<usize>,
    faults: Vec<Finding>,
    /// Also those that are not listed.
    fault_count: usize,
}

impl Reader {
    fn read_document(&mut self, document: &DeTable<'_>) -> Vec<HouseRule> {
        let mut rules = Vec::new();
        for (key, value) in document {
            let (DeValue::Array(tables), "rule") = (value.get_ref(), key.get_ref().as_ref()) else {
                let message = format!(
                    "`{}` does not belong here: start each rule with a line `[[rule]]`",
                    excerpt(key.get_ref())
                );
                self.fault(Code::UnknownKey, key.span(), message);
                continue;
            };
            for table in tables.iter() {
                match table.get_ref() {
                    DeValue::Table(fields) => rules.extend(self.read_rule(fields, table.span())),
                    _ => self.fault(
                        Code::BadHouseRule,
                        table.span(),
                        "start each rule with a line `[[rule]]`",
                    ),
                }
            }
        }
        rules
    }

    fn read_rule(&mut self, fields: &DeTable<'_>, header: Range<usize>) -> Option<HouseRule> {
        let faults_before = self.fault_count;
        let mut rule = HouseRule::new(Permission::WithApproval);
        rule.place = self.place(header.clone());
        for (key, value) in fields {
            self.read_field(&mut rule, key.get_ref(), key.span(), value);
        }
        rule.conditions.sort_by_key(|(condition, _)| *condition);
        // What a misspelt key leaves missing is no second fault.
        if self.fault_count == faults_before
            && let Some(lack) = what_is_lacking(&rule, fields.contains_key("verdict"))
        {
            self.fault(Code::BadHouseRule, header, lack);
        }
        if self.fault_count > faults_before {
            return only_asking(rule);
        }
        Some(rule)
    }

    fn read_field(
        &mut self,
        rule: &mut HouseRule,
        key: &str,
        key_span: Range<usize>,
        value: &Value<'_>,
    ) {
        match key {
            "verdict" => rule.verdict = self.word(value).unwrap_or(rule.verdict),
            "access" => rule.access = self.word::<RuleAccess>(value).unwrap_or(rule.access),
            "why" => rule.why = self.text(value).map(String::from),
            "covers" => {
                rule.covers = items(value)
                    .iter()
                    .filter_map(|item| self.word(item))
                    .collect()
            }
            "undoable" => {
                rule.undoable = value.get_ref().as_bool();
                if rule.undoable.is_none() {
                    self.fault(
                        Code::BadHouseRule,
                        value.span(),
                        "write `true` or `false`, without quotes",
                    );
                }
            }
            _ => match Condition::ALL
                .iter()
                .find(|condition| condition.name() == key)
            {
                Some(&condition) => self.read_condition(rule, condition, value),
                None => self.unknown_key(key, key_span),
            },
        }
    }

    fn read_condition(&mut self, rule: &mut HouseRule, condition: Condition, value: &Value<'_>) {
        // Taking an empty list for no condition would make the rule match more than it says.
        if items(value).is_empty() {
            let message = format!(
                "`{condition}` is an empty list, so the rule can never match: list something"
            );
            self.fault(Code::BadHouseRule, value.span(), message);
        }
        let mut patterns = Vec::new();
        for item in items(value) {
            match self.text(item).map(str::trim) {
                Some("") => self.fault(
                    Code::BadHouseRule,
                    item.span(),
                    format!("`{condition}` is empty: fill it in"),
                ),
                Some(pattern) => patterns.push(pattern.to_owned()),
                None => {}
            }
        }
        if !patterns.is_empty() {
            rule.conditions.push((condition, patterns));
        }
    }

    fn text<'v>(&mut self, value: &'v Value<'_>) -> Option<&'v str> {
        let text = value.get_ref().as_str();
        if text.is_none() {
            self.fault(
                Code::BadHouseRule,
                value.span(),
                "this must be a text in quotes",
            );
        }
        text
    }

    fn word<K: Keyword>(&mut self, value: &Value<'_>) -> Option<K> {
        let text = self.text(value)?;
        let word = K::read(text);
        if word.is_none() {
            let replacement = K::guess(text).map(|guess| format!("\"{}\"", guess.name()));
            self.fault_with_fix(
                Code::BadHouseRule,
                value.span(),
                K::unknown(text).to_string(),
                replacement,
            );
        }
        word
    }

    fn unknown_key(&mut self, key: &str, span: Range<usize>) {
        let keys = || Condition::names().chain(OTHER_KEYS.iter().copied());
        let guess = nearest(key, keys().map(|name| (name, name)));
        let advice = match guess {
            Some(guess) => format!("did you mean `{guess}`?"),
            None => format!("use {}", join(keys(), ", ")),
        };
        let message = format!("unknown key `{}`: {advice}", excerpt(key));
        self.fault_with_fix(Code::UnknownKey, span, message, guess.map(String::from));
    }

    fn fault(&mut self, code: Code, span: Range<usize>, message: impl Into<String>) {
        self.fault_with_fix(code, span, message.into(), None);
    }

    fn fault_with_fix(
        &mut self,
        code: Code,
        span: Range<usize>,
        message: String,
        replacement: Option<String>,
    ) {
        self.fault_count += 1;
        if self.faults.len() < MAX_FAULTS {
            let place = self.place(span);
            // Mending a word can turn a dropped `may` into one that counts, so the owner must choose it.
            let fix = replacement.map(|text| Fix::replace(place.span, text, Safety::Suggestion));
            self.faults
                .push(Finding::new(code, place, message).with_fix(fix));
        }
    }

    fn place(&self, span: Range<usize>) -> Place {
        Place {
            line: self.line_ends.partition_point(|end| *end < span.start) + 1,
            span: Span::new(span.start, span.end),
        }
    }
}

/// A single value stands for a list of one.
fn items<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
    match value.get_ref() {
        DeValue::Array(items) => items,
        _ => std::slice::from_ref(value),
    }
}

fn what_is_lacking(rule: &HouseRule, has_verdict: bool) -> Option<&'static str> {
    let is_may = rule.verdict == Permission::May;
    if !has_verdict {
        Some("the rule has no `verdict`: add \"may\", \"with approval\" or \"never\"")
    } else if rule.conditions.is_empty() && rule.undoable.is_none() {
        Some("the rule has no condition, so it would match every call: add one, such as `command`")
    } else if is_may && rule.covers.is_empty() && !rule.has(Condition::Mcp) {
        Some("a `may` must say which categories it allows: add `covers`, such as [\"send\"]")
    } else if !is_may && !rule.covers.is_empty() {
        Some(
            "only a `may` has `covers`, and this rule applies to every call that matches: remove `covers`",
        )
    } else if rule.access == RuleAccess::Read && !rule.has(Condition::Path) {
        Some("`access` says which paths `path` is about: add `path`")
    } else {
        None
    }
}
