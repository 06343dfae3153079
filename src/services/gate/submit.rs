//! Judges a request, records it, and opens an ask where one is needed.
//!
//! INVARIANT: the sum of what was spent and the new entry share one transaction, so racing agents cannot pass a limit.

use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::{TimeDelta, Utc};

use super::context::ContextSource;
use super::earlier_yes::{patch_in, text_digest};
use super::notify::notify;
use super::safety_net::CallDetails;
use super::story::context_of_ask;
use super::{CallContext, Gate, GateError, HostOptions, Request, reply};
use crate::base::cut;
use crate::platform::project::{Home, Unattended};
use crate::platform::store::{Durability, Store, StoreError};
use crate::records::{
    Ask, AskState, Caller, Decider, Digest, Entry, EntryId, EntryStep, MaskedCall, Origin, Outcome,
    Remark, Sender, TaskKey, Time, Waiter, mask_prose, mask_tagged,
};
use crate::rules::policy::{Action, Amount, Judgement, Reason, Response, Verdict};

/// An agent in a loop must not bury the owner's queue.
const MAX_OPEN_ASKS: u32 = 1000;
const MAX_LABEL_CHARS: usize = 64_000;
/// There is no daemon, so one call in this many prunes the ledger.
const PRUNE_EVERY: i64 = 1000;

/// A request, with who brings it and how.
pub(super) struct Submission<'a> {
    pub caller: &'a Caller,
    pub request: &'a Request,
    /// How long an ask stays open. None takes the owner's setting.
    pub deadline: Option<Duration>,
    /// For a call that came by a hook.
    pub host: Option<&'a HostOptions>,
    pub details: &'a CallDetails,
}

/// What a submission led to.
enum Submitted {
    /// It has its outcome.
    Settled(Entry),
    /// An earlier ask about the same call is still open.
    Joined(Entry),
    /// It opened an ask.
    Opened(Entry),
}

/// What the earlier asks about the same call mean for this one.
enum EarlierAsk {
    Answered(Entry),
    Open(Entry),
    None,
}

impl Gate {
    /// Never waits.
    pub(super) fn submit(
        &self,
        submission: &Submission<'_>,
        source: ContextSource,
    ) -> Result<Entry, GateError> {
        let (store, context) = match source {
            ContextSource::Tagging(context) => (self.store(), *context),
            ContextSource::ReadAfter(moment) => {
                let store = self.store_wanted_at(moment);
                let writes = submission.request.writes();
                let context = self.read_context(&store, submission.caller, writes)?;
                (store, context)
            }
        };
        // A spend that a power cut forgot would free that much of a limit again.
        let durability = if submission.request.total() > Amount::ZERO {
            Durability::Full
        } else {
            Durability::Normal
        };
        let submitted = store.write(durability, || {
            let transaction = Transaction {
                store: &store,
                home: &self.home,
                context: &context,
                submission,
                now: Utc::now(),
            };
            transaction.run()
        })?;
        // The owner's command may be slow, and other threads need the store.
        drop(store);

        if let Submitted::Opened(entry) = &submitted
            && let Some(command_line) = &context.config.notify_command
        {
            notify(command_line, &self.home.config, entry);
        }
        let (Submitted::Settled(entry) | Submitted::Joined(entry) | Submitted::Opened(entry)) =
            submitted;
        log_verdict(&entry);
        Ok(entry)
    }
}

/// One submission, while it holds the store's write lock.
struct Transaction<'a> {
    store: &'a Store,
    home: &'a Home,
    context: &'a CallContext,
    submission: &'a Submission<'a>,
    now: Time,
}

