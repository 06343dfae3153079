//! House rules that the owner does not have to type: from an ask, from the ledger, and from the hosts' transcripts.
//! Each only lands in the draft, and then goes through the review.

use std::sync::Arc;

use super::App;
use super::jobs::{Done, Job, Task};
use crate::base::{Keyword, count, join, on_one_line, thousands};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::overlays::{Choice, Dialog, Picker};
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, Edit, Row, show};
use crate::hosts::{Host, Selection, Transcript};
use crate::platform::project::today;
use crate::rules::assist::{Offer, offers};
use crate::rules::house::{Suggestion, appended, suggestions};
use crate::rules::policy::Action;
use crate::rules::{Part, Sources};
use crate::services::history::{Findings, Hindsight};
use crate::tagger::tag_example;

const MAX_LISTED_CALLS: usize = 200;

impl App {
    /// Puts rules at the end of the draft's house rules, with the cursor on the first value in them.
    pub(super) fn add_house_rules(&mut self, toml: &str) {
        let sources = self.model.open.draft.sources();
        let house = appended(&sources.house, toml);
        self.change_draft(|draft| {
            draft.load(&sources.with(Part::House, house));
            draft.show(Part::House);
            let start = draft.buffer().text().len().saturating_sub(toml.len());
            draft.edit(&Edit::move_to(
                start + toml.find('"').map_or(0, |quote| quote + 1),
            ));
        });
        self.show(crate::console::panes::Pane::Edit);
    }

    pub(super) fn ask_for_offers(&mut self, action: Action) {
        self.jobs.offers_for = Some(action);
        self.jobs.want(Job::Offers);
    }

    pub(super) fn offers_task(&self) -> Option<Task> {
        let action = self.jobs.offers_for.clone()?;
        let open = &self.model.open;
        let project = open.project.clone();
        let sources = open.draft.plain();
        let edition = open.edition;
        Some(Box::new(move |owner| {
            let history = owner.history(&project)?;
            Ok(Done::Offers(
                edition,
                offers(&action, &sources, &history, today(), tag_example),
            ))
        }))
    }

    pub(super) fn offer_picker(&self, offers: Vec<Offer>) -> Intent {
        let choices = offers.into_iter().map(|offer| self.offer_choice(offer));
        Picker::new("Make it a rule", choices)
            .open_or_choose("No rule settles this: it is unsure, or it crosses a limit.")
    }

    fn offer_choice(&self, offer: Offer) -> Choice {
        let flips = format!("flips {} ", count(offer.replay.flipped, "call"));
        let row = Row::of(offer.verdict, &offer.title).tail(Row::of(ThemeRole::Dim, flips));
        let mut details = show::changes(&offer.comparison, |_| Vec::new());
        for past in offer.replay.flips.iter().take(5) {
            let label = on_one_line(&past.flip.what, 200);
            details.push(
                Row::of(ThemeRole::Dim, format!("{:>5}× ", past.times))
                    .hang()
                    .text(label),
            );
        }
        let draft = &self.model.open.draft;
        let sources = Sources {
            rules: draft.in_file_form(Part::Rules, &offer.sources.rules),
            house: draft.in_file_form(Part::House, &offer.sources.house),
            ..offer.sources
        };
        let mut intent = Intent::Load(sources);
        if let Some(case) = offer.case {
            intent = intent.then(Intent::AddCases(vec![case]));
        }
        Choice::new(row, intent.then(Intent::Run(Command::Save))).with(details)
    }

    pub(super) fn suggestions_task(&self) -> Task {
        let project = self.model.open.project.clone();
        let version = Arc::clone(&self.model.open.analysis.parsed);
        Box::new(move |owner| {
            Ok(Done::Suggestions(suggestions(
                &owner.history(&project)?,
                &version,
            )))
        })
    }

    pub(super) fn suggestion_picker(&self, suggestions: &[Suggestion]) -> Intent {
        if suggestions.is_empty() {
            return Intent::say(
                "Nothing to suggest yet: no kind of call was asked three times and always got the same answer.",
            );
        }
        Intent::open(Picker::new(
            "Rules that would have saved you asks",
            self.suggestion_choices(suggestions),
        ))
    }

