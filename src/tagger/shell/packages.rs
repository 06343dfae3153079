//! Package managers as runners of scripts and tools, in one package or across a workspace.

use std::path::{Path, PathBuf};

use super::bodies::FileBody;
use super::program::Invocation;
use super::tasks::{operand_texts, request_for};
use super::wrappers::Place;
use super::{Shell, Stream};
use crate::base::{Span, matches_choice};
use crate::tagger::catalogue::Pick;
use crate::tagger::scripts::manifest::{Format, Manifest, pnpm_workspaces};
use crate::tagger::text::{Text, UNKNOWN};

const RUN_WORDS: &[&str] = &["run", "run-script", "task"];
const FILTER_OPTIONS: &[&str] = &[
    "--workspace",
    "-w",
    "--filter",
    "-F",
    "--scope",
    "--projects",
];
const USUAL_WORKSPACES: &[&str] = &["packages/*", "apps/*"];
const MAX_MEMBERS: usize = 1000;

struct Package {
    body: FileBody,
    manifest: Manifest,
}

/// A script's name, with what the chain shows before it and the arguments that it is given.
struct Wanted<'a> {
    verb: Option<&'a str>,
    name: &'a str,
    arguments: &'a [Text],
}

impl Shell<'_, '_> {
    /// `npm run build`, `yarn build`, `pnpm --filter web test`, or a tool as in `yarn tsc`.
    pub(super) fn run_package_command(&mut self, invocation: &mut Invocation<'_>) {
        let operands = operand_texts(invocation);
        let mut filters = filters_of(invocation);
        let skipped = match operands
            .iter()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .as_slice()
        {
            ["workspace", name, ..] => {
                filters.push((*name).into());
                2
            }
            ["workspaces", "foreach", ..] => 2,
            ["workspaces" | "recursive", ..] => 1,
            _ => 0,
        };
        let is_everywhere = invocation
            .arguments
            .has(&["-r", "--recursive", "--workspaces", "-ws"]);
        if filters.is_empty() && (skipped > 0 || is_everywhere) {
            filters.push("*".into());
        }
        let verb = operands
            .get(skipped)
            .map(String::as_str)
            .filter(|word| RUN_WORDS.contains(word));
        let position = skipped + usize::from(verb.is_some());
        let Some((name, rest)) = words_from(invocation, position).split_first() else {
            return;
        };
        let arguments: Vec<Text> = if invocation.name == "npm" {
            // Npm keeps for itself the options that stand before `--`.
            invocation.arguments.pick(Pick::All, position + 1)
        } else {
            rest.iter()
                .filter(|word| word.text != "--")
                .cloned()
                .collect()
        };
        let wanted = Wanted {
            verb,
            name: if invocation.name == "npm" && name.text == "t" {
                "test"
            } else {
                &name.text
            },
            arguments: &arguments,
        };
        let mut packages = self.packages(&filters, invocation.span);
        // An option such as `-r` or `--filter` after the name may be the script's own.
        let has_leading_options =
            words_from(invocation, 0).len() < invocation.arguments.words.len();
        if !filters.is_empty() && skipped == 0 && !has_leading_options && invocation.name != "npm" {
            packages.extend(self.nearest_packages(Format::Npm, invocation.span));
        }
        if self.run_wanted(&packages, &wanted, invocation) {
            invocation.explain(&arguments);
        } else if invocation.name == "npm" {
            self.guess_for(&wanted, invocation);
        } else {
            self.run_tool(name, rest, skipped > 0 && verb.is_none(), invocation);
        }
    }

    /// Without a script of that name, yarn, pnpm and bun run the program.
    fn run_tool(
        &mut self,
        name: &Text,
        rest: &[Text],
        is_in_workspace: bool,
        invocation: &mut Invocation<'_>,
    ) {
        let mut words = vec![name.clone()];
        words.extend_from_slice(rest);
        invocation.explain(&words);
        // `yarn workspace web publish` is `yarn publish` there.
        if is_in_workspace && matches!(name.text.as_str(), "publish" | "npm" | "exec" | "dlx") {
            words.insert(0, name.with(invocation.name));
        }
        invocation.printed = self.run_words(Place::Here, &words, invocation.input);
    }

    /// `composer test`, `composer run-script test` or `deno task test`.
    pub(super) fn run_manifest_command(&mut self, format: Format, invocation: &mut Invocation<'_>) {
        let first = invocation.arguments.operands().next();
        let verb = first
            .map(|word| word.text.as_str())
            .filter(|word| RUN_WORDS.contains(word));
        let Some((name, rest)) = words_from(invocation, usize::from(verb.is_some())).split_first()
        else {
            return;
        };
        let arguments: Vec<Text> = rest
            .iter()
            .filter(|word| word.text != "--")
            .cloned()
            .collect();
        let wanted = Wanted {
            verb,
            name: &name.text,
            arguments: &arguments,
        };
        let mut packages = self.nearest_packages(format, invocation.span);
        if format == Format::Deno && packages.is_empty() {
            packages = self.nearest_packages(Format::Npm, invocation.span);
        }
        if !self.run_wanted(&packages, &wanted, invocation) {
            self.guess_for(&wanted, invocation);
        }
    }

