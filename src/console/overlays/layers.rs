//! The verdict of each category, and the layer that gives it, as the draft's analysis found them.

use super::{Choice, Picker, links};
use crate::base::{Keyword, count, join};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Analysis, Model};
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Row, show};
use crate::rules::policy::{Category, Judgement, Verdict};

/// Shows a category, its verdict, and where that verdict comes from.
pub fn row((category, judgement): &(Category, Judgement)) -> Row {
    Row::of(ThemeRole::Category, category)
        .pad(20)
        .join(show::verdict(judgement.verdict))
        .pad(28)
        .hang()
        .dim(source(judgement))
}

/// Names the file that decides. The draft's own reasons name no file, and give their line or setting.
fn source(judgement: &Judgement) -> String {
    let source = match judgement.deciding().next() {
        Some(reason) => reason.file.clone().unwrap_or_else(|| reason.source()),
        None => String::new(),
    };
    if source.is_empty() {
        "errors".to_owned()
    } else {
        source
    }
}

/// Makes a row for each verdict that some category gets, which lists those categories.
pub fn by_verdict(analysis: &Analysis) -> Vec<Row> {
    let mut rows = Vec::new();
    for &verdict in Verdict::ALL {
        let categories = analysis
            .verdicts
            .iter()
            .filter(|(_, judgement)| judgement.verdict == verdict)
            .map(|(category, _)| category);
        let names = join(categories, ", ");
        if !names.is_empty() {
            rows.push(show::verdict(verdict).pad(9).hang().text(names));
        }
    }
    rows
}

/// Lists every category. Choosing one leads to whatever decides it.
pub fn picker(model: &Model) -> Picker {
    let mut choices = Vec::new();
    for judged_category in &model.open.analysis.verdicts {
        let (_, judgement) = judged_category;
        let choice = Choice::new(row(judged_category), go_to_source(judgement, model));
        choices.push(choice.with(show::reasons(&judgement.reasons, &judgement.limits)));
    }
    let layers = count(model.open.others.layers().len() + 1, "layer");
    Picker::new(format!("In force with this draft · {layers}"), choices)
}

/// Goes to the first deciding line, or to the settings if no line decides.
fn go_to_source(judgement: &Judgement, model: &Model) -> Intent {
    let folder = model.open.layer_file.file.folder();
    for reason in judgement.deciding() {
        if let Some(line) = reason.line
            && let Some(intent) =
                links::go_to_cited_line(model, reason.file.as_deref(), line, folder)
        {
            return intent;
        }
    }
    Intent::Run(Command::Settings)
}
