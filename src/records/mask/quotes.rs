//! Tells the quotes that open a string from those that close one.
//!
//! The text between a closing quote and the next opening one is commands, so taking one for the other would hide them.

use std::ops::Range;

pub struct Quotes {
    /// The strings as a shell reads them, from the opening quote to the closing one, in order.
    strings: Vec<Range<usize>>,
    /// The quotes that come first, third or fifth among those of their kind on their line, in order.
    odd_on_line: Vec<usize>,
}

impl Quotes {
    pub fn of(text: &str) -> Self {
        Self {
            strings: shell_strings(text),
            odd_on_line: odd_on_line(text),
        }
    }

    /// Both readings must agree. The count by line also sees the strings within a string, as in JSON or `sh -c`.
    pub fn opens(&self, offset: usize) -> bool {
        let closes = self
            .strings
            .binary_search_by_key(&offset, |string| string.end)
            .is_ok();
        !closes && self.odd_on_line.binary_search(&offset).is_ok()
    }

    pub fn encloses(&self, offset: usize) -> bool {
        let index = self.strings.partition_point(|string| string.end <= offset);
        self.strings
            .get(index)
            .is_some_and(|string| string.start < offset)
    }
}

fn shell_strings(text: &str) -> Vec<Range<usize>> {
    let mut strings = Vec::new();
    let mut open = None;
    let mut previous = b'\n';
    let mut bytes = text.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match (open, byte) {
            (Some((start, quote)), _) if byte == quote => {
                strings.push(start..offset);
                open = None;
            }
            (None | Some((_, b'"')), b'\\') => {
                bytes.next();
            }
            (None, b'"' | b'\'') => open = Some((offset, byte)),
            (None, b'#') if previous.is_ascii_whitespace() => {
                bytes.find(|(_, byte)| *byte == b'\n');
                continue;
            }
            _ => {}
        }
        previous = byte;
    }
    strings
}

fn odd_on_line(text: &str) -> Vec<usize> {
    let mut offsets = Vec::new();
    let mut in_single = false;
    let mut in_double = false;
    let mut is_escaped = false;
    for (offset, byte) in text.bytes().enumerate() {
        if byte == b'\n' {
            in_single = false;
            in_double = false;
        } else if !is_escaped && (byte == b'"' || byte == b'\'') {
            let is_open = if byte == b'"' {
                &mut in_double
            } else {
                &mut in_single
            };
            *is_open = !*is_open;
            if *is_open {
                offsets.push(offset);
            }
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    offsets
}
