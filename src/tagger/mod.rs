//! From a host's tool call to an action. Nothing is run, and the disk is seen only through [`Disk`].

mod call;
mod catalogue;
mod code;
mod effect;
mod example;
mod git_config;
mod host_tool;
mod mcp;
mod parts;
mod paths;
mod push;
mod recorder;
mod scripts;
mod shell;
mod sql;
mod tags;
#[cfg(test)]
pub(crate) mod tests;
mod text;
mod tool_path;
mod web;

use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};

use crate::rules::TagRules;
pub use call::Call;
pub use catalogue::naming::{Named, look_up};
pub use effect::{
    EffectKind, GitChange, GitEffect, IgnoredFiles, ParsedCommand, Server, SqlEffect, TaggedEffect,
};
pub use example::tag_example;
pub use git_config::GitConfig;
pub use host_tool::HostAction;
use paths::{Access, Location};
pub use paths::{
    BuildOutput, FileNote, GitFiles, LossKind, PathLoss, PathSet, TaskFile, has_private_name,
    is_kept_by_hand, tidy,
};
pub use push::{Push, PushedRef, Ref, Repository};
use recorder::Recorder;
use shell::Language;
use text::Text;
pub use text::UNKNOWN;
pub use tool_path::ToolPath;
pub use web::file_in;

use crate::base::Span;
use crate::rules::policy::Action;

/// Each path is searched for in the call's text, and looked up on the disk.
const MAX_READ_PATHS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
}

/// What reading a file gives.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileContent {
    Text(String),
    Missing,
    Binary,
    TooLarge,
    /// It may not be read, or it is no plain file.
    Unreadable,
}

impl FileContent {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

pub trait Disk {
    /// `limit` is in bytes. A folder is `Missing`.
    fn read(&self, _path: &Path, _limit: usize) -> FileContent {
        FileContent::Missing
    }
    /// With links followed, as far as the path exists.
    fn resolve(&self, path: &Path) -> PathBuf;
    fn kind(&self, path: &Path) -> Option<Kind>;
    fn list(&self, folder: &Path) -> Vec<String>;
    /// The root of the working tree that holds the path, and that of its repository's main one.
    fn trees(&self, path: &Path) -> Option<(PathBuf, PathBuf)>;
    /// The settings that git uses in that folder. None if git could not tell.
    fn git_config(&self, folder: &Path) -> Option<GitConfig>;
    /// None if the folder is in no repository, or git could not tell.
    fn repository(&self, folder: &Path) -> Option<Repository>;
    /// The branch that is checked out there. It is read for every call, so it must not take a run of git.
    fn branch(&self, folder: &Path) -> Option<String> {
        self.repository(folder)?.branch
    }
    /// What git does not ignore in the working tree with this root. None if git could not tell.
    fn git_files(&self, _tree: &Path) -> Option<GitFiles> {
        None
    }
    /// Whether git is known to ignore one of these paths, which start at the tree's root.
    fn ignores_any(&self, _tree: &Path, _paths: &[PathBuf]) -> bool {
        false
    }
    /// When the file, or the link itself, was made. Not every disk keeps that.
    fn birth_time(&self, _path: &Path) -> Option<DateTime<Utc>> {
        None
    }
    /// What the task's earlier calls made and moved. None if there is a record that cannot be read.
    fn task_files(&self) -> Option<Vec<TaskFile>> {
        Some(Vec::new())
    }
}

/// Where a call runs. All paths are absolute and resolved.
pub struct Surroundings<'a> {
    pub directory: &'a Path,
    /// The project's working tree, and its main one.
    pub tree: &'a Path,
    pub root: &'a Path,
    pub agent: Option<&'a str>,
    pub home: Option<PathBuf>,
    /// The one that `$TMPDIR` names comes first.
    pub temp: Vec<PathBuf>,
    /// Our own database and config.toml.
    pub store: PathBuf,
    pub config: PathBuf,
    /// Those of every version of every layer in force, each with its file's folder.
    pub tag_rules: Vec<(&'a Path, &'a TagRules)>,
    pub restricts_domains: bool,
    pub blocks_untagged: bool,
    pub disk: &'a dyn Disk,
}

