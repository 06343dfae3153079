//! The review that every save goes through: what is looser, what is stricter, how the packs fare,
//! and any errors. It must never save a text other than the one that it showed.

use ratatui::layout::Rect;

use super::{dialog, layers};
use crate::base::{Severity, count, on_one_line};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Model, OpenFile, Saving};
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Scroll, show};
use crate::platform::project::today;
use crate::rules::Part;
use crate::rules::policy::{HeaderKey, Verdict};
use crate::services::owner::{Stamp, stamped};

/// The review's own commands, in the order of the footer.
const COMMANDS: &[Command] = &[
    Command::Confirm,
    Command::Yes,
    Command::No,
    Command::MarkReviewed,
];

pub struct Review {
    /// A copy of what is shown, so that nothing that changes meanwhile can be saved unseen.
    saving: Saving,
    body: Doc,
    /// Why this save needs an explicit yes, so that Enter is not enough.
    caution: Option<&'static str>,
    version_bump: Option<VersionBump>,
    /// The file's `reviewed` date, unless it is today's.
    last_reviewed: Option<String>,
    /// Whether saving sets the `reviewed` date to today.
    marks_reviewed: bool,
    scroll: Scroll,
}

/// The change that saving makes to the version in the file's header.
struct VersionBump {
    from: String,
    to: String,
}

impl Review {
    /// Opens the review of the draft, or says why there is nothing to save.
    pub fn open(model: &Model) -> Intent {
        let open = &model.open;
        if open.is_blank() {
            return Intent::say("There is nothing to save yet: pick a starter first.");
        }
        let last_reviewed = last_reviewed(open);
        // An unchanged file is still worth saving while it can be marked as reviewed.
        if !open.is_edited() && open.layer_file.is_accepted() && last_reviewed.is_none() {
            return Intent::say("Nothing to save: the file is as you accepted it.");
        }

        if let Some(fault) = open.analysis.parsed.house.faults.first() {
            let message = "House rules with errors cannot be saved, since the one that cannot be read may be a `never`.";
            return Intent::GoToLine(Part::House, fault.line)
                .then(Intent::Say(ThemeRole::Error, message.into()));
        }

        let sources = open.draft.sources();
        let mut body = Doc::default();
        add_verdict_changes(&mut body, open);
        add_errors(&mut body, open);
        add_pack_results(&mut body, open);
        if let Some(replay) = open.replay() {
            body.add(Row::field("History").join(show::replay(replay)));
        }
        for root in open.layer_file.file.trees_without(&sources) {
            let row = Row::field("Worktree").put(ThemeRole::Warning, model.place(&root));
            body.add(
                row.text(" still has the old rules, and the stricter of the two applies there"),
            );
        }
        if open.is_overtaken()
            && let Some(disk) = &open.layer_file.disk
        {
            body.heading("The file changed on disk after you began. Saving changes it so:");
            body.extend(show::text_diff(disk, &sources));
        }

        Intent::open(Self {
            saving: Saving {
                sources,
                seen: open.layer_file.disk.clone(),
            },
            body,
            caution: caution(open),
            version_bump: version_bump(open),
            last_reviewed,
            marks_reviewed: false,
            scroll: Scroll::default(),
        })
    }

    fn save(&self) -> Intent {
        let stamp = Stamp {
            version: self.version_bump.as_ref().map(|bump| bump.to.clone()),
            reviewed: self.marks_reviewed.then(today),
        };
        Intent::Save(Saving {
            sources: stamped(&self.saving.sources, stamp),
            seen: self.saving.seen.clone(),
        })
    }

    fn title(&self, model: &Model) -> Row {
        let title = show::title("Review and save");
        let Some(caution) = self.caution else {
            return title;
        };
        let yes_key = model.key(Command::Yes);
        title
            .dim(" · ")
            .put(ThemeRole::Looser, format!("{caution} {yes_key} saves."))
    }

    fn reviewed_row(&self, day: &str, model: &Model) -> Row {
        let row = Row::field("Reviewed");
        if self.marks_reviewed {
            row.text(format!("{day} → {}", today()))
        } else {
            let key = model.key(Command::MarkReviewed);
            row.text(day).dim(format!("  {key} makes it today"))
        }
    }
}

fn last_reviewed(open: &OpenFile) -> Option<String> {
    let (_, day) = open.analysis.parsed.linted.policy.rules.header.reviewed?;
    if day == today() {
        return None;
    }
    Some(day.to_string())
}

