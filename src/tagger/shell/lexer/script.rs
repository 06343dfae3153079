//! Tells a script's operators, redirections and reserved words from its ordinary words.

use super::heredocs::Heredoc;
use super::{Lexer, Piece, Token, Until, Word};

const RESERVED: &[&str] = &[
    "if", "then", "elif", "else", "fi", "for", "select", "while", "until", "do", "done", "case",
    "esac", "function", "{", "}",
];
/// In both lists, an operator stands before any that it starts with.
const OPERATORS: &[&str] = &[
    ";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|", "(", ")", "\n",
];
const REDIRECTIONS: &[&str] = &[
    "<<<", "<<-", "&>>", "<<", "<>", "<&", ">>", ">|", ">&", "&>", "<", ">",
];

/// What has been read of one script.
#[derive(Default)]
struct Script {
    tokens: Vec<Token>,
    /// Their bodies start after the next line break.
    heredocs: Vec<Heredoc>,
    open_parentheses: usize,
    /// In a `case`, a `)` ends a pattern and closes nothing.
    open_cases: usize,
    /// Inside `[[ … ]]`.
    is_in_test: bool,
}

/// What the next word is, going by the tokens before it. A word is reserved only in some places.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Position {
    CommandStart,
    AfterFor,
    /// After `for NAME`, `select NAME` or `case WORD`.
    AfterSubject,
    Argument,
}

impl Script {
    fn position(&self) -> Position {
        match self.tokens.as_slice() {
            [] | [.., Token::Syntax("function", _), Token::Word(_)] => Position::CommandStart,
            [
                ..,
                Token::Syntax("for" | "select" | "case", _),
                Token::Word(_),
            ] => Position::AfterSubject,
            [.., Token::Syntax("for", _)] => Position::AfterFor,
            [.., Token::Syntax("select" | "case" | "in" | "function", _)] => Position::Argument,
            [.., Token::Syntax(..)] => Position::CommandStart,
            _ => Position::Argument,
        }
    }

    fn add_operator(&mut self, token: Token) {
        match token {
            Token::Syntax("(", _) => self.open_parentheses += 1,
            Token::Syntax(")", _) => {
                self.open_parentheses = self.open_parentheses.saturating_sub(1)
            }
            // A `[[` that is never closed must not hide the operators of later commands.
            _ => self.is_in_test = false,
        }
        self.tokens.push(token);
    }

    fn add_word(&mut self, word: Word) {
        let position = self.position();
        let reserved_here = match position {
            Position::CommandStart => RESERVED,
            Position::AfterSubject => &["in", "do"],
            Position::AfterFor | Position::Argument => &[],
        };
        let bare = word.bare().unwrap_or_default();
        if let Some(reserved) = reserved_here.iter().find(|reserved| **reserved == bare) {
            match *reserved {
                "case" => self.open_cases += 1,
                "esac" => self.open_cases = self.open_cases.saturating_sub(1),
                _ => {}
            }
            self.tokens.push(Token::Syntax(reserved, word.span));
            return;
        }
        match bare {
            "[[" if position == Position::CommandStart => self.is_in_test = true,
            "]]" => self.is_in_test = false,
            _ => {}
        }
        self.tokens.push(Token::Word(word));
    }
}

impl Lexer<'_> {
    pub(super) fn script(&mut self, until: Until) -> Vec<Token> {
        let opened = self.cursor.at;
        let mut script = Script::default();
        loop {
            self.skip_blanks();
            let start = self.cursor.at;
            if self.cursor.is_at_end() {
                if until == Until::Parenthesis {
                    self.cursor.fail(opened);
                }
                return script.tokens;
            }
            if self.skip_comment() || (script.is_in_test && self.skip_test_operators()) {
                continue;
            }
            let may_close = until == Until::Parenthesis
                && script.open_parentheses == 0
                && script.open_cases == 0;
            if may_close && self.cursor.eat(")") {
                // Shells differ on where the body of such a heredoc is.
                if !script.heredocs.is_empty() {
                    self.cursor.fail(start);
                }
                return script.tokens;
            }
            self.token(&mut script, until);
        }
    }

    fn token(&mut self, script: &mut Script, until: Until) {
        let start = self.cursor.at;
        let position = script.position();
        if let Some(word) = self.arithmetic_command(position) {
            script.tokens.push(Token::Word(word));
        } else if let Some(operator) = self.redirection_operator() {
            self.redirection(script, operator, start);
        } else if let Some(operator) = self.cursor.eat_any(OPERATORS) {
            script.add_operator(Token::Syntax(operator, self.cursor.span_from(start)));
            if operator == "\n" {
                let heredocs = std::mem::take(&mut script.heredocs);
                self.read_bodies(&heredocs, &mut script.tokens, until);
            }
        } else {
            let word = self.word();
            if position != Position::CommandStart || !self.is_command_prefix(&word) {
                script.add_word(word);
            }
        }
    }

    fn skip_blanks(&mut self) {
        while self.cursor.eat_any(&[" ", "\t", "\\\n"]).is_some() {}
    }

    fn skip_comment(&mut self) -> bool {
        let is_comment = self.cursor.eat("#");
        if is_comment {
            self.cursor.eat_while(|c| c != '\n');
        }
        is_comment
    }

    /// Inside `[[ … ]]` these compare and group. A process substitution still runs there.
    fn skip_test_operators(&mut self) -> bool {
        !self.is_at_process() && !self.cursor.eat_while(|c| "&|()<>\n".contains(c)).is_empty()
    }

    fn is_at_process(&self) -> bool {
        let rest = self.cursor.rest();
        rest.starts_with("<(") || rest.starts_with(">(")
    }

    /// `time`, its `-p`, and `!` change nothing about what runs. Before `|` or `)` they are a pattern of a `case`.
    fn is_command_prefix(&self, word: &Word) -> bool {
        matches!(word.bare(), Some("time" | "!" | "-p"))
            && !self
                .cursor
                .rest()
                .trim_start_matches(' ')
                .starts_with(['|', ')'])
    }

    /// `(( … ))`, as one word that starts with `((`.
    fn arithmetic_command(&mut self, position: Position) -> Option<Word> {
        if !matches!(position, Position::CommandStart | Position::AfterFor) {
            return None;
        }
        let start = self.cursor.at;
        let sum = self.arithmetic("((")?;
        Some(Word {
            span: self.cursor.span_from(start),
            pieces: vec![Piece::Literal("((".into()), sum],
            is_quoted: true,
        })
    }

    /// Moves past the operator and the number of the descriptor before it, as in `2>`.
    fn redirection_operator(&mut self) -> Option<&'static str> {
        if self.is_at_process() {
            return None;
        }
        let mut ahead = self.cursor;
        let descriptor = ahead.eat_while(|c| c.is_ascii_digit());
        let operator = ahead.eat_any(REDIRECTIONS)?;
        // In `sleep 5&>log`, the number is an argument.
        if !descriptor.is_empty() && operator.starts_with('&') {
            return None;
        }
        self.cursor = ahead;
        Some(operator)
    }

    fn redirection(&mut self, script: &mut Script, operator: &'static str, start: usize) {
        self.skip_blanks();
        let target = self.word();
        if target.span.start == target.span.end {
            self.cursor.fail(start);
        } else if matches!(operator, "<<" | "<<-") {
            let heredoc = self.open_heredoc(operator, &target, script.tokens.len(), start);
            script.heredocs.push(heredoc);
        }
        script.tokens.push(Token::Redirection(operator, target));
    }
}
