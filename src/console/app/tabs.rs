//! The top line of the screen: a tab for each pane, and the state of the open file.

use ratatui::layout::Rect;

use super::App;
use crate::base::{Keyword, last_part};
use crate::console::panes::Pane;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Canvas, Row, width};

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
            return Row::of(ThemeRole::Badge, format!(" {key}{name} "));
        }
        let role = if waiting > 0 {
            ThemeRole::Looser
        } else {
            ThemeRole::Text
        };
        let gap = if style == TabStyle::Tight { "" } else { " " };
        Row::of(ThemeRole::Dim, format!(" {key}"))
            .put(role, name)
            .text(gap)
    }

    /// The status in several lengths, the fullest first.
    fn statuses(&self) -> [Row; 4] {
        let (state, in_short) = self.file_state();
        let alone = |state: &str| match self.model.demo {
            Some(_) => self.demo_badge(),
            None => Row::of(ThemeRole::Warning, state).text(" "),
        };
        [
            self.project_status(&self.version_label(), &state),
            self.project_status("", &state),
            alone(&state),
            alone(&in_short),
        ]
    }

    fn project_status(&self, version: &str, state: &str) -> Row {
        let project = last_part(&self.model.open.project);
        let separator = if state.is_empty() { "" } else { " · " };
        self.demo_badge()
            .put(ThemeRole::Strong, format!(" {project}"))
            .dim(version)
            .dim(separator)
            .put(ThemeRole::Warning, state)
            .text(" ")
    }

    fn demo_badge(&self) -> Row {
        if self.model.demo.is_some() {
            Row::of(ThemeRole::Badge, " DEMO ")
        } else {
            Row::default()
        }
    }

    fn version_label(&self) -> String {
        match &self.model.open.layer_file.accepted {
            Some(snapshot) => format!(" · snapshot {}", snapshot.number),
            None => String::new(),
        }
    }

    /// The most urgent thing to say about the open file and its agents, in full and in short. It may be nothing.
    fn file_state(&self) -> (String, String) {
        let open = &self.model.open;
        let mut unguarded = self.model.unguarded.iter();
        // Where there are no rules yet, there is nothing to guard.
        if let Some(health) = unguarded.find(|health| !health.state.is_set_up())
            && !open.is_new()
        {
            let host = health.host;
            return (format!("✗ {host} unguarded"), format!("✗ {host}"));
        }
        let state = if self.model.are_all_paused {
            "all paused"
        } else if open.is_edited() {
            "edited"
        } else if !open.layer_file.is_accepted() {
            "not accepted"
        } else {
            ""
        };
        (state.into(), state.into())
    }
}
