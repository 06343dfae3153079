//! The Changes pane: what differs between two versions of the rules, and which way?

use chrono::Local;
use ratatui::layout::Rect;

use crate::base::join;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Model, OpenFile};
use crate::console::overlays::{Field, Form, Picker, links};
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Buffer, Canvas, Doc, Row, Selection, beside_or_above, show};
use crate::platform::project::today;
use crate::records::Snapshot;
use crate::rules::Sources;
use crate::rules::compare::{Comparison, Fingerprints, Flip};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::HeaderKey;
use crate::tagger::tag_example;

/// The width of the names under "Fingerprints".
const NAME_COLUMNS: usize = 13;

#[derive(Debug, Clone, PartialEq, Eq)]
enum Version {
    Draft,
    /// The file on disk, while it is not the accepted one.
    Disk,
    /// A git revision, by the name that the owner typed.
    Revision(String),
    Snapshot(u32),
}

impl Version {
    /// Every version that there is to compare, the newest first.
    fn all(open: &OpenFile) -> Vec<Self> {
        let mut versions = Vec::new();
        if open.is_edited() {
            versions.push(Self::Draft);
        }
        if open.layer_file.disk.is_some() && !open.layer_file.is_accepted() {
            versions.push(Self::Disk);
        }
        for (name, _) in &open.revisions {
            versions.push(Self::Revision(name.clone()));
        }
        for snapshot in &open.snapshots {
            versions.push(Self::Snapshot(snapshot.number));
        }
        versions
    }

    fn sources(&self, open: &OpenFile) -> Option<Sources> {
        match self {
            Self::Draft => Some(open.draft.sources()),
            Self::Disk => open.layer_file.disk.clone(),
            Self::Revision(wanted) => {
                let (_, sources) = open.revisions.iter().find(|(name, _)| name == wanted)?;
                Some(sources.clone())
            }
            Self::Snapshot(number) => Some(snapshot(open, *number)?.sources.clone()),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Draft => "draft".into(),
            Self::Disk => "on disk".into(),
            Self::Revision(name) => format!("git:{name}"),
            Self::Snapshot(number) => format!("snapshot {number}"),
        }
    }
}

fn snapshot(open: &OpenFile, number: u32) -> Option<&Snapshot> {
    open.snapshots
        .iter()
        .find(|snapshot| snapshot.number == number)
}

/// The two versions that are compared. The first version has none before it.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Pair {
    old: Option<Version>,
    new: Option<Version>,
}

#[derive(Default)]
pub struct Changes {
    selection: Selection<Version>,
    /// What to compare from, in place of the version before.
    base: Option<Version>,
    /// The edit and the pair that `comparison` and `details` were worked out for.
    edition: Option<u64>,
    pair: Option<Pair>,
    comparison: Option<Comparison>,
    details: Doc,
}

impl Changes {
    fn selected_pair(&self) -> Pair {
        let versions = self.selection.keys();
        let selected = self.selection.key().cloned();
        if let Some(base) = &self.base
            && versions.contains(base)
            && selected.as_ref() != Some(base)
        {
            return Pair {
                old: Some(base.clone()),
                new: selected,
            };
        }
        let mut older = versions.iter().skip(self.selection.index() + 1);
        let previous = older
            .find(|version| matches!(version, Version::Snapshot(_)))
            .cloned();
        match selected {
            Some(Version::Revision(_)) => Pair {
                old: selected,
                new: Some(Version::Draft),
            },
            Some(Version::Draft) if previous.is_none() && versions.contains(&Version::Disk) => {
                Pair {
                    old: Some(Version::Disk),
                    new: selected,
                }
            }
            _ => Pair {
                old: previous,
                new: selected,
            },
        }
    }

    /// A version that has just appeared is selected, since the owner made it.
    fn list_versions(&mut self, open: &OpenFile) {
        let versions = Version::all(open);
        let appeared = versions
            .iter()
            .position(|version| !self.selection.keys().contains(version));
        self.selection.set_keys(versions);
        if let Some(index) = appeared {
            self.selection.select(index);
        }
    }

