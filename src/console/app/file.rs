//! The open file: its draft, its packs, and saving it.

use std::path::PathBuf;
use std::sync::Arc;

use super::App;
use super::drafts::Drafts;
use super::jobs::Job;
use crate::base::{count, last_part, short_path};
use crate::console::command::Command;
use crate::console::model::{Analysis, Draft, Listing, OpenFile, PackFile, Saving};
use crate::console::refused;
use crate::console::theme::ThemeRole;
use crate::console::widgets::Edit;
use crate::platform::project::{Config, RulesFile, today};
use crate::rules::eval::{Case, Pack};
use crate::rules::in_force::{InForce, ParsedLayer};
use crate::rules::{Part, Sources, house};
use crate::services::owner::Filter;
use crate::services::owner::{Owner, OwnerError, settled_clause};
use crate::tagger::tag_example;

/// Reads the file with its versions, packs and other layers. Its analysis is empty until `App::analyse` runs.
pub(super) fn read(
    owner: &Owner,
    config: &Config,
    file: RulesFile,
) -> Result<OpenFile, OwnerError> {
    let layer_file = owner.layer_file(file)?;
    let sources = layer_file
        .disk
        .as_ref()
        .or(layer_file.accepted_sources())
        .cloned()
        .unwrap_or_default();
    let baseline = Arc::new(ParsedLayer::new(
        layer_file.accepted_sources().unwrap_or(&sources),
        today(),
    ));
    let mut project = owner.project_with_config(layer_file.file.folder(), config)?;
    project
        .layers
        .retain(|layer| layer.file.path != layer_file.file.path);
    Ok(OpenFile {
        snapshots: owner.snapshots(&layer_file.file.key)?,
        others: project.in_force(today()),
        project: project.root,
        tree: project.tree,
        packs: read_packs(&layer_file.file).into(),
        analysis: Analysis::new(
            &Sources::default(),
            Part::Rules,
            &baseline,
            &[],
            &InForce::default(),
        ),
        draft: Draft::new(&sources, 0),
        revisions: Vec::new(),
        background: None,
        edition: 0,
        baseline,
        layer_file,
    })
}

fn read_packs(file: &RulesFile) -> Vec<PackFile> {
    file.packs()
        .into_iter()
        .map(|(path, pack)| PackFile {
            path,
            pack: pack.map_err(Arc::new),
        })
        .collect()
}

impl App {
    pub(super) fn analyse(&mut self) {
        let open = &mut self.model.open;
        open.analysis = Analysis::new(
            &open.draft.plain(),
            open.draft.part(),
            &open.baseline,
            &open.packs,
            &open.others,
        );
        open.edition += 1;
        self.jobs.want(Job::BackgroundAnalysis);
        self.needs_drawing = true;
    }

    pub(super) fn change_draft(&mut self, change: impl FnOnce(&mut Draft)) {
        change(&mut self.model.open.draft);
        self.drafts.is_changed = true;
        self.jobs.edited_at = Some(std::time::Instant::now());
        self.analyse();
    }

    pub(super) fn show_part(&mut self, part: Part) {
        if self.model.open.draft.part() != part {
            self.model.open.draft.show(part);
            self.analyse();
        }
    }

    /// Resets what belonged to the previous file, and offers the drafts that earlier consoles left.
    pub(super) fn opened(&mut self) -> Result<(), OwnerError> {
        let filter = Filter {
            project: Some(self.model.open.project.clone()),
            ..Default::default()
        };
        self.model.listing = Listing {
            filter,
            around: None,
        };
        self.model.scores = None;
        self.analyse();
        self.offer_left_drafts()
    }

    /// Takes in what changed on disk or in the store. An edited draft is never replaced.
    pub(super) fn reread(&mut self) -> Result<(), OwnerError> {
        let was_edited = self.model.open.is_edited();
        let fresh = read(
            &self.owner,
            &self.config,
            self.model.open.layer_file.file.clone(),
        )?;
        let mut old = std::mem::replace(&mut self.model.open, fresh);
        let open = &mut self.model.open;
        open.edition = old.edition;
        open.revisions = old.revisions;
        open.background = old.background;
        // A file that was never saved has its starter and its pack only in memory.
        if open.is_new() {
            open.baseline = old.baseline;
            if open.packs.is_empty() {
                open.packs = old.packs;
            }
        }
        if old.draft.sources() == open.draft.sources() {
            old.draft.base = std::mem::take(&mut open.draft.base);
            open.draft = old.draft;
        } else if was_edited {
            open.draft = old.draft;
        } else {
            open.draft.show(old.draft.part());
            open.draft.edit(&Edit::move_to(old.draft.buffer().cursor()));
        }
        self.jobs.want(Job::Scores);
        self.analyse();
        Ok(())
    }

