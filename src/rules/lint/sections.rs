//! The six sections: each once, and in order.

use super::Lint;
use crate::base::{Code, Fix, Keyword, Place, Safety, Span, join, line_break};
use crate::rules::policy::Section;

pub fn check(lint: &mut Lint<'_>) {
    let headings = &lint.parsed.rules.headings;
    let mut seen: Vec<(Place, Section)> = Vec::new();
    for &(place, section) in headings {
        if let Some((first, _)) = seen.iter().find(|(_, other)| *other == section) {
            let message = format!(
                "{section} already starts at line {}: move these rules there",
                first.line
            );
            lint.report(Code::RepeatedSection, place, message, None);
            continue;
        }
        if let Some((_, later)) = seen.last()
            && *later > section
        {
            let message = format!(
                "{section} belongs before {later}: the order is {}",
                join(Section::ALL, ", ")
            );
            lint.report(Code::SectionOutOfOrder, place, message, None);
        }
        seen.push((place, section));
    }

    for &section in Section::ALL {
        if seen.iter().any(|(_, other)| *other == section) {
            continue;
        }
        let next_heading = seen
            .iter()
            .find(|(_, other)| *other > section)
            .map(|(place, _)| *place);
        report_missing(lint, section, next_heading);
    }
}

/// Offers to add the heading above the section that should follow it, or else at the end.
fn report_missing(lint: &mut Lint<'_>, section: Section, next_heading: Option<Place>) {
    let heading = format!("## {section}");
    let place = next_heading.unwrap_or_else(|| last_line(lint.text));
    let fix = if next_heading.is_some() {
        let newline = line_break(lint.text);
        let inserted = format!("{heading}{newline}{newline}");
        Fix {
            title: format!("add `{heading}`"),
            ..Fix::replace(Span::at(place.span.start), inserted, Safety::Safe)
        }
    } else {
        Fix::add_below(lint.text, place.span, &format!("\n{heading}"), Safety::Safe)
    };
    let message = format!("the {section} section is missing: add `{heading}`");
    lint.report(Code::MissingSection, place, message, Some(fix));
}

/// The place of the last line that is not blank.
pub fn last_line(text: &str) -> Place {
    let text = text.trim_end();
    Place {
        line: text.matches(line_break(text)).count() + 1,
        span: Span::at(text.len()).lines_in(text),
    }
}
