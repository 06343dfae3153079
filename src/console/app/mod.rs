//! The one place where the console's state changes.

mod chrome;
mod commands;
mod drafts;
mod file;
mod hosts;
mod house_rules;
mod input;
mod intents;
mod jobs;
mod menus;
mod refresh;
mod steering;
mod tabs;
mod undo;

use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::Utc;
use ratatui::layout::Rect;

pub use jobs::{Finished, JobError, Work};

use super::Options;
use super::command::Command;
use super::intent::Intent;
use super::keymap::Keymap;
use super::model::{Model, OpenFile};
use super::panes::{Pane, Start};
use super::terminal::{Aside, Signal};
use super::theme::{Theme, ThemeRole};
use super::view::{Input, View};
use super::widgets::Hit;
use crate::base::{Keyword, last_part};
use crate::platform::project::{Config, FileError, Home, RulesFile, user_name};
use crate::services::owner::{Owner, OwnerError};

/// What only the event loop can do.
pub enum Effect {
    Quit,
    Signal(Signal),
    StepAside(Aside),
    Work(Work),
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
    message: Option<(ThemeRole, String)>,
    hits: Vec<(Rect, Hit)>,
    needs_drawing: bool,
    effects: Vec<Effect>,
    drafts: drafts::Drafts,
    jobs: jobs::Jobs,
    seen: refresh::Seen,
}

impl App {
    pub fn new(options: Options) -> Result<Self, OwnerError> {
        // A bad setting must not lock the owner out, so each one falls back to its default.
        let mut faults = Vec::new();
        let config = read_config(&options.home, &mut faults);
        let keymap = read_keymap(&options.home, &config, &mut faults);
        let theme = read_theme(&options, &config, &mut faults);

        let owner = Owner::open(options.home)?;
        let open = file::read(&owner, &config, options.file)?;
        let model = initial_model(open, keymap, options.demo);
        let owner_name = if model.open.is_new() && model.demo.is_none() {
            user_name(model.open.layer_file.file.folder())
        } else {
            "me".into()
        };
        let mut app = Self {
            start: Start::new(owner_name),
            effects: vec![Effect::Signal(Signal::Mouse(config.mouse))],
            theme,
            front: options.pane.unwrap_or(Pane::Edit),
            panes: Pane::ALL.iter().map(|&pane| (pane, pane.view())).collect(),
            message: None,
            previewed: None,
            overlays: Vec::new(),
            hits: Vec::new(),
            needs_drawing: true,
            drafts: drafts::Drafts::new(&owner.home, &model.open.layer_file.file)?,
            jobs: Default::default(),
            seen: Default::default(),
            owner,
            config,
            model,
        };
        if !faults.is_empty() {
            app.show_error(format!("Using the defaults: {}", faults.join("; ")));
        } else if app.model.demo.is_some() {
            app.introduce_demo();
        } else if app.model.open.is_new()
            && let Some(file) = RulesFile::misnamed_near(app.model.open.layer_file.file.folder())
        {
            app.say(format!(
                "{} is not read. If it holds your rules, rename it ALIGNMENT.md.",
                last_part(&file)
            ));
        }
        app.opened()?;
        app.refresh()?;
        // A change to the rules is reviewed as well in the editor, so only what holds up an agent comes first.
        if options.pane.is_none() && !app.model.queue.waiting.is_empty() {
            app.show(Pane::Queue);
        }
        Ok(app)
    }

