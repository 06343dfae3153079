//! Judges a request, records it, and opens an ask where one is needed.

use chrono::{TimeDelta, Utc};

use super::earlier::{patch_in, text_digest};
use super::{AskOptions, CallContext, Gate, GateError, Request};
use crate::platform::project::Unattended;
use crate::platform::store::{Durability, Store, StoreError};
use crate::records::{
    Ask, AskState, Caller, Decider, Digest, Entry, EntryStep, Origin, Outcome, Remark, Time,
    Waiter, mask_tagged,
};
use crate::rules::policy::{Action, Amount, Judgement, Verdict};

const MAX_OPEN_ASKS: u32 = 1000;

impl Gate {
    /// The sum of what was spent and the new entry share one transaction, so racing agents cannot pass a limit.
    pub fn submit(
        &self,
        caller: &Caller,
        request: &Request,
        terms: &AskOptions,
    ) -> Result<Entry, GateError> {
        let store = self.store();
        let read = || {
            self.applying_in(&store, caller, request.writes())
                .map(Into::into)
        };
        let applying = terms.just_read.clone().map_or_else(read, Ok)?;
        let durability = if request.total() > Amount::ZERO {
            Durability::Full
        } else {
            Durability::Normal
        };
        let (entry, is_new_ask) = store.write(durability, || {
            let now = Utc::now();
            let open_for =
                TimeDelta::from_std(terms.deadline.unwrap_or(applying.config.deadline())).ok();
            let deadline = open_for
                .and_then(|span| now.checked_add_signed(span))
                .unwrap_or(now);
            Submission {
                gate: self,
                store: &store,
                applying: &applying,
                caller,
                request,
                terms,
                now,
                deadline,
            }
            .run()
        })?;
        drop(store);
        applying
            .config
            .notify_command
            .iter()
            .filter(|_| is_new_ask)
            .for_each(|line| self.notify(line, &entry));
        Ok(entry)
    }
}

struct Submission<'a> {
    gate: &'a Gate,
    store: &'a Store,
    applying: &'a CallContext,
    caller: &'a Caller,
    request: &'a Request,
    terms: &'a AskOptions,
    now: Time,
    deadline: Time,
}

