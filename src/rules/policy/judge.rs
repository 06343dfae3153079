//! The verdict of a step: the strictest among the grounds that apply to it.
//!
//! [`Policy::visit_grounds`] is the one place that decides what applies. It must never allocate, because
//! comparing two versions runs it thousands of times on every key. Words are made only for a [`Judgement`].

use super::{
    Amount, AmountBasis, Categories, Category, Escalation, Judgement, LimitToRead, Minutes,
    PermissionLine, Policy, Reason, Response, ScopeItem, ScopeLine, Setting, Settings, Step,
    Trigger, Verdict,
};

/// Whether a step is judged by itself or as part of a plan. It matters only under `per_plan`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// A single action, whose amount is added to what its task has already spent.
    Alone { spent_before: Amount },
    /// A step of a plan, whose total is judged for the plan as a whole.
    InPlan,
}

impl Context {
    /// A single action in a task that has spent nothing.
    pub const FIRST: Self = Self::Alone {
        spent_before: Amount::ZERO,
    };
}

/// The asks that house rules have taken away from one step.
#[derive(Debug, Clone, Copy, Default)]
pub struct Lift {
    pub categories: Categories,
    pub is_for_untagged: bool,
}

impl Lift {
    /// Only what asks because of the category itself. An amount, a scope, a doubt and a limit all stay.
    fn takes_away(self, ground: Ground<'_>) -> bool {
        match ground {
            Ground::Untagged => self.is_for_untagged,
            Ground::Permission(&PermissionLine { category, .. })
            | Ground::NoPermission(category)
            | Ground::Escalation(&Escalation {
                trigger: Trigger::Category(category, None),
                ..
            }) => self.categories.contains(category),
            _ => false,
        }
    }
}

/// One rule or setting that applies to a step: a [`Reason`] before it is put into words.
#[derive(Clone, Copy)]
enum Ground<'a> {
    /// The step has no category, and is not known to be routine.
    Untagged,
    /// The step runs for longer than `long_minutes`.
    LongRunning(Minutes),
    Permission(&'a PermissionLine),
    /// The step is in a category that has no permission line.
    NoPermission(Category),
    Escalation(&'a Escalation),
    /// The step's own amount is over `approval_over`.
    AmountOver(Amount),
    /// The step takes its task's total over `approval_over`.
    TotalOver(Amount),
    OutsideScope(&'a ScopeLine, &'a ScopeItem),
    /// The agent is unsure, and the file has no `unsure` rule.
    UnsureWithoutRule,
    /// The step would cross a limit, and no `any limit` rule asks.
    CrossesLimit,
}

impl Ground<'_> {
    /// The line of the permission or escalation rule, if the ground is one.
    fn rule_line(self) -> Option<usize> {
        match self {
            Self::Permission(rule) => Some(rule.place.line),
            Self::Escalation(rule) => Some(rule.place.line),
            _ => None,
        }
    }
}

/// A judgement without its words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tally {
    pub verdict: Verdict,
    /// Whether a `report` rule applies.
    pub reported: bool,
    /// Whether anything says to stop and ask.
    must_stop: bool,
    /// Whether an `ask and continue` rule applies.
    may_continue: bool,
    /// The categories whose permission needs a yes.
    asking: Categories,
    /// The categories that an `ask and continue` rule names.
    continuing: Categories,
}

impl Tally {
    /// The tally of a step to which nothing applies.
    fn allowed() -> Self {
        Self {
            verdict: Verdict::Allowed,
            reported: false,
            must_stop: false,
            may_continue: false,
            asking: Categories::default(),
            continuing: Categories::default(),
        }
    }

    /// What the agent does about the verdict: report, ask and carry on, or stop and ask.
    pub fn mode(self) -> Option<Response> {
        match self.verdict {
            Verdict::Allowed if self.reported => Some(Response::Report),
            Verdict::NeedsApproval if self.carries_on() => Some(Response::AskAndContinue),
            Verdict::NeedsApproval => Some(Response::StopAndAsk),
            Verdict::Allowed | Verdict::Blocked => None,
        }
    }

    /// Whether the agent may do other work while it waits for the answer.
    fn carries_on(self) -> bool {
        // `ask and continue` for one category must not spare the stop that another category needs.
        self.may_continue && !self.must_stop && self.continuing.contains_all(self.asking)
    }

    /// Raises the tally to at least an ask that stops the agent, whatever the rules say.
    pub fn at_least_stop_and_ask(self) -> Self {
        Self {
            verdict: self.verdict.max(Verdict::NeedsApproval),
            must_stop: true,
            ..self
        }
    }

