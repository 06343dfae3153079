//! What lint reports: a place in the text, a message, and perhaps a fix.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Class, Code, Place, Span, count, keywords};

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
    /// Whether a fix may be applied without the owner's say.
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
    /// Replaces the span with other text.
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
            Span::new(lines.start, end_with_line_break(text, lines.end))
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

    /// Returns the text with this fix made.
    pub fn apply(&self, text: &str) -> String {
        let before = Span::new(0, self.span.start).of(text);
        let after = Span::new(self.span.end, text.len()).of(text);
        [before, &self.replacement, after].concat()
    }
}

/// The offset past the line break at `line_end`. The last line of a text may have none.
fn end_with_line_break(text: &str, line_end: usize) -> usize {
    let rest = Span::new(line_end, text.len()).of(text);
    if rest.is_empty() {
        line_end
    } else {
        line_end + line_break(rest).len()
    }
}

/// The line break that a text uses, going by its first one.
pub fn line_break(text: &str) -> &'static str {
    let Some(offset) = text.find(['\r', '\n']) else {
        return "\n";
    };
    let rest = Span::new(offset, text.len()).of(text);
    if rest.starts_with("\r\n") {
        "\r\n"
    } else if rest.starts_with('\r') {
        "\r"
    } else {
        "\n"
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
    /// A finding with the severity that its lint has at standard strictness.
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
    /// Counts the findings by severity.
    pub fn of(findings: &[Finding]) -> Self {
        let mut counts = Self::default();
        for finding in findings {
            counts.add(finding.severity);
        }
        counts
    }

    /// Counts one more.
    pub(crate) fn add(&mut self, severity: Severity) {
        match severity {
            Severity::Error => self.error += 1,
            Severity::Warning => self.warning += 1,
            Severity::Note => self.note += 1,
        }
    }
}

impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut parts = Vec::new();
        for (number, noun) in [
            (self.error, "error"),
            (self.warning, "warning"),
            (self.note, "note"),
        ] {
            if number > 0 {
                parts.push(count(number, noun));
            }
        }
        if parts.is_empty() {
            return f.write_str("no findings");
        }
        f.write_str(&parts.join(", "))
    }
}
