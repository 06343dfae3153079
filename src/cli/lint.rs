use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use chrono::NaiveDate;
use serde_json::json;

use super::shared::{BAD, Exit, Failure, Format, GOOD, PLAIN, Page, RulesInput, Ui};
use crate::base::{Code, Finding, Keyword, Safety, Severity, Span, count, is_hidden, visible};
use crate::platform::project::{today, write_text};
use crate::rules::in_force::ParsedLayer;
use crate::rules::lint::fix_all;
use crate::rules::policy::{Choice, Choices, Setting, Strictness, read_date, write_settings};

/// Find what is wrong or unclear in a rules file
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
            reading,
        } = RulesInput::find(self.file.as_deref())?;
        let today = self.today.unwrap_or_else(today);
        let mut fixed = 0;
        if self.fix {
            (sources.rules, fixed) = fix_all(&sources.rules, reading.policy().settings, today);
            match &file {
                Some(file) if fixed > 0 => write_text(&file.path, &sources.rules)?,
                None if ui.format == Format::Text && sources.unreadable.is_empty() => {
                    ui.raw(&sources.rules)?;
                    return Ok(Exit::no_if(
                        ParsedLayer::new(&sources, today).linted.has_errors(),
                    ));
                }
                _ => {}
            }
        }
        if let Some(strictness) = self.strictness {
            let chosen =
                Choices::from_iter([(Setting::Strictness, Choice::Word(strictness.name()))]);
            sources.settings =
                write_settings(&sources.settings, &chosen).unwrap_or(sources.settings);
        }

        let linted = ParsedLayer::new(&sources, today).linted;
        let result = json!({
            "file": name,
            "counts": linted.counts,
            "findings": linted.findings,
            "fixed": fixed,
            "file_error_count": linted.counts.error,
        });
        ui.report(&result, |page| {
            if ui.format == Format::Github {
                return linted
                    .findings
                    .iter()
                    .for_each(|finding| page.line(PLAIN, annotation(&name, finding)));
            }
            linted
                .findings
                .iter()
                .for_each(|finding| underline(page, &name, &sources.rules, finding));
            let fixable = linted
                .findings
                .iter()
                .filter(|f| f.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Safe))
                .count();
            page.put(PLAIN, format!("{name}: "))
                .put(if linted.has_errors() { BAD } else { GOOD }, linted.counts);
            match (fixed, fixable) {
                (0, 0) => page.gap(),
                (0, _) => page.line(PLAIN, format!(" (`--fix` mends {fixable})")),
                _ => page.line(
                    PLAIN,
                    format!(", after mending {}", count(fixed, "finding")),
                ),
            }
        })?;
        Ok(Exit::no_if(linted.has_errors()))
    }
}

/// Renders the finding's own line alone, which keeps a long file quick.
fn underline(page: &mut Page, name: &str, text: &str, finding: &Finding) {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let lines = finding.span.lines_in(text);
    let shown = |from, to| {
        let part = Span::new(from, to).of(text).trim_start_matches('\u{feff}');
        part.chars()
            .map(|c| {
                if is_hidden(c) && c != '\t' && c != '\n' {
                    '\u{fffd}'
                } else {
                    c
                }
            })
            .collect::<String>()
    };
    let (start, end) = (
        shown(lines.start, finding.span.start).len(),
        shown(lines.start, finding.span.end).len(),
    );
    let (line, name) = (shown(lines.start, lines.end), visible(name));
    let snippet = Snippet::source(&line)
        .path(&*name)
        .line_start(finding.line)
        .annotation(AnnotationKind::Primary.span(start..end));
    let is_in_text = !matches!(finding.code, Code::BadSettings | Code::UnreadableFile);
    let title = level
        .primary_title(visible(&finding.message))
        .id(finding.code.name());
    let help = finding
        .fix
        .iter()
        .map(|fix| Level::HELP.message(visible(&fix.title).into_owned()));
    page.rendered(
        &Renderer::styled().render(&[title.elements(is_in_text.then_some(snippet)).elements(help)]),
    );
    page.rendered("\n\n");
}

/// A workflow command for GitHub Actions.
fn annotation(name: &str, finding: &Finding) -> String {
    let escaped = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let level = if finding.severity == Severity::Note {
        "notice"
    } else {
        finding.severity.name()
    };
    let file = escaped(name).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{level} file={file},line={},title={}::{}",
        finding.line,
        finding.code.name(),
        escaped(&finding.message)
    )
}
