//! Reads an architecture decision record, in Nygard's form or MADR's, as people really write them.
//!
//! It must never guess at a status that it does not know.

use super::markdown::{self, Outline, Section, plain_text};
use crate::base::{excerpt, fold, join};
use crate::records::{Decision, DecisionStatus};

const DECISION_HEADINGS: &[&str] = &[
    "decision outcome",
    "decision",
    "decisions",
    "outcome",
    "the decision",
    "resolution",
];
/// A subsection with one of these words in its heading discusses the decision, and is no part of it.
const COMMENTARY_WORDS: &[&str] = &["consequence", "confirmation", "pros", "validation"];

/// One record, before its references to other records are resolved.
pub struct Adr {
    /// It has no id yet, and `superseded_by` holds the number or the file that the record names.
    pub decision: Decision,
    /// The numbers or files of the records that this one replaces.
    pub supersedes: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum AdrError {
    #[error("it has no Decision section")]
    NoDecision,
    #[error("it has no title")]
    NoTitle,
    #[error("its Decision section is empty")]
    EmptyDecision,
    #[error("its status `{0}` is not known: write accepted, proposed, superseded or deprecated")]
    UnknownStatus(String),
}

/// Returns `None` for some other document, such as the folder's index or a blank template.
pub fn read(text: &str) -> Option<Result<Adr, AdrError>> {
    let text = markdown::normalize(text);
    let outline = Outline::parse(&text);
    let status_lines = status_lines(&outline);
    if is_blank_template(&outline, &status_lines) {
        return None;
    }
    match find_section(&outline, DECISION_HEADINGS) {
        Some(index) => Some(read_record(&outline, index, &status_lines)),
        None if status_lines.is_empty() => None,
        None => Some(Err(AdrError::NoDecision)),
    }
}

fn read_record(
    outline: &Outline<'_>,
    decision_index: usize,
    status_lines: &[&str],
) -> Result<Adr, AdrError> {
    let title = title(outline, decision_index).ok_or(AdrError::NoTitle)?;
    let (title, tagged_status) = split_status_tag(title);
    let title = plain_text(&title);
    let summary = summary(outline.sections.get(decision_index..).unwrap_or_default());
    if summary.is_empty() {
        return Err(AdrError::EmptyDecision);
    }
    let (about_others, about_itself): (Vec<&str>, Vec<&str>) = status_lines
        .iter()
        .partition(|line| is_about_another_record(line));
    let decision = Decision {
        // People mark the title, and leave the old status below it.
        status: match tagged_status {
            Some(status) => status,
            None => own_status(&about_itself)?,
        },
        superseded_by: successor(&about_itself)
            .or_else(|| reference(field(outline, "superseded by")?)),
        ..Decision::new(without_number(&title), summary)
    };
    let supersedes = about_others
        .into_iter()
        .chain(about_itself)
        .filter(|line| mentions(line, &["supersedes", "replaces"]))
        .chain(field(outline, "supersedes"))
        .filter_map(reference)
        .collect();
    Ok(Adr {
        decision,
        supersedes,
    })
}

/// Takes a status such as `[superseded]` or `(Deprecated)` out of a title.
pub fn split_status_tag(title: &str) -> (String, Option<DecisionStatus>) {
    for (start, opening) in title.match_indices(['[', '(']) {
        let (before, from_bracket) = title.split_at(start);
        let closing = if opening == "[" { ']' } else { ')' };
        let Some((tag, after)) = from_bracket.trim_start_matches(opening).split_once(closing)
        else {
            continue;
        };
        let tag = tag.to_lowercase().replace("superced", "supersed");
        // Only a status alone is a tag. "(not yet)" and "(open source)" are part of the title.
        let word = tag.split(" by ").next().unwrap_or_default().trim();
        let is_link_text = after.starts_with('(');
        if !is_link_text && let Some(status) = status_of_word(word) {
            let rest = format!("{} {}", before.trim_end(), after.trim_start());
            return (rest.trim().into(), Some(status));
        }
    }
    (title.into(), None)
}

/// A template has a stand-in for its title, offers a choice of statuses, or has headings and nothing else.
fn is_blank_template(outline: &Outline<'_>, status_lines: &[&str]) -> bool {
    let heading = outline
        .sections
        .get(1)
        .map_or("", |section| section.raw_heading);
    let (title, _) = split_status_tag(without_number(heading));
    let is_bracketed = title.starts_with(['{', '[', '<']) && title.ends_with(['}', ']', '>']);
    let has_stand_in = ["NNN", "XXX", "NUMBER"]
        .iter()
        .any(|mark| title.contains(mark));
    let is_unnamed =
        ["title", "short title", "decision title", "template"].contains(&fold(&title).as_str());
    let offers_choice = status_lines.iter().any(|line| {
        line.split(['|', '/'])
            .filter(|choice| status(choice).is_ok())
            .count()
            > 2
    });
    let mut lines = outline.sections.iter().flat_map(|section| &section.lines);
    is_bracketed
        || has_stand_in
        || is_unnamed
        || offers_choice
        || lines.all(|line| line.trim().is_empty())
}

fn find_section(outline: &Outline<'_>, names: &[&str]) -> Option<usize> {
    outline.sections.iter().position(|section| {
        names.contains(&fold(&section.heading).trim_matches(|c: char| !c.is_alphabetic()))
    })
}

/// The value of a `key: value` line, list item or table row, in the front matter or around the title.
fn field<'a>(outline: &Outline<'a>, key: &str) -> Option<&'a str> {
    let around_title = outline
        .sections
        .iter()
        .take(2)
        .flat_map(|section| section.lines.iter().copied());
    for line in outline.front_matter.lines().chain(around_title) {
        if let Some((name, value)) = line
            .trim_start_matches(['*', '-', '|', ' '])
            .split_once([':', '|'])
            && fold(&name.replace('*', "")) == key
        {
            return Some(value.trim_matches(['"', '\'', '*', '|', ' ']));
        }
    }
    None
}

