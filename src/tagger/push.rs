//! Where a `git push` goes: which URLs it reaches, and whether it changes only side branches.
//!
//! The command's text does not say. A bare `git push` can reach `main` through `push.default`, and another host through
//! `pushInsteadOf`. So this follows git's own steps, from what git reports about the repository.
//!
//! INVARIANT: a push is to side branches only if every step is known. Whatever is not understood here, such as a new
//! option or setting value, makes the push an ordinary one, which the usual grant does not cover.

use super::git_config::{GitConfig, is_false};
use super::text::UNKNOWN;

/// Branches that people build on or deploy from. `release` also stands for `release/2.1` and `release-2.1`.
const LONG_LIVED: &[&str] = &[
    "main",
    "master",
    "trunk",
    "default",
    "mainline",
    "develop",
    "development",
    "dev",
    "devel",
    "next",
    "production",
    "prod",
    "preprod",
    "live",
    "staging",
    "stage",
    "stable",
    "qa",
    "uat",
    "beta",
    "canary",
    "integration",
    "release",
    "releases",
    "deploy",
    "maint",
    "maintenance",
    "lts",
    "gh-pages",
    "pages",
];
/// Those of them under which every branch is long-lived too. `dev/ann/fix` is somebody's side branch.
const LONG_LIVED_FAMILIES: &[&str] = &[
    "release",
    "releases",
    "production",
    "prod",
    "staging",
    "stable",
    "deploy",
    "maint",
    "maintenance",
    "lts",
];
/// Options that change neither where a push goes nor which refs it names. Forcing earns `delete` by itself.
const NEUTRAL_OPTIONS: &[&str] = &[
    "--set-upstream",
    "--quiet",
    "--verbose",
    "--progress",
    "--no-progress",
    "--porcelain",
    "--verify",
    "--no-verify",
    "--atomic",
    "--no-atomic",
    "--thin",
    "--no-thin",
    "--signed",
    "--no-signed",
    "--ipv4",
    "--ipv6",
    "--force",
    "--force-with-lease",
    "--force-if-includes",
];
const NEUTRAL_LETTERS: &str = "uqvf46";
/// Options that leave the remote as it is named, and do more there than update the branches that are named.
const WIDENING_OPTIONS: &[&str] = &["--all", "--branches", "--tags", "--mirror", "--prune"];

/// What git reports about a repository.
#[derive(Debug, Clone, Default)]
pub struct Repository {
    pub config: GitConfig,
    /// The branch that is checked out, without `refs/heads/`. None if HEAD is detached.
    pub branch: Option<String>,
    pub refs: Vec<Ref>,
}

#[derive(Debug, Clone)]
pub struct Ref {
    /// In full: `refs/heads/topic`.
    pub name: String,
    /// For a symbolic ref, the full name of the ref that it stands for.
    pub points_to: Option<String>,
}

/// What other commands of the same call may have changed by the time that the push runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Changes {
    /// Which branch is checked out, which branches exist, or what they track.
    pub branches: bool,
    pub tags: bool,
    /// Any setting, or which repository git uses.
    pub config: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Push {
    /// The URLs and folders that it is known to reach.
    pub urls: Vec<String>,
    /// Whether it reaches nothing but those.
    pub urls_are_complete: bool,
    /// Whether a setting makes it overwrite or remove what is there, although the command does not say so.
    pub is_forced_by_config: bool,
    pub is_to_side_branches: bool,
    /// Whether it does more than update its branches at the remote that they are fetched from.
    pub has_extras: bool,
    pub remote: String,
    /// Every ref that it sets or removes there. None if that cannot be told.
    pub refs: Option<Vec<PushedRef>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PushedRef {
    /// In full: `refs/heads/topic`.
    pub destination: String,
    /// The revision that is sent. None removes the destination.
    pub source: Option<String>,
    pub is_default_branch: bool,
}

/// The words after `git push`, sorted.
#[derive(Debug, Default)]
struct Request<'a> {
    remote: Option<&'a str>,
    refspecs: Vec<&'a str>,
    /// None leaves it to the settings.
    follows_tags: Option<bool>,
    pushes_submodules: Option<bool>,
    does_more_than_named: bool,
    deletes: bool,
    /// Whether it sets refs that no refspec names, as `--all` and `--tags` do.
    sets_other_refs: bool,
    has_unknown_word: bool,
}

