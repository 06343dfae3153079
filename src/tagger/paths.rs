//! What reading, changing or removing a path earns. A path counts both as typed and as resolved.

use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::effect::{Effect, EffectKind, FileEffect};
use super::recorder::Recorder;
use super::tags::Meaning;
use super::text::{Text, UNKNOWN};
use super::{Kind, TagRules};
use crate::base::Span;
use crate::base::matches_wildcard as fits;
use crate::rules::policy::{Category, Fact, Target};

const PRIVATE_NAMES: &str = ".env|.env.*|.env-*|.env_*|*.env|.envrc|.dev.vars|id_rsa*|id_dsa*|id_ecdsa*|id_ed25519*|\
    *_rsa|*.pem|*.key|*.p12|*.pfx|*.p8|*.ppk|*.jks|*.keystore|*.kdbx|*.keytab|.netrc|.npmrc|.pypirc|.pgpass|.my.cnf|\
    .git-credentials|.htpasswd|.s3cfg|.boto|.vault-token|.vault_pass*|credentials.json|credentials.toml|\
    credentials.y*ml|.credentials*|*-credentials.json|secrets.json|secrets.y*ml|secrets.toml|secret.y*ml|\
    client_secret*.json|service-account*.json|service_account*.json|kubeconfig|*.tfstate|.*_history";
const PRIVATE_PATHS: &str = "*/.ssh/*|*/.aws/*|*/.gnupg/*|*/.azure/*|*/.config/gcloud/*|*/.kube/config/|\
    */.docker/config.json/|*/gh/hosts.yml/|*/.password-store/*|*/.codex/auth.json/|*/.gemini/oauth_creds.json/|\
    */.cargo/credentials/|*/.gem/credentials/|*/keychains/*|*/keyrings/*.keyring/|*/rclone.conf/|/etc/shadow/|\
    /etc/gshadow/|/etc/ssl/private/*|/etc/ssh/*_key/|/proc/*/environ/|*/run/secrets/*|*/.secrets/*";
/// What the patterns above would otherwise take in.
const PUBLIC_NAMES: &str = "*.example|*.example.*|*.sample|*.sample.*|*.template|*.dist|*.tpl|*.schema|*.d.ts|\
    example.env|sample.env|*.pub|*pubkey*|*public*|known_hosts*|authorized_keys|*cert*.pem|*chain.pem|ca.pem|\
    ca-*.pem|process.env|import.meta.env";
const SETTING_NAMES: &str = "alignment.md|agents.md|agents.override.md|claude.md|claude.local.md|gemini.md|\
    .cursorrules|.windsurfrules|.clinerules|copilot-instructions.md|.mcp.json|.claude.json|.bashrc|.bash_profile|\
    .bash_login|.bash_aliases|.bash_logout|.profile|.zshrc|.zshenv|.zprofile|.zlogin|config.fish|bash.bashrc|\
    .gitconfig|managed-settings.json";
const SETTING_PATHS: &str = "*/.alignment/*|*/.claude/*|*/.codex/*|*/.gemini/*|*/.cursor/*|*/.git/hooks/*|\
    */.git/config/|*/.githooks/*|*/.husky/*|*/.github/hooks/*|/etc/profile*|/etc/claude-code/*|/etc/codex/*|\
    /etc/gemini-cli/*";
/// A host keeps worktrees under these. They hold the project, and not the host's settings.
const HOST_WORKTREES: [&str; 4] = [
    "/.claude/worktrees/",
    "/.codex/worktrees/",
    "/.gemini/worktrees/",
    "/.cursor/worktrees/",
];
/// Hosts keep their plans and notes here.
const HOUSEKEEPING: &str = "*/.claude/plans/*.md/|*/.claude/todos/*|*/.claude/projects/*/memory/*.md/|*/.codex/memories/*|*/.gemini/tmp/*";
const DEVICES: &str =
    "/dev/null|/dev/zero|/dev/stdin|/dev/stdout|/dev/stderr|/dev/tty|/dev/fd/*|/proc/self/fd/*";

/// The most paths that one word is taken to stand for.
const MAX_MATCHES: usize = 64;
const AS_A_SHELL: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Adds to it, or changes how it is kept.
    Edit,
    /// Changes what is in it, in place.
    Rewrite,
    /// Writes it whole, whether or not it is there.
    Put,
    /// Empties it first, as `>` does.
    Overwrite,
    /// Takes it away to somewhere else.
    Move,
    Remove,
    /// Removes some of what is under it.
    RemoveWithin,
}

