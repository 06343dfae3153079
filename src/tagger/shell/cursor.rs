//! A place in a text that is being read. The readers of all the shells move through their text with it.

use crate::base::Span;

#[derive(Debug, Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    /// The first part that could not be read.
    pub fault: Option<Span>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            fault: None,
        }
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }

    pub fn text_from(&self, start: usize) -> &'a str {
        self.span_from(start).of(self.text)
    }

    /// Moves past the prefix, if it comes next.
    pub fn eat(&mut self, prefix: &str) -> bool {
        let is_next = self.rest().starts_with(prefix);
        if is_next {
            self.at += prefix.len();
        }
        is_next
    }

    /// Moves past the first of the prefixes that comes next.
    pub fn eat_any(&mut self, prefixes: &[&'static str]) -> Option<&'static str> {
        prefixes.iter().copied().find(|prefix| self.eat(prefix))
    }

    pub fn eat_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        let rest = self.rest();
        self.at += rest.find(|c| !keep(c)).unwrap_or(rest.len());
        self.text_from(start)
    }

    /// Empty at the end of the text.
    pub fn eat_char(&mut self) -> &'a str {
        let start = self.at;
        if let Some(next) = self.rest().chars().next() {
            self.at += next.len_utf8();
        }
        self.text_from(start)
    }

    /// Notes that the text from `start` up to here cannot be read.
    pub fn fail(&mut self, start: usize) {
        self.fault
            .get_or_insert(Span::new(start, self.at.max(start)));
    }

    /// Notes that the rest cannot be read, and skips it.
    pub fn give_up(&mut self) {
        let start = std::mem::replace(&mut self.at, self.text.len());
        self.fail(start);
    }
}
