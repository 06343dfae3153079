//! Settings, as a catalogue and as text for an agent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::table::setting_schema;
use super::{Call, Run, ToolError};
use crate::base::{Keyword, join, keywords};
use crate::rules::policy::{Choice, Choices, Preset, Range, Setting, Settings, write_settings};
use crate::rules::starter::{evaluation_section, rules_section, skill};

/// Every setting and preset, with what it means.
pub fn catalogue() -> Value {
    let settings: Value = Setting::ALL.iter().copied().map(describe_setting).collect();
    let presets: Value = Preset::ALL.iter().copied().map(describe_preset).collect();
    json!({ "settings": settings, "presets": presets })
}

fn describe_setting(setting: Setting) -> Value {
    json!({
        "key": setting,
        "group": setting.group(),
        "core": setting.is_core(),
        "meaning": setting.meaning(),
        "default": Settings::default().get(setting),
        "takes": setting_schema(setting, Range::Stored),
    })
}

fn describe_preset(preset: Preset) -> Value {
    json!({ "name": preset, "meaning": preset.meaning(), "settings": preset.choices() })
}

keywords! {
    enum TextFormat as "format" {
        Section = "section",
        Skill = "skill",
    }
}

/// Turn a preset and settings into text for an agent's instructions, and into a settings.toml. It stores nothing:
/// settings that you draft count only after the owner agrees to them.
#[derive(Deserialize, JsonSchema)]
pub struct BuildSettings {
    /// Applied first. Default core.
    preset: Option<Preset>,
    /// `section` for the two sections alone, `skill` for the whole skill text. Default section.
    format: Option<TextFormat>,
}

#[derive(Serialize, JsonSchema)]
pub struct Built {
    preset: Preset,
    /// The core settings, and the others that were chosen.
    settings: Choices,
    /// "Your rules" and "Your evaluation".
    sections: [String; 2],
    /// In the format that was asked for.
    text: String,
    /// For `.alignment/settings.toml`.
    toml: String,
    /// The path of the whole skill text on a running server.
    skill_url: String,
    install: String,
}

impl Run for BuildSettings {
    const NAME: &'static str = "build_settings";
    const TITLE: &'static str = "Write settings into the skill text";
    const SETTINGS: &'static [Setting] = Setting::ALL;
    const RANGE: Range = Range::Stored;
    type Output = Built;

    fn run(self, call: &Call<'_>) -> Result<Built, ToolError> {
        let preset = self.preset.unwrap_or(Preset::Core);
        let core: Choices = Settings::default()
            .choices()
            .iter()
            .filter(|(setting, _)| setting.is_core())
            .collect();
        let chosen = core.then(&preset.choices()).then(&call.choices);
        let settings: Choices = chosen
            .iter()
            .filter(|(_, choice)| *choice != Choice::Unset)
            .collect();
        let sections = [rules_section(&settings), evaluation_section(&settings)];
        let query = join(
            settings
                .iter()
                .map(|(setting, choice)| format!("{setting}={choice}")),
            "&",
        );
        Ok(Built {
            preset,
            text: if self.format == Some(TextFormat::Skill) {
                skill(&settings)
            } else {
                sections.join("\n")
            },
            toml: write_settings("", &settings).map_err(ToolError::bad)?,
            skill_url: format!("/skill.md?{query}"),
            install: format!(
                "alignment skill --set {} > SKILL.md",
                shell_words::quote(&query.replace('&', ","))
            ),
            sections,
            settings,
        })
    }
}
