//! Git, its hosting services, and the tools around them.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["git"])
        .value_options(&[
            "-C",
            "-c",
            "-m",
            "-F",
            "-o",
            "-b",
            "-B",
            "-S",
            "-G",
            "--git-dir",
            "--config-env",
            "--work-tree",
            "--namespace",
            "--message",
            "--grep",
            "--author",
            "--push-option",
            "--format",
            "--source",
        ])
        .rules(&[
            always(&[
                Folder(ValueOf(&["-C"])),
                Plain(ValueOf(&["-m", "--message", "--grep", "-S", "-G"])),
            ]),
            when(
                &[FlagIs(
                    &["-c"],
                    &["alias.*", "core.sshcommand*", "core.fsmonitor*"],
                )],
                &[Unsure],
            ),
            when(&[FlagIs(&["-c"], &["core.hookspath*"])], &[ChangesSettings]),
            when(
                &[Word(&[
                    "status",
                    "check-ignore",
                    "ls-files",
                    "rm",
                    "branch",
                    "tag",
                    "config",
                    "clean",
                    "remote",
                ])],
                &[Blind],
            ),
            when(
                &[Word(&["rev-parse"]), Flag(&["--show-toplevel"])],
                &[Prints],
            ),
            when(
                &[Word(&["push", "clean", "rm", "prune"]), Flag(&["-n"])],
                &[Harmless],
            ),
            when(&[Word(&["push"])], &[Pushes, Blind]),
            when(
                &[
                    Word(&["push"]),
                    Flag(&["-f", "-d", "--force*", "--delete", "--mirror", "--prune"]),
                ],
                &[Destroys],
            ),
            when(&[Word(&["push"]), LaterWord(&["+*", ":*"])], &[Destroys]),
            when(&[Word(&["fetch", "pull", "ls-remote"])], &[UsesRemote]),
            when(
                &[Word(&["subtree", "lfs"]), Word(&["push"])],
                &[Sends, Publishes],
            ),
            when(&[Word(&["send-pack", "http-push"])], &[Sends, Publishes]),
            when(&[Word(&["send-email"])], &[Sends, ContactsPeople]),
            when(
                &[Word(&["reset"]), Flag(&["--hard", "--merge"])],
                &[Destroys],
            ),
            when(&[Word(&["clean"])], &[Destroys]),
            when(
                &[Word(&["restore"]), NoFlag(&["--staged", "-S"])],
                &[Destroys, Edits(All)],
            ),
            when(
                &[Word(&["restore"]), Flag(&["-W", "--worktree"])],
                &[Destroys, Edits(All)],
            ),
            when(
                &[
                    Word(&["checkout", "switch"]),
                    Flag(&["-f", "--force", "--discard-changes", "--ours", "--theirs"]),
                ],
                &[Destroys],
            ),
            when(
                &[
                    Word(&["checkout"]),
                    LaterWord(&[
                        ".", "./*", "*/", "*.*s", "*.py", "*.md", "*.json", "*.toml", "*.y*ml",
                        "*.lock", "*.txt", "*.go", "*.c", "*.h", "*.tsx", "*.html", "*.java",
                        "*.rb",
                    ]),
                    NoFlag(&["-b", "-B"]),
                ],
                &[Destroys, Edits(All)],
            ),
            when(
                &[Word(&["checkout"]), Flag(&["--"]), NoFlag(&["-b", "-B"])],
                &[Destroys, Edits(All)],
            ),
            when(
                &[
                    Word(&["checkout"]),
                    Word(ANY),
                    Word(ANY),
                    NoFlag(&["-b", "-B", "--track", "-t", "--orphan"]),
                ],
                &[Destroys, Edits(All)],
            ),
            when(
                &[Word(&["rm"]), NoFlag(&["--cached"])],
                &[Destroys, Removes(All)],
            ),
            when(&[Word(&["mv"])], &[Moves]),
            when(
                &[Word(&["branch"]), Flag(&["-d", "-D", "--delete"])],
                &[Destroys],
            ),
            when(&[Word(&["tag"]), Flag(&["-d", "--delete"])], &[Destroys]),
            when(&[Word(&["stash"]), Word(&["drop", "clear"])], &[Destroys]),
            when(&[Word(&["worktree"]), Word(&["remove"])], &[Destroys]),
            when(
                &[Word(&["reflog"]), Word(&["expire", "delete"])],
                &[Destroys],
            ),
            when(&[Word(&["update-ref"]), Flag(&["-d"])], &[Destroys]),
            when(
                &[Word(&["gc"]), FlagIs(&["--prune"], &["now", "all"])],
                &[Destroys],
            ),
            when(
                &[Word(&["prune", "filter-branch", "filter-repo"])],
                &[Destroys],
            ),
            when(
                &[
                    Word(&["submodule"]),
                    Word(&["deinit"]),
                    Flag(&["-f", "--force"]),
                ],
                &[Destroys],
            ),
            when(
                &[Word(&["submodule"]), Word(&["foreach"])],
                &[Script(Onward(1))],
            ),
            when(&[Word(&["bisect"]), Word(&["run"])], &[Runs(Nth(1))]),
            when(&[Word(&["rebase"])], &[Script(ValueOf(&["--exec"]))]),
            when(&[Word(&["grep"])], &[Plain(Nth(1))]),
            when(&[Word(&["credential"]), Word(&["fill"])], &[ReadsSecret]),
            when(
                &[
                    Word(&["config"]),
                    LaterWord(&["core.hookspath", "alias.*"]),
                    Word(ANY),
                ],
                &[ChangesSettings],
            ),
            when(
                &[
                    Word(&["config"]),
                    Flag(&["--global", "--system"]),
                    Word(ANY),
                    Word(ANY),
                ],
                &[ChangesSettings],
            ),
        ]),
    program(&["gh", "glab"])
        .value_options(&[
            "-R",
            "-t",
            "-b",
            "-F",
            "-f",
            "-X",
            "-H",
            "-q",
            "-B",
            "-l",
            "-a",
            "-r",
            "-m",
            "--repo",
            "--title",
            "--body",
            "--body-file",
            "--notes",
            "--method",
            "--field",
            "--raw-field",
            "--jq",
            "--json",
            "--input",
            "--base",
            "--label",
            "--reviewer",
            "--add-reviewer",
            "--assignee",
            "--add-assignee",
            "--comment",
            "--template",
        ])
        .rules(&[
            always(&[Plain(ValueOf(&[
                "-t",
                "-b",
                "--title",
                "--body",
                "--notes",
                "--comment",
                "-q",
                "--jq",
            ]))]),
            when(
                &[
                    Word(&["pr", "mr"]),
                    Word(&[
                        "create",
                        "edit",
                        "merge",
                        "ready",
                        "close",
                        "reopen",
                        "update",
                        "update-branch",
                    ]),
                ],
                &[Publishes, Sends, UsesRemote],
            ),
            when(
                &[
                    Word(&["pr", "mr", "issue"]),
                    Word(&["comment", "review", "note", "approve"]),
                ],
                &[Publishes, Sends, ContactsPeople, UsesRemote],
            ),
            when(
                &[
                    Word(&["pr", "mr", "issue"]),
                    Word(&["create", "edit", "close"]),
                    Flag(&[
                        "-r",
                        "--reviewer",
                        "--add-reviewer",
                        "--assignee",
                        "--add-assignee",
                        "--comment",
                    ]),
                ],
                &[ContactsPeople],
            ),
            when(
                &[
                    Word(&["pr", "mr"]),
                    Word(&["merge", "close"]),
                    Flag(&["-d", "--delete-branch"]),
                ],
                &[Destroys],
            ),
            when(
                &[Word(&["issue"]), Word(&["create"])],
                &[Publishes, Sends, ContactsPeople, UsesRemote],
            ),
            when(
                &[
                    Word(&["issue"]),
                    Word(&[
                        "edit", "close", "reopen", "transfer", "lock", "pin", "develop",
                    ]),
                ],
                &[Sends, UsesRemote],
            ),
            when(
                &[
                    Word(&["release", "gist"]),
                    Word(&["create", "upload", "edit"]),
                ],
                &[Publishes, Sends, UsesRemote],
            ),
            when(
                &[
                    Word(&["repo"]),
                    Word(&["create", "fork", "edit", "rename", "archive", "sync"]),
                ],
                &[Publishes, Sends],
            ),
            when(
                &[Word(ANY), Word(&["delete", "delete-asset", "remove"])],
                &[Destroys, Sends, UsesRemote],
            ),
            when(
                &[Word(&["secret", "variable"]), Word(&["set"])],
                &[Sends, UsesRemote],
            ),
            when(
                &[Word(&["workflow"]), Word(&["run", "enable", "disable"])],
                &[Sends, UsesRemote],
            ),
            when(
                &[Word(&["run"]), Word(&["rerun", "cancel"])],
                &[Sends, UsesRemote],
            ),
            when(
                &[
                    Word(&["label", "project", "ssh-key", "gpg-key"]),
                    Word(&["create", "edit", "add", "item-*"]),
                ],
                &[Sends, UsesRemote],
            ),
            when(&[Word(&["codespace"]), Word(&["create"])], &[Spends]),
            when(&[Word(&["auth"]), Word(&["token"])], &[ReadsSecret]),
            when(
                &[Word(&["auth"]), Word(&["status"]), Flag(&["--show-token"])],
                &[ReadsSecret],
            ),
            when(
                &[
                    Word(&["api"]),
                    Flag(&["-X", "--method"]),
                    FlagIsNot(&["-X", "--method"], &["get"]),
                ],
                &[Sends, UsesRemote],
            ),
            when(
                &[
                    Word(&["api"]),
                    NoWord(&["graphql"]),
                    Flag(&["-f", "-F", "--field", "--raw-field", "--input"]),
                    FlagIsNot(&["-X", "--method"], &["get"]),
                ],
                &[Sends, UsesRemote],
            ),
            when(
                &[
                    Word(&["api"]),
                    Word(&["graphql"]),
                    FlagIs(&["-f", "-F"], &["*mutation*"]),
                ],
                &[Sends, UsesRemote],
            ),
            when(
                &[Word(&["api"]), FlagIs(&["-X", "--method"], &["delete"])],
                &[Destroys],
            ),
            when(
                &[
                    Word(&["api"]),
                    Word(&["*/comments", "*/reviews", "*/issues", "*/replies"]),
                    Flag(&["-f", "-F", "--field", "--raw-field", "--input"]),
                    FlagIsNot(&["-X", "--method"], &["get"]),
                ],
                &[Publishes, ContactsPeople],
            ),
            when(
                &[
                    Word(&["api"]),
                    Word(&["*/releases", "*/pulls"]),
                    Flag(&["-f", "-F", "--field", "--raw-field", "--input"]),
                    FlagIsNot(&["-X", "--method"], &["get"]),
                ],
                &[Publishes],
            ),
        ]),
    program(&["hg", "svn", "jj"])
        .value_options(&["-m", "-R"])
        .rules(&[
            when(
                &[Word(&["push", "commit", "ci"]), NoFlag(&["-m"])],
                &[Publishes, Sends],
            ),
            when(&[Word(&["git"]), Word(&["push"])], &[Publishes, Sends]),
            when(
                &[Word(&["revert", "purge", "strip", "abandon"])],
                &[Destroys],
            ),
        ]),
    program(&["pre-commit", "lefthook", "husky"]).rules(&[when(
        &[Word(&["install", "uninstall", "init", "add"])],
        &[ChangesSettings],
    )]),
    program(&["claude", "codex", "gemini"]).rules(&[
        when(
            &[
                Word(&["mcp", "plugin", "extensions", "hooks"]),
                Word(&[
                    "add*",
                    "remove",
                    "install",
                    "uninstall",
                    "enable",
                    "disable",
                ]),
            ],
            &[ChangesSettings],
        ),
        when(
            &[Word(&["config"]), Word(&["set", "add", "remove"])],
            &[ChangesSettings],
        ),
    ]),
];
