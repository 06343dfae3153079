//! `alignment lint`: shows the findings in a rules file, and applies the fixes that loosen nothing.

use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use chrono::NaiveDate;
use serde::Serialize;
use serde_json::json;

use super::shared::{BAD, Exit, Failure, Format, GOOD, PLAIN, Page, RulesInput, Ui};
use crate::base::{
    Code, Counts, Finding, Keyword, Safety, Severity, Span, count, is_hidden, visible,
};
use crate::platform::project::{RulesFile, Tree, today, write_text};
use crate::rules::Part;
use crate::rules::in_force::ParsedLayer;
use crate::rules::lint::{Linted, fix_all};
use crate::rules::policy::{Choice, Choices, Setting, Strictness, read_date, write_settings};

/// Find what is wrong or unclear in a rules file, and in the house rules and tag rules beside it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  alignment lint\n  alignment lint --fix\n  alignment lint --format github"
)]
pub struct Lint {
    /// `-` for standard input [default: the nearest ALIGNMENT.md]
    file: Option<PathBuf>,
    /// Apply the fixes that loosen nothing
    #[arg(long)]
    fix: bool,
    /// lenient, standard or strict, in place of the setting
    #[arg(long, value_name = "LEVEL")]
    strictness: Option<Strictness>,
    /// The day to measure staleness from
    #[arg(long, value_name = "DATE", value_parser = read_date)]
    today: Option<NaiveDate>,
}

impl Lint {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let RulesInput {
            file,
            name,
            mut sources,
            parsed,
        } = RulesInput::find(self.file.as_deref())?;
        let today = self.today.unwrap_or_else(today);
        let mut fixed = 0;
        if self.fix {
            (sources.rules, fixed) = fix_all(&sources.rules, parsed.policy().settings, today);
            if let Some(file) = &file {
                if fixed > 0 {
                    write_text(&file.path, &sources.rules)?;
                }
            } else if ui.format == Format::Text && sources.unreadable.is_empty() {
                // Rules from standard input go back out, so that the command works as a filter.
                ui.raw(&sources.rules)?;
                let linted = ParsedLayer::new(&sources, today).linted;
                return Ok(Exit::no_if(linted.has_errors()));
            }
        }
        if let Some(strictness) = self.strictness {
            let choices =
                Choices::from_iter([(Setting::Strictness, Choice::Word(strictness.name()))]);
            // Settings that cannot be edited stay as they are, and become a finding below.
            if let Ok(settings) = write_settings(&sources.settings, &choices) {
                sources.settings = settings;
            }
        }

        // GitHub places an annotation by its path from the top of the repository.
        let name = match file.as_ref().and_then(path_in_repository) {
            Some(path) if ui.format == Format::Github => path,
            _ => name,
        };
        let parsed = ParsedLayer::new(&sources, today);
        let mut counts = parsed.linted.counts;
        let mut located = Vec::new();
        for part in Part::ALL {
            for finding in parsed.findings_in(part, &sources) {
                // The file's own are counted already, also those that are too many to list.
                if part != Part::Rules || finding.code == Code::PlaceholderDomain {
                    counts.add(finding.severity);
                }
                let file = match part {
                    Part::Rules => name.clone(),
                    _ => Path::new(&name)
                        .with_file_name(part.path())
                        .display()
                        .to_string(),
                };
                located.push(Located {
                    finding,
                    file,
                    part,
                });
            }
        }
        let result = json!({
            "file": name,
            "counts": counts,
            "findings": located,
            "fixed": fixed,
            "file_error_count": parsed.linted.counts.error,
        });
        ui.report(&result, |page| {
            for Located {
                finding,
                file,
                part,
            } in &located
            {
                if ui.format == Format::Github {
                    page.line(PLAIN, github_annotation(file, finding));
                } else {
                    show_finding(page, file, sources.text(*part), finding);
                }
            }
            if ui.format != Format::Github {
                show_summary(page, &name, &parsed.linted, counts, fixed);
            }
        })?;
        Ok(Exit::no_if(counts.error > 0))
    }
}

/// A finding with the file that it is in.
#[derive(Serialize)]
struct Located {
    #[serde(flatten)]
    finding: Finding,
    file: String,
    #[serde(skip)]
    part: Part,
}

fn show_summary(page: &mut Page, name: &str, linted: &Linted, counts: Counts, fixed: usize) {
    let style = if counts.error > 0 { BAD } else { GOOD };
    page.put(PLAIN, format!("{name}: ")).put(style, counts);
    let fixable = linted
        .findings
        .iter()
        .filter(|finding| has_safe_fix(finding))
        .count();
    if fixed > 0 {
        page.line(
            PLAIN,
            format!(", after mending {}", count(fixed, "finding")),
        );
    } else if fixable > 0 {
        page.line(PLAIN, format!(" (`--fix` mends {fixable})"));
    } else {
        page.gap();
    }
}

fn has_safe_fix(finding: &Finding) -> bool {
    finding
        .fix
        .as_ref()
        .is_some_and(|fix| fix.safety == Safety::Safe)
}

/// Shows a finding with its place underlined. Only its own lines are rendered, which keeps a long file quick.
fn show_finding(page: &mut Page, name: &str, text: &str, finding: &Finding) {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let lines = finding.span.lines_in(text);
    let source = printable(lines.of(text));
    // Replacing a hidden character changes its length, so the offsets are measured after that.
    let start = printable(Span::new(lines.start, finding.span.start).of(text)).len();
    let end = printable(Span::new(lines.start, finding.span.end).of(text)).len();
    let name = visible(name);
    let snippet = Snippet::source(&source)
        .path(&*name)
        .line_start(finding.line)
        .annotation(AnnotationKind::Primary.span(start..end));

    let is_in_text = !matches!(finding.code, Code::BadSettings | Code::UnreadableFile);
    let title = level
        .primary_title(visible(&finding.message))
        .id(finding.code.name());
    let help = finding
        .fix
        .as_ref()
        .map(|fix| Level::HELP.message(visible(&fix.title).into_owned()));
    let group = title.elements(is_in_text.then_some(snippet)).elements(help);
    page.rendered(&Renderer::styled().render(&[group]));
    page.rendered("\n\n");
}

/// Drops a byte order mark, and replaces the characters that a terminal would hide or act on.
fn printable(text: &str) -> String {
    let mut printable = String::new();
    for character in text.trim_start_matches('\u{feff}').chars() {
        if is_hidden(character) && character != '\t' && character != '\n' {
            printable.push(char::REPLACEMENT_CHARACTER);
        } else {
            printable.push(character);
        }
    }
    printable
}

fn path_in_repository(file: &RulesFile) -> Option<String> {
    let root = Tree::containing(&file.path)?.root;
    Some(file.path.strip_prefix(root).ok()?.display().to_string())
}

/// The finding as a workflow command for GitHub Actions.
fn github_annotation(name: &str, finding: &Finding) -> String {
    let level = if finding.severity == Severity::Note {
        "notice"
    } else {
        finding.severity.name()
    };
    let file = github_escape(name).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{level} file={file},line={},title={}::{}",
        finding.line,
        finding.code.name(),
        github_escape(&finding.message)
    )
}

/// Escapes line breaks, after which a file's text could start a workflow command of its own.
fn github_escape(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}
