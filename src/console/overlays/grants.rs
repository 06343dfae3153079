//! Giving a grant, with its reach shown first.

use chrono::TimeDelta;

use super::{Dialog, Field, Form};
use crate::base::last_part;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::theme::Ink;
use crate::console::widgets::{Doc, Row};
use crate::records::{Entry, Extent, Grant, Term, Time};
use crate::services::owner::{ItemId, Reply};

const TERMS: [&str; 3] = ["this task", "some minutes", "until revoked"];

fn name(grant: &Grant) -> &'static str {
    match grant.extent {
        Extent::Command { .. } => "this command",
        Extent::Program { .. } => "this program, in these paths",
        Extent::Category => "this category",
    }
}

pub fn reach(grant: &Grant, now: Time) -> Vec<Row> {
    vec![
        Row::field("Yes to").put(Ink::Warning, grant),
        Row::field("Holds").text(format!(
            "in {}, {}",
            last_part(&grant.project),
            grant.lasts(now)
        )),
        Row::field("Never").dim("for other tags, a block, an unsure step or a crossed limit"),
    ]
}

/// `grants` are those that would answer the ask, the narrowest first.
pub fn form(entry: &Entry, grants: Vec<Grant>) -> Form {
    let (id, task) = (entry.id, entry.task.clone());
    let fields = vec![
        Field::one_of(
            "reach",
            grants.iter().map(name),
            "",
            "← and → make it narrower or wider.",
        ),
        Field::one_of(
            "for",
            TERMS.into_iter().skip(usize::from(task.is_none())),
            "",
            "You can revoke it in the Queue at any time.",
        ),
        Field::text("minutes", 60, "For `some minutes`."),
        Field::text("uses", "", "At most so many times. Empty is any number."),
    ];
    Form::new(
        "Grant",
        "grant, and answer yes",
        fields,
        move |values, model| {
            let [for_task, for_minutes, _] = TERMS.map(|term| values.get("for") == term);
            let minutes = || {
                values
                    .read("minutes", str::parse::<u16>)?
                    .ok_or_else(|| "Say how many minutes.".to_owned())
            };
            let term = Term {
                task: task.clone().filter(|_| for_task),
                until: for_minutes
                    .then(minutes)
                    .transpose()?
                    .map(|minutes| model.now + TimeDelta::minutes(minutes.into())),
                uses_left: values
                    .read("uses", str::parse::<std::num::NonZeroU32>)?
                    .map(Into::into),
            };
            let grant = Grant {
                term,
                ..grants
                    .iter()
                    .find(|grant| name(grant) == values.get("reach"))
                    .ok_or("Choose a reach.")?
                    .clone()
            };
            let doc = reach(&grant, model.now).into_iter().collect();
            Ok((
                doc,
                Intent::Answer(ItemId::Ask(id), Reply::Yes, None).then(Intent::Grant(grant.into())),
            ))
        },
    )
}

pub fn usual(model: &Model) -> Dialog {
    let grants = Grant::usual(&model.open.project);
    let mut doc = Doc::of(
        Ink::Text,
        "These two spare you most of a coding agent's asks. You can revoke them in the Queue.",
    );
    doc.gap();
    doc.extend(
        grants
            .iter()
            .map(|grant| Row::field("Yes to").put(Ink::Warning, grant)),
    );
    let give = grants.into_iter().fold(Intent::Nothing, |all, grant| {
        all.then(Intent::Grant(grant.into()))
    });
    Dialog::new("Give the usual grants?", doc)
        .with(Command::Yes, "give both", give)
        .with(Command::No, "not now", Intent::Nothing)
}
