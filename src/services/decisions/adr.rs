//! An architecture decision record, in Nygard's form or MADR's, as people really write them.

use crate::base::{excerpt, fold, join};
use crate::records::{Decision, DecisionStatus};

pub struct Adr {
    /// With no id yet. `superseded_by` holds the number or the file that it names.
    pub decision: Decision,
    /// The same, for those that this one replaces.
    pub supersedes: Vec<String>,
}

/// Each heading in lower case with its text. What stands above the first is under an empty one.
fn sections(text: &str) -> Vec<(usize, String, Vec<&str>)> {
    let (mut sections, mut in_code, mut lines) = (
        vec![(0, String::new(), Vec::new())],
        false,
        text.lines().peekable(),
    );
    while let Some(line) = lines.next() {
        in_code ^= line.trim_start().starts_with("```");
        let is_rule = |next: &&str, mark| {
            next.trim().len() >= 3
                && next.trim().chars().all(|c| c == mark)
                && !line.trim().is_empty()
                && !line.contains(':')
        };
        let hashes = line.len() - line.trim_start_matches('#').len();
        let level = if in_code {
            0
        } else {
            ['=', '-']
                .into_iter()
                .position(|mark| lines.next_if(|next| is_rule(next, mark)).is_some())
                .map_or(hashes, |at| at + 1)
        };
        match sections.last_mut() {
            Some((.., body)) if level == 0 => body.push(line),
            _ => sections.push((level, plain(line.trim_matches(['#', ' '])), Vec::new())),
        }
    }
    sections
}

/// Without emphasis, and with each link as its text.
fn plain(text: &str) -> String {
    let mut parts = text.split("](");
    let first = parts.next().unwrap_or_default().to_owned();
    let text = parts.fold(first, |text, part| {
        text + part.split_once(')').map_or(part, |(_, rest)| rest)
    });
    text.replace("**", "")
        .replace(['[', ']', '`'], "")
        .trim()
        .into()
}

/// The record that a status line points to: its file if there is a link, else its number.
fn reference(text: &str) -> Option<String> {
    let link = text
        .split_once("](")
        .and_then(|(_, rest)| rest.split([')', '#']).next()?.rsplit('/').next());
    let number = || {
        text.split(|c: char| !c.is_ascii_digit())
            .find(|digits| !digits.is_empty())
    };
    link.or_else(number).map(Into::into)
}

pub fn status(text: &str) -> Result<DecisionStatus, String> {
    let (text, is_one_of) = (
        fold(
            &plain(text)
                .replace("superced", "supersed")
                .replace("Superced", "Supersed"),
        ),
        |word: &str, all: &str| all.split(' ').any(|known| known == word),
    );
    let of_word = |word: &str| match word {
        _ if is_one_of(word, "superseded replaced") => Some(DecisionStatus::Superseded),
        _ if is_one_of(
            word,
            "deprecated rejected declined withdrawn obsolete retired abandoned archived not",
        ) =>
        {
            Some(DecisionStatus::Archived)
        }
        "conflicted" => Some(DecisionStatus::Conflicted),
        _ if is_one_of(
            word,
            "accepted approved adopted agreed decided active implemented done final amended clarified",
        ) =>
        {
            Some(DecisionStatus::Active)
        }
        _ if is_one_of(
            word,
            "proposed draft pending open review discussion ambiguous",
        ) =>
        {
            Some(DecisionStatus::Proposed)
        }
        _ => None,
    };
    let named: Vec<_> = text
        .split(|c: char| !c.is_alphabetic())
        .filter_map(of_word)
        .collect();
    // A history such as "accepted, then superseded" ends with what holds now. "Not accepted" does not.
    let ended = named
        .iter()
        .find(|status| **status > DecisionStatus::Proposed)
        .filter(|_| named.first() != Some(&DecisionStatus::Active) || !text.contains(" not "));
    let status = ended
        .or(named
            .iter()
            .find(|status| **status == DecisionStatus::Active))
        .or(named.first());
    status.copied().ok_or_else(|| {
        format!(
            "its status `{}` is not known: write accepted, proposed, superseded or deprecated",
            excerpt(&text)
        )
    })
}

