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

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    Category(Category),
    Untagged,
    /// Whatever its categories, for its amount alone.
    AnyStep,
    /// Long in one version only.
    Runs(Minutes, Minutes),
    Item(ScopeKind, ScopeItem),
    /// One that neither version lists.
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
        let amount = over
            .map(|over| over.just_over(up_to.unwrap_or(Amount::whole(Amount::LIMIT))))
            .or(up_to);
        Step { amount, ..step }
    }
}

/// Every class, with those of one subject together and in rising order of amount.
pub fn classes(versions: [&Policy; 2]) -> Vec<Class> {
    let general: BTreeSet<_> = versions
        .iter()
        .map(|policy| policy.settings.approval_over)
        .collect();
    let mut classes = Vec::new();
    let mut add = |subject: Subject, thresholds: &BTreeSet<Amount>| {
        // No amount is over the highest that there can be.
        let ends = || {
            thresholds
                .iter()
                .copied()
                .filter(|end| *end < Amount::whole(Amount::LIMIT))
                .map(Some)
        };
        let ranges = [None].into_iter().chain(ends()).zip(ends().chain([None]));
        classes.extend(ranges.map(|(over, up_to)| Class {
            subject: subject.clone(),
            amounts: Amounts { over, up_to },
        }));
    };

    // A category with no amount of its own differs by amount only as any step does.
    let thresholds_of = |category| {
        let own = own_thresholds(versions, category);
        if own.is_empty() && category != Category::Spend {
            own
        } else {
            &own | &general
        }
    };
    let none = BTreeSet::new();
    for &category in Category::ALL {
        add(Subject::Category(category), &thresholds_of(category));
    }
    add(Subject::Untagged, &none);
    add(Subject::AnyStep, &general);
    let [a, b] = versions.map(|policy| policy.settings.long_minutes);
    if a != b {
        add(
            Subject::Runs(a.min(b), a.max(b)),
            &thresholds_of(Category::LongRunning),
        );
    }
    for &kind in ScopeKind::ALL {
        let lines = versions
            .iter()
            .flat_map(|policy| policy.rules.scope_lines(kind));
        let listed: BTreeSet<_> = lines.flat_map(|line| line.scope.items()).collect();
        listed
            .iter()
            .for_each(|item| add(Subject::Item(kind, (*item).clone()), &none));
        if let Some(item) = unlisted(kind, &listed) {
            add(Subject::Unlisted(kind, item), &none);
        }
    }
    add(Subject::Unsure, &none);
    add(Subject::CrossesLimit, &none);
    classes
}

/// Of a category's rules with one response, only the lowest amount changes anything.
fn own_thresholds(versions: [&Policy; 2], category: Category) -> BTreeSet<Amount> {
    let lowest = |(policy, response): (&Policy, &Response)| {
        let rules = policy
            .rules
            .escalations_of(category)
            .filter(|rule| rule.response == *response);
        rules.filter_map(|rule| rule.trigger.amount()).min()
    };
    versions
        .into_iter()
        .flat_map(|policy| Response::ALL.iter().map(move |r| (policy, r)))
        .filter_map(lowest)
        .collect()
}

fn unlisted(kind: ScopeKind, listed: &BTreeSet<&ScopeItem>) -> Option<ScopeItem> {
    let name = |n: usize| match (kind, n) {
        (ScopeKind::Domains, 0) => "unlisted.example".into(),
        (ScopeKind::Domains, n) => format!("unlisted.example{n}"),
        (_, 0) => "unlisted".into(),
        (_, n) => format!("unlisted {n}"),
    };
    let scope = Scope::only(listed.iter().copied().cloned());
    (0..=listed.len())
        .filter_map(|n| ScopeItem::in_step(kind, &name(n)).ok())
        .find(|item| !scope.covers(kind, item))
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
        self.over.map_or(Ok(()), |over| write!(f, " over {over}"))?;
        self.up_to
            .map_or(Ok(()), |up_to| write!(f, " up to {up_to}"))
    }
}
