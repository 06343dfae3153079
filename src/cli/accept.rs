//! `alignment accept`: puts the file on disk in force. A looser version never goes in without a yes.

use std::path::PathBuf;

use serde_json::json;

use super::shared::{
    Exit, Failure, Format, GOOD, PLAIN, Page, RulesInput, Ui, WARN, owner, rules_file,
};
use crate::base::count;
use crate::hosts::{self, Host};
use crate::platform::project::{FileError, LayerFile, RulesFile};
use crate::rules::Part;
use crate::rules::eval::PackResult;
use crate::rules::in_force::ParsedLayer;
use crate::services::owner::{Change, settled_clause};
use crate::tagger::tag_example;

/// Put the file on disk in force, after showing what that loosens
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alignment accept\n  git pull && alignment accept --yes")]
pub struct Accept {
    /// [default: the nearest ALIGNMENT.md]
    file: Option<PathBuf>,
    /// Accept without asking, even if it is looser or has errors
    #[arg(long, short)]
    yes: bool,
}

impl Accept {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        let file = rules_file(self.file.as_deref())?;
        let change = Change::of(owner.layer_file(file.clone())?);
        let layer = &change.found;
        // The removal of an accepted file can be accepted too, and then there is nothing to read.
        let is_removal = layer.disk.is_none() && layer.accepted.is_some();
        let mut packs = PackRun::default();
        if !is_removal {
            let input = RulesInput::find(Some(&file.path))?;
            input.require_rules()?;
            input.require_house_rules()?;
            packs = PackRun::of(&file, &input.parsed);
        }

        let is_changed = !layer.is_accepted();
        if is_changed && ui.format == Format::Text {
            ui.page(|page| {
                show_change(page, &change);
                packs.show(page);
                show_lagging_trees(page, layer);
            })?;
        }
        let dropped = owner.dropped_decisions(file.folder())?;
        if ui.format == Format::Text
            && let Some(dropped) = &dropped
        {
            ui.page(|page| {
                page.line(PLAIN, dropped.label());
                page.records_change(dropped);
            })?;
        }
        let is_risky = needs_confirmation(&change) || packs.is_in_doubt();
        if ((is_changed && is_risky) || dropped.is_some()) && !self.yes && !ui.confirm("Accept?")? {
            return Ok(Exit::No);
        }

        // This accepts the text that was shown, so an edit made during the question cannot slip in.
        let number = owner.accept(&file, layer.disk.as_ref())?.number;
        if let Some(dropped) = &dropped {
            owner.accept_dropped(dropped)?;
        }
        let settled = owner.settle_covered_asks()?;
        // A teammate who has just cloned the project has the rules, and no hook yet.
        let mut unconnected = Vec::new();
        if layer.accepted.is_none() {
            unconnected = hosts::unconnected(&owner, file.folder())?;
        }
        let result = json!({
            "unconnected": unconnected,
            "snapshot": number,
            "changed": is_changed,
            "direction": change.comparison.direction,
            "flips": change.comparison.flips,
            "packs": packs.total,
            "settled": settled,
        });
        let verb = if is_changed || dropped.is_some() {
            "Accepted"
        } else {
            "Already accepted"
        };
        ui.report(&result, |page| {
            page.put(GOOD, verb).line(
                PLAIN,
                format!(" as snapshot {number}{}", settled_clause(settled)),
            );
            if layer.accepted.is_none() {
                show_how_to_connect(page, &unconnected);
            }
        })?;
        Ok(Exit::Fine)
    }
}

fn show_how_to_connect(page: &mut Page, unconnected: &[Host]) {
    for host in unconnected {
        let title = host.title();
        page.line(
            PLAIN,
            format!("{title} is not held to these rules until you run `alignment connect {host}`."),
        );
    }
    if unconnected.is_empty() {
        page.line(
            PLAIN,
            "`alignment doctor` shows which hosts are held to these rules, and `alignment connect` adds one.",
        );
    }
}

/// The project's packs, run against the version that is to be accepted.
#[derive(Default)]
struct PackRun {
    total: Option<PackResult>,
    unreadable: Vec<FileError>,
}

impl PackRun {
    fn of(file: &RulesFile, version: &ParsedLayer) -> Self {
        let mut results = Vec::new();
        let mut unreadable = Vec::new();
        for (_, pack) in file.packs() {
            match pack {
                Ok(pack) => results.push(pack.run(version, tag_example)),
                Err(error) => unreadable.push(error),
            }
        }
        Self {
            total: results.into_iter().reduce(PackResult::and),
            unreadable,
        }
    }

    fn is_in_doubt(&self) -> bool {
        self.total.as_ref().is_some_and(PackResult::loosens)
    }

    fn show(&self, page: &mut Page) {
        page.lines(WARN, &self.unreadable);
        if let Some(total) = &self.total {
            for flip in &total.flips {
                page.flip(flip);
            }
            let style = if total.failed == 0 { GOOD } else { WARN };
            page.line(style, format!("Eval cases: {}", total.summary()));
        }
    }
}

fn show_lagging_trees(page: &mut Page, layer: &LayerFile) {
    for root in layer
        .disk
        .iter()
        .flat_map(|disk| layer.file.trees_without(disk))
    {
        page.line(WARN, format!("{} still has the old rules. Until it gets these, the stricter of the two applies there.", root.display()));
    }
}

fn needs_confirmation(change: &Change) -> bool {
    change.found.accepted.is_none()
        || change.comparison.direction.loosens()
        || change.comparison.errors.new > 0
}

/// Shows what would be accepted. A first version has nothing to be compared with, so it is shown whole.
fn show_change(page: &mut Page, change: &Change) {
    let Some(disk) = &change.found.disk else {
        page.line(WARN, "The file is gone. Accepting that ends its rules.");
        return;
    };
    if change.found.accepted.is_some() {
        page.comparison(&change.comparison);
        return;
    }
    for text in Part::ALL.map(|part| disk.text(part)) {
        page.lines(PLAIN, text.lines());
    }
    let errors = count(change.comparison.errors.new, "error");
    page.line(
        WARN,
        format!("This file has never been accepted, and has {errors}."),
    );
}
