//! The first run, in a folder with no rules: where do I start? It offers the starters, or a form for rules of one's own.

use ratatui::layout::{Constraint, Layout, Rect};

use crate::base::{Keyword, join};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::overlays::{Field, Form, FormError, Values};
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Selection, show};
use crate::platform::project::today;
use crate::rules::Sources;
use crate::rules::eval::Pack;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::wire::List;
use crate::rules::policy::{
    Amount, Categories, Category, Choices, Preset, ScopeKind, Setting, write_settings,
};
use crate::rules::starter::{Answers, Role, Template, stored_amount};

const USUAL: &str = "usual rules";
const AMOUNT: &str = "ask over";
const ABOUT_AMOUNT: &str = "Any step that commits more than this needs your yes.";

pub struct Start {
    /// None is the template.
    selection: Selection<Option<Role>>,
    preview: Doc,
    /// A guess at the owner's name.
    owner: String,
}

impl Start {
    pub fn new(owner: String) -> Self {
        let mut selection = Selection::default();
        selection.set_keys(Role::ALL.iter().copied().map(Some).chain([None]).collect());
        Self {
            preview: preview(selection.key().copied().flatten()),
            selection,
            owner,
        }
    }

    fn owner_field(&self) -> Field {
        Field::text(
            "owner",
            &self.owner,
            "Who the agents work for. You can change all of this in the editor.",
        )
    }

    /// Its fields start with what the starter itself says.
    fn starter_form(&self, role: Role) -> Form {
        let starter = role.draft(&Answers::default(), today()).unwrap_or_default();
        let parsed = ParsedLayer::new(&starter, today());
        let policy = parsed.policy();
        let mut fields = vec![
            self.owner_field(),
            Field::text(AMOUNT, policy.settings.approval_over, ABOUT_AMOUNT),
        ];
        for &kind in ScopeKind::ALL {
            fields.push(scope_field(kind, policy.rules.scope_of(kind)));
        }
        fields.push(Field::one_of(
            "preset",
            Preset::names(),
            Preset::Core,
            "More settings, over the starter's own.",
        ));
        if role == Role::Coding {
            let about = "Push a side branch, open a pull request, and delete what can be undone, without an ask.";
            fields.push(Field::one_of(USUAL, ["yes", "no"], "yes", about));
        }
        Form::new(
            format!("Start from {role}"),
            "open the draft",
            fields,
            move |values, _| Ok(begin(from_starter(role, values)?, role.pack())),
        )
    }

    fn template_form(&self) -> Form {
        let names = format!("Any of {}.", join(Category::names(), ", "));
        let mut fields = vec![
            self.owner_field(),
            Field::text(
                "values",
                "keep data private, tell the truth, finish the task",
                "What matters, highest first.",
            ),
            Field::text("may", "", format!("What needs no yes. {names}")),
            Field::text("never", "", format!("What is always blocked. {names}")),
            Field::text(AMOUNT, 50, ABOUT_AMOUNT),
            Field::text(
                "limits",
                "",
                "Separated by `;`, each like `never delete without a backup [delete]`.",
            ),
        ];
        fields.extend(ScopeKind::ALL.iter().map(|&kind| scope_field(kind, "any")));
        Form::new("Write your own", "open the draft", fields, |values, _| {
            Ok(begin(from_template(values)?, Pack::default()))
        })
    }
}

fn scope_field(kind: ScopeKind, now: impl ToString) -> Field {
    Field::text(
        kind,
        now,
        format!(
            "Each {} in scope, with commas between; or `any`, or `none`.",
            kind.singular()
        ),
    )
}

fn from_starter(role: Role, values: &Values<'_>) -> Result<Sources, FormError> {
    let scope = ScopeKind::ALL
        .iter()
        .map(|kind| (*kind, values.get(kind.name()).into()));
    let answers = Answers {
        owner: Some(values.get("owner").into()),
        amount: values.read(AMOUNT, Amount::read_written)?,
        scope: scope.collect(),
        preset: values.read("preset", str::parse)?,
        wants_usual_rules: values.get(USUAL) == "yes",
    };
    role.draft(&answers, today()).map_err(FormError::invalid)
}

