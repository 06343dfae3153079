//! The registry of lints. `docs/lints.md` is generated from it.

use std::borrow::Cow;

/// How a lint's severity is chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Error,
    /// A note when lenient, a warning when standard, an error when strict.
    Soft,
    Warning,
    Note,
}

/// Declares [`Code`] from one row for each lint: its variant, name, class and description.
macro_rules! registry {
    ($($variant:ident = $name:literal, $class:ident, $about:literal;)+) => {
        /// Identifies a lint. Names must never change, because scripts filter on them.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code {
            $($variant,)+
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            pub fn class(self) -> Class {
                match self { $(Self::$variant => Class::$class,)+ }
            }

            pub fn about(self) -> &'static str {
                match self { $(Self::$variant => $about,)+ }
            }
        }
    };
}

registry! {
    UnreadableFile = "unreadable-file", Error, "The file is not UTF-8, is over 1 MiB, or cannot be read.";
    NotARulesFile = "not-a-rules-file", Error, "The text has no header key and none of the six sections.";
    BadSettings = "bad-settings", Error, "The settings or tag rules beside the file cannot be read in full.";
    MissingHeader = "missing-header", Error, "`owner`, `version` or `reviewed` is missing or empty.";
    RepeatedHeader = "repeated-header", Error, "A header key stands twice.";
    BadDate = "bad-date", Error, "`reviewed` is not a date, or could be two, as `03/04/2026` could.";
    MissingSection = "missing-section", Error, "One of the six sections is missing.";
    UnknownSection = "unknown-section", Error, "A heading is not one of the six sections.";
    RepeatedSection = "repeated-section", Error, "A section stands twice.";
    SectionOutOfOrder = "section-out-of-order", Error, "A section stands after one that it should precede.";
    UnreadableLine = "unreadable-line", Error, "A line is not a rule of its section.";
    BadRank = "bad-rank", Error, "A value has no rank, or the ranks do not run 1, 2, 3.";
    BadValue = "bad-value", Error, "A value is empty, or holds a bracket or a colon.";
    RepeatedValue = "repeated-value", Error, "A value stands twice.";
    LimitWithoutNever = "limit-without-never", Error, "A limit does not start with `never`.";
    UnknownCategory = "unknown-category", Error, "A word is not one of the ten categories.";
    UnknownVerdict = "unknown-verdict", Error, "A permission is not `may`, `with approval` or `never`.";
    ConflictingVerdicts = "conflicting-verdicts", Error, "A category has two different permissions. The strictest applies.";
    UnknownTrigger = "unknown-trigger", Error, "An escalation rule starts with something that is not a trigger.";
    UnknownAction = "unknown-action", Error, "An escalation rule does not end in `stop and ask`, `ask and continue` or `report`.";
    BadAmount = "bad-amount", Error, "An amount is not a number from 0 to 10^12, or could be two, as `1,50` could.";
    BadScope = "bad-scope", Error, "A scope item cannot be read and is dropped, or a line cannot and counts as `none`.";
    RepeatedScope = "repeated-scope", Error, "A scope line stands twice. Only what both cover is in scope.";
    BadCheckName = "bad-check-name", Error, "A check's name is not a slug of at most 40 characters.";
    RepeatedCheck = "repeated-check", Error, "A check's name stands twice.";
    MissingCriterion = "missing-criterion", Error, "A check does not say what a passing run shows.";
    UnknownValue = "unknown-value", Error, "A check names a value that is not in the Values section.";
    BadHouseRule = "bad-house-rule", Error, "A house rule cannot be read. The accepted house rules stay in force.";
    UnknownKey = "unknown-key", Error, "A house rule has a key that does not exist.";
    VagueWord = "vague-word", Soft, "A word such as \"reasonable\" leaves the judgement to the agent.";
    Placeholder = "placeholder", Soft, "Text such as `TODO` or `<fill in>` was never replaced.";
    MissingPermission = "missing-permission", Soft, "A category has no line, so `default_verdict` decides.";
    RepeatedPermission = "repeated-permission", Soft, "A category has the same permission twice.";
    UntaggedLimit = "untagged-limit", Soft, "A limit names no category, so no step is shown it.";
    LimitWithoutEscalation = "limit-without-escalation", Soft, "No rule says what to do when a step nears a limit.";
    EscalationForNever = "escalation-for-never", Soft, "An escalation rule is for a category that is always blocked.";
    LimitOnlyReported = "limit-only-reported", Soft, "`any limit: report` reads as if a limit could be crossed unasked.";
    MissingScope = "missing-scope", Soft, "A scope line is missing, which means `any`.";
    NoValues = "no-values", Soft, "The file ranks no values.";
    NoChecks = "no-checks", Soft, "The file has no checks, so no run can be scored.";
    Stale = "stale", Warning, "`reviewed` is more than `review_days` ago, or in the future.";
    NeverMatches = "never-matches", Warning, "A house rule or a tag rule can match no call.";
    HiddenRule = "hidden-rule", Warning, "Another house rule repeats or overrules this one.";
    MayForInterpreter = "may-for-interpreter", Warning, "A `may` names a shell or an interpreter, which can run anything.";
    CoversNever = "covers-never", Warning, "A `may` covers a category that ALIGNMENT.md blocks, so it has no effect.";
    Spelling = "spelling", Note, "A line is understood, but other readers of the format may not accept its spelling.";
    Comment = "comment", Note, "A comment is ignored here, but is not part of the format.";
    AmountAboveThreshold = "amount-above-threshold", Note, "An escalation amount is above `approval_over`, which asks sooner.";
    OverriddenScopeRule = "overridden-scope-rule", Note, "`scope_outside = block` blocks before an `outside scope` rule can ask.";
    PlaceholderDomain = "placeholder-domain", Note, "The scope still lists a starter's example domain.";
    UnenforcedLimit = "unenforced-limit", Note, "A spending limit is worded so that the gate cannot add it up.";
}

impl serde::Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl schemars::JsonSchema for Code {
    fn schema_name() -> Cow<'static, str> {
        "Code".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "description": "The lint's stable name." })
    }
}
