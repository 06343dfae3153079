//! Waiting for the owner, and acting on the answer.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use chrono::Utc;

use super::{AskOptions, CallContext, Gate, GateError, Request};
use crate::platform::store::{Durability, Store, StoreError};
use crate::records::{Ask, AskState, Caller, Decider, Entry, EntryId, Outcome, Remark, Time};
use crate::rules::policy::{Amount, Context, Verdict};

/// Told of the entry while it waits. Returning false stops the wait, and leaves the ask open.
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
    /// Submits, and waits on the terms given.
    pub fn ask(
        &self,
        caller: &Caller,
        request: &Request,
        mut terms: AskOptions,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        let until = until(terms.patience);
        loop {
            let entry = self.submit(caller, request, &terms)?;
            terms.just_read = None;
            self.pending.note(&entry);
            if entry.outcome != Outcome::Pending || entry.remark == Some(Remark::Unattended) {
                return Ok(entry);
            }
            // Two calls can wait on one ask, but a yes is good once: the slower one asks again.
            let entry = self.listen(entry, until, watch)?;
            if entry.remark != Some(Remark::AlreadyUsed) {
                return Ok(entry);
            }
        }
    }

    /// Tells how an ask ended, as often as it is called.
    pub fn wait(
        &self,
        id: EntryId,
        patience: Option<Duration>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        self.listen(self.entry(id)?, until(patience), watch)
    }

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
            let Some(ask) = store
                .ask(id)?
                .filter(|ask| ask.entry.outcome == Outcome::Pending)
            else {
                return store.entry(id)?.ok_or(GateError::UnknownAsk(id));
            };
            let ask = ask.withdrawn();
            store.update_ask(&ask)?;
            Ok(ask.entry)
        })
    }

    fn listen(
        &self,
        entry: Entry,
        until: Option<Instant>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        let has_time = || until.is_none_or(|until| Instant::now() < until);
        let is_open = || self.is_open(&entry);
        if has_time() && is_open()? {
            self.store()
                .set_waiter(entry.id, Some(std::process::id()))?;
            let pause = pause_among(self.store().count_open_asks(None)?);
            while has_time() && is_open()? && watch(&entry) {
                std::thread::sleep(pause);
            }
        }
        if is_open()? {
            self.store().set_waiter(entry.id, None)?;
            return Ok(entry);
        }
        self.collect(entry)
    }

    fn is_open(&self, entry: &Entry) -> Result<bool, GateError> {
        let store = self.store();
        store.read(|| {
            ensure_held(&store, entry)?;
            Ok(store.is_open(entry.id, Utc::now())?)
        })
    }

    fn collect(&self, entry: Entry) -> Result<Entry, GateError> {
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
                let writes: Vec<_> = ask
                    .entry
                    .steps
                    .iter()
                    .flat_map(|step| step.writes.clone())
                    .collect();
                let applying = self.applying_in(&store, &ask.entry.caller(), &writes)?;
                return Ok(applying.use_answer(&store, ask, now)?);
            }
            store.set_waiter(entry.id, None)?;
            let is_spent = ask
                .entry
                .steps_with(Outcome::Permitted)
                .any(|step| ask.asked_steps().contains(&step));
            Ok(Entry {
                remark: is_spent.then_some(Remark::AlreadyUsed),
                ..ask.entry
            })
        })
    }
}

impl CallContext {
    /// Permits each step that has a yes, unless the rules now block it.
    pub(super) fn use_answer(
        &self,
        store: &Store,
        mut ask: Ask,
        now: Time,
    ) -> Result<Entry, StoreError> {
        let entry = &mut ask.entry;
        let mut standing = self.standing(store, &entry.caller(), entry.total())?;
        let (mut permitted, mut decider) = (Vec::new(), Decider::Owner);
        for (index, step) in entry
            .steps
            .iter_mut()
            .enumerate()
            .filter(|(_, step)| step.outcome == Outcome::Pending)
        {
            let judgement = self.rules.judge_in(&step.step, &standing, Context::InPlan);
            if judgement.verdict == Verdict::Blocked {
                (step.outcome, step.judgement, decider) =
                    (Outcome::Refused, judgement, Decider::Rule);
            } else {
                step.outcome = Outcome::Permitted;
                standing = standing.after(step.step.amount.unwrap_or(Amount::ZERO));
                permitted.push(index);
            }
        }
        entry.sum_up(Some(decider));
        store.add_spends(entry, permitted, now)?;
        self.leave_passes(store, entry, now)?;
        ask.used = true;
        store.update_ask(&ask)?;
        Ok(ask.entry)
    }
}

/// Without this, a waiter would take the answer to whichever ask has its id in a replaced store.
fn ensure_held(store: &Store, entry: &Entry) -> Result<(), GateError> {
    if store.holds(entry)? {
        Ok(())
    } else {
        Err(GateError::LostAsk(entry.id))
    }
}

fn until(patience: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(patience?)
}

/// Quick for the few asks that an owner can answer at once, and slower in a crowd.
fn pause_among(open_asks: u32) -> Duration {
    Duration::from_millis(u64::from(open_asks).clamp(36, 500))
}
