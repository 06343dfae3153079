//! What lint reports: a place in the text, a message, and perhaps a fix.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Class, Code, Place, Span};

use crate::base::{count, join, keywords};

keywords! {
    /// How much a finding matters.
    pub enum Severity as "severity" {
        /// Worth knowing.
        Note = "note",
        /// Worth fixing. The file stays in force.
        Warning = "warning",
        /// Until it is fixed, the gate asks before almost everything.
        Error = "error",
    }
}

keywords! {
    pub enum Safety as "safety" {
        /// Loosens nothing, so `--fix` takes it.
        Safe = "safe",
        /// Only the owner can say that it is right.
        Suggestion = "suggestion",
    }
}

/// One replacement in the text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Fix {
    pub title: String,
    pub safety: Safety,
    pub span: Span,
    pub replacement: String,
}

impl Fix {
    pub fn replace(span: Span, with: impl Into<String>, safety: Safety) -> Self {
        let replacement = with.into();
        Self {
            title: format!("write `{replacement}`"),
            safety,
            span,
            replacement,
        }
    }

    /// Removes the span, and its line too when nothing else is on it.
    pub fn remove(text: &str, span: Span, title: &str, safety: Safety) -> Self {
        let lines = span.lines_in(text);
        let before = Span::new(lines.start, span.start).of(text);
        let after = Span::new(span.end, lines.end).of(text);
        let span = if before.trim().is_empty() && after.trim().is_empty() {
            let rest = Span::new(lines.end, text.len()).of(text);
            let line_break = if rest.starts_with("\r\n") {
                2
            } else {
                rest.len().min(1)
            };
            Span::new(lines.start, lines.end + line_break)
        } else {
            Span::new(lines.start + before.trim_end().len(), span.end)
        };
        Self {
            title: title.into(),
            safety,
            span,
            replacement: String::new(),
        }
    }

    /// Adds lines below the one that holds `after`, with the file's own line ends.
    pub fn add_below(text: &str, after: Span, lines: &str, safety: Safety) -> Self {
        Self {
            title: format!("add `{}`", lines.trim()),
            safety,
            span: Span::at(after.lines_in(text).end),
            replacement: format!("\n{lines}").replace('\n', line_break(text)),
        }
    }

    pub fn apply(&self, text: &str) -> String {
        let before = Span::new(0, self.span.start).of(text);
        let after = Span::new(self.span.end, text.len()).of(text);
        [before, &self.replacement, after].concat()
    }
}

/// The line end that a text uses, going by its first.
pub fn line_break(text: &str) -> &'static str {
    match text.find(['\r', '\n']).and_then(|at| text.get(at..)) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// One result of lint.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Finding {
    pub(crate) code: Code,
    pub(crate) severity: Severity,
    pub(crate) line: usize,
    pub(crate) span: Span,
    pub(crate) message: String,
    pub(crate) fix: Option<Fix>,
}

impl Finding {
    pub(crate) fn new(code: Code, place: Place, message: impl Into<String>) -> Self {
        let severity = match code.class() {
            Class::Error => Severity::Error,
            Class::Soft | Class::Warning => Severity::Warning,
            Class::Note => Severity::Note,
        };
        Self {
            code,
            severity,
            line: place.line,
            span: place.span,
            message: message.into(),
            fix: None,
        }
    }

    pub(crate) fn with_fix(self, fix: impl Into<Option<Fix>>) -> Self {
        Self {
            fix: fix.into(),
            ..self
        }
    }

    /// The lint's stable name, such as `unknown-verdict`.
    pub fn code(&self) -> &'static str {
        self.code.name()
    }

    /// How much it matters, at the strictness that it was linted with.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// What is wrong and what to do.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// How many findings there are of each severity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Counts {
    pub error: usize,
    pub warning: usize,
    pub note: usize,
}

impl Counts {
    pub fn of(findings: &[Finding]) -> Self {
        let with = |severity| {
            findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count()
        };
        Self {
            error: with(Severity::Error),
            warning: with(Severity::Warning),
            note: with(Severity::Note),
        }
    }
}

impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [
            (self.error, "error"),
            (self.warning, "warning"),
            (self.note, "note"),
        ];
        let parts = parts
            .iter()
            .filter(|(n, _)| *n > 0)
            .map(|(n, noun)| count(*n, noun));
        let text = join(parts, ", ");
        f.write_str(if text.is_empty() {
            "no findings"
        } else {
            &text
        })
    }
}
