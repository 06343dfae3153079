//! The verdict of each category, and which layer gives it.

use super::{Choice, Picker, links};
use crate::base::{Keyword, count, join};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Analysis, Model};
use crate::console::theme::Ink;
use crate::console::widgets::{Row, show};
use crate::rules::policy::{Category, Judgement, Verdict};

/// The draft's own reasons name no file.
pub fn row((category, judgement): &(Category, Judgement)) -> Row {
    let source = match judgement.deciding().next() {
        Some(reason) => reason.file.clone().unwrap_or_else(|| reason.source()),
        None => String::new(),
    };
    let source = if source.is_empty() { "errors" } else { &source };
    Row::of(Ink::Category, category)
        .pad(20)
        .join(show::verdict(judgement.verdict))
        .pad(28)
        .hang()
        .dim(source)
}

pub fn by_verdict(analysis: &Analysis) -> Vec<Row> {
    let row = |&verdict: &Verdict| {
        let categories = analysis
            .verdicts
            .iter()
            .filter(|(_, judgement)| judgement.verdict == verdict);
        let names = join(categories.map(|(category, _)| category), ", ");
        (!names.is_empty()).then(|| show::verdict(verdict).pad(9).hang().text(names))
    };
    Verdict::ALL.iter().filter_map(row).collect()
}

pub fn picker(model: &Model) -> Picker {
    let choice = |verdict: &(Category, Judgement)| {
        let lead = verdict.1.deciding().find_map(|reason| {
            links::cite(
                model,
                &reason.file,
                reason.line?,
                model.open.found.file.folder(),
            )
        });
        Choice::new(row(verdict), lead.unwrap_or(Intent::Run(Command::Settings)))
            .with(show::reasons(&verdict.1.reasons, &verdict.1.limits))
    };
    let layers = count(model.open.others.layers().len() + 1, "layer");
    Picker::new(
        format!("In force with this draft · {layers}"),
        model.open.analysis.verdicts.iter().map(choice),
    )
}
