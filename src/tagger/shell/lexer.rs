//! Shell text as words and operators.
//!
//! The grammar's parser crashes on some characters, misses substitutions inside quotes and heredocs, and rejects
//! valid heredocs. All of that is about words, so words are read here and the parser never sees their text.

use crate::base::Span;

pub const MAX_NESTING: usize = 64;
const RESERVED: [&str; 16] = [
    "if", "then", "elif", "else", "fi", "for", "select", "while", "until", "do", "done", "case",
    "esac", "function", "{", "}",
];
const OPERATORS: [&str; 12] = [
    ";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|", "(", ")", "\n",
];
const REDIRECTIONS: [&str; 12] = [
    "<<<", "<<-", "&>>", "<<", "<>", "<&", ">>", ">|", ">&", "&>", "<", ">",
];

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
        text,
        at: 0,
        depth,
        fault: None,
    };
    (lexer.script(false), lexer.fault)
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    fault: Option<Span>,
}

/// One whose body is still to come.
struct Heredoc {
    token: usize,
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
}

fn push(pieces: &mut Vec<Piece>, text: &str) {
    match pieces.last_mut() {
        Some(Piece::Literal(literal)) => literal.push_str(text),
        _ => pieces.push(Piece::Literal(text.into())),
    }
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest()
            .starts_with(prefix)
            .then(|| self.at += prefix.len())
            .is_some()
    }

    fn eat_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = rest
            .get(..rest.find(|c| !keep(c)).unwrap_or(rest.len()))
            .unwrap_or_default();
        self.at += taken.len();
        taken
    }

    fn next_char(&mut self) -> &'a str {
        let taken = self
            .rest()
            .get(..self.rest().chars().next().map_or(0, char::len_utf8))
            .unwrap_or_default();
        self.at += taken.len();
        taken
    }

    fn fail(&mut self, from: usize) {
        self.fault.get_or_insert(Span::new(from, self.at.max(from)));
    }

    fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_NESTING {
            let from = std::mem::replace(&mut self.at, self.text.len());
            self.fail(from);
            return T::default();
        }
        self.depth += 1;
        let read = read(self);
        self.depth -= 1;
        read
    }

    fn skip_blanks(&mut self) {
        while !self.eat_while(|c| c == ' ' || c == '\t').is_empty() || self.eat("\\\n") {}
    }

    /// Up to the end, or to the `)` that closes a substitution.
    fn script(&mut self, is_substitution: bool) -> Vec<Token> {
        let (opened, mut tokens, mut heredocs) = (self.at, Vec::new(), Vec::new());
        let (mut parentheses, mut cases, mut in_test) = (0_usize, 0_usize, false);
        loop {
            self.skip_blanks();
            let (start, rest) = (self.at, self.rest());
            let starts_command = match tokens.as_slice() {
                [.., Token::Syntax("function", _), Token::Word(_)] | [] => true,
                [.., Token::Syntax(last, _)] => {
                    !["for", "select", "case", "in", "function"].contains(last)
                }
                _ => false,
            };
            let descriptor =
                rest.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit()).len();
            let after_descriptor = rest.get(descriptor..).unwrap_or_default();
            let is_process = rest.starts_with("<(") || rest.starts_with(">(");
            let redirection = REDIRECTIONS.into_iter().find(|one| {
                after_descriptor.starts_with(one)
                    && !is_process
                    && !(descriptor > 0 && one.starts_with('&'))
            });
            let operator = OPERATORS.into_iter().find(|one| rest.starts_with(one));
            if rest.is_empty() {
                if is_substitution {
                    self.fail(opened);
                }
                return tokens;
            } else if rest.starts_with('#') {
                self.eat_while(|c| c != '\n');
            } else if in_test
                && !is_process
                && !self.eat_while(|c| "&|()<>\n".contains(c)).is_empty()
            {
                // Inside `[[ … ]]` these compare and group.
            } else if rest.starts_with("((")
                && (starts_command || matches!(tokens.last(), Some(Token::Syntax("for", _))))
                && let Some(sum) = self.arithmetic("((")
            {
                tokens.push(Token::Word(Word {
                    span: Span::new(start, self.at),
                    pieces: vec![Piece::Literal("((".into()), sum],
                    is_quoted: true,
                }));
            } else if let Some(redirection) = redirection {
                self.at += descriptor + redirection.len();
                self.skip_blanks();
                let target = self.word();
                if target.span.start == target.span.end {
                    self.fail(start);
                } else if ["<<", "<<-"].contains(&redirection) {
                    let delimiter = target.span.of(self.text).replace(['\'', '"', '\\'], "");
                    if !matches!(target.pieces.as_slice(), [Piece::Literal(text)] if *text == delimiter)
                        || target.span.of(self.text).contains('$')
                    {
                        self.fail(start);
                    }
                    heredocs.push(Heredoc {
                        token: tokens.len(),
                        delimiter,
                        is_quoted: target.is_quoted,
                        strips_tabs: redirection == "<<-",
                    });
                }
                tokens.push(Token::Redirection(redirection, target));
            } else if let Some(operator) = operator {
                self.at += operator.len();
                match operator {
                    ")" if parentheses == 0 && cases == 0 && is_substitution => {
                        if !heredocs.is_empty() {
                            self.fail(start);
                        }
                        return tokens;
                    }
                    "(" => parentheses += 1,
                    ")" => parentheses = parentheses.saturating_sub(1),
                    _ => in_test = false,
                }
                tokens.push(Token::Syntax(operator, Span::new(start, self.at)));
                for heredoc in heredocs.extract_if(.., |_| operator == "\n") {
                    let body = self.heredoc(&heredoc, is_substitution);
                    tokens
                        .get_mut(heredoc.token)
                        .into_iter()
                        .for_each(|token| *token = Token::Redirection("<<", body.clone()));
                }
            } else {
                let word = self.word();
                let follows_name = matches!(
                    tokens.as_slice(),
                    [
                        ..,
                        Token::Syntax("for" | "select" | "case", _),
                        Token::Word(_)
                    ]
                );
                let choices: &[&'static str] = if follows_name {
                    &["in", "do"]
                } else if starts_command {
                    &RESERVED
                } else {
                    &[]
                };
                match (
                    choices
                        .iter()
                        .find(|reserved| word.bare() == Some(**reserved)),
                    word.bare(),
                ) {
                    (Some(reserved), _) => {
                        cases = (cases + usize::from(*reserved == "case"))
                            .saturating_sub(usize::from(*reserved == "esac"));
                        tokens.push(Token::Syntax(reserved, word.span));
                    }
                    // These change nothing about what runs.
                    (_, Some("time" | "!" | "-p"))
                        if starts_command
                            && !self.rest().trim_start_matches(' ').starts_with(['|', ')']) => {}
                    (_, bare) => {
                        in_test = (in_test || (starts_command && bare == Some("[[")))
                            && bare != Some("]]");
                        tokens.push(Token::Word(word));
                    }
                }
            }
        }
    }

    /// A body with no end runs to the end of the text, as it does in the shell.
    fn heredoc(&mut self, heredoc: &Heredoc, in_substitution: bool) -> Word {
        let (start, mut end) = (self.at, self.at);
        while !self.rest().is_empty() {
            let line = self.eat_while(|c| c != '\n');
            let bare = if heredoc.strips_tabs {
                line.trim_start_matches('\t')
            } else {
                line
            };
            let after = bare.strip_prefix(heredoc.delimiter.as_str());
            if let Some(after) = after.filter(|after| in_substitution && after.contains(')')) {
                self.at -= after.len();
                break;
            }
            self.eat("\n");
            if after == Some("") {
                break;
            } else if !heredoc.is_quoted
                && line.ends_with('\\')
                && heredoc.delimiter.starts_with(bare.trim_end_matches('\\'))
            {
                // The shell would join this to the next line, and might find the delimiter there.
                self.fail(end);
            }
            end = self.at;
        }
        let mut body = Word {
            span: Span::new(start, end),
            pieces: Vec::new(),
            is_quoted: true,
        };
        if heredoc.is_quoted {
            push(&mut body.pieces, body.span.of(self.text));
        } else {
            let mut inner = Lexer {
                text: Span::new(0, end).of(self.text),
                at: start,
                depth: self.depth,
                fault: self.fault,
            };
            inner.expanding(&mut body.pieces, None);
            self.fault = inner.fault;
        }
        body
    }

    fn word(&mut self) -> Word {
        let (start, mut word) = (self.at, Word::default());
        loop {
            let is_array = self.rest().starts_with('(')
                && Span::new(start, self.at)
                    .of(self.text)
                    .ends_with(['=', '@', '+', '*', '?', '!']);
            if self.eat("<(") || self.eat(">(") {
                word.pieces
                    .push(Piece::Process(self.nested(|lexer| lexer.script(true))));
            } else if is_array && self.eat("(") {
                let items = self.nested(|lexer| lexer.script(true)).into_iter();
                let pieces = items.filter_map(|item| {
                    if let Token::Word(word) = item {
                        Some(word.pieces)
                    } else {
                        None
                    }
                });
                word.pieces.push(Piece::Opaque(pieces.flatten().collect()));
            } else if self
                .rest()
                .starts_with([' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>'])
                || self.rest().is_empty()
            {
                return Word {
                    span: Span::new(start, self.at),
                    ..word
                };
            } else if self.quoted(&mut word.pieces) {
                word.is_quoted = true;
            } else if !self.eat("\\\n") && !self.expansion(&mut word.pieces) {
                push(&mut word.pieces, self.next_char());
            }
        }
    }

    /// False if no quote or escape starts here.
    fn quoted(&mut self, pieces: &mut Vec<Piece>) -> bool {
        let start = self.at;
        if self.eat("'") {
            push(pieces, self.eat_while(|c| c != '\''));
            if !self.eat("'") {
                self.fail(start);
            }
        } else if self.eat("$'") {
            while !self.eat("'") {
                match self.next_char() {
                    "" => {
                        self.fail(start);
                        break;
                    }
                    "\\" => match self.next_char() {
                        "n" => push(pieces, "\n"),
                        "t" => push(pieces, "\t"),
                        same @ ("\\" | "'" | "\"") => push(pieces, same),
                        _ => pieces.push(Piece::Opaque(Vec::new())),
                    },
                    other => push(pieces, other),
                }
            }
        } else if self.eat("\"") || self.eat("$\"") {
            push(pieces, "");
            self.expanding(pieces, Some("\""));
        } else if !self.rest().starts_with("\\\n") && self.eat("\\") {
            push(pieces, self.next_char());
        }
        self.at > start
    }

    /// The inside of double quotes, or of a heredoc.
    fn expanding(&mut self, pieces: &mut Vec<Piece>, closer: Option<&str>) {
        let start = self.at;
        while !closer.is_some_and(|closer| self.eat(closer)) {
            if self.rest().is_empty() {
                return closer.into_iter().for_each(|_| self.fail(start));
            } else if self.eat("\\") {
                match self.next_char() {
                    "\n" => {}
                    escaped if ["$", "`", "\\"].contains(&escaped) || Some(escaped) == closer => {
                        push(pieces, escaped)
                    }
                    other => ["\\", other]
                        .into_iter()
                        .for_each(|text| push(pieces, text)),
                }
            } else if !self.expansion(pieces) {
                push(pieces, self.next_char());
            }
        }
    }

    /// False if none starts here.
    fn expansion(&mut self, pieces: &mut Vec<Piece>) -> bool {
        let (start, is_name) = (self.at, |c: char| c.is_ascii_alphanumeric() || c == '_');
        if !self.rest().starts_with(['$', '`']) {
            return false;
        } else if let Some(sum) = self.arithmetic("$((") {
            pieces.push(sum);
        } else if self.eat("$(") {
            pieces.push(Piece::Output(self.nested(|lexer| lexer.script(true))));
        } else if self.eat("${") {
            let name = self.eat_while(is_name);
            if name.is_empty() && self.rest().starts_with([' ', '\t', '\n', '|']) {
                // Newer shells run this as a command.
                self.fail(start);
            }
            pieces.push(if self.eat("}") {
                Piece::Variable(name.into())
            } else {
                Piece::Opaque(self.nested(|lexer| lexer.until("}")))
            });
        } else if self.eat("$[") {
            pieces.push(Piece::Opaque(self.nested(|lexer| lexer.until("]"))));
        } else if self.eat("`") {
            let mut script = String::new();
            while !self.eat("`") {
                if self.rest().is_empty() {
                    self.fail(start);
                    break;
                }
                self.at += usize::from(
                    ["\\`", "\\\\", "\\$"]
                        .iter()
                        .any(|escape| self.rest().starts_with(escape)),
                );
                script += self.next_char();
            }
            pieces.push(Piece::Backticks(script, Span::new(start, self.at)));
        } else if self.eat("$\\\n") {
            self.fail(start);
        } else if self.eat("$") {
            match self.eat_while(is_name) {
                "" if self.rest().starts_with(['@', '*', '#', '?', '-', '$', '!']) => {
                    pieces.push(Piece::Variable(self.next_char().into()))
                }
                "" => push(pieces, "$"),
                name => pieces.push(Piece::Variable(name.into())),
            }
        }
        true
    }

    /// None if it turns out to be a subshell within a subshell.
    fn arithmetic(&mut self, opener: &str) -> Option<Piece> {
        let mut depth = 0_usize;
        let inside = self.rest().strip_prefix(opener)?;
        let end = inside.bytes().take(4096).position(|byte| {
            depth += usize::from(byte == b'(');
            byte == b')' && depth.checked_sub(1).map(|less| depth = less).is_none()
        })?;
        inside.get(end..)?.strip_prefix("))")?;
        let (start, mut pieces) = (self.at + opener.len(), Vec::new());
        let mut inner = Lexer {
            text: Span::new(0, start + end).of(self.text),
            at: start,
            depth: self.depth,
            fault: self.fault,
        };
        inner.nested(|inner| inner.expanding(&mut pieces, None));
        (self.at, self.fault) = (start + end + 2, inner.fault);
        Some(Piece::Opaque(pieces))
    }

    /// The rest of `${…}`.
    fn until(&mut self, closer: &str) -> Vec<Piece> {
        let (start, mut pieces) = (self.at, Vec::new());
        while !self.eat(closer) {
            let before = self.at;
            if self.rest().is_empty() {
                self.fail(start);
                break;
            } else if self.eat("<(") || self.eat(">(") {
                pieces.push(Piece::Output(self.nested(|lexer| lexer.script(true))));
            } else if !self.quoted(&mut pieces) && !self.expansion(&mut pieces) {
                self.next_char();
            }
            // Within double quotes, single ones here hide nothing.
            let taken = Span::new(before, self.at).of(self.text);
            if taken.starts_with('\'') && (taken.contains("$(") || taken.contains('`')) {
                self.fail(before);
            }
        }
        pieces
    }
}
