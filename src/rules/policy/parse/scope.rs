//! Scope lines. Whatever cannot be read here narrows the scope.

use super::{Parser, Syntax, Token};
use crate::base::{Code, Fix, Keyword, Safety};
use crate::rules::policy::{Scope, ScopeError, ScopeItem, ScopeKind, ScopeLine, Section};

impl Parser<'_> {
    pub(super) fn scope_line(&mut self, line: Token<'_>, body: Token<'_>) {
        let Some((name, list)) = body.split_once(':') else {
            self.unreadable_scope_line(body);
            return self.misshapen(line, Section::Scope);
        };
        let Some(kind) = ScopeKind::read(&name.word()) else {
            self.unreadable_scope_line(body);
            return self.unknown::<ScopeKind>(Code::BadScope, name, Safety::Suggestion);
        };
        self.mark(name, Syntax::Key);

        // `*` stays, since it starts a wildcard.
        let unquoted =
            |item: Token<'_>| item.trim_by(|c| matches!(c, '`' | '"' | '“' | '”')).plain();
        let typed: Vec<_> = list
            .split(',')
            .map(Token::trim)
            .map(|token| (token, unquoted(token)))
            .collect();
        let typed: Vec<_> = typed
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .collect();
        let is = |token: &Token<'_>, word: &str| token.word().eq_ignore_ascii_case(word);
        let mut items = Vec::new();
        let mut spelled = Vec::new();
        for (token, text) in &typed {
            if is(token, "any") || is(token, "none") {
                spelled.push(token.word().to_lowercase());
                if typed.len() > 1 {
                    let message = format!(
                        "`{}` stands alone: remove it or the other items",
                        token.word()
                    );
                    self.reject(Code::BadScope, *token, message, None);
                }
                continue;
            }
            match ScopeItem::in_rule(kind, text) {
                Ok(item) => {
                    spelled.push(if kind == ScopeKind::Domains {
                        item.to_string()
                    } else {
                        text.clone()
                    });
                    items.push(item);
                }
                Err(error) => {
                    let meant = match &error {
                        ScopeError::PartOfAHost(_, host) => Some(host.as_str()),
                        ScopeError::NotADomain(text) => (text == "*").then_some("any"),
                    };
                    let fix =
                        meant.map(|meant| Fix::replace(token.span(), meant, Safety::Suggestion));
                    self.reject(Code::BadScope, *token, error, fix);
                }
            }
        }

        let scope = match typed.as_slice() {
            [] => {
                self.reject(
                    Code::BadScope,
                    line,
                    format!("`{kind}` is empty: list some, or write `any` or `none`"),
                    None,
                );
                Scope::only([])
            }
            [(token, _)] if is(token, "any") => Scope::Any,
            _ if typed.iter().any(|(token, _)| is(token, "none")) => Scope::only([]),
            _ => Scope::only(items),
        };
        self.respell(line, &format!("- {kind}: {}", spelled.join(", ")));
        self.out.rules.scope.push(ScopeLine {
            place: self.line,
            kind,
            scope,
        });
    }

    /// Counts the line as `none` for the kind that it seems to be about.
    pub(super) fn unreadable_scope_line(&mut self, body: Token<'_>) {
        let word = body.word();
        match word.split([':', ' ']).next().and_then(ScopeKind::guess) {
            Some(kind) => self.out.rules.scope.push(ScopeLine {
                place: self.line,
                kind,
                scope: Scope::only([]),
            }),
            None => self.bad_scope_line = Some(self.line),
        }
    }

    /// A line of no known kind may have been meant for any kind that has no line.
    pub(super) fn close_scope(&mut self) {
        let Some(place) = self.bad_scope_line else {
            return;
        };
        for &kind in ScopeKind::ALL {
            if self.out.rules.scope_lines(kind).next().is_none() {
                self.out.rules.scope.push(ScopeLine {
                    place,
                    kind,
                    scope: Scope::only([]),
                });
            }
        }
    }
}
