//! The whole screen: the tabs, the pane, its overlays, the message and the footer.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};

use super::App;
use crate::base::{Keyword, excerpt, last_part};
use crate::console::command::Command;
use crate::console::panes::Pane;
use crate::console::theme::Ink;
use crate::console::widgets::{Canvas, Doc, Hit, Row, Scroll, width};
use crate::rules::policy::HeaderKey;
use crate::services::owner::Keeping;

impl App {
    /// Returns where the cursor goes.
    pub fn draw(&mut self, screen: &mut Buffer) -> Option<Position> {
        self.sync();
        let area = screen.area;
        let mut canvas = Canvas {
            screen,
            theme: self.previewed.as_ref().unwrap_or(&self.theme),
            hits: Vec::new(),
            cursor: None,
        };
        let warning = self.draft_warning();
        let warning_height = warning.lines(area.width).len().min(4) as u16;
        let [top, body, below, bottom] = Layout::vertical([
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(warning_height),
            Constraint::Length(1),
        ])
        .areas(area);
        canvas.clear(area);
        canvas.doc(below, &warning, &Scroll::default());
        self.pane().draw(&self.model, &mut canvas, body);
        self.draw_tabs(&mut canvas, top);
        for overlay in &self.overlays {
            (canvas.hits, canvas.cursor) = (Vec::new(), None);
            // A theme is judged by the screen behind its picker.
            if self.previewed.is_none() {
                canvas.recede(body);
            }
            overlay.draw(&self.model, &mut canvas, body);
        }
        self.draw_message(&mut canvas, body);
        self.draw_footer(&mut canvas, bottom);
        let Canvas { hits, cursor, .. } = canvas;
        (self.hits, self.needs_drawing) = (hits, false);
        cursor.filter(|cursor| area.contains(*cursor))
    }

    /// Gives up the spacing first, then the names of the panes that are not in front. The count always stays.
    fn draw_tabs(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let waiting = self.model.waiting().count();
        let tab = |pane: Pane, is_named: bool, air: &str| {
            let key = self.model.key(pane.command());
            let name = if is_named || pane == self.front || pane == Pane::Queue {
                format!(" {pane}")
            } else {
                String::new()
            };
            let count = if pane == Pane::Queue && waiting > 0 {
                format!(" ({waiting})")
            } else {
                String::new()
            };
            match pane == self.front {
                true => Row::of(Ink::Badge, format!(" {key}{name}{count} ")),
                false if count.is_empty() => {
                    Row::of(Ink::Dim, format!(" {key}")).text(name).text(air)
                }
                false => Row::of(Ink::Dim, format!(" {key}"))
                    .put(Ink::Looser, format!("{name}{count}"))
                    .text(air),
            }
        };
        let tabs = |(is_named, air)| {
            Pane::ALL
                .iter()
                .map(|&pane| (pane, tab(pane, is_named, air)))
                .collect::<Vec<_>>()
        };
        let room = |tabs: &[(Pane, Row)]| {
            usize::from(area.width)
                .saturating_sub(tabs.iter().map(|(_, row)| width(&row.text)).sum())
        };
        let tabs = [((true, " "), 24), ((true, ""), 0)]
            .map(|(style, spare)| (tabs(style), spare))
            .into_iter()
            .find(|(tabs, spare)| room(tabs) > *spare)
            .map_or_else(|| tabs((false, " ")), |(tabs, _)| tabs);
        let mut rest = area;
        for (pane, row) in &tabs {
            let after = canvas.line(rest, row);
            canvas.hits.push((
                Rect {
                    width: rest.width - after.width,
                    ..rest
                },
                Hit::Command(pane.command()),
            ));
            rest = after;
        }
        if let Some(status) = self
            .statuses()
            .into_iter()
            .find(|status| width(&status.text) < rest.width.into())
        {
            canvas.right(rest, &status);
        }
    }

