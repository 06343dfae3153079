//! The one place where the console's state changes.

mod chrome;
mod drafts;
mod file;
mod hosts;
mod input;
mod intents;
mod jobs;
mod menus;
mod refresh;

use std::collections::BTreeMap;

use chrono::Utc;
use ratatui::layout::Rect;

use super::Options;
use super::command::Command;
use super::intent::Intent;
use super::keymap::Keymap;
use super::model::Model;
use super::panes::{Pane, Start};
use super::terminal::{Aside, Signal};
use super::theme::{Ink, Theme};
use super::view::View;
use super::widgets::Hit;
use crate::base::Keyword;
use crate::platform::project::{Config, FileError, user_name};
use crate::services::owner::{Owner, OwnerError};

/// What only the event loop can do.
pub enum Effect {
    Quit,
    Signal(Signal),
    StepAside(Aside),
    Work(jobs::Work),
}

pub struct App {
    owner: Owner,
    config: Config,
    model: Model,
    theme: Theme,
    /// The theme that the picker is on.
    previewed: Option<Theme>,
    front: Pane,
    panes: BTreeMap<Pane, Box<dyn View>>,
    /// Stands in for Edit while there is no file.
    start: Start,
    overlays: Vec<Box<dyn View>>,
    /// Shown until the next key.
    message: Option<(Ink, String)>,
    hits: Vec<(Rect, Hit)>,
    needs_drawing: bool,
    effects: Vec<Effect>,
    drafts: drafts::Drafts,
    jobs: jobs::Jobs,
    seen: refresh::Seen,
}

impl App {
    pub fn new(
        Options {
            home,
            file,
            pane,
            theme,
            demo,
        }: Options,
    ) -> Result<Self, OwnerError> {
        let mut faults = Vec::new();
        let mut or_fault = |why: String| faults.push(why);
        let config = home
            .read_config()
            .map_err(|why| or_fault(format!("{why}. Agents are refused until it is mended.")))
            .unwrap_or_default();
        let keys = Keymap::read(&config.text)
            .map_err(|why| or_fault(FileError::content(&home.config_file(), why).to_string()));
        let theme = theme.or(config.theme.clone().filter(|_| !Theme::is_colour_off()));
        let theme = theme.and_then(|name| Theme::load(&name, &home).map_err(&mut or_fault).ok());
        let owner = Owner::open(home)?;
        let model = Model {
            now: Utc::now(),
            demo,
            keymap: keys.or_else(|()| Keymap::read("")).unwrap_or_default(),
            clipboard: String::new(),
            open: file::read(&owner, &config, file)?,
            queue: Default::default(),
            reviews: Vec::new(),
            files: Vec::new(),
            listing: Default::default(),
            activity: Default::default(),
            trace_files: None,
            scores: None,
            decided: Default::default(),
            trial: None,
            grants: Vec::new(),
            unguarded: Vec::new(),
        };
        let mut app = Self {
            start: Start::new(match model.open.is_new() && model.demo.is_none() {
                true => user_name(model.open.found.file.folder()),
                false => "me".into(),
            }),
            effects: vec![Effect::Signal(Signal::Mouse(config.mouse))],
            theme: theme.unwrap_or_else(Theme::fallback),
            front: pane.unwrap_or(Pane::Edit),
            panes: Pane::ALL.iter().map(|&pane| (pane, pane.view())).collect(),
            message: (!faults.is_empty()).then(|| {
                (
                    Ink::Error,
                    format!("Using the defaults: {}", faults.join("; ")),
                )
            }),
            previewed: None,
            overlays: Vec::new(),
            hits: Vec::new(),
            needs_drawing: true,
            drafts: drafts::Drafts::new(&owner.home, &model.open.found.file)?,
            jobs: Default::default(),
            seen: Default::default(),
            owner,
            config,
            model,
        };
        if app.model.demo.is_some() && app.message.is_none() {
            let [queue, help] =
                [Command::ShowQueue, Command::Help].map(|command| app.model.key(command));
            app.say(format!(
                "This is a demo, and nothing is kept. Agents will ask for your yes in a moment: {queue} \
                shows the Queue, and {help} lists the keys."
            ));
        }
        app.opened()?;
        app.refresh()?;
        Ok(app)
    }

    pub fn needs_drawing(&self) -> bool {
        self.needs_drawing
    }

    /// Called after the frame is drawn, so that no key waits for what is done here.
    pub fn effects(&mut self) -> Vec<Effect> {
        self.keep_draft_if_due();
        self.start_jobs();
        std::mem::take(&mut self.effects)
    }

    /// The pane in front, whether or not an overlay covers it.
    fn pane(&self) -> &dyn View {
        match self.panes.get(&self.front) {
            Some(pane) if self.front != Pane::Edit || !self.model.open.is_blank() => pane.as_ref(),
            _ => &self.start,
        }
    }

    /// Whoever has the keys.
    fn view(&self) -> &dyn View {
        self.overlays
            .last()
            .map_or(self.pane(), |overlay| overlay.as_ref())
    }

    fn view_mut(&mut self) -> (&mut dyn View, &Model) {
        let view = match (self.overlays.last_mut(), self.panes.get_mut(&self.front)) {
            (Some(overlay), _) => overlay.as_mut(),
            (_, Some(pane)) if self.front != Pane::Edit || !self.model.open.is_blank() => {
                pane.as_mut()
            }
            _ => &mut self.start,
        };
        (view, &self.model)
    }

    fn sync(&mut self) {
        for view in self
            .panes
            .get_mut(&self.front)
            .into_iter()
            .chain(self.overlays.last_mut())
        {
            view.sync(&self.model);
        }
    }

    fn show(&mut self, pane: Pane) {
        if std::mem::replace(&mut self.front, pane) != pane {
            self.panes
                .get_mut(&pane)
                .into_iter()
                .for_each(|view| view.enter());
            // Its results file may have changed.
            self.jobs.want(jobs::Job::Scores);
        }
    }

    fn act(&mut self, intent: Intent) {
        let done = self.perform(intent);
        self.report(done);
        self.needs_drawing = true;
    }

    fn say(&mut self, text: impl ToString) {
        self.message = Some((Ink::Text, text.to_string()));
    }

    /// A failure is a message, and the console goes on.
    fn report(&mut self, result: Result<(), impl ToString>) {
        let message = result.err().map(|why| (Ink::Error, why.to_string()));
        if message.is_some() && message != self.message {
            (self.message, self.needs_drawing) = (message, true);
        }
    }

    fn signal(&mut self, signal: Signal) {
        self.effects.push(Effect::Signal(signal));
    }
}
