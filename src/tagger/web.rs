//! The hosts that a call reaches.

use super::TagRules;
use super::effect::EffectKind;
use super::paths::{Access, Location};
use super::recorder::Recorder;
use super::text::{Text, UNKNOWN};
use crate::base::Span;
use crate::base::matches_wildcard as fits;
use crate::rules::policy::{Scope, ScopeItem, ScopeKind};

const SCHEMES: &str = "http|https|ftp|ftps|sftp|scp|ssh|git|git+*|rsync|ws|wss|smtp|smtps|postgres|postgresql|mysql|\
    redis|rediss|mongodb*|amqp*|oci";
/// What is sent to these is read by people.
const MESSAGING: &str = "*hooks.slack.*|*/api/chat.post*|*discord*/api/*|*api.telegram.org*|*api.twilio.com*|\
    *api.sendgrid.com*|*api.mailgun.net*|*api.resend.com*|*api.postmarkapp.com*|*webhook.office.com*|\
    *chat.googleapis.com*|*ntfy.sh*|*pagerduty.com*|*//hooks.*|*//chat.*/hooks/*|smtp*://*|*/comments|*/comments?*|\
    */issues|*/reviews|*\u{fffd}*slack*|*\u{fffd}*discord*|*\u{fffd}*teams*|*\u{fffd}*chat*|*\u{fffd}*webhook*";
const PAYMENTS: &str = "*/v*/charges*|*/v*/payment_intents*|*/v*/refunds*|*/v*/payouts*|*/v*/transfers*|\
    */v*/payments*|*/checkout/orders*|*api.stripe.com/v*/subscriptions*";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reached {
    Loopback,
    Named,
    Unknown,
}

pub fn is_url(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| fits(SCHEMES, &scheme.to_ascii_lowercase()))
}

/// `user@host:path`, as scp and git write it.
pub fn is_remote_path(text: &str) -> bool {
    text.split_once(':').is_some_and(|(host, path)| {
        !host.is_empty() && !host.contains(['/', ' ']) && !path.starts_with("//")
    })
}

pub fn reaches_people(address: &str) -> bool {
    fits(MESSAGING, &address.to_lowercase())
}

pub fn takes_payment(address: &str) -> bool {
    fits(PAYMENTS, &address.to_lowercase())
}

/// Every URL in a text.
pub fn urls(text: &Text) -> Vec<Text> {
    let url = |(at, _): (usize, &str)| {
        let start = Span::new(0, at)
            .of(&text.text)
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '+')
            .len();
        let rest = Span::new(start, text.text.len()).of(&text.text);
        let url = rest
            .split(|c: char| c.is_whitespace() || "\"'<>`".contains(c))
            .next()?
            .trim_end_matches(['.', ',', ')', ';']);
        Some(text.part(Span::new(start, start + url.len())))
    };
    text.text
        .match_indices("://")
        .take(256)
        .filter_map(url)
        .collect()
}

impl Recorder<'_> {
    pub fn fetch(&mut self, text: &Text, at: &Location) {
        self.uses("http");
        let urls = urls(text);
        for url in if urls.is_empty() {
            std::slice::from_ref(text)
        } else {
            &urls
        } {
            match url.text.strip_prefix("file://") {
                Some(path) => self.touch(&url.with(path), Access::Read, at),
                None => _ = self.reach(url),
            }
        }
    }

    /// For a URL, a host with or without a port, or `user@host:path`.
    pub fn reach(&mut self, address: &Text) -> Reached {
        let rest = address
            .text
            .split_once("://")
            .map_or(address.text.as_str(), |(_, rest)| rest);
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let after_user = authority.rsplit('@').next().unwrap_or_default();
        let name = if after_user.starts_with('[') {
            after_user.split_inclusive(']').next()
        } else {
            after_user.split(':').next()
        };
        let name = name.filter(|_| !authority.contains('\\')).map(|name| {
            if name.is_empty() && !after_user.is_empty() {
                "localhost"
            } else {
                name
            }
        });
        let Some(host) = name
            .filter(|name| !name.contains(UNKNOWN))
            .and_then(|name| ScopeItem::in_step(ScopeKind::Domains, name).ok())
        else {
            self.reach_unknown(address.span);
            return Reached::Unknown;
        };
        let is_local =
            |address: std::net::IpAddr| address.is_loopback() || address.is_unspecified();
        if fits("localhost|*.localhost", host.as_str())
            || host
                .as_str()
                .trim_matches(['[', ']'])
                .parse()
                .is_ok_and(is_local)
        {
            return Reached::Loopback;
        }
        let covers = |key: &str| {
            ScopeItem::in_rule(ScopeKind::Domains, key)
                .is_ok_and(|key| Scope::only([key]).covers(ScopeKind::Domains, &host))
        };
        self.apply_rules(
            address.span,
            None,
            |_, rules| TagRules::matching(&rules.domains, covers),
            |rule| rule.amount,
        );
        self.record(address.span, EffectKind::Reaches(host.to_string()));
        Reached::Named
    }

    pub fn reach_unknown(&mut self, span: Span) {
        self.record(span, EffectKind::ReachesUnknownHost);
    }
}