    fn compare(&mut self, pair: &Pair, model: &Model) {
        self.comparison = None;
        let Some(new) = pair
            .new
            .as_ref()
            .and_then(|version| version.sources(&model.open))
        else {
            let key = model.key(Command::ShowEdit);
            self.details = Doc::of(
                ThemeRole::Text,
                format!("Each save becomes a version here. Press {key} to write the first."),
            );
            return;
        };
        let Some(old) = pair
            .old
            .as_ref()
            .and_then(|version| version.sources(&model.open))
        else {
            self.details = first_version(&new);
            return;
        };
        let before = ParsedLayer::new(&old, today());
        let after = ParsedLayer::new(&new, today());
        let comparison = Comparison::between(&before, &after, tag_example);
        self.details = show::comparison(&comparison);
        add_text_diff(&mut self.details, &old, &new);
        add_rule_changes(&mut self.details, &comparison);
        add_fingerprints(&mut self.details, &comparison);
        let versions = format!("{} → {}", header_version(&before), header_version(&after));
        self.details.add(
            Row::of(ThemeRole::Dim, "Version")
                .pad(NAME_COLUMNS)
                .text(versions),
        );
        self.comparison = Some(comparison);
    }

    fn flips(&self) -> &[Flip] {
        match &self.comparison {
            Some(comparison) => &comparison.flips,
            None => &[],
        }
    }

    fn toggle_base(&mut self) {
        let selected = self.selection.key().cloned();
        self.base = if self.base == selected {
            None
        } else {
            selected
        };
    }

    fn restore(&self, model: &Model) -> Intent {
        let Some(sources) = self
            .selection
            .key()
            .and_then(|version| version.sources(&model.open))
        else {
            return Intent::Nothing;
        };
        let message = format!(
            "That version is now the draft. {} reviews and saves it.",
            model.key(Command::Save)
        );
        Intent::Load(sources).then(Intent::say(message))
    }

    fn row(&self, version: &Version, open: &OpenFile) -> Row {
        let name = Row::of(ThemeRole::Strong, version.name()).pad(9);
        let row = match version {
            Version::Draft => name.put(ThemeRole::Warning, "not saved"),
            Version::Disk => name.put(ThemeRole::Warning, "not accepted"),
            Version::Revision(_) => name,
            Version::Snapshot(number) => {
                let Some(snapshot) = snapshot(open, *number) else {
                    return name;
                };
                let accepted_at = snapshot
                    .accepted_at
                    .with_timezone(&Local)
                    .format("%Y-%m-%d %H:%M");
                let is_latest = open
                    .snapshots
                    .first()
                    .is_some_and(|latest| latest.number == *number);
                let state = if is_latest { "in force" } else { "" };
                name.text(accepted_at)
                    .pad(27)
                    .put(ThemeRole::Allowed, state)
            }
        };
        let mark = if self.base.as_ref() == Some(version) {
            "from here "
        } else {
            ""
        };
        row.tail(Row::of(ThemeRole::Accent, mark))
    }
}

impl View for Changes {
    fn commands(&self) -> Vec<Command> {
        use Command::*;
        [
            &[GoToLine, MarkBase, Restore, Revision, KeepCase],
            Command::IN_A_LIST,
        ]
        .concat()
    }

