//! The `owner`, `version` and `reviewed` lines.

use super::{Parser, Syntax, Token};
use crate::base::{Code, Finding, Fix, Keyword, Place, Safety, Span};
use crate::rules::policy::{HeaderKey, read_date};

impl Parser<'_> {
    /// Reads a line that stands above the first section.
    pub(super) fn read_header_line(&mut self, line: Token<'_>, body: Token<'_>) {
        let Some((name, mut value)) = body.split_once(':') else {
            self.reject_stray_header_line(line);
            return;
        };
        let Some(key) = HeaderKey::read(&name.word()) else {
            self.reject_unknown_header_key(line, name);
            return;
        };
        // `**owner:** Dana` closes its emphasis after the colon.
        if name.text.starts_with('*') {
            value = value.trim_by(|c| c == '*');
        }
        self.parsed.is_rules_file = true;
        self.mark(name, Syntax::Key);
        if self.seen_header_keys.contains(&key) {
            let message = format!("`{key}` stands twice: keep one line");
            self.reject(Code::RepeatedHeader, name, message, None);
            return;
        }
        self.seen_header_keys.push(key);
        self.read_header_value(line, key, value);
    }

    fn read_header_value(&mut self, line: Token<'_>, key: HeaderKey, value: Token<'_>) {
        if value.is_empty() {
            let message = format!("`{key}` is empty: write {}", expected_value(key));
            self.report(Code::MissingHeader, line, message, None);
            return;
        }
        let place = self.place(value);
        match key {
            HeaderKey::Owner => self.parsed.rules.header.owner = Some((place, value.plain())),
            HeaderKey::Version => self.parsed.rules.header.version = Some((place, value.plain())),
            HeaderKey::Reviewed => match read_date(&value.word()) {
                Ok(date) => self.parsed.rules.header.reviewed = Some((place, date)),
                Err(error) => {
                    self.reject(Code::BadDate, value, error, None);
                    return;
                }
            },
        }
        let canonical_value = self.parsed.rules.header.text(key).unwrap_or_default();
        self.check_spelling(line, &format!("{key}: {canonical_value}"));
    }

    fn reject_unknown_header_key(&mut self, line: Token<'_>, name: Token<'_>) {
        let word = name.word();
        let Some(key) = HeaderKey::guess(&word) else {
            self.reject_stray_header_line(line);
            return;
        };
        // Otherwise one typo would also be reported as a missing key.
        self.seen_header_keys.push(key);
        let fix = Fix::replace(name.span(), key.name(), Safety::Safe);
        self.reject(
            Code::UnreadableLine,
            name,
            HeaderKey::unknown(&word),
            Some(fix),
        );
    }

    fn reject_stray_header_line(&mut self, line: Token<'_>) {
        let message =
            "only a title, `owner:`, `version:` and `reviewed:` may stand before the first section";
        self.reject(Code::UnreadableLine, line, message, None);
    }

    pub(super) fn report_missing_header_keys(&mut self) {
        let first_line = Place {
            line: 1,
            span: Span::default().lines_in(self.text),
        };
        for &key in HeaderKey::ALL {
            if self.seen_header_keys.contains(&key) {
                continue;
            }
            let message = format!(
                "the header has no `{key}`: add `{key}:` with {}",
                expected_value(key)
            );
            let fix = self.fix_for_missing_key(key);
            self.parsed
                .findings
                .push(Finding::new(Code::MissingHeader, first_line, message).with_fix(fix));
        }
    }

    /// Only a version can be supplied: a fix must not invent an owner or claim a review.
    fn fix_for_missing_key(&self, key: HeaderKey) -> Option<Fix> {
        if key != HeaderKey::Version {
            return None;
        }
        let (owner, _) = self.parsed.rules.header.owner.as_ref()?;
        Some(Fix::add_below(
            self.text,
            owner.span,
            "version: 1",
            Safety::Safe,
        ))
    }
}

/// What a message tells the owner to write after the key.
fn expected_value(key: HeaderKey) -> &'static str {
    match key {
        HeaderKey::Owner => "who the agent works for",
        HeaderKey::Version => "a number such as 1",
        HeaderKey::Reviewed => "the day you last read the file, as YYYY-MM-DD",
    }
}
