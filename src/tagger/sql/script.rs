//! Cuts SQL text into statements, and into the commands that a client such as psql handles itself.

use sqlparser::dialect::{self, GenericDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::tokenizer::{Location, Token, Tokenizer};

use super::{Dialect, Finding, parsed, words, worst_of};
use crate::base::Span;
use crate::tagger::effect::StatementKind;
use crate::tagger::text::UNKNOWN;

/// How deep SQL inside strings is followed with the tokenizer.
const MAX_DEPTH: usize = 3;
/// After these words, a statement's strings are SQL that it runs.
const RUNS_STRINGS: &[&str] = &["EXECUTE", "EXEC", "PREPARE", "SP_EXECUTESQL", "DBLINK_EXEC"];
/// A client's command is looked for in this much text after a backslash, or a line of backslashes would be quadratic.
const MAX_COMMAND_CHARS: usize = 512;

pub fn read(text: &str, dialect: Dialect, depth: usize) -> Vec<Finding> {
    if depth > MAX_DEPTH {
        return read_without_tokens(text);
    }
    let mut reader = Reader {
        dialect,
        depth,
        findings: Vec::new(),
        // This ends a string in one database and not in the next.
        has_doubtful_quotes: dialect == Dialect::Unknown && text.contains("\\'"),
    };
    let sql = reader.take_client_lines(text);
    reader.read_statements(&sql);
    if reader.has_doubtful_quotes {
        reader.findings.extend(read_without_tokens(text));
    }
    reader.findings
}

/// Where strings cannot be told from the rest, every word counts.
fn read_without_tokens(text: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut start = 0;
    for statement in text.split_inclusive(';') {
        let span = Span::new(start, start + statement.len());
        findings.push(Finding::Statement(words::kind_of_text(statement), span));
        start = span.end;
    }
    findings
}

struct Reader {
    dialect: Dialect,
    depth: usize,
    findings: Vec<Finding>,
    /// Whether a statement may have been taken for a part of a string.
    has_doubtful_quotes: bool,
}

impl Reader {
    /// Reads the lines that are commands to the client. Returns the text with spaces in their place.
    fn take_client_lines(&mut self, text: &str) -> String {
        let mut sql = String::with_capacity(text.len());
        let mut is_between_statements = true;
        for line in text.split_inclusive('\n') {
            let content = line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            sql.push_str(&" ".repeat(line.len() - content.len()));
            if is_client_line(content, is_between_statements) {
                self.has_doubtful_quotes |= content.matches('\'').count() % 2 == 1;
                let command = command_in(content);
                self.read_client_command(command, sql.len());
                sql.push_str(&" ".repeat(command.len()));
                sql.push_str(content.strip_prefix(command).unwrap_or_default());
                continue;
            }
            sql.push_str(content);
            let code = content.split("--").next().unwrap_or_default().trim_end();
            if !code.is_empty() && !code.starts_with('#') {
                is_between_statements = code.ends_with(';') || code.ends_with("*/");
            }
        }
        sql
    }

    /// `start` is where the line stands in the text.
    fn read_client_command(&mut self, line: &str, start: usize) {
        let line = line.trim_end();
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let end = start + line.len();
        let argument = Span::new(end - rest.trim_start().len(), end);
        let finding = match name.to_lowercase().as_str() {
            "\\i" | "\\include" | "\\." | ".read" | "source" if !rest.is_empty() => {
                Finding::Include(argument)
            }
            "\\ir" | "\\include_relative" => Finding::IncludeBeside(argument),
            "\\!" | ".shell" | ".system" | "system" => Finding::Shell(argument),
            "\\copy" => {
                let kind = worst_of(&read(&format!("copy {rest}"), self.dialect, self.depth + 1));
                Finding::Statement(kind, Span::new(start, end))
            }
            ".import" => Finding::Statement(StatementKind::Writes, Span::new(start, end)),
            // It replaces the whole database with a backup.
            ".restore" => Finding::Statement(StatementKind::Destroys, Span::new(start, end)),
            _ => return,
        };
        self.findings.push(finding);
    }

    fn read_statements(&mut self, sql: &str) {
        let mut tokens = Vec::new();
        let result = Tokenizer::new(grammar_of(self.dialect), sql)
            .tokenize_with_location_into_buf(&mut tokens);
        self.has_doubtful_quotes |= result.is_err();

        let mut offsets = Offsets::new(sql);
        let mut statement = Vec::new();
        let mut span = Span::at(0);
        for token in tokens {
            let start = offsets.of(token.span.start);
            match token.token {
                Token::Whitespace(_) => {}
                Token::SemiColon => self.judge(std::mem::take(&mut statement), span, sql),
                // `\g`, `\G` and `\gexec` end a statement too.
                Token::Backslash => {
                    let rest = sql.get(start..).unwrap_or_default().chars();
                    let line: String = rest
                        .take(MAX_COMMAND_CHARS)
                        .take_while(|c| *c != '\n')
                        .collect();
                    if line.starts_with("\\gexec") {
                        self.judge_strings(&statement, span);
                    }
                    self.judge(std::mem::take(&mut statement), span, sql);
                    self.read_client_command(&line, start);
                }
                other => {
                    let first = if statement.is_empty() {
                        start
                    } else {
                        span.start
                    };
                    span = Span::new(first, offsets.of(token.span.end));
                    statement.push(other);
                }
            }
        }
        self.judge(statement, span, sql);
    }

    fn judge(&mut self, statement: Vec<Token>, span: Span, sql: &str) {
        if statement.is_empty() {
            return;
        }
        // `use shop; source a.sql` has the command in the middle of a line.
        if span.of(sql).starts_with("source ") || span.of(sql).starts_with("SOURCE ") {
            self.read_client_command(span.of(sql), span.start);
        }
        if span.of(sql).starts_with(UNKNOWN) {
            self.findings.push(Finding::Unknown(span));
        }
        let words = words::of_tokens(&statement);
        let runs_strings = match words.first().map(String::as_str) {
            Some("DO") => true,
            // A trigger says `EXECUTE FUNCTION`, and a function's body does not run when it is made.
            Some("CREATE") => false,
            _ => words
                .iter()
                .any(|word| RUNS_STRINGS.contains(&word.as_str())),
        };
        if runs_strings {
            self.judge_strings(&statement, span);
        }
        let mut kind = words::kind_of(&words);
        if kind != StatementKind::Reads
            && let Some(exact) = parsed::kind_of(statement, grammar_of(self.dialect))
        {
            kind = exact;
        }
        self.findings.push(Finding::Statement(kind, span));
    }

    fn judge_strings(&mut self, statement: &[Token], span: Span) {
        let strings: Vec<&str> = statement.iter().filter_map(content_of).collect();
        // Together, since `'UPDATE ' || name || ' SET a = 1 WHERE b'` is one statement.
        let findings = read(&strings.join(" "), self.dialect, self.depth + 1);
        self.findings
            .push(Finding::Statement(worst_of(&findings), span));
    }
}

fn is_client_line(line: &str, is_between_statements: bool) -> bool {
    if line.starts_with('\\') {
        // SQL can follow on the same line after `\\`, `\g` or a semicolon, and `\gexec` needs the statement before it.
        let ends_statement = line.starts_with("\\g") || line.starts_with("\\G");
        let has_more = line.contains("\\\\") || line.trim_end().trim_end_matches(';').contains(';');
        return line.starts_with("\\!") || !(ends_statement || has_more);
    }
    // Inside a statement, `source` is a column's name.
    let first_word = line.split(' ').next().unwrap_or_default().to_lowercase();
    is_between_statements
        && (line.starts_with('.') || first_word == "source" || first_word == "system")
}

/// `source a.sql; DROP TABLE t` goes on after its semicolon, while other commands take their whole line.
fn command_in(line: &str) -> &str {
    match line.split_once(';') {
        Some((command, _)) if line.to_lowercase().starts_with("source") => command,
        _ => line,
    }
}

fn content_of(token: &Token) -> Option<&str> {
    match token {
        Token::SingleQuotedString(text)
        | Token::DoubleQuotedString(text)
        | Token::NationalStringLiteral(text)
        | Token::EscapedStringLiteral(text) => Some(text),
        Token::DollarQuotedString(string) => Some(&string.value),
        _ => None,
    }
}

fn grammar_of(dialect: Dialect) -> &'static dyn dialect::Dialect {
    match dialect {
        Dialect::Postgres => &PostgreSqlDialect {},
        Dialect::MySql => &MySqlDialect {},
        Dialect::Sqlite => &SQLiteDialect {},
        Dialect::Unknown | Dialect::Mongo | Dialect::Redis => &GenericDialect {},
    }
}

/// Turns the tokenizer's lines and columns into byte offsets, in one pass over the text.
struct Offsets<'a> {
    rest: std::str::Chars<'a>,
    location: Location,
    offset: usize,
}

impl<'a> Offsets<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            rest: text.chars(),
            location: Location::new(1, 1),
            offset: 0,
        }
    }

    fn of(&mut self, wanted: Location) -> usize {
        while self.location < wanted
            && let Some(c) = self.rest.next()
        {
            self.offset += c.len_utf8();
            if c == '\n' {
                self.location = Location::new(self.location.line + 1, 1);
            } else {
                self.location.column += 1;
            }
        }
        self.offset
    }
}
