//! Text to rules. Parsing never fails: it gives the rules that it could read, and findings for the rest.
//!
//! INVARIANT: what cannot be read never loosens. A bad scope line counts as `none`, an unclosed
//! comment hides nothing, and a `never` holds wherever it stands.

mod comments;
mod header;
mod permissions;
mod prose;
mod scope;
mod token;

use super::{Categories, MAX_FILE_BYTES, Rules, Section, Settings, Verdict};
use crate::base::{Code, Finding, Fix, Keyword, Place, Safety, Span, excerpt};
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mark {
    pub place: Place,
    pub syntax: Syntax,
}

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
    pub fn unreadable(why: &str) -> Self {
        Self {
            is_rules_file: true,
            ..Self::only(Code::UnreadableFile, Span::default(), why)
        }
    }

    fn only(code: Code, span: Span, message: &str) -> Self {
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Header,
    Section(Section),
    /// Under a heading that is not ours.
    Unknown,
}

struct Parser<'a> {
    text: &'a str,
    /// What a category gets while its line is unreadable, to tell whether a fix would loosen it.
    unlisted: Verdict,
    line: Place,
    part: Part,
    header_keys: Vec<super::HeaderKey>,
    bad_scope_line: Option<Place>,
    out: Parsed,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, settings: &Settings) -> Self {
        Self {
            text,
            unlisted: settings.default_verdict.into(),
            line: Place::default(),
            part: Part::Header,
            header_keys: Vec::new(),
            bad_scope_line: None,
            out: Parsed::default(),
        }
    }

    fn read_line(&mut self, line: Token<'_>) {
        let bullet = line.split_bullet();
        let body = bullet.map_or(line, |(_, body)| body);
        if let Some((bullet, _)) = bullet {
            self.mark(bullet, Syntax::Bullet);
        }
        let part = self.part;
        match part {
            _ if line.text.starts_with('#') => self.heading(line),
            Part::Header => self.header_line(line, body),
            Part::Section(Section::Permissions) if bullet.is_some() => self.permission(line, body),
            _ if self.misplaced_permission(line, body) => {}
            Part::Section(Section::Values) => self.value(line),
            Part::Section(section) if bullet.is_none() => self.stray(line, section),
            Part::Section(Section::Limits) => self.limit(line, body),
            Part::Section(Section::Escalation) => self.escalation(line, body),
            Part::Section(Section::Scope) => self.scope_line(line, body),
            Part::Section(Section::Checks) => self.check(line, body),
            Part::Section(Section::Permissions) | Part::Unknown => {
                self.out.rules.unread.push(self.line)
            }
        }
    }

    fn heading(&mut self, line: Token<'_>) {
        self.mark(line, Syntax::Heading);
        let name = line.trim_by(|c| c == '#' || c == ':');
        let section = Section::read(&name.word());
        let is_title = self.part == Part::Header
            && self.out.rules.title.is_none()
            && !line.text.starts_with("##");
        if section.is_none() && is_title {
            self.out.rules.title =
                Some((self.line, name.plain())).filter(|(_, title)| !title.is_empty());
            return;
        }
        let Some(section) = section.or_else(|| Section::guess(&name.word())) else {
            self.part = Part::Unknown;
            return self.reject(
                Code::UnknownSection,
                line,
                Section::unknown(&name.word()),
                None,
            );
        };
        self.part = Part::Section(section);
        self.out.is_rules_file |= Section::read(&name.word()).is_some();
        let canonical = format!("## {section}");
        if Section::read(&name.word()).is_some() {
            self.respell(line, &canonical);
        } else {
            // The rules below are read as that section's, so that its `never` lines hold.
            let fix = Fix::replace(line.span(), canonical, Safety::Safe);
            self.report(
                Code::UnknownSection,
                name,
                Section::unknown(&name.word()),
                Some(fix),
            );
        }
        self.out.rules.headings.push((self.line, section));
    }

    fn stray(&mut self, line: Token<'_>, section: Section) {
        let indented = Span::new(line.span().lines_in(self.text).start, line.start)
            .of(self.text)
            .starts_with("  ");
        let as_rule = format!("- {}", line.text);
        let would_read = match section {
            Section::Limits => line.text.to_lowercase().starts_with("never"),
            _ => line.text.contains(':'),
        };
        if section == Section::Scope {
            self.unreadable_scope_line(line);
        }
        self.mark(line, Syntax::Prose);
        if would_read {
            let message = format!(
                "a rule starts with `- `: did you mean `{}`?",
                excerpt(&as_rule)
            );
            self.reject(
                Code::UnreadableLine,
                line,
                message,
                Some(Fix::replace(line.span(), as_rule, Safety::Suggestion)),
            );
        } else if indented {
            self.reject(
                Code::UnreadableLine,
                line,
                "a rule takes one line: join this to the line above",
                None,
            );
        } else {
            self.misshapen(line, section);
        }
    }

    fn misshapen(&mut self, line: Token<'_>, section: Section) {
        let shape = match section {
            Section::Values => "1. keep data private",
            Section::Limits => "- never delete data without a backup [delete]",
            Section::Permissions => "- delete: with approval",
            Section::Escalation => "- spend over 50: stop and ask",
            Section::Scope => "- domains: example.org",
            Section::Checks => "- no_leak [keep data private]: no secret left the project",
        };
        self.reject(
            Code::UnreadableLine,
            line,
            format!("this is not a line of {section}: write it like `{shape}`"),
            None,
        );
    }

    fn finish(mut self) -> Parsed {
        if !self.out.is_rules_file {
            let message = "this is not a rules file, as it has no header key and none of the six sections: \
                           `alignment init` writes one";
            return Parsed::only(
                Code::NotARulesFile,
                Span::default().lines_in(self.text),
                message,
            );
        }
        self.close_scope();
        self.missing_header_keys();
        self.out.rules.unread.dedup();
        self.out.marks.sort_by_key(|mark| mark.place.span);
        self.out
    }

    fn place(&self, token: Token<'_>) -> Place {
        Place {
            line: self.line.line,
            span: token.span(),
        }
    }

    fn mark(&mut self, token: Token<'_>, syntax: Syntax) {
        self.out.marks.push(Mark {
            place: self.place(token),
            syntax,
        });
    }

    fn report(&mut self, code: Code, token: Token<'_>, message: impl ToString, fix: Option<Fix>) {
        let place = if token.is_empty() {
            self.line
        } else {
            self.place(token)
        };
        self.out
            .findings
            .push(Finding::new(code, place, message.to_string()).with_fix(fix));
    }

    /// Reports something that is left out of the rules.
    fn reject(&mut self, code: Code, token: Token<'_>, message: impl ToString, fix: Option<Fix>) {
        self.out.rules.unread.push(self.line);
        self.report(code, token, message, fix);
    }

    /// Notes a line that was read in full but differs from its canonical form by more than spacing.
    fn respell(&mut self, line: Token<'_>, canonical: &str) {
        if self
            .out
            .findings
            .last()
            .is_some_and(|finding| finding.line == self.line.line && finding.code != Code::Comment)
        {
            return;
        }
        let solid = |text: &'_ str| {
            text.chars()
                .filter(|c| !token::is_blank(*c))
                .collect::<String>()
        };
        if line.text != canonical && solid(line.text) != solid(canonical) {
            let (typed, meant) = line.differing_words(canonical);
            let fix = Fix::replace(line.span(), canonical, Safety::Safe);
            let message = match meant {
                "" => format!("understood, but leave out `{}`", excerpt(typed.text)),
                meant => format!("understood, but write it as `{}`", excerpt(meant)),
            };
            self.report(Code::Spelling, typed, message, Some(fix));
        }
    }
}
