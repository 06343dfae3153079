//! Answering what waits in the queue.

use std::collections::BTreeSet;

use chrono::Utc;

use super::{Change, Item, ItemId, Owner, OwnerError, Stamp, stamped};
use crate::base::{excerpt, join};
use crate::platform::project::{LayerFile, RulesFile, today};
use crate::platform::store::Durability;
use crate::records::{Answer, Ask, AskState, EntryId, Rating};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reply {
    Yes,
    /// To these steps of a plan, by index, and no to the rest.
    YesTo(BTreeSet<usize>),
    No,
}

impl Owner {
    /// Returns what it did, in words.
    pub fn answer(
        &self,
        id: &ItemId,
        reply: &Reply,
        note: Option<String>,
        here: Option<&RulesFile>,
    ) -> Result<String, OwnerError> {
        match (id, reply) {
            (ItemId::Ask(id), _) => return self.answer_ask(*id, reply, note).map(|ask| said(&ask)),
            (ItemId::Decision(id), Reply::Yes) => return self.rule(id, Rating::Incorrect, note),
            (ItemId::Decision(id), Reply::No) => return self.rule(id, Rating::Correct, note),
            _ => {}
        }
        match (
            self.reviews(&self.files(here)?)?
                .into_iter()
                .find(|item| item.id() == *id),
            reply,
        ) {
            (_, Reply::YesTo(_)) => Err(OwnerError::Invalid(
                "only a plan has steps to choose from".into(),
            )),
            (Some(Item::Change(Change { found, .. })), Reply::Yes) => {
                let snapshot = self.accept(&found.file, found.disk.as_ref())?;
                Ok(format!("Accepted as snapshot {}", snapshot.number))
            }
            (Some(Item::Change(Change { found, .. })), Reply::No) => self.revert(&found),
            (
                Some(Item::Stale(LayerFile {
                    file,
                    disk: Some(disk),
                    ..
                })),
                Reply::Yes,
            ) => {
                self.save(
                    &file,
                    Some(&disk),
                    &stamped(
                        &disk,
                        Stamp {
                            version: None,
                            reviewed: Some(today()),
                        },
                    ),
                )?;
                Ok(format!("Marked as reviewed on {}", today()))
            }
            (Some(_), _) => Err(OwnerError::Refused(
                "a stale file waits until it is reviewed: answer yes once you have read it".into(),
            )),
            (None, _) => Err(OwnerError::NotFound(format!(
                "`{id}` no longer waits: it was answered, or the file changed again"
            ))),
        }
    }

    /// Giving the same answer again changes nothing. Another one is refused.
    pub fn answer_ask(
        &self,
        id: EntryId,
        reply: &Reply,
        note: Option<String>,
    ) -> Result<Ask, OwnerError> {
        self.store.write(Durability::Full, || {
            let now = Utc::now();
            self.store.expire_asks(now)?;
            let Some(mut ask) = self.store.ask(id)? else {
                return Err(OwnerError::NotFound(format!(
                    "there is no ask with the id {id}: `alignment queue` lists them"
                )));
            };
            let asked = ask.asked_steps();
            let yes_to = match reply {
                Reply::Yes => asked.clone(),
                Reply::YesTo(steps) => steps.clone(),
                Reply::No => BTreeSet::new(),
            };
            match &ask.answer {
                Some((_, earlier)) if earlier.yes_to == yes_to => return Ok(ask),
                Some((_, earlier)) => {
                    let word = if earlier.is_yes() { "yes" } else { "no" };
                    return Err(OwnerError::Conflict(format!(
                        "ask {id} was already answered {word}, and an answer is final"
                    )));
                }
                None if !ask.can_be_answered(now) => {
                    return Err(OwnerError::Conflict(format!(
                        "ask {id} is {} and can no longer be answered",
                        ask.state
                    )));
                }
                None if !yes_to.is_subset(&asked) => {
                    return Err(OwnerError::Invalid(format!(
                        "the steps of ask {id} that wait for a yes are {}",
                        join(asked.iter().map(|step| step + 1), ", ")
                    )));
                }
                None => {}
            }
            let answer = Answer {
                yes_to,
                note: note.filter(|note| !note.trim().is_empty()),
            };
            if ask.state == AskState::Open {
                ask.state = AskState::Answered;
                ask.entry.take_refusals(&answer);
            }
            ask.answer = Some((now, answer));
            self.store.update_ask(&ask)?;
            Ok(ask)
        })
    }
}

fn said(ask: &Ask) -> String {
    let yeses = ask
        .answer
        .as_ref()
        .map_or(0, |(_, answer)| answer.yes_to.len());
    let word = match (yeses, ask.asked_steps().len()) {
        (0, _) => "No".into(),
        (yeses, asked) if yeses >= asked => "Yes".into(),
        (yeses, asked) => format!("Yes to {yeses} of {asked} steps"),
    };
    let late = if ask.state == AskState::Expired {
        ", for when the agent tries again"
    } else {
        ""
    };
    format!("{word}{late}: {}", excerpt(&ask.entry.label))
}
