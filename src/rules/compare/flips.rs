//! Every class of step whose verdict differs between two versions, grouped for an owner to read.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::classes::{Class, Subject, classes};
use super::{Direction, ToRead};
use crate::base::join;
use crate::rules::in_force::{Floor, ParsedLayer};
use crate::rules::policy::{
    Action, Context, Judgement, Policy, Reason, Response, Setting, Step, Tally, Verdict,
};

/// A step whose verdict differs between two policies, or from a pack's expectation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Flip {
    pub direction: Direction,
    /// The steps that flip, in the owner's words.
    pub what: String,
    /// The old verdict, or the one that the pack expects.
    pub before: Verdict,
    pub after: Verdict,
    /// An example.
    pub step: Action,
    /// One example for each thing that `what` names.
    pub examples: Vec<Step>,
    /// The rules that gave `before`, by their lines in the old version.
    pub reasons_before: Vec<Reason>,
    /// The rules that give `after`.
    pub reasons: Vec<Reason>,
    /// The lines of the new version that bear on it.
    pub lines: BTreeSet<usize>,
    /// The id of the pack's case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
}

impl Flip {
    pub fn new(what: String, before: Verdict, step: Action, after: &Judgement) -> Self {
        let reasons: Vec<_> = after.deciding().cloned().collect();
        Self {
            direction: Direction::of(before, after.verdict),
            what,
            before,
            after: after.verdict,
            examples: vec![step.step.clone()],
            step,
            reasons_before: Vec::new(),
            lines: reasons.iter().filter_map(|reason| reason.line).collect(),
            reasons,
            case: None,
        }
    }
}

impl fmt::Display for Flip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}: {} → {}",
            self.what,
            self.before.short(),
            self.after.short()
        )
    }
}

/// One of the two versions, and whether the floor holds for it.
#[derive(Debug, Clone, Copy)]
pub struct Side<'a> {
    policy: &'a Policy,
    floor: Option<Floor>,
}

impl<'a> Side<'a> {
    pub fn of(reading: &'a ParsedLayer) -> Self {
        Self {
            policy: reading.policy(),
            floor: reading.linted.has_errors().then_some(Floor::Errors),
        }
    }

    pub fn as_written(policy: &'a Policy) -> Self {
        Self {
            policy,
            floor: None,
        }
    }

    fn floor_for(self, step: &Step) -> Option<(Floor, Step)> {
        self.floor.map(|floor| {
            (
                floor,
                Step {
                    categories: self.policy.categories_of(step),
                    ..step.clone()
                },
            )
        })
    }

    pub fn tally(self, step: &Step, context: Context) -> Tally {
        let tally = self.policy.tally(step, context);
        if self
            .floor_for(step)
            .is_some_and(|(_, step)| Floor::holds_back(&step))
        {
            tally.floored()
        } else {
            tally
        }
    }

    fn judge(self, step: &Step, context: Context) -> Judgement {
        let judgement = self.policy.judge_in(step, context);
        match self.floor_for(step) {
            Some((floor, step)) => floor.apply(&step, judgement),
            None => judgement,
        }
    }
}

pub fn flips(old: Side<'_>, new: Side<'_>, context: Context) -> Vec<Flip> {
    compare(old, new, context).0
}

/// What happens to a step, as far as two versions can differ in it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Verdict(Verdict, Verdict),
    Mode(Response, Response),
    Reported(bool),
}

/// The flips, and the classes that keep their verdict but are asked or reported in another way.
pub fn compare(old: Side<'_>, new: Side<'_>, context: Context) -> (Vec<Flip>, Vec<ToRead>) {
    let mut changed: Vec<(Class, Change)> = Vec::new();
    for class in classes([old.policy, new.policy]) {
        let step = class.example();
        for change in changes(old.tally(&step, context), new.tally(&step, context)) {
            let recent = changed
                .iter_mut()
                .rev()
                .take_while(|(last, _)| last.subject == class.subject);
            let adjoining = |(last, same): &&mut (Class, Change)| {
                *same == change && last.amounts.up_to == class.amounts.over
            };
            match recent.into_iter().find(adjoining) {
                Some((last, _)) => last.amounts.up_to = class.amounts.up_to,
                None => changed.push((class.clone(), change)),
            }
        }
    }

    let mut groups: Vec<Group> = Vec::new();
    for (class, change) in changed {
        let step = class.example();
        let (before, after) = (old.judge(&step, context), new.judge(&step, context));
        let cause = Cause::of(
            &class,
            if before.verdict > after.verdict {
                &before
            } else {
                &after
            },
        );
        let same = |group: &&mut Group| {
            (group.change, group.first.amounts, &group.cause) == (change, class.amounts, &cause)
        };
        let lines = after
            .reasons
            .iter()
            .filter(|now| before.reasons.iter().all(|then| then.text != now.text));
        let lines: Vec<_> = lines
            .filter_map(|reason| reason.line)
            .chain(scope_line(new, &class))
            .collect();
        match groups.iter_mut().find(same) {
            Some(group) => {
                group.others.push(class);
                group.lines.extend(lines);
            }
            None => groups.push(Group {
                first: class,
                others: vec![],
                change,
                cause,
                before,
                after,
                lines: lines.into_iter().collect(),
            }),
        }
    }

    let (mut flips, mut to_read) = (Vec::new(), Vec::new());
    for group in groups {
        let what = group.what();
        let line = group.lines.first().copied();
        match group.change {
            Change::Verdict(..) => flips.push(group.into_flip(what)),
            Change::Mode(a, b) => to_read.push(ToRead::new(
                Direction::of(a, b),
                format!("{what}: {a} → {b}"),
                line,
            )),
            Change::Reported(true) => to_read.push(ToRead::new(
                Direction::Stricter,
                format!("{what}: now reported"),
                line,
            )),
            Change::Reported(false) => to_read.push(ToRead::new(
                Direction::Looser,
                format!("{what}: no longer reported"),
                line,
            )),
        }
    }
    flips.sort_by_key(|flip| flip.direction);
    (flips, to_read)
}

