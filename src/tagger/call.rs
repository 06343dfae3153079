//! A host's tool call, and how it is shown to the owner.

use serde_json::Value;

use super::{HostAction, ToolPath, mcp, paths};
use crate::base::join;

/// A host's tool call, decoded.
#[derive(Debug, Clone, PartialEq)]
pub enum Call {
    /// `folder` is where it starts, from the call's directory.
    Shell {
        command: String,
        in_background: bool,
        folder: Option<String>,
    },
    PowerShell {
        command: String,
        in_background: bool,
    },
    /// Reading or searching these paths.
    Read(Vec<ToolPath>),
    /// `shown` is the new text, or the change.
    Write {
        path: ToolPath,
        replaces: bool,
        shown: String,
    },
    Patch(String),
    /// A text that is a URL, or holds some.
    Fetch(String),
    Search(String),
    Mcp {
        server: String,
        tool: String,
        arguments: Value,
    },
    /// The host's own: to-do lists, plans, starting a sub-agent.
    Housekeeping(String),
    /// The host's own, where it schedules, sends or waits.
    HostTool {
        tool: String,
        arguments: Value,
        actions: Vec<HostAction>,
    },
    Unknown {
        tool: String,
        arguments: Value,
    },
    /// A tool that we know, with these further arguments that we do not, or that are too many to read.
    WithUnknownArguments {
        call: Box<Call>,
        arguments: Value,
    },
}

impl Call {
    /// What the owner sees: a label, and the whole call if that is longer.
    pub fn shown(&self) -> (String, Option<String>) {
        let with = |label: String, rest: &str| (label.clone(), Some(format!("{label}\n{rest}")));
        match self {
            Self::Shell {
                command,
                folder: Some(folder),
                ..
            } if !["", "."].contains(&folder.as_str()) => {
                (format!("{command}\n# in {folder}"), None)
            }
            Self::Shell { command, .. } | Self::PowerShell { command, .. } => {
                (command.clone(), None)
            }
            Self::Read(paths) => (
                format!("read {}", join(paths.iter().map(|path| &path.typed), " ")),
                None,
            ),
            Self::Write {
                path,
                replaces,
                shown,
            } => with(
                format!(
                    "{} {}",
                    if *replaces { "write" } else { "edit" },
                    path.typed
                ),
                shown,
            ),
            Self::Patch(patch) => {
                let files = paths::in_patch(patch)
                    .into_iter()
                    .map(|file| file.path.of(patch));
                (format!("patch {}", join(files, " ")), Some(patch.clone()))
            }
            Self::Fetch(text) => (format!("fetch {text}"), None),
            Self::Search(query) => (format!("search the web for {query}"), None),
            Self::Mcp {
                server,
                tool,
                arguments,
            } => with(format!("{server}/{tool}"), &mcp::spelled_out(arguments)),
            Self::Housekeeping(tool) => (tool.clone(), None),
            Self::HostTool {
                tool, arguments, ..
            }
            | Self::Unknown { tool, arguments } => with(tool.clone(), &mcp::spelled_out(arguments)),
            Self::WithUnknownArguments { call, arguments } => {
                let (label, whole) = call.shown();
                let whole = format!(
                    "{}\n{}",
                    whole.as_ref().unwrap_or(&label),
                    mcp::spelled_out(arguments)
                );
                (label, Some(whole))
            }
        }
    }
}
