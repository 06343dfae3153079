//! PowerShell text as pipelines of commands. Expressions are read only far enough to find every command in them.

use crate::base::Span;
use crate::tagger::paths::Access;
use crate::tagger::shell::cursor::Cursor;
use crate::tagger::shell::lexer::MAX_NESTING;

/// PowerShell takes typographic quotes for plain ones.
const SINGLE_QUOTES: &[&str] = &["'", "‘", "’", "‚", "‛"];
const DOUBLE_QUOTES: &[&str] = &["\"", "“", "”", "„"];
const COMMAND_ENDS: [char; 6] = ['\n', '\r', ';', '|', ')', '}'];
const ASSIGNMENTS: &[&str] = &["=", "+=", "-=", "*=", "/=", "%=", "??="];
/// Their conditions and blocks are read like any other group.
const KEYWORDS: &[&str] = &[
    "if", "elseif", "else", "switch", "for", "foreach", "while", "do", "until", "try", "catch",
    "finally", "trap", "function", "filter", "class", "enum", "begin", "process", "end", "using",
];
/// A whole pipeline may follow these.
const PREFIXES: &[&str] = &["return", "throw", "exit"];

#[derive(Debug, Default)]
pub struct Pipeline {
    pub commands: Vec<Command>,
    /// After `&&` or `||`.
    pub is_conditional: bool,
    /// The `&` that sends it to the background.
    pub ampersand: Option<Span>,
}

#[derive(Debug, Default)]
pub struct Command {
    /// What stands left of `=`.
    pub targets: Vec<Word>,
    pub kind: CommandKind,
    pub words: Vec<Word>,
    pub redirections: Vec<(Access, Word)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum CommandKind {
    /// Its first word is no program.
    #[default]
    Expression,
    /// `if`, `foreach` and their like.
    Keyword,
    Call,
}

#[derive(Debug, Default)]
pub struct Word {
    pub span: Span,
    pub parts: Vec<Part>,
    /// Whether it starts with plain text, as a command's name or a parameter does.
    pub is_bare: bool,
    pub follows_comma: bool,
}

#[derive(Debug)]
pub enum Part {
    Literal(String),
    Variable(String),
    /// `(…)`, `$(…)` or `@(…)`.
    Group(Vec<Pipeline>),
    /// `{…}`, which may run any number of times.
    Block(Vec<Pipeline>),
    /// `@{…}`.
    Table(Vec<Pipeline>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Enclosure {
    None,
    Parentheses,
    Block,
    Table,
}

impl Word {
    /// In lower case, if it is plain text and nothing else.
    pub fn bare(&self) -> Option<String> {
        match self.parts.as_slice() {
            [Part::Literal(text)] if self.is_bare => Some(text.to_lowercase()),
            _ => None,
        }
    }

    fn push_literal(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part::Literal(literal)) => literal.push_str(text),
            _ => self.parts.push(Part::Literal(text.into())),
        }
    }
}

/// Also gives the first place that could not be read. Reading goes on past it, so that what is plain still counts.
pub fn parse(text: &str, depth: usize) -> (Vec<Pipeline>, Option<Span>) {
    let mut parser = Parser {
        cursor: Cursor::new(text),
        depth,
    };
    let pipelines = parser.statements(Enclosure::None);
    (pipelines, parser.cursor.fault)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    depth: usize,
}

impl Parser<'_> {
    fn nested(&mut self, enclosure: Enclosure) -> Vec<Pipeline> {
        // More levels could overflow the stack.
        if self.depth >= MAX_NESTING {
            self.cursor.give_up();
            return Vec::new();
        }
        self.depth += 1;
        let pipelines = self.statements(enclosure);
        self.depth -= 1;
        pipelines
    }

    fn statements(&mut self, enclosure: Enclosure) -> Vec<Pipeline> {
        let opened = self.cursor.at;
        let mut pipelines = Vec::new();
        let mut is_conditional = false;
        loop {
            self.skip_blanks();
            let start = self.cursor.at;
            if self.cursor.is_at_end() {
                if enclosure != Enclosure::None {
                    self.cursor.fail(opened);
                }
                return pipelines;
            }
            match (
                self.cursor
                    .eat_any(&["\n", "\r", ";", "&&", "||", ")", "}"]),
                enclosure,
            ) {
                (Some(")"), Enclosure::Parentheses)
                | (Some("}"), Enclosure::Block | Enclosure::Table) => {
                    return pipelines;
                }
                (Some(")" | "}"), _) => self.cursor.fail(start),
                (Some("&&" | "||"), _) => is_conditional = true,
                (Some(_), _) => {}
                (None, _) => {
                    let mut pipeline = self.pipeline(enclosure);
                    pipeline.is_conditional = std::mem::take(&mut is_conditional);
                    pipelines.push(pipeline);
                }
            }
        }
    }

