//! Finds the secrets in a URL's user and path. Its host always stays readable.

use std::ops::Range;

use super::source::{Source, in_name};
use super::values::{Value, is_mixed, is_stand_in, looks_generated};

/// Whoever knows the rest of such a URL can post to it.
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/",
    "hooks.slack.com/workflows/",
    "hooks.slack.com/triggers/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "hooks.zapier.com/hooks/catch/",
    "api.telegram.org/bot",
    "outlook.office.com/webhook/",
    "webhook.office.com/webhookb2/",
];

pub fn secrets(source: &Source<'_>) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for (offset, separator) in source.text.match_indices("://") {
        let start = offset + separator.len();
        secrets.extend(credentials(source, start));
        secrets.extend(webhook_key(source, start));
    }
    secrets
}

/// The password in `user:password@host`, or the key in `key@host`.
fn credentials(source: &Source<'_>, start: usize) -> Option<Range<usize>> {
    let authority = source.run(start, |c| {
        c.is_alphanumeric()
            || "-_.+=~%!^*@:$#?".contains(c)
            || (source.is_prose() && "&;,()".contains(c))
    });
    let (user_info, _) = source.slice(&authority).rsplit_once('@')?;
    let end = start + user_info.len();
    let Some((user, password)) = user_info.split_once(':') else {
        let is_key = looks_generated(user_info) && user_info.chars().all(in_name);
        return is_key.then_some(start..end);
    };
    if password == "x-oauth-basic" || password.is_empty() {
        return user
            .chars()
            .all(in_name)
            .then_some(start..start + user.len());
    }
    let value = Value {
        range: end - password.len()..end,
        quote: None,
    };
    (!is_stand_in(source, &value)).then_some(value.range)
}

/// The last long part of a webhook's path. The parts before it say where a message goes.
fn webhook_key(source: &Source<'_>, start: usize) -> Option<Range<usize>> {
    const SHORTEST_KEY: usize = 20;
    let url = source.after(start);
    let without_tenant = url.trim_start_matches(in_name).trim_start_matches('.');
    let rest = WEBHOOKS
        .iter()
        .find_map(|hook| url.strip_prefix(hook).or(without_tenant.strip_prefix(hook)))?;
    let path = source.offset_of(rest);
    let path = source.slice(&source.run(path, |c| in_name(c) || "/:@".contains(c)));
    let mut key = None;
    let mut offset = source.offset_of(rest);
    for part in path.split('/') {
        if part.len() >= SHORTEST_KEY || is_mixed(part) {
            key = Some(offset..offset + part.len());
        }
        offset += part.len() + 1;
    }
    key
}
