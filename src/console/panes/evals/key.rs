//! What a row of the Evals pane stands for, and how to find it in the open file.

use crate::console::intent::Intent;
use crate::console::model::{OpenFile, PackFile};
use crate::rules::compare::Direction;
use crate::rules::eval::{Case, CaseResult, Pack, Unnoticed};
use crate::rules::policy::Judgement;
use crate::tagger::tag_example;

/// Identifies a row by its subject. A pack is named by its index among the open file's packs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Key {
    UnreadablePack(usize),
    Case {
        pack: usize,
        id: String,
    },
    /// A rule that could be loosened without any case failing.
    UnguardedRule(String),
}

impl Key {
    /// Lists every row, with what needs the owner first: unreadable packs, failing cases,
    /// unguarded rules, and then the cases that pass.
    pub fn all(open: &OpenFile) -> Vec<Self> {
        let mut keys = Vec::new();
        let mut failing = Vec::new();
        let mut passing = Vec::new();
        for (pack, result) in open.analysis.results.iter().enumerate() {
            let Some(result) = result else {
                keys.push(Self::UnreadablePack(pack));
                continue;
            };
            for case in &result.cases {
                let key = Self::Case {
                    pack,
                    id: case.id.clone(),
                };
                if case.direction == Direction::Same {
                    passing.push(key);
                } else {
                    failing.push((case.direction, key));
                }
            }
        }

        failing.sort_by_key(|(direction, _)| *direction);
        keys.extend(failing.into_iter().map(|(_, key)| key));
        for unguarded in unguarded_rules(open) {
            keys.push(Self::UnguardedRule(unguarded.rule.clone()));
        }
        keys.extend(passing);
        keys
    }

    /// Finds the case that this row stands for.
    pub fn case<'a>(&self, open: &'a OpenFile) -> Option<ListedCase<'a>> {
        let Self::Case { pack: index, id } = self else {
            return None;
        };
        let file = open.packs.get(*index)?;
        let pack = file.pack.as_ref().ok()?;
        let results = open.analysis.results.get(*index)?.as_ref()?;
        let position = pack.cases.iter().position(|case| case.id == *id)?;
        Some(ListedCase {
            file,
            pack,
            case: pack.cases.get(position)?,
            result: results.cases.get(position)?,
        })
    }

    /// Finds the unguarded rule that this row stands for.
    pub fn unguarded_rule<'a>(&self, open: &'a OpenFile) -> Option<&'a Unnoticed> {
        let Self::UnguardedRule(rule) = self else {
            return None;
        };
        unguarded_rules(open)
            .iter()
            .find(|unguarded| unguarded.rule == *rule)
    }
}

/// The rules that no case guards. There are none until the background analysis has finished.
pub fn unguarded_rules(open: &OpenFile) -> &[Unnoticed] {
    match &open.background {
        Some(depth) => &depth.strength.missed,
        None => &[],
    }
}

/// A case, with the pack that holds it and its result under the draft.
pub struct ListedCase<'a> {
    pub file: &'a PackFile,
    pub pack: &'a Pack,
    pub case: &'a Case,
    pub result: &'a CaseResult,
}

impl ListedCase<'_> {
    pub fn passes(&self) -> bool {
        self.result.direction == Direction::Same
    }

    /// Asks the rules for the judgement of each step, because the result holds no reasons.
    pub fn judgements(&self, open: &OpenFile) -> Vec<Judgement> {
        let draft = &open.analysis.parsed;
        let policy = self.pack.under(draft.policy(), &draft.choices);
        self.case
            .steps
            .iter()
            .map(|step| step.judge(draft, &policy, tag_example).1)
            .collect()
    }

    /// The intent that puts another case in this one's place, or deletes it for `None`.
    pub fn replace_with(&self, case: Option<Case>) -> Intent {
        let pack = self.pack.clone().with_case(&self.case.id, case);
        Intent::SetPack(self.file.path.clone(), pack)
    }
}
