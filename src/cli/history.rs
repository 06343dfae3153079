//! `alignment history`: what the rules would have done with the calls in the hosts' transcripts.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::rules::show_suggestions;
use super::shared::{DIM, Exit, Failure, PLAIN, Page, RulesInput, STRONG, Ui, WARN, here, owner};
use crate::base::{Keyword, count, on_one_line};
use crate::hosts::{Host, Selection, Transcript};
use crate::platform::project::{Tree, today};
use crate::records::Time;
use crate::services::history::{Findings, Hindsight};

const MAX_LISTED: usize = 20;
const BAR_WIDTH: u64 = 30;

/// Judge what your agents already did, from the hosts' own transcripts
#[derive(clap::Args)]
#[command(
    after_help = "It judges by the rules on disk. Nothing is run, and secrets are masked.

Examples:
  alignment history
  alignment history --host claude --since 2026-12-01
  alignment history --import"
)]
pub struct History {
    /// Transcripts, or folders of them [default: this project's]
    paths: Vec<PathBuf>,
    /// Only this host's: claude, codex or gemini
    #[arg(long)]
    host: Option<Host>,
    /// Only calls since a date, a time, or an age such as 7d
    #[arg(long, value_name = "DATE", value_parser = super::log::parse_moment)]
    since: Option<Time>,
    /// Keep the calls, so that replay and `rules suggest` use them too
    #[arg(long)]
    import: bool,
}

impl History {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let input = RulesInput::read(None)?;
        input.warn_of_errors(ui);
        let owner = owner()?;
        let mut project = owner.project_around(&here()?)?;
        project
            .layers
            .retain(|layer| Some(&layer.file) != input.file.as_ref());
        let tree = project.trees();
        let (transcripts, selection) = self.transcripts(&tree)?;

        let mut hindsight = Hindsight::new(
            &owner,
            tree,
            Arc::new(input.parsed),
            &project.in_force(today()),
        );
        if self.import {
            hindsight = hindsight.importing();
        }
        let mut bar = ProgressBar::new(transcripts.iter().map(Transcript::bytes).sum());
        for transcript in &transcripts {
            transcript.judge(&selection, &mut hindsight, &mut |bytes| bar.advance(bytes))?;
        }
        let findings = hindsight.finish()?;
        drop(bar);
        ui.report(&findings, |page| self.show(page, &findings))?;
        Ok(Exit::Fine)
    }

    fn transcripts(&self, tree: &Tree) -> Result<(Vec<Transcript>, Selection), Failure> {
        let mut selection = Selection {
            since: self.since,
            ..Selection::default()
        };
        let mut transcripts = Vec::new();
        for path in &self.paths {
            transcripts.extend(Transcript::at(path, self.host)?);
        }
        if self.paths.is_empty() {
            selection.trees = tree.all_roots();
            let hosts = self.host.as_ref().map_or(Host::ALL, std::slice::from_ref);
            transcripts = Transcript::of_project(hosts, &selection.trees);
        }
        Ok((transcripts, selection))
    }

    fn show(&self, page: &mut Page, findings: &Findings) {
        if findings.calls == 0 {
            page.line(
                PLAIN,
                "No calls were found. If the transcripts are kept elsewhere, name their folder.",
            );
        } else {
            page.line(STRONG, format!("{}.", findings.headline()));
        }
        let interruptions = findings.interruptions();
        for (entry, times) in interruptions.iter().take(MAX_LISTED) {
            page.put(DIM, format!("{times:>6}× "))
                .put(WARN, format!("{:8}", entry.verdict.short()))
                .line(PLAIN, on_one_line(&entry.label, 100));
        }
        if interruptions.len() > MAX_LISTED {
            let more = interruptions.len() - MAX_LISTED;
            page.line(DIM, format!("        and {more} more, which --json lists"));
        }
        if findings.skipped > 0 {
            let lines = count(findings.skipped, "line");
            page.line(
                DIM,
                format!(
                    "Skipped {lines} that had been cut short, or had a shape that is not known."
                ),
            );
        }
        if !findings.suggestions.is_empty() {
            page.gap();
            show_suggestions(page, &findings.suggestions);
            let import = if self.import {
                ""
            } else {
                "`alignment history --import`, then "
            };
            page.line(
                DIM,
                format!("To add them, run {import}`alignment rules suggest --add`."),
            );
        }
        if self.import {
            page.line(
                PLAIN,
                format!("Imported {}.", count(findings.imported, "new call")),
            );
        }
    }
}

/// Drawn on standard error if that is a terminal, and wiped when dropped.
struct ProgressBar {
    total: u64,
    done: u64,
    shown_percent: Option<u64>,
    is_visible: bool,
}

impl ProgressBar {
    fn new(total: u64) -> Self {
        Self {
            total: total.max(1),
            done: 0,
            shown_percent: None,
            is_visible: std::io::stderr().is_terminal(),
        }
    }

    fn advance(&mut self, bytes: u64) {
        self.done = (self.done + bytes).min(self.total);
        let percent = self.done * 100 / self.total;
        if self.is_visible && self.shown_percent.replace(percent) != Some(percent) {
            let filled = (percent * BAR_WIDTH / 100) as usize;
            let bar = "■".repeat(filled) + &"·".repeat(BAR_WIDTH as usize - filled);
            let _ = write!(
                std::io::stderr(),
                "\rReading transcripts {bar} {percent:>3}%"
            );
        }
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        if self.shown_percent.is_some() {
            let _ = write!(std::io::stderr(), "\r\x1b[K");
        }
    }
}
