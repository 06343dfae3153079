//! Findings and fixes. The parser reports what it cannot read; the rest is checked here, on the rules.

mod coverage;
mod escalation;
mod gaps;
mod repeats;
mod sections;
mod wording;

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

const CHECKS: [fn(&mut Lint<'_>); 5] = [
    sections::check,
    repeats::check,
    gaps::check,
    escalation::check,
    wording::check,
];

/// More are counted and not listed. A large file of nonsense would otherwise take a gigabyte to report.
const MAX_OF_A_CODE: usize = 2000;

impl Linted {
    pub fn new(text: &str, settings: Settings, today: NaiveDate) -> Self {
        let mut parsed = parse(text, &settings);
        if parsed.is_rules_file && text.len() <= MAX_FILE_BYTES {
            let mut lint = Lint {
                text,
                parsed: &parsed,
                settings: &settings,
                today,
                findings: Vec::new(),
            };
            CHECKS.iter().for_each(|check| check(&mut lint));
            let found = lint.findings;
            parsed.findings.extend(found);
        }
        Self::from_parsed(parsed, settings)
    }

    /// A file that is there, but whose text cannot be had.
    pub fn unreadable(why: &str, settings: Settings) -> Self {
        Self::from_parsed(Parsed::unreadable(why), settings)
    }

    fn from_parsed(
        Parsed {
            rules,
            mut findings,
            marks,
            is_rules_file,
            ..
        }: Parsed,
        settings: Settings,
    ) -> Self {
        for finding in findings
            .iter_mut()
            .filter(|finding| finding.code.class() == Class::Soft)
        {
            finding.severity = match settings.strictness {
                Strictness::Lenient => Severity::Note,
                Strictness::Standard => Severity::Warning,
                Strictness::Strict => Severity::Error,
            };
        }
        findings.sort_by_key(|finding| {
            (
                finding.line,
                std::cmp::Reverse(finding.severity),
                finding.span.start,
            )
        });
        let (counts, mut kept) = (
            Counts::of(&findings),
            std::collections::BTreeMap::<Code, usize>::new(),
        );
        findings.retain(|finding| {
            *kept
                .entry(finding.code)
                .and_modify(|so_far| *so_far += 1)
                .or_insert(1)
                <= MAX_OF_A_CODE
        });
        Self {
            policy: Policy { rules, settings },
            counts,
            findings,
            marks,
            is_rules_file,
        }
    }

    /// Counts a fault in a file beside the rules as an error of the rules.
    pub fn add_settings_error(&mut self, message: String) {
        self.findings.insert(
            0,
            Finding::new(
                Code::BadSettings,
                Place {
                    line: 1,
                    span: Span::default(),
                },
                message,
            ),
        );
        self.counts.error += 1;
    }

    pub fn has_errors(&self) -> bool {
        self.counts.error > 0
    }

    pub fn is_stale(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.code == Code::Stale)
    }
}

/// Applies safe fixes until none is left. Returns the text and how many it applied.
pub fn fix_all(text: &str, settings: Settings, today: NaiveDate) -> (String, usize) {
    // One fix can uncover another, as a comment can a misspelling, but never many deep.
    const MAX_ROUNDS: usize = 16;
    let (mut text, mut applied) = (text.to_owned(), 0);
    for _ in 0..MAX_ROUNDS {
        let findings = lint(&text, settings, today);
        let mut fixes: Vec<_> = findings
            .into_iter()
            .filter_map(|f| f.fix)
            .filter(|f| f.safety == Safety::Safe)
            .collect();
        if fixes.is_empty() {
            break;
        }
        fixes.sort_by_key(|fix| fix.span.start);
        let (mut fixed, mut done) = (String::new(), 0);
        for fix in fixes {
            if fix.span.start >= done {
                fixed.extend([Span::new(done, fix.span.start).of(&text), &fix.replacement]);
                done = fix.span.end;
                applied += 1;
            }
        }
        text = fixed + Span::new(done, text.len()).of(&text);
    }
    (text, applied)
}