impl Transaction<'_> {
    fn run(&self) -> Result<Submitted, GateError> {
        self.note_unaccepted_files()?;
        let mut entry = self.judge()?;
        if self.store.is_paused(entry.task.as_deref(), &entry.agent)? {
            refuse_for_pause(&mut entry);
        }
        self.leave_notes(&entry)?;
        if entry.outcome != Outcome::Pending {
            return Ok(Submitted::Settled(self.record(entry)?));
        }

        let unattended = self.unattended(&entry);
        let mut submitted = self.seek_yes(entry, unattended)?;
        if unattended == Unattended::Deny
            && let Submitted::Joined(entry) | Submitted::Opened(entry) = &mut submitted
        {
            entry.remark = Some(Remark::Unattended);
        }
        Ok(submitted)
    }

    /// For an entry that needs a yes: an earlier answer, a pass or a grant, the host's own prompt, or else an ask.
    fn seek_yes(&self, mut entry: Entry, unattended: Unattended) -> Result<Submitted, GateError> {
        self.store.expire_asks(self.now)?;
        let digest = self.digest()?;
        let open_ask = match self.earlier_ask(&digest, &entry)? {
            EarlierAsk::Answered(answered) => return Ok(Submitted::Settled(answered)),
            EarlierAsk::Open(open) => Some(open),
            EarlierAsk::None => None,
        };
        if let Some(permitted) = self.permit_by_pass_or_grant(&entry)? {
            if let Some(open) = &open_ask {
                self.withdraw_if_abandoned(open.id)?;
            }
            return Ok(Submitted::Settled(permitted));
        }
        if unattended == Unattended::Host {
            entry.close(Outcome::HandedOff, Some(Decider::Host));
            return Ok(Submitted::Settled(self.record(entry)?));
        }
        if let Some(open) = open_ask {
            return Ok(Submitted::Joined(open));
        }
        if self.store.count_open_asks(Some(&entry.project))? >= MAX_OPEN_ASKS {
            return Err(GateError::TooManyAsks);
        }
        let entry = self.record(entry)?;
        self.store
            .add_ask(entry.id, digest.as_str(), self.deadline())?;
        Ok(Submitted::Opened(entry))
    }

    /// The queue would otherwise never look at a file in a subfolder or a worktree that the owner has not opened.
    fn note_unaccepted_files(&self) -> Result<(), StoreError> {
        for layer in &self.context.project.layers {
            if !layer.is_accepted() {
                self.store.note_unaccepted(&layer.file.path)?;
            }
        }
        Ok(())
    }

    fn deadline(&self) -> Time {
        let open_for = self
            .submission
            .deadline
            .unwrap_or(self.context.config.deadline());
        // A deadline too far off to be stored expires at once, which is a no.
        TimeDelta::from_std(open_for)
            .ok()
            .and_then(|open_for| self.now.checked_add_signed(open_for))
            .unwrap_or(self.now)
    }

    /// Leaves for the agent what the rules want it to know, which a silent yes would not tell it.
    fn leave_notes(&self, entry: &Entry) -> Result<(), StoreError> {
        let Some(task) = TaskKey::of(entry) else {
            return Ok(());
        };
        let mut notes = Vec::new();
        if self.context.task.is_none() {
            notes.extend(reply::stale_file_notes(&self.context.rules));
        }
        if entry.outcome == Outcome::Permitted && entry.origin == Origin::Hook {
            notes.extend(reply::report_note(entry));
        }
        for note in notes {
            self.store.add_note(&task, Sender::Gate, &note, self.now)?;
        }
        Ok(())
    }

    /// What to do with an ask. Only a hook has a choice.
    fn unattended(&self, entry: &Entry) -> Unattended {
        let Some(host) = self.submission.host else {
            return Unattended::Wait;
        };
        match self.owners_choice(host) {
            // A held hook holds its whole agent, which this rule says is to carry on.
            Unattended::Wait if entry.mode == Some(Response::AskAndContinue) => Unattended::Deny,
            choice => choice,
        }
    }

    fn owners_choice(&self, host: &HostOptions) -> Unattended {
        // The probe takes the console's lock for a moment. The store's lock keeps two callers from probing at once.
        if self.home.has_open_console() {
            return Unattended::Wait;
        }
        match host.unattended.unwrap_or(self.context.config.unattended) {
            // A host with no prompt would take a hand-off for a failed hook, and run the call.
            Unattended::Host if !host.has_prompt => Unattended::Deny,
            mode => mode,
        }
    }

    /// Binds a yes to the unmasked request, its directory, its agent and its task.
    fn digest(&self) -> Result<Digest, StoreError> {
        let Submission {
            caller, request, ..
        } = self.submission;
        let call = serde_json::json!([
            request,
            caller.directory.to_string_lossy(),
            caller.agent,
            caller.task
        ]);
        // The same `git commit` can hold other changes the next time, and then has another check.
        let objection = self.submission.details.objection.as_ref();
        let check = objection.and_then(|objection| objection.check_event_id.as_deref());
        self.store
            .digest(&format!("{call}{}", check.unwrap_or_default()))
    }

    fn earlier_ask(&self, digest: &Digest, fresh: &Entry) -> Result<EarlierAsk, StoreError> {
        let mut found = EarlierAsk::None;
        for ask in self.store.unused_asks_for(digest.as_str())? {
            // Without a task, an ask that another process waits on may well be another agent's.
            if self.submission.caller.task.is_none() && ask.waiter == Waiter::Waiting {
                continue;
            }
            match self.follow(ask, fresh)? {
                EarlierAsk::Answered(entry) => return Ok(EarlierAsk::Answered(entry)),
                EarlierAsk::Open(entry) => found = EarlierAsk::Open(entry),
                EarlierAsk::None => {}
            }
        }
        Ok(found)
    }

    /// Joins an open ask, uses an answer, or closes an ask of which nothing more can come.
    fn follow(&self, mut ask: Ask, fresh: &Entry) -> Result<EarlierAsk, StoreError> {
        if ask.state == AskState::Open {
            ask.deadline = ask.deadline.max(self.deadline());
            self.store.update_ask(&ask)?;
            return Ok(EarlierAsk::Open(ask.entry));
        }
        let answer = ask.unused_answer(self.now).cloned();
        if ask.state == AskState::Answered && answer.is_some() {
            let entry = self.context.use_answer(self.store, ask, self.now)?;
            return Ok(EarlierAsk::Answered(entry));
        }
        ask.used = true;
        self.store.update_ask(&ask)?;
        let Some(late_answer) = answer else {
            return Ok(EarlierAsk::None);
        };
        // The owner answered after the ask expired. Its entry stays expired, and this retry gets the answer.
        let mut entry = fresh.clone();
        entry.take_answer(&late_answer);
        // The yes was given to a call that could be undone, and must not outlive that promise.
        entry.stakes.undoable |= ask.entry.stakes.undoable;
        self.context.leave_passes(self.store, &entry, self.now)?;
        Ok(EarlierAsk::Answered(self.record(entry)?))
    }

    fn permit_by_pass_or_grant(&self, entry: &Entry) -> Result<Option<Entry>, StoreError> {
        let Submission {
            caller, request, ..
        } = self.submission;
        // A grant or a plan's yes is for a command, and was given without knowing what this commit holds.
        if self.submission.details.objection.is_some() {
            return Ok(None);
        }
        let request = request.by(caller);
        let Request::Action(action) = request.as_ref() else {
            return Ok(None);
        };
        let mut entry = entry.clone();
        if self
            .context
            .take_pass(self.store, caller, action, self.now)?
        {
            entry.close(Outcome::Permitted, Some(Decider::Owner));
            // What it spends was counted with the yes that left the pass.
            return Ok(Some(self.add_to_ledger(entry)?));
        }

        self.store.end_lapsed_grants(self.now)?;
        let Some(cover) = self.context.covering_grants(self.store, caller, action)? else {
            return Ok(None);
        };
        for grant in cover.grants {
            self.store.use_grant(grant)?;
        }
        // The reasons that name no file are those that cite the grants.
        let mut citations = cover.remainder.reasons;
        citations.retain(|reason| reason.file.is_none());
        for step in &mut entry.steps {
            step.judgement.reasons.extend_from_slice(&citations);
        }
        entry.close(Outcome::Permitted, Some(Decider::Grant));
        Ok(Some(self.record(entry)?))
    }

    /// The retry was permitted, so the ask of the first try has no purpose left, unless another process waits on it.
    fn withdraw_if_abandoned(&self, id: EntryId) -> Result<(), StoreError> {
        if let Some(ask) = self.store.ask(id)?
            && ask.waiter != Waiter::Waiting
        {
            self.store.update_ask(&ask.withdrawn())?;
        }
        Ok(())
    }

    /// The entry as the rules alone decide it. It is not stored yet.
    fn judge(&self) -> Result<Entry, StoreError> {
        let Submission {
            caller, request, ..
        } = self.submission;
        let spent = self
            .context
            .spend_totals(self.store, caller, request.total())?;
        let judgements = request.by(caller).judge(&self.context.rules, &spent);
        let mut steps = Vec::new();
        let objection = self.submission.details.objection.as_ref();
        for (action, mut judgement) in request.actions().iter().zip(judgements) {
            for reason in objection.iter().flat_map(|objection| &objection.reasons) {
                judgement = judgement.raised_by(Reason::new(Verdict::NeedsApproval, reason));
            }
            steps.push(self.entry_step(action, judgement)?);
        }
        // A single action's label was just masked by its tags. A plan's own label is prose, and has none.
        let label = match (request, steps.first()) {
            (Request::Action(_), Some(step)) => step.label.clone(),
            _ => mask_prose(&request.label()),
        };
        let mut entry = Entry {
            at: self.now,
            project: as_unicode(&self.context.project.root),
            directory: as_unicode(&caller.directory),
            agent: caller.agent.clone(),
            subagent: caller.subagent.clone(),
            task: caller.task.clone(),
            origin: caller.origin,
            label,
            snapshot: self.context.project.snapshot(),
            is_plan: matches!(request, Request::Plan { .. }),
            steps,
            stakes: self.submission.details.stakes.clone(),
            ..Entry::blank()
        };
        entry.derive_outcome(Some(Decider::Rule));
        // The owner must see the whole of what they say yes to. No other text is worth megabytes of the ledger.
        if entry.verdict == Verdict::Allowed {
            entry.label = cut(&entry.label, MAX_LABEL_CHARS).into_owned();
            for step in &mut entry.steps {
                step.label = cut(&step.label, MAX_LABEL_CHARS).into_owned();
                step.command = step
                    .command
                    .as_deref()
                    .map(|command| cut(command, MAX_LABEL_CHARS).into_owned());
            }
        } else {
            let told = &self.submission.details.context;
            entry.context = context_of_ask(self.store, caller, told, &self.context.config)?;
            entry.context.check_event_id =
                objection.map(|objection| objection.check_event_id.clone().unwrap_or_default());
        }
        Ok(entry)
    }

    /// What the ledger keeps of an action, with its secrets masked.
    fn entry_step(&self, action: &Action, judgement: Judgement) -> Result<EntryStep, StoreError> {
        let is_allowed = judgement.verdict == Verdict::Allowed;
        let label = mask_tagged(&action.label, &action.tags);
        let text = MaskedCall {
            plain: &action.label,
            masked: &label,
        };
        let mut step = EntryStep {
            call: text.facts_for_the_record(&action.step.call),
            label,
            command: None,
            outcome: judgement.verdict.into(),
            step: action.step.clone(),
            tags: Vec::new(),
            writes: Vec::new(),
            digest: None,
            patch_digest: None,
            judgement,
        };
        // Nobody has to read a hook's call that was allowed, so the files that it writes are not copied into the ledger.
        if let Some(command) = &action.command
            && (!is_allowed || self.submission.caller.origin != Origin::Hook)
        {
            step.command = Some(mask_tagged(command, &action.tags));
        }
        if !is_allowed {
            step.tags.clone_from(&action.tags);
            step.writes = action
                .writes
                .iter()
                .map(|folder| as_unicode(folder))
                .collect();
            step.digest = Some(text_digest(self.store, action.shown())?);
            if let Some(patch) = patch_in(&action.label) {
                step.patch_digest = Some(text_digest(self.store, patch)?);
            }
        }
        Ok(step)
    }

    /// Stores the entry, and counts what it spends.
    fn record(&self, entry: Entry) -> Result<Entry, StoreError> {
        let entry = self.add_to_ledger(entry)?;
        // What is handed to a host's own prompt counts as spent, since we never hear a no from there.
        let spent = entry
            .steps_with(Outcome::Permitted)
            .chain(entry.steps_with(Outcome::HandedOff));
        self.store.add_spends(&entry, spent, self.now)?;
        Ok(entry)
    }

    fn add_to_ledger(&self, mut entry: Entry) -> Result<Entry, StoreError> {
        let call_key = match self.submission.host {
            Some(host) => Some(host.key.stored(self.store)?),
            None => None,
        };
        entry.id = self.store.add_entry(&entry, call_key.as_deref())?;
        if entry.id.0 % PRUNE_EVERY == 0 {
            self.store
                .prune(self.now - self.context.config.retention())?;
        }
        let branch = self.submission.details.context.branch.as_deref();
        self.store
            .note_task(&entry, self.context.task.as_ref(), branch)?;
        Ok(entry)
    }
}

/// The verdicts stay as the rules gave them. No yes or grant is looked at, so none is used up.
fn refuse_for_pause(entry: &mut Entry) {
    if entry.verdict == Verdict::Blocked && !entry.is_plan {
        return;
    }
    for step in &mut entry.steps {
        let reason = Reason::new(step.judgement.verdict, "the owner has paused this task");
        step.judgement.reasons.push(reason);
        step.outcome = Outcome::Refused;
    }
    entry.derive_outcome(Some(Decider::Clock));
}

/// An entry goes out as JSON, which fails on a path that is not Unicode.
fn as_unicode(path: &Path) -> PathBuf {
    path.to_string_lossy().into_owned().into()
}

/// The label is the masked one, so that the log holds no secret that the ledger does not.
fn log_verdict(entry: &Entry) {
    for reason in &entry.reasons {
        tracing::debug!(verdict = %reason.verdict, rule = ?reason.to_string(), "a rule applies");
    }
    tracing::debug!(
        id = %entry.id,
        call = ?entry.label,
        verdict = %entry.verdict,
        outcome = %entry.outcome,
        decided_by = ?entry.decided_by,
        "judged"
    );
}
