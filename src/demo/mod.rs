//! A throwaway project with a past, and scripted agents. All of it goes through the real gate and the owner's verbs.

mod agent;
mod past;
mod script;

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

/// Dropping it stops the agents and removes every file.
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
        std::fs::create_dir_all(root.join("shop/.git"))?;
        let (home, file) = (
            Home::at(&root.join("home")),
            RulesFile::at(&root.join("shop")),
        );
        let gate = Gate::open(home.clone())?.into();
        let demo = Self {
            root,
            home,
            file,
            gate,
            stopping: Default::default(),
            agents: Vec::new(),
            _folder: folder,
        };
        past::write(&demo, &Owner::open(demo.home.clone())?)?;
        Ok(demo)
    }

    /// Each agent works through its script, and waits for the owner where it must.
    pub fn start_agents(&mut self) {
        for script in script::SCRIPTS {
            let (agent, stopping) = (self.agent(script.agent, script.task), self.stopping.clone());
            self.agents
                .push(std::thread::spawn(move || script.play(&agent, &stopping)));
        }
    }

    /// The first ask of each script, left waiting, so that a picture has them all.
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
        self.agents.drain(..).for_each(|agent| _ = agent.join());
    }
}