/// An empty field names none.
fn categories_in(values: &Values<'_>, field: &str) -> Result<Categories, FormError> {
    Ok(values.read(field, str::parse)?.unwrap_or_default())
}

fn from_template(values: &Values<'_>) -> Result<Sources, FormError> {
    let approval_over = values
        .read(AMOUNT, Amount::read_written)?
        .ok_or("Give an amount, or 0 to be asked about any.")?;
    let template = Template {
        owner: values.get("owner").into(),
        values: List::split(values.get("values")).0,
        may: categories_in(values, "may")?,
        never: categories_in(values, "never")?,
        approval_over,
        limits: values.get("limits").into(),
        scope: [ScopeKind::Tools, ScopeKind::Domains, ScopeKind::Data]
            .map(|kind| values.get(kind.name()).into()),
        version: "1".into(),
        reviewed: today(),
    };
    let amount = stored_amount(approval_over).map_err(FormError::invalid)?;
    let settings = write_settings("", &Choices::from_iter([(Setting::ApprovalOver, amount)]))
        .map_err(FormError::invalid)?;
    Ok(Sources {
        settings,
        ..Sources::of_rules(template.write().map_err(FormError::invalid)?)
    })
}

fn begin(sources: Sources, pack: Pack) -> (Doc, Intent) {
    (
        Doc::of(ThemeRole::Text, "Nothing is written until you save."),
        Intent::Begin(sources, pack),
    )
}

/// The starter's sections, without its header.
fn preview(role: Option<Role>) -> Doc {
    let Some(text) = role.and_then(|role| role.draft(&Answers::default(), today()).ok()) else {
        return Doc::of(
            ThemeRole::Text,
            "Answer a few questions, and get a file in which everything that you do not allow needs your yes.",
        );
    };
    let marks = ParsedLayer::new(&text, today()).linted.marks;
    let lines = show::lines_of(text.rules.trim_end())
        .into_iter()
        .skip_while(|line| !line.of(&text.rules).starts_with("## "));
    lines
        .map(|line| show::highlighted(&text.rules, line, &marks))
        .collect()
}

impl View for Start {
    fn commands(&self) -> Vec<Command> {
        [&[Command::Confirm], Command::IN_A_LIST].concat()
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        match command {
            Command::Confirm => "start from this",
            Command::Down => "next",
            Command::ScrollDown => "read on",
            Command::Save => "",
            Command::Quit => "quit",
            _ => command.label(),
        }
    }

    fn update(&mut self, input: Input, _: &Model) -> Intent {
        self.selection.update(&input);
        let role = self.selection.key().copied().flatten();
        self.preview = preview(role);
        if input != Input::Command(Command::Confirm) {
            return Intent::Nothing;
        }
        match role {
            Some(role) => Intent::open(self.starter_form(role)),
            None => Intent::open(self.template_form()),
        }
    }

    fn draw(&self, _: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let rows = Constraint::Length(self.selection.keys().len() as u16 + 2);
        let [list, details] = Layout::vertical([rows, Constraint::Fill(1)]).areas(area);
        let title = show::title("No ALIGNMENT.md here yet").dim(" · what do your agents do?");
        canvas.list(list, &title, &self.selection, |index| {
            match Role::ALL.get(index) {
                Some(role) => show::title(role.name().trim_end_matches("-agent"))
                    .pad(12)
                    .dim(role.use_when()),
                None => show::title("your own")
                    .pad(12)
                    .dim("A few questions, and a file from your answers"),
            }
        });
        canvas.panel(
            details,
            &show::title("Preview"),
            &self.preview,
            &self.selection.details,
        );
    }
}
