//! What the hosts' payloads have in common, and the readers for the arguments of their tools.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::Host;
use super::arguments::{self, Arguments};
use crate::rules::policy::wire::{self, JsonError};
use crate::services::tools;
use crate::tagger::{Call, HostAction, ToolPath, file_in};

/// Why a payload cannot be used. The call is then blocked.
#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error("{host} has no event `{event}`")]
    UnknownEvent { host: &'static str, event: String },
    #[error("`cwd` is missing, or is not an absolute path")]
    NoDirectory,
    #[error("the payload has no `tool_name`")]
    NoTool,
    #[error("the {tool} call has no object in `tool_input`")]
    NoArguments { tool: String },
    #[error("the {tool} call has no text in `tool_input.{key}`")]
    NoText { tool: String, key: String },
}

/// The keys of a payload that we read. Hosts send more.
#[derive(Debug, Default, Deserialize)]
#[serde(expecting = "a hook payload, as an object")]
pub struct Payload {
    /// Copilot sends one event to Claude Code's hook without it. An empty name is no event that we know.
    #[serde(default)]
    pub hook_event_name: String,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub agent_type: Option<String>,
    pub tool_use_id: Option<String>,
    pub timestamp: Option<Value>,
    // These only explain a call, so a value of another type must not block it.
    #[serde(default)]
    pub transcript_path: Value,
    #[serde(default)]
    pub prompt: Value,
    #[serde(default)]
    pub tool_response: Value,
    #[serde(default)]
    pub tool_name: String,
    #[serde(skip)]
    pub tool_input: Value,
    /// The text of the arguments. After `read`, it is kept only if `tool_input` could not hold them all.
    #[serde(rename = "tool_input")]
    pub unparsed_input: Option<Box<RawValue>>,
    #[serde(default, alias = "mcp_context")]
    pub mcp_server: Value,
    #[serde(default)]
    pub cursor_version: Value,
}

/// Each tool of a host that acts on files, programs or the network, with every argument that it is known to take.
pub type KnownArguments = &'static [(&'static str, &'static [&'static str])];

impl Payload {
    pub fn read(text: &str) -> Result<Self, PayloadError> {
        let mut payload: Self = wire::from_text(text)?;
        let input = payload.unparsed_input.take();
        payload.with_input(input)
    }

    /// Takes the text of the tool's arguments.
    pub fn with_input(mut self, input: Option<Box<RawValue>>) -> Result<Self, PayloadError> {
        let Some(input) = input else {
            return Ok(self);
        };
        match arguments::parse(input.get())? {
            Arguments::Whole(arguments) => self.tool_input = arguments,
            Arguments::Part(arguments) => {
                self.tool_input = arguments;
                self.unparsed_input = Some(input);
            }
        }
        Ok(self)
    }

    /// Some events give the arguments as a string of JSON. A string that is no object, such as a patch, stays.
    pub fn with_input_unquoted(self) -> Result<Self, PayloadError> {
        match self
            .tool_input
            .as_str()
            .filter(|text| text.starts_with('{'))
        {
            Some(text) => {
                let input = wire::from_text(text)?;
                self.with_input(Some(input))
            }
            None => Ok(self),
        }
    }

    /// What a host would have sent for a call that its transcript records.
    pub fn of_call(tool: &str, input: Value, cwd: Option<PathBuf>) -> Self {
        Self {
            tool_name: tool.into(),
            tool_input: input,
            cwd,
            ..Self::default()
        }
    }

    pub fn call(&self, host: Host) -> Result<Call, PayloadError> {
        let call = (host.profile().decode)(self)?;
        match &self.unparsed_input {
            None => Ok(call),
            Some(input) => Ok(Call::WithUnknownArguments {
                call: Box::new(call),
                arguments: json!({ "all arguments": input.get() }),
            }),
        }
    }

