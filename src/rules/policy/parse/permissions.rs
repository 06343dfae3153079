//! Permission and escalation lines: a fixed word on each side of a colon.

use super::{Parser, Syntax, Token};
use crate::base::{Code, Fix, Keyword, Safety, excerpt, fold, nearest, one_of};
use crate::rules::policy::{
    Amount, Category, Escalation, Permission, PermissionLine, Response, Section, Trigger, Verdict,
};

const SPECIAL_TRIGGERS: [(&str, Trigger); 3] = [
    ("any limit", Trigger::AnyLimit),
    ("outside scope", Trigger::OutsideScope),
    ("unsure", Trigger::Unsure),
];

impl Parser<'_> {
    pub(super) fn permission(&mut self, line: Token<'_>, body: Token<'_>) {
        let Some((left, right)) = body.split_once(':') else {
            self.mark(body, Syntax::Prose);
            self.attempted(body.word().split(' ').next().and_then(Category::read));
            return self.misshapen(line, Section::Permissions);
        };
        let (category, permission) = (
            Category::read(&left.word()),
            Permission::read(&right.word()),
        );
        if let Some((category, permission)) = category.zip(permission) {
            self.mark(left, Syntax::Category);
            self.mark(right, Syntax::Verdict(permission.into()));
            let rule = PermissionLine {
                place: self.line,
                category,
                permission,
            };
            self.out.rules.permissions.push(rule);
            return self.respell(line, &format!("- {rule}"));
        }

        let meant_category = category.or_else(|| Category::guess(&left.word()));
        let meant = permission.or_else(|| Permission::guess(&right.word()));
        let safety = safe_if(meant.is_some_and(|meant| {
            Verdict::from(meant) >= self.unlisted.max(Verdict::NeedsApproval)
        }));
        self.attempted(meant_category);
        if category.is_none() {
            self.unknown::<Category>(Code::UnknownCategory, left, safety);
        }
        if permission.is_none() {
            self.unknown::<Permission>(Code::UnknownVerdict, right, safety);
        }
    }

    fn attempted(&mut self, category: Option<Category>) {
        self.out.attempted = self.out.attempted.union(category.into_iter().collect());
    }

    /// Reports a permission outside its section or without its bullet. A `never` holds all the same.
    pub(super) fn misplaced_permission(&mut self, line: Token<'_>, body: Token<'_>) -> bool {
        let read = |(left, right): (Token<'_>, Token<'_>)| {
            Category::read(&left.word())
                .and_then(|category| Some((category, Permission::read(&right.word())?)))
        };
        let Some((category, permission)) = body.split_once(':').and_then(read) else {
            return false;
        };
        let rule = PermissionLine {
            place: self.line,
            category,
            permission,
        };
        if permission == Permission::Never {
            self.out.rules.permissions.push(rule);
        }
        if self.part == super::Part::Section(Section::Permissions) {
            self.attempted(Some(category));
            let fix = Fix::replace(
                line.span(),
                format!("- {rule}"),
                safe_if(permission == Permission::Never),
            );
            self.reject(
                Code::UnreadableLine,
                line,
                format!("a rule starts with `- `: did you mean `- {rule}`?"),
                Some(fix),
            );
        } else if self.part == super::Part::Section(Section::Escalation) {
            return false;
        } else {
            self.reject(
                Code::UnreadableLine,
                line,
                "this is a permission: move it under `## Permissions`",
                None,
            );
        }
        true
    }

    pub(super) fn escalation(&mut self, line: Token<'_>, body: Token<'_>) {
        let Some((left, right)) = body.split_once(':') else {
            self.mark(body, Syntax::Prose);
            return self.misshapen(line, Section::Escalation);
        };
        let response = Response::read(&right.word());
        // Any other response could turn a stop into something less.
        let safety = safe_if(
            response.or_else(|| Response::guess(&right.word())) == Some(Response::StopAndAsk),
        );
        let trigger = self.trigger(left, safety);
        let Some(response) = response else {
            return self.unknown::<Response>(Code::UnknownAction, right, safety);
        };
        self.mark(right, Syntax::Verdict(response.into()));
        if let Some(trigger) = trigger {
            let rule = Escalation {
                place: self.line,
                trigger,
                response,
            };
            self.out.rules.escalations.push(rule);
            self.respell(line, &format!("- {rule}"));
        }
    }

    fn trigger(&mut self, text: Token<'_>, safety: Safety) -> Option<Trigger> {
        let over = text
            .text
            .to_ascii_lowercase()
            .match_indices("over")
            .map(|(at, _)| at)
            .find(|&at| {
                text.text
                    .get(..at)
                    .is_some_and(|before| before.ends_with(super::token::is_blank))
            });
        let (name, amount) = match over {
            Some(at) => (
                text.split_at(at).0,
                Some(text.split_at(at + "over".len()).1),
            ),
            None => (text, None),
        };
        let word = name.word();
        let specials = SPECIAL_TRIGGERS.iter().filter(|_| amount.is_none());
        let known = Category::read(&word).map(|category| Trigger::Category(category, None));
        let Some(trigger) = known.or_else(|| {
            specials
                .clone()
                .find(|(name, _)| *name == fold(&word))
                .map(|(_, t)| *t)
        }) else {
            let meant = nearest(
                &word,
                Category::names()
                    .chain(specials.map(|(name, _)| *name))
                    .map(|name| (name, name)),
            );
            let advice = meant.map_or_else(
                || "use a category, `<category> over <amount>`, `any limit`, `outside scope` or `unsure`".into(),
                |meant| format!("did you mean `{meant}`?"),
            );
            let fix = meant.map(|meant| Fix::replace(name.span(), meant, safety));
            self.reject(
                Code::UnknownTrigger,
                name,
                format!("unknown trigger `{}`: {advice}", excerpt(&word)),
                fix,
            );
            return None;
        };
        self.mark(name, Syntax::Category);
        let (Some(amount), Some(category)) = (amount, trigger.category()) else {
            return Some(trigger);
        };
        self.mark(amount, Syntax::Amount);
        let read = Amount::read_written(&amount.trim_by(|c| c == '*' || c == '`').plain());
        let read = read.map_err(|error| self.reject(Code::BadAmount, amount, error, None));
        read.ok()
            .map(|over| Trigger::Category(category, Some(over)))
    }

    pub(super) fn unknown<K: Keyword>(&mut self, code: Code, token: Token<'_>, safety: Safety) {
        let word = token.word();
        let fix = K::guess(&word).map(|meant| Fix::replace(token.span(), meant.name(), safety));
        self.mark(token, Syntax::Prose);
        if word.is_empty() {
            let message = format!(
                "the {} is missing: use {}",
                K::NOUN,
                one_of(K::names().map(|name| format!("`{name}`")))
            );
            self.reject(code, token, message, None);
        } else {
            self.reject(code, token, K::unknown(&word), fix);
        }
    }
}

fn safe_if(safe: bool) -> Safety {
    if safe {
        Safety::Safe
    } else {
        Safety::Suggestion
    }
}
