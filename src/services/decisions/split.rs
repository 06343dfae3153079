//! Splits long text and diffs into parts that a small model can read whole.
//!
//! A conflict buried in a long text is otherwise lost. No word of the text may be left out.

use unicode_segmentation::UnicodeSegmentation;

use super::diff;

/// Sentences are put together up to this length.
const SHORT: usize = 200;
/// Past this length a text is cut, even inside a sentence.
const LONG: usize = 400;
/// How many bytes one call to an endpoint holds.
const GROUP: usize = 6000;
const COMMIT_KINDS: [&str; 11] = [
    "feat", "fix", "chore", "docs", "refactor", "perf", "test", "build", "ci", "style", "revert",
];

/// A piece of a proposal that is judged on its own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    pub text: String,
    pub is_code: bool,
}

/// A diff is read as its paths and changed lines. Text above it, such as a commit message, is read as prose.
pub fn parts(content: &str) -> Vec<Part> {
    let lines: Vec<_> = content.lines().collect();
    let (prose, diff_lines) = lines
        .split_at_checked(diff::start(&lines))
        .unwrap_or_default();
    let mut parts = prose_parts(&prose.join("\n"));
    for change in diff::changes(diff_lines) {
        let mut chunks = pack(change.lines, LONG);
        // A file with no changed lines, such as an image, is still judged by its path.
        if chunks.is_empty() {
            chunks.push(String::new());
        }
        for chunk in chunks {
            parts.push(Part {
                text: format!("{}\n{chunk}", change.path).trim().into(),
                is_code: true,
            });
        }
    }
    // With no part at all, a proposal would pass without any judge having seen it.
    if parts.is_empty() {
        parts.push(Part {
            text: content.trim().chars().take(LONG).collect(),
            is_code: content.len() > LONG,
        });
    }
    parts
}

fn prose_parts(prose: &str) -> Vec<Part> {
    let prose = without_commit_kind(prose);
    let is_code = prose.contains("```");
    pieces(prose)
        .into_iter()
        .map(|text| Part { text, is_code })
        .collect()
}

/// Turns `feat(api): add a cache` into `add a cache`.
fn without_commit_kind(prose: &str) -> &str {
    let Some((prefix, rest)) = prose.trim().split_once(": ") else {
        return prose;
    };
    let kind = prefix.split(['(', '!']).next().unwrap_or_default();
    if COMMIT_KINDS.contains(&kind) && !prefix.contains(' ') {
        rest
    } else {
        prose
    }
}

/// Cuts prose into runs of whole sentences, none of which spans two paragraphs.
pub fn pieces(text: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    for paragraph in paragraphs(text) {
        let sentences = paragraph
            .trim()
            .split_sentence_bounds()
            .flat_map(|sentence| pack(sentence.split_word_bounds(), LONG));
        for piece in pack(sentences, SHORT) {
            if piece.contains(char::is_alphanumeric) {
                pieces.push(piece.trim().to_owned());
            }
        }
    }
    pieces
}

/// Each paragraph, list item and heading on one line, without its marker.
fn paragraphs(text: &str) -> Vec<String> {
    let mut paragraphs = Vec::new();
    let mut current = String::new();
    for line in text.lines().map(str::trim) {
        if let Some(item) = after_marker(line) {
            paragraphs.push(current);
            current = item.to_owned();
        } else if line.is_empty() {
            paragraphs.push(current);
            current = String::new();
        } else {
            current.push(' ');
            current.push_str(line);
        }
    }
    paragraphs.push(current);
    paragraphs
}

/// The text of a line that starts a list item or is a heading.
fn after_marker(line: &str) -> Option<&str> {
    let rest = line
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .strip_prefix(['-', '*', '+', '.', ')', '#'])?;
    if rest.starts_with([' ', '#']) {
        Some(rest.trim_start_matches('#'))
    } else {
        None
    }
}

/// Joins neighbouring items while they fit in `room` bytes, and cuts any that is longer than [`LONG`] characters.
fn pack(items: impl IntoIterator<Item = impl AsRef<str>>, room: usize) -> Vec<String> {
    let mut packed = Vec::<String>::new();
    for item in items {
        let characters: Vec<_> = item.as_ref().chars().collect();
        for chunk in characters.chunks(LONG).map(String::from_iter) {
            match packed.last_mut() {
                Some(last) if last.len() + chunk.len() <= room => last.push_str(&chunk),
                _ => packed.push(chunk),
            }
        }
    }
    packed
}

/// Makes sure that what is given as a diff is judged as code, even without a diff's headers.
pub fn as_diff(text: String) -> String {
    if text.trim().is_empty() || parts(&text).iter().any(|part| part.is_code) {
        text
    } else {
        format!("@@ @@\n+{}", text.replace('\n', "\n+"))
    }
}

/// Runs of parts, each small enough for one call to an endpoint.
pub fn groups(parts: &[Part]) -> Vec<&[Part]> {
    let mut groups = Vec::new();
    let mut start = 0;
    let mut size = 0;
    for (index, part) in parts.iter().enumerate() {
        if index > start && size + part.text.len() > GROUP {
            groups.extend(parts.get(start..index));
            start = index;
            size = 0;
        }
        size += part.text.len();
    }
    if start < parts.len() {
        groups.extend(parts.get(start..));
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(content: &str) -> Vec<(String, bool)> {
        parts(content)
            .into_iter()
            .map(|part| (part.text, part.is_code))
            .collect()
    }

    #[test]
    fn each_item_and_paragraph_is_a_part() {
        let expected = ["add a cache", "Tidy the docs", "Use a queue that wraps"]
            .map(|text| (text.to_owned(), false));
        assert_eq!(
            texts(
                "feat(api): add a cache\r\n\r\n- Tidy the docs\r\n2. Use a queue\r\n   that wraps\r\n"
            ),
            expected
        );
    }

    #[test]
    fn a_diff_is_its_paths_and_changed_lines() {
        let diff = "Why\ndiff --git a/x.py b/x.py\nindex 1..2\n--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n same\n-old\n\
            +new\ndiff --git a/p.png b/p.png\n";
        assert_eq!(
            texts(diff),
            [
                ("Why".into(), false),
                ("x.py\n-old\n+new".into(), true),
                ("p.png".into(), true)
            ]
        );
    }

    #[test]
    fn nothing_of_a_long_text_is_lost() {
        let text = format!("{} {}", "word ".repeat(900), "字".repeat(999));
        let pieces = pieces(&text);
        assert!(pieces.iter().all(|piece| piece.chars().count() <= LONG));
        assert_eq!(pieces.concat().replace(' ', ""), text.replace(' ', ""));
    }
}
