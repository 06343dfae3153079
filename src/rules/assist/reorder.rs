//! One-key edits of the line that the cursor is on.

use crate::base::{Fix, Keyword, Safety, Span};
use crate::rules::lint::Linted;
use crate::rules::policy::{Rules, Syntax};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Up,
    Down,
}

/// The next stricter permission or escalation action, and after the strictest the loosest.
pub fn cycle(linted: &Linted, line: usize) -> Option<Fix> {
    fn next<K: Keyword + PartialEq>(now: K) -> Option<&'static str> {
        K::ALL
            .iter()
            .cycle()
            .skip_while(|word| **word != now)
            .nth(1)
            .map(|word| word.name())
    }
    let rules = &linted.policy.rules;
    let permission = rules
        .permissions
        .iter()
        .find(|rule| rule.place.line == line)
        .and_then(|rule| next(rule.permission));
    let response = || {
        rules
            .escalations
            .iter()
            .find(|rule| rule.place.line == line)
            .and_then(|rule| next(rule.response))
    };
    let mark = linted
        .marks
        .iter()
        .find(|mark| mark.place.line == line && matches!(mark.syntax, Syntax::Verdict(_)))?;
    Some(Fix::replace(
        mark.place.span,
        permission.or_else(response)?,
        Safety::Suggestion,
    ))
}

/// Swaps a rule with its neighbour. Ranks stay where they are, so values are renumbered. Also gives its new start.
pub fn move_rule(text: &str, rules: &Rules, cursor: usize, way: Way) -> Option<(Fix, usize)> {
    let line = Span::at(cursor).lines_in(text);
    let (upper, lower) = match way {
        Way::Up => (Span::at(line.start.checked_sub(1)?).lines_in(text), line),
        Way::Down => (
            line,
            Span::at(Some(line.end + 1).filter(|next| *next < text.len())?).lines_in(text),
        ),
    };
    let split = |line: Span| {
        let text = line.of(text);
        let is_value = rules
            .values
            .iter()
            .any(|value| line.range().contains(&value.place.span.start));
        let rank = if is_value {
            text.find(['.', ')']).map_or(0, |at| at + 1)
        } else {
            0
        };
        text.split_at_checked(rank)
            .filter(|_| is_value || text.trim_start().starts_with(['-', '*', '+']))
    };
    let ((upper_rank, upper_text), (lower_rank, lower_text)) = (split(upper)?, split(lower)?);
    let first = format!("{upper_rank}{lower_text}\n");
    let start = if way == Way::Up {
        upper.start
    } else {
        upper.start + first.len()
    };
    let swapped = format!("{first}{lower_rank}{upper_text}");
    Some((
        Fix::replace(
            Span::new(upper.start, lower.end),
            swapped,
            Safety::Suggestion,
        ),
        start,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::policy::Settings;

    fn linted(text: &str) -> Linted {
        Linted::new(text, Settings::default(), chrono::NaiveDate::default())
    }

    #[test]
    fn cycling_changes_only_the_verdict() {
        let text = "## Permissions\n*  Delete: never <!-- why -->\n";
        assert_eq!(
            cycle(&linted(text), 2).unwrap().apply(text),
            "## Permissions\n*  Delete: may <!-- why -->\n"
        );
        assert!(cycle(&linted(text), 1).is_none());
    }

    #[test]
    fn a_moved_value_takes_its_neighbours_rank() {
        let text = "## Values\n1. safety\n2. speed\n\n## Limits\n";
        let rules = linted(text).policy.rules;
        let (fix, start) = move_rule(text, &rules, 22, Way::Up).unwrap();
        assert_eq!(
            (fix.apply(text).as_str(), start),
            ("## Values\n1. speed\n2. safety\n\n## Limits\n", 10)
        );
        assert!(move_rule(text, &rules, 22, Way::Down).is_none());
        assert!(move_rule(text, &rules, 12, Way::Up).is_none());
    }
}
