//! A slice of the text that remembers where it came from.

use crate::base::Span;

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
    Token { text, start: 0 }.split('\n').flat_map(|line| {
        Token {
            text: line.text.trim_end_matches('\r'),
            ..line
        }
        .split('\r')
    })
}

impl<'a> Token<'a> {
    pub fn span(self) -> Span {
        Span::new(self.start, self.start + self.text.len())
    }

    pub fn is_empty(self) -> bool {
        self.text.is_empty()
    }

    fn slice(self, from: usize, to: usize) -> Self {
        Self {
            text: self.text.get(from..to).unwrap_or_default(),
            start: self.start + from,
        }
    }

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
        let drop = |c| is_blank(c) || also(c);
        let rest = self.text.trim_start_matches(drop);
        Self {
            text: rest.trim_end_matches(drop),
            start: self.start + self.text.len() - rest.len(),
        }
    }

    pub fn split(self, separator: char) -> impl Iterator<Item = Self> {
        let mut start = self.start;
        self.text.split(separator).map(move |text| {
            let token = Self { text, start };
            start += text.len() + separator.len_utf8();
            token
        })
    }

    pub fn split_once(self, separator: char) -> Option<(Self, Self)> {
        self.text
            .find(separator)
            .map(|at| self.around(at, separator))
    }

    fn around(self, at: usize, separator: char) -> (Self, Self) {
        let before = self.slice(0, at);
        // A formatter may have escaped the separator.
        let before = Self {
            text: before.text.trim_end_matches('\\'),
            ..before
        };
        (
            before.trim(),
            self.slice(at + separator.len_utf8(), self.text.len())
                .trim(),
        )
    }

    /// `text [tags]` as the text and the tags.
    pub fn split_brackets(self) -> Option<(Self, Self)> {
        let inside = self
            .text
            .trim_end_matches('.')
            .strip_suffix(']')?
            .trim_end_matches('\\');
        inside.rfind('[').map(|at| {
            Self {
                text: inside,
                ..self
            }
            .around(at, '[')
        })
    }

    pub fn split_bullet(self) -> Option<(Self, Self)> {
        let bullet = self
            .text
            .chars()
            .next()
            .filter(|c| matches!(c, '-' | '*' | '+' | '•' | '–' | '—'))?;
        let (bullet, body) = self.split_at(bullet.len_utf8());
        // `**bold**` and `---` start with a bullet's character, and are not list items.
        (body.start > bullet.span().end || !body.text.starts_with(bullet.text))
            .then_some((bullet, body))
    }

    /// The text without a formatter's escapes, and with single spaces.
    pub fn plain(self) -> String {
        let mut out = String::with_capacity(self.text.len());
        for word in self.text.split(is_blank).filter(|word| !word.is_empty()) {
            if !out.is_empty() {
                out.push(' ');
            }
            if !word.contains('\\') {
                out.push_str(word);
                continue;
            }
            for c in word.chars() {
                if c.is_ascii_punctuation() && c != '\\' {
                    out.truncate(out.trim_end_matches('\\').len());
                }
                out.push(c);
            }
        }
        out
    }

    /// Without the emphasis, quotes and final punctuation that may surround a fixed word.
    pub fn bare(self) -> Self {
        self.trim_by(|c| matches!(c, '*' | '`' | '"' | '\'' | '“' | '”' | '.' | ',' | ';'))
    }

    pub fn word(self) -> String {
        self.bare().plain()
    }

    /// The words in which this differs from `other`, and the words that `other` has there.
    pub fn differing_words(self, other: &str) -> (Self, &str) {
        let same = |pairs: &mut dyn Iterator<Item = (&str, &str)>| -> usize {
            pairs
                .take_while(|(a, b)| a == b)
                .map(|(word, _)| word.len() + 1)
                .sum()
        };
        let head = same(&mut self.text.split(' ').zip(other.split(' ')));
        let (Some(ours), Some(theirs)) = (self.text.get(head..), other.get(head..)) else {
            return (self, other);
        };
        let tail = same(&mut ours.rsplit(' ').zip(theirs.rsplit(' ')));
        let kept = |text: &str| text.len().saturating_sub(tail);
        match self.slice(head, head + kept(ours)).trim() {
            typed if typed.is_empty() => (self, other),
            typed => (typed, theirs.get(..kept(theirs)).unwrap_or(theirs)),
        }
    }
}
