//! Puts rows, lists and boxes on the screen. Everything is clipped, so no size can fail.

use std::ops::Range;

use ratatui::buffer::Buffer as Screen;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::{Buffer, Doc, Row, Scroll, Selection, cells, width, wrap};
use crate::base::Span;
use crate::console::command::Command;
use crate::console::theme::{Theme, ThemeRole};

/// What the mouse would find there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hit {
    Command(Command),
    /// A row of a list, or an offset in the text.
    Place(usize),
    Details,
}

pub struct Canvas<'a> {
    pub screen: &'a mut Screen,
    pub theme: &'a Theme,
    /// A later one covers an earlier one.
    pub hits: Vec<(Rect, Hit)>,
    pub cursor: Option<Position>,
}

/// A list and its details: side by side where there is room, else the list on top with at most `rows` rows.
pub fn beside_or_above(area: Rect, rows: usize) -> [Rect; 2] {
    if area.width >= 110 {
        return Layout::horizontal([Constraint::Percentage(40), Constraint::Fill(1)]).areas(area);
    }
    let height = (saturating_u16(rows.max(1)).saturating_add(2)).min(area.height * 2 / 5 + 1);
    Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area)
}

/// For a list that is longer than its box.
pub fn place_in_list(index: usize, count: usize) -> Row {
    Row::of(ThemeRole::Dim, format!("{} of {count}", index + 1))
}

fn saturating_u16(count: usize) -> u16 {
    count.try_into().unwrap_or(u16::MAX)
}

/// What is left of the area after so many columns.
fn past(area: Rect, columns: usize) -> Rect {
    let columns = saturating_u16(columns).min(area.width);
    Rect {
        x: area.x + columns,
        width: area.width - columns,
        ..area
    }
}

