//! The bodies of heredocs. To end one at the wrong line would take commands for text, so any doubt is a fault.

use super::{Lexer, Piece, Token, Until, Word};
use crate::base::Span;

/// A heredoc whose body is still to come.
pub struct Heredoc {
    /// The index of its redirection among the script's tokens.
    token: usize,
    delimiter: String,
    /// With a quoted delimiter, nothing in the body is expanded.
    is_quoted: bool,
    strips_tabs: bool,
}

impl Lexer<'_> {
    /// `start` is where its redirection starts.
    pub(super) fn open_heredoc(
        &mut self,
        operator: &str,
        target: &Word,
        token: usize,
        start: usize,
    ) -> Heredoc {
        let typed = target.span.of(self.whole);
        let delimiter = typed.replace(['\'', '"', '\\'], "");
        // The shell may spell a delimiter such as `$'E'` or `"a'b"` otherwise than we do.
        let is_plain =
            matches!(target.pieces.as_slice(), [Piece::Literal(text)] if *text == delimiter);
        if !is_plain || typed.contains('$') {
            self.cursor.fail(start);
        }
        Heredoc {
            token,
            delimiter,
            is_quoted: target.is_quoted,
            strips_tabs: operator == "<<-",
        }
    }

    /// Reads the bodies that follow a line, and puts each in the place of its delimiter.
    pub(super) fn read_bodies(&mut self, heredocs: &[Heredoc], tokens: &mut [Token], until: Until) {
        for heredoc in heredocs {
            // The last body ended at the `)` of its substitution. Reading on would search that line once for each heredoc.
            if !self.cursor.is_at_end() && !self.cursor.text_from(0).ends_with('\n') {
                self.cursor.fail(self.cursor.at);
                return;
            }
            let span = self.skip_body(heredoc, until);
            let pieces = if heredoc.is_quoted {
                vec![Piece::Literal(span.of(self.whole).into())]
            } else {
                self.within(span, Self::expanding_text)
            };
            if let Some(token) = tokens.get_mut(heredoc.token) {
                *token = Token::Redirection(
                    "<<",
                    Word {
                        span,
                        pieces,
                        is_quoted: true,
                    },
                );
            }
        }
    }

    /// Moves past the delimiter, and returns the body. One with no end runs to the end of the text, as in the shell.
    fn skip_body(&mut self, heredoc: &Heredoc, until: Until) -> Span {
        let mut body = Span::at(self.cursor.at);
        while !self.cursor.is_at_end() {
            let mut line = self.cursor.eat_while(|c| c != '\n');
            if heredoc.strips_tabs {
                line = line.trim_start_matches('\t');
            }
            // Bash lets `EOF)` end both the body and the substitution.
            if until == Until::Parenthesis
                && let Some(after) = line.strip_prefix(heredoc.delimiter.as_str())
                && after.contains(')')
            {
                self.cursor.at -= after.len();
                break;
            }
            self.cursor.eat("\n");
            if line == heredoc.delimiter {
                break;
            }
            // The shell would join this to the next line, and might find the delimiter there.
            if !heredoc.is_quoted
                && line.ends_with('\\')
                && heredoc.delimiter.starts_with(line.trim_end_matches('\\'))
            {
                self.cursor.fail(body.end);
            }
            body.end = self.cursor.at;
        }
        body
    }
}
