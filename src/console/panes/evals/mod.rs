//! The Evals pane, which shows whether the draft still gives the verdicts that the owner expects.
//! Every verdict here comes from the rules; the pane works none out by itself.

mod forms;
mod key;
mod text;

use ratatui::layout::Rect;

use self::key::{Key, ListedCase, unguarded_rules};
use crate::base::last_part;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Model, OpenFile};
use crate::console::overlays::{Choice, Dialog, Picker};
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Selection, beside_or_above, show};
use crate::rules::Part;
use crate::rules::eval::Unnoticed;

/// The pane's own commands, in the order of the footer.
const COMMANDS: &[Command] = &[
    Command::AddMissing,
    Command::AddAllMissing,
    Command::Update,
    Command::GoToLine,
    Command::Add,
    Command::Change,
    Command::Remove,
    Command::Try,
];

#[derive(Default)]
pub struct Evals {
    selection: Selection<Key>,
    /// The editions that the rows were made from. The rows are made again only when these change.
    listed: Option<Editions>,
    details: Doc,
}

/// The editions of the draft that the cases' results and their strength are true of.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Editions {
    results: u64,
    strength: Option<u64>,
}

impl Evals {
    fn selected_case<'a>(&self, open: &'a OpenFile) -> Option<ListedCase<'a>> {
        self.selection.key()?.case(open)
    }

    fn selected_rule<'a>(&self, open: &'a OpenFile) -> Option<&'a Unnoticed> {
        self.selection.key()?.unguarded_rule(open)
    }

    /// Adds the case that guards the selected rule, or else the first unguarded one.
    fn add_missing_case(&self, open: &OpenFile) -> Intent {
        let unguarded = self.selected_rule(open).or(unguarded_rules(open).first());
        add_guarding_cases(unguarded)
    }

    fn go_to_line(&self, open: &OpenFile) -> Intent {
        if let Some(listed) = self.selected_case(open) {
            return go_to_deciding_line(&listed, open);
        }
        match self.selected_rule(open).and_then(|rule| rule.line) {
            Some(line) => Intent::GoToLine(Part::Rules, line),
            None => Intent::Run(Command::Settings),
        }
    }
}

fn add_guarding_cases<'a>(rules: impl IntoIterator<Item = &'a Unnoticed>) -> Intent {
    let cases = rules.into_iter().map(|rule| rule.case.clone()).collect();
    Intent::AddCases(cases)
}

fn go_to_deciding_line(listed: &ListedCase<'_>, open: &OpenFile) -> Intent {
    let mut choices = Vec::new();
    for judgement in listed.judgements(open) {
        for reason in judgement.deciding() {
            if let Some(line) = reason.line
                && let Some(row) = show::reasons([reason], &[]).pop()
            {
                choices.push(Choice::new(row, Intent::GoToLine(reason.part(), line)));
            }
        }
    }
    Picker::new("Go to a line", choices).open_or_choose("A setting decides this case, and no line.")
}

/// Makes a failing case expect the verdicts that the draft gives.
fn expect_current_verdicts(listed: &ListedCase<'_>) -> Intent {
    let mut case = listed.case.clone();
    for (step, verdict) in case.steps.iter_mut().zip(&listed.result.verdicts) {
        step.expect = *verdict;
    }
    listed
        .replace_with(Some(case))
        .then(Intent::say("The case now expects what the draft gives."))
}

fn pick_step_to_edit(listed: &ListedCase<'_>) -> Intent {
    let mut choices = Vec::new();
    for (index, step) in listed.case.steps.iter().enumerate() {
        let row = Row::of(ThemeRole::Text, &step.action.label);
        let form = forms::edit_step(listed, index, step);
        choices.push(Choice::new(row, Intent::open(form)));
    }
    Picker::new("Edit which step?", choices).open_or_choose("The case has no steps.")
}

fn confirm_deletion(listed: &ListedCase<'_>) -> Intent {
    let dialog = Dialog::new(
        "Delete this case?",
        Doc::of(ThemeRole::Text, &listed.case.label),
    );
    Intent::open(dialog.with(Command::Yes, "delete", listed.replace_with(None)))
}

impl View for Evals {
    fn commands(&self) -> Vec<Command> {
        [COMMANDS, Command::IN_A_LIST].concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        let open = &model.open;
        let case = self.selected_case(open);
        match command {
            Command::Add | Command::Try if open.is_blank() => Some("Pick a starter in Edit first."),
            Command::AddMissing if unguarded_rules(open).is_empty() => {
                Some("Every rule has a case that guards it.")
            }
            Command::AddAllMissing if unguarded_rules(open).len() < 2 => {
                Some("There are not several to add.")
            }
            Command::Update if case.as_ref().is_some_and(ListedCase::passes) => {
                Some("This case passes.")
            }
            Command::Update | Command::Change | Command::Remove if case.is_none() => {
                Some("Select a case first.")
            }
            Command::GoToLine if self.selection.key().is_none() => Some("Select a case first."),
            _ => None,
        }
    }

    fn enter(&mut self) {
        *self = Self::default();
    }

    fn sync(&mut self, model: &Model) {
        let editions = Editions {
            results: model.open.edition,
            strength: model.open.background.as_ref().map(|depth| depth.edition),
        };
        if self.listed != Some(editions) {
            self.listed = Some(editions);
            self.selection.set_keys(Key::all(&model.open));
        }
        self.details = text::details(model, self.selection.key());
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        self.selection.update(&input);
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        let open = &model.open;
        let case = self.selected_case(open);
        match command {
            Command::Add => Intent::open(forms::add_case()),
            Command::Try => Intent::open(forms::try_step()),
            Command::AddMissing => self.add_missing_case(open),
            Command::AddAllMissing => add_guarding_cases(unguarded_rules(open)),
            Command::GoToLine => self.go_to_line(open),
            Command::Update if let Some(listed) = &case => expect_current_verdicts(listed),
            Command::Change if let Some(listed) = &case => pick_step_to_edit(listed),
            Command::Remove if let Some(listed) = &case => confirm_deletion(listed),
            _ => Intent::Nothing,
        }
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let open = &model.open;
        let keys = self.selection.keys();
        let [list_area, details_area] = beside_or_above(area, keys.len());

        let mut list_title = show::title("Cases");
        if let Some(total) = &open.analysis.total {
            list_title = list_title.dim(" · ").join(show::pack(total));
        }
        canvas.list(
            list_area,
            &list_title,
            &self.selection,
            |index| match keys.get(index) {
                Some(key) => text::row(open, key),
                None => Row::default(),
            },
        );

        let details_title = match self.selected_case(open) {
            Some(listed) => {
                show::title(&listed.case.id).dim(format!(" · {}", last_part(&listed.file.path)))
            }
            None => Row::default(),
        };
        canvas.panel(
            details_area,
            &details_title,
            &self.details,
            &self.selection.details,
        );
    }
}
