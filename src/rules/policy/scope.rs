//! The tools, domains and data sources that a file puts in scope.
//!
//! Normalising a name must never make a rule cover more than its owner wrote.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;
use url::{Host, Url};

use crate::base::{Place, excerpt, join, keywords};

keywords! {
    /// What a scope line lists.
    pub enum ScopeKind as "scope line" {
        Tools = "tools",
        Domains = "domains",
        Data = "data",
    }
}

impl ScopeKind {
    /// What a message calls one item of this kind.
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
        // A domain covers its subdomains anyway, so a leading `*.` or `.` adds nothing.
        let address = text.trim_matches(['<', '>']).replacen("://*.", "://", 1);
        let (host, url) = read_url(address.trim_start_matches("*.").trim_start_matches('.'))?;
        // Keeping only the host of `example.org/docs` would put the whole site in scope.
        if names_part_of_host(&url) {
            return Err(ScopeError::PartOfAHost(excerpt(text).into_owned(), host.0));
        }
        Ok(host)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Reads a URL or a bare host, and returns the normalised host with the whole URL.
fn read_url(text: &str) -> Result<(ScopeItem, Url), ScopeError> {
    if let Some(url) = parse_url(text)
        && let Some(host) = normalized_host(&url)
    {
        return Ok((host, url));
    }
    Err(ScopeError::NotADomain(excerpt(text).into_owned()))
}

/// Parses a URL, taking `https` if the text has no scheme.
fn parse_url(text: &str) -> Option<Url> {
    // Clients disagree on which host a URL with a backslash or a line break names.
    if text.contains(|c: char| c == '\\' || c.is_control()) {
        return None;
    }
    // The `://` in `example.net/?next=https://example.org` belongs to the query, not to a scheme.
    let has_scheme = text
        .split_once("://")
        .is_some_and(|(scheme, _)| !scheme.contains(['/', '?', '#']));
    if has_scheme {
        Url::parse(text).ok()
    } else {
        Url::parse(&format!("https://{text}")).ok()
    }
}

/// The URL's host in lower-case ASCII, without a final dot.
fn normalized_host(url: &Url) -> Option<ScopeItem> {
    // The host of a scheme such as `ssh` is kept as typed, so it is parsed again as a domain.
    let host = Host::parse(url.host_str()?.trim_end_matches('.')).ok()?;
    // The URL parser accepts names such as `*` and `a..b`, which no host has.
    if let Host::Domain(name) = &host
        && !name.split('.').all(is_domain_label)
    {
        return None;
    }
    Some(ScopeItem(host.to_string()))
}

fn is_domain_label(label: &str) -> bool {
    !label.is_empty()
        && label
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_')
}

fn names_part_of_host(url: &Url) -> bool {
    !matches!(url.path(), "" | "/")
        || url.port().is_some()
        || url.query().is_some()
        || url.fragment().is_some()
        || !url.username().is_empty()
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
        /// The same items, for lookup.
        index: HashSet<ScopeItem>,
    },
}

impl Scope {
    /// A scope of just these items, each kept once.
    pub fn only(listed: impl IntoIterator<Item = ScopeItem>) -> Self {
        let mut items = Vec::new();
        let mut index = HashSet::new();
        for item in listed {
            if index.insert(item.clone()) {
                items.push(item);
            }
        }
        Self::Only { items, index }
    }

    /// The listed items. `any` lists none.
    pub fn items(&self) -> &[ScopeItem] {
        match self {
            Self::Any => &[],
            Self::Only { items, .. } => items,
        }
    }

    /// Whether the item is in scope. A domain also covers its subdomains.
    pub fn covers(&self, kind: ScopeKind, item: &ScopeItem) -> bool {
        let Self::Only { index, .. } = self else {
            return true;
        };
        let mut name = item.as_str();
        if kind != ScopeKind::Domains {
            return index.contains(name);
        }
        // Whole labels are dropped, so that `example.org` does not cover `badexample.org`.
        while !index.contains(name) {
            let Some((_, parent)) = name.split_once('.') else {
                return false;
            };
            name = parent;
        }
        true
    }

    /// The intersection: what both scopes cover.
    pub fn and(&self, other: &Self, kind: ScopeKind) -> Self {
        if *self == Self::Any && *other == Self::Any {
            return Self::Any;
        }
        let listed = self.items().iter().chain(other.items());
        let shared = listed.filter(|item| self.covers(kind, item) && other.covers(kind, item));
        Self::only(shared.cloned())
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

/// One line of the Scope section: `domains: example.org`.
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