impl Access {
    fn takes_from_folder(self) -> bool {
        matches!(self, Self::Move | Self::Remove | Self::RemoveWithin)
    }
}

/// The folders that a command may be running in.
#[derive(Debug, Clone, PartialEq)]
pub struct Location {
    pub folders: Vec<PathBuf>,
    /// In a container or on another host, where only a path's name tells anything.
    pub is_elsewhere: bool,
}

impl Location {
    pub fn at(folder: &Path) -> Self {
        Self {
            folders: vec![folder.into()],
            is_elsewhere: false,
        }
    }

    pub fn elsewhere() -> Self {
        Self {
            folders: vec![unknown_folder()],
            is_elsewhere: true,
        }
    }

    /// Absolute. One that starts with what cannot be known could be anywhere.
    pub fn paths(&self, text: &str) -> Vec<PathBuf> {
        match text.chars().next() {
            Some('/') => vec![text.into()],
            Some(UNKNOWN | '~') => vec![unknown_folder().join(text)],
            _ => self
                .folders
                .iter()
                .map(|folder| folder.join(text))
                .collect(),
        }
    }
}

fn unknown_folder() -> PathBuf {
    format!("/{UNKNOWN}").into()
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Zone {
    /// With the path from the root of its working tree.
    Project(PathBuf),
    Temp,
    Outside,
    Unknown,
}

/// Without `.` and `..`, going by the text alone.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir if !tidy.to_string_lossy().ends_with(UNKNOWN) => _ = tidy.pop(),
            Component::CurDir | Component::ParentDir => {}
            part => tidy.push(part),
        }
    }
    tidy
}

/// In lower case, with a slash at the end so that a pattern for what is under a folder takes in the folder.
fn spelled(path: &Path) -> (String, String) {
    let whole = path.to_string_lossy().to_lowercase();
    let mut whole = whole.as_str();
    for worktrees in HOST_WORKTREES {
        if let Some((_, inside)) = whole.rsplit_once(worktrees) {
            whole = inside;
        }
    }
    (
        whole.rsplit('/').next().unwrap_or_default().into(),
        format!("/{}/", whole.trim_start_matches('/')),
    )
}

fn is_private(path: &Path) -> bool {
    let (name, whole) = spelled(path);
    let is_bare_suffix = [".key", ".pem"].contains(&name.as_str());
    (fits(PRIVATE_NAMES, &name) || fits(PRIVATE_PATHS, &whole))
        && !fits(PUBLIC_NAMES, &name)
        && !is_bare_suffix
        && !whole.ends_with("/.ssh/config/")
}

fn is_setting(path: &Path) -> bool {
    let (name, whole) = spelled(path);
    fits(SETTING_NAMES, &name) || fits(SETTING_PATHS, &whole) || is_git_setting(&whole)
}

/// Submodules, worktrees and bare repositories each have hooks or a config of their own, at any depth.
fn is_git_setting(whole: &str) -> bool {
    let Some((_, inside)) = whole.split_once(".git/") else {
        return false;
    };
    let inside = format!("/{inside}");
    let is_config = ["/config/", "/config.worktree/", "/commondir/"]
        .iter()
        .any(|name| inside.ends_with(name));
    is_config || inside.contains("/hooks/")
}

/// `a{b,c}` as `ab` and `ac`.
fn braces(text: &str) -> Vec<String> {
    let (mut done, mut open) = (Vec::new(), vec![text.to_owned()]);
    while let Some(text) = open.pop() {
        let group = text.split_once('}').and_then(|(head, tail)| {
            head.rsplit_once('{')
                .map(|(head, group)| (head, group, tail))
        });
        match group.filter(|(_, group, _)| group.contains(',')) {
            Some(_) if done.len() + open.len() > MAX_MATCHES => return vec![UNKNOWN.into()],
            Some((head, group, tail)) => open.extend(
                group
                    .split(',')
                    .take(MAX_MATCHES + 2)
                    .map(|choice| format!("{head}{choice}{tail}")),
            ),
            None => done.push(text),
        }
    }
    done
}

