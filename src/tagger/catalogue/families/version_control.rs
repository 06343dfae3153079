//! Git, its hosting services, and the tools around them.

use super::*;

pub const PROGRAMS: &[Program] = &[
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
