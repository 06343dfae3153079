//! Lines of the Checks section: `- no_leak [keep data private]: no secret left the project`.

use super::{Parser, Syntax, Token};
use crate::base::{Code, Fix, Safety, excerpt, join};
use crate::rules::policy::Check;

const MAX_NAME_LENGTH: usize = 40;

impl Parser<'_> {
    pub(super) fn read_check(&mut self, line: Token<'_>, body: Token<'_>) {
        let (head, criterion) = body.split_once(':').unwrap_or((body, body.end()));
        let (typed_name, value) = head.split_brackets();
        self.mark(criterion, Syntax::Prose);

        let name = typed_name.word().to_lowercase();
        if !is_check_name(&name) {
            self.reject_check_name(typed_name);
            return;
        }
        self.mark(typed_name, Syntax::Key);
        if criterion.is_empty() {
            let message = "say after a colon what a passing run shows";
            self.reject(Code::MissingCriterion, body, message, None);
            return;
        }
        let check = Check {
            place: self.line,
            name,
            value: value.map(Token::plain).filter(|value| !value.is_empty()),
            criterion: criterion.plain(),
        };
        self.check_spelling(line, &format!("- {check}"));
        self.parsed.rules.checks.push(check);
    }

    fn reject_check_name(&mut self, name: Token<'_>) {
        let message = format!(
            "`{}` is not a check name: use a letter, then up to 39 lowercase letters, digits or `_`",
            excerpt(&name.plain())
        );
        let fix = Check::name_from(&name.word())
            .map(|valid_name| Fix::replace(name.span(), valid_name, Safety::Suggestion));
        self.reject(Code::BadCheckName, name, message, fix);
    }
}

fn is_check_name(name: &str) -> bool {
    name.len() <= MAX_NAME_LENGTH
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name
            .chars()
            .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
}

impl Check {
    /// A valid name made from a phrase, if it has any letters to make one from.
    pub fn name_from(phrase: &str) -> Option<String> {
        let lowercase = phrase.to_lowercase();
        let words = lowercase
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let slug = join(words, "_");
        let from_first_letter = slug.trim_start_matches(|c: char| !c.is_ascii_lowercase());
        let shortened: String = from_first_letter.chars().take(MAX_NAME_LENGTH).collect();
        let name = shortened.trim_end_matches('_');
        if name.is_empty() {
            None
        } else {
            Some(name.to_owned())
        }
    }
}
