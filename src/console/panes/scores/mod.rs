//! The Scores pane, which shows how well runs meet the owner's checks and whether traces verify.
//! It shows what a background job has worked out, and never scores or verifies while drawing.

mod card;
mod charts;
mod findings;
mod forms;

use ratatui::layout::{Constraint, Layout, Rect};

use self::charts::Plot;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Model, Scoring};
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Scroll, show};

/// The pane's own commands, in the order of the footer.
const COMMANDS: &[Command] = &[
    Command::RecordRun,
    Command::Bind,
    Command::Import,
    Command::Traces,
    Command::TraceFolder,
];

/// A page that is lower than this has no chart.
const MIN_HEIGHT_FOR_CHART: u16 = 16;

#[derive(Default)]
pub struct Scores {
    page: Page,
    scroll: Scroll,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Page {
    #[default]
    Scorecard,
    Traces,
}

/// What a page shows: a titled text, and perhaps a chart below it.
struct PageContent {
    title: Row,
    body: Doc,
    chart: Option<Plot>,
}

impl PageContent {
    /// The chart takes the lines that the text leaves, within bounds that keep it readable.
    fn chart_height(&self, area: Rect) -> u16 {
        if self.chart.is_none() || area.height < MIN_HEIGHT_FOR_CHART {
            return 0;
        }
        let text_height = self.body.lines(area.width.saturating_sub(4)).len() as u16;
        let framed_height = text_height.saturating_add(2);
        area.height.saturating_sub(framed_height).clamp(7, 20)
    }
}

impl Scores {
    fn switch_page(&mut self) {
        self.page = match self.page {
            Page::Scorecard => Page::Traces,
            Page::Traces => Page::Scorecard,
        };
        self.scroll = Scroll::default();
    }

    fn draw_page(&self, scores: &Scoring, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let content = match self.page {
            Page::Scorecard => PageContent {
                title: card::title(&scores.card),
                body: card::body(scores, model, area.width),
                chart: charts::trend(scores, model),
            },
            Page::Traces => PageContent {
                title: findings::title(&scores.findings),
                body: findings::body(&scores.findings, model),
                chart: charts::similarity(&scores.findings),
            },
        };
        let [text_area, chart_area] = Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(content.chart_height(area)),
        ])
        .areas(area);

        let inside = canvas.frame(text_area, &content.title, ThemeRole::Focus);
        let hidden = canvas.doc(inside, &content.body, &self.scroll);
        canvas.more(text_area, hidden);
        if let Some(chart) = &content.chart {
            chart.draw(canvas, chart_area);
        }
    }
}

impl View for Scores {
    fn commands(&self) -> Vec<Command> {
        [COMMANDS, Command::IN_A_LIST].concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        let open = &model.open;
        let has_saved_checks = !open.is_new() && !open.baseline.policy().rules.checks.is_empty();
        match command {
            Command::RecordRun | Command::Bind if !has_saved_checks => {
                Some("Save a file with checks first.")
            }
            _ => None,
        }
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        if command == Command::Traces && self.page == Page::Traces {
            "scorecard"
        } else {
            command.label()
        }
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        match command {
            Command::RecordRun => forms::pick_task(model),
            Command::Bind => Intent::open(forms::bind(model)),
            Command::Import => Intent::open(forms::import()),
            Command::Traces => {
                self.switch_page();
                Intent::Nothing
            }
            Command::TraceFolder => {
                self.page = Page::Traces;
                Intent::open(forms::trace_folder())
            }
            _ => {
                self.scroll.update(command);
                Intent::Nothing
            }
        }
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let Some(scores) = &model.scores else {
            let loading = Doc::of(ThemeRole::Dim, "…");
            canvas.panel(area, &show::title("Score"), &loading, &self.scroll);
            return;
        };
        self.draw_page(scores, model, canvas, area);
    }
}
