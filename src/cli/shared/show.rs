//! How verdicts, entries and comparisons read on a page.

use anstyle::Style;
use chrono::Local;

use super::{BAD, DIM, GOOD, PLAIN, Page, STRONG, WARN};
use crate::base::{count, excerpt, join};
use crate::records::{AskContext, Entry, Outcome, Stakes, Time};
use crate::rules::Part;
use crate::rules::compare::{Comparison, Direction, Flip};
use crate::rules::policy::{Judgement, LimitToRead, Reason, Tag, Verdict};
use crate::services::owner::RecordsChange;

fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Allowed => GOOD,
        Verdict::NeedsApproval => WARN,
        Verdict::Blocked => BAD,
    }
}

fn outcome_style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Permitted => GOOD,
        Outcome::Refused => BAD,
        _ => WARN,
    }
}

/// The date and the minute in the user's time zone.
pub fn local_time(time: Time) -> String {
    time.with_timezone(&Local)
        .format("%Y-%m-%d %H:%M")
        .to_string()
}

/// A warning for each of the two compared versions that has errors.
pub fn version_errors(comparison: &Comparison) -> Vec<String> {
    let mut warnings = Vec::new();
    for (side, errors) in [
        ("old", comparison.errors.old),
        ("new", comparison.errors.new),
    ] {
        if errors > 0 {
            warnings.push(format!(
                "The {side} version has {}, so it counts by its readable rules and the floor.",
                count(errors, "error")
            ));
        }
    }
    warnings
}

impl Page {
    pub fn verdict(&mut self, verdict: Verdict) -> &mut Self {
        self.put(
            verdict_style(verdict),
            verdict.to_string().replace('_', " "),
        )
    }

    pub fn judgement(&mut self, label: &str, judgement: &Judgement) {
        self.verdict_line(label, judgement);
        self.reasons(&judgement.reasons, &judgement.limits);
    }

    pub fn verdict_line(&mut self, label: &str, judgement: &Judgement) {
        let mode = judgement
            .mode
            .map(|mode| format!(" ({mode})"))
            .unwrap_or_default();
        self.verdict(judgement.verdict)
            .put(PLAIN, mode)
            .line(PLAIN, format!(": {label}"));
    }

    pub fn stakes(&mut self, stakes: &Stakes) {
        for (heading, line) in stakes.headed_lines() {
            let mut text = line.text.lines();
            self.field(&heading.to_lowercase())
                .put(STRONG, text.next().unwrap_or_default());
            if !line.items.is_empty() {
                self.put(PLAIN, format!(": {}", line.items.join(", ")));
            }
            self.gap();
            for more in text {
                self.field("").line(STRONG, more);
            }
        }
        if !stakes.undo.is_empty() {
            self.field("undo").line(PLAIN, &stakes.undo);
        }
        for line in &stakes.diff {
            self.field("").line(PLAIN, line);
        }
    }

    /// The agent's side of the story.
    pub fn context(&mut self, context: &AskContext) {
        for (name, words) in [("agent", &context.reason), ("you said", &context.prompt)] {
            if let Some(words) = words {
                self.field(name).line(PLAIN, format!("\"{words}\""));
            }
        }
        if !context.earlier_calls.is_empty() {
            self.field("before")
                .line(PLAIN, context.earlier_calls.join(" · "));
        }
    }

    /// Starts an indented line with a name in a column of its own.
    pub fn field(&mut self, name: &str) -> &mut Self {
        self.put(DIM, format!("  {name:8} "))
    }

    /// Each part of a call with what it earned, and the way there if that leads through scripts.
    pub fn tags(&mut self, tags: &[Tag], call: &str) {
        for group in Tag::grouped(tags) {
            self.put(DIM, "  from     ")
                .put(PLAIN, excerpt(group.span.of(call)))
                .line(DIM, format!("  → {}", group.facts));
            if let Some(chain) = group.chain {
                self.put(DIM, "  through  ").line(PLAIN, chain);
            }
        }
    }

