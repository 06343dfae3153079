//! Finds every class of step that two versions treat differently, and groups them for an owner to read.
//!
//! Grouping only shortens the list. It must never drop a class whose verdict changed.

use std::collections::BTreeSet;

use super::classes::{Class, Subject, classes};
use super::{Direction, Flip, Side, ToRead};
use crate::base::join;
use crate::rules::policy::{Action, Context, Judgement, Response, Setting, Tally, Verdict};

/// How two versions differ in what they do with steps.
pub struct StepChanges {
    /// The looser flips come first.
    pub flips: Vec<Flip>,
    /// The classes that keep their verdict, but are asked or reported in another way.
    pub to_read: Vec<ToRead>,
}

/// Every class of step whose verdict differs, looser ones first.
pub fn flips(old: Side<'_>, new: Side<'_>, context: Context) -> Vec<Flip> {
    step_changes(old, new, context).flips
}

pub fn step_changes(old: Side<'_>, new: Side<'_>, context: Context) -> StepChanges {
    let mut groups: Vec<Group> = Vec::new();
    for changed in changed_classes(old, new, context) {
        let group = Group::new(changed, old, new, context);
        match groups.iter_mut().find(|other| other.reads_like(&group)) {
            Some(existing) => {
                existing.others.push(group.first);
                existing.lines.extend(group.lines);
            }
            None => groups.push(group),
        }
    }

    let mut flips = Vec::new();
    let mut to_read = Vec::new();
    for group in groups {
        match group.change {
            Change::Verdict { .. } => flips.push(group.into_flip()),
            Change::Mode { before, after } => to_read
                .push(group.describe(Direction::of(before, after), &format!("{before} → {after}"))),
            Change::NowReported => {
                to_read.push(group.describe(Direction::Stricter, "now reported"))
            }
            Change::NoLongerReported => {
                to_read.push(group.describe(Direction::Looser, "no longer reported"))
            }
        }
    }
    flips.sort_by_key(|flip| flip.direction);
    StepChanges { flips, to_read }
}

/// One way in which two versions can treat a step differently.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Verdict {
        before: Verdict,
        after: Verdict,
    },
    /// The step asks under both versions, but the agent waits in another way.
    Mode {
        before: Response,
        after: Response,
    },
    NowReported,
    NoLongerReported,
}

struct ChangedClass {
    class: Class,
    change: Change,
}

/// Tries every class under both versions. Adjoining ranges of amounts that change alike become one class.
fn changed_classes(old: Side<'_>, new: Side<'_>, context: Context) -> Vec<ChangedClass> {
    let mut changed: Vec<ChangedClass> = Vec::new();
    for class in classes([old.policy, new.policy]) {
        let step = class.example();
        for change in changes(old.tally(&step, context), new.tally(&step, context)) {
            let range_below = changed
                .iter_mut()
                .rev()
                .take_while(|earlier| earlier.class.subject == class.subject)
                .find(|earlier| {
                    earlier.change == change && earlier.class.amounts.up_to == class.amounts.over
                });
            match range_below {
                Some(earlier) => earlier.class.amounts.up_to = class.amounts.up_to,
                None => changed.push(ChangedClass {
                    class: class.clone(),
                    change,
                }),
            }
        }
    }
    changed
}

fn changes(old: Tally, new: Tally) -> Vec<Change> {
    if old.verdict != new.verdict {
        return vec![Change::Verdict {
            before: old.verdict,
            after: new.verdict,
        }];
    }
    let mut changes = Vec::new();
    if let Some(before) = old.mode()
        && let Some(after) = new.mode()
        && before != after
    {
        changes.push(Change::Mode { before, after });
    }
    // A blocked step never happens, so whether it would be reported is no news.
    if old.reported != new.reported && new.verdict != Verdict::Blocked {
        changes.push(if new.reported {
            Change::NowReported
        } else {
            Change::NoLongerReported
        });
    }
    changes
}