/// None if it is some other document, such as the folder's index.
pub fn read(text: &str) -> Option<Result<Adr, String>> {
    let mut text = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace(['\r'], "\n")
        .replace('\u{a0}', " ");
    while let Some((before, after)) = text
        .split_once("<!--")
        .and_then(|(before, rest)| Some((before, rest.split_once("-->")?.1)))
    {
        text = format!("{before}{after}");
    }
    let (front, body) = text
        .trim_start()
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---"))
        .unwrap_or(("", &text));
    let sections = sections(body);
    let named = |names: &[&str]| {
        sections.iter().position(|(_, name, _)| {
            names.contains(&fold(name).trim_matches(|c: char| !c.is_alphabetic()))
        })
    };
    let head = front.lines().chain(
        sections
            .iter()
            .take(2)
            .flat_map(|(.., lines)| lines.iter().copied()),
    );
    let field = |key: &str| {
        let pairs = head.clone().filter_map(|line| {
            line.trim_start_matches(['*', '-', '|', ' '])
                .split_once([':', '|'])
        });
        pairs
            .into_iter()
            .find(|(name, _)| fold(&name.replace('*', "")) == key)
            .map(|(_, value)| value.trim_matches(['"', '\'', '*', '|', ' ']))
    };
    let under_status = named(&["status"])
        .and_then(|at| sections.get(at))
        .into_iter()
        .flat_map(|(.., lines)| lines.iter().copied());
    let status_lines: Vec<_> = field("status")
        .into_iter()
        .chain(under_status)
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    let decided = named(&[
        "decision outcome",
        "decision",
        "decisions",
        "outcome",
        "the decision",
        "resolution",
    ]);
    if decided.is_none() && status_lines.is_empty() {
        return None;
    }
    Some(
        decided
            .ok_or("it has no Decision section".to_owned())
            .and_then(|at| {
                let level = sections.get(at).map_or(0, |(level, ..)| *level);
                let is_rule = |name: &str| {
                    !["consequence", "confirmation", "pros", "validation"]
                        .iter()
                        .any(|word| name.to_lowercase().contains(word))
                };
                let own = sections
                    .iter()
                    .skip(at)
                    .enumerate()
                    .take_while(|(index, (own, ..))| *index == 0 || *own > level)
                    .filter(|(_, (_, name, _))| is_rule(name));
                let summary = join(
                    own.flat_map(|(_, (.., lines))| lines)
                        .map(|line| plain(line)),
                    "\n",
                )
                .trim()
                .to_owned();
                let title = field("title")
                    .map(String::from)
                    .or_else(|| {
                        sections
                            .get(1)
                            .filter(|_| at > 1)
                            .map(|(_, name, _)| name.clone())
                    })
                    .ok_or("it has no title")?;
                (!summary.is_empty())
                    .then_some(())
                    .ok_or("its Decision section is empty")?;
                let says = |line: &str, words: &[&str]| {
                    words.iter().any(|word| {
                        line.to_lowercase()
                            .replace("superced", "supersed")
                            .contains(word)
                    })
                };
                let (replaces, own): (Vec<&str>, Vec<&str>) =
                    status_lines.iter().partition(|line| {
                        says(line, &["supersedes", "replaces", "amends"])
                            && !says(line, &["superseded", "accepted", "approved", "proposed"])
                    });
                // A link's text is another record's title, and says nothing of this one's status.
                let words = join(
                    own.iter()
                        .map(|line| line.split('[').next().unwrap_or(line)),
                    " ",
                );
                let status = if words.trim().is_empty() {
                    DecisionStatus::Active
                } else {
                    status(&words)?
                };
                let superseded_by = own
                    .iter()
                    .find(|line| says(line, &["superseded", "replaced"]))
                    .and_then(|line| {
                        reference(line.split_once(" by").map_or(line, |(_, rest)| rest))
                    });
                let supersedes = replaces
                    .iter()
                    .chain(&own)
                    .filter(|line| says(line, &["supersedes", "replaces"]))
                    .copied()
                    .chain(field("supersedes"))
                    .filter_map(reference);
                let decision = Decision {
                    status,
                    superseded_by: superseded_by.or(field("superseded by").and_then(reference)),
                    ..Decision::new(unnumbered(&title), summary)
                };
                Ok(Adr {
                    decision,
                    supersedes: supersedes.collect(),
                })
            }),
    )
}

/// `ADR-007: Use queues` and `7. Use queues` as `Use queues`.
fn unnumbered(title: &str) -> &str {
    let bare = title
        .trim_start_matches("ADR")
        .trim_start_matches(['-', ' ', '#']);
    let rest = bare.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = rest.len() < bare.len()
        && (bare.len() < title.len() || rest.trim_start().starts_with(['.', ':', '-', '–', '—']));
    if is_numbered {
        rest.trim_start_matches(['.', ':', '-', '–', '—', ' '])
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
                .contains("`maybe` is not known")
        );
        assert!(
            read("# A\n## Status\nAccepted")
                .unwrap()
                .err()
                .unwrap()
                .contains("no Decision section")
        );
    }
}
