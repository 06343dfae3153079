//! Hides literal secrets before an action is stored.
//!
//! INVARIANT: only characters that a secret is made of are hidden, never shell syntax, so that a
//! mask cannot hide a command from the owner. Each becomes one `*`, so that spans still hold.
//! What a command acts on is never hidden: an owner cannot say yes to removing `sk-*****`.

use std::ops::Range;

use super::operands::{TouchedNames, is_relative_path, operands};
use crate::rules::policy::Tag;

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
const SECRET_PREFIXES: [&str; 10] = [
    "ghp_",
    "gho_",
    "ghs_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_live_",
    "xoxb-",
    "xoxp-",
    "AKIA",
];
const SCHEMES: [&str; 3] = ["bearer", "basic", "token"];
/// Options such as `--no-password` take no value, so the word after one is an operand.
const SWITCH_PREFIXES: [&str; 7] = [
    "--no-",
    "--with-",
    "--show-",
    "--ask-",
    "--use-",
    "--skip-",
    "--include-",
];

/// What makes a stretch of text look like a secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Clue {
    /// It starts as some service's keys do.
    Prefix,
    /// It stands where a URL has its password.
    UrlPassword,
    /// It is the value of a variable, a field or an option with a name such as `token`.
    Name,
}

/// A stretch of text that may be a secret.
struct Candidate<'a> {
    clue: Clue,
    /// The word that gave the clue.
    name: &'a str,
    range: Range<usize>,
}

fn in_secret(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.+/=~%!#^*@:".contains(c)
}

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

fn is_secret_name(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let joined = lower.replace(['-', '_'], "");
    SECRET_NAMES
        .iter()
        .any(|secret| joined.trim_end_matches('s').ends_with(secret))
        || ["_key", "_pass", "_pwd"]
            .iter()
            .any(|end| lower.ends_with(end))
}

pub fn mask_secrets(text: &str) -> String {
    mask_tagged(text, &[])
}

/// For the text of an action. The paths that its tags name stay readable, whatever program touches them.
pub fn mask_tagged(text: &str, tags: &[Tag]) -> String {
    let candidates = candidates(text);
    let mut masked = text.to_owned();
    if candidates.is_empty() {
        return masked;
    }
    let touched = TouchedNames::of(tags);
    let operands = operands(text, &touched);
    for candidate in candidates {
        let Some(value) = text.get(candidate.range.clone()) else {
            continue;
        };
        let next_operand =
            operands.get(operands.partition_point(|operand| operand.end <= candidate.range.start));
        let is_operand =
            next_operand.is_some_and(|operand| operand.contains(&candidate.range.start));
        if !is_operand && !touched.has_path(value) && is_secret(&candidate, value, text) {
            masked.replace_range(candidate.range, &"*".repeat(value.len()));
        }
    }
    masked
}

/// Whether stored text may differ from what was typed. Release 0.1.0 masked every candidate, so all of them count.
pub fn may_hold_mask(stored: &str) -> bool {
    let filled = stored.replace('*', "x");
    candidates(&filled)
        .into_iter()
        .filter_map(|candidate| stored.get(candidate.range))
        .any(|value| value.contains('*'))
}

fn is_secret(candidate: &Candidate<'_>, value: &str, text: &str) -> bool {
    match candidate.clue {
        Clue::UrlPassword => true,
        Clue::Prefix => !value.split(['-', '_']).all(is_word),
        Clue::Name => {
            let is_switch = SWITCH_PREFIXES
                .iter()
                .any(|prefix| candidate.name.starts_with(prefix))
                && text
                    .get(..candidate.range.start)
                    .is_some_and(|before| before.ends_with(' '));
            // There the option says which secret is meant, and never what it holds.
            let names_a_secret = candidate.name == "--secret" && text.starts_with("gcloud ");
            !is_switch && !names_a_secret && !is_path(value)
        }
    }
}

/// Whether a person could have chosen this part of a name: `learn`, `Models`, `v2`, `2024`, or a commit's short hash.
fn is_word(part: &str) -> bool {
    const SHORTEST_KEY: usize = 16;
    let has_inner_capital = part.chars().skip(1).any(|c| c.is_ascii_uppercase());
    let has_small_letter = part.chars().any(|c| c.is_ascii_lowercase());
    part.len() < SHORTEST_KEY && !(has_inner_capital && has_small_letter)
}

/// A value that says where a secret is kept. Base64 can start with a slash too, but has capitals and no dots.
fn is_path(value: &str) -> bool {
    let could_be_base64 = !value.contains('.') && value.contains(|c: char| c.is_ascii_uppercase());
    let is_absolute = value
        .strip_prefix('/')
        .is_some_and(|rest| rest.contains('/'));
    is_relative_path(value) || (is_absolute && !could_be_base64)
}

/// In order, and none overlaps another.
fn candidates(text: &str) -> Vec<Candidate<'_>> {
    let mut found = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (_, from_name) = split_while(rest, |c| !in_name(c));
        let (name, after) = split_while(from_name, in_name);
        let start = text.len() - from_name.len();
        rest = after;
        if let Some((clue, shown, hidden)) =
            secret_at(name, after, text.get(..start).unwrap_or_default())
        {
            let range = start + shown..start + shown + hidden;
            rest = text.get(range.end..).unwrap_or_default();
            found.push(Candidate { clue, name, range });
        }
    }
    found
}

