//! The draft on screen: wrapped, highlighted, with findings at their lines. Only lines in view are laid out.

use std::cell::Cell;

use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};

use super::{EditPane, Mode, actions};
use crate::base::{Severity, Span};
use crate::console::command::Command;
use crate::console::model::OpenFile;
use crate::console::theme::Ink;
use crate::console::widgets::{Canvas, Hit, Row, Scroll, cells, show, width, wrap};
use crate::rules::assist::Completion;

const HANG: usize = 2;

/// A row on screen: a line's number, and which of its wrapped rows.
type Spot = (usize, usize);

#[derive(Default)]
pub struct Viewport {
    top: Cell<Spot>,
    /// The columns and rows that the text last had.
    size: Cell<(usize, usize)>,
}

impl Viewport {
    /// Spans within the line.
    fn parts(&self, open: &OpenFile, line: usize) -> Vec<Span> {
        wrap(
            open.analysis.line(line).of(open.draft.buffer().text()),
            self.size.get().0.max(HANG + 2),
            HANG,
        )
    }

    /// Where the cursor is, and its column.
    fn cursor(&self, open: &OpenFile) -> (Spot, usize) {
        let (buffer, line) = (
            open.draft.buffer(),
            open.analysis.line_at(open.draft.buffer().cursor()),
        );
        let (span, parts) = (open.analysis.line(line), self.parts(open, line));
        let row = parts
            .iter()
            .rposition(|part| span.start + part.start <= buffer.cursor())
            .unwrap_or(0);
        let start = span.start + parts.get(row).map_or(0, |part| part.start);
        (
            (line, row),
            indent(row) + width(Span::new(start, buffer.cursor()).of(buffer.text())),
        )
    }

    /// Where a move up or down ends, and the column to go on aiming for.
    pub fn target(
        &self,
        open: &OpenFile,
        command: Command,
        goal: Option<usize>,
    ) -> Option<(usize, Option<usize>)> {
        let (text, page) = (
            open.draft.buffer().text(),
            self.size.get().1.saturating_sub(1).max(1),
        );
        let ((mut line, mut row), column) = self.cursor(open);
        let steps = match command {
            Command::First => return Some((0, None)),
            Command::Last => return Some((text.len(), None)),
            Command::Up | Command::Down => 1,
            Command::PageUp | Command::PageDown => page,
            _ => return None,
        };
        for _ in 0..steps {
            (line, row) = match command {
                Command::Up | Command::PageUp if row > 0 => (line, row - 1),
                Command::Up | Command::PageUp if line > 1 => {
                    (line - 1, self.parts(open, line - 1).len() - 1)
                }
                Command::Down | Command::PageDown if row + 1 < self.parts(open, line).len() => {
                    (line, row + 1)
                }
                Command::Down | Command::PageDown if line < open.analysis.lines.len() => {
                    (line + 1, 0)
                }
                _ => break,
            };
        }
        let (span, parts, goal) = (
            open.analysis.line(line),
            self.parts(open, line),
            goal.unwrap_or(column),
        );
        let (part, mut used) = (*parts.get(row)?, indent(row));
        let mut offset = part.end;
        for cell in cells(span.of(text), part) {
            used += cell.width;
            // The end of a wrapped row is the start of the next one.
            if used > goal || (row + 1 < parts.len() && cell.offset + cell.shown.len() >= part.end)
            {
                offset = cell.offset;
                break;
            }
        }
        Some((span.start + offset, Some(goal)))
    }

    /// The rows of one line: its text, then those of its findings that do not fit at its end.
    fn lay_out(&self, open: &OpenFile, line: usize) -> (Vec<Span>, Option<Row>, Vec<(Row, Span)>) {
        let (parts, room) = (self.parts(open, line), self.size.get().0);
        let text = open.analysis.line(line).of(open.draft.buffer().text());
        let used = parts.last().map_or(0, |part| width(part.of(text))) + indent(parts.len() - 1);
        let mut findings = open.analysis.findings_on(line).take(12).peekable();
        let at_end = findings.next_if(|finding| used + 3 + width(&finding.message) <= room);
        let below = findings.flat_map(|finding| {
            let row = Row::of(finding.severity, format!("  └ {}", finding.message));
            wrap(&row.text, room, 4)
                .into_iter()
                .map(move |part| (row.clone(), part))
        });
        (
            parts,
            at_end.map(|finding| Row::of(finding.severity, format!("   {}", finding.message))),
            below.collect(),
        )
    }

