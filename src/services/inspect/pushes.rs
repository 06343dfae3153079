//! The commits that a push sends, and those that a forced one drops. The remote is known only as it was last fetched.

use std::path::Path;

use super::Inspection;
use crate::platform::project::{Tree, WorkTree};
use crate::records::{Topic, mask_secrets};
use crate::tagger::{EffectKind, Push, PushedRef, Tagged, UNKNOWN};

/// Each takes a few runs of git.
const MAX_REFS: usize = 6;

/// What the rest of the call means for one of its pushes.
#[derive(Clone, Copy)]
struct Circumstances {
    is_forced: bool,
    /// Whether an earlier command makes commits that git cannot list yet.
    commits_first: bool,
}

pub fn add(inspection: &mut Inspection, tagged: &Tagged) {
    let mut refs_left = MAX_REFS;
    for tagged_effect in &tagged.effects {
        let EffectKind::Pushes { pushes, .. } = &tagged_effect.effect.kind else {
            continue;
        };
        inspection.lasting_effect = Some("a push cannot be taken back");
        if refs_left == 0 {
            inspection.is_cut_short = true;
            return;
        }
        let circumstances = circumstances_of(tagged_effect.effect.source.parsed, tagged);
        for (folder, push) in pushes {
            if add_push(inspection, folder, push, circumstances, &mut refs_left).is_none() {
                inspection.is_cut_short = true;
                let remote = mask_secrets(&push.remote).replace(UNKNOWN, "$");
                inspection.say(
                    Topic::Pushes,
                    format!("to {remote}, and what cannot be told beforehand"),
                );
            }
        }
    }
}

fn circumstances_of(parsed: Option<usize>, tagged: &Tagged) -> Circumstances {
    let mut effects = tagged.effects.iter().map(|tagged| &tagged.effect);
    let mut earlier = tagged.commands.iter().take(parsed.unwrap_or(0));
    Circumstances {
        is_forced: effects
            .any(|effect| effect.source.parsed == parsed && effect.kind == EffectKind::Destroys),
        commits_first: earlier.any(|command| {
            command.name == "git"
                && command
                    .operands
                    .first()
                    .is_some_and(|verb| verb == "commit")
        }),
    }
}

/// None if git could not tell.
fn add_push(
    inspection: &mut Inspection,
    folder: &Path,
    push: &Push,
    circumstances: Circumstances,
    refs_left: &mut usize,
) -> Option<()> {
    *refs_left = refs_left.checked_sub(push.refs.as_ref()?.len().max(1))?;
    let tree = WorkTree::open(&Tree::containing(folder)?.root)?;
    for pushed in push.refs.iter().flatten() {
        add_ref(inspection, &tree, &push.remote, pushed, circumstances)?;
    }
    Some(())
}

fn add_ref(
    inspection: &mut Inspection,
    tree: &WorkTree,
    remote: &str,
    pushed: &PushedRef,
    circumstances: Circumstances,
) -> Option<()> {
    let branch = pushed.destination.trim_start_matches("refs/heads/");
    let remote_tip = tree.id_of(&format!("refs/remotes/{remote}/{branch}"));
    let name = format!("{}/{branch}", mask_secrets(remote)).replace(UNKNOWN, "$");
    let kind = match (pushed.is_default_branch, &remote_tip) {
        (true, _) => ", the default branch",
        (false, None) => ", a new branch",
        (false, Some(_)) => "",
    };

    let Some(source) = &pushed.source else {
        inspection.say(Topic::Drops, format!("the branch {name}"));
        let others = format!("--exclude={remote}/{branch}");
        let dropped = tree.commits(&[&remote_tip?, "--not", &others, "--remotes"])?;
        if !dropped.is_empty() {
            inspection.add_commits(
                Topic::Drops,
                dropped,
                "that no other branch there has, as last fetched",
            );
        }
        return Some(());
    };
    // A branch that the same call makes starts where HEAD is.
    let local_tip = tree.id_of(source).or_else(|| tree.id_of("HEAD"))?;
    if circumstances.is_forced
        && let Some(remote_tip) = &remote_tip
    {
        let dropped = tree.commits(&[remote_tip, "--not", &local_tip])?;
        if dropped.is_empty() {
            inspection.say(
                Topic::Drops,
                format!("no commit from {name}, as last fetched"),
            );
        } else {
            inspection.add_commits(
                Topic::Drops,
                dropped,
                &format!("from {name}, as last fetched"),
            );
        }
    }
    let already_there = remote_tip.unwrap_or_else(|| format!("--remotes={remote}"));
    let sent = tree.commits(&[&local_tip, "--not", &already_there])?;
    let new = if circumstances.commits_first {
        "and what it commits first, "
    } else {
        ""
    };
    inspection.add_commits(Topic::Pushes, sent, &format!("{new}to {name}{kind}"));
    Some(())
}
