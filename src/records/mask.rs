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
/// These mark a secret only after an underscore, so that `monkey` and `bypass` do not.
const SECRET_SUFFIXES: [&str; 3] = ["_key", "_pass", "_pwd"];
/// A word that has a key's prefix and is shorter than this is taken for a name.
const SHORTEST_PREFIXED_KEY: usize = 20;
const QUOTES: [char; 2] = ['"', '\''];
/// The words that can stand before the secret in an `Authorization` header.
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

/// Whether a variable, field or option of this name usually holds a secret.
fn is_secret_name(name: &str) -> bool {
    let lowercase = name.to_ascii_lowercase();
    let joined = lowercase.replace(['-', '_'], "");
    let singular = joined.trim_end_matches('s');
    SECRET_NAMES.iter().any(|secret| singular.ends_with(secret))
        || SECRET_SUFFIXES
            .iter()
            .any(|suffix| lowercase.ends_with(suffix))
}

/// Replaces each character of every literal secret with `*`.
pub fn mask_secrets(text: &str) -> String {
    mask_tagged(text, &[])
}

/// Masks the text of an action. The paths that its tags name stay readable, whatever program touches them.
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
        // The owner must be able to read what the command acts on.
        if is_in_operand(candidate.range.start, &operands) || touched.has_path(value) {
            continue;
        }
        if is_secret(&candidate, value, text) {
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

/// Whether a byte offset lies in one of `operands`, which are in order.
fn is_in_operand(offset: usize, operands: &[Range<usize>]) -> bool {
    let index = operands.partition_point(|operand| operand.end <= offset);
    operands
        .get(index)
        .is_some_and(|operand| operand.contains(&offset))
}

/// Tells a secret from the harmless values that give the same clue.
fn is_secret(candidate: &Candidate<'_>, value: &str, text: &str) -> bool {
    match candidate.clue {
        Clue::UrlPassword => true,
        Clue::Prefix => !value.split(['-', '_']).all(is_word),
        Clue::Name => {
            // In gcloud this option says which secret is meant, and never what it holds.
            let names_a_secret = candidate.name == "--secret" && text.starts_with("gcloud ");
            !follows_switch(candidate, text) && !names_a_secret && !is_path(value)
        }
    }
}

/// Whether the candidate is only the next word after an option that takes no value.
fn follows_switch(candidate: &Candidate<'_>, text: &str) -> bool {
    let is_switch = SWITCH_PREFIXES
        .iter()
        .any(|prefix| candidate.name.starts_with(prefix));
    let before = text.get(..candidate.range.start).unwrap_or_default();
    is_switch && before.ends_with(' ')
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

/// Finds every stretch that may be a secret. They are in order, and none overlaps another.
fn candidates(text: &str) -> Vec<Candidate<'_>> {
    let mut candidates = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (_, from_name) = split_while(rest, |c| !in_name(c));
        let (name, after) = split_while(from_name, in_name);
        let before = text.get(..text.len() - from_name.len()).unwrap_or_default();
        rest = after;
        if let Some(candidate) = candidate_at(before, name, after) {
            rest = text.get(candidate.range.end..).unwrap_or_default();
            candidates.push(candidate);
        }
    }
    candidates
}

/// The candidate that `name` gives a clue to. `before` and `after` are the whole text on either side of it.
fn candidate_at<'a>(before: &str, name: &'a str, after: &str) -> Option<Candidate<'a>> {
    let name_end = before.len() + name.len();
    if name.len() >= SHORTEST_PREFIXED_KEY
        && let Some(prefix) = SECRET_PREFIXES
            .iter()
            .find(|prefix| name.starts_with(**prefix))
    {
        return Some(Candidate {
            clue: Clue::Prefix,
            name,
            range: before.len() + prefix.len()..name_end,
        });
    }
    if before.ends_with("://") {
        let password = url_password(after)?;
        let start = name_end + ":".len();
        return Some(Candidate {
            clue: Clue::UrlPassword,
            name,
            range: start..start + password.len(),
        });
    }
    if !is_secret_name(name) {
        return None;
    }
    let from_value = skip_to_value(before, name, after)?;
    let (value, _) = split_while(from_value, in_secret);
    let start = name_end + after.len() - from_value.len();
    Some(Candidate {
        clue: Clue::Name,
        name,
        range: start..start + value.len(),
    })
}

/// The password in `:password@host`, which is what follows the user's name in a URL.
fn url_password(after_user: &str) -> Option<&str> {
    let from_password = after_user.strip_prefix(':')?;
    let (password, rest) = split_while(from_password, |c| in_secret(c) && c != '@' && c != '/');
    // With no `@`, this was a host and its port.
    rest.starts_with('@').then_some(password)
}

/// The text from the value on, in `name=value`, `"name": value` or `--name value`.
fn skip_to_value<'a>(before: &str, name: &str, after: &'a str) -> Option<&'a str> {
    let after = after.trim_start_matches(QUOTES);
    if let Some(value) = after.strip_prefix('=') {
        // Spaces are not skipped, since the word after `TOKEN= ` is a command.
        return Some(value.trim_start_matches(QUOTES));
    }
    // In prose such as "rotate the token: delete the old one", a colon introduces no value.
    let is_field = before.ends_with(QUOTES) || name.eq_ignore_ascii_case("authorization");
    if is_field && let Some(value) = after.strip_prefix(':') {
        return Some(skip_scheme(
            value.trim_start_matches(' ').trim_start_matches(QUOTES),
        ));
    }
    if name.starts_with("--")
        && let Some(value) = after.strip_prefix(' ')
        && !value.starts_with('-')
    {
        return Some(value.trim_start_matches(QUOTES));
    }
    None
}

/// Skips the `Bearer` in `Bearer abc`.
fn skip_scheme(value: &str) -> &str {
    match value.split_once(' ') {
        Some((word, secret))
            if SCHEMES
                .iter()
                .any(|scheme| word.eq_ignore_ascii_case(scheme)) =>
        {
            secret
        }
        _ => value,
    }
}

/// Splits the text before the first character that `keep` rejects.
fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    let end = text.find(|c| !keep(c)).unwrap_or(text.len());
    text.split_at_checked(end).unwrap_or((text, ""))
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
