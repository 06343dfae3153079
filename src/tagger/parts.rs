//! Groups a call's effects into the parts that house rules match.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::effect::{
    EffectKind, FileEffect, GitChange, GitEffect, ParsedCommand, Server, TaggedEffect,
};
use super::paths::{Access, place_of};
use super::push::{Push, is_long_lived};
use super::{Call, Surroundings, Tagged, UNKNOWN};
use crate::base::matches_any;
use crate::rules::policy::{
    Branch, BranchKind, CallFacts, CallPart, Categories, Category, Fact, PartPath, PathAccess,
};

/// Their first operand is the program that really runs.
const INTERPRETERS: &[&str] = &[
    "sh", "bash", "zsh", "dash", "python*", "node", "ruby", "perl", "php", "deno", "bun", "tsx",
    "source", ".",
];
/// What these do cannot be taken back by restoring files.
const LASTING: [Category; 5] = [
    Category::Delete,
    Category::Send,
    Category::Publish,
    Category::Spend,
    Category::ContactPeople,
];

/// Until an inspection says otherwise, nothing in it is undoable.
pub fn facts_of(call: &Call, tagged: &mut Tagged, surroundings: &Surroundings<'_>) -> CallFacts {
    let mut parts = Vec::new();
    let mut may_have_switched = false;
    for command in &tagged.commands {
        let mut part = part_of_command(command);
        if may_have_switched || is_about_another_branch(command, surroundings) {
            part.branches.push(Branch::unknown());
        }
        may_have_switched |= switches_branch(command);
        parts.push(part);
    }
    // What no command owns is the tool's own doing, or else a redirection.
    let mut unowned: BTreeMap<Option<u32>, usize> = BTreeMap::new();
    let tool = tool_of(call);
    if tool.is_some() || parts.is_empty() {
        unowned.insert(None, parts.len());
        parts.push(CallPart {
            tool,
            ..CallPart::default()
        });
    }
    for effect in &tagged.effects {
        let source = &effect.effect.source;
        let index = source
            .parsed
            .unwrap_or_else(|| *unowned.entry(source.command).or_insert(parts.len()));
        if index == parts.len() {
            parts.push(CallPart::default());
        }
        if let Some(part) = parts.get_mut(index) {
            add_effect(part, effect, surroundings);
        }
        tagged.part_of_effect.push(index);
    }
    parts.extend(tagged.commands.iter().filter_map(part_of_script));
    for part in &mut parts {
        finish(part);
    }

    let mut facts = CallFacts {
        agent: surroundings.agent.map(String::from),
        branch: surroundings
            .disk
            .branch(surroundings.directory)
            .as_deref()
            .map(checked_out),
        root: None,
        home: None,
        parts,
    };
    // Only paths are matched against these folders, and every entry would otherwise store them.
    if facts.parts.iter().any(|part| !part.paths.is_empty()) {
        facts.root = Some(surroundings.tree.into());
        facts.home.clone_from(&surroundings.home);
    }
    facts
}

fn part_of_command(command: &ParsedCommand) -> CallPart {
    let mut operands = Vec::new();
    let mut wanted = command.operands.iter().peekable();
    for (index, word) in command.words.iter().enumerate() {
        if wanted.next_if_eq(&word).is_some() {
            operands.push(index);
        }
    }
    CallPart {
        program: command.program.clone(),
        words: command.words.clone(),
        operands,
        env: command.environment.clone(),
        ..CallPart::default()
    }
}

/// `bash deploy.sh prod` is also `deploy.sh prod`. That part earns nothing, so only a rule that tightens can match it.
fn part_of_script(command: &ParsedCommand) -> Option<CallPart> {
    let (script, operands) = command.operands.split_first()?;
    if !matches_any(INTERPRETERS, &command.name) || script.contains(char::is_whitespace) {
        return None;
    }
    let words = command
        .words
        .iter()
        .skip_while(|word| *word != script)
        .skip(1);
    Some(part_of_command(&ParsedCommand {
        program: script.clone(),
        words: words.cloned().collect(),
        operands: operands.to_vec(),
        ..command.clone()
    }))
}

