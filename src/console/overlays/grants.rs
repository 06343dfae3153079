//! The overlays that give a grant. None gives one without first showing what it covers.

use std::num::NonZeroU32;

use chrono::TimeDelta;

use super::{Field, Form, FormError, Values};
use crate::base::last_part;
use crate::console::intent::Intent;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, Row};
use crate::records::{Entry, Extent, Grant, Term, Time};
use crate::services::owner::{ItemId, Reply};

// The choices of the `for` field.
const THIS_TASK: &str = "this task";
const SOME_MINUTES: &str = "some minutes";
const UNTIL_REVOKED: &str = "until revoked";

/// Says what a grant answers, where and for how long, and what it never answers.
pub fn reach(grant: &Grant, now: Time) -> Doc {
    let project = last_part(&grant.project);
    Doc::from_iter([
        Row::field("Yes to").put(ThemeRole::Warning, grant),
        Row::field("Holds").text(format!("in {project}, {}", grant.lasts(now))),
        Row::field("Never").dim("for other tags, a block, an unsure step or a crossed limit"),
    ])
}

/// The form that answers an ask with a yes and gives a grant for calls like it.
/// `candidates` are the grants that would answer the ask, the narrowest first.
pub fn form(entry: &Entry, candidates: Vec<Grant>) -> Form {
    let ask_id = entry.id;
    let task = entry.task.clone();
    let fields = fields(entry, &candidates);
    Form::new(
        "Grant",
        "grant, and answer yes",
        fields,
        move |values, model| {
            let term = read_term(values, task.as_deref(), model.now)?;
            let chosen = candidates
                .iter()
                .find(|grant| extent_name(grant) == values.get("reach"))
                .ok_or("Choose a reach.")?;
            let grant = Grant {
                term,
                ..chosen.clone()
            };
            let preview = reach(&grant, model.now);
            let answer = Intent::Answer(ItemId::Ask(ask_id), Reply::Yes, None);
            Ok((preview, answer.then(Intent::Grant(Box::new(grant)))))
        },
    )
}

fn fields(entry: &Entry, candidates: &[Grant]) -> Vec<Field> {
    // Without a task, a grant for "this task" would never end.
    let terms: &[&str] = if entry.task.is_some() {
        &[THIS_TASK, SOME_MINUTES, UNTIL_REVOKED]
    } else {
        &[SOME_MINUTES, UNTIL_REVOKED]
    };
    vec![
        Field::one_of(
            "reach",
            candidates.iter().map(extent_name),
            "",
            "← and → make it narrower or wider.",
        ),
        Field::one_of(
            "for",
            terms,
            "",
            "You can revoke it in the Queue at any time.",
        ),
        Field::text("minutes", 60, "For `some minutes`."),
        Field::text("uses", "", "At most so many times. Empty is any number."),
    ]
}

fn extent_name(grant: &Grant) -> &'static str {
    match grant.extent {
        Extent::Command { .. } => "this command",
        Extent::Program { .. } => "this program, in these paths",
        Extent::Category => "this category",
    }
}

fn read_term(values: &Values<'_>, task: Option<&str>, now: Time) -> Result<Term, FormError> {
    let mut term = Term {
        task: None,
        until: None,
        uses_left: None,
    };
    match values.get("for") {
        THIS_TASK => term.task = task.map(str::to_owned),
        SOME_MINUTES => {
            let minutes = values
                .read("minutes", str::parse::<u16>)?
                .ok_or("Say how many minutes.")?;
            term.until = Some(now + TimeDelta::minutes(minutes.into()));
        }
        _ => {}
    }
    if let Some(uses) = values.read("uses", str::parse::<NonZeroU32>)? {
        term.uses_left = Some(uses.get());
    }
    Ok(term)
}