/// Gives the gravest reason, if there is one, why this save must not happen by a habitual Enter.
fn caution(open: &OpenFile) -> Option<&'static str> {
    let analysis = &open.analysis;
    if open.is_overtaken() {
        Some("This replaces an outside change.")
    } else if analysis.parsed.linted.has_errors() {
        Some("The draft has errors.")
    } else if analysis.comparison.direction.loosens() {
        Some("This loosens the rules.")
    } else if analysis.total.as_ref().is_some_and(|total| total.loosens()) {
        Some("A case is looser than it expects.")
    } else if open.layer_file.accepted.is_none() && open.layer_file.disk.is_some() {
        Some("This file has never been accepted.")
    } else {
        None
    }
}

/// The version goes up when the rules of an accepted file change.
fn version_bump(open: &OpenFile) -> Option<VersionBump> {
    if open.layer_file.accepted.is_none() || !open.analysis.comparison.changes_rules() {
        return None;
    }
    let draft_header = &open.analysis.parsed.linted.policy.rules.header;
    let accepted_header = &open.baseline.policy().rules.header;
    let from = draft_header.text(HeaderKey::Version)?;
    // A version that the owner set by hand must not be raised again.
    if from != accepted_header.text(HeaderKey::Version)? {
        return None;
    }
    let to = Stamp::next_version(&from)?;
    Some(VersionBump { from, to })
}

fn add_verdict_changes(body: &mut Doc, open: &OpenFile) {
    let comparison = &open.analysis.comparison;
    let is_first_version = open.layer_file.accepted.is_none();
    if is_first_version {
        body.heading("The first version");
        body.extend(layers::by_verdict(&open.analysis));
        for (index, rule) in open.analysis.parsed.house.rules.iter().enumerate() {
            let heading = if index == 0 { "House" } else { "" };
            body.add(Row::field(heading).put(
                Verdict::from(rule.verdict),
                on_one_line(&rule.to_string(), 120),
            ));
        }
        body.gap();
    }
    if !is_first_version || comparison.changes_rules() {
        body.add(show::summary(comparison));
        body.extend(show::changes(comparison, show::flip_details));
        body.gap();
    }
}

fn add_errors(body: &mut Doc, open: &OpenFile) {
    let linted = &open.analysis.parsed.linted;
    if !linted.has_errors() {
        return;
    }
    let errors = count(linted.counts.error, "error");
    body.line(
        ThemeRole::Error,
        format!("{errors}: until that is mended, agents must ask before almost everything."),
    );
    for finding in &linted.findings {
        if finding.severity == Severity::Error {
            body.add(show::finding(finding));
        }
    }
    body.gap();
}

fn add_pack_results(body: &mut Doc, open: &OpenFile) {
    if let Some(total) = &open.analysis.total {
        body.add(Row::field("Pack").join(show::pack(total)));
        for flip in &total.flips {
            body.add(Row::default().pad(9).join(show::flip(flip)));
        }
    }
    for file in open.packs.iter() {
        if let Err(error) = &file.pack {
            body.add(Row::field("Pack").put(ThemeRole::Error, error.to_string()));
        }
    }
}

impl View for Review {
    fn commands(&self) -> Vec<Command> {
        [COMMANDS, Command::IN_A_LIST].concat()
    }

    fn refusal(&self, command: Command, _: &Model) -> Option<&'static str> {
        match command {
            Command::Confirm if self.caution.is_some() => {
                Some("Enter is not enough here: read the review, then answer yes.")
            }
            Command::MarkReviewed if self.last_reviewed.is_none() => Some("It was reviewed today."),
            _ => None,
        }
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        match command {
            Command::Confirm => "save",
            Command::Yes if self.caution.is_some() => "save all the same",
            Command::Yes | Command::No => "",
            _ => command.label(),
        }
    }

    fn update(&mut self, input: Input, _: &Model) -> Intent {
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        match command {
            Command::Confirm | Command::Yes => return self.save().closing(),
            Command::No => return Intent::Nothing.closing(),
            Command::MarkReviewed => self.marks_reviewed = !self.marks_reviewed,
            _ => self.scroll.update(command),
        }
        Intent::Nothing
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let mut doc = self.body.clone();
        if let Some(VersionBump { from, to }) = &self.version_bump {
            doc.add(Row::field("Version").text(format!("{from} → {to}")));
        }
        if let Some(day) = &self.last_reviewed {
            doc.add(self.reviewed_row(day, model));
        }
        dialog::draw(canvas, area, &self.title(model), &doc, &self.scroll);
    }
}
