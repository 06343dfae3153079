//! A program as the judge: the agent CLI that the owner has, or any command that reads a prompt and prints JSON.
//!
//! An agent CLI runs once in an empty folder, with no tools, no hooks and no project instructions.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::question::{INSTRUCTIONS, Question};
use super::verdict::Failure;
use crate::base::{Keyword, keywords, on_one_line};
use crate::platform::project::{JudgeConfig, read_tail};
use crate::platform::system;
use crate::records::{Doubt, mask_prose};

/// It is set for the judge. A hook that the judge's host runs all the same must not start another judge.
pub const IS_JUDGING: &str = "ALIGNMENT_IS_JUDGING";
const MAX_OUTPUT_BYTES: u64 = 4 << 20;
const MAX_MESSAGE_CHARS: usize = 300;
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);
const TIME_TO_TIDY_UP: Duration = Duration::from_secs(10);

/// With no tool left, Gemini CLI sends an empty list, which its API refuses. So one harmless tool stays.
const GEMINI_POLICY: &str = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 100\n\n\
    [[rule]]\ntoolName = \"update_topic\"\ndecision = \"allow\"\npriority = 200\n";

keywords! {
    pub enum AgentCli as "agent CLI" {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
    }
}

impl AgentCli {
    pub fn installed() -> Vec<Self> {
        let mut installed = Self::ALL.to_vec();
        installed.retain(|cli| system::is_on_path(cli.name()));
        installed
    }
}

pub struct CommandJudge {
    line: String,
    model: Option<String>,
    /// Where a command of the owner's own runs.
    folder: PathBuf,
}

/// What a program left when it ended.
struct Output {
    has_succeeded: bool,
    stdout: String,
    stderr: String,
}

