//! Writes rules out as a file in the canonical layout. It must never change what they mean.

use std::collections::BTreeMap;

use super::{HeaderKey, Rules, Section};
use crate::base::{Keyword, Place};

/// Lines that stand together with no blank line between, each with its place in the original text.
type Block = Vec<(Place, String)>;

impl Rules {
    /// The readable rules in the canonical layout, with nothing that the format lacks.
    pub fn canonical(&self) -> String {
        self.layout(&[])
    }

    /// The canonical layout, with each comment above the line that it stood on or before.
    pub fn formatted(&self) -> String {
        self.layout(&self.comments)
    }

    fn layout(&self, comments: &[(Place, String)]) -> String {
        let blocks = self.blocks();
        let mut comments = PlacedComments::new(comments, &blocks);
        let mut paragraphs = Vec::new();
        for block in &blocks {
            let mut paragraph = String::new();
            for (place, line) in block {
                if let Some(comment) = comments.above_line.remove(&place.line) {
                    paragraph.push_str(&comment);
                }
                paragraph.push_str(line);
                paragraph.push('\n');
            }
            paragraphs.push(paragraph);
        }
        if !comments.trailing.is_empty() {
            paragraphs.push(comments.trailing);
        }
        paragraphs.join("\n")
    }

    /// The title, the header if there is one, and the six sections.
    fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![self.title_block()];
        let header = self.header_block();
        if !header.is_empty() {
            blocks.push(header);
        }
        for &section in Section::ALL {
            blocks.push(self.section_block(section));
        }
        blocks
    }

    fn title_block(&self) -> Block {
        match &self.title {
            Some((place, title)) => vec![(*place, format!("# {title}"))],
            None => vec![(Place::default(), "# ALIGNMENT.md".to_owned())],
        }
    }

    fn header_block(&self) -> Block {
        let mut block = Block::new();
        for &key in HeaderKey::ALL {
            if let Some((place, text)) = self.header.get(key) {
                block.push((place, format!("{key}: {text}")));
            }
        }
        block
    }

    fn section_block(&self, section: Section) -> Block {
        let heading_place = self.heading(section).unwrap_or_default();
        let mut block = vec![(heading_place, format!("## {section}"))];
        block.extend(self.lines(section));
        block
    }
}

/// Comments, tied to the lines that they follow when the layout reorders those.
#[derive(Default)]
struct PlacedComments {
    /// The text to write above a line, by that line's number in the original.
    above_line: BTreeMap<usize, String>,
    /// The comments after the last line.
    trailing: String,
}

impl PlacedComments {
    fn new(comments: &[(Place, String)], blocks: &[Block]) -> Self {
        let mut line_numbers: Vec<usize> = blocks
            .iter()
            .flatten()
            .map(|(place, _)| place.line)
            .collect();
        line_numbers.sort_unstable();

        let mut placed = Self::default();
        for (place, comment) in comments {
            let lines_before = line_numbers.partition_point(|line| *line < place.line);
            let text = match line_numbers.get(lines_before) {
                Some(next_line) => placed.above_line.entry(*next_line).or_default(),
                None => &mut placed.trailing,
            };
            text.push_str(comment);
            text.push('\n');
        }
        placed
    }
}