fn tool_of(call: &Call) -> Option<String> {
    match call {
        Call::Mcp { server, tool, .. } => Some(format!("{server}/{tool}")),
        Call::HostTool { tool, .. } | Call::Unknown { tool, .. } => Some(tool.clone()),
        Call::WithUnknownArguments { call, .. } => tool_of(call),
        _ => None,
    }
}

fn checked_out(name: &str) -> Branch {
    // Which branch is the default is only looked up for a push, since that takes a run of git.
    let kind = match name {
        "main" | "master" => BranchKind::Default,
        _ if is_long_lived(name) => BranchKind::Other,
        _ => BranchKind::Side,
    };
    Branch {
        name: name.into(),
        kind,
    }
}

fn switches_branch(command: &ParsedCommand) -> bool {
    let restores_files = command.words.iter().any(|word| word == "--");
    matches!(command.program.as_str(), "git switch" | "gh pr checkout")
        || (command.program == "git checkout" && !restores_files)
}

/// Whether the branch that is checked out here says nothing of the one that the command acts on.
fn is_about_another_branch(command: &ParsedCommand, surroundings: &Surroundings<'_>) -> bool {
    let is_elsewhere = command
        .folders
        .iter()
        .any(|folder| !folder.starts_with(surroundings.tree));
    let names_a_repository =
        command.name == "git" && command.option(&["-C", "--git-dir"]).is_some();
    let is_about_a_request =
        command.program.starts_with("gh pr ") || command.program.starts_with("glab mr ");
    is_elsewhere || names_a_repository || (is_about_a_request && names_a_request(command))
}

/// `gh pr edit 42` may be about anyone's pull request, while `gh pr edit --title Fix` is about this branch's.
fn names_a_request(command: &ParsedCommand) -> bool {
    const FLAGS: &[&str] = &[
        "--undo",
        "--remove-milestone",
        "--draft",
        "--ready",
        "--squash",
        "--merge",
        "--rebase",
    ];
    let after_verb = command.words.get(2..).unwrap_or_default();
    let mut awaits_value = false;
    for word in after_verb {
        let is_option = word.starts_with('-');
        if !is_option && !awaits_value {
            return true;
        }
        awaits_value =
            is_option && !awaits_value && !word.contains('=') && !FLAGS.contains(&word.as_str());
    }
    command.option(&["--repo", "-R", "--head"]).is_some()
}

fn add_effect(part: &mut CallPart, tagged: &TaggedEffect, surroundings: &Surroundings<'_>) {
    let earns = categories_of(tagged);
    match &tagged.effect.kind {
        // A cache goes without loss wherever a search finds it, so its unknown folder must not raise every path rule.
        EffectKind::File(file)
            if file.access == Access::Remove
                && earns.is_empty()
                && file.path.to_string_lossy().contains(UNKNOWN) => {}
        EffectKind::File(file) if !file.is_elsewhere => {
            return part.paths.push(PartPath {
                path: place_of(&file.path, surroundings),
                access: access_of(file),
                earns,
            });
        }
        EffectKind::Git(git) => return add_git_loss(part, git, surroundings),
        EffectKind::Pushes { pushes, .. } => part.branches = pushed_branches(pushes),
        EffectKind::Reaches(host) => part.domains.push(host.clone()),
        EffectKind::ReachesUnknownHost => part.domains.push(UNKNOWN.into()),
        EffectKind::Sql(sql) => match &sql.server {
            Server::Named(host) => part.domains.push(host.clone()),
            Server::Unknown => part.domains.push(UNKNOWN.into()),
            Server::Local => {}
        },
        _ => {}
    }
    part.earns = part.earns.union(earns);
}

fn categories_of(tagged: &TaggedEffect) -> Categories {
    let mut categories = Categories::default();
    for fact in &tagged.facts {
        if let Fact::Category(category) = fact {
            categories = categories.with(*category);
        }
    }
    categories
}

fn access_of(file: &FileEffect) -> PathAccess {
    match file.access {
        Access::Read => PathAccess::Read,
        Access::Remove | Access::Move => PathAccess::Remove,
        _ => PathAccess::Change,
    }
}

