//! The text that tells an agent how to work under the file with this program.

use crate::base::Keyword;
use crate::rules::policy::{Choice, Choices, Setting, Settings};

/// The whole skill text, ending in the settings that apply.
pub fn skill(choices: &Choices) -> String {
    [
        include_str!("../../../starters/SKILL.md"),
        &rules_section(choices),
        &evaluation_section(choices),
    ]
    .join("\n")
}

pub fn rules_section(choices: &Choices) -> String {
    section("Your rules", choices, |setting| {
        setting.group() != "evaluation"
    })
}

pub fn evaluation_section(choices: &Choices) -> String {
    section("Your evaluation", choices, |setting| {
        setting.group() == "evaluation"
    })
}

/// Lists the settings that belong in a section: the core ones, and any other that was chosen.
fn section(title: &str, choices: &Choices, belongs: fn(Setting) -> bool) -> String {
    let settings = Settings::default().with_choices(choices);
    let mut text = format!("## {title}\n\n");
    for &setting in Setting::ALL {
        let is_chosen = choices
            .get(setting)
            .is_some_and(|choice| choice != Choice::Unset);
        if belongs(setting) && (setting.is_core() || is_chosen) {
            let meaning = setting.meaning();
            let value = settings.get(setting);
            text.push_str(&format!("- {meaning} (`{setting}`): {value}\n"));
        }
    }
    text
}
