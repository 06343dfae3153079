//! What a view asks the app to do.

use std::path::PathBuf;

use super::command::Command;
use super::model::{Listing, Saving, TraceFiles};
use super::theme::ThemeRole;
use super::view::View;
use super::widgets::Edit;
use crate::hosts::Host;
use crate::platform::project::RulesFile;
use crate::records::{Decision, Entry, EntryId, Grant, GrantId, Measure, TaskKey, Time};
use crate::rules::eval::{Case, Pack};
use crate::rules::policy::Action;
use crate::rules::{Part, Sources};
use crate::services::owner::{ItemId, Reply};
use crate::services::undo;

#[derive(Default)]
pub enum Intent {
    #[default]
    Nothing,
    Say(ThemeRole, String),
    /// As if its key had been pressed.
    Run(Command),
    Both(Box<Intent>, Box<Intent>),
    Open(Box<dyn View>),
    /// Closes the overlay and does this. If that fails, the overlay stays.
    Close(Box<Intent>),

    Edit(Edit),
    Undo,
    Redo,
    Copy(String),
    /// Makes these the draft, as one step that can be undone.
    Load(Sources),
    Discard,
    /// Shows the next of the drafts that earlier consoles left.
    OfferNextDraft,
    DiscardOfferedDraft,
    /// Quits although the draft could not be kept.
    QuitUnkept,
    /// The first draft of a new file.
    Begin(Sources, Pack),
    Save(Saving),
    GoToLine(Part, usize),
    /// Shows that file of the draft in the editor.
    ShowPart(Part),
    /// Adds this text to the end of the draft's house rules.
    AddHouseRules(String),
    ReadTranscripts,
    Switch(RulesFile),
    AddRevision(String),

    /// Replaces the pack at that path. A pack with no cases is removed.
    SetPack(PathBuf, Pack),
    AddCases(Vec<Case>),
    Answer(ItemId, Reply, Option<String>),
    /// Each ask with the time that it was made. `None` dismisses them.
    AnswerAll(Vec<(EntryId, Time)>, Option<Reply>),
    SearchQueue(String),
    MakeRule(Box<Action>),
    OfferGrant(Box<Entry>),
    Grant(Box<Grant>),
    Revoke(GrantId),
    Connect(Host),

    ShowStory(TaskKey),
    SearchTasks(String),
    /// `None` is all tasks.
    Pause(Option<TaskKey>),
    Resume(Option<TaskKey>),
    Tell(TaskKey, String),
    List(Box<Listing>),
    ShowUsage,
    ShowReport(String),
    Void(EntryId),
    /// Shows what undoing that call would restore.
    OfferUndo(EntryId, undo::Extent),
    Restore(Box<undo::Plan>),
    Export(PathBuf),
    ImportResults(PathBuf),
    /// A task, and whether it passed each check.
    Mark(String, Vec<(String, Option<bool>)>),
    Bind(Vec<(String, Option<Measure>)>),
    VerifyTraces(Option<TraceFiles>),
    /// Records a decision in that project, with the id of the one that it supersedes.
    KeepDecision(PathBuf, Box<Decision>, Option<String>),
    ImportDecisions(PathBuf),
    TryProposal(String),

    /// Shows a theme without keeping it. `None` goes back to the one in use.
    PreviewTheme(Option<String>),
    KeepTheme(String),
}

impl Intent {
    pub fn say(text: impl ToString) -> Self {
        Self::Say(ThemeRole::Text, text.to_string())
    }

    pub fn open(overlay: impl View + 'static) -> Self {
        Self::Open(Box::new(overlay))
    }

    pub fn closing(self) -> Self {
        Self::Close(self.into())
    }

    pub fn then(self, next: Self) -> Self {
        Self::Both(self.into(), next.into())
    }
}