fn changes(before: Tally, after: Tally) -> Vec<Change> {
    if before.verdict != after.verdict {
        return vec![Change::Verdict(before.verdict, after.verdict)];
    }
    let modes = before
        .mode()
        .zip(after.mode())
        .filter(|(a, b)| a != b)
        .map(|(a, b)| Change::Mode(a, b));
    let reported = (before.reported != after.reported && after.verdict != Verdict::Blocked)
        .then_some(after.reported);
    modes
        .into_iter()
        .chain(reported.map(Change::Reported))
        .collect()
}

/// An item that is now in scope cites no line, but its scope line is the one that changed.
fn scope_line(side: Side<'_>, class: &Class) -> Option<usize> {
    let (Subject::Item(kind, _) | Subject::Unlisted(kind, _)) = class.subject else {
        return None;
    };
    side.policy
        .rules
        .scope_lines(kind)
        .next()
        .map(|line| line.place.line)
}

/// What decided on the stricter side. Classes with one cause read as one row.
#[derive(PartialEq, Eq)]
enum Cause {
    Floor,
    Setting(Setting),
    Subject(Subject),
}

impl Cause {
    fn of(class: &Class, stricter: &Judgement) -> Self {
        let sources: Vec<_> = stricter
            .deciding()
            .map(|reason| (reason.setting, reason.line))
            .collect();
        match (
            sources.iter().find_map(|(setting, _)| *setting),
            &class.subject,
        ) {
            (Some(setting), _) => Self::Setting(setting),
            (None, Subject::Item(..) | Subject::Unlisted(..)) if sources != [(None, None)] => {
                Self::Setting(Setting::ScopeOutside)
            }
            (
                None,
                Subject::Category(_)
                | Subject::Untagged
                | Subject::Item(..)
                | Subject::Unlisted(..),
            ) if sources == [(None, None)] => Self::Floor,
            (None, subject) => Self::Subject(subject.clone()),
        }
    }
}

struct Group {
    first: Class,
    others: Vec<Class>,
    change: Change,
    cause: Cause,
    before: Judgement,
    after: Judgement,
    lines: BTreeSet<usize>,
}

impl Group {
    fn classes(&self) -> impl Iterator<Item = &Class> {
        std::iter::once(&self.first).chain(&self.others)
    }

    fn what(&self) -> String {
        const NAMED: usize = 6;
        let amounts = self.first.amounts;
        let subjects: Vec<_> = self.classes().map(|class| &class.subject).collect();
        let (named, more) = subjects.split_at_checked(NAMED).unwrap_or((&subjects, &[]));
        match (named.split_last(), more.len()) {
            (Some((Subject::AnyStep, rest @ [_, ..])), 0) => {
                format!("any step or {}{amounts}", join(rest, ", "))
            }
            (_, 0) => format!("{}{amounts}", join(named, ", ")),
            (_, more) => format!("{} and {more} more{amounts}", join(named, ", ")),
        }
    }

    fn into_flip(self, what: String) -> Flip {
        let step = self.first.example();
        let flip = Flip::new(
            what,
            self.before.verdict,
            Action::new(step.describe(), step),
            &self.after,
        );
        Flip {
            examples: self.classes().map(Class::example).collect(),
            reasons_before: self.before.deciding().cloned().collect(),
            lines: if self.lines.is_empty() {
                flip.lines.clone()
            } else {
                self.lines
            },
            ..flip
        }
    }
}
