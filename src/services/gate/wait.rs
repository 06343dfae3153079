//! Waiting for the owner, and acting on the answer.
//!
//! INVARIANT: nothing here holds a transaction while it waits, and silence is never a yes.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use chrono::Utc;

use super::context::ContextSource;
use super::safety_net::CallDetails;
use super::submit::Submission;
use super::{AskOptions, CallContext, Gate, GateError, Request};
use crate::platform::store::{Durability, Store, StoreError};
use crate::records::{Ask, AskState, Caller, Decider, Entry, EntryId, Outcome, Remark, Time};
use crate::rules::policy::{Context, Verdict};

/// Told of the entry while it waits, which is a blank one during a pause. Returning false stops the wait, and leaves the ask open.
pub type Watch<'a> = &'a dyn Fn(&Entry) -> bool;

/// When each ask was made that this gate last reported as pending. Its caller comes back with the id alone, which a
/// replaced store may have given to another ask.
#[derive(Debug, Default)]
pub(super) struct PendingAsks(Mutex<BTreeMap<i64, Time>>);

impl PendingAsks {
    /// Callers that never come back must not fill a server's memory.
    const MAX: usize = 100_000;

    fn note(&self, entry: &Entry) {
        let mut asks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if entry.outcome == Outcome::Pending {
            asks.insert(entry.id.0, entry.at);
        }
        if asks.len() > Self::MAX {
            asks.pop_first();
        }
    }

    fn knows_another_as(&self, entry: &Entry) -> bool {
        let asks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        asks.get(&entry.id.0)
            .is_some_and(|at| at.timestamp_millis() != entry.at.timestamp_millis())
    }
}

impl Gate {
    /// Judges and records a request that an agent tagged itself, and waits for the owner if it needs a yes.
    pub fn ask(
        &self,
        caller: &Caller,
        request: &Request,
        options: AskOptions,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        let submission = Submission {
            caller,
            request,
            deadline: options.deadline,
            host: None,
            details: &CallDetails::default(),
        };
        let source = ContextSource::ReadAfter(options.came_at);
        self.submit_and_wait(&submission, source, options.patience, watch)
    }

    /// `source` serves the first try only: after a wait, the rules are read again.
    pub(super) fn submit_and_wait(
        &self,
        submission: &Submission<'_>,
        mut source: ContextSource,
        patience: Option<Duration>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        let give_up_at = end_of(patience);
        loop {
            let entry = self.submit(submission, source)?;
            self.pending.note(&entry);
            if entry.outcome != Outcome::Pending || entry.remark == Some(Remark::Unattended) {
                return Ok(entry);
            }
            let entry = self.wait_for_answer(entry, give_up_at, watch)?;
            // Two calls can wait on one ask, but a yes is good once: the slower one asks again.
            if entry.remark != Some(Remark::AlreadyUsed) {
                return Ok(entry);
            }
            source = ContextSource::fresh();
        }
    }

    /// Waits for an ask to end, and tells how it ended as often as it is called.
    pub fn wait(
        &self,
        id: EntryId,
        patience: Option<Duration>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        self.wait_for_answer(self.entry(id)?, end_of(patience), watch)
    }

    /// The entry with that id, as it stands now.
    pub fn entry(&self, id: EntryId) -> Result<Entry, GateError> {
        let entry = self.store().entry(id)?.ok_or(GateError::UnknownAsk(id))?;
        if self.pending.knows_another_as(&entry) {
            return Err(GateError::LostAsk(id));
        }
        self.pending.note(&entry);
        Ok(entry)
    }

    /// Takes back an ask, or a yes that was not used. One that has ended stays as it is.
    pub fn withdraw(&self, id: EntryId) -> Result<Entry, GateError> {
        let entry = self.entry(id)?;
        let store = self.store();
        store.write(Durability::Normal, || {
            ensure_held(&store, &entry)?;
            match store.ask(id)? {
                Some(ask) if ask.entry.outcome == Outcome::Pending => {
                    let ask = ask.withdrawn();
                    store.update_ask(&ask)?;
                    Ok(ask.entry)
                }
                _ => store.entry(id)?.ok_or(GateError::UnknownAsk(id)),
            }
        })
    }

