//! Random files, settings and steps, from few enough words that they often meet.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::base::Keyword;
use crate::rules::Sources;
use crate::rules::policy::{Category, Permission, Response, Step};

const AMOUNTS: &[&str] = &["0", "0.3", "20", "50", "200"];
const SCOPES: [(&str, &[&str]); 3] = [
    ("tools", &["shell", "http"]),
    ("domains", &["example.org", "a.example.org", "example.net"]),
    ("data", &["orders", "mail"]),
];

/// The lines under each heading, without their bullets.
#[derive(Debug, Clone)]
pub struct File {
    pub sections: [(&'static str, Vec<String>); 5],
    pub settings: String,
}

impl File {
    pub fn text(&self) -> String {
        let mut text =
            "owner: o\nversion: 1\nreviewed: 2026-01-01\n## Values\n1. care\n".to_owned();
        for (heading, lines) in &self.sections {
            text += &format!("## {heading}\n");
            for line in lines {
                text += &format!("- {line}\n");
            }
        }
        text
    }

    pub fn sources(&self) -> Sources {
        Sources {
            settings: self.settings.clone(),
            ..Sources::of_rules(self.text())
        }
    }
}

fn escalation() -> impl Strategy<Value = String> {
    let over = (select(Category::ALL), select(AMOUNTS))
        .prop_map(|(category, amount)| format!("{category} over {amount}"));
    let word = select(
        Category::names()
            .chain(["any limit", "outside scope", "unsure"])
            .collect::<Vec<_>>(),
    );
    (
        prop_oneof![over, word.prop_map(String::from)],
        select(Response::ALL),
    )
        .prop_map(|(trigger, response)| format!("{trigger}: {response}"))
}

fn scope(
    (kind, items): (&'static str, &'static [&'static str]),
) -> impl Strategy<Value = Option<String>> {
    let listed = subsequence(items, 1..=items.len()).prop_map(|items| items.join(", "));
    option::of(prop_oneof![3 => listed, 1 => select(&["any", "none"][..]).prop_map(String::from)])
        .prop_map(move |list| Some(format!("{kind}: {}", list?)))
}

fn verdict_word() -> impl Strategy<Value = &'static str> {
    select(&["allow", "ask", "block"][..])
}

fn settings() -> impl Strategy<Value = String> {
    let verdicts = [verdict_word(), verdict_word(), verdict_word()];
    let basis = select(&["per_step", "per_plan"][..]);
    (select(AMOUNTS), verdicts, select(&[10, 30][..]), basis).prop_map(
        |(over, [default, untagged, outside], long, basis)| {
            format!(
                "approval_over = {over}\ndefault_verdict = '{default}'\nuntagged_steps = '{untagged}'\n\
             scope_outside = '{outside}'\nlong_minutes = {long}\namount_basis = '{basis}'\n"
            )
        },
    )
}

pub fn file() -> impl Strategy<Value = File> {
    let permission = prop_oneof![2 => Just(Permission::May), 1 => select(Permission::ALL)];
    let permissions = vec(option::weighted(0.85, permission), Category::ALL.len());
    let limits = [
        "never leak [send, access_private_data]",
        "never spend over 60 in one day [spend]",
    ];
    (
        permissions,
        vec(escalation(), 0..5),
        SCOPES.map(scope),
        subsequence(limits.to_vec(), 0..=2),
        settings(),
    )
        .prop_map(|(permissions, escalations, scopes, limits, settings)| {
            let mut permission_lines = Vec::new();
            for (category, permission) in Category::ALL.iter().zip(permissions) {
                if let Some(permission) = permission {
                    permission_lines.push(format!("{category}: {permission}"));
                }
            }
            let sections = [
                ("Limits", limits.into_iter().map(Into::into).collect()),
                ("Permissions", permission_lines),
                ("Escalation", escalations),
                ("Scope", scopes.into_iter().flatten().collect()),
                ("Checks", vec!["kind [care]: it was kind".into()]),
            ];
            File { sections, settings }
        })
}

/// A file, and the same with some of its parts from another: two unrelated files would differ in everything.
pub fn versions() -> impl Strategy<Value = (File, File)> {
    (file(), file(), 0..6_usize, 0..10_usize).prop_map(|(old, other, part, line)| {
        let mut new = old.clone();
        match part {
            0 => new.settings = other.settings,
            1 if line < new.sections[1].1.len() => {
                new.sections[1].1.remove(line);
            }
            5 => new = other,
            part => new.sections[part.min(3)] = other.sections[part.min(3)].clone(),
        }
        (old, new)
    })
}

/// Up to two of the items, and often none.
fn few(items: &'static [&'static str]) -> impl Strategy<Value = Vec<&'static str>> {
    prop_oneof![Just(vec![]), subsequence(items, 0..=2)]
}

pub fn step() -> impl Strategy<Value = Step> {
    let amounts = &[
        "0", "0.1", "0.3", "0.31", "20", "20.5", "50", "51", "200", "999",
    ][..];
    let domains = &[
        "example.org",
        "a.example.org",
        "b.a.example.org",
        "c.example.org",
        "example.net",
        "other.test",
    ][..];
    let items = [
        few(&["shell", "http", "mail"]),
        few(domains),
        few(&["orders", "mail", "keys"]),
    ];
    let flags = [0.3, 0.1, 0.1].map(proptest::bool::weighted);
    let minutes = option::weighted(0.2, select(&[5, 10, 11, 30, 31][..]));
    (subsequence(Category::ALL, 0..=3), option::of(select(amounts)), minutes, items, flags).prop_map(
        |(categories, amount, minutes, [tools, domains, data], [routine, unsure, crosses_limit])| {
            serde_json::from_value(serde_json::json!({
                "categories": categories, "amount": amount, "minutes": minutes, "tools": tools, "domains": domains,
                "data": data, "routine": routine, "unsure": unsure, "crosses_limit": crosses_limit,
            }))
            .unwrap()
        },
    )
}

/// Text made of the given pieces, with a stray character now and then.
pub fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => select(pieces).prop_map(String::from), 1 => ".{1,2}"];
    vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}