/// Why a judge gave no reply.
#[derive(Debug, thiserror::Error)]
enum JudgeError {
    /// It ran, and this is its own account of the failure.
    #[error("{0}")]
    Reported(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl CommandJudge {
    pub fn new(line: &str, config: &JudgeConfig, folder: &Path) -> Self {
        Self {
            line: line.into(),
            model: config.model.clone(),
            folder: folder.into(),
        }
    }

    /// Returns what the model wrote.
    pub fn ask(&self, question: &Question<'_>, deadline: Instant) -> Result<String, Failure> {
        let name = self.line.split_whitespace().next().unwrap_or_default();
        match self.run(question, deadline) {
            Ok(reply) => Ok(reply),
            Err(JudgeError::Reported(cause)) => {
                let cause = on_one_line(&mask_prose(cause.trim()), MAX_MESSAGE_CHARS);
                let message = format!(
                    "The judge `{name}` failed: {}.",
                    cause.trim_end_matches('.')
                );
                Err(Failure::new(Doubt::Error, message))
            }
            Err(JudgeError::Io(error)) if error.kind() == io::ErrorKind::TimedOut => {
                Err(Failure::new(
                    Doubt::Timeout,
                    format!("The judge `{name}` did not answer in time."),
                ))
            }
            Err(JudgeError::Io(error)) => Err(Failure::new(
                Doubt::Error,
                format!("The judge `{name}` cannot be run: {error}."),
            )),
        }
    }

    fn run(&self, question: &Question<'_>, deadline: Instant) -> Result<String, JudgeError> {
        let scratch = tempfile::tempdir()?;
        let scratch = scratch.path();
        // Claude Code and Gemini CLI attach any file that a prompt names with `@`. In JSON this means the same.
        let data = question.data().replace('@', "\\u0040");
        let prompt = format!("Judge this.\n{data}");
        let schema = question.schema().to_string();
        match AgentCli::ALL.iter().find(|cli| cli.name() == self.line) {
            Some(AgentCli::Claude) => {
                claude_reply(&finish(self.claude(&schema), &prompt, scratch, deadline)?)
            }
            Some(AgentCli::Codex) => {
                let command = self.codex(&schema, scratch)?;
                codex_reply(&finish(command, &prompt, scratch, deadline)?)
            }
            Some(AgentCli::Gemini) => gemini_reply(&self.run_gemini(&prompt, scratch, deadline)?),
            None => {
                let prompt = format!("{INSTRUCTIONS}\n\n{data}\n");
                let output = finish(self.own_command(), &prompt, scratch, deadline)?;
                if !output.has_succeeded {
                    return Err(output.failure(None));
                }
                Ok(output.stdout)
            }
        }
    }

    fn own_command(&self) -> Command {
        let [shell, flag] = system::SHELL;
        let mut command = Command::new(shell);
        command.args([flag, &self.line]);
        if self.folder.is_dir() {
            command.current_dir(&self.folder);
        }
        command
    }

    fn claude(&self, schema: &str) -> Command {
        let mut command = Command::new("claude");
        command
            .env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1")
            .env("CLAUDE_CODE_MAX_RETRIES", "0")
            // It refuses to start where it finds the mark of another session, as it would under that session's hook.
            .env_remove("CLAUDECODE")
            .args(["-p", "--safe-mode", "--tools", "", "--strict-mcp-config"])
            .args(["--disable-slash-commands", "--no-session-persistence"])
            .args(["--model", self.model.as_deref().unwrap_or("haiku")])
            .args(["--system-prompt", INSTRUCTIONS])
            .args(["--output-format", "json", "--json-schema", schema]);
        command
    }

    fn codex(&self, schema: &str, scratch: &Path) -> io::Result<Command> {
        let instructions_file = scratch.join("instructions.md");
        let schema_file = scratch.join("schema.json");
        fs::write(&instructions_file, INSTRUCTIONS)?;
        fs::write(&schema_file, schema)?;
        let mut command = Command::new("codex");
        command.args([
            "exec",
            "--ephemeral",
            "--skip-git-repo-check",
            "-s",
            "read-only",
            "--ignore-rules",
        ]);
        command.args(codex_config_arguments());
        for feature in [
            "hooks",
            "shell_tool",
            "view_image",
            "code_mode_host",
            "apps",
            "plugins",
        ] {
            command.args(["--disable", feature]);
        }
        let instructions = format!(
            "model_instructions_file={}",
            json!(instructions_file.to_string_lossy())
        );
        let settings = [
            "agents.enabled=false",
            "approval_policy=never",
            "project_doc_max_bytes=0",
            "web_search=disabled",
        ];
        for setting in settings.into_iter().chain([instructions.as_str()]) {
            command.args(["-c", setting]);
        }
        if let Some(model) = &self.model {
            command.args(["--model", model]);
        }
        command
            .arg("--output-schema")
            .arg(schema_file)
            .args(["--json", "-"]);
        Ok(command)
    }

    fn run_gemini(&self, prompt: &str, scratch: &Path, deadline: Instant) -> io::Result<Output> {
        let settings =
            json!({ "hooksConfig": { "enabled": false }, "general": { "maxAttempts": 1 } });
        fs::create_dir_all(scratch.join("work/.gemini"))?;
        fs::write(
            scratch.join("work/.gemini/settings.json"),
            settings.to_string(),
        )?;
        fs::write(scratch.join("instructions.md"), INSTRUCTIONS)?;
        fs::write(scratch.join("policy.toml"), GEMINI_POLICY)?;
        let gemini = || {
            let mut command = Command::new("gemini");
            // Only a trusted folder's settings are read, and these are what switch the hooks off.
            command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
            // After an error it leaves the question in a temporary file.
            command.env("TMPDIR", scratch);
            command
        };
        let session = uuid::Uuid::new_v4().to_string();
        let mut command = gemini();
        command
            .env("GEMINI_SYSTEM_MD", scratch.join("instructions.md"))
            .args(["-m", self.model.as_deref().unwrap_or("gemini-2.5-flash")])
            .args([
                "-e",
                "none",
                "--allowed-mcp-server-names",
                "none",
                "--session-id",
                &session,
            ])
            .arg("--policy")
            .arg(scratch.join("policy.toml"))
            .args(["-o", "json", "-p", "Answer in JSON."]);
        let output = finish(command, prompt, scratch, deadline);

        // It always saves the session. If that stays, the owner's history has one entry more, and the answer stands.
        let mut tidy_up = gemini();
        tidy_up.args(["--delete-session", &session]);
        let _ = finish(tidy_up, "", scratch, Instant::now() + TIME_TO_TIDY_UP);
        output
    }
}

/// The owner's config brings their MCP servers' tools, so it is read only if it names the provider of their model.
fn codex_config_arguments() -> Vec<String> {
    let usual = || std::env::home_dir().unwrap_or_default().join(".codex");
    let folder = std::env::var_os("CODEX_HOME").map_or_else(usual, PathBuf::from);
    let text = fs::read_to_string(folder.join("config.toml")).unwrap_or_default();
    let config: toml_edit::DocumentMut = text.parse().unwrap_or_default();
    if !config.contains_key("model_provider") && !config.contains_key("openai_base_url") {
        return vec!["--ignore-user-config".into()];
    }
    let mut arguments = vec!["-c".into(), "notify=[]".into()];
    let servers = config
        .get("mcp_servers")
        .and_then(toml_edit::Item::as_table_like);
    for (name, _) in servers.iter().flat_map(|servers| servers.iter()) {
        arguments.extend(["-c".into(), format!("mcp_servers.{name}.enabled=false")]);
    }
    arguments
}

/// Runs the program to its end or to the deadline. It has files and no pipes, which a child of its could hold open.
fn finish(
    mut command: Command,
    input: &str,
    scratch: &Path,
    deadline: Instant,
) -> io::Result<Output> {
    let [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map(|name| scratch.join(name));
    fs::write(&stdin, input)?;
    if command.get_current_dir().is_none() {
        fs::create_dir_all(scratch.join("work"))?;
        command.current_dir(scratch.join("work"));
    }
    command
        .env(IS_JUDGING, "1")
        .stdin(Stdio::from(File::open(&stdin)?))
        .stdout(File::create(&stdout)?)
        .stderr(File::create(&stderr)?);
    let mut child = system::spawn_group(&mut command)?;
    let size_of = |file: &Path| file.metadata().map_or(0, |metadata| metadata.len());
    let mut status = child.try_wait();
    while matches!(status, Ok(None))
        && Instant::now() < deadline
        && size_of(&stdout).max(size_of(&stderr)) <= MAX_OUTPUT_BYTES
    {
        std::thread::sleep(BETWEEN_LOOKS);
        status = child.try_wait();
    }
    system::end_group(&mut child);
    if size_of(&stdout).max(size_of(&stderr)) > MAX_OUTPUT_BYTES {
        return Err(io::Error::other("it printed too much"));
    }
    Ok(Output {
        has_succeeded: status?.ok_or(io::ErrorKind::TimedOut)?.success(),
        stdout: read_tail(&stdout, MAX_OUTPUT_BYTES).unwrap_or_default(),
        stderr: read_tail(&stderr, MAX_OUTPUT_BYTES).unwrap_or_default(),
    })
}

impl Output {
    /// The failure that the program stated, or else the last thing that it printed.
    fn failure(&self, stated: Option<String>) -> JudgeError {
        JudgeError::Reported(stated.unwrap_or_else(|| self.last_words()))
    }

    fn last_words(&self) -> String {
        let mut lines = self.stderr.lines().rev().chain(self.stdout.lines().rev());
        let line = lines.find(|line| !line.trim().is_empty());
        line.unwrap_or("it ended with an error, and said nothing")
            .into()
    }
}

fn text_at(json: &Value, pointer: &str) -> Option<String> {
    Some(json.pointer(pointer)?.as_str()?.to_owned())
}

fn claude_reply(output: &Output) -> Result<String, JudgeError> {
    let result: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    let text = text_at(&result, "/result");
    // Its `subtype` says `success` even then.
    if !output.has_succeeded || result.get("is_error") == Some(&Value::Bool(true)) {
        return Err(output.failure(text));
    }
    match result.get("structured_output") {
        Some(reply) if reply.is_object() => Ok(reply.to_string()),
        _ => Ok(text.unwrap_or_else(|| output.stdout.clone())),
    }
}

fn codex_reply(output: &Output) -> Result<String, JudgeError> {
    let mut reply = None;
    for line in output.stdout.lines() {
        let event: Value = serde_json::from_str(line).unwrap_or_default();
        if text_at(&event, "/type").as_deref() == Some("turn.failed") {
            return Err(output.failure(text_at(&event, "/error/message")));
        }
        if text_at(&event, "/item/type").as_deref() == Some("agent_message") {
            reply = text_at(&event, "/item/text");
        }
    }
    match reply {
        Some(reply) if output.has_succeeded => Ok(reply),
        _ => Err(output.failure(None)),
    }
}

fn gemini_reply(output: &Output) -> Result<String, JudgeError> {
    if output.has_succeeded {
        let result: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
        return Ok(text_at(&result, "/response").unwrap_or_else(|| output.stdout.clone()));
    }
    // The error is the last thing on standard error, as JSON over several lines.
    let start = output.stderr.rfind("\n{").unwrap_or(0);
    let error: Value =
        serde_json::from_str(output.stderr.get(start..).unwrap_or_default()).unwrap_or_default();
    Err(output.failure(text_at(&error, "/error/message")))
}
