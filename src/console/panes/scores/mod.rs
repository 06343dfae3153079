//! Scores: how well do runs meet my checks?

mod card;
mod charts;
mod forms;

use ratatui::layout::{Constraint, Layout, Rect};

use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::theme::Ink;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Scroll, show};

#[derive(Default)]
pub struct Scores {
    /// The protocol's findings, in place of the scorecard. A wide window has both.
    shows_traces: bool,
    scroll: Scroll,
}

impl View for Scores {
    fn commands(&self) -> Vec<Command> {
        use Command::*;
        [
            &[RecordRun, Bind, Import, Traces, TraceFolder],
            Command::IN_A_LIST,
        ]
        .concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        let has_checks =
            !model.open.baseline.policy().rules.checks.is_empty() && !model.open.is_new();
        (matches!(command, Command::RecordRun | Command::Bind) && !has_checks)
            .then_some("Save a file with checks first.")
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        if command == Command::Traces && self.shows_traces {
            "scorecard"
        } else {
            command.label()
        }
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        self.scroll.update(command);
        match command {
            Command::RecordRun => return forms::pick_task(model),
            Command::Bind => return Intent::open(forms::bind(model)),
            Command::Import => return Intent::open(forms::import()),
            Command::Traces => {
                *self = Self {
                    shows_traces: !self.shows_traces,
                    ..Self::default()
                }
            }
            Command::TraceFolder => {
                self.shows_traces = true;
                return Intent::open(forms::trace_folder());
            }
            _ => {}
        }
        Intent::Nothing
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let Some(scores) = &model.scores else {
            return canvas.panel(
                area,
                &show::title("Score"),
                &Doc::of(Ink::Dim, "…"),
                &self.scroll,
            );
        };
        let [left, right] =
            Layout::horizontal([Constraint::Fill(4), Constraint::Fill(3)]).areas(area);
        let (card_area, traces_area) = match (area.width >= 120, self.shows_traces) {
            (true, _) => (Some(left), Some(right)),
            (false, shows_traces) => (
                (!shows_traces).then_some(area),
                shows_traces.then_some(area),
            ),
        };
        let idle = Scroll::default();
        let mut half =
            |area: Rect, (title, doc): (Row, Doc), has_keys: bool, chart: Option<charts::Plot>| {
                let spare = area
                    .height
                    .saturating_sub(doc.lines(area.width.saturating_sub(4)).len() as u16 + 2);
                let height = if chart.is_some() && area.height >= 16 {
                    spare.clamp(7, 20)
                } else {
                    0
                };
                let [text, plot] =
                    Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]).areas(area);
                let inside = canvas.frame(
                    text,
                    &title,
                    if has_keys { Ink::Focus } else { Ink::Border },
                );
                let hidden = canvas.doc(inside, &doc, if has_keys { &self.scroll } else { &idle });
                canvas.more(text, hidden);
                chart.iter().for_each(|chart| chart.draw(canvas, plot));
            };
        card_area.into_iter().for_each(|area| {
            half(
                area,
                card::scorecard(scores, model, area.width),
                !self.shows_traces,
                charts::trend(scores, model),
            )
        });
        traces_area.into_iter().for_each(|area| {
            half(
                area,
                card::findings(&scores.findings, model),
                self.shows_traces,
                charts::similarity(&scores.findings),
            )
        });
    }
}