    fn pipeline(&mut self, enclosure: Enclosure) -> Pipeline {
        let mut pipeline = Pipeline::default();
        loop {
            pipeline.commands.push(self.command(enclosure));
            // The pipe may stand at the start of the next line.
            let before = self.cursor;
            self.skip_lines();
            if self.cursor.rest().starts_with("||") || !self.cursor.eat("|") {
                self.cursor = before;
                break;
            }
            self.skip_lines();
        }
        let start = self.cursor.at;
        let ends_in_block = pipeline
            .commands
            .last()
            .is_some_and(|last| last.kind == CommandKind::Keyword);
        if !ends_in_block && !self.cursor.rest().starts_with("&&") && self.cursor.eat("&") {
            pipeline.ampersand = Some(self.cursor.span_from(start));
        }
        pipeline
    }

    fn command(&mut self, enclosure: Enclosure) -> Command {
        let mut command = Command::default();
        let mut follows_comma = false;
        loop {
            self.skip_blanks();
            let rest = self.cursor.rest();
            if rest.is_empty() || rest.starts_with(COMMAND_ENDS) || rest.starts_with("&&") {
                return command;
            }
            let is_key = enclosure == Enclosure::Table && command.targets.is_empty();
            if command.words.is_empty() && self.cursor.eat_any(&["&", ". ", ".\t"]).is_some() {
                command.kind = CommandKind::Call;
            } else if rest.starts_with('&') {
                return command;
            } else if self.cursor.eat(",") {
                follows_comma = true;
                self.skip_lines();
            } else if self.assignment(&command) {
                command.targets.append(&mut command.words);
                self.skip_lines();
            } else if !self.redirection(&mut command) {
                let starts_call = command.words.is_empty() && !is_key && starts_command_name(rest);
                let mut word = self.word(command.kind == CommandKind::Expression && !starts_call);
                word.follows_comma = std::mem::take(&mut follows_comma);
                let is_block = matches!(word.parts.last(), Some(Part::Block(_)));
                add_word(&mut command, word, starts_call);
                // A new statement may follow `if (…) {…}` on the same line.
                if is_block && command.kind == CommandKind::Keyword {
                    return command;
                }
            }
        }
    }

    /// `$a = command` and `foreach ($a in command)` both run the command.
    fn assignment(&mut self, command: &Command) -> bool {
        command.kind == CommandKind::Expression
            && !command.words.is_empty()
            && (self.cursor.eat_any(ASSIGNMENTS).is_some()
                || self.cursor.eat_any(&["in ", "In ", "IN ", "iN "]).is_some())
    }

    fn redirection(&mut self, command: &mut Command) -> bool {
        let mut ahead = self.cursor;
        ahead.eat_any(&["1", "2", "3", "4", "5", "6", "*"]);
        let Some(operator) = ahead.eat_any(&[">&1", ">&2", ">>", ">"]) else {
            return false;
        };
        self.cursor = ahead;
        let access = match operator {
            ">" => Access::Overwrite,
            ">>" => Access::Edit,
            _ => return true,
        };
        self.skip_blanks();
        command.redirections.push((access, self.word(false)));
        true
    }

    /// In an expression, `=` ends a word.
    fn word(&mut self, is_in_expression: bool) -> Word {
        let start = self.cursor.at;
        let mut word = Word::default();
        while let Some(next) = self.cursor.rest().chars().next() {
            let is_first = self.cursor.at == start;
            let ends_word =
                next.is_whitespace() || COMMAND_ENDS.contains(&next) || ",&".contains(next);
            // In `if(` and `ForEach-Object{`, the bracket starts a word. In `$file.Delete(`, it does not.
            let starts_word = next == '{'
                || (next == '(' && word.is_bare && !is_in_expression && word.parts.len() == 1)
                || next == '>'
                || (next == '=' && is_in_expression)
                || self.cursor.rest().starts_with("`\n")
                || self.cursor.rest().starts_with("`\r");
            if ends_word || (starts_word && !is_first) {
                break;
            }
            if !self.quoted(&mut word) && !self.bracketed(&mut word) {
                word.is_bare |= is_first && next != '$';
                self.expanding_part(&mut word);
            }
            if matches!(word.parts.last(), Some(Part::Block(_))) {
                break;
            }
        }
        word.span = self.cursor.span_from(start);
        word
    }

