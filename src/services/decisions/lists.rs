//! Reads a file that holds many decisions: a DECISIONS.md, or the rules in a CLAUDE.md or an AGENTS.md.

use super::adr;
use super::markdown::{self, Outline, Section, plain_text};
use crate::base::{fold, join, on_one_line};
use crate::records::{Decision, DecisionStatus};
use crate::rules::policy::Fingerprint;

const MAX_TITLE_CHARS: usize = 80;
/// In instructions for agents, a paragraph with none of these only describes the project.
const RULE_WORDS: &[&str] = &[
    "must",
    "never",
    "always",
    "not",
    "don",
    "no",
    "only",
    "should",
    "avoid",
    "prefer",
    "use",
    "keep",
    "required",
    "forbidden",
];

/// `name` is the file's path from the root of the project.
pub fn read(name: &str, text: &str) -> Vec<Decision> {
    let text = markdown::normalize(text);
    let outline = Outline::parse(&text);
    let is_for_agents = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]
        .iter()
        .any(|file| name.ends_with(file));
    let mut decisions = Vec::new();
    let mut sections = outline.sections.as_slice();
    while let Some((section, later)) = sections.split_first() {
        let blocks = blocks_of(section);
        let parts = later
            .iter()
            .take_while(|part| part.level > section.level && is_part_of_record(part))
            .count();
        let (parts, rest) = later.split_at(if is_for_agents || section.level == 0 {
            0
        } else {
            parts
        });
        sections = rest;
        let has_prose = blocks.iter().any(|block| !block.is_item) || !parts.is_empty();
        // What stands under the file's own title is its introduction, unless it is all that there is.
        let is_entry =
            section.level > 1 || (section.level == 1 && later.iter().all(|other| other.level == 1));
        let is_introduction =
            section.level == 1 && later.is_empty() && blocks.iter().any(|block| block.is_item);
        if !is_for_agents && is_entry && has_prose && !is_introduction {
            decisions.push(of_section(section, parts));
            continue;
        }
        for block in blocks {
            if block.is_item || (is_for_agents && states_a_rule(&block.text)) {
                decisions.push(of_text(&block.text));
            }
        }
    }
    for decision in &mut decisions {
        decision.id = format!(
            "{name}#{:.6}",
            Fingerprint::of(&format!("{}{}", decision.title, decision.summary))
        );
        decision.url = Some(name.into());
    }
    decisions
}

fn is_part_of_record(section: &Section<'_>) -> bool {
    let heading = fold(&section.heading);
    let names = [
        "status",
        "context",
        "decision",
        "consequences",
        "why",
        "rationale",
        "alternatives",
        "options",
    ];
    names.iter().any(|name| {
        heading.split_whitespace().next() == Some(name) && heading.split_whitespace().count() < 5
    })
}

fn of_section(section: &Section<'_>, parts: &[Section<'_>]) -> Decision {
    let (title, mut status) = adr::split_status_tag(section.raw_heading);
    let mut lines = Vec::new();
    for part in [section].into_iter().chain(parts) {
        for line in part.lines.iter().map(|line| plain_text(line)) {
            let field = line.trim_start_matches(['-', '*', ' ']).split_once(':');
            let stated = field
                .filter(|(name, _)| fold(name) == "status")
                .map(|(_, value)| value);
            match stated.or((fold(&part.heading) == "status").then_some(line.as_str())) {
                Some(words) => status = status.or(adr::status(words).ok()),
                None => lines.push(line),
            }
        }
    }
    Decision {
        status: status.unwrap_or(DecisionStatus::Active),
        ..Decision::new(plain_text(&title), join(lines, "\n").trim())
    }
}

fn of_text(text: &str) -> Decision {
    let (text, status) = adr::split_status_tag(text);
    let text = plain_text(&text);
    Decision {
        status: status.unwrap_or(DecisionStatus::Active),
        ..Decision::new(on_one_line(&text, MAX_TITLE_CHARS), text)
    }
}

fn states_a_rule(text: &str) -> bool {
    let text = text.to_lowercase();
    text.split(|c: char| !c.is_alphabetic())
        .any(|word| RULE_WORDS.contains(&word))
}

/// A paragraph, or an item of a list with all that is indented under it.
struct Block {
    text: String,
    is_item: bool,
}

/// Code is left out, since it shows how to do something and decides nothing.
fn blocks_of(section: &Section<'_>) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut is_in_code = false;
    let mut follows_gap = true;
    for line in &section.lines {
        let text = line.trim();
        let is_fence = text.starts_with("```") || text.starts_with("~~~");
        is_in_code ^= is_fence;
        if is_fence || is_in_code || text.is_empty() {
            follows_gap = true;
            continue;
        }
        let item = item_text(text);
        let is_indented = line.starts_with("  ") || line.starts_with('\t');
        match blocks.last_mut() {
            Some(last) if (is_indented && last.is_item) || (item.is_none() && !follows_gap) => {
                last.text += &format!(" {}", item.unwrap_or(text));
            }
            _ => blocks.push(Block {
                text: item.unwrap_or(text).into(),
                is_item: item.is_some(),
            }),
        }
        follows_gap = false;
    }
    blocks
}

fn item_text(line: &str) -> Option<&str> {
    let (marker, text) = line.split_once([' ', '\t'])?;
    let is_number = marker
        .strip_suffix(['.', ')'])
        .is_some_and(|digits| digits.parse::<u32>().is_ok());
    (is_number || ["-", "*", "+"].contains(&marker)).then_some(text.trim())
}
