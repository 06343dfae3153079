//! `alignment diff`: the verdicts that differ between two versions of a rules file.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::shared::{
    DIM, Exit, Failure, Format, PLAIN, Page, RulesInput, STRONG, Ui, here, named_or_nearest, owner,
    version_errors,
};
use crate::base::{count, join, thousands};
use crate::platform::project::{Fault, FileError, RulesFile, today};
use crate::rules::compare::{Comparison, Direction, Replay, replay};
use crate::rules::in_force::ParsedLayer;
use crate::rules::{Part, Sources};
use crate::tagger::tag_example;

/// Show every verdict that differs between two versions, and exit 1 if any is looser
#[derive(clap::Args)]
#[command(
    after_help = "Each version is a PATH, git:REV[:PATH] or snapshot:N, read with the files beside it in .alignment/.

Examples:
  alignment diff
  alignment diff git:origin/main --format markdown
  alignment diff snapshot:1 snapshot:3 --replay"
)]
pub struct Diff {
    /// [default: the accepted version]
    old: Option<String>,
    /// [default: the file on disk]
    new: Option<String>,
    /// The file that git:REV and snapshot:N are versions of [default: the nearest ALIGNMENT.md]
    #[arg(long)]
    file: Option<PathBuf>,
    /// Also list the recorded actions that would be judged differently
    #[arg(long)]
    replay: bool,
}

/// The result of the command.
#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    comparison: Comparison,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<Replay>,
}

impl Diff {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let file = named_or_nearest(self.named_file())?;
        let old = match &self.old {
            Some(name) => read_version(name, &file)?,
            None => read_accepted(&file)?,
        };
        let new = match &self.new {
            Some(name) => read_version(name, &file)?,
            None => read_version(&file.path.to_string_lossy(), &file)?,
        };
        let old = ParsedLayer::new(&old, today());
        let new = ParsedLayer::new(&new, today());

        // A rule that cannot be read could be the `never` that an edit has lost.
        if let Some(fault) = new.house.faults.first() {
            return Err(Failure::bad_file(format!(
                "{}: line {}: {}",
                Part::House.path(),
                fault.line,
                fault.message
            )));
        }

        let mut report = Report {
            comparison: Comparison::between(&old, &new, tag_example),
            replay: None,
        };
        if self.replay {
            let owner = owner()?;
            let project = owner.project_around(file.folder())?;
            report.replay = Some(replay(&owner.history(&project.root)?, &old, &new));
        }
        ui.report(&report, |page| match ui.format {
            Format::Markdown => report.show_markdown(page),
            _ => report.show_text(page),
        })?;
        Ok(Exit::no_if(report.comparison.direction.loosens()))
    }

    /// The file whose versions are meant: `--file`, or else one of two given versions that is a path.
    fn named_file(&self) -> Option<&Path> {
        if let Some(path) = &self.file {
            return Some(path);
        }
        // A single version is compared with the nearest file, even if it is a path itself.
        let new = Path::new(self.new.as_ref()?);
        let old = Path::new(self.old.as_ref()?);
        [new, old].into_iter().find(|path| path.exists())
    }
}

fn read_accepted(file: &RulesFile) -> Result<Sources, Failure> {
    match owner()?.latest_snapshot(&file.key)? {
        Some(snapshot) => Ok(snapshot.sources),
        None => Err(Failure::not_found(
            "no version of this file has been accepted: run `alignment accept`, or name a version such as git:HEAD",
        )),
    }
}

/// Reads the version that `name` stands for: `git:REV[:PATH]`, `snapshot:N` or a path.
fn read_version(name: &str, file: &RulesFile) -> Result<Sources, Failure> {
    let sources = match name.split_once(':') {
        Some(("git", revision)) => read_from_git(revision, file)?,
        Some(("snapshot", number)) => read_snapshot(number, file)?,
        _ => {
            let input = RulesInput::find(Some(name.as_ref()))?;
            input.require_rules()?;
            input.sources
        }
    };
    // A part that cannot be read could hide a loosening.
    if let Some((part, reason)) = sources.unreadable.first() {
        return Err(Failure::bad_file(format!(
            "{name}: {}: {reason}",
            part.path()
        )));
    }
    Ok(sources)
}

fn read_from_git(revision: &str, file: &RulesFile) -> Result<Sources, Failure> {
    let sources = match revision.split_once(':') {
        Some((revision, path)) => RulesFile::read_path_at(&here()?, revision, path.as_ref()),
        None => file.read_at(revision),
    };
    sources.map_err(git_failure)
}