    fn bracketed(&mut self, word: &mut Word) -> bool {
        let part = match self.cursor.eat_any(&["(", "@(", "{", "@{"]) {
            None => return false,
            Some("{") => Part::Block(self.nested(Enclosure::Block)),
            Some("@{") => Part::Table(self.nested(Enclosure::Table)),
            Some(_) => Part::Group(self.nested(Enclosure::Parentheses)),
        };
        word.parts.push(part);
        true
    }

    fn quoted(&mut self, word: &mut Word) -> bool {
        let start = self.cursor.at;
        let (closers, expands): (&[&str], bool) = if self.cursor.eat("@'") {
            (&["\n'@"], false)
        } else if self.cursor.eat("@\"") {
            (&["\n\"@"], true)
        } else if self.cursor.eat_any(SINGLE_QUOTES).is_some() {
            (SINGLE_QUOTES, false)
        } else if self.cursor.eat_any(DOUBLE_QUOTES).is_some() {
            (DOUBLE_QUOTES, true)
        } else {
            return false;
        };
        word.push_literal("");
        loop {
            if self.cursor.eat_any(closers).is_some() {
                // A doubled quote stands for itself.
                match self.cursor.eat_any(closers) {
                    Some(quote) => word.push_literal(quote),
                    None => return true,
                }
            } else if self.cursor.is_at_end() {
                self.cursor.fail(start);
                return true;
            } else if expands {
                self.expanding_part(word);
            } else {
                word.push_literal(self.cursor.eat_char());
            }
        }
    }

    /// An escape, a variable, a subexpression or one ordinary character.
    fn expanding_part(&mut self, word: &mut Word) {
        let start = self.cursor.at;
        if self.cursor.eat("`") {
            match self.cursor.eat_char() {
                "n" => word.push_literal("\n"),
                "r" => word.push_literal("\r"),
                "t" => word.push_literal("\t"),
                // "`u{72}" could spell anything.
                "u" if self.cursor.rest().starts_with('{') => {
                    word.parts.push(Part::Variable(String::new()))
                }
                other => word.push_literal(other),
            }
        } else if self.cursor.eat("$(") {
            word.parts
                .push(Part::Group(self.nested(Enclosure::Parentheses)));
        } else if self.cursor.eat("${") {
            word.parts
                .push(Part::Variable(self.cursor.eat_while(|c| c != '}').into()));
            if !self.cursor.eat("}") {
                self.cursor.fail(start);
            }
        } else if self.cursor.eat("$") {
            match self
                .cursor
                .eat_while(|c| c.is_alphanumeric() || "_:?".contains(c))
            {
                "" => word.push_literal("$"),
                name => word.parts.push(Part::Variable(name.into())),
            }
        } else {
            word.push_literal(self.cursor.eat_char());
        }
    }

    /// Also comments, and line breaks that a backtick escapes.
    fn skip_blanks(&mut self) {
        loop {
            self.cursor
                .eat_while(|c| c.is_whitespace() && c != '\n' && c != '\r');
            if self.cursor.eat("<#") {
                match self.cursor.rest().find("#>") {
                    Some(length) => self.cursor.at += length + "#>".len(),
                    None => self.cursor.give_up(),
                }
            } else if self.cursor.eat("#") {
                self.cursor.eat_while(|c| c != '\n' && c != '\r');
            } else if self.cursor.eat_any(&["`\r\n", "`\n", "`\r"]).is_none() {
                return;
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.cursor.eat_any(&["\n", "\r"]).is_some() {
            self.skip_blanks();
        }
    }
}

/// Whether a statement that starts so is a command, and no expression. `7z` is a command, and `7` and `1..3` are not.
fn starts_command_name(text: &str) -> bool {
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_digits.len() < text.len() {
        return after_digits.starts_with(char::is_alphabetic);
    }
    let is_quoted = SINGLE_QUOTES
        .iter()
        .chain(DOUBLE_QUOTES)
        .any(|quote| text.starts_with(quote));
    !is_quoted && !text.starts_with(['$', '@', '(', '{', '[', '-', '+', '!'])
}

fn add_word(command: &mut Command, word: Word, starts_call: bool) {
    if starts_call && command.kind == CommandKind::Expression {
        let name = word.bare().unwrap_or_default();
        if PREFIXES.contains(&name.as_str()) {
            return;
        }
        command.kind = if KEYWORDS.contains(&name.as_str()) {
            CommandKind::Keyword
        } else {
            CommandKind::Call
        };
    }
    command.words.push(word);
}
