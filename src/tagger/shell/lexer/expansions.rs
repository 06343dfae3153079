//! What starts with `$` or a backtick: variables, substitutions and sums.

use std::collections::HashMap;

use super::{Lexer, Piece, push_literal};
use crate::base::Span;

/// No sum is this long. Longer text is read as commands, which hides nothing.
const MAX_SUM_BYTES: usize = 4096;
const SPECIAL_VARIABLES: &[&str] = &["@", "*", "#", "?", "-", "$", "!"];

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl Lexer<'_> {
    /// Reads the expansion that starts here, or else one ordinary character.
    pub(super) fn expansion_or_char(&mut self, pieces: &mut Vec<Piece>) {
        let start = self.cursor.at;
        if !self.cursor.rest().starts_with(['$', '`']) {
            push_literal(pieces, self.cursor.eat_char());
        } else if let Some(sum) = self.arithmetic("$((") {
            pieces.push(sum);
        } else if self.cursor.eat("$(") {
            pieces.push(Piece::Output(self.substitution()));
        } else if self.cursor.eat("${") {
            pieces.push(self.braced_variable(start));
        } else if self.cursor.eat("$[") {
            pieces.push(Piece::Opaque(self.pieces_until("]")));
        } else if self.cursor.eat("`") {
            pieces.push(self.backticks(start));
        } else if self.cursor.eat("$\\\n") {
            // The shell joins the lines first, so the next one may go on with `(`.
            self.cursor.fail(start);
        } else if self.cursor.eat("$") {
            self.variable(pieces);
        }
    }

    fn variable(&mut self, pieces: &mut Vec<Piece>) {
        let name = match self.cursor.eat_any(SPECIAL_VARIABLES) {
            Some(special) => special,
            None => self.cursor.eat_while(is_name_char),
        };
        if name.is_empty() {
            push_literal(pieces, "$");
        } else {
            pieces.push(Piece::Variable(name.into()));
        }
    }

    /// The rest of `${…}`.
    fn braced_variable(&mut self, start: usize) -> Piece {
        let name = self.cursor.eat_while(is_name_char);
        // Newer shells run `${ command; }`.
        if name.is_empty() && self.cursor.rest().starts_with([' ', '\t', '\n', '|']) {
            self.cursor.fail(start);
        }
        // An array's first item is what its bare name gives.
        self.cursor.eat("[0]");
        if self.cursor.eat("}") {
            return Piece::Variable(name.into());
        }
        let operator = self.cursor.eat_any(&[":-", ":=", ":?", "-", "=", "?"]);
        let fallback = self.pieces_until("}");
        match operator {
            Some(operator) if !name.is_empty() => Piece::VariableOr {
                name: name.into(),
                fallback,
                replaces_empty: matches!(operator, ":-" | ":="),
            },
            _ => Piece::Opaque(fallback),
        }
    }

    fn pieces_until(&mut self, closer: &str) -> Vec<Piece> {
        self.nested(|lexer| {
            let start = lexer.cursor.at;
            let mut pieces = Vec::new();
            while !lexer.cursor.eat(closer) {
                if lexer.cursor.is_at_end() {
                    lexer.cursor.fail(start);
                    break;
                }
                lexer.piece_in_braces(&mut pieces);
            }
            pieces
        })
    }

    fn piece_in_braces(&mut self, pieces: &mut Vec<Piece>) {
        let start = self.cursor.at;
        if self.cursor.eat_any(&["<(", ">("]).is_some() {
            pieces.push(Piece::Process(self.substitution()));
        } else if !self.quoted(pieces) {
            self.expansion_or_char(pieces);
        }
        // Within double quotes, single ones here hide nothing.
        let taken = self.cursor.text_from(start);
        if taken.starts_with('\'') && (taken.contains("$(") || taken.contains('`')) {
            self.cursor.fail(start);
        }
    }

    fn backticks(&mut self, start: usize) -> Piece {
        let mut script = String::new();
        while !self.cursor.eat("`") {
            if self.cursor.is_at_end() {
                self.cursor.fail(start);
                break;
            }
            match self.cursor.eat_any(&["\\`", "\\\\", "\\$"]) {
                Some(escape) => script.extend(escape.chars().skip(1)),
                None => script.push_str(self.cursor.eat_char()),
            }
        }
        Piece::Backticks(script, self.cursor.span_from(start))
    }

    /// None if no sum starts here. `((a) | b)` is a subshell within a subshell.
    pub(super) fn arithmetic(&mut self, opener: &str) -> Option<Piece> {
        if !self.cursor.rest().starts_with(opener) {
            return None;
        }
        let start = self.cursor.at + opener.len();
        let closers = self
            .closing_parentheses
            .get_or_init(|| pair_parentheses(self.whole));
        let end = *closers.get(&(start - 1))?;
        if end - start >= MAX_SUM_BYTES || !self.cursor.text.get(end..)?.starts_with("))") {
            return None;
        }
        let pieces = self.within(Span::new(start, end), |lexer| {
            lexer.nested(Self::expanding_text)
        });
        self.cursor.at = end + "))".len();
        Some(Piece::Opaque(pieces))
    }
}

/// From the offset of each `(` to that of its `)`, whatever quotes they stand in.
fn pair_parentheses(text: &str) -> HashMap<usize, usize> {
    let mut pairs = HashMap::new();
    let mut open = Vec::new();
    for (offset, byte) in text.bytes().enumerate() {
        if byte == b'(' {
            open.push(offset);
        } else if byte == b')'
            && let Some(opener) = open.pop()
        {
            pairs.insert(opener, offset);
        }
    }
    pairs
}
