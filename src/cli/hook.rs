use std::io::Write;
use std::time::Duration;

use clap::Args;
use url::Url;

use super::shared::{Exit, Failure, FolderArgs, Ui, open_door};
use crate::base::visible;
use crate::hosts::{self, CONFIG_FLAG, DATA_FLAG, HOST_TIMEOUT, Host, Options};
use crate::platform::project::{Home, Unattended, read_stdin_within};
use crate::platform::system;
use crate::records::read_duration;

/// Past its deadline, how long the hook may take to record that, before it gives up and blocks.
const GRACE: Duration = Duration::from_secs(8);

/// Judge one tool call of an agent host. This is what `connect` makes a host run
#[derive(Debug, Args)]
#[command(
    after_help = "It reads the host's payload on standard input. Any failure exits 2, which blocks the call.

Examples:\n  alignment hook claude < payload.json\n  alignment hook codex --unattended wait --timeout 120"
)]
pub struct Hook {
    /// claude, codex or gemini
    host: Host,
    /// Seconds until an unanswered ask is denied [default: 600, or the owner's setting]
    #[arg(long, value_name = "S", value_parser = read_duration)]
    timeout: Option<Duration>,
    /// With no console open: host hands the ask to the host's own prompt, deny queues it and denies, wait waits
    #[arg(long, value_name = "MODE")]
    unattended: Option<Unattended>,
    /// Use the gate that `alignment serve` offers there, with the token in ALIGNMENT_TOKEN
    #[arg(long, value_name = "URL")]
    server: Option<Url>,
    #[command(flatten)]
    folders: FolderArgs,
}

impl Hook {
    /// The line that `connect` writes is run for every tool call, and building the whole parser would cost it a tenth
    /// more.
    pub fn as_connected() -> Option<Self> {
        let words: Vec<_> = std::env::args_os().skip(1).collect();
        let [command, host, flags @ ..] = words.as_slice() else {
            return None;
        };
        if command != "hook" {
            return None;
        }
        let folders = match flags {
            [] => FolderArgs::default(),
            [config_flag, config, data_flag, data]
                if config_flag == CONFIG_FLAG && data_flag == DATA_FLAG =>
            {
                FolderArgs {
                    config_dir: Some(config.into()),
                    data_dir: Some(data.into()),
                }
            }
            _ => return None,
        };
        let host = host.to_str()?.parse().ok()?;
        Some(Self {
            host,
            timeout: None,
            unattended: None,
            server: None,
            folders,
        })
    }

    /// A failure prints nothing on standard output, where a host would take it for an answer.
    pub fn run(self, _: &Ui) -> Result<Exit, Failure> {
        std::panic::set_hook(Box::new(|panic| block(&panic.to_string())));
        self.judge().or_else(|Failure(why)| block(&why.message))
    }

    fn judge(self) -> Result<Exit, Failure> {
        let home = match self.folders.home()? {
            Some(home) => home,
            None => Home::find()?,
        };
        let config = home.read_config()?;
        let deadline = self
            .timeout
            .unwrap_or(config.deadline())
            .min(HOST_TIMEOUT - 10 * GRACE);
        // Whatever hangs, the host must hear from us before its own timeout lets the call run.
        // The line that `connect` wrote then gives the reason.
        system::exit_after(deadline + GRACE, Exit::CouldNotRun as i32)?;
        let payload = read_stdin_within(deadline + GRACE / 4)?;
        let door = open_door(self.server, home.clone(), &config)?;
        let options = Options {
            home,
            deadline,
            unattended: self.unattended,
            replace_prompts: config.replace_prompts,
        };
        if let Some(answer) =
            hosts::answer(self.host, &payload, &door, &options).map_err(Failure::unavailable)?
        {
            writeln!(std::io::stdout(), "{answer}")?;
        }
        Ok(Exit::Fine)
    }
}

fn block(why: &str) -> ! {
    let _ = writeln!(
        std::io::stderr(),
        "alignment could not check this call, so it is blocked: {}",
        visible(why)
    );
    std::process::exit(Exit::CouldNotRun as i32)
}
