//! The verdict of a step: the worst of the rows that apply to it.
//!
//! [`Policy::rows`] is the one place that decides. It allocates nothing, because comparing two
//! versions runs it thousands of times on every key; the words are made only for a [`Judgement`].

use super::{
    Amount, AmountBasis, Categories, Category, Escalation, Judgement, LimitToRead, Minutes,
    PermissionLine, Policy, Reason, Response, ScopeItem, ScopeLine, Setting, Step, Trigger,
    Verdict,
};

/// Under `per_plan`, a single action carries the task's total, and a plan's steps leave it to the plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Alone { spent_before: Amount },
    InPlan,
}

impl Context {
    pub const FIRST: Self = Self::Alone {
        spent_before: Amount::ZERO,
    };
}

#[derive(Clone, Copy)]
enum Row<'a> {
    Untagged,
    Long(Minutes),
    Permission(&'a PermissionLine),
    NoPermission(Category),
    Escalation(&'a Escalation),
    AmountOver(Amount),
    TotalOver(Amount),
    Outside(&'a ScopeLine, &'a ScopeItem),
    UnsureWithoutRule,
    CrossesLimit,
}

/// A judgement without its words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tally {
    pub verdict: Verdict,
    pub reported: bool,
    stops: bool,
    continues: bool,
    asking: Categories,
    continuing: Categories,
}

impl Tally {
    pub fn mode(self) -> Option<Response> {
        let carries_on = self.continues && !self.stops && self.continuing.contains_all(self.asking);
        match self.verdict {
            Verdict::Allowed => self.reported.then_some(Response::Report),
            Verdict::NeedsApproval if carries_on => Some(Response::AskAndContinue),
            Verdict::NeedsApproval => Some(Response::StopAndAsk),
            Verdict::Blocked => None,
        }
    }

    /// With an ask that stops the agent, whatever the rules say.
    pub fn floored(self) -> Self {
        Self {
            verdict: self.verdict.max(Verdict::NeedsApproval),
            stops: true,
            ..self
        }
    }
}

impl Policy {
    /// Judges a single step by these rules as written.
    ///
    /// Lines that could not be read play no part. Before acting on an allowed step, see that [`crate::lint()`] finds no
    /// errors in the text.
    pub fn judge(&self, step: &Step) -> Judgement {
        self.judge_in(step, Context::FIRST)
    }

    pub(crate) fn judge_in(&self, step: &Step, context: Context) -> Judgement {
        let tally = self.tally(step, context);
        let mut reasons = Vec::new();
        self.rows(step, context, |row| reasons.push(self.reason(row)));
        let categories = self.categories_of(step);
        let limits = self
            .rules
            .limits
            .iter()
            .filter(|limit| limit.categories.overlaps(categories));
        let limits = limits.map(|limit| LimitToRead {
            file: None,
            line: limit.place.line,
            text: limit.text.clone(),
        });
        Judgement {
            verdict: tally.verdict,
            mode: tally.mode(),
            reasons,
            limits: limits.collect(),
        }
    }

    pub(crate) fn tally(&self, step: &Step, context: Context) -> Tally {
        self.tally_with(step, context, |_| {})
    }

    /// Also tells `cite` the line of each permission and escalation rule that applies.
    pub(crate) fn tally_with(
        &self,
        step: &Step,
        context: Context,
        mut cite: impl FnMut(usize),
    ) -> Tally {
        let none = Categories::default();
        let mut tally = Tally {
            verdict: Verdict::Allowed,
            reported: false,
            stops: false,
            continues: false,
            asking: none,
            continuing: none,
        };
        self.rows(step, context, |row| {
            let verdict = self.verdict_of(row);
            tally.verdict = tally.verdict.max(verdict);
            if let Row::Permission(PermissionLine { place, .. })
            | Row::Escalation(Escalation { place, .. }) = row
            {
                cite(place.line);
            }
            match row {
                Row::Permission(&PermissionLine { category, .. }) | Row::NoPermission(category)
                    if verdict == Verdict::NeedsApproval =>
                {
                    tally.asking = tally.asking.with(category);
                }
                Row::Escalation(rule) => match rule.response {
                    Response::Report => tally.reported = true,
                    Response::StopAndAsk => tally.stops = true,
                    Response::AskAndContinue => {
                        tally.continues = true;
                        tally.continuing = rule
                            .trigger
                            .category()
                            .into_iter()
                            .fold(tally.continuing, Categories::with);
                    }
                },
                Row::UnsureWithoutRule | Row::CrossesLimit => tally.stops = true,
                _ => {}
            }
        });
        tally
    }

