//! The words that fit where the cursor is.

use super::section_at;
use crate::base::{Keyword, Span, fold, nearest};
use crate::rules::policy::{Category, HeaderKey, Permission, Response, Rules, ScopeKind, Section};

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

type Words = Vec<(String, &'static str)>;

pub fn complete(text: &str, cursor: usize, rules: &Rules) -> Option<Completion> {
    let line = Span::at(cursor).lines_in(text);
    let (head, tail) = (
        Span::new(line.start, cursor).of(text),
        Span::new(cursor, line.end).of(text),
    );
    let after = |marks: &[char]| head.rsplit(marks).next().unwrap_or_default();
    let in_brackets = head.rfind('[') > head.rfind(']');
    let space = |typed: &str| if typed.starts_with(' ') { "" } else { " " };
    let section = section_at(rules, line.start);
    let (typed, words, before, ending) = match section {
        _ if head.starts_with('#') => (after(&['#']), plain::<Section>(), space(after(&['#'])), ""),
        Some(Section::Limits) if in_brackets => (after(&['[', ',']), categories(), "", ""),
        Some(Section::Checks) if in_brackets => {
            let values = rules
                .ranked_values()
                .into_iter()
                .map(|value| (value.text.clone(), ""))
                .collect();
            (
                after(&['[']),
                values,
                "",
                if tail.contains(']') { "" } else { "]: " },
            )
        }
        Some(section) if head.contains(':') => (
            after(&[':']),
            right_sides(section)?,
            space(after(&[':'])),
            "",
        ),
        None if head.contains(':') => return None,
        _ => {
            let typed = head.trim_start().trim_start_matches(['-', '*', '+']);
            let bullet = if typed.len() < head.trim_start().len() {
                space(typed)
            } else {
                "- "
            };
            let ending = if tail.contains(':') { "" } else { ": " };
            (
                typed,
                left_sides(section)?,
                if section.is_some() { bullet } else { "" },
                ending,
            )
        }
    };
    let typed = typed.trim_start();
    let rest = tail
        .split([':', ',', ']', '<'])
        .next()
        .unwrap_or_default()
        .trim_end();
    let mut fitting: Words = words
        .iter()
        .filter(|(word, _)| fold(word).starts_with(&fold(typed)))
        .cloned()
        .collect();
    if fitting.is_empty() {
        fitting.extend(nearest(
            typed,
            words.iter().map(|entry| (&entry.0, entry.clone())),
        ));
    }
    let span = Span::new(cursor - typed.len(), cursor + rest.len());
    let candidate = |(word, hint): (String, _)| {
        let text = format!(
            "{before}{word}{}",
            if word.ends_with(' ') { "" } else { ending }
        );
        Candidate { word, hint, text }
    };
    let candidates: Vec<_> = fitting
        .into_iter()
        .map(candidate)
        .filter(|one| one.text != span.of(text))
        .collect();
    (!candidates.is_empty()).then_some(Completion {
        span,
        is_begun: !typed.is_empty(),
        candidates,
    })
}

fn plain<K: Keyword>() -> Words {
    K::names().map(|name| (name.into(), "")).collect()
}

fn categories() -> Words {
    Category::ALL
        .iter()
        .map(|category| (category.to_string(), category.meaning()))
        .collect()
}

fn left_sides(section: Option<Section>) -> Option<Words> {
    let triggers = [
        ("spend over ", "more than an amount"),
        ("any limit", "a step would cross a limit"),
        ("outside scope", "a tool, domain or data source not listed"),
        ("unsure", "it is unclear which rule applies"),
    ];
    match section {
        None => Some(plain::<HeaderKey>()),
        Some(Section::Permissions) => Some(categories()),
        Some(Section::Escalation) => Some(
            [
                categories(),
                triggers.map(|(word, hint)| (word.into(), hint)).into(),
            ]
            .concat(),
        ),
        Some(Section::Scope) => Some(plain::<ScopeKind>()),
        Some(Section::Values | Section::Limits | Section::Checks) => None,
    }
}

fn right_sides(section: Section) -> Option<Words> {
    match section {
        Section::Permissions => Some(plain::<Permission>()),
        Section::Escalation => Some(plain::<Response>()),
        Section::Scope => Some(vec![
            ("any".into(), "no restriction"),
            ("none".into(), "nothing is in scope"),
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
        let (cursor, text) = (marked.find('|').unwrap(), marked.replace('|', ""));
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
