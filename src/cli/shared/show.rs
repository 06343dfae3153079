//! How verdicts, entries and comparisons read on a page.

use anstyle::Style;

use super::{BAD, DIM, GOOD, PLAIN, Page, STRONG, WARN};
use crate::base::{count, join};
use crate::records::{Entry, Outcome};
use crate::rules::compare::{Comparison, Direction, Flip};
use crate::rules::policy::{Judgement, LimitToRead, Reason, Verdict};

fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Allowed => GOOD,
        Verdict::NeedsApproval => WARN,
        Verdict::Blocked => BAD,
    }
}

impl Page {
    pub fn verdict(&mut self, verdict: Verdict) -> &mut Self {
        self.put(style_of(verdict), verdict.to_string().replace('_', " "))
    }

    pub fn judgement(&mut self, label: &str, judgement: &Judgement) {
        let mode = judgement
            .mode
            .map(|mode| format!(" ({mode})"))
            .unwrap_or_default();
        self.verdict(judgement.verdict)
            .put(PLAIN, mode)
            .line(PLAIN, format!(": {label}"));
        self.reasons(&judgement.reasons, &judgement.limits);
    }

    pub fn reasons(&mut self, reasons: &[Reason], limits: &[LimitToRead]) {
        for reason in reasons {
            self.put(DIM, format!("  {:8} ", reason.verdict.short()))
                .line(PLAIN, reason);
        }
        for limit in limits {
            self.put(DIM, "  limit    ")
                .line(PLAIN, format!("{} (line {})", limit.text, limit.line));
        }
    }

    pub fn entry(&mut self, entry: &Entry) {
        let style = |outcome| match outcome {
            Outcome::Permitted => GOOD,
            Outcome::Refused => BAD,
            _ => WARN,
        };
        let by = entry
            .decided_by
            .map(|decider| format!(" by {decider}"))
            .unwrap_or_default();
        self.put(style(entry.outcome), entry.outcome)
            .put(PLAIN, format!("{by}: {}", entry.label))
            .line(DIM, format!(" (id {})", entry.id));
        if let Some(note) = &entry.note {
            self.put(DIM, "  note     ").line(STRONG, note);
        }
        self.reasons(&entry.reasons, &entry.limits);
        for (number, step) in (1..).zip(&entry.steps).filter(|_| entry.is_plan) {
            self.put(DIM, format!("  {number:>2}. "))
                .put(style(step.outcome), format!("{:10}", step.outcome))
                .line(PLAIN, &step.label);
        }
    }

    pub fn direction(&mut self, direction: Direction) -> &mut Self {
        let (style, word) = match direction {
            Direction::Looser | Direction::Mixed => (BAD, "looser"),
            Direction::Stricter => (GOOD, "stricter"),
            Direction::Same => (DIM, "to read"),
        };
        self.put(style, format!("{} {word:9}", direction.glyph()))
    }

    pub fn flip(&mut self, flip: &Flip) {
        self.direction(flip.direction).line(STRONG, flip);
        let case = flip
            .case
            .as_ref()
            .map(|case| format!("case {case}: "))
            .unwrap_or_else(|| "example: ".into());
        self.line(
            DIM,
            format!("           {case}{}", flip.step.step.describe()),
        );
        for (when, reasons) in [("was", &flip.reasons_before), ("now", &flip.reasons)] {
            if !reasons.is_empty() {
                self.line(DIM, format!("           {when}: {}", join(reasons, "; ")));
            }
        }
    }

    pub fn comparison(&mut self, comparison: &Comparison) {
        for (side, errors) in [
            ("old", comparison.errors.old),
            ("new", comparison.errors.new),
        ]
        .into_iter()
        .filter(|(_, n)| *n > 0)
        {
            self.line(
                WARN,
                format!(
                    "The {side} version has {}, so it counts by its readable rules and the floor.",
                    count(errors, "error")
                ),
            );
        }
        for change in &comparison.rules {
            for (style, sign, rule) in [(DIM, '-', &change.old), (PLAIN, '+', &change.new)] {
                rule.iter().for_each(|rule| {
                    self.line(style, format!("{sign} {:>3}  {}", rule.line, rule.text))
                });
            }
        }
        if !comparison.rules.is_empty() {
            self.gap();
        }
        comparison.flips.iter().for_each(|flip| self.flip(flip));
        comparison
            .to_read
            .iter()
            .for_each(|item| self.direction(item.direction).line(PLAIN, &item.text));
        let style = if comparison.direction.loosens() {
            BAD
        } else {
            GOOD
        };
        let (old, new) = (
            comparison.fingerprints.old.short(),
            comparison.fingerprints.new.short(),
        );
        self.put(style, comparison.summary())
            .line(DIM, format!(" · rules {old} → {new}"));
    }
}
