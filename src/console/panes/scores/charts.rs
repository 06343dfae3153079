//! The Scores pane's line charts: the score over time, and similarity over a run of traces.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::symbols::Marker;
use ratatui::widgets::{Axis, Chart, Dataset, GraphType, Widget};

use super::card;
use crate::console::model::{Findings, Model, Scoring};
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Canvas, Row, show};
use crate::records::Time;
use crate::records::aap::Thresholds;

/// The columns that the y axis takes with its labels.
const Y_AXIS_WIDTH: u16 = 4;

const MARK_WIDTH: u16 = 4;

/// A line chart with a dotted threshold, and marks below its x axis.
pub struct Plot {
    title: Row,
    /// The line's points as `(x, y)`, from left to right.
    points: Vec<(f64, f64)>,
    /// The level to stay over.
    threshold: f64,
    y_range: [f64; 2],
    marks: Vec<Mark>,
    /// Says what the x axis covers.
    caption: String,
}

/// A label for an event at one place on the x axis.
struct Mark {
    x: f64,
    label: Row,
}

/// The x values of a plot's first and last points.
struct XRange {
    start: f64,
    end: f64,
}

impl XRange {
    /// How far along the range `x` lies, from 0 to 1.
    fn fraction(&self, x: f64) -> f64 {
        (x - self.start) / (self.end - self.start)
    }
}

/// Plots the score over time, and marks each accepted version. It needs two scores or more.
pub fn trend(scores: &Scoring, model: &Model) -> Option<Plot> {
    let [(first_at, _), .., (last_at, _)] = scores.trend.as_slice() else {
        return None;
    };
    let threshold = card::bar_level(&scores.card)?;

    let mut points = Vec::new();
    let mut lowest = threshold;
    for (at, score) in &scores.trend {
        points.push((time_to_x(*at), *score));
        lowest = lowest.min(*score);
    }
    // The axis starts at a multiple of ten, far enough down that no line runs along its edge.
    let y_start = ((lowest - 5.0) / 10.0).floor().max(0.0) * 10.0;

    let mut marks = Vec::new();
    for snapshot in model.open.snapshots.iter().rev() {
        if (*first_at..=*last_at).contains(&snapshot.accepted_at) {
            marks.push(Mark {
                x: time_to_x(snapshot.accepted_at),
                label: Row::of(ThemeRole::Heading, format!("▴snapshot {}", snapshot.number)),
            });
        }
    }

    let from = show::time(*first_at, model.now);
    let to = show::time(*last_at, model.now);
    Some(Plot {
        title: show::title("Trend").dim(" · the bar is dotted, versions are marked"),
        points,
        threshold,
        y_range: [y_start, 100.0],
        marks,
        caption: format!("{from} to {to}"),
    })
}

fn time_to_x(at: Time) -> f64 {
    at.timestamp_millis() as f64
}

/// Plots each trace's similarity to the first traces, and marks each drift alert.
pub fn similarity(findings: &Findings) -> Option<Plot> {
    let drift = findings.drift.as_ref()?;
    if drift.similarities.len() < 2 {
        return None;
    }
    let points = drift
        .similarities
        .iter()
        .enumerate()
        .map(|(index, similarity)| (index as f64, *similarity))
        .collect();
    let marks = drift
        .alerts
        .iter()
        .filter_map(|alert| alert.place)
        .map(|place| Mark {
            x: place as f64,
            label: Row::of(ThemeRole::Warning, "▲"),
        })
        .collect();
    Some(Plot {
        title: show::title("Similarity").dim(" · to the first traces"),
        points,
        threshold: Thresholds::default().similarity,
        y_range: [0.0, 1.0],
        marks,
        caption: "oldest to newest".into(),
    })
}

impl Plot {
    pub fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let inside = canvas.frame(area, &self.title, ThemeRole::Border);
        // A smaller chart shows nothing useful, and the subtractions below could underflow.
        if inside.height <= 2 || inside.width <= 20 {
            return;
        }
        let Some(x_range) = self.x_range() else {
            return;
        };

        let above_marks = Rect {
            height: inside.height - 1,
            ..inside
        };
        self.draw_lines(canvas, above_marks, &x_range);

        let line_width = f64::from(inside.width - Y_AXIS_WIDTH - 1);
        for mark in &self.marks {
            let column = Y_AXIS_WIDTH + (x_range.fraction(mark.x) * line_width) as u16;
            let mark_area = Rect::new(inside.x + column, above_marks.bottom(), MARK_WIDTH, 1);
            canvas.line(mark_area.clamp(inside), &mark.label);
        }
        canvas.foot(area, Row::of(ThemeRole::Dim, &self.caption));
    }

    fn x_range(&self) -> Option<XRange> {
        let &(start, _) = self.points.first()?;
        let &(end, _) = self.points.last()?;
        Some(XRange { start, end })
    }

    /// Draws the axis, the dotted threshold and the line itself.
    fn draw_lines(&self, canvas: &mut Canvas<'_>, area: Rect, x_range: &XRange) {
        let theme = canvas.theme;
        let line: Vec<_> = self
            .points
            .iter()
            .map(|&(x, y)| (x_range.fraction(x), y))
            .collect();
        let last_dot = area.width / 2;
        let dots: Vec<_> = (0..=last_dot)
            .map(|dot| (f64::from(dot) / f64::from(last_dot), self.threshold))
            .collect();
        let datasets = vec![
            dataset(&dots, GraphType::Scatter, theme.style(ThemeRole::Dim)),
            dataset(&line, GraphType::Line, theme.style(ThemeRole::Note)),
        ];
        let y_axis = Axis::default()
            .bounds(self.y_range)
            .labels(self.y_range.map(|level| format!("{level:>3}")))
            .style(theme.style(ThemeRole::Dim));
        Chart::new(datasets)
            .x_axis(Axis::default().bounds([0.0, 1.0]))
            .y_axis(y_axis)
            .style(theme.style(ThemeRole::Text))
            .render(area, canvas.screen);
    }
}

fn dataset(points: &[(f64, f64)], graph_type: GraphType, style: Style) -> Dataset<'_> {
    Dataset::default()
        .data(points)
        .marker(Marker::Braille)
        .graph_type(graph_type)
        .style(style)
}
