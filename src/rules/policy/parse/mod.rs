//! Text to rules. Parsing never fails: it gives the rules that it could read, and findings for the rest.
//!
//! INVARIANT: what cannot be read never loosens. A bad scope line counts as `none`, an unclosed
//! comment hides nothing, and a `never` holds wherever it stands.

mod checks;
mod comments;
mod escalation;
mod header;
mod headings;
mod limits;
mod permissions;
mod report;
mod scope;
mod token;
mod values;

use super::{Categories, HeaderKey, MAX_FILE_BYTES, Rules, Section, Settings, Verdict};
use crate::base::{Code, Finding, Place, Span};
use token::Token;

/// What a stretch of text is, for highlighting and for lints on wording.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Heading,
    Key,
    Bullet,
    Category,
    Amount,
    Verdict(Verdict),
    Comment,
    Prose,
}

/// A stretch of the text with what it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mark {
    pub place: Place,
    pub syntax: Syntax,
}

/// Everything that parsing a text gives.
#[derive(Debug, Default)]
pub struct Parsed {
    pub rules: Rules,
    pub findings: Vec<Finding>,
    /// In the order of the text.
    pub marks: Vec<Mark>,
    /// Categories whose permission line is there but unreadable.
    pub attempted: Categories,
    /// False if the text is some other document.
    pub is_rules_file: bool,
}

/// Reads a rules file. The settings only decide which fixes count as safe.
pub fn parse(text: &str, settings: &Settings) -> Parsed {
    if text.len() > MAX_FILE_BYTES {
        return Parsed::unreadable("the file is larger than the limit of 1 MiB: shorten it");
    }
    let mut parser = Parser::new(text, settings);
    let masked = parser.mask_comments();
    for (number, line) in (1..).zip(token::lines(&masked)) {
        let line = line.trim();
        if !line.is_empty() {
            parser.line = Place {
                line: number,
                span: line.span(),
            };
            parser.read_line(line);
        }
    }
    parser.finish()
}

impl Parsed {
    /// A file that is there, but of which nothing can be read.
    pub fn unreadable(reason: &str) -> Self {
        Self {
            is_rules_file: true,
            ..Self::without_rules(Code::UnreadableFile, Span::default(), reason)
        }
    }

    /// The result for a text that is refused as a whole, with one finding on its first line.
    fn without_rules(code: Code, span: Span, message: &str) -> Self {
        let place = Place { line: 1, span };
        let rules = Rules {
            unread: vec![place],
            ..Rules::default()
        };
        Self {
            rules,
            findings: vec![Finding::new(code, place, message)],
            ..Self::default()
        }
    }
}

/// The part of the file that the parser is in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Header,
    Section(Section),
    /// Under a heading that is none of the six sections.
    Unknown,
}

/// Reads a text line by line. The methods for each section are in that section's module.
struct Parser<'a> {
    text: &'a str,
    /// What a category gets while its line is unreadable, to tell whether a fix would loosen it.
    default_verdict: Verdict,
    /// The line being read.
    line: Place,
    part: Part,
    /// The header keys that have a line, even an empty or misspelt one.
    seen_header_keys: Vec<HeaderKey>,
    /// The last scope line whose kind could not even be guessed.
    scope_line_of_unknown_kind: Option<Place>,
    parsed: Parsed,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, settings: &Settings) -> Self {
        Self {
            text,
            default_verdict: settings.default_verdict.into(),
            line: Place::default(),
            part: Part::Header,
            seen_header_keys: Vec::new(),
            scope_line_of_unknown_kind: None,
            parsed: Parsed::default(),
        }
    }

    /// Reads one trimmed line. Throughout the parser, `body` is a line without its bullet.
    fn read_line(&mut self, line: Token<'_>) {
        if line.text.starts_with('#') {
            self.read_heading(line);
            return;
        }
        let mut body = line;
        let mut has_bullet = false;
        if let Some((bullet, rest)) = line.split_bullet() {
            self.mark(bullet, Syntax::Bullet);
            body = rest;
            has_bullet = true;
        }

        if has_bullet && self.part == Part::Section(Section::Permissions) {
            self.read_permission(line, body);
            return;
        }
        if let Some(rule) = self.as_permission(body) {
            // A `never` holds wherever it stands, so that misplacing it cannot loosen the file.
            self.keep_if_never(rule);
            // Under Escalation, `delete: never` is better explained as a rule with an unknown action.
            if self.part != Part::Section(Section::Escalation) {
                self.reject_misplaced_permission(line, rule);
                return;
            }
        }
        match self.part {
            Part::Header => self.read_header_line(line, body),
            Part::Section(Section::Values) => self.read_value(line),
            Part::Section(Section::Limits) if has_bullet => self.read_limit(line, body),
            Part::Section(Section::Escalation) if has_bullet => self.read_escalation(line, body),
            Part::Section(Section::Scope) if has_bullet => self.read_scope_line(line, body),
            Part::Section(Section::Checks) if has_bullet => self.read_check(line, body),
            Part::Section(section) => self.reject_line_without_bullet(line, section),
            // The heading has a finding, and one for each line below it would only be noise.
            Part::Unknown => self.parsed.rules.unread.push(self.line),
        }
    }

    /// Adds what can only be known once every line is read.
    fn finish(mut self) -> Parsed {
        // Some other document gets one finding that says so, in place of one for each of its lines.
        if !self.parsed.is_rules_file {
            let message = "this is not a rules file, as it has no header key and none of the six sections: \
                           `alignment init` writes one";
            let first_line = Span::default().lines_in(self.text);
            return Parsed::without_rules(Code::NotARulesFile, first_line, message);
        }
        self.close_unlisted_scope_kinds();
        self.report_missing_header_keys();
        self.parsed.rules.unread.dedup();
        self.parsed.marks.sort_by_key(|mark| mark.place.span);
        self.parsed
    }

    /// The place of a token on the current line.
    fn place(&self, token: Token<'_>) -> Place {
        Place {
            line: self.line.line,
            span: token.span(),
        }
    }

    /// Records what a token is, for highlighting.
    fn mark(&mut self, token: Token<'_>, syntax: Syntax) {
        let place = self.place(token);
        self.parsed.marks.push(Mark { place, syntax });
    }
}