fn title<'a>(outline: &'a Outline<'_>, decision_index: usize) -> Option<&'a str> {
    if let Some(title) = field(outline, "title") {
        return Some(title);
    }
    // In a record that opens with its Decision section, the first heading is no title.
    if decision_index <= 1 {
        return None;
    }
    Some(outline.sections.get(1)?.raw_heading)
}

/// The text of the first of these sections and of its subsections.
fn summary(sections: &[Section<'_>]) -> String {
    let Some((decision, later)) = sections.split_first() else {
        return String::new();
    };
    let mut lines = decision.lines.clone();
    for subsection in later
        .iter()
        .take_while(|section| section.level > decision.level)
    {
        if !mentions(&subsection.heading, COMMENTARY_WORDS) {
            lines.extend(&subsection.lines);
        }
    }
    join(lines.into_iter().map(plain_text), "\n")
        .trim()
        .to_owned()
}

/// The `status` field and the lines of the Status section.
fn status_lines<'a>(outline: &Outline<'a>) -> Vec<&'a str> {
    let mut lines = Vec::from_iter(field(outline, "status"));
    if let Some(index) = find_section(outline, &["status"])
        && let Some(section) = outline.sections.get(index)
    {
        lines.extend(&section.lines);
    }
    lines
        .into_iter()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect()
}

/// Whether the line holds one of the words. "Supercede" is a common spelling of "supersede".
fn mentions(line: &str, words: &[&str]) -> bool {
    let line = line.to_lowercase().replace("superced", "supersed");
    words.iter().any(|word| line.contains(word))
}

fn is_about_another_record(line: &str) -> bool {
    mentions(line, &["supersedes", "replaces", "amends"])
        && !mentions(line, &["superseded", "accepted", "approved", "proposed"])
}

/// A record that states no status is active.
fn own_status(lines: &[&str]) -> Result<DecisionStatus, AdrError> {
    // A link's text is another record's title, and says nothing of this one's status.
    let words = join(
        lines
            .iter()
            .map(|line| line.split('[').next().unwrap_or(line)),
        " ",
    );
    if words.trim().is_empty() {
        return Ok(DecisionStatus::Active);
    }
    status(&words)
}

/// The record that these status lines name as the replacement.
fn successor(lines: &[&str]) -> Option<String> {
    let line = lines
        .iter()
        .find(|line| mentions(line, &["superseded", "replaced"]))?;
    match line.split_once(" by") {
        Some((_, successor)) => reference(successor),
        None => reference(line),
    }
}

/// The record that a status line points to: its file if there is a link, and otherwise its number.
fn reference(text: &str) -> Option<String> {
    if let Some((_, link)) = text.split_once("](") {
        let address = link.split([')', '#']).next()?;
        return address.rsplit('/').next().map(String::from);
    }
    text.split(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty())
        .map(String::from)
}

