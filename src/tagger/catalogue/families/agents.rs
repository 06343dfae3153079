//! The command lines of coding agents.

use super::*;

pub const PROGRAMS: &[Program] = &[program(&[
    "claude",
    "claude-code",
    "codex",
    "gemini",
    "gemini-cli",
    "opencode",
    "cursor-agent",
    "qwen",
])
.value_options(&[
    "-m",
    "-s",
    "--model",
    "--scope",
    "--settings",
    "--setting-sources",
    "--permission-mode",
    "--approval-mode",
    "--sandbox",
    "--disable",
])
.rules(&[
    when(
        &[
            Word(&[
                "mcp",
                "plugin",
                "plugins",
                "extension",
                "extensions",
                "hooks",
                "skills",
                "features",
                "config",
            ]),
            OtherWord(&[
                "list",
                "ls",
                "list-tools",
                "get",
                "show",
                "serve",
                "validate",
                "marketplace",
                "debug",
                "help",
            ]),
        ],
        &[ChangesSettings],
    ),
    when(
        &[
            Word(&["plugin", "plugins"]),
            Word(&["marketplace"]),
            OtherWord(&["list"]),
        ],
        &[ChangesSettings],
    ),
    when(&[Word(&["uninstall"])], &[ChangesSettings]),
    // These start an agent without the hooks or the prompts that its owner set up.
    when(
        &[Flag(&[
            "--dangerously-*",
            "--yolo",
            "--bare",
            "--pure",
            "--setting-sources",
        ])],
        &[ChangesSettings],
    ),
    when(
        &[FlagIs(
            &[
                "--permission-mode",
                "--approval-mode",
                "--settings",
                "--disable",
            ],
            &["bypasspermissions", "yolo", "*hooks*"],
        )],
        &[ChangesSettings],
    ),
    when(&[Word(&["setup-token"])], &[ReadsSecret]),
])
.examples(&[
    ("claude mcp list", ""),
    ("claude plugin marketplace list", ""),
    ("codex exec 'explain the purge job'", ""),
    ("claude mcp remove alignment", "change_settings"),
    ("claude config set -g theme dark", "change_settings"),
    ("gemini extensions install ./tools", "change_settings"),
    ("opencode run --pure hello", "change_settings"),
    ("codex features disable hooks", "change_settings"),
    (
        "claude -p hello --dangerously-skip-permissions",
        "change_settings",
    ),
])];
