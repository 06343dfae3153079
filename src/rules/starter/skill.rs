//! The text that tells an agent how to work under the file with this program.

use crate::base::Keyword;
use crate::rules::policy::{Choice, Choices, Setting, Settings};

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

fn section(title: &str, choices: &Choices, belongs: fn(Setting) -> bool) -> String {
    let settings = Settings::default().with_choices(choices);
    let chosen = |setting: Setting| {
        choices
            .get(setting)
            .is_some_and(|choice| choice != Choice::Unset)
    };
    let stated = Setting::ALL
        .iter()
        .filter(|setting| belongs(**setting) && (setting.is_core() || chosen(**setting)));
    let lines: String = stated
        .map(|&setting| {
            format!(
                "- {} (`{setting}`): {}\n",
                setting.meaning(),
                settings.get(setting)
            )
        })
        .collect();
    format!("## {title}\n\n{lines}")
}
