//! The score over time, and similarity over a run of traces.

use ratatui::layout::Rect;
use ratatui::symbols::Marker;
use ratatui::widgets::{Axis, Chart, Dataset, GraphType, Widget};

use crate::console::model::{Findings, Model, Scoring};
use crate::console::theme::Ink;
use crate::console::widgets::{Canvas, Row, show};
use crate::records::Time;
use crate::records::aap::Thresholds;

pub struct Plot {
    title: Row,
    points: Vec<(f64, f64)>,
    /// The level to stay over.
    bar: f64,
    y_range: [f64; 2],
    /// Each with its place along the line.
    marks: Vec<(f64, Row)>,
    span: String,
}

pub fn trend(scores: &Scoring, model: &Model) -> Option<Plot> {
    let ([(first, _), .., (last, _)], x) = (scores.trend.as_slice(), |at: &Time| {
        at.timestamp_millis() as f64
    }) else {
        return None;
    };
    let bar = scores.card.bar.to_string().parse().ok()?;
    let lowest = scores
        .trend
        .iter()
        .map(|(_, score)| *score)
        .fold(bar, f64::min);
    let versions = model
        .open
        .snapshots
        .iter()
        .rev()
        .filter(|one| (first..=last).contains(&&one.accepted_at));
    Some(Plot {
        title: show::title("Trend").dim(" · the bar is dotted, versions are marked"),
        points: scores
            .trend
            .iter()
            .map(|(at, score)| (x(at), *score))
            .collect(),
        bar,
        y_range: [((lowest - 5.0) / 10.0).floor().max(0.0) * 10.0, 100.0],
        marks: versions
            .map(|one| {
                (
                    x(&one.accepted_at),
                    Row::of(Ink::Heading, format!("▴#{}", one.number)),
                )
            })
            .collect(),
        span: format!(
            "{} to {}",
            show::time(*first, model.now),
            show::time(*last, model.now)
        ),
    })
}

pub fn similarity(findings: &Findings) -> Option<Plot> {
    let drift = findings
        .drift
        .as_ref()
        .filter(|drift| drift.similarities.len() > 1)?;
    Some(Plot {
        title: show::title("Similarity").dim(" · to the first traces"),
        points: (0..)
            .map(f64::from)
            .zip(drift.similarities.iter().copied())
            .collect(),
        bar: Thresholds::default().similarity,
        y_range: [0.0, 1.0],
        marks: drift
            .alerts
            .iter()
            .map(|alert| (alert.place as f64, Row::of(Ink::Warning, "▲")))
            .collect(),
        span: "oldest to newest".into(),
    })
}

impl Plot {
    pub fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        const LABELS: u16 = 4;
        let inside = canvas.frame(area, &self.title, Ink::Border);
        let (Some(((start, _), (end, _))), true) = (
            self.points.first().zip(self.points.last()),
            inside.height > 2 && inside.width > 20,
        ) else {
            return;
        };
        let (plot, theme) = (
            Rect {
                height: inside.height - 1,
                ..inside
            },
            canvas.theme,
        );
        let share = |at: f64| (at - start) / (end - start);
        let points: Vec<_> = self
            .points
            .iter()
            .map(|(at, level)| (share(*at), *level))
            .collect();
        let dots: Vec<_> = (0..=inside.width / 2)
            .map(|step| (f64::from(step) / f64::from(inside.width / 2), self.bar))
            .collect();
        let dataset = |points, kind, ink| {
            Dataset::default()
                .data(points)
                .marker(Marker::Braille)
                .graph_type(kind)
                .style(theme.style(ink))
        };
        Chart::new(vec![
            dataset(&dots, GraphType::Scatter, Ink::Dim),
            dataset(&points, GraphType::Line, Ink::Note),
        ])
        .x_axis(Axis::default().bounds([0.0, 1.0]))
        .y_axis(
            Axis::default()
                .bounds(self.y_range)
                .labels(self.y_range.map(|level| format!("{level:>3}")))
                .style(theme.style(Ink::Dim)),
        )
        .style(theme.style(Ink::Text))
        .render(plot, canvas.screen);
        for (at, mark) in &self.marks {
            let column = LABELS + (share(*at) * f64::from(inside.width - LABELS - 1)) as u16;
            canvas.line(
                Rect::new(inside.x + column, plot.bottom(), 4, 1).clamp(inside),
                mark,
            );
        }
        canvas.foot(area, Row::of(Ink::Dim, &self.span));
    }
}
