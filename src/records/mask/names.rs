//! Says which names of variables, fields and options stand for a secret.

/// How a name can end, in small letters and with no `-` or `_`.
const PASSWORDS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "requirepass",
    "storepass",
    "keypass",
];
const OTHER_SECRETS: &[&str] = &[
    "token",
    "secret",
    "credential",
    "authorization",
    "apikey",
    "accesskey",
    "privatekey",
    "secretkey",
    "secretkeybase",
    "signingkey",
    "encryptionkey",
    "masterkey",
    "licensekey",
    "accountkey",
    "subscriptionkey",
    "authkey",
    "appkey",
    "clientkeydata",
    "secretstring",
    "secretvalue",
];
/// These count only as a word of their own, so that `monkey` and `bypass` do not.
const SHORT_PASSWORDS: &[&str] = &["pass", "pwd", "pw"];
const AMBIGUOUS: &[&str] = &[
    "key",
    "auth",
    "sig",
    "signature",
    "pat",
    "salt",
    "jwt",
    "session",
    "sessionid",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strength {
    /// People choose the value, so any word can be one.
    Password,
    /// The value is a secret unless it is plainly something else.
    Secret,
    /// The name often holds something else, as `issue_key` does, so the value must look generated.
    Ambiguous,
}

pub fn strength(name: &str) -> Option<Strength> {
    // A number tells one of several apart, as in `API_KEY_2`.
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_' || c == '-');
    let singular = name.trim_end_matches(['s', 'S']);
    if ends_with_any(singular, PASSWORDS) || ends_with_any(name, PASSWORDS) {
        return Some(Strength::Password);
    }
    if ends_with_any(singular, OTHER_SECRETS) {
        return Some(Strength::Secret);
    }
    let word = last_word(name);
    let is_compound = name.trim_start_matches('-').len() > word.len();
    if super::source::is_one_of(word, SHORT_PASSWORDS) {
        // `PWD` alone is the working directory.
        return Some(if name == "PWD" {
            Strength::Ambiguous
        } else {
            Strength::Password
        });
    }
    if is_compound && word == "KEY" {
        return Some(Strength::Secret);
    }
    super::source::is_one_of(word, AMBIGUOUS).then_some(Strength::Ambiguous)
}

/// Compares without regard to case, `-` or `_`. This runs for every word of a call, so it allocates nothing.
fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        let mut letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric);
        ending.bytes().rev().all(|wanted| {
            letters
                .next()
                .is_some_and(|letter| letter.eq_ignore_ascii_case(&wanted))
        })
    })
}

/// `key` of `stripe_key`, and `Key` of `stripeKey`.
fn last_word(name: &str) -> &str {
    let part = name.rsplit(['-', '_']).next().unwrap_or(name);
    match part.rfind(|c: char| c.is_ascii_uppercase()) {
        Some(start) if start + 1 < part.len() => part.get(start..).unwrap_or(part),
        _ => part,
    }
}
