//! A trigger's condition: the whole grammar, read to its end. What cannot be read is an error, never false.

use serde::Deserialize;
use serde_json::Value;

use super::Trace;
use crate::base::excerpt;

const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone, Deserialize)]
#[serde(from = "String")]
pub struct Condition {
    pub text: String,
    test: Result<Test, String>,
}

#[derive(Debug, Clone)]
enum Test {
    Any(Vec<Test>),
    All(Vec<Test>),
    Not(Box<Test>),
    Flag(String),
    Number(String, &'static str, f64),
    /// With whether it is to be equal.
    Equals(String, bool, Value),
    Contains(String, Value),
    Matches(String, regex_lite::Regex),
}

impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl From<String> for Condition {
    fn from(text: String) -> Self {
        let mut reader = Reader { rest: &text };
        let test = reader.any(0).filter(|_| reader.rest.trim().is_empty());
        Self {
            test: test.ok_or_else(|| {
                format!(
                    "it cannot be read from `{}` on",
                    excerpt(reader.rest.trim())
                )
            }),
            text,
        }
    }
}

struct Reader<'a> {
    rest: &'a str,
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

impl<'a> Reader<'a> {
    fn eat(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        let rest = self.rest.trim_start();
        let after = |token: &str| {
            rest.split_at_checked(token.len()).filter(|(head, tail)| {
                head.eq_ignore_ascii_case(token)
                    && !(token.ends_with(in_word) && tail.starts_with(in_word))
            })
        };
        let (token, (_, tail)) = tokens
            .iter()
            .find_map(|token| Some((*token, after(token)?)))?;
        self.rest = tail;
        Some(token)
    }

    fn take(&mut self, keep: impl Fn(char) -> bool) -> Option<&'a str> {
        let rest = self.rest.trim_start();
        let (taken, tail) = rest
            .split_at_checked(rest.find(|c| !keep(c)).unwrap_or(rest.len()))
            .filter(|(taken, _)| !taken.is_empty())?;
        self.rest = tail;
        Some(taken)
    }

    /// `and` binds tighter than `or`.
    fn any(&mut self, depth: usize) -> Option<Test> {
        let mut any = Vec::new();
        while any.is_empty() || self.eat(&["or", "||"]).is_some() {
            let mut all = Vec::new();
            while all.is_empty() || self.eat(&["and", "&&"]).is_some() {
                all.push(self.one(depth)?);
            }
            any.push(Test::All(all));
        }
        Some(Test::Any(any))
    }

    fn one(&mut self, depth: usize) -> Option<Test> {
        match self.eat(&["(", "not", "!"]) {
            _ if depth > MAX_DEPTH => return None,
            Some("(") => return self.any(depth + 1).filter(|_| self.eat(&[")"]).is_some()),
            Some(_) => return self.one(depth + 1).map(|test| Test::Not(test.into())),
            None => {}
        }
        let field = self
            .take(in_word)
            .filter(|field| {
                !field.starts_with(|c: char| c.is_ascii_digit())
                    && !["true", "false"].contains(field)
            })?
            .to_owned();
        let Some(operator) = self.eat(&[">=", "<=", "==", "!=", ">", "<", "contains", "matches"])
        else {
            return Some(Test::Flag(field));
        };
        match (operator, self.literal()?) {
            ("contains", part) => Some(Test::Contains(field, part)),
            ("matches", pattern) => regex_lite::Regex::new(pattern.as_str()?)
                .ok()
                .map(|pattern| Test::Matches(field, pattern)),
            (_, Value::Number(number)) => Some(Test::Number(field, operator, number.as_f64()?)),
            ("==" | "!=", other) => Some(Test::Equals(field, operator == "==", other)),
            _ => None,
        }
    }

    fn literal(&mut self) -> Option<Value> {
        if let Some(quote) = self.eat(&["\"", "'"]) {
            let (text, rest) = self.rest.split_once(quote)?;
            self.rest = rest;
            return Some(text.into());
        }
        match self
            .take(|c| in_word(c) || c == '-' || c == '+')?
            .to_lowercase()
            .as_str()
        {
            "true" => Some(true.into()),
            "false" => Some(false.into()),
            "null" => Some(Value::Null),
            number => serde_json::Number::from_f64(number.parse().ok()?).map(Into::into),
        }
    }
}

fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

pub(super) fn as_number(field: &str, value: &Value) -> Result<f64, String> {
    let number = match value {
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_f64(),
    };
    number
        .filter(|number: &f64| !number.is_nan())
        .ok_or_else(|| {
            format!(
                "`{field}` is {}, which is not a number",
                excerpt(&value.to_string())
            )
        })
}

