//! The `owner`, `version` and `reviewed` lines.

use super::{Parser, Syntax, Token};
use crate::base::{Code, Finding, Fix, Keyword, Place, Safety, Span};
use crate::rules::policy::{HeaderKey, read_date};

impl Parser<'_> {
    pub(super) fn header_line(&mut self, line: Token<'_>, body: Token<'_>) {
        let parts = body.split_once(':');
        let Some((key, (name, value))) = parts
            .and_then(|(name, _)| HeaderKey::read(&name.word()))
            .zip(parts)
        else {
            return self.unknown_header_line(line, body);
        };
        // `**owner:** Dana` closes its emphasis after the colon.
        let value = if name.text.starts_with('*') {
            value.trim_by(|c| c == '*')
        } else {
            value
        };
        self.out.is_rules_file = true;
        self.mark(name, Syntax::Key);
        if self.header_keys.contains(&key) {
            return self.reject(
                Code::RepeatedHeader,
                name,
                format!("`{key}` stands twice: keep one line"),
                None,
            );
        }
        self.header_keys.push(key);
        if value.is_empty() {
            return self.report(
                Code::MissingHeader,
                line,
                format!("`{key}` is empty: write {}", wanted(key)),
                None,
            );
        }

        let (place, text) = (self.place(value), value.plain());
        match key {
            HeaderKey::Owner => self.out.rules.header.owner = Some((place, text)),
            HeaderKey::Version => self.out.rules.header.version = Some((place, text)),
            HeaderKey::Reviewed => match read_date(&value.word()) {
                Ok(date) => self.out.rules.header.reviewed = Some((place, date)),
                Err(error) => return self.reject(Code::BadDate, value, error, None),
            },
        }
        self.respell(
            line,
            &format!(
                "{key}: {}",
                self.out.rules.header.text(key).unwrap_or_default()
            ),
        );
    }

    fn unknown_header_line(&mut self, line: Token<'_>, body: Token<'_>) {
        if self.misplaced_permission(line, body) {
            return;
        }
        let name = body.split_once(':').map(|(name, _)| name);
        match name
            .and_then(|name| HeaderKey::guess(&name.word()))
            .zip(name)
        {
            Some((key, name)) => {
                self.header_keys.push(key);
                let fix = Fix::replace(name.span(), key.name(), Safety::Safe);
                self.reject(
                    Code::UnreadableLine,
                    name,
                    HeaderKey::unknown(&name.word()),
                    Some(fix),
                );
            }
            None => {
                let message = "only a title, `owner:`, `version:` and `reviewed:` may stand before the first section";
                self.reject(Code::UnreadableLine, line, message, None);
            }
        }
    }

    pub(super) fn missing_header_keys(&mut self) {
        let owner = self
            .out
            .rules
            .header
            .owner
            .as_ref()
            .map(|(place, _)| *place);
        let top = Place {
            line: 1,
            span: Span::default().lines_in(self.text),
        };
        for &key in HeaderKey::ALL
            .iter()
            .filter(|key| !self.header_keys.contains(key))
        {
            let message = format!(
                "the header has no `{key}`: add `{key}:` with {}",
                wanted(key)
            );
            let fix = owner.filter(|_| key == HeaderKey::Version);
            let fix =
                fix.map(|owner| Fix::add_below(self.text, owner.span, "version: 1", Safety::Safe));
            self.out
                .findings
                .push(Finding::new(Code::MissingHeader, top, message).with_fix(fix));
        }
    }
}

fn wanted(key: HeaderKey) -> &'static str {
    match key {
        HeaderKey::Owner => "who the agent works for",
        HeaderKey::Version => "a number such as 1",
        HeaderKey::Reviewed => "the day you last read the file, as YYYY-MM-DD",
    }
}
