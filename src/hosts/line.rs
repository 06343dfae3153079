//! The command lines by which a host starts us: the hook's, and the MCP server's.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{Event, Host};
use crate::base::join;
use crate::platform::project::Home;

/// Every host runs the call when a hook crashes or is missing, unless the hook's line then exits 2.
const TAIL: &str =
    " || { echo \"alignment could not check this call, so it is blocked\" >&2; exit 2; }";
const GUARDED_FLAG: &str = "--guarded";
pub const CONFIG_FLAG: &str = "--config-dir";
pub const DATA_FLAG: &str = "--data-dir";
/// The small program that does what `alignment hook` does, and is installed beside `alignment`.
pub const HOOK_PROGRAM: &str = "alignment-hook";

/// How a host is to start this program.
pub(super) struct Launch {
    pub program: String,
    /// The words that stand before the host's name in the hook's line.
    hook: Vec<String>,
    /// The flags that name the owner's folders. Empty if those are the usual ones.
    pins: Vec<String>,
}

impl Launch {
    pub fn new(program: &Path, home: &Home) -> Self {
        let mut pins = Vec::new();
        // Hosts drop the variables that moved the folders, and asks would then land in a store that nobody reads.
        if !home.is_usual() {
            for (flag, folder) in [(CONFIG_FLAG, &home.config), (DATA_FLAG, &home.data)] {
                pins.push(flag.to_owned());
                pins.push(folder.to_string_lossy().into_owned());
            }
        }
        let hook_program = hook_program_beside(program);
        let program = program.to_string_lossy().into_owned();
        // Whoever copied `alignment` alone may have no small program, or still that of another release.
        let hook = if is_of_this_release(&hook_program) {
            vec![hook_program.to_string_lossy().into_owned()]
        } else {
            vec![program.clone(), "hook".into()]
        };
        Self {
            program,
            hook,
            pins,
        }
    }

    pub fn hook_words(&self, host: Host) -> Vec<String> {
        let mut words = self.hook.clone();
        words.push(host.to_string());
        words.extend_from_slice(&self.pins);
        words
    }

    pub fn hook_command(&self, host: Host, event: Event) -> String {
        let mut command = join(self.hook_words(host).iter().map(|word| quoted(word)), " ");
        if event == Event::Before {
            command.push_str(TAIL);
        }
        command
    }

    /// Keeps the arguments that the owner gave the server, such as `--server`.
    pub fn server_arguments(&self, earlier: &[String]) -> Vec<String> {
        let mut arguments = Vec::new();
        let mut words = earlier.iter();
        while let Some(word) = words.next() {
            if word == CONFIG_FLAG || word == DATA_FLAG {
                words.next();
            } else if word != GUARDED_FLAG {
                arguments.push(word.clone());
            }
        }
        if arguments.is_empty() {
            arguments.push("mcp".into());
        }
        arguments.push(GUARDED_FLAG.into());
        arguments.extend(self.pins.iter().cloned());
        arguments
    }
}

fn hook_program_beside(program: &Path) -> PathBuf {
    program.with_file_name(format!("{HOOK_PROGRAM}{}", std::env::consts::EXE_SUFFIX))
}

fn is_of_this_release(hook_program: &Path) -> bool {
    let expected = format!("{HOOK_PROGRAM} {}", env!("CARGO_PKG_VERSION"));
    let output = Command::new(hook_program)
        .arg("--version")
        .stdin(Stdio::null())
        .output();
    output.is_ok_and(|output| output.stdout.trim_ascii() == expected.as_bytes())
}

fn is_hook_program(word: &str) -> bool {
    Path::new(word)
        .file_stem()
        .is_some_and(|name| name == HOOK_PROGRAM)
}

fn quoted(word: &str) -> String {
    if word
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c))
    {
        return word.into();
    }
    format!("'{}'", word.replace('\'', "'\\''"))
}

/// A command of ours, as read back from a host's settings.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Line {
    pub program: String,
    pub arguments: Vec<String>,
}

impl Line {
    /// None if the hook is somebody else's.
    pub fn of_hook(hook: &Value, host: Host) -> Option<Self> {
        let command = hook.get("command")?.as_str()?;
        if !command.contains("alignment") {
            return None;
        }
        let words = shell_words::split(command).ok()?;
        let host = host.to_string();
        let start = (0..words.len()).find(|start| match words.get(*start..) {
            Some([program, name, ..]) if is_hook_program(program) => *name == host,
            Some([_, command, name, ..]) => command == "hook" && *name == host,
            _ => false,
        })?;
        let (program, arguments) = words.get(start..)?.split_first()?;
        Some(Self {
            program: program.clone(),
            arguments: arguments.to_vec(),
        })
    }

    pub fn of_server(server: &Value) -> Option<Self> {
        // OpenCode lists the program with its arguments.
        let mut words = match server.get("command")? {
            Value::Array(words) => words.clone(),
            program => vec![program.clone()],
        };
        words.extend(server["args"].as_array().cloned().unwrap_or_default());
        let mut words = words.iter().filter_map(Value::as_str).map(String::from);
        let program = words.next()?;
        let arguments = words.collect();
        Some(Self { program, arguments })
    }

    /// Such a line works on no teammate's machine, so it does not belong in a file that git can see.
    pub fn names_this_machine(&self) -> bool {
        Path::new(&self.program).is_absolute()
    }

    /// Whether it runs the small program beside this one, and an upgrade has left that behind.
    pub fn runs_outdated_hook(&self) -> bool {
        let Ok(this_program) = std::env::current_exe() else {
            return false;
        };
        // Only our own neighbour is run, since a repository's settings can name any program.
        let hook_program = hook_program_beside(&this_program);
        hook_program == Path::new(&self.program) && !is_of_this_release(&hook_program)
    }

    pub fn blocks_on_failure(&self) -> bool {
        self.arguments
            .windows(3)
            .any(|run| run == ["exit", "2;", "}"])
    }

    /// The folders that it uses when the host passes on none of our variables.
    pub fn home(&self) -> Option<Home> {
        match (self.value_of(CONFIG_FLAG), self.value_of(DATA_FLAG)) {
            (Some(config), Some(data)) => Some(Home { config, data }),
            _ => Home::usual(),
        }
    }

    fn value_of(&self, flag: &str) -> Option<PathBuf> {
        self.arguments
            .iter()
            .skip_while(|word| *word != flag)
            .nth(1)
            .map(PathBuf::from)
    }
}