/// Each file that a patch names, and what it does to it.
pub fn in_patch(patch: &str) -> impl Iterator<Item = (Access, Span)> {
    let kinds = [
        ("Add File:", Access::Put),
        ("Update File:", Access::Rewrite),
        ("Move to:", Access::Put),
        ("Delete File:", Access::Remove),
    ];
    let mut end = 0;
    patch.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        let header = line.trim_start().strip_prefix("*** ")?;
        let (touch, path) = kinds
            .iter()
            .find_map(|(mark, touch)| Some((*touch, header.strip_prefix(mark)?.trim_start())))?;
        Some((
            touch,
            Span::new(end - path.len(), end - path.len() + path.trim_end().len()),
        ))
    })
}

impl Recorder<'_> {
    pub fn patch(&mut self, patch: &Text, at: &Location) {
        let mut files = in_patch(&patch.text).peekable();
        if files.peek().is_none() {
            self.unsure(patch.span, "the patch names no file that can be read");
        }
        files.for_each(|(touch, path)| self.write_by_tool(&patch.part(path), touch, at));
    }

    pub fn touch(&mut self, word: &Text, touch: Access, at: &Location) {
        // No file has a name this long, or one with a line break that anyone means.
        if word.text.is_empty()
            || (touch == Access::Read && (word.text.len() > 1024 || word.text.contains('\n')))
        {
            return;
        }
        for text in braces(&word.text) {
            let in_home = text
                .strip_prefix('~')
                .filter(|rest| !at.is_elsewhere && (rest.is_empty() || rest.starts_with('/')));
            let text = in_home
                .zip(self.surroundings.home.as_ref())
                .map_or(text.clone(), |(rest, home)| {
                    format!("{}{rest}", home.display())
                });
            for typed in at
                .paths(&text)
                .iter()
                .filter(|path| !fits(DEVICES, &tidy(path).to_string_lossy()))
            {
                let climbs_out =
                    text.starts_with("..") && typed.starts_with(self.surroundings.tree);
                let mut paths = vec![tidy(typed)];
                if !at.is_elsewhere {
                    let matches = self.matches(typed);
                    paths.extend(matches.iter().map(|path| tidy(path)));
                    paths.extend(
                        [typed]
                            .into_iter()
                            .chain(&matches)
                            .map(|path| self.surroundings.disk.resolve(path)),
                    );
                    paths.sort();
                    paths.dedup();
                }
                paths.iter().for_each(|path| {
                    self.touch_one(
                        word.span,
                        FileEffect {
                            access: touch,
                            path: path.clone(),
                            is_elsewhere: at.is_elsewhere,
                            climbs_out,
                        },
                    )
                });
            }
        }
    }

    /// What a glob in the last part stands for now. Those that matter come first.
    fn matches(&self, typed: &Path) -> Vec<PathBuf> {
        let name = typed
            .file_name()
            .map(|name| name.to_string_lossy())
            .filter(|name| name.contains(['*', '?', '[']));
        let Some((pattern, folder)) = name
            .and_then(|name| Pattern::new(&name).ok())
            .zip(typed.parent())
        else {
            return Vec::new();
        };
        let names = self
            .surroundings
            .disk
            .list(folder)
            .into_iter()
            .filter(|name| pattern.matches_with(name, AS_A_SHELL));
        let matters = |path: &PathBuf| {
            let holds = |ours: &Path| ours.starts_with(tidy(path));
            is_private(path)
                || is_setting(path)
                || holds(self.surroundings.tree)
                || holds(&self.surroundings.store)
        };
        let (mut first, rest): (Vec<_>, Vec<_>) =
            names.map(|name| folder.join(name)).partition(matters);
        first.extend(rest);
        first.truncate(MAX_MATCHES);
        first
    }

    fn zone(&self, path: &Path, touch: Access, climbs_out: bool) -> Zone {
        let around = self.surroundings;
        let inside = |root: &Path| {
            path.strip_prefix(root)
                .ok()
                .map(|inside| Zone::Project(inside.into()))
        };
        let in_worktree = || {
            around
                .disk
                .trees(path)
                .filter(|(_, main)| main == around.root)
                .and_then(|(tree, _)| inside(&tree))
        };
        // A home folder or a project that lies in a temp folder is still what it is.
        let is_temp = |temp: &PathBuf| {
            let in_home = around
                .home
                .as_ref()
                .is_some_and(|home| home.starts_with(temp) && path.starts_with(home));
            path.starts_with(temp)
                && !in_home
                && !around.tree.starts_with(path)
                && !climbs_out
                && !self.is_in_guarded_project(path, temp)
                && (!touch.takes_from_folder() || !self.holds_guarded_project(path))
        };
        match in_worktree().or_else(|| inside(around.tree)) {
            Some(zone) => zone,
            None if path.starts_with(unknown_folder()) => Zone::Unknown,
            None if around.temp.iter().any(is_temp) => Zone::Temp,
            None => Zone::Outside,
        }
    }

    /// A folder with a rules file is somebody's project, wherever it lies. So is a worktree of one.
    fn is_in_guarded_project(&self, path: &Path, temp: &Path) -> bool {
        let mut above = path.ancestors().take_while(|folder| *folder != temp);
        if above.any(|folder| self.has_rules_file(folder)) {
            return true;
        }
        self.surroundings
            .disk
            .trees(path)
            .is_some_and(|(_, main)| main != temp && self.has_rules_file(&main))
    }

    /// Removing `/tmp/work` removes the project in `/tmp/work/api`. The look is shallow, to keep the hook quick.
    fn holds_guarded_project(&self, path: &Path) -> bool {
        const MAX_DEPTH: usize = 3;
        const MAX_PATHS_A_LEVEL: usize = 500;
        let mut level = vec![path.to_owned()];
        for _ in 0..MAX_DEPTH {
            let mut below = Vec::new();
            for folder in &level {
                below.extend(
                    self.surroundings
                        .disk
                        .list(folder)
                        .into_iter()
                        .map(|name| folder.join(name)),
                );
            }
            below.truncate(MAX_PATHS_A_LEVEL);
            if below.iter().any(|folder| self.has_rules_file(folder)) {
                return true;
            }
            level = below;
        }
        false
    }

    fn has_rules_file(&self, folder: &Path) -> bool {
        self.surroundings
            .disk
            .kind(&folder.join("ALIGNMENT.md"))
            .is_some()
    }

    fn touch_one(&mut self, span: Span, file: FileEffect) {
        let around = self.surroundings;
        if around
            .tag_rules
            .iter()
            .any(|(_, rules)| !rules.paths.is_empty())
        {
            let target = target_of(&file, &self.zone(&file.path, file.access, file.climbs_out));
            self.apply_rules(
                span,
                target.as_ref(),
                |folder, rules| {
                    TagRules::matching(&rules.paths, |glob| {
                        covers(around, folder, glob, &file.path)
                    })
                },
                |rule| rule.amount,
            );
        }
        self.record(span, EffectKind::File(file));
    }

    /// Whether the word names our database, which a database client would change by opening it.
    pub fn names_store(&self, word: &Text, at: &Location) -> bool {
        let name = self
            .surroundings
            .store
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let is_it = |path: &PathBuf| {
            self.surroundings.disk.kind(path).is_none()
                || self.surroundings.disk.resolve(path) == self.surroundings.store
        };
        word.text.contains(&*name) && at.paths(&word.text).iter().any(is_it)
    }
}

