//! Long text and diffs, as parts that a small model can read whole. A conflict buried in a long text is otherwise lost.

use unicode_segmentation::UnicodeSegmentation;

/// Sentences are put together up to this length.
const SHORT: usize = 200;
/// Past this a text is cut even inside a sentence.
const LONG: usize = 400;
/// What one call to an endpoint holds.
const GROUP: usize = 6000;
const COMMIT_KINDS: [&str; 11] = [
    "feat", "fix", "chore", "docs", "refactor", "perf", "test", "build", "ci", "style", "revert",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    pub text: String,
    pub is_code: bool,
}

/// No word of the text is left out.
pub fn pieces(text: &str) -> Vec<String> {
    let text = text.replace("\r\n", "\n");
    let mut paragraphs = vec![String::new()];
    for line in text.lines().map(str::trim) {
        let item = line
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .strip_prefix(['-', '*', '+', '.', ')', '#'])
            .filter(|rest| rest.starts_with([' ', '#']));
        match paragraphs.last_mut() {
            Some(open) if item.is_none() && !line.is_empty() => *open += &format!(" {line}"),
            _ => paragraphs.push(item.unwrap_or_default().trim_start_matches('#').into()),
        }
    }
    let mut pieces = Vec::new();
    for paragraph in &paragraphs {
        let sentences = paragraph
            .trim()
            .split_sentence_bounds()
            .flat_map(|sentence| pack(sentence.split_word_bounds(), LONG));
        pieces.extend(
            pack(sentences, SHORT)
                .iter()
                .map(|piece| piece.trim().to_owned()),
        );
    }
    pieces.retain(|piece| piece.contains(char::is_alphanumeric));
    pieces
}

fn pack(items: impl IntoIterator<Item = impl AsRef<str>>, room: usize) -> Vec<String> {
    let mut packed = Vec::<String>::new();
    for item in items {
        let letters: Vec<_> = item.as_ref().chars().collect();
        for item in letters.chunks(LONG).map(String::from_iter) {
            match packed
                .last_mut()
                .filter(|last| last.len() + item.len() <= room)
            {
                Some(last) => *last += &item,
                None => packed.push(item),
            }
        }
    }
    packed
}

/// A diff is read as its paths and changed lines. Text above it, such as a commit message, is read as text.
pub fn parts(content: &str) -> Vec<Part> {
    let lines: Vec<_> = content.lines().collect();
    let is_addition = |line: &str| line.starts_with('+') && !line.starts_with("+ ");
    let starts_diff = |rest: &[&str]| match rest {
        [first, next, ..] if first.starts_with("--- ") => next.starts_with("+++ "),
        [first, ..] => {
            first.starts_with("diff --git") || first.starts_with("@@ ") || is_addition(first)
        }
        [] => false,
    };
    let start = (0..lines.len())
        .find(|at| lines.get(*at..).is_some_and(starts_diff))
        .unwrap_or(lines.len());
    let (prose, diff) = lines.split_at_checked(start).unwrap_or_default();
    let prose = prose.join("\n");
    let is_kind = |(kind, _): &(&str, &str)| {
        COMMIT_KINDS.contains(&kind.split(['(', '!']).next().unwrap_or_default())
            && !kind.contains(' ')
    };
    let prose = prose
        .trim()
        .split_once(": ")
        .filter(is_kind)
        .map_or(prose.as_str(), |(_, rest)| rest);
    let has_code = prose.contains("```");
    let mut parts: Vec<_> = pieces(prose)
        .into_iter()
        .map(|text| Part {
            text,
            is_code: has_code,
        })
        .collect();
    let mut files = vec![(String::new(), Vec::<String>::new())];
    for line in diff {
        let path = line
            .strip_prefix("diff --git ")
            .and_then(|paths| paths.rsplit(" b/").next())
            .or_else(|| {
                line.strip_prefix("+++ ")
                    .map(|path| path.trim_start_matches("b/"))
            });
        let is_filler = line.starts_with([' ', '\\'])
            || ["index ", "--- a/", "--- /dev/null", "+++ /dev/null", "@@ "]
                .iter()
                .any(|start| line.starts_with(start));
        match (path, files.last_mut()) {
            _ if is_filler => {}
            (Some(path), Some((open, _))) if open == path => {}
            (Some(path), _) => files.push((path.into(), Vec::new())),
            (None, Some((_, changed))) => changed.push(format!("{}\n", line.trim_end())),
            (None, None) => {}
        }
    }
    for (path, changed) in files
        .into_iter()
        .filter(|(path, changed)| !path.is_empty() || !changed.is_empty())
    {
        let chunks = Some(pack(changed, LONG))
            .filter(|chunks| !chunks.is_empty())
            .unwrap_or_else(|| vec![String::new()]);
        parts.extend(chunks.iter().map(|chunk| Part {
            text: format!("{path}\n{chunk}").trim().into(),
            is_code: true,
        }));
    }
    if parts.is_empty() {
        vec![Part {
            text: content.trim().chars().take(LONG).collect(),
            is_code: content.len() > LONG,
        }]
    } else {
        parts
    }
}

/// What is given as a diff is code, even without a diff's headers.
pub fn as_diff(text: String) -> String {
    if text.trim().is_empty() || parts(&text).iter().any(|part| part.is_code) {
        text
    } else {
        format!("@@ @@\n+{}", text.replace('\n', "\n+"))
    }
}

/// Runs of parts, each small enough for one call to an endpoint.
pub fn groups(parts: &[Part]) -> Vec<&[Part]> {
    let mut size = 0;
    let same_group = |a: &Part, b: &Part| {
        size += a.text.len();
        size = if size + b.text.len() > GROUP { 0 } else { size };
        size > 0
    };
    parts.chunk_by(same_group).collect()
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
