//! The top line of the screen: a tab for each pane, and the state of the open file.

use ratatui::layout::Rect;

use super::App;
use crate::base::{Keyword, excerpt, last_part};
use crate::console::panes::Pane;
use crate::console::theme::Ink;
use crate::console::widgets::{Canvas, Row, width};
use crate::rules::policy::HeaderKey;

/// The columns that spacious tabs must leave free for the status.
const STATUS_COLUMNS: usize = 24;

/// A narrow window gives up the spacing first, then the names. The count of what waits always stays.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TabStyle {
    Spacious,
    Tight,
    KeysOnly,
}

impl App {
    pub(super) fn draw_tabs(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let style = self.tab_style(area.width.into());
        let mut rest = area;
        for &pane in Pane::ALL {
            rest = canvas.button(rest, &self.tab(pane, style), pane.command());
        }
        let statuses = self.statuses();
        if let Some(status) = statuses
            .iter()
            .find(|status| width(&status.text) < rest.width.into())
        {
            canvas.right(rest, status);
        }
    }

    fn tab_style(&self, columns: usize) -> TabStyle {
        if self.tabs_width(TabStyle::Spacious) + STATUS_COLUMNS < columns {
            TabStyle::Spacious
        } else if self.tabs_width(TabStyle::Tight) < columns {
            TabStyle::Tight
        } else {
            TabStyle::KeysOnly
        }
    }

    fn tabs_width(&self, style: TabStyle) -> usize {
        Pane::ALL
            .iter()
            .map(|&pane| width(&self.tab(pane, style).text))
            .sum()
    }

    fn tab(&self, pane: Pane, style: TabStyle) -> Row {
        let key = self.model.key(pane.command());
        let waiting = if pane == Pane::Queue {
            self.model.waiting().count()
        } else {
            0
        };
        let name = if waiting > 0 {
            format!(" {pane} ({waiting})")
        } else if style != TabStyle::KeysOnly || pane == self.front || pane == Pane::Queue {
            format!(" {pane}")
        } else {
            String::new()
        };
        if pane == self.front {
            return Row::of(Ink::Badge, format!(" {key}{name} "));
        }
        let ink = if waiting > 0 { Ink::Looser } else { Ink::Text };
        let gap = if style == TabStyle::Tight { "" } else { " " };
        Row::of(Ink::Dim, format!(" {key}"))
            .put(ink, name)
            .text(gap)
    }

    /// The status in three lengths, the fullest first.
    fn statuses(&self) -> [Row; 3] {
        let state = self.file_state();
        let shortest = if self.model.demo.is_some() {
            self.demo_badge()
        } else {
            Row::of(Ink::Warning, state).text(" ")
        };
        [
            self.project_status(&self.version_label(), state),
            self.project_status("", state),
            shortest,
        ]
    }

    fn project_status(&self, version: &str, state: &str) -> Row {
        let project = last_part(&self.model.open.project);
        let separator = if state.is_empty() { "" } else { " · " };
        self.demo_badge()
            .put(Ink::Strong, format!(" {project}"))
            .dim(version)
            .dim(separator)
            .put(Ink::Warning, state)
            .text(" ")
    }

    fn demo_badge(&self) -> Row {
        if self.model.demo.is_some() {
            Row::of(Ink::Badge, " DEMO ")
        } else {
            Row::default()
        }
    }

    fn version_label(&self) -> String {
        let open = &self.model.open;
        match open.baseline.policy().rules.header.text(HeaderKey::Version) {
            Some(version) if !open.is_new() => {
                format!(" · v{}", excerpt(version.trim_start_matches('v')))
            }
            _ => String::new(),
        }
    }

    /// The most urgent thing to say about the open file and its hosts, which may be nothing.
    fn file_state(&self) -> &'static str {
        let open = &self.model.open;
        let unguarded = &self.model.unguarded;
        if unguarded.iter().any(|health| !health.state.is_set_up()) {
            "✗ unguarded"
        } else if open.is_edited() {
            "edited"
        } else if !open.layer_file.is_accepted() {
            "not accepted"
        } else if !unguarded.is_empty() {
            "hook unseen"
        } else {
            ""
        }
    }
}
