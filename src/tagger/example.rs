//! Tags the call of an eval case in an imagined project, so that the case gives the same result on any machine.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{
    Call, Disk, FileContent, GitConfig, GitFiles, Kind, Ref, Repository, Surroundings, tidy,
};
use crate::rules::eval::{Assumptions, ExampleCall, ExampleInput};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Action, Fallback, Scope, ScopeKind};

const HOME: &str = "/home/owner";
const PROJECT: &str = "/home/owner/project";
const DEFAULT_BRANCH: &str = "main";
const GIT_CONFIG: &str =
    "remote.origin.url\ngit@github.com:example/project.git\0push.default\ncurrent\0";

pub fn tag_example(example: &ExampleCall, version: &ParsedLayer) -> Action {
    let project = Path::new(PROJECT);
    let disk = ImaginedDisk(&example.assumes);
    let surroundings = Surroundings {
        directory: project,
        tree: project,
        root: project,
        agent: example.assumes.agent.as_deref(),
        home: Some(HOME.into()),
        temp: vec!["/tmp".into()],
        store: Path::new(HOME).join(".local/share/alignment/alignment.db"),
        config: Path::new(HOME).join(".config/alignment/config.toml"),
        tag_rules: vec![(project, &version.tags)],
        restricts_domains: version.policy().rules.scope_of(ScopeKind::Domains) != Scope::Any,
        blocks_untagged: version.policy().settings.untagged_steps == Fallback::Block,
        disk: &disk,
    };
    let mut tagged = super::tag(&call_of(&example.input), &surroundings);
    if example.assumes.undoable != Some(false) {
        tagged.assume_a_copy();
    }
    tagged.action
}

fn call_of(example: &ExampleInput) -> Call {
    let (name, input) = match example {
        ExampleInput::Command(command) => return shell(command),
        ExampleInput::Tool { name, input } => (name.as_str(), input),
    };
    let text = |key: &str| input.get(key).and_then(Value::as_str);
    let mcp_name = name
        .strip_prefix("mcp__")
        .and_then(|rest| rest.split_once("__"));
    if let Some((server, tool)) = mcp_name.or(name.split_once('/')) {
        return Call::Mcp {
            server: server.into(),
            tool: tool.into(),
            arguments: input.clone(),
        };
    }
    match (name, text("command").or(text("file_path")).or(text("url"))) {
        ("Bash", Some(command)) => shell(command),
        ("Read", Some(path)) => Call::Read(vec![path.to_owned().into()]),
        ("Write" | "Edit", Some(path)) => Call::Write {
            path: path.to_owned().into(),
            replaces: name == "Write",
            shown: text("content")
                .or(text("new_string"))
                .unwrap_or_default()
                .into(),
        },
        ("WebFetch", Some(url)) => Call::Fetch(url.into()),
        _ => Call::Unknown {
            tool: name.into(),
            arguments: input.clone(),
        },
    }
}

fn shell(command: &str) -> Call {
    Call::Shell {
        command: command.into(),
        in_background: false,
        folder: None,
    }
}

struct ImaginedDisk<'a>(&'a Assumptions);

impl ImaginedDisk<'_> {
    fn checked_out(&self) -> &str {
        self.0.branch.as_deref().unwrap_or(DEFAULT_BRANCH)
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.0
            .files
            .keys()
            .chain(&self.0.ignored)
            .map(|name| absolute(name))
    }
}

fn absolute(name: &str) -> PathBuf {
    match name.strip_prefix("~/") {
        Some(in_home) => tidy(&Path::new(HOME).join(in_home)),
        None => tidy(&Path::new(PROJECT).join(name)),
    }
}

impl Disk for ImaginedDisk<'_> {
    fn read(&self, path: &Path, limit: usize) -> FileContent {
        match self.0.files.iter().find(|(name, _)| absolute(name) == path) {
            None => FileContent::Missing,
            Some((_, text)) if text.len() > limit => FileContent::TooLarge,
            Some((_, text)) => FileContent::Text(text.clone()),
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        tidy(path)
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        if self.files().any(|file| file == path) {
            return Some(Kind::File);
        }
        let is_always_there = Path::new(PROJECT).starts_with(path) || path == Path::new("/tmp");
        (is_always_there || self.files().any(|file| file.starts_with(path))).then_some(Kind::Folder)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let mut names = Vec::new();
        for file in self.files() {
            if let Some(name) = file
                .strip_prefix(folder)
                .ok()
                .and_then(|inside| inside.iter().next())
            {
                names.push(name.to_string_lossy().into_owned());
            }
        }
        names.sort();
        names.dedup();
        names
    }

    fn trees(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        path.starts_with(PROJECT)
            .then(|| (PROJECT.into(), PROJECT.into()))
    }

    fn git_config(&self, _: &Path) -> Option<GitConfig> {
        Some(GitConfig::from_listing(GIT_CONFIG))
    }

    fn repository(&self, folder: &Path) -> Option<Repository> {
        let mut refs = vec![Ref {
            name: "refs/remotes/origin/HEAD".into(),
            points_to: Some(format!("refs/remotes/origin/{DEFAULT_BRANCH}")),
        }];
        for branch in [DEFAULT_BRANCH, self.checked_out()] {
            refs.push(Ref {
                name: format!("refs/heads/{branch}"),
                points_to: None,
            });
        }
        Some(Repository {
            config: self.git_config(folder)?,
            branch: Some(self.checked_out().into()),
            refs,
        })
    }

    fn git_files(&self, _: &Path) -> Option<GitFiles> {
        let listing: String = self
            .0
            .files
            .keys()
            .map(|name| format!("H {name}\0"))
            .collect();
        Some(GitFiles::from_listing(&listing))
    }

    fn ignores_any(&self, tree: &Path, paths: &[PathBuf]) -> bool {
        let mut ignored = self.0.ignored.iter().map(|name| absolute(name));
        ignored.any(|file| paths.iter().any(|path| file.starts_with(tree.join(path))))
    }
}
