//! Changes: what differs, and which way?

use ratatui::layout::Rect;

use crate::base::join;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Model, OpenFile};
use crate::console::overlays::{Field, Form, Picker, links};
use crate::console::theme::Ink;
use crate::console::view::{Input, View};
use crate::console::widgets::{Buffer, Canvas, Doc, Row, Selection, beside_or_above, show};
use crate::platform::project::today;
use crate::rules::Sources;
use crate::rules::compare::Comparison;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::HeaderKey;

#[derive(Debug, Clone, PartialEq, Eq)]
enum Version {
    Draft,
    /// Not accepted.
    Disk,
    Revision(String),
    Snapshot(u32),
}

impl Version {
    fn sources(&self, open: &OpenFile) -> Option<Sources> {
        match self {
            Self::Draft => Some(open.draft.sources()),
            Self::Disk => open.found.disk.clone(),
            Self::Revision(name) => open
                .revisions
                .iter()
                .find(|(own, _)| own == name)
                .map(|(_, sources)| sources.clone()),
            Self::Snapshot(number) => open
                .snapshots
                .iter()
                .find(|one| one.number == *number)
                .map(|one| one.sources.clone()),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Draft => "draft".into(),
            Self::Disk => "on disk".into(),
            Self::Revision(name) => format!("git:{name}"),
            Self::Snapshot(number) => format!("#{number}"),
        }
    }
}

#[derive(Default)]
pub struct Changes {
    selection: Selection<Version>,
    /// What to compare from, in place of the version before.
    base: Option<Version>,
    /// The edition and the two versions that are shown.
    shown: Option<(u64, Option<Version>, Option<Version>)>,
    comparison: Option<Comparison>,
    details: Doc,
}

impl Changes {
    /// Older, then newer.
    fn pair(&self) -> (Option<Version>, Option<Version>) {
        let (keys, selected) = (self.selection.keys(), self.selection.key().cloned());
        let before = keys
            .iter()
            .skip(self.selection.index() + 1)
            .find(|version| matches!(version, Version::Snapshot(_)));
        match (
            self.base
                .clone()
                .filter(|base| keys.contains(base) && Some(base) != selected.as_ref()),
            &selected,
        ) {
            (Some(base), _) => (Some(base), selected),
            (None, Some(Version::Revision(_))) => (selected, Some(Version::Draft)),
            (None, Some(Version::Draft)) => (
                before
                    .or(keys.iter().find(|one| **one == Version::Disk))
                    .cloned(),
                selected,
            ),
            (None, _) => (before.cloned(), selected),
        }
    }

    fn row(&self, version: &Version, model: &Model) -> Row {
        let open = &model.open;
        let name = Row::of(Ink::Strong, version.name()).pad(9);
        let row = match version {
            Version::Draft => name.put(Ink::Warning, "not saved"),
            Version::Disk => name.put(Ink::Warning, "not accepted"),
            Version::Revision(_) => name,
            Version::Snapshot(number) => {
                let Some(snapshot) = open.snapshots.iter().find(|one| one.number == *number) else {
                    return name;
                };
                let at = snapshot
                    .accepted_at
                    .with_timezone(&chrono::Local)
                    .format("%Y-%m-%d %H:%M");
                let is_latest = open
                    .snapshots
                    .first()
                    .is_some_and(|latest| latest.number == *number);
                name.text(at)
                    .pad(27)
                    .put(Ink::Allowed, if is_latest { "in force" } else { "" })
            }
        };
        row.tail(Row::of(
            Ink::Accent,
            if self.base.as_ref() == Some(version) {
                "from here "
            } else {
                ""
            },
        ))
    }
}

fn details(old: &Sources, new: &Sources) -> (Comparison, Doc) {
    let readings = [old, new].map(|sources| ParsedLayer::new(sources, today()));
    let [before, after] = &readings;
    let comparison = Comparison::between(before, after);
    let mut doc = show::comparison(&comparison);
    doc.heading("Text");
    let diff = show::text_diff(old, new);
    doc.extend(if diff.is_empty() {
        vec![Row::of(Ink::Dim, "The same, line for line.")]
    } else {
        diff
    });
    if !comparison.rules.is_empty() {
        doc.heading("Rules");
    }
    for change in &comparison.rules {
        let texts = join(
            change.old.iter().chain(&change.new).map(|rule| &rule.text),
            "  →  ",
        );
        doc.add(Row::field(change.change).text(texts));
    }
    doc.heading("Fingerprints");
    let sections = comparison
        .sections
        .iter()
        .map(|one| (one.section.to_string(), one.fingerprints));
    for (name, prints) in [("All rules".into(), comparison.fingerprints)]
        .into_iter()
        .chain(sections)
    {
        let row = Row::of(Ink::Dim, name).pad(13);
        doc.add(match prints.old == prints.new {
            true => row.dim(prints.new.short()),
            false => row.text(format!("{} → {}", prints.old.short(), prints.new.short())),
        });
    }
    let [from, to] = readings.map(|reading| {
        reading
            .policy()
            .rules
            .header
            .text(HeaderKey::Version)
            .unwrap_or_default()
    });
    doc.add(
        Row::of(Ink::Dim, "Version")
            .pad(13)
            .text(format!("{from} → {to}")),
    );
    (comparison, doc)
}