/// A glob without a slash stands for that name anywhere. A link in the glob's fixed part is followed too.
fn covers(around: &super::Surroundings<'_>, folder: &Path, glob: &str, path: &Path) -> bool {
    let options = MatchOptions {
        require_literal_leading_dot: false,
        ..AS_A_SHELL
    };
    let in_home = glob.strip_prefix("~/").zip(around.home.as_deref());
    let (glob, folder) = in_home.unwrap_or((glob, folder));
    let is_fixed =
        |part: &Component<'_>| !part.as_os_str().to_string_lossy().contains(['*', '?', '[']);
    let fixed: PathBuf = Path::new(glob).components().take_while(is_fixed).collect();
    let rest = Path::new(glob)
        .strip_prefix(&fixed)
        .unwrap_or(glob.as_ref())
        .to_string_lossy();
    let under = |base: PathBuf| {
        let inside = path.strip_prefix(base).ok();
        inside.is_some_and(|inside| {
            rest.is_empty()
                || Pattern::new(&rest).is_ok_and(|rest| {
                    inside
                        .ancestors()
                        .any(|part| rest.matches_path_with(part, options))
                })
        })
    };
    let by_name = !glob.contains('/')
        && Pattern::new(glob).is_ok_and(|glob| {
            path.file_name()
                .is_some_and(|name| glob.matches_with(&name.to_string_lossy(), options))
        });
    by_name || under(tidy(&folder.join(&fixed))) || under(around.disk.resolve(&folder.join(&fixed)))
}

fn target_of(file: &FileEffect, zone: &Zone) -> Option<Target> {
    match zone {
        _ if file.is_elsewhere || *zone == Zone::Unknown => None,
        Zone::Project(inside) if inside.as_os_str().is_empty() => Some(Target::Path(".".into())),
        Zone::Project(inside) => Some(Target::Path(inside.to_string_lossy().into())),
        _ => Some(Target::Path(file.path.to_string_lossy().into())),
    }
}

pub fn meaning_of(
    file: &FileEffect,
    _earlier: &[Effect],
    around: &super::Surroundings<'_>,
) -> Meaning {
    let (path, touch, is_elsewhere) = (file.path.as_path(), file.access, file.is_elsewhere);
    let links_to = |names: &[&str]| {
        let is_there = !is_elsewhere && around.disk.kind(path).is_some();
        is_there
            && names
                .iter()
                .any(|name| around.disk.resolve(&around.tree.join(name)) == path)
    };
    let is_secret = touch == Access::Read
        && (is_private(path)
            && around
                .disk
                .kind(path)
                .is_none_or(|kind| kind == Kind::File || !path.ends_with(".env"))
            || links_to(&[".env"]));
    if touch == Access::Read && !is_secret {
        return Meaning::default();
    }
    let zone = Recorder::new(around).zone(path, touch, file.climbs_out);
    let removes = matches!(touch, Access::Remove | Access::RemoveWithin);
    let mut facts =
        Vec::from_iter(is_secret.then_some(Fact::Category(Category::AccessPrivateData)));
    if touch != Access::Read && !fits(HOUSEKEEPING, &spelled(path).1) {
        let takes_all = matches!(touch, Access::Remove | Access::Move);
        let is_ours = |ours: &Path| {
            let is_beside = path
                .to_string_lossy()
                .starts_with(&*ours.with_extension("").to_string_lossy())
                && path.parent() == ours.parent();
            !is_elsewhere
                && (is_beside
                    || ((takes_all || (removes && ours.parent() == Some(path)))
                        && ours.starts_with(path)))
        };
        let is_outside = !is_elsewhere && matches!(zone, Zone::Outside | Zone::Unknown);
        let replaces = match touch {
            Access::Overwrite => zone == Zone::Outside,
            Access::Put | Access::Rewrite => around.disk.kind(path) == Some(Kind::File),
            _ => false,
        };
        let sets = (zone != Zone::Temp && is_setting(path))
            || is_ours(&around.config)
            || (takes_all && zone == Zone::Project(PathBuf::new()))
            || links_to(&["ALIGNMENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"]);
        // Hooks leave replies for each other in that folder, so a file written there could pass for a yes.
        let is_shared_reply =
            !is_elsewhere && path.starts_with(around.store.with_extension("db-calls"));
        if is_ours(&around.store) || is_shared_reply {
            facts.push(Fact::Forbidden("change the store".into()));
        }
        facts.extend(sets.then_some(Fact::Category(Category::ChangeSettings)));
        facts.extend(
            ((removes && zone != Zone::Temp) || (replaces && is_outside))
                .then_some(Fact::Category(Category::Delete)),
        );
        facts.extend(
            (is_outside && !(removes && zone == Zone::Unknown))
                .then(|| Fact::Data("outside files".into())),
        );
    }
    Meaning {
        facts,
        target: target_of(file, &zone),
    }
}

/// The folders whose rules files apply to the call too.
pub fn written_folders(effects: &[Effect], _: &super::Surroundings<'_>) -> Vec<PathBuf> {
    let mut folders = std::collections::BTreeSet::new();
    for effect in effects {
        let EffectKind::File(file) = &effect.kind else {
            continue;
        };
        if file.access == Access::Read
            || file.is_elsewhere
            || file.path.starts_with(unknown_folder())
            || fits(HOUSEKEEPING, &spelled(&file.path).1)
            || folders.len() >= MAX_MATCHES
        {
            continue;
        }
        let removes = matches!(file.access, Access::Remove | Access::RemoveWithin);
        folders.extend(
            if removes {
                Some(file.path.as_path())
            } else {
                file.path.parent()
            }
            .map(Path::to_owned),
        );
    }
    folders.into_iter().collect()
}