/// An unknown revision, or one without the file, arrives as a complaint about content.
fn git_failure(error: FileError) -> Failure {
    match error.fault {
        Fault::Content(_) => Failure::not_found(error),
        _ => error.into(),
    }
}

fn read_snapshot(number: &str, file: &RulesFile) -> Result<Sources, Failure> {
    for snapshot in owner()?.snapshots(&file.key)? {
        if number.parse() == Ok(snapshot.number) {
            return Ok(snapshot.sources);
        }
    }
    Err(Failure::not_found(format!(
        "there is no snapshot:{number}: `alignment snapshots` lists them"
    )))
}

impl Report {
    fn show_text(&self, page: &mut Page) {
        page.comparison(&self.comparison);
        if let Some(replay) = &self.replay {
            page.gap();
            page.line(STRONG, replay_summary(replay));
            for recorded in &replay.flips {
                page.direction(recorded.flip.direction)
                    .put(PLAIN, &recorded.flip)
                    .put(DIM, format!(" ({})", count(recorded.times, "time")))
                    .line(
                        DIM,
                        if recorded.imported > 0 {
                            ", imported"
                        } else {
                            ""
                        },
                    );
            }
        }
    }

    /// Writes the report as a comment for a pull request.
    fn show_markdown(&self, page: &mut Page) {
        let comparison = &self.comparison;
        paragraph(page, &format!("### ALIGNMENT.md: {}", comparison.summary()));
        for warning in version_errors(comparison) {
            paragraph(page, &format!("> {warning}"));
        }
        if !comparison.flips.is_empty() || !comparison.to_read.is_empty() {
            markdown_table(page, comparison);
        }
        if !comparison.house_rules.is_empty() {
            paragraph(page, &format!("House rules, in `{}`:", Part::House.path()));
            for change in &comparison.house_rules {
                page.line(
                    PLAIN,
                    format!("- {} {}", change.change, code_span(&change.text)),
                );
            }
            page.line(PLAIN, "");
        }
        if let Some(replay) = &self.replay {
            paragraph(page, &replay_summary(replay));
        }
        let old = comparison.fingerprints.old.short();
        let new = comparison.fingerprints.new.short();
        page.put(PLAIN, format!("Rules `{old}` → `{new}`"));
        if let Some(house) = comparison.house_fingerprints {
            page.put(
                PLAIN,
                format!(
                    ", house rules `{}` → `{}`",
                    house.old.short(),
                    house.new.short()
                ),
            );
        }
        page.gap();
    }
}

fn paragraph(page: &mut Page, text: &str) {
    page.line(PLAIN, text);
    page.line(PLAIN, "");
}

fn markdown_table(page: &mut Page, comparison: &Comparison) {
    page.line(PLAIN, "| | What | Before | After | Example | Line |");
    page.line(PLAIN, "|---|---|---|---|---|---|");
    for flip in &comparison.flips {
        let row = format!(
            "| {} | {} | {} | {} | {} | {} |",
            direction_cell(flip.direction),
            code_span(&flip.what),
            flip.before.short(),
            flip.after.short(),
            code_span(&flip.example()),
            line_cell(flip.file, &flip.lines)
        );
        page.line(PLAIN, row);
    }
    for item in &comparison.to_read {
        let row = format!(
            "| {} | {} | | | | {} |",
            direction_cell(item.direction),
            code_span(&item.text),
            line_cell(item.file, &item.line)
        );
        page.line(PLAIN, row);
    }
    page.line(PLAIN, "");
}

fn line_cell<'a>(file: Part, lines: impl IntoIterator<Item = &'a usize>) -> String {
    let lines = join(lines, ", ");
    match file {
        Part::House => format!("rules.toml {lines}"),
        _ => lines,
    }
}

fn direction_cell(direction: Direction) -> String {
    match direction {
        Direction::Same => "to read".into(),
        Direction::Stricter => direction.to_string(),
        Direction::Looser | Direction::Mixed => format!("**{direction}**"),
    }
}

fn replay_summary(replay: &Replay) -> String {
    let imported = match replay.imported {
        0 => String::new(),
        calls => format!(" ({} imported from transcripts)", thousands(calls)),
    };
    format!(
        "{} of {}{imported} would be judged differently",
        thousands(replay.flipped),
        count(replay.steps, "recorded step")
    )
}

/// Wraps a rule's text in a code span, so that it cannot become a link, a mention or a cell border.
fn code_span(text: &str) -> String {
    format!(
        "`{}`",
        text.replace('`', "'")
            .replace('\\', "⧵")
            .replace('|', "\\|")
    )
}
