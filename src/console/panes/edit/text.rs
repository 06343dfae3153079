//! Draws the draft: wrapped and highlighted, with each finding at its line. Only the lines in view are laid out.

use ratatui::layout::{Constraint, Layout, Margin, Position, Rect, Rows};

use super::viewport::{MAX_FINDINGS_A_LINE, ScreenRow, indent};
use super::{EditPane, Mode, search};
use crate::base::{Counts, Severity, Span, count};
use crate::console::model::OpenFile;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Canvas, Hit, Row, Scroll, cells, show, width};
use crate::rules::Part;
use crate::rules::assist::Completion;
use crate::rules::in_force::Enforcement;

/// Between a line's number and its text: a space, the mark and a space.
const MARK_COLUMNS: usize = 3;
const MAX_MENU_ROWS: usize = 8;
const MAX_MENU_COLUMNS: usize = 70;

pub fn draw(pane: &EditPane, open: &OpenFile, canvas: &mut Canvas<'_>, area: Rect) {
    canvas.frame(area, &title(open), ThemeRole::Focus);
    let inside = area.inner(Margin::new(1, 1));
    let cursor = draw_lines(pane, open, canvas, inside);
    canvas.foot(area, status(open));
    canvas.cursor = cursor;

    if let Mode::Searching { .. } = pane.mode {
        draw_search_field(pane, canvas, area);
    } else if let Some(completion) = pane.offered_completion()
        && let Some(cursor) = cursor
    {
        draw_menu(canvas, inside, cursor, completion, pane.chosen_candidate());
    }
}

/// Both files, of which the one in view stands out.
fn title(open: &OpenFile) -> Row {
    let path = &open.layer_file.file.path;
    let name = path.strip_prefix(&open.project).unwrap_or(path).display();
    let house = &open.analysis.parsed.house;
    let house_name = match house.faults.len() {
        0 => format!("house rules ({})", house.rules.len()),
        faults => format!("house rules ({})", count(faults, "error")),
    };
    if open.draft.part() == Part::House {
        return Row::of(ThemeRole::Dim, format!("{name} · ")).put(ThemeRole::Strong, house_name);
    }
    let role = if house.faults.is_empty() {
        ThemeRole::Dim
    } else {
        ThemeRole::Error
    };
    show::title(name).dim(" · ").put(role, house_name)
}

/// Returns where the cursor is, if it is in view.
fn draw_lines(
    pane: &EditPane,
    open: &OpenFile,
    canvas: &mut Canvas<'_>,
    area: Rect,
) -> Option<Position> {
    let line_count = open.analysis.lines.len();
    let digits = line_count.to_string().len().max(3);
    // The last column is left for the cursor at the end of a full row.
    let columns = usize::from(area.width).saturating_sub(digits + MARK_COLUMNS + 1);
    pane.viewport.resize(columns, area.height.into());
    let (cursor, cursor_column) = pane.viewport.cursor(open);
    let top = pane.viewport.follow(open, cursor);

    let mut painter = Painter {
        pane,
        open,
        digits,
        cursor,
        cursor_column,
        free_rows: area.rows(),
        cursor_position: None,
    };
    for line in top.line..=line_count {
        let hidden_rows = if line == top.line { top.row } else { 0 };
        if painter.draw_line(canvas, line, hidden_rows).is_none() {
            break;
        }
    }
    painter.cursor_position
}

/// Fills the rows of the screen from the top.
struct Painter<'a> {
    pane: &'a EditPane,
    open: &'a OpenFile,
    /// The width of the line numbers.
    digits: usize,
    cursor: ScreenRow,
    cursor_column: usize,
    free_rows: Rows,
    cursor_position: Option<Position>,
}

impl Painter<'_> {
    /// `hidden_rows` of the line lie above the view. Returns None once the screen is full.
    fn draw_line(
        &mut self,
        canvas: &mut Canvas<'_>,
        line: usize,
        hidden_rows: usize,
    ) -> Option<()> {
        let text = self.styled(line);
        let layout = self.pane.viewport.lay_out(self.open, line);
        let line_start = self.open.analysis.line(line).start;
        let text_column = self.digits + MARK_COLUMNS;

        for (row, part) in layout.parts.iter().enumerate().skip(hidden_rows) {
            let screen_row = self.free_rows.next()?;
            if row == 0 {
                canvas.line(screen_row, &self.gutter(line));
            }
            let text_area = shifted(screen_row, text_column);
            let part_area = shifted(text_area, indent(row));
            let after_text = canvas.paint(part_area, &text, *part);
            if row + 1 == layout.parts.len()
                && let Some(message) = &layout.message_at_end
            {
                canvas.line(after_text, message);
            }
            // A click in the gutter goes to the start of the row.
            canvas
                .hits
                .push((screen_row, Hit::Place(line_start + part.start)));
            mark_click_targets(canvas, part_area, &text, *part, line_start);
            if self.cursor == (ScreenRow { line, row }) {
                self.cursor_position = Some(shifted(text_area, self.cursor_column).as_position());
            }
        }

        let hidden_messages = hidden_rows.saturating_sub(layout.parts.len());
        for (message, part) in layout.messages_below.iter().skip(hidden_messages) {
            let hang = if part.start == 0 { 0 } else { 4 };
            canvas.paint(
                shifted(self.free_rows.next()?, text_column + hang),
                message,
                *part,
            );
        }
        Some(())
    }

    /// The line's text. A later style lies over an earlier one: syntax, findings, search matches, the selection.
    fn styled(&self, line: usize) -> Row {
        let analysis = &self.open.analysis;
        let buffer = self.open.draft.buffer();
        let span = analysis.line(line);
        let mut row = show::highlighted(buffer.text(), span, &analysis.marks);
        for finding in analysis.findings_on(line).take(MAX_FINDINGS_A_LINE) {
            let marked = show::within(span, finding.span);
            row.roles.push((marked, finding.severity.into()));
            row.roles.push((marked, ThemeRole::Mark));
        }
        for found in search::matches(&row.text, self.pane.query.text()) {
            row.roles.push((found, ThemeRole::Badge));
        }
        row.roles
            .push((show::within(span, buffer.selection()), ThemeRole::Selected));
        row
    }

    /// The line's number and its one mark. An error outranks a loosening, which outranks any other finding.
    fn gutter(&self, line: usize) -> Row {
        let role = if line == self.cursor.line {
            ThemeRole::Accent
        } else {
            ThemeRole::Dim
        };
        let number = Row::of(role, format!("{line:>digits$} ", digits = self.digits));
        let severity = self
            .open
            .analysis
            .findings_on(line)
            .next()
            .map(|finding| finding.severity);
        if let Some(direction) = self.open.analysis.gutter.get(&line)
            && severity.is_none_or(|severity| direction.loosens() && severity < Severity::Error)
        {
            return number.put(*direction, direction.glyph());
        }
        match severity {
            Some(severity) => number.put(severity, show::severity_glyph(severity)),
            None => match self.open.analysis.limits.get(&line) {
                Some(Enforcement::OnlyShown) => number.dim("○"),
                Some(_) => number.dim("●"),
                None => number,
            },
        }
    }
}

