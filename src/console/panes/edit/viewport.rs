//! Which part of the draft is in view, and where its wrapped lines and the cursor fall. It draws nothing.

use std::cell::Cell;

use crate::base::Span;
use crate::console::command::Command;
use crate::console::model::OpenFile;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Row, cells, width, wrap};
use crate::rules::in_force::Enforcement;

/// How far the later rows of a wrapped line are indented.
const HANG: usize = 2;
/// A line with hundreds of findings must not fill the screen.
pub const MAX_FINDINGS_A_LINE: usize = 12;
const BEFORE_MESSAGE: &str = "   ";

/// A row on screen. The order of the fields is the order on screen.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScreenRow {
    /// The line of the draft, counted from 1.
    pub line: usize,
    /// Which of that line's rows, counted from 0.
    pub row: usize,
}

/// Where a move up or down ends.
pub struct Target {
    pub offset: usize,
    /// The column to go on aiming for, so that a short line on the way does not pull the cursor left.
    pub goal_column: Option<usize>,
}

/// One line of the draft as rows on screen.
pub struct LineLayout {
    /// The rows of its text, as spans within the line.
    pub parts: Vec<Span>,
    /// The first finding's message, if it fits after the text.
    pub message_at_end: Option<Row>,
    /// The rows of the other messages, each a span of its message.
    pub messages_below: Vec<(Row, Span)>,
}

/// Drawing alone knows the size, and it takes no `&mut`, so these are cells.
#[derive(Default)]
pub struct Viewport {
    top: Cell<ScreenRow>,
    columns: Cell<usize>,
    rows: Cell<usize>,
}

/// The columns before the text of a line's row.
pub fn indent(row: usize) -> usize {
    if row == 0 { 0 } else { HANG }
}

fn line_text(open: &OpenFile, line: usize) -> &str {
    open.analysis.line(line).of(open.draft.buffer().text())
}

impl Viewport {
    pub fn resize(&self, columns: usize, rows: usize) {
        self.columns.set(columns);
        self.rows.set(rows);
    }

    /// There is always at least one.
    fn parts(&self, open: &OpenFile, line: usize) -> Vec<Span> {
        // Narrower than this, a wide character would never fit and wrapping would not end.
        let columns = self.columns.get().max(HANG + 2);
        wrap(line_text(open, line), columns, HANG)
    }

    /// The cursor's row and its column.
    pub fn cursor(&self, open: &OpenFile) -> (ScreenRow, usize) {
        let buffer = open.draft.buffer();
        let line = open.analysis.line_at(buffer.cursor());
        let line_start = open.analysis.line(line).start;
        let mut row = 0;
        let mut row_start = line_start;
        for (index, part) in self.parts(open, line).iter().enumerate() {
            if line_start + part.start <= buffer.cursor() {
                row = index;
                row_start = line_start + part.start;
            }
        }
        let before_cursor = Span::new(row_start, buffer.cursor()).of(buffer.text());
        (ScreenRow { line, row }, indent(row) + width(before_cursor))
    }

    /// None if the command is no move up or down.
    pub fn target(
        &self,
        open: &OpenFile,
        command: Command,
        goal_column: Option<usize>,
    ) -> Option<Target> {
        let steps = match command {
            Command::First => {
                return Some(Target {
                    offset: 0,
                    goal_column: None,
                });
            }
            Command::Last => {
                return Some(Target {
                    offset: open.draft.buffer().text().len(),
                    goal_column: None,
                });
            }
            Command::Up | Command::Down => 1,
            Command::PageUp | Command::PageDown => self.rows.get().saturating_sub(1).max(1),
            _ => return None,
        };
        let (mut at, column) = self.cursor(open);
        for _ in 0..steps {
            let next = match command {
                Command::Up | Command::PageUp => self.text_row_above(open, at),
                _ => self.text_row_below(open, at),
            };
            let Some(next) = next else { break };
            at = next;
        }
        let goal_column = goal_column.unwrap_or(column);
        Some(Target {
            offset: self.offset_at(open, at, goal_column)?,
            goal_column: Some(goal_column),
        })
    }

    fn text_row_above(&self, open: &OpenFile, at: ScreenRow) -> Option<ScreenRow> {
        if at.row > 0 {
            return Some(ScreenRow {
                row: at.row - 1,
                ..at
            });
        }
        if at.line <= 1 {
            return None;
        }
        let line = at.line - 1;
        Some(ScreenRow {
            line,
            row: self.parts(open, line).len() - 1,
        })
    }

