//! The overlays that belong to no pane.

use super::App;
use crate::base::{join, last_part};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::overlays::{Choice, Dialog, Picker};
use crate::console::theme::{Theme, ThemeRole};
use crate::console::widgets::{Doc, Row, show};
use crate::platform::project::LayerFile;

impl App {
    /// The keys that give the command now. While typing, letters do not.
    pub(super) fn keys_of(&self, command: Command) -> impl Iterator<Item = String> {
        let is_typing = self.view().is_typing();
        self.model
            .keymap
            .keys(command)
            .iter()
            .filter(move |key| !is_typing || key.text().is_none())
            .map(ToString::to_string)
    }

    pub(super) fn help(&self) -> Dialog {
        let mut doc = Doc::default();
        for heading in ["Here", "Everywhere", "Moving"] {
            doc.heading(heading);
            for command in self.commands() {
                let keys = join(self.keys_of(command), "  ");
                if help_heading(command) == heading && !keys.is_empty() {
                    doc.add(
                        Row::of(ThemeRole::Accent, keys)
                            .pad(21)
                            .hang()
                            .text(command.about()),
                    );
                }
            }
        }
        doc.gap();
        let config_file = self.model.place(&self.owner.home.config_file());
        doc.line(
            ThemeRole::Dim,
            format!(
                "Rebind keys under [keys] in {config_file}. The palette gives each command's name."
            ),
        );
        Dialog::new("Keys", doc)
    }

    pub(super) fn palette(&self) -> Picker {
        let choices = self
            .commands()
            .into_iter()
            .filter(|command| is_in_palette(*command))
            .map(|command| self.command_choice(command));
        Picker::new("Commands", choices)
    }

    fn command_choice(&self, command: Command) -> Choice {
        let is_refused = self.view().refusal(command, &self.model).is_some();
        let role = if is_refused {
            ThemeRole::Dim
        } else {
            ThemeRole::Text
        };
        let key = join(self.model.keymap.keys(command).first(), "");
        let tail = Row::of(ThemeRole::Dim, command).put(ThemeRole::Accent, format!("{key:>10} "));
        Choice::new(
            Row::of(role, command.about()).tail(tail),
            Intent::Run(command),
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
            .map(|name| Choice::new(Row::of(ThemeRole::Text, &name), Intent::KeepTheme(name)));
        Picker::new("Theme", choices).previewing(current, Intent::PreviewTheme)
    }

    pub(super) fn projects(&self) -> Picker {
        let choices = self
            .model
            .files
            .iter()
            .map(|layer| self.project_choice(layer));
        Picker::new("Projects", choices)
    }

    fn project_choice(&self, layer: &LayerFile) -> Choice {
        let is_open = layer.file == self.model.open.layer_file.file;
        let mark = if is_open { "open " } else { "" };
        let folder = layer.file.folder();
        let row = show::title(last_part(folder))
            .pad(20)
            .dim(self.model.place(folder))
            .tail(Row::of(ThemeRole::Accent, mark));
        Choice::new(row, Intent::Switch(layer.file.clone()))
    }
}

fn moves_or_erases(command: Command) -> bool {
    Command::IN_A_LIST.contains(&command)
        || Command::MOVES_IN_TEXT.contains(&command)
        || Command::ERASES.contains(&command)
}

fn help_heading(command: Command) -> &'static str {
    if Command::GLOBAL.contains(&command) {
        "Everywhere"
    } else if moves_or_erases(command) {
        "Moving"
    } else {
        "Here"
    }
}

fn is_in_palette(command: Command) -> bool {
    !moves_or_erases(command)
        && !matches!(command, Command::Palette | Command::Back | Command::NewLine)
}
