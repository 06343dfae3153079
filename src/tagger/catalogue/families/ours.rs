//! This program, as an allow list. What is not named here is the owner's alone, so a command or an option that is
//! added later is closed to agents until someone decides otherwise.

use super::*;

/// The commands that an agent may run, at least in part.
const COMMANDS: &[&str] = &[
    "aap",
    "ask",
    "check",
    "completions",
    "connect",
    "coverage",
    "decisions",
    "diff",
    "doctor",
    "eval",
    "fmt",
    "grant",
    "help",
    "lint",
    "log",
    "man",
    "mcp",
    "merge",
    "queue",
    "report",
    "rules",
    "score",
    "settings",
    "skill",
    "snapshots",
    "tasks",
    "token",
    "tool",
    "wait",
];

/// The options with a value that an agent may give. `--data-dir` and `--config-dir` are left out, since the answers of
/// a store that the agent picked would pass for the owner's.
const VALUE_OPTIONS: &[&str] = &[
    "-c",
    "-m",
    "-n",
    "-o",
    "-t",
    "-T",
    "--action-type",
    "--agent",
    "--agent-id",
    "--alias",
    "--amount",
    "--base",
    "--card",
    "--card-id",
    "--categories",
    "--category",
    "--command",
    "--context",
    "--data",
    "--days",
    "--default-verdict",
    "--domain",
    "--domains",
    "--endpoint",
    "--file",
    "--format",
    "--label",
    "--limit",
    "--minutes",
    "--model",
    "--my-card",
    "--outcome",
    "--output",
    "--pack",
    "--plan",
    "--preset",
    "--project",
    "--role",
    "--search",
    "--server",
    "--set",
    "--shape",
    "--since",
    "--snapshot",
    "--strictness",
    "--summary",
    "--sustained",
    "--title",
    "--task",
    "--task-values",
    "--their-card",
    "--threshold",
    "--timeout",
    "--today",
    "--tool",
    "--tools",
    "--trace",
    "--traces",
    "--type",
    "--until",
    "--values",
];

/// The other options that an agent may give. A short one may have its value attached, as in `-n5`.
const SWITCHES: &[&str] = &[
    "--",
    "-c*",
    "-i",
    "-m*",
    "-n*",
    "-o*",
    "-t*",
    "-T*",
    "-v*",
    "-V",
    "-y",
    "--a2a",
    "--all",
    "--block-on-critical",
    "--check",
    "--ci",
    "--crosses-limit",
    "--fix",
    "--force",
    "--from-log",
    "--guarded",
    "--hits",
    "--interactive",
    "--json",
    "--lints",
    "--no-wait",
    "--replay",
    "--routine",
    "--strength",
    "--unsure",
    "--user",
    "--verbose",
    "--version",
    "--withdraw",
    "--yes",
];

pub const PROGRAMS: &[Program] = &[MAIN_PROGRAM, HOOK_PROGRAM];

/// An agent that fed the hook could pose as its host.
const HOOK_PROGRAM: Program = program(&["alignment-hook"])
    .rules(&[always(&[Ours, Blind, OwnerOnly])])
    .examples(&[("alignment-hook claude", "forbidden")]);

const MAIN_PROGRAM: Program = program(&["alignment"])
    .value_options(VALUE_OPTIONS)
    .rules(&[
        always(&[Ours, Blind]),
        when(&[Flag(&["-h"])], &[Harmless]),
        // With no command, it opens the console.
        when(&[NoMoreWords, NoFlag(&["-V", "--version"])], &[OwnerOnly]),
        when(&[OtherWord(COMMANDS)], &[OwnerOnly]),
        // An option that we do not know might also take the next word, and so hide the real command.
        when(&[OtherFlag(&[VALUE_OPTIONS, SWITCHES])], &[OwnerOnly]),
        // `--format` may stand before the command, where a value that cannot be read could hold another command.
        when(&[FlagIs(&["--format"], &["*\u{fffd}*"])], &[OwnerOnly]),
        when(
            &[
                Word(&["grant", "token", "rules"]),
                OtherWord(&["list", "help"]),
            ],
            &[OwnerOnly],
        ),
        when(
            &[
                Word(&["decisions"]),
                OtherWord(&["check", "list", "impact", "propose", "help"]),
            ],
            &[OwnerOnly],
        ),
        when(
            &[Word(&["settings"]), OtherWord(&["set", "help"])],
            &[OwnerOnly],
        ),
        when(
            &[
                Word(&["aap"]),
                OtherWord(&[
                    "init",
                    "card",
                    "traces",
                    "verify",
                    "drift",
                    "check-coherence",
                    "help",
                ]),
            ],
            &[OwnerOnly],
        ),
        when(&[Word(&["connect"])], &[ChangesSettings]),
        when(&[Word(&["settings"]), Word(&["set"])], &[ChangesSettings]),
        when(&[Word(&["fmt"]), NoFlag(&["--check"])], &[ChangesSettings]),
        when(&[Flag(&["--fix"])], &[ChangesSettings]),
        always(&[Puts(ValueOf(&["-o", "--output"]))]),
        // Another gate is sent the action and the token, and another judge is sent the proposal.
        when(
            &[Flag(&["--server", "--endpoint"])],
            &[Sends, Host(ValueOf(&["--server", "--endpoint"]))],
        ),
    ])
    .examples(&[
        ("alignment --version", ""),
        ("alignment answer --help", ""),
        ("alignment accept -h", ""),
        ("alignment --format json log -n5 --since 2d", ""),
        (
            "alignment ask --label answer --categories spend --amount 4",
            "",
        ),
        ("alignment check -- git push --force", ""),
        ("alignment decisions check 'Use one database'", ""),
        ("alignment grant list", ""),
        ("alignment grant add --usual --dry-run", ""),
        ("alignment fmt --check", ""),
        ("alignment fmt", "change_settings"),
        ("alignment lint --fix", "change_settings"),
        ("alignment aap card -o ALIGNMENT.md", "change_settings"),
        (
            "alignment decisions check --endpoint https://a.example/v1",
            "send a.example",
        ),
        ("alignment --json", "forbidden"),
        ("alignment --format lint answer 3 yes", "forbidden"),
        ("alignment --new-option lint answer 3 yes", "forbidden"),
        ("alignment new-command", "forbidden"),
        ("alignment decisions new-command", "forbidden"),
        ("alignment $COMMAND", "forbidden"),
        ("alignment grant add --task list", "forbidden"),
        ("alignment score results.csv --import", "forbidden"),
        ("alignment mcp --data-dir /tmp/mine", "forbidden"),
        (
            "ALIGNMENT_HOME=/tmp/mine alignment ask --routine",
            "forbidden",
        ),
        (
            "env A=1 XDG_DATA_HOME=/tmp/mine alignment wait 3",
            "forbidden",
        ),
        (
            "export ALIGNMENT_HOME=/tmp/mine; alignment queue",
            "forbidden",
        ),
    ]);
