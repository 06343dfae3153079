//! Scope lines. Whatever cannot be read here narrows the scope.

use super::{Parser, Syntax, Token};
use crate::base::{Code, Fix, Keyword, Place, Safety};
use crate::rules::policy::{Scope, ScopeError, ScopeItem, ScopeKind, ScopeLine, Section};

/// One entry of a scope line's comma-separated list.
struct ListEntry<'a> {
    token: Token<'a>,
    /// The entry without its quotes and escapes.
    text: String,
}

impl Parser<'_> {
    pub(super) fn read_scope_line(&mut self, line: Token<'_>, body: Token<'_>) {
        let Some((name, list)) = body.split_once(':') else {
            self.count_scope_line_as_none(body);
            self.reject_malformed_line(line, Section::Scope);
            return;
        };
        let Some(kind) = ScopeKind::read(&name.word()) else {
            self.count_scope_line_as_none(body);
            self.reject_unknown_word::<ScopeKind>(Code::BadScope, name, Safety::Suggestion);
            return;
        };
        self.mark(name, Syntax::Key);

        let entries = split_list(list);
        let scope = match entries.as_slice() {
            [] => {
                let message = format!("`{kind}` is empty: list some, or write `any` or `none`");
                self.reject(Code::BadScope, line, message, None);
                Scope::only([])
            }
            [entry] if entry.token.is_word("any") => {
                self.check_spelling(line, &format!("- {kind}: any"));
                Scope::Any
            }
            [entry] if entry.token.is_word("none") => {
                self.check_spelling(line, &format!("- {kind}: none"));
                Scope::only([])
            }
            _ => self.read_scope_list(line, kind, &entries),
        };
        self.parsed.rules.scope.push(ScopeLine {
            place: self.line,
            kind,
            scope,
        });
    }

    /// Reads a list of items, leaving out those that cannot be read.
    fn read_scope_list(
        &mut self,
        line: Token<'_>,
        kind: ScopeKind,
        entries: &[ListEntry<'_>],
    ) -> Scope {
        let mut items = Vec::new();
        let mut spellings = Vec::new();
        for entry in entries {
            let Some(item) = self.read_scope_item(kind, entry) else {
                continue;
            };
            // A domain has one right spelling. Tools and data sources keep the owner's letter case.
            if kind == ScopeKind::Domains {
                spellings.push(item.to_string());
            } else {
                spellings.push(entry.text.clone());
            }
            items.push(item);
        }
        self.check_spelling(line, &format!("- {kind}: {}", spellings.join(", ")));

        // A list that contradicts itself gets its narrower reading: `none` wins, and `any` is dropped.
        if entries.iter().any(|entry| entry.token.is_word("none")) {
            return Scope::only([]);
        }
        Scope::only(items)
    }

    fn read_scope_item(&mut self, kind: ScopeKind, entry: &ListEntry<'_>) -> Option<ScopeItem> {
        let token = entry.token;
        if token.is_word("any") || token.is_word("none") {
            let message = format!(
                "`{}` stands alone: remove it or the other items",
                token.word()
            );
            self.reject(Code::BadScope, token, message, None);
            return None;
        }
        match ScopeItem::in_rule(kind, &entry.text) {
            Ok(item) => Some(item),
            Err(error) => {
                let fix = widening_fix(token, &error);
                self.reject(Code::BadScope, token, error, fix);
                None
            }
        }
    }

    /// Counts an unreadable line as `none` for the kind that it seems to be about.
    ///
    /// A missing line means `any`, so merely dropping this one would put everything in scope.
    pub(super) fn count_scope_line_as_none(&mut self, body: Token<'_>) {
        let text = body.word();
        let first_word = text.split([':', ' ']).next();
        match first_word.and_then(ScopeKind::guess) {
            Some(kind) => self.close_scope_kind(kind, self.line),
            None => self.scope_line_of_unknown_kind = Some(self.line),
        }
    }

    /// After a line of no known kind, closes every kind that has no line, as it may have been meant for any.
    pub(super) fn close_unlisted_scope_kinds(&mut self) {
        let Some(place) = self.scope_line_of_unknown_kind else {
            return;
        };
        for &kind in ScopeKind::ALL {
            if self.parsed.rules.scope_lines(kind).next().is_none() {
                self.close_scope_kind(kind, place);
            }
        }
    }

    /// Adds a line that puts nothing of this kind in scope.
    fn close_scope_kind(&mut self, kind: ScopeKind, place: Place) {
        self.parsed.rules.scope.push(ScopeLine {
            place,
            kind,
            scope: Scope::only([]),
        });
    }
}

/// Splits a list at its commas, dropping empty entries.
fn split_list(list: Token<'_>) -> Vec<ListEntry<'_>> {
    let mut entries = Vec::new();
    for token in list.split(',').map(Token::trim) {
        // `*` is not trimmed as emphasis, since it starts a wildcard.
        let text = token
            .trim_by(|c| matches!(c, '`' | '"' | '“' | '”'))
            .plain();
        if !text.is_empty() {
            entries.push(ListEntry { token, text });
        }
    }
    entries
}

/// Offers the whole host for a part of one, and `any` for `*`. Both widen the scope, so neither is safe.
fn widening_fix(token: Token<'_>, error: &ScopeError) -> Option<Fix> {
    let replacement = match error {
        ScopeError::PartOfAHost(_, host) => host.as_str(),
        ScopeError::NotADomain(text) if text == "*" => "any",
        ScopeError::NotADomain(_) => return None,
    };
    Some(Fix::replace(token.span(), replacement, Safety::Suggestion))
}
