//! Answering what waits in the queue. An answer is final: it is never replaced by another.

use std::collections::BTreeSet;

use chrono::Utc;

use super::{Item, ItemId, Owner, OwnerError, Stamp, settled_clause, stamped};
use crate::base::{cut, excerpt, join};
use crate::platform::project::{LayerFile, RulesFile, today};
use crate::platform::store::Durability;
use crate::records::{Answer, Ask, AskState, EntryId, Origin, Rating, Sender, TaskKey, Waiter};

const MAX_NOTE_CHARS: usize = 10_000;

/// What the owner says to an item of the queue.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reply {
    Yes,
    /// Yes to the steps of a plan with these indexes, and no to the rest.
    YesTo(BTreeSet<usize>),
    No,
}

impl Owner {
    /// Answers any item of the queue, and returns a sentence that says what was done.
    pub fn answer(
        &self,
        id: &ItemId,
        reply: &Reply,
        note: Option<String>,
        here: Option<&RulesFile>,
    ) -> Result<String, OwnerError> {
        match id {
            ItemId::Ask(id) => {
                let ask = self.answer_ask(*id, reply, note)?;
                Ok(describe_answer(&ask))
            }
            // A yes lets the proposal go ahead, which means that its flag was wrong.
            ItemId::Decision(id) if is_yes(reply)? => self.rule(id, Rating::Incorrect, note),
            ItemId::Decision(id) => self.rule(id, Rating::Correct, note),
            ItemId::Records(_) => self.answer_records(id, is_yes(reply)?),
            ItemId::Change(_) | ItemId::Stale(_) => self.answer_review(id, reply, here),
        }
    }

    /// Answers a changed or a stale file.
    fn answer_review(
        &self,
        id: &ItemId,
        reply: &Reply,
        here: Option<&RulesFile>,
    ) -> Result<String, OwnerError> {
        let reviews = self.reviews(&self.files(here)?)?;
        let is_yes = is_yes(reply)?;
        // The id names the exact bytes, so an edit made since the owner looked is not found here.
        let Some(item) = reviews.into_iter().find(|item| item.id() == *id) else {
            return Err(OwnerError::NotFound(format!(
                "`{id}` no longer waits: it was answered, or the file changed again"
            )));
        };
        match item {
            Item::Change(change) if is_yes => {
                let snapshot = self.accept(&change.found.file, change.found.disk.as_ref())?;
                let settled = self.settle_covered_asks()?;
                Ok(format!(
                    "Accepted as snapshot {}{}",
                    snapshot.number,
                    settled_clause(settled)
                ))
            }
            Item::Change(change) => self.revert(&change.found),
            Item::Stale(LayerFile {
                file,
                disk: Some(disk),
                ..
            }) if is_yes => {
                let stamp = Stamp {
                    version: None,
                    reviewed: Some(today()),
                };
                self.save(&file, Some(&disk), &stamped(&disk, stamp))?;
                Ok(format!("Marked as reviewed on {}", today()))
            }
            _ => Err(OwnerError::Refused(
                "a stale file waits until it is reviewed: answer yes once you have read it".into(),
            )),
        }
    }

    /// Answers an ask. Giving the same answer again changes nothing, and giving another is an error.
    pub fn answer_ask(
        &self,
        id: EntryId,
        reply: &Reply,
        note: Option<String>,
    ) -> Result<Ask, OwnerError> {
        self.store.write(Durability::Full, || {
            let now = Utc::now();
            // An ask that is past its deadline must not be answered as if it were still open.
            self.store.expire_asks(now)?;
            let Some(mut ask) = self.store.ask(id)? else {
                return Err(OwnerError::NotFound(format!(
                    "there is no ask with the id {id}: `alignment queue` lists them"
                )));
            };
            let yes_to = match reply {
                Reply::Yes => ask.asked_steps(),
                Reply::YesTo(steps) => steps.clone(),
                Reply::No => BTreeSet::new(),
            };
            if let Some((_, earlier)) = &ask.answer {
                check_same_answer(id, earlier, &yes_to)?;
                return Ok(ask);
            }
            check_answerable(&ask, &yes_to)?;

            let answer = Answer {
                yes_to,
                note: note
                    .filter(|note| !note.trim().is_empty())
                    .map(|note| cut(&note, MAX_NOTE_CHARS).into_owned()),
            };
            // An expired ask stays expired. Its answer only waits for the agent's retry.
            if ask.state == AskState::Open {
                ask.state = AskState::Answered;
                ask.entry.take_refusals(&answer);
            }
            self.rate_flag_of(&ask, &answer)?;
            // No hook waits for this answer, so the agent would otherwise never learn of it.
            if ask.waiter != Waiter::Waiting
                && ask.entry.origin == Origin::Hook
                && let Some(task) = TaskKey::of(&ask.entry)
            {
                let text = news_of_answer(&ask, &answer);
                self.store.add_note(&task, Sender::Gate, &text, now)?;
            }
            ask.answer = Some((now, answer));
            self.store.update_ask(&ask)?;
            Ok(ask)
        })
    }