/// Reads a status from free text, such as "Approved on 2 May".
pub fn status(text: &str) -> Result<DecisionStatus, AdrError> {
    let text = fold(
        &plain_text(text)
            .replace("superced", "supersed")
            .replace("Superced", "Supersed"),
    );
    let statuses: Vec<_> = text
        .split(|c: char| !c.is_alphabetic())
        .filter_map(status_of_word)
        .collect();
    let Some(&first) = statuses.first() else {
        return Err(AdrError::UnknownStatus(excerpt(&text).into()));
    };
    // The "not" in "accepted, but not yet built" does not end the decision.
    if first == DecisionStatus::Active && text.contains(" not ") {
        return Ok(first);
    }
    // A history such as "accepted, then superseded" ends with what holds now.
    if let Some(&ended) = statuses
        .iter()
        .find(|status| **status > DecisionStatus::Proposed)
    {
        return Ok(ended);
    }
    if statuses.contains(&DecisionStatus::Active) {
        return Ok(DecisionStatus::Active);
    }
    Ok(first)
}

fn status_of_word(word: &str) -> Option<DecisionStatus> {
    match word {
        "superseded" | "replaced" => Some(DecisionStatus::Superseded),
        "deprecated" | "rejected" | "declined" | "withdrawn" | "obsolete" | "retired"
        | "abandoned" | "archived" | "not" => Some(DecisionStatus::Archived),
        "conflicted" => Some(DecisionStatus::Conflicted),
        "accepted" | "approved" | "adopted" | "agreed" | "decided" | "active" | "implemented"
        | "done" | "final" | "amended" | "clarified" => Some(DecisionStatus::Active),
        "proposed" | "draft" | "pending" | "open" | "review" | "discussion" | "ambiguous" => {
            Some(DecisionStatus::Proposed)
        }
        _ => None,
    }
}

/// Turns `ADR-007: Use queues` and `7. Use queues` into `Use queues`, but leaves `2FA for staff` alone.
fn without_number(title: &str) -> &str {
    let after_prefix = title
        .trim_start_matches("ADR")
        .trim_start_matches(['-', ' ', '#']);
    let after_digits = after_prefix.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_prefix = after_prefix.len() < title.len();
    let has_digits = after_digits.len() < after_prefix.len();
    let has_separator = after_digits
        .trim_start()
        .starts_with(['.', ':', '-', '–', '—']);
    if has_digits && (has_prefix || has_separator) {
        after_digits.trim_start_matches(['.', ':', '-', '–', '—', ' '])
    } else {
        title
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> (String, String, DecisionStatus, Option<String>, Vec<String>) {
        let Adr {
            decision,
            supersedes,
        } = read(text).unwrap().unwrap();
        (
            decision.title,
            decision.summary,
            decision.status,
            decision.superseded_by,
            supersedes,
        )
    }

    #[test]
    fn nygard_records_keep_their_status_under_a_heading() {
        let text = "\u{feff}# 4. Use cron\r\n\r\nDate: 2024-01-02\r\n\r\n## Status\r\n\r\nAccepted\r\n\r\n\
            Superceded by [9. Draft queues](0009-queues.md)\r\nSupercedes [2. By hand](0002-hand.md)\r\n\r\n## \
            Context\r\nx\r\n## Decision\r\n\r\nWe use **cron**.\r\n## Consequences\r\ny";
        assert_eq!(
            parts(text),
            (
                "Use cron".into(),
                "We use cron.".into(),
                DecisionStatus::Superseded,
                Some("0009-queues.md".into()),
                vec!["0002-hand.md".into()]
            )
        );
        assert_eq!(
            parts(
                "ADR 3: Logs\n===\n\nStatus\n---\nApproved on 2 May\n\nDecision\n---\nJSON only."
            )
            .2,
            DecisionStatus::Active
        );
    }

    #[test]
    fn madr_records_keep_it_above() {
        let body = "# 2FA for staff\n<!-- a hint -->\n## Decision Outcome\nChosen option: keys.\n### Consequences\n\
            * Good\n## More";
        let front = parts(&format!(
            "---\nstatus: \"superseded by ADR-0012\"\ndate: 2025-01-01\n---\n{body}"
        ));
        assert_eq!(
            front,
            (
                "2FA for staff".into(),
                "Chosen option: keys.".into(),
                DecisionStatus::Superseded,
                Some("0012".into()),
                vec![]
            )
        );
        assert_eq!(
            parts(&body.replace("staff\n", "staff\n* **Status:** Rejected\n")).2,
            DecisionStatus::Archived
        );
        assert_eq!(parts(body).2, DecisionStatus::Active);
    }

    #[test]
    fn what_cannot_be_read_is_said() {
        assert!(read("# Records\n- [1](0001.md)").is_none());
        assert!(
            read("# A\n## Status\nMaybe\n## Decision\nx")
                .unwrap()
                .err()
                .unwrap()
                .to_string()
                .contains("`maybe` is not known")
        );
        assert!(
            read("# A\n## Status\nAccepted")
                .unwrap()
                .err()
                .unwrap()
                .to_string()
                .contains("no Decision section")
        );
    }
}
