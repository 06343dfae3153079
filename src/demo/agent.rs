//! An agent that brings its calls to the gate as a host's hook does, and runs none of them.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::platform::project::Unattended;
use crate::records::{Caller, Entry, Origin, Outcome};
use crate::services::gate::{Gate, GateClient, GateError, Handled, HookCall, Watch};
use crate::tagger::Call;

/// A little under the usual ten minutes, so that the countdown shows at once that it runs.
const DEADLINE: Duration = Duration::from_secs(595);

/// A tool call in a script.
#[derive(Debug, Clone, Copy)]
pub enum Deed {
    Shell(&'static str),
    Read(&'static str),
    Edit(&'static str),
    /// A server, its tool, and the arguments as JSON.
    Mcp(&'static str, &'static str, &'static str),
}

impl Deed {
    fn call(self) -> Call {
        match self {
            Self::Shell(command) => Call::Shell {
                command: command.into(),
                in_background: false,
                folder: None,
            },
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

    /// Waits for the owner for as long as `watch` says, and reports as done what was permitted.
    pub fn attempt(&self, deed: Deed, watch: Watch<'_>) -> Result<Entry, GateError> {
        let call = deed.call();
        let hook = HookCall {
            caller: &self.caller,
            call: &call,
            deadline: DEADLINE,
            has_prompt: false,
            unattended: Some(Unattended::Wait),
            delivery: None,
        };
        let Handled::Judged(entry) = self.client.handle_call(&hook, watch)? else {
            return Ok(Entry::blank());
        };
        if entry.outcome == Outcome::Permitted {
            self.client.finish_call(&self.caller, &call, None)?;
        }
        Ok(*entry)
    }
}
