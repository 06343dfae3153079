//! Saving is a review: what is looser, what is stricter, the pack's result and any errors.

use ratatui::layout::Rect;

use super::{dialog, layers};
use crate::base::{Severity, count};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Model, Saving};
use crate::console::theme::Ink;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Scroll, show};
use crate::platform::project::today;
use crate::rules::policy::HeaderKey;
use crate::services::owner::{Stamp, stamped};

/// It holds what it showed, so that nothing that changes meanwhile can be saved unseen.
pub struct Review {
    saving: Saving,
    body: Doc,
    /// Why Enter is not enough.
    caution: Option<&'static str>,
    /// From and to.
    version: Option<(String, String)>,
    /// The date in the file, if it is not today's.
    reviewed: Option<String>,
    marks_reviewed: bool,
    scroll: Scroll,
}

impl Review {
    pub fn open(model: &Model) -> Intent {
        let open = &model.open;
        let (comparison, linted) = (&open.analysis.comparison, &open.analysis.reading.linted);
        let header = &linted.policy.rules.header;
        let reviewed = header
            .reviewed
            .filter(|(_, day)| *day != today())
            .map(|(_, day)| day.to_string());
        if open.is_blank() {
            return Intent::say("There is nothing to save yet: pick a starter first.");
        } else if !open.is_edited() && open.found.is_accepted() && reviewed.is_none() {
            return Intent::say("Nothing to save: the file is as you accepted it.");
        }
        let sources = open.draft.sources();
        let is_unseen = open.found.accepted.is_none() && open.found.disk.is_some();
        let cautions = [
            (open.is_overtaken(), "This replaces an outside change."),
            (linted.has_errors(), "The draft has errors."),
            (comparison.direction.loosens(), "This loosens the rules."),
            (
                open.analysis
                    .total
                    .as_ref()
                    .is_some_and(|total| total.loosens()),
                "A case is looser than it expects.",
            ),
            (is_unseen, "This file has never been accepted."),
        ];
        let version = header.text(HeaderKey::Version).filter(|version| {
            let was = open.baseline.policy().rules.header.text(HeaderKey::Version);
            open.found.accepted.is_some()
                && comparison.changes_rules()
                && was.as_ref() == Some(version)
        });
        let mut body = body(model);
        if let Some(disk) = open.found.disk.as_ref().filter(|_| open.is_overtaken()) {
            body.heading("The file changed on disk after you began. Saving changes it so:");
            body.extend(show::text_diff(disk, &sources));
        }
        Intent::open(Self {
            saving: Saving {
                sources,
                seen: open.found.disk.clone(),
            },
            body,
            caution: cautions
                .into_iter()
                .find_map(|(applies, why)| applies.then_some(why)),
            version: version
                .and_then(|version| Some((version.clone(), Stamp::next_version(&version)?))),
            reviewed,
            marks_reviewed: false,
            scroll: Scroll::default(),
        })
    }
}

fn body(model: &Model) -> Doc {
    let (open, mut doc) = (&model.open, Doc::default());
    let (comparison, linted) = (&open.analysis.comparison, &open.analysis.reading.linted);
    if open.found.accepted.is_none() {
        doc.heading("The first version");
        doc.extend(layers::by_verdict(&open.analysis));
        doc.gap();
    }
    if open.found.accepted.is_some() || comparison.changes_rules() {
        doc.add(show::summary(comparison));
        doc.extend(show::changes(comparison, show::flip_details));
        doc.gap();
    }
    if linted.has_errors() {
        doc.line(
            Ink::Error,
            format!(
                "{}: until that is mended, agents must ask before almost everything.",
                count(linted.counts.error, "error")
            ),
        );
        doc.extend(
            linted
                .findings
                .iter()
                .filter(|finding| finding.severity == Severity::Error)
                .map(show::finding),
        );
        doc.gap();
    }
    if let Some(total) = &open.analysis.total {
        doc.add(Row::field("Pack").join(show::pack(total)));
        doc.extend(
            total
                .flips
                .iter()
                .map(|flip| Row::default().pad(9).join(show::flip(flip))),
        );
    }
    doc.extend(
        open.packs
            .iter()
            .filter_map(|file| Some(Row::field("Pack").put(Ink::Error, file.pack.as_ref().err()?))),
    );
    doc.extend(
        open.replay()
            .map(|replay| Row::field("History").join(show::replay(replay))),
    );
    doc
}

impl View for Review {
    fn commands(&self) -> Vec<Command> {
        [
            &[
                Command::Confirm,
                Command::Yes,
                Command::No,
                Command::MarkReviewed,
            ],
            Command::IN_A_LIST,
        ]
        .concat()
    }

    fn refusal(&self, command: Command, _: &Model) -> Option<&'static str> {
        match command {
            Command::Confirm if self.caution.is_some() => {
                Some("Enter is not enough here: read the review, then answer yes.")
            }
            Command::MarkReviewed if self.reviewed.is_none() => Some("It was reviewed today."),
            _ => None,
        }
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        match (command, self.caution) {
            (Command::Confirm, _) => "save",
            (Command::Yes, Some(_)) => "save all the same",
            (Command::Yes | Command::No, _) => "",
            _ => command.label(),
        }
    }

    fn update(&mut self, input: Input, _: &Model) -> Intent {
        match input {
            Input::Command(Command::Confirm | Command::Yes) => {
                let stamp = Stamp {
                    version: self.version.clone().map(|(_, next)| next),
                    reviewed: self.marks_reviewed.then(today),
                };
                return Intent::Save(Saving {
                    sources: stamped(&self.saving.sources, stamp),
                    ..self.saving.clone()
                })
                .closing();
            }
            Input::Command(Command::No) => return Intent::Nothing.closing(),
            Input::Command(Command::MarkReviewed) => self.marks_reviewed = !self.marks_reviewed,
            Input::Command(command) => self.scroll.update(command),
            _ => {}
        }
        Intent::Nothing
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let mut doc = self.body.clone();
        doc.extend(
            self.version
                .iter()
                .map(|(from, to)| Row::field("Version").text(format!("{from} → {to}"))),
        );
        doc.extend(self.reviewed.iter().map(|day| match self.marks_reviewed {
            true => Row::field("Reviewed").text(format!("{day} → {}", today())),
            false => Row::field("Reviewed").text(day).dim(format!(
                "  {} makes it today",
                model.key(Command::MarkReviewed)
            )),
        }));
        let caution = self.caution.map(|why| {
            Row::of(Ink::Dim, " · ").put(
                Ink::Looser,
                format!("{why} {} saves.", model.key(Command::Yes)),
            )
        });
        dialog::draw(
            canvas,
            area,
            &show::title("Review and save").join(caution.unwrap_or_default()),
            &doc,
            &self.scroll,
        );
    }
}
