//! A home and a project in a temporary folder, and the binary run in them with nothing else of this machine's.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_alignment");
pub const HOOK_BINARY: &str = env!("CARGO_BIN_EXE_alignment-hook");

/// Waits for as long as a very busy machine could need.
#[track_caller]
pub fn eventually<T>(what: impl Fn() -> String, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        if let Some(value) = look() {
            return value;
        }
        assert!(Instant::now() <= deadline, "gave up waiting for {}", what());
        std::thread::sleep(Duration::from_millis(15));
    }
}

/// Waits until the condition holds.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| what.into(), || holds().then_some(()));
}

/// A temporary home, store and project, removed when dropped.
pub struct World {
    pub root: PathBuf,
    pub project: PathBuf,
    _folder: tempfile::TempDir,
}

impl World {
    pub fn empty() -> Self {
        Self::within(&std::env::temp_dir())
    }

    pub fn within(parent: &Path) -> Self {
        let folder = tempfile::tempdir_in(parent).unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["shop", "home", "tmp"] {
            std::fs::create_dir(root.join(name)).unwrap();
        }
        Self {
            project: root.join("shop"),
            root,
            _folder: folder,
        }
    }

    /// With that role's starter, accepted.
    pub fn of(role: &str) -> Self {
        let world = Self::empty();
        world
            .run(&format!("init --role {role} --owner Tests"))
            .exits(0);
        world
    }

    pub fn environment(&self) -> Vec<(&'static str, PathBuf)> {
        vec![
            ("HOME", self.root.join("home")),
            ("ALIGNMENT_HOME", self.root.join("state")),
            ("TMPDIR", self.root.join("tmp")),
            ("PATH", std::env::var_os("PATH").unwrap().into()),
        ]
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.environment())
            .current_dir(&self.project);
        command
    }

    /// Words are split at spaces, except within single quotes.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(BINARY);
        for (index, part) in line.split('\'').enumerate() {
            let is_quoted = index % 2 == 1;
            if is_quoted {
                command.arg(part);
            } else {
                command.args(part.split_whitespace());
            }
        }
        command
    }

    pub fn start(&self, line: &str) -> Running {
        Running::new(&mut self.command(line), "")
    }

    pub fn run(&self, line: &str) -> Ran {
        self.start(line).finish()
    }

    pub fn feed(&self, line: &str, input: impl ToString) -> Ran {
        Running::new(&mut self.command(line), input).finish()
    }

    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("--json {line}")).json()
    }

    /// A script in which `alignment` is the binary under test.
    pub fn shell(&self, script: &str) -> Ran {
        let prelude = format!(
            "set -e; PATH='{}':$PATH; git() {{ command git -c user.name=T -c user.email=t@example.org \"$@\"; }}\n",
            Path::new(BINARY).parent().unwrap().display()
        );
        Running::new(self.program("sh").args(["-c", &(prelude + script)]), "").finish()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn configure(&self, config: &str) {
        self.write("../state/config.toml", config);
    }

    /// Changes the rules on disk, as an editor would.
    #[track_caller]
    pub fn edit(&self, old: &str, new: &str) {
        let rules = self.read("ALIGNMENT.md");
        assert!(rules.contains(old), "the rules have no `{old}`");
        self.write("ALIGNMENT.md", rules.replace(old, new));
    }

    pub fn accept(&self, old: &str, new: &str) {
        self.edit(old, new);
        self.run("accept --yes").exits(0);
    }

    pub fn verdict(&self, arguments: &str) -> Value {
        self.json(&format!("check {arguments}"))["verdict"].clone()
    }

    pub fn queue(&self) -> Vec<Value> {
        self.json("queue")["items"].as_array().unwrap().clone()
    }

    /// The id of the item in the queue whose label holds the text, once it is there.
    pub fn item(&self, text: &str) -> String {
        let item = eventually(
            || format!("`{text}` in the queue"),
            || {
                self.queue()
                    .into_iter()
                    .find(|item| item["label"].as_str().unwrap().contains(text))
            },
        );
        item["id"].as_str().unwrap().into()
    }

    pub fn answer(&self, text: &str, answer: &str) {
        self.run(&format!("answer {} {answer}", self.item(text)))
            .exits(0);
    }

    /// The newest first.
    pub fn log(&self) -> Vec<Value> {
        self.json("log")["entries"].as_array().unwrap().clone()
    }

    pub fn store(&self) -> PathBuf {
        self.root.join("state/alignment.db")
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.store()).unwrap()
    }

    /// What a host sends before a call.
    pub fn payload(&self, host: &str, tool: &str, input: Value) -> Value {
        let event = if host == "gemini" {
            "BeforeTool"
        } else {
            "PreToolUse"
        };
        json!({
            "session_id": "s1",
            "cwd": self.project,
            "hook_event_name": event,
            "tool_name": tool,
            "tool_input": input,
        })
    }

    pub fn shell_call(&self, host: &str, command: &str) -> Value {
        let tool = if host == "gemini" {
            "run_shell_command"
        } else {
            "Bash"
        };
        self.payload(host, tool, json!({ "command": command }))
    }
}

/// Killed when dropped, so that a failed test leaves no process.
pub struct Running(Option<Child>);

impl Running {
    pub fn new(command: &mut Command, input: impl ToString) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // It may refuse the input before it has read it all.
        let _ = child
            .stdin
            .take()
            .unwrap()
            .write_all(input.to_string().as_bytes());
        Self(Some(child))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn finish(mut self) -> Ran {
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        let out = String::from_utf8(output.stdout).unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        assert!(!err.contains("panicked"), "{err}");
        Ran {
            code: output.status.code(),
            out,
            err,
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            // The process may have ended already.
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code,
            Some(code),
            "{:.3000}{:.3000}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.out.contains(text) || self.err.contains(text),
            "no `{text}` in:\n{:.3000}{:.3000}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// What a hook told its host to do. Empty if it said nothing.
    #[track_caller]
    pub fn decision(&self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        if self.out.is_empty() {
            return String::new();
        }
        let answer = self.json();
        let decision = answer["decision"]
            .as_str()
            .or(answer["hookSpecificOutput"]["permissionDecision"].as_str());
        decision.unwrap_or_default().into()
    }
}