impl Submission<'_> {
    /// Also tells whether it opened an ask.
    fn run(&self) -> Result<(Entry, bool), GateError> {
        for found in self
            .applying
            .project
            .layers
            .iter()
            .filter(|found| !found.is_accepted())
        {
            self.store.note_unaccepted(&found.file.path)?;
        }
        let mut entry = self.judged()?;
        if entry.outcome != Outcome::Pending {
            return Ok((self.record(entry)?, false));
        }
        self.store.expire_asks(self.now)?;
        let (digest, unattended) = (self.digest()?, self.unattended());
        let remark = (unattended == Unattended::Deny).then_some(Remark::Unattended);
        let mut open = None;
        for ask in self.store.unused_asks_for(digest.as_str())? {
            match self.follow(ask, &entry)? {
                Some(earlier) if earlier.outcome == Outcome::Pending => open = Some(earlier),
                Some(earlier) => return Ok((Entry { remark, ..earlier }, false)),
                None => {}
            }
        }
        if let Some(settled) = self.by_earlier_yes(&entry)? {
            // The retry was granted, so the ask of the first try has no purpose left.
            let idle = open
                .map_or(Ok(None), |open| self.store.ask(open.id))?
                .filter(|ask| ask.waiter != Waiter::Waiting);
            idle.map_or(Ok(()), |ask| self.store.update_ask(&ask.withdrawn()))?;
            return Ok((settled, false));
        } else if unattended == Unattended::Host {
            entry.close(Outcome::HandedOff, Some(Decider::Host));
            return Ok((self.record(entry)?, false));
        } else if let Some(open) = open {
            return Ok((Entry { remark, ..open }, false));
        } else if self.store.count_open_asks(Some(&entry.project))? >= MAX_OPEN_ASKS {
            return Err(GateError::TooManyAsks);
        }
        let entry = self.record(entry)?;
        self.store
            .add_ask(entry.id, digest.as_str(), self.deadline)?;
        Ok((Entry { remark, ..entry }, true))
    }

    /// While a console is open, every ask waits for it. The store's lock keeps two callers from probing at once.
    fn unattended(&self) -> Unattended {
        let Some(host) = self
            .terms
            .host
            .as_ref()
            .filter(|_| !self.gate.home.has_open_console())
        else {
            return Unattended::Wait;
        };
        match host.unattended.unwrap_or(self.applying.config.unattended) {
            Unattended::Host if !host.has_prompt => Unattended::Deny,
            mode => mode,
        }
    }

    /// A pass from a plan that named this command, or else a grant.
    fn by_earlier_yes(&self, entry: &Entry) -> Result<Option<Entry>, StoreError> {
        let Request::Action(action) = self.request else {
            return Ok(None);
        };
        let mut entry = entry.clone();
        if self
            .applying
            .take_pass(self.store, self.caller, action, self.now)?
        {
            // What it spends was counted with that yes.
            entry.close(Outcome::Permitted, Some(Decider::Owner));
            return self.record_counting(entry, false).map(Some);
        }
        self.store.end_lapsed_grants(self.now)?;
        let Some((grants, left)) = self.applying.granted(self.store, self.caller, action)? else {
            return Ok(None);
        };
        grants
            .into_iter()
            .try_for_each(|grant| self.store.use_grant(grant))?;
        for step in &mut entry.steps {
            step.judgement.reasons.extend(
                left.reasons
                    .iter()
                    .filter(|reason| reason.file.is_none())
                    .cloned(),
            );
        }
        entry.close(Outcome::Permitted, Some(Decider::Grant));
        self.record(entry).map(Some)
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
            (AskState::Answered, Some(_)) => self
                .applying
                .use_answer(self.store, ask, self.now)
                .map(Some),
            (_, late_answer) => {
                self.store.update_ask(&Ask { used: true, ..ask })?;
                let Some(answer) = late_answer else {
                    return Ok(None);
                };
                let mut entry = fresh.clone();
                entry.take_answer(&answer);
                self.applying.leave_passes(self.store, &entry, self.now)?;
                self.record(entry).map(Some)
            }
        }
    }

    fn judged(&self) -> Result<Entry, StoreError> {
        let Self {
            applying,
            caller,
            request,
            ..
        } = self;
        let judgements = request.judge(
            &applying.rules,
            &applying.standing(self.store, caller, request.total())?,
        );
        let tags = match request {
            Request::Action(action) => action.tags.as_slice(),
            Request::Plan { .. } => &[],
        };
        let mut entry = Entry {
            at: self.now,
            project: applying.project.root.to_string_lossy().as_ref().into(),
            directory: caller.directory.to_string_lossy().as_ref().into(),
            agent: caller.agent.clone(),
            subagent: caller.subagent.clone(),
            task: caller.task.clone(),
            origin: caller.origin,
            label: mask_tagged(&request.label(), tags),
            snapshot: applying.project.snapshot(),
            is_plan: matches!(request, Request::Plan { .. }),
            steps: request
                .actions()
                .iter()
                .zip(judgements)
                .map(|(action, judgement)| self.kept(action, judgement))
                .collect::<Result<_, _>>()?,
            ..Entry::blank()
        };
        entry.sum_up(Some(Decider::Rule));
        Ok(entry)
    }

    /// Nobody has to read a call that was allowed, so what it writes is not copied into the ledger.
    fn kept(&self, action: &Action, judgement: Judgement) -> Result<EntryStep, StoreError> {
        let is_read = judgement.verdict != Verdict::Allowed;
        let mut digest = None;
        let mut patch_digest = None;
        if is_read {
            digest = Some(text_digest(self.store, action.shown())?);
            patch_digest = patch_in(&action.label)
                .map(|patch| text_digest(self.store, patch))
                .transpose()?;
        }
        Ok(EntryStep {
            label: mask_tagged(&action.label, &action.tags),
            command: action
                .command
                .as_deref()
                .filter(|_| is_read || self.caller.origin != Origin::Hook)
                .map(|command| mask_tagged(command, &action.tags)),
            outcome: judgement.verdict.into(),
            step: action.step.clone(),
            tags: if is_read {
                action.tags.clone()
            } else {
                Vec::new()
            },
            writes: action
                .writes
                .iter()
                .filter(|_| is_read)
                .map(|folder| folder.to_string_lossy().as_ref().into())
                .collect(),
            digest,
            patch_digest,
            judgement,
        })
    }

    fn record(&self, entry: Entry) -> Result<Entry, StoreError> {
        self.record_counting(entry, true)
    }

    /// What is handed to a host's own prompt counts as spent, since we never hear a no from there.
    fn record_counting(
        &self,
        mut entry: Entry,
        counts_spending: bool,
    ) -> Result<Entry, StoreError> {
        let call = self
            .terms
            .host
            .as_ref()
            .map(|host| host.key.stored(self.store))
            .transpose()?;
        entry.id = self.store.add_entry(&entry, call.as_deref())?;
        let spent = entry
            .steps_with(Outcome::Permitted)
            .chain(entry.steps_with(Outcome::HandedOff));
        self.store
            .add_spends(&entry, spent.filter(|_| counts_spending), self.now)?;
        // There is no daemon, so now and then a call does the pruning.
        if entry.id.0 % 1000 == 0 {
            self.store
                .prune(self.now - self.applying.config.retention())?;
        }
        self.store.note_task(&entry, self.applying.task.as_ref())?;
        Ok(entry)
    }

    /// Binds a yes to the unmasked request, its directory and its task.
    fn digest(&self) -> Result<Digest, StoreError> {
        let Caller {
            agent,
            task,
            directory,
            ..
        } = self.caller;
        let call =
            serde_json::json!([self.request, directory.to_string_lossy(), agent, task]).to_string();
        self.store.digest(&call)
    }
}
