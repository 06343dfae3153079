//! Judges a request, records it, and opens an ask where one is needed.

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{Applying, Gate, GateError, Request};
use crate::policy::{Amount, Verdict};
use crate::record::{Ask, AskState, Caller, Decider, Entry, EntryId, EntryStep, Outcome, Time, Waiter, mask_secrets};
use crate::store::{Durability, Store, StoreError};

const MAX_OPEN_ASKS: u32 = 1000;

impl Gate {
    /// The sum of what was spent and the new entry share one transaction, so racing agents cannot pass a limit.
    pub fn submit(&self, caller: &Caller, request: &Request, deadline: Option<Duration>) -> Result<Entry, GateError> {
        let store = self.store();
        let applying = self.applying_in(&store, caller)?;
        let durability = if request.total() > Amount::ZERO { Durability::Full } else { Durability::Normal };
        store.write(durability, || {
            let now = Utc::now();
            let open_for = TimeDelta::from_std(deadline.unwrap_or(applying.config.deadline())).ok();
            let deadline = open_for.and_then(|span| now.checked_add_signed(span)).unwrap_or(now);
            Submission { store: &store, applying: &applying, caller, request, now, deadline }.run()
        })
    }
}

struct Submission<'a> {
    store: &'a Store,
    applying: &'a Applying,
    caller: &'a Caller,
    request: &'a Request,
    now: Time,
    deadline: Time,
}

impl Submission<'_> {
    fn run(&self) -> Result<Entry, GateError> {
        for found in self.applying.project.layers.iter().filter(|found| !found.is_accepted()) {
            self.store.note_unaccepted(&found.file.path)?;
        }
        let entry = self.judged()?;
        if entry.outcome != Outcome::Pending {
            return Ok(self.record(entry)?);
        }

        self.store.expire_asks(self.now)?;
        let digest = self.digest()?;
        for ask in self.store.unused_asks_for(&digest)? {
            if let Some(entry) = self.follow(ask, &entry)? {
                return Ok(entry);
            }
        }
        if self.store.count_open_asks(Some(&entry.project))? >= MAX_OPEN_ASKS {
            return Err(GateError::TooManyAsks);
        }
        let entry = self.record(entry)?;
        self.store.add_ask(entry.id, &digest, self.deadline)?;
        Ok(entry)
    }

    /// What comes of an earlier ask about the same call. None means that this call needs its own.
    fn follow(&self, mut ask: Ask, fresh: &Entry) -> Result<Option<Entry>, StoreError> {
        // Without a task, a call that another process waits on may well be another agent's.
        if self.caller.task.is_none() && ask.waiter == Waiter::Waiting {
            return Ok(None);
        }
        match (ask.state, ask.unused_answer(self.now).cloned()) {
            (AskState::Open, _) => {
                ask.deadline = ask.deadline.max(self.deadline);
                self.store.update_ask(&ask)?;
                Ok(Some(ask.entry))
            }
            (AskState::Answered, Some(_)) => self.applying.use_answer(self.store, ask, self.now).map(Some),
            (_, late_answer) => {
                self.store.update_ask(&Ask { used: true, ..ask })?;
                let Some(answer) = late_answer else { return Ok(None) };
                let mut entry = fresh.clone();
                entry.take_answer(&answer);
                self.record(entry).map(Some)
            }
        }
    }

    fn judged(&self) -> Result<Entry, StoreError> {
        let Self { applying, caller, request, .. } = self;
        let judgements = request.judge(&applying.rules, &applying.standing(self.store, caller, request.total())?);
        let steps = request.actions().iter().zip(judgements).map(|(action, judgement)| EntryStep {
            label: mask_secrets(&action.label),
            command: action.command.as_deref().map(mask_secrets),
            outcome: judgement.verdict.into(),
            step: action.step.clone(),
            judgement,
        });
        let mut entry = Entry {
            id: EntryId::default(),
            at: self.now,
            project: applying.project.root.to_string_lossy().as_ref().into(),
            directory: caller.directory.to_string_lossy().as_ref().into(),
            agent: caller.agent.clone(),
            task: caller.task.clone(),
            origin: caller.origin,
            label: mask_secrets(&request.label()),
            snapshot: applying.project.snapshot(),
            is_plan: matches!(request, Request::Plan { .. }),
            steps: steps.collect(),
            verdict: Verdict::Blocked,
            mode: None,
            outcome: Outcome::Refused,
            decided_by: None,
            note: None,
            done_at: None,
            reasons: vec![],
            limits: vec![],
        };
        entry.sum_up(Some(Decider::Rule));
        Ok(entry)
    }

    fn record(&self, mut entry: Entry) -> Result<Entry, StoreError> {
        entry.id = self.store.add_entry(&entry, None)?;
        self.store.add_spends(&entry, entry.steps_with(Outcome::Permitted), self.now)?;
        self.store.note_task(&entry, self.applying.task.as_ref())?;
        Ok(entry)
    }

    /// Binds a yes to the unmasked request, its directory and its task.
    fn digest(&self) -> Result<String, StoreError> {
        let Caller { agent, task, directory, .. } = self.caller;
        let call = serde_json::json!([self.request, directory.to_string_lossy(), agent, task]).to_string();
        let mac = Hmac::<Sha256>::new_from_slice(&self.store.key()?).map(|mac| mac.chain_update(&call).finalize());
        // HMAC takes a key of any length. Were that to change, a digest that matches nothing is the safe one.
        Ok(mac.map_or_else(|_| format!("unbound at {}", self.now), |mac| hex::encode(mac.into_bytes())))
    }
}
