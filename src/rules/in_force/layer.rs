//! One rules file that applies to a caller.
//!
//! An edit that tightens it counts at once. An edit that loosens it never counts before the owner accepts it.

use std::path::Path;
use std::sync::Arc;

use chrono::NaiveDate;

use super::{Floor, ParsedLayer, SpendTotals, with_implied_categories};
use crate::rules::Sources;
use crate::rules::policy::{Context, Judgement, Plan, Reason, Step};

/// Whose spending a layer's limits count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Project,
    Everywhere,
}

/// A rules file as it is on disk, together with the version that the owner last accepted.
#[derive(Debug, Clone)]
pub struct Layer {
    /// How reasons name the file. It is empty for a draft, whose reasons name no file.
    pub name: String,
    pub reach: Reach,
    /// The file on disk, or the accepted one if that is missing.
    current: Arc<ParsedLayer>,
    acceptance: Acceptance,
}

/// How the current version relates to what the owner has accepted.
#[derive(Debug, Clone)]
enum Acceptance {
    Accepted,
    Never,
    /// The disk has changed since this was accepted.
    Earlier(Arc<ParsedLayer>),
}

impl Layer {
    /// Returns `None` if nothing applies: there is no file, or it is some other document that was never accepted.
    pub fn new(
        name: String,
        reach: Reach,
        disk: Option<&Sources>,
        accepted: Option<&Sources>,
        today: NaiveDate,
    ) -> Option<Self> {
        // Deleting the file must not lift its rules, so the accepted version stands in for a missing one.
        let mut current = ParsedLayer::new(disk.or(accepted)?, today);
        let acceptance = match (disk, accepted) {
            (Some(disk), Some(accepted)) if disk != accepted => {
                let accepted = ParsedLayer::new(accepted, today);
                if !current.house.faults.is_empty() {
                    current.house.fall_back_on(&accepted.house);
                }
                Acceptance::Earlier(accepted.into())
            }
            (_, Some(_)) => Acceptance::Accepted,
            // A project may have an unrelated document of the same name, which must not put it under the floor.
            (_, None) if !current.linted.is_rules_file && reach == Reach::Project => return None,
            (_, None) => Acceptance::Never,
        };
        Some(Self {
            name,
            reach,
            current: Arc::new(current),
            acceptance,
        })
    }

    /// An already parsed draft, as the layer that it would be once saved and accepted.
    pub(super) fn of_draft(draft: Arc<ParsedLayer>) -> Self {
        Self {
            name: String::new(),
            reach: Reach::Project,
            current: draft,
            acceptance: Acceptance::Accepted,
        }
    }

    /// The current version, and then the accepted one if it differs.
    pub fn versions(&self) -> impl Iterator<Item = &ParsedLayer> {
        std::iter::once(self.current.as_ref()).chain(self.earlier())
    }

    /// Whether the layer applies to all projects.
    pub fn is_shared(&self) -> bool {
        self.reach == Reach::Everywhere
    }

    /// The folder that its paths start from, seen from the root of the working tree. A file for all projects has none,
    /// so it takes each project's root.
    pub fn folder(&self) -> &Path {
        match Path::new(&self.name).parent() {
            Some(folder) if !self.is_shared() => folder,
            _ => Path::new(""),
        }
    }

    fn earlier(&self) -> Option<&ParsedLayer> {
        match &self.acceptance {
            Acceptance::Earlier(version) => Some(version),
            Acceptance::Accepted | Acceptance::Never => None,
        }
    }

    /// Gives the stricter of the current and the accepted version's verdicts.
    pub fn judge(&self, step: &Step, totals: &SpendTotals, context: Context) -> Judgement {
        let spent = totals.within(self.reach);
        let current = self.current.judge(step, spent, context, self.folder());
        let judgement = match &self.acceptance {
            Acceptance::Accepted => current,
            // An agent could have written this file, so it cannot permit anything yet.
            Acceptance::Never => {
                let step = with_implied_categories(self.current.policy(), step);
                Floor::NeverAccepted.apply(&step, current)
            }
            Acceptance::Earlier(accepted) => {
                combine(current, accepted.judge(step, spent, context, self.folder()))
            }
        };
        if self.name.is_empty() {
            return judgement;
        }
        judgement.in_file(&self.name)
    }

    /// The reasons that concern a plan as a whole, such as its length or its total.
    pub fn plan_reasons(&self, plan: &Plan, totals: &SpendTotals) -> Vec<Reason> {
        let spent_before = totals.project.task;
        let mut reasons = self.current.policy().plan_reasons(plan, spent_before);
        if let Some(accepted) = self.earlier() {
            let accepted_reasons = accepted.policy().plan_reasons(plan, spent_before);
            reasons.extend(only_in_accepted(accepted_reasons, &reasons));
        }
        for reason in &mut reasons {
            reason.file = Some(self.name.clone());
        }
        reasons
    }
}

/// Joins the judgements of both versions, without repeating a reason or a limit that they share.
fn combine(current: Judgement, mut accepted: Judgement) -> Judgement {
    accepted.reasons = only_in_accepted(accepted.reasons, &current.reasons);
    accepted
        .limits
        .retain(|limit| current.limits.iter().all(|other| other.text != limit.text));
    current.and(accepted)
}

/// The accepted version's reasons that the current one does not give, marked as such.
fn only_in_accepted(accepted: Vec<Reason>, current: &[Reason]) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for mut reason in accepted {
        let is_shared = current
            .iter()
            .any(|other| other.text == reason.text && other.verdict == reason.verdict);
        if !is_shared {
            reason.text.push_str(", in the accepted version");
            reasons.push(reason);
        }
    }
    reasons
}