/// The lines of the new version that bear on the change of a class.
fn changed_lines(
    new: Side<'_>,
    class: &Class,
    before: &Judgement,
    after: &Judgement,
) -> BTreeSet<usize> {
    let mut lines: BTreeSet<_> = after
        .reasons
        .iter()
        .filter(|reason| before.reasons.iter().all(|old| old.text != reason.text))
        .filter_map(|reason| reason.line)
        .collect();
    // An item that is now in scope cites no line, but its scope line is the one that changed.
    if let Subject::Item(kind, _) | Subject::Unlisted(kind, _) = class.subject
        && let Some(scope) = new.policy.rules.scope_lines(kind).next()
    {
        lines.insert(scope.place.line);
    }
    lines
}

/// What decided on the stricter side. Classes with one cause read as one row.
#[derive(PartialEq, Eq)]
enum Cause {
    Floor,
    Setting(Setting),
    Subject(Subject),
}

impl Cause {
    fn new(class: &Class, stricter: &Judgement) -> Self {
        if let Some(setting) = stricter.deciding().find_map(|reason| reason.setting) {
            return Self::Setting(setting);
        }
        // The floor's reason is the one that cites neither a setting nor a line.
        let floor_alone = stricter.deciding().count() == 1
            && stricter.deciding().all(|reason| reason.line.is_none());
        match &class.subject {
            Subject::Category(_)
            | Subject::Untagged
            | Subject::Item(..)
            | Subject::Unlisted(..)
                if floor_alone =>
            {
                Self::Floor
            }
            Subject::Item(..) | Subject::Unlisted(..) => Self::Setting(Setting::ScopeOutside),
            subject => Self::Subject(subject.clone()),
        }
    }
}

/// Classes that change in the same way, for the same amounts and by the same cause.
struct Group {
    /// The class that serves as the example, and that `before` and `after` judge.
    first: Class,
    others: Vec<Class>,
    change: Change,
    cause: Cause,
    before: Judgement,
    after: Judgement,
    lines: BTreeSet<usize>,
}

impl Group {
    /// A group of one class.
    fn new(changed: ChangedClass, old: Side<'_>, new: Side<'_>, context: Context) -> Self {
        let ChangedClass { class, change } = changed;
        let step = class.example();
        let before = old.judge(&step, context);
        let after = new.judge(&step, context);
        let stricter = if before.verdict > after.verdict {
            &before
        } else {
            &after
        };
        Self {
            cause: Cause::new(&class, stricter),
            lines: changed_lines(new, &class, &before, &after),
            first: class,
            others: Vec::new(),
            change,
            before,
            after,
        }
    }

    fn reads_like(&self, other: &Self) -> bool {
        self.change == other.change
            && self.first.amounts == other.first.amounts
            && self.cause == other.cause
    }

    fn classes(&self) -> impl Iterator<Item = &Class> {
        std::iter::once(&self.first).chain(&self.others)
    }

    /// Names the group's steps in the owner's words, such as `send, delete over 50`.
    fn label(&self) -> String {
        const MAX_NAMED: usize = 6;
        let amounts = self.first.amounts;
        let subjects: Vec<_> = self.classes().map(|class| &class.subject).collect();
        if subjects.len() > MAX_NAMED {
            let named = join(subjects.iter().take(MAX_NAMED), ", ");
            let more = subjects.len() - MAX_NAMED;
            return format!("{named} and {more} more{amounts}");
        }
        if let Some((Subject::AnyStep, rest)) = subjects.split_last()
            && !rest.is_empty()
        {
            return format!("any step or {}{amounts}", join(rest, ", "));
        }
        format!("{}{amounts}", join(&subjects, ", "))
    }

    /// The row for a change that flips no verdict.
    fn describe(&self, direction: Direction, change: &str) -> ToRead {
        let text = format!("{}: {change}", self.label());
        ToRead::new(direction, text, self.lines.first().copied())
    }

    fn into_flip(self) -> Flip {
        let step = self.first.example();
        let action = Action::new(step.describe(), step);
        let mut flip = Flip::new(self.label(), self.before.verdict, action, &self.after);
        flip.examples = self.classes().map(Class::example).collect();
        flip.reasons_before = self.before.deciding().cloned().collect();
        if !self.lines.is_empty() {
            flip.lines = self.lines;
        }
        flip
    }
}
