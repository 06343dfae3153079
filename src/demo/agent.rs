//! An agent that brings its calls to the gate as a host's hook does. It runs only those that the owner can then undo.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::shop;
use crate::base::join;
use crate::platform::project::Unattended;
use crate::records::{AskContext, Caller, Entry, Origin, Outcome};
use crate::services::gate::{
    Ending, Gate, GateClient, GateError, Handled, HookCall, TaskEvent, Watch,
};
use crate::tagger::Call;

/// A little under the usual ten minutes, so that the countdown shows at once that it runs.
const DEADLINE: Duration = Duration::from_secs(595);

/// A tool call in a script.
#[derive(Debug, Clone, Copy)]
pub enum Deed {
    Shell(&'static str),
    /// A command that is reported as failed.
    Fails(&'static str),
    /// Git commands, by their arguments, that really run in the demo's folder.
    Git(&'static [&'static [&'static str]]),
    /// A folder that is really removed.
    Remove(&'static str),
    Read(&'static str),
    Edit(&'static str),
    /// A server, its tool, and the arguments as JSON.
    Mcp(&'static str, &'static str, &'static str),
}

impl Deed {
    fn call(self) -> Call {
        match self {
            Self::Shell(command) | Self::Fails(command) => shell(command.into()),
            Self::Git(commands) => {
                let lines = commands
                    .iter()
                    .map(|words| format!("git {}", words.join(" ")));
                shell(join(lines, " && "))
            }
            Self::Remove(folder) => shell(format!("rm -r {folder}")),
            Self::Read(path) => Call::Read(vec![path.into()]),
            Self::Edit(path) => Call::Write {
                path: path.into(),
                replaces: false,
                shown: String::new(),
            },
            Self::Mcp(server, tool, arguments) => Call::Mcp {
                server: server.into(),
                tool: tool.into(),
                arguments: serde_json::from_str(arguments).unwrap_or_default(),
            },
        }
    }

    fn carry_out(self, folder: &Path) -> Ending {
        match self {
            Self::Fails(_) => return Ending::Failed,
            Self::Git(commands) => {
                for arguments in commands {
                    shop::git(folder, arguments);
                }
            }
            Self::Remove(name) if std::fs::remove_dir_all(folder.join(name)).is_err() => {
                return Ending::Failed;
            }
            _ => {}
        }
        Ending::Done
    }
}

fn shell(command: String) -> Call {
    Call::Shell {
        command,
        in_background: false,
        folder: None,
    }
}

/// One agent at work on one task.
pub struct Agent {
    client: GateClient,
    caller: Caller,
}

impl Agent {
    pub fn new(gate: Arc<Gate>, folder: &Path, name: &str, task: &str) -> Self {
        let caller = Caller {
            agent: name.into(),
            subagent: None,
            task: Some(task.into()),
            directory: folder.into(),
            origin: Origin::Hook,
        };
        Self {
            client: GateClient::Local(gate),
            caller,
        }
    }

    pub fn hear(&self, prompt: &str) -> Result<(), GateError> {
        self.client.note_prompt(&self.caller, prompt)
    }

    pub fn end_turn(&self) -> Result<(), GateError> {
        self.client.steer(&self.caller, TaskEvent::TurnEnded)?;
        Ok(())
    }

    /// Waits for the owner for as long as `watch` says, and reports as done what was permitted.
    pub fn attempt(
        &self,
        deed: Deed,
        reason: Option<&str>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        let call = deed.call();
        let hook = HookCall {
            caller: &self.caller,
            call: &call,
            plan: None,
            deadline: Instant::now() + DEADLINE,
            has_prompt: false,
            unattended: Some(Unattended::Wait),
            delivery: None,
            read_context: &|| AskContext {
                reason: reason.map(String::from),
                ..AskContext::default()
            },
        };
        let Handled::Judged(entry) = self.client.handle_call(&hook, watch)? else {
            return Ok(Entry::blank());
        };
        if entry.outcome == Outcome::Permitted {
            let ending = deed.carry_out(&self.caller.directory);
            self.client.finish_call(&self.caller, &call, ending, None)?;
        }
        Ok(*entry)
    }
}