/// All that the tagger found in a call.
pub struct Tagged {
    pub action: Action,
    /// What to remember of the call if it runs.
    pub notes: Vec<FileNote>,
    pub effects: Vec<TaggedEffect>,
    pub commands: Vec<ParsedCommand>,
    /// The local files that it removes or replaces, other than through git.
    pub path_losses: Vec<PathLoss>,
    /// For each effect, the index of its part among the step's.
    part_of_effect: Vec<usize>,
}

pub fn tag(call: &Call, surroundings: &Surroundings<'_>) -> Tagged {
    let (label, command) = call.shown();
    let mut recorder = Recorder::new(surroundings);
    recorder.source.program = label.split(' ').next().unwrap_or_default().into();
    tag_call(&mut recorder, call, command.as_deref().unwrap_or(&label));
    let mut tagged = tags::conclude(recorder, label, command);
    tagged.action.step.call = parts::facts_of(call, &mut tagged, surroundings);
    tagged
}

fn tag_call(recorder: &mut Recorder<'_>, call: &Call, shown: &str) {
    let directory = recorder.surroundings.directory;
    let here = Location::at(directory);
    match call {
        Call::Shell {
            command,
            in_background,
            folder,
        } => {
            let start = folder
                .as_ref()
                .map(|folder| Location::at(&tidy(&directory.join(folder))));
            shell::read(
                recorder,
                Language::Posix,
                command,
                start.as_ref().unwrap_or(&here),
            );
            if *in_background {
                recorder.record(Span::new(0, command.len()), EffectKind::KeepsRunning);
            }
        }
        Call::PowerShell {
            command,
            in_background,
        } => {
            shell::read(recorder, Language::PowerShell, command, &here);
            if *in_background {
                recorder.record(Span::new(0, command.len()), EffectKind::KeepsRunning);
            }
        }
        Call::Read(paths) => {
            if paths.len() > MAX_READ_PATHS {
                recorder.unread(Span::new(0, shown.len()), "it reads more than 1,000 paths");
            }
            for path in paths.iter().take(MAX_READ_PATHS) {
                for meaning in recorder.meanings_of(path, Text::found_in(shown, &path.typed)) {
                    recorder.touch(&meaning, Access::Read, &here);
                }
            }
        }
        Call::Write { path, replaces, .. } => {
            let touch = if *replaces {
                Access::Put
            } else {
                Access::Rewrite
            };
            for meaning in recorder.meanings_of(path, Text::found_in(shown, &path.typed)) {
                recorder.write_by_tool(&meaning, touch, &here);
            }
        }
        Call::Patch(patch) => recorder.patch(&Text::found_in(shown, patch), &here),
        Call::Fetch(text) => recorder.fetch(&Text::found_in(shown, text), &here),
        Call::Search(_) => recorder.uses("http"),
        Call::Mcp {
            server,
            tool,
            arguments,
        } => mcp::tag(recorder, server, tool, arguments),
        Call::HostTool { tool, actions, .. } => {
            host_tool::tag(recorder, Span::new(0, tool.len()), actions)
        }
        Call::Housekeeping(_) => {}
        Call::Unknown { tool, arguments } => mcp::tag_unknown(recorder, tool, arguments),
        Call::WithUnknownArguments { call, arguments } => {
            tag_call(recorder, call, shown);
            let start = shown
                .len()
                .saturating_sub(mcp::spelled_out(arguments).len());
            recorder.unsure(
                Span::new(start, shown.len()),
                "the tool has arguments that are not known, or too many to read",
            );
            recorder.is_understood = false;
        }
    }
}
