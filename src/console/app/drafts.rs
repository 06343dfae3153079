//! Nothing typed is lost: the draft is kept on every key, also across `$EDITOR`, and offered at the next start.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{App, Effect};
use crate::console::model::Draft;
use crate::console::overlays::drafts;
use crate::console::panes::Pane;
use crate::console::terminal::{Aside, Signal};
use crate::platform::project::{Home, MAX_INPUT_BYTES, RulesFile, read_text, today};
use crate::rules::Sources;
use crate::rules::in_force::ParsedLayer;
use crate::services::owner::{DraftKeeper, Keeping, LeftDraft, OwnerError};

const BETWEEN_TRIES: Duration = Duration::from_secs(1);

/// The drafts of the open file.
pub(super) struct Drafts {
    keeper: DraftKeeper,
    pub keeping: Keeping,
    pub is_changed: bool,
    tried_at: Instant,
    /// The left draft that is in the editor. Its own file stays until a change to it is kept.
    recovered: Option<LeftDraft>,
    /// The other left drafts, in the order in which they will be shown.
    others: VecDeque<LeftDraft>,
}

impl Drafts {
    pub fn new(home: &Home, file: &RulesFile) -> Result<Self, OwnerError> {
        Ok(Self {
            keeper: DraftKeeper::new(home, file)?,
            keeping: Keeping::Safe,
            is_changed: false,
            tried_at: Instant::now(),
            recovered: None,
            others: VecDeque::new(),
        })
    }
}

impl App {
    /// Keeps the draft after every change, and now and then for as long as the draft is not safe.
    pub(super) fn keep_draft_if_due(&mut self) {
        if self.drafts.is_changed || self.drafts.tried_at.elapsed() > BETWEEN_TRIES {
            self.keep_draft();
        }
    }

    /// Writes the draft to disk now. Returns false if the draft exists only in this console.
    pub(super) fn keep_draft(&mut self) -> bool {
        let drafts = &mut self.drafts;
        if !drafts.is_changed && drafts.keeping == Keeping::Safe {
            return true;
        }
        let open = &self.model.open;
        let keeping = if open.is_edited() {
            drafts.keeper.keep(&open.draft.base, &open.draft.sources())
        } else {
            drafts.keeper.forget();
            Keeping::Safe
        };
        // A spare folder may be emptied, so the older text stays until the newer one is safe.
        if keeping == Keeping::Safe
            && let Some(recovered) = drafts.recovered.take()
        {
            self.owner.remove_left_draft(&recovered);
        }
        self.needs_drawing |= keeping != drafts.keeping;
        drafts.keeping = keeping;
        drafts.is_changed = false;
        drafts.tried_at = Instant::now();
        !matches!(drafts.keeping, Keeping::Nowhere { .. })
    }

    pub(super) fn quit(&mut self) {
        if self.keep_draft() {
            self.effects.push(Effect::Quit);
        } else {
            self.overlays
                .push(Box::new(drafts::quit_unkept(&self.model)));
        }
    }

    /// The last try, as the console ends. Returns the draft if it could be kept nowhere.
    pub fn unkept_draft(&mut self) -> Option<Sources> {
        if self.keep_draft() {
            None
        } else {
            Some(self.model.open.draft.sources())
        }
    }

    pub(super) fn offer_left_drafts(&mut self) -> Result<(), OwnerError> {
        let open = &self.model.open;
        let left = self
            .owner
            .left_drafts(&open.layer_file.file, open.stored())?;
        self.drafts.others = left.drafts.into();
        self.offer_next_draft();
        if !left.swap_files.is_empty() || !left.unreadable.is_empty() {
            self.overlays.push(Box::new(drafts::unreadable(
                &left.swap_files,
                &left.unreadable,
            )));
        }
        Ok(())
    }

    /// The one that was on offer goes to the back of the line.
    pub(super) fn offer_next_draft(&mut self) {
        let Some(next) = self.drafts.others.pop_front() else {
            return;
        };
        self.drafts.others.extend(self.drafts.recovered.take());
        let open = &mut self.model.open;
        if open.is_new() {
            open.baseline = ParsedLayer::new(&next.sources, today()).into();
        }
        open.draft = Draft::new(&open.stored().cloned().unwrap_or_default(), 0);
        open.draft.load(&next.sources);
        open.draft.base.clone_from(&next.base);
        self.overlays.push(Box::new(drafts::recovered(
            &next,
            open.stored(),
            self.drafts.others.len(),
        )));
        self.drafts.recovered = Some(next);
        self.analyse();
    }

    pub(super) fn discard_offered_draft(&mut self) -> Result<(), OwnerError> {
        self.discard()?;
        self.keep_draft();
        if !self.drafts.others.is_empty() {
            // Undo does not reach across drafts, so the message must not promise it.
            self.say("Discarded. Here is the next one.");
            self.offer_next_draft();
        }
        Ok(())
    }

    /// The editor gets a copy, so that what it writes is still only a draft.
    pub(super) fn hand_off(&mut self) -> Result<(), OwnerError> {
        self.keep_draft();
        let draft = &self.model.open.draft;
        let copy =
            self.drafts
                .keeper
                .copy_for_editor(&draft.base, &draft.sources(), draft.part())?;
        self.effects.push(Effect::StepAside(Aside::Editor(copy)));
        Ok(())
    }

    /// Takes the terminal back after a shell or an editor had it.
    pub fn come_back(&mut self, from: Aside, result: io::Result<()>) {
        self.signal(Signal::Mouse(self.config.mouse));
        self.seen.title.clear();
        self.needs_drawing = true;
        if let Err(error) = result {
            self.show_error(error);
        }
        if let Aside::Editor(copy) = from {
            self.read_editor_copy(copy);
        }
    }

    fn read_editor_copy(&mut self, copy: PathBuf) {
        let text = match read_text(&copy, MAX_INPUT_BYTES) {
            Ok(text) => text,
            Err(error) => return self.show_error(error),
        };
        let draft = &self.model.open.draft;
        let sources = draft.sources().with(draft.part(), text);
        if sources != self.model.open.draft.sources() {
            self.change_draft(|draft| draft.load(&sources));
            self.show(Pane::Edit);
        }
        self.drafts.keeper.mark_copy_as_read(copy);
        self.drafts.is_changed = true;
    }
}
