use std::path::{Path, PathBuf};

use serde::Serialize;

use super::shared::{DIM, Exit, Failure, Format, PLAIN, Page, RulesInput, STRONG, Ui, here, owner};
use crate::base::{Code, count, join, thousands};
use crate::platform::project::{RulesFile, today};
use crate::rules::Sources;
use crate::rules::compare::{Comparison, Direction, Replay, replay};
use crate::rules::in_force::ParsedLayer;

/// Show every verdict that differs between two versions, and exit 1 if any is looser
#[derive(clap::Args)]
#[command(
    after_help = "Each version is a PATH, git:REV[:PATH] or snapshot:N, read with its settings and tag rules.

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

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    comparison: Comparison,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<Replay>,
}

impl Diff {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let named = self
            .new
            .iter()
            .chain(&self.old)
            .map(Path::new)
            .find(|path| self.new.is_some() && path.exists());
        let file = match self.file.as_deref().or(named) {
            Some(path) => RulesFile::at(path),
            None => RulesFile::nearest_or_new(&here()?),
        };
        let old = match &self.old {
            Some(name) => version(name, &file)?,
            None => accepted(&file)?,
        };
        let new = version(
            self.new.as_deref().unwrap_or(&file.path.to_string_lossy()),
            &file,
        )?;
        let (old, new) = (
            ParsedLayer::new(&old, today()),
            ParsedLayer::new(&new, today()),
        );
        let history = || {
            owner().and_then(|owner| Ok(owner.history(&owner.project_around(file.folder())?.root)?))
        };
        let replay = self
            .replay
            .then(history)
            .transpose()?
            .map(|history| replay(&history, &old, &new));

        let report = Report {
            comparison: Comparison::between(&old, &new),
            replay,
        };
        ui.report(&report, |page| {
            if ui.format == Format::Markdown {
                report.markdown(page)
            } else {
                report.text(page)
            }
        })?;
        Ok(Exit::no_if(report.comparison.direction.loosens()))
    }
}

fn accepted(file: &RulesFile) -> Result<Sources, Failure> {
    let hint = "no version of this file has been accepted: run `alignment accept`, or name a version such as git:HEAD";
    Ok(owner()?
        .latest_snapshot(&file.key)?
        .ok_or_else(|| Failure::new(hint))?
        .sources)
}

fn version(name: &str, file: &RulesFile) -> Result<Sources, Failure> {
    let sources = match name.split_once(':') {
        Some(("git", revision)) => match revision.split_once(':') {
            Some((revision, path)) => RulesFile::read_path_at(&here()?, revision, path.as_ref())?,
            None => file.read_at(revision)?,
        },
        Some(("snapshot", number)) => {
            let snapshot = owner()?
                .snapshots(&file.key)?
                .into_iter()
                .find(|snapshot| number.parse() == Ok(snapshot.number));
            snapshot
                .ok_or_else(|| {
                    Failure::new(format!(
                        "there is no {name}: `alignment snapshots` lists them"
                    ))
                })?
                .sources
        }
        _ => {
            let input = RulesInput::find(Some(name.as_ref()))?;
            input.refuse(&[Code::UnreadableFile, Code::NotARulesFile])?;
            input.sources
        }
    };
    match sources.unreadable.first() {
        Some((part, why)) => Err(Failure::new(format!("{name}: {}: {why}", part.path()))),
        None => Ok(sources),
    }
}

impl Report {
    fn text(&self, page: &mut Page) {
        page.comparison(&self.comparison);
        if let Some(replay) = &self.replay {
            page.gap();
            page.line(STRONG, replayed(replay));
            for recorded in &replay.flips {
                page.direction(recorded.flip.direction)
                    .put(PLAIN, &recorded.flip)
                    .line(DIM, format!(" ({})", count(recorded.times, "time")));
            }
        }
    }

    fn markdown(&self, page: &mut Page) {
        let Self { comparison, replay } = self;
        let mut line = |text: String| page.line(PLAIN, text);
        line(format!("### ALIGNMENT.md: {}", comparison.summary()));
        line(String::new());
        for (side, errors) in [
            ("old", comparison.errors.old),
            ("new", comparison.errors.new),
        ]
        .into_iter()
        .filter(|(_, n)| *n > 0)
        {
            line(format!(
                "> The {side} version has {}, so it counts by its readable rules and the floor.",
                count(errors, "error")
            ));
            line(String::new());
        }
        if comparison.flips.len() + comparison.to_read.len() > 0 {
            line("| | What | Before | After | Example | Line |".into());
            line("|---|---|---|---|---|---|".into());
            let way = |direction: Direction| match direction {
                Direction::Same => "to read".into(),
                Direction::Stricter => direction.to_string(),
                _ => format!("**{direction}**"),
            };
            for flip in &comparison.flips {
                let (what, example, lines) = (
                    code(&flip.what),
                    code(&flip.step.step.describe()),
                    join(&flip.lines, ", "),
                );
                line(format!(
                    "| {} | {what} | {} | {} | {example} | {lines} |",
                    way(flip.direction),
                    flip.before.short(),
                    flip.after.short()
                ));
            }
            for item in &comparison.to_read {
                line(format!(
                    "| {} | {} | | | | {} |",
                    way(item.direction),
                    code(&item.text),
                    join(item.line, "")
                ));
            }
            line(String::new());
        }
        replay.iter().for_each(|replay| {
            [replayed(replay), String::new()]
                .into_iter()
                .for_each(&mut line)
        });
        line(format!(
            "Rules `{}` → `{}`",
            comparison.fingerprints.old.short(),
            comparison.fingerprints.new.short()
        ));
    }
}

fn replayed(replay: &Replay) -> String {
    format!(
        "{} of {} would be judged differently",
        thousands(replay.flipped),
        count(replay.steps, "recorded step")
    )
}

/// As a code span, in which a rule's text can be no link, mention or cell border.
fn code(text: &str) -> String {
    format!(
        "`{}`",
        text.replace('`', "'")
            .replace('\\', "⧵")
            .replace('|', "\\|")
    )
}