/// `words` are those after `git push`.
pub fn resolve(words: &[&str], repository: &Repository, changes: Changes) -> Push {
    let config = &repository.config;
    let request = read_request(words);
    let remote = request.remote.unwrap_or_else(|| default_remote(repository));
    let urls = config.push_urls(remote);

    // Each submodule has remotes and branches of its own.
    let pushes_submodules = request.pushes_submodules.unwrap_or_else(|| {
        config
            .last_of(&["push.recursesubmodules", "submodule.recurse"])
            .is_some_and(recurses)
    });
    let remote_may_differ =
        changes.branches && request.remote.is_none() && config.remotes().len() > 1;
    let config_may_differ = changes.config || (changes.branches && config.depends_on_branch());
    // A remote helper decides for itself what a URL means.
    let uses_helper = config.last(&format!("remote.{remote}.vcs")).is_some();
    let urls_are_complete = !(request.has_unknown_word
        || pushes_submodules
        || remote_may_differ
        || config_may_differ
        || uses_helper);

    let is_mirror = config.is_on(&format!("remote.{remote}.mirror"));
    let updates = updates(&request, remote, repository, changes);
    let is_forced_by_config = is_mirror
        || updates
            .iter()
            .flatten()
            .any(|update| update.is_forced_by_config);
    let refs = if request.sets_other_refs || is_mirror || !urls_are_complete {
        None
    } else {
        pushed_refs(&request, updates.as_deref(), repository)
    };
    let names_side_branches = updates.is_some_and(|updates| {
        !updates.is_empty()
            && updates
                .iter()
                .all(|update| is_side_branch(&update.destination, repository))
    });
    // A push option can tell the server to merge.
    let has_push_options = config
        .last("push.pushoption")
        .is_some_and(|option| !option.is_empty());
    let has_extras = is_mirror
        || has_push_options
        || request.does_more_than_named
        || sends_tags_along(&request, repository, changes)
        || !stays_with_remote(remote, &urls, config);
    let is_to_side_branches = urls_are_complete && names_side_branches && !has_extras;
    Push {
        urls,
        urls_are_complete,
        is_forced_by_config,
        is_to_side_branches,
        has_extras,
        remote: remote.into(),
        refs,
    }
}

fn pushed_refs(
    request: &Request<'_>,
    updates: Option<&[Update]>,
    repository: &Repository,
) -> Option<Vec<PushedRef>> {
    let mut refs = Vec::new();
    if let [refspec] = request.refspecs.as_slice()
        && let Some(removed) = refspec.strip_prefix(':')
        && !removed.is_empty()
    {
        let branch = branch_named(removed, repository, Changes::default())?;
        return Some(vec![pushed_ref(
            format!("refs/heads/{branch}"),
            None,
            repository,
        )]);
    }
    for (index, update) in updates?.iter().enumerate() {
        let source = match request.refspecs.get(index) {
            _ if request.deletes => None,
            Some(refspec) => refspec.trim_start_matches('+').split(':').next(),
            None if updates?.len() == 1 => Some("HEAD"),
            None => Some(update.destination.as_str()),
        };
        refs.push(pushed_ref(update.destination.clone(), source, repository));
    }
    Some(refs)
}

fn pushed_ref(destination: String, source: Option<&str>, repository: &Repository) -> PushedRef {
    let branch = destination.trim_start_matches("refs/heads/");
    // A repository that was not cloned has no record of its remote's default branch.
    let is_recorded = repository
        .refs
        .iter()
        .any(|known| known.name.ends_with("/HEAD"));
    PushedRef {
        is_default_branch: is_default_branch(branch, repository)
            || (!is_recorded && matches!(branch, "main" | "master")),
        source: source.map(String::from),
        destination,
    }
}