    /// The step's own categories, and `long_running` if its minutes earn it.
    pub(crate) fn categories_of(&self, step: &Step) -> Categories {
        if self.long_minutes_of(step).is_some() {
            step.categories.with(Category::LongRunning)
        } else {
            step.categories
        }
    }

    fn long_minutes_of(&self, step: &Step) -> Option<Minutes> {
        step.minutes
            .filter(|minutes| *minutes > self.settings.long_minutes)
    }

    fn rows<'a>(&'a self, step: &'a Step, context: Context, mut row: impl FnMut(Row<'a>)) {
        let Self { rules, settings } = self;
        let (categories, amount) = (self.categories_of(step), step.spends());

        if step.categories.is_empty() && !step.routine {
            row(Row::Untagged);
        }
        if let Some(minutes) = self.long_minutes_of(step) {
            row(Row::Long(minutes));
        }
        for category in categories.iter() {
            row(rules
                .permission(category)
                .map_or(Row::NoPermission(category), Row::Permission));
        }

        match (settings.amount_basis, context) {
            (AmountBasis::PerStep, _) if amount > settings.approval_over => {
                row(Row::AmountOver(amount))
            }
            (AmountBasis::PerPlan, Context::Alone { spent_before }) if amount > Amount::ZERO => {
                let total = spent_before.plus(amount);
                if total > settings.approval_over {
                    row(Row::TotalOver(total));
                }
            }
            _ => {}
        }

        let mut outside = false;
        for line in &rules.scope {
            for item in step
                .items(line.kind)
                .iter()
                .filter(|item| !line.scope.covers(line.kind, item))
            {
                outside = true;
                row(Row::Outside(line, item));
            }
        }

        for rule in &rules.escalations {
            let applies = match rule.trigger {
                Trigger::Category(category, over) => {
                    categories.contains(category) && over.is_none_or(|over| amount > over)
                }
                Trigger::AnyLimit => step.crosses_limit,
                Trigger::OutsideScope => outside,
                Trigger::Unsure => step.unsure,
            };
            if applies {
                row(Row::Escalation(rule));
            }
        }
        if step.unsure && rules.response(Trigger::Unsure).is_none() {
            row(Row::UnsureWithoutRule);
        }
        if step.crosses_limit && rules.response(Trigger::AnyLimit) <= Some(Response::Report) {
            row(Row::CrossesLimit);
        }
    }

    fn verdict_of(&self, row: Row<'_>) -> Verdict {
        match row {
            Row::Untagged => self.settings.untagged_steps.into(),
            Row::Long(_) => Verdict::Allowed,
            Row::Permission(line) => line.permission.into(),
            Row::NoPermission(_) => self.settings.default_verdict.into(),
            Row::Escalation(rule) => rule.response.into(),
            Row::Outside(..) => self.settings.scope_outside.into(),
            Row::AmountOver(_) | Row::TotalOver(_) | Row::UnsureWithoutRule | Row::CrossesLimit => {
                Verdict::NeedsApproval
            }
        }
    }

    fn reason(&self, row: Row<'_>) -> Reason {
        let settings = &self.settings;
        let reason = |text: String| Reason::new(self.verdict_of(row), text);
        match row {
            Row::Untagged => reason("the step names no category".into()).by(Setting::UntaggedSteps),
            Row::Long(minutes) => reason(format!(
                "{minutes} minutes is over {}, so it is long_running",
                settings.long_minutes
            ))
            .by(Setting::LongMinutes),
            Row::Permission(line) => reason(line.to_string()).at(line.place.line),
            Row::NoPermission(category) => {
                reason(format!("{category} has no permission line")).by(Setting::DefaultVerdict)
            }
            Row::Escalation(rule) => reason(rule.to_string()).at(rule.place.line),
            Row::AmountOver(amount) => reason(format!(
                "amount {amount} is over {}",
                settings.approval_over
            ))
            .by(Setting::ApprovalOver),
            Row::TotalOver(total) => reason(format!(
                "the task's total of {total} is over {}",
                settings.approval_over
            ))
            .by(Setting::ApprovalOver),
            Row::Outside(line, item) => reason(format!(
                "{} {item} is outside the scope",
                line.kind.singular()
            ))
            .at(line.place.line)
            .by(Setting::ScopeOutside),
            Row::UnsureWithoutRule => reason("the agent is unsure, and no rule covers that".into()),
            Row::CrossesLimit => reason("the step would cross a limit".into()),
        }
    }
}
