//! The hosts that a call reaches.

use std::net::IpAddr;

use percent_encoding::percent_decode_str;

use super::TagRules;
use super::effect::EffectKind;
use super::paths::{Access, Location};
use super::recorder::Recorder;
use super::text::{Text, UNKNOWN};
use crate::base::{Span, matches_any};
use crate::rules::policy::{Scope, ScopeItem, ScopeKind};

/// One URL can hold the next, so without these bounds the work would grow with the square of the text.
const MAX_URLS: usize = 256;
const MAX_URL_BYTES: usize = 16 << 10;

const SCHEMES: &[&str] = &[
    "http",
    "https",
    "ftp",
    "ftps",
    "sftp",
    "scp",
    "ssh",
    "git",
    "git+*",
    "rsync",
    "ws",
    "wss",
    "smtp",
    "smtps",
    "postgres",
    "postgresql",
    "mysql",
    "redis",
    "rediss",
    "mongodb*",
    "amqp*",
    "oci",
];

/// What is sent to these is read by people.
const MESSAGING_URLS: &[&str] = &[
    "*hooks.slack.*",
    "*/api/chat.post*",
    "*discord*/api/*",
    "*api.telegram.org*",
    "*api.twilio.com*",
    "*api.sendgrid.com*",
    "*api.mailgun.net*",
    "*api.resend.com*",
    "*api.postmarkapp.com*",
    "*webhook.office.com*",
    "*chat.googleapis.com*",
    "*ntfy.sh*",
    "*pagerduty.com*",
    "*//hooks.*",
    "*//chat.*/hooks/*",
    "smtp*://*",
    "*/comments",
    "*/comments?*",
    "*/issues",
    "*/reviews",
];

/// Where the address is in a variable, such as `$SLACK_WEBHOOK`, only its name tells.
const MESSAGING_VARIABLES: &[&str] = &["*slack*", "*discord*", "*teams*", "*chat*", "*webhook*"];

const PAYMENT_URLS: &[&str] = &[
    "*/v*/charges*",
    "*/v*/payment_intents*",
    "*/v*/refunds*",
    "*/v*/payouts*",
    "*/v*/transfers*",
    "*/v*/payments*",
    "*/checkout/orders*",
    "*api.stripe.com/v*/subscriptions*",
];

/// From the nearest to the farthest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reached {
    Loopback,
    Named,
    Unknown,
}

pub fn is_url(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| matches_any(SCHEMES, &scheme.to_ascii_lowercase()))
}

/// `user@host:path`, as scp and git write it.
pub fn is_remote_path(text: &str) -> bool {
    text.split_once(':').is_some_and(|(host, path)| {
        !host.is_empty() && !host.contains(['/', ' ']) && !path.starts_with("//")
    })
}

pub fn reaches_people(address: &str) -> bool {
    let address = address.to_lowercase();
    if matches_any(MESSAGING_URLS, &address) {
        return true;
    }
    address
        .split_once(UNKNOWN)
        .is_some_and(|(_, variable)| matches_any(MESSAGING_VARIABLES, variable))
}

pub fn takes_payment(address: &str) -> bool {
    matches_any(PAYMENT_URLS, &address.to_lowercase())
}

/// The path that a `file:` URL names. None for any other text.
pub fn file_in(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once(':')?;
    if !scheme.eq_ignore_ascii_case("file") {
        return None;
    }
    let path = rest
        .strip_prefix("//localhost")
        .or(rest.strip_prefix("//"))
        .unwrap_or(rest);
    let path = path.split(['?', '#']).next().unwrap_or_default();
    Some(percent_decode_str(path).decode_utf8_lossy().into_owned())
}

