//! Slices of the text that remember where they came from, so that a finding can point at them.

use crate::base::Span;

/// The characters that start a list item, including those that word processors put in.
const BULLETS: [char; 6] = ['-', '*', '+', '•', '–', '—'];

/// A slice of the file's text, with the offset of its first byte in the file.
#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

/// White space, and the invisible characters that editors and web pages leave behind.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// The file's real lines, whichever line ends it uses.
pub fn lines(text: &str) -> impl Iterator<Item = Token<'_>> {
    let file = Token { text, start: 0 };
    file.split('\n')
        .flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

impl<'a> Token<'a> {
    pub fn span(self) -> Span {
        Span::new(self.start, self.start + self.text.len())
    }

    pub fn is_empty(self) -> bool {
        self.text.is_empty()
    }

    /// The part between two offsets that count from the token's own start.
    fn slice(self, from: usize, to: usize) -> Self {
        Self {
            text: self.text.get(from..to).unwrap_or_default(),
            start: self.start + from,
        }
    }

    /// The empty token just after this one.
    pub fn end(self) -> Self {
        self.slice(self.text.len(), self.text.len())
    }

    fn trim_end_matches(self, c: char) -> Self {
        Self {
            text: self.text.trim_end_matches(c),
            ..self
        }
    }

    /// The trimmed parts before and from an offset.
    pub fn split_at(self, at: usize) -> (Self, Self) {
        (
            self.slice(0, at).trim(),
            self.slice(at, self.text.len()).trim(),
        )
    }

    pub fn trim(self) -> Self {
        self.trim_by(|_| false)
    }

    /// Trims blanks, and whatever else matches.
    pub fn trim_by(self, also: impl Fn(char) -> bool) -> Self {
        let rest = self.text.trim_start_matches(|c| is_blank(c) || also(c));
        Self {
            text: rest.trim_end_matches(|c| is_blank(c) || also(c)),
            start: self.start + self.text.len() - rest.len(),
        }
    }

    /// The parts between separators, untrimmed.
    pub fn split(self, separator: char) -> impl Iterator<Item = Self> {
        let mut start = self.start;
        self.text.split(separator).map(move |text| {
            let token = Self { text, start };
            start += text.len() + separator.len_utf8();
            token
        })
    }

    /// The trimmed parts before and after the first separator.
    pub fn split_once(self, separator: char) -> Option<(Self, Self)> {
        let offset = self.text.find(separator)?;
        Some(self.split_around(offset, separator))
    }

    /// The trimmed parts before and after the separator at `offset`.
    fn split_around(self, offset: usize, separator: char) -> (Self, Self) {
        // A formatter may have escaped the separator.
        let before = self.slice(0, offset).trim_end_matches('\\');
        let after = self.slice(offset + separator.len_utf8(), self.text.len());
        (before.trim(), after.trim())
    }

    /// Splits `text [tags]` into the text and the tags. Without final brackets, all of it is the text.
    pub fn split_brackets(self) -> (Self, Option<Self>) {
        let Some(unclosed) = self.text.trim_end_matches('.').strip_suffix(']') else {
            return (self, None);
        };
        let unclosed = self.slice(0, unclosed.len()).trim_end_matches('\\');
        let Some(offset) = unclosed.text.rfind('[') else {
            return (self, None);
        };
        let (text, tags) = unclosed.split_around(offset, '[');
        (text, Some(tags))
    }

    /// Splits a list item into its bullet and its body.
    pub fn split_bullet(self) -> Option<(Self, Self)> {
        let after_bullet = self.text.strip_prefix(BULLETS)?;
        let (bullet, body) = self.split_at(self.text.len() - after_bullet.len());
        // `**bold**` and `---` start with a bullet's character, and are not list items.
        if after_bullet.starts_with(bullet.text) {
            return None;
        }
        Some((bullet, body))
    }

    /// The text without a formatter's escapes, and with single spaces.
    pub fn plain(self) -> String {
        let mut plain = String::with_capacity(self.text.len());
        for word in self.text.split(is_blank).filter(|word| !word.is_empty()) {
            if !plain.is_empty() {
                plain.push(' ');
            }
            push_unescaped(&mut plain, word);
        }
        plain
    }

    /// The token without the emphasis, quotes and final punctuation that may surround a fixed word.
    fn bare(self) -> Self {
        self.trim_by(|c| matches!(c, '*' | '`' | '"' | '\'' | '“' | '”' | '.' | ',' | ';'))
    }

    /// The text to compare with a fixed word.
    pub fn word(self) -> String {
        self.bare().plain()
    }

    /// Whether the token is this fixed word, in any letter case.
    pub fn is_word(self, word: &str) -> bool {
        self.word().eq_ignore_ascii_case(word)
    }

    /// The words in which this differs from `other`, and the words that `other` has there.
    ///
    /// If that would leave nothing of this token to point at, both come back whole.
    pub fn differing_words(self, other: &str) -> (Self, &str) {
        let prefix = shared_length(self.text.split(' '), other.split(' '));
        let Some(own_rest) = self.text.get(prefix..) else {
            return (self, other);
        };
        let Some(other_rest) = other.get(prefix..) else {
            return (self, other);
        };
        let suffix = shared_length(own_rest.rsplit(' '), other_rest.rsplit(' '));
        let own_end = prefix + own_rest.len().saturating_sub(suffix);
        let own_words = self.slice(prefix, own_end).trim();
        if own_words.is_empty() {
            return (self, other);
        }
        let other_end = other_rest.len().saturating_sub(suffix);
        (own_words, other_rest.get(..other_end).unwrap_or(other_rest))
    }
}

/// Appends a word without the backslashes that stand before its punctuation.
fn push_unescaped(text: &mut String, word: &str) {
    if !word.contains('\\') {
        text.push_str(word);
        return;
    }
    for c in word.chars() {
        if c.is_ascii_punctuation() && c != '\\' {
            text.truncate(text.trim_end_matches('\\').len());
        }
        text.push(c);
    }
}

/// The bytes in the words that two sequences start with in common, counting a space after each.
fn shared_length<'a, 'b>(
    left: impl Iterator<Item = &'a str>,
    right: impl Iterator<Item = &'b str>,
) -> usize {
    let mut length = 0;
    for (left_word, right_word) in left.zip(right) {
        if left_word != right_word {
            break;
        }
        length += left_word.len() + 1;
    }
    length
}
