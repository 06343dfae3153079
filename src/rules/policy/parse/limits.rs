//! Lines of the Limits section: `- never delete data without a backup [delete]`.

use super::token::is_blank;
use super::{Parser, Syntax, Token};
use crate::base::{Code, Keyword, Safety, join};
use crate::rules::policy::{Categories, Category, Limit, Section, SpendingLimit};

impl Parser<'_> {
    pub(super) fn read_limit(&mut self, line: Token<'_>, body: Token<'_>) {
        let (wording, tags) = body.split_brackets();
        // In `text [send] [delete]`, the first tag would otherwise pass as part of the wording.
        let (_, earlier_tags) = wording.split_brackets();
        if wording.is_empty() || earlier_tags.is_some() {
            self.reject_malformed_line(line, Section::Limits);
            return;
        }
        self.mark(wording, Syntax::Prose);
        let categories = match tags {
            Some(tags) => self.read_limit_tags(tags),
            None => Vec::new(),
        };
        let text = self.read_limit_wording(wording);
        let spending = self.read_spending_limit(&text, wording);

        // The tags stay in the owner's order, which is no fault of spelling.
        let canonical = if categories.is_empty() {
            format!("- {text}")
        } else {
            format!("- {text} [{}]", join(&categories, ", "))
        };
        self.check_spelling(line, &canonical);
        self.parsed.rules.limits.push(Limit {
            place: self.line,
            text,
            categories: Categories::from_iter(categories),
            spending,
        });
    }

    /// Reads the categories between a limit's brackets, in the order that they are written.
    fn read_limit_tags(&mut self, tags: Token<'_>) -> Vec<Category> {
        let mut categories = Vec::new();
        for tag in tags.split(',').map(Token::trim) {
            if tag.is_empty() {
                continue;
            }
            if let Some(category) = Category::read(&tag.word()) {
                self.mark(tag, Syntax::Category);
                categories.push(category);
            } else {
                self.reject_unknown_word::<Category>(Code::UnknownCategory, tag, Safety::Safe);
            }
        }
        categories
    }

    /// The limit's canonical text. One that lacks its `never` is reported, and kept as it is written.
    fn read_limit_wording(&mut self, wording: Token<'_>) -> String {
        let first_word_end = wording.text.find(is_blank).unwrap_or(wording.text.len());
        let (first_word, rest) = wording.split_at(first_word_end);
        if first_word.is_word("never") && !rest.is_empty() {
            return format!("never {}", rest.plain());
        }
        let message = "a limit starts with `never`, then says what is forbidden";
        self.report(Code::LimitWithoutNever, first_word, message, None);
        wording.plain()
    }

    fn read_spending_limit(&mut self, text: &str, wording: Token<'_>) -> Option<SpendingLimit> {
        match SpendingLimit::read(text)? {
            Ok(limit) => Some(limit),
            Err(error) => {
                self.report(Code::BadAmount, wording, error, None);
                None
            }
        }
    }
}
