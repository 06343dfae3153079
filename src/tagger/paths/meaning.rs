//! What an effect on one path means to the rules.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::location::{could_be_anywhere, top_levels};
use super::settings::{self, INSTRUCTION_FILES};
use super::zone::Zone;
use super::{Access, Losses, private};
use crate::rules::policy::{Category, Fact};
use crate::tagger::effect::{Effect, EffectKind, FileEffect};
use crate::tagger::tags::Meaning;
use crate::tagger::{Kind, Surroundings};

/// The gate reads the rules files above each folder that is written to.
const MAX_WRITTEN_FOLDERS: usize = 64;

pub fn meaning_of(
    file: &FileEffect,
    losses: &mut Losses<'_>,
    surroundings: &Surroundings<'_>,
) -> Meaning {
    if file.access == Access::Read {
        return meaning_of_read(file, surroundings);
    }
    if settings::is_housekeeping(&file.path) {
        return Meaning::default();
    }
    let zone = Zone::of(file, surroundings);
    let mut facts = Vec::new();
    if changes_store(file, surroundings) {
        facts.push(Fact::Forbidden("change the store".into()));
    }
    // It can name another gate, and so switch every rule off.
    if settings::changes_own_file(file, &surroundings.config) {
        facts.push(Fact::Forbidden("change config.toml".into()));
    }
    if changes_settings(file, &zone, surroundings) {
        facts.push(Fact::Category(Category::ChangeSettings));
    }
    if deletes(file, &zone, losses, surroundings) {
        facts.push(Fact::Category(Category::Delete));
    }
    // The removal of an unknown path is `delete` already, and is most often in the project.
    if is_outside(file, &zone) && !(file.access.removes() && zone == Zone::Unknown) {
        facts.push(Fact::Data("outside files".into()));
    }
    Meaning {
        facts,
        target: zone.target(file),
    }
}

fn meaning_of_read(file: &FileEffect, surroundings: &Surroundings<'_>) -> Meaning {
    if !private::holds_secrets(&file.path, surroundings)
        && !is_linked_from(&[".env"], file, surroundings)
    {
        return Meaning::default();
    }
    Meaning {
        facts: vec![Fact::Category(Category::AccessPrivateData)],
        target: Zone::of(file, surroundings).target(file),
    }
}

fn changes_store(file: &FileEffect, surroundings: &Surroundings<'_>) -> bool {
    // Hooks leave replies for each other in this folder, so a file written there could pass for a yes.
    let replies = surroundings.store.with_extension("db-calls");
    settings::changes_own_file(file, &surroundings.store)
        || (!file.is_elsewhere && file.path.starts_with(replies))
}

fn changes_settings(file: &FileEffect, zone: &Zone, surroundings: &Surroundings<'_>) -> bool {
    (*zone != Zone::Temp && settings::is_setting(&file.path, surroundings))
        || (file.access.takes_all() && zone.is_project_root())
        || is_linked_from(INSTRUCTION_FILES, file, surroundings)
}

fn deletes(
    file: &FileEffect,
    zone: &Zone,
    losses: &mut Losses<'_>,
    surroundings: &Surroundings<'_>,
) -> bool {
    match file.access {
        Access::Remove | Access::RemoveWithin => {
            *zone != Zone::Temp && !losses.loses_nothing(file, zone)
        }
        Access::Overwrite => !file.is_elsewhere && *zone == Zone::Outside,
        Access::Put | Access::Rewrite => {
            is_outside(file, zone) && surroundings.disk.kind(&file.path) == Some(Kind::File)
        }
        Access::Read | Access::Edit | Access::Move => false,
    }
}

fn is_outside(file: &FileEffect, zone: &Zone) -> bool {
    !file.is_elsewhere && matches!(zone, Zone::Outside | Zone::Unknown)
}

/// `CLAUDE.md` may be a link to `docs/guide.md`, which is then the same file by another name.
fn is_linked_from(names: &[&str], file: &FileEffect, surroundings: &Surroundings<'_>) -> bool {
    let disk = surroundings.disk;
    !file.is_elsewhere
        && disk.kind(&file.path) == Some(Kind::File)
        && names
            .iter()
            .any(|name| disk.resolve(&surroundings.tree.join(name)) == file.path)
}

/// The folders whose rules files apply to the call too.
pub fn written_folders(effects: &[Effect]) -> Vec<PathBuf> {
    let mut folders = BTreeSet::new();
    for effect in effects {
        let EffectKind::File(file) = &effect.kind else {
            continue;
        };
        let path = file.path.as_path();
        if file.access == Access::Read
            || file.is_elsewhere
            || could_be_anywhere(path)
            || settings::is_housekeeping(path)
        {
            continue;
        }
        let folder = if file.access.removes() {
            Some(path)
        } else {
            path.parent()
        };
        folders.extend(folder.map(top_levels));
        if folders.len() >= MAX_WRITTEN_FOLDERS {
            break;
        }
    }
    folders.into_iter().collect()
}
