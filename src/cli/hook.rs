//! `alignment hook`: reads a host's message, has the gate handle it, and prints the reply.
//!
//! INVARIANT: any failure prints nothing on standard output and exits 2, which every host takes for a block.

use std::cell::{Cell, LazyCell};
use std::ffi::OsString;
use std::io::Write;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use clap::{Args, Parser};
use url::Url;

use super::shared::{Exit, Failure, FolderArgs, Ui, open_gate};
use crate::base::visible;
use crate::hosts::{
    CONFIG_FLAG, DATA_FLAG, Event, HOOK_PROGRAM, HOST_TIMEOUT, Host, Message, PayloadError,
};
use crate::platform::project::{Config, Home, Unattended, read_stdin_within};
use crate::platform::system;
use crate::records::read_duration;
use crate::services::gate::{self, CallKey, GateClient, Handled, HookCall, Reply, TaskEvent};

/// Past its deadline, how long the hook may take to record that, before it gives up and blocks.
const GRACE: Duration = Duration::from_secs(8);
/// Our deadline must fall well before the host's, at which a host may run the call.
const MAX_DEADLINE: Duration = HOST_TIMEOUT.saturating_sub(GRACE.saturating_mul(10));

/// Judge one tool call of an agent host. `connect` makes a host run this, as the smaller program `alignment-hook`
#[derive(Debug, Args)]
#[command(
    after_help = "It reads the host's payload on standard input. Any failure exits 2, which blocks the call.

Examples:\n  alignment hook claude < payload.json\n  alignment hook codex --unattended wait --timeout 120"
)]
pub struct Hook {
    /// claude, codex, gemini, opencode, copilot or cursor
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

/// The command line of `alignment-hook`, which is that of `alignment hook`.
#[derive(Parser)]
#[command(name = HOOK_PROGRAM, version, about = "Judge one tool call of an agent host", long_about = None)]
struct HookProgram {
    #[command(flatten)]
    hook: Hook,
}

impl Hook {
    /// Reads the arguments of `alignment-hook`.
    pub fn from_arguments() -> Self {
        let words: Vec<_> = std::env::args_os().skip(1).collect();
        Self::as_connected(&words).unwrap_or_else(|| HookProgram::parse().hook)
    }

    /// Reads the arguments that `connect` writes, and no others. They come with every tool call, and building the
    /// whole parser would cost each a tenth more.
    pub fn as_connected(words: &[OsString]) -> Option<Self> {
        let (host, flags) = words.split_first()?;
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

    pub fn run(self, _: &Ui) -> Result<Exit, Failure> {
        Ok(self.answer_or_block())
    }

    pub fn answer_or_block(self) -> Exit {
        // A panic exits 101, on which some hosts run the call.
        std::panic::set_hook(Box::new(|panic| block(&panic.to_string())));
        match self.answer() {
            Ok(()) => Exit::Fine,
            Err(Failure(error)) => block(&error.message),
        }
    }

    fn answer(self) -> Result<(), Failure> {
        let home = match self.folders.home()? {
            Some(home) => home,
            None => Home::find()?,
        };
        // A fault in it is reported once the event is known, since not every event may fail.
        let config = home.read_config();
        let usual_deadline = match &config {
            Ok(config) => config.deadline(),
            Err(_) => GRACE,
        };
        let deadline = self.timeout.unwrap_or(usual_deadline).min(MAX_DEADLINE);
        let ends_at = Instant::now() + deadline;
        // Whatever hangs, the host must hear from us before its own timeout lets the call run.
        // The line that `connect` wrote then gives the reason.
        system::exit_after(deadline + GRACE, Exit::CouldNotRun as i32)?;

        let payload = read_stdin_within(deadline + GRACE / 4)?;
        let message = Message::decode(self.host, &payload).map_err(unusable)?;
        let reply = config.map_err(Failure::from).and_then(|config| {
            let gate = open_gate(self.server, home, &config)?;
            let reply = reply_to(&message, &gate, &config, ends_at, self.unattended)?;
            if !message.can_carry_news(&reply) {
                return Ok(reply);
            }
            Ok(reply.with_news(&gate.take_news(&message.caller)))
        });
        let reply = match reply {
            // A failure here would throw away what the user typed, or keep the agent from stopping. No call depends on it.
            Err(_) if matches!(message.event, Event::UserPrompt | Event::TurnEnd) => Reply::Silent,
            reply => reply?,
        };
        if let Some(answer) = message.encode(&reply) {
            writeln!(std::io::stdout(), "{answer}")?;
        }
        Ok(())
    }
}

fn reply_to(
    message: &Message<'_>,
    gate: &GateClient,
    config: &Config,
    deadline: Instant,
    unattended: Option<Unattended>,
) -> Result<Reply, Failure> {
    let caller = &message.caller;
    match message.event {
        Event::SessionStart => Ok(gate.briefing(caller)?),
        Event::Before => {
            let plan = message.plan();
            let hook = HookCall {
                plan: plan.as_deref(),
                caller,
                call: &message.call().map_err(unusable)?,
                deadline,
                has_prompt: message.has_prompt(),
                unattended,
                delivery: Some(message.delivery()),
                read_context: &|| message.context(),
            };
            let handled = handle_until_interrupted(gate, &hook)?;
            Ok(Reply::to_call(&handled, config.replace_prompts))
        }
        Event::Prompt => {
            let key = CallKey::of(&message.call().map_err(unusable)?);
            let entry = gate.report(caller, gate::Event::Prompt(key))?;
            Ok(Reply::to_prompt(entry.as_ref(), config.replace_prompts))
        }
        Event::Done => {
            let call = message.call().map_err(unusable)?;
            gate.finish_call(caller, &call, message.ending(), Some(&message.delivery()))?;
            Ok(Reply::Silent)
        }
        Event::UserPrompt => {
            gate.note_prompt(caller, message.user_prompt())?;
            Ok(Reply::Silent)
        }
        Event::TurnEnd => {
            gate.steer(caller, TaskEvent::TurnEnded)?;
            Ok(Reply::Silent)
        }
        Event::Other => Ok(Reply::Silent),
    }
}

/// A host signals its hook when the user interrupts the call, and nobody should then be asked about it.
fn handle_until_interrupted(gate: &GateClient, hook: &HookCall<'_>) -> Result<Handled, Failure> {
    // Only a call that waits sets this up.
    let flag = LazyCell::new(|| system::catch_interrupts().unwrap_or_default());
    let was_interrupted = Cell::new(false);
    let handled = gate.handle_call(hook, &|_| {
        was_interrupted.set(flag.load(Ordering::Relaxed));
        !was_interrupted.get()
    })?;
    if !was_interrupted.get() {
        return Ok(handled);
    }
    if let Handled::Judged(entry) = handled {
        gate.withdraw(entry.id)?;
    }
    Err(Failure::bad_argument("the call was interrupted"))
}

fn unusable(error: PayloadError) -> Failure {
    Failure::bad_argument(format!("the hook's payload cannot be used: {error}"))
}

fn block(reason: &str) -> ! {
    let _ = writeln!(
        std::io::stderr(),
        "alignment could not check this call, so it is blocked: {}",
        visible(reason)
    );
    std::process::exit(Exit::CouldNotRun as i32)
}
