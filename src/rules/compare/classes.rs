//! The classes of step that two versions can tell apart.
//!
//! A verdict is the worst of independent rows. So if a step's verdict differs, it also differs for
//! the smallest step that brings out the deciding row: one category or one scope item, at or just
//! over a threshold of either version. Those steps are few enough to try them all.

use std::collections::BTreeSet;
use std::fmt;

use crate::base::Keyword;
use crate::rules::policy::{
    Amount, Category, Minutes, Policy, Response, Scope, ScopeItem, ScopeKind, Step,
};

/// What the steps of a class have in common, apart from their amount.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    Category(Category),
    Untagged,
    /// A step of any category, judged for its amount alone.
    AnyStep,
    /// A run whose length, between these two bounds, counts as long in one version only.
    Runs(Minutes, Minutes),
    Item(ScopeKind, ScopeItem),
    /// A scope item that neither version lists.
    Unlisted(ScopeKind, ScopeItem),
    Unsure,
    CrossesLimit,
}

/// Amounts over `over` and up to `up_to`. An open end is unbounded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Amounts {
    pub over: Option<Amount>,
    pub up_to: Option<Amount>,
}

/// A set of steps that neither version can tell apart.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Class {
    pub subject: Subject,
    pub amounts: Amounts,
}

impl Class {
    /// Any step of the class has the verdicts that this one has.
    pub fn example(&self) -> Step {
        let step = match &self.subject {
            Subject::Category(category) => Step::new([*category]),
            Subject::Untagged => Step::default(),
            Subject::AnyStep => Step::routine(),
            Subject::Runs(_, up_to) => Step {
                minutes: Some(*up_to),
                ..Step::routine()
            },
            Subject::Item(kind, item) | Subject::Unlisted(kind, item) => {
                Step::routine().with_item(*kind, item.clone())
            }
            Subject::Unsure => Step {
                unsure: true,
                ..Step::routine()
            },
            Subject::CrossesLimit => Step {
                crosses_limit: true,
                ..Step::routine()
            },
        };
        let Amounts { over, up_to } = self.amounts;
        let amount = match over {
            Some(over) => Some(over.just_over(up_to.unwrap_or(Amount::whole(Amount::LIMIT)))),
            None => up_to,
        };
        Step { amount, ..step }
    }
}

/// Every class, with those of one subject together and in rising order of amount.
pub fn classes(versions: [&Policy; 2]) -> Vec<Class> {
    let general: BTreeSet<_> = versions
        .iter()
        .map(|policy| policy.settings.approval_over)
        .collect();
    let no_thresholds = BTreeSet::new();
    let mut classes = Vec::new();
    for &category in Category::ALL {
        let thresholds = thresholds_of(versions, category, &general);
        add_ranges(&mut classes, Subject::Category(category), &thresholds);
    }
    add_ranges(&mut classes, Subject::Untagged, &no_thresholds);
    add_ranges(&mut classes, Subject::AnyStep, &general);

    let [old_minutes, new_minutes] = versions.map(|policy| policy.settings.long_minutes);
    if old_minutes != new_minutes {
        let subject = Subject::Runs(old_minutes.min(new_minutes), old_minutes.max(new_minutes));
        let thresholds = thresholds_of(versions, Category::LongRunning, &general);
        add_ranges(&mut classes, subject, &thresholds);
    }
    for &kind in ScopeKind::ALL {
        for subject in scope_subjects(versions, kind) {
            add_ranges(&mut classes, subject, &no_thresholds);
        }
    }
    add_ranges(&mut classes, Subject::Unsure, &no_thresholds);
    add_ranges(&mut classes, Subject::CrossesLimit, &no_thresholds);
    classes
}

/// Adds one class for each range into which the thresholds cut the amounts.
fn add_ranges(classes: &mut Vec<Class>, subject: Subject, thresholds: &BTreeSet<Amount>) {
    let mut over = None;
    // No amount is over the highest possible one, so a threshold there would open an empty range.
    for &threshold in thresholds.range(..Amount::whole(Amount::LIMIT)) {
        let up_to = Some(threshold);
        classes.push(Class {
            subject: subject.clone(),
            amounts: Amounts { over, up_to },
        });
        over = up_to;
    }
    classes.push(Class {
        subject,
        amounts: Amounts { over, up_to: None },
    });
}

/// The amounts at which a category's verdict can change. `general` holds both versions' `approval_over`.
fn thresholds_of(
    versions: [&Policy; 2],
    category: Category,
    general: &BTreeSet<Amount>,
) -> BTreeSet<Amount> {
    let mut thresholds = own_thresholds(versions, category);
    // A category with no amount of its own differs by amount only as `Subject::AnyStep` does.
    if !thresholds.is_empty() || category == Category::Spend {
        thresholds.extend(general);
    }
    thresholds
}

/// The amounts in a category's escalation rules. Of the rules with one response, only the lowest changes anything.
fn own_thresholds(versions: [&Policy; 2], category: Category) -> BTreeSet<Amount> {
    let mut thresholds = BTreeSet::new();
    for policy in versions {
        for &response in Response::ALL {
            let lowest = policy
                .rules
                .escalations_of(category)
                .filter(|rule| rule.response == response)
                .filter_map(|rule| rule.trigger.amount())
                .min();
            if let Some(amount) = lowest {
                thresholds.insert(amount);
            }
        }
    }
    thresholds
}

/// Each item that either version lists, and then one that stands for all the rest.
fn scope_subjects(versions: [&Policy; 2], kind: ScopeKind) -> Vec<Subject> {
    let listed: BTreeSet<_> = versions
        .iter()
        .flat_map(|policy| policy.rules.scope_lines(kind))
        .flat_map(|line| line.scope.items())
        .collect();
    let mut subjects: Vec<_> = listed
        .iter()
        .map(|&item| Subject::Item(kind, item.clone()))
        .collect();
    if let Some(item) = unlisted_item(kind, &listed) {
        subjects.push(Subject::Unlisted(kind, item));
    }
    subjects
}

/// Makes up an item that the listed ones do not cover. It tries several names, since an owner may list any of them.
fn unlisted_item(kind: ScopeKind, listed: &BTreeSet<&ScopeItem>) -> Option<ScopeItem> {
    let scope = Scope::only(listed.iter().copied().cloned());
    (0..=listed.len())
        .filter_map(|attempt| ScopeItem::in_step(kind, &made_up_name(kind, attempt)).ok())
        .find(|item| !scope.covers(kind, item))
}

fn made_up_name(kind: ScopeKind, attempt: usize) -> String {
    match (kind, attempt) {
        (ScopeKind::Domains, 0) => "unlisted.example".into(),
        (ScopeKind::Domains, _) => format!("unlisted.example{attempt}"),
        (_, 0) => "unlisted".into(),
        _ => format!("unlisted {attempt}"),
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Category(category) => write!(f, "{category}"),
            Self::Untagged => f.write_str("an untagged step"),
            Self::AnyStep => f.write_str("any amount"),
            Self::Runs(over, up_to) => write!(f, "a run of over {over} up to {up_to} minutes"),
            Self::Item(kind, item) => write!(f, "{} {item}", kind.singular()),
            Self::Unlisted(kind, _) => write!(f, "any unlisted {}", kind.singular()),
            Self::Unsure => f.write_str("an unsure step"),
            Self::CrossesLimit => f.write_str("crossing a limit"),
        }
    }
}

impl fmt::Display for Amounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(over) = self.over {
            write!(f, " over {over}")?;
        }
        if let Some(up_to) = self.up_to {
            write!(f, " up to {up_to}")?;
        }
        Ok(())
    }
}
