//! A throwaway project with a past, and scripted agents. All of it goes through the real gate and the owner's verbs.

mod agent;
mod past;
mod script;
mod shop;

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use tokio_util::sync::CancellationToken;

use crate::platform::project::{Home, RulesFile};
use crate::rules::starter::AnswerError;
use crate::services::gate::{Gate, GateError};
use crate::services::owner::{Owner, OwnerError};

#[derive(Debug, thiserror::Error)]
pub enum DemoError {
    #[error("the demo needs a temporary folder: {0}")]
    Folder(#[from] std::io::Error),
    #[error(transparent)]
    Owner(#[from] OwnerError),
    #[error(transparent)]
    Gate(#[from] GateError),
    #[error(transparent)]
    Starter(#[from] AnswerError),
}

/// A sample project in a temporary folder. Dropping it stops the agents and removes every file.
pub struct Demo {
    pub root: PathBuf,
    pub home: Home,
    pub file: RulesFile,
    gate: Arc<Gate>,
    stopping: CancellationToken,
    agents: Vec<JoinHandle<()>>,
    _folder: tempfile::TempDir,
}

impl Demo {
    pub fn new() -> Result<Self, DemoError> {
        let folder = tempfile::Builder::new()
            .prefix("alignment-demo-")
            .tempdir()?;
        let root = folder.path().canonicalize()?;
        // As a repository of its own, it is out of reach of any file above it.
        shop::create(&root.join("shop"))?;
        let home = Home::at(&root.join("home"));
        let file = RulesFile::at(&root.join("shop"));
        let gate = Gate::open(home.clone())?.into();
        let demo = Self {
            root,
            home,
            file,
            gate,
            stopping: CancellationToken::new(),
            agents: Vec::new(),
            _folder: folder,
        };
        past::write(&demo, &Owner::open(demo.home.clone())?)?;
        shop::begin_work(demo.file.folder())?;
        Ok(demo)
    }

    /// Each agent works through its script, and waits for the owner where it must.
    pub fn start_agents(&mut self) {
        for script in script::SCRIPTS {
            let agent = self.agent(script.agent, script.task);
            let stopping = self.stopping.clone();
            self.agents
                .push(std::thread::spawn(move || script.play(&agent, &stopping)));
        }
    }

    /// Leaves the first ask of each script waiting, so that a screenshot has them all.
    pub fn ask_at_once(&self) -> Result<(), DemoError> {
        let owner = Owner::open(self.home.clone())?;
        for script in script::SCRIPTS {
            let ask = script.ask_first(&self.agent(script.agent, script.task))?;
            owner.pose_as_waiter(ask.id)?;
        }
        Ok(())
    }

    fn agent(&self, name: &str, task: &str) -> agent::Agent {
        agent::Agent::new(self.gate.clone(), self.file.folder(), name, task)
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        self.stopping.cancel();
        // The agents must end before their folder is removed, however they end.
        for agent in self.agents.drain(..) {
            let _ = agent.join();
        }
    }
}
