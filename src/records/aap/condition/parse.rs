//! Parses a condition by recursive descent. It must read the whole text, or `n > 1,000` would pass for `n > 1`.
//!
//! ```text
//! or   = and { ("or" | "||") and }
//! and  = term { ("and" | "&&") term }
//! term = "(" or ")" | ("not" | "!") term | FIELD [ OPERATOR LITERAL ]
//! ```

use serde_json::Value;

use super::{Comparison, ConditionError, Test};
use crate::base::excerpt;

/// Deeper nesting is refused, so that a card cannot overflow the stack.
const MAX_DEPTH: usize = 32;

/// `>=` and `<=` come first, or `>` and `<` would match their start.
const COMPARISONS: [(&str, Comparison); 6] = [
    (">=", Comparison::AtLeast),
    ("<=", Comparison::AtMost),
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    (">", Comparison::Greater),
    ("<", Comparison::Less),
];

pub(super) fn parse(text: &str) -> Result<Test, ConditionError> {
    let mut parser = Parser { rest: text };
    let test = parser.or_expression(0);
    let unread = parser.rest.trim();
    match test {
        Some(test) if unread.is_empty() => Ok(test),
        _ => Err(ConditionError::Syntax(excerpt(unread).into_owned())),
    }
}

/// A method that returns `None` leaves `rest` where reading stopped, for the error message.
struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn or_expression(&mut self, depth: usize) -> Option<Test> {
        let mut tests = vec![self.and_expression(depth)?];
        while self.eat("or") || self.eat("||") {
            tests.push(self.and_expression(depth)?);
        }
        Some(Test::Any(tests))
    }

    fn and_expression(&mut self, depth: usize) -> Option<Test> {
        let mut tests = vec![self.term(depth)?];
        while self.eat("and") || self.eat("&&") {
            tests.push(self.term(depth)?);
        }
        Some(Test::All(tests))
    }

    fn term(&mut self, depth: usize) -> Option<Test> {
        let is_group = self.eat("(");
        let is_negation = !is_group && (self.eat("not") || self.eat("!"));
        if depth > MAX_DEPTH {
            return None;
        }
        if is_group {
            let inner = self.or_expression(depth + 1)?;
            return self.eat(")").then_some(inner);
        }
        if is_negation {
            return Some(Test::Not(Box::new(self.term(depth + 1)?)));
        }
        self.field_test()
    }

    fn field_test(&mut self) -> Option<Test> {
        let field = self.field()?.to_owned();
        if self.eat("contains") {
            return Some(Test::Contains(field, self.literal()?));
        }
        if self.eat("matches") {
            let pattern = regex_lite::Regex::new(self.literal()?.as_str()?).ok()?;
            return Some(Test::Matches(field, pattern));
        }
        let Some(comparison) = self.comparison() else {
            return Some(Test::Flag(field));
        };
        match self.literal()? {
            Value::Number(bound) => Some(Test::Number(field, comparison, bound.as_f64()?)),
            value if comparison == Comparison::Equal => Some(Test::Equals(field, value)),
            value if comparison == Comparison::NotEqual => Some(Test::Differs(field, value)),
            // Only numbers have an order.
            _ => None,
        }
    }

    fn field(&mut self) -> Option<&'a str> {
        let word = self.take_while(is_word_char)?;
        // A literal that was taken for a field would be absent from every trace, and so always false.
        if word.starts_with(|c: char| c.is_ascii_digit()) || matches!(word, "true" | "false") {
            return None;
        }
        Some(word)
    }

    fn comparison(&mut self) -> Option<Comparison> {
        for (symbol, comparison) in COMPARISONS {
            if self.eat(symbol) {
                return Some(comparison);
            }
        }
        None
    }

    fn literal(&mut self) -> Option<Value> {
        for quote in ["\"", "'"] {
            if self.eat(quote) {
                let (text, rest) = self.rest.split_once(quote)?;
                self.rest = rest;
                return Some(text.into());
            }
        }
        let word = self.take_while(|c| is_word_char(c) || c == '-' || c == '+')?;
        match word.to_lowercase().as_str() {
            "true" => Some(Value::Bool(true)),
            "false" => Some(Value::Bool(false)),
            "null" => Some(Value::Null),
            number => serde_json::Number::from_f64(number.parse().ok()?).map(Value::Number),
        }
    }

    /// Consumes `token` if it comes next, in any case.
    fn eat(&mut self, token: &str) -> bool {
        let Some((head, tail)) = self.rest.trim_start().split_at_checked(token.len()) else {
            return false;
        };
        // The field `order` does not start with the keyword `or`.
        let splits_a_word = token.ends_with(is_word_char) && tail.starts_with(is_word_char);
        if splits_a_word || !head.eq_ignore_ascii_case(token) {
            return false;
        }
        self.rest = tail;
        true
    }

    /// Consumes one or more characters that `keep` accepts.
    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> Option<&'a str> {
        let rest = self.rest.trim_start();
        let end = rest.find(|c| !keep(c)).unwrap_or(rest.len());
        let (taken, tail) = rest.split_at_checked(end)?;
        if taken.is_empty() {
            return None;
        }
        self.rest = tail;
        Some(taken)
    }
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}