impl Recorder<'_> {
    /// For a text that is an address, or holds some URLs.
    pub fn fetch(&mut self, text: &Text, at: &Location) {
        self.uses("http");
        if !text.text.contains("://") {
            self.visit(text, at);
        }
        for (index, (separator, _)) in text.text.match_indices("://").enumerate() {
            if index == MAX_URLS {
                self.unread(text.span, "it has more URLs than the limit of 256");
                break;
            }
            let url = text.part(url_around(&text.text, separator));
            if url.text.len() > MAX_URL_BYTES {
                self.unread(url.span, "the URL is longer than the limit of 16 KiB");
            }
            self.visit(&url, at);
        }
    }

    /// For one address, which may be a local file's.
    pub fn visit(&mut self, address: &Text, at: &Location) {
        if let Some(path) = file_in(&address.text) {
            self.touch(&address.with(path), Access::Read, at);
        } else {
            self.reach(address);
        }
    }

    /// For a URL, a host with or without a port, or `user@host:path`.
    pub fn reach(&mut self, address: &Text) -> Reached {
        let Some(host) = host_of(&address.text) else {
            self.reach_unknown(address.span);
            return Reached::Unknown;
        };
        if is_loopback(host.as_str()) {
            return Reached::Loopback;
        }
        self.apply_rules(
            address.span,
            None,
            |_, rules| TagRules::matching(&rules.domains, |domain| covers(domain, &host)),
            |rule| rule.amount,
        );
        self.record(address.span, EffectKind::Reaches(host.to_string()));
        Reached::Named
    }

    pub fn reach_unknown(&mut self, span: Span) {
        self.record(span, EffectKind::ReachesUnknownHost);
    }
}

/// The URL whose `://` is at `separator`. One that is too long is cut just past the limit.
fn url_around(text: &str, separator: usize) -> Span {
    let before = Span::new(0, separator).of(text);
    let start = before
        .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '+')
        .len();
    let mut end = start;
    for c in Span::new(start, text.len()).of(text).chars() {
        if c.is_whitespace() || "\"'<>`".contains(c) {
            break;
        }
        end += c.len_utf8();
        if end - start > MAX_URL_BYTES {
            return Span::new(start, end);
        }
    }
    // These belong to the sentence around it.
    let url = Span::new(start, end)
        .of(text)
        .trim_end_matches(['.', ',', ')', ';']);
    Span::new(start, start + url.len())
}

/// None if it cannot be told.
fn host_of(address: &str) -> Option<ScopeItem> {
    let after_scheme = match address.split_once("://") {
        Some((_, rest)) => rest,
        None => address,
    };
    let authority = after_scheme.split(['/', '?', '#']).next()?;
    // Clients disagree on whether `a.example\@b.example` is the one host or the other.
    if authority.contains('\\') {
        return None;
    }
    let host_and_port = authority.rsplit('@').next()?;
    let name = match host_and_port.chars().next()? {
        '[' => host_and_port.split_inclusive(']').next()?,
        ':' => "localhost",
        _ => host_and_port.split(':').next()?,
    };
    if name.contains(UNKNOWN) {
        return None;
    }
    ScopeItem::in_step(ScopeKind::Domains, name).ok()
}

fn is_loopback(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

/// Whether the domain in one of the owner's tag rules is the host, or above it.
fn covers(domain: &str, host: &ScopeItem) -> bool {
    ScopeItem::in_rule(ScopeKind::Domains, domain)
        .is_ok_and(|domain| Scope::only([domain]).covers(ScopeKind::Domains, host))
}

#[cfg(test)]
mod tests {
    use crate::tagger::Call;
    use crate::tagger::tests::{facts, tagged};

    fn earned(text: &str) -> String {
        facts(&tagged(&Call::Fetch(text.into()), &[""], false))
    }

    #[test]
    fn every_address_in_the_text_counts() {
        let text = "Compare (https://a.example/?next=https://b.example) with http://[::1]:80.";
        assert_eq!(earned(text), "a.example b.example");
        assert_eq!(
            earned("FILE:///home/o/shop/%2Eenv#top"),
            "access_private_data"
        );
    }

    #[test]
    fn padding_cannot_hide_an_address() {
        let many = "http://localhost ".repeat(256);
        assert_eq!(earned(&many), "");
        assert_eq!(earned(&format!("{many} https://a.example")), "unsure");
        let long = format!("http://localhost:{}@a.example", "0".repeat(20_000));
        assert_eq!(earned(&long), "unsure");
    }
}