/// The area without its first columns.
fn shifted(area: Rect, columns: usize) -> Rect {
    let [_, rest] =
        Layout::horizontal([Constraint::Length(columns as u16), Constraint::Fill(1)]).areas(area);
    rest
}

/// Records which offset each cell shows, so that a click can move the cursor there.
fn mark_click_targets(
    canvas: &mut Canvas<'_>,
    area: Rect,
    row: &Row,
    part: Span,
    line_start: usize,
) {
    let mut x = area.x;
    for cell in cells(&row.text, part) {
        let width = cell.width as u16;
        canvas.hits.push((
            Rect { x, width, ..area },
            Hit::Place(line_start + cell.offset),
        ));
        x = x.saturating_add(width);
    }
    let past_the_text = Rect { x, ..area }.intersection(area);
    canvas
        .hits
        .push((past_the_text, Hit::Place(line_start + part.end)));
}

/// `1 error · rules 3fa9c1 → 8be204`.
fn status(open: &OpenFile) -> Row {
    let findings = &open.analysis.findings;
    let role = match findings.iter().map(|finding| finding.severity).max() {
        Some(worst) => ThemeRole::from(worst),
        None => ThemeRole::Dim,
    };
    let comparison = &open.analysis.comparison;
    let fingerprints = match (open.draft.part(), comparison.house_fingerprints) {
        (Part::House, None) => return Row::of(role, Counts::of(findings)),
        (Part::House, Some(house)) => house,
        _ => comparison.fingerprints,
    };
    let rules = if fingerprints.old == fingerprints.new {
        format!(" · rules {}", fingerprints.new.short())
    } else {
        format!(
            " · rules {} → {}",
            fingerprints.old.short(),
            fingerprints.new.short()
        )
    };
    Row::of(role, Counts::of(findings)).dim(rules)
}

/// It lies over the bottom edge of the frame.
fn draw_search_field(pane: &EditPane, canvas: &mut Canvas<'_>, area: Rect) {
    let bottom_edge = area
        .rows()
        .next_back()
        .unwrap_or_default()
        .inner(Margin::new(2, 0));
    canvas.clear(bottom_edge);
    let field = canvas.line(bottom_edge, &Row::of(ThemeRole::Accent, " Search: "));
    canvas.field(field, &pane.query);
}

fn draw_menu(
    canvas: &mut Canvas<'_>,
    within: Rect,
    cursor: Position,
    completion: &Completion,
    chosen: Option<usize>,
) {
    let candidates = &completion.candidates;
    let widest_word = candidates
        .iter()
        .map(|candidate| width(&candidate.word))
        .max()
        .unwrap_or(0);
    let mut rows = Vec::new();
    for candidate in candidates {
        rows.push(
            Row::of(ThemeRole::Text, &candidate.word)
                .pad(widest_word + 2)
                .dim(candidate.hint),
        );
    }
    let area = menu_area(within, cursor, &rows, completion.span);
    canvas.clear(area);
    canvas.frame(area, &Row::default(), ThemeRole::Border);

    let text_targets = canvas.hits.len();
    canvas.rows(
        area.inner(Margin::new(1, 1)),
        0..rows.len(),
        chosen,
        &Scroll::default(),
        |index| rows.get(index).cloned().unwrap_or_default(),
    );
    // This pane takes a click's target for an offset in the text, so the menu's rows must not be targets.
    canvas.hits.truncate(text_targets);
}

/// Under the word that is being completed, or above it if there is more room there.
fn menu_area(within: Rect, cursor: Position, rows: &[Row], word: Span) -> Rect {
    let widest_row = rows.iter().map(|row| width(&row.text)).max().unwrap_or(0);
    let columns = widest_row.min(MAX_MENU_COLUMNS) as u16 + 5;
    let room_above = cursor.y.saturating_sub(within.y);
    let room_below = within.bottom().saturating_sub(cursor.y + 1);
    let height = (rows.len().min(MAX_MENU_ROWS) as u16 + 2).min(room_above.max(room_below));
    let y = if height <= room_below {
        cursor.y + 1
    } else {
        cursor.y - height
    };
    let x = cursor
        .x
        .saturating_sub(3 + word.range().len().min(20) as u16);
    Rect::new(x, y, columns, height).clamp(within)
}
