//! Lines of the Values section: `1. keep data private`.

use super::{Parser, Syntax, Token};
use crate::base::{Code, Fix, Safety, excerpt};
use crate::rules::policy::{Section, Value};

/// The number that starts a line of a numbered list.
#[derive(Clone, Copy)]
struct Rank<'a> {
    number: usize,
    digits: Token<'a>,
}

impl Parser<'_> {
    pub(super) fn read_value(&mut self, line: Token<'_>) {
        if let Some((rank, text)) = split_rank(line) {
            self.add_value(line, Some(rank), text);
        } else if let Some((_, text)) = line.split_bullet() {
            self.add_value(line, None, text);
        } else {
            self.reject_malformed_line(line, Section::Values);
        }
    }

    /// Adds a value. One that has a bullet in place of a rank is ranked by its position.
    fn add_value(&mut self, line: Token<'_>, rank: Option<Rank<'_>>, phrase: Token<'_>) {
        self.mark(phrase, Syntax::Prose);
        let text = phrase.plain();
        // A check names its value in brackets before a colon, so it could not name this one.
        if text.is_empty() || text.contains(['[', ']', ':']) {
            let message = "a value is a short phrase with no brackets or colons";
            self.reject(Code::BadValue, phrase, message, None);
            return;
        }

        let position = self.parsed.rules.values.len() + 1;
        let canonical = format!("{position}. {text}");
        match rank {
            Some(rank) if rank.number == position => {
                self.mark(rank.digits, Syntax::Bullet);
                self.check_spelling(line, &canonical);
            }
            Some(rank) => {
                let message = format!("ranks run 1, 2, 3 in order: this one should be {position}");
                // Only the owner knows whether the number or the order is the mistake.
                let fix = Fix::replace(line.span(), canonical, Safety::Suggestion);
                self.report(Code::BadRank, rank.digits, message, Some(fix));
            }
            None => {
                let message = format!("this value has no rank: write `{}`", excerpt(&canonical));
                let fix = Fix::replace(line.span(), canonical, Safety::Suggestion);
                self.report(Code::BadRank, line, message, Some(fix));
            }
        }
        self.parsed.rules.values.push(Value {
            place: self.line,
            rank: rank.map_or(position, |rank| rank.number),
            text,
        });
    }
}

/// Splits `1. text` or `1) text` into its rank and its text.
fn split_rank(line: Token<'_>) -> Option<(Rank<'_>, Token<'_>)> {
    let digit_count = line.text.bytes().take_while(u8::is_ascii_digit).count();
    let (digits, rest) = line.split_at(digit_count);
    let number = digits.text.parse().ok()?;
    // A formatter may have escaped the dot, as in `1\.`.
    let after_mark = rest
        .text
        .trim_start_matches('\\')
        .strip_prefix(['.', ')'])?;
    let (_, text) = rest.split_at(rest.text.len() - after_mark.len());
    Some((Rank { number, digits }, text))
}