    pub(super) fn switch(&mut self, file: RulesFile) -> Result<(), OwnerError> {
        if file == self.model.open.layer_file.file {
            return Ok(());
        }
        if !self.keep_draft() {
            return Err(OwnerError::Refused(
                "Switching would lose the draft, which is not kept.".into(),
            ));
        }
        let drafts = Drafts::new(&self.owner.home, &file)?;
        // The count goes on, so that a job begun for the previous file cannot pass as current.
        let edition = self.model.open.edition;
        self.model.open = OpenFile {
            edition,
            ..read(&self.owner, &self.config, file)?
        };
        self.drafts = drafts;
        self.say(format!(
            "Now in {}.",
            short_path(&self.model.open.layer_file.file.path)
        ));
        self.opened()?;
        self.seen.forget_project();
        self.refresh()
    }

    pub(super) fn discard(&mut self) -> Result<(), OwnerError> {
        let Some(stored) = self.model.open.stored().cloned() else {
            self.change_draft(|draft| *draft = Draft::default());
            self.say("Discarded.");
            return Ok(());
        };
        self.change_draft(|draft| {
            draft.load(&stored);
            draft.base = stored.digest().to_string();
        });
        let undo = self.model.key(Command::Undo);
        self.say(format!("Discarded. {undo} in Edit brings it back."));
        Ok(())
    }

    /// Makes a starter the draft. Settings and tag rules that are already there are the owner's, and stay.
    pub(super) fn begin(&mut self, starter: &Sources, pack: Pack) {
        let open = &mut self.model.open;
        let beside = open.layer_file.file.read_beside();
        let settings = if beside.settings.is_empty() {
            starter.settings.clone()
        } else {
            beside.settings.clone()
        };
        let sources = Sources {
            rules: starter.rules.clone(),
            settings,
            house: house::merged(&beside.house, &starter.house),
            ..beside
        };
        open.baseline = ParsedLayer::new(&sources, today()).into();
        if read_packs(&open.layer_file.file).is_empty() {
            let pack = pack.fitted_to(&open.baseline, tag_example);
            open.packs = vec![PackFile {
                path: open.layer_file.file.pack_path(&pack),
                pack: Ok(pack),
            }]
            .into();
        }
        self.change_draft(|draft| *draft = Draft::new(&sources, 0));
        // It was typed over no file, so even the starter as it stands is a change to keep.
        self.model.open.draft.base.clear();
        self.say(format!(
            "This is your draft. {} changes it, and {} saves it.",
            self.model.key(Command::Type),
            self.model.key(Command::Save)
        ));
        if let Some(dialog) = self.offer_to_read_transcripts() {
            self.overlays.push(Box::new(dialog));
        }
    }

    pub(super) fn save(&mut self, saving: &Saving) -> Result<(), OwnerError> {
        let open = &mut self.model.open;
        let was_new = open.is_new();
        let was_unaccepted = open.layer_file.accepted.is_none();
        let file = open.layer_file.file.clone();
        // A new file's pack has so far existed only in memory.
        let unsaved_pack = if was_new && read_packs(&file).is_empty() {
            open.readable_packs().next()
        } else {
            None
        };
        let snapshot = match unsaved_pack {
            Some(pack) => self.owner.start(&file, &saving.sources, Some(pack))?,
            None => self
                .owner
                .save(&file, saving.seen.as_ref(), &saving.sources)?,
        };
        if open.draft.sources() != saving.sources {
            let cursor = Edit::move_to(open.draft.buffer().cursor());
            let part = open.draft.part();
            open.draft.load(&saving.sources);
            // The new version number is in ALIGNMENT.md, and must not pull the owner out of the house rules.
            open.draft.show(part);
            open.draft.edit(&cursor);
        }
        self.drafts.is_changed = true;
        let settled = settled_clause(self.owner.settle_covered_asks()?);
        self.reread()?;
        self.refresh()?;
        self.message = Some((
            ThemeRole::Allowed,
            format!(
                "Saved, and in force as snapshot {}{settled}.",
                snapshot.number
            ),
        ));
        if was_unaccepted {
            self.offer_hosts()
        } else {
            Ok(())
        }
    }

    /// Until a new file is saved, its pack stays in memory with it.
    pub(super) fn set_pack(&mut self, path: PathBuf, pack: Pack) -> Result<(), OwnerError> {
        let open = &mut self.model.open;
        if open.is_new() && !crate::platform::system::is_present(&path) {
            let mut packs = Vec::new();
            if !pack.cases.is_empty() {
                packs.push(PackFile {
                    path,
                    pack: Ok(pack),
                });
            }
            open.packs = packs.into();
        } else {
            self.owner.write_pack(&path, &pack)?;
            open.packs = read_packs(&open.layer_file.file).into();
        }
        self.analyse();
        Ok(())
    }

    pub(super) fn add_cases(&mut self, cases: Vec<Case>) -> Result<(), OwnerError> {
        let open = &self.model.open;
        let (path, mut pack) = match open
            .packs
            .iter()
            .find(|file| file.pack.is_ok())
            .or(open.packs.first())
        {
            Some(file) => (file.path.clone(), file.pack.clone().map_err(refused)?),
            None => (
                open.layer_file.file.pack_path(&Pack::default()),
                Pack::default(),
            ),
        };
        let message = format!(
            "Added {} to {}.",
            count(cases.len(), "case"),
            last_part(&path)
        );
        for case in cases {
            pack.add(case);
        }
        self.set_pack(path, pack)?;
        self.say(message);
        Ok(())
    }
}
