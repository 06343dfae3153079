//! The Decisions pane: does this go against what we decided?

use ratatui::layout::Rect;

use crate::base::count;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::{Field, Form, decisions};
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Selection, beside_or_above, show};
use crate::records::{Decision, DecisionScope, DecisionStatus, Impact};

/// What a row of the list stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
enum RowKey {
    /// The proposal that the owner is trying, by its text.
    Trial(String),
    /// By its id.
    Decision(String),
}

#[derive(Default)]
pub struct Decisions {
    selection: Selection<RowKey>,
}

impl Decisions {
    fn selected<'a>(&self, model: &'a Model) -> Option<&'a Decision> {
        match self.selection.key()? {
            RowKey::Decision(id) => find_decision(model, id),
            RowKey::Trial(_) => None,
        }
    }

    fn draw_details(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let mut title = Row::default();
        let mut doc = if let Some(decision) = self.selected(model) {
            title = show::title(&decision.title);
            decision_details(decision)
        } else if let Some((text, Some(outcome))) = &model.trial {
            title = decisions::status(outcome);
            decisions::details(text, outcome)
        } else if model.trial.is_some() {
            Doc::of(
                ThemeRole::Dim,
                "Checking. The first time, the judge takes some seconds to load. You can go on meanwhile.",
            )
        } else {
            empty_hint(model)
        };
        doc.gap();
        doc.add(Row::field("Flags").dim(&model.decided.impact));
        if !model.decided.has_judge {
            let advice = "none yet, so every check is unknown: run `alignment decisions setup`";
            doc.add(Row::field("Judge").put(ThemeRole::Warning, advice));
        }
        canvas.panel(area, &title, &doc, &self.selection.details);
    }
}

impl View for Decisions {
    fn commands(&self) -> Vec<Command> {
        let own = [Command::Try, Command::Add, Command::Change, Command::Import];
        [&own, Command::IN_A_LIST].concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        match command {
            Command::Change if self.selected(model).is_none() => Some("Select a decision first."),
            _ => None,
        }
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        match command {
            Command::Try => "try a proposal…",
            _ => command.label(),
        }
    }

    fn sync(&mut self, model: &Model) {
        let mut keys = Vec::new();
        if let Some((text, _)) = &model.trial {
            keys.push(RowKey::Trial(text.clone()));
        }
        for decision in &model.decided.decisions {
            keys.push(RowKey::Decision(decision.id.clone()));
        }
        self.selection.set_keys(keys);
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        self.selection.update(&input);
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        match command {
            Command::Add => Intent::open(decisions::form(Decision::new("", ""), None)),
            Command::Change if let Some(decision) = self.selected(model) => {
                Intent::open(decisions::form(decision.clone(), None))
            }
            Command::Import => Intent::open(import_form()),
            Command::Try => Intent::open(trial_form()),
            _ => Intent::Nothing,
        }
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let keys = self.selection.keys();
        let [list, details] = beside_or_above(area, keys.len());
        let title = show::title("Decisions").dim(precision(&model.decided.impact));
        canvas.list(list, &title, &self.selection, |index| {
            keys.get(index)
                .and_then(|key| row(model, key))
                .unwrap_or_default()
        });
        self.draw_details(model, canvas, details);
    }
}

fn find_decision<'a>(model: &'a Model, id: &str) -> Option<&'a Decision> {
    model
        .decided
        .decisions
        .iter()
        .find(|decision| decision.id == id)
}

fn row(model: &Model, key: &RowKey) -> Option<Row> {
    match key {
        RowKey::Decision(id) => Some(decision_row(find_decision(model, id)?)),
        RowKey::Trial(text) => {
            let status = match model.trial.as_ref()? {
                (_, Some(outcome)) => decisions::status(outcome),
                (_, None) => Row::of(ThemeRole::Accent, "… checking"),
            };
            Some(status.text(format!("  {text}")))
        }
    }
}

fn decision_row(decision: &Decision) -> Row {
    let is_active = decision.status == DecisionStatus::Active;
    let mut remarks = Vec::new();
    if decision.scope == DecisionScope::Organisation {
        remarks.push("org ".to_owned());
    }
    if !is_active {
        remarks.push(format!("{} ", decision.status));
    }
    let role = if is_active {
        ThemeRole::Text
    } else {
        ThemeRole::Dim
    };
    Row::of(ThemeRole::Dim, &decision.id)
        .pad(9)
        .put(role, &decision.title)
        .tail(Row::of(ThemeRole::Dim, remarks.join("· ")))
}

fn decision_details(decision: &Decision) -> Doc {
    let mut doc = Doc::default();
    for line in decision.summary.lines() {
        doc.line(ThemeRole::Text, line);
    }
    doc.gap();
    let status = match &decision.superseded_by {
        Some(id) => format!("{} by {id}", decision.status),
        None => decision.status.to_string(),
    };
    doc.add(Row::field("Status").text(format!("{status} · {}", decision.scope)));
    if let Some(url) = &decision.url {
        doc.add(Row::field("Where").text(url));
    }
    doc
}

fn empty_hint(model: &Model) -> Doc {
    let hint = format!(
        "Agents check their proposals against what is recorded here. Press {} to add a decision, \
         or {} to import a folder of ADRs.",
        model.key(Command::Add),
        model.key(Command::Import)
    );
    Doc::of(ThemeRole::Text, hint)
}

/// For the title. It is empty until a flag has been rated.
fn precision(impact: &Impact) -> String {
    let Some(share) = impact.precision else {
        return String::new();
    };
    let rated = count(impact.adjudicated as usize, "rated flag");
    format!(" · precision {:.0}% of {rated}", share * 100.0)
}

fn import_form() -> Form {
    let field = Field::text(
        "path",
        "docs/adr",
        "A folder of Nygard or MADR records. Importing again updates.",
    );
    Form::new(
        "Import decisions",
        "import",
        vec![field],
        |values, model| {
            let folder = values.given("path").ok_or("Name a folder.")?;
            Ok((Doc::default(), Intent::ImportDecisions(model.path(&folder))))
        },
    )
}

fn trial_form() -> Form {
    let field = Field::text("proposal", "", "Nothing is recorded.");
    Form::new("Try a proposal", "check", vec![field], |values, _| {
        let proposal = values
            .given("proposal")
            .ok_or("Type or paste what is proposed.")?;
        // The trial is the list's first row.
        let intent = Intent::TryProposal(proposal).then(Intent::Run(Command::First));
        Ok((Doc::default(), intent))
    })
}
