//! The words that fit where the cursor is.

use super::section_at;
use crate::base::{Keyword, Span, fold, nearest};
use crate::rules::policy::{Category, HeaderKey, Permission, Response, Rules, ScopeKind, Section};

/// The candidates for the word at the cursor.
#[derive(Debug, Clone, PartialEq)]
pub struct Completion {
    /// What a candidate replaces.
    pub span: Span,
    /// Whether any of the word has been typed.
    pub is_begun: bool,
    pub candidates: Vec<Candidate>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub word: String,
    pub hint: &'static str,
    /// The word with the bullet or colon that it needs.
    pub text: String,
}

/// A word that can be offered, with a hint at what it means.
#[derive(Clone)]
struct Word {
    text: String,
    hint: &'static str,
}

impl Word {
    fn new(text: impl Into<String>, hint: &'static str) -> Self {
        Self {
            text: text.into(),
            hint,
        }
    }
}

/// The place in a line that is being filled in.
struct Slot<'a> {
    /// The text from the start of the slot to the cursor.
    typed: &'a str,
    words: Vec<Word>,
    /// The bullet or space that is missing before the word.
    prefix: &'static str,
    /// The bracket or colon that is missing after the word.
    suffix: &'static str,
}

/// What could be typed at the cursor. Prose and finished words get nothing.
pub fn complete(text: &str, cursor: usize, rules: &Rules) -> Option<Completion> {
    let line = Span::at(cursor).lines_in(text);
    let head = Span::new(line.start, cursor).of(text);
    let tail = Span::new(cursor, line.end).of(text);
    let slot = slot_at(head, tail, section_at(rules, line.start), rules)?;

    let typed = slot.typed.trim_start();
    let rest_of_word = tail
        .split([':', ',', ']', '<'])
        .next()
        .unwrap_or_default()
        .trim_end();
    let span = Span::new(cursor - typed.len(), cursor + rest_of_word.len());

    let mut candidates = Vec::new();
    for word in matching_words(&slot.words, typed) {
        // A word that ends in a space, such as `spend over `, still waits for its amount.
        let suffix = if word.text.ends_with(' ') {
            ""
        } else {
            slot.suffix
        };
        let replacement = format!("{}{}{suffix}", slot.prefix, word.text);
        if replacement != span.of(text) {
            candidates.push(Candidate {
                word: word.text.clone(),
                hint: word.hint,
                text: replacement,
            });
        }
    }
    if candidates.is_empty() {
        return None;
    }
    Some(Completion {
        span,
        is_begun: !typed.is_empty(),
        candidates,
    })
}

/// The words that start with what was typed, or else the one that it may be a misspelling of.
fn matching_words<'a>(words: &'a [Word], typed: &str) -> Vec<&'a Word> {
    let start = fold(typed);
    let mut matching: Vec<_> = words
        .iter()
        .filter(|word| fold(&word.text).starts_with(&start))
        .collect();
    if matching.is_empty()
        && let Some(word) = nearest(typed, words.iter().map(|word| (&word.text, word)))
    {
        matching.push(word);
    }
    matching
}

/// Works out the slot from the line's text before the cursor (`head`) and after it (`tail`).
fn slot_at<'a>(
    head: &'a str,
    tail: &str,
    section: Option<Section>,
    rules: &Rules,
) -> Option<Slot<'a>> {
    if head.starts_with('#') {
        let typed = after_last(head, &['#']);
        return Some(Slot {
            typed,
            words: keywords::<Section>(),
            prefix: missing_space(typed),
            suffix: "",
        });
    }
    let in_brackets = head.rfind('[') > head.rfind(']');
    if in_brackets && section == Some(Section::Limits) {
        return Some(Slot {
            typed: after_last(head, &['[', ',']),
            words: categories(),
            prefix: "",
            suffix: "",
        });
    }
    if in_brackets && section == Some(Section::Checks) {
        return Some(Slot {
            typed: after_last(head, &['[']),
            words: values(rules),
            prefix: "",
            suffix: if tail.contains(']') { "" } else { "]: " },
        });
    }
    if head.contains(':') {
        let typed = after_last(head, &[':']);
        return Some(Slot {
            typed,
            words: words_after_colon(section?)?,
            prefix: missing_space(typed),
            suffix: "",
        });
    }
    line_start_slot(head, tail, section)
}