    /// The fullest first.
    fn statuses(&self) -> [Row; 3] {
        let open = &self.model.open;
        let version = open
            .baseline
            .policy()
            .rules
            .header
            .text(HeaderKey::Version)
            .filter(|_| !open.is_new());
        let version = version
            .map(|version| format!(" · v{}", excerpt(version.trim_start_matches('v'))))
            .unwrap_or_default();
        let state = match (open.is_edited(), open.found.is_accepted()) {
            _ if self
                .model
                .unguarded
                .iter()
                .any(|health| !health.state.is_set_up()) =>
            {
                "✗ unguarded"
            }
            (true, _) => "edited",
            (_, false) => "not accepted",
            _ if !self.model.unguarded.is_empty() => "hook unseen",
            _ => "",
        };
        let demo = Row::of(
            Ink::Badge,
            if self.model.demo.is_some() {
                " DEMO "
            } else {
                ""
            },
        );
        let named = |version: &str| {
            let row = demo
                .clone()
                .put(Ink::Strong, format!(" {}", last_part(&open.project)))
                .dim(version);
            row.dim(if state.is_empty() { "" } else { " · " })
                .put(Ink::Warning, state)
                .text(" ")
        };
        [
            named(&version),
            named(""),
            if self.model.demo.is_some() {
                demo.clone()
            } else {
                Row::of(Ink::Warning, state).text(" ")
            },
        ]
    }

    /// It has rows of its own in every pane, since a message would go with the next key.
    fn draft_warning(&self) -> Doc {
        match &self.drafts.keeping {
            Keeping::Safe => Doc::default(),
            Keeping::Elsewhere { folder, why } => {
                let folder = self.model.place(folder);
                let text = format!(
                    "The draft is kept only in {folder}, which a restart may empty. Still trying its usual folder: {why}"
                );
                Row::of(Ink::Warning, " ! ")
                    .hang()
                    .put(Ink::Warning, text)
                    .into()
            }
            Keeping::Nowhere { why } => {
                let text = format!(
                    "The draft is not kept, so leave this console open. Still trying: {why}"
                );
                Row::of(Ink::Error, " ✗ ")
                    .hang()
                    .put(Ink::Error, text)
                    .into()
            }
        }
    }

    /// Over the bottom edge of the pane.
    fn draw_message(&self, canvas: &mut Canvas<'_>, body: Rect) {
        let Some((ink, text)) = &self.message else {
            return;
        };
        let doc = Doc::from(
            Row::of(Ink::Accent, if *ink == Ink::Error { " ✗ " } else { " » " })
                .hang()
                .put(*ink, text),
        );
        let height = doc.lines(body.width.saturating_sub(1)).len().min(6) as u16;
        let [_, area] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]).areas(body);
        canvas.clear(area);
        canvas.doc(
            Rect {
                width: area.width.saturating_sub(1),
                ..area
            },
            &doc,
            &Scroll::default(),
        );
    }

    /// The keys that work now, for as long as there is room. Help always has its place.
    fn draw_footer(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let view = self.view();
        let hint = |command: Command| {
            let is_idle = matches!(command, Command::Save | Command::Settings)
                && !view.commands().contains(&command);
            let label = view.label(command, &self.model);
            let is_shown = !label.is_empty()
                && view.refusal(command, &self.model).is_none()
                && !(is_idle && (command == Command::Settings || !self.model.open.is_edited()));
            let key = self.keys_of(command).next().filter(|_| is_shown)?;
            Some((command, Row::of(Ink::Accent, key).dim(format!(" {label}"))))
        };
        let mut rest = area.inner(Margin::new(1, 0));
        if self.overlays.is_empty() && self.front == Pane::Edit && !self.model.open.is_blank() {
            let mode = if view.is_typing() {
                Row::of(Ink::Badge, " TYPING ")
            } else {
                Row::of(Ink::Dim, "BROWSING")
            };
            rest = canvas.line(rest, &mode.text("  "));
        }
        if let Some((command, row)) = hint(Command::Help) {
            let taken = canvas.right(rest, &row);
            canvas.hits.push((taken, Hit::Command(command)));
            rest.width = rest.width.saturating_sub(taken.width);
        }
        for (command, row) in self
            .commands()
            .into_iter()
            .filter(|command| *command != Command::Help)
            .filter_map(hint)
        {
            if width(&row.text) + 2 <= rest.width.into() {
                let after = canvas.line(rest, &row.text("  "));
                canvas.hits.push((
                    Rect {
                        width: rest.width - after.width,
                        ..rest
                    },
                    Hit::Command(command),
                ));
                rest = after;
            }
        }
    }
}