    /// Scrolls no further than it takes to show the cursor, with a little around it.
    fn follow(&self, open: &OpenFile, (line, row): Spot) -> Spot {
        let height = |line: usize| {
            let (parts, _, below) = self.lay_out(open, line);
            parts.len() + below.len()
        };
        let back = |(mut line, mut row): Spot, mut rows: usize| {
            while rows > row && line > 1 {
                (rows, line) = (rows - row - 1, line - 1);
                row = height(line) - 1;
            }
            (line, row.saturating_sub(rows))
        };
        let rows = self.size.get().1;
        let below = (height(line) - 1 - row + usize::from(line < open.analysis.lines.len()) * 2)
            .min(rows / 3);
        let (highest, lowest) = (
            back((line, row), rows.saturating_sub(below + 1)),
            back((line, row), (rows / 3).min(2)),
        );
        self.top.set(self.top.get().max(highest).min(lowest));
        self.top.get()
    }
}

fn indent(row: usize) -> usize {
    if row == 0 { 0 } else { HANG }
}

fn shifted(area: Rect, columns: usize) -> Rect {
    Layout::horizontal([Constraint::Length(columns as u16), Constraint::Fill(1)]).areas::<2>(area)
        [1]
}

pub fn draw(pane: &EditPane, open: &OpenFile, canvas: &mut Canvas<'_>, area: Rect) {
    let (analysis, view) = (&open.analysis, &pane.view);
    let name = open
        .found
        .file
        .path
        .strip_prefix(&open.project)
        .unwrap_or(&open.found.file.path);
    canvas.frame(area, &show::title(name.display()), Ink::Focus);
    let (inside, digits) = (
        area.inner(Margin::new(1, 1)),
        analysis.lines.len().to_string().len().max(3),
    );
    // The last column is left for the cursor at the end of a full row.
    view.size.set((
        usize::from(inside.width).saturating_sub(digits + 4),
        inside.height.into(),
    ));
    let (cursor, column) = view.cursor(open);
    let (top, mut screen_rows, mut cursor_at) = (view.follow(open, cursor), inside.rows(), None);
    'lines: for line in top.0..=analysis.lines.len() {
        let (row, (parts, at_end, below)) = (styled(pane, open, line), view.lay_out(open, line));
        let skipped = if line == top.0 { top.1 } else { 0 };
        for (index, part) in parts.iter().enumerate().skip(skipped) {
            let Some(whole) = screen_rows.next() else {
                break 'lines;
            };
            if index == 0 {
                canvas.line(whole, &gutter(open, line, digits, line == cursor.0));
            }
            let start = shifted(whole, digits + 3);
            let rest = canvas.paint(shifted(start, indent(index)), &row, *part);
            at_end
                .iter()
                .filter(|_| index + 1 == parts.len())
                .for_each(|message| _ = canvas.line(rest, message));
            mark_places(
                canvas,
                whole,
                shifted(start, indent(index)),
                &row,
                *part,
                analysis.line(line).start,
            );
            if (line, index) == cursor {
                cursor_at = Some(shifted(start, column).as_position());
            }
        }
        for ((message, part), whole) in below
            .iter()
            .skip(skipped.saturating_sub(parts.len()))
            .zip(screen_rows.by_ref())
        {
            canvas.paint(
                shifted(whole, digits + if part.start == 0 { 3 } else { 7 }),
                message,
                *part,
            );
        }
    }
    canvas.foot(area, status(open));
    canvas.cursor = cursor_at;
    let chosen = if let Mode::Completing(index) = pane.mode {
        Some(index)
    } else {
        None
    };
    let offered = pane
        .completion
        .as_ref()
        .filter(|words| chosen.is_some() || (pane.offers_words && words.is_begun));
    if let Mode::Searching { .. } = pane.mode {
        let edge = area
            .rows()
            .next_back()
            .unwrap_or_default()
            .inner(Margin::new(2, 0));
        canvas.clear(edge);
        let field = canvas.line(edge, &Row::of(Ink::Accent, " Search: "));
        canvas.field(field, &pane.query);
    } else if let Some((completion, at)) = offered.zip(cursor_at) {
        menu(canvas, inside, at, completion, chosen);
    }
}