    /// `run-s clean "build:*"`.
    pub(super) fn run_all(&mut self, invocation: &Invocation<'_>) {
        let packages = self.nearest_packages(Format::Npm, invocation.span);
        for operand in operand_texts(invocation) {
            self.run_matching(
                &packages,
                operand.split(' ').next().unwrap_or_default(),
                invocation,
            );
        }
    }

    /// Each operand is shell text, or `npm:NAME`.
    pub(super) fn run_concurrently(&mut self, invocation: &Invocation<'_>) {
        for command in invocation.arguments.operands() {
            match command.text.split_once(':') {
                Some(("npm" | "pnpm" | "yarn" | "bun", script)) => {
                    let packages = self.nearest_packages(Format::Npm, invocation.span);
                    self.run_matching(
                        &packages,
                        script.split(' ').next().unwrap_or_default(),
                        invocation,
                    );
                }
                _ => self.run_scripts(
                    Place::Here,
                    std::slice::from_ref(command),
                    &Stream::File(None),
                ),
            }
        }
    }

    /// `turbo run build`, `lerna run test`, `nx run web:deploy`, `nx deploy web` and `nx run-many -t lint`.
    pub(super) fn run_in_monorepo(&mut self, invocation: &Invocation<'_>) {
        let mut names = operand_texts(invocation);
        names.retain(|name| !matches!(name.as_str(), "run" | "run-many" | "affected"));
        let mut filters = filters_of(invocation);
        if invocation.name == "nx" {
            let targets = invocation
                .arguments
                .pick(Pick::ValueOf(&["-t", "--target", "--targets"]), 0);
            if !targets.is_empty() {
                names.extend(
                    targets
                        .iter()
                        .flat_map(|word| word.text.split(','))
                        .map(String::from),
                );
            } else if let Some((project, target)) =
                names.first().and_then(|name| name.split_once(':'))
            {
                filters.push(project.into());
                names = vec![target.into()];
            } else {
                filters.extend(names.drain(names.len().min(1)..));
            }
        }
        if filters.is_empty() {
            filters.push("*".into());
        }
        let packages = self.packages(&filters, invocation.span);
        for name in names {
            self.run_matching(
                &packages,
                name.rsplit('#').next().unwrap_or_default(),
                invocation,
            );
        }
    }

    fn run_matching(&mut self, packages: &[Package], pattern: &str, invocation: &Invocation<'_>) {
        let all_names = packages
            .iter()
            .flat_map(|package| package.manifest.script_names());
        if !self.can_afford(invocation.span, all_names.clone().count()) {
            return;
        }
        let mut names: Vec<&String> = all_names
            .filter(|name| matches_choice(pattern, name))
            .collect();
        names.sort();
        names.dedup();
        if names.is_empty() {
            self.guess_from_names(invocation, &[pattern.into()]);
        }
        for name in names {
            let wanted = Wanted {
                verb: None,
                name,
                arguments: &[],
            };
            self.run_wanted(packages, &wanted, invocation);
        }
    }

    /// Returns whether any of the packages has the script.
    fn run_wanted(
        &mut self,
        packages: &[Package],
        wanted: &Wanted<'_>,
        invocation: &Invocation<'_>,
    ) -> bool {
        let arguments: Vec<String> = wanted
            .arguments
            .iter()
            .map(|word| word.text.clone())
            .collect();
        let shown: Vec<String> = wanted
            .verb
            .into_iter()
            .chain([wanted.name])
            .map(String::from)
            .collect();
        let mut is_found = false;
        for Package { body, manifest } in packages {
            let size = body.content.text().map_or(0, str::len);
            if manifest.has_script(wanted.name) && self.can_afford(invocation.span, size / 16) {
                is_found = true;
                let mut request = request_for(invocation, &shown, body);
                request.words = [vec![wanted.name.to_owned()], arguments.clone()].concat();
                self.run_plan(
                    &request,
                    &manifest.plan(wanted.name, &arguments),
                    body.path.parent(),
                );
            }
        }
        is_found
    }

    fn guess_for(&mut self, wanted: &Wanted<'_>, invocation: &Invocation<'_>) {
        if !invocation.has_owner_rule && !invocation.arguments.has(&["--help", "--dry-run"]) {
            self.guess_from_verbs(invocation.span, wanted.name, wanted.arguments);
        }
    }

