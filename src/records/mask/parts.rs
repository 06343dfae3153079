//! The parts of a call as the ledger keeps them: without secrets, and bounded.
//!
//! What is left out is marked as unknown, so that a stored call never matches a `may` that the whole call would not.

use std::borrow::Cow;

use super::mask_secrets;
use crate::base::UNKNOWN;
use crate::rules::policy::{CallFacts, CallPart, Categories, PartPath, PathAccess};

const MAX_PARTS: usize = 32;
const MAX_WORDS: usize = 24;
const MAX_PATHS: usize = 24;
const MAX_WORD_BYTES: usize = 100;
const MAX_PATH_BYTES: usize = 500;
const MASK: &str = "***";

/// The text of a call before and after masking. Only the whole text shows that `echo x | docker login` holds a secret.
#[derive(Clone, Copy)]
pub struct MaskedCall<'a> {
    pub plain: &'a str,
    pub masked: &'a str,
}

impl<'a> MaskedCall<'a> {
    pub fn facts_for_the_record(self, facts: &CallFacts) -> CallFacts {
        let mut parts: Vec<CallPart> = facts
            .parts
            .iter()
            .take(MAX_PARTS)
            .map(|part| self.part(part))
            .collect();
        if let Some(rest) = facts.parts.get(MAX_PARTS..).filter(|rest| !rest.is_empty()) {
            let earned = rest
                .iter()
                .map(CallPart::categories)
                .fold(Categories::default(), Categories::union);
            parts.push(CallPart::unreadable(earned));
        }
        CallFacts {
            agent: facts.agent.clone(),
            branch: facts.branch.clone(),
            // A record goes out as JSON, which fails on a path that is not Unicode.
            root: facts
                .root
                .as_ref()
                .map(|root| root.to_string_lossy().into_owned().into()),
            home: facts
                .home
                .as_ref()
                .map(|home| home.to_string_lossy().into_owned().into()),
            parts,
        }
    }

    fn part(self, part: &CallPart) -> CallPart {
        let visible = self.visible_text(part);
        let shown = |word: &String| {
            if shows(visible.as_deref(), word) {
                shortened(word, MAX_WORD_BYTES)
            } else {
                without_value(word)
            }
        };
        let mut stored = CallPart {
            program: shortened(&part.program, MAX_PATH_BYTES),
            words: part.words.iter().take(MAX_WORDS).map(shown).collect(),
            operands: part
                .operands
                .iter()
                .copied()
                .filter(|index| *index < MAX_WORDS)
                .collect(),
            env: part.env.iter().take(MAX_WORDS).map(shown).collect(),
            tool: part
                .tool
                .as_ref()
                .map(|tool| shortened(tool, MAX_PATH_BYTES)),
            branches: part.branches.clone(),
            paths: paths_of(part, visible.as_deref()),
            domains: part.domains.clone(),
            ..*part
        };
        if part.words.len() > MAX_WORDS {
            stored.operands.push(MAX_WORDS);
            stored.words.push(UNKNOWN.into());
        }
        stored.is_unreadable |= part.env.len() > MAX_WORDS;
        stored
    }

    /// The masked text that the part's words must be found in to be kept. None if there is no secret to keep out.
    fn visible_text(self, part: &CallPart) -> Option<Cow<'a, str>> {
        if self.plain != self.masked {
            return Some(self.masked.into());
        }
        let mut words = part
            .env
            .iter()
            .take(MAX_WORDS)
            .chain(part.words.iter().take(MAX_WORDS));
        if part.words.len() <= MAX_WORDS && words.all(|word| self.plain.contains(word.as_str())) {
            return None;
        }
        // A command in a script's body is not in the call's text, and may hold a secret too.
        let mut command = String::new();
        for (name, value) in part.env.iter().filter_map(|word| word.split_once('=')) {
            command += &format!("{name}={} ", shell_words::quote(value));
        }
        let program = part.program.split(' ').take(1);
        command += &shell_words::join(program.chain(part.words.iter().map(String::as_str)));
        let masked = mask_secrets(&command);
        (masked != command).then_some(masked.into())
    }
}

/// Quoting can split a secret in any way, so a word is kept only if it is seen, and not merely if it is not masked.
fn shows(visible: Option<&str>, word: &str) -> bool {
    visible.is_none_or(|text| text.contains(word) || text.contains(&word.replace(UNKNOWN, "$")))
}

fn paths_of(part: &CallPart, visible: Option<&str>) -> Vec<PartPath> {
    let mut paths = Vec::new();
    for path in part.paths.iter().take(MAX_PATHS) {
        // Any argument of a program may be taken for a file that it reads, and so may a password.
        let is_shown = path.access != PathAccess::Read
            || shows(visible, path.path.rsplit('/').next().unwrap_or_default());
        paths.push(PartPath {
            path: if is_shown {
                shortened(&path.path, MAX_PATH_BYTES)
            } else {
                UNKNOWN.into()
            },
            ..*path
        });
    }
    for access in [PathAccess::Read, PathAccess::Change, PathAccess::Remove] {
        let left_out = part
            .paths
            .iter()
            .skip(MAX_PATHS)
            .filter(|path| path.access == access);
        if let Some(earns) = left_out.map(|path| path.earns).reduce(Categories::union) {
            let path = UNKNOWN.into();
            paths.push(PartPath {
                path,
                access,
                earns,
            });
        }
    }
    paths
}

/// The name of an option or a variable is no secret, and rules may name it.
fn without_value(word: &str) -> String {
    let (name, value) = word.split_once('=').unwrap_or_default();
    let is_name = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    // A token in Base64 can end in `=`.
    if is_name && !value.trim_matches('=').is_empty() {
        format!("{name}={MASK}")
    } else {
        MASK.into()
    }
}

fn shortened(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.into();
    }
    let start = text
        .get(..text.floor_char_boundary(max_bytes))
        .unwrap_or_default();
    format!("{start}{UNKNOWN}")
}
