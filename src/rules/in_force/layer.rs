//! One file that applies: tighter at once, looser only once accepted.

use chrono::NaiveDate;

use super::{Floor, ParsedLayer, SpendTotals};
use crate::rules::Sources;
use crate::rules::policy::{Context, Judgement, Plan, Reason, Step};

/// Whose spending a layer's limits count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Project,
    Everywhere,
}

#[derive(Debug, Clone)]
pub struct Layer {
    /// How reasons name the file.
    pub name: String,
    pub reach: Reach,
    /// The file on disk, or the accepted one if that is missing.
    current: ParsedLayer,
    acceptance: Acceptance,
}

#[derive(Debug, Clone)]
enum Acceptance {
    Accepted,
    Never,
    /// The disk has changed since this was accepted.
    Earlier(Box<ParsedLayer>),
}

impl Layer {
    /// None if nothing applies: no file, or some other document that was never accepted.
    pub fn new(
        name: String,
        reach: Reach,
        disk: Option<&Sources>,
        accepted: Option<&Sources>,
        today: NaiveDate,
    ) -> Option<Self> {
        let current = ParsedLayer::new(disk.or(accepted)?, today);
        let acceptance = match (disk, accepted) {
            (Some(disk), Some(accepted)) if disk != accepted => {
                Acceptance::Earlier(ParsedLayer::new(accepted, today).into())
            }
            (_, Some(_)) => Acceptance::Accepted,
            (_, None) if !current.linted.is_rules_file && reach == Reach::Project => return None,
            (_, None) => Acceptance::Never,
        };
        Some(Self {
            name,
            reach,
            current,
            acceptance,
        })
    }

    pub fn readings(&self) -> impl Iterator<Item = &ParsedLayer> {
        [&self.current].into_iter().chain(self.earlier())
    }

    pub fn is_shared(&self) -> bool {
        self.reach == Reach::Everywhere
    }

    fn earlier(&self) -> Option<&ParsedLayer> {
        if let Acceptance::Earlier(reading) = &self.acceptance {
            Some(reading)
        } else {
            None
        }
    }

    pub fn judge(&self, step: &Step, standing: &SpendTotals, context: Context) -> Judgement {
        let spent = standing.within(self.reach);
        let current = self.current.judge(step, spent, context);
        let judgement = match &self.acceptance {
            Acceptance::Accepted => current,
            Acceptance::Never => {
                let categories = self.current.policy().categories_of(step);
                Floor::NeverAccepted.apply(
                    &Step {
                        categories,
                        ..step.clone()
                    },
                    current,
                )
            }
            Acceptance::Earlier(earlier) => {
                let mut earlier = earlier.judge(step, spent, context);
                earlier.reasons = only_earlier(earlier.reasons, &current.reasons);
                earlier
                    .limits
                    .retain(|limit| current.limits.iter().all(|other| other.text != limit.text));
                current.and(earlier)
            }
        };
        judgement.in_file(&self.name)
    }

    pub fn plan_reasons(&self, plan: &Plan, standing: &SpendTotals) -> Vec<Reason> {
        let of = |reading: &ParsedLayer| reading.policy().plan_reasons(plan, standing.project.task);
        let mut reasons = of(&self.current);
        reasons.extend(only_earlier(
            self.earlier().map(of).unwrap_or_default(),
            &reasons,
        ));
        reasons
            .into_iter()
            .map(|reason| Reason {
                file: Some(self.name.clone()),
                ..reason
            })
            .collect()
    }
}

/// The accepted version's reasons that the disk does not give too, marked as such.
fn only_earlier(earlier: Vec<Reason>, current: &[Reason]) -> Vec<Reason> {
    let is_new = |reason: &Reason| {
        current
            .iter()
            .all(|other| (&other.text, other.verdict) != (&reason.text, reason.verdict))
    };
    let marked = |reason: Reason| Reason {
        text: format!("{}, in the accepted version", reason.text),
        ..reason
    };
    earlier.into_iter().filter(is_new).map(marked).collect()
}
