//! The flags of the commands that agents run, and the way from those flags to a gate.

use std::path::{Path, PathBuf};

use clap::Args;
use url::Url;

use super::{Failure, find_home, here};
use crate::platform::project::{Config, FileError, Home, read_input};
use crate::records::{Caller, Origin};
use crate::rules::policy::wire::{Flag, List};
use crate::rules::policy::{Amount, Minutes, Plan, WireStep};
use crate::services::gate::{Gate, GateClient, Remote, Request};
use crate::services::tools::{CallerSession, ErrorCode, ToolError};

#[derive(Args)]
#[command(next_help_heading = "The action")]
pub struct ActionArgs {
    /// What it is, in a few words that the owner will read
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    label: Option<String>,
    /// The categories that it touches: spend, send, delete, publish, access_private_data, run_code, contact_people,
    /// change_settings, long_running, agree
    #[arg(long, alias = "category", value_name = "A,B")]
    categories: Vec<String>,
    /// What it spends or commits
    #[arg(long, value_name = "N", value_parser = Amount::read_written, allow_hyphen_values = true)]
    amount: Option<Amount>,
    /// How long it runs
    #[arg(long, value_name = "N")]
    minutes: Option<Minutes>,
    /// The tools that it uses
    #[arg(long, alias = "tools", value_name = "A,B")]
    tool: Vec<String>,
    /// The hosts or URLs that it reaches
    #[arg(long, alias = "domains", value_name = "A,B")]
    domain: Vec<String>,
    /// The data sources that it reads or writes
    #[arg(long, value_name = "A,B")]
    data: Vec<String>,
    /// The exact command or message
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    command: Option<String>,
    /// It is known to touch no category
    #[arg(long)]
    routine: bool,
    /// You cannot tell which rules apply
    #[arg(long)]
    unsure: bool,
    /// It would cross one of the file's limits
    #[arg(long)]
    crosses_limit: bool,
    /// A JSON file of steps, in place of one action
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
}

impl ActionArgs {
    /// Whether there is anything for the owner to read: a label, a command or a plan.
    pub fn is_described(&self) -> bool {
        self.plan.is_some() || has_text(self.label.as_deref()) || has_text(self.command.as_deref())
    }

    /// The action or the plan that these flags describe.
    pub fn request(self) -> Result<Request, Failure> {
        let mut label = self.label;
        let mut plan = None;
        if let Some(path) = &self.plan {
            let (plan_label, steps) = read_plan(path)?;
            label = label.or(plan_label);
            plan = Some(steps);
        }
        let step = WireStep {
            label,
            command: self.command,
            categories: self.categories.join(",").parse()?,
            amount: self.amount,
            minutes: self.minutes,
            tools: comma_list(&self.tool),
            domains: comma_list(&self.domain),
            data: comma_list(&self.data),
            routine: Flag(self.routine),
            unsure: Flag(self.unsure),
            crosses_limit: Flag(self.crosses_limit),
            ..WireStep::default()
        };
        Request::of(step, plan).map_err(Failure::bad_argument)
    }
}

fn has_text(text: Option<&str>) -> bool {
    text.is_some_and(|text| !text.trim().is_empty())
}

/// Reads a plan, and the label that its file gives it.
fn read_plan(path: &Path) -> Result<(Option<String>, Plan), FileError> {
    Plan::read(&read_input(path)?).map_err(|error| FileError::content(path, error))
}

/// One list from a flag that can be repeated and can also hold commas.
fn comma_list(values: &[String]) -> List {
    List::split(&values.join(","))
}

/// `connect` writes these into a host's settings, since a host may not pass on the variables that move the folders.
#[derive(Args, Debug, Default)]
pub struct FolderArgs {
    /// The folder of config.toml, whatever the environment says
    #[arg(long, value_name = "DIR", requires = "data_dir")]
    pub config_dir: Option<PathBuf>,
    /// The folder of the store, whatever the environment says
    #[arg(long, value_name = "DIR", requires = "config_dir")]
    pub data_dir: Option<PathBuf>,
}

impl FolderArgs {
    /// The folders that the flags name, or `None` to leave them to the environment.
    pub fn home(self) -> Result<Option<Home>, Failure> {
        let (Some(config), Some(data)) = (self.config_dir, self.data_dir) else {
            return Ok(None);
        };
        Ok(Some(Home {
            config: std::path::absolute(config)?,
            data: std::path::absolute(data)?,
        }))
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "The agent")]
pub struct GateArgs {
    /// One id for everything in this task
    #[arg(long, env = "ALIGNMENT_TASK", value_name = "ID")]
    pub task: Option<String>,
    /// The name that the owner sees
    #[arg(long, env = "ALIGNMENT_AGENT", value_name = "NAME")]
    pub agent: Option<String>,
    /// Use the gate that `alignment serve` offers there, with the token in ALIGNMENT_TOKEN
    #[arg(long, value_name = "URL")]
    pub server: Option<Url>,
    /// None takes the folders that the environment gives.
    #[arg(skip)]
    pub home: Option<Home>,
}

impl GateArgs {
    /// Opens the local gate, or a client of the remote one.
    pub fn client(&self) -> Result<GateClient, Failure> {
        let home = match &self.home {
            Some(home) => home.clone(),
            None => find_home()?,
        };
        let config = home.read_config()?;
        open_gate(self.server.clone(), home, &config)
    }

    /// Who is asking, by their own account.
    pub fn caller(&self) -> Result<Caller, Failure> {
        Ok(Caller {
            agent: self.agent.clone().unwrap_or_else(|| "agent".into()),
            subagent: None,
            task: self.task.clone().filter(|task| !task.is_empty()),
            directory: here()?,
            origin: Origin::SelfReported,
        }
        .bounded())
    }

    /// The gate and the caller, for a tool that needs them.
    pub fn session(&self) -> Result<CallerSession, ToolError> {
        Ok(CallerSession {
            client: self.client().map_err(tool_error)?,
            caller: self.caller().map_err(tool_error)?,
            by_token: false,
        })
    }
}

/// To a tool's caller, a fault in the owner's files means only that the check could not be made.
fn tool_error(Failure(error): Failure) -> ToolError {
    if error.code == ErrorCode::BadArgument {
        error
    } else {
        ToolError::new(ErrorCode::Unavailable, error)
    }
}

/// The one way to a gate, so that no command asks a local store while the owner watches the one in config.toml.
pub fn open_gate(server: Option<Url>, home: Home, config: &Config) -> Result<GateClient, Failure> {
    let Some(url) = server.or(config.server()?) else {
        return Ok(GateClient::Local(Gate::open(home)?.into()));
    };
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Failure::bad_argument(format!(
            "`{url}` is not a server's URL: write it like http://127.0.0.1:7767"
        )));
    }
    let token = std::env::var("ALIGNMENT_TOKEN").unwrap_or_default();
    if token.trim().is_empty() {
        return Err(Failure::bad_argument(
            "--server needs ALIGNMENT_TOKEN, as does `server` in config.toml: the owner makes one with `alignment \
             token add`",
        ));
    }
    Ok(GateClient::Remote(Remote::new(
        url,
        token.trim().into(),
        home,
    )))
}