    /// A yes to a call that the decisions flagged means that the flag was wrong. An earlier ruling stays.
    fn rate_flag_of(&self, ask: &Ask, answer: &Answer) -> Result<(), OwnerError> {
        if let Some(id) = &ask.entry.context.check_event_id
            && self.store.check(id)?.is_some_and(|check| !check.is_ruled)
        {
            let rating = if answer.is_yes() {
                Rating::Incorrect
            } else {
                Rating::Correct
            };
            self.store.rate(id, rating, true, answer.note.as_deref())?;
        }
        Ok(())
    }

    /// Takes a stalled ask out of the queue with no answer. If its agent tries again, it asks again.
    pub fn dismiss(&self, id: EntryId) -> Result<String, OwnerError> {
        self.store.write(Durability::Full, || {
            self.store.expire_asks(Utc::now())?;
            let ask = self.store.ask(id)?;
            let is_stalled = |ask: &Ask| ask.state == AskState::Expired && ask.answer.is_none();
            let Some(mut ask) = ask.filter(is_stalled) else {
                return Err(OwnerError::Conflict(format!(
                    "ask {id} is not stalled: one that still waits needs a yes or a no"
                )));
            };
            ask.used = true;
            self.store.update_ask(&ask)?;
            Ok(format!("Dismissed: {}", excerpt(&ask.entry.label)))
        })
    }
}

fn news_of_answer(ask: &Ask, answer: &Answer) -> String {
    let id = ask.entry.id;
    let call = excerpt(&ask.entry.label);
    let news = if answer.is_yes() {
        format!(
            "The owner said yes to ask {id}, `{call}`. If you have not yet, make the very same call again, \
             and it will run."
        )
    } else {
        format!("The owner said no to ask {id}, `{call}`. Do not do it.")
    };
    match &answer.note {
        Some(note) => format!("{news} The owner's note: {note}"),
        None => news,
    }
}

/// Reads the reply to an item that has no steps.
fn is_yes(reply: &Reply) -> Result<bool, OwnerError> {
    match reply {
        Reply::Yes => Ok(true),
        Reply::No => Ok(false),
        Reply::YesTo(_) => Err(OwnerError::Invalid(
            "only a plan has steps to choose from".into(),
        )),
    }
}

/// The agent may already have acted on the earlier answer, so it cannot be changed.
fn check_same_answer(
    id: EntryId,
    earlier: &Answer,
    yes_to: &BTreeSet<usize>,
) -> Result<(), OwnerError> {
    if earlier.yes_to == *yes_to {
        return Ok(());
    }
    let word = if earlier.is_yes() { "yes" } else { "no" };
    Err(OwnerError::Conflict(format!(
        "ask {id} was already answered {word}, and an answer is final"
    )))
}

fn check_answerable(ask: &Ask, yes_to: &BTreeSet<usize>) -> Result<(), OwnerError> {
    let id = ask.entry.id;
    if !ask.can_be_answered() {
        return Err(OwnerError::Conflict(format!(
            "ask {id} is {} and can no longer be answered",
            ask.state
        )));
    }
    // A yes must not reach a step that the rules block.
    let asked = ask.asked_steps();
    if !yes_to.is_subset(&asked) {
        let numbers = join(asked.iter().map(|index| index + 1), ", ");
        return Err(OwnerError::Invalid(format!(
            "the steps of ask {id} that wait for a yes are {numbers}"
        )));
    }
    Ok(())
}

fn describe_answer(ask: &Ask) -> String {
    let yeses = match &ask.answer {
        Some((_, answer)) => answer.yes_to.len(),
        None => 0,
    };
    let asked = ask.asked_steps().len();
    let mut answer = if yeses == 0 {
        "No".into()
    } else if yeses >= asked {
        "Yes".into()
    } else {
        format!("Yes to {yeses} of {asked} steps")
    };
    if ask.state == AskState::Expired {
        answer.push_str(", for when the agent tries again");
    }
    format!("{answer}: {}", excerpt(&ask.entry.label))
}
