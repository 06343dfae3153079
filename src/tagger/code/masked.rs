//! Code with its strings and comments masked, so that nothing in them passes for a call.

use crate::base::{Span, matches_any};

/// What each byte of a string becomes, quotes included.
pub const STRING: char = '"';
const QUOTES: &[&str] = &["\"\"\"", "'''", "\"", "'", "`"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Ruby,
    Perl,
    Php,
    Other,
}

impl Language {
    /// `program` may have subcommands after its name.
    pub fn of_program(program: &str) -> Self {
        const PROGRAMS: &[(Language, &[&str])] = &[
            (
                Language::Python,
                &["py*", "ipython*", "manage.py", "django*", "flask"],
            ),
            (
                Language::JavaScript,
                &["node*", "deno", "bun", "tsx", "ts-node"],
            ),
            (Language::Ruby, &["ruby*", "irb", "rails", "rake"]),
            (Language::Perl, &["perl*"]),
            (Language::Php, &["php*", "artisan", "wp", "drush"]),
        ];
        let name = program.split(' ').next().unwrap_or_default();
        match PROGRAMS.iter().find(|(_, names)| matches_any(names, name)) {
            Some((language, _)) => *language,
            None => Self::Other,
        }
    }

    pub fn runs_backticks(self) -> bool {
        matches!(self, Self::Ruby | Self::Perl | Self::Php)
    }
}

pub struct Masked {
    /// As long as the code, so that a span means the same in both.
    pub text: String,
    /// The inside of each string, in order.
    pub strings: Vec<Span>,
}

impl Masked {
    pub fn new(code: &str, language: Language) -> Self {
        let mut masked = Self {
            text: String::with_capacity(code.len()),
            strings: Vec::new(),
        };
        while let Some(rest) = code.get(masked.text.len()..)
            && let Some(first) = rest.chars().next()
        {
            if let Some(quote) = QUOTES.iter().find(|quote| rest.starts_with(**quote)) {
                masked.add_string(rest, quote);
            } else if let Some(length) = masked.comment_length(rest, language) {
                masked.fill(' ', length);
            } else if first == '\\' && rest.chars().nth(1).is_some_and(|c| "\\'\"`/".contains(c)) {
                // An escape in a regular expression opens no string and no comment.
                masked.fill(' ', 2);
            } else {
                masked.text.push(first);
            }
        }
        masked
    }

    fn fill(&mut self, with: char, length: usize) {
        self.text.extend(std::iter::repeat_n(with, length));
    }

    fn add_string(&mut self, rest: &str, quote: &str) {
        let inside = rest.strip_prefix(quote).unwrap_or_default();
        // A quote that is never closed, as in the regular expression `/'/`, must not hide the code after it.
        let Some(length) = string_length(inside, quote) else {
            self.fill(' ', quote.len());
            return;
        };
        let start = self.text.len() + quote.len();
        self.strings.push(Span::new(start, start + length));
        self.fill(STRING, length + 2 * quote.len());
    }

    /// None if no comment starts here.
    fn comment_length(&self, rest: &str, language: Language) -> Option<usize> {
        let before = self.text.chars().next_back().unwrap_or(' ');
        // In `s#a#b#`, `$#list` and `/a/*2`, the mark follows other text at once.
        if !before.is_whitespace() && before != ';' {
            return None;
        }
        let has_slashes = matches!(language, Language::JavaScript | Language::Php);
        if has_slashes && rest.starts_with("/*") {
            return Some(rest.find("*/").map_or(rest.len(), |end| end + 2));
        }
        let is_comment = (rest.starts_with('#') && language != Language::JavaScript)
            || (rest.starts_with("//") && has_slashes)
            || (rest.starts_with("// ") && language == Language::Other);
        is_comment.then(|| rest.find('\n').unwrap_or(rest.len()))
    }

    /// Each name with those that it is joined to: `os.path.join`, `User::truncate`, `$user->delete`, `.unlink`.
    pub fn names(&self) -> Vec<Span> {
        let mut names = Vec::new();
        let mut start = 0;
        let mut offset = 0;
        while let Some(rest) = self.text.get(offset..)
            && let Some(c) = rest.chars().next()
        {
            if rest.starts_with("::") || rest.starts_with("->") {
                offset += 2;
                continue;
            }
            if !c.is_alphanumeric() && !"_.$".contains(c) {
                if start < offset {
                    names.push(Span::new(start, offset));
                }
                start = offset + c.len_utf8();
            }
            offset += c.len_utf8();
        }
        if start < offset {
            names.push(Span::new(start, offset));
        }
        names
    }

    pub fn before(&self, span: Span) -> &str {
        self.text.get(..span.start).unwrap_or_default()
    }

    pub fn after(&self, span: Span) -> &str {
        self.text.get(span.end..).unwrap_or_default()
    }

    pub fn strings_in(&self, span: Span) -> impl Iterator<Item = Span> {
        let first = self
            .strings
            .partition_point(|string| string.start < span.start);
        let later = self
            .strings
            .get(first..)
            .unwrap_or_default()
            .iter()
            .copied();
        later.take_while(move |string| string.end <= span.end)
    }

    pub fn last_string_before(&self, offset: usize) -> Option<Span> {
        let count = self.strings.partition_point(|string| string.end <= offset);
        self.strings.get(count.checked_sub(1)?).copied()
    }
}

/// None if the string is not closed.
fn string_length(inside: &str, quote: &str) -> Option<usize> {
    let ends_with_line = quote == "'" || quote == "\"";
    let mut characters = inside.char_indices();
    while let Some((offset, c)) = characters.next() {
        if c == '\\' {
            characters.next();
        } else if c == '\n' && ends_with_line {
            return None;
        } else if inside.get(offset..)?.starts_with(quote) {
            return Some(offset);
        }
    }
    None
}