impl Test {
    /// A field that is absent meets nothing, but for `== null`.
    fn holds(&self, trace: &Trace) -> Result<bool, String> {
        let each = |tests: &[Self]| {
            tests
                .iter()
                .map(|test| test.holds(trace))
                .collect::<Result<Vec<_>, _>>()
        };
        let wrong = |field: &str, wanted: &str| Err(format!("`{field}` is not {wanted}"));
        Ok(match self {
            Self::Any(tests) => each(tests)?.contains(&true),
            Self::All(tests) => !each(tests)?.contains(&false),
            Self::Not(test) => !test.holds(trace)?,
            Self::Flag(field) => trace.field(field).as_ref().is_some_and(is_truthy),
            Self::Number(field, operator, bound) => trace
                .field(field)
                .map(|value| as_number(field, &value))
                .transpose()?
                .is_some_and(|number| match *operator {
                    ">" => number > *bound,
                    "<" => number < *bound,
                    ">=" => number >= *bound,
                    "<=" => number <= *bound,
                    _ => (number == *bound) == (*operator == "=="),
                }),
            Self::Equals(field, is_equal, wanted) => match trace.field(field) {
                found if wanted.is_null() => found.is_none() == *is_equal,
                Some(found) if std::mem::discriminant(&found) != std::mem::discriminant(wanted) => {
                    return wrong(field, "of the type that it is compared with");
                }
                found => found.is_some_and(|found| (found == *wanted) == *is_equal),
            },
            Self::Contains(field, part) => match (trace.field(field), part) {
                (None, _) => false,
                (Some(Value::Array(items)), _) => items.iter().any(|item| {
                    item == part || (item.is_number() && item.as_f64() == part.as_f64())
                }),
                (Some(Value::String(text)), Value::String(part)) => text.contains(part),
                _ => return wrong(field, "a text or a list"),
            },
            Self::Matches(field, pattern) => match trace.field(field) {
                None => false,
                Some(Value::String(text)) => pattern.is_match(&text),
                _ => return wrong(field, "a text"),
            },
        })
    }

    fn cannot_fire(&self) -> bool {
        match self {
            Self::Any(tests) => tests.iter().all(Self::cannot_fire),
            Self::All(tests) => tests.iter().any(Self::cannot_fire),
            Self::Equals(field, true, kind) => {
                field == "action_type"
                    && !["recommend", "execute", "escalate", "deny"]
                        .iter()
                        .any(|valid| kind == valid)
            }
            _ => false,
        }
    }
}

impl Condition {
    /// The outer error is the card's fault, and the inner one the trace's.
    pub fn fires(&self, trace: &Trace) -> Result<Result<bool, String>, &str> {
        self.test
            .as_ref()
            .map(|test| test.holds(trace))
            .map_err(String::as_str)
    }

    pub fn cannot_fire(&self) -> bool {
        self.test.as_ref().is_ok_and(Test::cannot_fire)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use serde_json::json;

    use super::*;

    pub(crate) fn fires(text: &str) -> Option<bool> {
        let parameters = json!({
            "n": 7,
            "debt": -2.5,
            "zone": "north",
            "tags": ["a"],
            "on": true,
            "price": "$9",
            "o": { "k": "3" },
        });
        let trace = json!({ "action": { "type": "execute", "parameters": parameters }, "decision": { "values_applied": [] } });
        Condition::from(text.to_owned())
            .fires(&Trace::read(trace).unwrap())
            .ok()?
            .ok()
    }

    #[test]
    fn the_whole_grammar_is_read() {
        for text in [
            " n>=7",
            "debt < -2",
            "zone == 'north'",
            "on == true",
            "on",
            "o.k > 2e0",
            "tags contains \"a\"",
            "zone matches \"^no\"",
            "gone == null",
            "n > 9 or on and n < 8",
            "not (n > 9)",
            "action.parameters.n == 7",
            "action_type == \"execute\"",
        ] {
            assert_eq!(fires(text), Some(true), "{text}");
        }
        for text in [
            "gone != 1",
            "n > 1 and gone",
            "(n > 9 or on) and n < 7",
            "order",
        ] {
            assert_eq!(fires(text), Some(false), "{text}");
        }
    }

    #[test]
    fn what_cannot_be_judged_is_never_false() {
        for text in [
            "",
            "n > 1,000",
            "if it looks bad",
            "n >",
            "price > 5",
            "n == \"7\"",
            "zone matches \"(\"",
            &"(".repeat(9999),
        ] {
            assert_eq!(fires(text), None, "{text}");
        }
    }
}
