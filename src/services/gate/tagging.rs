//! Gives the tagger what it needs to know of a call's place: the project, the owner's tag rules and the real disk.

use std::path::{Path, PathBuf};

use chrono::Utc;

use super::safety_net::preview;
use super::{CallContext, Gate, GateError, Remote};
use crate::platform::project::{Home, RealDisk, Tree, today};
use crate::platform::store::{Durability, StoreError};
use crate::records::{Caller, Outcome, Stakes};
use crate::rules::in_force::{InForce, Layer, Reach};
use crate::rules::policy::{Action, Fallback, Scope, ScopeKind};
use crate::rules::{Sources, TagRules};
use crate::tagger::{self, Call, Disk, FileNote, Surroundings, Tagged, TaskFile};

/// A call's action, with the context that it was tagged in and is to be judged in.
pub(super) struct TaggedCall {
    pub tagged: Tagged,
    pub context: CallContext,
}

impl Gate {
    pub(super) fn tag(&self, caller: &Caller, call: &Call) -> Result<TaggedCall, GateError> {
        let mut context = self.read_context(&self.store(), caller, &[])?;
        let mut tagged = self.tag_in(&context, caller, call);

        // Only the tags tell where a call writes. A rules file there applies too, and may have tag rules of its own.
        if tagged
            .action
            .writes
            .iter()
            .any(|folder| *folder != caller.directory)
        {
            let known_layers = context.project.layers.len();
            context = self.read_context(&self.store(), caller, &tagged.action.writes)?;
            if context.project.layers.len() > known_layers {
                tagged = self.tag_in(&context, caller, call);
            }
        }
        Ok(TaggedCall { tagged, context })
    }

    fn tag_in(&self, context: &CallContext, caller: &Caller, call: &Call) -> Tagged {
        tag(
            call,
            caller,
            &context.project.trees(),
            &context.rules,
            &self.home,
            &RealDisk::with_task_files(&|| self.task_files(caller)),
        )
    }

    fn task_files(&self, caller: &Caller) -> Option<Vec<TaskFile>> {
        match &caller.task {
            Some(task) => self.store().task_files(task, &caller.agent).ok(),
            None => Some(Vec::new()),
        }
    }

    /// Keeps what a call makes and moves, for the task's later removals.
    pub(super) fn keep_notes(
        &self,
        caller: &Caller,
        mut notes: Vec<FileNote>,
        outcome: Outcome,
    ) -> Result<(), StoreError> {
        match outcome {
            Outcome::Permitted => {}
            // The host may or may not run it, so only what makes a removal stricter is kept.
            Outcome::HandedOff => notes.retain(|note| matches!(note, FileNote::Moved { .. })),
            _ => return Ok(()),
        }
        let Some(task) = &caller.task else {
            return Ok(());
        };
        if notes.is_empty() {
            return Ok(());
        }
        let store = self.store();
        store.write(Durability::Normal, || {
            for note in &notes {
                store.add_task_file(task, &caller.agent, note, Utc::now())?;
            }
            Ok(())
        })
    }
}

impl Remote {
    pub(super) fn tag(&self, caller: &Caller, call: &Call) -> Result<Tagged, GateError> {
        let mut layers = Vec::new();
        for layer in self.rules()? {
            layers.push(Sources {
                settings: layer.settings,
                tags: layer.tags,
                ..Sources::of_rules(layer.rules)
            });
        }
        Ok(tag_by_sources(call, caller, &layers, self.home()))
    }
}

/// Tags a call by texts that need not be this project's own: a draft, or the rules of a gate elsewhere.
fn tag_by_sources<'a>(
    call: &Call,
    caller: &Caller,
    layers: impl IntoIterator<Item = &'a Sources>,
    home: &Home,
) -> Tagged {
    let layers = layers
        .into_iter()
        .filter_map(|sources| {
            Layer::new(
                String::new(),
                Reach::Everywhere,
                Some(sources),
                None,
                today(),
            )
        })
        .collect();
    let tree = Tree::around(&caller.directory);
    tag(
        call,
        caller,
        &tree,
        &InForce::new(layers),
        home,
        &RealDisk::default(),
    )
}

/// A call's action and stakes, for a check that records and copies nothing.
pub fn preview_by_sources<'a>(
    call: &Call,
    caller: &Caller,
    layers: impl IntoIterator<Item = &'a Sources>,
    home: &Home,
) -> Result<(Action, Stakes), GateError> {
    let mut tagged = tag_by_sources(call, caller, layers, home);
    let stakes = preview(
        call,
        &mut tagged,
        &Tree::around(&caller.directory),
        &home.read_config()?,
    );
    Ok((tagged.action, stakes))
}

pub(in crate::services) fn tag(
    call: &Call,
    caller: &Caller,
    tree: &Tree,
    rules: &InForce,
    home: &Home,
    disk: &dyn Disk,
) -> Tagged {
    let folders: Vec<PathBuf> = rules
        .layers()
        .iter()
        .map(|layer| tree.root.join(layer.folder()))
        .collect();
    let mut tag_rules: Vec<(&Path, &TagRules)> = Vec::new();
    let mut restricts_domains = false;
    let mut blocks_untagged = false;
    for (layer, folder) in rules.layers().iter().zip(&folders) {
        for version in layer.versions() {
            let policy = version.policy();
            tag_rules.push((folder, &version.tags));
            restricts_domains |= policy.rules.scope_of(ScopeKind::Domains) != Scope::Any;
            blocks_untagged |= policy.settings.untagged_steps == Fallback::Block;
        }
    }
    let surroundings = Surroundings {
        directory: &caller.directory,
        agent: Some(&caller.agent),
        tree: &tree.root,
        root: &tree.main,
        home: std::env::home_dir(),
        temp: temp_folders(),
        store: home.store(),
        config: home.config_file(),
        tag_rules,
        restricts_domains,
        blocks_untagged,
        disk,
    };
    let tagged = tagger::tag(call, &surroundings);
    for tag in &tagged.action.tags {
        tracing::debug!(fact = ?tag.fact, program = ?tag.program, span = ?tag.span.range(), "tagged");
    }
    tagged
}

fn temp_folders() -> Vec<PathBuf> {
    let mut folders = vec![std::env::temp_dir()];
    folders.extend(["/tmp", "/var/tmp", "/private/tmp", "/dev/shm"].map(PathBuf::from));
    // With `TMPDIR=/`, every file would count as scratch.
    folders.retain(|folder| folder.parent().is_some());
    folders
}