/// So that a click finds its offset.
fn mark_places(
    canvas: &mut Canvas<'_>,
    whole: Rect,
    text: Rect,
    row: &Row,
    part: Span,
    line_start: usize,
) {
    canvas
        .hits
        .push((whole, Hit::Place(line_start + part.start)));
    let mut x = text.x;
    for cell in cells(&row.text, part) {
        let width = cell.width as u16;
        canvas.hits.push((
            Rect { x, width, ..text },
            Hit::Place(line_start + cell.offset),
        ));
        x = x.saturating_add(width);
    }
    canvas.hits.push((
        Rect { x, ..text }.intersection(text),
        Hit::Place(line_start + part.end),
    ));
}

fn styled(pane: &EditPane, open: &OpenFile, line: usize) -> Row {
    let (buffer, span) = (open.draft.buffer(), open.analysis.line(line));
    let mut row = show::highlighted(buffer.text(), span, &open.analysis.reading.linted.marks);
    for finding in open.analysis.findings_on(line).take(12) {
        row.inks.extend(
            [finding.severity.into(), Ink::Mark].map(|ink| (show::within(span, finding.span), ink)),
        );
    }
    let found: Vec<_> = actions::matches(&row.text, pane.query.text())
        .map(|span| (span, Ink::Badge))
        .collect();
    row.inks.extend(found);
    row.inks
        .push((show::within(span, buffer.selection()), Ink::Selected));
    row
}

fn gutter(open: &OpenFile, line: usize, digits: usize, has_cursor: bool) -> Row {
    let number = Row::of(
        if has_cursor { Ink::Accent } else { Ink::Dim },
        format!("{line:>digits$} "),
    );
    match (
        open.analysis.findings_on(line).next(),
        open.analysis.gutter.get(&line),
    ) {
        (finding, Some(direction))
            if finding.is_none_or(|finding| {
                direction.loosens() && finding.severity < Severity::Error
            }) =>
        {
            number.put(*direction, direction.glyph())
        }
        (Some(finding), _) => number.put(finding.severity, show::severity_glyph(finding.severity)),
        _ => number,
    }
}

fn status(open: &OpenFile) -> Row {
    let (linted, prints) = (
        &open.analysis.reading.linted,
        open.analysis.comparison.fingerprints,
    );
    let worst = linted.findings.iter().map(|finding| finding.severity).max();
    let change = if prints.old == prints.new {
        String::new()
    } else {
        format!("{} → ", prints.old.short())
    };
    Row::of(worst.map_or(Ink::Dim, Ink::from), linted.counts)
        .dim(format!(" · rules {change}{}", prints.new.short()))
}

fn menu(
    canvas: &mut Canvas<'_>,
    within: Rect,
    cursor: Position,
    completion: &Completion,
    chosen: Option<usize>,
) {
    let column = completion
        .candidates
        .iter()
        .map(|candidate| width(&candidate.word))
        .max()
        .unwrap_or(0)
        + 2;
    let rows: Vec<_> = completion
        .candidates
        .iter()
        .map(|one| Row::of(Ink::Text, &one.word).pad(column).dim(one.hint))
        .collect();
    let wide = rows
        .iter()
        .map(|row| width(&row.text))
        .max()
        .unwrap_or(0)
        .min(70) as u16
        + 5;
    let (above, below) = (
        cursor.y.saturating_sub(within.y),
        within.bottom().saturating_sub(cursor.y + 1),
    );
    let height = (rows.len().min(8) as u16 + 2).min(above.max(below));
    let y = if height <= below {
        cursor.y + 1
    } else {
        cursor.y - height
    };
    let area = Rect::new(
        cursor
            .x
            .saturating_sub(3 + completion.span.range().len().min(20) as u16),
        y,
        wide,
        height,
    )
    .clamp(within);
    canvas.clear(area);
    canvas.frame(area, &Row::default(), Ink::Border);
    let places = canvas.hits.len();
    canvas.rows(
        area.inner(Margin::new(1, 1)),
        0..rows.len(),
        chosen,
        &Scroll::default(),
        |index| rows.get(index).cloned().unwrap_or_default(),
    );
    // A place in this pane is an offset in the text.
    canvas.hits.truncate(places);
}
