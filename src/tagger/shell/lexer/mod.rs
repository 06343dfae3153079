//! Shell text as words and operators.
//!
//! The grammar's parser crashes on some characters, misses substitutions inside quotes and heredocs, and rejects
//! valid heredocs. All of that is about words, so words are read here and the parser never sees their text.
//!
//! `script` tells words from operators, `words` reads quotes, `expansions` reads what starts with `$` or a backtick,
//! and `heredocs` reads their bodies. No byte is read more than a few times for each level of nesting.

mod expansions;
mod heredocs;
mod script;
mod words;

use std::cell::OnceCell;
use std::collections::HashMap;

use super::cursor::Cursor;
use crate::base::Span;

pub const MAX_NESTING: usize = 64;

#[derive(Debug, Clone, Default)]
pub struct Word {
    pub span: Span,
    pub pieces: Vec<Piece>,
    pub is_quoted: bool,
}

#[derive(Debug, Clone)]
pub enum Piece {
    Literal(String),
    Variable(String),
    /// `${NAME:-default}`, `${NAME:?message}` and their like. What is inside `fallback` may run.
    VariableOr {
        name: String,
        fallback: Vec<Piece>,
        /// Whether the fallback takes the place of an empty value, and not only of a missing one.
        replaces_empty: bool,
    },
    /// `$(…)`.
    Output(Vec<Token>),
    /// `<(…)` or `>(…)`.
    Process(Vec<Token>),
    /// A script in backticks, with its own escapes undone.
    Backticks(String, Span),
    /// Its value cannot be told, but what is inside it still runs.
    Opaque(Vec<Piece>),
}

#[derive(Debug, Clone)]
pub enum Token {
    Word(Word),
    /// An operator or a reserved word.
    Syntax(&'static str, Span),
    /// For a heredoc, the word is its body.
    Redirection(&'static str, Word),
}

impl Word {
    /// Its text, if that is all there is to it.
    pub fn bare(&self) -> Option<&str> {
        match self.pieces.as_slice() {
            [Piece::Literal(text)] if !self.is_quoted => Some(text),
            _ => None,
        }
    }
}

/// Also gives the first place that could not be read. Reading goes on past it, so that what is plain still counts.
pub fn lex(text: &str, depth: usize) -> (Vec<Token>, Option<Span>) {
    let mut lexer = Lexer {
        whole: text,
        cursor: Cursor::new(text),
        depth,
        closing_parentheses: OnceCell::new(),
    };
    let tokens = lexer.script(Until::EndOfText);
    (tokens, lexer.cursor.fault)
}

struct Lexer<'a> {
    whole: &'a str,
    cursor: Cursor<'a>,
    depth: usize,
    /// For each `(`, where its `)` is. Searching afresh from every `((` would take quadratic time.
    closing_parentheses: OnceCell<HashMap<usize, usize>>,
}

/// Where a script ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Until {
    EndOfText,
    /// At the `)` of the substitution that holds it.
    Parenthesis,
}

fn push_literal(pieces: &mut Vec<Piece>, text: &str) {
    match pieces.last_mut() {
        Some(Piece::Literal(literal)) => literal.push_str(text),
        _ => pieces.push(Piece::Literal(text.into())),
    }
}

impl Lexer<'_> {
    /// Reads one level deeper. Past the limit it gives up on the rest, since more levels could overflow the stack.
    fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_NESTING {
            self.cursor.give_up();
            return T::default();
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads a part of the text as if nothing followed it, and then returns to where it was.
    fn within<T>(&mut self, part: Span, read: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.cursor;
        self.cursor.text = Span::new(0, part.end).of(outside.text);
        self.cursor.at = part.start;
        let result = read(self);
        self.cursor.text = outside.text;
        self.cursor.at = outside.at;
        result
    }

    /// The script after an opening `$(` or `<(`.
    fn substitution(&mut self) -> Vec<Token> {
        self.nested(|lexer| lexer.script(Until::Parenthesis))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tagger::tests::earned_by;

    #[test]
    fn a_variable_with_a_fallback_resolves_if_it_is_known() {
        for (command, expected) in [
            ("d=/tmp/out; rm -r ${d:-src}", ""),
            ("d=/tmp/out; rm -r \"${d:?is not set}/a\"", ""),
            ("d=/tmp/out; rm -r ${d[0]}", ""),
            ("d=; rm -r ${d:-/tmp/out}", ""),
            ("d=; rm -r ${d:-src}", "delete"),
            ("d=; rm -r ${d-/tmp/}src", "delete"),
            ("rm -r ${d:-/tmp/out}", "delete"),
            ("d=/tmp/out; rm -r ${d:+src}", "delete"),
            ("d=/tmp/out; rm -r ${d[1]}", "delete"),
            ("echo ${d:?$(rm a)}", "delete"),
        ] {
            assert_eq!(earned_by(command), expected, "{command}");
        }
    }

    #[test]
    fn each_heredoc_of_a_line_gets_its_own_body() {
        assert_eq!(earned_by("cat <<A; sh <<B\nrm a\nA\nls\nB"), "");
        assert_eq!(earned_by("cat <<A; sh <<B\nls\nA\nrm a\nB"), "delete");
    }

    proptest! {
        #[test]
        fn a_fault_lies_within_the_text(text in r#"([a1é $(){}<>'"`\\\n;|&=#-]|<<a|\$\(\(|\$\{a:-|case ){0,40}"#) {
            if let (_, Some(fault)) = lex(&text, 0) {
                prop_assert!(text.get(fault.range()).is_some());
            }
        }
    }
}