    /// A value of another type is an error: to take it as absent would judge a call that the host does not make.
    pub fn optional(&self, key: &str) -> Result<Option<String>, PayloadError> {
        match self.tool_input.get(key) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.clone())),
            Some(_) => Err(self.lacks_text(key)),
        }
    }

    pub fn text(&self, key: &str) -> Result<String, PayloadError> {
        self.optional(key)?.ok_or_else(|| self.lacks_text(key))
    }

    /// The value of whichever of these keys the call has, where versions of a host name an argument differently.
    pub fn text_of_any(&self, keys: &[&str]) -> Result<String, PayloadError> {
        let mut found = Vec::new();
        for key in keys {
            found.extend(self.optional(key)?);
        }
        found.dedup();
        // With two that differ, we could judge the one that the host ignores.
        match <[String; 1]>::try_from(found) {
            Ok([text]) => Ok(text),
            Err(_) => Err(self.lacks_text(&keys.join("` or `"))),
        }
    }

    fn lacks_text(&self, key: &str) -> PayloadError {
        PayloadError::NoText {
            tool: self.tool_name.clone(),
            key: key.into(),
        }
    }

    pub fn shell(&self, background_flag: &str) -> Result<Call, PayloadError> {
        self.shell_in("dir_path", background_flag)
    }

    pub fn shell_in(&self, folder_key: &str, background_flag: &str) -> Result<Call, PayloadError> {
        Ok(Call::Shell {
            command: self.text("command")?,
            in_background: self.is_on(background_flag),
            folder: self.optional(folder_key)?,
        })
    }

    pub fn powershell(&self, background_flag: &str) -> Result<Call, PayloadError> {
        Ok(Call::PowerShell {
            command: self.text("command")?,
            in_background: self.is_on(background_flag),
        })
    }

    /// Hosts also take "true" and 1, so only a plain no is off.
    fn is_on(&self, flag: &str) -> bool {
        !matches!(
            self.tool_input.get(flag),
            None | Some(Value::Null | Value::Bool(false))
        )
    }

    /// A search of a folder, and of the files in it that a glob names.
    pub fn searched_paths(
        &self,
        folder_key: &str,
        glob_key: &str,
    ) -> Result<Vec<String>, PayloadError> {
        let folder = self.optional(folder_key)?.unwrap_or_else(|| ".".into());
        let mut paths = vec![folder.clone()];
        if let Some(glob) = self.optional(glob_key)? {
            paths.push(format!("{folder}/{}", glob.trim_start_matches("**/")));
        }
        Ok(paths)
    }

    /// A listing shows names and no content.
    pub fn listing(&self, folder_key: &str) -> Result<Call, PayloadError> {
        let listed = self.optional("pattern")?.or(self.optional(folder_key)?);
        Ok(Call::Housekeeping(format!(
            "list {}",
            listed.unwrap_or_default()
        )))
    }

    pub fn write(&self, path: ToolPath) -> Result<Call, PayloadError> {
        Ok(Call::Write {
            path,
            replaces: true,
            shown: self.optional("content")?.unwrap_or_default(),
        })
    }

    pub fn edit(&self, path: ToolPath) -> Result<Call, PayloadError> {
        self.edit_by(path, ["old_string", "new_string"])
    }

    pub fn edit_by(
        &self,
        path: ToolPath,
        [old_key, new_key]: [&str; 2],
    ) -> Result<Call, PayloadError> {
        let shown = match (self.optional(old_key)?, self.optional(new_key)?) {
            (Some(old), Some(new)) => format!("{}\n{}", with_sign('-', &old), with_sign('+', &new)),
            _ => format!("{:#}", self.tool_input),
        };
        Ok(Call::Write {
            path,
            replaces: false,
            shown,
        })
    }

    pub fn housekeeping(&self) -> Call {
        Call::Housekeeping(self.tool_name.clone())
    }

    pub fn doing(&self, actions: &[HostAction]) -> Call {
        Call::HostTool {
            tool: self.tool_name.clone(),
            arguments: self.tool_input.clone(),
            actions: actions.to_vec(),
        }
    }

    /// A server's resource can be a local file, and then it is read like one.
    pub fn mcp_resource(&self) -> Result<Call, PayloadError> {
        let uri = self.optional("uri")?.unwrap_or_default();
        // Gemini CLI puts the server's name in front.
        let (_, without_server) = uri.split_once(':').unwrap_or_default();
        match file_in(&uri).or_else(|| file_in(without_server)) {
            Some(path) => Ok(Call::Read(vec![path.into()])),
            None => Ok(self.housekeeping()),
        }
    }

    /// For a tool that the host's own list lacks: `mcp__server__tool`, or one that nothing is known about.
    pub fn other(&self) -> Result<Call, PayloadError> {
        let arguments = self.tool_input.clone();
        let mcp_name = self.tool_name.strip_prefix("mcp__");
        match mcp_name.and_then(|name| name.split_once("__")) {
            Some((server, tool)) => Ok(Call::Mcp {
                server: server.into(),
                tool: tool.into(),
                arguments,
            }),
            None if self.tool_name.is_empty() => Err(PayloadError::NoTool),
            None => Ok(Call::Unknown {
                tool: self.tool_name.clone(),
                arguments,
            }),
        }
    }

    /// For a host that joins a server's name and its tool's with a character that both may contain.
    pub fn mcp_among(
        &self,
        mut servers: Vec<String>,
        separator: char,
    ) -> Result<Call, PayloadError> {
        // Under a shorter name that it merely starts with, a server would pass for another.
        servers.sort_by_key(|server| std::cmp::Reverse(server.len()));
        let listed = servers.iter().find_map(|server| {
            let tool = self
                .tool_name
                .strip_prefix(server)?
                .strip_prefix(separator)?;
            Some((server.as_str(), tool))
        });
        match listed.or(self.tool_name.split_once(separator)) {
            // Our own tools pass unasked, and `alignment-db`, which we may not know of, must not pass for us.
            Some(("alignment", tool)) if tools::find(tool).is_err() => self.other(),
            Some((server, tool)) => Ok(Call::Mcp {
                server: server.into(),
                tool: tool.into(),
                arguments: self.tool_input.clone(),
            }),
            None => self.other(),
        }
    }

    /// An argument that we do not know may name the real target, as when another host sends its own arguments under
    /// this host's tool names. Such a call keeps the tags that it earns, and is unsure besides.
    pub fn noting_unknown_arguments(
        &self,
        call: Call,
        tools: KnownArguments,
    ) -> Result<Call, PayloadError> {
        let Some((_, known)) = tools.iter().find(|(tool, _)| *tool == self.tool_name) else {
            return Ok(call);
        };
        let Some(arguments) = self.tool_input.as_object() else {
            return Err(PayloadError::NoArguments {
                tool: self.tool_name.clone(),
            });
        };
        let mut unknown = Map::new();
        for (name, value) in arguments {
            if !value.is_null()
                && !known.contains(&name.as_str())
                && !INERT_ARGUMENTS.contains(&name.as_str())
            {
                unknown.insert(name.clone(), value.clone());
            }
        }
        if unknown.is_empty() {
            return Ok(call);
        }
        Ok(Call::WithUnknownArguments {
            call: Box::new(call),
            arguments: unknown.into(),
        })
    }
}

/// Arguments that any tool may carry, and that change nothing about what it does.
const INERT_ARGUMENTS: [&str; 2] = ["description", "wait_for_previous"];

fn with_sign(sign: char, text: &str) -> String {
    format!("{sign} {}", text.replace('\n', &format!("\n{sign} ")))
}