    fn nearest_packages(&mut self, format: Format, span: Span) -> Vec<Package> {
        let bodies = self.read_nearest(&[format.file_name()], span);
        self.parse_packages(format, bodies, span)
    }

    fn parse_packages(
        &mut self,
        format: Format,
        bodies: Vec<FileBody>,
        span: Span,
    ) -> Vec<Package> {
        let mut packages = Vec::new();
        for body in bodies {
            if let Some(text) = self.text_of(&body, span) {
                let manifest = Manifest::parse(format, &text);
                packages.push(Package { body, manifest });
            }
        }
        packages
    }

    /// The members of the workspace that the filters pick. With no filter, the nearest package.
    fn packages(&mut self, filters: &[String], span: Span) -> Vec<Package> {
        if filters.is_empty() {
            return self.nearest_packages(Format::Npm, span);
        }
        let mut members = Vec::new();
        for start in self.state.at.folders.clone() {
            for folder in self.member_folders(&start, span) {
                let bodies = self.read_first_in(&folder, &[Format::Npm.file_name()], span);
                members.extend(self.parse_packages(Format::Npm, bodies, span));
            }
        }
        // Outside a workspace, the package stands for itself.
        if members.is_empty() {
            return self.nearest_packages(Format::Npm, span);
        }
        members.retain(|package| filters.iter().any(|filter| is_picked(package, filter)));
        members
    }

    fn member_folders(&mut self, start: &Path, span: Span) -> Vec<PathBuf> {
        let mut root = start.to_owned();
        let mut patterns = Vec::new();
        for folder in self.folders_up_from(start) {
            for body in self.read_first_in(&folder, &["pnpm-workspace.yaml", "package.json"], span)
            {
                let text = body.content.text().unwrap_or_default();
                if body.path.ends_with("package.json") {
                    patterns.extend(Manifest::parse(Format::Npm, text).workspaces());
                } else {
                    patterns.extend(pnpm_workspaces(text));
                }
            }
            if !patterns.is_empty() {
                root = folder;
                break;
            }
        }
        if patterns.is_empty() {
            patterns.extend(USUAL_WORKSPACES.iter().map(|pattern| (*pattern).into()));
        }
        let mut folders = Vec::new();
        for pattern in patterns {
            folders.extend(self.folders_matching(&root, &pattern.replace("**", "*"), span));
            if pattern.contains("**") {
                folders.extend(self.folders_matching(&root, &pattern.replace("**", "*/*"), span));
            }
        }
        folders.sort();
        folders.dedup();
        folders
    }

    fn folders_matching(&mut self, root: &Path, pattern: &str, span: Span) -> Vec<PathBuf> {
        let mut folders = vec![root.to_owned()];
        for part in pattern.split('/').filter(|part| !matches!(*part, "" | ".")) {
            let mut deeper = Vec::new();
            for folder in &folders {
                if !self.can_afford(span, 256 + folder.as_os_str().len()) {
                    return Vec::new();
                }
                if !part.contains('*') {
                    deeper.push(folder.join(part));
                    continue;
                }
                for name in self.recorder.surroundings.disk.list(folder) {
                    if name != "node_modules" && matches_choice(part, &name) {
                        deeper.push(folder.join(name));
                    }
                }
                if deeper.len() > MAX_MEMBERS {
                    self.recorder
                        .unread(span, "the workspace has more than 1,000 members");
                    return Vec::new();
                }
            }
            folders = deeper;
        }
        folders
    }
}

/// The words from that operand on, counted from 0.
fn words_from<'a>(invocation: &Invocation<'a>, operand: usize) -> &'a [Text] {
    let arguments = &invocation.arguments;
    let start = arguments.start_of(Pick::Nth(1), operand);
    start
        .and_then(|start| arguments.words.get(start..))
        .unwrap_or_default()
}

fn filters_of(invocation: &Invocation<'_>) -> Vec<String> {
    let filters = invocation.arguments.pick(Pick::ValueOf(FILTER_OPTIONS), 0);
    filters
        .iter()
        .flat_map(|word| word.text.split(','))
        .map(String::from)
        .collect()
}

/// By its name or its folder. A filter that goes by dependencies or by git may pick any package.
fn is_picked(package: &Package, filter: &str) -> bool {
    if filter.contains("...") || filter.contains(['[', '!', '{', UNKNOWN]) {
        return true;
    }
    let name = package.manifest.package_name().unwrap_or_default();
    let folder = package
        .body
        .path
        .parent()
        .unwrap_or(Path::new(""))
        .to_string_lossy();
    let ending = format!(
        "*/{}",
        filter.trim_start_matches("./").trim_end_matches('/')
    );
    matches_choice(filter, name)
        || matches_choice(&ending, name)
        || matches_choice(&ending, &folder)
}