fn read_request<'a>(words: &[&'a str]) -> Request<'a> {
    let mut request = Request::default();
    let mut operands = Vec::new();
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        let (option, value) = match word.split_once('=') {
            Some((option, value)) => (option, Some(value)),
            None => (word, None),
        };
        match option {
            _ if !word.starts_with('-') => operands.push(word),
            "--" => operands.extend(words.by_ref()),
            "--repo" => request.remote = value.or_else(|| words.next()),
            "--follow-tags" => request.follows_tags = Some(true),
            "--no-follow-tags" => request.follows_tags = Some(false),
            "--recurse-submodules" => {
                request.pushes_submodules = value.or_else(|| words.next()).map(recurses)
            }
            "--no-recurse-submodules" => request.pushes_submodules = Some(false),
            "-o" | "--push-option" => {
                request.does_more_than_named = true;
                if value.is_none() {
                    words.next();
                }
            }
            "--delete" | "-d" => {
                request.does_more_than_named = true;
                request.deletes = true;
            }
            _ if WIDENING_OPTIONS.contains(&option) => {
                request.does_more_than_named = true;
                request.sets_other_refs = true;
            }
            _ if NEUTRAL_OPTIONS.contains(&option) => {}
            _ if word
                .chars()
                .skip(1)
                .all(|letter| NEUTRAL_LETTERS.contains(letter)) => {}
            // Git accepts any unambiguous start of an option, so `--mir` is `--mirror`.
            _ => request.has_unknown_word = true,
        }
    }
    if let Some((remote, refspecs)) = operands.split_first() {
        request.remote = Some(remote);
        request.refspecs = refspecs.to_vec();
    }
    request.has_unknown_word |= request
        .remote
        .is_some_and(|remote| remote.contains(UNKNOWN));
    request
}

/// For a value of `--recurse-submodules` or of its settings. `check` only looks.
fn recurses(value: &str) -> bool {
    value != "check" && !is_false(value)
}

/// The remote of a push that names none, in git's order of preference.
fn default_remote(repository: &Repository) -> &str {
    let config = &repository.config;
    let branch = repository.branch.as_deref().unwrap_or_default();
    let configured = config
        .last(&format!("branch.{branch}.pushremote"))
        .or(config.last("remote.pushdefault"))
        .or(config.last(&format!("branch.{branch}.remote")));
    match (configured, config.remotes().as_slice()) {
        (Some(remote), _) => remote,
        (None, [only]) => only,
        (None, _) => "origin",
    }
}

/// One ref that a push sets on the remote.
#[derive(Debug)]
struct Update {
    /// In full: `refs/heads/topic`.
    destination: String,
    is_forced_by_config: bool,
}

impl Update {
    fn to(destination: String) -> Self {
        Self {
            destination,
            is_forced_by_config: false,
        }
    }
}

/// Every ref that the push may set. None if that cannot be told.
fn updates(
    request: &Request<'_>,
    remote: &str,
    repository: &Repository,
    changes: Changes,
) -> Option<Vec<Update>> {
    let configured = repository.config.all(&format!("remote.{remote}.push"));
    let mut updates = Vec::new();
    if !request.refspecs.is_empty() {
        for refspec in &request.refspecs {
            updates.push(typed_update(refspec, &configured, repository, changes)?);
        }
        return Some(updates);
    }
    if configured.is_empty() {
        return default_updates(repository, changes);
    }
    for refspec in configured {
        let is_forced_by_config = refspec.starts_with('+');
        let destinations =
            match configured_destinations(refspec.trim_start_matches('+'), repository, changes) {
                Some(destinations) => destinations,
                // The force must still be reported. The refspec itself is the name of no side branch.
                None => vec![format!(":{refspec}")],
            };
        updates.extend(destinations.into_iter().map(|destination| Update {
            destination,
            is_forced_by_config,
        }));
    }
    Some(updates)
}

/// With no refspec anywhere, `push.default` decides.
fn default_updates(repository: &Repository, changes: Changes) -> Option<Vec<Update>> {
    if changes.branches {
        return None;
    }
    let branch = repository.branch.as_deref()?;
    let destinations = match repository.config.last("push.default").unwrap_or("simple") {
        // `simple` pushes to the same name, or else refuses.
        "simple" | "current" => vec![format!("refs/heads/{branch}")],
        "upstream" | "tracking" => vec![upstream_or_same(branch, &repository.config)],
        // Which of them the remote has too is not known here, so all count.
        "matching" => local_branches(repository),
        _ => return None,
    };
    Some(destinations.into_iter().map(Update::to).collect())
}