fn add_git_loss(part: &mut CallPart, git: &GitEffect, surroundings: &Surroundings<'_>) {
    let mut paths: Vec<PathBuf> = Vec::new();
    match &git.change {
        GitChange::Discards { paths: named, .. } | GitChange::Cleans { paths: named, .. } => {
            paths.clone_from(named)
        }
        GitChange::MovesRef { name, .. } => part
            .branches
            .extend(name.strip_prefix("refs/heads/").map(checked_out)),
        GitChange::DropsStashes(_) => {}
    }
    if paths.is_empty() {
        // Run in a subfolder, most of these still act on the whole working tree.
        let trees = git
            .folders
            .iter()
            .map(|folder| root_above(folder, surroundings));
        paths.extend(trees);
    }
    if paths.is_empty() {
        part.earns = part.earns.with(Category::Delete);
    }
    for path in paths {
        part.paths.push(PartPath {
            path: place_of(&path, surroundings),
            access: PathAccess::Change,
            earns: Category::Delete.into(),
        });
    }
}

fn root_above(folder: &Path, surroundings: &Surroundings<'_>) -> PathBuf {
    match surroundings.disk.trees(folder) {
        Some((root, _)) => root,
        None => folder.into(),
    }
}

fn pushed_branches(pushes: &[(PathBuf, Push)]) -> Vec<Branch> {
    let mut branches = Vec::new();
    for (_, push) in pushes {
        let Some(refs) = &push.refs else {
            branches.push(Branch::unknown());
            continue;
        };
        for pushed in refs {
            let kind = if pushed.is_default_branch {
                BranchKind::Default
            } else if push.is_to_side_branches {
                BranchKind::Side
            } else {
                BranchKind::Other
            };
            let name = pushed.destination.trim_start_matches("refs/heads/").into();
            branches.push(Branch { name, kind });
        }
        if push.has_extras {
            branches.push(Branch {
                name: String::new(),
                kind: BranchKind::Extras,
            });
        }
    }
    if branches.is_empty() {
        branches.push(Branch::unknown());
    }
    branches
}

fn finish(part: &mut CallPart) {
    part.domains.sort();
    part.domains.dedup();
    part.paths.dedup();
    if part.categories().overlaps(LASTING.into_iter().collect()) {
        part.undoable = Some(false);
    }
}

impl Tagged {
    /// Tells the parts what an inspection found: whether a copy covers all local losses, and which files each effect
    /// would lose. `lost` has absolute paths, each with the index of its effect.
    pub fn note_inspection<'p>(
        &mut self,
        is_copied: bool,
        lost: impl IntoIterator<Item = (&'p Path, usize)>,
    ) {
        let facts = &mut self.action.step.call;
        let root = facts.root.clone().unwrap_or_default();
        for part in &mut facts.parts {
            part.paths.retain(|path| path.access != PathAccess::Lose);
            if part.undoable.is_some() {
                let is_local = !part.earns.overlaps(LASTING.into_iter().collect());
                part.undoable = Some(is_copied && is_local);
            }
        }
        for (path, effect) in lost {
            if let Some(part) = self
                .part_of_effect
                .get(effect)
                .and_then(|index| facts.parts.get_mut(*index))
            {
                part.paths.push(PartPath {
                    path: path
                        .strip_prefix(&root)
                        .unwrap_or(path)
                        .to_string_lossy()
                        .into(),
                    access: PathAccess::Lose,
                    earns: Categories::default(),
                });
            }
        }
    }

    /// For a call that cannot be inspected, since it is an example or lies in the past. It is taken for undoable if it
    /// says what it would lose.
    pub fn assume_a_copy(&mut self) {
        let parts = &self.action.step.call.parts;
        let mut paths = parts.iter().flat_map(|part| &part.paths);
        let has_unknown_loss =
            paths.any(|path| path.earns.contains(Category::Delete) && path.path.contains(UNKNOWN));
        self.note_inspection(!has_unknown_loss, []);
    }

    /// Makes the part that has this effect earn `delete`, in a way that no `may` for a path or for undoable calls covers.
    pub(super) fn count_part_as_delete(&mut self, effect: usize) {
        let index = self.part_of_effect.get(effect).copied();
        if let Some(part) = index.and_then(|index| self.action.step.call.parts.get_mut(index)) {
            part.earns = part.earns.with(Category::Delete);
            part.undoable = Some(false);
        }
    }
}