    fn text_row_below(&self, open: &OpenFile, at: ScreenRow) -> Option<ScreenRow> {
        if at.row + 1 < self.parts(open, at.line).len() {
            return Some(ScreenRow {
                row: at.row + 1,
                ..at
            });
        }
        if at.line >= open.analysis.lines.len() {
            return None;
        }
        Some(ScreenRow {
            line: at.line + 1,
            row: 0,
        })
    }

    /// The offset in the draft that is nearest to that column of the row.
    fn offset_at(&self, open: &OpenFile, at: ScreenRow, column: usize) -> Option<usize> {
        let line_start = open.analysis.line(at.line).start;
        let parts = self.parts(open, at.line);
        let part = *parts.get(at.row)?;
        let is_wrapped = at.row + 1 < parts.len();
        let mut used = indent(at.row);
        for cell in cells(line_text(open, at.line), part) {
            used += cell.width;
            // The end of a wrapped row is the start of the next one, so the cursor stops on its last cell.
            let is_last_cell = cell.offset + cell.shown.len() >= part.end;
            if used > column || (is_wrapped && is_last_cell) {
                return Some(line_start + cell.offset);
            }
        }
        Some(line_start + part.end)
    }

    pub fn lay_out(&self, open: &OpenFile, line: usize) -> LineLayout {
        let columns = self.columns.get();
        let parts = self.parts(open, line);
        let last_part = parts.last().copied().unwrap_or_default();
        let used = indent(parts.len() - 1) + width(last_part.of(line_text(open, line)));

        let mut layout = LineLayout {
            parts,
            message_at_end: None,
            messages_below: Vec::new(),
        };
        for (index, finding) in open
            .analysis
            .findings_on(line)
            .take(MAX_FINDINGS_A_LINE)
            .enumerate()
        {
            let message = &finding.message;
            if index == 0 && used + BEFORE_MESSAGE.len() + width(message) <= columns {
                layout.message_at_end = Some(Row::of(
                    finding.severity,
                    format!("{BEFORE_MESSAGE}{message}"),
                ));
                continue;
            }
            let row = Row::of(finding.severity, format!("  └ {message}"));
            for part in wrap(&row.text, columns, 4) {
                layout.messages_below.push((row.clone(), part));
            }
        }
        if layout.message_at_end.is_none()
            && let Some(enforcement) = open.analysis.limits.get(&line)
        {
            let word = if *enforcement == Enforcement::OnlyShown {
                "only shown"
            } else {
                "enforced"
            };
            if used + BEFORE_MESSAGE.len() + word.len() <= columns {
                layout.message_at_end =
                    Some(Row::of(ThemeRole::Dim, format!("{BEFORE_MESSAGE}{word}")));
            }
        }
        layout
    }

    /// Scrolls no further than it takes to show the cursor, with its findings and a little more. Returns the top row.
    pub fn follow(&self, open: &OpenFile, cursor: ScreenRow) -> ScreenRow {
        let rows = self.rows.get();
        let rest_of_line = self.height(open, cursor.line) - 1 - cursor.row;
        let margin = if cursor.line < open.analysis.lines.len() {
            2
        } else {
            0
        };
        let wanted_below = (rest_of_line + margin).min(rows / 3);
        let wanted_above = (rows / 3).min(2);

        let earliest_top = self.rows_above(open, cursor, rows.saturating_sub(wanted_below + 1));
        let latest_top = self.rows_above(open, cursor, wanted_above);
        let top = self.top.get().max(earliest_top).min(latest_top);
        self.top.set(top);
        top
    }

    /// A line's rows, those of its findings included.
    fn height(&self, open: &OpenFile, line: usize) -> usize {
        let layout = self.lay_out(open, line);
        layout.parts.len() + layout.messages_below.len()
    }

    /// The row that many above this one, or the first.
    fn rows_above(&self, open: &OpenFile, mut at: ScreenRow, mut rows: usize) -> ScreenRow {
        while rows > at.row && at.line > 1 {
            rows -= at.row + 1;
            at.line -= 1;
            at.row = self.height(open, at.line) - 1;
        }
        at.row = at.row.saturating_sub(rows);
        at
    }
}
