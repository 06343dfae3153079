//! The console with no terminal: keys go in, and a screen buffer comes out. It makes the manual's pictures.

mod scenes;
mod svg;
#[cfg(test)]
mod tests;

use crossterm::event::{Event, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use super::app::{App, Effect};
use super::keymap::Key;
use super::{Options, Pane};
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
    let mut pictures = Vec::new();
    for scene in SCENES {
        let mut console = Offscreen::of(scene, demo, theme, size)?;
        pictures.push((scene.name, svg::of(&console.screen())));
    }
    Ok(pictures)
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
            pane: Some(Pane::Edit),
            theme: Some(theme.into()),
            ..Options::of_demo(demo)
        })?;
        let mut console = Self { app, size };
        console.press(scene.keys);
        Ok(console)
    }

    /// Plays a script: key names with spaces between them, and text to type in quotes.
    fn press(&mut self, script: &str) {
        for (index, part) in script.split('"').enumerate() {
            let is_quoted = index % 2 == 1;
            if is_quoted {
                for character in part.chars() {
                    self.press_key(&character.to_string());
                }
            } else {
                for name in part.split_whitespace() {
                    self.press_key(name);
                }
            }
        }
    }

    fn press_key(&mut self, name: &str) {
        if let Ok(key) = Key::read(name) {
            self.screen();
            self.app
                .handle(Event::Key(KeyEvent::new(key.code, key.held)));
        }
    }

    /// Finishes all background work, and then draws.
    fn screen(&mut self) -> Buffer {
        self.app.pause();
        let mut jobs = Vec::new();
        loop {
            for effect in self.app.effects() {
                if let Effect::Work(work) = effect {
                    jobs.push(work);
                }
            }
            let Some(work) = jobs.pop() else { break };
            self.app.finish(work.run());
        }
        let mut screen = Buffer::empty(Rect::from(self.size));
        self.app.draw(&mut screen);
        screen
    }
}
