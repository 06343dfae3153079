//! The canonical layout of a file.

use super::{HeaderKey, Rules, Section};
use crate::base::{Keyword, Place};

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
        let (title_place, title) = self
            .title
            .clone()
            .unwrap_or((Place::default(), "ALIGNMENT.md".into()));
        let header = HeaderKey::ALL.iter().filter_map(|&key| {
            let (place, text) = self.header.get(key)?;
            Some((place, format!("{key}: {text}")))
        });
        let mut blocks = vec![vec![(title_place, format!("# {title}"))], header.collect()];
        for &section in Section::ALL {
            let heading = (
                self.heading(section).unwrap_or_default(),
                format!("## {section}"),
            );
            blocks.push(
                std::iter::once(heading)
                    .chain(self.lines(section))
                    .collect(),
            );
        }

        let mut lines: Vec<usize> = blocks
            .iter()
            .flatten()
            .map(|(place, _)| place.line)
            .collect();
        lines.sort_unstable();
        let mut above = std::collections::BTreeMap::<Option<usize>, String>::new();
        for (place, comment) in comments {
            let next = lines
                .get(lines.partition_point(|line| *line < place.line))
                .copied();
            above.entry(next).or_default().extend([comment, "\n"]);
        }

        let mut out = Vec::new();
        for block in blocks.iter().filter(|block| !block.is_empty()) {
            let line = |(place, text): &(Place, String)| {
                above.remove(&Some(place.line)).unwrap_or_default() + text + "\n"
            };
            out.push(block.iter().map(line).collect::<String>());
        }
        out.extend(above.into_values());
        out.join("\n")
    }
}
