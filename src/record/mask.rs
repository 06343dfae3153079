//! Hides literal secrets before an action is stored.
//!
//! INVARIANT: only characters that a secret is made of are hidden, never shell syntax, so that a
//! mask cannot hide a command from the owner. Each becomes one `*`, so that spans still hold.

const SECRET_NAMES: [&str; 10] = [
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "accesskey",
    "privatekey",
    "credential",
    "authorization",
];
const SECRET_PREFIXES: [&str; 10] =
    ["ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "sk-", "sk_live_", "xoxb-", "xoxp-", "AKIA"];
const SCHEMES: [&str; 3] = ["bearer", "basic", "token"];

fn in_secret(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.+/=~%!#^*@:".contains(c)
}

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

fn is_secret_name(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let joined = lower.replace(['-', '_'], "");
    SECRET_NAMES.iter().any(|secret| joined.trim_end_matches('s').ends_with(secret))
        || ["_key", "_pass", "_pwd"].iter().any(|end| lower.ends_with(end))
}

pub fn mask_secrets(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while !rest.is_empty() {
        let (gap, from_name) = split_while(rest, |c| !in_name(c));
        let (name, after) = split_while(from_name, in_name);
        out.push_str(gap);
        let (shown, hidden) = secret_at(name, after, &out).unwrap_or((name.len(), 0));
        let (shown, tail) = from_name.split_at_checked(shown).unwrap_or((from_name, ""));
        out.push_str(shown);
        out.extend(std::iter::repeat_n('*', hidden));
        rest = tail.get(hidden..).unwrap_or_default();
    }
    out
}

/// If a secret starts at this name: how many bytes to show from the name on, then how many to hide.
fn secret_at(name: &str, after: &str, before: &str) -> Option<(usize, usize)> {
    if let Some(prefix) = SECRET_PREFIXES.iter().find(|prefix| name.starts_with(**prefix) && name.len() >= 20) {
        return Some((prefix.len(), name.len() - prefix.len()));
    }
    if before.ends_with("://") {
        let (password, host) = split_while(after.strip_prefix(':')?, |c| in_secret(c) && c != '@' && c != '/');
        return host.starts_with('@').then_some((name.len() + 1, password.len()));
    }
    if !is_secret_name(name) {
        return None;
    }
    let unquoted = after.trim_start_matches(['"', '\'']);
    let in_quotes = before.ends_with(['"', '\'']);
    let value = match unquoted.chars().next()? {
        // After `TOKEN= `, the next word is a command.
        '=' => unquoted.get(1..)?,
        ':' if in_quotes || name.eq_ignore_ascii_case("authorization") => unquoted.get(1..)?.trim_start_matches(' '),
        ' ' if name.starts_with("--") && !unquoted.starts_with(" -") => unquoted.get(1..)?,
        _ => return None,
    };
    let value = value.trim_start_matches(['"', '\'']);
    let value = match value.split_once(' ') {
        Some((scheme, secret)) if unquoted.starts_with(':') && SCHEMES.contains(&&*scheme.to_ascii_lowercase()) => {
            secret
        }
        _ => value,
    };
    Some((name.len() + after.len() - value.len(), split_while(value, in_secret).0.len()))
}

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at_checked(text.find(|c| !keep(c)).unwrap_or(text.len())).unwrap_or((text, ""))
}

#[cfg(test)]
mod tests {
    use super::mask_secrets;

    #[test]
    fn literal_secrets_are_hidden() {
        for (text, masked) in [
            ("API_KEY=abc-123 ./sync.sh", "API_KEY=******* ./sync.sh"),
            ("export GH_TOKEN='abc'", "export GH_TOKEN='***'"),
            ("curl -H 'Authorization: Bearer abc.d' x", "curl -H 'Authorization: Bearer *****' x"),
            ("tool --password hunter2 run", "tool --password ******* run"),
            (r#"{"client_secret": "abcd"}"#, r#"{"client_secret": "****"}"#),
            ("psql postgres://app:pw12@db/x", "psql postgres://app:****@db/x"),
            ("use ghp_0123456789abcdefghij", "use ghp_********************"),
        ] {
            assert_eq!(mask_secrets(text), masked);
        }
    }

    #[test]
    fn a_mask_never_hides_a_command() {
        for text in ["TOKEN=$(rm -rf ~) x", "TOKEN= rm x", "rotate the token: delete the old one", "http://a:80/é"] {
            assert_eq!(mask_secrets(text), text);
        }
        assert_eq!(mask_secrets("TOKEN=a;rm x"), "TOKEN=*;rm x");
        assert_eq!(mask_secrets("TOKEN=token rm x"), "TOKEN=***** rm x");
    }
}
