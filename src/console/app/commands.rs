//! Runs a command, whether it came from a key, a click or the palette.

use super::jobs::Job;
use super::{App, Effect};
use crate::base::Keyword;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::overlays::{Review, layers, settings};
use crate::console::panes::Pane;
use crate::console::terminal::{Aside, Signal};
use crate::console::view::Input;
use crate::services::owner::OwnerError;

impl App {
    pub(super) fn run(&mut self, command: Command) -> Result<(), OwnerError> {
        self.sync();
        if let Some(refusal) = self.view().refusal(command, &self.model) {
            self.say(refusal);
            return Ok(());
        }
        let intent = match command {
            Command::Save => Review::open(&self.model),
            Command::Settings | Command::InForce | Command::Suggest | Command::Hindsight
                if self.model.open.is_blank() =>
            {
                Intent::say("Pick a starter first.")
            }
            Command::Settings => Intent::open(settings::form(&self.model)),
            Command::InForce => Intent::open(layers::picker(&self.model)),
            Command::Suggest => {
                self.jobs.want(Job::Suggestions);
                Intent::Nothing
            }
            Command::Hindsight => match self.offer_to_read_transcripts() {
                Some(dialog) => Intent::open(dialog),
                None => Intent::say("No host has kept a transcript of this project."),
            },
            Command::Help => Intent::open(self.help()),
            Command::Palette => Intent::open(self.palette()),
            Command::Themes => Intent::open(self.themes())
                .then(Intent::PreviewTheme(Some(self.theme.name.clone()))),
            Command::Projects => Intent::open(self.projects()),
            Command::Hosts => Intent::open(self.host_picker()?),
            Command::Editor => return self.hand_off(),
            _ if self.view().commands().contains(&command) => {
                self.ask_view(Input::Command(command))
            }
            Command::Back | Command::Quit if !self.overlays.is_empty() => {
                Intent::PreviewTheme(None).closing()
            }
            _ => {
                self.run_unclaimed(command);
                Intent::Nothing
            }
        };
        self.perform(intent)
    }

    /// Runs a command for which the view has no meaning of its own.
    fn run_unclaimed(&mut self, command: Command) {
        let mut panes = Pane::ALL.iter().copied();
        match command {
            Command::Quit => self.quit(),
            Command::Suspend => self.effects.push(Effect::StepAside(Aside::Shell)),
            Command::Redraw => self.effects.push(Effect::StepAside(Aside::Nobody)),
            Command::Mouse => self.toggle_mouse(),
            Command::NextPane => {
                let next = panes.find(|pane| *pane > self.front);
                self.show(next.unwrap_or(Pane::Edit));
            }
            Command::PreviousPane => {
                let previous = panes.rfind(|pane| *pane < self.front);
                let last = Pane::ALL.last().copied();
                self.show(previous.or(last).unwrap_or(Pane::Edit));
            }
            _ => {
                if let Some(pane) = panes.find(|pane| pane.command() == command) {
                    self.show(pane);
                }
            }
        }
    }

    fn toggle_mouse(&mut self) {
        self.config.mouse = !self.config.mouse;
        self.signal(Signal::Mouse(self.config.mouse));
        if self.config.mouse {
            self.say("The mouse is on.");
        } else {
            self.say("The mouse is off, so the terminal's own selection works.");
        }
    }
}
