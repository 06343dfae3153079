//! Findings and fixes. The parser reports what it cannot read; the rest is checked here, on the rules.

mod coverage;
mod escalation;
mod gaps;
mod repeats;
mod sections;
mod wording;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::NaiveDate;

pub use coverage::Coverage;

use crate::base::{Class, Code, Counts, Finding, Fix, Place, Safety, Severity, Span};
use crate::rules::policy::{MAX_FILE_BYTES, Mark, Parsed, Policy, Settings, Strictness, parse};

/// A policy with what lint found in its text.
#[derive(Debug, Clone)]
pub struct Linted {
    pub policy: Policy,
    /// In the order of the text.
    pub findings: Vec<Finding>,
    pub counts: Counts,
    pub marks: Vec<Mark>,
    pub is_rules_file: bool,
}

/// Every finding in a file's text, in the order of its lines. `today` is what staleness is measured from.
pub fn lint(text: &str, settings: Settings, today: NaiveDate) -> Vec<Finding> {
    Linted::new(text, settings, today).findings
}

/// What each check looks at, and where it reports.
struct Lint<'a> {
    text: &'a str,
    parsed: &'a Parsed,
    settings: &'a Settings,
    today: NaiveDate,
    findings: Vec<Finding>,
}

impl Lint<'_> {
    fn report(&mut self, code: Code, place: Place, message: impl Into<String>, fix: Option<Fix>) {
        self.findings
            .push(Finding::new(code, place, message).with_fix(fix));
    }
}

/// The most findings of one code that are listed. The rest are only counted,
/// since a large file of nonsense would otherwise take a gigabyte to report.
const MAX_LISTED_PER_CODE: usize = 2000;

impl Linted {
    /// Parses the text and runs every check on it.
    pub fn new(text: &str, settings: Settings, today: NaiveDate) -> Self {
        let mut parsed = parse(text, &settings);
        // The parser has already refused any other text, and a list of all that it lacks would bury that message.
        if parsed.is_rules_file && text.len() <= MAX_FILE_BYTES {
            let findings = run_checks(text, &parsed, &settings, today);
            parsed.findings.extend(findings);
        }
        Self::from_parsed(parsed, settings)
    }

    /// The result for a file that exists but could not be read.
    pub fn unreadable(reason: &str, settings: Settings) -> Self {
        Self::from_parsed(Parsed::unreadable(reason), settings)
    }

    fn from_parsed(parsed: Parsed, settings: Settings) -> Self {
        let mut findings = parsed.findings;
        for finding in &mut findings {
            if finding.code.class() == Class::Soft {
                finding.severity = soft_severity(settings.strictness);
            }
        }
        findings
            .sort_by_key(|finding| (finding.line, Reverse(finding.severity), finding.span.start));
        let counts = Counts::of(&findings);
        drop_excess(&mut findings);
        Self {
            policy: Policy {
                rules: parsed.rules,
                settings,
            },
            counts,
            findings,
            marks: parsed.marks,
            is_rules_file: parsed.is_rules_file,
        }
    }

    /// Counts a fault in a file beside the rules as an error of the rules, and lists it first.
    pub fn add_settings_error(&mut self, message: String) {
        let place = Place {
            line: 1,
            span: Span::default(),
        };
        self.findings
            .insert(0, Finding::new(Code::BadSettings, place, message));
        self.counts.error += 1;
    }

    pub fn has_errors(&self) -> bool {
        self.counts.error > 0
    }

    /// Whether the review date is too old, or lies in the future.
    pub fn is_stale(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.code == Code::Stale)
    }
}

fn run_checks(text: &str, parsed: &Parsed, settings: &Settings, today: NaiveDate) -> Vec<Finding> {
    let mut lint = Lint {
        text,
        parsed,
        settings,
        today,
        findings: Vec::new(),
    };
    sections::check(&mut lint);
    repeats::check(&mut lint);
    gaps::check(&mut lint);
    escalation::check(&mut lint);
    wording::check(&mut lint);
    lint.findings
}

/// The severity of the findings whose weight the owner chooses.
fn soft_severity(strictness: Strictness) -> Severity {
    match strictness {
        Strictness::Lenient => Severity::Note,
        Strictness::Standard => Severity::Warning,
        Strictness::Strict => Severity::Error,
    }
}

/// Keeps the first [`MAX_LISTED_PER_CODE`] findings of each code.
fn drop_excess(findings: &mut Vec<Finding>) {
    let mut seen = BTreeMap::<Code, usize>::new();
    findings.retain(|finding| {
        let count = seen.entry(finding.code).or_default();
        *count += 1;
        *count <= MAX_LISTED_PER_CODE
    });
}

/// Applies safe fixes until none is left. Returns the text and how many it applied.
pub fn fix_all(text: &str, settings: Settings, today: NaiveDate) -> (String, usize) {
    // One fix can uncover another, as removing a comment can uncover a misspelling. The cap stops a cycle.
    const MAX_ROUNDS: usize = 16;
    let mut text = text.to_owned();
    let mut applied = 0;
    for _ in 0..MAX_ROUNDS {
        let fixes = safe_fixes(lint(&text, settings, today));
        if fixes.is_empty() {
            break;
        }
        text = apply_in_order(&text, &fixes);
        applied += fixes.len();
    }
    (text, applied)
}

/// The safe fixes that can be applied together, in the order of the text.
fn safe_fixes(findings: Vec<Finding>) -> Vec<Fix> {
    let mut fixes: Vec<_> = findings
        .into_iter()
        .filter_map(|finding| finding.fix)
        .filter(|fix| fix.safety == Safety::Safe)
        .collect();
    fixes.sort_by_key(|fix| fix.span.start);

    let mut disjoint: Vec<Fix> = Vec::new();
    for fix in fixes {
        // Overlapping fixes would garble the text, so the later one waits for the next round.
        if disjoint
            .last()
            .is_none_or(|previous| previous.span.end <= fix.span.start)
        {
            disjoint.push(fix);
        }
    }
    disjoint
}

/// Applies fixes that are sorted and do not overlap.
fn apply_in_order(text: &str, fixes: &[Fix]) -> String {
    let mut fixed = String::new();
    let mut copied_up_to = 0;
    for fix in fixes {
        fixed.push_str(Span::new(copied_up_to, fix.span.start).of(text));
        fixed.push_str(&fix.replacement);
        copied_up_to = fix.span.end;
    }
    fixed.push_str(Span::new(copied_up_to, text.len()).of(text));
    fixed
}