    fn suggestion_choices(&self, suggestions: &[Suggestion]) -> Vec<Choice> {
        let mut choices = Vec::new();
        if suggestions.len() > 1 {
            choices.push(self.adding(
                format!("Add all {} suggestions", suggestions.len()),
                suggestions,
            ));
        }
        for suggestion in suggestions {
            choices.push(self.adding(
                format!("Add {}", suggestion.rule),
                std::slice::from_ref(suggestion),
            ));
        }
        choices
    }

    fn adding(&self, title: String, suggestions: &[Suggestion]) -> Choice {
        let saves = suggestions.iter().map(|suggestion| suggestion.saves).sum();
        let row = Row::of(ThemeRole::Accent, title).tail(Row::of(
            ThemeRole::Dim,
            format!("saves {} ", count(saves, "ask")),
        ));
        let mut details = Vec::new();
        for suggestion in suggestions {
            let example = on_one_line(&suggestion.example, 200);
            details.push(
                Row::of(suggestion.verdict, &suggestion.rule).dim(format!("  such as {example}")),
            );
        }
        let toml = join(suggestions.iter().map(|suggestion| &suggestion.toml), "\n");
        let message = format!(
            "The draft has it now. {} reviews and saves it.",
            self.model.key(Command::Save)
        );
        Choice::new(row, Intent::AddHouseRules(toml).then(Intent::say(message))).with(details)
    }

    /// Asks before any transcript is opened. None if no host has any.
    pub(super) fn offer_to_read_transcripts(&self) -> Option<Dialog> {
        let transcripts = Transcript::of_project(Host::ALL, &self.trees().all_roots());
        let mut hosts: Vec<&str> = transcripts
            .iter()
            .map(|transcript| transcript.host.title())
            .collect();
        hosts.dedup();
        if hosts.is_empty() || self.model.demo.is_some() {
            return None;
        }
        let mut doc = Doc::of(
            ThemeRole::Text,
            format!(
                "See what these rules would have asked and blocked in this project's past sessions with {}.",
                join(hosts, " and ")
            ),
        );
        doc.gap();
        doc.line(ThemeRole::Dim, "This reads their transcripts on this machine. Secrets are masked, and nothing is run, kept or sent.");
        let later = format!("{} does it later.", self.model.key(Command::Hindsight));
        let dialog = Dialog::new("Try the draft on what your agents already did?", doc);
        Some(
            dialog
                .with(Command::Yes, "read them", Intent::ReadTranscripts)
                .with(Command::No, "not now", Intent::say(later)),
        )
    }

    pub(super) fn hindsight_task(&self) -> Task {
        let open = &self.model.open;
        let tree = self.trees();
        let version = Arc::clone(&open.analysis.parsed);
        let others = open.others.clone();
        Box::new(move |owner| {
            let selection = Selection {
                trees: tree.all_roots(),
                since: None,
            };
            let mut hindsight = Hindsight::new(owner, tree, version, &others);
            for transcript in Transcript::of_project(Host::ALL, &selection.trees) {
                transcript.judge(&selection, &mut hindsight, &mut |_| {})?;
            }
            Ok(Done::Hindsight(hindsight.finish()?.into()))
        })
    }

    pub(super) fn hindsight_picker(&self, findings: &Findings) -> Intent {
        let interruptions = findings.interruptions();
        if findings.calls == 0 {
            return Intent::say("The transcripts hold no call from this project.");
        }
        if interruptions.is_empty() {
            return Intent::say(format!("{}.", findings.headline()));
        }
        let mut choices = self.suggestion_choices(&findings.suggestions);
        for (entry, times) in interruptions.into_iter().take(MAX_LISTED_CALLS) {
            let row = show::verdict(entry.verdict)
                .pad(9)
                .text(on_one_line(&entry.label, 200));
            let tail = Row::of(ThemeRole::Dim, format!("{}× ", thousands(times)));
            let details = [
                Row::of(ThemeRole::Text, &entry.label),
                Row::of(ThemeRole::Dim, &entry.agent),
            ];
            choices.push(Choice::new(row.tail(tail), Intent::Nothing).with(details));
        }
        let title = findings.headline().replace("these rules", "the draft");
        let skipped = match findings.skipped {
            0 => Intent::say(""),
            lines => Intent::say(format!(
                "Skipped {} that could not be read.",
                count(lines, "line")
            )),
        };
        Intent::open(Picker::new(title, choices)).then(skipped)
    }
}