impl Canvas<'_> {
    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.screen);
        self.screen
            .set_style(area, self.theme.style(ThemeRole::Text));
    }

    /// Paints that part of the row from the area's left edge. Returns the rest of the area.
    pub fn paint(&mut self, area: Rect, row: &Row, part: Span) -> Rect {
        let mut area = area.intersection(self.screen.area);
        let roles: Vec<_> = row
            .roles
            .iter()
            .filter(|(span, _)| span.start < part.end && part.start < span.end)
            .collect();
        for cell in cells(&row.text, part) {
            if area.is_empty() || cell.width > area.width.into() {
                break;
            }
            let mut style = self.theme.style(ThemeRole::Text);
            for (span, role) in &roles {
                if span.range().contains(&cell.offset) {
                    style = style.patch(self.theme.style(*role));
                }
            }
            // A spelled-out control character must not pass for ordinary text.
            if cell.is_escape {
                style = style.patch(self.theme.style(ThemeRole::Error));
            }
            self.screen.set_stringn(
                area.x,
                area.y,
                &cell.shown,
                cell.width,
                Style::reset().patch(style),
            );
            area = past(area, cell.width);
        }
        area
    }

    /// Draws one line, cut with `…` if it is too long. Returns the rest of the area.
    pub fn line(&mut self, mut area: Rect, row: &Row) -> Rect {
        // A tail that would take over two thirds of the line is left out.
        if let Some(tail) = &row.tail
            && width(&tail.text) * 3 <= usize::from(area.width) * 2
        {
            let room = usize::from(area.width) - width(&tail.text);
            self.line(past(area, room), tail);
            area.width = saturating_u16(room.saturating_sub(1));
        }
        let whole = Span::new(0, row.text.len());
        if !is_wider_than(&row.text, area.width.into()) {
            return self.paint(area, row, whole);
        }
        let text_area = Rect {
            width: area.width.saturating_sub(1),
            ..area
        };
        let rest = self.paint(text_area, row, whole);
        let ellipsis_area = Rect {
            width: area.width.min(1),
            ..rest
        };
        self.paint(
            ellipsis_area,
            &Row::of(ThemeRole::Dim, "…"),
            Span::new(0, '…'.len_utf8()),
        )
    }

    /// Draws one line that runs the command when it is clicked. Returns the rest of the area.
    pub fn button(&mut self, area: Rect, row: &Row, command: Command) -> Rect {
        let rest = self.line(area, row);
        let taken = Rect {
            width: area.width - rest.width,
            ..area
        };
        self.hits.push((taken, Hit::Command(command)));
        rest
    }

    /// A text box of one line, scrolled to its cursor.
    pub fn field(&mut self, area: Rect, buffer: &Buffer) {
        let mut row = Row::of(ThemeRole::Text, buffer.text());
        row.roles.push((buffer.selection(), ThemeRole::Selected));
        let before: Vec<_> = cells(&row.text, Span::new(0, buffer.cursor()))
            .map(|cell| (cell.offset, cell.width))
            .collect();
        let mut start = buffer.cursor();
        let mut column = 0;
        for (offset, width) in before.into_iter().rev() {
            if column + width >= area.width.into() {
                break;
            }
            start = offset;
            column += width;
        }
        self.paint(area, &row, Span::new(start, row.text.len()));
        self.cursor = Some(past(area, column).as_position());
    }

    /// Draws a titled border. Returns the inside, less a column of padding on each side.
    pub fn frame(&mut self, area: Rect, title: &Row, role: ThemeRole) -> Rect {
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(self.theme.style(role))
            .render(area, self.screen);
        if !title.text.is_empty() {
            self.line(
                area.inner(Margin::new(1, 0)),
                &Row::of(ThemeRole::Text, " ").join(title.clone()).text(" "),
            );
        }
        area.inner(Margin::new(2, 1))
    }

    /// Draws the row on a frame's bottom edge, to the right.
    pub fn foot(&mut self, area: Rect, row: Row) {
        let edge = area
            .rows()
            .next_back()
            .unwrap_or_default()
            .inner(Margin::new(1, 0));
        self.right(edge, &Row::of(ThemeRole::Text, " ").join(row).text(" "));
    }

    /// Draws the row against the right edge. Returns the area that it took.
    pub fn right(&mut self, area: Rect, row: &Row) -> Rect {
        let area = past(
            area,
            usize::from(area.width).saturating_sub(width(&row.text)),
        );
        self.line(area, row);
        area
    }

    /// A titled line across the inside of a frame that has the keys.
    pub fn rule(&mut self, area: Rect, title: &Row) {
        if !area.is_empty() {
            self.line(
                area.outer(Margin::new(1, 0)),
                &Row::of(
                    ThemeRole::Focus,
                    format!("├{}┤", "─".repeat(area.width.into())),
                ),
            );
            self.line(
                area,
                &Row::of(ThemeRole::Text, " ").join(title.clone()).text(" "),
            );
        }
    }

    /// Dims what lies behind an overlay.
    pub fn dim(&mut self, area: Rect) {
        let quiet = self
            .theme
            .style(ThemeRole::Text)
            .patch(self.theme.style(ThemeRole::Dim));
        self.screen.set_style(area, Style::reset().patch(quiet));
    }

    /// The rows of a form. Returns the line of the selected one.
    pub fn fields(
        &mut self,
        area: Rect,
        selection: &Selection<usize>,
        row: impl Fn(usize) -> Row,
    ) -> Rect {
        self.rows(
            area,
            0..selection.keys().len(),
            Some(selection.index()),
            &selection.list,
            row,
        );
        area.rows()
            .nth(selection.index().saturating_sub(selection.list.top.get()))
            .unwrap_or_default()
    }

    /// A cleared box in the middle, with an inside of at most this size.
    pub fn popup(&mut self, area: Rect, width: u16, height: usize) -> Rect {
        let area = area.centered(
            Constraint::Length(width.saturating_add(4)),
            Constraint::Length(saturating_u16(height + 2)),
        );
        self.clear(area);
        area
    }

    /// Draws the wrapped text, scrolled to its focus when that has moved.
    /// Returns how many lines are hidden above and below.
    pub fn doc(&mut self, area: Rect, doc: &Doc, scroll: &Scroll) -> (usize, usize) {
        let lines = doc.lines(area.width);
        let height = usize::from(area.height);
        let mut top = scroll.top.get();
        if scroll.followed.replace(doc.focus) != doc.focus
            && let Some(focus) = lines.iter().position(|line| Some(line.row) == doc.focus)
        {
            top = top.clamp((focus + 3).saturating_sub(height).min(focus), focus);
        }
        top = top.min(lines.len().saturating_sub(height));
        scroll.top.set(top);
        scroll.height.set(height);
        for (line_area, line) in area.rows().zip(lines.iter().skip(top)) {
            if let Some(row) = doc.rows.get(line.row) {
                self.paint(past(line_area, line.indent), row, line.part);
            }
        }
        self.hits.push((area, Hit::Details));
        (top, lines.len().saturating_sub(top + height))
    }

    /// A framed text that says when it has more to show.
    pub fn panel(&mut self, area: Rect, title: &Row, doc: &Doc, scroll: &Scroll) {
        let inside = self.frame(area, title, ThemeRole::Border);
        let hidden = self.doc(inside, doc, scroll);
        self.more(area, hidden);
    }

    /// Says on a frame's bottom edge how many lines are hidden, given the counts above and below.
    pub fn more(&mut self, area: Rect, hidden: (usize, usize)) {
        match hidden {
            (0, 0) => {}
            (above, 0) => self.foot(area, Row::of(ThemeRole::Dim, format!("↑ {above} more"))),
            (_, below) => self.foot(area, Row::of(ThemeRole::Accent, format!("↓ {below} more"))),
        }
    }

    /// The rows of `range`, scrolled so that the selected one shows. Only those in view are made.
    pub fn rows(
        &mut self,
        area: Rect,
        range: Range<usize>,
        selected: Option<usize>,
        scroll: &Scroll,
        row: impl Fn(usize) -> Row,
    ) {
        let height = usize::from(area.height);
        let mut top = scroll.top.get();
        if let Some(index) = selected
            && range.contains(&index)
        {
            let at = index - range.start;
            top = top.clamp((at + 2).saturating_sub(height).min(at), at);
        }
        top = top.min(range.len().saturating_sub(height));
        scroll.top.set(top);
        scroll.height.set(height);
        for (line, index) in area.rows().zip(range.skip(top)) {
            let is_selected = selected == Some(index);
            let rest = self.line(
                line,
                &Row::of(ThemeRole::Accent, if is_selected { "▸ " } else { "  " }),
            );
            self.line(rest, &row(index));
            if is_selected {
                self.screen.set_style(
                    line,
                    self.theme
                        .style(ThemeRole::Selected)
                        .remove_modifier(Modifier::DIM),
                );
            }
            self.hits.push((line, Hit::Place(index)));
        }
    }

    /// A framed list that has the keys.
    pub fn list<K: PartialEq>(
        &mut self,
        area: Rect,
        title: &Row,
        selection: &Selection<K>,
        row: impl Fn(usize) -> Row,
    ) {
        self.frame(area, title, ThemeRole::Focus);
        let inside = area.inner(Margin::new(1, 1));
        let count = selection.keys().len();
        self.rows(
            inside,
            0..count,
            Some(selection.index()),
            &selection.list,
            row,
        );
        if count > inside.height.into() {
            self.foot(area, place_in_list(selection.index(), count));
        }
    }
}

/// One line on screen of a row that may be wrapped over several.
pub struct WrappedLine {
    /// The row's index in its `Doc`.
    row: usize,
    part: Span,
    indent: usize,
}

impl Doc {
    /// Wraps every row to the width.
    pub fn lines(&self, width: u16) -> Vec<WrappedLine> {
        let mut lines = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let hang = row.hang.min(usize::from(width) / 2);
            for part in wrap(&row.text, width.into(), hang) {
                let indent = if part.start == 0 { 0 } else { hang };
                lines.push(WrappedLine {
                    row: index,
                    part,
                    indent,
                });
            }
        }
        lines
    }
}

/// Stops measuring at the edge, since an agent's text can be very long.
fn is_wider_than(text: &str, columns: usize) -> bool {
    let mut used = 0;
    for cell in cells(text, Span::new(0, text.len())) {
        used += cell.width;
        if used > columns {
            return true;
        }
    }
    false
}
