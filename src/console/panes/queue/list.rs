//! The Queue's two lists: what waits above, and what was granted or answered below.

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::groups::groups;
use super::key::Key;
use super::ticks::Ticks;
use crate::base::{excerpt, last_part};
use crate::console::model::Model;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Canvas, Row, Scroll, Selection, place_in_list, show};
use crate::records::{Ask, AskState, Outcome, Time};
use crate::services::owner::Item;

/// The most characters of a label that a row shows.
const MAX_LABEL_CHARS: usize = 300;
/// From this width on, the details stand beside the lists.
const WIDE_COLUMNS: u16 = 130;

/// A line of the lists.
#[derive(Clone, PartialEq, Eq)]
enum Line {
    /// Names the task of the ask at that index, and of those that follow it.
    Heading(usize),
    /// The row at that index of the selection.
    Row(usize),
}

/// The lines of both lists, which are the selection's rows with a heading for each task.
#[derive(Default)]
pub struct Lines {
    lines: Vec<Line>,
    /// How many of them belong to the upper list.
    upper: usize,
    lower_scroll: Scroll,
}

impl Lines {
    /// `keys` must be those of the same model.
    pub fn refresh(&mut self, model: &Model, keys: &[Key]) {
        self.lines.clear();
        let mut index = 0;
        for group in groups(model) {
            if group.first_ask().is_some() {
                self.lines.push(Line::Heading(index));
            }
            self.lines
                .extend((index..index + group.items.len()).map(Line::Row));
            index += group.items.len();
        }
        // An empty list has the one row that says so.
        self.upper = self.lines.len().max(1);
        self.lines.extend((index..keys.len()).map(Line::Row));
    }

    /// The index in the selection that a click on that line means.
    pub fn row_at(&self, line: usize) -> Option<usize> {
        let (Line::Heading(index) | Line::Row(index)) = self.lines.get(line)?;
        Some(*index)
    }

    fn lower(&self) -> usize {
        self.lines.len().saturating_sub(self.upper)
    }

    /// The areas of the lists and of the details. The lists get the whole width until half of it holds a command.
    pub fn split(&self, area: Rect) -> [Rect; 2] {
        if area.width >= WIDE_COLUMNS {
            return Layout::horizontal([Constraint::Percentage(45), Constraint::Fill(1)])
                .areas(area);
        }
        let lower = match self.lower() {
            0 => 0,
            _ if self.upper > 2 => 2,
            rows => 1 + rows.min(2),
        };
        let wanted = u16::try_from(self.upper + lower + 2).unwrap_or(u16::MAX);
        let height = wanted.min(area.height * 2 / 5 + 2);
        Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area)
    }

    /// The height of the upper list inside a frame. What waits comes before what is settled, unless that is selected.
    fn upper_height(&self, inside: u16, is_upper_selected: bool) -> u16 {
        let wanted = u16::try_from(self.upper).unwrap_or(u16::MAX);
        if self.lower() == 0 || (is_upper_selected && wanted.saturating_add(2) > inside) {
            return inside;
        }
        wanted.max(inside / 3).min(inside.saturating_sub(2).max(1))
    }

    pub fn draw(
        &self,
        model: &Model,
        canvas: &mut Canvas<'_>,
        area: Rect,
        selection: &Selection<Key>,
        ticks: &Ticks,
    ) {
        let selected = self
            .lines
            .iter()
            .position(|line| *line == Line::Row(selection.index()));
        let is_upper_selected = selected.is_none_or(|line| line < self.upper);
        let inside = area.inner(Margin::new(1, 1));
        let [upper, divider, lower] = Layout::vertical([
            Constraint::Length(self.upper_height(inside.height, is_upper_selected)),
            Constraint::Max(1),
            Constraint::Fill(1),
        ])
        .areas(inside);
        let draw_line = |line: usize| match self.lines.get(line) {
            Some(Line::Row(index)) => row(model, selection.keys().get(*index), ticks),
            Some(Line::Heading(index)) => {
                let ask = selection.keys().get(*index).and_then(|key| key.ask(model));
                ask.map(heading).unwrap_or_default()
            }
            None => Row::default(),
        };

        canvas.frame(area, &title(model, ticks), ThemeRole::Focus);
        // With only the selected line kept in view, the first ask of a task would lose its heading on the way up.
        if is_upper_selected && let Some(line) = selected {
            selection.list.reveal(line.saturating_sub(1));
        }
        canvas.rows(upper, 0..self.upper, selected, &selection.list, draw_line);
        let waiting = selection
            .keys()
            .iter()
            .filter(|key| key.is_in_waiting_list())
            .count();
        if is_upper_selected && self.upper > upper.height.into() {
            canvas.foot(area, place_in_list(selection.index(), waiting));
        } else if !is_upper_selected && self.lower() > lower.height.into() {
            canvas.foot(
                area,
                place_in_list(selection.index() - waiting, self.lower()),
            );
        } else if self.lower() > lower.height.into() {
            let hidden = self.lower() - usize::from(lower.height);
            canvas.foot(
                area,
                Row::of(ThemeRole::Dim, format!("↓ {hidden} more answered")),
            );
        }
        if self.lower() == 0 {
            return;
        }
        let title = if model.grants.is_empty() {
            "Answered"
        } else {
            "Granted and answered"
        };
        canvas.rule(divider, &show::title(title));
        canvas.rows(
            lower,
            self.upper..self.lines.len(),
            selected,
            &self.lower_scroll,
            draw_line,
        );
    }
}

