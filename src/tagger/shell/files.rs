//! The file programs whose effects take code to work out: `cp`, `mv`, `rsync`, `find`, `xargs` and patches.

use super::program::Invocation;
use super::wrappers::Place;
use super::{Shell, Stream};
use crate::tagger::catalogue::Pick;
use crate::tagger::effect::{EffectKind, Placing};
use crate::tagger::paths::Access;
use crate::tagger::text::{Text, UNKNOWN};
use crate::tagger::web;

const MAX_FED_BYTES: usize = 4096;
/// Of the items that replace a marker, and of the roots and names of a search. Past it, the rest are unknown.
const MAX_ITEMS: usize = 16;
const EXEC_ACTIONS: &[&str] = &[
    "-exec",
    "-execdir",
    "-ok",
    "-okdir",
    "-x",
    "-X",
    "--exec",
    "--exec-batch",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sources {
    Stay,
    AreMoved,
}

impl Shell<'_, '_> {
    pub(super) fn copy(&mut self, taken: usize, invocation: &mut Invocation<'_>) {
        self.place_files(
            invocation.arguments.pick(Pick::All, taken),
            Sources::Stay,
            invocation,
        );
    }

    pub(super) fn move_files(&mut self, taken: usize, invocation: &mut Invocation<'_>) {
        self.place_files(
            invocation.arguments.pick(Pick::All, taken),
            Sources::AreMoved,
            invocation,
        );
    }

    fn place_files(
        &mut self,
        mut operands: Vec<Text>,
        sources: Sources,
        invocation: &mut Invocation<'_>,
    ) {
        let target_option = match invocation.name {
            "cp" | "mv" | "ln" | "install" => invocation
                .arguments
                .pick(Pick::ValueOf(&["-t", "--target-directory"]), 0)
                .pop(),
            _ => None,
        };
        let is_named_folder = target_option.is_some();
        let Some(target) = target_option.or_else(|| operands.pop()) else {
            return;
        };
        if operands.is_empty() {
            return;
        }
        invocation.explain(std::slice::from_ref(&target));
        let is_folder = is_named_folder
            || target.text.ends_with('/')
            || self
                .folders_named(&target.text)
                .iter()
                .any(|path| self.is_folder(path));
        let keeps_existing = invocation.arguments.has(&["-n", "--no-clobber"])
            || (invocation.name == "ln" && !invocation.arguments.has(&["-f", "--force"]));

        for source in &operands {
            let name = source
                .text
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or_default();
            let destination = if is_folder {
                format!("{}/{name}", target.text)
            } else {
                target.text.clone()
            };
            let access = match (keeps_existing, is_folder) {
                (true, _) => Access::Edit,
                (false, true) => Access::Put,
                (false, false) => Access::Overwrite,
            };
            self.touch(&destination, access, invocation);
            if !keeps_existing {
                // `rsync src/ out` and `cp -r src/. out` put what is in the folder straight into the target.
                let spills =
                    name == "." || (invocation.name == "rsync" && source.text.ends_with('/'));
                self.record_placing(source, &target, is_folder && !spills, sources, invocation);
            }
            if sources == Sources::AreMoved || links_or_takes_sources(invocation) {
                self.recorder.record_move(
                    invocation.span,
                    &source.text,
                    &destination,
                    &self.state.at,
                );
            }
            match sources {
                Sources::AreMoved if target.text == "/dev/null" => {
                    self.touch(&source.text, Access::Remove, invocation)
                }
                Sources::AreMoved => self.touch(&source.text, Access::Move, invocation),
                // `cp /dev/null log` empties the file.
                Sources::Stay if source.text == "/dev/null" => {
                    self.touch(&target.text, Access::RemoveWithin, invocation)
                }
                Sources::Stay => {}
            }
        }
    }

    fn record_placing(
        &mut self,
        source: &Text,
        target: &Text,
        is_into_folder: bool,
        sources: Sources,
        invocation: &Invocation<'_>,
    ) {
        let at = &self.state.at;
        if at.is_elsewhere {
            return;
        }
        let from = self.recorder.absolute_paths(&source.text, at);
        for to in self
            .recorder
            .absolute_paths(&target.text, at)
            .iter()
            .take(MAX_ITEMS)
        {
            for source in from.iter().take(MAX_ITEMS) {
                let placing = Placing {
                    source: source.clone(),
                    target: to.clone(),
                    is_into_folder,
                    is_move: sources == Sources::AreMoved,
                };
                self.recorder
                    .record(invocation.span, EffectKind::Places(placing));
            }
        }
    }

    fn touch(&mut self, path: &str, access: Access, invocation: &Invocation<'_>) {
        self.recorder
            .touch(&Text::at(invocation.span, path), access, &self.state.at);
    }

    /// A copy that may cross machines. It sends if its last operand is not here.
    pub(super) fn transfer(&mut self, taken: usize, invocation: &mut Invocation<'_>) {
        let operands = invocation.arguments.pick(Pick::All, taken);
        // For other tools, `name:path` names an account of theirs and no host.
        if matches!(invocation.name, "scp" | "rsync" | "sftp") {
            for word in &operands {
                if web::is_remote_path(&word.text) && !word.text.contains("://") {
                    self.reach(word, invocation);
                }
            }
        }
        if let [_, .., target] = operands.as_slice() {
            // If no source is remote, a target that cannot be read must be, or there would be no need for this program.
            let may_be_remote = target.text.starts_with(UNKNOWN) && !operands.iter().any(is_remote);
            if is_remote(target) || may_be_remote {
                invocation.effects.push(EffectKind::Sends);
                return;
            }
        }
        self.place_files(operands, Sources::Stay, invocation);
    }

    pub(super) fn apply_patch(&mut self, invocation: &Invocation<'_>) {
        match (invocation.arguments.operands().next(), invocation.input) {
            (Some(patch), _) | (None, Stream::Known(patch)) => {
                self.recorder.patch(patch, &self.state.at)
            }
            _ => self.unsure(invocation.span, "the patch cannot be read"),
        }
    }

    /// What `xargs` reads becomes more arguments of its command, or takes the place of its marker.
    pub(super) fn feed(&mut self, invocation: &mut Invocation<'_>) {
        let arguments = &invocation.arguments;
        let Some(command) = arguments
            .start_of(Pick::Nth(1), 0)
            .and_then(|start| arguments.words.get(start..))
        else {
            return;
        };
        let items = match invocation.input {
            Stream::Known(text) if text.text.len() < MAX_FED_BYTES => {
                text.text.split_whitespace().map(String::from).collect()
            }
            _ => vec![UNKNOWN.to_string()],
        };
        let marker = match arguments
            .pick(Pick::ValueOf(&["-I", "-J", "--replace"]), 0)
            .pop()
        {
            Some(marker) => marker.text,
            None => "{}".into(),
        };
        let mut words = with_items(command, &marker, &items);
        if invocation.name == "parallel" || !command.iter().any(|word| word.text.contains(&marker))
        {
            append_items(&mut words, &items);
        }
        invocation.explain(command);
        self.run_words(Place::Here, &words, &Stream::File(None));
    }

    pub(super) fn find(&mut self, invocation: &mut Invocation<'_>) {
        let found = found_paths(invocation);
        let mut words = invocation.arguments.words.iter();
        while let Some(word) = words.next() {
            match word.text.as_str() {
                "-delete" => {
                    for path in &found {
                        self.touch(path, Access::Remove, invocation);
                    }
                }
                "-fprint" | "-fprintf" | "-fls" => {
                    if let Some(file) = words.next() {
                        self.recorder.touch(file, Access::Overwrite, &self.state.at);
                    }
                }
                action if EXEC_ACTIONS.contains(&action) => {
                    let command = words
                        .by_ref()
                        .take_while(|word| word.text != ";" && word.text != "+");
                    let mut command =
                        with_items(&command.cloned().collect::<Vec<_>>(), "{}", &found);
                    // `fd` appends what it finds.
                    if invocation.name != "find" {
                        append_items(&mut command, &found);
                    }
                    self.run_words(Place::Here, &command, &Stream::File(None));
                }
                _ => {}
            }
        }
        invocation.printed = Stream::Known(Text::at(invocation.span, found.join("\n")));
    }
}

/// Whether removing the copy afterwards could lose the original.
fn links_or_takes_sources(invocation: &Invocation<'_>) -> bool {
    match invocation.name {
        "ln" => true,
        "cp" => invocation.arguments.has(&["-s", "--symbolic-link"]),
        _ => invocation.arguments.has(&["--remove-source-files"]),
    }
}

fn is_remote(word: &Text) -> bool {
    word.text.contains("://") || web::is_remote_path(&word.text)
}

/// The command with each word that holds the marker repeated for each item.
fn with_items(command: &[Text], marker: &str, items: &[String]) -> Vec<Text> {
    let mut words = Vec::new();
    for word in command {
        if !word.text.contains(marker) {
            words.push(word.clone());
            continue;
        }
        for item in items.iter().take(MAX_ITEMS) {
            words.push(word.with(word.text.replace(marker, item)));
        }
        if items.len() > MAX_ITEMS {
            words.push(word.with(word.text.replace(marker, &UNKNOWN.to_string())));
        }
    }
    words
}

fn append_items(command: &mut Vec<Text>, items: &[String]) {
    if let Some(last) = command.last().cloned() {
        command.extend(items.iter().map(|item| last.with(item)));
    }
}

/// What a search may find, as paths with unknown parts: `src/?/__pycache__`.
fn found_paths(invocation: &Invocation<'_>) -> Vec<String> {
    let words: Vec<&str> = invocation
        .arguments
        .words
        .iter()
        .map(|word| word.text.as_str())
        .collect();
    let after_link_options = words
        .iter()
        .skip_while(|word| matches!(**word, "-H" | "-L" | "-P"));
    let mut roots: Vec<&str> = after_link_options
        .take_while(|word| !word.starts_with(['-', '(', '!']))
        .copied()
        .collect();
    if roots.is_empty() || invocation.name != "find" {
        roots = vec!["."];
    }
    let names = searched_names(&words);
    if roots.len() > MAX_ITEMS {
        return vec![UNKNOWN.to_string()];
    }
    // A search that follows links can leave its root, so its levels are as unknown as a variable's value.
    let levels = if words.contains(&"-L") || words.contains(&"-follow") || invocation.name != "find"
    {
        format!("{UNKNOWN}links")
    } else {
        UNKNOWN.to_string()
    };
    let mut paths = Vec::new();
    for root in roots {
        paths.extend(names.iter().map(|name| format!("{root}/{levels}/{name}")));
    }
    paths
}

/// The names that everything found must have, or else one unknown name.
fn searched_names(words: &[&str]) -> Vec<String> {
    let any_name = vec![UNKNOWN.to_string()];
    // A name that is left out says nothing of what is found.
    if words
        .windows(2)
        .any(|pair| matches!(pair, ["!" | "-not", "-name" | "-iname" | "("]))
    {
        return any_name;
    }
    let has_action = words.iter().any(|word| is_action(word));
    let mut names = Vec::new();
    for (index, alternative) in words
        .split(|word| matches!(*word, "-o" | "-or" | ","))
        .enumerate()
    {
        // In `-path ./.git -prune -o -name x -delete`, the first alternative finds nothing.
        let only_skips = index == 0
            && has_action
            && alternative.last() == Some(&"-prune")
            && !alternative
                .iter()
                .any(|word| is_action(word) || *word == "(");
        if only_skips {
            continue;
        }
        // `-delete -name x` deletes before it tests the name.
        let tests = alternative
            .split(|word| is_action(word))
            .next()
            .unwrap_or_default();
        match tests
            .windows(2)
            .find(|pair| matches!(pair, ["-name" | "-iname", _]))
        {
            Some([_, name]) => names.push(name.replace('*', &UNKNOWN.to_string())),
            _ => return any_name,
        }
    }
    if names.is_empty() || names.len() > MAX_ITEMS {
        return any_name;
    }
    names
}

fn is_action(word: &str) -> bool {
    EXEC_ACTIONS.contains(&word) || matches!(word, "-delete" | "-print" | "-print0" | "-printf")
}
