//! The title and the headings of sections.

use super::{Parser, Part, Syntax, Token};
use crate::base::{Code, Fix, Keyword, Safety};
use crate::rules::policy::Section;

impl Parser<'_> {
    /// Reads a line that starts with `#`.
    pub(super) fn read_heading(&mut self, line: Token<'_>) {
        self.mark(line, Syntax::Heading);
        let name = line.trim_by(|c| c == '#' || c == ':');
        let word = name.word();
        if let Some(section) = Section::read(&word) {
            self.parsed.is_rules_file = true;
            self.enter_section(section);
            self.check_spelling(line, &format!("## {section}"));
        } else if self.is_title(line) {
            let title = name.plain();
            if !title.is_empty() {
                self.parsed.rules.title = Some((self.line, title));
            }
        } else if let Some(section) = Section::guess(&word) {
            // The lines below are read as that section's, so that a typo does not void its rules.
            self.enter_section(section);
            let fix = Fix::replace(line.span(), format!("## {section}"), Safety::Safe);
            self.report(
                Code::UnknownSection,
                name,
                Section::unknown(&word),
                Some(fix),
            );
        } else {
            self.part = Part::Unknown;
            self.reject(Code::UnknownSection, line, Section::unknown(&word), None);
        }
    }

    /// Whether this is the first top-level heading, and stands above every section.
    fn is_title(&self, line: Token<'_>) -> bool {
        self.part == Part::Header
            && self.parsed.rules.title.is_none()
            && !line.text.starts_with("##")
    }

    fn enter_section(&mut self, section: Section) {
        self.part = Part::Section(section);
        self.parsed.rules.headings.push((self.line, section));
    }
}
