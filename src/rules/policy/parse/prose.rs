//! Values, limits and checks: the lines that hold the owner's own words.

use super::{Parser, Syntax, Token};
use crate::base::{Code, Fix, Keyword, Safety, excerpt, join};
use crate::rules::policy::{Categories, Category, Check, Limit, Section, SpendingLimit, Value};

const MAX_CHECK_NAME: usize = 40;

impl Parser<'_> {
    pub(super) fn value(&mut self, line: Token<'_>) {
        let position = self.out.rules.values.len() + 1;
        let (digits, rest) =
            line.split_at(line.text.bytes().take_while(u8::is_ascii_digit).count());
        let ranked = digits
            .text
            .parse::<usize>()
            .ok()
            .filter(|_| rest.text.trim_start_matches('\\').starts_with(['.', ')']));
        let (rank, text) = match (ranked, line.split_bullet()) {
            (Some(rank), _) => (
                rank,
                rest.split_at(rest.text.find(['.', ')']).map_or(0, |at| at + 1))
                    .1,
            ),
            (None, Some((_, body))) => (position, body),
            (None, None) => return self.misshapen(line, Section::Values),
        };
        self.mark(text, Syntax::Prose);
        let value = Value {
            place: self.line,
            rank,
            text: text.plain(),
        };
        if value.text.is_empty() || value.text.contains(['[', ']', ':']) {
            return self.reject(
                Code::BadValue,
                text,
                "a value is a short phrase with no brackets or colons",
                None,
            );
        }

        let renumbered = format!("{position}. {}", value.text);
        if ranked.is_none() {
            let fix = Fix::replace(line.span(), &renumbered, Safety::Suggestion);
            self.report(
                Code::BadRank,
                line,
                format!("this value has no rank: write `{}`", excerpt(&renumbered)),
                Some(fix),
            );
        } else if rank != position {
            // Only the owner knows whether the number or the order is the mistake.
            let fix = Fix::replace(line.span(), renumbered, Safety::Suggestion);
            self.report(
                Code::BadRank,
                digits,
                format!("ranks run 1, 2, 3 in order: this one should be {position}"),
                Some(fix),
            );
        } else {
            self.mark(digits, Syntax::Bullet);
            self.respell(line, &renumbered);
        }
        self.out.rules.values.push(value);
    }

    pub(super) fn limit(&mut self, line: Token<'_>, body: Token<'_>) {
        let (words, tags) = body
            .split_brackets()
            .map_or((body, None), |(words, tags)| (words, Some(tags)));
        if words.is_empty() || words.split_brackets().is_some() {
            return self.misshapen(line, Section::Limits);
        }
        self.mark(words, Syntax::Prose);
        let mut tagged = Vec::new();
        for tag in tags
            .iter()
            .flat_map(|tags| tags.split(','))
            .map(Token::trim)
            .filter(|tag| !tag.is_empty())
        {
            match Category::read(&tag.word()) {
                Some(category) => {
                    self.mark(tag, Syntax::Category);
                    tagged.push(category);
                }
                None => self.unknown::<Category>(Code::UnknownCategory, tag, Safety::Safe),
            }
        }

        let (first, rest) = words.split_at(
            words
                .text
                .find(super::token::is_blank)
                .unwrap_or(words.text.len()),
        );
        let text = if first.word().eq_ignore_ascii_case("never") && !rest.is_empty() {
            format!("never {}", rest.plain())
        } else {
            self.report(
                Code::LimitWithoutNever,
                first,
                "a limit starts with `never`, then says what is forbidden",
                None,
            );
            words.plain()
        };
        let spending = SpendingLimit::read(&text);
        let spending = spending.and_then(|read| {
            read.map_err(|error| self.report(Code::BadAmount, words, error, None))
                .ok()
        });
        // The order of tags is the owner's own business.
        let tags = if tagged.is_empty() {
            String::new()
        } else {
            format!(" [{}]", join(&tagged, ", "))
        };
        self.respell(line, &format!("- {text}{tags}"));
        self.out.rules.limits.push(Limit {
            place: self.line,
            text,
            categories: Categories::from_iter(tagged),
            spending,
        });
    }

    pub(super) fn check(&mut self, line: Token<'_>, body: Token<'_>) {
        let (head, criterion) = body
            .split_once(':')
            .unwrap_or((body, body.split_at(body.text.len()).1));
        let (name, value) = head
            .split_brackets()
            .map_or((head, None), |(name, value)| (name, Some(value)));
        let slug = name.word().to_lowercase();
        let is_slug = slug.len() <= MAX_CHECK_NAME
            && slug.starts_with(|c: char| c.is_ascii_lowercase())
            && slug
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
        self.mark(criterion, Syntax::Prose);
        if !is_slug {
            let fix = Check::name_from(&slug)
                .map(|name_| Fix::replace(name.span(), name_, Safety::Suggestion));
            let message = format!(
                "`{}` is not a check name: use a letter, then up to 39 lowercase letters, digits or `_`",
                excerpt(&name.plain())
            );
            return self.reject(Code::BadCheckName, name, message, fix);
        }
        self.mark(name, Syntax::Key);
        if criterion.is_empty() {
            return self.reject(
                Code::MissingCriterion,
                body,
                "say after a colon what a passing run shows",
                None,
            );
        }
        let value = value.map(Token::plain).filter(|value| !value.is_empty());
        let check = Check {
            place: self.line,
            name: slug,
            value,
            criterion: criterion.plain(),
        };
        self.respell(line, &format!("- {check}"));
        self.out.rules.checks.push(check);
    }
}

impl Check {
    /// A valid name made from a phrase, if it has any letters to make one from.
    pub fn name_from(phrase: &str) -> Option<String> {
        let lower = phrase.to_lowercase();
        let words = lower
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let slug = join(words, "_");
        let slug: String = slug
            .trim_start_matches(|c: char| !c.is_ascii_lowercase())
            .chars()
            .take(MAX_CHECK_NAME)
            .collect();
        Some(slug.trim_end_matches('_').to_owned()).filter(|slug| !slug.is_empty())
    }
}