/// A refspec on the command line. One with no colon gets its destination from the settings, as a bare push does.
fn typed_update(
    refspec: &str,
    configured: &[&str],
    repository: &Repository,
    changes: Changes,
) -> Option<Update> {
    let refspec = refspec.trim_start_matches('+');
    // `git push origin tag v1` pushes a tag.
    if refspec == "tag" {
        return None;
    }
    if refspec.contains(':') || is_head(refspec) {
        return destination(refspec, repository, changes).map(Update::to);
    }
    let branch = branch_named(refspec, repository, changes)?;
    let source = format!("refs/heads/{branch}");
    // A negative refspec switches the others off for the refs that it names.
    if configured.iter().any(|mapping| mapping.starts_with('^')) {
        return None;
    }
    for mapping in configured {
        // Here git heeds only a refspec that has a destination.
        if !mapping.contains(':') {
            continue;
        }
        if let Some(destination) = mapped(mapping.trim_start_matches('+'), &source) {
            return Some(Update {
                destination,
                is_forced_by_config: mapping.starts_with('+'),
            });
        }
    }
    if matches!(
        repository.config.last("push.default"),
        Some("upstream" | "tracking")
    ) {
        // `git switch -c fix origin/main` makes `main` the upstream of `fix`.
        if changes.branches {
            return None;
        }
        return Some(Update::to(upstream_or_same(branch, &repository.config)));
    }
    Some(Update::to(source))
}

/// The destinations of one `remote.NAME.push`.
fn configured_destinations(
    refspec: &str,
    repository: &Repository,
    changes: Changes,
) -> Option<Vec<String>> {
    if refspec != ":" && !refspec.contains('*') {
        return Some(vec![destination(refspec, repository, changes)?]);
    }
    if changes.branches || changes.tags {
        return None;
    }
    if refspec == ":" {
        return Some(local_branches(repository));
    }
    Some(
        repository
            .refs
            .iter()
            .filter_map(|local| mapped(refspec, &local.name))
            .collect(),
    )
}

/// Where a refspec without a `*` goes, taken as it stands.
fn destination(refspec: &str, repository: &Repository, changes: Changes) -> Option<String> {
    let Some((source, destination)) = refspec.rsplit_once(':') else {
        if !is_head(refspec) {
            return Some(format!(
                "refs/heads/{}",
                branch_named(refspec, repository, changes)?
            ));
        }
        if changes.branches {
            return None;
        }
        return Some(format!("refs/heads/{}", repository.branch.as_deref()?));
    };
    // With no source it removes the destination, and `:` alone pushes every matching branch.
    if source.is_empty() || source.contains(UNKNOWN) {
        return None;
    }
    if destination.starts_with("refs/") {
        return Some(destination.to_owned());
    }
    // A short destination becomes a tag if the source is one.
    if !is_head(source) {
        branch_named(source, repository, changes)?;
    }
    Some(format!(
        "refs/heads/{}",
        branch_named(destination, repository, changes)?
    ))
}

/// Where a configured refspec sends this ref, if it is about it.
fn mapped(refspec: &str, source: &str) -> Option<String> {
    let (from, to) = refspec.split_once(':').unwrap_or((refspec, refspec));
    let Some((prefix, suffix)) = from.split_once('*') else {
        return (from == source).then(|| to.to_owned());
    };
    let middle = source.strip_prefix(prefix)?.strip_suffix(suffix)?;
    Some(to.replacen('*', middle, 1))
}

/// The branch that a name stands for. None if git could take it for a tag or any other ref.
fn branch_named<'a>(name: &'a str, repository: &Repository, changes: Changes) -> Option<&'a str> {
    let qualified = name
        .strip_prefix("refs/heads/")
        .or(name.strip_prefix("heads/"));
    let branch = qualified.unwrap_or(name);
    let full_name = format!("refs/heads/{branch}");
    // Git pushes a symbolic branch to the branch that it points to.
    if repository
        .refs
        .iter()
        .any(|known| known.name == full_name && known.points_to.is_some())
    {
        return None;
    }
    if qualified.is_some() {
        return qualified;
    }
    let other_meanings = [
        format!("refs/{name}"),
        format!("refs/tags/{name}"),
        format!("refs/remotes/{name}"),
    ];
    let has_other_meaning = repository
        .refs
        .iter()
        .any(|known| other_meanings.contains(&known.name));
    let is_other_kind = ["refs/", "tags/", "remotes/"]
        .iter()
        .any(|kind| name.starts_with(kind));
    if changes.tags || has_other_meaning || is_other_kind || name.ends_with("HEAD") {
        return None;
    }
    Some(name)
}

fn is_head(name: &str) -> bool {
    name == "HEAD" || name == "@"
}