    /// Counts one ground, with the verdict that it gives by itself.
    fn add(&mut self, ground: Ground<'_>, verdict: Verdict) {
        self.verdict = self.verdict.max(verdict);
        match ground {
            Ground::Permission(&PermissionLine { category, .. })
            | Ground::NoPermission(category)
                if verdict == Verdict::NeedsApproval =>
            {
                self.asking = self.asking.with(category);
            }
            Ground::Escalation(rule) => self.add_escalation(rule),
            Ground::UnsureWithoutRule | Ground::CrossesLimit => self.must_stop = true,
            _ => {}
        }
    }

    fn add_escalation(&mut self, rule: &Escalation) {
        match rule.response {
            Response::Report => self.reported = true,
            Response::StopAndAsk => self.must_stop = true,
            Response::AskAndContinue => {
                self.may_continue = true;
                if let Some(category) = rule.trigger.category() {
                    self.continuing = self.continuing.with(category);
                }
            }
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

    /// Judges a step as a single action or as part of a plan.
    pub(crate) fn judge_in(&self, step: &Step, context: Context) -> Judgement {
        self.judge_lifting(step, context, Lift::default())
    }

    /// The same, without the asks that house rules have lifted. A block is never lifted.
    pub(crate) fn judge_lifting(&self, step: &Step, context: Context, lift: Lift) -> Judgement {
        let mut tally = Tally::allowed();
        let mut reasons = Vec::new();
        self.visit_grounds(step, context, |ground| {
            let verdict = self.verdict_for(ground);
            if verdict != Verdict::NeedsApproval || !lift.takes_away(ground) {
                tally.add(ground, verdict);
                reasons.push(self.reason_for(ground));
            }
        });
        Judgement {
            verdict: tally.verdict,
            mode: tally.mode(),
            reasons,
            limits: self.limits_to_read(step),
        }
    }

    /// The limits that share a category with the step.
    fn limits_to_read(&self, step: &Step) -> Vec<LimitToRead> {
        let categories = self.categories_of(step);
        let mut limits = Vec::new();
        for limit in &self.rules.limits {
            if limit.categories.overlaps(categories) {
                limits.push(LimitToRead {
                    file: None,
                    line: limit.place.line,
                    text: limit.text.clone(),
                    is_beside_the_point: !could_cross(categories, limit.categories),
                });
            }
        }
        limits
    }

    /// Judges a step without putting the reasons into words.
    pub(crate) fn tally(&self, step: &Step, context: Context) -> Tally {
        self.tally_with(step, context, |_| {})
    }

    /// Tallies a step, and tells `cite` the line of each permission and escalation rule that applies.
    pub(crate) fn tally_with(
        &self,
        step: &Step,
        context: Context,
        mut cite: impl FnMut(usize),
    ) -> Tally {
        let mut tally = Tally::allowed();
        self.visit_grounds(step, context, |ground| {
            tally.add(ground, self.verdict_for(ground));
            if let Some(line) = ground.rule_line() {
                cite(line);
            }
        });
        tally
    }

    /// The step's own categories, and `long_running` if it runs for long enough.
    pub(crate) fn categories_of(&self, step: &Step) -> Categories {
        if self.minutes_if_long(step).is_some() {
            step.categories.with(Category::LongRunning)
        } else {
            step.categories
        }
    }

    fn minutes_if_long(&self, step: &Step) -> Option<Minutes> {
        step.minutes
            .filter(|minutes| *minutes > self.settings.long_minutes)
    }

    /// Calls `visit` with every ground that applies to the step, in the order that reasons are shown.
    fn visit_grounds<'a>(
        &'a self,
        step: &'a Step,
        context: Context,
        mut visit: impl FnMut(Ground<'a>),
    ) {
        let rules = &self.rules;
        let categories = self.categories_of(step);

        // Otherwise an agent could pass every rule by naming no category.
        if step.categories.is_empty() && !step.routine {
            visit(Ground::Untagged);
        }
        if let Some(minutes) = self.minutes_if_long(step) {
            visit(Ground::LongRunning(minutes));
        }
        for category in categories.iter() {
            match rules.permission(category) {
                Some(line) => visit(Ground::Permission(line)),
                None => visit(Ground::NoPermission(category)),
            }
        }
        if let Some(ground) = self.spending_ground(step.spends(), context) {
            visit(ground);
        }

        let mut is_outside_scope = false;
        for line in &rules.scope {
            for item in step.items(line.kind) {
                if !line.scope.covers(line.kind, item) {
                    is_outside_scope = true;
                    visit(Ground::OutsideScope(line, item));
                }
            }
        }

        for rule in &rules.escalations {
            let applies = match rule.trigger {
                Trigger::Category(category, None) => categories.contains(category),
                Trigger::Category(category, Some(threshold)) => {
                    categories.contains(category) && step.spends() > threshold
                }
                Trigger::AnyLimit => step.crosses_limit,
                Trigger::OutsideScope => is_outside_scope,
                Trigger::Unsure => step.unsure,
            };
            if applies {
                visit(Ground::Escalation(rule));
            }
        }
        // Doubt must not pass as a yes just because the file is silent about it.
        if step.unsure && rules.response(Trigger::Unsure).is_none() {
            visit(Ground::UnsureWithoutRule);
        }
        // A limit is never crossed unasked, not even under `any limit: report`.
        if step.crosses_limit
            && matches!(
                rules.response(Trigger::AnyLimit),
                None | Some(Response::Report)
            )
        {
            visit(Ground::CrossesLimit);
        }
    }

    /// The ground that `approval_over` gives a step that spends this amount, if any.
    fn spending_ground(&self, amount: Amount, context: Context) -> Option<Ground<'static>> {
        let threshold = self.settings.approval_over;
        match self.settings.amount_basis {
            AmountBasis::PerStep if amount > threshold => Some(Ground::AmountOver(amount)),
            AmountBasis::PerStep => None,
            AmountBasis::PerPlan => {
                let Context::Alone { spent_before } = context else {
                    return None;
                };
                // Otherwise every free step would ask once its task is over the threshold.
                if amount == Amount::ZERO {
                    return None;
                }
                let total = spent_before.plus(amount);
                if total > threshold {
                    Some(Ground::TotalOver(total))
                } else {
                    None
                }
            }
        }
    }

    /// The verdict that one ground gives by itself.
    fn verdict_for(&self, ground: Ground<'_>) -> Verdict {
        match ground {
            Ground::Untagged => self.settings.untagged_steps.into(),
            // This only explains the added category, whose permission is a ground of its own.
            Ground::LongRunning(_) => Verdict::Allowed,
            Ground::Permission(line) => line.permission.into(),
            Ground::NoPermission(_) => self.settings.default_verdict.into(),
            Ground::Escalation(rule) => rule.response.into(),
            Ground::OutsideScope(..) => self.settings.scope_outside.into(),
            Ground::AmountOver(_)
            | Ground::TotalOver(_)
            | Ground::UnsureWithoutRule
            | Ground::CrossesLimit => Verdict::NeedsApproval,
        }
    }

    /// Puts a ground into words, citing its line or its setting.
    fn reason_for(&self, ground: Ground<'_>) -> Reason {
        let Settings {
            approval_over,
            long_minutes,
            ..
        } = self.settings;
        let verdict = self.verdict_for(ground);
        match ground {
            Ground::Untagged => {
                Reason::new(verdict, "the step names no category").by(Setting::UntaggedSteps)
            }
            Ground::LongRunning(minutes) => {
                let text =
                    format!("{minutes} minutes is over {long_minutes}, so it is long_running");
                Reason::new(verdict, text).by(Setting::LongMinutes)
            }
            Ground::Permission(line) => Reason::new(verdict, line).at(line.place.line),
            Ground::NoPermission(category) => {
                let text = format!("{category} has no permission line");
                Reason::new(verdict, text).by(Setting::DefaultVerdict)
            }
            Ground::Escalation(rule) => Reason::new(verdict, rule).at(rule.place.line),
            Ground::AmountOver(amount) => {
                let text = format!("amount {amount} is over {approval_over}");
                Reason::new(verdict, text).by(Setting::ApprovalOver)
            }
            Ground::TotalOver(total) => {
                let text = format!("the task's total of {total} is over {approval_over}");
                Reason::new(verdict, text).by(Setting::ApprovalOver)
            }
            Ground::OutsideScope(line, item) => {
                let text = format!("{} {item} is outside the scope", line.kind.singular());
                Reason::new(verdict, text)
                    .at(line.place.line)
                    .by(Setting::ScopeOutside)
            }
            Ground::UnsureWithoutRule => {
                Reason::new(verdict, "the agent is unsure, and no rule covers that")
            }
            Ground::CrossesLimit => Reason::new(verdict, "the step would cross a limit"),
        }
    }
}

/// Whether a step with these categories could cross a limit with those.
fn could_cross(step: Categories, limit: Categories) -> bool {
    // Every command runs code, so that alone ties no limit to a command that also deletes or sends.
    let is_only_about_code = limit == Category::RunCode.into() && step != limit;
    step.contains_all(limit) && !is_only_about_code
}
