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
        if let Some((_, later)) = seen.last().filter(|(_, other)| *other > section) {
            let message = format!(
                "{section} belongs before {later}: the order is {}",
                join(Section::ALL, ", ")
            );
            lint.report(Code::SectionOutOfOrder, place, message, None);
        }
        seen.push((place, section));
    }

    for &section in Section::ALL
        .iter()
        .filter(|section| seen.iter().all(|(_, other)| other != *section))
    {
        let heading = format!("## {section}");
        let (place, fix) = match seen.iter().find(|(_, other)| *other > section) {
            Some((next, _)) => {
                let above = format!("{heading}\n\n").replace('\n', line_break(lint.text));
                let fix = Fix::replace(Span::at(next.span.start), above, Safety::Safe);
                (
                    *next,
                    Fix {
                        title: format!("add `{heading}`"),
                        ..fix
                    },
                )
            }
            None => {
                let last = last_line(lint.text);
                (
                    last,
                    Fix::add_below(lint.text, last.span, &format!("\n{heading}"), Safety::Safe),
                )
            }
        };
        lint.report(
            Code::MissingSection,
            place,
            format!("the {section} section is missing: add `{heading}`"),
            Some(fix),
        );
    }
}

pub fn last_line(text: &str) -> Place {
    let text = text.trim_end();
    Place {
        line: text.matches(line_break(text)).count() + 1,
        span: Span::at(text.len()).lines_in(text),
    }
}
