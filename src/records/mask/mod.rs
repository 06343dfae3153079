//! Hides literal secrets before text is stored, shown or sent.
//!
//! INVARIANT: in a command, a mask never hides another command or what a command acts on: an owner cannot say yes to
//! removing `sk-*****`. In any text each hidden byte becomes one `*`, so that spans still hold, and the time taken is
//! linear in the text's length.
//!
//! The hook masks every call, so the patterns are tables and plain scans, with nothing to compile at start-up.

mod fields;
mod names;
mod operands;
mod options;
mod parts;
mod pem;
mod pipes;
mod quotes;
mod sentences;
mod source;
#[cfg(test)]
mod tests;
mod tokens;
mod urls;
mod values;

use std::ops::Range;

pub use self::parts::MaskedCall;
use self::source::Source;
use crate::rules::policy::Tag;

/// Masks text that may be a command, and that has no tags.
pub fn mask_secrets(text: &str) -> String {
    mask_tagged(text, &[])
}

/// Masks the text of an action. The paths that its tags name stay readable, whatever program touches them.
///
/// A written file and a tool's arguments are treated as commands too, since either can hold a script.
pub fn mask_tagged(text: &str, tags: &[Tag]) -> String {
    mask(&Source::command(text, tags))
}

/// Masks text in which nothing runs, such as a prompt, a message or a line of a diff. It hides more than is safe to
/// hide in a command.
pub fn mask_prose(text: &str) -> String {
    mask(&Source::prose(text))
}

fn mask(source: &Source<'_>) -> String {
    let mut masked = source.text.to_owned();
    for range in secrets(source) {
        if !source.is_acted_on(&range) {
            let stars = "*".repeat(source.slice(&range).len());
            // Ranges can overlap, but each starts and ends between two characters of the masked text too.
            if masked.get(range.clone()).is_some() {
                masked.replace_range(range, &stars);
            }
        }
    }
    masked
}

fn secrets(source: &Source<'_>) -> Vec<Range<usize>> {
    let mut secrets = fields::secrets(source);
    secrets.extend(options::secrets(source));
    secrets.extend(pipes::secrets(source));
    secrets.extend(sentences::secrets(source));
    secrets.extend(tokens::secrets(source));
    secrets.extend(urls::secrets(source));
    secrets.extend(pem::secrets(source));
    secrets
}

/// Whether stored text may differ from what was typed. A glob such as `**/*.o` is not taken for a mask.
pub fn may_hold_mask(stored: &str) -> bool {
    if stored.contains("***") || stored.contains(":*@") || stored.contains(":**@") {
        return true;
    }
    let filled = stored.replace('*', "x");
    let source = Source::prose(stored);
    let has_short_secret = secrets(&Source::command(&filled, &[]))
        .iter()
        .any(|range| source.slice(range).contains('*'));
    // Release 0.1.0 masked whatever followed a secret's name, harmless or not.
    has_short_secret
        || source
            .names()
            .any(|name| is_name_before_star(&source, &name))
}

fn is_name_before_star(source: &Source<'_>, name: &Range<usize>) -> bool {
    let word = source.slice(name);
    let is_clue = names::strength(word).is_some() || fields::is_scheme(word);
    let value = source
        .after(name.end)
        .trim_start_matches(['"', '\'', '=', ':', ' ']);
    is_clue && value.starts_with('*')
}
