//! Claude Code's `permissions.allow`, `.ask` and `.deny`, with lines such as `Bash(git push:*)`.

use std::path::Path;

use crate::hosts::Host;
use crate::hosts::permissions::{Listed, Reach, WHOLE_TOOL};
use crate::hosts::settings::{read_settings, value_at};
use crate::platform::project::{FileError, Tree};
use crate::rules::house::{Condition, RuleAccess};
use crate::rules::policy::Permission;

const LISTS: [(&str, Permission); 3] = [
    ("deny", Permission::Never),
    ("ask", Permission::WithApproval),
    ("allow", Permission::May),
];

pub fn read(tree: &Tree) -> Result<Vec<Listed>, FileError> {
    let mut lines = Vec::new();
    for level in Host::Claude.levels(tree) {
        let file = Host::Claude.hooks_file(level);
        let settings = read_settings(&file)?;
        let is_the_users = !file.starts_with(&tree.root) && !file.starts_with(&tree.main);
        for (name, verdict) in LISTS {
            let list = value_at(&settings, &["permissions", name]).as_array();
            for line in list.into_iter().flatten().filter_map(|line| line.as_str()) {
                lines.push(Listed::new(
                    &file,
                    line,
                    verdict,
                    reach_of(line, is_the_users),
                ));
            }
        }
    }
    Ok(lines)
}

fn reach_of(line: &str, is_the_users: bool) -> Reach {
    if let Some(name) = line.strip_prefix("mcp__") {
        return match name.split_once("__") {
            Some((server, tool)) => Reach::of(Condition::Mcp, format!("{server}/{tool}")),
            None => Reach::of(Condition::Mcp, format!("{name}/*")),
        };
    }
    let Some((tool, inside)) = line.strip_suffix(')').and_then(|line| line.split_once('(')) else {
        return Reach::Inexpressible(WHOLE_TOOL);
    };
    match (tool, inside.trim()) {
        (_, "*" | "**" | "") => Reach::Inexpressible(WHOLE_TOOL),
        ("Bash", command) => match command.strip_suffix(":*").or(command.strip_suffix(" *")) {
            Some(prefix) => Reach::Prefixes(vec![prefix.into()]),
            None if command.ends_with('*') => Reach::Prefixes(vec![command.into()]),
            None => Reach::Exact(command.into()),
        },
        ("Edit", glob) => path_reach(glob, RuleAccess::Write, is_the_users),
        ("Read", glob) => path_reach(glob, RuleAccess::Read, is_the_users),
        ("Write", _) => {
            Reach::Inexpressible("Claude Code itself ignores it, and takes `Edit(…)` for writes")
        }
        ("WebFetch", target) => match target.strip_prefix("domain:") {
            Some(host) => Reach::of(Condition::Domain, host),
            None => Reach::Inexpressible("it names no domain"),
        },
        _ => Reach::Inexpressible("house rules have no condition for that tool's arguments"),
    }
}

/// There `//` starts at the root of the disk, and `/` where the settings are.
fn path_reach(glob: &str, access: RuleAccess, is_the_users: bool) -> Reach {
    let glob = match glob.strip_prefix('/') {
        Some(absolute) if Path::new(absolute).has_root() => absolute.to_owned(),
        Some(inside) if is_the_users => format!("~/.claude/{inside}"),
        Some(inside) => format!("./{inside}"),
        None => glob.to_owned(),
    };
    let mut reach = Reach::of(Condition::Path, glob);
    if let Reach::Conditions(rule) = &mut reach {
        rule.access = access;
    }
    reach
}
