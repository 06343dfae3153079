//! The small forms that the Queue and Activity share.

use super::{Field, Form};
use crate::base::excerpt;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::widgets::Doc;
use crate::records::TaskKey;

pub fn note_form(task: TaskKey, name: &str) -> Form {
    let title = format!("A note to {} · {}", excerpt(&task.agent), excerpt(name));
    let field = Field::text("note", "", "The agent reads this with its next call.");
    Form::new(title, "send", vec![field], move |values, _| {
        let text = values.given("note").ok_or("Write a note.")?;
        Ok((Doc::default(), Intent::Tell(task.clone(), text)))
    })
}

pub fn search_form(current: &str, hint: &str, apply: fn(String) -> Intent) -> Form {
    let field = Field::text("words", current, hint);
    Form::new("Search", "apply", vec![field], move |values, _| {
        let search = values.given("words").unwrap_or_default();
        Ok((Doc::default(), apply(search)))
    })
}

pub fn toggle_all(model: &Model) -> Intent {
    if model.are_all_paused {
        Intent::Resume(None)
    } else {
        Intent::Pause(None)
    }
}