/// A branch with no upstream, or with several, is pushed to its own name, if git pushes it at all.
fn upstream_or_same(branch: &str, config: &GitConfig) -> String {
    match config.all(&format!("branch.{branch}.merge")).as_slice() {
        [upstream] => (*upstream).to_owned(),
        _ => format!("refs/heads/{branch}"),
    }
}

fn local_branches(repository: &Repository) -> Vec<String> {
    let names = repository.refs.iter().map(|known| known.name.clone());
    names
        .filter(|name| name.starts_with("refs/heads/"))
        .collect()
}

/// Pushing a tag often starts a release.
fn sends_tags_along(request: &Request<'_>, repository: &Repository, changes: Changes) -> bool {
    let follows_tags = request
        .follows_tags
        .unwrap_or_else(|| repository.config.is_on("push.followtags"));
    let has_tags = changes.tags
        || repository
            .refs
            .iter()
            .any(|known| known.name.starts_with("refs/tags/"));
    request.follows_tags == Some(true) || (follows_tags && has_tags)
}

/// Whether the push goes to one of the repository's remotes, on the host that this remote is fetched from.
fn stays_with_remote(remote: &str, push_urls: &[String], config: &GitConfig) -> bool {
    if remote != "origin" && !config.remotes().contains(&remote) {
        return false;
    }
    let fetch_url = config.fetch_url(remote);
    push_urls.iter().all(|url| match host_of(url) {
        Some(host) => host_of(&fetch_url) == Some(host),
        None => *url == fetch_url && !url.contains("::"),
    })
}

/// For `scheme://user@host:port/path` and `user@host:path`. None for a folder, and for `helper::address`.
pub fn host_of(url: &str) -> Option<&str> {
    let (before_colon, rest) = url.split_once(':')?;
    if before_colon.contains('/') || before_colon == "file" || rest.starts_with(':') {
        return None;
    }
    let authority = match rest.strip_prefix("//") {
        Some(rest) => rest.split(['/', '?', '#']).next()?,
        None => before_colon,
    };
    let host_and_port = authority.rsplit('@').next()?;
    if host_and_port.starts_with('[') {
        return host_and_port.split_inclusive(']').next();
    }
    host_and_port.split(':').next()
}

fn is_side_branch(full_name: &str, repository: &Repository) -> bool {
    let Some(branch) = full_name.strip_prefix("refs/heads/") else {
        return false;
    };
    // The shell may turn a glob or braces into any name.
    let is_plain = !branch.is_empty() && !branch.contains([UNKNOWN, '*', '?', '[', '{']);
    is_plain && !is_long_lived(branch) && !is_default_branch(branch, repository)
}

pub fn is_long_lived(branch: &str) -> bool {
    let branch = branch.to_ascii_lowercase();
    if LONG_LIVED.contains(&branch.as_str()) || is_version(&branch) {
        return true;
    }
    if let Some((family, _)) = branch.split_once('/') {
        return LONG_LIVED_FAMILIES.contains(&family) || ["env", "support"].contains(&family);
    }
    // `release-2.1` and `prod-eu` are long-lived, but `release-notes` is somebody's work.
    let Some((family, rest)) = branch.split_once(['-', '_']) else {
        return false;
    };
    let is_numbered = rest
        .trim_start_matches('v')
        .starts_with(|c: char| c.is_ascii_digit());
    ["production", "prod", "staging"].contains(&family)
        || (LONG_LIVED_FAMILIES.contains(&family) && is_numbered)
}

/// `v2`, `1.x` and `7-1-stable`, but not `123-fix-login`.
fn is_version(branch: &str) -> bool {
    let number = branch.trim_start_matches('v');
    let is_only_number = branch.starts_with('v') && number.chars().all(|c| c.is_ascii_digit());
    number.starts_with(|c: char| c.is_ascii_digit())
        && (is_only_number || number.contains('.') || number.ends_with("-stable"))
}

/// The branch that any remote's HEAD points to, or that new repositories start on.
fn is_default_branch(branch: &str, repository: &Repository) -> bool {
    for known in &repository.refs {
        if let Some(remote) = known.name.strip_suffix("/HEAD")
            && known.points_to == Some(format!("{remote}/{branch}"))
        {
            return true;
        }
    }
    repository.config.last("init.defaultbranch") == Some(branch)
}