    fn refusal(&self, command: Command, _: &Model) -> Option<&'static str> {
        let selected = self.selection.key();
        match command {
            Command::GoToLine | Command::MarkBase | Command::Restore if selected.is_none() => {
                Some("There is no version yet.")
            }
            Command::Restore if selected == Some(&Version::Draft) => Some("This is the draft."),
            Command::KeepCase if self.flips().is_empty() => Some("No verdict flips here."),
            _ => None,
        }
    }

    fn sync(&mut self, model: &Model) {
        let is_new_edit = self.edition != Some(model.open.edition);
        if is_new_edit {
            self.edition = Some(model.open.edition);
            self.list_versions(&model.open);
        }
        // A comparison parses two files, which is too slow to redo for every frame.
        let pair = self.selected_pair();
        if is_new_edit || self.pair.as_ref() != Some(&pair) {
            self.compare(&pair, model);
            self.pair = Some(pair);
        }
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        self.selection.update(&input);
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        match command {
            Command::MarkBase => {
                self.toggle_base();
                Intent::Nothing
            }
            Command::GoToLine => {
                let changes = self.comparison.iter().flat_map(links::changes);
                Picker::new("Go to a line", changes).open_or_choose("No rule differs here.")
            }
            Command::KeepCase => links::keep_flip(self.flips()),
            Command::Restore => self.restore(model),
            Command::Revision => Intent::open(revision_form()),
            _ => Intent::Nothing,
        }
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let versions = self.selection.keys();
        let [list, details] = beside_or_above(area, versions.len());
        canvas.list(
            list,
            &show::title("Versions"),
            &self.selection,
            |index| match versions.get(index) {
                Some(version) => self.row(version, &model.open),
                None => Row::default(),
            },
        );
        let Pair { old, new } = self.selected_pair();
        let title = join(old.iter().chain(&new).map(Version::name), " → ");
        canvas.panel(
            details,
            &show::title(title),
            &self.details,
            &self.selection.details,
        );
    }
}

fn add_text_diff(doc: &mut Doc, old: &Sources, new: &Sources) {
    doc.heading("Text");
    let diff = show::text_diff(old, new);
    if diff.is_empty() {
        doc.line(ThemeRole::Dim, "The same, line for line.");
    }
    doc.extend(diff);
}

fn add_rule_changes(doc: &mut Doc, comparison: &Comparison) {
    if !comparison.rules.is_empty() {
        doc.heading("Rules");
    }
    for change in &comparison.rules {
        let texts = change.old.iter().chain(&change.new).map(|rule| &rule.text);
        doc.add(Row::field(change.change).text(join(texts, "  →  ")));
    }
}

fn add_fingerprints(doc: &mut Doc, comparison: &Comparison) {
    doc.heading("Fingerprints");
    doc.add(fingerprint_row("All rules", comparison.fingerprints));
    for section in &comparison.sections {
        doc.add(fingerprint_row(
            &section.section.to_string(),
            section.fingerprints,
        ));
    }
}

fn fingerprint_row(name: &str, Fingerprints { old, new }: Fingerprints) -> Row {
    let row = Row::of(ThemeRole::Dim, name).pad(NAME_COLUMNS);
    if old == new {
        row.dim(new.short())
    } else {
        row.text(format!("{} → {}", old.short(), new.short()))
    }
}

fn header_version(layer: &ParsedLayer) -> String {
    layer
        .policy()
        .rules
        .header
        .text(HeaderKey::Version)
        .unwrap_or_default()
}

/// The whole text, highlighted.
fn first_version(sources: &Sources) -> Doc {
    // A buffer gives the text the line ends that the screen uses.
    let buffer = Buffer::new(&sources.rules, 0);
    let text = buffer.text();
    let marks = ParsedLayer::new(&Sources::of_rules(text), today())
        .linted
        .marks;
    let mut doc = Doc::of(
        ThemeRole::Dim,
        "The first version, so there is nothing before it.",
    );
    doc.gap();
    for line in show::lines_of(text) {
        doc.add(show::highlighted(text, line, &marks));
    }
    doc
}

fn revision_form() -> Form {
    let field = Field::text(
        "revision",
        "HEAD",
        "A branch, a tag or a commit, such as origin/main or HEAD~3.",
    );
    Form::new(
        "Compare with a git revision",
        "compare",
        vec![field],
        |values, _| {
            let revision = values.given("revision").ok_or("Name a revision.")?;
            Ok((Doc::default(), Intent::AddRevision(revision)))
        },
    )
}