    /// Returns the entry still pending if the caller gives up first.
    fn wait_for_answer(
        &self,
        entry: Entry,
        give_up_at: Option<Instant>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        if has_time(give_up_at) && self.is_open(&entry)? {
            // By this process id, the queue tells an agent that waits from one that has gone.
            self.store()
                .set_waiter(entry.id, Some(std::process::id()))?;
            let interval = poll_interval(self.store().count_open_asks(None)?);
            while has_time(give_up_at) && self.is_open(&entry)? && watch(&entry) {
                std::thread::sleep(interval);
            }
        }
        if self.is_open(&entry)? {
            self.store().set_waiter(entry.id, None)?;
            return Ok(entry);
        }
        self.take_outcome(entry)
    }

    fn is_open(&self, entry: &Entry) -> Result<bool, GateError> {
        let store = self.store();
        store.read(|| {
            ensure_held(&store, entry)?;
            Ok(store.is_open(entry.id, Utc::now())?)
        })
    }

    /// For an ask that is no longer open: uses its answer, if nobody has.
    fn take_outcome(&self, entry: Entry) -> Result<Entry, GateError> {
        let store = self.store();
        store.write(Durability::Full, || {
            ensure_held(&store, &entry)?;
            let now = Utc::now();
            store.expire_asks(now)?;
            let Some(ask) = store.ask(entry.id)? else {
                return Ok(entry);
            };
            if ask.state == AskState::Answered && ask.unused_answer(now).is_some() {
                // The rules are read again, so that a `never` saved meanwhile wins.
                let steps = ask.entry.steps.iter();
                let writes: Vec<_> = steps.flat_map(|step| step.writes.clone()).collect();
                let context = self.read_context(&store, &ask.entry.caller(), &writes)?;
                return Ok(context.use_answer(&store, ask, now)?);
            }
            store.set_waiter(entry.id, None)?;
            let was_used = yes_was_used(&ask);
            let mut entry = ask.entry;
            if was_used {
                entry.remark = Some(Remark::AlreadyUsed);
            }
            Ok(entry)
        })
    }
}

impl CallContext {
    /// Permits each step that has a yes, unless the rules now block it. The answer is then used up.
    pub(super) fn use_answer(
        &self,
        store: &Store,
        mut ask: Ask,
        now: Time,
    ) -> Result<Entry, StoreError> {
        let entry = &mut ask.entry;
        let mut spent = self.spend_totals(store, &entry.caller(), entry.total())?;
        let mut permitted = Vec::new();
        let mut decider = Decider::Owner;
        for (index, step) in entry.steps.iter_mut().enumerate() {
            // A step that got a no was refused when the owner answered.
            if step.outcome != Outcome::Pending {
                continue;
            }
            let judgement =
                self.rules
                    .judge_in(&step.action(&entry.agent).step, &spent, Context::InPlan);
            if judgement.verdict == Verdict::Blocked {
                step.outcome = Outcome::Refused;
                step.judgement = judgement;
                decider = Decider::Rule;
            } else {
                step.outcome = Outcome::Permitted;
                spent = spent.after(step.step.amount.unwrap_or_default());
                permitted.push(index);
            }
        }
        entry.derive_outcome(Some(decider));
        store.add_spends(entry, permitted, now)?;
        self.leave_passes(store, entry, now)?;
        ask.used = true;
        store.update_ask(&ask)?;
        Ok(ask.entry)
    }
}

fn yes_was_used(ask: &Ask) -> bool {
    let asked = ask.asked_steps();
    ask.entry
        .steps_with(Outcome::Permitted)
        .any(|step| asked.contains(&step))
}

/// Without this, a waiter would take the answer to whichever ask has its id in a replaced store.
fn ensure_held(store: &Store, entry: &Entry) -> Result<(), GateError> {
    if store.holds(entry)? {
        Ok(())
    } else {
        Err(GateError::LostAsk(entry.id))
    }
}

/// None is never.
fn end_of(patience: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(patience?)
}

fn has_time(give_up_at: Option<Instant>) -> bool {
    give_up_at.is_none_or(|end| Instant::now() < end)
}

/// A millisecond for each open ask: quick for the few that an owner can answer at once, and cheap in a crowd.
fn poll_interval(open_asks: u32) -> Duration {
    Duration::from_millis(u64::from(open_asks).clamp(36, 500))
}
