//! One word, with its quotes and escapes undone.

use super::{Lexer, Piece, Token, Word, push_literal};

const WORD_ENDS: [char; 10] = [' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>'];
/// After one of these, a `(` opens an array (`a=(1 2)`) or an extended glob (`!(keep)`).
const LIST_MARKS: [char; 6] = ['=', '@', '+', '*', '?', '!'];

impl Lexer<'_> {
    /// Empty if an operator comes next.
    pub(super) fn word(&mut self) -> Word {
        let start = self.cursor.at;
        let mut word = Word::default();
        while !self.cursor.is_at_end() {
            if self.cursor.eat_any(&["<(", ">("]).is_some() {
                word.pieces.push(Piece::Process(self.substitution()));
            } else if self.cursor.text_from(start).ends_with(LIST_MARKS) && self.cursor.eat("(") {
                word.pieces.push(self.list());
            } else if self.cursor.rest().starts_with(WORD_ENDS) {
                break;
            } else if self.quoted(&mut word.pieces) {
                word.is_quoted = true;
            } else if !self.cursor.eat("\\\n") {
                self.expansion_or_char(&mut word.pieces);
            }
        }
        word.span = self.cursor.span_from(start);
        word
    }

    /// The items are no command, but the substitutions in them run.
    fn list(&mut self) -> Piece {
        let mut pieces = Vec::new();
        for item in self.substitution() {
            if let Token::Word(word) = item {
                pieces.extend(word.pieces);
            }
        }
        Piece::Opaque(pieces)
    }

    /// False if no quote or escape starts here.
    pub(super) fn quoted(&mut self, pieces: &mut Vec<Piece>) -> bool {
        let start = self.cursor.at;
        // A backslash before a line break joins two lines, and quotes nothing.
        if self.cursor.rest().starts_with("\\\n") {
            return false;
        }
        match self.cursor.eat_any(&["'", "$'", "\"", "$\"", "\\"]) {
            None => return false,
            Some("'") => self.single_quoted(pieces, start),
            Some("$'") => self.c_quoted(pieces, start),
            Some("\\") => push_literal(pieces, self.cursor.eat_char()),
            Some(_) => self.double_quoted(pieces),
        }
        true
    }

    fn single_quoted(&mut self, pieces: &mut Vec<Piece>, start: usize) {
        push_literal(pieces, self.cursor.eat_while(|c| c != '\''));
        if !self.cursor.eat("'") {
            self.cursor.fail(start);
        }
    }

    /// The rest of `$'…'`.
    fn c_quoted(&mut self, pieces: &mut Vec<Piece>, start: usize) {
        loop {
            match self.cursor.eat_char() {
                "'" => return,
                "" => return self.cursor.fail(start),
                "\\" => match self.cursor.eat_char() {
                    "n" => push_literal(pieces, "\n"),
                    "t" => push_literal(pieces, "\t"),
                    same @ ("\\" | "'" | "\"") => push_literal(pieces, same),
                    // `\x72\x6d` could spell anything.
                    _ => pieces.push(Piece::Opaque(Vec::new())),
                },
                other => push_literal(pieces, other),
            }
        }
    }

    fn double_quoted(&mut self, pieces: &mut Vec<Piece>) {
        let start = self.cursor.at;
        // `""` is an argument too.
        push_literal(pieces, "");
        while !self.cursor.eat("\"") {
            if self.cursor.is_at_end() {
                return self.cursor.fail(start);
            }
            if self.cursor.eat("\\\"") {
                push_literal(pieces, "\"");
            } else {
                self.expanding_piece(pieces);
            }
        }
    }

    /// All that is left, as the body of a heredoc or a sum: expansions count, and quotes are ordinary characters.
    pub(super) fn expanding_text(&mut self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while !self.cursor.is_at_end() {
            self.expanding_piece(&mut pieces);
        }
        pieces
    }

    fn expanding_piece(&mut self, pieces: &mut Vec<Piece>) {
        if !self.cursor.eat("\\") {
            return self.expansion_or_char(pieces);
        }
        match self.cursor.eat_char() {
            "\n" => {}
            escaped @ ("$" | "`" | "\\") => push_literal(pieces, escaped),
            other => {
                push_literal(pieces, "\\");
                push_literal(pieces, other);
            }
        }
    }
}