fn title(model: &Model, ticks: &Ticks) -> Row {
    let mut title = show::title("Waiting");
    let stalled = model.waiting().filter(|item| item.is_stalled()).count();
    if stalled > 0 {
        title = title
            .dim(" · ")
            .put(ThemeRole::Error, format!("{stalled} stalled"));
    }
    if !model.queue_search.is_empty() {
        title = title.dim(format!(" · \"{}\"", model.queue_search));
    }
    if ticks.count() > 0 {
        title = title
            .dim(" · ")
            .put(ThemeRole::Accent, format!("{} ticked", ticks.count()));
    }
    title
}

/// Names the agent and the task that an ask comes from.
pub fn heading(ask: &Ask) -> Row {
    let entry = &ask.entry;
    let row =
        Row::of(ThemeRole::Heading, excerpt(&entry.agent)).dim(format!(" · {}", entry.place()));
    match entry.task_name() {
        Some(name) if Some(name) != entry.context.branch.as_deref() => {
            row.dim(format!(" · {}", first_line(name)))
        }
        _ => row.dim(
            entry
                .task
                .as_deref()
                .map(|id| format!(" · {}", excerpt(id)))
                .unwrap_or_default(),
        ),
    }
}

fn row(model: &Model, key: Option<&Key>, ticks: &Ticks) -> Row {
    let Some(key) = key else {
        return Row::default();
    };
    if let Some(item) = key.item(model) {
        match item {
            Item::Ask(ask) => waiting_ask_row(ask, ticks, model.now),
            _ => Row::of(ThemeRole::Heading, item.kind())
                .dim(format!(" · {} · ", last_part(item.project())))
                .text(item.label()),
        }
    } else if let Some(ask) = key.ask(model) {
        settled_ask_row(ask, model)
    } else if let Some(grant) = key.grant(model) {
        Row::of(ThemeRole::Allowed, "✓ ")
            .put(ThemeRole::Accent, "grant ")
            .text(grant)
    } else if model.queue_search.is_empty() {
        Row::of(ThemeRole::Dim, "Nothing waits for you.")
    } else {
        Row::of(ThemeRole::Dim, "Nothing that waits matches the search.")
    }
}

fn waiting_ask_row(ask: &Ask, ticks: &Ticks, now: Time) -> Row {
    let mut tail = Row::default();
    if ask.entry.stakes.undoable {
        tail = tail.dim("can undo  ");
    }
    tail = match ask.state {
        AskState::Open => tail.join(countdown(ask.deadline, now)),
        _ => tail.put(ThemeRole::Error, "stalled "),
    };
    let tick = if ticks.contains(ask) { "✓ " } else { "  " };
    Row::of(ThemeRole::Accent, tick)
        .text(first_line(&ask.entry.label))
        .join(show::amount(&ask.entry))
        .tail(tail)
}

/// Shows the time that is left to answer, as a warning in the last minute.
fn countdown(deadline: Time, now: Time) -> Row {
    let seconds = (deadline - now).num_seconds().max(0);
    let text = if seconds >= 3600 {
        format!("{} h ", seconds / 3600)
    } else {
        format!("{}:{:02} ", seconds / 60, seconds % 60)
    };
    let role = if seconds < 60 {
        ThemeRole::Warning
    } else {
        ThemeRole::Dim
    };
    Row::of(role, text)
}

fn settled_ask_row(ask: &Ask, model: &Model) -> Row {
    let outcome = match &ask.answer {
        // A yes that the agent has not used yet must not look like a refusal.
        Some((_, answer)) if answer.is_yes() && !ask.used => Outcome::Permitted,
        _ => ask.entry.outcome,
    };
    let row = show::outcome_glyph(outcome)
        .dim(show::time(ask.entry.at, model.now))
        .text(" ")
        .text(first_line(&ask.entry.label))
        .join(show::amount(&ask.entry));
    if model.undoable.contains(&ask.entry.id) {
        row.tail(Row::of(ThemeRole::Accent, "can undo "))
    } else {
        row
    }
}

/// Returns the start of a label's first line, with an ellipsis if more lines follow.
pub fn first_line(label: &str) -> String {
    let (line, rest) = label.trim().split_once('\n').unwrap_or((label, ""));
    let mut text: String = line.chars().take(MAX_LABEL_CHARS).collect();
    if !rest.is_empty() {
        text.push_str(" …");
    }
    text
}
