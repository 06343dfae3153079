//! Which files set up agents, shells, git's hooks or this program.

use std::path::Path;

use super::location::{Normalized, name_of};
use crate::base::matches_any;
use crate::tagger::Surroundings;
use crate::tagger::effect::FileEffect;

pub const RULES_FILE: &str = "ALIGNMENT.md";
/// These are read by their exact names, so `docs/alignment.md` is an ordinary page.
pub const INSTRUCTION_FILES: &[&str] = &[RULES_FILE, "AGENTS.md", "CLAUDE.md", "GEMINI.md"];
const SETTING_NAMES: &[&str] = &[
    "agents.override.md",
    "claude.local.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    "copilot-instructions.md",
    ".mcp.json",
    "opencode.json",
    "opencode.jsonc",
    ".claude.json",
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".bash_aliases",
    ".bash_logout",
    ".profile",
    ".zshrc",
    ".zshenv",
    ".zprofile",
    ".zlogin",
    "config.fish",
    "bash.bashrc",
    ".gitconfig",
    "managed-settings.json",
];
const SETTING_PATHS: &[&str] = &[
    "*/.alignment/*",
    "*/.claude/*",
    "*/.codex/*",
    "*/.gemini/*",
    "*/.cursor/*",
    "*/.opencode/*",
    "*/.config/opencode/*",
    "*/.copilot/*",
    "*/.github/copilot/*",
    "*/.github/mcp.json/",
    "*/.git/hooks/*",
    "*/.git/config/",
    "*/.githooks/*",
    "*/.husky/*",
    "*/.github/hooks/*",
    "/etc/profile*",
    "/etc/claude-code/*",
    "/etc/codex/*",
    "/etc/gemini-cli/*",
    "/etc/github-copilot/*",
    "/etc/cursor/*",
    "/etc/opencode/*",
    "*/.agents/skills/*",
    "*/.config/git/config/",
];
/// Hosts keep their plans and notes here.
const HOUSEKEEPING: &[&str] = &[
    "*/.claude/plans/*.md/",
    "*/.claude/todos/*",
    "*/.claude/projects/*/memory/*.md/",
    "*/.codex/memories/*",
    "*/.gemini/tmp/*",
    "*/.copilot/session-state/*.md/",
    "*/.opencode/plans/*.md/",
];

pub fn is_setting(path: &Path, surroundings: &Surroundings<'_>) -> bool {
    let Normalized { name, whole } = Normalized::of(path);
    matches_any(SETTING_NAMES, &name)
        || matches_any(SETTING_PATHS, &whole)
        || is_git_setting(&whole)
        || is_instruction_file(path, surroundings)
}

pub fn is_housekeeping(path: &Path) -> bool {
    matches_any(HOUSEKEEPING, &Normalized::of(path).whole)
}

fn is_instruction_file(path: &Path, surroundings: &Surroundings<'_>) -> bool {
    let name = name_of(path);
    let Some(exact) = INSTRUCTION_FILES
        .iter()
        .find(|exact| exact.eq_ignore_ascii_case(&name))
    else {
        return false;
    };
    // Some hosts take any spelling of their own file at the project's root.
    let is_for_host = *exact != RULES_FILE && path.parent() == Some(surroundings.tree);
    *exact == name || is_for_host || disk_ignores_case(path, surroundings)
}

/// On such a disk, `alignment.md` is what a program gets when it opens `ALIGNMENT.md`. Nobody spells a name as these
/// probes do, so one is found only if case is ignored.
fn disk_ignores_case(path: &Path, surroundings: &Surroundings<'_>) -> bool {
    let probes = [
        path.with_file_name("aLiGnMeNt.Md"),
        surroundings.tree.join("aLiGnMeNt.Md"),
        surroundings.tree.join(".GiT"),
        surroundings.store.with_extension("dB"),
    ];
    probes
        .iter()
        .any(|probe| surroundings.disk.kind(probe).is_some())
}

/// Submodules, worktrees and bare repositories each have hooks or a config of their own, at any depth.
fn is_git_setting(whole: &str) -> bool {
    let Some((_, inside)) = whole.split_once(".git/") else {
        return false;
    };
    matches_any(
        &[
            "*/config/",
            "*/config.worktree/",
            "*/commondir/",
            "*/hooks/*",
        ],
        &format!("/{inside}"),
    )
}

/// Whether the effect changes one of our own files, a companion such as the store's log, or a folder that holds it.
pub fn changes_own_file(file: &FileEffect, ours: &Path) -> bool {
    if file.is_elsewhere {
        return false;
    }
    let path = file.path.as_path();
    let stem = ours.file_stem().unwrap_or_default().to_string_lossy();
    let is_companion = path.parent() == ours.parent() && name_of(path).starts_with(&*stem);
    let takes_folder = file.access.takes_all() && ours.starts_with(path);
    let empties_folder = file.access.removes() && ours.parent() == Some(path);
    is_companion || takes_folder || empties_folder
}

#[cfg(test)]
mod tests {
    use crate::tagger::tests::earned_by;

    #[test]
    fn only_the_exact_name_is_a_rules_file() {
        assert_eq!(
            earned_by("echo x > docs/alignment.md; echo x > docs/agents.md"),
            ""
        );
        for path in [
            "docs/ALIGNMENT.md",
            "agents.md",
            ".claude/skills/a/SKILL.md",
            ".claude/commands/a.md",
        ] {
            assert_eq!(earned_by(&format!("echo x > {path}")), "change_settings");
        }
    }
}