    pub fn reasons(&mut self, reasons: &[Reason], limits: &[LimitToRead]) {
        for reason in reasons {
            self.put(DIM, format!("  {:8} ", reason.verdict.short()))
                .line(PLAIN, reason);
        }
        for limit in limits.iter().filter(|limit| !limit.is_beside_the_point) {
            self.put(DIM, "  limit    ")
                .line(PLAIN, format!("{} (line {})", limit.text, limit.line));
        }
    }

    /// Adds a ledger entry: its outcome, the reasons and, for a plan, each step.
    pub fn entry(&mut self, entry: &Entry) {
        let by = entry
            .decided_by
            .map(|decider| format!(" by {decider}"))
            .unwrap_or_default();
        self.put(outcome_style(entry.outcome), entry.outcome)
            .put(PLAIN, format!("{by}: {}", entry.label))
            .line(DIM, format!(" (id {})", entry.id));
        if let Some(note) = &entry.note {
            self.put(DIM, "  note     ").line(STRONG, note);
        }
        for news in &entry.news {
            self.put(DIM, "  news     ").line(STRONG, news);
        }
        self.reasons(&entry.reasons, &entry.limits);
        if !entry.is_plan {
            return;
        }
        for (number, step) in (1..).zip(&entry.steps) {
            self.put(DIM, format!("  {number:>2}. "))
                .put(outcome_style(step.outcome), format!("{:10}", step.outcome))
                .line(PLAIN, &step.label);
        }
    }

    pub fn records_change(&mut self, change: &RecordsChange) {
        for decision in &change.decisions {
            self.line(PLAIN, format!("  {}", decision.summary));
        }
        self.line(DIM, format!("  {}", change.explanation()));
    }

    pub fn direction(&mut self, direction: Direction) -> &mut Self {
        let (style, word) = match direction {
            Direction::Looser | Direction::Mixed => (BAD, "looser"),
            Direction::Stricter => (GOOD, "stricter"),
            Direction::Same => (DIM, "to read"),
        };
        self.put(style, format!("{} {word:9}", direction.glyph()))
    }

    /// Adds a verdict that differs between two versions, with an example and the reasons on both sides.
    pub fn flip(&mut self, flip: &Flip) {
        self.direction(flip.direction).line(STRONG, flip);
        let case = match &flip.case {
            Some(case) => format!("case {case}: "),
            None => "example: ".into(),
        };
        self.line(DIM, format!("           {case}{}", flip.example()));
        for (when, reasons) in [("was", &flip.reasons_before), ("now", &flip.reasons)] {
            if !reasons.is_empty() {
                self.line(DIM, format!("           {when}: {}", join(reasons, "; ")));
            }
        }
    }

    /// Adds the changed rules, the verdicts that flip, and a summary.
    pub fn comparison(&mut self, comparison: &Comparison) {
        self.lines(WARN, version_errors(comparison));
        for change in &comparison.rules {
            if let Some(rule) = &change.old {
                self.line(DIM, format!("- {:>3}  {}", rule.line, rule.text));
            }
            if let Some(rule) = &change.new {
                self.line(PLAIN, format!("+ {:>3}  {}", rule.line, rule.text));
            }
        }
        if !comparison.house_rules.is_empty() {
            self.line(DIM, Part::House.path());
        }
        for change in &comparison.house_rules {
            self.line(
                PLAIN,
                format!("{} {:>3}  {}", change.sign(), change.line, change.text),
            );
        }
        if !comparison.rules.is_empty() || !comparison.house_rules.is_empty() {
            self.gap();
        }
        for flip in &comparison.flips {
            self.flip(flip);
        }
        for item in &comparison.to_read {
            self.direction(item.direction).line(PLAIN, &item.text);
        }
        let style = if comparison.direction.loosens() {
            BAD
        } else {
            GOOD
        };
        let old = comparison.fingerprints.old.short();
        let new = comparison.fingerprints.new.short();
        self.put(style, comparison.summary())
            .put(DIM, format!(" · rules {old} → {new}"));
        if let Some(house) = comparison
            .house_fingerprints
            .filter(|house| house.old != house.new)
        {
            self.put(
                DIM,
                format!(
                    " · house rules {} → {}",
                    house.old.short(),
                    house.new.short()
                ),
            );
        }
        self.gap();
    }
}