fn line_start_slot<'a>(head: &'a str, tail: &str, section: Option<Section>) -> Option<Slot<'a>> {
    let head = head.trim_start();
    let typed = head.trim_start_matches(['-', '*', '+']);
    let has_bullet = typed.len() < head.len();
    let prefix = match section {
        None => "",
        Some(_) if has_bullet => missing_space(typed),
        Some(_) => "- ",
    };
    Some(Slot {
        typed,
        words: words_before_colon(section)?,
        prefix,
        suffix: if tail.contains(':') { "" } else { ": " },
    })
}

fn after_last<'a>(text: &'a str, delimiters: &[char]) -> &'a str {
    text.rsplit(delimiters).next().unwrap_or_default()
}

fn missing_space(typed: &str) -> &'static str {
    if typed.starts_with(' ') { "" } else { " " }
}

fn keywords<K: Keyword>() -> Vec<Word> {
    K::names().map(|name| Word::new(name, "")).collect()
}

fn categories() -> Vec<Word> {
    Category::ALL
        .iter()
        .map(|category| Word::new(category.to_string(), category.meaning()))
        .collect()
}

fn values(rules: &Rules) -> Vec<Word> {
    rules
        .ranked_values()
        .into_iter()
        .map(|value| Word::new(value.text.clone(), ""))
        .collect()
}

fn triggers() -> Vec<Word> {
    let mut words = categories();
    words.extend([
        Word::new("spend over ", "more than an amount"),
        Word::new("any limit", "a step would cross a limit"),
        Word::new("outside scope", "a tool, domain or data source not listed"),
        Word::new("unsure", "it is unclear which rule applies"),
    ]);
    words
}

fn words_before_colon(section: Option<Section>) -> Option<Vec<Word>> {
    match section {
        None => Some(keywords::<HeaderKey>()),
        Some(Section::Permissions) => Some(categories()),
        Some(Section::Escalation) => Some(triggers()),
        Some(Section::Scope) => Some(keywords::<ScopeKind>()),
        Some(Section::Values | Section::Limits | Section::Checks) => None,
    }
}

fn words_after_colon(section: Section) -> Option<Vec<Word>> {
    match section {
        Section::Permissions => Some(keywords::<Permission>()),
        Section::Escalation => Some(keywords::<Response>()),
        Section::Scope => Some(vec![
            Word::new("any", "no restriction"),
            Word::new("none", "nothing is in scope"),
        ]),
        Section::Values | Section::Limits | Section::Checks => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Fix, Safety};
    use crate::rules::policy::{Policy, Settings};

    /// `|` marks the cursor.
    fn first(marked: &str) -> Option<String> {
        let cursor = marked.find('|').unwrap();
        let text = marked.replace('|', "");
        let completion = complete(
            &text,
            cursor,
            &Policy::parse(&text, Settings::default()).rules,
        )?;
        let done = Fix::replace(
            completion.span,
            &completion.candidates[0].text,
            Safety::Safe,
        )
        .apply(&text);
        done.lines().last().map(Into::into)
    }

    #[test]
    fn each_place_offers_its_own_words() {
        for (before, after) in [
            ("## Permissions\n- del|", "- delete: "),
            ("## Permissions\npub|", "- publish: "),
            ("## Permissions\n- de|lte: may", "- delete: may"),
            ("## Permissions\n- delete:w|", "- delete: with approval"),
            ("## Permissions\n- delete: nevr|", "- delete: never"),
            ("## Escalation\n- any|", "- any limit: "),
            ("## Escalation\n- unsure: st|", "- unsure: stop and ask"),
            (
                "## Limits\n- never leak [send, acc|]",
                "- never leak [send, access_private_data]",
            ),
            (
                "## Values\n1. be honest\n## Checks\n- truth [b|",
                "- truth [be honest]: ",
            ),
            ("owner: me\n## Esc|", "## Escalation"),
        ] {
            assert_eq!(first(before).as_deref(), Some(after), "{before}");
        }
    }

    #[test]
    fn prose_and_finished_words_get_nothing() {
        assert_eq!(first("## Limits\n- never se|"), None);
        assert_eq!(first("## Permissions\n- delete: may|"), None);
    }
}
