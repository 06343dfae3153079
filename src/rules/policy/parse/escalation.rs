//! Lines of the Escalation section: `- spend over 50: stop and ask`.

use super::token::is_blank;
use super::{Parser, Syntax, Token};
use crate::base::{Code, Fix, Keyword, Safety, excerpt, fold, nearest};
use crate::rules::policy::{Amount, Category, Escalation, Response, Section, Trigger};

/// The word between a category and its amount.
const OVER: &str = "over";

/// The triggers that are not categories, by name. They take no amount.
const SPECIAL_TRIGGERS: &[(&str, Trigger)] = &[
    ("any limit", Trigger::AnyLimit),
    ("outside scope", Trigger::OutsideScope),
    ("unsure", Trigger::Unsure),
];

impl Parser<'_> {
    pub(super) fn read_escalation(&mut self, line: Token<'_>, body: Token<'_>) {
        let Some((left, right)) = body.split_once(':') else {
            self.mark(body, Syntax::Prose);
            self.reject_malformed_line(line, Section::Escalation);
            return;
        };
        let response = Response::read(&right.word());
        // Repairing a rule with any other response could turn a stop into something less.
        let safety = match response.or_else(|| Response::guess(&right.word())) {
            Some(Response::StopAndAsk) => Safety::Safe,
            _ => Safety::Suggestion,
        };
        let trigger = self.read_trigger(left, safety);
        let Some(response) = response else {
            self.reject_unknown_word::<Response>(Code::UnknownAction, right, safety);
            return;
        };
        self.mark(right, Syntax::Verdict(response.into()));
        if let Some(trigger) = trigger {
            let rule = Escalation {
                place: self.line,
                trigger,
                response,
            };
            self.parsed.rules.escalations.push(rule);
            self.check_spelling(line, &format!("- {rule}"));
        }
    }

    /// Reads the left side of a rule, or rejects it with a fix of the given safety.
    fn read_trigger(&mut self, text: Token<'_>, safety: Safety) -> Option<Trigger> {
        match split_at_over(text) {
            Some((name, amount)) => self.read_trigger_with_amount(name, amount, safety),
            None => self.read_plain_trigger(text, safety),
        }
    }

    fn read_plain_trigger(&mut self, name: Token<'_>, safety: Safety) -> Option<Trigger> {
        let Some(trigger) = trigger_named(&name.word()) else {
            let special_names = SPECIAL_TRIGGERS.iter().map(|(name, _)| *name);
            self.reject_trigger(name, Category::names().chain(special_names), safety);
            return None;
        };
        self.mark(name, Syntax::Category);
        Some(trigger)
    }

    fn read_trigger_with_amount(
        &mut self,
        name: Token<'_>,
        amount: Token<'_>,
        safety: Safety,
    ) -> Option<Trigger> {
        let Some(category) = Category::read(&name.word()) else {
            self.reject_trigger(name, Category::names(), safety);
            return None;
        };
        self.mark(name, Syntax::Category);
        self.mark(amount, Syntax::Amount);
        let without_emphasis = amount.trim_by(|c| c == '*' || c == '`');
        match Amount::read_written(&without_emphasis.plain()) {
            Ok(threshold) => Some(Trigger::Category(category, Some(threshold))),
            Err(error) => {
                self.reject(Code::BadAmount, amount, error, None);
                None
            }
        }
    }

    /// Rejects an unknown trigger, and offers the nearest of the names that could stand there.
    fn reject_trigger(
        &mut self,
        name: Token<'_>,
        candidates: impl Iterator<Item = &'static str>,
        safety: Safety,
    ) {
        let word = name.word();
        let guess = nearest(&word, candidates.map(|candidate| (candidate, candidate)));
        let advice = match guess {
            Some(guess) => format!("did you mean `{guess}`?"),
            None => "use a category, `<category> over <amount>`, `any limit`, `outside scope` or `unsure`".into(),
        };
        let message = format!("unknown trigger `{}`: {advice}", excerpt(&word));
        let fix = guess.map(|guess| Fix::replace(name.span(), guess, safety));
        self.reject(Code::UnknownTrigger, name, message, fix);
    }
}

/// The trigger that a category or a special name stands for.
fn trigger_named(word: &str) -> Option<Trigger> {
    if let Some(category) = Category::read(word) {
        return Some(Trigger::Category(category, None));
    }
    let folded = fold(word);
    let (_, trigger) = SPECIAL_TRIGGERS.iter().find(|(name, _)| *name == folded)?;
    Some(*trigger)
}

/// Splits `spend over 50` into the name and the amount.
fn split_at_over(text: Token<'_>) -> Option<(Token<'_>, Token<'_>)> {
    // Lowercasing only ASCII keeps every offset valid in the original.
    let lowercase = text.text.to_ascii_lowercase();
    for (offset, _) in lowercase.match_indices(OVER) {
        // The `over` inside a word such as `recover` separates nothing.
        let before = lowercase.get(..offset)?;
        if before.ends_with(is_blank) {
            let (name, _) = text.split_at(offset);
            let (_, amount) = text.split_at(offset + OVER.len());
            return Some((name, amount));
        }
    }
    None
}
