//! The findings that every section shares. Whatever is left out of the rules must have one.

use super::token::is_blank;
use super::{Parser, Syntax, Token};
use crate::base::{Code, Finding, Fix, Keyword, Safety, Span, excerpt};
use crate::rules::policy::Section;

impl Parser<'_> {
    /// Adds a finding at a token of the current line.
    pub(super) fn report(
        &mut self,
        code: Code,
        token: Token<'_>,
        message: impl ToString,
        fix: Option<Fix>,
    ) {
        // An empty token would leave nothing to underline.
        let place = if token.is_empty() {
            self.line
        } else {
            self.place(token)
        };
        let finding = Finding::new(code, place, message.to_string()).with_fix(fix);
        self.parsed.findings.push(finding);
    }

    /// Reports something that is left out of the rules, and records the line as not read in full.
    pub(super) fn reject(
        &mut self,
        code: Code,
        token: Token<'_>,
        message: impl ToString,
        fix: Option<Fix>,
    ) {
        self.parsed.rules.unread.push(self.line);
        self.report(code, token, message, fix);
    }

    /// Rejects a token that should be one of the words of `K`, and offers the nearest as a fix.
    pub(super) fn reject_unknown_word<K: Keyword>(
        &mut self,
        code: Code,
        token: Token<'_>,
        safety: Safety,
    ) {
        self.mark(token, Syntax::Prose);
        let word = token.word();
        if word.is_empty() {
            let message = format!(
                "the {} is missing: use {}",
                K::NOUN,
                K::quoted_alternatives()
            );
            self.reject(code, token, message, None);
            return;
        }
        let fix = K::guess(&word).map(|guess| Fix::replace(token.span(), guess.name(), safety));
        self.reject(code, token, K::unknown(&word), fix);
    }

    /// Rejects a line that does not have the shape of its section's rules, and shows one that does.
    pub(super) fn reject_malformed_line(&mut self, line: Token<'_>, section: Section) {
        let example = example_line(section);
        let message = format!("this is not a line of {section}: write it like `{example}`");
        self.reject(Code::UnreadableLine, line, message, None);
    }

    /// Rejects a line that is not a list item, with the likeliest cause.
    pub(super) fn reject_line_without_bullet(&mut self, line: Token<'_>, section: Section) {
        if section == Section::Scope {
            self.count_scope_line_as_none(line);
        }
        self.mark(line, Syntax::Prose);
        if looks_like_rule(line, section) {
            let with_bullet = format!("- {}", line.text);
            let message = format!(
                "a rule starts with `- `: did you mean `{}`?",
                excerpt(&with_bullet)
            );
            let fix = Fix::replace(line.span(), with_bullet, Safety::Suggestion);
            self.reject(Code::UnreadableLine, line, message, Some(fix));
        } else if self.is_indented(line) {
            let message = "a rule takes one line: join this to the line above";
            self.reject(Code::UnreadableLine, line, message, None);
        } else {
            self.reject_malformed_line(line, section);
        }
    }

    fn is_indented(&self, line: Token<'_>) -> bool {
        let line_start = line.span().lines_in(self.text).start;
        Span::new(line_start, line.start)
            .of(self.text)
            .starts_with("  ")
    }

    /// Notes a line that was read in full but differs from its canonical form by more than spacing.
    pub(super) fn check_spelling(&mut self, line: Token<'_>, canonical: &str) {
        // The canonical form lacks whatever could not be read, so the fix would delete that part.
        if self.current_line_has_fault() {
            return;
        }
        if line.text == canonical || without_blanks(line.text).eq(without_blanks(canonical)) {
            return;
        }
        let (typed, expected) = line.differing_words(canonical);
        let message = if expected.is_empty() {
            format!("understood, but leave out `{}`", excerpt(typed.text))
        } else {
            format!("understood, but write it as `{}`", excerpt(expected))
        };
        let fix = Fix::replace(line.span(), canonical, Safety::Safe);
        self.report(Code::Spelling, typed, message, Some(fix));
    }

    fn current_line_has_fault(&self) -> bool {
        let Some(latest) = self.parsed.findings.last() else {
            return false;
        };
        latest.line == self.line.line && latest.code != Code::Comment
    }
}

/// Whether the line seems to lack only its bullet.
fn looks_like_rule(line: Token<'_>, section: Section) -> bool {
    if section == Section::Limits {
        line.text.to_lowercase().starts_with("never")
    } else {
        line.text.contains(':')
    }
}

fn example_line(section: Section) -> &'static str {
    match section {
        Section::Values => "1. keep data private",
        Section::Limits => "- never delete data without a backup [delete]",
        Section::Permissions => "- delete: with approval",
        Section::Escalation => "- spend over 50: stop and ask",
        Section::Scope => "- domains: example.org",
        Section::Checks => "- no_leak [keep data private]: no secret left the project",
    }
}

fn without_blanks(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| !is_blank(*c))
}
