//! The console with no terminal: keys go in, and a screen buffer comes out. It makes the manual's pictures.

mod scenes;
mod svg;
#[cfg(test)]
mod tests;

use crossterm::event::{Event, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use super::Options;
use super::app::{App, Effect};
use super::keymap::Key;
use crate::demo::Demo;
use crate::platform::project::RulesFile;
use crate::services::owner::{Owner, OwnerError};
use scenes::{SCENES, Scene};

/// Each scene's name, with its picture as SVG.
pub fn pictures(
    demo: &Demo,
    theme: &str,
    size: Size,
) -> Result<Vec<(&'static str, String)>, OwnerError> {
    let picture = |scene: &Scene| {
        Ok((
            scene.name,
            svg::of(&Offscreen::of(scene, demo, theme, size)?.screen()),
        ))
    };
    SCENES.iter().map(picture).collect()
}

struct Offscreen {
    app: App,
    size: Size,
}

impl Offscreen {
    fn of(scene: &Scene, demo: &Demo, theme: &str, size: Size) -> Result<Self, OwnerError> {
        let file = if scene.is_first_run {
            RulesFile::at(&demo.root.join("new/ALIGNMENT.md"))
        } else {
            demo.file.clone()
        };
        // No scene saves, so the draft is all that an earlier one can leave.
        let owner = Owner::open(demo.home.clone())?;
        for draft in owner.left_drafts(&file, None)?.drafts {
            owner.remove_left_draft(&draft);
        }
        let app = App::new(Options {
            file,
            theme: Some(theme.into()),
            ..Options::of_demo(demo)
        })?;
        let mut console = Self { app, size };
        console.press(scene.keys);
        Ok(console)
    }

    /// Keys by name with spaces between, and text to type in quotes.
    fn press(&mut self, script: &str) {
        for (part, is_text) in script.split('"').zip([false, true].into_iter().cycle()) {
            let names: Vec<String> = match is_text {
                true => part.chars().map(Into::into).collect(),
                false => part.split_whitespace().map(Into::into).collect(),
            };
            for key in names.iter().flat_map(|name| Key::read(name)) {
                self.screen();
                self.app
                    .handle(Event::Key(KeyEvent::new(key.code, key.held)));
            }
        }
    }

    /// Once all background work is done.
    fn screen(&mut self) -> Buffer {
        let work = |effect| {
            if let Effect::Work(work) = effect {
                Some(work)
            } else {
                None
            }
        };
        self.app.pause();
        let mut jobs = Vec::new();
        loop {
            jobs.extend(self.app.effects().into_iter().filter_map(work));
            let Some(next) = jobs.pop() else { break };
            self.app.finish(next.job.clone(), next.run());
        }
        let mut screen = Buffer::empty(Rect::from(self.size));
        self.app.draw(&mut screen);
        screen
    }
}
