//! The overlays that belong to no pane.

use super::App;
use crate::base::{join, last_part};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::overlays::{Choice, Dialog, Picker};
use crate::console::theme::{Ink, Theme};
use crate::console::widgets::{Doc, Row, show};
use crate::platform::project::{LayerFile, today};
use crate::rules::Sources;
use crate::rules::assist::{Proposal, proposals};
use crate::rules::compare::Comparison;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::Step;

impl App {
    /// The keys that give the command now. While typing, letters do not.
    pub(super) fn keys_of(&self, command: Command) -> impl Iterator<Item = String> {
        let (keys, is_typing) = (
            self.model.keymap.keys(command).iter(),
            self.view().is_typing(),
        );
        keys.filter(move |key| !is_typing || key.text().is_none())
            .map(ToString::to_string)
    }

    pub(super) fn help(&self) -> Dialog {
        let moves = [Command::IN_A_LIST, Command::MOVES_IN_TEXT, Command::ERASES].concat();
        let group = |command: &Command| match (
            Command::GLOBAL.contains(command),
            moves.contains(command),
        ) {
            (true, _) => "Everywhere",
            (_, true) => "Moving",
            _ => "Here",
        };
        let mut doc = Doc::default();
        for heading in ["Here", "Everywhere", "Moving"] {
            doc.heading(heading);
            for command in self
                .commands()
                .into_iter()
                .filter(|command| group(command) == heading)
            {
                let keys = join(self.keys_of(command), "  ");
                doc.extend((!keys.is_empty()).then(|| {
                    Row::of(Ink::Accent, keys)
                        .pad(21)
                        .hang()
                        .text(command.about())
                }));
            }
        }
        doc.gap();
        doc.line(
            Ink::Dim,
            format!(
                "Rebind keys under [keys] in {}. The palette gives each command's name.",
                self.model.place(&self.owner.home.config_file())
            ),
        );
        Dialog::new("Keys", doc)
    }

    pub(super) fn palette(&self) -> Picker {
        let unlisted = [
            Command::IN_A_LIST,
            Command::MOVES_IN_TEXT,
            Command::ERASES,
            &[Command::Palette, Command::Back, Command::NewLine],
        ]
        .concat();
        let choice = |command: Command| {
            let ink = if self.view().refusal(command, &self.model).is_some() {
                Ink::Dim
            } else {
                Ink::Text
            };
            let keys = Row::of(Ink::Dim, command).put(
                Ink::Accent,
                format!("{:>10} ", join(self.model.keymap.keys(command).first(), "")),
            );
            Choice::new(
                Row::of(ink, command.about()).tail(keys),
                Intent::Run(command),
            )
        };
        Picker::new(
            "Commands",
            self.commands()
                .into_iter()
                .filter(|command| !unlisted.contains(command))
                .map(choice),
        )
    }

    pub(super) fn themes(&self) -> Picker {
        let names = Theme::names(&self.owner.home);
        let current = names
            .iter()
            .position(|name| *name == self.theme.name)
            .unwrap_or(0);
        let choices = names
            .into_iter()
            .map(|name| Choice::new(Row::of(Ink::Text, &name), Intent::KeepTheme(name)));
        Picker::new("Theme", choices).previewing(current, Intent::PreviewTheme)
    }

    pub(super) fn projects(&self) -> Picker {
        let choice = |found: &LayerFile| {
            let mark = if found.file == self.model.open.found.file {
                "open "
            } else {
                ""
            };
            let row = show::title(last_part(found.file.folder()))
                .pad(20)
                .dim(self.model.place(found.file.folder()));
            Choice::new(
                row.tail(Row::of(Ink::Accent, mark)),
                Intent::Switch(found.file.clone()),
            )
        };
        Picker::new("Projects", self.model.files.iter().map(choice))
    }

    pub(super) fn proposals(&self, step: &Step) -> Intent {
        let (draft, reading) = (&self.model.open.draft, &self.model.open.analysis.reading);
        let choice = |proposal: Proposal| {
            let comparison =
                Comparison::with_draft(reading, &ParsedLayer::new(&proposal.sources, today()));
            let sources = Sources {
                rules: draft.in_file_form(&proposal.sources.rules),
                ..proposal.sources
            };
            let said = Intent::say(format!(
                "The draft has the change, and the ask still waits. {} reviews it.",
                self.model.key(Command::Save)
            ));
            Choice::new(
                Row::of(Ink::Text, proposal.title),
                Intent::Load(sources).then(said),
            )
            .with(show::changes(&comparison, |_| Vec::new()))
        };
        let choices = proposals(&draft.plain(), reading.policy(), step)
            .into_iter()
            .map(choice);
        Picker::new("Make it a rule", choices)
            .unless_obvious("No single rule settles this: the step has no category.")
    }
}
