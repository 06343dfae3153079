//! What the three hosts' payloads have in common.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::tagger::Call;

#[derive(Debug, Deserialize)]
#[serde(expecting = "a hook payload, as an object")]
pub struct Payload {
    pub hook_event_name: String,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub agent_type: Option<String>,
    #[serde(default)]
    pub tool_name: String,
    #[serde(default)]
    pub tool_input: Value,
    #[serde(default, alias = "mcp_context")]
    pub mcp_server: Value,
}

impl Payload {
    pub fn optional(&self, key: &str) -> Option<String> {
        self.tool_input.get(key)?.as_str().map(Into::into)
    }

    pub fn text(&self, key: &str) -> Result<String, String> {
        self.optional(key).ok_or_else(|| format!("the {} call has no text in `tool_input.{key}`", self.tool_name))
    }

    pub fn shell(&self, background_flag: &str) -> Result<Call, String> {
        Ok(Call::Shell {
            command: self.text("command")?,
            in_background: self.tool_input.get(background_flag) == Some(&true.into()),
            folder: self.optional("dir_path"),
        })
    }

    /// A search of a folder, or of the files in it that a glob names.
    pub fn search(&self, folder: &str, glob: &str) -> Call {
        let folder = self.optional(folder).unwrap_or_else(|| ".".into());
        let files = self.optional(glob).map(|glob| format!("{folder}/{}", glob.trim_start_matches("**/")));
        Call::Read([folder].into_iter().chain(files).collect())
    }

    pub fn write(&self, path: &str) -> Result<Call, String> {
        Ok(Call::Write { path: self.text(path)?, replaces: true, shown: self.optional("content").unwrap_or_default() })
    }

    pub fn edit(&self, path: &str) -> Result<Call, String> {
        let signed = |sign: &'static str, key| {
            self.optional(key).map(|text| format!("{sign} {}", text.replace('\n', &format!("\n{sign} "))))
        };
        let shown = match (signed("-", "old_string"), signed("+", "new_string")) {
            (Some(old), Some(new)) => format!("{old}\n{new}"),
            _ => format!("{:#}", self.tool_input),
        };
        Ok(Call::Write { path: self.text(path)?, replaces: false, shown })
    }

    /// For a tool that the host's own list lacks: `mcp__server__tool`, or one that nothing is known about.
    pub fn other(&self) -> Result<Call, String> {
        let arguments = self.tool_input.clone();
        match self.tool_name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
            Some((server, tool)) => Ok(Call::Mcp { server: server.into(), tool: tool.into(), arguments }),
            None if self.tool_name.is_empty() => Err("the payload has no `tool_name`".into()),
            None => Ok(Call::Unknown { tool: self.tool_name.clone(), arguments }),
        }
    }
}
