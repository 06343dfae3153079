//! The tools, domains and data sources that a file puts in scope.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;
use url::{Host, Url};

use crate::base::{Place, excerpt, join, keywords};

keywords! {
    pub enum ScopeKind as "scope line" {
        Tools = "tools",
        Domains = "domains",
        Data = "data",
    }
}

impl ScopeKind {
    pub fn singular(self) -> &'static str {
        match self {
            Self::Tools => "tool",
            Self::Domains => "domain",
            Self::Data => "data source",
        }
    }
}

/// Why a text does not name a tool, a domain or a data source.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScopeError {
    /// No host can be read from it.
    #[error("`{0}` is not a domain: write a host name such as example.org")]
    NotADomain(String),
    /// A rule names a path or a port, and rules cover whole hosts.
    #[error(
        "`{0}` names only part of {1}, and a rule covers a whole host: write `{1}` if you mean all of it"
    )]
    PartOfAHost(String, String),
}

/// A tool, a data source or a host, in the one spelling that is compared.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, schemars::JsonSchema)]
pub struct ScopeItem(String);

impl ScopeItem {
    /// Reads what a step names. A domain may come as a URL, or with a port or a final dot.
    pub fn in_step(kind: ScopeKind, text: &str) -> Result<Self, ScopeError> {
        match kind {
            ScopeKind::Domains => read_url(text.trim()).map(|(host, _)| host),
            ScopeKind::Tools | ScopeKind::Data => {
                Ok(Self(join(text.split_whitespace(), " ").to_lowercase()))
            }
        }
    }

    /// Reads what a rule names, refusing whatever its host alone would widen.
    pub fn in_rule(kind: ScopeKind, text: &str) -> Result<Self, ScopeError> {
        if kind != ScopeKind::Domains {
            return Self::in_step(kind, text);
        }
        let bare = text.trim_matches(['<', '>']).replacen("://*.", "://", 1);
        let (host, url) = read_url(bare.trim_start_matches("*.").trim_start_matches('.'))?;
        let narrower = !matches!(url.path(), "" | "/")
            || url.port().is_some()
            || url.query().is_some()
            || url.fragment().is_some()
            || !url.username().is_empty();
        if narrower {
            Err(ScopeError::PartOfAHost(excerpt(text).into_owned(), host.0))
        } else {
            Ok(host)
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn read_url(text: &str) -> Result<(ScopeItem, Url), ScopeError> {
    let read = || {
        // Clients disagree on which host a URL with a backslash or a line break names.
        if text.contains(|c: char| c == '\\' || c.is_control()) {
            return None;
        }
        let has_scheme = text
            .split_once("://")
            .is_some_and(|(scheme, _)| !scheme.contains(['/', '?', '#']));
        let url = if has_scheme {
            Url::parse(text)
        } else {
            Url::parse(&format!("https://{text}"))
        }
        .ok()?;
        let host = Host::parse(url.host_str()?.trim_end_matches('.')).ok()?;
        let is_label = |label: &str| {
            !label.is_empty()
                && label
                    .bytes()
                    .all(|b| b.is_ascii_alphanumeric() || b == b'-' || b == b'_')
        };
        let malformed = matches!(&host, Host::Domain(name) if !name.split('.').all(is_label));
        (!malformed).then(|| (ScopeItem(host.to_string()), url))
    };
    read().ok_or_else(|| ScopeError::NotADomain(excerpt(text).into_owned()))
}

impl fmt::Display for ScopeItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::borrow::Borrow<str> for ScopeItem {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// The right side of a scope line. `none` is `Only` with no items.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    Any,
    Only {
        /// In the owner's order.
        items: Vec<ScopeItem>,
        index: HashSet<ScopeItem>,
    },
}

impl Scope {
    pub fn only(items: impl IntoIterator<Item = ScopeItem>) -> Self {
        let mut index = HashSet::new();
        let items = items
            .into_iter()
            .filter(|item| index.insert(item.clone()))
            .collect();
        Self::Only { items, index }
    }

    pub fn items(&self) -> &[ScopeItem] {
        match self {
            Self::Any => &[],
            Self::Only { items, .. } => items,
        }
    }

    pub fn covers(&self, kind: ScopeKind, item: &ScopeItem) -> bool {
        let Self::Only { index, .. } = self else {
            return true;
        };
        let parent = |name: &&'_ str| -> Option<usize> {
            name.find('.').filter(|_| kind == ScopeKind::Domains)
        };
        std::iter::successors(Some(item.as_str()), |name| name.get(parent(name)? + 1..))
            .any(|name| index.contains(name))
    }

    /// What both cover.
    pub fn and(&self, other: &Self, kind: ScopeKind) -> Self {
        if (self, other) == (&Self::Any, &Self::Any) {
            return Self::Any;
        }
        let listed = self.items().iter().chain(other.items());
        Self::only(
            listed
                .filter(|item| self.covers(kind, item) && other.covers(kind, item))
                .cloned(),
        )
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any"),
            Self::Only { items, .. } if items.is_empty() => f.write_str("none"),
            Self::Only { items, .. } => f.write_str(&join(items, ", ")),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScopeLine {
    pub place: Place,
    pub kind: ScopeKind,
    pub scope: Scope,
}

impl fmt::Display for ScopeLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.scope)
    }
}

#[cfg(test)]
mod tests {
    use super::ScopeKind::Domains;
    use super::*;

    #[test]
    fn a_domain_covers_its_subdomains_and_nothing_that_only_looks_like_one() {
        let scope = Scope::only([ScopeItem::in_rule(Domains, "https://Example.org/").unwrap()]);
        let covers = |text| scope.covers(Domains, &ScopeItem::in_step(Domains, text).unwrap());
        for inside in [
            "example.org",
            "a.b.EXAMPLE.org.",
            "example.org:8443",
            "ssh://git@Example.org/x",
        ] {
            assert!(covers(inside), "{inside}");
        }
        for outside in [
            "badexample.org",
            "example.org.example.net",
            "https://example.org@example.net/",
            "example.net/?next=https://example.org",
            "ехample.org",
            "org",
        ] {
            assert!(!covers(outside), "{outside}");
        }
    }

    #[test]
    fn a_rule_is_never_widened_to_its_host() {
        for text in [
            "example.org/docs",
            "https://example.org/?a=1",
            "example.org:8080",
            "me@example.org",
            "*",
            "a b",
        ] {
            assert!(ScopeItem::in_rule(Domains, text).is_err(), "{text}");
        }
        assert_eq!(
            ScopeItem::in_rule(Domains, "*.example.org")
                .unwrap()
                .as_str(),
            "example.org"
        );
    }

    #[test]
    fn a_url_that_clients_read_differently_is_refused() {
        assert!(ScopeItem::in_step(Domains, r"https://example.org\@example.net").is_err());
    }
}
