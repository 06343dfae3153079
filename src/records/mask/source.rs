//! The text that is being masked, with what is known about the commands in it.

use std::ops::Range;

use super::operands::{Operands, TouchedNames, is_known_program};
use super::quotes::Quotes;
use crate::rules::policy::Tag;

pub struct Source<'a> {
    pub text: &'a str,
    /// Prose has none.
    commands: Option<Commands<'a>>,
}

struct Commands<'a> {
    quotes: Quotes,
    operands: Operands,
    touched: TouchedNames<'a>,
    /// Where each tag starts, in order.
    tag_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn prose(text: &'a str) -> Self {
        Self {
            text,
            commands: None,
        }
    }

    pub fn command(text: &'a str, tags: &'a [Tag]) -> Self {
        let touched = TouchedNames::of(tags);
        let mut tag_starts: Vec<_> = tags.iter().map(|tag| tag.span.start).collect();
        tag_starts.sort_unstable();
        let commands = Commands {
            quotes: Quotes::of(text),
            operands: Operands::of(text, &touched),
            touched,
            tag_starts,
        };
        Self {
            text,
            commands: Some(commands),
        }
    }

    pub fn is_prose(&self) -> bool {
        self.commands.is_none()
    }

    pub fn slice(&self, range: &Range<usize>) -> &'a str {
        self.text.get(range.clone()).unwrap_or_default()
    }

    pub fn before(&self, offset: usize) -> &'a str {
        self.text.get(..offset).unwrap_or_default()
    }

    pub fn after(&self, offset: usize) -> &'a str {
        self.text.get(offset..).unwrap_or_default()
    }

    /// Where `rest` starts. It must reach to the end of the text.
    pub fn offset_of(&self, rest: &str) -> usize {
        self.text.len().saturating_sub(rest.len())
    }

    /// The characters from `start` on, up to the first that `keep` rejects.
    pub fn run(&self, start: usize, keep: impl Fn(char) -> bool) -> Range<usize> {
        start..self.offset_of(self.after(start).trim_start_matches(keep))
    }

    /// Every longest run of the characters that `keep` accepts.
    pub fn runs(&self, keep: fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
        let mut offset = 0;
        std::iter::from_fn(move || {
            let start = offset + self.after(offset).find(keep)?;
            let run = self.run(start, keep);
            offset = run.end;
            Some(run)
        })
    }

    /// Every word that could name a variable, a field or an option.
    pub fn names(&self) -> impl Iterator<Item = Range<usize>> {
        self.runs(in_name)
    }

    /// The word before the one that starts at `offset`, if a space parts them.
    pub fn word_before(&self, offset: usize) -> &'a str {
        let before = self.before(offset).strip_suffix(' ').unwrap_or_default();
        before.rsplit(|c| !in_name(c)).next().unwrap_or_default()
    }

    /// Whether this is a file, a branch or another name that a command acts on.
    pub fn is_acted_on(&self, range: &Range<usize>) -> bool {
        self.commands.as_ref().is_some_and(|commands| {
            commands.operands.contains(range.start) || commands.touched.has_path(self.slice(range))
        })
    }

    /// Whether the quote at this offset opens a string. The one after `=` in `env "TOKEN=" rm x ""` does not.
    pub fn opens_string(&self, offset: usize) -> bool {
        match &self.commands {
            Some(commands) => commands.quotes.opens(offset),
            None => true,
        }
    }

    pub fn is_quoted(&self, offset: usize) -> bool {
        self.commands
            .as_ref()
            .is_some_and(|commands| commands.quotes.encloses(offset))
    }

    /// Whether some part of this stretch may be run, even though it reads as one value.
    pub fn may_run(&self, range: &Range<usize>) -> bool {
        let Some(commands) = &self.commands else {
            return false;
        };
        let starts = &commands.tag_starts;
        let next_tag = starts.get(starts.partition_point(|start| *start <= range.start));
        commands.operands.has_evaluator
            || next_tag.is_some_and(|start| *start < range.end)
            || self.slice(range).split(' ').skip(1).any(is_known_program)
    }
}

pub fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

pub fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}
