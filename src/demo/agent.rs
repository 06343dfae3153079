//! An agent that brings its calls to the gate as a host's hook does, and runs none of them.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::platform::project::Unattended;
use crate::records::{Caller, Entry, Origin, Outcome};
use crate::services::gate::{
    AskOptions, CallKey, Event, Gate, GateClient, GateError, HostOptions, Request, Tagged, Watch,
};
use crate::tagger::Call;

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

pub struct Agent {
    door: GateClient,
    caller: Caller,
}

impl Agent {
    pub fn new(gate: Arc<Gate>, folder: &Path, name: &str, task: &str) -> Self {
        let (agent, task) = (name.into(), Some(task.into()));
        let caller = Caller {
            agent,
            subagent: None,
            task,
            directory: folder.into(),
            origin: Origin::Hook,
        };
        Self {
            door: GateClient::Local(gate),
            caller,
        }
    }

    /// Waits for the owner for as long as `watch` says, and reports as done what was permitted.
    pub fn attempt(&self, deed: Deed, watch: Watch<'_>) -> Result<Entry, GateError> {
        let call = deed.call();
        let Tagged { action, by } = self.door.tag(&self.caller, &call)?;
        let host = HostOptions {
            key: CallKey::of(&call),
            has_prompt: false,
            unattended: Some(Unattended::Wait),
        };
        let terms = AskOptions {
            deadline: Some(Duration::from_secs(595)),
            patience: None,
            host: Some(host),
            just_read: by,
        };
        let entry = self
            .door
            .ask(&self.caller, &Request::Action(action), terms, watch)?;
        if entry.outcome == Outcome::Permitted {
            self.door
                .report(&self.caller, Event::Done(CallKey::of(&call)))?;
        }
        Ok(entry)
    }
}
