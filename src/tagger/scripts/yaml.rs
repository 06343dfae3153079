//! YAML as a tree with line numbers. An alias points at its anchor and is never copied, so aliases cannot multiply a file.

use std::collections::HashMap;

use yaml_rust2::parser::{Event, Parser};

#[derive(Default)]
pub struct Document {
    entries: Vec<Entry>,
}

struct Entry {
    line: usize,
    scalar: Option<String>,
    is_mapping: bool,
    /// Indices into `entries`. A mapping's keys and values take turns.
    children: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document,
    entry: &'a Entry,
}

impl Document {
    /// A broken file gives an empty document.
    pub fn parse(text: &str) -> Self {
        let mut document = Self::default();
        let mut parser = Parser::new_from_str(text);
        let mut anchors = HashMap::new();
        let mut open = Vec::new();
        while let Ok((event, position)) = parser.next_token() {
            let is_mapping = matches!(event, Event::MappingStart(..));
            let (scalar, anchor) = match event {
                Event::Scalar(text, _, anchor, _) => (Some(text), anchor),
                Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => (None, anchor),
                Event::Alias(anchor) => {
                    document.attach(open.last(), anchors.get(&anchor).copied().unwrap_or(0));
                    continue;
                }
                Event::SequenceEnd | Event::MappingEnd => {
                    open.pop();
                    continue;
                }
                Event::DocumentEnd | Event::StreamEnd => return document,
                _ => continue,
            };
            let index = document.entries.len();
            anchors.insert(anchor, index);
            document.attach(open.last(), index);
            if scalar.is_none() {
                open.push(index);
            }
            document.entries.push(Entry {
                line: position.line(),
                scalar,
                is_mapping,
                children: Vec::new(),
            });
        }
        Self::default()
    }

    fn attach(&mut self, parent: Option<&usize>, child: usize) {
        if let Some(parent) = parent.and_then(|parent| self.entries.get_mut(*parent)) {
            parent.children.push(child);
        }
    }

    pub fn root(&self) -> Option<Node<'_>> {
        self.node(0)
    }

    fn node(&self, index: usize) -> Option<Node<'_>> {
        Some(Node {
            document: self,
            entry: self.entries.get(index)?,
        })
    }
}

impl<'a> Node<'a> {
    pub fn line(self) -> usize {
        self.entry.line
    }

    pub fn text(self) -> Option<&'a str> {
        self.entry.scalar.as_deref()
    }

    pub fn size(self) -> usize {
        self.entry.children.len()
    }

    /// A sequence's items.
    pub fn items(self) -> impl Iterator<Item = Node<'a>> {
        let children: &[usize] = if self.entry.is_mapping {
            &[]
        } else {
            &self.entry.children
        };
        children
            .iter()
            .filter_map(|index| self.document.node(*index))
    }

    /// A mapping's keys, with their values.
    pub fn pairs(self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let children: &[usize] = if self.entry.is_mapping {
            &self.entry.children
        } else {
            &[]
        };
        children.chunks(2).filter_map(|pair| {
            let key = self.document.node(*pair.first()?)?.text()?;
            Some((key, self.document.node(*pair.get(1)?)?))
        })
    }

    /// Also looks in a mapping that is merged in with `<<`.
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        self.own(key).or_else(|| self.own("<<")?.own(key))
    }

    fn own(self, wanted: &str) -> Option<Node<'a>> {
        let (_, value) = self.pairs().find(|(key, _)| *key == wanted)?;
        Some(value)
    }
}