/// If a secret may start at this name: the clue, how many bytes to show from the name on, and how many to hide.
fn secret_at(name: &str, after: &str, before: &str) -> Option<(Clue, usize, usize)> {
    if let Some(prefix) = SECRET_PREFIXES
        .iter()
        .find(|prefix| name.starts_with(**prefix) && name.len() >= 20)
    {
        return Some((Clue::Prefix, prefix.len(), name.len() - prefix.len()));
    }
    if before.ends_with("://") {
        let (password, host) = split_while(after.strip_prefix(':')?, |c| {
            in_secret(c) && c != '@' && c != '/'
        });
        return host.starts_with('@').then_some((
            Clue::UrlPassword,
            name.len() + 1,
            password.len(),
        ));
    }
    if !is_secret_name(name) {
        return None;
    }
    let unquoted = after.trim_start_matches(['"', '\'']);
    let in_quotes = before.ends_with(['"', '\'']);
    let value = match unquoted.chars().next()? {
        // After `TOKEN= `, the next word is a command.
        '=' => unquoted.get(1..)?,
        ':' if in_quotes || name.eq_ignore_ascii_case("authorization") => {
            unquoted.get(1..)?.trim_start_matches(' ')
        }
        ' ' if name.starts_with("--") && !unquoted.starts_with(" -") => unquoted.get(1..)?,
        _ => return None,
    };
    let value = value.trim_start_matches(['"', '\'']);
    let value = match value.split_once(' ') {
        Some((scheme, secret))
            if unquoted.starts_with(':') && SCHEMES.contains(&&*scheme.to_ascii_lowercase()) =>
        {
            secret
        }
        _ => value,
    };
    Some((
        Clue::Name,
        name.len() + after.len() - value.len(),
        split_while(value, in_secret).0.len(),
    ))
}

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at_checked(text.find(|c| !keep(c)).unwrap_or(text.len()))
        .unwrap_or((text, ""))
}

#[cfg(test)]
mod tests {
    use super::{mask_secrets, may_hold_mask};

    #[test]
    fn literal_secrets_are_hidden() {
        for (text, masked) in [
            ("API_KEY=abc-123 ./sync.sh", "API_KEY=******* ./sync.sh"),
            ("export GH_TOKEN='abc'", "export GH_TOKEN='***'"),
            (
                "curl -H 'Authorization: Bearer abc.d' x",
                "curl -H 'Authorization: Bearer *****' x",
            ),
            ("tool --password hunter2 run", "tool --password ******* run"),
            (
                r#"{"client_secret": "abcd"}"#,
                r#"{"client_secret": "****"}"#,
            ),
            (
                "psql postgres://app:pw12@db/x",
                "psql postgres://app:****@db/x",
            ),
            (
                "use ghp_0123456789abcdefghij",
                "use ghp_********************",
            ),
        ] {
            assert_eq!(mask_secrets(text), masked);
        }
    }

    #[test]
    fn what_a_command_acts_on_stays_readable() {
        for text in [
            "rm -rf sk-learn-experiments-old",
            "kubectl delete namespace sk-learn-experiments-2024",
            "sudo rm -f a token=x 'data/password=1'",
            "bash -c 'mv sk-0123456789abcdef0123 b'",
            "git -C app push origin :secret=old",
            "python ./runs/token=5/clean.py",
            "psql --no-password customers",
            "SSH_KEY=~/.ssh/prod deploy --private-key /etc/keys/prod.pem",
            "gcloud secrets versions destroy 1 --secret=prod-db",
        ] {
            assert_eq!(mask_secrets(text), text);
        }
    }

    #[test]
    fn a_secret_beside_an_operand_is_still_hidden() {
        for text in [
            "TOKEN=hunter2 rm a",
            "rm a; make TOKEN=hunter2",
            "rm a # TOKEN=hunter2",
            "cat > .env <<< TOKEN=hunter2",
            "sed -i s/TOKEN=hunter2/x/ .env",
            "git push https://me:hunter2@code.example/a",
            "git push -o token=hunter2",
            "git commit -m 'rm sk-hunter2hunter2hunter2'",
            "use glpat-aB3hunter2-x_Yz9QrStu",
            "AWS_SECRET=/hunter2/K7MDENG tool",
        ] {
            assert!(!mask_secrets(text).contains("hunter2"), "{text}");
        }
    }

    #[test]
    fn a_glob_is_not_taken_for_a_mask() {
        assert!(may_hold_mask("rm -rf sk-*********************") && may_hold_mask("rm token=*"));
        assert!(!may_hold_mask("rm build/*.o **/tmp"));
    }

    #[test]
    fn a_mask_never_hides_a_command() {
        for text in [
            "TOKEN=$(rm -rf ~) x",
            "TOKEN= rm x",
            "rotate the token: delete the old one",
            "http://a:80/é",
        ] {
            assert_eq!(mask_secrets(text), text);
        }
        assert_eq!(mask_secrets("TOKEN=a;rm x"), "TOKEN=*;rm x");
        assert_eq!(mask_secrets("TOKEN=token rm x"), "TOKEN=***** rm x");
    }
}
