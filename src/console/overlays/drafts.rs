//! The dialogs about drafts that were left behind, or that cannot be written to disk.

use std::path::PathBuf;

use super::Dialog;
use crate::base::count;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, show};
use crate::platform::project::FileError;
use crate::rules::Sources;
use crate::services::owner::{LeftDraft, TypedIn};

/// Shows how a recovered draft differs from the stored file. `others` is how many more were left.
pub fn recovered(draft: &LeftDraft, stored: Option<&Sources>, others: usize) -> Dialog {
    let when = draft
        .changed_at
        .with_timezone(&chrono::Local)
        .format("%Y-%m-%d at %H:%M");
    let origin = match draft.typed_in {
        TypedIn::Console => format!("It was last changed on {when}, and is back in the editor."),
        TypedIn::Editor => format!("It was left in $EDITOR on {when}, and is your draft again."),
    };
    let mut doc = Doc::of(ThemeRole::Text, origin);
    if others > 0 {
        let others = count(others, "other draft");
        doc.line(
            ThemeRole::Warning,
            format!("This file has {others}. Each is offered until you save or discard it."),
        );
    }
    doc.gap();
    doc.extend(show::text_diff(
        stored.unwrap_or(&Sources::default()),
        &draft.sources,
    ));

    let mut dialog = Dialog::new("Recovered an unsaved draft", doc);
    dialog = dialog.with(Command::Confirm, "keep the draft", Intent::Nothing);
    if others > 0 {
        dialog = dialog.with(Command::NextMatch, "next draft", Intent::OfferNextDraft);
    }
    dialog.with(Command::Discard, "discard it", Intent::DiscardOfferedDraft)
}

/// Tells the owner how to get back unsaved text that the console cannot read by itself.
pub fn unreadable(swap_files: &[PathBuf], errors: &[FileError]) -> Dialog {
    let mut doc = Doc::default();
    for path in swap_files {
        doc.gap();
        doc.line(
            ThemeRole::Text,
            "Vim was closed with text that it had not written. To get it back, run",
        );
        doc.line(ThemeRole::Strong, format!("vim -r {}", path.display()));
        doc.line(
            ThemeRole::Text,
            "and leave with :wq. Then delete that file, and the next start offers the text.",
        );
    }
    for error in errors {
        doc.gap();
        doc.line(ThemeRole::Error, error);
        doc.line(
            ThemeRole::Text,
            "Mend that file and the next start offers it, or delete it.",
        );
    }
    Dialog::new("Unsaved text that needs your help", doc).with(
        Command::Confirm,
        "go on",
        Intent::Nothing,
    )
}

/// Asks before quitting with a draft that exists only in memory.
pub fn quit_unkept(model: &Model) -> Dialog {
    let mut doc = Doc::of(
        ThemeRole::Text,
        "The draft cannot be written anywhere, so it exists only in this console.",
    );
    doc.gap();
    doc.line(
        ThemeRole::Text,
        "Go back and free some space, and it is kept within seconds.",
    );
    doc.line(
        ThemeRole::Text,
        "If you quit now, it is printed in the terminal for you to copy.",
    );
    let rules = model.open.draft.sources().rules;
    let copy = Intent::Copy(rules).then(Intent::say(
        "The rules were sent to the terminal's clipboard.",
    ));
    Dialog::new("The draft is not kept", doc)
        .with(Command::Yes, "print it and quit", Intent::QuitUnkept)
        .with(Command::Copy, "copy the rules", copy)
}
