//! What a host's write or edit changes in a file.

use std::time::Duration;

use similar::TextDiff;

use super::Inspection;
use crate::base::cut;
use crate::platform::project::read_text;
use crate::records::{After, Topic, mask_prose};
use crate::tagger::{Call, has_private_name};

const MAX_FILE_BYTES: usize = 256 << 10;
const MAX_TIME: Duration = Duration::from_millis(50);
const MAX_LINES: usize = 200;
const MAX_LINE_CHARS: usize = 300;

pub fn add(inspection: &mut Inspection, call: &Call) {
    match call {
        Call::Write {
            replaces: true,
            shown,
            ..
        } => add_whole_file(inspection, shown),
        // The call itself is the diff, and the owner sees all of it.
        Call::Write { path, shown, .. } => {
            let added = shown.lines().filter(|line| line.starts_with('+')).count();
            let removed = shown.lines().filter(|line| line.starts_with('-')).count();
            inspection.say(
                Topic::Replaces,
                format!("a part of {} (+{added} −{removed})", path.typed),
            );
        }
        _ => {}
    }
}

fn add_whole_file(inspection: &mut Inspection, new: &str) {
    let mut kept = inspection.to_keep.paths.iter();
    let Some(replaced) = kept.find(|kept| matches!(kept.after, After::Content(_))) else {
        return;
    };
    // Masking goes by patterns, and every line of such a file may be a secret.
    if has_private_name(&replaced.path) || new.len() > MAX_FILE_BYTES {
        return;
    }
    let Ok(old) = read_text(&replaced.path, MAX_FILE_BYTES) else {
        return;
    };
    // Whole texts are masked, since a hunk may hold a key without the line that says what it is.
    let old = mask_prose(&old);
    let new = mask_prose(new);
    let diff = TextDiff::configure()
        .timeout(MAX_TIME)
        .diff_lines(&old, &new);
    let unified = diff
        .unified_diff()
        .context_radius(2)
        .missing_newline_hint(false)
        .to_string();
    for line in unified.lines() {
        if inspection.diff.len() == MAX_LINES {
            inspection.diff.push("…".into());
            break;
        }
        inspection.diff.push(cut(line, MAX_LINE_CHARS).into_owned());
    }
}
