//! Lines of the Permissions section: `- delete: with approval`.
//!
//! A fix that could loosen the file must never be marked safe.

use super::{Parser, Part, Syntax, Token};
use crate::base::{Code, Fix, Keyword, Safety};
use crate::rules::policy::{Category, Permission, PermissionLine, Section, Verdict};

impl Parser<'_> {
    pub(super) fn read_permission(&mut self, line: Token<'_>, body: Token<'_>) {
        let Some((left, right)) = body.split_once(':') else {
            self.mark(body, Syntax::Prose);
            if let Some(category) = body.word().split(' ').next().and_then(Category::read) {
                self.note_attempt(category);
            }
            self.reject_malformed_line(line, Section::Permissions);
            return;
        };
        let Some(rule) = self.as_permission(body) else {
            self.reject_permission_words(left, right);
            return;
        };
        self.mark(left, Syntax::Category);
        self.mark(right, Syntax::Verdict(rule.permission.into()));
        self.parsed.rules.permissions.push(rule);
        self.check_spelling(line, &format!("- {rule}"));
    }

    /// The permission that the current line states, if both of its sides can be read.
    pub(super) fn as_permission(&self, body: Token<'_>) -> Option<PermissionLine> {
        let (left, right) = body.split_once(':')?;
        Some(PermissionLine {
            place: self.line,
            category: Category::read(&left.word())?,
            permission: Permission::read(&right.word())?,
        })
    }

    /// Rejects whichever sides of a permission line are not known words.
    fn reject_permission_words(&mut self, left: Token<'_>, right: Token<'_>) {
        let category = Category::read(&left.word());
        let permission = Permission::read(&right.word());
        if let Some(intended) = category.or_else(|| Category::guess(&left.word())) {
            self.note_attempt(intended);
        }

        // While its line is unreadable, a category asks or gets the default. A safe fix goes no lower.
        let current_verdict = self.default_verdict.max(Verdict::NeedsApproval);
        let safety = match permission.or_else(|| Permission::guess(&right.word())) {
            Some(intended) if Verdict::from(intended) >= current_verdict => Safety::Safe,
            _ => Safety::Suggestion,
        };
        if category.is_none() {
            self.reject_unknown_word::<Category>(Code::UnknownCategory, left, safety);
        }
        if permission.is_none() {
            self.reject_unknown_word::<Permission>(Code::UnknownVerdict, right, safety);
        }
    }

    /// Records that the category has a line, so that lint does not also report it as missing.
    fn note_attempt(&mut self, category: Category) {
        self.parsed.attempted = self.parsed.attempted.with(category);
    }

    /// Puts a misplaced permission in force if it is a `never`, which can only tighten the file.
    pub(super) fn keep_if_never(&mut self, rule: PermissionLine) {
        if rule.permission == Permission::Never {
            self.parsed.rules.permissions.push(rule);
        }
    }

    /// Rejects a permission that stands outside its section, or inside it without a bullet.
    pub(super) fn reject_misplaced_permission(&mut self, line: Token<'_>, rule: PermissionLine) {
        if self.part != Part::Section(Section::Permissions) {
            let message = "this is a permission: move it under `## Permissions`";
            self.reject(Code::UnreadableLine, line, message, None);
            return;
        }
        self.note_attempt(rule.category);
        let safety = match rule.permission {
            Permission::Never => Safety::Safe,
            Permission::May | Permission::WithApproval => Safety::Suggestion,
        };
        let message = format!("a rule starts with `- `: did you mean `- {rule}`?");
        let fix = Fix::replace(line.span(), format!("- {rule}"), safety);
        self.reject(Code::UnreadableLine, line, message, Some(fix));
    }
}
