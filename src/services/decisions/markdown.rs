//! The outline of a Markdown document: its front matter, and the source lines under each heading.
//!
//! It must never drop a line of text, since a decision's wording is what proposals are judged by.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

pub struct Outline<'a> {
    pub front_matter: &'a str,
    /// The first section has level 0 and no heading. It holds what stands above the first heading.
    pub sections: Vec<Section<'a>>,
}

#[derive(Default)]
pub struct Section<'a> {
    pub level: usize,
    pub heading: String,
    /// With its brackets, which may hold a status.
    pub raw_heading: &'a str,
    pub lines: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    /// Reads text that has been through [`normalize`].
    pub fn parse(text: &'a str) -> Self {
        let (front_matter, body) = split_front_matter(text);
        let blocks = Blocks::parse(body);
        let mut sections = Vec::new();
        let mut current = Section::default();
        let mut lines = body.split_inclusive('\n');
        let mut offset = 0;
        while let Some(line) = lines.next() {
            let range = offset..offset + line.len();
            offset = range.end;
            let line = line.trim_end_matches('\n');
            let Some(heading) = blocks.heading_at(line, range) else {
                current.lines.push(line);
                continue;
            };
            if heading.is_underlined {
                offset += lines.next().unwrap_or_default().len();
            }
            sections.push(current);
            current = Section {
                level: heading.level,
                heading: plain_text(line.trim_matches(['#', ' '])),
                raw_heading: line.trim_matches(['#', ' ']),
                lines: Vec::new(),
            };
        }
        sections.push(current);
        Self {
            front_matter,
            sections,
        }
    }
}

/// Removes comments and the marks that editors leave: a byte order mark, carriage returns and no-break spaces.
pub fn normalize(text: &str) -> String {
    let text = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ");
    let mut visible = String::new();
    let mut rest = text.as_str();
    while let Some((before, comment)) = rest.split_once("<!--")
        && let Some((_, after)) = comment.split_once("-->")
    {
        visible.push_str(before);
        rest = after;
    }
    visible + rest
}

/// A line without bold and code marks, and with each link as its text.
pub fn plain_text(line: &str) -> String {
    let mut pieces = line.split("](");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(')') {
            Some((_address, rest)) => text.push_str(rest),
            None => text.push_str(piece),
        }
    }
    text.replace("**", "")
        .replace(['[', ']', '`'], "")
        .trim()
        .into()
}

/// Returns the front matter, which may be empty, and the body.
fn split_front_matter(text: &str) -> (&str, &str) {
    let trimmed = text.trim_start();
    // The body is parsed without this option, which would also swallow text between two later rules.
    let parser = Parser::new_ext(trimmed, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
    match parser.into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), range)) => {
            trimmed.split_at_checked(range.end).unwrap_or(("", text))
        }
        _ => ("", text),
    }
}

struct Heading {
    level: usize,
    is_underlined: bool,
}

/// Where the blocks that shape the outline lie, as byte ranges in the order of the text.
#[derive(Default)]
struct Blocks<'a> {
    body: &'a str,
    code: Vec<Range<usize>>,
    /// The headings outside lists and quotations.
    headings: Vec<Range<usize>>,
    /// The level of each of `headings`.
    levels: Vec<usize>,
    rules: Vec<Range<usize>>,
}

impl<'a> Blocks<'a> {
    fn parse(body: &'a str) -> Self {
        let mut blocks = Self {
            body,
            ..Self::default()
        };
        let mut nesting = 0_usize;
        for (event, range) in Parser::new(body).into_offset_iter() {
            match event {
                Event::Start(Tag::List(_) | Tag::BlockQuote(_)) => nesting += 1,
                Event::End(TagEnd::List(_) | TagEnd::BlockQuote(_)) => {
                    nesting = nesting.saturating_sub(1)
                }
                Event::Start(Tag::CodeBlock(_)) => blocks.code.push(range),
                Event::Start(Tag::Heading { level, .. }) if nesting == 0 => {
                    blocks.headings.push(range);
                    blocks.levels.push(level as usize);
                }
                Event::Rule if body.get(range.clone()).is_some_and(is_dashes) => {
                    blocks.rules.push(range)
                }
                _ => {}
            }
        }
        blocks
    }

    /// The heading that this line is, if it is one.
    fn heading_at(&self, line: &str, range: Range<usize>) -> Option<Heading> {
        if block_at(&self.code, range.start).is_some() {
            return None;
        }
        // People also write `##Decision`, or put a heading right under an HTML tag. Neither is CommonMark.
        let hashes = line.len() - line.trim_start_matches('#').len();
        if hashes > 0 {
            return Some(Heading {
                level: hashes,
                is_underlined: false,
            });
        }
        let level = self.underline_level(line, range.end)?;
        // `Status: accepted` above a rule is a field, and would be lost as a heading.
        if level == 2 && line.contains(':') {
            return None;
        }
        Some(Heading {
            level,
            is_underlined: true,
        })
    }

    /// The level that the next line gives to this one, if the next line is an underline.
    fn underline_level(&self, line: &str, next_line: usize) -> Option<usize> {
        if let Some(index) = block_at(&self.headings, next_line) {
            let heading = self.headings.get(index)?;
            // Of a whole paragraph above an underline, only the last line is meant as the heading.
            if heading.start < next_line && self.is_last_line(heading, next_line) {
                return self.levels.get(index).copied();
            }
        }
        // Right after a list, CommonMark reads a heading as more of the last item, followed by a rule.
        if line.starts_with(char::is_alphabetic) && block_at(&self.rules, next_line).is_some() {
            return Some(2);
        }
        None
    }

    fn is_last_line(&self, heading: &Range<usize>, line_start: usize) -> bool {
        let rest = self.body.get(line_start..heading.end).unwrap_or_default();
        !rest.trim_end().contains('\n')
    }
}

/// The index of the block that holds this offset.
fn block_at(blocks: &[Range<usize>], offset: usize) -> Option<usize> {
    let index = blocks.partition_point(|block| block.end <= offset);
    if blocks.get(index)?.contains(&offset) {
        Some(index)
    } else {
        None
    }
}

fn is_dashes(line: &str) -> bool {
    line.trim().chars().all(|c| c == '-')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headings(text: &str) -> Vec<String> {
        let sections = Outline::parse(text).sections;
        sections
            .into_iter()
            .skip(1)
            .map(|section| section.heading)
            .collect()
    }

    #[test]
    fn a_comment_in_a_code_block_is_no_heading() {
        assert_eq!(
            headings("# A\n~~~\n# one\n~~~\n```\n# two\n```\n## B\n"),
            ["A", "B"]
        );
    }

    #[test]
    fn headings_are_read_as_people_write_them() {
        let text = "ADR 3: Logs\n===\nStatus: accepted\n---\n##Context\nx\nOptions\n---\n- y\nDecision\n---\nz";
        assert_eq!(
            headings(text),
            ["ADR 3: Logs", "Context", "Options", "Decision"]
        );
    }
}