fn whole(sources: &Sources) -> Doc {
    let text = Buffer::new(&sources.rules, 0);
    let marks = ParsedLayer::new(&Sources::of_rules(text.text()), today())
        .linted
        .marks;
    let mut doc = Doc::of(
        Ink::Dim,
        "The first version, so there is nothing before it.",
    );
    doc.gap();
    doc.extend(
        show::lines_of(text.text())
            .into_iter()
            .map(|line| show::highlighted(text.text(), line, &marks)),
    );
    doc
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
        let has_flips = self
            .comparison
            .as_ref()
            .is_some_and(|comparison| !comparison.flips.is_empty());
        match (command, self.selection.key()) {
            (Command::GoToLine | Command::MarkBase | Command::Restore, None) => {
                Some("There is no version yet.")
            }
            (Command::Restore, Some(Version::Draft)) => Some("This is the draft."),
            (Command::KeepCase, _) if !has_flips => Some("No verdict flips here."),
            _ => None,
        }
    }

    fn sync(&mut self, model: &Model) {
        let open = &model.open;
        if self
            .shown
            .as_ref()
            .is_none_or(|(edition, ..)| *edition != open.edition)
        {
            let unaccepted = open.found.disk.is_some() && !open.found.is_accepted();
            let revisions = open
                .revisions
                .iter()
                .map(|(name, _)| Version::Revision(name.clone()));
            let unsaved = open
                .is_edited()
                .then_some(Version::Draft)
                .into_iter()
                .chain(unaccepted.then_some(Version::Disk));
            let keys: Vec<_> = unsaved
                .chain(revisions)
                .chain(
                    open.snapshots
                        .iter()
                        .map(|one| Version::Snapshot(one.number)),
                )
                .collect();
            let newest = keys
                .iter()
                .position(|key| !self.selection.keys().contains(key));
            self.selection.set_keys(keys);
            newest
                .into_iter()
                .for_each(|index| self.selection.select(index));
        }
        let (old, new) = self.pair();
        let wanted = Some((open.edition, old.clone(), new.clone()));
        if self.shown != wanted {
            self.shown = wanted;
            (self.comparison, self.details) = match (
                old.and_then(|old| old.sources(open)),
                new.and_then(|new| new.sources(open)),
            ) {
                (Some(old), Some(new)) => {
                    let (comparison, doc) = details(&old, &new);
                    (Some(comparison), doc)
                }
                (_, Some(first)) => (None, whole(&first)),
                _ => (
                    None,
                    Doc::of(
                        Ink::Text,
                        format!(
                            "Each save becomes a version here. Press {} to write the first.",
                            model.key(Command::ShowEdit)
                        ),
                    ),
                ),
            };
        }
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        self.selection.update(&input);
        let (selected, Input::Command(command)) = (self.selection.key(), input) else {
            return Intent::Nothing;
        };
        match command {
            Command::MarkBase => {
                self.base = selected
                    .cloned()
                    .filter(|version| self.base.as_ref() != Some(version))
            }
            Command::GoToLine => {
                return Picker::new(
                    "Go to a line",
                    self.comparison.iter().flat_map(links::changes),
                )
                .unless_obvious("No rule differs here.");
            }
            Command::KeepCase => {
                return links::keep_flip(
                    self.comparison
                        .as_ref()
                        .map_or(&[], |comparison| &comparison.flips),
                );
            }
            Command::Restore => {
                let said = format!(
                    "That version is now the draft. {} reviews and saves it.",
                    model.key(Command::Save)
                );
                let restore = |sources| Intent::Load(sources).then(Intent::say(said));
                return selected
                    .and_then(|version| version.sources(&model.open))
                    .map(restore)
                    .unwrap_or_default();
            }
            Command::Revision => {
                let field = Field::text(
                    "revision",
                    "HEAD",
                    "A branch, a tag or a commit, such as origin/main or HEAD~3.",
                );
                return Intent::open(Form::new(
                    "Compare with a git revision",
                    "compare",
                    vec![field],
                    |values, _| {
                        Ok((
                            Doc::default(),
                            Intent::AddRevision(
                                values.given("revision").ok_or("Name a revision.")?,
                            ),
                        ))
                    },
                ));
            }
            _ => {}
        }
        Intent::Nothing
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let [list, details] = beside_or_above(area, self.selection.keys().len());
        let row = |index: usize| {
            self.selection
                .keys()
                .get(index)
                .map(|version| self.row(version, model))
                .unwrap_or_default()
        };
        canvas.list(list, &show::title("Versions"), &self.selection, row);
        let (old, new) = self.pair();
        let title = join(old.iter().chain(&new).map(Version::name), " → ");
        canvas.panel(
            details,
            &show::title(title),
            &self.details,
            &self.selection.details,
        );
    }
}