    fn introduce_demo(&mut self) {
        let help = self.model.key(Command::Help);
        self.say(format!(
            "This is a demo, and nothing is kept. Agents will ask for your yes in a moment. {help} lists the keys."
        ));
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

    /// Whether the first-run screen stands in for the pane in front.
    fn shows_start(&self) -> bool {
        self.front == Pane::Edit && self.model.open.is_blank()
    }

    /// The pane in front, whether or not an overlay covers it.
    fn pane(&self) -> &dyn View {
        match self.panes.get(&self.front) {
            Some(pane) if !self.shows_start() => pane.as_ref(),
            _ => &self.start,
        }
    }

    /// The view that gets the keys: the top overlay, or else the pane.
    fn view(&self) -> &dyn View {
        match self.overlays.last() {
            Some(overlay) => overlay.as_ref(),
            None => self.pane(),
        }
    }

    /// Gives the input to the view that has the keys, and returns what that view asks for.
    fn ask_view(&mut self, input: Input) -> Intent {
        self.sync();
        if let Some(overlay) = self.overlays.last_mut() {
            return overlay.update(input, &self.model);
        }
        if !self.shows_start()
            && let Some(pane) = self.panes.get_mut(&self.front)
        {
            return pane.update(input, &self.model);
        }
        self.start.update(input, &self.model)
    }

    /// Lets the visible views catch up with the model.
    fn sync(&mut self) {
        if let Some(pane) = self.panes.get_mut(&self.front) {
            pane.sync(&self.model);
        }
        if let Some(overlay) = self.overlays.last_mut() {
            overlay.sync(&self.model);
        }
    }

    fn show(&mut self, pane: Pane) {
        if self.front == pane {
            return;
        }
        self.front = pane;
        if let Some(view) = self.panes.get_mut(&pane) {
            view.enter();
        }
        // The results file may have changed while another pane was in front.
        self.jobs.want(jobs::Job::Scores);
        self.jobs.want(jobs::Job::Tasks);
    }

    fn act(&mut self, intent: Intent) {
        if let Err(error) = self.perform(intent) {
            self.show_error(error);
        }
        self.needs_drawing = true;
    }

    fn say(&mut self, text: impl ToString) {
        self.message = Some((ThemeRole::Text, text.to_string()));
    }

    /// Shows a failure as a message, and the console goes on.
    fn show_error(&mut self, error: impl ToString) {
        let message = Some((ThemeRole::Error, error.to_string()));
        // A failure that repeats at every poll must not keep an idle console drawing.
        if message != self.message {
            self.message = message;
            self.needs_drawing = true;
        }
    }

    fn signal(&mut self, signal: Signal) {
        self.effects.push(Effect::Signal(signal));
    }
}

fn read_config(home: &Home, faults: &mut Vec<String>) -> Config {
    match home.read_config() {
        Ok(config) => config,
        Err(error) => {
            faults.push(format!("{error}. Agents are refused until it is mended."));
            Config::default()
        }
    }
}

fn read_keymap(home: &Home, config: &Config, faults: &mut Vec<String>) -> Keymap {
    match Keymap::read(&config.text) {
        Ok(keymap) => keymap,
        Err(error) => {
            faults.push(FileError::content(&home.config_file(), error.to_string()).to_string());
            Keymap::read("").unwrap_or_default()
        }
    }
}

/// A theme named on the command line comes first, then `NO_COLOR`, then the configured theme.
fn read_theme(options: &Options, config: &Config, faults: &mut Vec<String>) -> Theme {
    let configured = if Theme::is_colour_off() {
        None
    } else {
        config.theme.as_ref()
    };
    let Some(name) = options.theme.as_ref().or(configured) else {
        return Theme::fallback();
    };
    match Theme::load(name, &options.home) {
        Ok(theme) => theme,
        Err(error) => {
            faults.push(error.to_string());
            Theme::fallback()
        }
    }
}

/// The model before anything but the open file has been read.
fn initial_model(open: OpenFile, keymap: Keymap, demo: Option<PathBuf>) -> Model {
    Model {
        now: Utc::now(),
        demo,
        undoable: Default::default(),
        keymap,
        clipboard: String::new(),
        open,
        queue: Default::default(),
        queue_search: String::new(),
        are_all_paused: false,
        task_query: Default::default(),
        tasks: Default::default(),
        reviews: Vec::new(),
        records: Vec::new(),
        files: Vec::new(),
        listing: Default::default(),
        activity: Default::default(),
        trace_files: None,
        scores: None,
        decided: Default::default(),
        trial: None,
        grants: Vec::new(),
        unguarded: Vec::new(),
    }
}
