//! One-key edits of the line that the cursor is on.

use crate::base::{Fix, Keyword, Safety, Span};
use crate::rules::lint::Linted;
use crate::rules::policy::{Rules, Syntax};

/// The direction in which a rule is moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MoveDirection {
    Up,
    Down,
}

/// The next stricter permission or escalation action, and after the strictest the loosest.
pub fn cycle(linted: &Linted, line: usize) -> Option<Fix> {
    let word = next_word(&linted.policy.rules, line)?;
    let mark = linted
        .marks
        .iter()
        .find(|mark| mark.place.line == line && matches!(mark.syntax, Syntax::Verdict(_)))?;
    Some(Fix::replace(mark.place.span, word, Safety::Suggestion))
}

fn next_word(rules: &Rules, line: usize) -> Option<&'static str> {
    if let Some(rule) = rules
        .permissions
        .iter()
        .find(|rule| rule.place.line == line)
    {
        return keyword_after(rule.permission);
    }
    let rule = rules
        .escalations
        .iter()
        .find(|rule| rule.place.line == line)?;
    keyword_after(rule.response)
}

fn keyword_after<K: Keyword + PartialEq>(current: K) -> Option<&'static str> {
    let index = K::ALL.iter().position(|word| *word == current)?;
    let next = K::ALL.get(index + 1).or(K::ALL.first())?;
    Some(next.name())
}

/// Swaps a rule with its neighbour, and returns the edit with the offset at which the rule then starts.
/// Ranks stay where they are, so values are renumbered.
pub fn move_rule(
    text: &str,
    rules: &Rules,
    cursor: usize,
    way: MoveDirection,
) -> Option<(Fix, usize)> {
    let line = Span::at(cursor).lines_in(text);
    let neighbour = neighbour_line(text, line, way)?;
    let (upper, lower) = match way {
        MoveDirection::Up => (neighbour, line),
        MoveDirection::Down => (line, neighbour),
    };
    let upper_item = ListItem::read(text, rules, upper)?;
    let lower_item = ListItem::read(text, rules, lower)?;

    let first_line = format!("{}{}\n", upper_item.rank, lower_item.body);
    let swapped = format!("{first_line}{}{}", lower_item.rank, upper_item.body);
    let new_start = match way {
        MoveDirection::Up => upper.start,
        MoveDirection::Down => upper.start + first_line.len(),
    };
    let span = Span::new(upper.start, lower.end);
    Some((Fix::replace(span, swapped, Safety::Suggestion), new_start))
}

fn neighbour_line(text: &str, line: Span, way: MoveDirection) -> Option<Span> {
    let offset = match way {
        MoveDirection::Up => line.start.checked_sub(1)?,
        MoveDirection::Down if line.end + 1 < text.len() => line.end + 1,
        MoveDirection::Down => return None,
    };
    Some(Span::at(offset).lines_in(text))
}

/// A line of a list, split into the part that stays and the part that moves.
struct ListItem<'a> {
    /// A value's number, such as `1.`. It is empty for a bullet.
    rank: &'a str,
    body: &'a str,
}

impl<'a> ListItem<'a> {
    /// Returns `None` for a heading, a blank line or prose, so that a rule never leaves its list.
    fn read(text: &'a str, rules: &Rules, line: Span) -> Option<Self> {
        let content = line.of(text);
        let is_value = rules
            .values
            .iter()
            .any(|value| line.range().contains(&value.place.span.start));
        let is_bullet = content.trim_start().starts_with(['-', '*', '+']);
        if !is_value && !is_bullet {
            return None;
        }
        let rank_length = match content.find(['.', ')']) {
            Some(index) if is_value => index + 1,
            _ => 0,
        };
        let (rank, body) = content.split_at_checked(rank_length)?;
        Some(Self { rank, body })
    }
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
        let (fix, start) = move_rule(text, &rules, 22, MoveDirection::Up).unwrap();
        assert_eq!(
            (fix.apply(text).as_str(), start),
            ("## Values\n1. speed\n2. safety\n\n## Limits\n", 10)
        );
        assert!(move_rule(text, &rules, 22, MoveDirection::Down).is_none());
        assert!(move_rule(text, &rules, 12, MoveDirection::Up).is_none());
    }
}
